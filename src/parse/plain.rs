//! The parser that defines the syntax: one value at a time, and no tricks.

use std::ops::Range;

use super::error::{ParseError, binary_hint};
use super::grammar::{Grammar, MAX_CASE_LEN, MAX_LINE_LEN};
use super::token::{Spelling, Tokens, blank_len, check_strict_spacing, skip_blanks, unquoted};
use crate::lines::{CTRL_Z, line_end_len};
use crate::schema::{Cases, MAX_FIELDS, Style};
use crate::wording::{counted, quote};

/// The marks seen so far after which only white space may follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Terminators {
    pub sentinel: bool,
    pub ctrl_z: bool,
}

impl Terminators {
    pub fn any(self) -> bool {
        self.sentinel || self.ctrl_z
    }
}

/// A place between two cases of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cursor {
    pub offset: usize,
    /// How many come before `offset`.
    pub line_ends: u64,
    pub terminators: Terminators,
}

impl Cursor {
    /// Steps over the line that starts here, and returns it without its end.
    pub(super) fn take_line(&mut self, block: &[u8]) -> Result<Range<usize>, ParseError> {
        let start = self.offset;
        let reach = &block[start..block.len().min(start + MAX_LINE_LEN + 1)];
        let len = memchr::memchr3(b'\n', b'\r', CTRL_Z, reach).unwrap_or(reach.len());
        if len > MAX_LINE_LEN {
            return Err(ParseError::too_long(start, "line", reach));
        }
        self.offset += len;
        self.take_break(block);
        Ok(start..start + len)
    }

    /// Steps over the next token, on whatever line. At the block's end it is empty.
    pub(super) fn take_token(&mut self, block: &[u8]) -> Result<Range<usize>, ParseError> {
        self.skip_space(block);
        let start = self.offset;
        let reach = block.len().min(start + MAX_LINE_LEN + 1);
        let ends_token = |&at: &usize| {
            matches!(block[at], b'\n' | b'\r' | CTRL_Z) || blank_len(&block[at..]) > 0
        };
        self.offset = (start..reach).find(ends_token).unwrap_or(reach);
        if self.offset - start > MAX_LINE_LEN {
            return Err(ParseError::too_long(start, "token", &block[start..]));
        }
        Ok(start..self.offset)
    }

    fn skip_space(&mut self, block: &[u8]) {
        self.offset = skip_blanks(block, self.offset);
        while self.take_break(block) {
            self.offset = skip_blanks(block, self.offset);
        }
    }

    /// Steps over a line end or a ^Z, if one is here.
    fn take_break(&mut self, block: &[u8]) -> bool {
        let rest = &block[self.offset..];
        if let len @ 1.. = line_end_len(rest) {
            self.offset += len;
            self.line_ends += 1;
        } else if rest.first() == Some(&CTRL_Z) {
            self.offset += 1;
            self.terminators.ctrl_z = true;
        } else {
            return false;
        }
        true
    }
}

pub(super) struct PlainParser<'g> {
    grammar: Grammar<'g>,
    /// The case read last, and the offset of each of its values.
    values: [i128; MAX_FIELDS],
    offsets: [usize; MAX_FIELDS],
}

impl<'g> PlainParser<'g> {
    pub fn new(grammar: Grammar<'g>) -> Self {
        Self { grammar, values: [0; MAX_FIELDS], offsets: [0; MAX_FIELDS] }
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

    pub fn locate(&mut self, block: &[u8], mut cursor: Cursor, skip: usize, field: usize) -> usize {
        // Only a mapped file that changed since it was parsed can fail here.
        let found = (0..=skip).all(|_| self.read_case(block, &mut cursor) == Ok(true));
        if found { self.offsets[field] } else { cursor.offset }
    }

    #[cfg(feature = "cli")]
    pub fn last_case(&self) -> &[i128] {
        &self.values[..self.grammar.schema.fields.len()]
    }

    /// Reads the next case, or returns false at the block's end.
    fn read_case(&mut self, block: &[u8], cursor: &mut Cursor) -> Result<bool, ParseError> {
        match self.grammar.style {
            Style::FreeForm => self.read_tokens(block, cursor),
            Style::Lenient | Style::Strict => self.read_lines(block, cursor),
        }
    }

    fn read_lines(&mut self, block: &[u8], cursor: &mut Cursor) -> Result<bool, ParseError> {
        let Grammar { schema, style, separator, .. } = self.grammar;
        let mut lines_read = 0;
        while let Some(fields) = schema.lines.get(lines_read) {
            if lines_read > 0 && cursor.offset - self.offsets[0] > MAX_CASE_LEN {
                return Err(ParseError::case_too_long(self.offsets[0]));
            }
            if cursor.offset == block.len() {
                return self.end_of_block(block, fields.start);
            }
            let terminators = cursor.terminators;
            let line = cursor.take_line(block)?;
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
                    return Err(self.after_the_end(block, first, terminators));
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
            let name = &self.grammar.schema.fields[fields.start + found].name;
            let message = format!("found an empty cell, expected an integer (`{name}`)");
            return Err(ParseError::new(padding.start + 1, message));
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
        if let Some(sentinel) = self.grammar.sentinel
            && !cursor.terminators.any()
        {
            let mut ahead = *cursor;
            let tokens = sentinel.words.iter().map_while(|_| ahead.take_token(block).ok());
            if is_sentinel(&self.grammar, block, tokens) && !ahead.terminators.any() {
                *cursor = ahead;
                cursor.terminators.sentinel = true;
            }
        }
        for field in 0..self.grammar.schema.fields.len() {
            cursor.skip_space(block);
            if field > 0 && cursor.offset - self.offsets[0] > MAX_CASE_LEN {
                return Err(ParseError::case_too_long(self.offsets[0]));
            }
            let token = cursor.take_token(block)?;
            if token.is_empty() {
                return self.end_of_block(block, field);
            }
            if cursor.terminators.any() {
                return Err(self.after_the_end(block, token, cursor.terminators));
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

    fn after_the_end(
        &self,
        block: &[u8],
        token: Range<usize>,
        terminators: Terminators,
    ) -> ParseError {
        let closer = match self.grammar.sentinel {
            Some(sentinel) if terminators.sentinel => {
                format!("the sentinel {}", quote(sentinel.line().as_bytes()))
            }
            _ => "a ^Z (end-of-file mark)".to_owned(),
        };
        let (found, cause) = (quote(&block[token.clone()]), binary_hint(&block[token.clone()]));
        let message = format!("found {found} after {closer}, expected the input to end{cause}");
        ParseError::new(token.start, message)
    }
}

/// Whether `tokens` are exactly the grammar's sentinel.
pub(super) fn is_sentinel(
    grammar: &Grammar,
    block: &[u8],
    mut tokens: impl Iterator<Item = Range<usize>>,
) -> bool {
    let Some(sentinel) = grammar.sentinel else { return false };
    let spelling = Spelling::of(grammar, true);
    let all_match = sentinel.words.iter().enumerate().all(|(index, word)| {
        tokens.next().is_some_and(|token| match &sentinel.numbers {
            Some(numbers) => spelling.read(block, token) == Ok(numbers[index]),
            None if grammar.style == Style::Strict => &block[token] == word.as_bytes(),
            None => unquoted(&block[token]) == word.as_bytes(),
        })
    });
    all_match && tokens.next().is_none()
}
