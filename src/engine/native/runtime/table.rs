//! Dicts and sets: entries in the order of insertion, and an index over them with linear probing.

use std::cell::Cell;

use super::alphabet::Alphabet;
use super::array::{encode, expect_shape};
use super::compare::{Descent, equal};
use super::hash::{hash, hash_integer, hash_text, home, next_slot, steps_between};
use super::repr::shown;
use super::{Exception, Outcome, Runtime, raise, size};
use crate::engine::native::raw::{Heap, Object, Str, Table, View, Word};
use crate::engine::native::shape::{Shape, ShapeKind};

/// In place of the hash, which is never negative, of an entry that was removed.
const REMOVED: i128 = -1;
/// Marks a slot whose number is the first word of its entry, so that finding a small integer need
/// not wait for the entry. Such a slot is that entry's home, which it never leaves.
const DIRECT: u32 = 1 << 31;
const MIN_SLOTS: usize = 16;
/// A smaller index grows fourfold. A larger one would then miss the cache too often.
const CACHED_SLOTS: usize = 1 << 18;
/// Clearing so many times the slots that are needed still costs less than the entries did.
const MAX_SPARSENESS: usize = 16;

#[inline]
pub(super) fn key_of<W: Word>(pair: View<W>) -> View<W> {
    pair.parts().next().unwrap_or(pair)
}

pub(super) fn value_of<W: Word>(pair: View<W>) -> View<W> {
    pair.parts().nth(1).unwrap_or(pair)
}

fn hash_at<W: Word>(table: Table<W>, position: usize) -> i128 {
    table.entries().words()[position * table.entries().stride].get().wide()
}

/// The position of the entry that a slot of the index leads to.
#[inline(always)]
fn occupant(slot: &Cell<u32>) -> Option<usize> {
    ((slot.get() & !DIRECT) as usize).checked_sub(1)
}

#[inline(always)]
fn occupy<W: Word>(table: Table<W>, slot: usize, position: usize, hash: usize) {
    let (index, words) = (table.header.index.get(), table.entries().item(position).words());
    let is_direct =
        (slot == hash) & words.first().is_some_and(|word| word.get().wide() == slot as i128);
    index[slot].set((position as u32 + 1) | (u32::from(is_direct) * DIRECT));
}

pub(super) fn live_pairs<W: Word>(table: Table<W>) -> impl Iterator<Item = View<W>> {
    let positions = table.header.first.get()..table.entries().len();
    positions
        .filter(move |&at| hash_at(table, at) != REMOVED)
        .map(move |at| table.entries().item(at))
}

/// The position of the entry with this `hash` that `is_wanted`, or else the free slot for it.
#[inline(always)]
fn probe<W: Word>(
    table: Table<W>,
    hash: usize,
    mut is_wanted: impl FnMut(usize, &[Cell<W>]) -> Outcome<bool>,
) -> Outcome<Result<usize, usize>> {
    let (index, words, stride) =
        (table.header.index.get(), table.entries().words(), table.entries().stride);
    let mut slot = home(hash, index.len());
    while let Some(position) = index.get(slot).and_then(occupant) {
        if let [stored, pair @ ..] = &words[position * stride..][..stride]
            && stored.get().wide() == hash as i128
            && is_wanted(position, pair)?
        {
            return Ok(Ok(position));
        }
        slot = next_slot(slot, index.len());
    }
    Ok(Err(slot))
}

#[inline(always)]
fn search<W: Word>(table: Table<W>, key: View<W>, hash: usize) -> Outcome<Result<usize, usize>> {
    let is_plain = |shape: &Shape| {
        shape.is_plain
            && matches!(shape.kind, ShapeKind::Tuple(_))
                == matches!(key.shape().kind, ShapeKind::Tuple(_))
    };
    match &table.entries().item_shape().kind {
        ShapeKind::Tuple(halves)
            if key.shape().is_plain
                && is_plain(&halves[0])
                && halves[0].words == key.words().len() =>
        {
            probe(table, hash, |_, pair| Ok(pair.iter().zip(key.words()).all(|(a, b)| a == b)))
        }
        _ => search_by_value(table, key, hash),
    }
}

#[inline(never)]
fn search_by_value<W: Word>(
    table: Table<W>,
    key: View<W>,
    hash: usize,
) -> Outcome<Result<usize, usize>> {
    probe(table, hash, |position, _| {
        let stored = key_of(table.entries().item(position));
        match (stored.object(), key.object()) {
            (Object::Str(stored), Object::Str(key)) => Ok(*stored == *key),
            _ => equal(stored, key, Descent::default()),
        }
    })
}

#[inline(always)]
pub(super) fn position_of<W: Word>(table: Table<W>, key: View<W>) -> Outcome<Option<usize>> {
    Ok(search(table, key, hash(key)?)?.ok())
}

