//! Arithmetic on floats that is too long to generate inline.

use super::integer::of_whole_float;
use super::{Runtime, digits, unsupported, value_error};
use crate::engine::native::ir::ErrorClass;
use crate::engine::native::raw::{IntegerWord, Outcome, Str, raise};

/// `method` is Python's name for the rounding.
pub(super) fn to_int(runtime: &mut Runtime, value: f64, method: Str) -> Outcome<IntegerWord> {
    let whole = match method {
        Str::Ascii(b"floor") => value.floor(),
        Str::Ascii(b"ceil") => value.ceil(),
        Str::Ascii(b"round") => value.round_ties_even(),
        _ => value,
    };
    match whole.abs() {
        ..1e18 => Ok(IntegerWord(whole as i64)),
        f64::INFINITY => {
            raise(ErrorClass::OverflowError, "cannot convert float infinity to integer")
        }
        _ if whole.is_nan() => value_error("cannot convert float NaN to integer"),
        _ => runtime.heap.word_of_big(of_whole_float(whole)).map(IntegerWord),
    }
}

/// `decimals` is not negative.
pub(super) fn round_float(runtime: &mut Runtime, value: f64, decimals: i64) -> Outcome<f64> {
    match usize::try_from(decimals) {
        Ok(decimals @ ..400) if value.is_finite() => {
            let text = &mut runtime.state.scratch.unpadded;
            text.clear();
            digits::write_fixed(text, value.abs(), decimals);
            Ok(digits::read(text, 0).map_or(value, |rounded: f64| rounded.copysign(value)))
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
        _ if base == 0.0 => {
            raise(ErrorClass::ZeroDivisionError, "0.0 cannot be raised to a negative power")
        }
        _ if result.is_nan() => unsupported("a negative number to a fractional power is not real"),
        _ => raise(ErrorClass::OverflowError, "(34, 'Numerical result out of range')"),
    }
}
