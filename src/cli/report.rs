//! What the user is told, and the exit code that goes with it.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;

use crate::error::{Error, ErrorKind, Result};
use crate::output::{Destination, Protected, write_block};
use crate::problem::Problem;

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// The worse of two is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Exit(pub u8);

impl Exit {
    pub const DONE: Self = Self(0);
    pub const BAD_DATA: Self = Self(1);
    pub const BAD_CALL: Self = Self(2);
    pub const SYSTEM_FAILED: Self = Self(3);
}

impl From<Exit> for ExitCode {
    fn from(Exit(code): Exit) -> Self {
        code.into()
    }
}

/// Stderr, out of the way of the progress bar.
pub(super) struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = || io::stderr().write_all(bytes).map(|()| bytes.len());
        match &*BAR.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes a line to stderr. Unlike `eprintln!`, it survives a stderr that is closed or full.
pub(super) fn say<M: Display>(message: M) {
    _ = Stderr.write(format!("{message}\n").as_bytes());
}

/// Names the progress bar that messages have to keep out of the way of.
pub(super) fn set_bar(bar: Option<ProgressBar>) {
    *BAR.lock().unwrap_or_else(PoisonError::into_inner) = bar;
}

/// Writes a command's result to stdout.
pub(super) fn print(text: &str, protected: &Protected) -> Result<()> {
    let mut output = Destination::open(None, protected)?;
    write_block(&mut output, text.as_bytes())?;
    output.finish()
}

/// Whether the output's reader has gone, as `head` does, which is nobody's failure.
pub(super) fn is_closed_pipe(error: &Error) -> bool {
    error.io_error().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

pub(super) fn failure(error: &Error) -> Exit {
    if is_closed_pipe(error) {
        return Exit::DONE;
    }
    // A message with a place starts with that place, as a compiler's does.
    say(format_args!("{}{error}", if error.line().is_some() { "" } else { "casemill: " }));
    match error.kind() {
        ErrorKind::Data => error.exit_code().map_or(Exit::BAD_DATA, Exit),
        ErrorKind::Usage => Exit::BAD_CALL,
        ErrorKind::Io => Exit::SYSTEM_FAILED,
    }
}

/// Warns of a problem whose samples look unlike the inputs that are about to be generated.
pub(super) fn warn_of_unstated_framing(problem: &Problem) -> bool {
    let suggested = problem.file().ok().and_then(|file| file.framing_of_samples());
    if let Some(framing) = suggested {
        say(format_args!(
            "warning: the samples have no count line, but generated inputs get one; \
             if the contest's have none, add `FRAMING = \"{framing}\"`"
        ));
    }
    suggested.is_some()
}

pub(super) fn warn_of_file(problem: &Problem) {
    if let Ok(file) = problem.file() {
        file.settings.warnings.iter().for_each(|warning| say(file.source.warning(warning)));
    }
}
