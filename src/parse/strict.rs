//! The white space that a contest's test may have.

use std::ops::Range;

use super::blanks::blank_len;
use super::error::ParseError;
use super::token::printable_len;

/// Refuses any white space on `line` but single spaces between values, any end but LF, and a line
/// that is blank.
pub(super) fn check_strict_spacing(block: &[u8], line: Range<usize>) -> Result<(), ParseError> {
    check_gaps(block, line.clone(), line.clone())?;
    match block.get(line.end) {
        Some(b'\n') if line.is_empty() => refuse(line.end, "a blank line", "none"),
        _ => check_line_end(block, line.end),
    }
}

/// Looks at the white space in one `part` of `line`.
pub(super) fn check_gaps(
    block: &[u8],
    line: Range<usize>,
    part: Range<usize>,
) -> Result<(), ParseError> {
    let mut at = part.start;
    loop {
        at += printable_len(&block[at..part.end]);
        if at == part.end {
            return Ok(());
        }
        match (block[at], blank_len(&block[at..part.end])) {
            (_, 0) => {}
            (b'\t', _) => return refuse(at, "a tab", "a single space"),
            (0x80.., _) => return refuse(at, "a no-break space", "a plain space"),
            _ if at == line.start => return refuse(at, "a leading space", "a value"),
            _ if at + 1 == line.end => return refuse(at, "a trailing space", "the line to end"),
            _ if block[at - 1] == b' ' => return refuse(at, "a doubled space", "a single one"),
            _ => {}
        }
        at += 1;
    }
}

pub(super) fn check_line_end(block: &[u8], at: usize) -> Result<(), ParseError> {
    match block.get(at) {
        Some(b'\n') => Ok(()),
        Some(b'\r') => refuse(at, "a carriage return (CRLF or CR line ends)", "LF alone"),
        Some(_) => refuse(at, "a ^Z (end-of-file mark)", "none"),
        None => refuse(at, "the end of the input", "a newline after the last line"),
    }
}

fn refuse(offset: usize, found: &str, expected: &str) -> Result<(), ParseError> {
    Err(ParseError::new(offset, format!("found {found}, expected {expected}")))
}
