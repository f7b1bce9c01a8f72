//! Cleans up when Ctrl-C or a closed console ends the command, since no destructor runs then.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use windows_sys::Win32::Foundation::{FALSE, TRUE};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::core::BOOL;

/// A file, or a folder whose content is listed after it. Children end with their job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Leftover(PathBuf);

impl Leftover {
    pub fn path(path: &Path) -> Self {
        Self(path.into())
    }
}

fn leftovers() -> MutexGuard<'static, Vec<Leftover>> {
    static LIST: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());
    LIST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `change` with no clean-up in between, so that making a thing and listing it are one step.
pub(crate) fn with_leftovers<T>(change: impl FnOnce(&mut Vec<Leftover>) -> T) -> T {
    change(&mut leftovers())
}

pub(crate) fn handle_signals() {
    // SAFETY: the handler is a function, and so outlives the process.
    unsafe { SetConsoleCtrlHandler(Some(clean_up), TRUE) };
}

/// It runs on a thread of its own. The system's handler comes next, and ends the process.
extern "system" fn clean_up(_event: u32) -> BOOL {
    let list = leftovers();
    for Leftover(path) in list.iter().rev() {
        _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
    // The list stays locked, so that nothing new is made.
    std::mem::forget(list);
    FALSE
}
