//! Expressions, from the loosest binding to the tightest.

use super::ast::{
    Brackets, Call, Connective, Expression, ExpressionKind, Name, Operator, Relation, Sign,
    UNPACKED,
};
use super::lexer::TokenKind;
use super::number::number;
use super::parser::SyntaxParser;
use crate::lang::{CompileError, CompileResult, Span};

/// A binary operator, and how tightly it binds.
pub(super) fn operator(spelling: &str) -> Option<(Operator, u8)> {
    let found = Operator::ALL.into_iter().find(|&(_, known, _)| known == spelling);
    found.map(|(operator, _, binding)| (operator, binding))
}

impl SyntaxParser<'_> {
    pub(super) fn finish(&self, start: Span, kind: ExpressionKind) -> Expression {
        Expression { kind, span: self.span_from(start) }
    }

    /// An expression, or a tuple without brackets.
    pub(super) fn expressions(&mut self) -> CompileResult<Expression> {
        self.tuple_of(Self::item)
    }

    /// A `yield`, or what `other` reads.
    pub(super) fn yield_or(
        &mut self,
        other: fn(&mut Self) -> CompileResult<Expression>,
    ) -> CompileResult<Expression> {
        let start = self.span();
        if !self.eat("yield") {
            return other(self);
        } else if !self.is_in_function() {
            return Err(CompileError::new(start, "this `yield` is outside any function"));
        }
        let form = match self.spelling(0) {
            "from" => {
                self.advance();
                ExpressionKind::YieldFrom(self.expression()?.into())
            }
            "" | ")" | ";" => {
                ExpressionKind::Yield(self.finish(start, ExpressionKind::None).into())
            }
            _ => ExpressionKind::Yield(self.expressions()?.into()),
        };
        Ok(self.finish(start, form))
    }

    /// What stands between `for` and `in`.
    pub(super) fn loop_variables(&mut self) -> CompileResult<Expression> {
        self.tuple_of(|parser| parser.starred_or(|parser| parser.arithmetic(0)))
    }

    fn tuple_of(
        &mut self,
        item: fn(&mut Self) -> CompileResult<Expression>,
    ) -> CompileResult<Expression> {
        let (start, first) = (self.span(), item(self)?);
        self.rest_of_tuple(start, first, item)
    }

    pub(super) fn rest_of_tuple(
        &mut self,
        start: Span,
        first: Expression,
        item: fn(&mut Self) -> CompileResult<Expression>,
    ) -> CompileResult<Expression> {
        if !self.at(",") {
            return match first.kind {
                ExpressionKind::Starred(_) => {
                    Err(CompileError::new(first.span, "`*` needs a list or a tuple around it"))
                }
                _ => Ok(first),
            };
        }
        let mut items = vec![first];
        while self.eat(",") && !matches!(self.spelling(0), "" | "=" | ";" | ":" | ")" | "]" | "in")
        {
            items.push(item(self)?);
        }
        Ok(self.finish(start, ExpressionKind::Sequence(Brackets::Tuple, items)))
    }

    /// An item of a list, or an argument.
    pub(super) fn item(&mut self) -> CompileResult<Expression> {
        self.starred_or(Self::expression)
    }

    fn starred_or(
        &mut self,
        plain: fn(&mut Self) -> CompileResult<Expression>,
    ) -> CompileResult<Expression> {
        let start = self.span();
        if !self.eat("*") {
            return plain(self);
        }
        let items = plain(self)?;
        Ok(self.finish(start, ExpressionKind::Starred(items.into())))
    }

    pub(super) fn expression(&mut self) -> CompileResult<Expression> {
        self.nested(|parser| {
            if parser.at("lambda") {
                return parser.lambda();
            }
            if parser.at_name() && parser.spelling(1) == ":=" {
                let (name, _) = (parser.name()?, parser.advance());
                let value = parser.expression()?;
                parser.inline_bindings += 1;
                return Ok(parser.finish(name.span, ExpressionKind::Binding(name, value.into())));
            }
            let (start, mut arms) = (parser.span(), Vec::new());
            let mut value = parser.logic(Connective::Or)?;
            while parser.eat("if") {
                arms.push((parser.logic(Connective::Or)?, value));
                parser.expect("else")?;
                value = if parser.at("lambda") {
                    parser.lambda()?
                } else {
                    parser.logic(Connective::Or)?
                };
            }
            if arms.is_empty() {
                return Ok(value);
            }
            Ok(parser.finish(start, ExpressionKind::Conditional { arms, otherwise: value.into() }))
        })
    }

    pub(super) fn logic(&mut self, connective: Connective) -> CompileResult<Expression> {
        let (word, operand): (_, fn(&mut Self) -> _) = match connective {
            Connective::Or => ("or", |parser| parser.logic(Connective::And)),
            Connective::And => ("and", Self::negation),
        };
        let (start, first) = (self.span(), operand(self)?);
        if !self.at(word) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        Ok(self.finish(start, ExpressionKind::Logic(connective, operands)))
    }

    fn negation(&mut self) -> CompileResult<Expression> {
        let start = self.span();
        if self.eat("not") {
            let operand = self.nested(Self::negation)?;
            return Ok(self.finish(start, ExpressionKind::Not(operand.into())));
        }
        let (first, mut rest) = (self.arithmetic(0)?, Vec::new());
        while let Some(relation) = self.relation() {
            rest.push((relation, self.arithmetic(0)?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.finish(start, ExpressionKind::Comparison(first.into(), rest))
        })
    }

    fn relation(&mut self) -> Option<Relation> {
        let relation = match (self.spelling(0), self.spelling(1)) {
            ("<", _) => Relation::Less,
            ("<=", _) => Relation::AtMost,
            (">", _) => Relation::Greater,
            (">=", _) => Relation::AtLeast,
            ("==", _) => Relation::Equal,
            ("!=", _) => Relation::Unequal,
            ("in", _) => Relation::In,
            ("not", "in") => Relation::NotIn,
            ("is", "not") => Relation::IsNot,
            ("is", _) => Relation::Is,
            _ => return None,
        };
        self.next += if matches!(relation, Relation::NotIn | Relation::IsNot) { 2 } else { 1 };
        Some(relation)
    }

    /// Operators that bind at least as tightly as `loosest`.
    fn arithmetic(&mut self, loosest: u8) -> CompileResult<Expression> {
        let (start, first, mut rest) = (self.span(), self.signed()?, Vec::new());
        while let Some((operator, binding)) = operator(self.spelling(0))
            && binding >= loosest
        {
            self.advance();
            rest.push((operator, self.nested(|parser| parser.arithmetic(binding + 1))?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.finish(start, ExpressionKind::Arithmetic(first.into(), rest))
        })
    }

    pub(super) fn signed(&mut self) -> CompileResult<Expression> {
        let start = self.span();
        let sign = match self.spelling(0) {
            "+" => Sign::Plus,
            "-" => Sign::Minus,
            "~" => Sign::Invert,
            _ => return self.power(),
        };
        self.advance();
        let operand = self.nested(Self::signed)?;
        Ok(self.finish(start, ExpressionKind::Unary(sign, operand.into())))
    }

    fn power(&mut self) -> CompileResult<Expression> {
        let (start, base) = (self.span(), self.postfix()?);
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?;
        Ok(self.finish(
            start,
            ExpressionKind::Arithmetic(base.into(), vec![(Operator::Power, exponent)]),
        ))
    }

    pub(super) fn postfix(&mut self) -> CompileResult<Expression> {
        let (start, depth) = (self.span(), self.depth);
        let mut value = self.atom()?;
        loop {
            let form = if self.eat("(") {
                self.call(value)?
            } else if self.eat(".") {
                let name = self.name()?;
                self.findings.attributes.insert(name.text.clone());
                ExpressionKind::Attribute(value.into(), name)
            } else if self.eat("[") {
                ExpressionKind::Index(value.into(), self.index()?.into())
            } else {
                self.depth = depth;
                return Ok(value);
            };
            self.descend()?;
            value = self.finish(start, form);
        }
    }

    fn index(&mut self) -> CompileResult<Expression> {
        let start = self.span();
        let first = self.slice_part()?;
        let index = match first {
            Some(first) if !self.at(":") => self.rest_of_tuple(start, first, Self::item)?,
            first => {
                self.expect(":")?;
                let stop = self.slice_part()?;
                let step = if self.eat(":") { self.slice_part()? } else { None };
                self.finish(start, ExpressionKind::Slice(Box::new([first, stop, step])))
            }
        };
        self.expect("]").map(|()| index)
    }

    fn slice_part(&mut self) -> CompileResult<Option<Expression>> {
        if self.at(":") || self.at("]") { Ok(None) } else { self.expression().map(Some) }
    }

    fn call(&mut self, callee: Expression) -> CompileResult<ExpressionKind> {
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        while !self.eat(")") {
            if self.at("**") {
                keywords.push((
                    Name { text: UNPACKED.into(), span: self.advance() },
                    self.expression()?,
                ));
            } else if !keywords.is_empty() || (self.at_name() && self.spelling(1) == "=") {
                let name = self.name_as_spelt()?;
                if keywords.iter().any(|(earlier, _): &(Name, _)| earlier.text == name.text) {
                    return Err(CompileError::new(
                        name.span,
                        format!("`{}` is given twice", name.text),
                    ));
                }
                self.expect("=")?;
                keywords.push((name, self.expression()?));
            } else {
                let argument = self.item()?;
                let is_generator = self.at("for") && arguments.is_empty();
                arguments.push(if is_generator {
                    self.comprehension(None, argument)?
                } else {
                    argument
                });
                if is_generator && !self.at(")") {
                    return Err(CompileError::new(
                        self.span(),
                        "a generator expression needs brackets of its own here",
                    ));
                }
            }
            if !self.at(")") {
                self.expect(",")?;
            }
        }
        Ok(ExpressionKind::Call(Box::new(Call { callee, arguments, keywords })))
    }

    fn atom(&mut self) -> CompileResult<Expression> {
        let start = self.span();
        let form = match (self.kind(), self.spelling(0)) {
            (TokenKind::Number, spelling) => number(spelling, self.advance())?,
            (TokenKind::String, _) => self.strings()?,
            (_, "...") => {
                self.advance();
                ExpressionKind::Ellipsis
            }
            (_, word @ ("True" | "False" | "None")) => {
                self.advance();
                if word == "None" {
                    ExpressionKind::None
                } else {
                    ExpressionKind::Bool(word == "True")
                }
            }
            (_, "(") => self.parenthesised()?,
            (_, "[") => self.list()?,
            (_, "{") => self.set_or_dict()?,
            _ if self.at_name() => {
                let name = self.name()?.text;
                self.findings.names_read.insert(name.clone());
                ExpressionKind::Name(name)
            }
            _ => return Err(self.unexpected("a value")),
        };
        Ok(self.finish(start, form))
    }
}
