//! Python's integer operations in lanes of a fixed size.
//!
//! Every operation is total. Where Python would fail, or the result does not fit the lane, it gives
//! some value quickly: a separate check rejects the case, or a select discards the value.

use crate::lang::ast::Operator;
use crate::schema::Lane;

pub(super) const OVERFLOW: &str = "overflow: the result does not fit in 128 bits";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Abs,
    BitLength,
    BitCount,
    Isqrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Min,
    Max,
    Gcd,
    Less,
    AtMost,
    Equal,
    Unequal,
}

impl Binary {
    /// `None` for `/`, which gives a float.
    pub fn of(operator: Operator) -> Option<Self> {
        Some(match operator {
            Operator::Add => Self::Add,
            Operator::Subtract => Self::Subtract,
            Operator::Multiply => Self::Multiply,
            Operator::Divide => Self::Divide,
            Operator::Modulo => Self::Modulo,
            Operator::Power => Self::Power,
            Operator::ShiftLeft => Self::ShiftLeft,
            Operator::ShiftRight => Self::ShiftRight,
            Operator::And => Self::And,
            Operator::Or => Self::Or,
            Operator::Xor => Self::Xor,
            Operator::TrueDivide => return None,
        })
    }
}

pub(super) trait Integer: Lane + Default {
    fn unary(self, operation: Unary) -> Self;
    fn binary(self, operation: Binary, other: Self) -> Self;
    fn floor_quotient(self, divisor: Self) -> Self;
    fn quotient_by(self, divisor: Reciprocal) -> Self;
}

macro_rules! integer {
    ($lane:ty, $quotient:ident, $multiply_high:expr) => {
        impl Integer for $lane {
            #[inline(always)]
            fn unary(self, operation: Unary) -> Self {
                match operation {
                    Unary::Abs => self.wrapping_abs(),
                    Unary::BitLength => (Self::BITS - self.unsigned_abs().leading_zeros()) as Self,
                    Unary::BitCount => self.unsigned_abs().count_ones() as Self,
                    Unary::Isqrt => self.max(0).isqrt(),
                }
            }

            #[inline(always)]
            fn binary(self, operation: Binary, other: Self) -> Self {
                match operation {
                    Binary::Add => self.wrapping_add(other),
                    Binary::Subtract => self.wrapping_sub(other),
                    Binary::Multiply => self.wrapping_mul(other),
                    Binary::Divide => self.floor_quotient(other),
                    Binary::Modulo => {
                        self.wrapping_sub(self.floor_quotient(other).wrapping_mul(other))
                    }
                    Binary::Power => power(self as i128, other as i128).unwrap_or(0) as Self,
                    Binary::ShiftLeft => self.wrapping_shl(other as u32),
                    Binary::ShiftRight => {
                        self.wrapping_shr(other.min(Self::BITS as Self - 1) as u32)
                    }
                    Binary::And => self & other,
                    Binary::Or => self | other,
                    Binary::Xor => self ^ other,
                    Binary::Min => self.min(other),
                    Binary::Max => self.max(other),
                    Binary::Gcd => {
                        let (mut a, mut b) = (self.unsigned_abs(), other.unsigned_abs());
                        if a == 0 || b == 0 {
                            return (a | b) as Self;
                        }
                        let twos = (a | b).trailing_zeros();
                        a >>= a.trailing_zeros();
                        while b != 0 {
                            b >>= b.trailing_zeros();
                            (a, b) = (a.min(b), a.abs_diff(b));
                        }
                        (a << twos) as Self
                    }
                    Binary::Less => Self::from(self < other),
                    Binary::AtMost => Self::from(self <= other),
                    Binary::Equal => Self::from(self == other),
                    Binary::Unequal => Self::from(self != other),
                }
            }

            #[inline(always)]
            fn floor_quotient(self, divisor: Self) -> Self {
                $quotient!(self, divisor)
            }

            #[inline(always)]
            fn quotient_by(self, divisor: Reciprocal) -> Self {
                // For a negative `a`, `a // d` is `~(~a // d)`.
                let sign = self >> (Self::BITS - 1);
                let high = $multiply_high((self ^ sign).cast_unsigned(), divisor.multiplier as _);
                (high >> divisor.shift) as Self ^ sign
            }
        }
    };
}

macro_rules! by_division {
    ($a:expr, $b:expr) => {{
        let (a, b) = ($a, $b | Self::from($b == 0));
        let truncated = a.wrapping_div(b);
        truncated.wrapping_sub(Self::from((truncated.wrapping_mul(b) != a) & ((a ^ b) < 0)))
    }};
}

