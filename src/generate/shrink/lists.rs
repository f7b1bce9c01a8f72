//! Shortens the lists and texts of a case, and simplifies their items.

use std::ops::Range;

use super::Shrinker;
use crate::error::Result;
use crate::generate::edits::{items_of, map_items, numbers_in, part, part_mut, paths, remove};
use crate::schema::Datum;

/// So many lists of a case are changed one by one.
const MAX_LISTS: usize = 64;
/// In a list of many stretches, so many in a row may fail to go before shorter ones are tried.
/// Each that has gone allows as many more, and single items get three times as many.
const FEW_STRETCHES: usize = 40;
const MAX_MISSES: usize = 4;
/// Items are lowered one by one in a case with at most so many.
const MAX_ITEMS: usize = 40;

impl Shrinker<'_, '_> {
    /// Offers `attempt` halves of something of `len`, then quarters, and so on. It returns whether
    /// the stretch is gone.
    fn for_stretches(
        &mut self,
        len: impl Fn(&Self) -> usize,
        attempt: impl Fn(&mut Self, Range<usize>) -> Result<bool>,
    ) -> Result<()> {
        let mut width = 2 * len(self);
        while width > 1 {
            width = width.min(2 * len(self)).div_ceil(2);
            let (mut end, mut misses) = (len(self), 0);
            let mut patience = if width == 1 { 3 * MAX_MISSES } else { MAX_MISSES };
            while end > 0
                && self.least.has_time()
                && (misses < patience || len(self) <= FEW_STRETCHES)
            {
                let start = end.saturating_sub(width);
                misses = if attempt(self, start..end)? { 0 } else { misses + 1 };
                patience += if misses == 0 { MAX_MISSES } else { 0 };
                end = start.min(len(self));
            }
        }
        Ok(())
    }

    fn len_at(&self, path: &[usize]) -> usize {
        part(self.case(), path).map_or(0, Datum::len)
    }

    pub(super) fn shorten_lists(&mut self) -> Result<()> {
        let sizes: Vec<_> =
            (0..self.ranges.len()).filter(|&field| self.space.is_size(field)).collect();
        let lone: Vec<_> =
            sizes.iter().copied().filter(|&field| self.case()[field].number().is_some()).collect();
        // A graph that loses vertices and not as many edges has to be given new ones.
        let all = (lone.len() > 1).then_some(&lone[..]);
        for together in all.into_iter().chain(lone.chunks(1)) {
            let least = |this: &Self| {
                let sizes = together.iter().filter_map(|&field| this.case()[field].number());
                sizes.min().unwrap_or(0).clamp(0, 1 << 40) as usize
            };
            self.for_stretches(least, |this, gone| {
                this.try_edit(gone.start, |case| {
                    for &field in together {
                        case[field] =
                            Datum::Number(case[field].number().unwrap_or(0) - gone.len() as i128);
                    }
                })
            })?;
        }
        for path in paths(self.case(), MAX_LISTS)
            .into_iter()
            .filter(|path| self.space.has_own_len(path[0], path.len() - 1))
            .collect::<Vec<_>>()
        {
            self.for_stretches(
                |this| this.len_at(&path),
                |this, gone| {
                    this.try_edit(gone.start, |case| {
                        if let Some(list) = part_mut(case, &path) {
                            remove(list, gone.clone());
                        }
                        // A row may state its own length.
                        for (&size, &row) in sizes.iter().zip(path.get(1).into_iter().cycle()) {
                            if let Datum::Numbers(lens) = &mut case[size]
                                && let Some(len) = lens.get_mut(row)
                            {
                                *len -= gone.len() as i64;
                            }
                        }
                    })
                },
            )?;
        }
        Ok(())
    }

    /// Changes the items within the parts at all of `paths`.
    fn try_items(
        &mut self,
        paths: &[Vec<usize>],
        change: impl Fn(usize, i64) -> i64,
    ) -> Result<bool> {
        self.try_edit(usize::MAX, |case| {
            for path in paths {
                if let Some(list) = part_mut(case, path) {
                    map_items(list, &change);
                }
            }
        })
    }

    pub(super) fn simplify_items(&mut self) -> Result<()> {
        let mut lists = paths(self.case(), MAX_LISTS);
        lists.retain(|path| !self.space.is_size(path[0]));
        let has_numbers = |path: &&Vec<usize>| {
            path.len() == 1 && !numbers_in(&self.case()[path[0]..=path[0]]).is_empty()
        };
        let numeric: Vec<_> = lists.iter().filter(has_numbers).cloned().collect();
        for together in [&numeric[..]].into_iter().chain(numeric.chunks(1)) {
            self.compress(together)?;
        }
        let is_small = self.case().iter().map(Datum::count).sum::<usize>() <= MAX_ITEMS;
        for path in lists.chunks(1) {
            if self.try_items(path, |_, _| 0)? || !is_small {
                continue;
            }
            for position in 0..part(self.case(), &path[0]).map_or(0, |list| items_of(list).len()) {
                self.lower_item(path, position)?;
            }
        }
        Ok(())
    }

    /// Replaces numbers by their ranks, which keeps their order and signs, or else scales them
    /// down.
    fn compress(&mut self, lists: &[Vec<usize>]) -> Result<()> {
        let fields: Vec<_> = lists.iter().map(|path| self.case()[path[0]].clone()).collect();
        let mut values = [numbers_in(&fields), vec![0]].concat();
        values.sort_unstable();
        values.dedup();
        let rank = |value: i64| values.partition_point(|&other| other < value) as i64;
        if !self.try_items(lists, |_, item| rank(item) - rank(0))? {
            for bits in [16, 4, 1] {
                while self.try_items(lists, |_, item| item / (1 << bits))? {}
            }
        }
        Ok(())
    }

    /// Moves an item towards zero, first along with its equals.
    fn lower_item(&mut self, path: &[Vec<usize>], position: usize) -> Result<()> {
        /// Beyond this, a value is about as easy to read as the least that fails.
        const PRECISION: i64 = 8;
        let current = |this: &Self| {
            part(this.case(), &path[0]).and_then(|list| items_of(list).get(position).copied())
        };
        for with_equals in [true, false] {
            let set = |this: &mut Self, old: i64, new: i64| {
                let is_meant = |index, item| index == position || (with_equals && item == old);
                this.try_items(path, |index, item| if is_meant(index, item) { new } else { item })
            };
            let Some(mut step) = current(self) else { break };
            while let Some(old) = current(self)
                .filter(|&old| step != 0 && step.unsigned_abs() >= (old / PRECISION).unsigned_abs())
            {
                if step.unsigned_abs() > old.unsigned_abs() || !set(self, old, old - step)? {
                    step /= 2;
                }
            }
        }
        Ok(())
    }
}
