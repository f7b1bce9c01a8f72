//! The functions that a problem file need not define.

use super::{Lowering, Value, refuse};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::graph::Node;
use crate::lang::ast::{Brackets, Call, Name, Operator};
use crate::lang::{CompileError, CompileResult, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    Abs,
    Bool,
    Divmod,
    Gcd,
    Int,
    Isqrt,
    Lcm,
    Len,
    Max,
    Min,
    Pow,
    Range,
    Sorted,
    Str,
    Sum,
    Tuple,
}

use Builtin::*;

const GLOBAL: [(&str, Builtin); 13] = [
    ("abs", Abs),
    ("bool", Bool),
    ("divmod", Divmod),
    ("int", Int),
    ("len", Len),
    ("max", Max),
    ("min", Min),
    ("pow", Pow),
    ("range", Range),
    ("sorted", Sorted),
    ("str", Str),
    ("sum", Sum),
    ("tuple", Tuple),
];
const MATH: [(&str, Builtin); 3] = [("gcd", Gcd), ("isqrt", Isqrt), ("lcm", Lcm)];

fn find(table: &[(&str, Builtin)], name: &str) -> Option<Builtin> {
    table.iter().find(|(known, _)| *known == name).map(|&(_, builtin)| builtin)
}

impl Builtin {
    pub fn global(name: &str) -> Option<Self> {
        find(&GLOBAL, name)
    }

    pub fn of_math(Name { text, span }: &Name) -> CompileResult<Self> {
        find(&MATH, text).ok_or_else(|| CompileError::new(*span, format!("`math.{text}`")))
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        call: &'a Call,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let mut arguments = self.expressions(&call.arguments)?;
        let reversed = match &call.keywords[..] {
            [] => Node::FALSE,
            [(keyword, reverse)] if builtin == Sorted && keyword.text == "reverse" => {
                let value = self.expression(reverse)?;
                let number = self.number(&value, reverse.span)?.node;
                self.graph.truth(number)
            }
            [(keyword, start)]
                if builtin == Sum && keyword.text == "start" && arguments.len() == 1 =>
            {
                arguments.push(self.expression(start)?);
                Node::FALSE
            }
            [.., (keyword, _)] => {
                return refuse(keyword.span, "a keyword argument");
            }
        };
        match (builtin, &arguments[..]) {
            (Range, _) => refuse(span, "a `range` that is not after `in`"),
            (Bool, [value]) => self.truth(value, span).map(Value::boolean),
            (Str, [value]) => self.formatted(value, None, span),
            (Pow, [base, exponent]) => self.arithmetic(Operator::Power, base, exponent, span),
            (Divmod, [a, b]) => {
                let results = [Operator::Divide, Operator::Modulo]
                    .map(|operator| self.arithmetic(operator, a, b, span));
                Ok(Value::Sequence(
                    Brackets::Tuple,
                    results.into_iter().collect::<CompileResult<_>>()?,
                ))
            }
            (Min | Max, [_, _, ..]) => self.of_items(builtin, &arguments, reversed, span),
            (Sum, [sequence]) => self.sum(sequence, &Value::integer(Node::ZERO), span),
            (Sum, [sequence, start]) => self.sum(sequence, start, span),
            (Len | Max | Min | Sorted | Tuple, [sequence]) => {
                self.for_each_kind(sequence, span, &mut |this, sequence| {
                    let items = this.items(sequence, span)?;
                    this.of_items(builtin, &items, reversed, span)
                })
            }
            _ => self.of_integers(builtin, &arguments, span).map(Value::integer),
        }
    }

    fn sum(
        &mut self,
        sequence: &Value<'a>,
        start: &Value<'a>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let start = Value::Number(self.number(start, span)?);
        self.for_each_kind(sequence, span, &mut |this, sequence| {
            let items = this.items(sequence, span)?;
            items.iter().try_fold(start.clone(), |sum, item| {
                this.arithmetic(Operator::Add, &sum, item, span)
            })
        })
    }

    fn of_integers(
        &mut self,
        builtin: Builtin,
        arguments: &[Value<'a>],
        span: Span,
    ) -> CompileResult<Node> {
        let numbers = arguments.iter().map(|argument| Ok(self.number(argument, span)?.node));
        match (builtin, &numbers.collect::<CompileResult<Vec<_>>>()?[..]) {
            (Int, &[value]) => Ok(value),
            (Abs, &[value]) => self.absolute(value, span),
            (Isqrt, &[value]) => self.square_root(value, span),
            (Pow, &[base, exponent, modulus]) => self.power_modulo([base, exponent, modulus], span),
            (Gcd, []) => Ok(Node::ZERO),
            (Lcm, []) => Ok(Node::ONE),
            (Gcd | Lcm, &[only]) => self.absolute(only, span),
            (Gcd, [first, rest @ ..]) => {
                rest.iter().try_fold(*first, |a, &b| self.checked(Binary::Gcd, a, b, span))
            }
            (Lcm, [first, rest @ ..]) => {
                rest.iter().try_fold(*first, |a, &b| self.least_common_multiple(a, b, span))
            }
            _ => refuse(span, "a call with too few or too many arguments"),
        }
    }

    fn of_items(
        &mut self,
        builtin: Builtin,
        items: &[Value<'a>],
        reversed: Node,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        match (builtin, items) {
            (Len, _) => Ok(Value::integer(self.graph.constant(items.len() as i128))),
            (Tuple, _) => Ok(Value::Sequence(Brackets::Tuple, items.into())),
            (Sorted, _) => {
                // Sorting between two reversals keeps equal items in order, as Python does.
                let mut items = self.reversed_if(reversed, items, span)?;
                for index in (1..items.len()).flat_map(|end| (1..=end).rev()) {
                    let (first, second) = (&items[index - 1], &items[index]);
                    (items[index - 1], items[index]) = (
                        self.extreme(Binary::Min, first, second, span)?,
                        self.extreme(Binary::Max, second, first, span)?,
                    );
                }
                Ok(Value::Sequence(
                    Brackets::List,
                    self.reversed_if(reversed, &items, span)?.into(),
                ))
            }
            (_, []) => Err(CompileError::wrong_type(
                span,
                "an empty sequence has no least or greatest item",
            )),
            (_, [first, rest @ ..]) => {
                let which = if builtin == Min { Binary::Min } else { Binary::Max };
                rest.iter()
                    .try_fold(first.clone(), |best, next| self.extreme(which, &best, next, span))
            }
        }
    }

    fn reversed_if(
        &mut self,
        condition: Node,
        items: &[Value<'a>],
        span: Span,
    ) -> CompileResult<Vec<Value<'a>>> {
        items
            .iter()
            .rev()
            .zip(items)
            .map(|(opposite, item)| self.merge(condition, opposite, item, span))
            .collect()
    }
}
