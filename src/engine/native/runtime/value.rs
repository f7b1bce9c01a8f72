//! What any value is and holds.

use super::Meter;
use crate::engine::native::ir::{ObjectKind, StructKind};
use crate::engine::native::raw::{Object, Outcome, View};

/// Whether two keys with one hash are equal. A lookup is handed this test, since the equality of
/// dicts and sets itself takes lookups.
pub(super) trait KeyEquality: Fn(View, View, Meter) -> Outcome<bool> {}

impl<F: Fn(View, View, Meter) -> Outcome<bool>> KeyEquality for F {}

/// As Python's messages have it.
pub(super) fn type_name(object: Object) -> &'static str {
    match object {
        Object::None => "NoneType",
        Object::Bool(_) => "bool",
        Object::Int(_) => "int",
        Object::Float(_) => "float",
        Object::Char(_) | Object::Str(_) => "str",
        Object::Bytes(_) => "bytes",
        Object::Instance(_) => "object",
        Object::Range(_) => "range",
        Object::Tuple(_) => "tuple",
        Object::Array(array) => array.kind().name(),
        Object::Table(table) => table.kind().name(),
        Object::TableView(StructKind::Keys, _) => "dict_keys",
        Object::TableView(StructKind::Values, _) => "dict_values",
        Object::TableView(..) => "dict_items",
        Object::Opaque => "function",
    }
}

/// The kind, the length and the items of a list, a tuple or a deque.
#[inline]
pub(crate) fn items_of(object: Object) -> Option<(ObjectKind, usize, impl Iterator<Item = View>)> {
    let (kind, len, tuple, array) = match object {
        Object::Tuple(tuple) => (ObjectKind::Tuple, tuple.parts().len(), Some(tuple.parts()), None),
        Object::Array(array) => (array.kind(), array.len(), None, Some(array.items())),
        _ => return None,
    };
    Some((kind, len, tuple.into_iter().flatten().chain(array.into_iter().flatten())))
}

#[inline(always)]
pub(super) fn key_of(pair: View) -> View {
    pair.parts().next().unwrap_or(pair)
}

pub(super) fn value_of(pair: View) -> View {
    pair.parts().nth(1).unwrap_or(pair)
}
