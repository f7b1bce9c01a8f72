//! Arguments that several commands share.

use std::ffi::{OsStr, OsString};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::protocol::Protocol;
use super::report::{say, warn_of_file};
use crate::arch::{Backend, Cpu};
use crate::engine::Budget;
use crate::error::{Error, Result};
use crate::generate::Selection;
use crate::judge::build::split_command;
use crate::judge::reference::{FRAMING_ADVICE, Reference, ReferenceLimits};
use crate::judge::runner::Runner;
use crate::judge::suite::{GeneratorProgram, WrongSolutions};
use crate::judge::validate::find_group;
use crate::lang::Source;
use crate::output::Protected;
use crate::pipeline::Tuning;
use crate::problem::Problem;
use crate::solver::Solver;

#[derive(Args)]
pub(super) struct ProblemArgument {
    /// A built-in problem (see `casemill list`), or a file: anything that ends in .py or has a /
    problem: OsString,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl ProblemArgument {
    pub fn load(&self) -> Result<Problem> {
        self.budget.load(&self.problem).inspect(warn_of_file)
    }

    /// A judge gets no warning, since it reads the first line of stderr as the verdict.
    pub fn load_for(&self, protocol: Option<Protocol>) -> Result<Problem> {
        if protocol.is_some() { self.budget.load(&self.problem) } else { self.load() }
    }

    /// Unless the user says otherwise, a case may take so many `steps`.
    pub fn load_with_default_steps(&self, steps: u64) -> Result<Problem> {
        let budget =
            BudgetOptions { max_steps: self.budget.max_steps.or(Some(steps)), ..self.budget };
        budget.load(&self.problem).inspect(warn_of_file)
    }

    pub fn protected(&self) -> Protected {
        protected_problem(&self.problem)
    }
}

#[derive(Args)]
pub(super) struct ReferenceOptions {
    /// Take the answers from this command, or from one source file in C++, C, Rust, Java or Python
    #[arg(long, value_name = "COMMAND")]
    reference: Option<OsString>,
    /// End a run of the reference that takes more CPU time [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl ReferenceOptions {
    /// Builds it, if it is a source file.
    pub fn prepare(&self, problem: &Problem) -> Result<Option<Reference>> {
        self.prepare_with(problem, say)
    }

    /// The same, but `notify` hears of a slow run.
    pub fn prepare_with(&self, problem: &Problem, notify: fn(String)) -> Result<Option<Reference>> {
        let supervision = self.supervision(problem, notify);
        self.reference.as_deref().map(|command| Reference::new(command, supervision)).transpose()
    }

    /// The same, for one that has to be a source file, which is also returned.
    pub fn prepare_source(&self, problem: &Problem) -> Result<Option<(Reference, &Path)>> {
        let Some(source) = self.reference.as_deref().map(Path::new) else { return Ok(None) };
        Ok(Some((Reference::of_source(source, self.supervision(problem, say))?, source)))
    }

    fn supervision(&self, problem: &Problem, notify: fn(String)) -> ReferenceLimits {
        let advice = problem.schema.envelope.framing.is_none().then_some(FRAMING_ADVICE);
        ReferenceLimits { timeout: self.timeout, notify, advice }
    }

    /// Adds the files that it names, which no output may replace either.
    pub fn protect(&self, protected: Protected) -> Protected {
        protected.and_command(self.reference.as_deref().and_then(split_command).unwrap_or_default())
    }
}

/// What makes a suite stronger.
#[derive(Args)]
pub(super) struct StrengthOptions {
    /// Seek a test that this solution fails, or that each in this folder does
    #[arg(long, value_name = "PATH")]
    kill: Vec<PathBuf>,
    /// Take inputs from this command or source file too, which gets a seed as its last argument
    #[arg(long, value_name = "COMMAND")]
    generator: Vec<OsString>,
}

impl StrengthOptions {
    /// Builds those that are source files. A wrong solution fails if it runs over the `timeout`.
    pub fn prepare(
        &self,
        timeout: Option<Duration>,
        speed: Speed,
    ) -> Result<(Vec<GeneratorProgram>, WrongSolutions)> {
        let generators =
            self.generator.iter().map(|it| GeneratorProgram::new(it)).collect::<Result<_>>()?;
        let timeout = timeout.unwrap_or(Duration::from_secs(2));
        Ok((generators, WrongSolutions::new(&self.kill, timeout, speed.tuning().threads())?))
    }
}

#[derive(Args)]
pub(super) struct SolutionOptions {
    /// Count a run that holds more memory as a failure, and allow it as much stack
    #[arg(long, value_name = "MIB", default_value = "2048", value_parser = memory_limit)]
    pub memory_limit: u64,
    /// The solution, which reads stdin and writes stdout: a command, or one source file
    #[arg(last = true, required = true)]
    pub command: Vec<OsString>,
}

impl SolutionOptions {
    /// Builds it, if it is a source file.
    pub fn prepare(&self) -> Result<Runner> {
        Runner::new(self.command.clone(), self.memory_limit)
    }
}

fn memory_limit(text: &str) -> Result<u64, &'static str> {
    match mebibytes(text)? {
        0 => Err("expected at least 1"),
        bytes => Ok(bytes as u64),
    }
}

