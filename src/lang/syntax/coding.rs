//! A comment that declares another encoding makes Python read other strings than we do.

use super::lexer::Token;
use crate::lang::{CompileError, CompileResult};

/// The starts of names, in lower case and without `-` and `_`.
const UTF_8: [&str; 3] = ["utf8", "u8", "cp65001"];
/// In these even ASCII reads differently.
const UNLIKE_ASCII: &[&str] = &[
    "utf7",
    "u7",
    "unicode",
    "rawunicode",
    "utf16",
    "u16",
    "utf32",
    "u32",
    "hz",
    "iso2022",
    "csiso2022",
    "idna",
    "punycode",
    "ebcdic",
    "shiftjis2004",
    "sjis2004",
    "shiftjisx",
    "sjisx",
];

pub(super) fn check_coding(text: &str, tokens: &[Token]) -> CompileResult<()> {
    let Some(name) = declared_coding(text) else { return Ok(()) };
    let folded = name.to_lowercase().replace(['-', '_'], "");
    let is_among = |names: &[&str]| names.iter().any(|start| folded.starts_with(start));
    let is_ascii = tokens.iter().all(|token| text[token.span.range()].is_ascii());
    if folded == "utf" || is_among(&UTF_8) || (is_ascii && !is_among(UNLIKE_ASCII)) {
        return Ok(());
    }
    let start = name.as_ptr().addr() - text.as_ptr().addr();
    Err(CompileError::new((start..start + name.len()).into(), "a problem file is UTF-8")
        .hint("remove the coding comment"))
}

/// By the rule of PEP 263: the first such name in a comment on line 1 or 2, with no code above it.
fn declared_coding(text: &str) -> Option<&str> {
    let lines = text.lines().take(2).map(|line| line.trim_start_matches([' ', '\t', '\x0c']));
    let comments = lines.take_while(|line| line.is_empty() || line.starts_with('#'));
    let mut candidates = comments
        .flat_map(|line| line.match_indices("coding").map(|(at, word)| &line[at + word.len()..]));
    candidates.find_map(|rest| {
        let rest = rest.strip_prefix([':', '='])?.trim_start_matches([' ', '\t']);
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
        (!name.is_empty()).then_some(name)
    })
}
