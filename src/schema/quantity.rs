//! The length of a list or the number of repeats, in terms of earlier fields.

use super::{Field, FieldValues, MAX_FIELDS};

#[derive(Clone, Debug)]
pub(crate) struct Quantity {
    /// As the layout spells it.
    pub text: String,
    pub term: Term,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Constant(i128),
    /// The integer that was read last for a field.
    Latest(usize),
    /// The number of characters in the string that was read last for a field.
    TextLen(usize),
    /// Of a list: the whole field, or if `is_inner` the part that was read last.
    Aggregate {
        aggregate: Aggregate,
        field: usize,
        is_inner: bool,
    },
    Arithmetic(Arithmetic, Box<[Self; 2]>),
    /// A condition, the value if it is not 0, and the value if it is.
    Choice(Box<[Self; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aggregate {
    Len,
    Sum,
    Min,
    Max,
    Item(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    And,
    Or,
    Xor,
    Min,
    Max,
    Less,
    Equal,
}

/// `scale * field + offset`, which is what most terms are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Linear {
    pub field: usize,
    pub scale: i64,
    pub offset: i64,
}

impl Linear {
    pub const ONE: Self = Self::constant(1);

    const fn constant(offset: i64) -> Self {
        Self { field: 0, scale: 0, offset }
    }

    /// Its value, given the integer that was read last for each field.
    #[inline(always)]
    pub fn at(&self, latest: &[i64; MAX_FIELDS]) -> Option<i64> {
        // A constant does not wait for a number that is still being read.
        if self.scale == 0 {
            return Some(self.offset);
        }
        latest[self.field % MAX_FIELDS].checked_mul(self.scale)?.checked_add(self.offset)
    }
}

impl Term {
    pub fn as_linear(&self) -> Option<Linear> {
        let (operation, a, b) = match self {
            Self::Constant(value) => return i64::try_from(*value).ok().map(Linear::constant),
            &Self::Latest(field) => return Some(Linear { field, scale: 1, offset: 0 }),
            Self::Arithmetic(operation, operands) => {
                (operation, operands[0].as_linear()?, operands[1].as_linear()?)
            }
            _ => return None,
        };
        let field = [a, b].iter().find(|each| each.scale != 0).map_or(0, |each| each.field);
        let (scale, offset) = match operation {
            _ if a.scale != 0 && b.scale != 0 => return None,
            Arithmetic::Add => (a.scale + b.scale, a.offset.checked_add(b.offset)?),
            Arithmetic::Subtract => {
                (a.scale.checked_sub(b.scale)?, a.offset.checked_sub(b.offset)?)
            }
            Arithmetic::Multiply => (
                a.scale.checked_mul(b.offset)? + b.scale.checked_mul(a.offset)?,
                a.offset.checked_mul(b.offset)?,
            ),
            _ => return None,
        };
        Some(Linear { field, scale, offset })
    }

    /// Its value in the case that is being added to `values`, unless it has none or overflows.
    #[inline]
    pub fn evaluate(&self, fields: &[Field], values: &[FieldValues]) -> Option<i128> {
        match *self {
            Self::Constant(value) => Some(value),
            Self::Latest(field) => {
                let FieldValues { integers, items, .. } = &values[field];
                integers.last().copied().or_else(|| items.last().map(|&item| item.into()))
            }
            _ => self.evaluate_compound(fields, values),
        }
    }

    fn evaluate_compound(&self, fields: &[Field], values: &[FieldValues]) -> Option<i128> {
        let value = |term: &Self| term.evaluate(fields, values);
        match *self {
            Self::Constant(_) | Self::Latest(_) => value(self),
            Self::TextLen(field) => {
                let text = values[field].text(values[field].items.len().checked_sub(1)?);
                Some(text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as i128)
            }
            Self::Aggregate { aggregate, field, is_inner } => {
                let list = &values[field];
                let range =
                    if is_inner { list.of_last_list() } else { list.of_last_case(&fields[field]) };
                match aggregate {
                    Aggregate::Len => Some(range.len() as i128),
                    _ => aggregate.of(&list.items[range]),
                }
            }
            Self::Arithmetic(operation, ref operands) => {
                operation.apply(value(&operands[0])?, value(&operands[1])?)
            }
            Self::Choice(ref parts) => value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }]),
        }
    }

    /// A bit for each field that it reads.
    pub fn fields(&self) -> u64 {
        let of_all = |terms: &[Self]| terms.iter().fold(0, |all, term| all | term.fields());
        match self {
            Self::Constant(_) => 0,
            Self::Latest(field) | Self::TextLen(field) | Self::Aggregate { field, .. } => {
                1 << field
            }
            Self::Arithmetic(_, operands) => of_all(&**operands),
            Self::Choice(parts) => of_all(&**parts),
        }
    }
}

impl Aggregate {
    pub fn of(self, items: &[i64]) -> Option<i128> {
        let mut wide = items.iter().map(|&item| i128::from(item));
        match self {
            Self::Len => Some(items.len() as i128),
            Self::Sum => Some(wide.sum()),
            Self::Min => wide.min(),
            Self::Max => wide.max(),
            Self::Item(index @ 0..) => wide.nth(index as usize),
            Self::Item(index) => wide.nth_back(!index as usize),
        }
    }
}

impl Arithmetic {
    /// As in Python.
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        let quotient = || Some(a.checked_div(b)? - i128::from(a % b != 0 && (a < 0) != (b < 0)));
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => quotient(),
            Self::Modulo => Some(a.wrapping_sub(quotient()?.wrapping_mul(b))),
            Self::Power => a.checked_pow(b.try_into().ok()?),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Less => Some((a < b).into()),
            Self::Equal => Some((a == b).into()),
        }
    }
}
