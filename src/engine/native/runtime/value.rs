//! What any value is and holds.

use super::MAX_DEPTH;
use super::table::{key_of, live_pairs, value_of};
use crate::engine::native::raw::{Object, View, Word};
use crate::engine::native::shape::Container;
use crate::lang::Constant;

pub(super) fn type_name<W>(object: Object<W>) -> &'static str {
    match object {
        Object::None => "None",
        Object::Bool(_) => "bool",
        Object::Int(_) => "int",
        Object::Float(_) => "float",
        Object::Str(_) => "str",
        Object::Range(_) => "range",
        Object::Tuple(_) => "tuple",
        Object::Array(kind, _) | Object::Table(kind, _) => kind.name(),
        Object::Opaque => "function",
    }
}

/// The kind, the length and the items of a list, a tuple or a deque.
#[inline]
pub(in crate::engine::native) fn items_of<W: Word>(
    object: Object<W>,
) -> Option<(Container, usize, impl Iterator<Item = View<W>>)> {
    let (kind, len, tuple, array) = match object {
        Object::Tuple(tuple) => (Container::Tuple, tuple.parts().len(), Some(tuple.parts()), None),
        Object::Array(kind, array) => (kind, array.len(), None, Some(array.items())),
        _ => return None,
    };
    Some((kind, len, tuple.into_iter().flatten().chain(array.into_iter().flatten())))
}

/// A copy of a value that outlives the heap, unless it takes more than `budget` bytes.
pub(in crate::engine::native) fn constant_of<W: Word>(
    value: View<W>,
    mut budget: usize,
) -> Constant {
    copy(value, 0, &mut budget).unwrap_or(Constant::Unknown)
}

fn copy<W: Word>(value: View<W>, depth: usize, budget: &mut usize) -> Option<Constant> {
    let object = value.object();
    let text_len = if let Object::Str(text) = object { text.len() } else { 0 };
    *budget =
        budget.checked_sub(size_of::<Constant>() + text_len).filter(|_| depth <= MAX_DEPTH)?;
    let mut inner = |item| copy(item, depth + 1, budget);
    Some(match (object, items_of(object)) {
        (Object::None, _) => Constant::None,
        (Object::Bool(truth), _) => Constant::Bool(truth),
        (Object::Int(value), _) => Constant::Integer(value),
        (Object::Float(value), _) => Constant::Float(value),
        (Object::Str(text), _) => Constant::Text(text.as_str().into()),
        (_, Some((_, _, items))) => Constant::Sequence(items.map(inner).collect::<Option<_>>()?),
        (Object::Table(Container::Set, table), _) => {
            Constant::Set(live_pairs(table).map(key_of).map(inner).collect::<Option<_>>()?)
        }
        (
            Object::Table(Container::Dict | Container::Counter | Container::DefaultDict, table),
            _,
        ) => {
            let entry = |pair| Some([inner(key_of(pair))?, inner(value_of(pair))?]);
            Constant::Dict(live_pairs(table).map(entry).collect::<Option<_>>()?)
        }
        _ => Constant::Other,
    })
}
