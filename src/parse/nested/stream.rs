//! The vector parser for lists and rows: the integers of a block, converted a stretch ahead.
//!
//! It reads a whole line or declines, and never diagnoses.

use std::ops::Range;

use super::line_index::LineIndex;
use super::plan::CasePlan;
use crate::arch::index::Indexer;
use crate::arch::{Cpu, Isa, on_cpu};
use crate::parse::convert::Converter;
use crate::parse::cursor::Cursor;
use crate::parse::grammar::Grammar;
use crate::parse::margins::Margins;
use crate::schema::{Column, FieldValues, Length, ROWS, Style, Width};

pub(super) struct NumberStream<'g> {
    grammar: Grammar<'g>,
    cpu: Cpu,
    margins: Margins,
    indexer: Indexer,
    converter: Converter,
    /// Where the stretch lies in the block.
    stretch: Range<usize>,
    lines: LineIndex,
    /// As they were converted, and with 64 bits.
    converted: Box<Column>,
    numbers: Box<Column>,
    /// In free form, where each of them ends.
    number_ends: [u16; ROWS],
    next_number: usize,
    next_line: usize,
    /// How many line ends have been passed since the last line was read.
    line_ends: u64,
    /// Where the last line was read to, unless one has been declined since.
    offset: Option<usize>,
    /// Up to here there is a number that cannot be converted.
    declined_until: usize,
}

impl<'g> NumberStream<'g> {
    pub fn new(grammar: Grammar<'g>, cpu: Cpu) -> Self {
        Self {
            grammar,
            cpu,
            margins: Margins::new(),
            indexer: Indexer::new(1, ROWS),
            converter: Converter::new(&grammar, cpu, [(0, false)].into_iter()),
            stretch: 0..0,
            lines: LineIndex::new(),
            converted: Box::new(Column::new()),
            numbers: Box::new(Column::new()),
            number_ends: [0; ROWS],
            next_number: 0,
            next_line: 0,
            line_ends: 0,
            offset: None,
            declined_until: 0,
        }
    }

    /// Comes before the first line of another block.
    pub fn forget(&mut self) {
        (self.offset, self.declined_until) = (None, 0);
    }

    /// Reads a line of integer `fields`, after any blank ones if it `skips_blanks`. If it declines,
    /// it leaves `cursor` and `values` alone.
    #[inline(always)]
    pub fn read_line(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        fields: Range<usize>,
        skips_blanks: bool,
        values: &mut [FieldValues],
    ) -> bool {
        self.seek(cursor);
        if skips_blanks {
            self.skip_blank_lines(block);
        }
        let end = self.read_fields(block, fields, values);
        self.offset = end;
        let Some(offset) = end else { return false };
        (cursor.offset, cursor.line_ends) = (offset, cursor.line_ends + self.line_ends);
        true
    }

