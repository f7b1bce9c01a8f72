//! Dicts and sets: entries in the order of insertion, and an index over them. A set whose order can
//! be seen is left to [`ordered_set`].
//!
//! Gaps among the entries are closed just when CPython would close them, since a loop over a dict
//! that changes can tell.

use super::compare::is_same_key;
use super::hash::{hash_text, hash_words, home, next_slot, steps_between};
use super::lookup::{
    DIRECT, Found, LIVE, free_slot_for, occupant, occupy, position_of, probe, search,
};
use super::python_hash::as_hash;
use super::repr::in_full;
use super::value::key_of;
use super::{Runtime, ordered_set, size};
use crate::engine::native::ir::{ErrorClass, ObjectKind};
use crate::engine::native::raw::{
    Exception, Integer, Outcome, Str, Table, TableMut, View, Word, raise,
};

const MIN_SLOTS: usize = 16;
/// A smaller index grows fourfold. A larger one would then miss the cache too often.
const CACHED_SLOTS: usize = 1 << 18;
/// Clearing so many times the slots that are needed still costs less than the entries did.
const MAX_SPARSENESS: usize = 16;

fn live_positions(table: Table) -> impl DoubleEndedIterator<Item = usize> {
    (0..table.entry_count()).filter(move |&position| table.stamp(position) != 0)
}

/// At least `needed`, and a slot for each key of its own if they are small and dense.
fn ample_slots(table: Table, needed: usize) -> usize {
    if needed >= CACHED_SLOTS {
        return needed;
    }
    let greatest = live_positions(table).map(|position| table.stamp(position) & !LIVE).max();
    let direct = (greatest.unwrap_or(0) as usize + 1).checked_next_power_of_two();
    direct
        .filter(|&direct| direct <= CACHED_SLOTS.min(MAX_SPARSENESS * needed))
        .unwrap_or(0)
        .max(2 * needed)
}

/// Makes room for one more entry, and returns whether the index is a new one.
#[cold]
fn make_room(table: TableMut) -> Outcome<bool> {
    let (header, mut has_moved) = (table.header, false);
    if header.usable.get() == 0 {
        has_moved = table.len() < table.entry_count();
        if has_moved {
            live_positions(*table)
                .enumerate()
                .for_each(|(kept, position)| table.copy_entry(position, kept));
            table.truncate(table.len());
            header.finger.set(0);
        }
        let cpython_slots =
            if table.len() == 0 { 8 } else { (((3 * table.len()) | 8) - 1).next_power_of_two() };
        header.usable.set(2 * cpython_slots / 3 - table.len());
    }
    let (old, needed) = (table.index().len(), (4 * table.len()).next_power_of_two().max(MIN_SLOTS));
    if needed > DIRECT as usize / 2 {
        return Err(Exception::Memory);
    } else if 2 * table.len() >= old || has_moved && old > 2 * MAX_SPARSENESS * needed {
        table.renew_index(ample_slots(*table, needed))?;
    } else if has_moved {
        table.renew_index(old)?;
    } else {
        return Ok(false);
    }
    for position in live_positions(*table) {
        occupy(*table, free_slot_for(*table, table.stamp(position)), position);
    }
    Ok(true)
}

/// Stores `pair` where its search has ended, and returns its position.
#[inline(always)]
fn store(
    table: TableMut,
    (stamp, found): (u64, Found),
    pair: View,
    overwrites: bool,
) -> Outcome<usize> {
    let (header, mut slot) = match found {
        Ok(position) if overwrites => {
            return table.replace_value(position, pair).map(|()| position);
        }
        Ok(position) => return Ok(position),
        Err(slot) => (table.header, slot),
    };
    if (header.usable.get() == 0 || 2 * table.len() >= table.index().len()) && make_room(table)? {
        slot = free_slot_for(*table, stamp);
    }
    table.push(stamp, pair)?;
    occupy(*table, slot, table.entry_count() - 1);
    header.count.set(table.len() + 1);
    header.usable.set(header.usable.get() - 1);
    Ok(table.entry_count() - 1)
}

