//! Someone's output, read token by token against the expected text.

use std::io::Read;

use crate::error::{Error, Result};
use crate::wording::{contrast, quote};

/// This much is in view at the start of each token, which is more than any answer takes.
const LOOKAHEAD: usize = 128 << 10;
const BUFFER: usize = 4 * LOOKAHEAD;
/// A wrong line with this many tokens too many is still taken for one answer.
const MAX_EXTRA_TOKENS: usize = 3;
/// After this much of one token the output is given up, since it may never end.
const MAX_WRONG_TOKEN_LEN: usize = 16 << 20;
/// The same for white space, of which a stream may hold this much in a row.
const MAX_SPACE_LEN: usize = 64 << 20;
/// Of a wrong answer, this much more is kept than the right one takes.
const KEPT: usize = 256;

/// What counts as a difference.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rules {
    pub ignore_case: bool,
    /// Whether the white space must be the same too.
    pub exact_spacing: bool,
    /// Whether VT and FF separate tokens.
    pub page_breaks_are_space: bool,
}

impl Rules {
    fn same(self, a: &[u8], b: &[u8]) -> bool {
        a == b || (self.ignore_case && a.eq_ignore_ascii_case(b))
    }

    fn is_space(self, byte: &u8) -> bool {
        matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
            || (self.page_breaks_are_space && matches!(byte, 0x0b | 0x0c))
    }

    fn tokens(self, text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(move |byte| self.is_space(byte)).filter(|token| !token.is_empty())
    }

    /// `text` with no white space that is not compared.
    fn significant(self, text: &[u8]) -> Vec<u8> {
        if self.exact_spacing {
            text.into()
        } else {
            self.tokens(text).collect::<Vec<_>>().join(&b' ')
        }
    }
}

pub(crate) struct Received<'a> {
    pub name: String,
    pub may_be_endless: bool,
    reader: Option<Box<dyn Read + Send + 'a>>,
    rules: Rules,
    buffer: Box<[u8]>,
    /// What is unread is `buffer[start..end]`.
    start: usize,
    end: usize,
    at_line_start: bool,
    /// The start of what was read as the last answer.
    taken: Vec<u8>,
    /// How much of it is kept.
    room: usize,
    /// Whether it was given up in white space.
    is_endless: bool,
}

