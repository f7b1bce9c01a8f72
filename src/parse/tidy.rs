//! Whether a stretch of flat cases is tidy: every case ends its lines as the first does.
//!
//! Every byte is accounted for by counting. The census counts digits, separators and well-placed
//! signs. If the right bytes follow each line's last number, and their line ends add up to the
//! rest, nothing else can be hiding in the stretch.

use super::grammar::Grammar;
use crate::arch::classes::Census;
use crate::arch::classes::scrutiny::{CANONICAL, SIGNED, SPACED, UNSIGNED};
use crate::arch::index::{BACK_MARGIN, Indexer, STEP, Stretch};
use crate::arch::{Cpu, Isa, on_cpu};
use crate::lines::line_end_len;
use crate::schema::Style;

/// The rows at the start of a stretch that are in good order.
pub(super) struct RowRun {
    pub count: usize,
    pub bytes: usize,
    pub line_ends: usize,
    pub has_minus: bool,
}

/// Line ends in a row.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Breaks {
    count: usize,
    bytes: usize,
}

impl Breaks {
    /// Up to `most` at the start of `text`.
    #[inline(always)]
    fn at(text: &[u8], most: usize) -> Self {
        let mut breaks = Self::default();
        while breaks.count < most
            && let len @ 1.. = line_end_len(&text[breaks.bytes..])
        {
            breaks = Self { count: breaks.count + 1, bytes: breaks.bytes + len };
        }
        breaks
    }
}

pub(super) struct TidyReader<'g> {
    grammar: Grammar<'g>,
    cpu: Cpu,
    /// These are guesses.
    separator: u8,
    signed: bool,
    /// Whether a space follows the separators of cells.
    spaced: bool,
}

impl<'g> TidyReader<'g> {
    pub fn new(grammar: Grammar<'g>, cpu: Cpu) -> Self {
        let separator = grammar.separator.unwrap_or(b' ');
        Self { grammar, cpu, separator, signed: false, spaced: false }
    }

    /// Revises the guesses after a failure, and returns whether that is worth another try.
    pub fn guess_again(&mut self, text: &[u8]) -> bool {
        let start = &text[..text.len().min(2 * STEP)];
        if self.grammar.is_canonical() {
            let spaced = self.grammar.style == Style::Lenient
                && start.windows(2).any(|pair| pair == [self.separator, b' ']);
            return std::mem::replace(&mut self.spaced, spaced) != spaced;
        }
        let first_gap = start.iter().find(|byte| matches!(byte, b' ' | b'\t'));
        let guess = (true, if first_gap == Some(&b'\t') { b'\t' } else { b' ' });
        let changed = guess != (self.signed, self.separator);
        (self.signed, self.separator) = guess;
        changed
    }

    /// Finds between one and `most` cases in the first `len` bytes between the margins of `padded`.
    pub fn read<'a>(
        &mut self,
        indexer: &'a mut Indexer,
        padded: &'a [u8],
        len: usize,
        most: usize,
    ) -> Option<(Stretch<'a>, RowRun)> {
        let Self { ref grammar, cpu, separator, signed, spaced } = *self;
        let (stretch, rows) = on_cpu!(cpu, isa => {
            let (stretch, census) = match (grammar.is_canonical(), signed) {
                (true, _) if spaced => indexer.index::<_, SPACED>(isa, padded, separator, most),
                (true, _) => indexer.index::<_, CANONICAL>(isa, padded, separator, most),
                (false, true) => indexer.index::<_, SIGNED>(isa, padded, separator, most),
                (false, false) => indexer.index::<_, UNSIGNED>(isa, padded, separator, most),
            };
            let indexed = Indexed { grammar, separator, spaced, stretch: &stretch, census, len };
            let rows = indexed.rows(isa)?;
            Some((stretch, rows))
        })?;
        self.signed = rows.has_minus;
        Some((stretch, rows))
    }
}

struct Indexed<'a> {
    grammar: &'a Grammar<'a>,
    separator: u8,
    spaced: bool,
    stretch: &'a Stretch<'a>,
    census: Census,
    len: usize,
}

