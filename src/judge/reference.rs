//! A program that gives the judge's answers.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::build;
use super::compiled::{CompiledRun, run_compiled};
use super::input_copy::{error_with_saved_input, plain_copy};
use super::runner::{Ending, Overrun, RunLimits, Runner, USUAL_MEMORY_LIMIT, shown_stderr};
use crate::engine::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::input::walk::has_extension;
use crate::output::write_block;
use crate::pipeline::Totals;
use crate::script::Script;
use crate::solver::Solver;
use crate::wording::counted;

/// For a program that fails on inputs whose count line the problem does not ask for.
pub(crate) const FRAMING_ADVICE: &str = r#"help: each input starts with the number of cases; if it should not, add `FRAMING = "single"` to the problem"#;
/// More than this is endless.
const MAX_OUTPUT: u64 = 4 << 30;

pub(crate) struct Reference {
    pub runner: Runner,
    /// The same program, if it is Python that compiles.
    script: Option<Script>,
    supervision: ReferenceLimits,
}

/// What becomes of a reference that takes long.
#[derive(Clone, Copy)]
pub(crate) struct ReferenceLimits {
    pub timeout: Option<Duration>,
    /// Tells the user of a run that is still going on.
    pub notify: fn(String),
    /// What is added to the message of a failure.
    pub advice: Option<&'static str>,
}

impl Reference {
    pub fn new(command: &OsStr, supervision: ReferenceLimits) -> Result<Self> {
        let words = build::split_command(command).ok_or_else(|| {
            Error::usage("--reference needs a command, with every quote closed and in UTF-8")
        })?;
        let script = match &words[..] {
            [file] if has_extension(file.as_ref(), "py") => {
                let cancellable = Budget { steps: Budget::WATCHED, ..Budget::of_script() };
                Script::load(file.as_ref(), Vec::new(), cancellable).ok()
            }
            _ => None,
        };
        let script = script.filter(Script::is_compiled);
        Ok(Self { runner: Runner::new(words, USUAL_MEMORY_LIMIT)?, script, supervision })
    }

    /// One that a judge can build too.
    pub fn of_source(source: &Path, supervision: ReferenceLimits) -> Result<Self> {
        source.metadata().map_err(|cause| Error::unopened(source.display(), cause))?;
        if !build::is_source(source) {
            let (source, kinds) = (source.display(), build::SOURCE_KINDS);
            return Err(Error::usage(format!("{source} is no {kinds} source file")));
        }
        Self::new(source.as_os_str(), supervision)
    }

    /// Its file, if it is Python that compiles.
    pub fn script_path(&self) -> Option<&Path> {
        self.script.as_ref().map(Script::path)
    }

    /// Whether one of a few runs on `input` takes less CPU time than `limit`.
    pub fn starts_within(&self, limit: Duration, input: &File) -> bool {
        let run = |_| self.runner.run(input, limits_within(4 * limit));
        (0..3).map(run).any(|run| {
            run.is_ok_and(|run| run.cpu_time < limit && matches!(run.ending, Ending::Exited(_)))
        })
    }

    /// What it prints for `input`; `None` if that takes too long. Any other failure is the judge's.
    pub fn answer_within(
        &self,
        input: &File,
        timeout: Duration,
        cancelled: &AtomicBool,
    ) -> Result<Option<Vec<u8>>> {
        let limits = RunLimits { cancelled: Some(cancelled), ..limits_within(timeout) };
        Ok(self.run(input, "a generated input", limits)?.ok())
    }

    /// What it prints for `input`, which messages call `name`.
    pub fn answer(&self, input: &File, name: &str) -> Result<Vec<u8>> {
        let ReferenceLimits { timeout, notify, .. } = self.supervision;
        let remedy = if timeout.is_none() { "; --timeout sets a limit" } else { "" };
        let tell = || {
            let bytes = counted(input.metadata().map_or(0, |about| about.len()), "byte");
            notify(format!("note: the reference is still running on {name} ({bytes}){remedy}"));
        };
        let limits = limits_within(timeout.unwrap_or(Duration::MAX));
        self.run(input, name, RunLimits { when_slow: Some(&tell), ..limits })?.map_err(|overrun| {
            error_with_saved_input(&format!("on {name}, the reference {overrun}"), input)
        })
    }

    fn run(&self, input: &File, name: &str, limits: RunLimits) -> Result<Result<Vec<u8>, Overrun>> {
        let advice = self.supervision.advice.map_or(String::new(), |advice| format!("\n{advice}"));
        match self
            .script
            .as_ref()
            .map(|script| run_compiled(script, input, name, limits))
            .transpose()?
        {
            Some(CompiledRun::Answered(answers)) => return Ok(Ok(answers)),
            Some(CompiledRun::TimedOut) => return Ok(Err(Overrun::Busy(limits.timeout))),
            Some(CompiledRun::Failed(why)) => {
                return Err(error_with_saved_input(
                    &format!("on {name}, the reference {why}{advice}"),
                    input,
                ));
            }
            Some(CompiledRun::NeedsPython) | None => {}
        }
        let run = self.runner.run(input, limits).map_err(|error| match error.kind() {
            ErrorKind::Usage => {
                error_with_saved_input(&format!("the reference fails: {error}"), input)
            }
            _ => error,
        })?;
        let complaint = match run.ending {
            Ending::Exited(status) if status.success() => return Ok(Ok(run.stdout)),
            Ending::TimedOut(overrun) => return Ok(Err(overrun)),
            Ending::Exited(status) => format!("ended with {status}"),
            Ending::OutOfMemory(_) => "ran out of memory".into(),
            Ending::Flooded => "writes without end".into(),
        };
        let stderr = shown_stderr(&run.stderr_tail);
        Err(error_with_saved_input(
            &format!("on {name}, the reference {complaint}{stderr}{advice}"),
            input,
        ))
    }

    /// Checks `input` as `solver` would, and has the program answer a plain copy of it.
    pub fn write_answers(
        &self,
        solver: &Solver,
        input: Input,
        mut output: impl Write,
        warn: &mut dyn FnMut(String),
    ) -> Result<Totals> {
        let name = input.name().unwrap_or("the input").to_owned();
        let (copy, totals) = plain_copy(solver, input, warn)?;
        write_block(&mut output, &self.answer(&copy, &name)?).map(|()| totals)
    }
}

/// A reference may be a brute force, which need not keep to a solution's memory.
fn limits_within<'a>(timeout: Duration) -> RunLimits<'a> {
    RunLimits { limits_memory: false, ..RunLimits::new(timeout, MAX_OUTPUT) }
}
