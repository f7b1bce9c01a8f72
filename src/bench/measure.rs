//! Times each stage, the whole, and a rival command, on one workload.

use std::ffi::OsStr;
use std::fmt;
use std::time::Duration;

use super::stages::{self, Stage};
use super::workload::{Excerpt, Workload};
use crate::arch::{Backend, Cpu};
use crate::error::{Error, ErrorKind, Result};
use crate::judge::check::check_command;
use crate::judge::runner::{Ending, RunLimits, Runner, USUAL_MEMORY_LIMIT, local_program_hint};
use crate::output::scratch_file;
use crate::problem::Rules;
use crate::solver::Solver;

pub(crate) const RUNS: usize = 5;
const RIVAL_TIMEOUT: Duration = Duration::from_secs(600);
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

/// What is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Read,
    Parse,
    Solve,
    Emit,
    Write,
    Whole,
    Rival,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Read => "read",
            Self::Parse => "parse",
            Self::Solve => "solve",
            Self::Emit => "emit",
            Self::Write => "write",
            Self::Whole => "whole",
            Self::Rival => "against",
        })
    }
}

/// A shell command to race, and how its output is judged.
#[derive(Clone, Copy)]
pub(crate) struct Rival<'a> {
    pub command: &'a OsStr,
    pub rules: Rules,
}

pub(crate) struct Measurement {
    pub subject: Subject,
    pub backend: Option<Backend>,
    pub threads: Option<usize>,
    /// Of each run, in ascending order.
    pub seconds: Vec<f64>,
    cases: u64,
    bytes: u64,
}

impl Measurement {
    pub fn median(&self) -> f64 {
        self.seconds[self.seconds.len() / 2].max(1e-9)
    }

    /// From the fastest run to the slowest, as a part of the median.
    pub fn spread(&self) -> f64 {
        (self.seconds[self.seconds.len() - 1] - self.seconds[0]) / self.median()
    }

    pub fn cases_per_second(&self) -> f64 {
        self.cases as f64 / self.median()
    }

    pub fn gigabytes_per_second(&self) -> f64 {
        self.bytes as f64 / self.median() / 1e9
    }
}

/// A measurement under way, and what times one run of it.
struct TimedRow<'a> {
    measurement: Measurement,
    timer: Box<dyn Fn() -> Result<Duration> + 'a>,
}

impl<'a> TimedRow<'a> {
    fn new(measurement: Measurement, timer: impl Fn() -> Result<Duration> + 'a) -> Self {
        Self { measurement, timer: Box::new(timer) }
    }
}

pub(crate) struct Benchmark<'a>(pub &'a Workload<'a>);

