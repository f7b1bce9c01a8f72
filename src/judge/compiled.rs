//! Runs a compiled script on a file within the limits that a process would have.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::runner::{RunLimits, SLOW, shown_lines, shown_stderr};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::pipeline::Tuning;
use crate::script::{Script, Surroundings};

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// Of stderr, at least this much of the end is kept.
const KEPT_STDERR: usize = 1024;

pub(super) enum CompiledRun {
    Answered(Vec<u8>),
    TimedOut,
    /// With a phrase to follow the program's name, such as `writes without end`.
    Failed(String),
    NeedsPython,
}

/// It fails once it would hold more than so many bytes.
struct BoundedOutput(Vec<u8>, u64);

impl Write for BoundedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.0.len() + bytes.len()) as u64 > self.1 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
struct Tail(Vec<u8>);

impl Write for Tail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.drain(..self.0.len().saturating_sub(KEPT_STDERR));
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Messages call the input `name`. A script never waits, so its time is taken by the clock.
pub(super) fn run_compiled(
    script: &Script,
    mut input: &File,
    name: &str,
    mut limits: RunLimits,
) -> Result<CompiledRun> {
    let unread = |cause| Error::io("read a temporary file", cause);
    let file = input.rewind().and_then(|()| input.try_clone()).map_err(unread)?;
    let (mut output, mut errors) = (BoundedOutput(Vec::new(), limits.max_output), Tail::default());
    let (cancelled, started, (sender, receiver)) =
        (&AtomicBool::new(false), Instant::now(), mpsc::channel());
    let run = || {
        // Other threads would not notice that the run is cancelled.
        let tuning = Tuning { threads: 1, ..Tuning::default() };
        let surroundings = Surroundings::unattended(&mut errors, tuning, cancelled);
        _ = { sender }.send(script.run(Input::file(file).named(name), &mut output, surroundings));
    };
    let outcome = thread::scope(|scope| {
        thread::Builder::new()
            .spawn_scoped(scope, run)
            .map_err(|cause| Error::io("start a thread", cause))?;
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::new(ErrorKind::Io, "the script's thread has ended"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let is_unwanted = limits.cancelled.is_some_and(|flag| flag.load(Relaxed));
            cancelled.fetch_or(is_unwanted || started.elapsed() > limits.timeout, Relaxed);
            if let Some(tell) = limits.when_slow.take_if(|_| started.elapsed() > SLOW) {
                tell();
            }
        }
    });
    let Err(error) = outcome else { return Ok(CompiledRun::Answered(output.0)) };
    let stderr = shown_stderr(&shown_lines(&errors.0));
    Ok(match (error.kind(), error.exit_code()) {
        _ if cancelled.load(Relaxed) => CompiledRun::TimedOut,
        (ErrorKind::Usage, _) => CompiledRun::NeedsPython,
        (ErrorKind::Data, Some(code)) => {
            CompiledRun::Failed(format!("ended with exit status: {code}{stderr}"))
        }
        (ErrorKind::Data, None) => CompiledRun::Failed(format!("fails: {error}{stderr}")),
        _ if error.io_error().is_some_and(|it| it.kind() == io::ErrorKind::FileTooLarge) => {
            CompiledRun::Failed("writes without end".into())
        }
        _ => return Err(error),
    })
}
