//! A script's input, which can be read again from its start while that is affordable.

use std::io::BufRead;

use crate::arch::Cpu;
use crate::error::{Error, ErrorKind, Result};
use crate::input::{Feed, ReadStatus, decode};
use crate::os::Mapping;
use crate::parse::NumberLines;
use crate::schema::Style;

pub(super) const BLOCK_LEN: usize = 256 << 10;
/// Of a stream, so many bytes that have been read are kept.
const MAX_KEPT: usize = 16 << 20;

pub(super) struct ReplayedInput<'a> {
    /// `None` once decoding has failed.
    feed: Option<Feed<'a>>,
    is_decoded: bool,
    pub is_regular: bool,
    /// All of it, if that is in memory. Otherwise the bytes are `kept`.
    whole: Option<&'a [u8]>,
    kept: Vec<u8>,
    has_ended: bool,
    /// Of the next byte, in either.
    position: usize,
    /// How many bytes of `whole` the feed has been told are done with.
    passed: usize,
    /// How many bytes came before those that are kept.
    forgotten: u64,
    lines: u64,
    numbers: NumberLines,
}

impl<'a> ReplayedInput<'a> {
    /// Nothing is read until the script asks, since it may never.
    pub fn new(feed: Feed<'a>, cpu: Cpu) -> Self {
        Self {
            is_regular: feed.is_regular(),
            feed: Some(feed),
            is_decoded: Default::default(),
            whole: Default::default(),
            kept: Default::default(),
            has_ended: Default::default(),
            position: Default::default(),
            passed: Default::default(),
            forgotten: Default::default(),
            lines: Default::default(),
            numbers: NumberLines::new(cpu),
        }
    }

    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.whole.unwrap_or(&self.kept)[self.position..]
    }

    /// The numbers of the next line and its length, if it has arrived and holds nothing else.
    #[inline]
    pub fn numbers_ahead(&mut self) -> Option<(&[i64], usize)> {
        self.numbers.line_at(self.whole.unwrap_or(&self.kept), self.position)
    }

    /// What the unread bytes lie in, if they are mapped.
    pub fn mapping(&self) -> Option<&'a Mapping> {
        self.feed.as_ref()?.mapping().filter(|_| self.whole.is_some())
    }

    #[inline]
    pub fn take(&mut self, len: usize, lines: usize) {
        (self.position, self.lines) = (self.position + len, self.lines + lines as u64);
        if self.whole.is_some() && self.position >= self.passed + BLOCK_LEN {
            self.pass();
        }
    }

    /// Lets the feed count and release what has been read.
    fn pass(&mut self) {
        let len = self.position.saturating_sub(self.passed);
        self.feed.iter_mut().for_each(|feed| feed.consume(len));
        self.passed += len;
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn lines(&self) -> u64 {
        self.lines
    }

    pub fn bytes_taken(&self) -> u64 {
        self.forgotten + self.position as u64
    }

    pub fn is_whole(&self) -> bool {
        self.forgotten == 0
    }

    /// Whether the next [`poll`](Self::poll) drops what has been read.
    pub fn is_forgetful(&self) -> bool {
        self.position > MAX_KEPT || !self.is_whole()
    }

    /// Only while it [is whole](Self::is_whole).
    pub fn rewind(&mut self) {
        (self.position, self.lines) = (0, 0);
        self.numbers.forget();
    }

    /// Waits a moment for more bytes, and returns whether they or the end have come.
    pub fn poll(&mut self) -> Result<bool> {
        self.numbers.forget();
        if self.is_forgetful() {
            self.kept.drain(..self.position);
            self.forgotten += std::mem::take(&mut self.position) as u64;
        }
        let Some(feed) = &mut self.feed else { return Ok(true) };
        let status = if feed.available().is_empty() { feed.read_more()? } else { ReadStatus::More };
        if status != ReadStatus::End && feed.available().is_empty() {
            return Ok(false);
        } else if !std::mem::replace(&mut self.is_decoded, true) {
            self.feed =
                self.feed.take().map(|feed| decode(feed, Style::Lenient, BLOCK_LEN)).transpose()?;
            let rest = |feed: &Feed<'a>| {
                feed.whole().map(|all| &all[all.len() - feed.available().len()..])
            };
            self.whole = self.feed.as_ref().and_then(rest);
            self.has_ended = self.whole.is_some();
            return Ok(self.has_ended);
        }
        let len = feed.available().len();
        self.kept
            .try_reserve(len)
            .map_err(|_| Error::new(ErrorKind::Io, "the system has no more memory"))?;
        self.kept.extend_from_slice(feed.available());
        feed.consume(len);
        self.has_ended = status == ReadStatus::End;
        Ok(true)
    }

    /// Returns how many bytes the script has read.
    pub fn finish(&mut self) -> u64 {
        if self.whole.is_some() {
            self.pass();
        }
        self.bytes_taken()
    }
}
