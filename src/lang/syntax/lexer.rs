//! Text to tokens. It knows more of Python than the parser accepts, so that a `__main__` block can
//! be skipped and anything else refused by name.

use std::ops::Range;

use crate::lang::{CompileError, CompileResult, Span};
use crate::wording::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// A name or a keyword.
    Word,
    Number,
    /// With its prefix and quotes.
    String,
    Symbol,
    Newline,
    Indent,
    Dedent,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// Longer ones first.
const SYMBOLS: &[&str] = &[
    "**=", "//=", ">>=", "<<=", "...", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "->", ":=",
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "@=", "+", "-", "*", "/", "%", "&", "|", "^",
    "~", "<", ">", "=", "(", ")", "[", "]", "{", "}", ",", ":", ";", ".", "@",
];
const STRING_PREFIXES: [&str; 9] = ["", "r", "u", "f", "b", "rf", "fr", "rb", "br"];

/// Python merges some look-alike letters in names. It leaves the letters of these scripts alone.
fn is_word_character(character: char) -> bool {
    let is_stable =
        matches!(character, '\0'..='\x7f' | 'À'..='ÿ' | 'Α'..='ω' | 'Ѐ'..='ӿ' | '一'..='鿿');
    character == '_' || (is_stable && character.is_alphanumeric())
}

pub(super) fn tokenize_module(text: &str) -> CompileResult<Vec<Token>> {
    Lexer { text, at: 0, tokens: Vec::new(), brackets: Vec::new(), indents: vec![""] }.run()
}

/// Tokenizes an f-string's expression, where lines and indentation mean nothing.
pub(super) fn tokenize_expression(text: &str, range: Range<usize>) -> CompileResult<Vec<Token>> {
    let (text, at) = (&text[..range.end], range.start);
    Lexer { text, at, tokens: Vec::new(), brackets: Vec::new(), indents: Vec::new() }.run()
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    /// The open ones.
    brackets: Vec<Span>,
    /// Of the open blocks. Empty within an expression.
    indents: Vec<&'a str>,
}

