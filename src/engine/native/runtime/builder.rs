//! A list of strings that is only ever joined, as the UTF-8 of each with the separator after it.

use super::Runtime;
use super::text::{decode, utf8};
use crate::engine::native::raw::{Array, ArrayMut, Integer, Outcome, Str, View};

#[inline(always)]
fn append(bytes: ArrayMut, text: Str) -> Outcome<()> {
    match text {
        Str::Ascii([]) => Ok(()),
        Str::Ascii(ascii) => bytes.extend_with_bytes(ascii),
        Str::Wide(_) => bytes.extend_with_bytes(&utf8(text)),
    }
}

#[inline]
pub(super) fn build_text(
    runtime: &mut Runtime,
    bytes: ArrayMut,
    text: Str,
    end: Str,
) -> Outcome<()> {
    runtime.spend(text.len() / 8)?;
    append(bytes, text).and_then(|()| append(bytes, end))
}

#[inline]
pub(super) fn build_value(
    runtime: &mut Runtime,
    bytes: ArrayMut,
    value: View,
    end: Str,
) -> Outcome<()> {
    if let Some(Integer::Small(small)) = value.as_integer() {
        bytes.extend_with_bytes(itoa::Buffer::new().format(small).as_bytes())?;
    } else {
        runtime.write_scratch(|writer| writer.str(value))?;
        bytes.extend_with_bytes(&runtime.state.scratch.text)?;
    }
    append(bytes, end)
}

pub(super) fn join_built<'a>(
    runtime: &mut Runtime<'a>,
    separator: Str,
    bytes: Array,
) -> Outcome<Str<'a>> {
    runtime.spend(bytes.len())?;
    let (heap, len) = (runtime.heap, bytes.len().saturating_sub(utf8(separator).len()));
    bytes.look_at_bytes(|bytes| decode(heap, &bytes[..len]))?
}
