//! A stable sort. Keys of integers are packed, with each item's position, into one integer.

use std::cmp::Ordering;

use super::compare::{Descent, total_order};
use super::{Outcome, Runtime};
use crate::engine::native::raw::{Array, View, Word};
use crate::engine::native::shape::ShapeKind;

const MAX_PACKED_WORDS: usize = 8;

#[derive(Default)]
pub(super) struct Sorter {
    narrow: Vec<u64>,
    wide: Vec<u128>,
    positions: Vec<usize>,
    words: Vec<i128>,
}

/// With `by_first`, the items are pairs and only their first halves are compared.
pub(super) fn sort<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    reverse: i128,
    by_first: i128,
) -> Outcome<()> {
    let (array, len, reverse) = (array.to_change(runtime.heap)?, array.len(), reverse != 0);
    if len < 2 {
        return Ok(());
    }
    runtime.spend(len * len.ilog2() as usize * 8)?;
    let key = match &array.item_shape().kind {
        ShapeKind::Tuple(halves) if by_first != 0 => &halves[0],
        _ => array.item_shape(),
    };
    let sorter = &mut runtime.scratch.sorter;
    match key.is_plain.then(|| Packing::of(array, key.words, reverse)).flatten() {
        Some(packing) if packing.bits <= u64::BITS => {
            packing.sort(array, &mut sorter.narrow, &mut sorter.positions)
        }
        Some(packing) => packing.sort(array, &mut sorter.wide, &mut sorter.positions),
        None => sort_positions(array, reverse, by_first != 0, &mut sorter.positions)?,
    }
    rearrange(array, &sorter.positions, &mut sorter.words);
    Ok(())
}

struct Packing {
    /// For each word of a key, its least value and the bits that its excess over that takes.
    columns: [(i128, u32); MAX_PACKED_WORDS],
    key_words: usize,
    /// 0 if the key is the whole item, so that equal items cannot be told apart.
    position_bits: u32,
    bits: u32,
    reverse: bool,
}

fn mask(bits: u32) -> u128 {
    (1 << bits) - 1
}

impl Packing {
    fn of<W: Word>(array: Array<W>, key_words: usize, reverse: bool) -> Option<Self> {
        let mut columns = [(0, 0); MAX_PACKED_WORDS];
        for (word, column) in
            columns.get_mut(..key_words).filter(|_| key_words > 0)?.iter_mut().enumerate()
        {
            let values = array.words().chunks_exact(array.stride).map(|item| item[word].get());
            let first = array.words()[word].get();
            let (least, most) = values
                .fold((first, first), |(least, most), value| (least.min(value), most.max(value)));
            *column =
                (least.wide(), u128::BITS - most.wide().abs_diff(least.wide()).leading_zeros());
        }
        let position_bits = if key_words == array.stride { 0 } else { array.len().ilog2() + 1 };
        let bits = position_bits + columns.iter().map(|&(_, bits)| bits).sum::<u32>();
        (bits < u128::BITS).then_some(Self { columns, key_words, position_bits, bits, reverse })
    }

    /// Sorts the items if they are their keys, and else leaves their order in `positions`.
    fn sort<W: Word, K>(&self, array: Array<W>, keys: &mut Vec<K>, positions: &mut Vec<usize>)
    where
        K: Ord + Copy + Default + Into<u128> + TryFrom<u128>,
    {
        let (columns, items) =
            (&self.columns[..self.key_words], array.words().chunks_exact(array.stride));
        let flip = if self.reverse { mask(self.bits - self.position_bits) } else { 0 };
        keys.clear();
        keys.extend(items.clone().enumerate().map(|(position, item)| {
            let append =
                |key: u128, (word, &(least, bits)): (&std::cell::Cell<W>, &(i128, u32))| {
                    key << bits | word.get().wide().wrapping_sub(least) as u128
                };
            let key = item.iter().zip(columns).fold(0, append) ^ flip;
            K::try_from(key << self.position_bits | position as u128 & mask(self.position_bits))
                .unwrap_or_default()
        }));
        keys.sort_unstable();
        positions.clear();
        if self.position_bits > 0 {
            return positions
                .extend(keys.iter().map(|&key| (key.into() & mask(self.position_bits)) as usize));
        }
        for (item, &key) in items.zip(&*keys) {
            let mut key = key.into() ^ flip;
            for (word, &(least, bits)) in item.iter().zip(columns).rev() {
                word.set(W::wrap(least.wrapping_add((key & mask(bits)) as i128)));
                key >>= bits;
            }
        }
    }
}

fn sort_positions<W: Word>(
    array: Array<W>,
    reverse: bool,
    by_first: bool,
    positions: &mut Vec<usize>,
) -> Outcome<()> {
    let key = |position| {
        let item: View<W> = array.item(position);
        if by_first { item.parts().next().unwrap_or(item) } else { item }
    };
    let mut exception = None;
    positions.clear();
    positions.extend(0..array.len());
    positions.sort_unstable_by(|&a, &b| {
        let order: Ordering = total_order(key(a), key(b), Descent::default(), &mut exception);
        if reverse { order.reverse() } else { order }.then(a.cmp(&b))
    });
    exception.map_or(Ok(()), Err)
}

fn rearrange<W: Word>(array: Array<W>, positions: &[usize], copy: &mut Vec<i128>) {
    let (words, stride) = (array.words(), array.stride);
    copy.clear();
    copy.extend(
        positions
            .iter()
            .flat_map(|position| &words[position * stride..][..stride])
            .map(|word| word.get().wide()),
    );
    words.iter().zip(&*copy).for_each(|(word, &sorted)| word.set(W::wrap(sorted)));
}
