//! The parser that defines the syntax of flat cases: one value at a time, and no tricks.

use std::ops::Range;

use super::cursor::{Cursor, Location};
use super::error::ParseError;
use super::grammar::{Grammar, MAX_CASE_LEN, MAX_LINE_LEN};
use super::selection::ColumnChoice;
use super::sentinel::{self, is_sentinel};
use super::strict::check_strict_spacing;
use super::token::{Spelling, Tokens};
use crate::schema::{Cases, MAX_FIELDS, Style};
use crate::wording::{counted, quote};

pub(super) struct PlainParser<'g> {
    grammar: Grammar<'g>,
    /// The case read last, and the offset of each of its values.
    values: [i128; MAX_FIELDS],
    offsets: [usize; MAX_FIELDS],
    start: usize,
}

impl<'g> PlainParser<'g> {
    pub fn new(grammar: Grammar<'g>) -> Self {
        Self { grammar, values: [0; MAX_FIELDS], offsets: [0; MAX_FIELDS], start: 0 }
    }

    pub fn fill(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        most: usize,
        cases: &mut Cases,
    ) -> Result<(), ParseError> {
        let mut rows = 0;
        let mut outcome = Ok(true);
        while rows < most {
            outcome = self.read_case(block, cursor);
            if outcome != Ok(true) {
                break;
            }
            for (column, &value) in cases.columns.iter_mut().zip(&self.values) {
                column.lanes_mut()[rows] = value;
            }
            rows += 1;
        }
        cases.measure_and_seal(rows);
        outcome.map(drop)
    }

    pub fn locate(
        &mut self,
        block: &[u8],
        mut cursor: Cursor,
        skip: usize,
        field: usize,
    ) -> Location {
        // Only a mapped file that changed since it was parsed can fail here.
        let found = (0..=skip).all(|_| self.read_case(block, &mut cursor) == Ok(true));
        let [start, value] =
            if found { [self.start, self.offsets[field]] } else { [cursor.offset; 2] };
        Location { case: start..cursor.offset, value }
    }

    /// Reads the next case, or returns false at the block's end.
    fn read_case(&mut self, block: &[u8], cursor: &mut Cursor) -> Result<bool, ParseError> {
        let found = match (self.grammar.selection, self.grammar.style) {
            (Some(selection), _) => return self.read_row(selection, block, cursor),
            (_, Style::FreeForm) => self.read_tokens(block, cursor),
            (_, Style::Lenient | Style::Strict) => self.read_lines(block, cursor),
        };
        self.start = self.offsets[0];
        found
    }

    fn read_row(
        &mut self,
        selection: &ColumnChoice,
        block: &[u8],
        cursor: &mut Cursor,
    ) -> Result<bool, ParseError> {
        let grammar = self.grammar;
        while cursor.offset < block.len() {
            let terminators = cursor.terminators;
            let line = cursor.take_line(block, MAX_LINE_LEN)?;
            let line = selection.uncommented(block, line, grammar.separator)?;
            let cells = Tokens::new(block, line.clone(), grammar.separator);
            let Some(first) = cells.clone().next() else { continue };
            if terminators.any() {
                return Err(sentinel::after_the_end(&grammar, block, first, terminators));
            }
            let outcome = self.read_cells(selection, block, cells.clone(), line.end);
            cursor.terminators.sentinel = match outcome {
                Ok(()) => {
                    grammar.sentinel_like_a_case().is_some_and(|last| self.values.starts_with(last))
                }
                Err(_) => is_sentinel(&grammar, block, cells),
            };
            if !cursor.terminators.sentinel {
                self.start = line.start;
                return outcome.map(|()| true);
            }
        }
        Ok(false)
    }

    fn read_cells(
        &mut self,
        selection: &ColumnChoice,
        block: &[u8],
        mut cells: Tokens,
        line_end: usize,
    ) -> Result<(), ParseError> {
        let wrong_width = |offset, found: usize| {
            let least = if selection.ignores_extra { "at least " } else { "" };
            let (found, expected) = (counted(found, "column"), selection.columns.len());
            ParseError::new(
                offset,
                format!("found {found} on this line, expected {least}{expected}"),
            )
        };
        let (padding, all) = (cells.end()..line_end, cells.clone());
        for &field in &selection.columns {
            match (cells.next(), field) {
                (Some(cell), Some(field)) => self.read_value(block, cell, field)?,
                (Some(_), None) => {}
                // Empty last cells may be left out.
                (None, None) if self.grammar.separator.is_some() => {}
                (None, Some(field)) if !padding.is_empty() => {
                    return Err(self.empty_cell(padding.start + 1, field));
                }
                (None, _) => return Err(wrong_width(line_end, all.count())),
            }
        }
        match cells.next().filter(|_| !selection.ignores_extra) {
            Some(extra) => Err(wrong_width(extra.start, all.count())),
            None => Ok(()),
        }
    }

