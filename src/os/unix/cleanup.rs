//! The list of things that must not outlive the process, which a signal handler can read.

use std::cell::UnsafeCell;
use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::kill::{kill_group, kill_orphans, reap};

/// A handler waits this often, a millisecond each time, for a thread that is changing the list.
const HANDLER_ATTEMPTS: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Leftover {
    /// A file, or a folder whose content is listed after it.
    Path(CString),
    Group(libc::pid_t),
}

impl Leftover {
    pub fn path(path: &Path) -> Self {
        Self::Path(CString::new(path.as_os_str().as_bytes()).unwrap_or_default())
    }
}

/// A `Mutex` may allocate, and so cannot be used in a handler.
struct List {
    is_locked: AtomicBool,
    leftovers: UnsafeCell<Vec<Leftover>>,
}

// SAFETY: only the holder of `is_locked` touches `leftovers`.
unsafe impl Sync for List {}

static LIST: List =
    List { is_locked: AtomicBool::new(false), leftovers: UnsafeCell::new(Vec::new()) };

/// The lock on [`LIST`].
struct ListGuard(());

impl ListGuard {
    fn try_new() -> Option<Self> {
        (!LIST.is_locked.swap(true, Ordering::Acquire)).then(|| Self(()))
    }

    fn leftovers(&mut self) -> &mut Vec<Leftover> {
        // SAFETY: there is at most one guard, and it is borrowed for as long as the list is.
        unsafe { &mut *LIST.leftovers.get() }
    }
}

impl Drop for ListGuard {
    fn drop(&mut self) {
        LIST.is_locked.store(false, Ordering::Release);
    }
}

/// The caller keeps handlers off this thread, where they would wait for the lock in vain.
pub(super) fn change_list<T>(change: impl FnOnce(&mut Vec<Leftover>) -> T) -> T {
    loop {
        match ListGuard::try_new() {
            Some(mut guard) => return change(guard.leftovers()),
            None => std::thread::sleep(Duration::from_micros(50)),
        }
    }
}

/// Removes everything, and keeps the list locked so that nothing new is made. It is signal-safe.
pub(super) fn remove_all() {
    let attempt = |_| {
        ListGuard::try_new().or_else(|| {
            std::thread::sleep(Duration::from_millis(1));
            None
        })
    };
    let Some(mut guard) = (0..HANDLER_ATTEMPTS).find_map(attempt) else { return };
    for leftover in guard.leftovers().iter().rev() {
        match leftover {
            Leftover::Path(path) => {
                _ = rustix::fs::unlink(path.as_c_str())
                    .or_else(|_| rustix::fs::rmdir(path.as_c_str()));
            }
            &Leftover::Group(group) => {
                kill_group(group);
                // Only once it is gone are its orphans listed among our children.
                reap(group);
            }
        }
    }
    kill_orphans(|_| false);
    std::mem::forget(guard);
}
