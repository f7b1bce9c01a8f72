//! One run of the command on some cases, and its verdict.

use std::fs::File;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::arch::Cpu;
use crate::emit::Text;
use crate::engine::{AnswerSheet, Blame, Rejection, Solution, Station};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::judge::check::check_command;
use crate::judge::oracle::Oracle;
use crate::judge::reference::judges_fault;
use crate::judge::runner::{RunLimits, Runner};
use crate::judge::symptom::SolutionFailure;
use crate::judge::validate::Validator;
use crate::output::scratch_copy;
use crate::problem::Rules;
use crate::schema::{Case, Cases};

pub(crate) struct Counterexample {
    pub cases: Vec<Case>,
    pub symptom: SolutionFailure,
    /// The last lines of the command's stderr.
    pub stderr_tail: Vec<String>,
}

pub(super) enum TrialOutcome {
    /// With the command's time.
    Passed(Duration),
    Failed(Counterexample),
    /// The right answers took too long for these cases.
    Unanswered(Vec<Case>),
}

/// How long each side may take.
#[derive(Clone, Copy)]
pub(super) struct Timeouts<'a> {
    pub command: Duration,
    pub oracle: Duration,
    pub cancelled: &'a AtomicBool,
}

pub(crate) struct Trials<'a> {
    /// On one thread, since the runs share the cores.
    pub oracle: Oracle<'a>,
    pub validator: Validator<'a>,
    pub runner: Runner,
    pub rules: Rules,
}

impl Trials<'_> {
    pub(super) fn input_of(&self, cases: &[Case]) -> Text {
        Text::of_input(&self.oracle.solver.problem.schema, cases)
    }

    pub(super) fn is_valid(&self, cases: &[Case]) -> bool {
        let text = self.input_of(cases);
        self.validator.validate(Input::slice(text.as_bytes()), self.oracle.solver.tuning).is_ok()
    }

    pub(super) fn run(&self, cases: Vec<Case>, timeouts: Timeouts) -> Result<TrialOutcome> {
        let (Oracle { solver, reference }, text) = (&self.oracle, self.input_of(&cases));
        let file = scratch_copy(text.as_bytes())?;
        let answers = match (reference, solver.problem.solution.as_deref()) {
            (Some(reference), _) => {
                reference.answer_within(&file, timeouts.oracle, timeouts.cancelled)?
            }
            (None, Some(solution)) if solution.as_lanes().is_none() => {
                self.solve_within(solution, &cases, &file, timeouts)?
            }
            (None, _) => {
                let mut answers = Vec::new();
                solver.solve(Input::slice(text.as_bytes()), &mut answers)?;
                Some(answers)
            }
        };
        let Some(answers) = answers else { return Ok(TrialOutcome::Unanswered(cases)) };

        let (timeout, cancelled) = (timeouts.command, Some(timeouts.cancelled));
        let max_output = RunLimits::output_for(answers.len() as u64);
        let run = self
            .runner
            .run(&file, RunLimits { cancelled, ..RunLimits::new(timeout, max_output) })?;
        let symptom = match SolutionFailure::of(run.ending) {
            Some(symptom) => symptom,
            None if reference.is_none() && run.stdout == answers => {
                return Ok(TrialOutcome::Passed(run.cpu_time));
            }
            None => {
                let (input, answers) =
                    (Input::slice(text.as_bytes()), reference.map(|_| &answers[..]));
                let verdict = check_command(solver, input, answers, &run.stdout, self.rules)
                    .map_err(|error| judges_fault(&error.to_string(), &file))?;
                if verdict.is_right() {
                    return Ok(TrialOutcome::Passed(run.cpu_time));
                }
                SolutionFailure::WrongAnswer(verdict)
            }
        };
        Ok(TrialOutcome::Failed(Counterexample { cases, symptom, stderr_tail: run.stderr_tail }))
    }

    /// A `solve` with loops may be a brute force, so the clock is read after each case.
    fn solve_within(
        &self,
        solution: &dyn Solution,
        cases: &[Case],
        file: &File,
        timeouts: Timeouts,
    ) -> Result<Option<Vec<u8>>> {
        let (schema, cpu) =
            (&self.oracle.solver.problem.schema, Cpu::select(self.oracle.solver.tuning.backend)?);
        let station = Station { cancelled: timeouts.cancelled, ..Station::alone(cpu) };
        let (mut answerer, started) = (solution.answerer(station, false), Instant::now());
        let (mut chunk, mut sheet) = (Cases::of_schema(schema), AnswerSheet::default());
        for (before, case) in (0..).zip(cases) {
            let loaded = schema.load(case, &mut chunk).map_err(|why| Rejection::new(0, 0, why));
            match loaded.and_then(|()| answerer.answer(&chunk, before, &mut sheet)) {
                Ok(_) if started.elapsed() <= timeouts.oracle => {}
                Err(Rejection { blame: Blame::Case | Blame::Lanes, message, .. }) => {
                    let complaint = format!("`solve` fails on case {}: {message}", before + 1);
                    return Err(judges_fault(&complaint, file));
                }
                Err(Rejection { blame: Blame::System, message, .. }) => {
                    return Err(Error::new(ErrorKind::Io, message));
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(sheet.text.as_bytes().into()))
    }
}
