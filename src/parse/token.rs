//! The values on one line, and what each is worth.

use std::ops::Range;

use super::blanks::{blank_len, last_blank_len, skip_blanks, skip_blanks_before};
use super::error::ParseError;
use super::grammar::Grammar;
use crate::schema::Style;
use crate::wording::quote;

pub(super) const MINUS_SIGN: &str = "\u{2212}";

/// How many bytes at the start of `text` are ASCII that shows: no space and no control character.
#[inline]
pub(super) fn printable_len(text: &[u8]) -> usize {
    const RUN: usize = 32;
    let len = short_printable_len(&text[..text.len().min(RUN)]);
    if len < RUN {
        return len;
    }
    // Without an early exit, this becomes vector instructions.
    let is_printable =
        |run: &&[u8; RUN]| run.iter().fold(true, |all, byte| all & byte.is_ascii_graphic());
    let len = RUN * text.as_chunks().0.iter().take_while(is_printable).count();
    len + short_printable_len(&text[len..])
}

#[inline]
fn short_printable_len(text: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = text.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // A borrow or a carry spoils only the bytes after one that is marked.
        let marks = (word.wrapping_sub(ONES * 0x21) | word.wrapping_add(ONES) | word) & ONES << 7;
        if marks != 0 {
            return 8 * index + marks.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + tail.iter().take_while(|byte| byte.is_ascii_graphic()).count()
}

fn trim_blanks(text: &[u8], cell: Range<usize>) -> Range<usize> {
    let (start, mut end) = (skip_blanks(&text[..cell.end], cell.start), cell.end);
    while let len @ 1.. = last_blank_len(&text[start..end]) {
        end -= len;
    }
    start..end
}

/// The ranges of the values on a line. An empty cell before a full one is an empty range.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    /// The block up to the line's end.
    text: &'a [u8],
    next: usize,
    separator: Option<u8>,
}

impl<'a> Tokens<'a> {
    pub fn new(block: &'a [u8], line: Range<usize>, separator: Option<u8>) -> Self {
        let mut end = line.end;
        if let Some(separator) = separator {
            // A spreadsheet pads short rows with empty cells.
            for cell in block[line.clone()].rsplit(|&byte| byte == separator) {
                if !matches!(&cell[trim_blanks(cell, 0..cell.len())], b"" | b"\"\"") {
                    break;
                }
                end = end.saturating_sub(cell.len() + 1).max(line.start);
            }
        }
        Self { text: &block[..end], next: line.start, separator }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        skip_blanks(self.text, self.next.min(self.text.len())) == self.text.len()
    }

    /// Takes all that is left of the line, without the blanks at its ends.
    pub fn rest(&mut self) -> Range<usize> {
        let start = std::mem::replace(&mut self.next, self.text.len());
        trim_blanks(self.text, start..self.text.len())
    }

    /// Where the line ends but for its empty last cells.
    pub fn end(&self) -> usize {
        self.text.len()
    }
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        let text = self.text;
        let start = skip_blanks_before(text, self.next.min(text.len()), self.separator);
        if start == text.len() {
            return None;
        }
        let Some(separator) = self.separator else {
            let mut unsure = start + printable_len(&text[start..])..text.len();
            self.next = unsure.find(|&at| blank_len(&text[at..]) > 0).unwrap_or(text.len());
            return Some(start..self.next);
        };
        let mut quoted = false;
        let ends_cell = |&at: &usize| {
            quoted ^= text[at] == b'"' && text[start] == b'"';
            text[at] == separator && !quoted
        };
        let end = (start..text.len()).find(ends_cell).unwrap_or(text.len());
        self.next = end + 1;
        Some(trim_blanks(text, start..end))
    }
}

/// `cell` without the quotation marks around it.
pub(super) fn unquoted(cell: &[u8]) -> &[u8] {
    match cell {
        [b'"', inner @ .., b'"'] => &inner[trim_blanks(inner, 0..inner.len())],
        _ => cell,
    }
}

/// The rules for spelling one number.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub style: Style,
    /// Whether it stands in a cell, between commas or semicolons.
    pub in_cell: bool,
    pub wide: bool,
}

impl Spelling {
    pub fn of(grammar: &Grammar, wide: bool) -> Self {
        Self { style: grammar.style, in_cell: grammar.may_group_thousands(), wide }
    }

    /// The value of the token at `range` of `block`.
    #[inline]
    pub fn read(self, block: &[u8], range: Range<usize>) -> Result<i128, ParseError> {
        let (offset, token) = (range.start, &block[range]);
        let number = unquoted(token);
        let (negative, digits) = match number {
            [b'-', digits @ ..] => (true, digits),
            [b'+', digits @ ..] => (false, digits),
            _ => number
                .strip_prefix(MINUS_SIGN.as_bytes())
                .map_or((false, number), |digits| (true, digits)),
        };
        if number.is_empty() {
            return Err(ParseError::new(offset, "found an empty cell, expected an integer"));
        }
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return Err(ParseError::not_an_integer(offset, token));
        }
        if self.in_cell && matches!(digits, [b'0', _, ..]) {
            let message = "a cell cannot start with 0: thousands separators are not allowed";
            return Err(ParseError::new(offset, format!("found {}, but {message}", quote(token))));
        }
        let value = signed_value(negative, digits)
            .filter(|&value| self.wide || i64::try_from(value).is_ok())
            .ok_or_else(|| {
                ParseError::too_large(offset, token, if self.wide { 128 } else { 64 })
            })?;
        if self.style == Style::Strict && token != itoa::Buffer::new().format(value).as_bytes() {
            let oddity = match (token[0], digits) {
                (b'"', _) => "quotation marks",
                (b'+', _) => "a plus sign",
                (0x80.., _) => "a Unicode minus sign",
                (_, [b'0', _, ..]) => "a leading zero",
                _ => "a sign on zero",
            };
            let found = quote(token);
            return Err(ParseError::new(
                offset,
                format!("found {found}, with {oddity}; expected `{value}`"),
            ));
        }
        Ok(value)
    }
}

#[inline]
fn signed_value(negative: bool, digits: &[u8]) -> Option<i128> {
    // Nineteen digits cannot overflow a `u64`, whose arithmetic is much cheaper.
    let (head, tail) = digits.split_at(digits.len().min(19));
    let head = head.iter().fold(0, |value, digit| value * 10 + u64::from(digit & 0xf));
    let magnitude = tail.iter().try_fold(u128::from(head), |value, digit| {
        value.checked_mul(10)?.checked_add(u128::from(digit & 0xf))
    })?;
    if negative { 0i128.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}
