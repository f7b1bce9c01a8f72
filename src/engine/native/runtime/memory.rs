//! What code generation calls where it has no room for an object or an item.

use super::{Runtime, size};
use crate::engine::native::raw::{ArrayMut, Outcome, Str};

/// Verified code cannot make an object of the result, which is an address.
pub(super) fn allocate(runtime: &mut Runtime, len: i64) -> Outcome<usize> {
    runtime.heap.allocate_object(size(len))
}

pub(super) fn make_room(_: &mut Runtime, array: ArrayMut) -> Outcome<()> {
    array.reserve(1)
}

pub(super) fn wide_character<'a>(runtime: &mut Runtime<'a>, code: i64) -> Outcome<Str<'a>> {
    runtime.heap.copy_text(Str::Wide(&[code as u32]))
}
