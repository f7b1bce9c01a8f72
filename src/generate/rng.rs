//! Random numbers that never change: seeds are stored, so this depends on no library.

/// SplitMix64, whose every place in the stream can be reached at once.
#[derive(Clone, Copy)]
pub(crate) struct Rng(u64);

const INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;
/// Each cell of a batch has this many rolls to itself.
const ROLLS_PER_CELL: u64 = 1 << 8;

/// The low and the high word of a product, from multiplications that vectors have. With `is_short`,
/// `b` has 32 bits.
#[inline(always)]
fn product_in_lanes(a: u64, b: u64, is_short: bool) -> (u64, u64) {
    const HALF: u64 = u32::MAX as u64;
    let (a_low, a_high, b_low, b_high) =
        (a & HALF, a >> 32, b & HALF, if is_short { 0 } else { b >> 32 });
    let lowest = a_low * b_low;
    let middle = a_high * b_low + (lowest >> 32);
    let other = a_low * b_high + (middle & HALF);
    (other << 32 | lowest & HALF, a_high * b_high + (middle >> 32) + (other >> 32))
}

#[inline(always)]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Rng {
    /// Neighbouring seeds and streams are unrelated.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(mix(Self(seed).next_u64().wrapping_add(stream.wrapping_mul(INCREMENT))))
    }

    /// The stream of one value, so that how much another takes makes no difference to it.
    #[inline(always)]
    pub fn for_cell(&self, cell: u64) -> Self {
        Self(self.0.wrapping_add(cell.wrapping_mul(ROLLS_PER_CELL.wrapping_mul(INCREMENT))))
    }

    #[inline(always)]
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(INCREMENT);
        mix(self.0)
    }

    /// Each of `low..=high` is equally likely.
    #[inline(always)]
    pub fn between(&mut self, low: i128, high: i128) -> i128 {
        let span = high.wrapping_sub(low).cast_unsigned();
        let offset = match u64::try_from(span.saturating_add(1)) {
            Ok(count) => self.below(count).into(),
            _ => loop {
                let bits = (u128::from(self.next_u64()) << 64 | u128::from(self.next_u64()))
                    >> span.leading_zeros();
                if bits <= span {
                    break bits;
                }
            },
        };
        low.wrapping_add_unsigned(offset)
    }

    /// The offset from `low` that [`between`](Self::between) would give for so many values, without
    /// a branch. With `is_short` they are fewer than 2^32. It also returns whether that may be
    /// wrong.
    #[inline(always)]
    pub fn guess_below(mut self, count: u64, is_short: bool) -> (u64, bool) {
        let (fraction, value) = product_in_lanes(self.next_u64(), count, is_short);
        (value, (fraction < count) | (count == 0) | is_short & (count >> 32 != 0))
    }

    /// One of `0..count`, or 0 if there is none.
    #[inline(always)]
    pub fn index(&mut self, count: usize) -> usize {
        self.below(count.max(1) as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.index(options.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.index(last + 1)));
    }

    /// Makes each of `items` from one of `0..count`, which is below 2^20.
    #[inline]
    pub fn fill_below<T>(&mut self, count: usize, items: &mut [T], item_of: impl Fn(usize) -> T) {
        /// One roll is spent on several items if they leave it at least this many bits.
        const SPARE_BITS: u32 = 24;
        let bits = count.ilog2();
        if count.is_power_of_two() && bits > 0 {
            for chunk in items.chunks_mut((64 / bits) as usize) {
                let mut roll = self.next_u64();
                for item in chunk {
                    (*item, roll) = (item_of(roll as usize & (count - 1)), roll >> bits);
                }
            }
        } else {
            for chunk in items.chunks_mut(((64 - SPARE_BITS) / (bits + 1)) as usize) {
                let mut choices = Choices(self.next_u64());
                chunk.fill_with(|| item_of(choices.below(count)));
            }
        }
    }

    /// Lemire's method, which seldom needs to divide.
    #[inline(always)]
    fn below(&mut self, count: u64) -> u64 {
        loop {
            let (fraction, value) = self.next_u64().carrying_mul(count, 0);
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return value;
            }
        }
    }
}

/// One roll, spent on several small choices.
pub(crate) struct Choices(pub u64);

impl Choices {
    #[inline(always)]
    pub fn below(&mut self, count: usize) -> usize {
        let choice;
        (self.0, choice) = self.0.carrying_mul(count as u64, 0);
        choice as usize
    }

    /// The same in a loop that is to be vectorised.
    #[inline(always)]
    pub fn below_in_lanes(&mut self, count: u32) -> usize {
        let choice;
        (self.0, choice) = product_in_lanes(self.0, count.into(), true);
        choice as usize
    }

    #[inline(always)]
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_splitmix64() {
        // The first outputs for the state 1234567.
        let mut rng = Rng(1_234_567);
        let expected =
            [6_457_827_717_110_365_317, 3_203_168_211_198_807_973, 9_817_491_932_198_370_423];
        assert_eq!(expected.map(|_| rng.next_u64()), expected);
    }

    #[test]
    fn a_cell_starts_where_the_stream_would_be_after_those_before_it() {
        let (mut cell, mut stream) = (Rng::new(7, 3).for_cell(2), Rng::new(7, 3));
        (0..2 * ROLLS_PER_CELL).for_each(|_| _ = stream.next_u64());
        assert_eq!(cell.next_u64(), stream.next_u64());
    }

    #[test]
    fn drawing_in_lanes_agrees_unless_it_has_doubts() {
        let (mut rng, mut doubts) = (Rng::new(5, 0), 0);
        for bits in (0..64).cycle().take(64_000) {
            let (count, roll) = (rng.next_u64() >> bits, rng.next_u64());
            let (offset, has_doubts) = rng.guess_below(count, bits > 30);
            assert!(has_doubts || rng.between(0, i128::from(count) - 1) == offset.into());
            doubts += usize::from(has_doubts);
            let [mut plain, mut in_lanes] = [Choices(roll), Choices(roll)];
            assert_eq!(plain.below(count as u32 as usize), in_lanes.below_in_lanes(count as u32));
            assert_eq!(plain.0, in_lanes.0);
        }
        assert!(doubts < 4000, "{doubts}");
    }

    #[test]
    fn each_part_of_a_range_is_about_as_likely() {
        let mut rng = Rng::new(1, 0);
        for (low, high) in [(-3, 0), (0, 3 << 62), (i128::MIN, i128::MAX), (1 << 70, 7 << 70)] {
            let (quarter, mut counts) = (high.abs_diff(low) / 4 + 1, [0; 4]);
            for _ in 0..4000 {
                let value = rng.between(low, high);
                assert!((low..=high).contains(&value));
                counts[(value.abs_diff(low) / quarter) as usize] += 1;
            }
            assert!(counts.iter().all(|count| (900..1100).contains(count)), "{low}: {counts:?}");
        }
    }
}