/// At least `needed`, and a slot for each key of its own if they are small and dense.
fn ample_slots<W: Word>(table: Table<W>, needed: usize) -> usize {
    if needed >= CACHED_SLOTS {
        return needed;
    }
    let hashes = (0..table.entries().len()).map(|position| hash_at(table, position));
    let direct = (hashes.fold(0, i128::max) as usize + 1).checked_next_power_of_two();
    direct
        .filter(|&direct| direct <= CACHED_SLOTS.min(MAX_SPARSENESS * needed))
        .unwrap_or(0)
        .max(2 * needed)
}

/// Closes the gaps among the entries, and makes an index that is at most a quarter full.
#[cold]
fn rebuild<'a, W: Word>(heap: &'a Heap, table: Table<'a, W>) -> Outcome<()> {
    let (header, entries) = (table.header, table.entries());
    let slots = (4 * header.count.get()).next_power_of_two().max(MIN_SLOTS);
    if slots > DIRECT as usize {
        return Err(Exception::Memory);
    } else if slots > header.index.get().len() {
        header.index.set(heap.zeros(ample_slots(table, slots))?);
    } else {
        header.index.get().iter().for_each(|slot| slot.set(0));
    }
    let (index, mut kept) = (header.index.get(), 0);
    for position in (0..entries.len()).filter(|&position| hash_at(table, position) != REMOVED) {
        let hash = hash_at(table, position) as usize;
        let mut slot = home(hash, index.len());
        while index[slot].get() != 0 {
            slot = next_slot(slot, index.len());
        }
        if kept < position {
            entries.copy_within(position..position + 1, kept);
        }
        occupy(table, slot, kept, hash);
        kept += 1;
    }
    entries.truncate(kept);
    header.first.set(0);
    Ok(())
}

/// Adds an entry for a key that is missing, whose search ended at `slot`.
#[inline(always)]
fn insert<'a, W: Word>(
    heap: &'a Heap,
    table: Table<'a, W>,
    hash: usize,
    mut slot: usize,
    pair: impl Fn(usize) -> W,
) -> Outcome<usize> {
    let (header, entries) = (table.header, table.entries().to_change(heap)?);
    if 2 * entries.len() >= header.index.get().len() {
        rebuild(heap, table)?;
        slot = probe(table, hash, |_, _| Ok(false))?.err().unwrap_or(0);
    }
    entries.extend(heap, 1, |word| word.checked_sub(1).map_or(W::wrap(hash as i128), &pair))?;
    occupy(table, slot, entries.len() - 1, hash);
    for counter in [&header.count, &header.version] {
        counter.set(counter.get() + 1);
    }
    Ok(entries.len() - 1)
}

pub(super) fn new_table<'a, W: Word>(
    runtime: &mut Runtime<'a>,
    pair: &'a Shape,
) -> Outcome<Table<'a, W>> {
    Table::new(runtime.heap, pair)
}

#[inline(always)]
pub(super) fn find<W: Word>(_: &mut Runtime, table: Table<W>, key: View<W>) -> Outcome<i128> {
    Ok(position_of(table, key)?.map_or(-1, |position| position as i128))
}

#[inline(always)]
pub(super) fn put<'a, W: Word>(
    runtime: &mut Runtime<'a>,
    table: Table<'a, W>,
    pair: View<W>,
    overwrites: i128,
) -> Outcome<usize> {
    let (entries, key) = (table.entries(), key_of(pair));
    expect_shape(pair.shape(), entries.item_shape())?;
    let hash = hash(key)?;
    match search(table, key, hash)? {
        Ok(position) if overwrites != 0 => {
            // The old key stays, be it `1` and the new one `True`.
            let words =
                entries.to_change(runtime.heap)?.item(position).words().iter().zip(pair.words());
            words.skip(key.words().len()).for_each(|(old, new)| old.set(new.get()));
            Ok(position)
        }
        Ok(position) => Ok(position),
        Err(slot) => insert(runtime.heap, table, hash, slot, |word| pair.words()[word].get()),
    }
}

/// The position of `key`, or that it is missing, if one look at the index tells.
#[inline(always)]
fn glance<W: Word>(table: Table<W>, key: i128) -> Option<Option<usize>> {
    match table.header.index.get().get(usize::try_from(key).ok()?)?.get() {
        0 => Some(None),
        taken => taken.checked_sub(DIRECT + 1).map(|position| Some(position as usize)),
    }
}

/// As [`search`], where the table's keys are integers too.
#[inline(always)]
fn search_integer<W: Word>(table: Table<W>, key: i128) -> Outcome<Result<usize, usize>> {
    probe(table, hash_integer(key), |_, pair| Ok(pair[0].get() == W::wrap(key)))
}

