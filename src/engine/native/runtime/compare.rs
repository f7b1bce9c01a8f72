//! Equality and order of any two values.

use std::cmp::Ordering;

use super::table::{key_of, live_pairs, position_of, value_of};
use super::value::{items_of, type_name};
use super::{Exception, MAX_DEPTH, NAN, Outcome, Runtime, WORK_PER_STEP, raise};
use crate::engine::native::raw::{Object, Str, Table, View, Word};
use crate::engine::native::shape::Container;

/// Generated code passes these as integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::native) enum RuntimeRelation {
    Equal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl RuntimeRelation {
    fn from_word(word: i128) -> Self {
        [Self::Equal, Self::Less, Self::AtMost, Self::Greater, Self::AtLeast][word as usize]
    }

    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

/// How deep a comparison is within its values, and whose steps it takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Descent<'r, 'a> {
    depth: usize,
    payer: Option<&'r Runtime<'a>>,
}

impl Descent<'_, '_> {
    /// Into two containers that have `len` items to compare.
    fn enter(self, len: usize) -> Outcome<Self> {
        if self.depth > MAX_DEPTH {
            return raise("these values are nested too deeply to compare");
        }
        self.payer.map_or(Ok(()), |runtime| runtime.spend(len + WORK_PER_STEP))?;
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

pub(super) fn relate<W: Word>(
    runtime: &mut Runtime,
    a: View<W>,
    b: View<W>,
    relation: i128,
) -> Outcome<bool> {
    let descent = Descent { depth: 0, payer: Some(runtime) };
    match RuntimeRelation::from_word(relation) {
        RuntimeRelation::Equal => equal(a, b, descent),
        relation => Ok(relation.holds(order(a, b, descent)?)),
    }
}

pub(super) fn relate_texts(runtime: &mut Runtime, a: Str, b: Str, relation: i128) -> Outcome<bool> {
    runtime.spend(a.len().min(b.len()) / 8)?;
    // UTF-8 keeps the order of code points.
    Ok(RuntimeRelation::from_word(relation).holds((*a).cmp(&b)))
}

pub(super) fn relate_mixed(_: &mut Runtime, a: i128, b: f64, relation: i128) -> Outcome<bool> {
    Ok(!b.is_nan() && RuntimeRelation::from_word(relation).holds(order_mixed(a, b)))
}

/// Exact, where converting the integer would round it.
fn order_mixed(integer: i128, float: f64) -> Ordering {
    match (integer as f64).total_cmp(&(float + 0.0)) {
        Ordering::Equal if float >= i128::MAX as f64 => Ordering::Less,
        Ordering::Equal => integer.cmp(&(float as i128)),
        unequal => unequal,
    }
}

/// `None` unless both are numbers. A `nan` comes after all others.
fn order_numbers<W>(a: Object<W>, b: Object<W>) -> Option<Ordering> {
    fn promote<W>(object: Object<W>) -> Object<W> {
        if let Object::Bool(truth) = object { Object::Int(truth.into()) } else { object }
    }
    let tidy = |float: f64| if float.is_nan() { f64::NAN } else { float + 0.0 };
    Some(match (promote(a), promote(b)) {
        (Object::Int(a), Object::Int(b)) => a.cmp(&b),
        (Object::Int(a), Object::Float(b)) => order_mixed(a, tidy(b)),
        (Object::Float(a), Object::Int(b)) => order_mixed(b, tidy(a)).reverse(),
        (Object::Float(a), Object::Float(b)) => tidy(a).total_cmp(&tidy(b)),
        _ => return None,
    })
}

fn is_nan<W>(object: &Object<W>) -> bool {
    matches!(object, Object::Float(float) if float.is_nan())
}

fn have_plain_shape<W: Word>(a: View<W>, b: View<W>) -> bool {
    a.shape().is_plain && std::ptr::eq(a.shape(), b.shape())
}

pub(super) fn equal<W: Word>(a: View<W>, b: View<W>, descent: Descent) -> Outcome<bool> {
    if have_plain_shape(a, b) {
        return Ok(a.words() == b.words());
    }
    let (a, b) = (a.object(), b.object());
    match (a, b) {
        // Python would ask whether they are the same object.
        _ if is_nan(&a) && is_nan(&b) => raise(NAN),
        (Object::Str(a), Object::Str(b)) => Ok(*a == *b),
        (Object::None, Object::None) => Ok(true),
        (Object::Opaque | Object::Range(_), _) | (_, Object::Opaque | Object::Range(_)) => {
            raise("comparing functions or ranges is not supported")
        }
        (Object::Table(this, a), Object::Table(that, b)) => {
            equal_tables([this, that], a, b, descent)
        }
        (Object::Array(this, a), Object::Array(that, b))
            if a.item_shape().is_plain && std::ptr::eq(a.item_shape(), b.item_shape()) =>
        {
            Ok(this == that
                && a.len() == b.len()
                && descent.enter(a.len()).map(|_| a.words() == b.words())?)
        }
        _ => match (items_of(a), items_of(b)) {
            (Some((this, len, a)), Some((that, other_len, b)))
                if (this, len) == (that, other_len) =>
            {
                let descent = descent.enter(len)?;
                all(a.zip(b).map(|(a, b)| equal(a, b, descent)))
            }
            _ => Ok(order_numbers(a, b) == Some(Ordering::Equal)),
        },
    }
}

fn all(mut tests: impl Iterator<Item = Outcome<bool>>) -> Outcome<bool> {
    tests.find(|test| !matches!(test, Ok(true))).unwrap_or(Ok(true))
}

fn equal_tables<W: Word>(
    kinds: [Container; 2],
    a: Table<W>,
    b: Table<W>,
    descent: Descent,
) -> Outcome<bool> {
    use Container::*;
    let compares_values = match kinds {
        [Values, _] | [_, Values] | [Items, Set | Keys] | [Set | Keys, Items] => {
            return raise("put `list` or `set` around the view to compare it");
        }
        [Counter, Counter] => return Ok(has_counts_of(a, b)? && has_counts_of(b, a)?),
        [Set | Keys, Set | Keys] => false,
        [Items, Items] | [Dict | Counter | DefaultDict, Dict | Counter | DefaultDict] => true,
        _ => return Ok(false),
    };
    if a.header.count != b.header.count {
        return Ok(false);
    }
    let descent = descent.enter(a.entries().len())?;
    let is_in_b = |pair| match position_of(b, key_of(pair))? {
        Some(position) if compares_values => {
            equal(value_of(pair), value_of(b.entries().item(position)), descent)
        }
        found => Ok(found.is_some()),
    };
    all(live_pairs(a).map(is_in_b))
}

/// To a `Counter`, a missing key counts 0.
fn has_counts_of<W: Word>(counter: Table<W>, other: Table<W>) -> Outcome<bool> {
    all(live_pairs(other).map(|pair| {
        let count = position_of(counter, key_of(pair))?
            .map_or(Object::Int(0), |at| value_of(counter.entries().item(at)).object());
        Ok(order_numbers(count, value_of(pair).object()) == Some(Ordering::Equal))
    }))
}

fn order<W: Word>(a: View<W>, b: View<W>, descent: Descent) -> Outcome<Ordering> {
    let mut exception = None;
    let order = total_order(a, b, descent, &mut exception);
    exception.map_or(Ok(order), Err)
}

/// An order even of values that have none in Python, since sorting needs one. For those it sets
/// `exception`.
pub(super) fn total_order<W: Word>(
    a: View<W>,
    b: View<W>,
    descent: Descent,
    exception: &mut Option<Exception>,
) -> Ordering {
    if have_plain_shape(a, b) {
        return a.words().cmp(b.words());
    }
    let (this, that) = (a.object(), b.object());
    if let Some(order) = order_numbers(this, that) {
        if is_nan(&this) || is_nan(&that) {
            *exception = raise::<()>(NAN).err();
        }
        return order;
    }
    match (this, that, items_of(this), items_of(that)) {
        (Object::Str(a), Object::Str(b), ..) => return (*a).cmp(&b),
        (.., Some((kind, len, a)), Some((other_kind, other_len, b))) if kind == other_kind => {
            let inner = match descent.enter(len.min(other_len)) {
                Ok(inner) => inner,
                Err(failure) => {
                    *exception = Some(failure);
                    // An unequal pair ends a comparison, but would make a sort's order inconsistent.
                    return if descent.payer.is_some() { Ordering::Less } else { Ordering::Equal };
                }
            };
            let mut orders = a.zip(b).map(|(a, b)| total_order(a, b, inner, exception));
            return orders.find(|order| order.is_ne()).unwrap_or(len.cmp(&other_len));
        }
        // Equal items of a sequence are passed over, and need no order.
        _ if descent.depth > 0 && matches!(equal(a, b, descent), Ok(true)) => {}
        _ if exception.is_some() => {}
        _ => {
            *exception =
                raise::<()>(format!("{} and {} have no order", type_name(this), type_name(that)))
                    .err()
        }
    }
    let rank = |object| match object {
        Object::Bool(_) | Object::Int(_) | Object::Float(_) => "",
        _ => type_name::<W>(object),
    };
    rank(this).cmp(rank(that))
}
