//! The vector parser for flat cases. It reads whole cases or declines, and never diagnoses.
//!
//! Where all lines end alike, every byte is accounted for by counting. The index counts the bytes
//! that are not digits, separators or well-placed signs. If each line's last number is followed by
//! the same line end, and those line ends add up to that count, nothing else can be hiding in the
//! stretch. Ragged text costs one more pass, for a [`LineIndex`].

use super::convert::Converter;
use super::cursor::Cursor;
use super::grammar::Grammar;
use super::line_index::LineIndex;
use super::margins::Margins;
use crate::arch::index::{Indexer, STEP, Stretch, scrutiny};
use crate::arch::{Cpu, Isa, on_cpu};
use crate::lines::line_end_len;
use crate::schema::{Cases, Magnitude, ROWS, Style};

/// After a ragged chunk, so many are taken to be ragged too.
const RAGGED_CHUNKS: u32 = 64;

pub(super) struct FastParser<'g> {
    cpu: Cpu,
    indexer: Indexer,
    lines: LineIndex,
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
}

/// The rows at the start of a stretch that are in good order.
#[derive(Default)]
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
        let (indexer, lines) = (Indexer::new(fields, ROWS), LineIndex::new());
        Self { cpu, indexer, lines, ragged_chunks_left: 0, margins: Margins::new(), reader }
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
        let (indexer, lines, reader) = (&mut self.indexer, &mut self.lines, &mut self.reader);
        let mut rows = None;
        let mut is_worth_trying = self.ragged_chunks_left == 0;
        while is_worth_trying {
            rows = on_cpu!(self.cpu, isa => reader.read(isa, indexer, padded, len, most, cases));
            is_worth_trying = rows.is_none() && reader.guess_again(rest);
        }
        if rows.is_none() && reader.grammar.style != Style::Strict {
            self.ragged_chunks_left =
                self.ragged_chunks_left.checked_sub(1).unwrap_or(RAGGED_CHUNKS);
            rows = on_cpu!(self.cpu, isa => {
                reader.read_ragged(isa, indexer, lines, padded, most, cases)
            });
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
        self.convert(isa, &stretch, stretch.signed, rows.count, cases)?;
        // Only now: a failure that undid what `guess_again` set would be tried again for ever.
        self.signed = stretch.signed;
        Some(rows)
    }

    /// Reads the rows before the first odd line, however they are spaced.
    #[inline(always)]
    fn read_ragged(
        &mut self,
        isa: impl Isa,
        indexer: &mut Indexer,
        lines: &mut LineIndex,
        padded: &[u8],
        most: usize,
        cases: &mut Cases,
    ) -> Option<RowRun> {
        let fields = self.grammar.schema.fields.len();
        match self.grammar.separator {
            Some(_) => lines.index::<true>(isa, &self.grammar, padded, false, most * fields),
            None => lines.index::<false>(isa, &self.grammar, padded, false, most * fields),
        }
        let is_free_form = self.grammar.style == Style::FreeForm;
        let mut rows = match is_free_form {
            true => RowRun { count: lines.numbers / fields, ..RowRun::default() },
            false => self.rows_of_whole_lines(lines),
        };
        let stretch = indexer.index::<{ scrutiny::UNSIGNED }>(isa, padded, b' ', rows.count);
        // Only a mapped file that changes between the two passes can make them disagree.
        if rows.count == 0 || stretch.rows != rows.count {
            return None;
        }
        if is_free_form {
            rows.bytes = stretch.end(rows.count - 1, fields - 1) + 1;
            rows.line_ends =
                lines.line_ends().partition_point(|end| usize::from(end.after) <= rows.bytes);
        }
        self.convert(isa, &stretch, lines.has_minus, rows.count, cases)?;
        Some(rows)
    }

    /// Blank lines may stand between cases.
    #[inline(always)]
    fn rows_of_whole_lines(&self, lines: &LineIndex) -> RowRun {
        let layout = &self.grammar.schema.lines[..];
        let (mut rows, mut line, mut numbers) = (RowRun::default(), 0, 0);
        for (passed, end) in (1..).zip(lines.line_ends()) {
            let found = usize::from(end.numbers - std::mem::replace(&mut numbers, end.numbers));
            if found == layout[line].len() {
                line += 1;
            } else if found > 0 || line > 0 {
                break;
            }
            if line == layout.len() {
                rows = RowRun { count: rows.count + 1, bytes: end.after.into(), line_ends: passed };
                line = 0;
            }
        }
        rows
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
        let mut bits = 0;
        for (field, column) in cases.columns.iter_mut().enumerate() {
            let wide = self.grammar.schema.fields[field].wide;
            bits = bits.max(match signed {
                true => self.converter.convert::<true>(isa, stretch, field, wide, rows, column)?,
                false => {
                    self.converter.convert::<false>(isa, stretch, field, wide, rows, column)?
                }
            });
        }
        cases.seal(rows, Magnitude { bits, signed });
        (!self.has_sentinel(cases)).then_some(())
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
