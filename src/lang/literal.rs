//! Arithmetic on integer literals.

use super::ast::Operator;
use super::ast::{Expression, ExpressionKind, Sign};

/// A constant by its sign and magnitude, which reach twice as far as an `i128`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Huge {
    pub negative: bool,
    pub magnitude: u128,
}

impl Huge {
    pub fn to_i128(self) -> Option<i128> {
        if self.negative {
            0i128.checked_sub_unsigned(self.magnitude)
        } else {
            self.magnitude.try_into().ok()
        }
    }

    fn negated(self) -> Self {
        Self { negative: !self.negative, ..self }
    }

    pub fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        let (a, b) = (self.magnitude, other.magnitude);
        let count = u32::try_from(b).ok().filter(|_| !other.negative);
        let (negative, magnitude) = match operator {
            Operator::Add if self.negative == other.negative => (self.negative, a.checked_add(b)?),
            Operator::Add => (self.negative == (a > b), a.abs_diff(b)),
            Operator::Subtract => return self.apply(Operator::Add, other.negated()),
            Operator::Multiply => (self.negative != other.negative, a.checked_mul(b)?),
            Operator::Power => (self.negative && b % 2 == 1, a.checked_pow(count?)?),
            Operator::ShiftLeft => (self.negative, a.checked_mul(1u128.checked_shl(count?)?)?),
            _ => return None,
        };
        Some(Self { negative, magnitude })
    }
}

impl Expression {
    /// Its value, if it is made of integer literals and every step stays within 2^128.
    pub fn integer_literal(&self) -> Option<Huge> {
        match &self.kind {
            &ExpressionKind::Integer(magnitude) => Some(Huge { negative: false, magnitude }),
            ExpressionKind::Unary(Sign::Minus, operand) => {
                operand.integer_literal().map(Huge::negated)
            }
            ExpressionKind::Arithmetic(first, rest) => {
                rest.iter().try_fold(first.integer_literal()?, |left, (operator, right)| {
                    left.apply(*operator, right.integer_literal()?)
                })
            }
            _ => None,
        }
    }
}
