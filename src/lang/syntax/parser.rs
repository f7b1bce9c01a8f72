//! A cursor over tokens, and the refusals that statements and expressions share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ast::{Function, Name};
use super::lexer::{Token, TokenKind};
use super::scope::{Declarations, ScopeKind};
use crate::lang::limits::{MAX_NAME_LEN, MAX_NESTING};
use crate::lang::{CompileError, CompileResult, Span};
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
    pub findings: ModuleFacts,
    /// How many `:=` have been read.
    pub inline_bindings: usize,
    /// Of each function and class that is being read.
    pub declarations: Vec<Declarations>,
    /// How many loops of the innermost function are open.
    pub open_loops: usize,
    /// Of the innermost class, without leading underscores. It goes into private names.
    pub class_name: &'a str,
}

/// What is noted of the whole file.
#[derive(Default)]
pub(super) struct ModuleFacts {
    pub definitions: Vec<Arc<Function>>,
    pub names_read: BTreeSet<String>,
    pub attributes: BTreeSet<String>,
    pub hinted_names: BTreeMap<String, Span>,
    /// Whether `from __future__ import annotations` keeps Python from evaluating hints.
    pub postpones_hints: bool,
    /// Those that some function declares `global`.
    pub globals: BTreeSet<String>,
    pub attribute_owners: BTreeSet<String>,
}

impl<'a> SyntaxParser<'a> {
    pub fn new(text: &'a str, tokens: Vec<Token>) -> Self {
        Self {
            text,
            tokens,
            next: Default::default(),
            depth: Default::default(),
            findings: Default::default(),
            inline_bindings: Default::default(),
            declarations: Default::default(),
            open_loops: Default::default(),
            class_name: Default::default(),
        }
    }

    pub fn is_in_function(&self) -> bool {
        self.declarations.last().is_some_and(|it| it.kind == ScopeKind::Function)
    }

    /// Reads the body of a function or a class.
    pub fn in_scope<T>(
        &mut self,
        kind: ScopeKind,
        parse: impl FnOnce(&mut Self) -> CompileResult<T>,
    ) -> CompileResult<(T, Declarations)> {
        self.declarations.push(Declarations { kind, ..Declarations::default() });
        let outer_loops = std::mem::take(&mut self.open_loops);
        let body = parse(self)?;
        self.open_loops = outer_loops;
        Ok((body, self.declarations.pop().unwrap_or_default()))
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

    /// Within a class, `__x` stands for `_Class__x`.
    pub fn name(&mut self) -> CompileResult<Name> {
        let mut name = self.name_as_spelt()?;
        if !self.class_name.is_empty() && name.text.starts_with("__") && !name.text.ends_with("__")
        {
            name.text = format!("_{}{}", self.class_name, name.text);
        }
        Ok(name)
    }

    pub fn name_as_spelt(&mut self) -> CompileResult<Name> {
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
        if matches!(self.spelling(0), "async" | "await") {
            return CompileError::new(self.span(), "coroutines are not supported")
                .hint("use a plain `def`");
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
