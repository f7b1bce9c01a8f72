//! A progress bar for work that lasts.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::files::InputPath;
use super::report::set_bar;

const DELAY: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
/// Less than this is over too soon to be worth a thread.
const MIN_BYTES: u64 = 1 << 16;

/// How much work there is.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Bytes(u64),
    UnknownBytes,
    Steps(u64),
    Unmeasured,
    /// Not to be shown: it is brief, or someone is typing or reading at the terminal.
    Unwatched,
}

impl Extent {
    pub fn of(inputs: &[InputPath]) -> Self {
        match inputs.iter().map(InputPath::len).sum() {
            _ if !io::stderr().is_terminal() || inputs.iter().any(InputPath::is_typed) => {
                Self::Unwatched
            }
            Some(..MIN_BYTES) => Self::Unwatched,
            Some(bytes) => Self::Bytes(bytes),
            None => Self::UnknownBytes,
        }
    }

    pub fn steps(total: u64) -> Self {
        if io::stderr().is_terminal() { Self::Steps(total) } else { Self::Unwatched }
    }

    pub fn unmeasured() -> Self {
        if io::stderr().is_terminal() { Self::Unmeasured } else { Self::Unwatched }
    }

    /// A bar would garble results that go to the same screen.
    pub fn unless_results_on_screen(self, to_stdout: bool) -> Self {
        if to_stdout && io::stdout().is_terminal() { Self::Unwatched } else { self }
    }
}

pub(super) struct Progress {
    /// How much of the extent is done.
    pub meter: AtomicU64,
}

impl Progress {
    /// Runs `work`, with a bar on stderr once it has lasted a second.
    pub fn during<T>(extent: Extent, work: impl FnOnce(&Self) -> T) -> T {
        let (total, template) = match extent {
            Extent::Bytes(total) => {
                (Some(total), "{wide_bar} {bytes}/{total_bytes} at {bytes_per_sec}, {eta} left")
            }
            Extent::UnknownBytes => (None, "{spinner} {bytes} at {bytes_per_sec}, {elapsed}"),
            Extent::Steps(total) => (Some(total), "{wide_bar} {percent}%, {eta} left"),
            Extent::Unmeasured => (None, "{spinner} {elapsed}"),
            Extent::Unwatched => return work(&Self { meter: AtomicU64::new(0) }),
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar =
            ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden()).with_style(style);
        let progress = Self { meter: AtomicU64::new(0) };
        let (working, finished) = mpsc::channel::<()>();
        let meter = &progress.meter;
        let draw = move || {
            let lasts = |time| finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if lasts(DELAY) {
                set_bar(Some(bar.clone()));
                bar.set_draw_target(ProgressDrawTarget::stderr());
                loop {
                    bar.set_position(meter.load(Relaxed));
                    bar.tick();
                    if !lasts(REDRAW) {
                        break;
                    }
                }
                bar.finish_and_clear();
                set_bar(None);
            }
        };
        thread::scope(|scope| {
            // Without a thread there is no bar, and nothing else is lost.
            let _ = thread::Builder::new().spawn_scoped(scope, draw);
            let _working = working;
            work(&progress)
        })
    }
}
