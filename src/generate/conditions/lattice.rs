//! The values that a variable may take at one moment, numbered in ascending order.

use super::pattern::excess;
use super::strategy::{DrawContext, Strategy};
use crate::generate::rng::Rng;

/// Never empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice<'a> {
    pub low: i128,
    pub high: i128,
    step: i128,
    /// All the values, unless they are evenly spaced.
    listed: &'a [i128],
}

impl<'a> Lattice<'a> {
    /// `stride` is a modulus and a remainder. Any `choices` are ascending, and overrule it.
    #[inline]
    pub fn new(
        low: i128,
        high: i128,
        stride: Option<[i128; 2]>,
        choices: &'a [i128],
    ) -> Option<Self> {
        if !choices.is_empty() {
            let choices = &choices[..choices.partition_point(|&choice| choice <= high)];
            let listed = &choices[choices.partition_point(|&choice| choice < low)..];
            let (&low, &high) = listed.first().zip(listed.last())?;
            let is_range = high.abs_diff(low) == listed.len() as u128 - 1;
            return Some(Self { low, high, step: 1, listed: if is_range { &[] } else { listed } });
        }
        let (low, high, step) = match stride {
            None => (low, high, 1),
            Some([modulus, remainder]) => {
                let step = modulus.saturating_abs().max(1);
                let excess = |value| excess(value, step, remainder);
                (
                    low.checked_add((step - excess(low)) % step)?,
                    high.checked_sub(excess(high))?,
                    step,
                )
            }
        };
        (low <= high).then_some(Self { low, high, step, listed: &[] })
    }

    /// The distance between neighbours, if it is always the same.
    pub fn step(&self) -> Option<i128> {
        self.listed.is_empty().then_some(self.step)
    }

    /// The number of the greatest value, or of the last that a number can reach.
    pub fn last_rank(&self) -> i128 {
        self.rank(self.high)
    }

    /// The number of the last value that is at most `value`, or else of the first.
    #[inline]
    pub fn rank(&self, value: i128) -> i128 {
        let value = value.clamp(self.low, self.high);
        match (self.listed, self.step) {
            ([], 1) => value.saturating_sub(self.low),
            ([], step) => value.saturating_sub(self.low) / step,
            (listed, _) => listed.partition_point(|&each| each <= value) as i128 - 1,
        }
    }

    #[inline]
    pub fn at(&self, rank: i128) -> i128 {
        match self.listed {
            [] => self.low + rank * self.step,
            listed => listed[rank as usize],
        }
    }

    /// The value that `value` is or comes after.
    #[inline]
    pub fn snap(&self, value: i128) -> i128 {
        match (self.listed, self.step) {
            ([], 1) => value.clamp(self.low, self.high),
            _ => self.at(self.rank(value)),
        }
    }

    /// Does to each of `items` what [`snap`](Self::snap) does, where the values fit in 64 bits.
    pub fn snap_all(&self, items: &mut [i64]) {
        let narrow = |end: i128| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let (low, high) = (narrow(self.low), narrow(self.high));
        items.iter_mut().for_each(|item| *item = (*item).clamp(low, high));
        let snap = |item: i64| self.snap(item.into()) as i64;
        match self.step() {
            Some(1) => {}
            _ if high.abs_diff(low) < items.len() as u64 => {
                let snapped: Vec<_> = (low..=high).map(snap).collect();
                items.iter_mut().for_each(|item| *item = snapped[(*item - low) as usize]);
            }
            _ => items.iter_mut().for_each(|item| *item = snap(*item)),
        }
    }

    /// The value so many `steps` after `value`, or the last one in that direction.
    pub fn beside(&self, value: i128, steps: i128) -> i128 {
        match self.listed {
            [] => self.snap(value.saturating_add(steps.saturating_mul(self.step))),
            _ => self.at(self.rank(value).saturating_add(steps).clamp(0, self.last_rank())),
        }
    }

