//! The lists and texts that break solutions.

use super::choice::ValueTarget;
use super::{Builder, Mode};
use crate::generate::conditions::{Lattice, Strategy};
use crate::generate::{MOTIFS, Profile};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ListShape {
    Random,
    /// Each item by a strategy of its own.
    Assorted,
    Equal,
    /// All equal but one.
    OneApart,
    TwoValues,
    FewValues,
    Negative,
    Lowest,
    Highest,
    /// Each item at one of the bounds.
    Extremes,
    Sorted,
    Reversed,
    NearlySorted,
    Periodic,
    Palindrome,
    /// At the bounds, and mostly at one of them, as the walls of a maze are.
    Lopsided,
    /// The simplest values, each as often as the others, but perhaps for one.
    Complete,
    /// A stretch of the list before it.
    Excerpt,
    /// Random, but for one item at the simplest value, the lowest or the highest.
    LoneZero,
    LoneExtreme,
    /// The lowest value, but for one item at the highest.
    Spike,
    /// Every value in turn, or evenly spaced ones.
    Ramp,
    /// Each item names the position of the next, all in one cycle or in short ones.
    Cycles,
    /// Runs of one value each.
    Runs,
}

use ListShape::*;

const SHAPES: [ListShape; 26] = [
    Random,
    Assorted,
    Equal,
    OneApart,
    TwoValues,
    FewValues,
    Negative,
    Lowest,
    Highest,
    Extremes,
    Sorted,
    Reversed,
    NearlySorted,
    Periodic,
    Palindrome,
    Lopsided,
    Complete,
    Complete,
    Excerpt,
    Excerpt,
    LoneZero,
    LoneExtreme,
    Spike,
    Ramp,
    Cycles,
    Runs,
];

const SHAPES_OF_MOTIFS: [ListShape; MOTIFS] = [
    Random, Ramp, Equal, LoneZero, Spike, Reversed, Cycles, Extremes, Lowest, Periodic, FewValues,
    Runs,
];

/// What the lists and texts of one case have in common.
#[derive(Default)]
pub(super) struct ListStyle {
    /// The texts share so many letters after the first, which makes them match and repeat.
    pub letters: Option<i128>,
    /// That of every row of a grid.
    row_shape: Option<ListShape>,
    /// Whether a lopsided list is mostly high, and one in how many items is not.
    tilt: (bool, usize),
    /// The last list, as far as an excerpt of it is kept.
    last_items: Vec<i64>,
    /// Whether a list has been given the case's motif.
    has_motif: bool,
}

const MAX_EXCERPT: usize = 1 << 16;

