//! What stands in brackets: tuples, lists, sets, dicts and comprehensions.

use super::ast::*;
use super::parser::SyntaxParser;
use super::scope::{Declarations, ScopeKind, analyse};
use crate::lang::{CompileError, CompileResult};

enum Clause {
    For(Target, Expression),
    If(Expression),
}

impl SyntaxParser<'_> {
    pub(super) fn parenthesised(&mut self) -> CompileResult<ExpressionKind> {
        self.advance();
        if self.eat(")") {
            return Ok(ExpressionKind::Sequence(Brackets::Tuple, Vec::new()));
        }
        let (start, first) = (self.span(), self.yield_or(Self::item)?);
        let inner = match self.at("for") {
            true => self.comprehension(None, first)?,
            false => self.rest_of_tuple(start, first, Self::item)?,
        };
        self.expect(")").map(|()| inner.kind)
    }

    pub(super) fn list(&mut self) -> CompileResult<ExpressionKind> {
        self.advance();
        if self.eat("]") {
            return Ok(ExpressionKind::Sequence(Brackets::List, Vec::new()));
        }
        let first = self.item()?;
        if self.at("for") {
            return self.comprehension_until("]", "list", first);
        }
        Ok(ExpressionKind::Sequence(Brackets::List, self.items_until("]", first, Self::item)?))
    }

    pub(super) fn set_or_dict(&mut self) -> CompileResult<ExpressionKind> {
        self.advance();
        if self.eat("}") {
            return Ok(ExpressionKind::Dict(Vec::new()));
        }
        if self.at("**") {
            let first = self.entry()?;
            return self.items_until("}", first, Self::entry).map(ExpressionKind::Dict);
        }
        let first = self.item()?;
        if self.at("for") {
            return self.comprehension_until("}", "set", first);
        }
        if !self.eat(":") {
            return self.items_until("}", first, Self::item).map(ExpressionKind::Set);
        }
        let (start, entry) = (first.span, [first, self.expression()?]);
        if self.at("for") {
            let pair = self.finish(start, ExpressionKind::Sequence(Brackets::Tuple, entry.into()));
            return self.comprehension_until("}", "dict", pair);
        }
        self.items_until("}", entry, Self::entry).map(ExpressionKind::Dict)
    }

    fn entry(&mut self) -> CompileResult<[Expression; 2]> {
        let start = self.span();
        if self.eat("**") {
            let other = ExpressionKind::Starred(self.expression()?.into());
            return Ok([other, ExpressionKind::None].map(|form| self.finish(start, form)));
        }
        let key = self.expression()?;
        self.expect(":")?;
        Ok([key, self.expression()?])
    }

    fn items_until<T>(
        &mut self,
        closer: &str,
        first: T,
        item: fn(&mut Self) -> CompileResult<T>,
    ) -> CompileResult<Vec<T>> {
        let mut items = vec![first];
        while !self.eat(closer) {
            self.expect(",")?;
            if !self.at(closer) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    fn comprehension_until(
        &mut self,
        closer: &str,
        collector: &'static str,
        element: Expression,
    ) -> CompileResult<ExpressionKind> {
        let comprehension = self.comprehension(Some(collector), element)?;
        self.expect(closer).map(|()| comprehension.kind)
    }

    /// Reads the clauses that follow `element`.
    pub(super) fn comprehension(
        &mut self,
        collector: Option<&'static str>,
        element: Expression,
    ) -> CompileResult<Expression> {
        if matches!(element.kind, ExpressionKind::Starred(_)) {
            return Err(CompileError::new(element.span, "a comprehension cannot unpack with `*`"));
        }
        let (start, depth) = (element.span, self.depth);
        let (target, iterable) = self.for_clause()?;
        let parameter = Name { text: FIRST_ITERABLE.into(), span: iterable.span };
        let mut clauses = vec![Clause::For(target, Expression::of_name(&parameter))];
        while self.at("for") || self.at("if") {
            self.descend()?;
            clauses.push(match self.eat("if") {
                true => Clause::If(self.logic(Connective::Or)?),
                false => {
                    self.for_clause().map(|(target, iterable)| Clause::For(target, iterable))?
                }
            });
        }
        self.depth = depth;

        let mut variables = Vec::new();
        for clause in &clauses {
            if let Clause::For(target, _) = clause {
                target.for_each_name(&mut |name| variables.push(name.clone()));
            }
        }
        let loops = clauses.into_iter().rfold(Statement::Yield(element), |inner, clause| {
            let (body, otherwise) = (vec![inner], Vec::new());
            match clause {
                Clause::For(target, iterable) => {
                    Statement::For(Box::new(ForLoop { target, iterable, body, otherwise }))
                }
                Clause::If(test) => Statement::If { arms: vec![(test, body)], otherwise },
            }
        });
        let span = self.span_from(start);
        let mut generator = Function {
            name: Name { text: collector.map_or("<genexpr>", |_| COMPREHENSION).into(), span },
            span,
            parameters: vec![Parameter::plain(parameter)],
            body: vec![loops],
            ..Function::default()
        };
        let declared = Declarations { kind: ScopeKind::Comprehension, ..Declarations::default() };
        generator.scope = analyse(&generator, declared);
        if generator.scope.yields > 1 {
            return Err(CompileError::new(span, "Python allows no `yield` in a comprehension"));
        }
        if let Some(Name { text, span }) =
            variables.iter().find(|name| generator.scope.nonlocal.contains(&name.text))
        {
            return Err(CompileError::new(
                *span,
                format!("`:=` cannot assign `{text}`, which this comprehension loops over"),
            ));
        }
        Ok(self.finish(
            start,
            ExpressionKind::Comprehension(Box::new(Comprehension {
                collector,
                generator,
                iterable,
            })),
        ))
    }

    fn for_clause(&mut self) -> CompileResult<(Target, Expression)> {
        let (target, earlier_bindings) = (self.loop_target()?, self.inline_bindings);
        let iterable = self.logic(Connective::Or)?;
        if self.inline_bindings > earlier_bindings {
            return Err(CompileError::new(
                iterable.span,
                "Python allows no `:=` in what a comprehension loops over",
            ));
        }
        Ok((target, iterable))
    }
}
