//! A bit for each byte of a batch of steps. The compiler makes vector instructions of its loops.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

use super::carry::ByteMask;
use crate::arch::index::STEP;

/// With fewer steps, the compiler unrolls the loops first and then handles many words one by one.
pub(super) const BATCH: usize = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct BatchMask(pub [u64; BATCH]);

impl Default for BatchMask {
    fn default() -> Self {
        Self([0; BATCH])
    }
}

impl BatchMask {
    /// What `mark` makes of each of the first `steps`.
    #[inline(always)]
    pub fn of(steps: &[[u8; STEP]], mark: impl Fn(&[u8; STEP]) -> u64) -> Self {
        let mut words = [0; BATCH];
        for (word, step) in words.iter_mut().zip(steps) {
            *word = mark(step);
        }
        Self(words)
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) != 0
    }

    /// The bytes up to which an odd number are marked, counting `is_odd` before the first.
    #[inline(always)]
    pub fn parities(mut self, is_odd: &mut bool) -> Self {
        for word in &mut self.0 {
            *word = [1, 2, 4, 8, 16, 32].iter().fold(*word, |bits, shift| bits ^ bits << shift);
        }
        let mut flip = u64::from(*is_odd).wrapping_neg();
        for word in &mut self.0 {
            *word ^= flip;
            flip = (*word >> 63).wrapping_neg();
        }
        *is_odd = flip != 0;
        self
    }
}

/// For each step, the highest bit of the one before it.
#[inline(always)]
fn carried(words: [u64; BATCH], first: bool) -> [u64; BATCH] {
    let mut before = [u64::from(first) << 63; BATCH + 1];
    before[1..].copy_from_slice(&words);
    from_fn(|step| before[step] >> 63)
}

impl ByteMask for BatchMask {
    #[inline(always)]
    fn shift(self, carry: bool) -> (Self, bool) {
        let carries = carried(self.0, carry);
        (Self(from_fn(|step| self.0[step] << 1 | carries[step])), self.0[BATCH - 1] >> 63 != 0)
    }

    #[inline(always)]
    fn add(mut self, other: Self, carry: bool) -> (Self, bool) {
        let carry = add_to(&mut self.0, &other.0, carry);
        (self, carry)
    }
}

/// Apart, this is one chain of additions in memory. Inlined, each word would leave its vector.
#[inline(never)]
fn add_to(sums: &mut [u64; BATCH], others: &[u64; BATCH], mut carry: bool) -> bool {
    for (sums, others) in sums.as_chunks_mut::<16>().0.iter_mut().zip(others.as_chunks::<16>().0) {
        for (sum, &other) in sums.iter_mut().zip(others) {
            (*sum, carry) = sum.carrying_add(other, carry);
        }
    }
    carry
}

macro_rules! operators {
    ($($trait:ident::$method:ident),*) => {$(
        impl $trait for BatchMask {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|step| self.0[step].$method(other.0[step])))
            }
        }
    )*};
}
operators!(BitAnd::bitand, BitOr::bitor);

impl Not for BatchMask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(from_fn(|step| !self.0[step]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_batch_adds_shifts_and_counts_as_its_steps_do_in_turn() {
        let random = &mut Random::new(0);
        for _ in 0..2000 {
            let kinds = 1 + random.below(6);
            let mut word = |_| {
                let any = random.bits() as u64;
                random.pick(&[any, 0, 1, 1 << 63, u64::MAX, u64::MAX][..kinds])
            };
            let (a, b) = (BatchMask(from_fn(&mut word)), BatchMask(from_fn(&mut word)));
            let [mut added, mut shifted, mut is_odd, mut parity] = [random.one_in(2); 4];
            let (sum, shift, parities) =
                (a.add(b, added), a.shift(shifted), a.parities(&mut parity));
            for step in 0..BATCH {
                let (own_sum, own_shift);
                (own_sum, added) = a.0[step].add(b.0[step], added);
                (own_shift, shifted) = a.0[step].shift(shifted);
                assert_eq!([sum.0.0[step], shift.0.0[step]], [own_sum, own_shift]);
                for bit in 0..u64::BITS {
                    is_odd ^= a.0[step] >> bit & 1 != 0;
                    assert_eq!(parities.0[step] >> bit & 1 != 0, is_odd);
                }
            }
            assert_eq!([sum.1, shift.1, parity], [added, shifted, is_odd]);
        }
    }
}
