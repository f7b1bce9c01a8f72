//! Hands a case's fields to generated code.
//!
//! A list of numbers that the program only reads stays where it is. Anything else is copied into
//! the heap, since a rerun must see it as it was.

use std::ops::Range;

use super::ir::PassedField;
use super::raw::{Array, Heap, Object, Word};
use super::runtime::{Outcome, Runtime, encode, push};
use super::shape::{Container, Shape, ShapeKind};
use crate::schema::{Cases, Field, FieldKind, FieldValues};

#[inline(always)]
pub(super) fn pass_fields<W: Word>(
    runtime: &Runtime,
    arguments: &[PassedField],
    fields: &[Field],
    cases: &Cases,
    row: usize,
) -> Outcome<()> {
    let exchange = runtime.context.exchange::<W>();
    for &PassedField { field: index, shape, offset, may_change } in arguments {
        let (field, shape) = (&fields[index], &runtime.code.shapes[shape as usize]);
        let Some(values) = cases.fields.get(index) else {
            exchange[offset].set(W::checked(cases.columns[index].get(row))?);
            continue;
        };
        match shape.kind {
            ShapeKind::Int => exchange[offset].set(W::checked(values.integers[row])?),
            ShapeKind::Container(_, item) => {
                let (range, item) =
                    (values.of_case(field, row), &runtime.code.shapes[item as usize]);
                let is_lent = !may_change
                    && size_of::<W>() == size_of::<i64>()
                    && matches!(item.kind, ShapeKind::Int | ShapeKind::Float);
                exchange[offset].set(match is_lent {
                    true => W::wrap(
                        Array::lent(runtime.heap, item, &values.items[range])?.word().into(),
                    ),
                    false => list::<W>(runtime, field, values, range, field.depth(), item)?.word(),
                });
            }
            _ => {
                let words: [W; 3] = encode(item(runtime.heap, field, values, row)?, shape)?;
                words[..shape.words]
                    .iter()
                    .zip(&exchange[offset..])
                    .for_each(|(&word, cell)| cell.set(word));
            }
        }
    }
    Ok(())
}

#[inline]
fn item<'a, W>(
    heap: &'a Heap,
    field: &Field,
    values: &FieldValues,
    index: usize,
) -> Outcome<Object<'a, W>> {
    Ok(match field.kind {
        FieldKind::Integer => Object::Int(values.items[index].into()),
        FieldKind::Float(_) => Object::Float(f64::from_bits(values.items[index] as u64)),
        FieldKind::Word | FieldKind::Line => Object::Str(heap.text(values.text(index))?),
    })
}

/// The program may put other things in the list too, so `item_shape` can be wider than the field's
/// type.
#[inline(always)]
fn list<'a, W: Word>(
    runtime: &Runtime<'a>,
    field: &Field,
    values: &FieldValues,
    range: Range<usize>,
    depth: usize,
    item_shape: &'a Shape,
) -> Outcome<Array<'a, W>> {
    let array = Array::with_capacity(runtime.heap, item_shape, range.len())?;
    if matches!(item_shape.kind, ShapeKind::Int | ShapeKind::Float) {
        let items = &values.items[range];
        array.extend(runtime.heap, items.len(), |index| W::wrap(items[index].into()))?;
    } else {
        fill(runtime, array, field, values, range, depth)?;
    }
    Ok(array)
}

fn fill<'a, W: Word>(
    runtime: &Runtime<'a>,
    array: Array<'a, W>,
    field: &Field,
    values: &FieldValues,
    range: Range<usize>,
    depth: usize,
) -> Outcome<()> {
    let inner_shape = &runtime.code.shapes[list_item(array.item_shape()).unwrap_or(0) as usize];
    for index in range {
        let next = match depth {
            1 => item(runtime.heap, field, values, index)?,
            _ => Object::Array(
                Container::List,
                list(runtime, field, values, values.of_list(index), 1, inner_shape)?,
            ),
        };
        push(runtime.heap, array, next)?;
    }
    Ok(())
}

fn list_item(shape: &Shape) -> Option<u32> {
    match &shape.kind {
        &ShapeKind::Container(Container::List, item) => Some(item),
        ShapeKind::Union(variants) => variants.iter().find_map(|(_, variant)| list_item(variant)),
        _ => None,
    }
}
