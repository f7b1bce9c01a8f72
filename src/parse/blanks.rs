//! The spaces and tabs between the values of a line.

/// The three spaces that Unicode calls no-break.
pub(super) const NO_BREAK_SPACES: [&str; 3] = ["\u{a0}", "\u{2007}", "\u{202f}"];

/// The length of the space or tab that `bytes` starts with, or 0.
#[inline]
pub(super) fn blank_len(bytes: &[u8]) -> usize {
    match bytes.first() {
        Some(b' ' | b'\t') => 1,
        Some(0x80..) => {
            let space = NO_BREAK_SPACES.iter().find(|space| bytes.starts_with(space.as_bytes()));
            space.map_or(0, |space| space.len())
        }
        _ => 0,
    }
}

/// The length of the space or tab that `bytes` ends with, or 0.
pub(super) fn last_blank_len(bytes: &[u8]) -> usize {
    let is_blank = |&len: &usize| blank_len(&bytes[bytes.len() - len..]) == len;
    (1..=bytes.len().min(3)).find(is_blank).unwrap_or(0)
}

/// The offset of the first byte of `text`, at or after `from`, that is not blank.
#[inline]
pub(super) fn skip_blanks(text: &[u8], mut from: usize) -> usize {
    while let len @ 1.. = blank_len(&text[from..]) {
        from += len;
    }
    from
}

/// As [`skip_blanks`], where the `separator` may be a tab.
#[inline]
pub(super) fn skip_blanks_before(text: &[u8], from: usize, separator: Option<u8>) -> usize {
    let end = skip_blanks(text, from);
    (from..end).find(|&at| Some(text[at]) == separator).unwrap_or(end)
}
