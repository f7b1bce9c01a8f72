//! Times each stage, the whole, and a rival command, on generated cases.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{self, Seek};
use std::time::{Duration, Instant};

use super::stages::{self, Stage};
use crate::arch::{Backend, Cpu};
use crate::engine::Profile;
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::judge::check::check_command;
use crate::judge::generate::{Generator, Order};
use crate::judge::runner::{Ending, RunLimits, Runner, local_program_hint, scratch_file};
use crate::problem::Rules;
use crate::problem::draw::Selection;
use crate::solver::Solver;

pub(crate) const RUNS: usize = 5;
/// Single stages work in memory, on at most this many values.
const MAX_STAGED_VALUES: u64 = 5_000_000;
/// For a problem whose fields lack bounds.
const FALLBACK_MAX: i128 = 1_000_000_000;
const RIVAL_TIMEOUT: Duration = Duration::from_secs(600);
/// Output beyond twice the longest right one and this much more is endless.
const RIVAL_SLACK: u64 = 1 << 20;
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
struct Row<'a> {
    measurement: Measurement,
    timer: Box<dyn Fn() -> Result<Duration> + 'a>,
}

impl<'a> Row<'a> {
    fn new(measurement: Measurement, timer: impl Fn() -> Result<Duration> + 'a) -> Self {
        Self { measurement, timer: Box::new(timer) }
    }
}

/// A generated file, and all that it takes to time work on it.
pub(crate) struct Benchmark<'a> {
    solver: Solver<'a>,
    open: &'a dyn Fn(File) -> io::Result<Input<'static>>,
    file: File,
    cases: u64,
    pub bytes: u64,
    /// The file's first cases, their number, and the plain parser's answers to them.
    staged: Vec<u8>,
    staged_cases: u64,
    staged_answers: Vec<u8>,
}

impl<'a> Benchmark<'a> {
    pub fn new(
        solver: &Solver<'a>,
        cases: u64,
        open: &'a dyn Fn(File) -> io::Result<Input<'static>>,
    ) -> Result<Self> {
        let (problem, tuning) = (solver.problem, solver.tuning);
        let generator = Generator::new(problem, Selection::default(), tuning).or_else(|_| {
            Generator::new(problem, Selection { group: None, max: Some(FALLBACK_MAX) }, tuning)
        })?;
        let order = Order::new(Profile::Uniform, 1, Some(cases));
        let mut file = scratch_file()?;
        generator.write_input(order, &mut file, &0.into())?;
        let bytes = file.stream_position().map_err(unread)?;

        let staged_cases = cases.min(MAX_STAGED_VALUES / problem.fields().len() as u64);
        let staged = generator.lines(Order { cases: Some(staged_cases), ..order })?;
        let mut staged_answers = Vec::new();
        stages::time(Stage::PlainParse, problem, Backend::Portable, &staged, &mut staged_answers)?;
        let solver = solver.clone().framing(problem.schema.envelope.framing_for(cases));
        Ok(Self { solver, open, file, cases, bytes, staged, staged_cases, staged_answers })
    }

