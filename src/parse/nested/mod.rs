//! Cases with lists, rows, text or floats.
//!
//! The parser here defines the syntax. On its [`Walk`] through the layout, it offers each line of
//! integers to the [`NumberStream`] first, and reads the line itself if that declines.

mod complaints;
mod line;
mod line_index;
mod number_lines;
mod plan;
mod skim;
mod stream;
mod tidy;
mod walk;

use std::ops::Range;

use super::cursor::{Cursor, Location};
use super::error::ParseError;
use super::grammar::{Grammar, MAX_NESTED_LEN};
use super::sentinel::{self, is_sentinel};
use super::strict::{check_gaps, check_line_end, check_strict_spacing};
use super::thousands::refuse_no_break_groups;
use super::token::{Tokens, printable_len};
use crate::arch::Cpu;
use crate::lines::line_end_len;
use crate::schema::{Cases, FieldKind, FieldValues, Section, Style};
use crate::wording::counted;
use line::{Blank, Reading, Sought, Tally, ValueReader};
pub(crate) use number_lines::NumberLines;
use plan::CasePlan;
pub(crate) use skim::{Cut, Skimmer};
use stream::NumberStream;
use walk::Walk;

/// A chunk ends with the case that takes it past this many bytes or lines, and so stays in cache.
const CHUNK_LEN: usize = 16 << 10;

pub(super) struct NestedParser<'g> {
    reader: ValueReader<'g>,
    stream: Option<NumberStream<'g>>,
    plan: Option<CasePlan>,
    /// For each line of the layout, whether it is worth offering to the stream.
    is_for_stream: Vec<bool>,
    /// For each line, whether it is repeated by itself and has no lists, so that the stream can
    /// take many at once.
    is_table: Vec<bool>,
    /// Of the case that is being read.
    start: usize,
    walk: Walk,
}

impl<'g> NestedParser<'g> {
    /// Without a `cpu`, everything is read one value at a time.
    pub fn new(grammar: Grammar<'g>, cpu: Option<Cpu>) -> Self {
        let schema = grammar.schema;
        let is_for_stream = |line: &Range<usize>| {
            let mut fields = schema.fields[line.clone()].iter();
            // A few numbers between lines of text are not worth a stretch.
            fields.clone().all(|field| field.kind == FieldKind::Integer)
                && (schema.has_only_integers() || fields.any(|field| field.depth() > 0))
        };
        let mut is_table = vec![false; schema.lines.len()];
        for Section { lines, repeats } in &schema.sections {
            let line = &schema.lines[lines.start];
            is_table[lines.start] = repeats.is_some()
                && lines.len() == 1
                && is_for_stream(line)
                && grammar.style != Style::FreeForm
                && schema.fields[line.clone()].iter().all(|field| field.depth() == 1);
        }
        Self {
            is_table,
            reader: ValueReader::new(grammar),
            stream: cpu.map(|cpu| NumberStream::new(grammar, cpu)),
            plan: cpu.and_then(|_| CasePlan::new(grammar)),
            is_for_stream: schema.lines.iter().map(is_for_stream).collect(),
            start: 0,
            walk: Walk::default(),
        }
    }

    pub fn fill(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        most: usize,
        cases: &mut Cases,
    ) -> Result<(), ParseError> {
        self.stream.as_mut().map(NumberStream::forget);
        cases.fields.iter_mut().for_each(FieldValues::clear);
        let (mut rows, mut end, mut outcome) = (0, cursor.offset + CHUNK_LEN, Ok(()));
        while rows < most && cursor.offset < end {
            let before = *cursor;
            match self.read_case(block, cursor, &mut cases.fields) {
                Ok(true) => (rows, end) = (rows + 1, end.saturating_sub(self.walk.missing_lines)),
                Ok(false) => break,
                Err(defect) => {
                    outcome = Err(self.place(block, before, *defect));
                    break;
                }
            }
            if let (Some(stream), Some(plan), false) =
                (&mut self.stream, &mut self.plan, cursor.terminators.any())
            {
                let more = stream.read_cases(cursor, most - rows, plan, &mut cases.fields);
                (rows, cursor.promised) =
                    (rows + more, cursor.promised.saturating_sub(more as u64));
            }
        }
        cases.set_rows(rows);
        outcome
    }

    pub fn locate(
        &mut self,
        block: &[u8],
        mut cursor: Cursor,
        skip: usize,
        field: usize,
        item: u128,
    ) -> Location {
        let mut plain = Self::new(self.reader.grammar, None);
        let mut values = vec![FieldValues::default(); self.reader.grammar.schema.fields.len()];
        for _ in 0..=skip {
            values.iter_mut().for_each(FieldValues::clear);
            plain.reader.sought = Some(Sought { field, item, offset: None });
            _ = plain.read_case(block, &mut cursor, &mut values);
        }
        let value = plain.reader.sought.and_then(|sought| sought.offset).unwrap_or(plain.start);
        Location { case: plain.start..cursor.offset, value }
    }

