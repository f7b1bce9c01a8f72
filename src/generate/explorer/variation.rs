//! Small random changes to a case. The result is only a model for the case generator.

use crate::engine::lanes::Range;
use crate::generate::construct::CaseSpace;
use crate::generate::edits::{items_of, numbers_in, with_items};
use crate::generate::rng::Rng;
use crate::schema::{Case, Datum};

/// A size changes by at most so much at once.
const MAX_RESIZE: usize = 4;
/// The numbers of a new row are within two to this power of an old row's.
const MAX_SHIFT_BITS: usize = 4;

pub(super) struct Variation<'a> {
    pub case: Case,
    /// Another valid case to borrow from.
    pub donor: &'a [Datum],
    /// For each field, of its numbers.
    pub ranges: &'a [Range],
    pub rng: &'a mut Rng,
    /// Where lists lose the items that they have too many.
    pub gap: usize,
}

impl Variation<'_> {
    pub fn change(&mut self, space: &CaseSpace) {
        let field = self.rng.index(self.case.len());
        match self.case[field] {
            Datum::Number(size) if space.is_size(field) => self.resize(field, size),
            Datum::Number(bound) if space.is_item_bound(field) => {
                self.case[field] =
                    Datum::Number(bound.saturating_add(self.rng.pick(&[-2, -1, 1, 2, 5])));
            }
            Datum::Number(value) => self.case[field] = Datum::Number(self.near(field, value)),
            _ if self.rng.index(12) == 0 => self.case[field] = self.donor[field].clone(),
            _ if self.rng.index(4) == 0 => self.move_rows(self.case[field].len()),
            _ => self.change_within(field),
        }
    }

    /// A value for `field` in place of `value`.
    fn near(&mut self, field: usize, value: i128) -> i128 {
        let Range { low, high } = self.ranges[field];
        let sign = self.rng.pick(&[1, -1]);
        match self.rng.index(10) {
            0..=2 => value.saturating_add(sign),
            3..=4 => {
                let bits =
                    self.rng.index(high.abs_diff(low).clamp(1, 1 << 126).ilog2() as usize + 1);
                value.saturating_add(sign * self.rng.between(1 << bits >> 1, 1 << bits))
            }
            5..=6 => {
                let lone = self.case.iter().filter_map(Datum::number);
                let others: Vec<_> = lone
                    .chain(numbers_in(&self.case).into_iter().map(i128::from))
                    .chain([value])
                    .collect();
                self.rng.pick(&others).saturating_add(sign * self.rng.pick(&[0, 0, 1]))
            }
            7 => self.rng.pick(&[
                value / 2,
                value.saturating_mul(2),
                value.saturating_neg(),
                value.saturating_add(2 * sign),
            ]),
            8 => self.rng.pick(&[low, high, 0]),
            _ => self.rng.between(low, high),
        }
        .clamp(low, high)
    }

    fn resize(&mut self, field: usize, size: i128) {
        let (step, len) = (1 + self.rng.index(MAX_RESIZE) * self.rng.index(2), len_of(size));
        self.gap = self.rng.index(len + 1);
        if self.rng.index(2) == 0 {
            self.case[field] = Datum::Number(size - step as i128);
            return;
        }
        self.copy_rows(field, size, step);
    }

    /// Puts `count` copies of rows at the gap, in the lists whose `size` is that `field`.
    fn copy_rows(&mut self, field: usize, size: i128, count: usize) {
        self.case[field] = Datum::Number(size + count as i128);
        let len = len_of(size);
        let (from, to) = (self.rng.index(len.max(1)), self.gap);
        self.for_lists_of(len, &|positions| {
            drop(positions.splice(to..to, (from..from + count).map(|at| at % len)))
        });
    }

    /// Adds a row near one that is there. Its numbers move by only two amounts between them, so an
    /// interval or a rectangle often keeps its size.
    pub fn add_row(&mut self, space: &CaseSpace) {
        let sizes = (0..self.case.len()).filter(|&field| space.is_size(field));
        let sizes: Vec<_> =
            sizes.filter_map(|field| Some((field, self.case[field].number()?))).collect();
        if sizes.is_empty() {
            return self.change(space);
        }
        let (field, size) = self.rng.pick(&sizes);
        self.gap = self.rng.index(len_of(size) + 1);
        self.copy_rows(field, size, 1);
        let [a, b] = [(); 2].map(|()| {
            let most = 1 << self.rng.index(MAX_SHIFT_BITS + 1);
            self.rng.between(-most, most) as i64
        });
        for list in &mut self.case {
            if let Datum::Numbers(items) = list
                && items.len() == len_of(size) + 1
            {
                items[self.gap] = items[self.gap].saturating_add(self.rng.pick(&[0, a, b]));
            }
        }
    }

    /// Swaps two rows, or copies one over another, in all lists of that `len`.
    fn move_rows(&mut self, len: usize) {
        let ([a, b], kind) = ([(); 2].map(|()| self.rng.index(len.max(1))), self.rng.index(4));
        self.for_lists_of(len, &|positions| match kind {
            0 => positions.swap(a, b),
            1 => positions[a.min(b)..=a.max(b)].reverse(),
            2 => positions[a.min(b)..=a.max(b)].rotate_left(1),
            _ => positions[a] = b,
        });
    }

    /// `rearrange` is given the positions of the items, and leaves those of the new ones.
    fn for_lists_of(&mut self, len: usize, rearrange: &dyn Fn(&mut Vec<usize>)) {
        if len == 0 {
            return;
        }
        let mut positions = Vec::from_iter(0..len);
        rearrange(&mut positions);
        for list in self.case.iter_mut().filter(|list| list.len() == len) {
            *list = match &*list {
                Datum::List(rows) => {
                    Datum::List(positions.iter().map(|&at| rows[at].clone()).collect())
                }
                leaf => {
                    let items = items_of(leaf);
                    with_items(leaf, positions.iter().map(|&at| items[at]).collect())
                }
            };
        }
    }

    fn change_within(&mut self, field: usize) {
        let source = if self.rng.index(3) == 0 { &self.donor[field] } else { &self.case[field] };
        let source =
            leaf_of(&mut source.clone(), self.rng).map_or(Vec::new(), |leaf| items_of(leaf));
        let mut whole = self.case[field].clone();
        if let Some(leaf) = leaf_of(&mut whole, self.rng) {
            let mut items = items_of(leaf);
            self.change_items(field, &mut items, &source, matches!(leaf, Datum::Text(_)));
            *leaf = with_items(leaf, items);
        }
        self.case[field] = whole;
    }

    /// The `source` is a list of the same field.
    fn change_items(&mut self, field: usize, items: &mut Vec<i64>, source: &[i64], is_text: bool) {
        let (at, from) = (self.rng.index(items.len().max(1)), self.rng.index(source.len().max(1)));
        let (Some(&old), Some(&other)) = (items.get(at), source.get(from)) else {
            return items.extend(source.get(from));
        };
        let end = at + 1 + self.rng.index(items.len() - at);
        match self.rng.index(12) {
            0..=1 => items[at] = other,
            2 => items[at..end].fill(other),
            3 => {
                items[at..end].iter_mut().zip(&source[from..]).for_each(|(item, &new)| *item = new)
            }
            4 => items[at..end].sort_unstable(),
            5 => items.swap(at, end - 1),
            6 if self.rng.index(2) == 0 => _ = items.remove(at),
            6 => items.insert(at, other),
            7..=8 if is_text => drop(
                items.splice(word_at(items, at), source[word_at(source, from)].iter().copied()),
            ),
            7 => {
                let shift = self.near(field, old.into()).saturating_sub(old.into()) as i64;
                items[at..end].iter_mut().for_each(|item| *item = item.saturating_add(shift));
            }
            _ => items[at] = self.near(field, old.into()) as i64,
        }
    }
}

fn len_of(size: i128) -> usize {
    size.clamp(0, 1 << 30) as usize
}

/// Any list of numbers or text within `datum`.
fn leaf_of<'d>(datum: &'d mut Datum, rng: &mut Rng) -> Option<&'d mut Datum> {
    match datum {
        Datum::Number(_) => None,
        Datum::List(items) => {
            let index = rng.index(items.len().max(1));
            leaf_of(items.get_mut(index)?, rng)
        }
        leaf => Some(leaf),
    }
}

/// The positions between the spaces around `at`.
fn word_at(codes: &[i64], at: usize) -> std::ops::Range<usize> {
    let is_space = |&code: &i64| code == i64::from(b' ');
    let start = codes[..at].iter().rposition(is_space).map_or(0, |space| space + 1);
    start..codes[at..].iter().position(is_space).map_or(codes.len(), |len| at + len)
}