impl<'a> Lexer<'a> {
    fn run(mut self) -> CompileResult<Vec<Token>> {
        let mut line_start = self.at;
        while let Some(first) = self.rest().chars().next() {
            match first {
                ' ' | '\t' | '\x0c' => self.at += 1,
                '#' => self.at += self.length_while(|character| character != '\n'),
                '\\' if self.rest().starts_with("\\\n") => self.at += 2,
                '\n' => {
                    self.end_line();
                    self.at += 1;
                    line_start = self.at;
                }
                _ => {
                    if self.is_between_lines() {
                        self.indent(&self.text[line_start..self.at])?;
                    }
                    self.token(first)?;
                }
            }
        }
        if let Some(&open) = self.brackets.last() {
            return Err(CompileError::new(open, "this bracket is never closed"));
        }
        self.end_line();
        for _ in 1..self.indents.len() {
            self.push(TokenKind::Dedent, 0);
        }
        self.push(TokenKind::End, 0);
        Ok(self.tokens)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn length_while(&self, belongs: impl Fn(char) -> bool) -> usize {
        self.rest().find(|character| !belongs(character)).unwrap_or(self.rest().len())
    }

    fn span(&self, length: usize) -> Span {
        (self.at..self.at + length).into()
    }

    fn push(&mut self, kind: TokenKind, length: usize) {
        self.tokens.push(Token { kind, span: self.span(length) });
        self.at += length;
    }

    fn is_between_lines(&self) -> bool {
        !self.indents.is_empty()
            && self.tokens.last().is_none_or(|last| last.kind == TokenKind::Newline)
    }

    fn end_line(&mut self) {
        if !self.indents.is_empty() && self.brackets.is_empty() && !self.is_between_lines() {
            self.push(TokenKind::Newline, 0);
        }
    }

    fn indent(&mut self, indent: &'a str) -> CompileResult<()> {
        let current = self.indents.last().copied().unwrap_or_default();
        let is_plain = indent.bytes().all(|byte| byte == b' ' || byte == b'\t');
        if let Some(level) = self.indents.iter().position(|&open| open == indent) {
            for _ in self.indents.split_off(level + 1) {
                self.push(TokenKind::Dedent, 0);
            }
        } else if is_plain && indent.starts_with(current) {
            self.indents.push(indent);
            self.push(TokenKind::Indent, 0);
        } else {
            let error = CompileError::new(
                self.span(0),
                "this line's indentation matches no block above it",
            );
            return Err(error.hint("indent a block's lines alike, and do not mix tabs and spaces"));
        }
        Ok(())
    }

    fn token(&mut self, first: char) -> CompileResult<()> {
        let (rest, word) = (self.rest(), self.length_while(is_word_character));
        let is_prefix =
            STRING_PREFIXES.iter().any(|prefix| prefix.eq_ignore_ascii_case(&rest[..word]));
        if is_prefix && rest[word..].starts_with(['"', '\'']) {
            let length = self.string_length(word)?;
            self.push(TokenKind::String, length);
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            self.push(TokenKind::Number, self.number_length());
        } else if word > 0 {
            self.push(TokenKind::Word, word);
        } else if let Some(symbol) =
            SYMBOLS.iter().find(|symbol| symbol.starts_with(first) && rest.starts_with(*symbol))
        {
            self.match_bracket(symbol)?;
            self.push(TokenKind::Symbol, symbol.len());
        } else {
            let found = quote(first.to_string().as_bytes());
            let error = CompileError::new(
                self.span(first.len_utf8()),
                format!("{found} has no meaning here"),
            );
            return Err(match first {
                '!' => error.hint("write `not`"),
                '?' => error.hint("write `a if condition else b`"),
                _ => error,
            });
        }
        Ok(())
    }

    /// Takes in any letters that follow, but a keyword as in `1if a else 2`.
    fn number_length(&self) -> usize {
        let rest = self.rest().as_bytes();
        let is_hexadecimal = matches!(rest, [b'0', b'x' | b'X', ..]);
        let belongs = |&at: &usize| match rest[at] {
            b'+' | b'-' => !is_hexadecimal && matches!(rest[at - 1], b'e' | b'E'),
            _ if ["if", "in", "else", "and", "or", "for"]
                .iter()
                .any(|word| rest[at..].starts_with(word.as_bytes())) =>
            {
                is_hexadecimal && rest[at].is_ascii_hexdigit()
            }
            byte => matches!(byte, b'.' | b'_') || byte.is_ascii_alphanumeric(),
        };
        (0..rest.len()).take_while(belongs).count()
    }

    fn match_bracket(&mut self, symbol: &str) -> CompileResult<()> {
        let opener = match symbol {
            ")" => "(",
            "]" => "[",
            "}" => "{",
            "(" | "[" | "{" => {
                self.brackets.push(self.span(1));
                return Ok(());
            }
            _ => return Ok(()),
        };
        match self.brackets.pop() {
            Some(open) if &self.text[open.range()] == opener => Ok(()),
            _ => Err(CompileError::new(
                self.span(1),
                format!("this `{symbol}` closes no `{opener}`"),
            )),
        }
    }

    fn string_length(&self, prefix: usize) -> CompileResult<usize> {
        let rest = self.rest().as_bytes();
        let quotes = &rest[prefix..][..quotes_length(&rest[prefix..])];
        let mut at = prefix + quotes.len();
        while at < rest.len() && (quotes.len() == 3 || rest[at] != b'\n') {
            if rest[at..].starts_with(quotes) {
                return Ok(at + quotes.len());
            }
            at += if rest[at] == b'\\' { 2 } else { 1 };
        }
        Err(CompileError::new(self.span(prefix + quotes.len()), "this string is never closed"))
    }
}

/// How many quotation marks open the string that `text` starts with.
pub(super) fn quotes_length(text: &[u8]) -> usize {
    if text.starts_with(b"\"\"\"") || text.starts_with(b"'''") { 3 } else { 1 }
}
