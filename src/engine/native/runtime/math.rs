//! The functions of `math` that take floats.

use super::integer::{as_float, split_exponent};
use super::{Runtime, value_error};
use crate::engine::native::ir::ErrorClass;
use crate::engine::native::raw::{Array, Integer, Object, Outcome, Str, View, raise};

const DOMAIN_ERROR: &str = "math domain error";

/// By its name. Most ignore `y`.
pub(super) fn float_function(_: &mut Runtime, name: Str, x: f64, y: f64) -> Outcome<f64> {
    let Str::Ascii(name) = name else { return Ok(f64::NAN) };
    let result = match name {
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
        b"expm1" => x.exp_m1(),
        b"exp2" => x.exp2(),
        b"cabs" => x.hypot(y),
        b"ldexp" => scaled(x, y as i32),
        _ => norm(&[x, y]),
    };
    let is_new_nan = result.is_nan() && !x.is_nan() && !y.is_nan();
    let is_new_infinity = result.is_infinite() && x.is_finite() && y.is_finite();
    match name {
        b"hypot" => Ok(result),
        b"exp" | b"expm1" | b"exp2" | b"ldexp" | b"sinh" | b"cosh" if is_new_infinity => {
            raise(ErrorClass::OverflowError, "math range error")
        }
        _ if is_new_nan || is_new_infinity => value_error(DOMAIN_ERROR),
        _ => Ok(result),
    }
}

/// The logarithm of that `name`, also of an integer that is beyond all floats.
pub(super) fn integer_logarithm(runtime: &mut Runtime, name: Str, value: Integer) -> Outcome<f64> {
    let mut logarithm = |x| float_function(runtime, name, x, 0.0);
    match as_float(value) {
        Ok(float) => logarithm(float),
        Err(_) if value.clamped() < 0 => value_error(DOMAIN_ERROR),
        Err(_) => {
            let (fraction, exponent) = split_exponent(&value.big());
            Ok(logarithm(fraction)? + logarithm(2.0)? * exponent as f64)
        }
    }
}

/// That of `math.frexp`, for a finite `value`.
fn exponent_of(value: f64) -> i32 {
    match (value.to_bits() >> 52 & 0x7ff) as i32 {
        _ if value == 0.0 => 0,
        0 => exponent_of(value * 2f64.powi(64)) - 64,
        biased => biased - 1022,
    }
}

pub(super) fn float_exponent(_: &mut Runtime, value: f64) -> Outcome<i64> {
    Ok(if value.is_finite() { exponent_of(value).into() } else { 0 })
}

/// `value * 2**exponent`, rounded once.
fn scaled(value: f64, exponent: i32) -> f64 {
    if !value.is_finite() || value == 0.0 {
        return value;
    }
    let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    let times =
        |value: f64, exponent: i32| value * power(exponent / 2) * power(exponent - exponent / 2);
    let own = exponent_of(value);
    times(times(value, -own), own.saturating_add(exponent).clamp(-2000, 2000))
}

/// `math.hypot` of a list of floats.
pub(super) fn vector_norm(runtime: &mut Runtime, coordinates: Array) -> Outcome<f64> {
    runtime.spend(8 * coordinates.len())?;
    let float = |item: View| if let Object::Float(value) = item.object() { value } else { 0.0 };
    Ok(norm(&coordinates.items().map(float).collect::<Vec<_>>()))
}

/// Python does not use the C library's, and rounds correctly. One Newton step on the exact
/// residual does too.
fn norm(coordinates: &[f64]) -> f64 {
    let largest = coordinates.iter().fold(0.0, |largest: f64, it| largest.max(it.abs()));
    if largest.is_infinite() {
        return largest;
    }
    let exponent = exponent_of(largest);
    let (mut sum, mut error) = (0.0, 0.0);
    for value in coordinates.iter().map(|&it| scaled(it, -exponent)) {
        let square = value * value;
        let total = sum + square;
        error +=
            value.mul_add(value, -square) + (f64::max(sum, square) - total + f64::min(sum, square));
        sum = total;
    }
    let rough = sum.sqrt();
    if rough == 0.0 {
        rough
    } else {
        scaled(rough + (error - rough.mul_add(rough, -sum)) / (2.0 * rough), exponent)
    }
}
