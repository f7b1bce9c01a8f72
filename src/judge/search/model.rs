//! The judge's solution, as a search runs it.
//!
//! Work is counted in about nanoseconds, but not by a clock, so that a seed always gets as far.

use std::time::Duration;

use super::hosts::CountingHost;
use crate::arch::Cpu;
use crate::emit::Text;
use crate::engine::native::{EntryId, Executables, Host, Machine, Probe, Probing};
use crate::engine::{Blame, Budget, Rejection};
use crate::error::Result;
use crate::judge::oracle::Oracle;
use crate::judge::reference::Reference;
use crate::output::scratch_copy;
use crate::problem::{Checker, ProblemFile, Rules};
use crate::schema::{Case, Cases};
use crate::script::{QuickEnding, QuickScript};

const WORK_PER_STEP: u64 = 5;
const WORK_PER_READING: u64 = 10;
const WORK_PER_SHOWN_READING: u64 = 50;
const WORK_PER_CACHED_RESULT: u64 = 25;
const WORK_PER_PRINTED_BYTE: u64 = 25;
/// Besides its steps, a run takes so much work: of `solve`, of a script, of a program that starts
/// at once, and of any other.
const SOLVE_WORK: u64 = 1_000;
const SCRIPT_WORK: u64 = 100_000;
const QUICK_PROGRAM_WORK: u64 = 1_000_000;
const SLOW_PROGRAM_WORK: u64 = 50_000_000;
/// Machine code starts well within this much CPU time, and an interpreter does not.
const QUICK_START: Duration = Duration::from_millis(5);
/// A program that takes longer has not answered.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Model<'a> {
    pub(super) file: &'a ProblemFile,
    rules: Rules,
    code: ModelCode<'a>,
}

enum ModelCode<'a> {
    Solve(Box<Executables>),
    Script(Box<QuickScript>),
    /// With the work of a run.
    Program(&'a Reference, u64),
}

pub(super) enum Response {
    Answer(Vec<u8>),
    /// With why, if it is `solve`.
    Failure(Option<Rejection>),
    Unfinished,
}

/// One thread's use of a [`Model`].
pub(super) struct ModelRunner<'m> {
    model: &'m Model<'m>,
    machine: Option<Machine<'m>>,
    checker: Option<Checker<'m>>,
    cases: Cases,
    text: Text,
    pub work: u64,
}

impl<'a> Model<'a> {
    /// A reference that compiles, or else `solve`, or else any reference, which is timed on the
    /// `least` input.
    pub fn new(oracle: &Oracle<'a>, least: &Text) -> Result<Option<Self>> {
        let (problem, cpu) = (oracle.solver.problem, Cpu::select(oracle.solver.tuning.backend)?);
        let (file, rules) = (problem.file()?, problem.rules(false)?);
        let load = |path| QuickScript::load(path, Probing::All, Budget::default().depth, cpu);
        let code = match oracle.reference.and_then(Reference::script_path).and_then(load) {
            Some(script) => ModelCode::Script(script.into()),
            // Probes can make code too large.
            None => match (
                file.probed_solve(Probing::All).or_else(|_| file.probed_solve(Probing::None)),
                oracle.reference,
            ) {
                (Ok(Some(solve)), _) => ModelCode::Solve(solve.into()),
                (_, Some(reference))
                    if reference.starts_within(QUICK_START, &scratch_copy(least.as_bytes())?) =>
                {
                    ModelCode::Program(reference, QUICK_PROGRAM_WORK)
                }
                (_, Some(reference)) => ModelCode::Program(reference, SLOW_PROGRAM_WORK),
                (_, None) => return Ok(None),
            },
        };
        Ok(Some(Self { file, rules, code }))
    }

    /// What it is called.
    pub fn name(&self) -> &'static str {
        if self.is_solve() { "`solve`" } else { "the reference" }
    }

    pub fn script(&self) -> Option<&QuickScript> {
        if let ModelCode::Script(script) = &self.code { Some(script) } else { None }
    }

    pub(super) fn is_solve(&self) -> bool {
        matches!(self.code, ModelCode::Solve(_))
    }

    pub(super) fn is_program(&self) -> bool {
        matches!(self.code, ModelCode::Program(..))
    }

    pub(super) fn probes(&self) -> &[Probe] {
        match &self.code {
            ModelCode::Solve(solve) => solve.probes(),
            ModelCode::Script(script) => script.probes(),
            ModelCode::Program(..) => &[],
        }
    }

    pub(super) fn runner(&self) -> Result<ModelRunner<'_>> {
        Ok(ModelRunner {
            model: self,
            machine: if let ModelCode::Solve(solve) = &self.code {
                Some(Machine::new(solve))
            } else {
                None
            },
            checker: Checker::new(self.file, self.rules)?,
            cases: Cases::of_schema(&self.file.schema),
            text: Text::default(),
            work: 0,
        })
    }
}

