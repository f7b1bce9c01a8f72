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

/// The first `lines` of untrusted text, each after a line break and an indent.
pub(crate) fn indented(text: &[u8], lines: usize, most: usize) -> String {
    let all = text.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    let shown = all
        .take(lines + 1)
        .enumerate()
        .map(|(index, line)| if index < lines { excerpt(line, most) } else { "...".into() });
    shown.map(|line| format!("\n    {line}")).collect()
}

/// Quotes two texts, each cut so that the first place where they differ is in view.
pub(crate) fn contrast(texts: [&[u8]; 2], ignore_case: bool) -> [String; 2] {
    const SHOWN_CHARS: usize = 120;
    const CONTEXT: usize = 40;
    let same = |(a, b): &(&u8, &u8)| a == b || (ignore_case && a.eq_ignore_ascii_case(b));
    let common = &texts[0][..texts[0].iter().zip(texts[1]).take_while(same).count()];
    let fits = texts.iter().all(|text| text.len() <= SHOWN_CHARS);
    let earliest = if fits { 0 } else { common.len().saturating_sub(CONTEXT) };
    // A cut falls between tokens if it can, and else between characters.
    let mut places = earliest..common.len();
    let start = places.clone().find(|&at| at == 0 || common[at - 1].is_ascii_whitespace());
    let start = start.or_else(|| places.find(|&at| common[at] & 0xc0 != 0x80)).unwrap_or(earliest);
    texts.map(|text| match (start, excerpt(&text[start..], SHOWN_CHARS)) {
        (0, shown) if shown.is_empty() => "nothing".into(),
        (0, shown) => format!("`{shown}`"),
        (_, shown) => format!("`...{shown}`"),
    })
}

/// At least three significant digits.
pub(crate) fn significant(value: f64) -> String {
    let decimals = if value > 0.0 { 2.0 - value.log10().floor() } else { 0.0 };
    format!("{value:.*}", decimals.clamp(0.0, 12.0) as usize)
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
