//! The vector parser for flat cases. It reads whole cases or declines, and never diagnoses.
//!
//! It tries the check for [`tidy`] text first. Ragged text costs a little more, for its [`Spacing`]
//! and [`LineStarts`].

use super::convert::Converter;
use super::cursor::Cursor;
use super::grammar::Grammar;
use super::line_starts::LineStarts;
use super::margins::Margins;
use super::sieve::{Sieve, Sifted};
use super::spacing::Spacing;
use super::tidy::{self, RowRun};
use crate::arch::classes::scrutiny;
use crate::arch::index::{Indexer, STEP, Stretch};
use crate::arch::{Cpu, Isa, on_cpu};
use crate::schema::{Cases, Magnitude, ROWS, Style};

/// After a ragged chunk, so many are taken to be ragged too.
const RAGGED_CHUNKS: u32 = 64;

pub(super) struct FastParser<'g> {
    cpu: Cpu,
    indexer: Indexer,
    ragged_chunks_left: u32,
    margins: Margins,
    reader: RowReader<'g>,
}

/// Checks and converts an indexed stretch, guessing that it is like the last one.
struct RowReader<'g> {
    grammar: Grammar<'g>,
    separator: u8,
    signed: bool,
    converter: Converter,
    lines: Box<LineStarts>,
    sieve: Option<Sieve>,
}

impl<'g> FastParser<'g> {
    pub fn new(grammar: Grammar<'g>, cpu: Cpu) -> Self {
        let fields = &grammar.schema.fields;
        let order: Vec<_> = grammar
            .selection
            .map_or((0..fields.len()).collect(), |chosen| chosen.fields().collect());
        let reader = RowReader {
            grammar,
            separator: grammar.separator.unwrap_or(b' '),
            signed: false,
            converter: Converter::new(&grammar, order.into_iter().map(|at| (at, fields[at].wide))),
            lines: LineStarts::new(),
            sieve: grammar.selection.and_then(|chosen| Sieve::new(chosen, grammar.separator)),
        };
        let indexer = Indexer::new(fields.len(), ROWS);
        Self { cpu, indexer, ragged_chunks_left: 0, margins: Margins::new(), reader }
    }

    /// Reads between one and `most` cases, or returns false and leaves `cursor` alone.
    pub fn fill(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        most: usize,
        cases: &mut Cases,
    ) -> bool {
        let rest = &block[cursor.offset..];
        let (padded, len) = self.margins.around(block, cursor.offset);
        let (indexer, reader) = (&mut self.indexer, &mut self.reader);
        let Grammar { style, separator, selection, .. } = reader.grammar;
        let mut rows = None;
        let mut is_worth_trying = self.ragged_chunks_left == 0
            && selection.is_none_or(|chosen| chosen.takes_bare_rows(separator));
        while is_worth_trying {
            rows = on_cpu!(self.cpu, isa => reader.read(isa, indexer, padded, len, most, cases));
            is_worth_trying = rows.is_none() && reader.guess_again(rest);
        }
        if rows.is_none() && style != Style::Strict {
            self.ragged_chunks_left =
                self.ragged_chunks_left.checked_sub(1).unwrap_or(RAGGED_CHUNKS);
            let read = match (separator.is_some(), reader.sieve.is_some()) {
                (false, false) => RowReader::read_ragged::<false, false>,
                (false, true) => RowReader::read_ragged::<false, true>,
                (true, false) => RowReader::read_ragged::<true, false>,
                (true, true) => RowReader::read_ragged::<true, true>,
            };
            rows = read(reader, self.cpu, indexer, padded, most, cases);
        }
        let Some(rows) = rows else {
            // It may be a line end that only counting takes.
            self.ragged_chunks_left = 0;
            return false;
        };
        cursor.offset += rows.bytes;
        cursor.line_ends += rows.line_ends as u64;
        true
    }
}

