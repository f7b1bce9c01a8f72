//! The work on one block: parse, check and answer, a chunk at a time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::collector::{Collector, Share};
use super::threads::{Job, Pace};
use crate::arch::Cpu;
use crate::emit::{Emitter, Text};
use crate::engine::{
    AnswerSheet, Answerer, Blame, Evaluator, Observer, Program, Rejection, Solution, Watcher,
    WorkerContext,
};
use crate::error::{ErrorKind, Result};
use crate::input::{Block, Forecast};
use crate::os::Mapping;
use crate::parse::{Cursor, Grammar, ParseError, Parser};
use crate::schema::{Answers, Cases};

/// What to do with each case.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stages<'a> {
    /// Rejects cases beyond the contest's limits.
    pub limits: Option<&'a dyn Program>,
    pub observer: Option<&'a dyn Observer>,
    pub solution: Option<&'a dyn Solution>,
    pub collector: Option<&'a dyn Collector>,
    /// Whether to note where each answer ends.
    pub answer_ends: bool,
}

impl Stages<'_> {
    pub(super) fn pace(&self) -> Pace {
        let is_bounded = self.solution.is_none_or(|solution| solution.longest_answer().is_some());
        if is_bounded { Pace::Even } else { Pace::Uneven }
    }
}

pub(super) struct BlockJob<'a> {
    pub grammar: Grammar<'a>,
    pub stages: Stages<'a>,
    pub cpu: Cpu,
    pub plain_parser: bool,
    pub block_capacity: usize,
    /// Where answers have a longest.
    pub max_cases_in_block: usize,
    pub mapping: Option<&'a Mapping>,
    pub forecast: Option<&'a Forecast<'a>>,
    /// Set once the workers' answers are no longer wanted.
    pub cancelled: &'a AtomicBool,
}

pub(super) struct Parcel<'a> {
    pub block: Block<'a>,
    /// Unless it is `Ok`, nothing else has been done.
    pub loading: Result<()>,
    /// The cases in earlier blocks, if the cutter counts them.
    pub cases_before: u64,
    /// Any cases after so many are a surplus, and are only counted.
    pub due: u64,
    pub start: Cursor,
    pub sheet: AnswerSheet,
    pub share: Option<Box<dyn Share + 'a>>,
    /// The good cases after `start`.
    pub cases: u64,
    /// Where the work stopped, unless that was at an error.
    pub cursor: Cursor,
    pub error: Option<ParseError>,
    /// What its good cases add to each total of the limits.
    pub totals: Vec<i128>,
    /// Why it stopped before its end, if that was no error.
    pub pause: Option<Pause>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pause {
    SheetIsFull,
    /// The next case leaves something that later ones may read.
    NeedsOrder,
}

/// The means of testing and answering cases.
struct Engines<'a> {
    limits: Option<(Evaluator<'a>, Answers)>,
    answerer: Option<Box<dyn Answerer + 'a>>,
    /// Whether they keep what cases leave behind, so that none may be run twice.
    keep_state: bool,
}

pub(super) struct Worker<'a> {
    pub parser: Parser<'a>,
    pub cases: Cases,
    engines: Engines<'a>,
    observe: Option<Watcher<'a>>,
}

impl<'a> BlockJob<'a> {
    /// Has `worker` keep what cases leave behind, since it gets all of them from now on.
    pub fn keep_state(&self, worker: &mut Worker<'a>) {
        if !worker.engines.keep_state {
            worker.engines = self.engines(WorkerContext::alone(self.cpu));
        }
    }

    fn engines(&self, context: WorkerContext<'a>) -> Engines<'a> {
        let Stages { limits, solution, answer_ends, .. } = self.stages;
        Engines {
            limits: limits.map(|it| (it.evaluator(context), Answers::new(0))),
            answerer: solution.map(|solution| solution.answerer(context, answer_ends)),
            keep_state: !context.is_one_of_many,
        }
    }
}

impl<'a> Job for BlockJob<'a> {
    type Parcel = Parcel<'a>;
    type Scratch = Worker<'a>;

    fn parcel(&self) -> Parcel<'a> {
        let longest = self.stages.solution.and_then(Solution::longest_answer);
        let most = longest.map_or(0, |_| self.max_cases_in_block);
        let sheet = AnswerSheet {
            text: Text::with_capacity(Emitter::capacity_for(longest.unwrap_or(0), most)),
            ends: Vec::with_capacity(if self.stages.answer_ends { most } else { 0 }),
            is_bounded: true,
        };
        Parcel {
            block: Block::with_capacity(self.block_capacity),
            loading: Ok(()),
            cases_before: 0,
            due: u64::MAX,
            start: Cursor::default(),
            sheet,
            share: self.stages.collector.map(|collector| collector.share(self.cpu)),
            cases: 0,
            cursor: Cursor::default(),
            error: None,
            totals: vec![0; self.stages.limits.map_or(0, |limits| limits.totals().len())],
            pause: None,
        }
    }