    /// Reads the next case, or returns false at the block's end.
    #[inline]
    fn read_case(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        values: &mut [FieldValues],
    ) -> Reading<bool> {
        let schema = self.reader.grammar.schema;
        if !self.find_case(block, cursor)? {
            return Ok(false);
        }
        (self.start, self.walk) = (cursor.offset, Walk::default());
        values.iter_mut().zip(&schema.fields).for_each(|(values, field)| values.start_case(field));
        while let Some(line) = self.walk.line(schema, values)? {
            self.reader.repeat = self.walk.repeat;
            self.read_line(block, cursor, line, values)?;
            self.walk.pass(schema, line);
            if let Some(stream) = self.stream.as_mut().filter(|_| self.is_table[line]) {
                let most = self.walk.repeats_left().try_into().unwrap_or(usize::MAX);
                let columns = &mut values[schema.lines[line].clone()];
                self.walk.repeat += stream.read_rows(cursor, most, columns) as u128;
            }
        }
        if schema.may_start_blank() && cursor.offset < block.len() {
            self.refuse_if_just_missed()?;
        }
        if cursor.offset == self.start {
            return Err(
                ParseError::new(self.start, "found more input, but LAYOUT takes none").into()
            );
        }
        self.refuse_if_long(cursor)?;
        cursor.promised = cursor.promised.saturating_sub(1);
        Ok(true)
    }

    /// Steps over what stands between cases, and returns whether another follows.
    #[inline]
    fn find_case(&mut self, block: &[u8], cursor: &mut Cursor) -> Reading<bool> {
        let grammar = self.reader.grammar;
        let starts_plainly = matches!(block.get(cursor.offset), Some(b'-'..=b':' | b'<'..=b'~'));
        if starts_plainly && grammar.sentinel.is_none() && !cursor.terminators.any() {
            return Ok(true);
        }
        if grammar.style == Style::FreeForm {
            sentinel::take_tokens(&grammar, block, cursor);
            cursor.skip_space(block);
            return Ok(cursor.offset < block.len());
        }
        while cursor.offset < block.len() {
            let mut after = *cursor;
            let (line, tokens) = self.take_line(block, &mut after)?;
            if !tokens.is_empty() {
                if !is_sentinel(&grammar, block, tokens) {
                    return Ok(true);
                }
                after.terminators.sentinel = true;
            } else if grammar.schema.may_start_blank() && !cursor.terminators.any() {
                if cursor.promised > 0 || !cursor.has_only_space_left(block) {
                    return Ok(true);
                }
                // The cutter gave up looking for what follows.
                if block.len() - cursor.offset > MAX_NESTED_LEN {
                    return Err(ParseError::case_too_long(cursor.offset, MAX_NESTED_LEN).into());
                }
                after.blank_until = cursor.blank_until;
            }
            if grammar.style == Style::Strict {
                check_strict_spacing(block, line)?;
            }
            *cursor = after;
        }
        Ok(false)
    }

    #[inline(always)]
    fn read_line(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        line: usize,
        values: &mut [FieldValues],
    ) -> Reading<()> {
        let Grammar { schema, style, .. } = self.reader.grammar;
        let fields = schema.lines[line].clone();
        fields.clone().for_each(|field| values[field].start_line(&schema.fields[field]));
        let blank = Blank::on(schema, fields.clone(), values);
        match blank {
            Blank::Expected => return self.read_empty_line(block, cursor, fields),
            Blank::Value => self.refuse_if_just_missed()?,
            Blank::Skipped => self.walk.just_missed = None,
        }
        let skips_blanks = blank == Blank::Skipped && style == Style::Lenient;
        if let Some(stream) = self.stream.as_mut().filter(|_| self.is_for_stream[line])
            && !cursor.terminators.any()
            && stream.read_line(block, cursor, fields.clone(), skips_blanks, values)
        {
            return Ok(());
        }
        match style {
            _ if self.read_lone_word(block, cursor, fields.clone(), values) => Ok(()),
            Style::FreeForm => self.read_tokens(block, cursor, fields, values),
            Style::Lenient | Style::Strict => {
                self.read_plain_line(block, cursor, fields, blank, values)
            }
        }
    }

    /// Takes a line that is one word of ASCII in one pass, or declines.
    #[inline]
    fn read_lone_word(
        &self,
        block: &[u8],
        cursor: &mut Cursor,
        fields: Range<usize>,
        values: &mut [FieldValues],
    ) -> bool {
        let field = &self.reader.grammar.schema.fields[fields.start];
        if self.stream.is_none()
            || fields.len() > 1
            || !field.is_text()
            || field.is_list_on_its_line()
            || cursor.terminators.any()
        {
            return false;
        }
        let rest = &block[cursor.offset..];
        let (word, after) = rest.split_at(printable_len(rest));
        let line_end = line_end_len(after);
        if word.is_empty()
            || line_end == 0
            || (self.reader.grammar.style == Style::Strict && after[0] != b'\n')
        {
            return false;
        }
        values[fields.start].push_text(word);
        (cursor.offset, cursor.line_ends) =
            (cursor.offset + word.len() + line_end, cursor.line_ends + 1);
        true
    }