impl Benchmark<'_> {
    /// Everything takes turns, so that a busy moment falls on all alike. `tick` ends each turn.
    pub fn measure<'r>(
        &'r self,
        rival: Option<Rival<'r>>,
        tick: impl Fn(),
    ) -> Result<Vec<Measurement>> {
        let mut rows = self.rows(rival);
        for _ in 0..RUNS {
            // The rival is last in the table, but if it is wrong there is no need to wait.
            for TimedRow { measurement, timer } in rows.iter_mut().rev() {
                measurement.seconds.push(timer()?.as_secs_f64());
            }
            tick();
        }
        let mut measurements: Vec<_> = rows.into_iter().map(|row| row.measurement).collect();
        measurements.iter_mut().for_each(|each| each.seconds.sort_by(f64::total_cmp));
        Ok(measurements)
    }

    fn rows<'r>(&'r self, rival: Option<Rival<'r>>) -> Vec<TimedRow<'r>> {
        let read = self.of_file(Subject::Read, None, Some(1));
        let mut rows = vec![TimedRow::new(read, || self.time_read())];
        let mut stages = vec![(Subject::Parse, Stage::Parse), (Subject::Solve, Stage::Solve)];
        if self.0.solver.problem.solution().is_ok_and(|solution| solution.as_lanes().is_some()) {
            stages.push((Subject::Emit, Stage::Emit));
        }
        for (subject, stage) in stages {
            for backend in self.backends() {
                let measurement = self.of_staged(subject, Some(backend));
                rows.push(TimedRow::new(measurement, move || self.time_stage(stage, backend)));
            }
        }
        let write = self.of_staged(Subject::Write, None);
        rows.push(TimedRow::new(write, || stages::write(&self.0.staged.answers, scratch_file()?)));
        for backend in self.backends() {
            for threads in self.thread_counts() {
                let solver = self.0.solver.clone().backend(backend).threads(threads);
                let whole = self.of_file(Subject::Whole, Some(backend), Some(threads));
                rows.push(TimedRow::new(whole, move || self.0.time(&solver)));
            }
        }
        if let Some(rival) = rival {
            let measurement = self.of_file(Subject::Rival, None, None);
            rows.push(TimedRow::new(measurement, move || self.time_rival(rival)));
        }
        rows
    }

    /// The one that was asked for, or else all that run here.
    fn backends(&self) -> impl Iterator<Item = Backend> {
        let chosen = self.0.solver.tuning.backend;
        let available = Cpu::available().map(Cpu::backend);
        available.filter(move |&backend| chosen == Backend::Auto || chosen == backend)
    }

    /// The powers of two below the most that may be used, and that.
    fn thread_counts(&self) -> impl Iterator<Item = usize> {
        let most = self.0.solver.tuning.threads();
        let next = move |&threads: &usize| (threads < most).then(|| most.min(2 * threads));
        std::iter::successors(Some(1), next)
    }

    fn of_file(
        &self,
        subject: Subject,
        backend: Option<Backend>,
        threads: Option<usize>,
    ) -> Measurement {
        let Workload { cases, bytes, .. } = *self.0;
        Measurement { subject, backend, threads, seconds: Vec::new(), cases, bytes }
    }

    fn of_staged(&self, subject: Subject, backend: Option<Backend>) -> Measurement {
        let (cases, bytes) = (self.0.staged.cases, self.0.staged.text.len() as u64);
        Measurement { cases, bytes, ..self.of_file(subject, backend, Some(1)) }
    }

    fn time_read(&self) -> Result<Duration> {
        let Solver { problem, tuning, .. } = self.0.solver;
        stages::read(problem, tuning.backend, self.0.input()?).map(|(time, _)| time)
    }

    fn time_stage(&self, stage: Stage, backend: Backend) -> Result<Duration> {
        let Excerpt { text, separator, answers: expected, .. } = &self.0.staged;
        let (problem, mut answers) = (self.0.solver.problem, Vec::with_capacity(expected.len()));
        let time =
            stages::time_with_separator(stage, problem, backend, text, *separator, &mut answers)?;
        if answers != *expected {
            let message = format!("the {backend} backend gives other answers; please report this");
            return Err(Error::new(ErrorKind::Io, message));
        }
        Ok(time)
    }

    /// Every run's output is checked, off the clock.
    fn time_rival(&self, Rival { command: line, rules }: Rival) -> Result<Duration> {
        let command = SHELL.iter().map(Into::into).chain([line.into()]).collect();
        let longest_answer = self.0.solver.problem.solution()?.longest_answer().unwrap_or(0) as u64;
        let longest = self.0.cases.saturating_mul(longest_answer).max(self.0.answer_bytes);
        let max_output = RunLimits::output_for(longest);
        let limits =
            RunLimits { limits_memory: false, ..RunLimits::new(RIVAL_TIMEOUT, max_output) };
        let run = Runner::new(command, USUAL_MEMORY_LIMIT)?.run(&self.0.file, limits)?;
        let stderr_tail = run.stderr_tail.last().map_or("", String::as_str);
        let (kind, complaint) = match run.ending {
            Ending::Exited(status) if status.success() => {
                match check_command(&self.0.solver, self.0.input()?, None, &run.stdout, rules)? {
                    verdict if verdict.is_right() => return Ok(run.wall_time),
                    verdict => (ErrorKind::Data, format!("gives a wrong answer: {verdict}")),
                }
            }
            // The shell's codes for a command that it cannot run or find.
            Ending::Exited(status) if matches!(status.code(), Some(126 | 127)) => {
                let words = line.to_string_lossy();
                let hint =
                    local_program_hint(words.split_whitespace().next().unwrap_or("").as_ref());
                (ErrorKind::Usage, format!("cannot start: {stderr_tail}{hint}"))
            }
            Ending::Exited(status) => {
                (ErrorKind::Data, format!("ended with {status}: {stderr_tail}"))
            }
            Ending::TimedOut(overrun) => (ErrorKind::Data, format!("{overrun}; lower -n")),
            Ending::OutOfMemory(_) => (ErrorKind::Data, "ran out of memory".into()),
            Ending::Flooded => (ErrorKind::Data, "wrote far more than the answers take".into()),
        };
        Err(Error::new(kind, format!("the command {complaint}")))
    }
}
