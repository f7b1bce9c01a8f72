//! Times each stage, the whole, and a rival command, on generated cases.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek};
use std::time::{Duration, Instant};

use super::check::{Received, Rules, check};
use super::generate::{Generator, Order, Profile};
use super::runner::{Ending, Run, Runner, scratch_file};
use crate::arch::{Backend, Cpu};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::parse::Framing;
use crate::solver::Solver;
use crate::stages;
use crate::wording::excerpt;

pub(crate) const RUNS: usize = 5;
/// Single stages work in memory, on at most this many values.
const MOST_STAGED_VALUES: u64 = 5_000_000;
/// For a problem whose fields lack bounds.
const FALLBACK_MAX: i128 = 1_000_000_000;
const RIVAL_TIMEOUT: Duration = Duration::from_secs(600);
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

pub(crate) struct Measurement {
    pub stage: &'static str,
    pub backend: Option<String>,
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

type Timer<'a> = Box<dyn Fn() -> Result<Duration> + 'a>;

pub(crate) struct Rig<'a> {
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

impl<'a> Rig<'a> {
    pub fn new(
        solver: &Solver<'a>,
        cases: u64,
        open: &'a dyn Fn(File) -> io::Result<Input<'static>>,
    ) -> Result<Self> {
        let (problem, tuning) = (solver.problem, solver.tuning);
        let generator = Generator::new(problem, None, tuning)
            .or_else(|_| Generator::new(problem, Some(FALLBACK_MAX), tuning))?;
        let (order, mut file) =
            (Order { profile: Profile::Uniform, seed: 1, cases }, scratch_file()?);
        generator.write_input(order, &mut file)?;
        let bytes = file.stream_position().map_err(unread)?;

        let staged_cases = cases.min(MOST_STAGED_VALUES / problem.fields().len() as u64);
        let (staged, mut staged_answers) =
            (generator.lines(Order { cases: staged_cases, ..order })?, Vec::new());
        stages::parse_plainly(problem, Backend::Portable, &staged, &mut staged_answers)?;
        let is_counted = problem.shape.framing == Some(Framing::Single) && cases > 1;
        let solver =
            if is_counted { solver.clone().framing(Framing::Count) } else { solver.clone() };
        Ok(Self { solver, open, file, cases, bytes, staged, staged_cases, staged_answers })
    }

    /// Everything takes turns, so that a busy moment falls on all alike. `tick` ends each turn.
    pub fn measure(&self, rival: Option<&OsStr>, tick: impl Fn()) -> Result<Vec<Measurement>> {
        let mut rows = self.rows(rival);
        for _ in 0..RUNS {
            // The rival is last in the table, but if it is wrong there is no need to wait.
            for (measurement, timer) in rows.iter_mut().rev() {
                measurement.seconds.push(timer()?.as_secs_f64());
            }
            tick();
        }
        rows.iter_mut().for_each(|(measurement, _)| measurement.seconds.sort_by(f64::total_cmp));
        Ok(rows.into_iter().map(|(measurement, _)| measurement).collect())
    }

    fn rows<'r>(&'r self, rival: Option<&'r OsStr>) -> Vec<(Measurement, Timer<'r>)> {
        let (problem, chosen) = (self.solver.problem, self.solver.tuning.backend);
        let backends: Vec<_> = Cpu::available()
            .map(Cpu::backend)
            .filter(|&each| [Backend::Auto, each].contains(&chosen))
            .collect();
        let of_file = |stage, backend, threads| Measurement {
            stage,
            backend,
            threads,
            seconds: Vec::new(),
            cases: self.cases,
            bytes: self.bytes,
        };
        let staged = |stage, backend| Measurement {
            cases: self.staged_cases,
            bytes: self.staged.len() as u64,
            ..of_file(stage, backend, Some(1))
        };

        let mut rows: Vec<(_, Timer)> = Vec::new();
        rows.push((
            of_file("read", None, Some(1)),
            Box::new(move || Ok(stages::read(problem, chosen, self.input()?)?.0)),
        ));
        for (name, stage) in [
            ("parse", stages::parse as stages::Stage),
            ("solve", stages::solve),
            ("emit", stages::emit),
        ] {
            for &backend in &backends {
                rows.push((
                    staged(name, Some(backend.to_string())),
                    Box::new(move || self.time_stage(stage, backend)),
                ));
            }
        }
        rows.push((
            staged("write", None),
            Box::new(|| stages::write(&self.staged_answers, scratch_file()?)),
        ));
        let most = self.solver.tuning.threads();
        let thread_counts = std::iter::successors(Some(1), |&threads| {
            (threads < most).then(|| most.min(2 * threads))
        });
        for &backend in &backends {
            for threads in thread_counts.clone() {
                let solver = self.solver.clone().backend(backend).threads(threads);
                rows.push((
                    of_file("whole", Some(backend.to_string()), Some(threads)),
                    Box::new(move || self.time_whole(&solver)),
                ));
            }
        }
        rows.extend(rival.map(|rival| {
            (of_file("against", None, None), Box::new(move || self.time_rival(rival)) as Timer)
        }));
        rows
    }

    fn input(&self) -> Result<Input<'static>> {
        (&self.file)
            .rewind()
            .and_then(|()| self.file.try_clone())
            .and_then(self.open)
            .map_err(unread)
    }

    fn time_stage(&self, stage: stages::Stage, backend: Backend) -> Result<Duration> {
        let mut answers = Vec::with_capacity(self.staged_answers.len());
        let time = stage(self.solver.problem, backend, &self.staged, &mut answers)?;
        let differ = || {
            Error::new(
                ErrorKind::Io,
                format!("the {backend} backend's answers are wrong; please report this"),
            )
        };
        (answers == self.staged_answers).then_some(time).ok_or_else(differ)
    }

    fn time_whole(&self, solver: &Solver) -> Result<Duration> {
        let started = Instant::now();
        solver.solve(self.input()?, io::sink()).map(|_| started.elapsed())
    }

    /// Every run's output is checked, off the clock.
    fn time_rival(&self, rival: &OsStr) -> Result<Duration> {
        let command = SHELL.iter().map(Into::into).chain([rival.into()]).collect();
        let most_output = self
            .cases
            .saturating_mul(2 * self.solver.problem.template.longest() as u64)
            .saturating_add(1 << 20);
        let Run { ending, time, stdout, stderr } =
            Runner { command, timeout: RIVAL_TIMEOUT }.run(&self.file, most_output)?;
        let last_words = excerpt(
            stderr.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default(),
            200,
        );
        let (kind, complaint) = match ending {
            Ending::Exited(status) if status.success() => {
                let output = Received::new("the command's output", stdout, Rules::default());
                match check(&self.solver, self.input()?, &mut [output], &mut drop)?.remove(0) {
                    verdict if verdict.is_right() => return Ok(time),
                    verdict => (ErrorKind::Data, format!("gives a wrong answer: {verdict}")),
                }
            }
            // The shell's codes for a command that it cannot run or find.
            Ending::Exited(status) if matches!(status.code(), Some(126 | 127)) => {
                (ErrorKind::Usage, format!("cannot start: {last_words}"))
            }
            Ending::Exited(status) => {
                (ErrorKind::Data, format!("ended with {status}: {last_words}"))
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
