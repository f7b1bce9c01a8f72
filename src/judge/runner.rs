//! Runs someone's command on a file, within limits of time and output.
//!
//! Its streams are unnamed files. Unlike pipes they never block, and they vanish by themselves.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Command, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};
use crate::os::ProcessGroup;
use crate::wording::excerpt;

const MAX_STDERR: u64 = 64 << 20;
/// Of stderr, this much of the end is kept.
const KEPT_STDERR: u64 = 1024;
const SHOWN_CHARS: usize = 200;
/// Between looks at the command lies a hundredth of its time so far, within these limits.
const MIN_POLL_INTERVAL: Duration = Duration::from_micros(100);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct Runner {
    /// A program and its arguments.
    pub command: Vec<OsString>,
    pub timeout: Duration,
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
    /// To be read from its start.
    pub stdout: File,
    /// The last lines of stderr that are not blank, fit to be shown.
    pub stderr_tail: Vec<String>,
}

pub(crate) fn scratch_file() -> Result<File> {
    tempfile::tempfile().map_err(|cause| Error::io("create a temporary file", cause))
}

impl Runner {
    /// Runs the command on all of `input`. Nothing that it started is left running.
    pub(crate) fn run(&self, input: &File, max_output: u64) -> Result<Run> {
        let failed = |cause| Error::io("run the command", cause);
        let (mut stdout, stderr) = (scratch_file()?, scratch_file()?);
        let mut command = self.prepare([input, &stdout, &stderr]).map_err(failed)?;
        let started = Instant::now();
        let mut group = ProcessGroup::start(&mut command).map_err(|cause| {
            Error::io(format_args!("start `{}`", command.get_program().display()), cause)
                .with_kind(ErrorKind::Usage)
        })?;
        let is_over = |file: &File, most| file.metadata().is_ok_and(|about| about.len() > most);
        let ending = loop {
            let status = group.try_wait().map_err(failed)?;
            match status {
                _ if is_over(&stdout, max_output) || is_over(&stderr, MAX_STDERR) => {
                    break Ending::Flooded;
                }
                Some(status) => break Ending::Exited(status),
                None if started.elapsed() > self.timeout => break Ending::TimedOut,
                None => {
                    sleep((started.elapsed() / 100).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL))
                }
            }
        };
        let time = started.elapsed();
        drop(group);
        stdout.rewind().map_err(failed)?;
        Ok(Run { ending, time, stdout, stderr_tail: last_lines(&stderr).map_err(failed)? })
    }

    fn prepare(&self, [mut stdin, stdout, stderr]: [&File; 3]) -> io::Result<Command> {
        let (program, arguments) = self.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        stdin.rewind()?;
        command
            .args(arguments)
            .stdin(stdin.try_clone()?)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        Ok(command)
    }
}

fn last_lines(mut file: &File) -> io::Result<Vec<String>> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT_STDERR)))?;
    file.take(KEPT_STDERR).read_to_end(&mut tail)?;
    let lines = tail.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    Ok(lines.filter(|line| !line.is_empty()).map(|line| excerpt(line, SHOWN_CHARS)).collect())
}
