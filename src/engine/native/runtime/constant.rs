//! Copies of values that outlive their heap.

use super::MAX_DEPTH;
use super::text::utf8;
use super::value::{items_of, key_of, value_of};
use crate::engine::native::raw::{Object, View};
use crate::lang::Constant;

/// `Unknown` if it takes more than `budget` bytes.
pub(crate) fn constant_of(value: View, mut budget: usize) -> Constant {
    copy(value, 0, &mut budget).unwrap_or(Constant::Unknown)
}

fn copy(value: View, depth: usize, budget: &mut usize) -> Option<Constant> {
    let object = value.object();
    let extra = match object {
        Object::Str(text) => text.len(),
        Object::Int(integer) => 16 * (integer.limbs() - 1),
        _ => 0,
    };
    *budget =
        budget.checked_sub(size_of::<Constant>() + extra).filter(|_| depth <= MAX_DEPTH / 5)?;
    if let Some(text) = object.text() {
        return Some(Constant::Text(String::from_utf8_lossy(&utf8(text)).into_owned()));
    }
    let mut inner = |item| copy(item, depth + 1, budget);
    Some(match (object, items_of(object)) {
        (Object::None, _) => Constant::None,
        (Object::Bool(truth), _) => Constant::Bool(truth),
        (Object::Int(value), _) => value
            .to_i128()
            .map_or_else(|| Constant::BigInteger(value.big().to_string()), Constant::Integer),
        (Object::Float(value), _) => Constant::Float(value),
        (_, Some((_, _, items))) => Constant::Sequence(items.map(inner).collect::<Option<_>>()?),
        (Object::Table(table), _) if table.kind().is_set() => {
            Constant::Set(table.pairs().map(key_of).map(inner).collect::<Option<_>>()?)
        }
        (Object::Table(table), _) => {
            let entry = |pair| Some([inner(key_of(pair))?, inner(value_of(pair))?]);
            Constant::Dict(table.pairs().map(entry).collect::<Option<_>>()?)
        }
        _ => Constant::Other,
    })
}
