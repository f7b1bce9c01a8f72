//! Expressions, and the order in which their parts run.

use std::rc::Rc;

use super::builtins::Builtin;
use super::{Lowering, Value, refuse};
use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::graph::{Node, Operation};
use crate::engine::lanes::limits::{MAX_TUPLE_NESTING, MAX_TUPLE_VALUES};
use crate::lang::ast::{
    Brackets, Call, Connective, Expression, ExpressionKind, Function, Name, Operator,
};
use crate::lang::{CompileError, CompileResult, Huge, Span};

/// Up to this many constants, selects are faster than a table.
const MAX_SELECTED: usize = 4;

impl<'a> Lowering<'a> {
    pub(super) fn expression(&mut self, expression: &'a Expression) -> CompileResult<Value<'a>> {
        // A form narrows the reach as it passes over its parts.
        let reach = self.reach;
        let value = self.nested(expression.span, |this| this.form(expression));
        self.reach = reach;
        value
    }

    pub(super) fn condition(&mut self, test: &'a Expression) -> CompileResult<Node> {
        let value = self.expression(test)?;
        self.truth(&value, test.span)
    }

    pub(super) fn expressions(
        &mut self,
        expressions: &'a [Expression],
    ) -> CompileResult<Vec<Value<'a>>> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    fn form(&mut self, &Expression { ref kind, span }: &'a Expression) -> CompileResult<Value<'a>> {
        match kind {
            &ExpressionKind::Integer(magnitude) => {
                Ok(self.exactly(Huge { negative: false, magnitude }))
            }
            ExpressionKind::BigInteger { .. } => refuse(span, "an integer beyond 128 bits"),
            &ExpressionKind::Bool(truth) => Ok(Value::boolean(self.graph.constant(truth.into()))),
            ExpressionKind::Text(fragments) => self.string(fragments, span),
            ExpressionKind::Name(name) => match self.look_up(name, span)? {
                value if value.may_be(Value::is_no_data) => {
                    refuse(span, "a function, a module or a type as a value")
                }
                value => Ok(value),
            },
            ExpressionKind::Sequence(brackets, items) => {
                let items = self.expressions(items)?;
                self.sequence(*brackets, items, span)
            }
            ExpressionKind::Unary(sign, operand) => {
                let operand = self.expression(operand)?;
                self.signed(*sign, &operand, span)
            }
            ExpressionKind::Not(operand) => {
                self.condition(operand).map(|truth| Value::boolean(self.graph.not(truth)))
            }
            ExpressionKind::Arithmetic(first, rest) => {
                rest.iter().try_fold(self.expression(first)?, |left, (operator, right)| {
                    let value = self.expression(right)?;
                    self.operate(*operator, &left, &value, first.span.to(right.span))
                })
            }
            ExpressionKind::Comparison(first, rest) => {
                self.comparison(first, rest).map(Value::boolean)
            }
            ExpressionKind::Logic(connective, operands) => self.logic(*connective, operands, span),
            ExpressionKind::Conditional { arms, otherwise } => {
                self.conditional(arms, otherwise, span)
            }
            ExpressionKind::Call(call) => self.call(call, span, true),
            ExpressionKind::Attribute(..) => refuse(span, "an attribute"),
            ExpressionKind::Index(sequence, index) => {
                let (sequence, position) = (self.expression(sequence)?, self.expression(index)?);
                let position = self.number(&position, index.span)?.node;
                self.for_each_kind(&sequence, span, &mut |this, sequence| {
                    this.item(sequence, position, span)
                })
            }
            ExpressionKind::Float(_) => refuse(span, "a float"),
            ExpressionKind::None => refuse(span, "`None`"),
            ExpressionKind::Set(_) | ExpressionKind::Dict(_) => refuse(span, "a set or a dict"),
            ExpressionKind::Comprehension(_) => refuse(span, "a comprehension"),
            ExpressionKind::Imaginary(_) => refuse(span, "a complex number"),
            ExpressionKind::Bytes(_) => refuse(span, "bytes"),
            ExpressionKind::Ellipsis => refuse(span, "`...`"),
            ExpressionKind::Yield(_) | ExpressionKind::YieldFrom(_) => refuse(span, "`yield`"),
            ExpressionKind::PatternTest(_) => refuse(span, "`match`"),
            ExpressionKind::Lambda(_) => refuse(span, "a `lambda`"),
            ExpressionKind::Slice(_) => refuse(span, "a slice"),
            ExpressionKind::Starred(_) | ExpressionKind::Binding(..) => refuse(span, "`*` or `:=`"),
        }
    }

    pub(super) fn sequence(
        &mut self,
        brackets: Brackets,
        items: Vec<Value<'a>>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let mut size = 1;
        // Item by item, since each may be as large as the limit.
        for (depth, values) in items.iter().map(Value::extent) {
            size += values;
            if depth >= MAX_TUPLE_NESTING || size > MAX_TUPLE_VALUES {
                return refuse(span, "a tuple that is too large");
            }
        }
        self.spend(size, span).map(|()| Value::Sequence(brackets, items.into()))
    }

    pub(super) fn operate(
        &mut self,
        operator: Operator,
        a: &Value<'a>,
        b: &Value<'a>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        self.for_both_kinds([a, b], span, &mut |this, a, b| match (operator, a, b) {
            (Operator::Add, Value::Text(a), Value::Text(b)) => {
                this.join([&**a, &**b].concat(), span)
            }
            (
                Operator::Add,
                Value::Sequence(Brackets::Tuple, a),
                Value::Sequence(Brackets::Tuple, b),
            ) => this.sequence(Brackets::Tuple, [&**a, &**b].concat(), span),
            (
                Operator::Add,
                Value::Sequence(Brackets::List, _),
                Value::Sequence(Brackets::List, _),
            ) => refuse(span, "joining lists"),
            (Operator::Multiply, repeated @ (Value::Text(_) | Value::Sequence(..)), _)
            | (Operator::Multiply, _, repeated @ (Value::Text(_) | Value::Sequence(..))) => {
                let message = format!("repeating {} is not supported", repeated.kind());
                Err(CompileError::wrong_type(span, message))
            }
            (Operator::Modulo, Value::Text(_), _) => refuse(span, "formatting with `%`"),
            _ => this.arithmetic(operator, a, b, span),
        })
    }

    fn logic(
        &mut self,
        connective: Connective,
        operands: &'a [Expression],
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let mut arms = Vec::new();
        for operand in operands {
            let value = self.expression(operand)?;
            let truth = self.truth(&value, operand.span)?;
            // The last operand of `x or default` is a value, and no test.
            if arms.len() + 1 < operands.len() || operand.is_comparison() {
                self.note_branch(truth, operand.span);
            }
            let goes_on = if connective == Connective::And { truth } else { self.graph.not(truth) };
            arms.push((truth, value));
            self.reach = self.graph.and(self.reach, goes_on);
            if self.reach == Node::FALSE {
                break;
            }
        }
        let last = arms.pop().map_or(Value::Nothing, |(_, value)| value);
        arms.iter().rev().try_fold(last, |rest, (truth, value)| match connective {
            Connective::And => self.merge(*truth, &rest, value, span),
            Connective::Or => self.merge(*truth, value, &rest, span),
        })
    }

    fn conditional(
        &mut self,
        arms: &'a [(Expression, Expression)],
        otherwise: &'a Expression,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let mut values = Vec::new();
        let arms = arms.iter().map(|(test, value)| (Some(test), value));
        for (test, value) in arms.chain([(None, otherwise)]) {
            let condition = test.map_or(Ok(Node::TRUE), |test| self.condition(test))?;
            values.extend(self.when(condition, |this| Ok((condition, this.expression(value)?)))?);
            if let Some(test) = test {
                self.pass_over(condition, test.span);
            }
            if self.reach == Node::FALSE {
                break;
            }
        }
        Ok(self.merge_arms(values, span)?.unwrap_or(Value::integer(Node::ZERO)))
    }

    /// The function that `owner.name` is, if `owner` is `math`.
    fn member_of_math(
        &mut self,
        owner: &Expression,
        name: &Name,
    ) -> CompileResult<Option<Builtin>> {
        let ExpressionKind::Name(module) = &owner.kind else { return Ok(None) };
        let is_math = matches!(self.look_up(module, owner.span)?, Value::Math);
        is_math.then(|| Builtin::of_math(name)).transpose()
    }

    pub(super) fn call(
        &mut self,
        call: &'a Call,
        span: Span,
        is_used: bool,
    ) -> CompileResult<Value<'a>> {
        let callee = match &call.callee.kind {
            ExpressionKind::Name(name) => self.look_up(name, call.callee.span)?,
            ExpressionKind::Attribute(owner, name) => match self.member_of_math(owner, name)? {
                Some(builtin) => Value::Builtin(builtin),
                None => return self.method(owner, name, call),
            },
            _ => self.expression(&call.callee)?,
        };
        match callee {
            Value::Builtin(builtin) => self.builtin(builtin, call, span),
            Value::Function(function, outer) => {
                let arguments = self.arguments(function, call, span)?;
                let result = self.run(function, &function.body, outer, arguments, span, false)?;
                match result {
                    _ if is_used => self.returned(function, result),
                    Some(Value::Number(truth))
                        if truth.is_bool == Node::TRUE
                            && self.graph.value(truth.node).is_none() =>
                    {
                        Err(CompileError::new(span, "this condition has no effect")
                            .hint("put `assert` before it")
                            .for_every_engine())
                    }
                    _ => Ok(Value::Nothing),
                }
            }
            _ => refuse(call.callee.span, "a call of a value"),
        }
    }

    fn arguments(
        &mut self,
        function: &Function,
        call: &'a Call,
        span: Span,
    ) -> CompileResult<Vec<Value<'a>>> {
        let parameters = &function.parameters;
        let given = call.arguments.len() + call.keywords.len();
        if given != parameters.len() {
            return refuse(span, "a call with too few or too many arguments");
        }
        let mut values = self.expressions(&call.arguments)?;
        values.resize(given, Value::Nothing);
        for (keyword, value) in &call.keywords {
            self.spend(given, span)?;
            match parameters.iter().position(|parameter| parameter.name.text == keyword.text) {
                Some(index) if matches!(values[index], Value::Nothing) => {
                    values[index] = self.expression(value)?
                }
                _ => return refuse(keyword.span, "a keyword that fits no parameter"),
            }
        }
        Ok(values)
    }

    fn method(
        &mut self,
        owner: &'a Expression,
        name: &Name,
        call: &Call,
    ) -> CompileResult<Value<'a>> {
        let operation = match (&*name.text, call.arguments.len() + call.keywords.len()) {
            ("bit_length", 0) => Unary::BitLength,
            ("bit_count", 0) => Unary::BitCount,
            _ => return refuse(name.span, "a method"),
        };
        let value = self.expression(owner)?;
        let operand = self.number(&value, owner.span)?.node;
        Ok(Value::integer(self.graph.add(Operation::Unary(operation, operand))))
    }

    /// The items of a sequence, or the characters of a constant string.
    pub(super) fn items(
        &mut self,
        value: &Value<'a>,
        span: Span,
    ) -> CompileResult<Rc<[Value<'a>]>> {
        let items: Rc<[_]> = match value {
            Value::Sequence(_, items) => items.clone(),
            Value::Text(parts) => self.characters(parts, span)?.into(),
            _ => return Err(value.unexpected(span, "a tuple or a list")),
        };
        self.spend(items.len(), span).map(|()| items)
    }

    fn item(
        &mut self,
        sequence: &Value<'a>,
        position: Node,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let items = self.items(sequence, span)?;
        let [least, count] = [-1, 1].map(|sign| self.graph.constant(sign * items.len() as i128));
        let above = self.graph.binary(Binary::AtMost, least, position);
        let below = self.graph.binary(Binary::Less, position, count);
        let inside = self.graph.and(above, below);
        self.require(inside, span, "the index is out of range")?;
        let from_end = self.graph.binary(Binary::Less, position, Node::ZERO);
        let wrapped = self.graph.binary(Binary::Add, position, count);
        let position = self.graph.select(from_end, wrapped, position);

        if let Some(known) = self.graph.value(position) {
            let item = usize::try_from(known).ok().and_then(|index| items.get(index));
            return Ok(item.or(items.first()).cloned().unwrap_or(Value::integer(Node::ZERO)));
        }
        if items.len() > MAX_SELECTED
            && let Some(item) = self
                .table_of_numbers(&items, position)
                .or_else(|| self.table_of_words(&items, position))
        {
            return Ok(item);
        }
        let mut arms = Vec::new();
        for (index, item) in items.iter().enumerate().rev() {
            let index = self.graph.constant(index as i128);
            arms.push((self.graph.binary(Binary::Equal, position, index), item.clone()));
        }
        Ok(self.merge_arms(arms, span)?.unwrap_or(Value::integer(Node::ZERO)))
    }

    fn table_of_numbers(&mut self, items: &[Value<'a>], position: Node) -> Option<Value<'a>> {
        let table = items.iter().map(|item| match item {
            Value::Number(number) if number.is_bool == Node::FALSE => self.graph.value(number.node),
            _ => None,
        });
        let table = table.collect::<Option<_>>()?;
        Some(Value::integer(self.graph.add(Operation::LookUp(table, position))))
    }
}
