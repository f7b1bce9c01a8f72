//! The cases that a benchmark of a problem works on.

use std::io;
use std::time::{Duration, Instant};

use super::measure::Amount;
use super::timed_file::{Opener, TimedFile};
use crate::error::{Error, Result};
use crate::generate::Profile;
use crate::generate::Selection;
use crate::generate::{TestGenerator, TestRequest};
use crate::output::scratch_file;
use crate::solver::Solver;

/// How many cases a formula gets, and any other problem at most.
const USUAL_CASES: u64 = 2_000_000;
/// Cases of unknown cost are doubled until answering them takes this long.
const LONG_ENOUGH: Duration = Duration::from_millis(50);
/// Single stages work in memory, on about this much at most.
const MAX_STAGED_BYTES: usize = 48 << 20;
/// For a problem whose fields lack bounds.
const FALLBACK_MAX: i128 = 1_000_000_000;

pub(crate) struct Workload<'a> {
    pub(super) solver: Solver<'a>,
    pub(super) file: TimedFile<'a>,
    pub amount: Amount,
    pub(super) answer_bytes: u64,
    pub(super) staged: Excerpt,
}

/// The first cases, without a title, a count or a sentinel.
#[derive(Default)]
pub(super) struct Excerpt {
    pub text: Vec<u8>,
    pub separator: Option<u8>,
    pub cases: u64,
    pub answers: Vec<u8>,
}

impl<'a> Workload<'a> {
    /// Of `uniform` cases.
    pub fn generated(solver: &Solver<'a>, cases: Option<u64>, open: Opener<'a>) -> Result<Self> {
        let (problem, tuning) = (solver.problem, solver.tuning);
        let is_formula = problem.solution()?.as_lanes().is_some();
        let generator =
            TestGenerator::new(problem, Selection::default(), tuning).or_else(|_| {
                TestGenerator::new(
                    problem,
                    Selection { max: Some(FALLBACK_MAX), ..Selection::default() },
                    tuning,
                )
            })?;
        let most = generator.capacity().unwrap_or(USUAL_CASES).min(USUAL_CASES);
        let asked = cases.or(is_formula.then_some(USUAL_CASES));
        let mut cases = asked.unwrap_or(1);
        loop {
            let (mut file, request) =
                (scratch_file()?, TestRequest::new(Profile::Uniform, 1, Some(cases)));
            generator.write_input(request, &mut file, &0.into())?;
            let solver = solver.clone().framing(problem.schema.envelope.framing_for(cases));
            let workload = Self::unread(solver, TimedFile::new(file, open)?);
            if asked.is_some() || cases >= most || workload.time(&workload.solver)? >= LONG_ENOUGH {
                return workload.read(None);
            }
            cases = most.min(2 * cases);
        }
    }

    pub fn given(solver: &Solver<'a>, file: TimedFile<'a>, name: &str) -> Result<Self> {
        match Self::unread(solver.clone(), file).read(Some(name))? {
            workload if workload.amount.items > 0 => Ok(workload),
            _ => Err(Error::usage(format!("{name} has no cases to time"))),
        }
    }

    fn unread(solver: Solver<'a>, file: TimedFile<'a>) -> Self {
        Self {
            solver,
            file,
            amount: Amount::default(),
            answer_bytes: 0,
            staged: Excerpt::default(),
        }
    }

    /// Counts the cases, and keeps the first.
    fn read(mut self, name: Option<&str>) -> Result<Self> {
        let input = self.file.input()?;
        let input = if let Some(name) = name { input.named(name) } else { input };
        let (staged, answer_bytes) = (&mut self.staged, &mut self.answer_bytes);
        let totals = self.solver.pass()?.run(input, &mut drop, |mut block| {
            *answer_bytes += block.text.len() as u64;
            if staged.text.len().max(staged.answers.len()) < MAX_STAGED_BYTES {
                staged.text.extend_from_slice(&block.input());
                staged.answers.extend_from_slice(block.text);
                (staged.cases, staged.separator) = (staged.cases + block.cases, block.separator());
            }
            Ok(())
        })?;
        Ok(Self { amount: Amount { items: totals.cases, bytes: totals.bytes }, ..self })
    }

    /// How long `solver` takes to answer it all.
    pub(super) fn time(&self, solver: &Solver) -> Result<Duration> {
        let started = Instant::now();
        solver.solve(self.file.input()?, io::sink()).map(|_| started.elapsed())
    }
}
