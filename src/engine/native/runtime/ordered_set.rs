//! Sets whose order can be seen. They put each key where CPython 3.11 would, which takes its hash,
//! its way of probing and its moments of growing.
//!
//! The entries are the slots. One that is empty has a 1 in the index if it has held a key.

use super::python_hash::python_hash;
use super::value::{KeyEquality, key_of};
use super::{Meter, Runtime, size};
use crate::engine::native::ir::ObjectKind;
use crate::engine::native::raw::{Exception, Outcome, Table, TableMut, View};

const MIN_SLOTS: usize = 8;
/// So many neighbours are tried before each jump.
const LINEAR_PROBES: usize = 9;

/// No hash is -1, so no stamp is 0.
#[inline]
fn stamp_of(hash: i64) -> u64 {
    (hash as u64).wrapping_add(1)
}

/// Shows `visit` the slots for a key with that `stamp`, until it gives a result.
#[inline(always)]
fn probe<T>(
    set: Table,
    stamp: u64,
    meter: Meter,
    mut visit: impl FnMut(usize) -> Option<Outcome<T>>,
) -> Outcome<T> {
    let (mask, mut perturbation) = (set.entry_count() - 1, stamp.wrapping_sub(1));
    let mut first = perturbation as usize & mask;
    loop {
        let last = if first + LINEAR_PROBES <= mask { first + LINEAR_PROBES } else { first };
        if let Some(result) = (first..last + 1).find_map(&mut visit) {
            return result;
        }
        // Keys can be chosen to collide here, as they can in CPython.
        meter.spend(8 * LINEAR_PROBES)?;
        perturbation >>= 5;
        first = first.wrapping_mul(5).wrapping_add(1).wrapping_add(perturbation as usize) & mask;
    }
}

#[inline(always)]
fn was_used(set: Table, slot: usize) -> bool {
    set.index().get(slot).is_some_and(|mark| mark.get() != 0)
}

/// The slot of the key that `is_wanted`, or else the one that it would get.
#[inline(always)]
fn search(
    set: Table,
    stamp: u64,
    meter: Meter,
    mut is_wanted: impl FnMut(View) -> Outcome<bool>,
) -> Outcome<Result<usize, usize>> {
    let mut reusable = None;
    probe(set, stamp, meter, |slot| match set.pair(slot) {
        Some(pair) if set.stamp(slot) == stamp => {
            is_wanted(key_of(pair)).map(|is_it| is_it.then_some(Ok(slot))).transpose()
        }
        Some(_) => None,
        None if was_used(set, slot) => {
            reusable = Some(slot);
            None
        }
        None => Some(Ok(Err(reusable.unwrap_or(slot)))),
    })
}

pub(super) fn find(
    set: Table,
    key: View,
    meter: Meter,
    is_same_key: impl KeyEquality,
) -> Outcome<Option<usize>> {
    find_by(set, python_hash(key.object(), 0, meter)?, meter, |other| {
        is_same_key(other, key, meter)
    })
}

#[inline(always)]
pub(super) fn find_by(
    set: Table,
    hash: i64,
    meter: Meter,
    is_wanted: impl FnMut(View) -> Outcome<bool>,
) -> Outcome<Option<usize>> {
    Ok(if set.len() == 0 { None } else { search(set, stamp_of(hash), meter, is_wanted)?.ok() })
}

pub(super) fn add(
    set: TableMut,
    pair: View,
    meter: Meter,
    is_same_key: impl KeyEquality,
) -> Outcome<()> {
    let key = key_of(pair);
    add_by(set, python_hash(key.object(), 0, meter)?, pair, meter, |other| {
        is_same_key(other, key, meter)
    })
}

#[inline(always)]
pub(super) fn add_by(
    set: TableMut,
    hash: i64,
    pair: View,
    meter: Meter,
    is_same: impl FnMut(View) -> Outcome<bool>,
) -> Outcome<()> {
    let (header, stamp) = (set.header, stamp_of(hash));
    if set.entry_count() == 0 {
        resize(set, 0, meter)?;
    }
    let Err(slot) = search(*set, stamp, meter, is_same)? else { return Ok(()) };
    set.write(slot, stamp, pair)?;
    header.count.set(set.len() + 1);
    if was_used(*set, slot) {
        return Ok(());
    }
    header.filled.set(header.filled.get() + 1);
    if 5 * header.filled.get() < 3 * (set.entry_count() - 1) { Ok(()) } else { grow(set, meter) }
}

