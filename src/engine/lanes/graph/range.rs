//! The least and greatest value of each operation.

use super::{End, Graph, Operation};
use crate::engine::arithmetic::{Binary, Integer, Unary, checked};
use crate::schema::{Width, bits_of};

/// Never empty. Results that overflow fail their check, so they need not be inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub const ALL: Self = Self { low: i128::MIN, high: i128::MAX };

    pub fn of(value: i128) -> Self {
        Self { low: value, high: value }
    }

    /// `-2^bits..2^bits`.
    pub fn of_bits(bits: u32) -> Self {
        Self { low: i128::MIN >> (127 - bits), high: i128::MAX >> (127 - bits) }
    }

    fn spanning(values: impl IntoIterator<Item = i128>) -> Self {
        values.into_iter().map(Self::of).reduce(Self::join).unwrap_or(Self::ALL)
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn only(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn is_truth(self) -> bool {
        self.low >= 0 && self.high <= 1
    }

    pub fn width(self) -> Width {
        Width::holding(self.bits())
    }

    pub fn bits(self) -> u32 {
        bits_of(self.low).max(bits_of(self.high))
    }

    fn magnitude(self) -> i128 {
        self.low.saturating_abs().max(self.high.saturating_abs())
    }

    /// The part from `low` on. If there is none, no case gets here and any range will do.
    pub fn from(self, low: i128) -> Self {
        Self { low: self.low.max(low).min(self.high), high: self.high }
    }

    pub fn up_to(self, high: i128) -> Self {
        Self { low: self.low, high: self.high.min(high).max(self.low) }
    }

    /// The outcome of a comparison that `always` or `never` holds.
    fn verdict(always: bool, never: bool) -> Self {
        Self { low: always.into(), high: (always || !never).into() }
    }

    fn corners(self, other: Self) -> [(i128, i128); 4] {
        [
            (self.low, other.low),
            (self.low, other.high),
            (self.high, other.low),
            (self.high, other.high),
        ]
    }

    /// The remainders that these divisors can leave.
    fn remainders(self) -> Self {
        Self { low: self.low.min(-1) + 1, high: self.high.max(1) - 1 }
    }
}

impl Graph {
    pub(super) fn range_of(&self, operation: &Operation) -> Range {
        let range = |node| self.range(node);
        match *operation {
            Operation::Constant(value) => Range::of(value),
            Operation::Field(field) => self.field_ranges.get(field).copied().unwrap_or(Range::ALL),
            Operation::Unary(operation, operand) => unary(operation, range(operand)),
            Operation::Binary(operation, [a, b]) => binary(operation, range(a), range(b)),
            Operation::Fits(operation, [a, b]) => {
                Range::verdict(always_fits(operation, range(a), range(b)), false)
            }
            Operation::Bounded(End::Low, [value, bound]) => range(value).from(range(bound).low),
            Operation::Bounded(End::High, [value, bound]) => range(value).up_to(range(bound).high),
            Operation::Select([_, a, b]) => range(a).join(range(b)),
            Operation::PowerModulo([.., modulus]) => range(modulus).remainders(),
            Operation::LookUp(ref table, _) => Range::spanning(table.iter().copied()),
        }
    }
}

fn unary(operation: Unary, a: Range) -> Range {
    match operation {
        Unary::Abs => Range { low: a.low.max(a.high.saturating_neg()).max(0), high: a.magnitude() },
        Unary::BitLength | Unary::BitCount => Range { low: 0, high: i128::from(a.bits()) + 1 },
        Unary::Isqrt => Range { low: a.low.unary(operation), high: a.high.unary(operation) },
    }
}

fn always_fits(operation: Binary, a: Range, b: Range) -> bool {
    match operation {
        Binary::Divide => !(a.contains(i128::MIN) && b.contains(-1)),
        Binary::Gcd => !a.contains(i128::MIN) && !b.contains(i128::MIN),
        Binary::Power => checked(operation, a.magnitude(), b.high).is_some() && a.low > i128::MIN,
        _ => a.corners(b).iter().all(|&(a, b)| checked(operation, a, b).is_some()),
    }
}

fn binary(operation: Binary, a: Range, b: Range) -> Range {
    // Right for an operation that is monotonic in each operand.
    let at_corners = |b: Range, apply: &dyn Fn(i128, i128) -> i128| {
        Range::spanning(a.corners(b).map(|(a, b)| apply(a, b)))
    };
    let exact = |a: i128, b| a.binary(operation, b);
    let saturated = |a: i128, b, negative: bool| {
        checked(operation, a, b).unwrap_or(if negative { i128::MIN } else { i128::MAX })
    };
    match operation {
        Binary::Add => at_corners(b, &i128::saturating_add),
        Binary::Subtract => at_corners(b, &i128::saturating_sub),
        Binary::Multiply => at_corners(b, &i128::saturating_mul),
        Binary::Min | Binary::Max => at_corners(b, &exact),
        Binary::ShiftLeft => at_corners(b.from(0), &|a, b| saturated(a, b, a < 0)),
        Binary::ShiftRight => at_corners(b.from(0), &exact),
        Binary::Divide => {
            let sides = [(b.high > 0).then(|| b.from(1)), (b.low < 0).then(|| b.up_to(-1))];
            let quotients =
                sides.into_iter().flatten().map(|b| at_corners(b, &|a, b| saturated(a, b, false)));
            quotients.reduce(Range::join).unwrap_or(Range::of(0))
        }
        Binary::Modulo if a.low >= 0 => b.remainders().up_to(a.high),
        Binary::Modulo => b.remainders(),
        Binary::Power if always_fits(operation, a, b) || a.low >= 0 => {
            let high = saturated(a.magnitude(), b.high, false).max(1);
            Range { low: if a.low >= 0 { a.low.min(1) } else { -high }, high }
        }
        Binary::Power => Range::ALL,
        Binary::And if a.low >= 0 || b.low >= 0 => {
            let limit = |range: Range| if range.low >= 0 { range.high } else { i128::MAX };
            Range { low: 0, high: limit(a).min(limit(b)) }
        }
        Binary::And | Binary::Or | Binary::Xor => {
            let both = a.join(b);
            Range::of_bits(both.bits()).from(if both.low >= 0 { 0 } else { i128::MIN })
        }
        Binary::Gcd => Range { low: 0, high: a.join(b).magnitude() },
        Binary::Less => Range::verdict(a.high < b.low, a.low >= b.high),
        Binary::AtMost => Range::verdict(a.high <= b.low, a.low > b.high),
        Binary::Equal => Range::verdict(false, a.high < b.low || b.high < a.low),
        Binary::Unequal => Range::verdict(a.high < b.low || b.high < a.low, false),
    }
}