    /// The numbers of the line at `offset`, and where the next starts. They are put in `gathered`
    /// if they were not converted together.
    #[inline(always)]
    pub fn bare_line<'s>(
        &'s mut self,
        block: &[u8],
        offset: usize,
        gathered: &'s mut Vec<i64>,
    ) -> Option<(&'s [i64], usize)> {
        self.seek(&Cursor { offset, ..Cursor::default() });
        if let Some(end) = self.lines.line_ends().get(self.next_line) {
            let numbers =
                std::mem::replace(&mut self.next_number, end.numbers.into())..end.numbers.into();
            self.offset = self.pass_line_end();
            return Some((&self.numbers.lanes()[numbers], self.offset?));
        }
        gathered.clear();
        self.take(block, usize::MAX, gathered);
        self.offset = self.end_line(block);
        Some((gathered, self.offset?))
    }

    /// Reads up to `most` lines that each hold one item for each of `values`, as far as they are
    /// converted already, and returns how many.
    #[inline]
    pub fn read_rows(
        &mut self,
        cursor: &mut Cursor,
        most: usize,
        values: &mut [FieldValues],
    ) -> usize {
        self.seek(cursor);
        let (first, width) = (self.next_number, values.len());
        let line_ends = &self.lines.line_ends()[self.next_line..];
        let expected = (first + width..).step_by(width).take(most);
        let rows = line_ends
            .iter()
            .zip(expected)
            .take_while(|&(end, numbers)| usize::from(end.numbers) == numbers)
            .count();
        if rows > 0 {
            let numbers = &self.numbers.lanes::<i64>()[first..first + rows * width];
            for (field, values) in values.iter_mut().enumerate() {
                values.items.extend(numbers.chunks_exact(width).map(|row| row[field]));
            }
            self.pass_lines(cursor, rows);
        }
        rows
    }

    /// Reads up to `most` whole cases, as far as they are converted already, and returns how many.
    pub fn read_cases(
        &mut self,
        cursor: &mut Cursor,
        most: usize,
        plan: &mut CasePlan,
        values: &mut [FieldValues],
    ) -> usize {
        self.seek(cursor);
        let line_ends = &self.lines.line_ends()[self.next_line..];
        if line_ends.is_empty() || self.lines.numbers == 0 {
            return 0;
        }
        let (cases, lines) = on_cpu!(self.cpu, _ => {
            plan.read(self.numbers.lanes(), self.next_number, line_ends, most, values)
        });
        self.pass_lines(cursor, lines);
        cases
    }

    #[inline(always)]
    fn pass_lines(&mut self, cursor: &mut Cursor, lines: usize) {
        if let Some(last) = self.lines.line_ends()[self.next_line..][..lines].last() {
            (self.next_number, self.next_line) = (last.numbers.into(), self.next_line + lines);
            cursor.offset = self.stretch.start + usize::from(last.after);
            cursor.line_ends += lines as u64;
            self.offset = Some(cursor.offset);
        }
    }

    #[inline(always)]
    fn seek(&mut self, cursor: &Cursor) {
        self.line_ends = 0;
        if self.offset != Some(cursor.offset) && !self.catch_up(cursor.offset) {
            (self.stretch, self.next_number, self.next_line) = (cursor.offset..cursor.offset, 0, 0);
            self.lines.clear();
        }
        self.offset = Some(cursor.offset);
    }

    /// Passes over what the plain parser has read, if that is all within the stretch.
    fn catch_up(&mut self, offset: usize) -> bool {
        if self.offset.is_none() || !self.stretch.contains(&offset) {
            return false;
        }
        let (offset, line_ends) = ((offset - self.stretch.start) as u16, self.lines.line_ends());
        self.next_line +=
            line_ends[self.next_line..].iter().take_while(|end| end.after <= offset).count();
        if self.grammar.style == Style::FreeForm {
            let ends = &self.number_ends[self.next_number..self.lines.numbers];
            self.next_number += ends.iter().take_while(|&&end| end <= offset).count();
            return true;
        }
        let last = line_ends[..self.next_line].last().filter(|end| end.after == offset);
        last.inspect(|end| self.next_number = end.numbers.into()).is_some()
    }

    /// Returns where the line ends.
    #[inline(always)]
    fn read_fields(
        &mut self,
        block: &[u8],
        fields: Range<usize>,
        values: &mut [FieldValues],
    ) -> Option<usize> {
        let Some(field) = fields.clone().next() else { return self.end_line(block) };
        let (schema, mark) = (self.grammar.schema, values[field].mark());
        let is_read = match &schema.fields[field].length {
            Length::One => self
                .number(block)
                .map(|number| values[field].push_integer(&schema.fields[field], number.into())),
            Length::List(length) => {
                let len = length
                    .term
                    .evaluate(&schema.fields, values)
                    .and_then(|len| len.try_into().ok());
                len.filter(|&len| self.take(block, len, &mut values[field].items) == len).map(drop)
            }
            Length::Rest => Some(_ = self.take(block, usize::MAX, &mut values[field].items)),
        };
        let end = is_read.and_then(|()| match fields.len() {
            1 => self.end_line(block),
            _ => self.read_later_fields(block, field + 1..fields.end, values),
        });
        if end.is_none() {
            values[field].truncate(mark);
        }
        end
    }

    fn read_later_fields(
        &mut self,
        block: &[u8],
        fields: Range<usize>,
        values: &mut [FieldValues],
    ) -> Option<usize> {
        self.read_fields(block, fields, values)
    }

    /// The numbers that come next on this line and are converted already. Empty at the line's end,
    /// and where the plain parser has to take over.
    #[inline(always)]
    fn upcoming(&mut self, block: &[u8]) -> Range<usize> {
        loop {
            let line_end = self.lines.line_ends().get(self.next_line).copied();
            let numbers =
                self.next_number..line_end.map_or(self.lines.numbers, |end| end.numbers.into());
            match line_end {
                _ if !numbers.is_empty() => return numbers,
                Some(_) if self.grammar.style == Style::FreeForm => _ = self.pass_line_end(),
                None if self.refill(block) => {}
                _ => return 0..0,
            }
        }
    }

    #[inline(always)]
    fn number(&mut self, block: &[u8]) -> Option<i64> {
        let index = self.upcoming(block).next()?;
        self.next_number += 1;
        Some(self.numbers.lanes()[index])
    }

    /// Appends up to `most` numbers, and returns how many.
    #[inline(always)]
    fn take(&mut self, block: &[u8], most: usize, items: &mut Vec<i64>) -> usize {
        let mut taken = 0;
        while taken < most {
            let upcoming = self.upcoming(block);
            let count = upcoming.len().min(most - taken);
            if count == 0 {
                break;
            }
            items.extend_from_slice(&self.numbers.lanes()[upcoming.start..][..count]);
            (self.next_number, taken) = (self.next_number + count, taken + count);
        }
        taken
    }

    #[inline(always)]
    fn skip_blank_lines(&mut self, block: &[u8]) {
        while self.upcoming(block).is_empty() && self.pass_line_end().is_some() {}
    }

    /// In free form a line ends with its last number.
    #[inline(always)]
    fn end_line(&mut self, block: &[u8]) -> Option<usize> {
        if self.grammar.style == Style::FreeForm {
            let last = self.next_number.checked_sub(1)?;
            return Some(self.stretch.start + usize::from(self.number_ends[last]));
        }
        self.upcoming(block).is_empty().then(|| self.pass_line_end())?
    }

    #[inline(always)]
    fn pass_line_end(&mut self) -> Option<usize> {
        let after = self.lines.line_ends().get(self.next_line)?.after;
        (self.next_line, self.line_ends) = (self.next_line + 1, self.line_ends + 1);
        Some(self.stretch.start + usize::from(after))
    }

    /// Moves on to the next stretch, and returns whether it holds anything.
    #[inline(never)]
    fn refill(&mut self, block: &[u8]) -> bool {
        let start = self.stretch.end;
        let len = (start >= self.declined_until)
            .then(|| on_cpu!(self.cpu, isa => self.convert(isa, block, start)))
            .flatten();
        if len.is_none() {
            self.lines.clear();
        }
        (self.next_number, self.next_line) = (0, 0);
        self.stretch = start..start + len.unwrap_or(0);
        !self.stretch.is_empty()
    }

    /// Returns the length of the stretch at `start`.
    #[inline(always)]
    fn convert(&mut self, isa: impl Isa, block: &[u8], start: usize) -> Option<usize> {
        let separator = self.grammar.separator.unwrap_or(b' ');
        let (padded, _) = self.margins.around(block, start);
        let after_gap = block[..start].last() == Some(&separator);
        let stretch = self.lines.index(isa, &mut self.indexer, &self.grammar, padded, after_gap);
        let (count, lines_len) =
            (self.lines.numbers, self.lines.line_ends().last().map_or(0, |end| end.after.into()));
        if count == 0 {
            return Some(lines_len);
        }
        let len = lines_len.max(stretch.end(count - 1, 0) + 1);
        let column = std::slice::from_mut(&mut *self.converted);
        let bits = self.converter.convert(&stretch, self.lines.has_minus, count, column);
        if bits.is_none() || start + len > block.len() {
            self.declined_until = start + len;
            return None;
        }
        match self.converted.width() {
            Width::W64 => std::mem::swap(&mut self.numbers, &mut self.converted),
            _ => self.numbers.assign(&self.converted, Width::W64, count),
        }
        if self.grammar.style == Style::FreeForm {
            (0..count).for_each(|number| self.number_ends[number] = stretch.end(number, 0) as u16);
        }
        Some(len)
    }
}