impl ModelRunner<'_> {
    /// Makes `cases` the input of the next runs. All but a program take only one.
    pub fn load(&mut self, cases: &[Case]) -> bool {
        let schema = &self.model.file.schema;
        if !self.model.is_solve() {
            self.text = Text::of_input(schema, cases);
        }
        self.machine.is_none() && self.checker.is_none()
            || cases.first().is_some_and(|case| schema.load(case, &mut self.cases).is_ok())
    }

    /// Also returns how many of the `steps` it has taken.
    pub fn run(&mut self, steps: u64, host: &mut dyn Host) -> Result<(Response, u64)> {
        let host = &mut CountingHost { host, readings: 0, shown: 0 };
        let (response, steps, work) = match (&self.model.code, &mut self.machine) {
            (ModelCode::Script(script), _) => match script.run(self.text.as_bytes(), steps, host) {
                (QuickEnding::Answered(answer), steps) => {
                    (Response::Answer(answer), steps, SCRIPT_WORK)
                }
                (QuickEnding::Failed, steps) => (Response::Failure(None), steps, SCRIPT_WORK),
                (QuickEnding::Unfinished, steps) => (Response::Unfinished, steps, SCRIPT_WORK),
            },
            (&ModelCode::Program(reference, work), _) => {
                let answer = reference.answer_within(
                    &scratch_copy(self.text.as_bytes())?,
                    PATIENCE,
                    &false.into(),
                )?;
                let printed = answer.as_ref().map_or(0, Vec::len) as u64;
                (
                    answer.map_or(Response::Unfinished, Response::Answer),
                    0,
                    work + printed * WORK_PER_PRINTED_BYTE,
                )
            }
            (_, Some(machine)) => {
                machine.limit_steps(steps);
                let response = match machine.evaluate(EntryId(0), &self.cases, 0, host) {
                    Ok(_) => Response::Answer(
                        [self.model.file.settings.prefix.join("1").as_bytes(), machine.printed()]
                            .concat(),
                    ),
                    Err(rejection) if rejection.blame == Blame::Case => {
                        Response::Failure(Some(rejection))
                    }
                    Err(_) => Response::Unfinished,
                };
                (
                    response,
                    machine.steps_taken(),
                    SOLVE_WORK + machine.forget() * WORK_PER_CACHED_RESULT,
                )
            }
            (_, None) => (Response::Unfinished, 0, SOLVE_WORK),
        };
        self.work += work
            + steps * WORK_PER_STEP
            + host.readings * WORK_PER_READING
            + host.shown * WORK_PER_SHOWN_READING;
        Ok((response, steps))
    }

    /// Whether, with that `host`, it fails the loaded case or takes more than so many `steps`.
    pub fn tells_apart(&mut self, host: &mut dyn Host, judges: &[u8], steps: u64) -> Result<bool> {
        Ok(match self.run(steps, host)?.0 {
            Response::Answer(other) => !self.accepts(judges, &other),
            Response::Failure(_) | Response::Unfinished => true,
        })
    }

    /// Whether a judge would take `other` for the loaded case, whose answer is `judges`.
    fn accepts(&mut self, judges: &[u8], other: &[u8]) -> bool {
        let rules = self.model.rules;
        match &mut self.checker {
            _ if judges == other => true,
            Some(checker) => {
                self.work += 2 * SOLVE_WORK + 20 * (judges.len() + other.len()) as u64;
                match [judges, other].map(|answer| checker.read_whole(&self.cases, 0, 1, answer)) {
                    [Ok(judges), Ok(other)] => {
                        checker.difference(&judges, &other).is_none()
                            || checker.is_better(&other, &judges)
                    }
                    [judges, _] => judges.is_err(),
                }
            }
            None => {
                let (judges, other) = (rules.tokens(judges), rules.tokens(other));
                judges.clone().count() == other.clone().count()
                    && judges.zip(other).all(|(a, b)| rules.same_token(a, b))
            }
        }
    }
}
