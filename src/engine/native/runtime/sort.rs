//! A stable sort. Keys of integers or floats are packed, with each item's position, into one
//! integer.

use std::cmp::Ordering;

use super::compare::{Comparison, Descent, order};
use super::value::key_of;
use super::{NAN, Runtime, unsupported};
use crate::engine::native::ir::{Layout, StructKind, Tier, Type, TypeId, Types};
use crate::engine::native::raw::{Array, ArrayMut, Heap, Outcome, View, Word};

const MAX_PACKED_WORDS: usize = 8;
/// A buffer that has grown beyond this is not kept for the next sort.
const MAX_KEPT_LEN: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Sorter {
    narrow: Vec<u64>,
    wide: Vec<u128>,
    positions: Vec<usize>,
    merged: Vec<usize>,
    bytes: Vec<u8>,
}

/// With `by_first`, the items are pairs and only their first halves are compared.
pub(super) fn sort(
    runtime: &mut Runtime,
    array: ArrayMut,
    reverse: bool,
    by_first: bool,
) -> Outcome<()> {
    let (len, item, types) = (array.len(), array.item_layout(), runtime.heap.types());
    if len < 2 {
        return Ok(());
    }
    runtime.spend(len * len.ilog2() as usize * 8)?;
    if item.id == TypeId::INT && array.has_plain_words() {
        array.rewrite_plain(|integers| match reverse {
            true => integers.sort_unstable_by(|a, b| b.cmp(a)),
            false => integers.sort_unstable(),
        });
        return Ok(());
    }
    let key =
        types.parts(item.id).first().filter(|_| by_first).map_or(item, |&first| &types[first]);
    let (descent, sorter) = (Descent::new(runtime.meter()), &mut runtime.state.scratch.sorter);
    let key_at =
        |position| if by_first { key_of(array.item(position)) } else { array.item(position) };
    sorter.positions.clear();
    match Packing::of(runtime.heap, *array, key, reverse)? {
        Some(packing) if packing.bits <= u64::BITS => {
            packing.sort(array, &mut sorter.narrow, &mut sorter.positions)?
        }
        Some(packing) => packing.sort(array, &mut sorter.wide, &mut sorter.positions)?,
        None if is_flat(key, runtime.heap) => sorter.sort_flat(len, key_at, reverse)?,
        None => {
            let is_less =
                |a, b| order(key_at(a), key_at(b), Comparison::Less, descent).map(|it| it.is_lt());
            sorter.merge_sort(len, |a, b| if reverse { is_less(b, a) } else { is_less(a, b) })?;
        }
    }
    if !sorter.positions.is_empty() {
        array.permute(&sorter.positions, &mut sorter.bytes)?;
    }
    if len > MAX_KEPT_LEN {
        *sorter = Sorter::default();
    }
    Ok(())
}

/// Whether `key` is a string, or a tuple of strings and small integers, so that comparing cannot
/// fail.
fn is_flat(key: &Layout, heap: &Heap) -> bool {
    let is_simple = |&ty: &TypeId| {
        [TypeId::STR, TypeId::CHAR, TypeId::BOOL].contains(&ty)
            || ty == TypeId::INT && heap.tier() == Tier::Narrow
    };
    key.id == TypeId::STR
        || heap.types().is_tuple(key.id)
            && key.words > 0
            && heap.types().parts(key.id).iter().all(is_simple)
}

/// Of two flat keys that are not equal, that with the lesser of these is the lesser.
#[inline]
fn prefix_of(key: View) -> u64 {
    let Some(text) = key.leading_text() else { return (key.words()[0].get() ^ i64::MIN) as u64 };
    let ascii = text.codes().take(8).take_while(|&code| code < 0x80).count();
    let byte = |at: usize| {
        if at < ascii {
            text.code(at) as u8
        } else if ascii < text.len() {
            0x80
        } else {
            0
        }
    };
    u64::from_be_bytes(std::array::from_fn(byte))
}

#[inline]
fn flat_order(a: View, b: View) -> Ordering {
    let of_scalars = |(a, b): (View, View)| match (a.leading_text(), b.leading_text()) {
        (Some(a), Some(b)) => a.order(b),
        _ => a.words()[0].get().cmp(&b.words()[0].get()),
    };
    match a.layout().id {
        TypeId::STR => of_scalars((a, b)),
        _ => a
            .parts()
            .zip(b.parts())
            .map(of_scalars)
            .find(|it| it.is_ne())
            .unwrap_or(Ordering::Equal),
    }
}

impl Sorter {
    /// Leaves the order of `len` items in `positions`, given their flat keys.
    fn sort_flat<'a>(
        &mut self,
        len: usize,
        key_at: impl Fn(usize) -> View<'a>,
        reverse: bool,
    ) -> Outcome<()> {
        let (keys, flip) = (&mut self.wide, if reverse { u64::MAX } else { 0 });
        keys.clear();
        keys.try_reserve(len)?;
        keys.extend((0..len).map(|at| u128::from(prefix_of(key_at(at)) ^ flip) << 64 | at as u128));
        keys.sort_unstable();
        for alike in keys.chunk_by_mut(|a, b| a >> 64 == b >> 64) {
            alike.sort_unstable_by(|&a, &b| {
                let order = flat_order(key_at(a as u64 as usize), key_at(b as u64 as usize));
                if reverse { order.reverse() } else { order }.then(a.cmp(&b))
            });
        }
        self.positions.try_reserve(len)?;
        self.positions.extend(keys.iter().map(|&key| key as u64 as usize));
        Ok(())
    }

    /// Leaves the order of `len` items in `positions`. `slice::sort_by` cannot stop when a
    /// comparison fails.
    fn merge_sort(
        &mut self,
        len: usize,
        mut is_less: impl FnMut(usize, usize) -> Outcome<bool>,
    ) -> Outcome<()> {
        let Self { positions, merged, .. } = self;
        positions.try_reserve(len)?;
        positions.extend(0..len);
        merged.clear();
        merged.try_reserve(len)?;
        for width in (0..len.next_power_of_two().ilog2()).map(|level| 1 << level) {
            for both in positions.chunks(2 * width) {
                let (mut left, mut right) = both.split_at(width.min(both.len()));
                let is_in_order =
                    right.is_empty() || width > 2 && !is_less(right[0], left[width - 1])?;
                while let ([a, ..], [b, ..], false) = (left, right, is_in_order) {
                    let side = if is_less(*b, *a)? { &mut right } else { &mut left };
                    merged.extend(side.split_off_first());
                }
                merged.extend(left.iter().chain(right));
            }
            std::mem::swap(positions, merged);
            merged.clear();
        }
        Ok(())
    }
}

