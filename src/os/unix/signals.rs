//! Cleans up when a signal ends the command, since no destructor runs then.

use std::ffi::{CString, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError, TryLockError};
use std::{mem, ptr};

use super::kill::kill_group;

const ENDING: [c_int; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];
const SHRANK: &[u8] = b"casemill: an input file shrank or became unreadable while it was mapped; \
                        --no-mmap reads it instead\n";
const EXIT_SYSTEM_FAILED: c_int = 3;

/// Something that must not outlive the process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Leftover {
    File(CString),
    /// A process group, and the file that lists this process's children.
    ProcessGroup {
        group: libc::pid_t,
        children: Option<CString>,
    },
}

impl Leftover {
    pub fn file(path: &Path) -> Self {
        Self::File(CString::new(path.as_os_str().as_bytes()).unwrap_or_default())
    }

    /// Makes only signal-safe calls.
    pub(super) fn remove(&self) {
        match self {
            Self::File(path) => _ = rustix::fs::unlink(path.as_c_str()),
            Self::ProcessGroup { group, children } => kill_group(*group, children.as_deref()),
        }
    }
}

static LEFTOVERS: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());

/// Runs `change` with no clean-up in between, so that making a thing and listing it are one step.
pub(crate) fn with_leftovers<T>(change: impl FnOnce(&mut Vec<Leftover>) -> T) -> T {
    // A handler on this thread would wait for the lock for ever.
    let before = set_mask(libc::SIG_BLOCK, &ending_signals());
    let result = change(&mut LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner));
    set_mask(libc::SIG_SETMASK, &before);
    result
}

/// For a child that was started within [`with_leftovers`].
pub(super) fn unblock_signals() {
    set_mask(libc::SIG_UNBLOCK, &ending_signals());
}

pub(crate) fn handle_signals() {
    for signal in ENDING.into_iter().chain([libc::SIGBUS]) {
        install(signal, clean_up_and_end);
    }
    // Going over `ulimit -f` then fails the write, as a full disk does.
    extern "C" fn carry_on(_: c_int) {}
    install(libc::SIGXFSZ, carry_on);
}

fn install(signal: c_int, handler: extern "C" fn(c_int)) {
    // SAFETY: all zeros is a valid `sigaction`, and the handlers make only signal-safe calls.
    unsafe {
        let (mut action, mut before): (libc::sigaction, libc::sigaction) = mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_mask = ending_signals();
        libc::sigaction(signal, &action, &mut before);
        // As under `nohup`.
        if before.sa_sigaction == libc::SIG_IGN {
            libc::sigaction(signal, &before, ptr::null_mut());
        }
    }
}

extern "C" fn clean_up_and_end(signal: c_int) {
    // The lock is held until the process ends, so that no other thread makes anything new.
    let leftovers = loop {
        match LEFTOVERS.try_lock() {
            Ok(leftovers) => break leftovers,
            Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => std::hint::spin_loop(),
        }
    };
    leftovers.iter().for_each(Leftover::remove);
    // SAFETY: these calls are safe in a handler, and `write` is given `SHRANK` and its length.
    unsafe {
        if signal == libc::SIGBUS {
            libc::write(libc::STDERR_FILENO, SHRANK.as_ptr().cast(), SHRANK.len());
            libc::_exit(EXIT_SYSTEM_FAILED);
        }
        // Dying of the signal tells a shell to stop its script too. It arrives on return.
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    mem::forget(leftovers);
}

fn ending_signals() -> libc::sigset_t {
    // SAFETY: `sigemptyset` initialises the set, and the signals are valid.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in ENDING {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

fn set_mask(how: c_int, set: &libc::sigset_t) -> libc::sigset_t {
    // SAFETY: both sets are live, and the call fills the second.
    unsafe {
        let mut before = mem::zeroed();
        libc::pthread_sigmask(how, set, &mut before);
        before
    }
}
