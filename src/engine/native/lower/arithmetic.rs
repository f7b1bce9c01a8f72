//! Operators. Those of numbers are lowered here, and the others are methods of the library.

use super::{Flow, Lowerer, TypedValue};
use crate::engine::arithmetic::{Binary, checked};
use crate::engine::native::ir::{
    BinaryOp, CheckedOp, Condition, Immediate, Instruction, Op, Register, UnaryOp,
};
use crate::engine::native::library;
use crate::engine::native::types::Type;
use crate::lang::ast::{Operator, Sign};

use super::expression::MAX_FIXED_LEN;

const DIVISION_BY_ZERO: &str = "division by zero";

/// The middle of the name of an operator's method.
fn method_name(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "add",
        Operator::Subtract => "sub",
        Operator::Multiply => "mul",
        Operator::And => "and",
        Operator::Or => "or",
        Operator::Xor => "xor",
        _ => "",
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn signed(&mut self, sign: Sign, operand: &TypedValue) -> Flow<TypedValue> {
        self.split(operand, &mut |this, operand| match (sign, &operand.ty) {
            (Sign::Plus, Type::Float) => Ok(operand.clone()),
            (Sign::Minus, Type::Float) => Ok(match this.builder().constant_in(operand.words[0]) {
                Some(Immediate::Float(bits)) => this.float(-f64::from_bits(bits)),
                _ => TypedValue::of(
                    Type::Float,
                    this.builder().compute(Op::Unary(UnaryOp::FloatNegate, operand.words[0])),
                ),
            }),
            (Sign::Plus, Type::Int | Type::Bool) => Ok(TypedValue::of(Type::Int, operand.words[0])),
            (Sign::Invert, Type::Int | Type::Bool) => Ok(TypedValue::of(
                Type::Int,
                this.builder().binary_with(BinaryOp::Xor, operand.words[0], -1),
            )),
            (Sign::Minus, Type::Int | Type::Bool) => {
                let zero = this.builder().integer(0);
                this.checked(CheckedOp::Subtract, zero, operand.words[0])
                    .map(|word| TypedValue::of(Type::Int, word))
            }
            _ => this.type_error(format!("this sign cannot stand before {}", operand.ty.name())),
        })
    }

    /// With `in_place`, as in `a += b`.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        a: &TypedValue,
        b: &TypedValue,
        in_place: bool,
    ) -> Flow<TypedValue> {
        self.split_both(a, b, &mut |this, a, b| match (&a.ty, &b.ty) {
            _ if a.ty.is_integer() && b.ty.is_integer() => {
                let result = this.operate_on_integers(operator, a, b)?;
                match operator {
                    Operator::Divide | Operator::ShiftRight => this.trace_step(result),
                    // A remainder wraps where the quotient steps.
                    Operator::Modulo if this.is_traced() => {
                        this.operate(Operator::Divide, a, b, false).map(|_| result)
                    }
                    _ => Ok(result),
                }
            }
            _ if a.ty.is_number() && b.ty.is_number() => this.operate_on_floats(operator, a, b),
            (Type::Str, _) if operator == Operator::Modulo => this.percent_format(a, b),
            (Type::Tuple(left), Type::Tuple(right))
                if operator == Operator::Add && left.len() + right.len() <= MAX_FIXED_LEN =>
            {
                this.tuple(&[a.parts(), b.parts()].concat())
            }
            (Type::Str, Type::Str) if operator == Operator::Add => {
                match this.known_text(a).zip(this.known_text(b)) {
                    Some((left, right)) if left.len() + right.len() <= 1 << 16 => {
                        Ok(this.text(&(left + &right)))
                    }
                    _ => this.native("join_two", &[a.clone(), b.clone()]),
                }
            }
            _ if operator == Operator::Multiply && a.ty.is_integer() => {
                this.operate_by_method(operator, b, a, false)
            }
            _ => this.operate_by_method(operator, a, b, in_place),
        })
    }

    fn operate_by_method(
        &mut self,
        operator: Operator,
        a: &TypedValue,
        b: &TypedValue,
        in_place: bool,
    ) -> Flow<TypedValue> {
        let name = method_name(operator);
        let names = [in_place.then(|| format!("__i{name}__")), Some(format!("__{name}__"))];
        match names.iter().flatten().find(|name| library::method(&a.ty, name).is_some()) {
            Some(name) => self.call_method(a, name, vec![b.clone()], ""),
            None => self.refuse_operands(operator, a, b),
        }
    }

    fn refuse_operands<T>(
        &mut self,
        operator: Operator,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Flow<T> {
        let spelling = Operator::ALL
            .iter()
            .find(|(known, ..)| *known == operator)
            .map_or("", |(_, spelling, _)| spelling);
        self.type_error(format!("`{spelling}` cannot take {} and {}", a.ty.name(), b.ty.name()))
    }

    pub(super) fn checked(&mut self, op: CheckedOp, a: Register, b: Register) -> Flow<Register> {
        let operation = match op {
            CheckedOp::Add => Binary::Add,
            CheckedOp::Subtract => Binary::Subtract,
            CheckedOp::Multiply => Binary::Multiply,
            CheckedOp::FloorDivide => Binary::Divide,
            CheckedOp::Modulo => Binary::Modulo,
            CheckedOp::ShiftLeft => Binary::ShiftLeft,
        };
        let (left, right) = (self.builder().known(a), self.builder().known(b));
        if let Some(folded) = left.zip(right).and_then(|(a, b)| checked(operation, a, b)) {
            return Ok(self.builder().integer(folded));
        }
        match (op, left, right) {
            (CheckedOp::Add | CheckedOp::Subtract, _, Some(0))
            | (CheckedOp::Multiply | CheckedOp::FloorDivide, _, Some(1)) => return Ok(a),
            (CheckedOp::Add, Some(0), _) | (CheckedOp::Multiply, Some(1), _) => return Ok(b),
            _ => {}
        }
        let (result, site) = (self.builder().register(false), self.site(""));
        self.builder().emit(Instruction::Checked { result, op, operands: [a, b], site });
        Ok(result)
    }

    fn operate_on_integers(
        &mut self,
        operator: Operator,
        left: &TypedValue,
        right: &TypedValue,
    ) -> Flow<TypedValue> {
        let (a, b) = (left.words[0], right.words[0]);
        if matches!(operator, Operator::Divide | Operator::Modulo | Operator::TrueDivide) {
            let is_not_zero = self.builder().compare_with(Condition::Unequal, b, 0);
            self.require(is_not_zero, DIVISION_BY_ZERO)?;
        } else if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) {
            let is_count = self.builder().is_not_negative(b);
            self.require(is_count, "the shift count is negative")?;
        }
        let word = match operator {
            Operator::Add => self.checked(CheckedOp::Add, a, b)?,
            Operator::Subtract => self.checked(CheckedOp::Subtract, a, b)?,
            Operator::Multiply => self.checked(CheckedOp::Multiply, a, b)?,
            Operator::Divide => self.checked(CheckedOp::FloorDivide, a, b)?,
            Operator::Modulo => self.checked(CheckedOp::Modulo, a, b)?,
            Operator::ShiftLeft => self.checked(CheckedOp::ShiftLeft, a, b)?,
            Operator::ShiftRight => self.builder().binary(BinaryOp::ShiftRight, a, b),
            Operator::And => self.builder().binary(BinaryOp::And, a, b),
            Operator::Or => self.builder().binary(BinaryOp::Or, a, b),
            Operator::Xor => self.builder().binary(BinaryOp::Xor, a, b),
            Operator::TrueDivide => return self.divide_integers(left, right),
            Operator::Power => return self.power(left, right),
        };
        let keeps_bools = matches!(operator, Operator::And | Operator::Or | Operator::Xor)
            && (&left.ty, &right.ty) == (&Type::Bool, &Type::Bool);
        Ok(TypedValue::of(if keeps_bools { Type::Bool } else { Type::Int }, word))
    }

    fn divide_integers(&mut self, a: &TypedValue, b: &TypedValue) -> Flow<TypedValue> {
        let [this, that] = [a, b].map(|operand| self.is_exact_as_float(operand.words[0]));
        let are_exact = self.builder().binary(BinaryOp::And, this, that);
        let as_floats = |this: &mut Self| {
            let (a, b) = (this.float_word(a)?, this.float_word(b)?);
            Ok(TypedValue::of(Type::Float, this.builder().binary(BinaryOp::FloatDivide, a, b)))
        };
        self.mostly(are_exact, as_floats, |this| {
            this.native("true_divide", &[a.clone(), b.clone()])
        })
    }

    fn power(&mut self, base: &TypedValue, exponent: &TypedValue) -> Flow<TypedValue> {
        let word = base.words[0];
        let result = match (self.known_integer(base), self.known_integer(exponent)) {
            (_, Some(..0)) => return self.operate_on_floats(Operator::Power, base, exponent),
            (Some(base), Some(exponent)) => match checked(Binary::Power, base, exponent) {
                Some(folded) => self.builder().integer(folded),
                None => return self.refuse_overflow(),
            },
            (_, Some(2)) => self.checked(CheckedOp::Multiply, word, word)?,
            _ => return self.native("power", &[base.clone(), exponent.clone()]),
        };
        Ok(TypedValue::of(Type::Int, result))
    }

    fn operate_on_floats(
        &mut self,
        operator: Operator,
        left: &TypedValue,
        right: &TypedValue,
    ) -> Flow<TypedValue> {
        let (a, b) = (self.float_word(left)?, self.float_word(right)?);
        if matches!(operator, Operator::Divide | Operator::Modulo | Operator::TrueDivide) {
            let is_not_zero = self.truth(right)?;
            self.require(is_not_zero, DIVISION_BY_ZERO)?;
        }
        let operands = [a, b].map(|word| TypedValue::of(Type::Float, word));
        let op = match operator {
            Operator::Add => BinaryOp::FloatAdd,
            Operator::Subtract => BinaryOp::FloatSubtract,
            Operator::Multiply => BinaryOp::FloatMultiply,
            Operator::TrueDivide => BinaryOp::FloatDivide,
            Operator::Divide => return self.native("float_floor_divide", &operands),
            Operator::Modulo => return self.native("float_modulo", &operands),
            Operator::Power => return self.native("float_power", &operands),
            _ => return self.refuse_operands(operator, left, right),
        };
        Ok(TypedValue::of(Type::Float, self.builder().binary(op, a, b)))
    }
}