fn grow(set: TableMut, meter: Meter) -> Outcome<()> {
    resize(set, set.len() * if set.len() > 50_000 { 2 } else { 4 }, meter)
}

/// Puts the keys, in their order, in more than `least` new slots.
#[cold]
fn resize(set: TableMut, least: usize, meter: Meter) -> Outcome<()> {
    let slots = (least + 1).checked_next_power_of_two().ok_or(Exception::Memory)?.max(MIN_SLOTS);
    if (slots, set.entry_count(), set.header.filled.get()) == (MIN_SLOTS, MIN_SLOTS, set.len()) {
        return Ok(());
    }
    set.renew_index(0)?;
    set.header.filled.set(set.len());
    set.renew_entries(slots, |stamp, pair| {
        probe(*set, stamp, meter, |slot| {
            (set.stamp(slot) == 0).then(|| set.write(slot, stamp, pair))
        })
    })
}

pub(super) fn remove(set: TableMut, slot: usize) -> Outcome<()> {
    if set.index().is_empty() {
        set.renew_index(set.entry_count())?;
    }
    set.erase(slot);
    set.index()[slot].set(1);
    set.header.count.set(set.len() - 1);
    Ok(())
}

/// The slot that `pop` takes, of a set that is not empty.
pub(super) fn next_to_pop(set: TableMut, meter: Meter) -> Outcome<usize> {
    let (start, mask) = (set.header.finger.get(), set.entry_count() - 1);
    let skipped = (0..=mask).find(|turn| set.stamp((start + turn) & mask) != 0).unwrap_or(0);
    set.header.finger.set(((start + skipped) & mask) + 1);
    meter.spend(skipped).map(|()| (start + skipped) & mask)
}

/// Makes room for `extra` more keys at once, as CPython does before it adds those of a set or a
/// dict.
pub(super) fn expect_keys(runtime: &mut Runtime, set: TableMut, extra: i64) -> Outcome<()> {
    let (extra, mask) = (size(extra), set.entry_count().max(MIN_SLOTS) - 1);
    if set.kind() == ObjectKind::OrderedSet && 5 * (set.header.filled.get() + extra) >= 3 * mask {
        return resize(set, 2 * (set.len() + extra), runtime.meter());
    }
    Ok(())
}

/// Whether CPython would copy each key of `source` to the same slot of `set`, and not search for
/// one.
pub(super) fn takes_slots_of(_: &mut Runtime, set: Table, source: Table) -> Outcome<bool> {
    let slots = |table: Table| table.entry_count().max(MIN_SLOTS);
    Ok([set, source].iter().all(|table| table.kind() == ObjectKind::OrderedSet)
        && set.header.filled.get() == 0
        && slots(set) == slots(source)
        && source.header.filled.get() == source.len())
}

/// For a set that [`takes_slots_of`] `source`, where `pair` has that `slot`.
pub(super) fn put_in_slot(
    runtime: &mut Runtime,
    set: TableMut,
    source: Table,
    slot: i64,
    pair: View,
) -> Outcome<()> {
    if set.entry_count() == 0 {
        resize(set, 0, runtime.meter())?;
    }
    set.write(size(slot), source.stamp(size(slot)), pair)?;
    set.header.count.set(set.len() + 1);
    set.header.filled.set(set.len());
    Ok(())
}

/// What CPython does after it has taken the keys of one set from another.
pub(super) fn tidy_set(runtime: &mut Runtime, set: TableMut) -> Outcome<()> {
    let is_ordered = set.kind() == ObjectKind::OrderedSet;
    if is_ordered && set.header.filled.get() - set.len() > set.entry_count().saturating_sub(1) / 4 {
        return grow(set, runtime.meter());
    }
    Ok(())
}
