//! Lists, tuples and deques. The library keeps every position in range.

use super::{Runtime, repeat_count, size};
use crate::engine::native::ir::TypeId;
use crate::engine::native::raw::{Array, ArrayMut, Exception, Integer, Object, Outcome, View};

fn work_on(array: Array, items: usize) -> usize {
    items.saturating_mul(array.item_layout().words.max(1))
}

pub(super) fn append_item(_: &mut Runtime, array: ArrayMut, item: View) -> Outcome<()> {
    array.insert(array.len(), item)
}

pub(super) fn append_slice(
    runtime: &mut Runtime,
    array: ArrayMut,
    source: Array,
    start: i64,
    count: i64,
    step: i64,
) -> Outcome<()> {
    runtime.spend(work_on(source, size(count)))?;
    array.extend_from(source, size(start), size(count), step as isize)
}

pub(super) fn assign_slice(
    runtime: &mut Runtime,
    array: ArrayMut,
    start: i64,
    step: i64,
    source: Array,
) -> Outcome<()> {
    runtime.spend(work_on(source, source.len()))?;
    array.assign(size(start), step as isize, source)
}

/// Of integers that are all small in either tier.
fn append_integers(
    runtime: &Runtime,
    array: ArrayMut,
    count: usize,
    value: impl Fn(usize) -> i64,
) -> Outcome<()> {
    array.reserve(count)?;
    runtime.spend(count)?;
    match array.item_layout().id {
        TypeId::INT => array.extend_with_numbers(count, value),
        _ => (0..count)
            .try_for_each(|index| array.push_object(Object::Int(Integer::Small(value(index))))),
    }
}

pub(super) fn append_table(runtime: &mut Runtime, array: ArrayMut, table: i64) -> Outcome<()> {
    let table = &runtime.state.code.tables[size(table)];
    append_integers(runtime, array, table.len(), |index| table[index])
}

pub(super) fn append_range(
    runtime: &mut Runtime,
    array: ArrayMut,
    start: i64,
    count: i64,
    step: i64,
) -> Outcome<()> {
    append_integers(runtime, array, size(count), |index| {
        start.wrapping_add(step.wrapping_mul(index as i64))
    })
}

pub(super) fn repeat_items(runtime: &mut Runtime, array: ArrayMut, times: Integer) -> Outcome<()> {
    let total = array.len().checked_mul(repeat_count(times)?).ok_or(Exception::Memory)?;
    if total < array.len() {
        array.truncate(total);
    }
    array.reserve(total - array.len())?;
    runtime.spend(work_on(*array, total))?;
    array.repeat(total)
}

pub(super) fn reverse_items(runtime: &mut Runtime, array: ArrayMut) -> Outcome<()> {
    array.reverse();
    runtime.spend(work_on(*array, array.len()))
}

pub(super) fn insert_item(
    runtime: &mut Runtime,
    array: ArrayMut,
    index: i64,
    item: View,
) -> Outcome<()> {
    if index > 0 {
        runtime.spend(work_on(*array, array.len().saturating_sub(size(index))))?;
    }
    array.insert(size(index), item)
}

/// Puts `items`, which are not the array itself, in the place of `count` items from `start` on.
pub(super) fn splice(
    runtime: &mut Runtime,
    array: ArrayMut,
    start: i64,
    count: i64,
    items: Array,
) -> Outcome<()> {
    let (start, removed, added, len) = (size(start), size(count), items.len(), array.len());
    // These only make room, and are overwritten.
    array.extend_from(items, 0, added.saturating_sub(removed), 1)?;
    if added != removed {
        array.copy_within(start + removed..len, start + added);
        runtime.spend(work_on(*array, len - start))?;
    }
    assign_slice(runtime, array, start as i64, 1, items)?;
    if added < removed {
        array.truncate(len - removed + added);
    }
    Ok(())
}

pub(super) fn remove_items(
    runtime: &mut Runtime,
    array: ArrayMut,
    start: i64,
    count: i64,
) -> Outcome<()> {
    let (start, count, len) = (size(start), size(count), array.len());
    array.copy_within(start + count..len, start);
    array.truncate(len - count);
    runtime.spend(work_on(*array, len - start))
}