#[inline(always)]
pub(super) fn find(runtime: &mut Runtime, table: Table, key: View) -> Outcome<Option<usize>> {
    position_of(table, key, runtime.meter(), is_same_key)
}

/// Returns the position of the entry, unless the table is an ordered set.
#[inline(always)]
pub(super) fn put(
    runtime: &mut Runtime,
    table: TableMut,
    pair: View,
    overwrites: bool,
) -> Outcome<usize> {
    match table.kind() {
        ObjectKind::OrderedSet => {
            ordered_set::add(table, pair, runtime.meter(), is_same_key).map(|()| 0)
        }
        _ => store(
            table,
            search(*table, key_of(pair), runtime.meter(), is_same_key)?,
            pair,
            overwrites,
        ),
    }
}

/// For a table whose keys the library hashes and compares: the position of a key with that `hash`,
/// after so many others.
pub(super) fn candidate(
    runtime: &mut Runtime,
    table: Table,
    hash: Integer,
    mut skipped: i64,
) -> Outcome<Option<usize>> {
    runtime.spend(8 * size(skipped))?;
    let mut is_wanted = || {
        skipped -= 1;
        Ok(skipped < 0)
    };
    match table.kind() {
        ObjectKind::OrderedSet => {
            ordered_set::find_by(table, as_hash(hash), runtime.meter(), |_| is_wanted())
        }
        _ => Ok(probe(table, as_hash(hash) as u64 | LIVE, |_, _| is_wanted())?.ok()),
    }
}

/// Adds a key that such a table lacks.
pub(super) fn put_new(
    runtime: &mut Runtime,
    table: TableMut,
    hash: Integer,
    pair: View,
) -> Outcome<usize> {
    if table.kind() == ObjectKind::OrderedSet {
        return ordered_set::add_by(table, as_hash(hash), pair, runtime.meter(), |_| Ok(false))
            .map(|()| 0);
    }
    let stamp = as_hash(hash) as u64 | LIVE;
    store(table, (stamp, probe(*table, stamp, |_, _| Ok(false))?), pair, false)
}

/// How a key is compared that is of the same type as all of a table's, which is no ordered set.
#[derive(Clone, Copy)]
enum KeyKind {
    /// An integer or a character.
    Word,
    /// A flat tuple of those.
    Tuple,
    Text,
}

/// Whether the `pair` at `position` has a key of these `words`, or of this `text`.
#[inline(always)]
fn has_key(
    table: Table,
    (position, pair): (usize, &[Word]),
    kind: KeyKind,
    words: &[Word],
    text: Str,
) -> bool {
    match (kind, words, pair) {
        (KeyKind::Text, ..) => {
            table.pair(position).and_then(View::leading_text).is_some_and(|it| it.equals(text))
        }
        (_, [a, b], [own_a, own_b, ..]) => (a.get() == own_a.get()) & (b.get() == own_b.get()),
        _ => pair.iter().zip(words).all(|(a, b)| a.get() == b.get()),
    }
}

/// As [`search`], for a key whose words are the first of `key`. `None` if one is a big integer.
///
/// `d[k] += 1` and `k in d and d[k]` ask for one key twice, so the last position is tried first.
#[inline(always)]
fn search_alike(
    runtime: &mut Runtime,
    table: Table,
    key: View,
    kind: KeyKind,
) -> Option<Outcome<(u64, Found)>> {
    let (words, text) = match kind {
        KeyKind::Word => (&key.words()[..1], Str::EMPTY),
        KeyKind::Tuple => {
            (&key.words()[..runtime.heap.types()[table.key_type()].words], Str::EMPTY)
        }
        KeyKind::Text => (&[][..], key.leading_text()?),
    };
    if words.iter().any(|word| runtime.heap.is_big(word.get())) {
        return None;
    }
    let last = runtime.state.scratch.last_position;
    if let Some([stamp, pair @ ..]) = (last < table.entry_count()).then(|| table.entry(last))
        && stamp.get() != 0
        && has_key(table, (last, pair), kind, words, text)
    {
        return Some(Ok((stamp.get() as u64, Ok(last))));
    }
    let stamp = LIVE
        | match kind {
            KeyKind::Word => words[0].get() as u64,
            KeyKind::Tuple => hash_words(words),
            KeyKind::Text => hash_text(text),
        };
    let found = probe(
        table,
        stamp,
        #[inline(always)]
        |position, pair| Ok(has_key(table, (position, pair), kind, words, text)),
    );
    if let Ok(Ok(position)) = found {
        runtime.state.scratch.last_position = position;
    }
    Some(found.map(|found| (stamp, found)))
}

