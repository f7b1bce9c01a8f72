//! Numbers whose digits are grouped in threes, which a list of any length would take for several.

use std::ops::Range;

use super::blanks::NO_BREAK_SPACES;
use super::error::ParseError;
use super::token::MINUS_SIGN;
use crate::wording::quote;

/// Whether `text` is one number with `separators` between its groups of digits, as in `-12,500`.
fn is_grouped(text: &str, separators: &[char]) -> bool {
    let unsigned = text.strip_prefix(['-', '+']).or(text.strip_prefix(MINUS_SIGN)).unwrap_or(text);
    let whole = unsigned.split_once('.').map_or(unsigned, |(whole, _)| whole);
    let Some((first, rest)) = whole.split_once(separators) else { return false };
    let are_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && are_digits(first)
        && rest.split(separators).all(|group| group.len() == 3 && are_digits(group))
}

/// Whether `line` may be one number, and may be cells.
pub(crate) fn has_doubtful_commas(line: &[u8]) -> bool {
    str::from_utf8(line).is_ok_and(|line| is_grouped(line.trim(), &[',']))
}

/// The complaint about `number`, which has `separators`.
pub(crate) fn doubt(number: &[u8], separators: &str) -> String {
    format!(
        "found {}, which may be one number with thousands separators or several; \
         remove the {separators}, or write ordinary spaces between the values",
        quote(number.trim_ascii())
    )
}

/// Fails if `line` has no-break spaces between values, and each of those may group thousands.
pub(super) fn refuse_no_break_groups(block: &[u8], line: Range<usize>) -> Result<(), ParseError> {
    let spaces = NO_BREAK_SPACES.map(|space| space.chars().next().unwrap_or(' '));
    let text = Some(&block[line.clone()]).filter(|text| !text.is_ascii());
    let Some(Ok(text)) = text.map(str::from_utf8) else { return Ok(()) };
    let words = text.split([' ', '\t']).map(|word| word.trim_matches(spaces));
    let mut joined = words.filter(|word| word.contains(spaces));
    match joined.next() {
        Some(first) if joined.chain([first]).all(|word| is_grouped(word, &spaces)) => {
            let offset = line.start + (first.as_ptr().addr() - text.as_ptr().addr());
            Err(ParseError::new(offset, doubt(first.as_bytes(), "no-break spaces")))
        }
        _ => Ok(()),
    }
}
