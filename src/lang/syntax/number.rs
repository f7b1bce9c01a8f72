//! Integer and float literals.

use super::ast::ExpressionKind;
use crate::lang::{CompileError, CompileResult, Span};

pub(super) fn number(spelling: &str, span: Span) -> CompileResult<ExpressionKind> {
    let lower = spelling.to_ascii_lowercase();
    if let Some(value) = lower.strip_suffix('j').and_then(|digits| digits.parse().ok()) {
        return Ok(ExpressionKind::Imaginary(value));
    }
    let (radix, grouped) = match lower.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, &*lower),
    };
    let malformed = || CompileError::new(span, "this is not a number");
    let is_digit = |digit: char| digit.is_digit(radix);
    let joins_digits = |(at, _)| {
        grouped[at + 1_usize..].starts_with(is_digit)
            && (at == 0 || grouped[..at].ends_with(is_digit))
    };
    if !grouped.match_indices('_').all(joins_digits) {
        return Err(malformed());
    }
    let digits = grouped.replace('_', "");
    if digits.is_empty() || !digits.chars().all(is_digit) {
        return digits
            .parse()
            .ok()
            .filter(|_| radix == 10)
            .map(ExpressionKind::Float)
            .ok_or_else(malformed);
    }
    match u128::from_str_radix(&digits, radix) {
        Ok(1..) | Err(_) if radix == 10 && digits.starts_with('0') => {
            Err(CompileError::new(span, "an integer cannot start with 0"))
        }
        Ok(value) => Ok(ExpressionKind::Integer(value)),
        Err(_) => Ok(ExpressionKind::BigInteger { digits, radix }),
    }
}