    fn scratch(&self) -> Worker<'a> {
        let Self { grammar, cpu, cancelled, .. } = *self;
        Worker {
            parser: Parser::new(grammar, (!self.plain_parser).then_some(cpu)),
            cases: Cases::of_schema(grammar.schema),
            engines: self.engines(WorkerContext { cpu, cancelled, is_one_of_many: true }),
            observe: self.stages.observer.map(|observer| observer.for_thread(cpu)),
        }
    }

    fn work(&self, parcel: &mut Parcel<'a>, worker: &mut Worker<'a>) {
        // The source and the commit, each on one thread at a time, leave these to the workers.
        if let Some(forecast) = self.forecast {
            forecast.count_ahead_of(parcel.block.bytes());
        }
        self.mapping.map(Mapping::release);
        parcel.loading = parcel.block.load();
        if parcel.loading.is_ok() && !self.cancelled.load(Relaxed) {
            worker.work(parcel, u64::MAX);
        }
    }

    fn pace(&self) -> Pace {
        self.stages.pace()
    }

    fn needs_caller(&self, parcel: &Parcel<'a>) -> bool {
        parcel.pause == Some(Pause::NeedsOrder)
    }

    fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

impl Engines<'_> {
    /// Those of the first `rows` of the last chunk.
    fn add_amounts(&self, rows: usize, totals: &mut [i128]) {
        let all = self.limits.iter().flat_map(|(_, answers)| &answers.amounts);
        for (total, amounts) in totals.iter_mut().zip(all) {
            *total = amounts.iter().take(rows).fold(*total, |sum, &it| sum.saturating_add(it));
        }
    }
}

impl Worker<'_> {
    /// Does up to `most` cases from the parcel's start on.
    pub fn work(&mut self, parcel: &mut Parcel, most: u64) {
        let block = parcel.block.bytes();
        parcel.sheet.clear();
        parcel.share.iter_mut().for_each(|share| share.clear());
        parcel.totals.fill(0);
        (parcel.cursor, parcel.cases, parcel.error, parcel.pause) = (parcel.start, 0, None, None);
        // Limits would see again those cases of a chunk for which the sheet had no room.
        let is_one_by_one = self.engines.keep_state && self.engines.limits.is_some();
        while parcel.error.is_none() && parcel.cursor.offset < block.len() && parcel.cases < most {
            if parcel.sheet.is_full() {
                parcel.pause = Some(Pause::SheetIsFull);
                return;
            }
            let (chunk_start, wanted) =
                (parcel.cursor, if is_one_by_one { 1 } else { most - parcel.cases });
            let wanted = usize::try_from(wanted).unwrap_or(usize::MAX);
            parcel.error =
                self.parser.fill(block, &mut parcel.cursor, wanted, &mut self.cases).err();
            let rows = self.cases.rows();
            let due = parcel.due.saturating_sub(parcel.cases).min(rows as u64) as usize;
            self.cases.set_rows(due);
            let (good, pause) = match self
                .answer(parcel.cases_before + parcel.cases, &mut parcel.sheet)
            {
                Ok(answered) if answered < due => (answered, Some(Pause::SheetIsFull)),
                Ok(_) => (rows, None),
                Err((Rejection { blame: Blame::Order, row, .. }, _)) => {
                    (row, Some(Pause::NeedsOrder))
                }
                Err((Rejection { row, field, item, message, .. }, kind)) => {
                    let offset = self.parser.locate(block, chunk_start, row, field, item).value;
                    parcel.error = Some(ParseError { kind, ..ParseError::new(offset, message) });
                    (row, None)
                }
            };
            self.engines.add_amounts(good.min(due), &mut parcel.totals);
            if pause.is_some() {
                self.cases.set_rows(good);
            }
            if let Some(share) = parcel.share.as_mut().filter(|_| self.cases.rows() > 0) {
                share.add(&self.cases);
            }
            parcel.cases += good as u64;
            if pause.is_some() {
                (parcel.cursor, parcel.error, parcel.pause) = (chunk_start, None, pause);
                return self.skip(block, &mut parcel.cursor, good);
            } else if rows == 0 {
                break;
            }
        }
    }

    /// Returns how many cases of the chunk are done.
    fn answer(
        &mut self,
        cases_before: u64,
        sheet: &mut AnswerSheet,
    ) -> Result<usize, (Rejection, ErrorKind)> {
        // The limits come first, so that they get the blame for a case that fails both.
        let mut rejection = None;
        let Engines { limits, answerer, .. } = &mut self.engines;
        if let Some((evaluate, amounts)) = limits.as_mut().filter(|_| self.cases.rows() > 0) {
            rejection = evaluate(&self.cases, amounts).err();
            rejection.iter().for_each(|bad| self.cases.set_rows(bad.row));
        }
        let mut done = self.cases.rows();
        if done > 0 {
            self.observe.iter_mut().for_each(|observe| observe(&self.cases));
            if let Some(answerer) = answerer {
                done = answerer.answer(&self.cases, cases_before, sheet).map_err(|bad| {
                    let kind = bad.kind_as_answer();
                    (bad, kind)
                })?;
            }
        }
        let Some(bad) = rejection.filter(|bad| bad.row == done) else { return Ok(done) };
        let kind = bad.kind_as_condition();
        Err((bad, kind))
    }

    /// Steps over so many `cases`, which are known to be good.
    fn skip(&mut self, block: &[u8], cursor: &mut Cursor, mut cases: usize) {
        while cases > 0
            && self.parser.fill(block, cursor, cases, &mut self.cases).is_ok()
            && self.cases.rows() > 0
        {
            cases -= self.cases.rows();
        }
    }
}
