//! The least changes that make a list meet a constraint. Each keeps the order of the items' sizes,
//! and so the list's shape.

use std::collections::{HashMap, HashSet};

use crate::generate::conditions::Lattice;

pub(super) fn count_distinct(items: &[i64]) -> usize {
    let mut sorted = items.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).count()
}

/// Leaves at most `most` different values.
pub(super) fn merge_values<T: Clone + Eq + std::hash::Hash>(items: &mut [T], most: usize) {
    if most == 0 || most >= items.len() {
        return;
    }
    let (mut kept, mut numbers) = (Vec::new(), HashMap::new());
    for item in items {
        let next = numbers.len();
        let number = *numbers.entry(item.clone()).or_insert(next);
        if number == kept.len() && number < most {
            kept.push(item.clone());
        }
        *item = kept[number % most].clone();
    }
}

/// Makes at least `least` of the items differ, if the `lattice` has room.
pub(super) fn separate(items: &mut [i64], least: usize, lattice: &Lattice) -> Option<()> {
    if least < 2 {
        return Some(());
    }
    let (mut seen, is_for_all) = (HashSet::new(), least >= items.len());
    let mut chosen: Vec<_> = items.iter().copied().zip(0..).collect();
    if !is_for_all {
        // Items that are the first of their value need no change, and so come first.
        chosen.sort_by_cached_key(|&(item, _)| !seen.insert(item));
        chosen.truncate(least.max(seen.len()));
    }
    chosen.sort_unstable();
    let mut ceiling =
        lattice.last_rank().checked_sub(chosen.len() as i128).filter(|&room| room >= -1)?;
    let mut rank = -1;
    for (item, position) in chosen {
        ceiling += 1;
        rank = lattice.rank(item.into()).max(rank + 1).min(ceiling);
        items[position] = lattice.at(rank) as i64;
    }
    Some(())
}

/// Takes whole `step`s off the `values`, from each in proportion to its height above its floor,
/// until they add up to `wanted` or just below. They ascend in `order`.
pub(super) fn bring_sum_down(
    values: &mut [i128],
    floors: &[i128],
    order: &[usize],
    step: i128,
    wanted: i128,
) -> Option<()> {
    let heights: Vec<_> =
        values.iter().zip(floors).map(|(value, floor)| (value - floor).max(0) / step).collect();
    let all: i128 = heights.iter().sum();
    let base = values.iter().sum::<i128>() - all * step;
    let allowed = Some((wanted - base).div_euclid(step)).filter(|&allowed| allowed >= 0)?;
    // With fewer bits in the ratio, the product fits.
    let shift = (128 - all.leading_zeros()).saturating_sub(62);
    let (part, whole) = (allowed >> shift, (all >> shift) + i128::from(shift > 0));
    let mut kept: Vec<_> = heights.iter().map(|height| height * part / whole.max(1)).collect();
    let mut left = allowed - kept.iter().sum::<i128>();
    for most_each in [1, i128::MAX] {
        for &position in order.iter().rev() {
            let more = (heights[position] - kept[position]).min(left).min(most_each);
            (kept[position], left) = (kept[position] + more, left - more);
        }
    }
    for (value, (height, kept)) in values.iter_mut().zip(heights.iter().zip(kept)) {
        *value -= (height - kept) * step;
    }
    Some(())
}
