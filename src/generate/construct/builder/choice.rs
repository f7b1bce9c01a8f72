//! Gives one variable a value that passes its test.

use super::{Builder, Mode};
use crate::generate::conditions::{Lattice, Strategy};
use crate::schema::Field;

/// After a value has failed, so many more are drawn as it was, and then so many in any way.
const LIKE_TRIES: usize = 6;
const OTHER_TRIES: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum ValueTarget {
    By(Strategy),
    Near(i128),
    /// So many steps below the largest.
    Largest(i128),
}

impl<'b> Builder<'b> {
    /// The values that `variable` may have now, and those of them that are within reach.
    #[inline]
    pub(super) fn lattices(&mut self, variable: usize) -> Option<[Lattice<'b>; 2]> {
        let Some(all) = self.values.lattice(variable) else {
            self.stuck = variable;
            return None;
        };
        let reach = match self.mode {
            Mode::Random(options) if options.sizes >> variable & 1 != 0 => options.reach.len,
            Mode::Random(options)
                if self.schema.fields.get(variable).is_some_and(Field::is_text) =>
            {
                self.list_style
                    .letters
                    .map_or(options.reach.value, |letters| letters.min(options.reach.value))
            }
            Mode::Random(options) => options.reach.value,
            _ => i128::MAX,
        };
        Some([all, if reach == i128::MAX { all } else { all.near_simplest(reach) }])
    }

    #[inline]
    pub(super) fn work_of_choice(&self, variable: usize) -> usize {
        1 + self.plan.draw_order.cost(variable) / 8
    }

    #[inline]
    pub(super) fn choose(&mut self, variable: usize, aim: ValueTarget) -> Option<i128> {
        self.work += self.work_of_choice(variable);
        let [all, near] = self.lattices(variable)?;
        let value = match (self.mode, aim) {
            (Mode::Listing, _) => all.at(self.odometer.next(all.last_rank(), &mut self.rng)),
            (_, ValueTarget::Near(value)) => all.snap(value),
            _ => self.hit(&near, aim),
        };
        if self.values.try_value(variable, value) {
            return Some(value);
        }
        self.stuck = variable;
        let has_others = all.low < all.high && !matches!(self.mode, Mode::Listing);
        let other = has_others.then(|| self.choose_again(variable, [all, near], aim, value))??;
        self.values.set(variable, other);
        Some(other)
    }

    #[inline]
    pub(super) fn hit(&mut self, lattice: &Lattice, aim: ValueTarget) -> i128 {
        match aim {
            ValueTarget::By(strategy) => {
                lattice.draw(strategy, &self.earlier, &self.plan.constants, &mut self.rng)
            }
            ValueTarget::Near(value) => lattice.snap(value),
            ValueTarget::Largest(0) => lattice.high,
            ValueTarget::Largest(steps) => {
                lattice.beside(lattice.high, -(steps % lattice.last_rank().saturating_add(1)))
            }
        }
    }

    fn passes(&mut self, variable: usize, value: i128) -> bool {
        self.work += self.work_of_choice(variable);
        self.values.try_value(variable, value)
    }

    #[cold]
    fn choose_again(
        &mut self,
        variable: usize,
        [all, near]: [Lattice; 2],
        aim: ValueTarget,
        failed: i128,
    ) -> Option<i128> {
        let like = (1..=LIKE_TRIES as i128).find_map(|attempt| {
            let value = match aim {
                ValueTarget::By(_) => self.hit(&near, aim),
                _ => all.beside(
                    failed,
                    if attempt % 2 == 1 { -(attempt + 1) / 2 } else { attempt / 2 },
                ),
            };
            self.passes(variable, value).then_some(value)
        });
        if like.is_some() {
            return like;
        }
        // Many a test, such as `n * n + n <= 10**6`, is a bound in disguise.
        let below = self.last_passing(variable, all.within(all.low, failed));
        let within_bound = below.and_then(|top| {
            let value = self.hit(&near.within(near.low, top), aim);
            self.passes(variable, value).then_some(value)
        });
        let wants_most = matches!(aim, ValueTarget::Largest(_));
        if within_bound.is_some() && !wants_most {
            return within_bound;
        }
        let mut others = (0..OTHER_TRIES).filter_map(|attempt| {
            let (lattice, strategy) =
                (if 2 * attempt < OTHER_TRIES { near } else { all }, self.rng.pick(&Strategy::ALL));
            let value = self.hit(&lattice, ValueTarget::By(strategy));
            self.passes(variable, value).then_some(value)
        });
        if wants_most {
            others.chain(within_bound).max().or(below)
        } else {
            others.next().or(below)
        }
    }

    /// One that passes just before one that fails, if the least passes; the greatest has failed.
    fn last_passing(&mut self, variable: usize, lattice: Lattice) -> Option<i128> {
        if !self.passes(variable, lattice.low) {
            return None;
        }
        let [mut passing, mut failing] = [0, lattice.last_rank()];
        while failing - passing > 1 {
            let middle = passing.midpoint(failing);
            *if self.passes(variable, lattice.at(middle)) { &mut passing } else { &mut failing } =
                middle;
        }
        Some(lattice.at(passing))
    }
}
