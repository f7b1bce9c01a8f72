//! Times several things in turn.

use std::fmt;
use std::time::Duration;

use crate::arch::{Backend, Cpu};
use crate::error::Result;
use crate::pipeline::Tuning;

pub(crate) const RUNS: usize = 5;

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

/// How much input a run works on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Amount {
    /// Cases, or for a script, lines.
    pub items: u64,
    /// Of its text, after any decoding.
    pub bytes: u64,
}

pub(crate) struct Measurement {
    pub subject: Subject,
    pub backend: Option<Backend>,
    pub threads: Option<usize>,
    /// Of each run, in ascending order.
    pub seconds: Vec<f64>,
    amount: Amount,
}

impl Measurement {
    pub fn median(&self) -> f64 {
        self.seconds[self.seconds.len() / 2].max(1e-9)
    }

    /// From the fastest run to the slowest, as a part of the median.
    pub fn spread(&self) -> f64 {
        (self.seconds[self.seconds.len() - 1] - self.seconds[0]) / self.median()
    }

    pub fn items_per_second(&self) -> f64 {
        self.amount.items as f64 / self.median()
    }

    pub fn gigabytes_per_second(&self) -> f64 {
        self.amount.bytes as f64 / self.median() / 1e9
    }
}

/// A measurement under way, and what times one run of it.
pub(crate) struct TimedRow<'a> {
    measurement: Measurement,
    timer: Box<dyn Fn() -> Result<Duration> + 'a>,
}

impl<'a> TimedRow<'a> {
    pub(super) fn new(
        subject: Subject,
        amount: Amount,
        timer: impl Fn() -> Result<Duration> + 'a,
    ) -> Self {
        let measurement =
            Measurement { subject, backend: None, threads: None, seconds: Vec::new(), amount };
        Self { measurement, timer: Box::new(timer) }
    }

    pub(super) fn on(mut self, backend: Option<Backend>, threads: usize) -> Self {
        (self.measurement.backend, self.measurement.threads) = (backend, Some(threads));
        self
    }
}

/// The rows take turns, so that a busy moment falls on all alike. `tick` ends each turn.
pub(crate) fn measure(mut rows: Vec<TimedRow>, tick: impl Fn()) -> Result<Vec<Measurement>> {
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

/// The one that was asked for, or else all that run here.
pub(super) fn backends(tuning: Tuning) -> impl Iterator<Item = Backend> {
    let available = Cpu::available().map(Cpu::backend);
    available.filter(move |&backend| tuning.backend == Backend::Auto || tuning.backend == backend)
}

/// Each backend, on the powers of two below the most threads that may be used, and on that many.
pub(super) fn tunings(tuning: Tuning) -> impl Iterator<Item = Tuning> {
    let most = tuning.threads();
    let next = move |&threads: &usize| (threads < most).then(|| most.min(2 * threads));
    backends(tuning).flat_map(move |backend| {
        std::iter::successors(Some(1), next).map(move |threads| Tuning {
            backend,
            threads,
            ..tuning
        })
    })
}