impl Builder<'_> {
    /// Whether the next list, text or graph is to have no special shape.
    pub(super) fn wants_plain(&mut self) -> bool {
        match self.mode {
            Mode::Random(options) if options.profile == Profile::Edges => false,
            Mode::Random(options) if options.profile.has_shapes() => self.style.index(2) == 0,
            _ => true,
        }
    }

    pub(super) fn motif(&self) -> Option<usize> {
        if let Mode::Random(options) = self.mode { options.motif } else { None }
    }

    pub(super) fn pick_list_style(&mut self) {
        self.list_style = ListStyle::default();
        if !self.schema.is_flat()
            && matches!(self.mode, Mode::Random(options) if options.profile.has_shapes())
        {
            self.list_style.letters =
                self.rng.pick(&[None, None, None, None, Some(1), Some(1), Some(2)]);
            let any = self.rng.pick(&SHAPES);
            self.list_style.row_shape =
                self.rng.pick(&[None, Some(any), Some(Lopsided), Some(Lopsided)]);
            self.list_style.tilt = (self.rng.index(2) == 0, self.rng.pick(&[3, 3, 4, 10]));
        }
    }

    /// Notes a finished list of a field's items.
    pub(super) fn remember(&mut self, items: &[i64]) {
        if self.list_style.tilt.1 > 0 {
            self.list_style.last_items.clear();
            self.list_style.last_items.extend(items.iter().take(MAX_EXCERPT));
        }
    }

    pub(super) fn shape(&mut self, variable: usize) -> ListShape {
        let is_text = self.schema.fields.get(variable).is_some_and(|field| field.is_text());
        if !is_text
            && matches!(self.mode, Mode::Random(options) if options.largest >> variable & 1 != 0)
        {
            return Highest;
        }
        if let Some(motif) = self.motif() {
            let is_first = !std::mem::replace(&mut self.list_style.has_motif, true);
            let is_row = self.plan.variables[variable].level > 1;
            return if is_first || is_row || self.style.index(2) == 0 {
                SHAPES_OF_MOTIFS[motif]
            } else {
                Random
            };
        }
        let row_shape =
            self.list_style.row_shape.filter(|_| self.plan.variables[variable].level > 1);
        row_shape
            .unwrap_or_else(|| if self.wants_plain() { Random } else { self.style.pick(&SHAPES) })
    }

    /// A strategy for a whole list. Those that aim at a point would only make its items equal.
    pub(super) fn spreading_strategy(&mut self) -> Strategy {
        match self.style.pick(self.theme) {
            strategy @ (Strategy::Uniform | Strategy::Length | Strategy::Small) => strategy,
            _ if matches!(self.mode, Mode::Random(options) if options.profile == Profile::Max) => {
                Strategy::Uniform
            }
            other => self.style.pick(&[other, Strategy::Uniform, Strategy::Uniform]),
        }
    }

    fn random_items(&mut self, lattice: &Lattice, len: usize) -> Vec<i64> {
        match self.spreading_strategy() {
            Strategy::Uniform => lattice.uniform_items(len, &mut self.rng, |item| item),
            strategy => {
                (0..len).map(|_| self.hit(lattice, ValueTarget::By(strategy)) as i64).collect()
            }
        }
    }

    fn assorted_items(&mut self, lattice: &Lattice, len: usize) -> Vec<i64> {
        let item = |_| {
            let strategy = self.strategy();
            self.hit(lattice, ValueTarget::By(strategy)) as i64
        };
        (0..len).map(item).collect()
    }

    fn items_among(&mut self, values: &[i64], len: usize) -> Vec<i64> {
        (0..len).map(|_| self.rng.pick(values)).collect()
    }

    /// `len` is not 0.
    pub(super) fn shaped_items(
        &mut self,
        shape: ListShape,
        lattice: &Lattice,
        len: usize,
    ) -> Vec<i64> {
        let [low, high] = [lattice.low, lattice.high].map(|end| end as i64);
        let mut items = match shape {
            Assorted => self.assorted_items(lattice, len),
            Equal | OneApart => self.assorted_items(lattice, 1).repeat(len),
            TwoValues | FewValues => {
                let count = if shape == TwoValues { 2 } else { 3 + self.rng.index(len.isqrt()) };
                let mut values = self.assorted_items(lattice, count);
                if values[0] == values[1] {
                    values[1] = lattice
                        .beside(values[0].into(), if values[0] == high { -1 } else { 1 })
                        as i64;
                }
                self.items_among(&values, len)
            }
            Negative if low < 0 => self.random_items(&lattice.within(lattice.low, -1), len),
            Lowest => vec![low; len],
            Highest => vec![high; len],
            Extremes => self.items_among(&[low, high], len),
            Lopsided => {
                let (is_high, rarity) = self.list_style.tilt;
                (0..len)
                    .map(|_| if (self.rng.index(rarity) != 0) == is_high { high } else { low })
                    .collect()
            }
            Complete => {
                let near = lattice.near_simplest(len as i128);
                let mut values: Vec<_> = (0..=near.last_rank().min(len as i128))
                    .map(|rank| near.at(rank) as i64)
                    .collect();
                let (last, any) = (values.len() - 1, self.rng.index(values.len()));
                let absent =
                    self.style.pick(&[None, Some(0), Some(last), Some(any)]).filter(|_| last > 0);
                if let Some(absent) = absent {
                    values.remove(absent);
                }
                let mut items: Vec<_> = values.into_iter().cycle().take(len).collect();
                self.rng.shuffle(&mut items);
                items
            }
            Excerpt if !self.list_style.last_items.is_empty() => {
                let earlier = &self.list_style.last_items;
                let start = self.rng.index(earlier.len().saturating_sub(len) + 1);
                earlier[start..]
                    .iter()
                    .cycle()
                    .take(len)
                    .map(|&item| lattice.snap(item.into()) as i64)
                    .collect()
            }
            Periodic => {
                let longest = self.style.pick(&[2, 4, len.isqrt(), len / 2]);
                let period = 2 + self.rng.index(longest);
                self.random_items(lattice, period).into_iter().cycle().take(len).collect()
            }
            LoneZero | LoneExtreme | Spike => self.items_with_one_apart(shape, lattice, len),
            Ramp => {
                let (last, count) = (lattice.last_rank(), len as i128);
                let step = self.style.pick(&[1, (last / count).max(1)]);
                (0..count).map(|index| lattice.at(index * step % (last + 1)) as i64).collect()
            }
            Cycles => self.successors(lattice, len),
            Runs => {
                let longest = self.style.pick(&[2, len.isqrt() + 1, len / 2 + 1]);
                let runs = self.random_items(lattice, len).into_iter();
                runs.flat_map(|item| std::iter::repeat_n(item, 1 + self.rng.index(longest)))
                    .take(len)
                    .collect()
            }
            _ => self.random_items(lattice, len),
        };
        match shape {
            OneApart => {
                let anywhere = self.rng.index(len);
                items[self.rng.pick(&[0, len - 1, anywhere])] = self.random_items(lattice, 1)[0];
            }
            Sorted | NearlySorted => items.sort_unstable(),
            Reversed => items.sort_unstable_by(|a, b| b.cmp(a)),
            Palindrome => (0..len / 2).for_each(|index| items[len - 1 - index] = items[index]),
            _ => {}
        }
        items
    }

    fn items_with_one_apart(
        &mut self,
        shape: ListShape,
        lattice: &Lattice,
        len: usize,
    ) -> Vec<i64> {
        let special = match shape {
            LoneZero => lattice.simplest(),
            LoneExtreme => self.style.pick(&[lattice.low, lattice.high]),
            _ => lattice.high,
        };
        let mut items = if shape == Spike {
            vec![lattice.simplest() as i64; len]
        } else {
            self.random_items(lattice, len)
        };
        let other = lattice.beside(special, if special == lattice.high { -1 } else { 1 });
        items
            .iter_mut()
            .filter(|item| **item == special as i64)
            .for_each(|item| *item = other as i64);
        items[self.rng.index(len)] = special as i64;
        items
    }

    fn successors(&mut self, lattice: &Lattice, len: usize) -> Vec<i64> {
        let (mut order, mut items) = (Vec::from_iter(0..len), vec![0; len]);
        if self.style.index(2) == 0 {
            self.rng.shuffle(&mut order);
        }
        for cycle in order.chunks(self.style.pick(&[2, 3, len, len])) {
            for (&position, &next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
                items[position] = lattice.at(next as i128 % (lattice.last_rank() + 1)) as i64;
            }
        }
        items
    }

    /// What has to wait until the items are distinct, since that would undo it.
    pub(super) fn finish_shape(
        &mut self,
        shape: ListShape,
        was_separated: bool,
        items: &mut [i64],
    ) {
        match shape {
            NearlySorted => {
                for _ in 0..=self.rng.index(3) {
                    items.swap(self.rng.index(items.len()), self.rng.index(items.len()));
                }
            }
            Reversed if was_separated => items.sort_unstable_by(|a, b| b.cmp(a)),
            Random | Highest if was_separated => self.rng.shuffle(items),
            _ => {}
        }
    }
}
