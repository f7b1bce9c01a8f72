//! A cursor over tokens, and the refusals that statements and expressions share.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ast::{Function, Name};
use super::lexer::{Token, TokenKind};
use super::scope::Declarations;
use crate::lang::limits::{MAX_NAME_LEN, MAX_NESTING};
use crate::lang::{CompileError, CompileResult, Span, USE_A_REFERENCE};
use crate::wording::quote;

const KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import",
    "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while",
    "with", "yield",
];

pub(super) struct SyntaxParser<'a> {
    pub text: &'a str,
    /// The last is `End`.
    pub tokens: Vec<Token>,
    pub next: usize,
    pub depth: usize,
    pub definitions: Vec<Arc<Function>>,
    pub names_read: BTreeSet<String>,
    pub attributes: BTreeSet<String>,
    /// How many `:=` have been read.
    pub inline_bindings: usize,
    /// Of each function that is being read.
    pub declarations: Vec<Declarations>,
    /// How many loops of the innermost function are open.
    pub open_loops: usize,
    /// Whether this is the native engine's library, which also has `class` and `yield`.
    pub is_library: bool,
}

impl<'a> SyntaxParser<'a> {
    pub fn new(text: &'a str, tokens: Vec<Token>) -> Self {
        let (names_read, attributes, declarations) = Default::default();
        Self {
            text,
            tokens,
            next: 0,
            depth: 0,
            definitions: Vec::new(),
            names_read,
            attributes,
            inline_bindings: 0,
            declarations,
            open_loops: 0,
            is_library: false,
        }
    }

    pub fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    /// The spelling of the token `ahead` of the next.
    pub fn spelling(&self, ahead: usize) -> &'a str {
        &self.text[self.token(ahead).span.range()]
    }

    pub fn kind(&self) -> TokenKind {
        self.token(0).kind
    }

    pub fn span(&self) -> Span {
        self.token(0).span
    }

    /// From `start` to the last token taken.
    pub fn span_from(&self, start: Span) -> Span {
        start.to(self.tokens[self.next.saturating_sub(1)].span)
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.next += usize::from(self.kind() != TokenKind::End);
        span
    }

    pub fn at(&self, spelling: &str) -> bool {
        self.spelling(0) == spelling
    }

    pub fn eat(&mut self, spelling: &str) -> bool {
        let found = self.at(spelling);
        self.next += usize::from(found);
        found
    }

    pub fn eat_kind(&mut self, kind: TokenKind) -> bool {
        let found = self.kind() == kind;
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, spelling: &str) -> CompileResult<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.unexpected(&format!("`{spelling}`"))) }
    }

    pub fn at_name(&self) -> bool {
        self.kind() == TokenKind::Word && !KEYWORDS.contains(&self.spelling(0))
    }

    pub fn name(&mut self) -> CompileResult<Name> {
        if !self.at_name() {
            return Err(self.unexpected("a name"));
        }
        if self.spelling(0).len() > MAX_NAME_LEN {
            let message = format!("this name is longer than the limit of {MAX_NAME_LEN} bytes");
            return Err(CompileError::new(self.span(), message));
        }
        Ok(Name { text: self.spelling(0).into(), span: self.advance() })
    }

    /// Goes a level deeper, which the caller undoes.
    pub fn descend(&mut self) -> CompileResult<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
            return Err(
                CompileError::new(self.span(), message).hint("give some of the parts names")
            );
        }
        Ok(())
    }

    pub fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> CompileResult<T>,
    ) -> CompileResult<T> {
        self.descend()?;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// The error of finding the next token in place of `expected`.
    pub fn unexpected(&self, expected: &str) -> Box<CompileError> {
        if let Some((what, hint)) = unsupported(self.spelling(0)) {
            return CompileError::new(self.span(), format!("{what} not supported"))
                .hint(format!("{hint}; {USE_A_REFERENCE}"));
        }
        let found = match self.kind() {
            TokenKind::Newline | TokenKind::Dedent | TokenKind::End => "the end of the line".into(),
            TokenKind::Indent => "an indented line".into(),
            _ => quote(self.spelling(0).as_bytes()),
        };
        let error = CompileError::new(self.span(), format!("found {found}, expected {expected}"));
        match self.spelling(0) {
            "=" => error.hint("to compare, write `==`"),
            "&" => error.hint("for `&&`, write `and`"),
            "|" => error.hint("for `||`, write `or`"),
            _ => error,
        }
    }
}

/// The Python that a token belongs to, if problem files lack it, and what to write instead.
fn unsupported(spelling: &str) -> Option<(&'static str, &'static str)> {
    Some(match spelling {
        "try" | "except" | "finally" => ("`try` is", "test for the condition with `if`"),
        "raise" => ("`raise` is", "rule a case out with `assert`"),
        "global" => ("`global` is", "define the function inside `solve`, and use `nonlocal`"),
        "class" => ("classes are", "use functions, tuples and lists"),
        "with" => ("`with` is", "casemill does the reading and writing"),
        "yield" => ("`yield` is", "build a list and return it"),
        "async" | "await" => ("coroutines are", "use a plain `def`"),
        _ => return None,
    })
}
