//! The functions of `math` that take floats.

use super::integer::{as_float, split_exponent};
use super::{Runtime, unsupported, value_error};
use crate::engine::native::ir::ErrorClass;
use crate::engine::native::raw::{Integer, Outcome, Str, raise};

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
        _ => hypot(x, y)?,
    };
    let is_new_nan = result.is_nan() && !x.is_nan() && !y.is_nan();
    let is_new_infinity = result.is_infinite() && x.is_finite() && y.is_finite();
    match name {
        b"exp" | b"sinh" | b"cosh" if is_new_infinity => {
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

/// Python does not use the C library's, and rounds correctly. One Newton step on the exact
/// residual does too.
fn hypot(x: f64, y: f64) -> Outcome<f64> {
    let rough = x.hypot(y);
    if rough == 0.0 || !rough.is_finite() {
        return Ok(rough);
    } else if !(1e-140..1e140).contains(&rough) {
        return unsupported("`hypot` is not supported for numbers of this size");
    }
    let square = |value: f64| (value * value, value.mul_add(value, -value * value));
    let [(large, large_error), (small, small_error), (whole, whole_error)] =
        [x.abs().max(y.abs()), x.abs().min(y.abs()), rough].map(square);
    let residual = (large - whole) + small + (large_error - whole_error + small_error);
    Ok(rough + residual / (2.0 * rough))
}
