//! Statements.

use super::ast::{Expression, Form, Fragment, Function, Module, Name, Statement, Target};
use super::coding::check_coding;
use super::expression::operator;
use super::lexer::{TokenKind, tokenize_module};
use super::parser::SyntaxParser;
use crate::lang::{CompileError, CompileResult};

/// Modules that only type hints use.
const IGNORED_MODULES: [&str; 2] = ["typing", "__future__"];

pub fn parse_module(text: &str) -> CompileResult<Module> {
    if let Some(at) = text.find('\0') {
        return Err(CompileError::new((at..at + 1).into(), "Python allows no NUL byte in a file")
            .hint("save the problem file as UTF-8"));
    }
    let tokens = tokenize_module(text)?;
    check_coding(text, &tokens)?;
    let mut parser = SyntaxParser::new(text, tokens);
    let mut body = Vec::new();
    while parser.kind() != TokenKind::End {
        if parser.at_main_block() {
            parser.skip_main_block()?;
        } else {
            parser.statement(&mut body)?;
        }
    }
    let docstring = match body.first() {
        Some(Statement::Evaluate(Expression { form: Form::Text(fragments), .. })) => {
            match &fragments[..] {
                [Fragment::Literal(text)] => Some(text.clone()),
                _ => None,
            }
        }
        _ => None,
    };
    Ok(Module { docstring, body, names_read: parser.names_read })
}

