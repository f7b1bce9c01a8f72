//! Python's regular expressions, for ASCII text. Where the two dialects could read a pattern
//! differently, it is spelt out or refused.

use std::fmt::Write;
use std::iter::Peekable;
use std::str::Chars;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;

type Translated<T> = Result<T, String>;

pub(crate) fn parse_pattern(python: &str) -> Translated<Hir> {
    if !python.is_ascii() {
        return Err("it is not ASCII".into());
    }
    let mut translator =
        RegexTranslator { rest: python.chars().peekable(), translated: String::new() };
    translator.pattern()?;
    let parsed =
        ParserBuilder::new().unicode(false).utf8(false).build().parse(&translator.translated);
    parsed.map_err(|error| {
        error.to_string().lines().last().unwrap_or_default().replace("error: ", "")
    })
}

struct RegexTranslator<'a> {
    rest: Peekable<Chars<'a>>,
    translated: String,
}

impl RegexTranslator<'_> {
    fn pattern(&mut self) -> Translated<()> {
        while let Some(character) = self.rest.next() {
            match character {
                '\\' => self.escape(false)?,
                '[' => self.class()?,
                '(' if self.rest.next_if_eq(&'?').is_some() => match self.rest.next() {
                    Some(':') => self.translated += "(?:",
                    _ => return Err("of the `(?...)` forms there is only `(?:...)`".into()),
                },
                '*' | '+' | '?' => self.quantifier(&character.to_string())?,
                '{' => self.braces()?,
                '$' if !self.is_at_end() => {
                    return Err("a `$` must end it".into());
                }
                '(' | ')' | '|' | '.' | '^' | '$' => self.translated.push(character),
                _ => self.literal(character),
            }
        }
        Ok(())
    }

    /// Whether a match ends here. Elsewhere, Python's `$` would also match before a last line feed.
    fn is_at_end(&mut self) -> bool {
        let is_in_group =
            self.translated.matches('(').count() > self.translated.matches(')').count();
        self.rest.clone().all(|next| next == ')') || !is_in_group && self.rest.peek() == Some(&'|')
    }

    fn literal(&mut self, character: char) {
        _ = write!(self.translated, "\\x{:02x}", u32::from(character));
    }

    fn quantifier(&mut self, text: &str) -> Translated<()> {
        self.translated += text;
        // Laziness makes no difference to whether the whole text matches.
        self.rest.next_if_eq(&'?');
        match self.rest.peek() {
            Some('*' | '+' | '?' | '{') => Err("a repetition cannot follow another".into()),
            _ => Ok(()),
        }
    }

    fn braces(&mut self) -> Translated<()> {
        let bounds: String =
            self.rest.clone().take_while(|next| next.is_ascii_digit() || *next == ',').collect();
        if bounds.is_empty()
            || bounds.matches(',').count() > 1
            || self.rest.clone().nth(bounds.len()) != Some('}')
        {
            self.literal('{');
            return Ok(());
        }
        self.rest.nth(bounds.len());
        self.quantifier(&format!("{{{}{bounds}}}", if bounds.starts_with(',') { "0" } else { "" }))
    }

    fn escape(&mut self, is_in_class: bool) -> Translated<()> {
        match self.rest.next().ok_or("it ends in a backslash")? {
            class @ ('d' | 'D' | 'w' | 'W') => self.translated.extend(['\\', class]),
            's' => self.translated += r"[\t-\r\x1c-\x20]",
            'S' => self.translated += r"[^\t-\r\x1c-\x20]",
            'b' if !is_in_class => self.translated += r"(?:\b)",
            'n' => self.literal('\n'),
            't' => self.literal('\t'),
            'r' => self.literal('\r'),
            other if other.is_ascii_alphanumeric() => {
                return Err(format!("`\\{other}` is not supported"));
            }
            other => self.literal(other),
        }
        Ok(())
    }

    fn class(&mut self) -> Translated<()> {
        self.translated += if self.rest.next_if_eq(&'^').is_some() { "[^" } else { "[" };
        let mut is_first = true;
        while std::mem::take(&mut is_first) || self.rest.next_if_eq(&']').is_none() {
            self.class_member()?;
            let is_range = self.rest.peek() == Some(&'-') && self.rest.clone().nth(1) != Some(']');
            if is_range {
                self.translated.extend(self.rest.next());
                self.class_member()?;
            }
        }
        self.translated.push(']');
        Ok(())
    }

    fn class_member(&mut self) -> Translated<()> {
        match self.rest.next().ok_or("a `[` is never closed")? {
            '\\' => self.escape(true)?,
            character => self.literal(character),
        }
        Ok(())
    }
}
