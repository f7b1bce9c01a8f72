//! Runs someone's command on a file, within a judge's limits.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::build;
use super::meter::UsageSampler;
use crate::error::{Error, ErrorKind, Result};
use crate::input::walk::has_extension;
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

/// What judges allow unless a problem says otherwise, in bytes.
pub(crate) const USUAL_MEMORY_LIMIT: u64 = 2048 << 20;
/// A run may sleep or wait for twice its time limit, and this much more.
const IDLE_ALLOWANCE: Duration = Duration::from_millis(500);
/// After this long by the clock, [`RunLimits::when_slow`] is called.
pub(super) const SLOW: Duration = Duration::from_secs(2);

pub(crate) struct Runner {
    /// A program and its arguments.
    command: Vec<OsString>,
    /// In bytes. The stack may grow as large.
    memory_limit: u64,
    /// Holds the program, if it was built here.
    build: Option<ScratchFolder>,
    script: Option<PathBuf>,
}

/// When a run is cut short.
#[derive(Clone, Copy)]
pub(crate) struct RunLimits<'a> {
    /// In CPU time.
    pub timeout: Duration,
    pub max_output: u64,
    /// Whether going over the runner's memory limit ends it.
    pub limits_memory: bool,
    /// Once it is set, the run ends as if its time were up.
    pub cancelled: Option<&'a AtomicBool>,
    pub when_slow: Option<&'a dyn Fn()>,
}

impl RunLimits<'_> {
    pub fn new(timeout: Duration, max_output: u64) -> Self {
        Self { timeout, max_output, limits_memory: true, cancelled: None, when_slow: None }
    }

    /// The output beyond which it is endless, where the right one has `len` bytes.
    pub fn output_for(len: u64) -> u64 {
        len.saturating_mul(2).saturating_add(16 << 20)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exited(ExitStatus),
    TimedOut(Overrun),
    /// With the limit, in bytes.
    OutOfMemory(u64),
    Flooded,
}

/// Which limit on time a run went over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overrun {
    Busy(Duration),
    Idle(Duration),
}

impl fmt::Display for Overrun {
    /// A phrase to follow the program's name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Busy(limit) => write!(f, "was still running after {limit:?} of CPU time"),
            Self::Idle(limit) => write!(f, "was still running after it had waited for {limit:?}"),
        }
    }
}

pub(crate) struct Run {
    pub ending: Ending,
    /// By the clock, if the system does not tell.
    pub cpu_time: Duration,
    pub wall_time: Duration,
    /// In bytes, if the system tells.
    pub peak_memory: Option<u64>,
    pub stdout: Vec<u8>,
    /// The bytes on stdout and stderr together.
    pub output_len: u64,
    /// The last lines of stderr that are not blank, fit to be shown.
    pub stderr_tail: Vec<String>,
}

impl Runner {
    /// A `command` that is one source file is built first.
    pub fn new(command: Vec<OsString>, memory_limit: u64) -> Result<Self> {
        let built = match &command[..] {
            [file] => build::command_for(file.as_ref(), memory_limit)?,
            _ => None,
        };
        let script = command
            .first()
            .map(PathBuf::from)
            .filter(|it| built.is_some() && has_extension(it, "py"));
        let (command, build) = built.unwrap_or((command, None));
        Ok(Self { command, memory_limit, build, script })
    }

    /// Its file, if the command was one source file in Python.
    pub fn script(&self) -> Option<&Path> {
        self.script.as_deref()
    }

    /// The name under which a judge can build `source`, the file that it runs, if that matters.
    pub fn name_for_judges(&self, source: &Path) -> Option<OsString> {
        build::java::proper_name(self.build.as_ref()?.path(), source)
    }

    /// Runs the command on all of `input`. Nothing that it started is left running.
    pub fn run(&self, input: &File, limits: RunLimits) -> Result<Run> {
        self.run_with(None, input, limits)
    }

    /// The same, with a last `argument`.
    pub fn run_with(
        &self,
        argument: Option<&str>,
        input: &File,
        mut limits: RunLimits,
    ) -> Result<Run> {
        let failed = |cause| Error::io("run the command", cause);
        let mut command = self.prepare(input).map_err(failed)?;
        command.args(argument);
        let mut meter = UsageSampler::start();
        let mut group = ProcessGroup::start(&mut command, self.memory_limit)
            .map_err(|cause| unstarted(command.get_program(), cause))?;
        let (mut streams, mut dropped_stderr) = ([Vec::new(), Vec::new()], 0);
        let ending = loop {
            let interval = (meter.elapsed() / 100).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL);
            let status = group.watch(interval, &mut streams).map_err(failed)?;
            let [stdout, stderr] = &mut streams;
            dropped_stderr += stderr.drain(..stderr.len().saturating_sub(KEPT_STDERR)).len() as u64;
            if stdout.len() as u64 > limits.max_output || dropped_stderr > MAX_STDERR {
                break Ending::Flooded;
            }
            if let Some(status) = status {
                break Ending::Exited(status);
            }
            meter.update(&group);
            if let Some(excess) = self.excess(&meter, limits) {
                break excess;
            }
            if let Some(tell) = limits.when_slow.take_if(|_| meter.elapsed() > SLOW) {
                tell();
            }
        };
        let (wall_time, peak_memory) = (meter.elapsed(), meter.finish(group));
        let [mut stdout, stderr] = streams;
        if cfg!(windows) {
            // There a program ends its lines in CRLF unasked, which must not reach a test's files.
            stdout.dedup_by(|next, last| {
                let is_crlf = [*last, *next] == *b"\r\n";
                if is_crlf {
                    *last = b'\n';
                }
                is_crlf
            });
        }
        Ok(Run {
            ending: match ending {
                Ending::Exited(_) => self.excess(&meter, limits).unwrap_or(ending),
                cut_short => cut_short,
            },
            cpu_time: meter.cpu_time,
            wall_time,
            peak_memory,
            output_len: (stdout.len() + stderr.len()) as u64 + dropped_stderr,
            stderr_tail: shown_lines(&stderr),
            stdout,
        })
    }

    /// The limit that a run has gone over, if any.
    fn excess(&self, meter: &UsageSampler, limits: RunLimits) -> Option<Ending> {
        let max_idle_time = limits.timeout.saturating_mul(2).saturating_add(IDLE_ALLOWANCE);
        let is_cancelled = limits.cancelled.is_some_and(|flag| flag.load(Relaxed));
        if limits.limits_memory && meter.memory > self.memory_limit {
            Some(Ending::OutOfMemory(self.memory_limit))
        } else if meter.cpu_time > limits.timeout || is_cancelled {
            Some(Ending::TimedOut(Overrun::Busy(limits.timeout)))
        } else if meter.idle_time > max_idle_time {
            Some(Ending::TimedOut(Overrun::Idle(max_idle_time)))
        } else {
            None
        }
    }

    fn prepare(&self, mut stdin: &File) -> io::Result<Command> {
        let (program, arguments) = self.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        stdin.rewind()?;
        command.args(arguments).env("ONLINE_JUDGE", "1").stdin(stdin.try_clone()?);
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

pub(super) fn shown_lines(text: &[u8]) -> Vec<String> {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    lines.filter(|line| !line.is_empty()).map(|line| excerpt(line, SHOWN_CHARS)).collect()
}
