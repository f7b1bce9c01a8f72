//! Questions about the bytes that follow others, for all 64 of a step at once.
//!
//! Each keeps what one step passes on to the next.

#[derive(Clone, Default)]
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

/// Adding a bit to a run of ones carries it to the run's end.
#[derive(Clone, Default)]
pub(super) struct Skip {
    carry: bool,
}

impl Skip {
    /// As if the byte before the first step were one of the marks of [`beyond`](Self::beyond).
    pub const AFTER_MARK: Self = Self { carry: true };

    /// For each of `starts`, the first byte from there on that is not among `skipped`.
    #[inline(always)]
    pub fn past(&mut self, starts: u64, skipped: u64) -> u64 {
        (self.add(starts & skipped, skipped) | starts) & !skipped
    }

    /// The bytes that [`past`](Self::past) goes over.
    #[inline(always)]
    pub fn run(&mut self, starts: u64, skipped: u64) -> u64 {
        (!self.add(starts & skipped, skipped) | starts) & skipped
    }

    /// Both, from the byte after each of `marks`, none of which is among `skipped`.
    #[inline(always)]
    pub fn beyond(&mut self, marks: u64, skipped: u64) -> Crossing {
        let sum = self.add(marks << 1, skipped);
        self.carry |= marks >> 63 != 0;
        Crossing { run: !sum & skipped, landings: sum & !skipped }
    }

    #[inline(always)]
    fn add(&mut self, a: u64, b: u64) -> u64 {
        let sum;
        (sum, self.carry) = a.carrying_add(b, self.carry);
        sum
    }
}

pub(super) struct Crossing {
    pub run: u64,
    pub landings: u64,
}