    fn read_plain_line(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        fields: Range<usize>,
        blank: Blank,
        values: &mut [FieldValues],
    ) -> Reading<()> {
        let Grammar { schema, style, .. } = self.reader.grammar;
        let (line, mut tokens) = loop {
            if cursor.offset == block.len() {
                return Err(self.ends_early(block, fields, values));
            }
            let (line, tokens) = self.take_line(block, cursor)?;
            self.refuse_if_long(cursor)?;
            if blank == Blank::Value || style == Style::Strict || !tokens.is_empty() {
                break (line, tokens);
            }
        };
        let last = &schema.fields[fields.end - 1];
        if last.takes_rest_of_line() && !last.is_text() {
            refuse_no_break_groups(block, line.clone())?;
        }
        let (mut found, mut text) = (0, line.end..line.end);
        for field in fields.clone() {
            let tally = if schema.fields[field].kind == FieldKind::Line {
                text = tokens.rest();
                self.reader.read_field(block, field, [text.clone()].into_iter(), values)?
            } else {
                self.reader.read_field(block, field, &mut tokens, values)?
            };
            if tally.found < tally.expected {
                let later = &schema.fields[field + 1..fields.end];
                let singles = later
                    .iter()
                    .filter(|field| Blank::is_ruled_out(std::slice::from_ref(field)))
                    .count();
                let expected = tally.expected.saturating_add(found + singles as u128);
                let tally = Tally { found: found + tally.found, expected };
                return Err(self.wrong_length(line.end, fields, tally, singles < later.len()));
            }
            found += tally.found;
        }
        if let Some(extra) = tokens.next() {
            let tally = Tally { found: found + 1 + tokens.count() as u128, expected: found };
            return Err(self.wrong_length(extra.start, fields, tally, false));
        }
        if style == Style::Strict {
            check_gaps(block, line.clone(), line.start..text.start)?;
            check_gaps(block, line.clone(), text.end..line.end)?;
            check_line_end(block, line.end)?;
        }
        Ok(())
    }

    fn read_empty_line(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        fields: Range<usize>,
    ) -> Reading<()> {
        let (style, mut after) = (self.reader.grammar.style, *cursor);
        // A bad line here belongs to whatever comes next, which may be in another block.
        if style != Style::FreeForm
            && cursor.offset < block.len()
            && let Ok((line, tokens)) = self.take_line(block, &mut after)
            && tokens.is_empty()
        {
            (*cursor, self.walk.just_missed) = (after, None);
            if style == Style::Strict {
                check_gaps(block, line.clone(), line.clone())?;
                check_line_end(block, line.end)?;
            }
            return Ok(());
        }
        let is_allowed = self.walk.miss_line(cursor.offset);
        let complaint = match style {
            Style::Strict => "expected an empty line here",
            _ if !is_allowed => "too many empty lines are left out here",
            _ => return Ok(()),
        };
        let message = format!("{complaint}, for a list of length 0 ({})", self.describe(fields));
        Err(ParseError::new(cursor.offset, message).into())
    }

    fn read_tokens(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        fields: Range<usize>,
        values: &mut [FieldValues],
    ) -> Reading<()> {
        for field in fields {
            let (grammar, start, mut error) = (self.reader.grammar, self.start, None);
            let next_token = || {
                let token = cursor.take_token(block, MAX_NESTED_LEN);
                error = match &token {
                    Ok(token) if token.end - start > MAX_NESTED_LEN => {
                        Some(ParseError::case_too_long(start, MAX_NESTED_LEN))
                    }
                    Ok(token) if cursor.terminators.any() && !token.is_empty() => Some(
                        sentinel::after_the_end(&grammar, block, token.clone(), cursor.terminators),
                    ),
                    _ => token.clone().err(),
                };
                token.ok().filter(|token| error.is_none() && !token.is_empty())
            };
            let Tally { found, expected } =
                self.reader.read_field(block, field, std::iter::from_fn(next_token), values)?;
            if let Some(error) = error {
                return Err(error.into());
            }
            if found < expected {
                let (found, what) = (counted(found, "value"), self.describe(field..field + 1));
                let message =
                    format!("the input ends inside a case, after {found} of {expected} ({what})");
                return Err(ParseError::new(block.len(), message).into());
            }
        }
        Ok(())
    }

    /// Refuses any but a blank line after a terminator.
    #[inline]
    fn take_line<'b>(
        &self,
        block: &'b [u8],
        cursor: &mut Cursor,
    ) -> Reading<(Range<usize>, Tokens<'b>)> {
        let (grammar, terminators) = (&self.reader.grammar, cursor.terminators);
        let line = cursor.take_line(block, MAX_NESTED_LEN)?;
        let tokens = Tokens::new(block, line.clone(), grammar.separator);
        match terminators.any().then(|| tokens.clone().next()).flatten() {
            Some(first) => Err(sentinel::after_the_end(grammar, block, first, terminators).into()),
            None => Ok((line, tokens)),
        }
    }
}
