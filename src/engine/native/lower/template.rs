//! The usual format strings of `%` and `.format`, as the parts of an f-string. Any other is left to
//! `formats.py`.

use crate::lang::ast::Conversion;

pub(super) enum TemplatePart {
    Literal(String),
    Field {
        selector: Selector,
        /// A function of the library's `text` module that the value goes through first.
        through: Option<&'static str>,
        conversion: Option<Conversion>,
        spec: String,
    },
}

pub(super) enum Selector {
    Position(usize),
    Name(String),
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|character| !belongs(character)).unwrap_or(text.len()))
}

pub(super) fn parse_percent(mut text: &str) -> Option<Vec<TemplatePart>> {
    let (mut parts, mut positions) = (Vec::new(), 0..);
    while let Some((literal, rest)) = text.split_once('%') {
        parts.push(TemplatePart::Literal(literal.into()));
        if let Some(rest) = rest.strip_prefix('%') {
            parts.push(TemplatePart::Literal("%".into()));
            text = rest;
            continue;
        }
        let (flags, rest) = split_while(rest, |flag| "-+ 0#".contains(flag));
        let (size, rest) = split_while(rest, |digit| digit == '.' || digit.is_ascii_digit());
        // Python takes C's letters for a length, and ignores them.
        let rest = rest.strip_prefix(['h', 'l', 'L']).unwrap_or(rest);
        let kind = rest.chars().next()?;
        parts.push(percent_field(
            Selector::Position(positions.next().unwrap_or(0)),
            flags,
            size,
            kind,
        )?);
        text = &rest[kind.len_utf8()..];
    }
    parts.push(TemplatePart::Literal(text.into()));
    Some(parts)
}

fn percent_field(selector: Selector, flags: &str, size: &str, kind: char) -> Option<TemplatePart> {
    let flag = |flag: &'static str| if flags.contains(flag) { flag } else { "" };
    let is_left = flags.contains('-');
    let number = |letter| {
        let sign = if flags.contains('+') { "+" } else { flag(" ") };
        let (align, zero) = if is_left { ("<", "") } else { ("", flag("0")) };
        format!("{align}{sign}{}{zero}{size}{letter}", flag("#"))
    };
    let text = || format!("{}{size}", if is_left { "<" } else { ">" });
    let is_plain = size.is_empty();
    let (through, conversion, spec) = match kind {
        'd' | 'i' | 'u' if !size.contains('.') => (Some("percent_integer"), None, number('d')),
        'x' | 'X' | 'o' if !size.contains('.') => (Some("percent_index"), None, number(kind)),
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' => (Some("percent_float"), None, number(kind)),
        's' if is_plain => (None, Some(Conversion::Str), String::new()),
        's' => (None, Some(Conversion::Str), text()),
        'r' => (None, Some(Conversion::Repr), text()),
        'c' if !size.contains('.') => (Some("percent_character"), None, text()),
        _ => return None,
    };
    Some(TemplatePart::Field { selector, through, conversion, spec })
}

pub(super) fn parse_braces(mut text: &str) -> Option<Vec<TemplatePart>> {
    let (mut parts, mut unnumbered, mut has_numbers) = (Vec::new(), 0, false);
    while let Some(brace) = text.find(['{', '}']) {
        let (literal, rest) = text.split_at(brace);
        parts.push(TemplatePart::Literal(literal.into()));
        if rest.starts_with("{{") || rest.starts_with("}}") {
            parts.push(TemplatePart::Literal(rest[..1].into()));
            text = &rest[2..];
            continue;
        }
        let field;
        (field, text) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'))?;
        let (name, spec) = field.split_once(':').unwrap_or((field, ""));
        let (name, conversion) = match (name.strip_suffix("!r"), name.strip_suffix("!s")) {
            (Some(name), _) => (name, Some(Conversion::Repr)),
            (_, Some(name)) => (name, Some(Conversion::Str)),
            _ => (name, None),
        };
        if spec.contains('{') || !name.chars().all(|each| each == '_' || each.is_alphanumeric()) {
            return None;
        }
        has_numbers |= name.parse::<u16>().is_ok();
        unnumbered += usize::from(name.is_empty());
        let selector = match name.parse::<u16>() {
            _ if has_numbers && unnumbered > 0 => {
                return None;
            }
            Ok(position) => Selector::Position(position.into()),
            Err(_) if name.is_empty() => Selector::Position(unnumbered - 1),
            Err(_) => Selector::Name(name.into()),
        };
        parts.push(TemplatePart::Field { selector, through: None, conversion, spec: spec.into() });
    }
    parts.push(TemplatePart::Literal(text.into()));
    Some(parts)
}
