//! How far the making of a suite has got.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A part of the whole work, as a stretch of a meter.
#[derive(Clone, Copy)]
pub(crate) struct ProgressRange<'a> {
    meter: &'a AtomicU64,
    start: u64,
    len: u64,
}

impl<'a> ProgressRange<'a> {
    /// Where the meter ends.
    pub const END: u64 = 10_000;

    pub fn new(meter: &'a AtomicU64) -> Self {
        Self { meter, start: 0, len: Self::END }
    }

    /// The `parts` of it, where it has so many in `all`.
    pub(super) fn stretch(self, parts: std::ops::Range<usize>, all: usize) -> Self {
        let [start, len] =
            [parts.start, parts.len()].map(|count| self.len * count as u64 / all.max(1) as u64);
        Self { start: self.start + start, len, ..self }
    }

    pub(super) fn reach(self, done: usize, all: usize) {
        self.meter.fetch_max(self.stretch(done..all, all).start, Relaxed);
    }
}
