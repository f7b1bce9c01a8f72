//! The commit's accounts. Blocks do not know where they lie; the ledger adds up their lines and
//! cases, holds them against the count or the sentinel, and words the first error.

use std::ops::ControlFlow;

use super::answered::AnsweredBlock;
use super::opening::Opening;
use super::worker::{BlockJob, Parcel, Pause, Worker};
use crate::error::{Error, ErrorKind, Result};
use crate::lines::Position;
use crate::parse::{Grammar, ParseError, Terminators};
use crate::schema::{CountLine, FramingRule, Style};
use crate::wording::{counted, quote};

/// Cases beyond the count are counted for the message, but an input may never end.
const MAX_SURPLUS: u64 = 100_000_000;

pub(super) struct Ledger<'a> {
    grammar: Grammar<'a>,
    /// Its count line is one that was still to come when the input ended.
    rule: FramingRule<'a>,
    count: Option<(u64, Position)>,
    captioned: bool,
    lines_vary: Option<bool>,
    /// Where the next block starts.
    pub position: Position,
    pub cases: u64,
    pub bytes: u64,
    terminators: Terminators,
    /// Where the first case too many stands.
    surplus: Option<Position>,
    /// What the cases add up to, for each total of the limits.
    totals: Vec<i128>,
    /// Whether a case has left something for later ones. The commit then does all the work.
    pub is_in_order: bool,
}

impl<'a> Ledger<'a> {
    pub fn open(
        grammar: Grammar<'a>,
        rule: FramingRule<'a>,
        Opening { position, bytes, count, captioned, lines_vary }: Opening,
    ) -> Result<Self> {
        if let (Some((count, position)), Some(most)) = (count, rule.max_cases)
            && count > most
        {
            let message = format!("the count is {count}, but MAX_CASES is {most}");
            return Err(Error::data(position, message));
        }
        if let Some((count, position)) = count.filter(|&(count, _)| count < rule.min_cases) {
            let message = format!("the count is {count}, but MIN_CASES is {}", rule.min_cases);
            return Err(Error::data(position, message));
        }
        let (cases, terminators, surplus) = (0, Terminators::default(), None);
        Ok(Self {
            grammar,
            rule,
            count,
            captioned,
            lines_vary,
            position,
            cases,
            bytes,
            terminators,
            surplus,
            totals: Vec::new(),
            is_in_order: false,
        })
    }

    pub fn count(&self) -> Option<u64> {
        self.count.map(|(count, _)| count)
    }

    pub fn has_surplus(&self) -> bool {
        self.surplus.is_some()
    }

    /// Books the next block, and hands `deliver` the answers to its cases up to the first bad one.
    pub fn commit(
        &mut self,
        job: &BlockJob<'a>,
        parcel: &mut Parcel,
        worker: &mut Worker<'a>,
        mut deliver: impl FnMut(AnsweredBlock<'_, 'a>) -> Result<()>,
    ) -> Result<ControlFlow<()>> {
        std::mem::replace(&mut parcel.loading, Ok(()))?;
        if self.is_in_order {
            job.keep_state(worker);
            parcel.due = self.due();
        }
        if self.terminators.any() || self.is_in_order {
            parcel.start.terminators = self.terminators;
            worker.work(parcel, u64::MAX);
        }
        let (cursor, error) = loop {
            let (found, cursor, error) = (parcel.cases, parcel.cursor, parcel.error.take());
            let pause = parcel.pause;
            if self.surplus.is_none() {
                self.note_surplus(parcel, worker);
                deliver(AnsweredBlock::new(parcel, self.cases, self.position, worker))?;
                parcel.share.iter_mut().for_each(|share| share.commit());
            }
            self.cases += found;
            self.totals.resize(parcel.totals.len(), 0);
            for (total, amount) in self.totals.iter_mut().zip(&parcel.totals) {
                *total = total.saturating_add(*amount);
            }
            let Some(pause) = pause else { break (cursor, error) };
            (parcel.start, parcel.cases_before) = (cursor, parcel.cases_before + found);
            parcel.due = parcel.due.saturating_sub(found);
            if pause == Pause::NeedsOrder {
                (self.is_in_order, parcel.pause) = (true, Some(pause));
                return Ok(ControlFlow::Continue(()));
            }
            worker.work(parcel, u64::MAX);
        };

        let block = parcel.block.bytes();
        self.bytes += block.len() as u64;
        if self.surplus.is_some() && (error.is_some() || self.surplus_cases() > MAX_SURPLUS) {
            return Ok(ControlFlow::Break(()));
        }
        if let Some(error) = error {
            return Err(self.explain(block, error));
        }
        self.position = self.position.after_counted(block, cursor.line_ends);
        self.terminators = cursor.terminators;
        Ok(ControlFlow::Continue(()))
    }

    /// How many more cases the input may have.
    fn due(&self) -> u64 {
        self.max_cases().map_or(u64::MAX, |most| most.saturating_sub(self.cases))
    }

