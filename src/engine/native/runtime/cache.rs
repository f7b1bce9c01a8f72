//! What `functools.cache` needs: a table for each thread, and results that cannot change.

use super::{MAX_DEPTH, Outcome, Runtime, raise};
use crate::engine::native::raw::{Object, Table, View, Word};

pub(super) fn thread_cache<'a, W: Word>(
    runtime: &mut Runtime<'a>,
    table: Table<'a, W>,
) -> Outcome<Table<'a, W>> {
    if runtime.heap.is_frozen || !table.entries().is_frozen() {
        return Ok(table);
    }
    if let Some(own) = runtime.cache_for(table) {
        return Ok(own);
    }
    let own = Table::<W>::new(runtime.heap, table.entries().item_shape())?;
    runtime.scratch.caches.push([table, own].map(|each| each.word().address()));
    Ok(own)
}

pub(super) fn freeze<W: Word>(_: &mut Runtime, value: View<W>) -> Outcome<()> {
    freeze_within(value, 0)
}

fn freeze_within<W: Word>(value: View<W>, depth: usize) -> Outcome<()> {
    let array = match value.object() {
        _ if depth > MAX_DEPTH => return raise("this result is nested too deeply to cache"),
        Object::Tuple(tuple) => {
            return tuple.parts().try_for_each(|part| freeze_within(part, depth + 1));
        }
        Object::Array(_, array) => array,
        Object::Table(_, table) => table.entries(),
        _ => return Ok(()),
    };
    if array.is_frozen() {
        return Ok(());
    }
    array.freeze();
    array
        .items()
        .filter(|item| !item.shape().is_plain)
        .try_for_each(|item| freeze_within(item, depth + 1))
}
