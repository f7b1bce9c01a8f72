//! What is wrong with a block, and where.

use crate::error::ErrorKind;
use crate::wording::quote;

/// A complaint about a block, which does not know where in the input it lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ParseError {
    /// From the start of the block.
    pub offset: usize,
    pub message: String,
    /// Whether it is about the number of values on a line, which free form would not mind.
    pub about_line_length: bool,
    /// The input is to blame, unless an engine could not finish with the case.
    pub kind: ErrorKind,
}

impl ParseError {
    #[cold]
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), about_line_length: false, kind: ErrorKind::Data }
    }

    /// `token`, at `offset`, is no integer.
    #[cold]
    pub(super) fn not_an_integer(offset: usize, token: &[u8]) -> Self {
        let found = quote(token);
        Self::new(
            offset,
            match likely_cause(token) {
                Some(cause) => format!("found {found}, expected an integer; {cause}"),
                None => format!("found {found}, expected an integer"),
            },
        )
    }

    #[cold]
    pub(super) fn too_large(offset: usize, token: &[u8], bits: u32) -> Self {
        let (least, most) = (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits));
        let found = quote(token);
        Self::new(
            offset,
            format!("{found} is out of range: it does not fit in {bits} bits ({least} to {most})"),
        )
    }

    /// The line or token `text`, at `offset`, goes on for too long.
    #[cold]
    pub(super) fn too_long(offset: usize, what: &str, text: &[u8], max_len: usize) -> Self {
        let (cause, mebibytes) = (binary_hint(text), max_len >> 20);
        Self::new(offset, format!("this {what} is longer than the limit of {mebibytes} MiB{cause}"))
    }

    #[cold]
    pub(super) fn case_too_long(offset: usize, max_len: usize) -> Self {
        let mebibytes = max_len >> 20;
        Self::new(
            offset,
            format!("this case is spread over more than the limit of {mebibytes} MiB"),
        )
    }
}

/// What to add to a message about `text`.
pub(super) fn binary_hint(text: &[u8]) -> &'static str {
    if is_binary(&text[..text.len().min(1024)]) { "; is this a binary file?" } else { "" }
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

fn likely_cause(token: &[u8]) -> Option<&'static str> {
    let has = |byte| token.contains(&byte);
    let numeric_but_for = |extra: &[u8]| {
        token.iter().any(u8::is_ascii_digit)
            && token
                .iter()
                .all(|byte| byte.is_ascii_digit() || b"+-".contains(byte) || extra.contains(byte))
    };
    let text = std::str::from_utf8(token);
    let has_any = |characters: &[char]| text.is_ok_and(|text| text.contains(characters));
    Some(if has(0) {
        "a NUL byte means a binary file, or UTF-16 without a byte-order mark (save it as UTF-8)"
    } else if is_binary(token) {
        "it holds a control character; is this a binary file?"
    } else if text.is_err() {
        "it is not UTF-8 text; is this a binary file, or one in another encoding?"
    } else if has_any(&['\u{feff}']) {
        "a byte-order mark (BOM) belongs only at the start of a file; were two files joined?"
    } else if matches!(text, Ok("-" | "+" | "\u{2212}")) {
        "a sign needs digits right after it"
    } else if has_any(&['\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}', '\u{2014}']) {
        "write a minus sign as `-`, not as a dash"
    } else if numeric_but_for(b"") {
        "a sign belongs only at the start of a number"
    } else if numeric_but_for(b".") {
        "a decimal point is not allowed"
    } else if numeric_but_for(b".eE")
        && token.last().is_some_and(u8::is_ascii_digit)
        && !token[0].is_ascii_alphabetic()
    {
        "an exponent is not allowed, so write out all the digits"
    } else if numeric_but_for("_'\u{a0}\u{202f}".as_bytes()) {
        "digits cannot be grouped"
    } else if numeric_but_for(b",;. \t\"") && (has(b',') || has(b';') || has(b' ') || has(b'\t')) {
        "a file uses one kind of separator from its first values on, \
         and numbers have no thousands separator or decimal comma"
    } else if has(b'"') {
        "a quoted cell holds one integer and nothing else"
    } else if token.starts_with(b"```") {
        "remove the Markdown code fence"
    } else if matches!(token, [b'#', b'A'..=b'Z', .., b'!' | b'?'] | b"#N/A") {
        "a spreadsheet's formula failed in this cell"
    } else if has(b'#') {
        "comments are not allowed"
    } else if !token.is_ascii() {
        "only the digits 0 to 9 make a number"
    } else {
        return None;
    })
}
