//! Small pieces of messages.

use std::fmt::Write;

const QUOTED_CHARS: usize = 48;

/// Shows untrusted bytes in backquotes, cut short and with nothing that a terminal would obey.
pub(crate) fn quote(bytes: &[u8]) -> String {
    format!("`{}`", excerpt(bytes, QUOTED_CHARS))
}

/// Shows about `most` characters of untrusted bytes, with the invisible ones escaped.
pub(crate) fn excerpt(bytes: &[u8], most: usize) -> String {
    let characters = bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().map(Err)));
    let mut shown = String::new();
    for character in characters {
        if shown.chars().count() >= most {
            return shown + "...";
        }
        let _ = match character {
            Ok(plain @ ('"' | '\'' | '\\')) => shown.write_char(plain),
            Ok(other) => write!(shown, "{}", other.escape_debug()),
            Err(byte) => write!(shown, "\\x{byte:02x}"),
        };
    }
    shown
}

/// `1 case`, `2 cases`.
pub(crate) fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// The candidate that differs from `word` only in letter case and a slip or two.
pub(crate) fn near_miss<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    let close = candidates.into_iter().filter_map(|candidate| {
        let allowed = if candidate.len() > 6 { 2 } else { 1 };
        let comparable = word.len().abs_diff(candidate.len()) <= allowed && word.len() <= 64;
        let slips = comparable.then(|| strsim::osa_distance(&word, &candidate.to_lowercase()))?;
        (slips <= allowed && slips < candidate.len()).then_some((slips, candidate))
    });
    close.min().map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_input_is_short_and_inert() {
        assert_eq!(quote(b"\x1b[2J\0\xff\"\xe2\x80\xae"), r#"`\u{1b}[2J\0\xff"\u{202e}`"#);
        assert_eq!(quote(&[b'7'; 1000]), format!("`{}...`", "7".repeat(QUOTED_CHARS)));
    }
}
