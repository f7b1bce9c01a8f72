//! What is timed of a problem: each stage, the whole, and a rival command.

use std::ffi::OsStr;
use std::time::Duration;

use super::measure::{Amount, Subject, TimedRow, backends, tunings};
use super::rival::time_rival;
use super::workload::{Excerpt, Workload};
use crate::arch::Backend;
use crate::bench::stages::{self, Stage};
use crate::error::{Error, ErrorKind, Result};
use crate::judge::check::check_command;
use crate::output::scratch_file;
use crate::problem::Rules;
use crate::solver::Solver;

impl Workload<'_> {
    /// The `rival` is a shell command, with how its output is judged.
    pub fn rows<'r>(&'r self, rival: Option<(&'r OsStr, Rules)>) -> Vec<TimedRow<'r>> {
        let (whole, tuning) = (self.amount, self.solver.tuning);
        let staged = Amount { items: self.staged.cases, bytes: self.staged.text.len() as u64 };
        let mut rows = vec![TimedRow::new(Subject::Read, whole, || self.time_read()).on(None, 1)];
        let mut stages = vec![(Subject::Parse, Stage::Parse), (Subject::Solve, Stage::Solve)];
        if self.solver.problem.solution().is_ok_and(|solution| solution.as_lanes().is_some()) {
            stages.push((Subject::Emit, Stage::Emit));
        }
        for (subject, stage) in stages {
            rows.extend(backends(tuning).map(|backend| {
                TimedRow::new(subject, staged, move || self.time_stage(stage, backend))
                    .on(Some(backend), 1)
            }));
        }
        let write = || stages::write(&self.staged.answers, scratch_file()?);
        rows.push(TimedRow::new(Subject::Write, staged, write).on(None, 1));
        rows.extend(tunings(tuning).map(|tuning| {
            let solver = self.solver.clone().backend(tuning.backend).threads(tuning.threads);
            TimedRow::new(Subject::Whole, whole, move || self.time(&solver))
                .on(Some(tuning.backend), tuning.threads)
        }));
        rows.extend(rival.map(|(command, rules)| {
            TimedRow::new(Subject::Rival, whole, move || self.time_rival(command, rules))
        }));
        rows
    }

    fn time_read(&self) -> Result<Duration> {
        let Solver { problem, tuning, .. } = self.solver;
        stages::read(problem, tuning.backend, self.file.input()?).map(|(time, _)| time)
    }

    fn time_stage(&self, stage: Stage, backend: Backend) -> Result<Duration> {
        let Excerpt { text, separator, answers: expected, .. } = &self.staged;
        let (problem, mut answers) = (self.solver.problem, Vec::with_capacity(expected.len()));
        let time =
            stages::time_with_separator(stage, problem, backend, text, *separator, &mut answers)?;
        if answers != *expected {
            let message = format!("the {backend} backend gives other answers; please report this");
            return Err(Error::new(ErrorKind::Io, message));
        }
        Ok(time)
    }

    fn time_rival(&self, command: &OsStr, rules: Rules) -> Result<Duration> {
        let longest_answer = self.solver.problem.solution()?.longest_answer().unwrap_or(0) as u64;
        let answer_bytes = self.amount.items.saturating_mul(longest_answer).max(self.answer_bytes);
        time_rival(command, &self.file.file, answer_bytes, |output| {
            let verdict = check_command(&self.solver, self.file.input()?, None, output, rules)?;
            Ok((!verdict.is_right()).then(|| verdict.to_string()))
        })
    }
}