    /// If the parcel has more cases than are due, leaves it with only those.
    fn note_surplus(&mut self, parcel: &mut Parcel, worker: &mut Worker) {
        let due = self.due();
        if parcel.cases > due {
            if parcel.due > due {
                worker.work(parcel, due);
            }
            parcel.cases = due;
            let block = parcel.block.bytes();
            let offset =
                worker.parser.locate(block, parcel.start, due as usize, 0, None).case.start;
            self.surplus = Some(self.position.after(&block[..offset]));
        }
    }

    /// Holds what the cases add up to against the `limits`, each with the text of its amount.
    pub fn check_totals(&self, limits: &[(String, i128)]) -> Result<()> {
        let Some((sum, (text, most))) =
            self.totals.iter().zip(limits).find(|(sum, (_, most))| *sum > most)
        else {
            return Ok(());
        };
        let message =
            format!("`{text}` adds up to {sum} over the cases, but MAX_TOTAL allows {most}");
        Err(Error::data(self.position, message))
    }

    /// Checks the number of cases. Only a surplus can have left the input not `read_to_end`.
    pub fn close(&self, read_to_end: bool) -> Result<()> {
        let has = counted(self.cases, "case");
        let empty = match self.captioned {
            true => "the input ends after its title or header",
            false => "the input is empty",
        };
        let message = match (self.rule.count_line, self.count, self.rule.sentinel) {
            _ if self.surplus.is_some() => self.describe_surplus(read_to_end),
            (_, Some((count, position)), _) if self.cases < count => {
                format!(
                    "the count on line {} is {count}, but the input ends after {has}{}",
                    position.line,
                    if self.cases == 0 { self.doubt_of_count() } else { "" }
                )
            }
            (CountLine::Optional, ..) => format!("{empty}, expected a count of cases or a case"),
            (CountLine::Present, ..) => {
                format!("{empty}, expected the count of cases")
            }
            (_, None, _) if self.rule.is_single && self.cases == 0 => {
                format!("{empty}, expected a case")
            }
            (_, _, Some(sentinel)) if !self.terminators.sentinel => {
                let sentinel = quote(sentinel.line().as_bytes());
                format!("the input ends after {has}, expected the closing line {sentinel}")
            }
            _ if self.cases < self.rule.min_cases => {
                format!("MIN_CASES is {}, but the input has {has}", self.rule.min_cases)
            }
            _ => return Ok(()),
        };
        Err(Error::data(self.surplus.unwrap_or(self.position), message))
    }

    pub fn max_cases(&self) -> Option<u64> {
        match self.count {
            Some((count, _)) => Some(count),
            None if self.rule.is_single => Some(1),
            None => self.rule.max_cases,
        }
    }

    fn surplus_cases(&self) -> u64 {
        self.cases - self.max_cases().unwrap_or(0)
    }

    fn describe_surplus(&self, read_to_end: bool) -> String {
        let most = self.max_cases().unwrap_or(0);
        let has = match counted(self.cases.min(most + MAX_SURPLUS), "case") {
            cases if read_to_end => cases,
            cases => format!("at least {cases}"),
        };
        match self.count {
            Some((_, position)) => {
                format!("the count on line {} is {most}, but the input has {has}", position.line)
            }
            None if self.rule.is_single => {
                let remedy = match self.grammar.style {
                    Style::Lenient | Style::FreeForm => {
                        "; for several, use --framing count or --framing eof"
                    }
                    Style::Strict => "",
                };
                format!("expected a single case, but the input has {has}{remedy}")
            }
            None => format!("MAX_CASES is {most}, but the input has {has}"),
        }
    }

    /// What to add where the first case is not found after a count that the problem does not state.
    fn doubt_of_count(&self) -> &'static str {
        let schema = self.grammar.schema;
        let may_be_case = schema.lines.len() > 1 && schema.lines[0].len() == 1;
        match self.count.is_some() && may_be_case {
            true => schema.envelope.doubt_of_count(),
            false => "",
        }
    }

    fn explain(&self, block: &[u8], error: ParseError) -> Error {
        if error.kind == ErrorKind::Io {
            return Error::new(error.kind, error.message);
        }
        let remedy = match self.lines_vary.or((self.cases > 0).then_some(true)) {
            _ if !error.about_line_length || self.grammar.style != Style::Lenient => "",
            Some(true)
                if self.grammar.separator.is_none()
                    && self.grammar.schema.open_ended_field().is_none() =>
            {
                "; if the line breaks mean nothing, use --free-form"
            }
            Some(false) => "; is this another problem's input?",
            _ => "",
        };
        let doubt =
            if error.about_line_length && self.cases == 0 { self.doubt_of_count() } else { "" };
        Error::new(error.kind, error.message + if doubt.is_empty() { remedy } else { doubt })
            .at(self.position.after(&block[..error.offset]))
    }
}
