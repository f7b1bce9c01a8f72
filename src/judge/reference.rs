//! A program that gives the judge's answers.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::build;
use super::runner::{Ending, RunLimits, Runner, shown_stderr};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::output::scratch_file;
use crate::output::write_block;
use crate::pipeline::Totals;
use crate::solver::Solver;

/// More than this is endless.
const MAX_OUTPUT: u64 = 4 << 30;

pub(crate) struct Reference {
    pub runner: Runner,
}

impl Reference {
    /// Splits `command` as a shell would, unless all of it names a file.
    pub fn words(command: &OsStr) -> Option<Vec<String>> {
        match command.to_str()? {
            path if Path::new(path).is_file() => Some(vec![path.into()]),
            text => shlex::split(text).filter(|words| !words.is_empty()),
        }
    }

    pub fn new(command: &OsStr) -> Result<Self> {
        let words = Self::words(command).ok_or_else(|| {
            Error::usage("--reference needs a command, with every quote closed and in UTF-8")
        })?;
        Ok(Self { runner: Runner::new(words.iter().map(Into::into).collect())? })
    }

    /// One that a judge can build too.
    pub fn of_source(source: &Path) -> Result<Self> {
        source.metadata().map_err(|cause| Error::unopened(source.display(), cause))?;
        if !build::is_source(source) {
            return Err(Error::usage(format!(
                "{} is no .cpp, .c, .rs or .py file",
                source.display()
            )));
        }
        Self::new(source.as_os_str())
    }

    /// What it prints for `input`; `None` if that takes too long. Any other failure is the judge's.
    pub fn answer_within(
        &self,
        input: &File,
        timeout: Duration,
        cancelled: Option<&AtomicBool>,
    ) -> Result<Option<Vec<u8>>> {
        let run = self.runner.run(input, RunLimits { timeout, max_output: MAX_OUTPUT, cancelled });
        let run = run.map_err(|error| match error.kind() {
            ErrorKind::Usage => judges_fault(&format!("the reference fails: {error}"), input),
            _ => error,
        })?;
        let complaint = match run.ending {
            Ending::Exited(status) if status.success() => return Ok(Some(run.stdout)),
            Ending::TimedOut => return Ok(None),
            Ending::Exited(status) => format!("the reference ended with {status}"),
            Ending::Flooded => "the reference writes without end".into(),
        };
        Err(judges_fault(&(complaint + &shown_stderr(&run.stderr_tail)), input))
    }

    pub fn answer(&self, input: &File) -> Result<Vec<u8>> {
        self.answer_within(input, Duration::MAX, None).map(Option::unwrap_or_default)
    }

    /// Checks `input` as `solver` would, and has the program answer a plain copy of it.
    pub fn write_answers(
        &self,
        solver: &Solver,
        input: Input,
        mut output: impl Write,
        warn: &mut dyn FnMut(String),
    ) -> Result<Totals> {
        let (copy, totals) = plain_copy(solver, input, warn)?;
        write_block(&mut output, &self.answer(&copy)?).map(|()| totals)
    }
}

/// An error that says where `input` has been saved.
pub(crate) fn judges_fault(complaint: &str, mut input: &File) -> Error {
    let mut save = || {
        let mut copy = tempfile::Builder::new().prefix("casemill-").suffix(".in").tempfile()?;
        input.rewind().and_then(|()| io::copy(&mut input, &mut copy))?;
        copy.keep().map(|(_, path)| path).map_err(|failure| failure.error)
    };
    Error::usage(match save() {
        Ok(path) => format!("{complaint}\nthe input is saved as {}", path.display()),
        Err(cause) => format!("{complaint}\nthe input could not be saved: {cause}"),
    })
}

/// The cases of `input` with the problem's own framing, and without what only casemill reads past:
/// titles, encodings, commas and quotes. A program would misread those in silence.
pub(crate) fn plain_copy(
    solver: &Solver,
    input: Input,
    warn: &mut dyn FnMut(String),
) -> Result<(File, Totals)> {
    let (schema, mut cases) = (&solver.problem.schema, scratch_file()?);
    let totals =
        solver.clone().without_solution().reading_pass()?.run(input, warn, |mut block| {
            write_block(&mut cases, block.plain_input().as_bytes())
        })?;
    let ([opening, closing], mut copy) = (schema.envelope.around(totals.cases), scratch_file()?);
    write_block(&mut copy, opening.as_bytes())?;
    let copied = cases.rewind().and_then(|()| io::copy(&mut cases, &mut copy));
    copied.map_err(|cause| Error::io("write a temporary file", cause))?;
    write_block(&mut copy, closing.as_bytes()).map(|()| (copy, totals))
}
