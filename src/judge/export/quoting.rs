//! Text that stays text in Python, YAML and TeX.

use std::fmt::Write;

/// A string that Python and YAML both read as `text`.
pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted += "\\n",
            _ if is_visible(character) => quoted.push(character),
            _ => _ = write!(quoted, "\\u{:04x}", u32::from(character)),
        }
    }
    quoted + "\""
}

fn is_visible(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A Python string of many lines, which looks as much like `text` as it can.
pub(super) fn python_block(text: &str) -> String {
    let text = format!("{text}{}", if text.ends_with('\n') { "" } else { "\n" });
    let is_plain =
        text.chars().all(|character| is_visible(character) || "\t\n".contains(character));
    match ["'''", "\"\"\""].into_iter().find(|fence| is_plain && !text.contains(fence)) {
        Some(fence) => format!("r{fence}{text}{fence}"),
        None => {
            let lines = text.split_inclusive('\n').map(|line| format!("    {}\n", quoted(line)));
            format!("(\n{})", lines.collect::<String>())
        }
    }
}

/// What TeX sets as `text`, on one line.
pub(super) fn tex(text: &str) -> String {
    let (mut escaped, mut previous) = (String::new(), ' ');
    for character in text.chars() {
        match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped += r"\textbackslash{}",
            '^' => escaped += r"\textasciicircum{}",
            '~' => escaped += r"\textasciitilde{}",
            '`' => escaped += r"\textasciigrave{}",
            '"' => escaped += r"\textquotedbl{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            '≤' => escaped += r"$\le$",
            '≥' => escaped += r"$\ge$",
            '≠' => escaped += r"$\ne$",
            '−' => escaped += "$-$",
            // Two of these would be set as one sign.
            '-' | '\'' | ',' if character == previous => escaped.extend(['\\', '/', character]),
            _ if is_visible(character) => escaped.push(character),
            _ => escaped.push(' '),
        }
        previous = character;
    }
    escaped
}
