//! A place in a block, and the steps that take it over a line or a token.

use std::ops::Range;

use super::blanks::{blank_len, skip_blanks};
use super::error::ParseError;
use super::token::printable_len;
use crate::lines::{CTRL_Z, line_end_len};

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
    /// How many more cases the count promises. Only those can be blank lines at the very end.
    pub promised: u64,
    /// There is only white space from `offset` up to here.
    pub blank_until: usize,
}

impl Cursor {
    /// Steps over the line that starts here, and returns it without its end.
    #[inline]
    pub(super) fn take_line(
        &mut self,
        block: &[u8],
        max_len: usize,
    ) -> Result<Range<usize>, ParseError> {
        let start = self.offset;
        let reach = &block[start..block.len().min(start + max_len + 1)];
        let len = memchr::memchr3(b'\n', b'\r', CTRL_Z, reach).unwrap_or(reach.len());
        if len > max_len {
            return Err(ParseError::too_long(start, "line", reach, max_len));
        }
        self.offset += len;
        self.take_break(block);
        Ok(start..start + len)
    }

    /// Steps over the next token, on whatever line. At the block's end it is empty.
    pub(super) fn take_token(
        &mut self,
        block: &[u8],
        max_len: usize,
    ) -> Result<Range<usize>, ParseError> {
        self.skip_space(block);
        let start = self.offset;
        let reach = block.len().min(start + max_len + 1);
        let ends_token = |&at: &usize| {
            matches!(block[at], b'\n' | b'\r' | CTRL_Z) || blank_len(&block[at..]) > 0
        };
        let printable_end = start + printable_len(&block[start..reach]);
        self.offset = (printable_end..reach).find(ends_token).unwrap_or(reach);
        if self.offset - start > max_len {
            return Err(ParseError::too_long(start, "token", &block[start..], max_len));
        }
        Ok(start..self.offset)
    }

    pub(super) fn skip_space(&mut self, block: &[u8]) {
        self.offset = skip_blanks(block, self.offset);
        while self.take_break(block) {
            self.offset = skip_blanks(block, self.offset);
        }
    }

    /// Whether the rest of the block is white space.
    pub(super) fn has_only_space_left(&mut self, block: &[u8]) -> bool {
        if self.blank_until <= self.offset {
            let mut ahead = *self;
            ahead.skip_space(block);
            self.blank_until = ahead.offset;
        }
        self.blank_until == block.len()
    }

    /// Steps over a line end or a ^Z, if one is here.
    #[inline]
    pub(super) fn take_break(&mut self, block: &[u8]) -> bool {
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

/// Where a case and one of its values stand in a block.
pub(crate) struct Location {
    pub case: Range<usize>,
    pub value: usize,
}
