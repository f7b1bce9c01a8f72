//! Lists, tuples and deques.

use std::cell::Cell;

use super::{Exception, Outcome, Runtime, raise, size};
use crate::engine::native::raw::{Array, Heap, Object, View, Word};
use crate::engine::native::shape::{Shape, ShapeKind};

const MISMATCH: &str = "casemill has mixed up two types here; please report this";

pub(super) fn expect_shape(found: &Shape, expected: &Shape) -> Outcome<()> {
    if std::ptr::eq(found, expected) { Ok(()) } else { raise(MISMATCH) }
}

/// The words of a number, a string or an array as a value of `shape`, which may be a union. Any
/// words beyond these are 0.
#[inline]
pub(in crate::engine::native) fn encode<W: Word>(
    object: Object<W>,
    shape: &Shape,
) -> Outcome<[W; 3]> {
    let zero = W::default();
    let [a, b] = match (object, &shape.kind) {
        (Object::Int(value), ShapeKind::Int) => [W::checked(value)?, zero],
        (Object::Float(value), ShapeKind::Float) => {
            [W::wrap((value.to_bits() as i64).into()), zero]
        }
        (Object::Str(text), ShapeKind::Str) => text.words(),
        (Object::Array(kind, array), &ShapeKind::Container(wanted, _)) if kind == wanted => {
            [array.word(), zero]
        }
        (_, ShapeKind::Union(variants)) => return encode_variant(object, variants),
        _ => return raise(MISMATCH),
    };
    Ok([a, b, zero])
}

fn encode_variant<W: Word>(object: Object<W>, variants: &[(i64, Shape)]) -> Outcome<[W; 3]> {
    for (tag, shape) in variants {
        match encode(object, shape) {
            Ok([a, b, _]) => return Ok([W::wrap((*tag).into()), a, b]),
            Err(Exception::Overflow) => return Err(Exception::Overflow),
            Err(_) => {}
        }
    }
    raise(MISMATCH)
}

/// Appends a number, a string or an array, whatever else the array can hold.
#[inline]
pub(in crate::engine::native) fn push<W: Word>(
    heap: &Heap,
    array: Array<W>,
    item: Object<W>,
) -> Outcome<()> {
    let words = encode(item, array.item_shape())?;
    array.extend(heap, 1, |index| words.get(index).copied().unwrap_or_default())
}

pub(super) fn new_array<'a, W: Word>(
    runtime: &mut Runtime<'a>,
    item: &'a Shape,
) -> Outcome<Array<'a, W>> {
    Array::new(runtime.heap, item)
}

pub(super) fn reserve<W: Word>(runtime: &mut Runtime, array: Array<W>, extra: i128) -> Outcome<()> {
    array.to_change(runtime.heap)?.reserve(runtime.heap, size(extra))
}

pub(super) fn append_item<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    item: View<W>,
) -> Outcome<()> {
    expect_shape(item.shape(), array.item_shape())?;
    array.to_change(runtime.heap)?.extend(runtime.heap, 1, |index| item.words()[index].get())
}

pub(super) fn append_slice<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    source: Array<W>,
    start: i128,
    count: i128,
    step: i128,
) -> Outcome<()> {
    let (array, start, count, stride) =
        (array.to_change(runtime.heap)?, size(start), size(count), array.stride);
    if count == 0 {
        return Ok(());
    }
    expect_shape(source.item_shape(), array.item_shape())?;
    runtime.spend(count * stride)?;
    // Growing may slide the items, and the source may be the array itself.
    array.reserve(runtime.heap, count)?;
    let words = source.words();
    if step == 1 {
        let words = &words[start * stride..][..count * stride];
        return array.extend(runtime.heap, count, |index| words[index].get());
    }
    let first_word = |item: usize| {
        start.wrapping_add_signed((item as isize).wrapping_mul(step as isize)) * stride
    };
    match stride {
        1 => array.extend(runtime.heap, count, |index| words[first_word(index)].get()),
        _ => array.extend(runtime.heap, count, |index| {
            words[first_word(index / stride) + index % stride].get()
        }),
    }
}

