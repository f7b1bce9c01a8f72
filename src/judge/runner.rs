//! Runs someone's command on a file, within limits of time and output.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::build;
use crate::error::{Error, ErrorKind, Result};
use crate::os::ProcessGroup;
use crate::output::ScratchFolder;
use crate::wording::excerpt;

const MAX_STDERR: u64 = 64 << 20;
/// Of stderr, this much of the end is kept.
const KEPT_STDERR: usize = 1024;
const SHOWN_LINES: usize = 5;
const SHOWN_CHARS: usize = 200;
/// Between looks at the command lies a hundredth of its time so far, within these limits.
const MIN_POLL_INTERVAL: Duration = Duration::from_micros(100);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct Runner {
    /// A program and its arguments.
    command: Vec<OsString>,
    /// Holds the program, if it was built here.
    _build: Option<ScratchFolder>,
}

/// When a run is cut short.
#[derive(Clone, Copy)]
pub(crate) struct RunLimits<'a> {
    pub timeout: Duration,
    pub max_output: u64,
    /// Once it is set, the run ends as if its time were up.
    pub cancelled: Option<&'a AtomicBool>,
}

impl RunLimits<'_> {
    /// The output beyond which it is endless, where the right one has `len` bytes.
    pub fn output_for(len: u64) -> u64 {
        len.saturating_mul(2).saturating_add(16 << 20)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
}

pub(crate) struct Run {
    pub ending: Ending,
    pub time: Duration,
    /// In bytes, if the system tells.
    pub peak_memory: Option<u64>,
    pub stdout: Vec<u8>,
    /// The last lines of stderr that are not blank, fit to be shown.
    pub stderr_tail: Vec<String>,
}

impl Runner {
    /// A `command` that is one source file is built first.
    pub fn new(command: Vec<OsString>) -> Result<Self> {
        let (command, build) = match &command[..] {
            [source] if build::is_source(source.as_ref()) => build::command_for(source.as_ref())?,
            _ => (command, None),
        };
        Ok(Self { command, _build: build })
    }

    /// Runs the command on all of `input`. Nothing that it started is left running.
    pub fn run(&self, input: &File, limits: RunLimits) -> Result<Run> {
        let RunLimits { timeout, max_output, cancelled } = limits;
        let failed = |cause| Error::io("run the command", cause);
        let mut command = self.prepare(input).map_err(failed)?;
        let started = Instant::now();
        let mut group = ProcessGroup::start(&mut command)
            .map_err(|cause| unstarted(command.get_program(), cause))?;
        let (mut streams, mut dropped_stderr) = ([Vec::new(), Vec::new()], 0);
        let ending = loop {
            let interval = (started.elapsed() / 100).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL);
            let status = group.watch(interval, &mut streams).map_err(failed)?;
            let [stdout, stderr] = &mut streams;
            dropped_stderr += stderr.drain(..stderr.len().saturating_sub(KEPT_STDERR)).len() as u64;
            match status {
                _ if stdout.len() as u64 > max_output || dropped_stderr > MAX_STDERR => {
                    break Ending::Flooded;
                }
                Some(status) => break Ending::Exited(status),
                None if started.elapsed() > timeout
                    || cancelled.is_some_and(|it| it.load(Relaxed)) =>
                {
                    break Ending::TimedOut;
                }
                None => {}
            }
        };
        let [stdout, stderr] = streams;
        let (time, stderr_tail) = (started.elapsed(), shown_lines(&stderr));
        Ok(Run { ending, time, peak_memory: group.end(), stdout, stderr_tail })
    }

    fn prepare(&self, mut stdin: &File) -> io::Result<Command> {
        let (program, arguments) = self.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        stdin.rewind()?;
        command.args(arguments).stdin(stdin.try_clone()?);
        Ok(command)
    }
}

fn unstarted(program: &OsStr, cause: io::Error) -> Error {
    use io::ErrorKind::{OutOfMemory, WouldBlock};
    let kind = if matches!(cause.kind(), OutOfMemory | WouldBlock) {
        ErrorKind::Io
    } else {
        ErrorKind::Usage
    };
    let hint = if cause.kind() == io::ErrorKind::NotFound {
        local_program_hint(program)
    } else {
        String::new()
    };
    Error::new(kind, format!("cannot start `{}`: {cause}{hint}", program.display()))
}

/// What to add to the message that `program` is not on the `PATH`.
pub(crate) fn local_program_hint(program: &OsStr) -> String {
    let path = Path::new(program);
    match path.is_file() && path.file_name() == Some(program) {
        true => format!("; for the file in this folder, write `./{}`", program.display()),
        false => String::new(),
    }
}

/// The last few of `lines`, each after a line break.
pub(crate) fn shown_stderr(lines: &[String]) -> String {
    let last = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
    last.iter().map(|line| format!("\n  stderr: {line}")).collect()
}

fn shown_lines(text: &[u8]) -> Vec<String> {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    lines.filter(|line| !line.is_empty()).map(|line| excerpt(line, SHOWN_CHARS)).collect()
}
