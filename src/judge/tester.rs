//! Runs a solution on a test that is in files, and judges it.

use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::check::{OutputReader, check};
use super::input_copy::plain_copy;
use super::runner::{RunLimits, Runner};
use super::symptom::SolutionFailure;
use crate::error::{Error, ErrorKind, Result};
use crate::input::walk::{beside, refuse_special_file};
use crate::input::{Input, is_encoded};
use crate::problem::Rules;
use crate::solver::Solver;

/// Where there is no answer file to go by, more output than this is endless.
const MAX_OUTPUT: u64 = 1 << 30;

pub(crate) struct TestFiles {
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
}

impl TestFiles {
    /// With the `.ans` or `.out` file beside `input`, if there is one.
    pub fn beside(input: &Path) -> Self {
        let mut answers = ["ans", "out"].into_iter().map(|kind| beside(input, kind));
        Self { input: input.into(), answer: answers.find(|answer| answer.exists()) }
    }

    /// In bytes; 0 if there is no answer file.
    pub fn answer_len(&self) -> u64 {
        self.answer.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |about| about.len())
    }
}

pub(crate) struct TestResult {
    /// `None` if the test is passed.
    pub symptom: Option<SolutionFailure>,
    pub cpu_time: Duration,
    /// In bytes, if the system tells.
    pub peak_memory: Option<u64>,
    /// The bytes on stdout and stderr together.
    pub output_len: u64,
    pub stderr_tail: Vec<String>,
}

pub(crate) struct Tester<'a> {
    pub solver: Solver<'a>,
    pub runner: &'a Runner,
    pub rules: Rules,
    pub timeout: Duration,
}

fn open(path: &Path) -> Result<(File, u64)> {
    let about = path.metadata().map_err(|cause| Error::unopened(path.display(), cause))?;
    refuse_special_file(path)?;
    Ok((File::open(path).map_err(|cause| Error::unopened(path.display(), cause))?, about.len()))
}

impl Tester<'_> {
    /// A bad input or answer file is the judge's fault, whatever the solution does.
    pub fn run(&self, TestFiles { input: path, answer }: &TestFiles) -> Result<TestResult> {
        let (rules, (mut input, _)) = (self.rules, open(path)?);
        let answer =
            answer.as_deref().map(|path| open(path).map(|file| (path, file))).transpose()?;
        let max_output =
            answer.as_ref().map_or(MAX_OUTPUT, |&(_, (_, len))| RunLimits::output_for(len));
        let decoded = self.decoded_copy(path)?;
        let run = self
            .runner
            .run(decoded.as_ref().unwrap_or(&input), RunLimits::new(self.timeout, max_output))?;
        let symptom = SolutionFailure::of(run.ending);

        input
            .rewind()
            .map_err(|cause| Error::io(format_args!("read {}", path.display()), cause))?;
        let answer = answer.map(|(path, (file, _))| {
            OutputReader::decoded(path.display().to_string(), file, rules)
        });
        let output = symptom
            .is_none()
            .then(|| OutputReader::new("the command's output", &run.stdout[..], rules));
        let input = Input::reader(input).named(path.display().to_string());
        let verdict = check(&self.solver, input, [answer, output], rules, &mut drop)
            .map_err(as_judges_fault)?;
        let symptom =
            symptom.or((!verdict.is_right()).then_some(SolutionFailure::WrongAnswer(verdict)));
        Ok(TestResult {
            symptom,
            cpu_time: run.cpu_time,
            output_len: run.output_len,
            peak_memory: run.peak_memory,
            stderr_tail: run.stderr_tail,
        })
    }

    /// A solution cannot be blamed for a test that was saved in UTF-16, with a BOM, or packed.
    fn decoded_copy(&self, path: &Path) -> Result<Option<File>> {
        if !is_encoded(open(path)?.0) {
            return Ok(None);
        }
        let input = Input::reader(open(path)?.0).named(path.display().to_string());
        let (copy, _) = plain_copy(&self.solver, input, &mut drop).map_err(as_judges_fault)?;
        Ok(Some(copy))
    }
}

fn as_judges_fault(error: Error) -> Error {
    if error.kind() == ErrorKind::Data { error.with_kind(ErrorKind::Usage) } else { error }
}
