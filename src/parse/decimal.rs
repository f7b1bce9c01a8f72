//! Numbers with a decimal point.

use std::ops::Range;

use super::error::ParseError;
use super::token::MINUS_SIGN;
use crate::schema::Style;
use crate::wording::{counted, quote};

/// The value of a finite number in any spelling that C's `strtod` and Python's `float` share.
pub(crate) fn decimal_number(token: &[u8]) -> Option<f64> {
    // Rust reads these as well, and else only names that are not finite.
    str::from_utf8(token).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}

/// The value of the token at `range`, which in strict style has at most so many `decimals`.
pub(super) fn read_float(
    block: &[u8],
    range: Range<usize>,
    style: Style,
    decimals: Option<u8>,
) -> Result<f64, ParseError> {
    let (offset, token) = (range.start, &block[range]);
    let refuse = |why: &str| Err(ParseError::new(offset, format!("found {}, {why}", quote(token))));
    let value = match token.strip_prefix(MINUS_SIGN.as_bytes()) {
        Some(magnitude @ [b'0'..=b'9' | b'.', ..]) => decimal_number(magnitude).map(|value| -value),
        _ => decimal_number(token),
    };
    match value {
        None if token.contains(&b',') => {
            refuse("expected a number; write a decimal point, not a comma")
        }
        None => refuse("expected a finite number"),
        Some(value) => {
            match (style == Style::Strict).then(|| oddity(token, value, decimals)).flatten() {
                Some(oddity) => refuse(&format!("with {oddity}")),
                None => Ok(value),
            }
        }
    }
}

/// What keeps a number from being spelt as a contest's test would.
fn oddity(token: &[u8], value: f64, decimals: Option<u8>) -> Option<String> {
    let unsigned = token.strip_prefix(b"-").unwrap_or(token);
    let mantissa = unsigned.split(|byte| b"eE".contains(byte)).next().unwrap_or_default();
    let (whole, fraction) =
        mantissa.split_at(memchr::memchr(b'.', mantissa).unwrap_or(mantissa.len()));
    Some(match (whole, fraction, decimals) {
        ([b'+', ..], ..) => "a plus sign".into(),
        ([0x80..=0xff, ..], ..) => "a Unicode minus sign".into(),
        ([], ..) => "no digit before the point".into(),
        ([b'0', _, ..], ..) => "a leading zero".into(),
        (_, b".", _) => "no digit after the point".into(),
        _ if value == 0.0 && value.is_sign_negative() => "a sign on zero".into(),
        (.., Some(_)) if mantissa.len() < unsigned.len() => "an exponent".into(),
        (.., Some(most)) if fraction.len() > usize::from(most) + 1 => {
            format!("{}; expected at most {most}", counted(fraction.len() - 1, "decimal"))
        }
        _ => return None,
    })
}
