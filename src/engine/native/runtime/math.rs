//! Arithmetic that is too long to generate inline.

use super::{Exception, Outcome, Runtime, raise};
use crate::engine::arithmetic::{self, Binary, Integer, Unary, checked};
use crate::engine::native::raw::Str;

const DOMAIN_ERROR: &str = "math domain error";

/// Most operands are small, and arithmetic on 64 bits is much cheaper.
#[inline]
fn exact(operation: Binary, a: i128, b: i128) -> Outcome<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) if operation == Binary::Multiply => Ok(i128::from(a) * i128::from(b)),
        (Ok(a), Ok(b)) if a != i64::MIN && b != i64::MIN => Ok(a.binary(operation, b).into()),
        _ => checked(operation, a, b).ok_or(Exception::Overflow),
    }
}

pub(super) fn multiply(_: &mut Runtime, a: i128, b: i128) -> Outcome<i128> {
    exact(Binary::Multiply, a, b)
}

pub(super) fn floor_divide(_: &mut Runtime, a: i128, b: i128) -> Outcome<i128> {
    exact(Binary::Divide, a, b)
}

pub(super) fn modulo(_: &mut Runtime, a: i128, b: i128) -> Outcome<i128> {
    exact(Binary::Modulo, a, b)
}

pub(super) fn gcd(_: &mut Runtime, a: i128, b: i128) -> Outcome<i128> {
    exact(Binary::Gcd, a, b)
}

/// Rounded once, where converting both operands would round three times. `b` is not 0.
pub(super) fn true_divide(_: &mut Runtime, a: i128, b: i128) -> Outcome<f64> {
    let (dividend, divisor) = (a.unsigned_abs(), b.unsigned_abs());
    let (mut quotient, mut remainder, mut scale) = (dividend / divisor, dividend % divisor, 1.0);
    // Long division, until the quotient has bits to spare.
    while quotient < 1 << 60 && remainder != 0 {
        let fits = 2 * remainder >= divisor;
        (quotient, remainder) =
            (2 * quotient + u128::from(fits), 2 * remainder - if fits { divisor } else { 0 });
        scale /= 2.0;
    }
    let magnitude = (quotient | u128::from(remainder != 0)) as f64 * scale;
    Ok(if (a < 0) != (b < 0) { -magnitude } else { magnitude })
}

pub(super) fn to_float(_: &mut Runtime, value: i128) -> Outcome<f64> {
    Ok(i64::try_from(value).map_or_else(|_| value as f64, |narrow| narrow as f64))
}

pub(super) fn power(_: &mut Runtime, base: i128, exponent: i128) -> Outcome<i128> {
    match exponent {
        ..0 => raise("the exponent is negative; for a float, write the base as one, as in `2.0`"),
        _ => checked(Binary::Power, base, exponent).ok_or(Exception::Overflow),
    }
}

pub(super) fn power_modulo(
    _: &mut Runtime,
    base: i128,
    exponent: i128,
    modulus: i128,
) -> Outcome<i128> {
    if modulus == 0 {
        return raise("the modulus is zero");
    }
    let base = if exponent < 0 {
        inverse(base, modulus.checked_abs().ok_or(Exception::Overflow)?)?
    } else {
        base
    };
    Ok(arithmetic::power_modulo(base, exponent.checked_abs().ok_or(Exception::Overflow)?, modulus))
}

fn inverse(value: i128, modulus: i128) -> Outcome<i128> {
    let ([mut a, mut b], [mut x, mut y]) = ([value.rem_euclid(modulus), modulus], [1i128, 0]);
    while b != 0 {
        (a, b, x, y) = (b, a % b, y, x.wrapping_sub((a / b).wrapping_mul(y)));
    }
    if a == 1 { Ok(x) } else { raise("the base has no inverse for this modulus") }
}

pub(super) fn isqrt(_: &mut Runtime, value: i128) -> Outcome<i128> {
    match u64::try_from(value) {
        _ if value < 0 => raise("the argument of `isqrt` is negative"),
        Ok(narrow) => Ok(narrow.isqrt().into()),
        Err(_) => Ok(value.isqrt()),
    }
}

pub(super) fn comb(_: &mut Runtime, n: i128, k: i128) -> Outcome<i128> {
    if n < 0 || k < 0 {
        return raise("an argument of `comb` is negative");
    }
    // Dividing first keeps every step within the result.
    (1..=k.min(n - k)).try_fold((k <= n).into(), |ways, taken| {
        let common = exact(Binary::Gcd, ways, taken)?;
        exact(Binary::Multiply, ways / common, (n - taken + 1) / (taken / common))
    })
}

pub(super) fn bit_length(_: &mut Runtime, value: i128) -> Outcome<i128> {
    Ok(value.unary(Unary::BitLength))
}

pub(super) fn bit_count(_: &mut Runtime, value: i128) -> Outcome<i128> {
    Ok(value.unary(Unary::BitCount))
}

