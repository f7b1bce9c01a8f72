//! The source of a pass, and how long its blocks are.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::threads::Supply;
use super::worker::Parcel;
use crate::engine::MAX_ANSWER_BYTES;
use crate::error::Result;
use crate::input::{Block, Cutter, Feed, ReadStatus};
use crate::parse::{Cursor, Cut};

/// A block that may be slow is at most this part of all that came before it.
const SHARES: usize = 64;

pub(crate) struct BlockLen {
    longest: usize,
    /// Whether blocks start at one case, so that a few slow ones are spread over the threads.
    starts_small: bool,
    /// To judge by the last block, the answers to this many bytes fill half a sheet.
    answerable: AtomicUsize,
}

impl BlockLen {
    pub fn new(longest: usize, starts_small: bool) -> Self {
        Self { longest, starts_small, answerable: AtomicUsize::new(usize::MAX) }
    }

    /// Notes that a block has `taken` so many bytes and `written` so many. What does not fit on a
    /// parcel's sheet is left to one thread.
    pub fn heed(&self, taken: usize, written: usize) {
        if self.starts_small {
            self.answerable
                .store(taken.saturating_mul(MAX_ANSWER_BYTES / 2) / written.max(1), Relaxed);
        }
    }

    /// That of the block which follows so many `bytes`.
    pub fn after(&self, bytes: usize) -> usize {
        let share = if self.starts_small { bytes / SHARES } else { usize::MAX };
        share.min(self.answerable.load(Relaxed)).clamp(1, self.longest)
    }
}

pub(super) struct Blocks<'a, 'f> {
    /// These two are given only if the cutter counts.
    pub count: Option<u64>,
    pub max_cases: Option<u64>,
    feed: Feed<'f>,
    cutter: Cutter<'a>,
    block_len: &'a BlockLen,
    /// In the blocks so far.
    bytes: usize,
    cases: u64,
    ended: bool,
}

impl<'a, 'f> Blocks<'a, 'f> {
    pub fn new(feed: Feed<'f>, cutter: Cutter<'a>, block_len: &'a BlockLen) -> Self {
        Self {
            count: None,
            max_cases: None,
            feed,
            cutter,
            block_len,
            bytes: 0,
            cases: 0,
            ended: false,
        }
    }

    /// Never inlined, so that a profile shows what only one thread can do.
    #[inline(never)]
    pub fn supply(&mut self, parcel: &mut Parcel<'f>) -> Result<Supply> {
        self.cutter.block_len = self.block_len.after(self.bytes);
        let unread = self
            .cutter
            .takes_any_line()
            .then(|| self.feed.take_unread_lines(self.cutter.block_len, &mut parcel.block));
        let cut = match unread.flatten() {
            Some(len) => self.cutter.cut_unseen(len),
            None => match self.take_next(&mut parcel.block)? {
                Ok(cut) => cut,
                Err(lack) => return Ok(lack),
            },
        };
        let left = |cases: u64| cases.saturating_sub(self.cases);
        parcel.start = Cursor { promised: self.count.map_or(0, left), ..Cursor::default() };
        (parcel.cases_before, parcel.due) = (self.cases, self.max_cases.map_or(u64::MAX, left));
        (self.bytes, self.cases) = (self.bytes.saturating_add(cut.len), self.cases + cut.cases);
        Ok(Supply::Filled(cut.len))
    }

    /// Reads until a block can be cut, or says why there is none.
    fn take_next(&mut self, block: &mut Block<'f>) -> Result<Result<Cut, Supply>> {
        let cut = loop {
            match (self.cutter.cut(self.feed.available()), self.feed.available().len()) {
                (Some(cut), _) => break cut,
                (None, 0) if self.ended => return Ok(Err(Supply::End)),
                (None, len) if self.ended => break self.cutter.cut_unseen(len),
                (None, _) => match self.feed.read_more()? {
                    ReadStatus::Idle => return Ok(Err(Supply::Idle)),
                    flow => self.ended = flow == ReadStatus::End,
                },
            }
        };
        self.feed.take(cut.len, block);
        Ok(Ok(cut))
    }
}