pub(super) fn append_table<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    table: i128,
) -> Outcome<()> {
    let table = &runtime.code.tables[size(table)];
    runtime.spend(table.len())?;
    array.reserve(runtime.heap, table.len())?;
    table.iter().try_for_each(|&value| push(runtime.heap, array, Object::Int(value)))
}

pub(super) fn append_range<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    start: i128,
    count: i128,
    step: i128,
) -> Outcome<()> {
    let (array, count) = (array.to_change(runtime.heap)?, size(count));
    let value = |index: usize| start.wrapping_add(step.wrapping_mul(index as i128));
    array.reserve(runtime.heap, count)?;
    runtime.spend(count)?;
    match array.item_shape().kind {
        ShapeKind::Int => array.extend(runtime.heap, count, |index| W::wrap(value(index))),
        _ => (0..count).try_for_each(|index| push(runtime.heap, array, Object::Int(value(index)))),
    }
}

pub(super) fn repeat_items<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    times: i128,
) -> Outcome<()> {
    let array = array.to_change(runtime.heap)?;
    let total = array.len().checked_mul(size(times)).ok_or(Exception::Memory)?;
    array.truncate(total);
    array.reserve(runtime.heap, total - array.len())?;
    runtime.spend(total * array.stride)?;
    if let [only] = array.words() {
        let word = only.get();
        return array.extend(runtime.heap, total - 1, |_| word);
    }
    while array.len() < total {
        let words = array.words();
        array.extend(runtime.heap, array.len().min(total - array.len()), |index| {
            words[index].get()
        })?;
    }
    Ok(())
}

pub(super) fn reverse_items<W: Word>(runtime: &mut Runtime, array: Array<W>) -> Outcome<()> {
    let (words, stride) = (array.to_change(runtime.heap)?.words(), array.stride.max(1));
    let pairs = words.chunks_exact(stride).zip(words.rchunks_exact(stride)).take(array.len() / 2);
    pairs
        .flat_map(|(left, right)| left.iter().zip(right))
        .for_each(|(left, right)| left.swap(right));
    runtime.spend(words.len())
}

pub(super) fn insert_item<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    index: i128,
    item: View<W>,
) -> Outcome<()> {
    expect_shape(item.shape(), array.item_shape())?;
    match size(index) {
        0 => array.to_change(runtime.heap)?.push_front(runtime.heap, item.words()),
        index => replace(runtime, array, index, 0, 1, item.words()),
    }
}

/// `items` is not the array itself.
pub(super) fn splice<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    start: i128,
    count: i128,
    items: Array<W>,
) -> Outcome<()> {
    expect_shape(items.item_shape(), array.item_shape())?;
    replace(runtime, array, size(start), size(count), items.len(), items.words())
}

pub(super) fn remove_items<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    start: i128,
    count: i128,
) -> Outcome<()> {
    replace(runtime, array, size(start), size(count), 0, &[])
}

/// Puts `added` items, made of `new`, in the place of `removed` items from `start` on.
fn replace<W: Word>(
    runtime: &mut Runtime,
    array: Array<W>,
    start: usize,
    removed: usize,
    added: usize,
    new: &[Cell<W>],
) -> Outcome<()> {
    let (array, len, stride) = (array.to_change(runtime.heap)?, array.len(), array.stride);
    array.extend(runtime.heap, added.saturating_sub(removed), |_| W::default())?;
    if added != removed {
        array.copy_within(start + removed..len, start + added);
        runtime.spend((len - start) * stride)?;
    }
    array.words()[start * stride..].iter().zip(new).for_each(|(word, new)| word.set(new.get()));
    array.truncate(len - removed + added);
    Ok(())
}
