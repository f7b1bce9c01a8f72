//! One run of the command on some cases, and its verdict.

use std::cell::OnceCell;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::arch::Cpu;
use crate::emit::Text;
use crate::engine::native::Probing;
use crate::engine::{AnswerSheet, Blame, Budget, Rejection, Solution, WorkerContext};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::judge::check::check_command;
use crate::judge::input_copy::error_with_saved_input;
use crate::judge::oracle::Oracle;
use crate::judge::reference::Reference;
use crate::judge::runner::{RunLimits, Runner};
use crate::judge::symptom::SolutionFailure;
use crate::judge::validate::Validator;
use crate::output::scratch_copy;
use crate::problem::Rules;
use crate::schema::{Case, Cases, ROWS};
use crate::script::{QuickEnding, QuickScript};

/// A script gets an input of up to so many bytes in this process. Where it takes more steps or
/// deeper calls than these, Python's own time or its limit on recursion may be the point.
const QUICK_BYTES: usize = 8 << 10;
const QUICK_STEPS: u64 = 300_000;
const QUICK_DEPTH: u64 = 300;

pub(crate) struct Counterexample {
    pub cases: Vec<Case>,
    pub symptom: SolutionFailure,
    /// The last lines of the command's stderr.
    pub stderr_tail: Vec<String>,
    /// The right answers, and the command's.
    pub outputs: [Vec<u8>; 2],
}

pub(crate) enum TrialOutcome {
    /// The `time` is the command's, unless it was not started. The `answers` are the judge's.
    Passed {
        time: Option<Duration>,
        answers: Vec<u8>,
    },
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
    validator: Validator<'a>,
    runner: &'a Runner,
    rules: Rules,
    /// The solution and the reference, as far as they are Python that compiles.
    pub(super) quick: Option<QuickScript>,
    quick_reference: Option<QuickScript>,
}

impl<'a> Trials<'a> {
    pub fn new(
        oracle: &Oracle<'a>,
        validator: Validator<'a>,
        runner: &'a Runner,
        rules: Rules,
    ) -> Result<Self> {
        let cpu = Cpu::select(oracle.solver.tuning.backend)?;
        let load = |path: Option<_>, depth| QuickScript::load(path?, Probing::None, depth, cpu);
        Ok(Self {
            oracle: oracle.on_one_thread(),
            validator,
            runner,
            rules,
            quick: load(runner.script(), QUICK_DEPTH),
            quick_reference: load(
                oracle.reference.and_then(Reference::script_path),
                Budget::default().depth,
            ),
        })
    }

    pub(super) fn input_of(&self, cases: &[Case]) -> Text {
        Text::of_input(&self.oracle.solver.problem.schema, cases)
    }

    pub fn is_valid(&self, cases: &[Case]) -> bool {
        let text = self.input_of(cases);
        self.validator.validate(Input::slice(text.as_bytes()), self.oracle.solver.tuning).is_ok()
    }

    pub(super) fn run(&self, cases: Vec<Case>, timeouts: Timeouts) -> Result<TrialOutcome> {
        let (Oracle { solver, reference }, text) = (&self.oracle, self.input_of(&cases));
        let (input, copy) = (text.as_bytes(), OnceCell::new());
        let file = || match copy.get() {
            Some(file) => Ok(file),
            None => scratch_copy(input).map(|file| copy.get_or_init(|| file)),
        };
        let quickly = |script: &Option<QuickScript>| match script
            .as_ref()
            .filter(|_| input.len() <= QUICK_BYTES)?
            .run(input, QUICK_STEPS, &mut ())
        {
            (QuickEnding::Answered(output), _) => Some(output),
            _ => None,
        };
        let blame = |complaint: String| {
            file().map_or_else(|error| error, |file| error_with_saved_input(&complaint, file))
        };
        let answers =
            match (quickly(&self.quick_reference), reference, solver.problem.solution.as_deref()) {
                (answers @ Some(_), ..) => answers,
                (_, Some(reference), _) => {
                    reference.answer_within(file()?, timeouts.oracle, timeouts.cancelled)?
                }
                (_, None, Some(solution))
                    if solution.as_lanes().is_none() || cases.len() < ROWS =>
                {
                    self.solve_within(solution, &cases, timeouts, &blame)?
                }
                _ => {
                    let mut answers = Vec::new();
                    solver.solve(Input::slice(input), &mut answers)?;
                    Some(answers)
                }
            };
        let Some(answers) = answers else { return Ok(TrialOutcome::Unanswered(cases)) };

        // A reference's own answers have yet to pass a `check`.
        let is_sound =
            reference.is_none() || solver.problem.file()?.settings.judging.check.is_none();
        let mistake_in = |output: &[u8]| -> Result<_> {
            if is_sound && output == answers {
                return Ok(None);
            }
            let verdict = check_command(
                solver,
                Input::slice(input),
                reference.map(|_| &answers[..]),
                output,
                self.rules,
            );
            let verdict = verdict.map_err(|error| blame(error.to_string()))?;
            Ok((!verdict.is_right()).then_some(SolutionFailure::WrongAnswer(verdict)))
        };
        if let Some(output) = quickly(&self.quick)
            && mistake_in(&output)?.is_none()
        {
            return Ok(TrialOutcome::Passed { time: None, answers });
        }
        let (timeout, cancelled) = (timeouts.command, Some(timeouts.cancelled));
        let max_output = RunLimits::output_for(answers.len() as u64);
        let run = self
            .runner
            .run(file()?, RunLimits { cancelled, ..RunLimits::new(timeout, max_output) })?;
        Ok(
            match SolutionFailure::of(run.ending)
                .map_or_else(|| mistake_in(&run.stdout), |it| Ok(Some(it)))?
            {
                Some(symptom) => TrialOutcome::Failed(Counterexample {
                    cases,
                    symptom,
                    stderr_tail: run.stderr_tail,
                    outputs: [answers, run.stdout],
                }),
                None => TrialOutcome::Passed { time: Some(run.cpu_time), answers },
            },
        )
    }

    /// A `solve` with loops may be a brute force, so the clock is read after each case.
    fn solve_within(
        &self,
        solution: &dyn Solution,
        cases: &[Case],
        timeouts: Timeouts,
        blame: &dyn Fn(String) -> Error,
    ) -> Result<Option<Vec<u8>>> {
        let (schema, cpu) =
            (&self.oracle.solver.problem.schema, Cpu::select(self.oracle.solver.tuning.backend)?);
        let context = WorkerContext { cancelled: timeouts.cancelled, ..WorkerContext::alone(cpu) };
        let (mut answerer, started) = (solution.answerer(context, false), Instant::now());
        let (mut chunk, mut sheet) = (Cases::of_schema(schema), AnswerSheet::default());
        for (before, case) in (0..).zip(cases) {
            let loaded = schema.load(case, &mut chunk).map_err(|why| Rejection::new(0, 0, why));
            match loaded.and_then(|()| answerer.answer(&chunk, before, &mut sheet)) {
                Ok(_) if started.elapsed() <= timeouts.oracle => {}
                Err(Rejection { blame: Blame::Case | Blame::Lanes, message, .. }) => {
                    return Err(blame(format!("`solve` fails on case {}: {message}", before + 1)));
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
