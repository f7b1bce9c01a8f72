//! `match`, which is read as a chain of `if`s.

use super::ast::{Call, Connective, Expression, ExpressionKind, Name, Relation, Statement, Target};
use super::lexer::TokenKind;
use super::parser::SyntaxParser;
use crate::lang::{CompileError, CompileResult, Span};

/// The variable for what is matched, which no file can spell.
const SUBJECT: &str = ".subject";

enum Pattern {
    /// `_` binds nothing.
    Capture(Option<Name>),
    Equal(Expression),
    Any(Vec<Pattern>),
    /// With the position of the item that has a `*`.
    Sequence(Vec<Pattern>, Option<usize>),
    Named(Box<Pattern>, Name),
}

impl SyntaxParser<'_> {
    pub(super) fn match_statement(&mut self) -> CompileResult<[Statement; 2]> {
        let (span, value) = (self.advance(), self.expressions()?);
        self.expect(":")?;
        if !self.eat_kind(TokenKind::Newline) || !self.eat_kind(TokenKind::Indent) {
            return Err(self.unexpected("an indented block"));
        }
        let mut arms = Vec::new();
        while !self.eat_kind(TokenKind::Dedent) {
            let start = self.span();
            self.expect("case")?;
            let pattern = self.patterns_until(&[":", "if"], false)?;
            let mut tests = Tests { span: self.span_from(start) }.of_case(pattern);
            if self.eat("if") {
                tests.push(self.expression()?);
            }
            let test = self.finish(start, ExpressionKind::Logic(Connective::And, tests));
            arms.push((test, self.nested(Self::block)?));
        }
        let subject = Target::Name(Name { text: SUBJECT.into(), span });
        Ok([Statement::Assign(vec![subject], value), Statement::If { arms, otherwise: Vec::new() }])
    }

    /// One pattern, or a sequence of them.
    fn patterns_until(
        &mut self,
        closers: &[&str],
        mut is_sequence: bool,
    ) -> CompileResult<Pattern> {
        let (mut items, mut star) = (Vec::new(), None);
        while !closers.contains(&self.spelling(0)) {
            if star.is_none() && self.eat("*") {
                (star, is_sequence) = (Some(items.len()), true);
            }
            items.push(self.nested(Self::pattern)?);
            if !self.eat(",") {
                break;
            }
            is_sequence = true;
        }
        Ok(items.pop_if(|_| !is_sequence).unwrap_or(Pattern::Sequence(items, star)))
    }

    fn pattern(&mut self) -> CompileResult<Pattern> {
        let mut choices = vec![self.closed_pattern()?];
        while self.eat("|") {
            choices.push(self.closed_pattern()?);
        }
        let pattern = Pattern::Any(choices);
        Ok(if self.eat("as") { Pattern::Named(pattern.into(), self.name()?) } else { pattern })
    }

    fn closed_pattern(&mut self) -> CompileResult<Pattern> {
        if let Some(closer) =
            [("(", ")"), ("[", "]")].iter().find(|(opener, _)| self.at(opener)).map(|it| it.1)
        {
            self.advance();
            let pattern = self.patterns_until(&[closer], closer == "]")?;
            return self.expect(closer).map(|()| pattern);
        } else if self.at_name() && !matches!(self.spelling(1), "." | "(") {
            return Ok(Pattern::Capture(Some(self.name()?).filter(|name| name.text != "_")));
        }
        let value = self.signed()?;
        match value.kind {
            ExpressionKind::Call(_) | ExpressionKind::Dict(_) | ExpressionKind::Set(_) => {
                Err(CompileError::new(value.span, "this pattern is not supported")
                    .hint("write `if`"))
            }
            _ => Ok(Pattern::Equal(value)),
        }
    }
}

/// A step from a sequence to one of its items, or to those between so many at each end.
#[derive(Clone, Copy)]
enum Step {
    First(usize),
    Last(usize),
    Middle(usize, usize),
}

struct Tests {
    span: Span,
}

