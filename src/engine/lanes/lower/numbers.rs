//! Integer operations, each behind the checks that keep it exact.

use super::value::Number;
use super::{Lowering, Value};
use crate::engine::arithmetic::OVERFLOW;
use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::graph::{Node, Operation};
use crate::lang::ast::{Operator, Sign};
use crate::lang::{CompileError, CompileResult, Huge, Span};

/// Folding one with constant operands can take as long as this many other steps.
const STEPS_OF_POWER_MODULO: usize = 1000;

impl<'a> Lowering<'a> {
    pub(super) fn exactly(&mut self, constant: Huge) -> Value<'a> {
        let value = constant.to_i128();
        value.map_or(Value::Huge(constant), |value| Value::integer(self.graph.constant(value)))
    }

    pub(super) fn known(&self, value: &Value) -> Option<Huge> {
        match *value {
            Value::Huge(constant) => Some(constant),
            Value::Number(Number { node, .. }) => self
                .graph
                .value(node)
                .map(|value| Huge { negative: value < 0, magnitude: value.unsigned_abs() }),
            _ => None,
        }
    }

    /// `value`, which must be an integer of 128 bits.
    pub(super) fn number(&mut self, value: &Value<'a>, span: Span) -> CompileResult<Number> {
        let number = self.for_each_kind(value, span, &mut |this, value| match value {
            Value::Number(_) => Ok(value.clone()),
            Value::Huge(_) => {
                this.confine(Node::FALSE, span, OVERFLOW).map(|()| Value::integer(Node::ZERO))
            }
            _ => Err(value.unexpected(span, "an integer")),
        })?;
        match number {
            Value::Number(number) => Ok(number),
            other => Err(other.unexpected(span, "an integer")),
        }
    }

    pub(super) fn signed(
        &mut self,
        sign: Sign,
        value: &Value<'a>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        let (operator, from) = match sign {
            Sign::Plus => (Operator::Add, 0),
            Sign::Minus => (Operator::Subtract, 0),
            Sign::Invert => (Operator::Subtract, -1),
        };
        let from = Value::integer(self.graph.constant(from));
        self.arithmetic(operator, &from, value, span)
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        a: &Value<'a>,
        b: &Value<'a>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        if let Some(result) =
            self.known(a).zip(self.known(b)).and_then(|(a, b)| a.apply(operator, b))
        {
            return Ok(self.exactly(result));
        }
        let (a, b) = (self.number(a, span)?, self.number(b, span)?);
        let operation = Binary::of(operator).ok_or_else(|| CompileError::new(span, "`/`"))?;
        let keeps_bools = matches!(operation, Binary::And | Binary::Or | Binary::Xor);
        let is_bool = if keeps_bools { self.graph.and(a.is_bool, b.is_bool) } else { Node::FALSE };
        Ok(Value::Number(Number { node: self.checked(operation, a.node, b.node, span)?, is_bool }))
    }

    pub(super) fn checked(
        &mut self,
        operation: Binary,
        a: Node,
        b: Node,
        span: Span,
    ) -> CompileResult<Node> {
        use Binary::*;
        match operation {
            Divide | Modulo => self.require_not_zero(b, span, "division by zero")?,
            Power => self.confine_exponent(b, span)?,
            ShiftLeft | ShiftRight => {
                self.require_not_negative(b, span, "the shift count is negative")?
            }
            _ => {}
        }
        if matches!(operation, Add | Subtract | Multiply | Divide | Power | ShiftLeft | Gcd) {
            let fits = self.graph.add(Operation::Fits(operation, [a, b]));
            self.confine(fits, span, OVERFLOW)?;
        }
        Ok(self.graph.binary(operation, a, b))
    }

    pub(super) fn absolute(&mut self, value: Node, span: Span) -> CompileResult<Node> {
        self.checked(Binary::Subtract, Node::ZERO, value, span)?;
        Ok(self.graph.add(Operation::Unary(Unary::Abs, value)))
    }

    pub(super) fn square_root(&mut self, value: Node, span: Span) -> CompileResult<Node> {
        self.require_not_negative(value, span, "the argument of `isqrt` is negative")?;
        Ok(self.graph.add(Operation::Unary(Unary::Isqrt, value)))
    }

    pub(super) fn least_common_multiple(
        &mut self,
        a: Node,
        b: Node,
        span: Span,
    ) -> CompileResult<Node> {
        let divisor = self.checked(Binary::Gcd, a, b, span)?;
        let divisor = self.graph.binary(Binary::Max, divisor, Node::ONE);
        let quotient = self.graph.binary(Binary::Divide, a, divisor);
        let multiple = self.checked(Binary::Multiply, quotient, b, span)?;
        self.absolute(multiple, span)
    }

    pub(super) fn power_modulo(
        &mut self,
        operands @ [_, exponent, modulus]: [Node; 3],
        span: Span,
    ) -> CompileResult<Node> {
        self.require_not_zero(modulus, span, "the modulus is zero")?;
        self.confine_exponent(exponent, span)?;
        self.spend(STEPS_OF_POWER_MODULO, span)?;
        Ok(self.graph.add(Operation::PowerModulo(operands)))
    }

    pub(super) fn require_not_zero(
        &mut self,
        value: Node,
        span: Span,
        complaint: &str,
    ) -> CompileResult<()> {
        let holds = self.graph.truth(value);
        self.require(holds, span, complaint)
    }

    fn confine_exponent(&mut self, exponent: Node, span: Span) -> CompileResult<()> {
        let holds = self.graph.binary(Binary::AtMost, Node::ZERO, exponent);
        self.confine(holds, span, "the exponent is negative")
    }

    fn require_not_negative(
        &mut self,
        value: Node,
        span: Span,
        complaint: &str,
    ) -> CompileResult<()> {
        let holds = self.graph.binary(Binary::AtMost, Node::ZERO, value);
        self.require(holds, span, complaint)
    }
}
