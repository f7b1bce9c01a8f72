//! Questions about the bytes that follow others, for all 64 of a step at once.
//!
//! Each keeps what one step passes on to the next.

#[derive(Default)]
pub(super) struct Shift {
    carry: u64,
}

impl Shift {
    /// With `is_marked`, as if the byte before the first step were marked.
    pub fn after(is_marked: bool) -> Self {
        Self { carry: is_marked.into() }
    }

    /// The byte after each of `marks`.
    #[inline(always)]
    pub fn next(&mut self, marks: u64) -> u64 {
        marks << 1 | std::mem::replace(&mut self.carry, marks >> 63)
    }
}

#[derive(Default)]
pub(super) struct Skip {
    carry: bool,
}

impl Skip {
    /// For each of `starts`, the first byte from there on that is not among `skipped`. Adding a bit
    /// to a run of ones carries it to the run's end.
    #[inline(always)]
    pub fn past(&mut self, starts: u64, skipped: u64) -> u64 {
        self.cross(starts, skipped).1
    }

    /// The bytes that [`past`](Self::past) goes over.
    #[inline(always)]
    pub fn run(&mut self, starts: u64, skipped: u64) -> u64 {
        self.cross(starts, skipped).0
    }

    /// Both at once.
    #[inline(always)]
    pub fn cross(&mut self, starts: u64, skipped: u64) -> (u64, u64) {
        let sum;
        (sum, self.carry) = skipped.carrying_add(starts & skipped, self.carry);
        ((!sum | starts) & skipped, (sum | starts) & !skipped)
    }
}
