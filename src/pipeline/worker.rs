//! The work on one block: parse, check and answer, a chunk at a time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::collector::{Collector, Share};
use super::threads::{Job, Pace};
use crate::arch::Cpu;
use crate::emit::{Emitter, Text};
use crate::engine::{
    AnswerSheet, Answerer, Evaluator, Observer, Program, Rejection, Solution, Watcher,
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
    /// Whether it stopped because the sheet was full.
    pub is_unfinished: bool,
}

pub(super) struct Worker<'a> {
    pub parser: Parser<'a>,
    pub cases: Cases,
    limits: Option<(Evaluator<'a>, Answers)>,
    observe: Option<Watcher<'a>>,
    answerer: Option<Box<dyn Answerer + 'a>>,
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
            is_unfinished: false,
        }
    }

    fn scratch(&self) -> Worker<'a> {
        let Stages { limits, observer, solution, answer_ends, .. } = self.stages;
        Worker {
            parser: Parser::new(self.grammar, (!self.plain_parser).then_some(self.cpu)),
            cases: Cases::of_schema(self.grammar.schema),
            limits: limits.map(|limits| (limits.evaluator(self.cpu), Answers::new(0))),
            observe: observer.map(|observer| observer.for_thread(self.cpu)),
            answerer: solution
                .map(|solution| solution.answerer(self.cpu, self.cancelled, answer_ends)),
        }
    }

    fn work(&self, parcel: &mut Parcel<'a>, worker: &mut Worker<'a>) {
        // The source and the commit, each on one thread at a time, leave these to the workers.
        self.forecast.inspect(|forecast| forecast.count_ahead_of(parcel.block.bytes()));
        self.mapping.map(Mapping::release);
        parcel.loading = parcel.block.load().map(|()| worker.work(parcel, u64::MAX));
    }

    fn pace(&self) -> Pace {
        self.stages.pace()
    }

    fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

impl Worker<'_> {
    /// Does up to `most` cases from the parcel's start on.
    pub fn work(&mut self, parcel: &mut Parcel, most: u64) {
        let block = parcel.block.bytes();
        parcel.sheet.clear();
        parcel.share.iter_mut().for_each(|share| share.clear());
        (parcel.cursor, parcel.cases, parcel.error, parcel.is_unfinished) =
            (parcel.start, 0, None, false);
        while parcel.error.is_none() && parcel.cursor.offset < block.len() && parcel.cases < most {
            let chunk_start = parcel.cursor;
            let wanted = usize::try_from(most - parcel.cases).unwrap_or(usize::MAX);
            parcel.error =
                self.parser.fill(block, &mut parcel.cursor, wanted, &mut self.cases).err();
            let rows = self.cases.rows();
            let due = parcel.due.saturating_sub(parcel.cases).min(rows as u64) as usize;
            self.cases.set_rows(due);
            let good = match self.answer(parcel.cases_before + parcel.cases, &mut parcel.sheet) {
                Ok(answered) if answered < due => {
                    (parcel.cursor, parcel.error, parcel.is_unfinished) = (chunk_start, None, true);
                    self.skip(block, &mut parcel.cursor, answered);
                    parcel.cases += answered as u64;
                    return;
                }
                Ok(_) => rows,
                Err((Rejection { row, field, item, message, .. }, kind)) => {
                    let offset = self.parser.locate(block, chunk_start, row, field, item).value;
                    parcel.error = Some(ParseError { kind, ..ParseError::new(offset, message) });
                    row
                }
            };
            if let Some(share) = parcel.share.as_mut().filter(|_| self.cases.rows() > 0) {
                share.add(&self.cases);
            }
            parcel.cases += good as u64;
            if rows == 0 {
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
        if let Some((evaluate, unused)) = self.limits.as_mut().filter(|_| self.cases.rows() > 0) {
            rejection = evaluate(&self.cases, unused).err();
            rejection.iter().for_each(|bad| self.cases.set_rows(bad.row));
        }
        let mut done = self.cases.rows();
        if done > 0 {
            self.observe.iter_mut().for_each(|observe| observe(&self.cases));
            if let Some(answerer) = &mut self.answerer {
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
