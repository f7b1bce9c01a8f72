//! Hands a case's fields to generated code.

use std::ops::Range;

use super::ir::{ObjectKind, TypeId};
use super::raw::{ArgumentAllocator, Integer, Object, Outcome};
use super::runtime::decode;
use crate::schema::{Cases, Field, FieldKind, FieldValues};

/// The value of the field at `index`, as the code has it in a value of the type `ty`.
#[inline(always)]
pub(super) fn argument<'h>(
    allocator: ArgumentAllocator<'h>,
    (field, index): (&Field, usize),
    ty: TypeId,
    cases: &'h Cases,
    row: usize,
) -> Outcome<Object<'h>> {
    match cases.fields.get(index) {
        None => integer(allocator, cases.columns[index].get(row)),
        Some(values) if ty == TypeId::INT => integer(allocator, values.integers[row]),
        Some(values) if field.depth() > 0 => {
            list(allocator, field, values, values.of_case(field, row), field.depth(), ty)
        }
        Some(values) => item(allocator, field, values, row),
    }
}

#[inline(always)]
fn integer(allocator: ArgumentAllocator, value: i128) -> Outcome<Object> {
    Ok(Object::Int(match i64::try_from(value) {
        Ok(small) => Integer::Small(small),
        Err(_) => allocator.heap.integer(allocator.heap.word_of_wide(value)?),
    }))
}

#[inline]
fn item<'h>(
    allocator: ArgumentAllocator<'h>,
    field: &Field,
    values: &FieldValues,
    index: usize,
) -> Outcome<Object<'h>> {
    Ok(match field.kind {
        FieldKind::Integer => Object::Int(Integer::Small(values.items[index])),
        FieldKind::Float(_) => Object::Float(f64::from_bits(values.items[index] as u64)),
        FieldKind::Word | FieldKind::Line => {
            Object::Str(decode(allocator.heap, values.text(index))?)
        }
    })
}

/// The program may put other things in the list too, so the items of `ty` can be wider than the
/// field's.
#[inline(always)]
fn list<'h>(
    allocator: ArgumentAllocator<'h>,
    field: &Field,
    values: &'h FieldValues,
    range: Range<usize>,
    depth: usize,
    ty: TypeId,
) -> Outcome<Object<'h>> {
    match allocator.heap.types()[ty].storage.item {
        TypeId::INT | TypeId::FLOAT => allocator.numbers(ty, &values.items[range]),
        _ => list_of_objects(allocator, field, values, range, depth, ty),
    }
}

fn list_of_objects<'h>(
    allocator: ArgumentAllocator<'h>,
    field: &Field,
    values: &'h FieldValues,
    range: Range<usize>,
    depth: usize,
    ty: TypeId,
) -> Outcome<Object<'h>> {
    let (types, array) = (allocator.heap.types(), allocator.array(ty)?);
    let is_list = |variant: &&TypeId| {
        types.object(**variant).is_some_and(|object| object.kind == ObjectKind::List)
    };
    let inner =
        types.variants(types[ty].storage.item).iter().find(is_list).copied().unwrap_or_default();
    array.reserve(range.len())?;
    for index in range {
        array.push_object(match depth {
            1 => item(allocator, field, values, index)?,
            _ => list(allocator, field, values, values.of_list(index), 1, inner)?,
        })?;
    }
    Ok(Object::Array(*array))
}
