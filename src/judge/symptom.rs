//! How a solution fails.

use std::fmt;
use std::process::ExitStatus;

use super::check::Verdict;
use super::runner::{Ending, Overrun};

pub(crate) enum SolutionFailure {
    WrongAnswer(Verdict),
    Crash(ExitStatus),
    TimeOut(Overrun),
    /// With the limit, in bytes.
    OutOfMemory(u64),
    EndlessOutput,
}

impl SolutionFailure {
    /// `None` if the command exited with 0, so that its output decides.
    pub fn of(ending: Ending) -> Option<Self> {
        match ending {
            Ending::TimedOut(overrun) => Some(Self::TimeOut(overrun)),
            Ending::OutOfMemory(limit) => Some(Self::OutOfMemory(limit)),
            Ending::Flooded => Some(Self::EndlessOutput),
            Ending::Exited(status) => (!status.success()).then_some(Self::Crash(status)),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::WrongAnswer(_) => "wrong answer",
            Self::Crash(_) => "crash",
            Self::TimeOut(_) => "time-out",
            Self::OutOfMemory(_) => "memory limit",
            Self::EndlessOutput => "endless output",
        }
    }
}

impl fmt::Display for SolutionFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.name())?;
        match self {
            Self::WrongAnswer(verdict) => verdict.fmt(f),
            Self::Crash(status) => write!(f, "the command ended with {status}"),
            Self::TimeOut(overrun) => write!(f, "the command {overrun}"),
            Self::OutOfMemory(limit) => write!(f, "the command used over {} MiB", limit >> 20),
            Self::EndlessOutput => {
                write!(f, "the command wrote far more than the answers take")
            }
        }
    }
}
