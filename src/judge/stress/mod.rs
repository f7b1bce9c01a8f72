//! Looks for a valid input on which a command fails, and makes it small.

mod schedule;
mod shrink;

use std::fmt;
use std::mem::discriminant;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::check::{Verdict, check_command};
use super::generate::Generator;
use super::runner::{Ending, Runner, scratch_file};
use crate::error::Result;
use crate::input::Input;
use crate::output::write_block;
use crate::problem::Rules;
use crate::solver::Solver;
use schedule::Schedule;

/// Output beyond the longest right one and this much more is endless.
const OUTPUT_SLACK: u64 = 16 << 20;
const SHRINKING_TIME: Duration = Duration::from_secs(15);
const MIN_TIMEOUT: Duration = Duration::from_millis(100);

type Case = Vec<i128>;

pub(crate) enum Symptom {
    WrongAnswer(Verdict),
    Crash(ExitStatus),
    TimeOut(Duration),
    EndlessOutput,
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongAnswer(verdict) => write!(f, "wrong answer: {verdict}"),
            Self::Crash(status) => write!(f, "crash: the command ended with {status}"),
            Self::TimeOut(limit) => {
                write!(f, "time-out: the command was still running after {limit:?}")
            }
            Self::EndlessOutput => {
                write!(f, "endless output: the command wrote far more than the answers take")
            }
        }
    }
}

pub(crate) struct Counterexample {
    pub cases: Vec<Case>,
    pub symptom: Symptom,
    /// The last lines of the command's stderr.
    pub stderr_tail: Vec<String>,
}

pub(crate) struct Stress<'a> {
    solver: &'a Solver<'a>,
    generator: &'a Generator<'a>,
    runner: Runner,
    rules: Rules,
    pub runs: u64,
    pub cases: u64,
    quickest_run: Duration,
}

impl<'a> Stress<'a> {
    pub fn new(solver: &'a Solver, generator: &'a Generator, runner: Runner, rules: Rules) -> Self {
        Self { solver, generator, runner, rules, runs: 0, cases: 0, quickest_run: Duration::MAX }
    }

    /// Tries inputs until one fails or `time` is up, and tells `tick` how much of it has gone.
    pub fn search(
        &mut self,
        seed: u64,
        time: Duration,
        tick: impl Fn(Duration),
    ) -> Result<Option<Counterexample>> {
        let (started, mut schedule) = (Instant::now(), Schedule::new(self.generator, seed));
        loop {
            let failure = self.attempt(schedule.next_test()?)?;
            if failure.is_some() || started.elapsed() >= time {
                return Ok(failure);
            }
            tick(started.elapsed());
        }
    }

    /// The least input found that fails as `failure` does.
    pub fn shrink(&mut self, failure: Counterexample) -> Result<Counterexample> {
        let (deadline, timeout) = (Instant::now() + SHRINKING_TIME, self.runner.timeout);
        if matches!(failure.symptom, Symptom::TimeOut(_)) {
            // Waiting out every attempt would leave time for few, so only the result is waited out.
            let usual =
                if self.quickest_run < timeout { self.quickest_run } else { Duration::ZERO };
            self.runner.timeout = usual.saturating_mul(5).max(MIN_TIMEOUT).min(timeout);
            let hasty = self.shrink_until(&failure, deadline - SHRINKING_TIME / 2);
            self.runner.timeout = timeout;
            if let Some(hasty) = hasty?
                && let Some(confirmed) = self.attempt(hasty.cases)?
            {
                return Ok(confirmed);
            }
        }
        Ok(self.shrink_until(&failure, deadline)?.unwrap_or(failure))
    }

    fn shrink_until(
        &mut self,
        failure: &Counterexample,
        deadline: Instant,
    ) -> Result<Option<Counterexample>> {
        let suspect = match &failure.symptom {
            Symptom::WrongAnswer(verdict) => verdict.suspect(),
            _ => None,
        };
        let mut least = None;
        shrink::shrink(self.generator, failure.cases.clone(), suspect, deadline, &mut |cases| {
            let found = self.attempt(cases.to_vec())?;
            let alike = found
                .filter(|found| discriminant(&found.symptom) == discriminant(&failure.symptom));
            Ok(alike.map(|alike| least = Some(alike)).is_some())
        })?;
        Ok(least)
    }

    fn attempt(&mut self, cases: Vec<Case>) -> Result<Option<Counterexample>> {
        let (text, mut file) = (self.generator.schema.input_of(&cases), scratch_file()?);
        write_block(&mut file, text.as_bytes())?;
        let longest_output =
            (cases.len() * self.solver.problem.solution()?.longest_answer().unwrap_or(0)) as u64;
        let run = self.runner.run(&file, longest_output + OUTPUT_SLACK)?;
        (self.runs, self.cases) = (self.runs + 1, self.cases + cases.len() as u64);
        let symptom = match run.ending {
            Ending::TimedOut => Symptom::TimeOut(self.runner.timeout),
            Ending::Flooded => Symptom::EndlessOutput,
            Ending::Exited(status) if !status.success() => Symptom::Crash(status),
            Ending::Exited(_) => {
                self.quickest_run = self.quickest_run.min(run.time);
                let input = Input::slice(text.as_bytes());
                let verdict = check_command(self.solver, input, &run.stdout, self.rules)?;
                if verdict.is_right() {
                    return Ok(None);
                }
                Symptom::WrongAnswer(verdict)
            }
        };
        Ok(Some(Counterexample { cases, symptom, stderr_tail: run.stderr_tail }))
    }
}