impl RowReader<'_> {
    /// Revises the guesses after a failure, and returns whether that is worth another try.
    fn guess_again(&mut self, text: &[u8]) -> bool {
        if self.grammar.is_canonical() {
            return false;
        }
        let first_gap = text.iter().take(2 * STEP).find(|byte| matches!(byte, b' ' | b'\t'));
        let guess = (true, if first_gap == Some(&b'\t') { b'\t' } else { b' ' });
        let changed = guess != (self.signed, self.separator);
        (self.signed, self.separator) = guess;
        changed
    }

    #[inline(always)]
    fn read(
        &mut self,
        isa: impl Isa,
        indexer: &mut Indexer,
        padded: &[u8],
        len: usize,
        most: usize,
        cases: &mut Cases,
    ) -> Option<RowRun> {
        let canonical = self.grammar.is_canonical();
        let (stretch, census) = if canonical {
            indexer.index::<_, { scrutiny::CANONICAL }>(isa, padded, self.separator, most)
        } else if self.signed {
            indexer.index::<_, { scrutiny::SIGNED }>(isa, padded, self.separator, most)
        } else {
            indexer.index::<_, { scrutiny::UNSIGNED }>(isa, padded, self.separator, most)
        };
        let rows = tidy::rows(&self.grammar, self.separator, &stretch, &census, len)?;
        self.convert(isa, &stretch, census.has_minus, rows.count, cases)?;
        // Only now: a failure that undid what `guess_again` set would be tried again for ever.
        self.signed = census.has_minus;
        Some(rows)
    }

    /// Reads the rows before the first odd line, however they are spaced.
    fn read_ragged<const PADDED_CELLS: bool, const SIFTED: bool>(
        &mut self,
        cpu: Cpu,
        indexer: &mut Indexer,
        padded: &[u8],
        most: usize,
        cases: &mut Cases,
    ) -> Option<RowRun> {
        let Grammar { schema, style, .. } = self.grammar;
        let (stretch, has_minus) = on_cpu!(cpu, isa => self.index_ragged::<PADDED_CELLS, SIFTED>(isa, indexer, padded, most));
        on_cpu!(cpu, isa => {
            let last_row = stretch.rows.checked_sub(1)?;
            let (count, bytes) = match style {
                Style::FreeForm => (stretch.rows, stretch.end(last_row, schema.fields.len() - 1) + 1),
                Style::Lenient | Style::Strict => self.lines.whole_cases(&stretch, &schema.lines)?,
            };
            self.convert(isa, &stretch, has_minus, count, cases)?;
            Some(RowRun { count, bytes, line_ends: self.lines.line_feeds.count_before(bytes) })
        })
    }

    /// Also returns whether there is a minus sign.
    #[inline(always)]
    fn index_ragged<'a, const PADDED_CELLS: bool, const SIFTED: bool>(
        &mut self,
        isa: impl Isa,
        indexer: &'a mut Indexer,
        padded: &'a [u8],
        most: usize,
    ) -> (Stretch<'a>, bool) {
        let mut spacing = Spacing::<PADDED_CELLS>::new(&self.grammar, false);
        let (mut lines, mut sieve) = (self.lines.writer(), self.sieve.as_mut().filter(|_| SIFTED));
        sieve.as_deref_mut().map(Sieve::restart);
        let stretch = indexer.index_marked(
            isa,
            padded,
            most,
            #[inline(always)]
            |step, ahead| {
                let sifted = match &mut sieve {
                    Some(sieve) => sieve.sift(isa, step),
                    None => Sifted::default(),
                };
                let marks = spacing.read(isa, [step, ahead], sifted);
                lines.push(marks);
                (marks.ends, marks.has_odd_byte)
            },
        );
        (stretch, spacing.has_minus())
    }

    /// Fails if a number is too large, or a case could be the sentinel.
    #[inline(always)]
    fn convert(
        &mut self,
        isa: impl Isa,
        stretch: &Stretch,
        signed: bool,
        rows: usize,
        cases: &mut Cases,
    ) -> Option<()> {
        let bits = self.converter.convert(isa, stretch, signed, rows, &mut cases.columns)?;
        cases.seal(rows, Magnitude { bits, signed });
        (!self.has_sentinel(cases)).then_some(())
    }

    #[inline(always)]
    fn has_sentinel(&self, cases: &Cases) -> bool {
        let Some(sentinel) = self.grammar.sentinel_like_a_case() else { return false };
        (0..cases.rows()).any(|row| {
            sentinel.iter().zip(&cases.columns).all(|(&value, column)| column.get(row) == value)
        })
    }
}