/// One word of the keys.
#[derive(Clone, Copy, Default)]
struct Column {
    is_float: bool,
    least: i64,
    /// What the greatest takes, less the least.
    bits: u32,
}

impl Column {
    /// An integer that is in the same order as the word.
    #[inline(always)]
    fn rank(self, word: &Word) -> i64 {
        if !self.is_float {
            return word.get();
        }
        let bits = (f64::from_bits(word.get() as u64) + 0.0).to_bits() as i64;
        bits ^ (bits >> 63 & i64::MAX)
    }
}

struct Packing {
    columns: [Column; MAX_PACKED_WORDS],
    key_words: usize,
    /// 0 if the key is the whole item and is plain, so that equal items cannot be told apart.
    position_bits: u32,
    bits: u32,
    reverse: bool,
}

fn mask(bits: u32) -> u128 {
    (1 << bits) - 1
}

/// The type of each word of `key`, if it is a number or a flat tuple of them.
fn scalars_of<'t>(key: &'t Layout, types: &'t Types) -> Option<&'t [TypeId]> {
    let is_scalar =
        |&ty: &TypeId| [TypeId::BOOL, TypeId::INT, TypeId::FLOAT, TypeId::CHAR].contains(&ty);
    let is_tuple = matches!(key.ty, Type::Struct(StructKind::Tuple, _));
    let scalars = if is_tuple { types.parts(key.id) } else { std::slice::from_ref(&key.id) };
    ((1..=MAX_PACKED_WORDS).contains(&scalars.len()) && scalars.iter().all(is_scalar))
        .then_some(scalars)
}

impl Packing {
    fn of(heap: &Heap, array: Array, key: &Layout, reverse: bool) -> Outcome<Option<Self>> {
        let (words, stride) = (array.words(), array.item_layout().words);
        let Some(scalars) = scalars_of(key, heap.types()).filter(|_| !words.is_empty()) else {
            return Ok(None);
        };
        let mut columns = [Column::default(); MAX_PACKED_WORDS];
        for (at, (column, &ty)) in columns.iter_mut().zip(scalars).enumerate() {
            column.is_float = ty == TypeId::FLOAT;
            let ranks = words[at..].iter().step_by(stride).map(|word| column.rank(word));
            let (least, most) =
                ranks.fold((i64::MAX, i64::MIN), |(least, most), it| (least.min(it), most.max(it)));
            let infinity = f64::INFINITY.to_bits() as i64;
            if column.is_float && (least < !infinity || most > infinity) {
                return unsupported(NAN);
            } else if !column.is_float && (heap.is_big(least) || heap.is_big(most)) {
                return Ok(None);
            }
            (column.least, column.bits) = (least, u64::BITS - most.abs_diff(least).leading_zeros());
        }
        let is_whole = key.is_plain && key.id == array.item_layout().id;
        let position_bits = if is_whole { 0 } else { array.len().ilog2() + 1 };
        let bits = position_bits + columns.iter().map(|column| column.bits).sum::<u32>();
        Ok((bits < u128::BITS).then_some(Self {
            columns,
            key_words: key.words,
            position_bits,
            bits,
            reverse,
        }))
    }

    /// Sorts the items if they are their keys, and else leaves their order in `positions`.
    fn sort<K>(&self, array: ArrayMut, keys: &mut Vec<K>, positions: &mut Vec<usize>) -> Outcome<()>
    where
        K: Ord + Copy + Default + Into<u128> + TryFrom<u128>,
    {
        let (columns, stride) = (&self.columns[..self.key_words], array.item_layout().words);
        let flip = if self.reverse { mask(self.bits - self.position_bits) } else { 0 };
        let append = |key: u128, (word, column): (&Word, &Column)| {
            key << column.bits | u128::from(column.rank(word).abs_diff(column.least))
        };
        keys.clear();
        keys.try_reserve(array.len())?;
        keys.extend(array.words().chunks_exact(stride).enumerate().map(|(position, item)| {
            let key = item.iter().zip(columns).fold(0, append) ^ flip;
            K::try_from(key << self.position_bits | position as u128 & mask(self.position_bits))
                .unwrap_or_default()
        }));
        keys.sort_unstable();
        if self.position_bits > 0 {
            positions.try_reserve(keys.len())?;
            positions
                .extend(keys.iter().map(|&key| (key.into() & mask(self.position_bits)) as usize));
            return Ok(());
        }
        array.rewrite_plain(|words| {
            for (item, &key) in words.chunks_exact_mut(stride).zip(&*keys) {
                let mut key = key.into() ^ flip;
                for (word, column) in item.iter_mut().zip(columns).rev() {
                    *word = column.least.wrapping_add((key & mask(column.bits)) as i64);
                    key >>= column.bits;
                }
            }
        });
        Ok(())
    }
}
