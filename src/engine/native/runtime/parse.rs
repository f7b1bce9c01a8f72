//! Numbers from text, as `int` and `float` read them.

use std::borrow::Cow;

use dashu_int::IBig;

use super::integer::too_many_digits;
use super::letters::decimal_digit;
use super::repr::quoted;
use super::text::strip_spaces;
use super::{Runtime, value_error};
use crate::engine::native::raw::{IntegerWord, Outcome, Str};

/// Without the spaces around it, and with the digits of any script as ASCII ones.
fn spelling(text: Str<'_>) -> Cow<'_, [u8]> {
    let plain = |code| match u8::try_from(code) {
        Ok(byte @ ..0x80) => byte,
        _ => decimal_digit(code).map_or(b'?', |digit| b'0' + digit),
    };
    match strip_spaces(text) {
        Str::Ascii(bytes) => bytes.into(),
        wide => wide.codes().map(plain).collect(),
    }
}

/// Whether every `_` stands between two digits.
fn has_sound_underscores(text: &[u8], is_digit: impl Fn(&u8) -> bool) -> bool {
    let is_digit_at = |at: usize| text.get(at).is_some_and(&is_digit);
    memchr::memchr_iter(b'_', text).all(|at| is_digit_at(at.wrapping_sub(1)) && is_digit_at(at + 1))
}

/// The value of up to 18 decimal digits, which may have a minus before them and a line feed after.
#[inline(always)]
pub(super) fn plain_integer(text: Str) -> Option<i64> {
    let Str::Ascii(bytes) = text else { return None };
    let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    let digits = bytes.strip_prefix(b"-").unwrap_or(bytes);
    let append = |value: i64, digit: &u8| {
        digit.is_ascii_digit().then(|| 10 * value + i64::from(digit - b'0'))
    };
    let magnitude =
        Some(digits).filter(|it| (1..=18).contains(&it.len()))?.iter().try_fold(0, append)?;
    Some(if digits.len() < bytes.len() { -magnitude } else { magnitude })
}

#[inline]
pub(super) fn parse_int(runtime: &mut Runtime, text: Str, base: i64) -> Outcome<IntegerWord> {
    match plain_integer(text).filter(|_| base == 10) {
        Some(value) => Ok(IntegerWord(value)),
        None => parse_any_int(runtime, text, base),
    }
}

fn parse_any_int(runtime: &mut Runtime, text: Str, base: i64) -> Outcome<IntegerWord> {
    let Ok(given @ (0 | 2..=36)) = u32::try_from(base) else {
        return value_error("int() base must be >= 2 and <= 36, or 0");
    };
    let trimmed = spelling(text);
    let unsigned = if matches!(*trimmed, [b'+' | b'-', ..]) { &trimmed[1..] } else { &trimmed };
    let (base, digits) = match (given, unsigned) {
        (0 | 2, [b'0', b'b' | b'B', rest @ ..]) => (2, rest.strip_prefix(b"_").unwrap_or(rest)),
        (0 | 8, [b'0', b'o' | b'O', rest @ ..]) => (8, rest.strip_prefix(b"_").unwrap_or(rest)),
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => (16, rest.strip_prefix(b"_").unwrap_or(rest)),
        // Without a base, only zero may start with a 0.
        (0, [b'0', ..]) if unsigned.iter().any(|byte| !b"0_".contains(byte)) => (10, &[][..]),
        (0, _) => (10, unsigned),
        _ => (given, unsigned),
    };
    let is_digit = |&byte: &u8| char::from(byte).is_digit(base);
    let is_sound = digits.iter().all(|byte| *byte == b'_' || is_digit(byte))
        && has_sound_underscores(digits, is_digit);
    let limbs = digits.len() * (base.ilog2() as usize + 1) / 64;
    if is_sound && limbs > 2 {
        let (count, most) =
            (digits.iter().filter(|&&it| it != b'_').count(), runtime.context.max_digits.get());
        if !base.is_power_of_two() && (1..count).contains(&most) {
            return too_many_digits(most, &format!(": value has {count} digits"));
        }
        runtime.meter().pay_for_integer(limbs, if base.is_power_of_two() { 1 } else { limbs })?;
    }
    let digits = str::from_utf8(digits).ok().filter(|_| is_sound);
    match digits.and_then(|digits| IBig::from_str_radix(digits, base).ok()) {
        Some(magnitude) => {
            let value = if trimmed.starts_with(b"-") { -magnitude } else { magnitude };
            runtime.heap.word_of_big(value).map(IntegerWord)
        }
        None => {
            let shown: String = quoted(text).chars().take(200).collect();
            value_error(format!("invalid literal for int() with base {given}: {shown}"))
        }
    }
}

pub(super) fn parse_float(runtime: &mut Runtime, text: Str) -> Outcome<f64> {
    runtime.spend(text.len())?;
    let bytes = spelling(text);
    let plain = str::from_utf8(&bytes).unwrap_or_default();
    match plain.parse().or_else(|_| plain.replace('_', "").parse()) {
        Ok(value) if has_sound_underscores(&bytes, u8::is_ascii_digit) => Ok(value),
        _ => value_error(format!("could not convert string to float: {}", quoted(text))),
    }
}
