//! A comment that declares another encoding makes Python read other strings than we do.

use encoding_rs::{Encoding, UTF_8};

use super::lexer::Token;
use crate::lang::{CompileError, CompileResult};

/// Another encoding than UTF-8 is harmless only if the code is ASCII, and that reads the same in
/// it.
pub(super) fn check_coding(text: &str, tokens: &[Token]) -> CompileResult<()> {
    let Some(name) = declared_coding(text) else { return Ok(()) };
    // Python takes `-` and `_` for each other, and knows most names without them too.
    let dashed = name.to_lowercase().replace('_', "-");
    let labels = [&dashed, &dashed.replace('-', "")];
    let encoding = labels.into_iter().find_map(|label| Encoding::for_label(label.as_bytes()));
    let is_utf_8 = encoding == Some(UTF_8) || dashed.starts_with("utf-8-");
    let keeps_ascii =
        encoding.is_some_and(Encoding::is_ascii_compatible) || dashed.starts_with("cp");
    if is_utf_8 || (keeps_ascii && tokens.iter().all(|token| text[token.span.range()].is_ascii())) {
        return Ok(());
    }
    let start = name.as_ptr().addr() - text.as_ptr().addr();
    Err(CompileError::new((start..start + name.len()).into(), "casemill reads Python as UTF-8")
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
