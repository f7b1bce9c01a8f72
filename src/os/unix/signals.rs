//! Cleans up when a signal ends the command, since no destructor runs then.

use std::ffi::c_int;
use std::{mem, ptr};

use super::cleanup::{self, Leftover};

const SHRANK: &[u8] = b"casemill: an input file shrank or became unreadable while it was mapped; \
                        --no-mmap reads it instead\n";
const EXIT_SYSTEM_FAILED: c_int = 3;

/// Those that end a process unless they are caught, and do not stand for a bug in it.
fn ending_signals() -> impl Iterator<Item = c_int> {
    use libc::*;
    let everywhere = [
        SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGVTALRM,
        SIGPROF,
    ];
    #[cfg(target_os = "linux")]
    let everywhere = everywhere.into_iter().chain([SIGIO, SIGPWR]).chain(SIGRTMIN()..=SIGRTMAX());
    everywhere.into_iter()
}

/// Runs `change` with no clean-up in between, so that making a thing and listing it are one step.
pub(crate) fn with_leftovers<T>(change: impl FnOnce(&mut Vec<Leftover>) -> T) -> T {
    let before = set_mask(libc::SIG_BLOCK, &set_of(ending_signals()));
    let result = cleanup::change_list(change);
    set_mask(libc::SIG_SETMASK, &before);
    result
}

pub(super) fn clean_up_and_exit(code: i32) -> ! {
    set_mask(libc::SIG_BLOCK, &set_of(ending_signals()));
    cleanup::remove_all();
    std::process::exit(code)
}

/// For a child that was started within [`with_leftovers`].
pub(super) fn unblock_signals() {
    set_mask(libc::SIG_SETMASK, &set_of([]));
}

pub(crate) fn handle_signals() {
    extern "C" fn carry_on(_: c_int) {}
    // One that is ignored, as under `nohup`, stays so.
    for signal in ending_signals().filter(|&signal| disposition(signal) == libc::SIG_DFL) {
        install(signal, clean_up_and_end as extern "C" fn(_) as usize);
    }
    install(libc::SIGBUS, clean_up_and_end as extern "C" fn(_) as usize);
    // Going over `ulimit -f` then fails the write, as a full disk does.
    install(libc::SIGXFSZ, carry_on as extern "C" fn(_) as usize);
    // If it were ignored, children would vanish without an exit status.
    install(libc::SIGCHLD, libc::SIG_DFL);
}

fn disposition(signal: c_int) -> libc::sighandler_t {
    // SAFETY: all zeros is a valid `sigaction`, which the call fills.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current);
        current.sa_sigaction
    }
}

fn install(signal: c_int, handler: libc::sighandler_t) {
    // SAFETY: all zeros is a valid `sigaction`, and the handlers make only signal-safe calls.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler;
        libc::sigfillset(&mut action.sa_mask);
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

extern "C" fn clean_up_and_end(signal: c_int) {
    cleanup::remove_all();
    // SAFETY: these calls are safe in a handler, and `write` is given `SHRANK` and its length.
    unsafe {
        if signal == libc::SIGBUS {
            libc::write(libc::STDERR_FILENO, SHRANK.as_ptr().cast(), SHRANK.len());
            libc::_exit(EXIT_SYSTEM_FAILED);
        }
        // Dying of the signal tells a shell to stop its script too.
        install(signal, libc::SIG_DFL);
        set_mask(libc::SIG_UNBLOCK, &set_of([signal]));
        libc::raise(signal);
        // Process 1 cannot die of a signal of its own.
        libc::_exit(128 + signal);
    }
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: `sigemptyset` initialises the set, and the signals are valid.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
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
