//! `def` and `lambda`, with their parameters and type hints.

use std::sync::Arc;

use super::ast::{Expression, ExpressionKind, Function, Name, Parameter, ParameterKind, Statement};
use super::lexer::TokenKind;
use super::parser::SyntaxParser;
use super::scope::{Declarations, ScopeKind, analyse};
use crate::lang::{CompileError, CompileResult, Span};

impl SyntaxParser<'_> {
    pub(super) fn definition(&mut self) -> CompileResult<Statement> {
        let (start, mut decorators) = (self.span(), Vec::new());
        while self.eat("@") {
            decorators.push(self.expression()?);
            if !self.eat_kind(TokenKind::Newline) {
                return Err(self.unexpected("the end of the line"));
            }
        }
        if self.at("class") {
            return self.class(start, decorators);
        }
        self.expect("def")?;
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.parameters(")")?;
        if self.eat("->") {
            self.type_hint(true)?;
        }
        let (body, declared) = self.in_scope(ScopeKind::Function, Self::block)?;

        let span = self.span_from(start);
        let mut function =
            Function { name, span, parameters, decorators, body, ..Function::default() };
        function.scope = analyse(&function, declared);
        if let Some(both) = function
            .parameters
            .iter()
            .find(|each| !function.scope.locals.contains_key(&each.name.text))
        {
            return Err(CompileError::new(
                both.name.span,
                "a parameter cannot be `global` or `nonlocal`",
            ));
        }
        Ok(Statement::Define(self.register(function)))
    }

    pub(super) fn lambda(&mut self) -> CompileResult<Expression> {
        let name = Name { text: "lambda".into(), span: self.advance() };
        let parameters = self.parameters(":")?;
        let (result, declared) = self.in_scope(ScopeKind::Function, Self::expression)?;
        let body = vec![Statement::Return(name.span, Some(result))];
        let span = self.span_from(name.span);
        let mut function = Function { name, span, parameters, body, ..Function::default() };
        function.scope = analyse(&function, declared);
        Ok(Expression { kind: ExpressionKind::Lambda(self.register(function)), span })
    }

    fn register(&mut self, function: Function) -> Arc<Function> {
        let function = Arc::new(function);
        self.findings.definitions.push(function.clone());
        function
    }

    fn parameters(&mut self, closer: &str) -> CompileResult<Vec<Parameter>> {
        let (mut parameters, mut names) =
            (Vec::<Parameter>::new(), std::collections::HashSet::new());
        let mut usual_kind = ParameterKind::Plain;
        while !self.eat(closer) {
            let mut kind = usual_kind;
            if parameters.last().is_some_and(|last| last.kind == ParameterKind::Keywords) {
                return Err(self.unexpected(&format!("`{closer}`")));
            } else if usual_kind == ParameterKind::Plain && !parameters.is_empty() && self.eat("/")
            {
                parameters.iter_mut().for_each(|each| each.kind = ParameterKind::PositionalOnly);
                self.eat(",");
                continue;
            } else if self.eat("**") {
                kind = ParameterKind::Keywords;
            } else if usual_kind == ParameterKind::Plain && self.eat("*") {
                (kind, usual_kind) = (ParameterKind::Rest, ParameterKind::KeywordOnly);
                if self.eat(",") {
                    continue;
                }
            }
            let parameter = self.parameter(kind, closer == ")")?;
            if !names.insert(parameter.name.text.clone()) {
                return Err(CompileError::new(
                    parameter.name.span,
                    "two parameters have this name",
                ));
            }
            let follows_default = parameters.last().is_some_and(|last| last.default.is_some());
            if kind == ParameterKind::Plain && follows_default && parameter.default.is_none() {
                return Err(CompileError::new(
                    parameter.name.span,
                    "this parameter needs a default, like the one before it",
                ));
            }
            parameters.push(parameter);
            if !self.at(closer) {
                self.expect(",")?;
            }
        }
        Ok(parameters)
    }

    fn parameter(&mut self, kind: ParameterKind, may_have_hint: bool) -> CompileResult<Parameter> {
        let (name, mut hint) = (self.name()?, None);
        if may_have_hint && self.eat(":") {
            hint = Some(self.type_hint(true)?);
        }
        let has_default =
            !matches!(kind, ParameterKind::Rest | ParameterKind::Keywords) && self.eat("=");
        let default = if has_default { Some(self.expression()?) } else { None };
        Ok(Parameter { name, kind, hint, default })
    }

    /// One that Python evaluates has its names noted.
    pub(super) fn type_hint(&mut self, is_evaluated: bool) -> CompileResult<Span> {
        let (start, first) = (self.span(), self.next);
        self.skip_type_hint()?;
        for pair in self.tokens[first - 1..self.next].windows(2) {
            let [before, word] = [0, 1].map(|at| &self.text[pair[at].span.range()]);
            let is_name = pair[1].kind == TokenKind::Word
                && before != "."
                && !matches!(word, "None" | "True" | "False");
            if is_name && is_evaluated && !self.findings.postpones_hints {
                self.findings.hinted_names.entry(word.into()).or_insert(pair[1].span);
            }
        }
        Ok(self.span_from(start))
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
}

/// A function that stands in no file.
pub(crate) fn function_of(parameters: Vec<Parameter>, body: Vec<Statement>) -> Function {
    let function = Function { parameters, body, ..Function::default() };
    Function { scope: analyse(&function, Declarations::default()), ..function }
}
