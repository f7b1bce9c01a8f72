//! The parser for regular text. It reads a whole chunk or declines, and never diagnoses.
//!
//! Every byte is accounted for by counting. The index counts the bytes that are not digits,
//! separators or well-placed signs. If each line's last number is followed by the same line end,
//! and those line ends add up to that count, nothing else can be hiding in the stretch.

use super::convert::Converter;
use super::cursor::Cursor;
use super::grammar::Grammar;
use super::margins::Margins;
use crate::arch::index::{Indexer, STEP, Stretch, scrutiny};
use crate::arch::{Cpu, Isa, on_cpu};
use crate::lines::line_end_len;
use crate::schema::{Cases, Magnitude, ROWS, Style};

pub(super) struct FastParser<'g> {
    cpu: Cpu,
    indexer: Indexer,
    margins: Margins,
    reader: RowReader<'g>,
}

/// Checks and converts an indexed stretch, guessing that it is like the last one.
struct RowReader<'g> {
    grammar: Grammar<'g>,
    separator: u8,
    signed: bool,
    converter: Converter,
}

/// The rows at the start of a stretch that are in good order.
struct RowRun {
    count: usize,
    bytes: usize,
    line_ends: usize,
}

impl<'g> FastParser<'g> {
    pub fn new(grammar: Grammar<'g>, cpu: Cpu) -> Self {
        let fields = grammar.schema.fields.len();
        let reader = RowReader {
            grammar,
            separator: grammar.separator.unwrap_or(b' '),
            signed: false,
            converter: Converter::new(fields),
        };
        Self { cpu, indexer: Indexer::new(fields, ROWS), margins: Margins::new(), reader }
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
        loop {
            let rows =
                on_cpu!(self.cpu, isa => reader.read(isa, indexer, padded, len, most, cases));
            if let Some(rows) = rows {
                cursor.offset += rows.bytes;
                cursor.line_ends += rows.line_ends as u64;
                return true;
            }
            if !reader.guess_again(rest) {
                return false;
            }
        }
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
        let stretch = if canonical {
            indexer.index::<{ scrutiny::CANONICAL }>(isa, padded, self.separator, most)
        } else if self.signed {
            indexer.index::<{ scrutiny::SIGNED }>(isa, padded, self.separator, most)
        } else {
            indexer.index::<{ scrutiny::UNSIGNED }>(isa, padded, self.separator, most)
        };
        if stretch.irregular || stretch.rows == 0 {
            return None;
        }
        let rows = match self.rows_on_their_lines(&stretch, len) {
            None if self.grammar.style == Style::FreeForm => {
                self.rows_on_any_lines(&stretch, len)?
            }
            rows => rows?,
        };

        let mut bits = 0;
        for (field, column) in cases.columns.iter_mut().enumerate() {
            let wide = self.grammar.schema.fields[field].wide;
            bits = bits.max(if stretch.signed {
                self.converter.convert::<true>(isa, &stretch, field, wide, rows.count, column)?
            } else {
                self.converter.convert::<false>(isa, &stretch, field, wide, rows.count, column)?
            });
        }
        cases.seal(rows.count, Magnitude { bits, signed: stretch.signed });
        if self.has_sentinel(cases) {
            return None;
        }
        // Only now: a failure that undid what `guess_again` set would be tried again for ever.
        self.signed = stretch.signed;
        Some(rows)
    }

    #[inline(always)]
    fn rows_on_their_lines(&self, stretch: &Stretch, len: usize) -> Option<RowRun> {
        let (text, lines) = (stretch.text(), &self.grammar.schema.lines);
        let after_first_line = &text[stretch.end(0, lines[0].end - 1)..];
        let trailing =
            usize::from(!self.grammar.is_canonical() && after_first_line[0] == self.separator);
        let line_end = line_end_len(&after_first_line[trailing..]);
        let tail = &after_first_line[..trailing + line_end];
        if line_end == 0 || (self.grammar.style == Style::Strict && tail != b"\n") {
            return None;
        }

        let (count, bytes) = self.rows_within(stretch, len, tail.len())?;
        let line_ends = count * lines.len();
        let mut in_order = self.others_before(stretch, bytes) == line_ends * line_end;
        // A last CR may be the start of a longer line end.
        in_order &= line_end_len(&text[bytes - line_end..]) == line_end;
        for line in lines {
            in_order &= stretch.always_followed_by(line.end - 1, count, tail);
        }
        in_order.then_some(RowRun { count, bytes, line_ends })
    }

    #[inline(always)]
    fn rows_on_any_lines(&self, stretch: &Stretch, len: usize) -> Option<RowRun> {
        // The byte after the last number is taken too, to see that the token ends there.
        let (count, bytes) = self.rows_within(stretch, len, 1)?;
        let line_ends = memchr::memchr_iter(b'\n', &stretch.text()[..bytes]).count();
        (self.others_before(stretch, bytes) == line_ends).then_some(RowRun {
            count,
            bytes,
            line_ends,
        })
    }

    /// How many rows were scanned together with the `tail` bytes after them, and where they end.
    #[inline(always)]
    fn rows_within(&self, stretch: &Stretch, len: usize, tail: usize) -> Option<(usize, usize)> {
        let last_field = self.grammar.schema.fields.len() - 1;
        (1..=stretch.rows)
            .rev()
            .map(|count| (count, stretch.end(count - 1, last_field) + tail))
            .find(|&(_, bytes)| bytes <= stretch.scanned.min(len))
    }

    /// [`Stretch::others`], less those at or after `end`.
    #[inline(always)]
    fn others_before(&self, stretch: &Stretch, end: usize) -> usize {
        let minus = if stretch.signed { b'-' } else { self.separator };
        let is_other =
            |byte: u8| !byte.is_ascii_digit() & (byte != self.separator) & (byte != minus);
        let beyond = &stretch.text()[end..stretch.scanned];
        let others_beyond = beyond.iter().fold(0u16, |sum, &byte| sum + u16::from(is_other(byte)));
        stretch.others.wrapping_sub(others_beyond.into())
    }

    #[inline(always)]
    fn has_sentinel(&self, cases: &Cases) -> bool {
        let Some(sentinel) = self.grammar.sentinel_like_a_case() else { return false };
        (0..cases.rows()).any(|row| {
            sentinel.iter().zip(&cases.columns).all(|(&value, column)| column.get(row) == value)
        })
    }
}