impl SyntaxParser<'_> {
    pub(super) fn at_main_block(&self) -> bool {
        let is_main = |spelling| matches!(spelling, "\"__main__\"" | "'__main__'");
        matches!([0, 1, 2, 3, 4].map(|ahead| self.spelling(ahead)),
            ["if", "__name__", "==", main, ":"] if is_main(main))
    }

    pub(super) fn skip_main_block(&mut self) -> CompileResult<()> {
        let mut open_blocks = 0;
        loop {
            match self.kind() {
                TokenKind::Word => drop(self.names_read.insert(self.spelling(0).into())),
                TokenKind::Indent => open_blocks += 1,
                TokenKind::Dedent => open_blocks -= 1,
                _ => {}
            }
            let may_end =
                matches!(self.kind(), TokenKind::Newline | TokenKind::Dedent | TokenKind::End);
            self.advance();
            if may_end && open_blocks == 0 && self.kind() != TokenKind::Indent {
                return Ok(());
            }
        }
    }

    fn statement(&mut self, block: &mut Vec<Statement>) -> CompileResult<()> {
        match self.spelling(0) {
            "if" => block.push(self.if_statement()?),
            "def" => block.push(self.definition()?),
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
    fn block(&mut self) -> CompileResult<Vec<Statement>> {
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

    fn definition(&mut self) -> CompileResult<Statement> {
        self.advance();
        let name = self.binding()?;
        self.expect("(")?;
        self.locals.push(Default::default());
        let mut parameters: Vec<Name> = Vec::new();
        while !self.eat(")") {
            if self.at("*") || self.at("**") || self.at("/") {
                return Err(CompileError::new(self.span(), "only plain parameters are supported"));
            }
            if self.locals.last().is_some_and(|locals| locals.contains(self.spelling(0))) {
                return Err(CompileError::new(self.span(), "two parameters have this name"));
            }
            parameters.push(self.binding()?);
            if self.eat(":") {
                self.skip_type_hint()?;
            }
            if self.at("=") {
                let error = CompileError::new(self.span(), "default parameters are not supported");
                return Err(error.hint("pass the value in each call, or make it a constant"));
            }
            if !self.at(")") {
                self.expect(",")?;
            }
        }
        if self.eat("->") {
            self.skip_type_hint()?;
        }
        let body = self.block()?;
        let locals = self.locals.pop().unwrap_or_default();
        Ok(Statement::Define(Function { name, parameters, body, locals }))
    }

    /// Reads only what a type can be, or a slip such as `els: return 0` would pass for a hint.
    fn skip_type_hint(&mut self) -> CompileResult<()> {
        loop {
            match (self.kind(), self.spelling(0)) {
                (_, "[") => self.skip_type_hints("]")?,
                (_, "(") => self.skip_type_hints(")")?,
                (_, "-") if self.token(1).kind == TokenKind::Number => self.next += 2,
                (TokenKind::String | TokenKind::Number, _)
                | (_, "None" | "True" | "False" | "...") => self.next += 1,
                _ if self.at_name() => self.next += 1,
                _ => return Err(self.unexpected("a type")),
            }
            while self.eat(".") {
                self.name()?;
            }
            if self.at("[") {
                self.skip_type_hints("]")?;
            }
            if !self.eat("|") {
                return Ok(());
            }
        }
    }

    fn skip_type_hints(&mut self, closer: &str) -> CompileResult<()> {
        self.advance();
        while !self.eat(closer) {
            self.nested(Self::skip_type_hint)?;
            if !self.at(closer) {
                self.expect(",")?;
            }
        }
        Ok(())
    }

    /// A name that is being given a value.
    fn binding(&mut self) -> CompileResult<Name> {
        self.name().map(|name| self.bind(name))
    }

    fn bind(&mut self, name: Name) -> Name {
        if let Some(locals) = self.locals.last_mut() {
            locals.insert(name.text.clone());
        }
        name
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
        if self.at("return") && self.locals.is_empty() {
            return Err(CompileError::new(self.span(), "this `return` is outside any function"));
        }
        if self.at("return") {
            let keyword = self.advance();
            let is_bare = self.kind() == TokenKind::Newline || self.at(";");
            block.push(Statement::Return(
                keyword,
                if is_bare { None } else { Some(self.expressions()?) },
            ));
        } else if self.eat("assert") {
            let test = self.expression()?;
            if matches!(&test.form, Form::Sequence(_, items) if !items.is_empty()) {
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
            block.push(Statement::Assert { test, message });
        } else if self.at("import") || self.at("from") {
            self.import(block)?;
        } else if !self.eat("pass") {
            block.extend(self.assignment()?);
        }
        Ok(())
    }

    fn import(&mut self, block: &mut Vec<Statement>) -> CompileResult<()> {
        let from_module = if self.eat("from") { Some(self.module_name()?) } else { None };
        self.expect("import")?;
        let bracketed = self.eat("(");
        loop {
            if self.at("*") {
                let error = CompileError::new(
                    self.span(),
                    "`import *` is not supported: math's `pow` gives a float",
                );
                return Err(error.hint("name the functions, as in `from math import gcd, isqrt`"));
            }
            let name = if from_module.is_some() { self.name()? } else { self.module_name()? };
            let binding = if self.eat("as") { self.binding()? } else { self.bind(name.clone()) };
            if from_module.as_ref().unwrap_or(&name).text == "math" {
                block.push(Statement::Import {
                    member: from_module.is_some().then_some(name),
                    binding,
                });
            } else {
                block.push(Statement::ImportType(binding));
            }
            if !self.eat(",") || self.at(")") {
                return if bracketed { self.expect(")") } else { Ok(()) };
            }
        }
    }

    fn module_name(&mut self) -> CompileResult<Name> {
        let name = self.name()?;
        if name.text == "math" || IGNORED_MODULES.contains(&&*name.text) {
            return Ok(name);
        }
        let error = CompileError::new(
            name.span,
            format!("only `math` can be imported, not `{}`", name.text),
        );
        Err(error
            .hint("casemill does the I/O; other code can go under `if __name__ == \"__main__\":`"))
    }

    /// An assignment of any kind or an expression; `None` for a bare type hint.
    fn assignment(&mut self) -> CompileResult<Option<Statement>> {
        let mut targets = Vec::new();
        if self.at_name() && self.spelling(1) == ":" {
            targets.push(Target::Name(self.binding()?));
            self.advance();
            self.skip_type_hint()?;
            if !self.eat("=") {
                return Ok(None);
            }
        }
        loop {
            // A name that is only assigned is not read.
            if self.at_name() && self.spelling(1) == "=" {
                targets.push(Target::Name(self.binding()?));
                self.advance();
                continue;
            }
            let value = self.expressions()?;
            if self.eat("=") {
                targets.push(self.target(value)?);
            } else if !targets.is_empty() {
                return Ok(Some(Statement::Assign(targets, value)));
            } else if let Some((operator, _)) =
                self.spelling(0).strip_suffix('=').and_then(operator)
            {
                self.advance();
                return match self.target(value)? {
                    Target::Name(name) => {
                        Ok(Some(Statement::Update(name, operator, self.expressions()?)))
                    }
                    Target::Unpack(_, span) => {
                        Err(CompileError::new(span, "only a name can be updated"))
                    }
                };
            } else {
                if value.is_comparison() {
                    let error = CompileError::new(value.span, "this condition has no effect");
                    return Err(error.hint("put `assert` before it"));
                }
                return Ok(Some(Statement::Evaluate(value)));
            }
        }
    }

    fn target(&mut self, Expression { form, span }: Expression) -> CompileResult<Target> {
        match form {
            Form::Name(text) => Ok(Target::Name(self.bind(Name { text, span }))),
            Form::Sequence(_, items) => {
                let targets = items.into_iter().map(|item| self.target(item));
                Ok(Target::Unpack(targets.collect::<CompileResult<_>>()?, span))
            }
            _ => Err(CompileError::new(span, "only names and tuples of names can be assigned to")),
        }
    }
}
