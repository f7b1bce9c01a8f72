//! What a word or a line of text may hold.

use super::error::ParseError;
use super::token::printable_len;
use crate::wording::quote;

/// Refuses what is not text, and white space that Python would have split at or stripped.
#[inline]
pub(super) fn check_text(offset: usize, text: &[u8], is_line: bool) -> Result<(), ParseError> {
    let is_plain = match is_line {
        true => text.iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')),
        false => printable_len(text) == text.len(),
    };
    if is_plain { Ok(()) } else { check_unusual_text(offset, text, is_line) }
}

fn check_unusual_text(offset: usize, bytes: &[u8], is_line: bool) -> Result<(), ParseError> {
    let refuse = |at: usize, why| {
        Err(ParseError::new(offset + at, format!("found {}, which {why}", quote(bytes))))
    };
    let text = match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => {
            return refuse(error.valid_up_to(), "is not UTF-8 text; save the file as UTF-8");
        }
    };
    for (at, character) in text.char_indices() {
        let is_inside_line = is_line && at > 0 && at + character.len_utf8() < text.len();
        match character {
            '\t' if is_inside_line => {}
            _ if character.is_control() => {
                return refuse(at, "holds a control character; is this a binary file?");
            }
            '\u{feff}' => {
                return refuse(at, "holds a byte-order mark (BOM); were two files joined?");
            }
            '\u{fffd}' => {
                return refuse(at, "holds the mark of a character that was lost in decoding");
            }
            _ if character.is_whitespace() && !is_inside_line => {
                return refuse(at, "holds unusual white space; use a plain space");
            }
            _ => {}
        }
    }
    Ok(())
}