/// Defines [`find`] and [`put`] for each kind of key.
macro_rules! for_alike_keys {
    ($($kind:ident: $find:ident, $put:ident;)*) => {$(
        #[inline(always)]
        pub(super) fn $find(runtime: &mut Runtime, table: Table, key: View) -> Outcome<Option<usize>> {
            match search_alike(runtime, table, key, KeyKind::$kind) {
                Some(found) => Ok(found?.1.ok()),
                None => rarely(move || find(runtime, table, key)),
            }
        }

        #[inline(always)]
        pub(super) fn $put(runtime: &mut Runtime, table: TableMut, pair: View, overwrites: bool) -> Outcome<usize> {
            match search_alike(runtime, *table, pair, KeyKind::$kind) {
                Some(found) => store(table, found?, pair, overwrites),
                None => rarely(move || put(runtime, table, pair, overwrites)),
            }
        }
    )*};
}

for_alike_keys! {
    Word: find_word, put_word;
    Tuple: find_tuple, put_tuple;
    Text: find_string, put_string;
}

#[cold]
#[inline(never)]
fn rarely<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Takes an entry out of the index, and moves up those that had to probe past it.
fn free_slot(table: Table, position: usize) {
    let (index, slots) = (table.index(), table.index().len());
    let home = |position| home(table.stamp(position), slots);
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

/// There is a key at `position`.
pub(super) fn remove_entry(_: &mut Runtime, table: TableMut, position: i64) -> Outcome<()> {
    if table.kind() == ObjectKind::OrderedSet {
        return ordered_set::remove(table, size(position));
    }
    free_slot(*table, size(position));
    table.erase(size(position));
    table.header.count.set(table.len() - 1);
    // Taking the first key again and again then needs no search.
    let mut rest = table.header.finger.get()..table.entry_count();
    table
        .header
        .finger
        .set(rest.find(|&position| table.stamp(position) != 0).unwrap_or(table.entry_count()));
    Ok(())
}

/// No key is before this position.
pub(super) fn first_entry(_: &mut Runtime, table: Table) -> Outcome<usize> {
    Ok(if table.kind() == ObjectKind::OrderedSet { 0 } else { table.header.finger.get() })
}

/// The position of the key that a set which is not empty gives up next.
pub(super) fn next_to_pop(runtime: &mut Runtime, set: TableMut) -> Outcome<usize> {
    match set.kind() {
        ObjectKind::OrderedSet => ordered_set::next_to_pop(set, runtime.meter()),
        _ => first_entry(runtime, *set),
    }
}

/// Drops the entries of a dict after the first `count`, which are empty.
pub(super) fn keep_entries(_: &mut Runtime, table: TableMut, count: i64) -> Outcome<()> {
    table.truncate(size(count));
    table.header.finger.set(table.header.finger.get().min(table.entry_count()));
    Ok(())
}

pub(super) fn clear_table(_: &mut Runtime, table: TableMut) -> Outcome<()> {
    let header = table.header;
    table.truncate(0);
    for number in [&header.count, &header.filled, &header.usable] {
        number.set(0);
    }
    if table.kind() != ObjectKind::OrderedSet {
        header.finger.set(0);
    }
    table.renew_index(0)
}

/// Gives `set` the keys of `other`, which is of its type and is not used again.
pub(super) fn take_keys(_: &mut Runtime, set: TableMut, other: TableMut) -> Outcome<()> {
    if set.kind() == ObjectKind::OrderedSet {
        other.header.finger.set(set.header.finger.get());
    }
    set.swap(other)
}

pub(super) fn key_error(_: &mut Runtime, key: View) -> Outcome<()> {
    raise(ErrorClass::KeyError, in_full(key))
}
