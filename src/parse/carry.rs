//! Questions about the bytes that follow others, for many bytes at once.
//!
//! Each keeps what one mask passes on to the next.

use std::ops::{BitAnd, BitOr, Not};

/// A bit for each byte, the first lowest. Both operations take a carry and give one.
pub(super) trait ByteMask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    fn shift(self, carry: bool) -> (Self, bool);
    fn add(self, other: Self, carry: bool) -> (Self, bool);
}

impl ByteMask for u64 {
    #[inline(always)]
    fn shift(self, carry: bool) -> (Self, bool) {
        (self << 1 | Self::from(carry), self >> 63 != 0)
    }

    #[inline(always)]
    fn add(self, other: Self, carry: bool) -> (Self, bool) {
        self.carrying_add(other, carry)
    }
}

#[derive(Default)]
pub(super) struct Shift {
    carry: bool,
}

impl Shift {
    /// With `is_marked`, as if the byte before the first were marked.
    pub fn after(is_marked: bool) -> Self {
        Self { carry: is_marked }
    }

    /// The byte after each of `marks`.
    #[inline(always)]
    pub fn next<M: ByteMask>(&mut self, marks: M) -> M {
        let shifted;
        (shifted, self.carry) = marks.shift(self.carry);
        shifted
    }
}

/// Adding a bit to a run of ones carries it to the run's end.
#[derive(Default)]
pub(super) struct Skip {
    carry: bool,
}

impl Skip {
    /// As if the byte before the first were one of the marks of [`beyond`](Self::beyond).
    pub const AFTER_MARK: Self = Self { carry: true };

    /// For each of `starts`, the first byte from there on that is not among `skipped`.
    #[inline(always)]
    pub fn past<M: ByteMask>(&mut self, starts: M, skipped: M) -> M {
        (self.add(starts & skipped, skipped) | starts) & !skipped
    }

    /// The bytes that [`past`](Self::past) goes over.
    #[inline(always)]
    pub fn run<M: ByteMask>(&mut self, starts: M, skipped: M) -> M {
        (!self.add(starts & skipped, skipped) | starts) & skipped
    }

    /// Both, from the byte after each of `marks`, none of which is among `skipped`.
    #[inline(always)]
    pub fn beyond<M: ByteMask>(&mut self, marks: M, skipped: M) -> Crossing<M> {
        // A mark added to itself carries to the next byte, and keeps any carry that reaches it.
        let sum = self.add(marks, marks | skipped);
        Crossing { run: !sum & skipped, landings: sum & !skipped }
    }

    #[inline(always)]
    fn add<M: ByteMask>(&mut self, a: M, b: M) -> M {
        let sum;
        (sum, self.carry) = a.add(b, self.carry);
        sum
    }
}

pub(super) struct Crossing<M> {
    pub run: M,
    pub landings: M,
}
