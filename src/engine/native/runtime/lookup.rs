//! Finding a key in a dict or a set, by an index over its entries with linear probing.

use std::cell::Cell;

use super::hash::{hash, home, next_slot};
use super::value::{KeyEquality, key_of};
use super::{Meter, ordered_set};
use crate::engine::native::ir::ObjectKind;
use crate::engine::native::raw::{Outcome, Table, TableHeader, View, Word};

/// Set in a hash to make it an entry's stamp, which is never 0.
pub(super) const LIVE: u64 = 1 << 63;
/// Such a slot is its entry's home, which that never leaves.
pub(super) const DIRECT: u32 = TableHeader::DIRECT;

/// The position of a key's entry, or else the free slot for it.
pub(super) type Found = Result<usize, usize>;

/// The position of the entry that a slot of the index leads to.
#[inline(always)]
pub(super) fn occupant(slot: &Cell<u32>) -> Option<usize> {
    ((slot.get() & !DIRECT) as usize).checked_sub(1)
}

#[inline(always)]
pub(super) fn occupy(table: Table, slot: usize, position: usize) {
    let is_direct = match table.entry(position) {
        [stamp, first, ..] => {
            (stamp.get() as u64 == slot as u64 | LIVE) & (first.get() == slot as i64)
        }
        _ => false,
    };
    table.index()[slot].set((position as u32 + 1) | (u32::from(is_direct) * DIRECT));
}

/// Searches the entries with this `stamp` for one that `is_wanted`, by its position and its words.
#[inline(always)]
pub(super) fn probe(
    table: Table,
    stamp: u64,
    mut is_wanted: impl FnMut(usize, &[Word]) -> Outcome<bool>,
) -> Outcome<Found> {
    let index = table.index();
    let mut slot = home(stamp, index.len());
    while let Some(position) = index.get(slot).and_then(occupant) {
        if let [stored, pair @ ..] = table.entry(position)
            && stored.get() as u64 == stamp
            && is_wanted(position, pair)?
        {
            return Ok(Ok(position));
        }
        slot = next_slot(slot, index.len());
    }
    Ok(Err(slot))
}

#[inline]
pub(super) fn free_slot_for(table: Table, stamp: u64) -> usize {
    let index = table.index();
    let mut slot = home(stamp, index.len());
    while index[slot].get() != 0 {
        slot = next_slot(slot, index.len());
    }
    slot
}

#[inline(always)]
pub(super) fn search(
    table: Table,
    key: View,
    meter: Meter,
    is_same_key: impl KeyEquality,
) -> Outcome<(u64, Found)> {
    let stamp = hash(key, meter)? | LIVE;
    let found = match key.layout().id == table.key_type() && key.is_plain() {
        true => probe(table, stamp, |_, pair| {
            Ok(pair.iter().zip(key.words()).all(|(a, b)| a.get() == b.get()))
        }),
        false => probe(table, stamp, |position, _| {
            table.pair(position).map_or(Ok(false), |pair| is_same_key(key_of(pair), key, meter))
        }),
    };
    found.map(|found| (stamp, found))
}

#[inline(always)]
pub(super) fn position_of(
    table: Table,
    key: View,
    meter: Meter,
    is_same_key: impl KeyEquality,
) -> Outcome<Option<usize>> {
    match table.kind() {
        ObjectKind::OrderedSet => ordered_set::find(table, key, meter, is_same_key),
        _ => Ok(search(table, key, meter, is_same_key)?.1.ok()),
    }
}
