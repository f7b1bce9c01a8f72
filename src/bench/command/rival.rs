//! A shell command that a benchmark races.

use std::ffi::OsStr;
use std::fs::File;
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};
use crate::judge::runner::{Ending, RunLimits, Runner, USUAL_MEMORY_LIMIT, local_program_hint};

const TIMEOUT: Duration = Duration::from_secs(600);
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

/// Times `line` on `input`, whose answers take at most `answer_bytes`. Off the clock, `mistake`
/// says what is wrong with its output.
pub(super) fn time_rival(
    line: &OsStr,
    input: &File,
    answer_bytes: u64,
    mistake: impl FnOnce(&[u8]) -> Result<Option<String>>,
) -> Result<Duration> {
    let command = SHELL.iter().map(Into::into).chain([line.into()]).collect();
    let max_output = RunLimits::output_for(answer_bytes);
    let limits = RunLimits { limits_memory: false, ..RunLimits::new(TIMEOUT, max_output) };
    let run = Runner::new(command, USUAL_MEMORY_LIMIT)?.run(input, limits)?;
    let stderr_tail = run.stderr_tail.last().map_or("", String::as_str);
    let (kind, complaint) = match run.ending {
        Ending::Exited(status) if status.success() => match mistake(&run.stdout)? {
            None => return Ok(run.wall_time),
            Some(mistake) => (ErrorKind::Data, format!("gives a wrong answer: {mistake}")),
        },
        // The shell's codes for a command that it cannot run or find.
        Ending::Exited(status) if matches!(status.code(), Some(126 | 127)) => {
            let words = line.to_string_lossy();
            let hint = local_program_hint(words.split_whitespace().next().unwrap_or("").as_ref());
            (ErrorKind::Usage, format!("cannot start: {stderr_tail}{hint}"))
        }
        Ending::Exited(status) => (ErrorKind::Data, format!("ended with {status}: {stderr_tail}")),
        Ending::TimedOut(overrun) => (ErrorKind::Data, format!("{overrun}; use less input")),
        Ending::OutOfMemory(_) => (ErrorKind::Data, "ran out of memory".into()),
        Ending::Flooded => (ErrorKind::Data, "wrote far more than the answers take".into()),
    };
    Err(Error::new(kind, format!("the command {complaint}")))
}