    /// The value nearest to zero.
    pub fn simplest(&self) -> i128 {
        self.snap(0)
    }

    /// The part from about `low` to `high`, or else the value nearest to that.
    pub fn within(&self, low: i128, high: i128) -> Self {
        let (low, high) = (self.snap(low), self.snap(high.max(low)));
        let listed = match self.listed {
            [] => &[],
            listed => &listed[self.rank(low) as usize..=self.rank(high) as usize],
        };
        Self { low, high, listed, ..*self }
    }

    /// The values at most `reach` steps from the simplest.
    pub fn near_simplest(&self, reach: i128) -> Self {
        let (centre, reach) = (self.simplest(), reach.saturating_mul(self.step));
        match self.listed {
            [] => self.within(centre.saturating_sub(reach), centre.saturating_add(reach)),
            _ => *self,
        }
    }

    /// For values that fit in 64 bits, and that `narrow` keeps whole.
    #[inline]
    pub fn uniform_items<T: Copy + Default>(
        &self,
        len: usize,
        rng: &mut Rng,
        narrow: impl Fn(i64) -> T,
    ) -> Vec<T> {
        let Ok(count @ ..=0xf_ffff) = usize::try_from(self.last_rank() + 1) else {
            return (0..len)
                .map(|_| narrow(self.at(rng.between(0, self.last_rank())) as i64))
                .collect();
        };
        let (mut items, low) = (vec![T::default(); len], self.low as i64);
        match (self.listed, self.step) {
            ([], 1) => rng.fill_below(count, &mut items, |rank| narrow(low + rank as i64)),
            _ => rng.fill_below(count, &mut items, |rank| narrow(self.at(rank as i128) as i64)),
        }
        items
    }

    /// `earlier` values and `constants` are there for the strategies that look at them.
    #[inline]
    pub fn draw(
        &self,
        strategy: Strategy,
        earlier: &[[i128; 1]],
        constants: &[i128],
        rng: &mut Rng,
    ) -> i128 {
        let context = |low, high| DrawContext { low, high, earlier, row: 0, constants };
        match (self.listed, self.step, strategy) {
            ([], 1, _) => context(self.low, self.high).draw(strategy, rng),
            (_, _, Strategy::Uniform | Strategy::Bottom | Strategy::Top) | ([_, ..], ..) => {
                self.at(context(0, self.last_rank()).draw(strategy, rng))
            }
            (_, _, Strategy::Small) => self.near_simplest(4).draw(Strategy::Uniform, &[], &[], rng),
            _ => self.snap(context(self.low, self.high).draw(strategy, rng)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn it_numbers_the_values_that_a_filter_would_leave() {
        let random = &mut Random::new(0);
        for _ in 0..5000 {
            let mut small = || random.below(41) as i128 - 20;
            let (low, high, remainder, probe) = (small(), small(), small(), small());
            let modulus = random.pick(&[1, 2, -3, 7]);
            let choices = random.pick(&[&[][..], &[-9, -1, 0, 4, 18], &[3, 4, 5]]);
            let is_allowed = |value: &i128| match choices {
                [] => (value - remainder) % modulus == 0,
                _ => choices.contains(value),
            };
            let values: Vec<_> = (low..=high).filter(is_allowed).collect();
            let Some(lattice) = Lattice::new(low, high, Some([modulus, remainder]), choices) else {
                assert_eq!(values, []);
                continue;
            };
            assert_eq!(Vec::from_iter((0..=lattice.last_rank()).map(|it| lattice.at(it))), values);
            let below = values.iter().rfind(|&&value| value <= probe);
            assert_eq!(lattice.snap(probe), *below.unwrap_or(&values[0]));
            let mut items = Vec::from_iter((-25..=25).step_by(1 + random.below(20)));
            let each = Vec::from_iter(items.iter().map(|&it| lattice.snap(i128::from(it)) as i64));
            lattice.snap_all(&mut items);
            assert_eq!(items, each);
        }
    }
}