    fn empty_cell(&self, offset: usize, field: usize) -> ParseError {
        let name = &self.grammar.schema.fields[field].name;
        ParseError::new(offset, format!("found an empty cell, expected an integer (`{name}`)"))
    }

    fn read_lines(&mut self, block: &[u8], cursor: &mut Cursor) -> Result<bool, ParseError> {
        let Grammar { schema, style, separator, .. } = self.grammar;
        let mut lines_read = 0;
        while let Some(fields) = schema.lines.get(lines_read) {
            if lines_read > 0 && cursor.offset - self.offsets[0] > MAX_CASE_LEN {
                return Err(ParseError::case_too_long(self.offsets[0], MAX_CASE_LEN));
            }
            if cursor.offset == block.len() {
                return self.end_of_block(block, fields.start);
            }
            let terminators = cursor.terminators;
            let line = cursor.take_line(block, MAX_LINE_LEN)?;
            let tokens = Tokens::new(block, line.clone(), separator);
            match tokens.clone().next() {
                None if lines_read > 0 => {
                    let expected = schema.names(fields.clone());
                    let message =
                        format!("found a blank line inside a case, expected `{expected}`");
                    return Err(ParseError {
                        about_line_length: true,
                        ..ParseError::new(line.start, message)
                    });
                }
                None => {}
                Some(first) if terminators.any() => {
                    return Err(sentinel::after_the_end(&self.grammar, block, first, terminators));
                }
                Some(_) if lines_read == 0 && is_sentinel(&self.grammar, block, tokens.clone()) => {
                    cursor.terminators.sentinel = true;
                }
                Some(_) => {
                    self.read_line(block, tokens, fields.clone(), line.end)?;
                    lines_read += 1;
                }
            }
            if style == Style::Strict {
                check_strict_spacing(block, line)?;
            }
        }
        Ok(true)
    }

    fn read_line(
        &mut self,
        block: &[u8],
        tokens: Tokens,
        fields: Range<usize>,
        line_end: usize,
    ) -> Result<(), ParseError> {
        let (mut found, mut first_extra) = (0, None);
        let padding = tokens.end()..line_end;
        for token in tokens {
            if found < fields.len() {
                self.read_value(block, token, fields.start + found)?;
            } else {
                if block[token.clone()].first().is_some_and(u8::is_ascii_alphabetic) {
                    let (word, names) = (&block[token.clone()], self.grammar.schema.names(fields));
                    let message =
                        format!("found {} after `{names}`, expected the line to end", quote(word));
                    return Err(ParseError::new(token.start, message));
                }
                first_extra.get_or_insert(token.start);
                Spelling::of(&self.grammar, true).read(block, token)?;
            }
            found += 1;
        }
        if found == fields.len() {
            return Ok(());
        }
        if found < fields.len() && !padding.is_empty() {
            return Err(self.empty_cell(padding.start + 1, fields.start + found));
        }
        let message = format!(
            "found {} on this line, expected {} (`{}`)",
            counted(found, "value"),
            fields.len(),
            self.grammar.schema.names(fields),
        );
        Err(ParseError {
            about_line_length: true,
            ..ParseError::new(first_extra.unwrap_or(line_end), message)
        })
    }

    fn read_tokens(&mut self, block: &[u8], cursor: &mut Cursor) -> Result<bool, ParseError> {
        sentinel::take_tokens(&self.grammar, block, cursor);
        for field in 0..self.grammar.schema.fields.len() {
            cursor.skip_space(block);
            if field > 0 && cursor.offset - self.offsets[0] > MAX_CASE_LEN {
                return Err(ParseError::case_too_long(self.offsets[0], MAX_CASE_LEN));
            }
            let token = cursor.take_token(block, MAX_LINE_LEN)?;
            if token.is_empty() {
                return self.end_of_block(block, field);
            }
            if cursor.terminators.any() {
                return Err(sentinel::after_the_end(
                    &self.grammar,
                    block,
                    token,
                    cursor.terminators,
                ));
            }
            self.read_value(block, token, field)?;
        }
        Ok(true)
    }

    fn read_value(
        &mut self,
        block: &[u8],
        token: Range<usize>,
        field: usize,
    ) -> Result<(), ParseError> {
        self.offsets[field] = token.start;
        let wide = self.grammar.schema.fields[field].wide;
        self.values[field] = Spelling::of(&self.grammar, wide).read(block, token)?;
        Ok(())
    }

    /// Blocks end between cases, so one that ends before a later field is the input's last.
    fn end_of_block(&self, block: &[u8], next_field: usize) -> Result<bool, ParseError> {
        let schema = self.grammar.schema;
        if next_field == 0 {
            return Ok(false);
        }
        let missing = schema.names(next_field..schema.fields.len());
        Err(ParseError::new(
            block.len(),
            format!("the input ends inside a case, expected `{missing}`"),
        ))
    }
}
