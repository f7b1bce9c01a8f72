//! Operators. Those of numbers are lowered here, and the others are methods of the library.

use super::expression::MAX_FIXED_LEN;
use super::types::{Marker, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{
    BinaryOp, Condition, ErrorClass, ObjectKind, Op, ProbeKind, Probing, UnaryOp, Value,
};
use crate::engine::native::runtime::natives;
use crate::lang::CompileError;
use crate::lang::ast::{Operator, Sign};

/// An operator with more pairs of variants than this is a routine, which all places with such
/// operands share.
const MAX_INLINED_PAIRS: usize = 9;
/// A power of constants is worked out while compiling up to so many bits.
const MAX_FOLDED_POWER_BITS: usize = 1 << 16;
/// Floats hold every integer up to this exactly.
const MAX_EXACT_FLOAT: i64 = 1 << 53;

/// The middle of the name of an operator's method.
fn method_name(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "add",
        Operator::Subtract => "sub",
        Operator::Multiply => "mul",
        Operator::Divide => "floordiv",
        Operator::TrueDivide => "truediv",
        Operator::Modulo => "mod",
        Operator::Power => "pow",
        Operator::ShiftLeft => "lshift",
        Operator::ShiftRight => "rshift",
        Operator::And => "and",
        Operator::Or => "or",
        Operator::Xor => "xor",
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn signed(&mut self, sign: Sign, operand: &TypedValue) -> Flow<TypedValue> {
        self.split(operand, &mut |this, operand| match (sign, &operand.ty) {
            (Sign::Plus, Type::Float) => Ok(operand.clone()),
            (Sign::Minus, Type::Float) => {
                Ok(this.unary(UnaryOp::Negate, operand.value, Type::Float))
            }
            (_, Type::Int | Type::Bool) => {
                let (value, zero) = (this.as_int(operand)?, this.integer(0).value);
                Ok(TypedValue::of(
                    Type::Int,
                    match sign {
                        Sign::Plus => value,
                        Sign::Minus => this.binary(BinaryOp::Subtract, zero, value),
                        Sign::Invert => this.binary_with(BinaryOp::Xor, value, -1),
                    },
                ))
            }
            _ => {
                let name = ["__pos__", "__neg__", "__invert__"][sign as usize];
                this.call_method(operand, name, Vec::new(), "cannot have this sign before it")
            }
        })
    }

    /// The result of the function `name` of `operator`, as a routine, if `a` and `b` have many
    /// types.
    pub(super) fn shared_operation(
        &mut self,
        name: &str,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Option<Flow<TypedValue>> {
        let is_wide = a.ty.variants().len() * b.ty.variants().len() > MAX_INLINED_PAIRS;
        (is_wide && !self.body.routine.is_placeless).then(|| {
            let suffix = if matches!(name, "and" | "or") { "_" } else { "" };
            let function = self.library_member("operator", &format!("{name}{suffix}"))?;
            let Type::Function(closure, _) = function.ty else { return self.try_again() };
            self.call_specialization(closure, vec![TypedValue::NONE, a.clone(), b.clone()])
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
        if matches!((&a.ty, &b.ty), (Type::Union(_), _) | (_, Type::Union(_))) && !a.ty.is_text() {
            let name = [if in_place { "i" } else { "" }, method_name(operator)].concat();
            if let Some(result) = self.shared_operation(&name, a, b) {
                return result;
            }
        }
        self.split_both(a, b, &mut |this, a, b| match (&a.ty, &b.ty) {
            _ if a.ty.is_integer() && b.ty.is_integer() => {
                let result = this.operate_on_integers(operator, a, b)?;
                let result = this.probe_integer(ProbeKind::Arithmetic(operator), [a, b], result)?;
                match operator {
                    Operator::Divide | Operator::ShiftRight => this.probe_step(result),
                    // A remainder wraps where the quotient steps.
                    Operator::Modulo
                        if this.output.code.probing == Probing::Branches
                            && this.has_probes(Probing::Branches) =>
                    {
                        this.operate(Operator::Divide, a, b, false).map(|_| result)
                    }
                    _ => Ok(result),
                }
            }
            _ if a.ty.is_number() && b.ty.is_number() => this.operate_on_floats(operator, a, b),
            _ if a.ty.is_text() && operator == Operator::Modulo => this.percent_format(a, b),
            (Type::Tuple(left), Type::Tuple(right))
                if operator == Operator::Add && left.len() + right.len() <= MAX_FIXED_LEN =>
            {
                let items = [this.parts(a), this.parts(b)].concat();
                this.tuple(&items)
            }
            _ if a.ty.is_text() && b.ty.is_text() && operator == Operator::Add => {
                match this.known_text(a).zip(this.known_text(b)) {
                    Some((left, right)) if left.len() + right.len() <= 1 << 16 => {
                        Ok(this.text(&(left + &right)))
                    }
                    _ => this.native(&natives::join_two, &[a.clone(), b.clone()]),
                }
            }
            _ if operator == Operator::Multiply && a.ty.is_integer() && !b.ty.is_instance() => {
                this.operate_by_method(operator, b, a, false)
            }
            // As in `int | None`.
            _ if operator == Operator::Or && [a, b].iter().all(|it| this.is_hint(&it.ty)) => {
                this.tuple(&[a.clone(), b.clone()])
            }
            _ => this.operate_by_method(operator, a, b, in_place),
        })
    }

    fn is_hint(&mut self, ty: &Type) -> bool {
        match ty {
            Type::Tuple(parts) => !parts.is_empty() && parts.iter().all(|part| self.is_hint(part)),
            _ => {
                matches!(ty, Type::None | Type::Marker(Marker::TypeHint))
                    || self.as_class(ty).is_some()
            }
        }
    }

    fn operate_by_method(
        &mut self,
        operator: Operator,
        a: &TypedValue,
        b: &TypedValue,
        in_place: bool,
    ) -> Flow<TypedValue> {
        let [updating, plain, reflected] =
            ["i", "", "r"].map(|form| format!("__{form}{}__", method_name(operator)));
        let mut methods = Vec::from_iter(in_place.then_some((a, &*updating, b)));
        methods.push((a, &plain, b));
        if b.ty.is_instance() && !a.ty.is_same_variant(&b.ty) {
            // The built-in types leave an instance to its own methods, and so does a base class.
            let overrides = self.is_of_subclass(&b.ty, &a.ty)
                && self.definer(&a.ty, &reflected) != self.definer(&b.ty, &reflected);
            let is_first = overrides || !(a.ty.is_instance() || in_place && a.ty.is_table());
            methods.insert(
                if is_first { usize::from(overrides && in_place) } else { methods.len() },
                (b, &reflected, a),
            );
        }
        self.first_implemented(&methods, &mut |this| this.refuse_operands(operator, a, b))
    }

    /// Tries each of the `methods`, which is an object, a name and an argument, until one is there
    /// and does not give `NotImplemented`.
    pub(super) fn first_implemented(
        &mut self,
        methods: &[(&TypedValue, &str, &TypedValue)],
        otherwise: &mut dyn FnMut(&mut Self) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        let Some((&(object, name, argument), rest)) = methods.split_first() else {
            return otherwise(self);
        };
        if object.ty.is_number() || !self.has_method(&object.ty, name) {
            return self.first_implemented(rest, otherwise);
        }
        let (result, declined) = (
            self.call_method(object, name, vec![argument.clone()], "")?,
            Type::Marker(Marker::NotImplemented),
        );
        if !result.ty.variants().contains(&declined) {
            return Ok(result);
        }
        self.split(&result, &mut |this, result| match result.ty == declined {
            true => this.first_implemented(rest, otherwise),
            false => Ok(result.clone()),
        })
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
        let complaint =
            format!("`{spelling}` cannot take {} and {}", self.name_of(&a.ty), self.name_of(&b.ty));
        let error = CompileError::wrong_type(self.at.span, complaint);
        // The library may lack an operator that Python has for these.
        let is_rich = |ty: &Type| {
            ty.is_table()
                || matches!(
                    ty,
                    Type::View(..) | Type::Struct(..) | Type::Object(ObjectKind::Deque, _)
                )
        };
        if is_rich(&a.ty) || is_rich(&b.ty) {
            self.refuse(error)
        } else {
            self.raise_or_refuse(ErrorClass::TypeError, error)
        }
    }

    fn operate_on_integers(
        &mut self,
        operator: Operator,
        left: &TypedValue,
        right: &TypedValue,
    ) -> Flow<TypedValue> {
        let op = match operator {
            Operator::Add => BinaryOp::Add,
            Operator::Subtract => BinaryOp::Subtract,
            Operator::Multiply => BinaryOp::Multiply,
            Operator::Divide => BinaryOp::FloorDivide,
            Operator::Modulo => BinaryOp::Modulo,
            Operator::ShiftLeft => BinaryOp::ShiftLeft,
            Operator::ShiftRight => BinaryOp::ShiftRight,
            Operator::And => BinaryOp::And,
            Operator::Or => BinaryOp::Or,
            Operator::Xor => BinaryOp::Xor,
            Operator::TrueDivide => return self.divide_integers(left, right),
            Operator::Power => return self.power(left, right),
        };
        if matches!(
            (op, &left.ty, &right.ty),
            (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, Type::Bool, Type::Bool)
        ) {
            return Ok(TypedValue::of(Type::Bool, self.logical(op, left.value, right.value)));
        }
        let (a, b) = (self.as_int(left)?, self.as_int(right)?);
        Ok(TypedValue::of(Type::Int, self.binary(op, a, b)))
    }

    /// Whether `integer` is the same as a float.
    pub(super) fn is_exact_as_float(&mut self, integer: Value) -> Value {
        let least = self.integer(-MAX_EXACT_FLOAT).value;
        let [from_least, to_most] = [
            self.compare(Condition::AtMost, least, integer),
            self.compare_with(Condition::AtMost, integer, MAX_EXACT_FLOAT),
        ];
        self.logical(BinaryOp::And, from_least, to_most)
    }

    fn divide_integers(&mut self, a: &TypedValue, b: &TypedValue) -> Flow<TypedValue> {
        let is_not_zero = self.truth(b)?;
        self.require(is_not_zero, ErrorClass::ZeroDivisionError, "division by zero")?;
        let [this, that] =
            [self.as_int(a)?, self.as_int(b)?].map(|operand| self.is_exact_as_float(operand));
        let are_exact = self.logical(BinaryOp::And, this, that);
        let as_floats = |this: &mut Self| {
            let operands = [this.as_float(a)?, this.as_float(b)?];
            Ok(this.emit(Op::Binary(BinaryOp::Divide), &operands, Type::Float))
        };
        self.likely_branch(are_exact, as_floats, |this| {
            this.native(&natives::true_divide, &[a.clone(), b.clone()])
        })
    }

    /// It is a float if the exponent is negative.
    fn power(&mut self, base: &TypedValue, exponent: &TypedValue) -> Flow<TypedValue> {
        let (value, count) = (self.as_int(base)?, self.as_int(exponent)?);
        let is_short = |base: &dashu_int::IBig, count: i64| {
            (64 * base.as_sign_words().1.len()).saturating_mul(count as usize)
                <= MAX_FOLDED_POWER_BITS
        };
        let product = match (self.known_big(value), self.known_integer(count)) {
            (Some(base), Some(count @ 0..)) if is_short(&base, count) => {
                return Ok(self.big_integer(base.pow(count as usize)));
            }
            (_, Some(count @ 2..=3)) => {
                (1..count).fold(value, |product, _| self.binary(BinaryOp::Multiply, product, value))
            }
            _ => {
                let zero = self.integer(0).value;
                let is_natural = if self.is_natural(count, 0) {
                    self.boolean(true).value
                } else {
                    self.compare(Condition::AtMost, zero, count)
                };
                let as_integer = |this: &mut Self| {
                    this.native(&natives::power, &[base.clone(), exponent.clone()])
                };
                return self.likely_branch(is_natural, as_integer, |this| {
                    this.operate_on_floats(Operator::Power, base, exponent)
                });
            }
        };
        Ok(TypedValue::of(Type::Int, product))
    }

    fn operate_on_floats(
        &mut self,
        operator: Operator,
        left: &TypedValue,
        right: &TypedValue,
    ) -> Flow<TypedValue> {
        let operands = [self.as_float(left)?, self.as_float(right)?];
        let by_zero = match operator {
            Operator::TrueDivide => Some("float division by zero"),
            Operator::Divide => Some("float floor division by zero"),
            Operator::Modulo => Some("float modulo"),
            _ => None,
        };
        if let Some(message) = by_zero {
            self.truth(right).and_then(|is_not_zero| {
                self.require(is_not_zero, ErrorClass::ZeroDivisionError, message)
            })?;
        }
        let floats = operands.map(|value| TypedValue::of(Type::Float, value));
        let op = match operator {
            Operator::Add => BinaryOp::Add,
            Operator::Subtract => BinaryOp::Subtract,
            Operator::Multiply => BinaryOp::Multiply,
            Operator::TrueDivide => BinaryOp::Divide,
            Operator::Divide => return self.native(&natives::float_floor_divide, &floats),
            Operator::Modulo => return self.native(&natives::float_modulo, &floats),
            Operator::Power => return self.native(&natives::float_power, &floats),
            _ => return self.refuse_operands(operator, left, right),
        };
        Ok(self.emit(Op::Binary(op), &operands, Type::Float))
    }
}
