//! The inside of string literals: escapes, and an f-string's fields.

use std::ops::Range;

use super::ast::{Conversion, ExpressionKind, Fragment};
use super::lexer::{TokenKind, quotes_length, tokenize_expression};
use super::parser::SyntaxParser;
use crate::lang::{CompileError, CompileResult};

impl SyntaxParser<'_> {
    /// Adjacent literals, which make one string.
    pub(super) fn strings(&mut self) -> CompileResult<ExpressionKind> {
        let (mut fragments, mut literal, mut is_bytes) = (Vec::new(), String::new(), None);
        while self.kind() == TokenKind::String {
            let (spelling, span) = (self.spelling(0), self.advance());
            let prefix = spelling[..spelling.find(['"', '\'']).unwrap_or(0)].to_ascii_lowercase();
            let is_bytes = *is_bytes.get_or_insert(prefix.contains('b'));
            if is_bytes != prefix.contains('b') || is_bytes && !spelling.is_ascii() {
                return Err(CompileError::new(span, "bytes cannot have text among them"));
            }
            let (is_raw, has_fields) = (prefix.contains('r'), prefix.contains('f'));
            let quotes = quotes_length(&spelling.as_bytes()[prefix.len()..]);
            let (mut at, end) = (span.start + prefix.len() + quotes, span.end - quotes);
            while let Some(first) = self.text[at..end].chars().next() {
                let rest = &self.text[at..end];
                at += match first {
                    '\\' if is_bytes && rest[1..].starts_with(['u', 'U', 'N']) => {
                        literal.push(first);
                        1
                    }
                    '\\' if !is_raw => unescape(rest, &mut literal)
                        .filter(|_| !is_bytes || literal.chars().next_back() <= Some('\u{ff}'))
                        .ok_or_else(|| {
                            CompileError::new((at..at + 1).into(), "this escape is not supported")
                        })?,
                    '{' | '}' if has_fields && rest[1..].starts_with(first) => {
                        literal.push(first);
                        2
                    }
                    '{' | '}' if has_fields => {
                        let (field, length) = self.field(at..end, &mut literal)?;
                        fragments.extend([Fragment::Literal(std::mem::take(&mut literal)), field]);
                        length
                    }
                    _ => {
                        literal.push(first);
                        first.len_utf8()
                    }
                };
            }
        }
        if is_bytes == Some(true) {
            return Ok(ExpressionKind::Bytes(literal));
        }
        fragments.push(Fragment::Literal(literal));
        Ok(ExpressionKind::Text(fragments))
    }

    /// The field that `range` starts with, and its length. That of `{x=}` adds to the text
    /// `before`.
    fn field(
        &mut self,
        range: Range<usize>,
        before: &mut String,
    ) -> CompileResult<(Fragment, usize)> {
        let (text, start) = (&self.text[range.clone()], range.start);
        let unmatched = || {
            CompileError::new((start..start + 1).into(), "this brace has no partner")
                .hint("double it to print it")
        };
        let end = expression_end(text).filter(|_| text.starts_with('{')).ok_or_else(unmatched)?;

        let labelled = text[..end].trim_end().strip_suffix('=');
        *before += labelled.map_or("", |_| &text[1..end]);
        let tokens =
            tokenize_expression(self.text, start + 1..start + labelled.map_or(end, str::len))?;
        let mut inner = SyntaxParser::new(self.text, tokens);
        (inner.depth, inner.class_name, inner.findings) =
            (self.depth, self.class_name, std::mem::take(&mut self.findings));
        let value = inner.expressions()?;
        if inner.kind() != TokenKind::End {
            return Err(CompileError::new(
                inner.span(),
                "expected `}` or a width such as `:02` here",
            ));
        }
        self.findings = inner.findings;

        let (conversion, mut at) = match text.as_bytes()[end..] {
            [b'!', b's', ..] => (Some(Conversion::Str), end + 2),
            [b'!', b'r', ..] => (Some(Conversion::Repr), end + 2),
            [b'}', ..] if labelled.is_some() => (Some(Conversion::Repr), end),
            _ => (None, end),
        };
        let mut format = Vec::new();
        at += usize::from(text[at..].starts_with(':'));
        loop {
            let len = text[at..].find(['{', '}']).ok_or_else(unmatched)?;
            let literal = &text[at..at + len];
            if literal.contains('\\') || (len > 0 && !text[end..at].contains(':')) {
                return Err(CompileError::new(
                    (start + at..start + at + len).into(),
                    "this format is not supported",
                ));
            }
            if len > 0 {
                format.push(Fragment::Literal(literal.into()));
            }
            at += len;
            if text[at..].starts_with('}') {
                return Ok((Fragment::Value { value, conversion, format }, at + 1));
            }
            let mut label = String::new();
            let (field, len) =
                self.nested(|parser| parser.field(start + at..range.end, &mut label))?;
            if !label.is_empty() {
                format.push(Fragment::Literal(label));
            }
            format.push(field);
            at += len;
        }
    }
}

/// Where the expression ends in a `field` that starts with its brace.
fn expression_end(field: &str) -> Option<usize> {
    let (mut open_brackets, mut open_quote) = (0, None);
    for (at, byte) in field.bytes().enumerate().skip(1) {
        match (open_quote, byte) {
            (Some(quote), _) => open_quote = Some(quote).filter(|&quote| quote != byte),
            (None, b'"' | b'\'') => open_quote = Some(byte),
            (None, b'(' | b'[' | b'{') => open_brackets += 1,
            (None, b'}' | b':') if open_brackets == 0 => return Some(at),
            (None, b'!') if open_brackets == 0 && !field[at..].starts_with("!=") => {
                return Some(at);
            }
            (None, b')' | b']' | b'}') => open_brackets -= 1,
            _ => {}
        }
    }
    None
}

/// Appends what the escape at the start of `text` stands for, and returns its length.
fn unescape(text: &str, literal: &mut String) -> Option<usize> {
    let coded = |digits: Range<usize>, radix| {
        let code = text
            .get(digits.clone())
            .filter(|code| code.chars().all(|digit| digit.is_digit(radix)))?;
        Some((char::from_u32(u32::from_str_radix(code, radix).ok()?)?, digits.end))
    };
    let (character, length) = match text.as_bytes().get(1)? {
        b'\n' => return Some(2),
        b'n' => ('\n', 2),
        b't' => ('\t', 2),
        b'r' => ('\r', 2),
        b'a' => ('\x07', 2),
        b'b' => ('\x08', 2),
        b'v' => ('\x0b', 2),
        b'f' => ('\x0c', 2),
        &same @ (b'\\' | b'"' | b'\'') => (same.into(), 2),
        b'0'..=b'7' => (2..=4).rev().find_map(|end| coded(1..end, 8))?,
        b'x' => coded(2..4, 16)?,
        b'u' => coded(2..6, 16)?,
        b'U' => coded(2..10, 16)?,
        b'N' => return None,
        _ => ('\\', 1),
    };
    literal.push(character);
    Some(length)
}
