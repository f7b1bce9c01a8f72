//! Statements.

use std::collections::BTreeSet;

use super::ast::{Expression, ExpressionKind, ForLoop, Function, Module, Name, Statement, Target};
use super::coding::check_coding;
use super::expression::operator;
use super::lexer::{TokenKind, tokenize_expression, tokenize_module};
use super::parser::SyntaxParser;
use super::scope::{Declarations, analyse};
use crate::lang::{CompileError, CompileResult, USE_A_REFERENCE};

/// Modules that only type hints use.
const IGNORED_MODULES: [&str; 2] = ["typing", "__future__"];
pub const MODULES: [&str; 10] = [
    "bisect",
    "casemill",
    "collections",
    "functools",
    "heapq",
    "itertools",
    "math",
    "random",
    "re",
    "string",
];

pub fn parse_module(text: &str) -> CompileResult<Module> {
    if let Some(at) = text.find('\0') {
        return Err(CompileError::new((at..at + 1).into(), "Python allows no NUL byte in a file")
            .hint("save the problem file as UTF-8"));
    }
    let tokens = tokenize_module(text)?;
    check_coding(text, &tokens)?;
    SyntaxParser::new(text, tokens).module()
}

/// Reads a file of the native engine's library.
pub fn parse_library(text: &str) -> CompileResult<Module> {
    SyntaxParser { is_library: true, ..SyntaxParser::new(text, tokenize_module(text)?) }.module()
}

/// Reads the expression at `range` of `text`, such as a setting holds in a string.
pub fn parse_expression(text: &str, range: std::ops::Range<usize>) -> CompileResult<Expression> {
    let mut parser = SyntaxParser::new(text, tokenize_expression(text, range)?);
    let expression = parser.expression()?;
    match parser.kind() {
        TokenKind::End => Ok(expression),
        _ => Err(parser.unexpected("the end of the expression")),
    }
}