impl Pattern {
    /// Every choice of an `|` captures the same names.
    fn captures(&self) -> Vec<Name> {
        match self {
            Self::Capture(name) => name.iter().cloned().collect(),
            Self::Equal(_) => Vec::new(),
            Self::Any(choices) => choices[0].captures(),
            Self::Sequence(items, _) => items.iter().flat_map(Self::captures).collect(),
            Self::Named(inner, name) => [inner.captures(), vec![name.clone()]].concat(),
        }
    }
}

/// The variable that holds a capture until the whole pattern has matched.
fn provisional(name: &Name) -> Name {
    Name { text: format!("{SUBJECT}.{}", name.text), span: name.span }
}

impl Tests {
    /// The test of a whole pattern, and then the bindings of its names.
    fn of_case(&self, pattern: Pattern) -> Vec<Expression> {
        let names = pattern.captures();
        let mut tests = vec![self.of(pattern, &mut Vec::new())];
        for name in names {
            let captured = self.expression(ExpressionKind::Name(provisional(&name).text));
            tests.push(self.binding(name, captured));
        }
        tests
    }

    /// It is always true.
    fn binding(&self, name: Name, value: Expression) -> Expression {
        self.call("always", vec![self.expression(ExpressionKind::Binding(name, value.into()))])
    }

    /// Whether what `path` leads to from the subject matches.
    fn of(&self, pattern: Pattern, path: &mut Vec<Step>) -> Expression {
        let bind = |name: Name, path: &[Step]| self.binding(provisional(&name), self.at(path));
        self.expression(match pattern {
            Pattern::Capture(None) => ExpressionKind::Bool(true),
            Pattern::Capture(Some(name)) => return bind(name, path),
            Pattern::Equal(value) => {
                let is_lone = matches!(value.kind, ExpressionKind::None | ExpressionKind::Bool(_));
                let relation = if is_lone { Relation::Is } else { Relation::Equal };
                ExpressionKind::Comparison(self.at(path).into(), vec![(relation, value)])
            }
            Pattern::Any(choices) => ExpressionKind::Logic(
                Connective::Or,
                choices.into_iter().map(|it| self.of(it, path)).collect(),
            ),
            Pattern::Named(inner, name) => ExpressionKind::Logic(
                Connective::And,
                vec![self.of(*inner, path), bind(name, path)],
            ),
            Pattern::Sequence(items, star) => {
                let (len, has_star) =
                    (items.len(), self.expression(ExpressionKind::Bool(star.is_some())));
                let mut tests =
                    vec![self.call("has_items", vec![self.at(path), self.integer(len), has_star])];
                for (index, item) in items.into_iter().enumerate() {
                    path.push(match star {
                        Some(star) if index == star => Step::Middle(index, len - index - 1),
                        Some(star) if index > star => Step::Last(len - index),
                        _ => Step::First(index),
                    });
                    tests.push(self.of(item, path));
                    path.pop();
                }
                ExpressionKind::Logic(Connective::And, tests)
            }
        })
    }

    fn at(&self, path: &[Step]) -> Expression {
        let subject = self.expression(ExpressionKind::Name(SUBJECT.into()));
        path.iter().fold(subject, |whole, &step| match step {
            Step::First(index) => self.call("from_start", vec![whole, self.integer(index)]),
            Step::Last(index) => self.call("from_end", vec![whole, self.integer(index)]),
            Step::Middle(before, after) => {
                self.call("middle", vec![whole, self.integer(before), self.integer(after)])
            }
        })
    }

    fn call(&self, function: &'static str, arguments: Vec<Expression>) -> Expression {
        let callee = self.expression(ExpressionKind::PatternTest(function));
        self.expression(ExpressionKind::Call(Box::new(Call {
            callee,
            arguments,
            keywords: Vec::new(),
        })))
    }

    fn integer(&self, value: usize) -> Expression {
        self.expression(ExpressionKind::Integer(value as u128))
    }

    fn expression(&self, kind: ExpressionKind) -> Expression {
        Expression { kind, span: self.span }
    }
}