/// `step` is not 0.
pub(super) fn range_len(_: &mut Runtime, start: i128, stop: i128, step: i128) -> Outcome<i128> {
    if start == stop || (start < stop) != (step > 0) {
        return Ok(0);
    }
    let (distance, step) = (start.abs_diff(stop), step.unsigned_abs());
    let len = match (u64::try_from(distance), u64::try_from(step)) {
        (Ok(distance), Ok(step)) => distance.div_ceil(step).into(),
        _ => distance.div_ceil(step),
    };
    len.try_into().map_err(|_| Exception::Overflow)
}

/// `method` is Python's name for the rounding.
pub(super) fn to_int(_: &mut Runtime, value: f64, method: Str) -> Outcome<i128> {
    let whole = match &*method {
        b"floor" => value.floor(),
        b"ceil" => value.ceil(),
        b"round" => value.round_ties_even(),
        _ => value,
    };
    match whole.abs() {
        _ if !whole.is_finite() => {
            raise(format!("{} is no integer", whole.to_string().to_lowercase()))
        }
        small if small < i64::MAX as f64 => Ok((whole as i64).into()),
        large if large < i128::MAX as f64 => Ok(whole as i128),
        _ => Err(Exception::Overflow),
    }
}

pub(super) fn round_float(runtime: &mut Runtime, value: f64, decimals: i128) -> Outcome<f64> {
    match usize::try_from(decimals) {
        Ok(decimals @ ..400) if value.is_finite() => {
            let digits = &mut runtime.scratch.unpadded;
            digits.clear();
            super::float::write_fixed(digits, value.abs(), decimals);
            Ok(super::float::read(digits, 0).map_or(value, |rounded: f64| rounded.copysign(value)))
        }
        _ if decimals < 0 => {
            raise("rounding a float to a negative number of digits is not supported")
        }
        _ => Ok(value),
    }
}

/// `b` is not 0.
pub(super) fn float_modulo(_: &mut Runtime, a: f64, b: f64) -> Outcome<f64> {
    Ok(match a % b {
        0.0 => 0f64.copysign(b),
        remainder if (remainder < 0.0) != (b < 0.0) => remainder + b,
        remainder => remainder,
    })
}

/// `b` is not 0.
pub(super) fn float_floor_divide(_: &mut Runtime, a: f64, b: f64) -> Outcome<f64> {
    let remainder = a % b;
    let quotient =
        (a - remainder) / b - f64::from(remainder != 0.0 && (remainder < 0.0) != (b < 0.0));
    // It is whole but for the rounding of that division.
    let below = quotient.floor();
    Ok(if quotient == 0.0 {
        0f64.copysign(a / b)
    } else {
        below + f64::from(quotient - below > 0.5)
    })
}

pub(super) fn float_power(_: &mut Runtime, base: f64, exponent: f64) -> Outcome<f64> {
    let (result, are_finite) = (base.powf(exponent), base.is_finite() && exponent.is_finite());
    match result {
        _ if !are_finite || result.is_finite() => Ok(result),
        _ if base == 0.0 => raise("division by zero"),
        _ if result.is_nan() => raise("a negative number to a fractional power is not real"),
        _ => raise("the result is too large for a float"),
    }
}

/// A function of `math`, by its name. Most ignore `y`.
pub(super) fn float_function(_: &mut Runtime, name: Str, x: f64, y: f64) -> Outcome<f64> {
    let result = match &*name {
        b"exp" => x.exp(),
        b"log" => x.ln(),
        b"log2" => x.log2(),
        b"log10" => x.log10(),
        b"log1p" => x.ln_1p(),
        b"sin" => x.sin(),
        b"cos" => x.cos(),
        b"tan" => x.tan(),
        b"asin" => x.asin(),
        b"acos" => x.acos(),
        b"atan" => x.atan(),
        b"sinh" => x.sinh(),
        b"cosh" => x.cosh(),
        b"tanh" => x.tanh(),
        b"atan2" => x.atan2(y),
        b"fmod" => x % y,
        b"copysign" => x.copysign(y),
        _ => hypot(x, y)?,
    };
    let is_new_nan = result.is_nan() && !x.is_nan() && !y.is_nan();
    let is_new_infinity = result.is_infinite() && x.is_finite() && y.is_finite();
    if is_new_nan || is_new_infinity { raise(DOMAIN_ERROR) } else { Ok(result) }
}

/// Python does not use the C library's, and rounds correctly. One Newton step on the exact
/// residual does too.
fn hypot(x: f64, y: f64) -> Outcome<f64> {
    let rough = x.hypot(y);
    if rough == 0.0 || !rough.is_finite() {
        return Ok(rough);
    } else if !(1e-140..1e140).contains(&rough) {
        return raise("`hypot` is not supported for numbers of this size");
    }
    let square = |value: f64| (value * value, value.mul_add(value, -value * value));
    let [(large, large_error), (small, small_error), (whole, whole_error)] =
        [x.abs().max(y.abs()), x.abs().min(y.abs()), rough].map(square);
    let residual = (large - whole) + small + (large_error - whole_error + small_error);
    Ok(rough + residual / (2.0 * rough))
}
