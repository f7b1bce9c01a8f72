//! Counts of units that the workers make ahead of the cutter, which only one thread can run.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::arch::{Cpu, on_cpu};
use crate::parse::{Boundary, count_units};

/// A piece runs from the last boundary before one multiple of this to the last before the next.
const PIECE_LEN: usize = 8 << 10;
/// A piece is not counted unless both are this near.
const SLACK: usize = 512;
const COUNT_BITS: u32 = 16;

pub(crate) struct Forecast<'a> {
    text: &'a [u8],
    boundary: Boundary,
    cpu: Cpu,
    /// How far ahead of its own block a worker counts.
    lead: usize,
    /// By number modulo the length: a piece's number, and below it its count.
    pieces: Box<[AtomicU64]>,
}

impl<'a> Forecast<'a> {
    pub fn new(text: &'a [u8], boundary: Boundary, cpu: Cpu, lead: usize) -> Self {
        let pieces = (0..2 * lead / PIECE_LEN + 1).map(|_| u64::MAX.into()).collect();
        Self { text, boundary, cpu, lead, pieces }
    }

    /// Counts as much text as `block`, a part of the whole, is long.
    pub fn count_ahead_of(&self, block: &[u8]) {
        let Range { start, end } = self.range_of(block);
        for number in (start + self.lead).div_ceil(PIECE_LEN)..(end + self.lead).div_ceil(PIECE_LEN)
        {
            if let (Some(start), Some(end)) = (self.start_of(number), self.start_of(number + 1)) {
                let entry = (number as u64) << COUNT_BITS | self.count(start..end) as u64;
                self.pieces[number % self.pieces.len()].store(entry, Relaxed);
            }
        }
    }

    /// The units in `part` of the whole, which follows a boundary, if most are counted already.
    pub fn units_in(&self, part: &[u8]) -> Option<usize> {
        let Range { start, end } = self.range_of(part);
        let numbers = (start + SLACK).div_ceil(PIECE_LEN)..end / PIECE_LEN;
        let known = |number: usize| {
            let entry = self.pieces[number % self.pieces.len()].load(Relaxed);
            (entry >> COUNT_BITS == number as u64).then_some(usize::from(entry as u16))
        };
        let inner: usize =
            numbers.clone().map(known).sum::<Option<_>>().filter(|_| !numbers.is_empty())?;
        let (first, last) = (self.start_of(numbers.start)?, self.start_of(numbers.end)?);
        Some(self.count(start..first) + inner + self.count(last..end))
    }

    fn range_of(&self, part: &[u8]) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    fn start_of(&self, piece: usize) -> Option<usize> {
        let before = self.text.get(..piece * PIECE_LEN)?;
        self.boundary.last(before, before.len().checked_sub(SLACK)?).map(|at| at + 1)
    }

    fn count(&self, range: Range<usize>) -> usize {
        on_cpu!(self.cpu, isa => count_units(isa, self.boundary, &self.text[range]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_forecast_is_what_counting_would_give() {
        let (random, cpu, mut hits) = (&mut Random::new(0), Cpu::available().next().unwrap(), 0);
        for boundary in [Boundary::LineEnd, Boundary::WhiteSpace].repeat(10) {
            let text: Vec<u8> = (0..40 * PIECE_LEN).map(|_| random.pick(b"7777  \r\n")).collect();
            let forecast = Forecast::new(&text, boundary, cpu, 8 * PIECE_LEN);
            let mut start = 0;
            while let Some(part) = text.get(start..start + 100 + random.below(4 * PIECE_LEN)) {
                let block = &part[..=boundary.last(part, 0).unwrap()];
                if let Some(units) = forecast.units_in(block) {
                    assert_eq!(units, forecast.count(start..start + block.len()));
                    hits += 1;
                }
                forecast.count_ahead_of(block);
                start += block.len();
            }
        }
        assert!(hits > 100, "only {hits} blocks were counted ahead");
    }
}
