//! Someone's output, read token by token against the expected text.

use std::hash::BuildHasher;
use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use foldhash::quality::FixedState;

use crate::error::{Error, Result};
use crate::problem::{Rules, TokenSource};
use crate::wording::{contrast, quote};

/// At least this much is in view at the start of each token.
const LOOKAHEAD: usize = 128 << 10;
const BUFFER: usize = 4 * LOOKAHEAD;
/// A wrong line with this many tokens too many is still taken for one answer.
const MAX_EXTRA_TOKENS: usize = 3;
/// After this much of one token the output is given up, since it may never end.
const MAX_WRONG_TOKEN_LEN: usize = 16 << 20;
/// A token or a line that is needed whole is cut off here.
const MAX_WHOLE_LEN: usize = 1 << 30;
/// A stream may hold this much white space in a row.
const MAX_SPACE_LEN: usize = 64 << 20;
/// Of a wrong answer, this much more is kept than the right one takes.
const KEPT: usize = 256;

/// It is the same for the same tokens in any order, and very likely for no others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tally(u64);

impl Tally {
    pub fn and(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

pub(crate) struct OutputReader<'a> {
    pub name: String,
    pub may_be_endless: bool,
    reader: Option<Box<dyn Read + Send + 'a>>,
    rules: Rules,
    buffer: Vec<u8>,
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
    /// What went wrong while it was a [`TokenSource`].
    failure: Option<Error>,
}

impl<'a> OutputReader<'a> {
    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'a, rules: Rules) -> Self {
        let (reader, buffer) = (Some(Box::new(reader) as _), vec![0; BUFFER]);
        Self {
            name: name.into(),
            may_be_endless: false,
            is_endless: false,
            failure: None,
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

    /// For a file that may start with a byte-order mark, and may then be UTF-16.
    pub fn decoded(name: impl Into<String>, reader: impl Read + Send + 'a, rules: Rules) -> Self {
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Self::new(name, decoder, rules)
    }

    /// A problem's own `check` reads tokens, and nothing else.
    pub(super) fn ignore_spacing(&mut self) {
        self.rules.exact_spacing = false;
    }

    pub fn skip_byte_order_mark(&mut self) -> Result<()> {
        let mark = "\u{feff}".as_bytes();
        self.start += if self.view()?.starts_with(mark) { mark.len() } else { 0 };
        Ok(())
    }

    /// At least [`LOOKAHEAD`] unread bytes, or all that are left.
    #[inline]
    fn view(&mut self) -> Result<&[u8]> {
        self.view_of(0)
    }

    /// The same, and more than `len`.
    #[inline]
    fn view_of(&mut self, len: usize) -> Result<&[u8]> {
        if self.end - self.start <= len.max(LOOKAHEAD) && self.reader.is_some() {
            self.refill(len + 2 * LOOKAHEAD)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn refill(&mut self, wanted: usize) -> Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        self.buffer.resize(self.buffer.len().max(wanted), 0);
        (self.start, self.end) = (0, self.end - self.start);
        while let Some(reader) = self.reader.as_mut().filter(|_| self.end < wanted) {
            match reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.reader = None,
                Ok(len) => self.end += len,
                Err(cause) => return Err(Error::io(format_args!("read {}", self.name), cause)),
            }
        }
        Ok(())
    }

    /// Brings into view what comes before the first byte that `ends` it, and returns its length.
    fn len_until(&mut self, ends: impl Fn(&u8) -> bool, most: usize) -> Result<usize> {
        let mut len = 0;
        loop {
            let unseen = &self.view_of(2 * len)?[len..];
            match unseen.iter().position(&ends) {
                Some(more) => return Ok(len + more),
                None if unseen.is_empty() || len > most => return Ok(len),
                None => len += unseen.len(),
            }
        }
    }

    /// Takes the next line with its end, or nothing after the last.
    pub(super) fn take_whole_line(&mut self) -> Result<&[u8]> {
        let len = self.len_until(|&byte| byte == b'\n', MAX_WHOLE_LEN)?;
        let line = self.start..self.end.min(self.start + len + 1);
        self.start = line.end;
        Ok(&self.buffer[line])
    }

    /// Takes `expected`, which ends with white space, if its tokens come next, spelt the same.
    pub(super) fn take_run(&mut self, expected: &[u8]) -> Result<bool> {
        let rules = self.rules;
        if self.view_of(expected.len())?.starts_with(expected) {
            (self.start, self.at_line_start) = (self.start + expected.len(), true);
            return Ok(true);
        }
        let view = self.view_of(2 * expected.len())?;
        let Some(len) = rules.len_of_respaced(expected, view) else { return Ok(false) };
        let mut last_gap = view[..len].iter().rev().take_while(|byte| rules.is_space(byte));
        self.at_line_start = last_gap.any(|&byte| byte == b'\n');
        self.start += len;
        Ok(true)
    }

    /// Reads one answer, and returns whether it is the `expected` one. If so, `spelling` gets
    /// `expected` with this output's tokens.
    pub(super) fn take_answer(
        &mut self,
        expected: &[u8],
        mut spelling: Option<&mut Vec<u8>>,
    ) -> Result<bool> {
        self.taken.clear();
        self.room = expected.len() + KEPT;
        if self.rules.exact_spacing {
            return self.take_with_spacing(expected, spelling);
        }
        let mut is_right = true;
        for line in expected.split(|&byte| byte == b'\n') {
            is_right &= self.take_line(line, spelling.as_deref_mut())?;
        }
        Ok(is_right)
    }

    fn take_with_spacing(
        &mut self,
        expected: &[u8],
        mut spelling: Option<&mut Vec<u8>>,
    ) -> Result<bool> {
        let (rules, mut rest) = (self.rules, expected);
        for piece in expected.chunk_by(|a, b| rules.is_space(a) == rules.is_space(b)) {
            let len = match rules.is_space(&piece[0]) {
                true => self.view_of(piece.len())?.starts_with(piece).then_some(piece.len()),
                false => self.len_of_match(piece)?,
            };
            let Some(len) = len else { break };
            self.take_match(len, spelling.as_deref_mut());
            rest = &rest[piece.len()..];
        }
        for _ in rest.split_inclusive(|&byte| byte == b'\n') {
            self.take_while(|byte| *byte != b'\n')?;
            self.take(usize::from(self.start < self.end));
        }
        Ok(rest.is_empty())
    }

    /// The verdict goes by tokens alone. After a wrong one the output's lines are a better guide to
    /// where the next answer starts, since answers can differ in length.
    fn take_line(&mut self, expected: &[u8], mut spelling: Option<&mut Vec<u8>>) -> Result<bool> {
        let (rules, mut is_right, mut has_own_line) = (self.rules, true, true);
        let mut tokens = rules.tokens(expected).enumerate();
        while let Some((index, token)) = tokens.next() {
            self.skip_space()?;
            has_own_line &= index > 0 || self.at_line_start;
            if let Some(len) = self.len_of_match(token)? {
                self.take_match(len, spelling.as_deref_mut());
                spelling.iter_mut().for_each(|spelling| spelling.push(b' '));
                continue;
            }
            is_right = false;
            if has_own_line && index > 0 && self.at_line_start {
                break;
            }
            if has_own_line
                && let Some(len) =
                    self.short_line(1 + tokens.clone().take(KEPT).count() + MAX_EXTRA_TOKENS)
            {
                self.take(len);
                break;
            }
            self.take_while(|byte| !rules.is_space(byte))?;
        }
        if let Some(last) = spelling.and_then(|spelling| spelling.last_mut()) {
            *last = b'\n';
        }
        Ok(is_right)
    }

    /// The length of the next token, if it is as good as `expected`.
    #[inline]
    fn len_of_match(&mut self, expected: &[u8]) -> Result<Option<usize>> {
        let (rules, view) = (self.rules, self.view_of(expected.len())?);
        let (found, after) = view.split_at(expected.len().min(view.len()));
        if rules.same_text(found, expected) && after.first().is_none_or(|byte| rules.is_space(byte))
        {
            return Ok(Some(expected.len()));
        }
        if rules.tolerance.is_none() {
            return Ok(None);
        }
        let len = self.len_until(|byte| rules.is_space(byte), MAX_WRONG_TOKEN_LEN)?;
        Ok((len <= MAX_WRONG_TOKEN_LEN
            && rules.same_token(expected, &self.buffer[self.start..][..len]))
        .then_some(len))
    }

    fn take_match(&mut self, len: usize, spelling: Option<&mut Vec<u8>>) {
        if let Some(spelling) = spelling {
            spelling.extend_from_slice(&self.buffer[self.start..][..len]);
        }
        self.room += len;
        self.take(len);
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

    pub(super) fn tally(&self, text: &[u8]) -> Tally {
        let hashes =
            self.rules.tokens(text).map(|token| Tally(FixedState::default().hash_one(token)));
        // Where spacing is compared, the order is seldom what is wrong.
        hashes.fold(
            Tally(if self.rules.exact_spacing { FixedState::default().hash_one(text) } else { 0 }),
            Tally::and,
        )
    }

    /// Of the answer that was read last.
    pub(super) fn tally_of_last(&self) -> Tally {
        self.tally(&self.taken)
    }

    /// The `expected` answer and the one that was read last, quoted where they differ.
    pub(super) fn contrast_with(&self, expected: &[u8]) -> String {
        // The line end is worth showing only where it is compared.
        let expected =
            if self.taken.ends_with(b"\n") { expected } else { expected.trim_ascii_end() };
        let significant = |text: &[u8]| match self.rules.exact_spacing {
            true => text.into(),
            false => self.rules.tokens(text).collect::<Vec<_>>().join(&b' '),
        };
        let texts = [expected, &self.taken].map(significant);
        let [expected, received] =
            contrast(self.without_tolerated([&texts[0], &texts[1]]), self.rules.ignore_case);
        format!("expected {expected}, received {received}")
    }

    /// Both from the token after the last that differs within the tolerance and before any mistake.
    fn without_tolerated<'t>(&self, texts: [&'t [u8]; 2]) -> [&'t [u8]; 2] {
        let [expected, received] = texts.map(|text| text.split(|byte| self.rules.is_space(byte)));
        let (mut ends, mut starts) = ([0; 2], [0; 2]);
        for (expected, received) in
            expected.zip(received).take_while(|(a, b)| self.rules.same_token(a, b))
        {
            ends = [ends[0] + expected.len() + 1, ends[1] + received.len() + 1];
            if !self.rules.same_text(expected, received) {
                starts = ends;
            }
        }
        [0, 1].map(|side| texts[side].get(starts[side]..).unwrap_or_default())
    }

    /// Describes whatever follows the last answer.
    pub(super) fn surplus(&mut self) -> Result<Option<String>> {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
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

impl TokenSource for OutputReader<'_> {
    fn ahead(&mut self, len: usize) -> &[u8] {
        if let Err(error) = self.view_of(len) {
            (self.failure, self.reader) = (Some(error), None);
        }
        let view = &self.buffer[self.start..self.end];
        if self.may_be_endless
            && view.len() > MAX_SPACE_LEN
            && view.iter().all(|byte| self.rules.is_space(byte))
        {
            (self.reader, self.is_endless) = (None, true);
        } else if view.len() > MAX_WHOLE_LEN {
            self.reader = None;
        }
        view
    }

    fn advance(&mut self, len: usize) {
        self.start += len;
    }
}
