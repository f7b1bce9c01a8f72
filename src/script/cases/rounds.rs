//! One pass of the pipeline over the cases that have arrived.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Streams;
use super::cut::{cut_cases, cut_lines};
use crate::engine::AnswerSheet;
use crate::engine::native::LineRun;
use crate::error::Result;
use crate::os::Mapping;
use crate::pipeline::threads::{self, Job, Pace, Supply};
use crate::pipeline::{BlockLen, Tuning};

/// The script gets a turn after so many bytes, which lets its progress be shown.
const MAX_ROUND_LEN: usize = 256 << 20;

/// What has been done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub cases: u64,
    pub bytes: usize,
    pub lines: u64,
    /// Whether the next case is one that has to be left to the script.
    pub has_stopped: bool,
}

#[derive(Default)]
pub(super) struct Parcel<'t> {
    pub block: &'t [u8],
    /// The cases in earlier blocks and in this one, if they are counted.
    pub cases_before: u64,
    pub cases: Option<u64>,
    pub sheet: AnswerSheet,
    /// What the sheet has the answers to.
    pub done: Progress,
}

/// An engine for blocks of cases.
pub(super) trait CaseEngine: Sync {
    type Worker<'e>
    where
        Self: 'e;

    fn pace(&self) -> Pace;

    /// Whether a block has to know its number of cases, and that of those before it.
    fn needs_counts(&self) -> bool;

    /// How many cases it may do.
    fn max_cases(&self) -> u64;

    fn worker<'e>(&'e self, cancelled: &'e AtomicBool) -> Self::Worker<'e>;

    /// Does up to `most` of the parcel's cases, from its start.
    fn work(&self, parcel: &mut Parcel, most: u64, worker: &mut Self::Worker<'_>);
}

pub(super) struct Round<'a> {
    pub layout: &'a [LineRun],
    pub tuning: Tuning,
    pub streams: Streams<'a>,
}

struct RoundJob<'a, E> {
    engine: &'a E,
    mapping: Option<&'a Mapping>,
    cancelled: &'a AtomicBool,
}

impl<'a, E: CaseEngine> Job for RoundJob<'a, E> {
    type Parcel = Parcel<'a>;
    type Scratch = E::Worker<'a>;

    fn parcel(&self) -> Parcel<'a> {
        Parcel::default()
    }

    fn scratch(&self) -> Self::Scratch {
        self.engine.worker(self.cancelled)
    }

    fn work(&self, parcel: &mut Parcel<'a>, worker: &mut Self::Scratch) {
        self.mapping.map(Mapping::release);
        self.engine.work(parcel, u64::MAX, worker);
    }

    fn pace(&self) -> Pace {
        self.engine.pace()
    }

    fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

impl Round<'_> {
    /// A block's answers count only if all before it have ended just where they were cut. So a
    /// wrong cut costs time, and nothing else.
    pub fn run(self, engine: &impl CaseEngine) -> Result<Progress> {
        let Self { layout, tuning, streams: Streams { unread, mapping, write } } = self;
        let job = RoundJob { engine, mapping, cancelled: &AtomicBool::new(false) };
        let block_len = BlockLen::new(tuning.block_len, engine.pace() == Pace::Uneven);
        let is_counted = engine.needs_counts() || layout.len() > 1;
        let (mut bytes, mut cases, mut progress) = (0, 0, Progress::default());
        let mut is_stuck = false;
        threads::run(
            &job,
            || tuning.threads(),
            |parcel| {
                let (rest, len) = (&unread[bytes..], block_len.after(bytes));
                let cut =
                    if is_counted { cut_cases(rest, layout, len) } else { cut_lines(rest, len) };
                is_stuck = cut.len == 0 && !rest.is_empty();
                if cut.len == 0 || bytes >= MAX_ROUND_LEN {
                    return Ok(Supply::End);
                }
                (parcel.block, parcel.cases_before, parcel.cases) =
                    (&rest[..cut.len], cases, is_counted.then_some(cut.cases));
                (bytes, cases) = (bytes + cut.len, cases + cut.cases);
                Ok(Supply::Filled(cut.len))
            },
            |parcel, worker| {
                let due = engine.max_cases() - progress.cases;
                if parcel.done.cases > due {
                    engine.work(parcel, due, worker);
                }
                let Parcel { block, done, sheet, .. } = &*parcel;
                write(sheet.text.as_bytes())?;
                block_len.heed(done.bytes, sheet.text.len());
                if let Some(mapping) = mapping {
                    mapping.pass_to(block);
                }
                let has_stopped =
                    done.bytes < block.len() || parcel.cases.is_some_and(|it| it != done.cases);
                progress = Progress {
                    cases: progress.cases + done.cases,
                    bytes: progress.bytes + done.bytes,
                    lines: progress.lines + done.lines,
                    has_stopped,
                };
                Ok(if has_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        )?;
        Ok(Progress { has_stopped: progress.has_stopped || is_stuck, ..progress })
    }
}
