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

#[inline]
pub(super) fn parse_int(runtime: &mut Runtime, text: Str, base: i64) -> Outcome<IntegerWord> {
    if let (Str::Ascii(bytes), 10, 1..=18) = (text, base, text.len())
        && let digits @ [_, ..] = bytes.strip_prefix(b"-").unwrap_or(bytes)
        && digits.iter().all(u8::is_ascii_digit)
    {
        let magnitude = digits.iter().fold(0, |value, digit| 10 * value + i64::from(digit - b'0'));
        return Ok(IntegerWord(if digits.len() < bytes.len() { -magnitude } else { magnitude }));
    }
    parse_any_int(runtime, text, base)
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
