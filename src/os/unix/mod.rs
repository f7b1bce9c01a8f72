//! Unix, with a few extras on Linux.

mod cleanup;
mod files;
mod kill;
mod probe;
mod process_group;
mod procfs;
mod signals;

pub(crate) use cleanup::Leftover;
pub(crate) use files::{
    FileId, FolderGuard, close, copy_access, create_new, end_when_stdout_is_closed, fill_holes,
    may_execute, mode_of, readable_soon, standard_input, standard_output, widen_pipe,
};
pub(crate) use probe::maps_cheaply;
pub(crate) use process_group::{ProcessGroup, release_freed_memory};
pub(crate) use signals::{handle_signals, with_leftovers};

pub(crate) fn on_main_stack<T>(main: fn() -> T) -> T {
    main()
}
