//! Threads and buffers: one pass over an input, which every command that reads cases makes.

mod answered;
mod blocks;
mod collector;
#[cfg(feature = "cli")]
mod each;
mod ledger;
mod opening;
pub(crate) mod threads;
mod worker;

use std::cell::OnceCell;
use std::io::Write;
use std::num::NonZero;
use std::ops::AddAssign;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::arch::{Backend, Cpu};
use crate::engine::{MAX_ANSWER_BYTES, Program, Solution};
use crate::error::Result;
use crate::input::{Cutter, Feed, Input};
use crate::lines::Position;
use crate::output::write_block;
use crate::parse::Grammar;
use crate::parse::head::{Head, StatedForm};
use crate::schema::{CountLine, FramingRule, Schema, Style};
pub(crate) use answered::AnsweredBlock;
pub(crate) use blocks::BlockLen;
use blocks::Blocks;
pub(crate) use collector::{Collector, Share};
#[cfg(feature = "cli")]
pub(crate) use each::for_each_in_order;
use ledger::Ledger;
use opening::Opening;
use threads::{Pace, Supply};
use worker::BlockJob;
pub(crate) use worker::Stages;

/// A block and its answers stay in L2.
const BLOCK_LEN: usize = 256 << 10;
/// Where one thread has to read or count all of a file, it keeps this many busy.
const FED_BY_ONE_READER: usize = 2;
const MAX_THREADS: usize = 256;

/// Choices that change speed and nothing else.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// 0 for one per core.
    pub threads: usize,
    pub backend: Backend,
    pub block_len: usize,
    /// Whether the plain parser reads everything, as the reference for the others.
    pub plain_parser: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { threads: 0, backend: Backend::Auto, block_len: BLOCK_LEN, plain_parser: false }
    }
}

impl Tuning {
    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let wanted = NonZero::new(self.threads).map_or_else(cores, NonZero::get);
        wanted.min(MAX_THREADS).min(crate::os::affordable_threads())
    }
}

/// How to read an input, and what to do with its cases.
pub(crate) struct Pass<'a> {
    pub schema: &'a Schema,
    pub style: Style,
    pub rule: FramingRule<'a>,
    pub table: Option<&'a StatedForm>,
    pub stages: Stages<'a>,
    pub tuning: Tuning,
}

/// What a pass got through.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub cases: u64,
    pub bytes: u64,
    pub backend: Backend,
    pub threads: usize,
    /// Whether cases shared state, and so were done in order by one thread.
    pub is_in_order: bool,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, next: Self) {
        let (cases, bytes) = (self.cases + next.cases, self.bytes + next.bytes);
        let (threads, is_in_order) =
            (self.threads.max(next.threads), self.is_in_order || next.is_in_order);
        *self = Self { cases, bytes, backend: next.backend, threads, is_in_order };
    }
}

