//! Statements.

use std::collections::BTreeSet;

use super::ast::{
    ExceptClause, Expression, ExpressionKind, ForLoop, Function, Module, Name, Statement, Target,
    Try, With,
};
use super::class::as_named_tuple;
use super::coding::check_coding;
use super::expression::operator;
use super::lexer::{TokenKind, tokenize_expression, tokenize_module};
use super::parser::{ModuleFacts, SyntaxParser};
use super::scope::{Declarations, ScopeKind, analyse};
use crate::lang::{CompileError, CompileResult};

/// What becomes of an `if __name__ == "__main__":` block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MainBlock {
    Read,
    /// It may hold anything.
    Skipped,
}

pub fn parse_module(text: &str, main_block: MainBlock) -> CompileResult<Module> {
    if let Some(at) = text.find('\0') {
        return Err(CompileError::new((at..at + 1).into(), "Python allows no NUL byte in a file")
            .hint("save the file as UTF-8"));
    }
    let tokens = tokenize_module(text)?;
    check_coding(text, &tokens)?;
    SyntaxParser::new(text, tokens).module(main_block)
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
    fn module(mut self, main_block: MainBlock) -> CompileResult<Module> {
        let (mut code, mut words_of_main) = (Function::default(), BTreeSet::new());
        while self.kind() != TokenKind::End {
            if main_block == MainBlock::Skipped && self.at_main_block() {
                words_of_main.extend(self.skip_main_block());
            } else {
                self.statement(&mut code.body)?;
            }
        }
        let ModuleFacts { definitions, mut names_read, attributes, hinted_names, globals, .. } =
            self.findings;
        let hinted = globals.into_iter().collect();
        code.scope = analyse(&code, Declarations { hinted, ..Declarations::default() });
        let docstring = match code.body.first() {
            Some(Statement::Evaluate(first)) => first.as_literal().map(String::from),
            _ => None,
        };
        names_read.extend(words_of_main.iter().cloned());
        let attribute_owners = self.findings.attribute_owners;
        Ok(Module {
            docstring,
            code,
            definitions,
            names_read,
            words_of_main,
            attributes,
            hinted_names,
            attribute_owners,
        })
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
            "class" => block.push(self.class(self.span(), Vec::new())?),
            "try" => block.push(self.try_statement()?),
            "with" => block.push(self.with_statement()?),
            "match" if self.line_ends_in_colon() => block.extend(self.match_statement()?),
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

    fn try_statement(&mut self) -> CompileResult<Statement> {
        let (span, body, mut clauses) = (self.advance(), self.block()?, Vec::<ExceptClause>::new());
        while clauses.last().is_none_or(|last| last.classes.is_some()) && self.eat("except") {
            let classes = if self.at(":") { None } else { Some(self.expression()?) };
            let binding = if self.eat("as") { Some(self.name()?) } else { None };
            clauses.push(ExceptClause { classes, binding, body: self.block()? });
        }
        if clauses.is_empty() && !self.at("finally") {
            return Err(self.unexpected("`except` or `finally`"));
        }
        let otherwise = if self.eat("else") { self.block()? } else { Vec::new() };
        let finally = if self.eat("finally") { self.block()? } else { Vec::new() };
        Ok(Statement::Try(Box::new(Try { span, body, clauses, otherwise, finally })))
    }

    /// From `with`, or from the comma before a further manager.
    fn with_statement(&mut self) -> CompileResult<Statement> {
        self.advance();
        let manager = self.expression()?;
        let target = if self.eat("as") { Some(target(self.postfix()?)?) } else { None };
        let body =
            if self.at(",") { vec![self.nested(Self::with_statement)?] } else { self.block()? };
        Ok(Statement::With(Box::new(With { manager, target, body })))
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
            "return" if !self.is_in_function() => return outside("function"),
            "break" | "continue" if self.open_loops == 0 => return outside("loop"),
            "return" => {
                self.advance();
                let value =
                    if self.at_end_of_statement() { None } else { Some(self.expressions()?) };
                block.push(Statement::Return(span, value));
            }
            "raise" => block.extend(self.raise()?),
            "del" => {
                self.advance();
                block.push(Statement::Delete(target(self.expressions()?)?));
            }
            "break" => block.push(Statement::Break(self.advance())),
            "continue" => block.push(Statement::Continue(self.advance())),
            "nonlocal" | "global" => self.declaration()?,
            "assert" => block.push(self.assert()?),
            "import" | "from" => self.import(block)?,
            "pass" => _ = self.advance(),
            _ => block.extend(self.assignment()?),
        }
        Ok(())
    }

    fn at_end_of_statement(&self) -> bool {
        self.kind() == TokenKind::Newline || self.at(";")
    }

    /// Only a traceback shows a cause, so one that is more than a name is refused.
    fn raise(&mut self) -> CompileResult<Option<Statement>> {
        let keyword = self.advance();
        let exception = if self.at_end_of_statement() { None } else { Some(self.expression()?) };
        if self.eat("from") && !self.eat("None") {
            self.name()?;
        }
        Ok(Some(Statement::Raise(self.span_from(keyword), exception)))
    }

    /// `global` or `nonlocal`.
    fn declaration(&mut self) -> CompileResult<()> {
        let is_global = self.at("global");
        let outer = &self.declarations[..self.declarations.len().saturating_sub(1)];
        if !is_global && outer.iter().all(|it| it.kind == ScopeKind::Class) {
            let message = "`nonlocal` needs a function around this one";
            return Err(CompileError::new(self.span(), message));
        }
        self.advance();
        loop {
            let name = self.name()?.text;
            match self.declarations.last_mut() {
                Some(declared) if is_global => {
                    self.findings.globals.insert(name.clone());
                    declared.globals.insert(name);
                }
                Some(declared) => drop(declared.nonlocal.insert(name)),
                None => {}
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn assert(&mut self) -> CompileResult<Statement> {
        self.advance();
        let test = self.expression()?;
        let message = if self.eat(",") { Some(self.expression()?) } else { None };
        Ok(Statement::Assert { test, message })
    }

    /// An assignment of any kind or an expression; `None` for a bare type hint.
    fn assignment(&mut self) -> CompileResult<Option<Statement>> {
        let mut targets = Vec::new();
        loop {
            // A name that is only assigned is not read.
            let place = if self.at_name() && matches!(self.spelling(1), "=" | ":") {
                Expression::of_name(&self.name()?)
            } else {
                self.yield_or(Self::expressions)?
            };
            if targets.is_empty() && self.at(":") {
                return self.hinted_assignment(target(place)?);
            } else if self.eat("=") {
                if let ExpressionKind::Attribute(owner, _) = &place.kind {
                    self.findings.attribute_owners.extend(owner.as_name().map(String::from));
                }
                targets.push(target(place)?);
            } else if !targets.is_empty() {
                return Ok(Some(as_named_tuple(targets, place)));
            } else if let Some((operator, _)) =
                self.spelling(0).strip_suffix('=').and_then(operator)
            {
                self.advance();
                return match target(place)? {
                    Target::Unpack(_, span) => {
                        Err(CompileError::new(span, "a tuple cannot be updated"))
                    }
                    target => Ok(Some(Statement::Update(
                        target,
                        operator,
                        self.yield_or(Self::expressions)?,
                    ))),
                };
            } else if let ExpressionKind::Yield(item) = place.kind {
                return Ok(Some(Statement::Yield(*item)));
            } else {
                return Ok(Some(Statement::Evaluate(place)));
            }
        }
    }

    /// From the colon on.
    fn hinted_assignment(&mut self, target: Target) -> CompileResult<Option<Statement>> {
        if matches!(target, Target::Unpack(..)) {
            return Err(self.unexpected("the end of the line"));
        }
        self.advance();
        let hint = self.type_hint(!self.is_in_function())?;
        let value = if self.eat("=") { Some(self.yield_or(Self::expressions)?) } else { None };
        if let (Target::Name(name), Some(declared)) = (&target, self.declarations.last_mut()) {
            if declared.kind == ScopeKind::Class && !self.text[hint.range()].contains("ClassVar") {
                declared.fields.push((name.clone(), value.is_some()));
            }
            if value.is_none() {
                declared.hinted.push(name.text.clone());
            }
        }
        Ok(value.map(|value| Statement::Assign(vec![target], value)))
    }
}

fn target(Expression { kind, span }: Expression) -> CompileResult<Target> {
    match kind {
        ExpressionKind::Name(text) => Ok(Target::Name(Name { text, span })),
        ExpressionKind::Index(container, index) => {
            Ok(Target::Item(Box::new([*container, *index]), span))
        }
        ExpressionKind::Attribute(owner, name) => Ok(Target::Attribute(owner, name)),
        ExpressionKind::Starred(inner) => Ok(Target::Starred(target(*inner)?.into())),
        ExpressionKind::Sequence(_, items) => {
            if items.iter().filter(|item| matches!(item.kind, ExpressionKind::Starred(_))).count()
                > 1
            {
                return Err(CompileError::new(span, "only one target can have a `*`"));
            }
            Ok(Target::Unpack(items.into_iter().map(target).collect::<CompileResult<_>>()?, span))
        }
        _ => Err(CompileError::new(span, "this cannot be assigned to")),
    }
}