#[inline(always)]
pub(super) fn find_integer<W: Word>(_: &mut Runtime, table: Table<W>, key: i128) -> Outcome<i128> {
    let position = match glance(table, key) {
        Some(position) => position,
        None => search_integer(table, key)?.ok(),
    };
    Ok(position.map_or(-1, |position| position as i128))
}

/// `value` is the word of a value that has at most one.
#[inline(always)]
pub(super) fn put_integer<'a, W: Word>(
    runtime: &mut Runtime<'a>,
    table: Table<'a, W>,
    key: i128,
    value: i128,
    overwrites: i128,
) -> Outcome<usize> {
    let found = match glance(table, key) {
        Some(position) => position.ok_or(key as usize),
        None => search_integer(table, key)?,
    };
    match found {
        Ok(position) if overwrites != 0 => {
            if let [_, old] = table.entries().to_change(runtime.heap)?.item(position).words() {
                old.set(W::wrap(value));
            }
            Ok(position)
        }
        Ok(position) => Ok(position),
        Err(slot) => insert(runtime.heap, table, hash_integer(key), slot, |word| {
            W::wrap(if word == 0 { key } else { value })
        }),
    }
}

/// Takes an entry out of the index, and moves up those that had to probe past it.
fn free_slot<W: Word>(table: Table<W>, position: usize) {
    let index = table.header.index.get();
    let slots = index.len();
    let home = |position| home(hash_at(table, position) as usize, slots);
    let mut gap = home(position);
    while occupant(&index[gap]) != Some(position) {
        gap = next_slot(gap, slots);
    }
    let mut slot = next_slot(gap, slots);
    while let Some(other) = occupant(&index[slot]) {
        if steps_between(home(other), slot, slots) >= steps_between(gap, slot, slots) {
            index[gap].set(index[slot].get());
            gap = slot;
        }
        slot = next_slot(slot, slots);
    }
    index[gap].set(0);
}

pub(super) fn remove_entry<W: Word>(
    runtime: &mut Runtime,
    table: Table<W>,
    position: i128,
) -> Outcome<()> {
    let (header, entries) = (table.header, table.entries().to_change(runtime.heap)?);
    free_slot(table, size(position));
    entries.words()[size(position) * entries.stride].set(W::wrap(REMOVED));
    header.count.set(header.count.get() - 1);
    header.version.set(header.version.get() + 1);
    // Both ends stay live, so that popping from either takes no search.
    let is_live = |&position: &usize| hash_at(table, position) != REMOVED;
    entries.truncate((header.first.get()..entries.len()).rfind(is_live).map_or(0, |last| last + 1));
    header.first.set((header.first.get()..entries.len()).find(is_live).unwrap_or(0));
    Ok(())
}

pub(super) fn clear_table<W: Word>(runtime: &mut Runtime, table: Table<W>) -> Outcome<()> {
    let entries = table.entries().to_change(runtime.heap)?;
    // The index may be far larger than what is left in it.
    (0..entries.len())
        .filter(|&position| hash_at(table, position) != REMOVED)
        .for_each(|position| free_slot(table, position));
    entries.truncate(0);
    table.header.version.set(table.header.version.get() + table.header.count.replace(0));
    table.header.first.set(0);
    Ok(())
}

pub(super) fn first_entry<W: Word>(_: &mut Runtime, table: Table<W>) -> Outcome<usize> {
    Ok(table.header.first.get())
}

/// The table is a new set.
pub(super) fn add_characters<'a, W: Word>(
    runtime: &mut Runtime<'a>,
    table: Table<'a, W>,
    text: Str<'a>,
) -> Outcome<()> {
    let ShapeKind::Tuple(halves) = &table.entries().item_shape().kind else { return Ok(()) };
    runtime.spend(text.len())?;
    let add = |range| {
        let character = text.part(range);
        let (hash, words) = (hash_text(&character), encode(Object::Str(character), &halves[0])?);
        let slot = probe(table, hash, |_, _| Ok(false))?.err().unwrap_or(0);
        insert(runtime.heap, table, hash, slot, |word| words.get(word).copied().unwrap_or_default())
    };
    let (mut rest, mut seen) = (text.ascii()?, Alphabet::default());
    while let Some(at) = seen.first_stranger(rest) {
        let position = text.len() - rest.len() + at;
        add(position..position + 1)?;
        seen.add(rest[at]);
        rest = &rest[at + 1..];
    }
    Ok(())
}

pub(super) fn key_error<W: Word>(_: &mut Runtime, key: View<W>) -> Outcome<()> {
    raise(format!("the key {} is missing", shown(key)))
}