impl Pass<'_> {
    /// Hands `deliver` the answers in order, up to the first bad case.
    pub fn run(
        &self,
        input: Input,
        warn: &mut dyn FnMut(String),
        deliver: impl FnMut(AnsweredBlock) -> Result<()> + Send,
    ) -> Result<Totals> {
        let cpu = Cpu::select(self.tuning.backend)?;
        let file = input.name().map_or(String::new(), |name| format!("{name}:"));
        let mut warn = |Position { line, column }, warning: &str| {
            warn(format!("{file}{line}:{column}: warning: {warning}"));
        };
        let input = input.settle(|| {
            let cutter = Cutter::new(Grammar::new(self.schema, self.style), self.counts(), 1, cpu);
            cutter.takes_any_line() || self.tuning.threads() <= FED_BY_ONE_READER
        });
        input.read_with(self.style, self.block_len(), |feed| {
            self.read(feed, cpu, &mut warn, deliver)
        })
    }

    /// Writes the answers, up to the first bad case.
    pub fn write(
        &self,
        input: Input,
        mut output: impl Write + Send,
        warn: &mut dyn FnMut(String),
    ) -> Result<Totals> {
        self.run(input, warn, |block| write_block(&mut output, block.text))
    }

    /// Whether a block has to know how many cases come before it.
    fn counts(&self) -> bool {
        self.stages.pace() == Pace::Uneven
            || !self.schema.is_flat()
            || self.stages.solution.is_some_and(Solution::numbers_cases)
    }

    /// Each value takes a digit and a separator at the least.
    fn shortest_case(&self) -> usize {
        2 * self.schema.fields.len()
    }

    /// Blocks shrink so that answers that have a longest fit on one sheet.
    fn block_len(&self) -> usize {
        let longest_answer = self.stages.solution.and_then(Solution::longest_answer).unwrap_or(0);
        let max_cases = MAX_ANSWER_BYTES / longest_answer.max(1);
        self.tuning.block_len.min(max_cases * self.shortest_case()).max(1)
    }

    fn read(
        &self,
        mut feed: Feed,
        cpu: Cpu,
        warn: &mut dyn FnMut(Position, &str),
        mut deliver: impl FnMut(AnsweredBlock) -> Result<()> + Send,
    ) -> Result<Totals> {
        let mut rule = self.rule;
        if rule.count_line == CountLine::Optional && self.schema.lines[0].len() == 1 {
            let grammar = crate::parse::Grammar::new(self.schema, self.style);
            rule.count_line = opening::count_line_by_length(&mut feed, grammar, cpu)?;
        }
        let selection = OnceCell::new();
        let mut head = Head::new(self.schema, self.style, rule, self.table, &selection);
        let opening = Opening::read(&mut feed, &mut head, warn)?;
        let rule = FramingRule { count_line: head.count_line, ..rule };
        let mut ledger = Ledger::open(head.grammar, rule, opening)?;

        let (pace, counts) = (self.stages.pace(), self.counts());
        let mut cutter = Cutter::new(head.grammar, counts, self.block_len(), cpu);
        let forecast = feed.whole().filter(|whole| whole.len() > BLOCK_LEN).and_then(|whole| {
            let threads = Some(self.tuning.threads()).filter(|&all| all > FED_BY_ONE_READER)?;
            cutter.forecast_for(whole, threads::most_parcels(threads) * self.block_len())
        });
        cutter.forecast = forecast.as_ref();
        let cancelled = AtomicBool::new(false);
        let job = BlockJob {
            grammar: head.grammar,
            stages: self.stages,
            cpu,
            plain_parser: self.tuning.plain_parser,
            block_capacity: feed.block_capacity(),
            max_cases_in_block: self.block_len() / self.shortest_case() + 1,
            mapping: feed.mapping(),
            forecast: cutter.forecast,
            cancelled: &cancelled,
        };
        let block_len =
            BlockLen::new(self.block_len(), pace == Pace::Uneven && self.tuning.threads() > 1);
        let mut blocks = Blocks::new(feed, cutter, &block_len);
        (blocks.count, blocks.max_cases) =
            (ledger.count().filter(|_| counts), ledger.max_cases().filter(|_| counts));
        // Nobody waits for an idle stream only to learn by how much its count is wrong.
        let doomed = AtomicBool::new(false);
        let (mut read_to_end, mut abandoned) = (true, false);

        let threads = threads::run(
            &job,
            || self.tuning.threads(),
            |parcel| {
                let supply = blocks.supply(parcel)?;
                abandoned = matches!(supply, Supply::Idle) && doomed.load(Relaxed);
                Ok(if abandoned { Supply::End } else { supply })
            },
            |parcel, worker| {
                block_len.heed(parcel.cursor.offset, parcel.sheet.text.len());
                let flow = ledger.commit(&job, parcel, worker, &mut deliver)?;
                doomed.store(ledger.has_surplus(), Relaxed);
                read_to_end = flow.is_continue();
                if let Some(mapping) = job.mapping {
                    mapping.pass_to(parcel.block.bytes());
                }
                Ok(flow)
            },
        );
        let threads = threads.map_err(|error| error.or_at(ledger.position))?;
        ledger.close(read_to_end && !abandoned)?;
        ledger.check_totals(self.stages.limits.map_or(&[], Program::totals))?;
        let Ledger { cases, bytes, is_in_order, .. } = ledger;
        Ok(Totals { cases, bytes, backend: cpu.backend(), threads, is_in_order })
    }
}