    /// Everything takes turns, so that a busy moment falls on all alike. `tick` ends each turn.
    pub fn measure<'r>(
        &'r self,
        rival: Option<Rival<'r>>,
        tick: impl Fn(),
    ) -> Result<Vec<Measurement>> {
        let mut rows = self.rows(rival);
        for _ in 0..RUNS {
            // The rival is last in the table, but if it is wrong there is no need to wait.
            for Row { measurement, timer } in rows.iter_mut().rev() {
                measurement.seconds.push(timer()?.as_secs_f64());
            }
            tick();
        }
        let mut measurements: Vec<_> = rows.into_iter().map(|row| row.measurement).collect();
        measurements.iter_mut().for_each(|each| each.seconds.sort_by(f64::total_cmp));
        Ok(measurements)
    }

    fn rows<'r>(&'r self, rival: Option<Rival<'r>>) -> Vec<Row<'r>> {
        let read = self.of_file(Subject::Read, None, Some(1));
        let mut rows = vec![Row::new(read, || self.time_read())];
        for (subject, stage) in [
            (Subject::Parse, Stage::Parse),
            (Subject::Solve, Stage::Solve),
            (Subject::Emit, Stage::Emit),
        ] {
            for backend in self.backends() {
                let measurement = self.of_staged(subject, Some(backend));
                rows.push(Row::new(measurement, move || self.time_stage(stage, backend)));
            }
        }
        let write = self.of_staged(Subject::Write, None);
        rows.push(Row::new(write, || stages::write(&self.staged_answers, scratch_file()?)));
        for backend in self.backends() {
            for threads in self.thread_counts() {
                let solver = self.solver.clone().backend(backend).threads(threads);
                let whole = self.of_file(Subject::Whole, Some(backend), Some(threads));
                rows.push(Row::new(whole, move || self.time_whole(&solver)));
            }
        }
        if let Some(rival) = rival {
            let measurement = self.of_file(Subject::Rival, None, None);
            rows.push(Row::new(measurement, move || self.time_rival(rival)));
        }
        rows
    }

    /// The one that was asked for, or else all that run here.
    fn backends(&self) -> impl Iterator<Item = Backend> {
        let chosen = self.solver.tuning.backend;
        let available = Cpu::available().map(Cpu::backend);
        available.filter(move |&backend| chosen == Backend::Auto || chosen == backend)
    }

    /// The powers of two below the most that may be used, and that.
    fn thread_counts(&self) -> impl Iterator<Item = usize> {
        let most = self.solver.tuning.threads();
        let next = move |&threads: &usize| (threads < most).then(|| most.min(2 * threads));
        std::iter::successors(Some(1), next)
    }

    fn of_file(
        &self,
        subject: Subject,
        backend: Option<Backend>,
        threads: Option<usize>,
    ) -> Measurement {
        let Self { cases, bytes, .. } = *self;
        Measurement { subject, backend, threads, seconds: Vec::new(), cases, bytes }
    }

    fn of_staged(&self, subject: Subject, backend: Option<Backend>) -> Measurement {
        let (cases, bytes) = (self.staged_cases, self.staged.len() as u64);
        Measurement { cases, bytes, ..self.of_file(subject, backend, Some(1)) }
    }

    fn input(&self) -> Result<Input<'static>> {
        (&self.file)
            .rewind()
            .and_then(|()| self.file.try_clone())
            .and_then(self.open)
            .map_err(unread)
    }

    fn time_read(&self) -> Result<Duration> {
        let Solver { problem, tuning, .. } = self.solver;
        stages::read(problem, tuning.backend, self.input()?).map(|(time, _)| time)
    }

    fn time_stage(&self, stage: Stage, backend: Backend) -> Result<Duration> {
        let mut answers = Vec::with_capacity(self.staged_answers.len());
        let time = stages::time(stage, self.solver.problem, backend, &self.staged, &mut answers)?;
        if answers != self.staged_answers {
            let message = format!("the {backend} backend's answers are wrong; please report this");
            return Err(Error::new(ErrorKind::Io, message));
        }
        Ok(time)
    }

    fn time_whole(&self, solver: &Solver) -> Result<Duration> {
        let started = Instant::now();
        solver.solve(self.input()?, io::sink()).map(|_| started.elapsed())
    }

    /// Every run's output is checked, off the clock.
    fn time_rival(&self, Rival { command: line, rules }: Rival) -> Result<Duration> {
        let command = SHELL.iter().map(Into::into).chain([line.into()]).collect();
        let longest_answer = self.solver.problem.solution()?.longest_answer().unwrap_or(0) as u64;
        let max_output = self.cases.saturating_mul(2 * longest_answer).saturating_add(RIVAL_SLACK);
        let run = Runner::new(command)?
            .run(&self.file, RunLimits { timeout: RIVAL_TIMEOUT, max_output, cancelled: None })?;
        let stderr_tail = run.stderr_tail.last().map_or("", String::as_str);
        let (kind, complaint) = match run.ending {
            Ending::Exited(status) if status.success() => {
                match check_command(&self.solver, self.input()?, None, &run.stdout, rules)? {
                    verdict if verdict.is_right() => return Ok(run.time),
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
            Ending::TimedOut => {
                (ErrorKind::Data, format!("took more than {RIVAL_TIMEOUT:?}; lower -n"))
            }
            Ending::Flooded => (ErrorKind::Data, "wrote far more than the answers take".into()),
        };
        Err(Error::new(kind, format!("the command {complaint}")))
    }
}

fn unread(cause: io::Error) -> Error {
    Error::io("read the generated file", cause)
}
