//! Equality and order of any two values.

use std::cmp::Ordering;

use super::integer::of_whole_float;
use super::lookup::position_of;
use super::value::{items_of, key_of, type_name, value_of};
use super::{MAX_DEPTH, Meter, NAN, Runtime, WORK_PER_STEP, type_error, unsupported};
use crate::engine::native::ir::{ObjectKind, StructKind};
use crate::engine::native::raw::{Integer, Object, Outcome, Str, Table, View, Word};

/// Generated code passes these as integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    fn from_word(word: i64) -> Self {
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

    /// What holds if the operands change places.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal => Self::Equal,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }

    /// What Python says of two values that have no order.
    pub fn complaint(self, a: &str, b: &str) -> String {
        let sign = ["==", "<", "<=", ">", ">="][self as usize];
        format!("'{sign}' not supported between instances of '{a}' and '{b}'")
    }
}

/// How deep a comparison is within its values, and whose steps it takes.
#[derive(Clone, Copy)]
pub(super) struct Descent<'a> {
    depth: usize,
    meter: Meter<'a>,
}

impl<'a> Descent<'a> {
    pub fn new(meter: Meter<'a>) -> Self {
        Self { depth: 0, meter }
    }

    /// Into two containers that have `len` items to compare.
    fn enter(self, len: usize) -> Outcome<Self> {
        if self.depth > MAX_DEPTH {
            return unsupported("these values are nested too deeply to compare");
        }
        self.meter.spend(len + WORK_PER_STEP)?;
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

pub(super) fn relate(runtime: &mut Runtime, a: View, b: View, relation: i64) -> Outcome<bool> {
    let descent = Descent::new(runtime.meter());
    match Comparison::from_word(relation) {
        Comparison::Equal => equal(a, b, descent),
        relation => Ok(relation.holds(order(a, b, relation, descent)?)),
    }
}

pub(super) fn relate_texts(runtime: &mut Runtime, a: Str, b: Str, relation: i64) -> Outcome<bool> {
    runtime.spend(a.len().min(b.len()) / 8)?;
    Ok(match Comparison::from_word(relation) {
        Comparison::Equal => a.equals(b),
        relation => relation.holds(a.order(b)),
    })
}

pub(super) fn relate_mixed(_: &mut Runtime, a: Integer, b: f64, relation: i64) -> Outcome<bool> {
    Ok(!b.is_nan() && Comparison::from_word(relation).holds(order_mixed(a, b)))
}

/// Exact, where converting the integer would round it. `float` is no `nan`.
fn order_mixed(integer: Integer, float: f64) -> Ordering {
    match integer {
        _ if float.is_infinite() => 0f64.total_cmp(&float),
        Integer::Small(small) if small.unsigned_abs() < 1 << 53 => {
            (small as f64).total_cmp(&(float + 0.0))
        }
        _ => integer.big().as_ref().cmp(&of_whole_float(float.trunc())),
    }
}

/// `None` unless both are numbers.
#[inline]
fn order_numbers(a: Object, b: Object) -> Outcome<Option<Ordering>> {
    fn promote(object: Object) -> Object {
        if let Object::Bool(truth) = object {
            Object::Int(Integer::Small(truth.into()))
        } else {
            object
        }
    }
    Ok(Some(match (promote(a), promote(b)) {
        (Object::Int(Integer::Small(a)), Object::Int(Integer::Small(b))) => a.cmp(&b),
        (Object::Int(a), Object::Int(b)) => a.big().cmp(&b.big()),
        (Object::Float(a), Object::Float(b)) => {
            return a.partial_cmp(&b).map_or_else(|| unsupported(NAN), |it| Ok(Some(it)));
        }
        (Object::Float(float), Object::Int(_)) | (Object::Int(_), Object::Float(float))
            if float.is_nan() =>
        {
            return unsupported(NAN);
        }
        (Object::Int(a), Object::Float(b)) => order_mixed(a, b),
        (Object::Float(a), Object::Int(b)) => order_mixed(b, a).reverse(),
        _ => return Ok(None),
    }))
}

#[inline(always)]
fn are_plain_alike(a: View, b: View) -> bool {
    a.layout().id == b.layout().id && a.is_plain() && b.is_plain()
}

#[inline(always)]
fn values_of(words: &[Word]) -> impl Iterator<Item = i64> {
    words.iter().map(Word::get)
}

/// For two keys with one hash.
#[inline]
pub(super) fn is_same_key(a: View, b: View, meter: Meter) -> Outcome<bool> {
    match (a.object(), b.object()) {
        (Object::Str(a), Object::Str(b)) => Ok(a.equals(b)),
        (Object::Int(a), Object::Int(b)) => Ok(a == b),
        _ => equal(a, b, Descent::new(meter)),
    }
}

fn equal(a: View, b: View, descent: Descent) -> Outcome<bool> {
    if are_plain_alike(a, b) {
        return Ok(values_of(a.words()).eq(values_of(b.words())));
    }
    let (a, b) = (a.object(), b.object());
    let is_nan = |object| matches!(object, Object::Float(float) if f64::is_nan(float));
    match (a, b) {
        // Of two, Python would ask whether they are the same object.
        _ if is_nan(a) != is_nan(b) => Ok(false),
        (Object::None, Object::None) => Ok(true),
        (Object::Instance(a), Object::Instance(b)) => Ok(a == b),
        (Object::Bytes(a), Object::Bytes(b)) => {
            descent.meter.spend(a.len() / 8).map(|()| a.equals(b))
        }
        (Object::Opaque | Object::Range(_), _) | (_, Object::Opaque | Object::Range(_)) => {
            unsupported("comparing functions or ranges is not supported")
        }
        (Object::Table(..) | Object::TableView(..), _) => equal_tables(a, b, descent),
        (Object::Array(a), Object::Array(b)) if a.address() == b.address() => Ok(true),
        (Object::Array(a), Object::Array(b)) if a.kind() != b.kind() || a.len() != b.len() => {
            Ok(false)
        }
        (Object::Array(a), Object::Array(b))
            if a.item_layout().id == b.item_layout().id && a.has_plain_words() =>
        {
            descent.enter(a.len()).map(|_| values_of(a.words()).eq(values_of(b.words())))
        }
        _ => match (a.text().zip(b.text()), items_of(a), items_of(b)) {
            (Some((a, b)), ..) => descent.meter.spend(a.len() / 8).map(|()| a.equals(b)),
            (_, Some((this, len, a)), Some((that, other_len, b)))
                if (this, len) == (that, other_len) =>
            {
                let descent = descent.enter(len)?;
                all(a.zip(b).map(|(a, b)| equal(a, b, descent)))
            }
            _ => Ok(order_numbers(a, b)? == Some(Ordering::Equal)),
        },
    }
}

fn all(mut tests: impl Iterator<Item = Outcome<bool>>) -> Outcome<bool> {
    tests.find(|test| !matches!(test, Ok(true))).unwrap_or(Ok(true))
}

/// What a table or a view of one is to `==`.
#[derive(Clone, Copy, PartialEq)]
enum Comparable {
    Keys,
    Items,
    Mapping,
    Counts,
}

fn comparable(object: Object) -> Option<(Comparable, Table)> {
    Some(match object {
        Object::Table(table) if table.kind().is_set() => (Comparable::Keys, table),
        Object::Table(table) if table.kind() == ObjectKind::Counter => (Comparable::Counts, table),
        Object::Table(table) => (Comparable::Mapping, table),
        Object::TableView(StructKind::Keys, table) => (Comparable::Keys, table),
        Object::TableView(StructKind::Items, table) => (Comparable::Items, table),
        _ => return None,
    })
}

fn equal_tables(a: Object, b: Object, descent: Descent) -> Outcome<bool> {
    use Comparable::{Counts, Items, Keys, Mapping};
    let Some(((this, a), (that, b))) = comparable(a).zip(comparable(b)) else {
        return match (a, b) {
            (Object::TableView(..), Object::TableView(..)) => {
                unsupported("put `list` around `values()` to compare it")
            }
            _ => Ok(false),
        };
    };
    let descent = descent.enter(a.entry_count())?;
    let compares_values = match [this, that] {
        [Items, Keys] | [Keys, Items] => {
            return unsupported("put `set` around `items()` to compare it");
        }
        [Counts, Counts] => {
            return Ok(has_counts_of(a, b, descent)? && has_counts_of(b, a, descent)?);
        }
        [Keys, Keys] => false,
        [Items, Items] | [Mapping | Counts, Mapping | Counts] => true,
        _ => return Ok(false),
    };
    if a.len() != b.len() || a.address() == b.address() {
        return Ok(a.len() == b.len());
    }
    all(a.pairs().map(|pair| {
        match position_of(b, key_of(pair), descent.meter, is_same_key)?.and_then(|at| b.pair(at)) {
            Some(other) if compares_values => equal(value_of(pair), value_of(other), descent),
            found => Ok(found.is_some()),
        }
    }))
}

/// To a `Counter`, a missing key counts 0.
fn has_counts_of(counter: Table, other: Table, descent: Descent) -> Outcome<bool> {
    all(other.pairs().map(|pair| {
        let found = position_of(counter, key_of(pair), descent.meter, is_same_key)?
            .and_then(|at| counter.pair(at));
        match found {
            Some(own) => equal(value_of(own), value_of(pair), descent),
            None => Ok(order_numbers(Object::Int(Integer::Small(0)), value_of(pair).object())?
                == Some(Ordering::Equal)),
        }
    }))
}

/// `relation` is what a message says was asked.
pub(super) fn order(a: View, b: View, relation: Comparison, descent: Descent) -> Outcome<Ordering> {
    if are_plain_alike(a, b) {
        return Ok(values_of(a.words()).cmp(values_of(b.words())));
    }
    let (this, that) = (a.object(), b.object());
    if let Some(order) = order_numbers(this, that)? {
        return Ok(order);
    }
    let bytes =
        if let (Object::Bytes(a), Object::Bytes(b)) = (this, that) { Some((a, b)) } else { None };
    if let Some((a, b)) = this.text().zip(that.text()).or(bytes) {
        return descent.meter.spend(a.len().min(b.len()) / 8).map(|()| a.order(b));
    }
    match (items_of(this), items_of(that)) {
        (Some((kind, len, a)), Some((other_kind, other_len, b))) if kind == other_kind => {
            let is_same = match (this, that) {
                (Object::Array(a), Object::Array(b)) => a.address() == b.address(),
                _ => false,
            };
            let inner = descent.enter(if is_same { 0 } else { len.min(other_len) })?;
            let mut orders =
                a.zip(b).take_while(|_| !is_same).map(|(a, b)| order(a, b, relation, inner));
            orders
                .find(|order| !matches!(order, Ok(Ordering::Equal)))
                .unwrap_or(Ok(len.cmp(&other_len)))
        }
        // Equal items of a sequence are passed over, and need no order.
        _ if descent.depth > 0 && equal(a, b, descent)? => Ok(Ordering::Equal),
        _ if [this, that]
            .iter()
            .all(|&it| matches!(comparable(it), Some((Comparable::Keys, _)))) =>
        {
            unsupported("sets have no order to sort them by")
        }
        _ => type_error(relation.complaint(type_name(this), type_name(that))),
    }
}