/// Vector units divide only floats. The rounding error of a double is too small to carry a quotient
/// of 32-bit numbers across an integer.
macro_rules! by_floats {
    ($a:expr, $b:expr) => {{
        // Adding this leaves the nearest integer in the low bits.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let exact = f64::from($a) / f64::from($b);
        let nearest = exact + ROUNDER;
        (nearest.to_bits() as i32).wrapping_sub(i32::from(nearest - ROUNDER > exact))
    }};
}

integer!(i32, by_floats, |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32);
integer!(i64, by_division, |a: u64, b: u64| a.carrying_mul(b, 0).1);
integer!(i128, by_division, |a: u128, b: u128| a.carrying_mul(b, 0).1);

/// Divides any magnitude below `2^(bits - 1)` by one constant, with a multiplication.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reciprocal {
    pub multiplier: u128,
    pub shift: u32,
}

impl Reciprocal {
    /// For lanes of `bits` bits that hold `divisor`, which is at least 2.
    pub fn new(divisor: u128, bits: u32) -> Self {
        let shift = (divisor - 1).ilog2();
        // Long division of `2^(bits + shift)`, rounded up.
        let (mut quotient, mut remainder) = (0, 1);
        for _ in 0..bits + shift {
            let fits = 2 * remainder >= divisor;
            quotient = 2 * quotient + u128::from(fits);
            remainder = 2 * remainder - if fits { divisor } else { 0 };
        }
        Self { multiplier: quotient + u128::from(remainder > 0), shift }
    }
}

fn power(base: i128, exponent: i128) -> Option<i128> {
    // Beyond this, only the exponent's parity tells powers apart that fit.
    base.checked_pow(exponent.clamp(0, 128 + (exponent & 1)) as u32)
}

/// The result of an operation that can overflow, unless it does.
pub(crate) fn checked(operation: Binary, a: i128, b: i128) -> Option<i128> {
    match operation {
        Binary::Add => a.checked_add(b),
        Binary::Subtract => a.checked_sub(b),
        Binary::Multiply => a.checked_mul(b),
        Binary::Power => power(a, b),
        Binary::ShiftLeft if a == 0 || b <= 0 => Some(a),
        Binary::ShiftLeft => (b < 128 && a << b >> b == a).then(|| a << b),
        Binary::Divide if (a, b) == (i128::MIN, -1) => None,
        Binary::Gcd if a | b == i128::MIN => None,
        _ => Some(a.binary(operation, b)),
    }
}

/// Python's `pow` with three arguments.
pub(super) fn power_modulo(base: i128, exponent: i128, modulus: i128) -> i128 {
    fn by_squaring<T: Copy>(
        one: T,
        mut base: T,
        mut exponent: u128,
        times: impl Fn(T, T) -> T,
    ) -> T {
        let mut result = one;
        while exponent > 0 {
            let product = times(result, base);
            result = if exponent & 1 == 1 { product } else { result };
            (base, exponent) = (times(base, base), exponent >> 1);
        }
        result
    }
    let (size, exponent) = (modulus.unsigned_abs(), exponent.max(0).cast_unsigned());
    if size <= 1 {
        return 0;
    }
    let base = base.rem_euclid(modulus).cast_unsigned();
    let plus = |a: u128, b: u128| (a + b).min((a + b).wrapping_sub(size));
    let residue = if size <= 1 << 32 {
        by_squaring(1, base as u64, exponent, |a, b| a * b % size as u64).into()
    } else if size <= 1 << 64 {
        by_squaring(1, base, exponent, |a, b| a * b % size)
    } else if size % 2 == 1 {
        // The base is taken times 2^128, which each of Montgomery's products divides out again.
        let newton = |x: u128, _| x.wrapping_mul(2u128.wrapping_sub(x.wrapping_mul(size)));
        let inverse = (0..6).fold(size, newton);
        let base = (0..u128::BITS).fold(base, |base, _| plus(base, base));
        by_squaring(1, base, exponent, |a, b| {
            let (low, high) = a.carrying_mul(b, 0);
            let difference = high.wrapping_sub(low.wrapping_mul(inverse).carrying_mul(size, 0).1);
            difference.min(difference.wrapping_add(size))
        })
    } else {
        by_squaring(1, base, exponent, |a, b| by_squaring(0, a, b, plus))
    };
    if modulus < 0 && residue > 0 { residue as i128 + modulus } else { residue as i128 }
}