#[derive(Args)]
pub(super) struct SelectionOptions {
    /// Keep every absolute value and every length at or below V
    #[arg(long, value_name = "V", value_parser = whole_number::<i128>)]
    max: Option<i128>,
    /// Keep every case in this group of GROUPS
    #[arg(long, value_name = "G")]
    pub group: Option<String>,
}

impl SelectionOptions {
    pub fn of(&self, problem: &Problem) -> Result<Selection> {
        let (file, mut group) = (problem.file()?, None);
        if let Some(name) = &self.group {
            group = find_group(file, name)?;
            if file.groups().is_empty() {
                let message = format!("there is no group `{name}`; the problem has no GROUPS");
                return Err(Error::usage(message));
            }
        }
        Ok(Selection { group, max: self.max, generator: None })
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

/// The problem's file, which no output may replace.
pub(super) fn protected_problem(problem: &OsStr) -> Protected {
    Protected::default().and(is_path(problem).then_some(problem))
}

fn is_path(problem: &OsStr) -> bool {
    let name = problem.to_string_lossy();
    name.ends_with(".py") || name.contains(std::path::is_separator)
}

#[derive(Args, Clone, Copy)]
pub(super) struct BudgetOptions {
    /// Stop a case after so many turns of loops [default: 1e10; in `stress`, 5e8]
    #[arg(long, value_name = "N", value_parser = whole_number::<u64>, help_heading = BUDGET)]
    max_steps: Option<u64>,
    /// Stop a case that needs more MiB, or with a G more GiB [default: 2G]
    #[arg(long, value_name = "MIB", value_parser = mebibytes, help_heading = BUDGET)]
    max_memory: Option<usize>,
    /// Stop a case whose calls nest deeper [default: 1e6]
    #[arg(long, value_name = "N", value_parser = whole_number::<u64>, help_heading = BUDGET)]
    max_depth: Option<u64>,
}

const BUDGET: &str = "Limits on each case of a problem with loops";

impl BudgetOptions {
    pub fn load(&self, problem: &OsStr) -> Result<Problem> {
        if !is_path(problem) {
            return Problem::builtin(&problem.to_string_lossy());
        }
        Problem::load(Source::read(problem.as_ref())?, self.or(Budget::default()))
    }

    pub fn or(&self, usual: Budget) -> Budget {
        Budget {
            steps: self.max_steps.unwrap_or(usual.steps),
            memory: self.max_memory.unwrap_or(usual.memory),
            depth: self.max_depth.unwrap_or(usual.depth),
            ..usual
        }
    }
}

/// In bytes.
fn mebibytes(text: &str) -> Result<usize, &'static str> {
    let (number, unit) = match text.trim_end_matches(['i', 'B']).strip_suffix(['G', 'g']) {
        Some(number) => (number, 1 << 30),
        None => (text.trim_end_matches(['M', 'm', 'i', 'B']), 1 << 20),
    };
    whole_number::<usize>(number).map(|number| number.saturating_mul(unit))
}

/// Reads `1000000`, `1_000_000` or `1e6`.
pub(super) fn whole_number<T: TryFrom<u128>>(text: &str) -> Result<T, &'static str> {
    let text = text.replace('_', "");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (Ok(digits), Ok(exponent)) = (digits.parse::<u128>(), exponent.parse()) else {
        return Err("expected a whole number such as 1000000 or 1e6");
    };
    let value = 10u128.checked_pow(exponent).and_then(|power| power.checked_mul(digits));
    value.and_then(|value| value.try_into().ok()).ok_or("this is too large")
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Speed (results are the same for every choice)")]
pub(super) struct Speed {
    /// Use at most N threads [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<usize>>,
    /// The instructions to use
    #[arg(long, value_enum, default_value_t)]
    pub backend: Backend,
    /// Read files instead of mapping them into memory
    #[arg(long)]
    pub no_mmap: bool,
}

impl Speed {
    pub fn tuning(self) -> Tuning {
        Tuning {
            threads: self.threads.map_or(0, NonZero::get),
            backend: self.backend,
            ..Tuning::default()
        }
    }

    pub fn solver(self, problem: &Problem) -> Result<Solver<'_>> {
        Cpu::select(self.backend)?;
        Ok(Solver::new(problem).threads(self.tuning().threads).backend(self.backend))
    }
}