impl SyntaxParser<'_> {
    fn module(mut self) -> CompileResult<Module> {
        let (mut code, mut words_of_main) = (Function::default(), BTreeSet::new());
        while self.kind() != TokenKind::End {
            if self.at_main_block() {
                words_of_main.extend(self.skip_main_block());
            } else {
                self.statement(&mut code.body)?;
            }
        }
        code.scope = analyse(&code, Declarations::default(), false);
        let docstring = match code.body.first() {
            Some(Statement::Evaluate(first)) => first.as_literal().map(String::from),
            _ => None,
        };
        let Self { definitions, mut names_read, attributes, .. } = self;
        names_read.extend(words_of_main.iter().cloned());
        Ok(Module { docstring, code, definitions, names_read, words_of_main, attributes })
    }

    pub(super) fn at_main_block(&self) -> bool {
        let is_main = |spelling| matches!(spelling, "\"__main__\"" | "'__main__'");
        matches!([0, 1, 2, 3, 4].map(|ahead| self.spelling(ahead)),
            ["if", "__name__", "==", main, ":"] if is_main(main))
    }

    /// Returns the block's words.
    pub(super) fn skip_main_block(&mut self) -> Vec<String> {
        let (mut words, mut open_blocks) = (Vec::new(), 0);
        loop {
            match self.kind() {
                TokenKind::Word => words.push(self.spelling(0).into()),
                TokenKind::Indent => open_blocks += 1,
                TokenKind::Dedent => open_blocks -= 1,
                _ => {}
            }
            let may_end =
                matches!(self.kind(), TokenKind::Newline | TokenKind::Dedent | TokenKind::End);
            self.advance();
            if may_end && open_blocks == 0 && self.kind() != TokenKind::Indent {
                return words;
            }
        }
    }

    fn statement(&mut self, block: &mut Vec<Statement>) -> CompileResult<()> {
        match self.spelling(0) {
            "if" => block.push(self.if_statement()?),
            "def" | "@" => block.push(self.definition()?),
            "for" => block.push(self.for_loop()?),
            "while" => block.push(self.while_loop()?),
            "class" if self.is_library => block.push(self.class()?),
            "match" if self.line_ends_in_colon() => {
                return Err(CompileError::new(self.span(), "`match` is not supported")
                    .hint("write `if` and `elif`"));
            }
            _ => self.simple_statements(block)?,
        }
        Ok(())
    }

    fn line_ends_in_colon(&self) -> bool {
        let line =
            self.tokens[self.next..].iter().take_while(|token| token.kind != TokenKind::Newline);
        line.last().is_some_and(|last| &self.text[last.span.range()] == ":")
    }

    /// What follows a colon.
    pub(super) fn block(&mut self) -> CompileResult<Vec<Statement>> {
        self.expect(":")?;
        let mut block = Vec::new();
        if !self.eat_kind(TokenKind::Newline) {
            self.simple_statements(&mut block)?;
        } else if self.eat_kind(TokenKind::Indent) {
            while !self.eat_kind(TokenKind::Dedent) {
                self.nested(|parser| parser.statement(&mut block))?;
            }
        } else {
            return Err(self.unexpected("an indented block"));
        }
        Ok(block)
    }

    fn if_statement(&mut self) -> CompileResult<Statement> {
        let mut arms = Vec::new();
        while self.eat(if arms.is_empty() { "if" } else { "elif" }) {
            arms.push((self.expression()?, self.block()?));
        }
        if self.at("else") && self.spelling(1) == "if" {
            return Err(CompileError::new(self.span(), "found `else if`").hint("write `elif`"));
        }
        let otherwise = if self.eat("else") { self.block()? } else { Vec::new() };
        Ok(Statement::If { arms, otherwise })
    }

    fn for_loop(&mut self) -> CompileResult<Statement> {
        let (target, iterable) = (self.loop_target()?, self.expressions()?);
        let [body, otherwise] = self.loop_blocks()?;
        Ok(Statement::For(Box::new(ForLoop { target, iterable, body, otherwise })))
    }

    /// From `for` to `in`.
    pub(super) fn loop_target(&mut self) -> CompileResult<Target> {
        self.expect("for")?;
        let variables = self.loop_variables()?;
        self.expect("in")?;
        target(variables)
    }

    fn while_loop(&mut self) -> CompileResult<Statement> {
        self.advance();
        let test = self.expression()?;
        let [body, otherwise] = self.loop_blocks()?;
        Ok(Statement::While { test, body, otherwise })
    }

    fn loop_blocks(&mut self) -> CompileResult<[Vec<Statement>; 2]> {
        self.open_loops += 1;
        let body = self.block()?;
        self.open_loops -= 1;
        Ok([body, if self.eat("else") { self.block()? } else { Vec::new() }])
    }

    fn class(&mut self) -> CompileResult<Statement> {
        self.advance();
        let (name, mut base) = (self.name()?, None);
        if self.eat("(") {
            base = Some(self.name()?);
            self.expect(")")?;
        }
        Ok(Statement::Class { name, base, body: self.block()? })
    }

    fn simple_statements(&mut self, block: &mut Vec<Statement>) -> CompileResult<()> {
        loop {
            self.simple_statement(block)?;
            let has_semicolon = self.eat(";");
            if self.eat_kind(TokenKind::Newline) {
                return Ok(());
            }
            if !has_semicolon {
                return Err(self.unexpected("the end of the line"));
            }
        }
    }

    fn simple_statement(&mut self, block: &mut Vec<Statement>) -> CompileResult<()> {
        let (keyword, span) = (self.spelling(0), self.span());
        let outside =
            |what| Err(CompileError::new(span, format!("this `{keyword}` is outside any {what}")));
        match keyword {
            "return" | "nonlocal" if self.declarations.is_empty() => return outside("function"),
            "break" | "continue" if self.open_loops == 0 => return outside("loop"),
            "return" => {
                self.advance();
                let is_bare = self.kind() == TokenKind::Newline || self.at(";");
                block.push(Statement::Return(
                    span,
                    if is_bare { None } else { Some(self.expressions()?) },
                ));
            }
            "yield" if self.is_library => {
                self.advance();
                block.push(Statement::Yield(self.expressions()?));
            }
            "del" => {
                self.advance();
                block.push(Statement::Delete(target(self.expressions()?)?));
            }
            "break" => block.push(Statement::Break(self.advance())),
            "continue" => block.push(Statement::Continue(self.advance())),
            "nonlocal" => self.nonlocal()?,
            "assert" => block.push(self.assert()?),
            "import" | "from" => self.import(block)?,
            "pass" => _ = self.advance(),
            _ => block.extend(self.assignment()?),
        }
        Ok(())
    }

    fn nonlocal(&mut self) -> CompileResult<()> {
        if self.declarations.len() < 2 {
            return Err(CompileError::new(
                self.span(),
                "`nonlocal` needs a function around this one",
            ));
        }
        while self.eat("nonlocal") || self.eat(",") {
            let name = self.name()?.text;
            self.declarations.last_mut().map(|declared| declared.nonlocal.insert(name));
        }
        Ok(())
    }

    fn assert(&mut self) -> CompileResult<Statement> {
        self.advance();
        let test = self.expression()?;
        if matches!(&test.kind, ExpressionKind::Sequence(_, items) if !items.is_empty()) {
            let error = CompileError::new(test.span, "this `assert` can never fail");
            return Err(error.hint("remove the brackets around the condition and its message"));
        }
        let message = if self.eat(",") { Some(self.expression()?) } else { None };
        if let Some(message) = message.as_ref().filter(|message| message.is_comparison()) {
            let error = CompileError::new(
                message.span,
                "this is only the message of the `assert`, and is not checked",
            );
            return Err(error.hint("write each condition in full, and join them with `and`"));
        }
        Ok(Statement::Assert { test, message })
    }

    fn import(&mut self, block: &mut Vec<Statement>) -> CompileResult<()> {
        let from_module = if self.eat("from") { Some(self.module_name()?) } else { None };
        self.expect("import")?;
        let bracketed = self.eat("(");
        loop {
            if self.at("*") {
                let error = CompileError::new(self.span(), "`import *` is not supported");
                return Err(error.hint("name the functions, as in `from math import gcd, isqrt`"));
            }
            let name = if from_module.is_some() { self.name()? } else { self.module_name()? };
            let binding = if self.eat("as") { self.name()? } else { name.clone() };
            let (module, member) = match &from_module {
                Some(module) => (module.clone(), Some(name)),
                None => (name, None),
            };
            block.push(match IGNORED_MODULES.contains(&&*module.text) {
                true => Statement::ImportType(binding),
                false => Statement::Import { module, member, binding },
            });
            if !self.eat(",") || self.at(")") {
                return if bracketed { self.expect(")") } else { Ok(()) };
            }
        }
    }

    fn module_name(&mut self) -> CompileResult<Name> {
        if self.is_library && self.eat(".") && self.at("import") {
            return Ok(Name::default());
        }
        let name = self.name()?;
        if self.is_library
            || MODULES.iter().chain(&IGNORED_MODULES).any(|&known| known == name.text)
        {
            return Ok(name);
        }
        let error =
            CompileError::new(name.span, format!("the module `{}` is not supported", name.text));
        Err(error.hint(match &*name.text {
            "sys" => "casemill does the I/O, and allows deep recursion without being asked".into(),
            _ => format!("there are {}; {USE_A_REFERENCE}", MODULES.join(", ")),
        }))
    }

    /// An assignment of any kind or an expression; `None` for a bare type hint.
    fn assignment(&mut self) -> CompileResult<Option<Statement>> {
        let mut targets = Vec::new();
        if self.at_name() && self.spelling(1) == ":" {
            let (name, _) = (self.name()?, self.advance());
            self.skip_type_hint()?;
            if !self.eat("=") {
                self.declarations
                    .last_mut()
                    .into_iter()
                    .for_each(|declared| declared.hinted.push(name.text.clone()));
                return Ok(None);
            }
            targets.push(Target::Name(name));
        }
        loop {
            // A name that is only assigned is not read.
            if self.at_name() && self.spelling(1) == "=" {
                targets.push(Target::Name(self.name()?));
                self.advance();
                continue;
            }
            let value = self.expressions()?;
            if self.eat("=") {
                targets.push(target(value)?);
            } else if !targets.is_empty() {
                return Ok(Some(Statement::Assign(targets, value)));
            } else if let Some((operator, _)) =
                self.spelling(0).strip_suffix('=').and_then(operator)
            {
                self.advance();
                return match target(value)? {
                    Target::Unpack(_, span) => {
                        Err(CompileError::new(span, "only a name or an item can be updated"))
                    }
                    target => Ok(Some(Statement::Update(target, operator, self.expressions()?))),
                };
            } else if value.is_comparison() {
                let error = CompileError::new(value.span, "this condition has no effect");
                return Err(error.hint("put `assert` before it"));
            } else {
                return Ok(Some(Statement::Evaluate(value)));
            }
        }
    }
}

fn target(Expression { kind, span }: Expression) -> CompileResult<Target> {
    match kind {
        ExpressionKind::Name(text) => Ok(Target::Name(Name { text, span })),
        ExpressionKind::Index(container, index) => {
            Ok(Target::Item(Box::new([*container, *index]), span))
        }
        ExpressionKind::Starred(inner) => Ok(Target::Starred(target(*inner)?.into())),
        ExpressionKind::Sequence(_, items) => {
            if items.iter().filter(|item| matches!(item.kind, ExpressionKind::Starred(_))).count()
                > 1
            {
                return Err(CompileError::new(span, "only one target can have a `*`"));
            }
            Ok(Target::Unpack(items.into_iter().map(target).collect::<CompileResult<_>>()?, span))
        }
        _ => {
            Err(CompileError::new(span, "only names, items and tuples of them can be assigned to"))
        }
    }
}