impl<'a> Received<'a> {
    pub(super) const MAX_AT_ONCE: usize = LOOKAHEAD;

    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'a, rules: Rules) -> Self {
        let (reader, buffer) = (Some(Box::new(reader) as _), vec![0; BUFFER].into());
        Self {
            name: name.into(),
            may_be_endless: false,
            is_endless: false,
            room: 0,
            reader,
            rules,
            buffer,
            start: 0,
            end: 0,
            at_line_start: true,
            taken: Vec::new(),
        }
    }

    pub fn skip_byte_order_mark(&mut self) -> Result<()> {
        let mark = "\u{feff}".as_bytes();
        self.start += if self.view()?.starts_with(mark) { mark.len() } else { 0 };
        Ok(())
    }

    /// At least [`LOOKAHEAD`] unread bytes, or all that are left.
    #[inline]
    fn view(&mut self) -> Result<&[u8]> {
        if self.end - self.start < LOOKAHEAD && self.reader.is_some() {
            self.refill()?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn refill(&mut self) -> Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while let Some(reader) = self.reader.as_mut().filter(|_| self.end < 2 * LOOKAHEAD) {
            match reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.reader = None,
                Ok(len) => self.end += len,
                Err(cause) => return Err(Error::io(format_args!("read {}", self.name), cause)),
            }
        }
        Ok(())
    }

    /// Takes `expected`, which is whole answers and at most [`Self::MAX_AT_ONCE`] bytes, if it
    /// comes next byte for byte.
    pub(super) fn take_exactly(&mut self, expected: &[u8]) -> Result<bool> {
        let is_next = self.view()?.starts_with(expected);
        if is_next {
            (self.start, self.at_line_start) = (self.start + expected.len(), true);
        }
        Ok(is_next)
    }

    /// Reads one answer, and returns whether it is the `expected` one.
    pub(super) fn take_answer(&mut self, expected: &[u8]) -> Result<bool> {
        self.taken.clear();
        self.room = expected.len() + KEPT;
        if self.rules.exact_spacing {
            let (rules, view) = (self.rules, self.view()?);
            if view.get(..expected.len()).is_some_and(|text| rules.same(text, expected)) {
                self.start += expected.len();
                return Ok(true);
            }
            for _ in memchr::memchr_iter(b'\n', expected) {
                self.take_while(|byte| *byte != b'\n')?;
                self.take(usize::from(self.start < self.end));
            }
            return Ok(false);
        }
        let mut is_right = true;
        for line in expected.split(|&byte| byte == b'\n') {
            is_right &= self.take_line(line)?;
        }
        Ok(is_right)
    }

    /// The verdict goes by tokens alone. After a wrong one the output's lines are a better guide to
    /// where the next answer starts, since answers can differ in length.
    fn take_line(&mut self, expected: &[u8]) -> Result<bool> {
        let (rules, mut is_right, mut has_own_line) = (self.rules, true, true);
        for (index, token) in rules.tokens(expected).enumerate() {
            self.skip_space()?;
            has_own_line &= index > 0 || self.at_line_start;
            let view = self.view()?;
            let (found, after) = view.split_at(token.len().min(view.len()));
            if rules.same(found, token) && after.first().is_none_or(|byte| rules.is_space(byte)) {
                self.take(token.len());
                continue;
            }
            is_right = false;
            if has_own_line && index > 0 && self.at_line_start {
                break;
            }
            if has_own_line
                && let Some(len) =
                    self.short_line(rules.tokens(expected).count() - index + MAX_EXTRA_TOKENS)
            {
                self.take(len);
                break;
            }
            self.take_while(|byte| !rules.is_space(byte))?;
        }
        Ok(is_right)
    }

    /// The length of the rest of this line, if it has at most `most` tokens and is not the last.
    fn short_line(&self, most: usize) -> Option<usize> {
        let (rules, view) = (self.rules, &self.buffer[self.start..self.end.min(self.start + KEPT)]);
        let (line, rest) = view.split_at(memchr::memchr(b'\n', view)?);
        (rules.tokens(line).count() <= most && !rest.iter().all(|byte| rules.is_space(byte)))
            .then_some(line.trim_ascii_end().len())
    }

    fn skip_space(&mut self) -> Result<()> {
        let (rules, mut skipped) = (self.rules, 0);
        while let len @ 1.. = self.view()?.iter().take_while(|byte| rules.is_space(byte)).count() {
            self.at_line_start |= self.buffer[self.start..][..len].contains(&b'\n');
            (self.start, skipped) = (self.start + len, skipped + len);
            if self.may_be_endless && skipped > MAX_SPACE_LEN {
                (self.reader, self.is_endless) = (None, true);
            }
        }
        Ok(())
    }

    fn take(&mut self, len: usize) {
        if !self.taken.is_empty()
            && len > 0
            && !self.rules.exact_spacing
            && self.taken.len() < self.room
        {
            self.taken.push(b' ');
        }
        let room = self.room.saturating_sub(self.taken.len());
        self.taken.extend_from_slice(&self.buffer[self.start..][..len.min(room)]);
        (self.start, self.at_line_start) = (self.start + len, false);
    }

    fn take_while(&mut self, belongs: impl Fn(&u8) -> bool) -> Result<()> {
        let mut taken = 0;
        while let len @ 1.. = self.view()?.iter().take_while(|byte| belongs(byte)).count() {
            self.take(len);
            taken += len;
            if taken > MAX_WRONG_TOKEN_LEN {
                self.reader = None;
            }
        }
        Ok(())
    }

    /// Steps over the last answer's line end, so that the next can be taken exactly.
    pub(super) fn take_line_end(&mut self) -> Result<()> {
        if !self.rules.exact_spacing && self.view()?.starts_with(b"\n") {
            (self.start, self.at_line_start) = (self.start + 1, true);
        }
        Ok(())
    }

    /// The `expected` answer and the one that was read last, quoted where they differ.
    pub(super) fn contrast_with(&self, expected: &[u8]) -> [String; 2] {
        // The line end is worth showing only where it is compared.
        let expected =
            if self.taken.ends_with(b"\n") { expected } else { expected.trim_ascii_end() };
        let texts = [expected, &self.taken].map(|text| self.rules.significant(text));
        contrast([&texts[0], &texts[1]], self.rules.ignore_case)
    }

    /// Describes whatever follows the last answer.
    pub(super) fn surplus(&mut self) -> Result<Option<String>> {
        if !self.rules.exact_spacing {
            self.skip_space()?;
        }
        if self.is_endless {
            return Ok(Some("endless white space".into()));
        }
        let (rules, view) = (self.rules, self.view()?);
        let start = &view[..view.len().min(KEPT)];
        Ok((!view.is_empty())
            .then(|| format!("an extra {}", quote(rules.tokens(start).next().unwrap_or(start)))))
    }
}
