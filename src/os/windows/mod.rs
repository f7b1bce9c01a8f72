//! Windows.

mod cleanup;
mod files;
mod process_group;

pub(crate) use cleanup::{Leftover, handle_signals, with_leftovers};
pub(crate) use files::{
    FileId, FolderGuard, close, copy_access, create_new, end_when_stdout_is_closed, fill_holes,
    maps_cheaply, may_execute, mode_of, readable_soon, standard_input, standard_output, widen_pipe,
};
pub(crate) use process_group::{ProcessGroup, release_freed_memory};

/// Runs `main` on a stack as long as Unix gives, since the first thread's may have only 1 MiB.
pub(crate) fn on_main_stack<T: Send + 'static>(main: fn() -> T) -> T {
    match std::thread::Builder::new().stack_size(8 << 20).spawn(main) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => main(),
    }
}