impl Indexed<'_> {
    #[inline(always)]
    fn rows(&self, isa: impl Isa) -> Option<RowRun> {
        if self.census.is_irregular || self.stretch.rows == 0 {
            return None;
        }
        match self.rows_on_their_lines() {
            None if self.grammar.style == Style::FreeForm => self.rows_on_any_lines(isa),
            rows => rows,
        }
    }

    #[inline(always)]
    fn rows_on_their_lines(&self) -> Option<RowRun> {
        let (stretch, is_strict) = (self.stretch, self.grammar.style == Style::Strict);
        let (text, (last_line, others)) = (stretch.text(), self.grammar.schema.lines.split_last()?);
        // Blank lines may stand between cases.
        let most_blanks = if is_strict { 0 } else { BACK_MARGIN };
        let (last_tail, last_breaks) = self.tail(last_line.end - 1, 1 + most_blanks)?;
        let (count, bytes) = self.rows_within(last_tail.len())?;
        // A last CR may be the start of a longer line end.
        let mut in_order =
            Breaks::at(&text[bytes - last_breaks.bytes..], last_breaks.count) == last_breaks;
        let (mut each, before) = (last_breaks, Breaks::at(text, most_blanks));
        for line in others {
            let (tail, breaks) = self.tail(line.end - 1, 1)?;
            in_order &= stretch.always_followed_by(line.end - 1, count, tail);
            each = Breaks { count: each.count + breaks.count, bytes: each.bytes + breaks.bytes };
        }
        in_order = in_order
            && self.others_before(bytes) == before.bytes + count * each.bytes
            && stretch.always_followed_by(last_line.end - 1, count, last_tail);
        let line_ends = before.count + count * each.count;
        in_order.then_some(RowRun { count, bytes, line_ends, has_minus: self.census.has_minus })
    }

    /// What follows `field` in the first row, if that is at most a separator and so many line ends.
    #[inline(always)]
    fn tail(&self, field: usize, most_breaks: usize) -> Option<(&[u8], Breaks)> {
        let after = &self.stretch.text()[self.stretch.end(0, field)..];
        let trailing = usize::from(after[0] == self.separator);
        let breaks = Breaks::at(&after[trailing..], most_breaks);
        let tail = &after[..trailing + breaks.bytes];
        let is_allowed = self.grammar.style != Style::Strict || tail == b"\n";
        (is_allowed && breaks.count > 0 && tail.len() <= BACK_MARGIN).then_some((tail, breaks))
    }

    #[inline(always)]
    fn rows_on_any_lines(&self, isa: impl Isa) -> Option<RowRun> {
        // The byte after the last number is taken too, to see that the token ends there.
        let (count, bytes) = self.rows_within(1)?;
        let steps = |ahead: usize| self.stretch.text()[ahead..].as_chunks::<STEP>().0.iter();
        let (mut line_ends, mut returns) = (0, 0);
        for ((step, ahead), start) in steps(0).zip(steps(1)).zip((0..bytes).step_by(STEP)) {
            let within = u64::MAX >> (start + STEP).saturating_sub(bytes);
            let before_line_feeds = isa.matches(step, b'\r') & isa.matches(ahead, b'\n');
            line_ends += (isa.matches(step, b'\n') & within).count_ones() as usize;
            returns += (before_line_feeds & within).count_ones() as usize;
        }
        let rows = RowRun { count, bytes, line_ends, has_minus: self.census.has_minus };
        (self.others_before(bytes) == line_ends + returns).then_some(rows)
    }

    /// How many rows were scanned together with the `tail` bytes after them, and where they end.
    #[inline(always)]
    fn rows_within(&self, tail: usize) -> Option<(usize, usize)> {
        let (stretch, last_field) = (self.stretch, self.grammar.schema.fields.len() - 1);
        (1..=stretch.rows)
            .rev()
            .map(|count| (count, stretch.end(count - 1, last_field) + tail))
            .find(|&(_, bytes)| bytes <= stretch.scanned.min(self.len))
    }

    /// How many bytes before `end`, which follows no separator, are not ordinary.
    #[inline(always)]
    fn others_before(&self, end: usize) -> usize {
        let minus = if self.census.has_minus { b'-' } else { self.separator };
        let is_ordinary =
            |byte: u8| byte.is_ascii_digit() | (byte == self.separator) | (byte == minus);
        let beyond = &self.stretch.text()[end..self.stretch.scanned];
        let ordinary = beyond.iter().fold(0u16, |sum, &byte| sum + u16::from(is_ordinary(byte)));
        let spaces = match self.spaced {
            true => beyond.windows(2).filter(|pair| *pair == [self.separator, b' ']).count(),
            false => 0,
        };
        (end + usize::from(ordinary) + spaces).wrapping_sub(self.census.ordinary)
    }
}
