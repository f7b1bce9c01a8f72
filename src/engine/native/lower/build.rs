//! Appends operations to the routine, and folds those whose operands are constants.

use std::rc::Rc;

use super::types::{Marker, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{
    BinaryOp, BlockId, Cause, Condition, Constant, Op, SiteId, Terminator, TypeId, UnaryOp, Value,
};
use crate::engine::native::runtime::fold;

/// Of the types in one value. A tuple that holds its own earlier value would grow without end.
const MAX_TYPE_SIZE: usize = 200;
const MAX_NESTING: usize = 12;

fn nesting(ty: &Type) -> usize {
    let deepest = |ty: &Type| ty.parts().iter().map(|part| 1 + nesting(part)).max().unwrap_or(0);
    ty.variants().iter().map(deepest).max().unwrap_or(0)
}

pub(super) fn is_too_large(ty: &Type) -> bool {
    ty.size() > MAX_TYPE_SIZE || nesting(ty) > MAX_NESTING
}

/// Whether a tuple of `ty` leaves room for what lowering and the library put around it.
pub(super) fn is_modest(ty: &Type) -> bool {
    ty.size() <= MAX_TYPE_SIZE / 2 && nesting(ty) <= MAX_NESTING / 2
}

impl Lowerer<'_> {
    fn append(&mut self, op: Op, operands: &[Value], ty: TypeId, site: SiteId) -> Value {
        let (routine, block) = (&mut self.body.routine, self.body.block);
        let value = routine.add(op, operands, ty, site);
        routine[block].body.push(value);
        value
    }

    /// For an operation that cannot fail.
    pub(super) fn emit(&mut self, op: Op, operands: &[Value], ty: Type) -> TypedValue {
        let id = self.ir_type(&ty);
        TypedValue::of(ty, self.append(op, operands, id, SiteId::UNREACHABLE))
    }

    /// For one that can, for that `cause`.
    pub(super) fn checked(
        &mut self,
        op: Op,
        operands: &[Value],
        ty: Type,
        cause: Cause,
    ) -> TypedValue {
        let class = match (&op, &cause) {
            (Op::Resume, _) | (_, Cause::Unstated | Cause::Assert(_)) => None,
            (_, &Cause::Error(class, _)) => Some(class),
        };
        let is_attempted = op.may_raise() && self.attempt(class);
        let (id, site) = (self.ir_type(&ty), self.site_for(cause));
        let value = self.append(op, operands, id, site);
        if is_attempted {
            let next = self.next_block();
            self.end(Terminator::Jump(next, Vec::new()));
            self.body.block = next;
        }
        TypedValue::of(ty, value)
    }

    pub(super) fn end(&mut self, terminator: Terminator) {
        self.body.routine[self.body.block].terminator = terminator;
    }

    /// A block that is cold if the current one is.
    pub(super) fn next_block(&mut self) -> BlockId {
        let routine = &mut self.body.routine;
        let next = routine.add_block();
        routine[next].is_cold = routine[self.body.block].is_cold;
        next
    }

    pub(super) fn mark_cold(&mut self) {
        self.body.routine[self.body.block].is_cold = true;
    }

    pub(super) fn parameter(&mut self, block: BlockId, ty: &Type) -> TypedValue {
        let (id, ty) = (self.ir_type(ty), self.types.canonical(ty));
        TypedValue::of(ty, self.body.routine.add_parameter(block, id))
    }

    pub(super) fn constant(&mut self, constant: Constant, ty: Type) -> TypedValue {
        let id = self.ir_type(&ty);
        TypedValue::of(ty, self.body.routine.add_constant(constant, id))
    }

    pub(super) fn marker(&mut self, marker: Marker) -> TypedValue {
        self.constant(Constant::Unit, Type::Marker(marker))
    }

    pub(super) fn boolean(&mut self, truth: bool) -> TypedValue {
        self.constant(Constant::Bool(truth), Type::Bool)
    }

    pub(super) fn float(&mut self, value: f64) -> TypedValue {
        self.constant(Constant::Float(value.to_bits()), Type::Float)
    }

    pub(super) fn constant_in(&self, value: Value) -> Option<Constant> {
        self.body.routine.constant(value)
    }

    pub(super) fn known_truth(&self, value: Value) -> Option<bool> {
        if let Some(Constant::Bool(truth)) = self.constant_in(value) { Some(truth) } else { None }
    }

    /// Of an integer that is small, or a `bool`.
    pub(super) fn known_integer(&self, value: Value) -> Option<i64> {
        self.body.routine.known_integer(value).or(self.known_truth(value).map(i64::from))
    }

    /// The operands of what made `value`, if that was `op`.
    pub(super) fn made_by(&self, op: &Op, value: Value) -> Option<&[Value]> {
        let instruction = &self.body.routine[value];
        (instruction.op == *op).then_some(&instruction.operands)
    }

    /// Whether an integer is plainly never negative.
    pub(super) fn is_natural(&self, value: Value, depth: usize) -> bool {
        let instruction = &self.body.routine[value];
        let operand =
            |index: usize| depth < 6 && self.is_natural(instruction.operands[index], depth + 1);
        match instruction.op {
            Op::Constant(Constant::Int(known)) => known >= 0,
            Op::Parameter => self.body.naturals.contains(&value),
            Op::Len | Op::Unary(UnaryOp::ToInt) => true,
            Op::Binary(BinaryOp::Modulo) => operand(1),
            Op::Binary(BinaryOp::And) => operand(0) || operand(1),
            Op::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight) => operand(0),
            Op::Binary(op) => op != BinaryOp::Subtract && operand(0) && operand(1),
            _ => false,
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value, ty: Type) -> TypedValue {
        match (op, self.constant_in(operand)) {
            (UnaryOp::Not, Some(Constant::Bool(truth))) => self.boolean(!truth),
            (UnaryOp::ToInt, Some(Constant::Bool(truth))) => self.integer(truth.into()),
            (UnaryOp::ToInt, Some(Constant::Char(code))) => self.integer(code.into()),
            (UnaryOp::ToFloat, Some(Constant::Int(known))) => self.float(known as f64),
            (UnaryOp::Negate, Some(Constant::Float(bits))) => self.float(-f64::from_bits(bits)),
            (UnaryOp::ToFloat, _) => self.checked(Op::Unary(op), &[operand], ty, Cause::Unstated),
            _ => self.emit(Op::Unary(op), &[operand], ty),
        }
    }

    pub(super) fn not(&mut self, truth: Value) -> Value {
        match self.made_by(&Op::Unary(UnaryOp::Not), truth) {
            Some(operands) => operands[0],
            None => self.unary(UnaryOp::Not, truth, Type::Bool).value,
        }
    }

    /// `And`, `Or` or `Xor` of two `bool`s.
    pub(super) fn logical(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        match (op, self.known_truth(a), self.known_truth(b)) {
            (_, None, Some(_)) => self.logical(op, b, a),
            (BinaryOp::And, Some(false), _) | (BinaryOp::Or, Some(true), _) => a,
            (BinaryOp::Xor, Some(true), _) => self.not(b),
            (_, Some(_), _) => b,
            _ => self.emit(Op::Binary(op), &[a, b], Type::Bool).value,
        }
    }

    /// Of two integers.
    pub(super) fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        use BinaryOp::{Add, Advance, FloorDivide, Multiply, ShiftLeft, ShiftRight, Subtract};
        let both = self.known_big(a).and_then(|a| Some((a, self.known_big(b)?)));
        if let Some(folded) = both.and_then(|(a, b)| fold(op, &a, &b)) {
            return self.big_integer(folded).value;
        }
        match (op, self.known_integer(a), self.known_integer(b)) {
            (Add | Advance | Subtract | ShiftLeft | ShiftRight, _, Some(0))
            | (Multiply | FloorDivide, _, Some(1)) => a,
            (Add, Some(0), _) | (Multiply, Some(1), _) => b,
            _ => self.checked(Op::Binary(op), &[a, b], Type::Int, Cause::Unstated).value,
        }
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, a: Value, constant: i64) -> Value {
        let b = self.integer(constant).value;
        self.binary(op, a, b)
    }

    /// Of two values of one type.
    pub(super) fn compare(&mut self, condition: Condition, a: Value, b: Value) -> Value {
        let order = match (self.constant_in(a), self.constant_in(b)) {
            (Some(Constant::Char(a)), Some(Constant::Char(b))) => Some(a.cmp(&b)),
            (Some(Constant::Bool(a)), Some(Constant::Bool(b))) => Some(a.cmp(&b)),
            (Some(_), Some(_)) => self.known_big(a).zip(self.known_big(b)).map(|(a, b)| a.cmp(&b)),
            _ => None,
        };
        match (order, condition) {
            (Some(order), Condition::Equal) => self.boolean(order.is_eq()),
            (Some(order), Condition::Less) => self.boolean(order.is_lt()),
            (Some(order), Condition::AtMost) => self.boolean(order.is_le()),
            (None, _) => self.emit(Op::Compare(condition), &[a, b], Type::Bool),
        }
        .value
    }

    pub(super) fn compare_with(&mut self, condition: Condition, a: Value, constant: i64) -> Value {
        let b = self.integer(constant).value;
        self.compare(condition, a, b)
    }

    /// Of two values of `ty`.
    pub(super) fn select_alike(
        &mut self,
        condition: Value,
        a: Value,
        b: Value,
        ty: Type,
    ) -> TypedValue {
        match self.known_truth(condition) {
            Some(truth) => TypedValue::of(ty, if truth { a } else { b }),
            None if self.are_same_value(a, b) => TypedValue::of(ty, a),
            None => self.emit(Op::Select, &[condition, a, b], ty),
        }
    }

    pub(super) fn are_same_value(&self, a: Value, b: Value) -> bool {
        let (this, that) = (&self.body.routine[a], &self.body.routine[b]);
        a == b || matches!(this.op, Op::Constant(_)) && (&this.op, this.ty) == (&that.op, that.ty)
    }

    /// `parts` side by side, as the type that `make` gives for theirs.
    pub(super) fn compose(
        &mut self,
        parts: &[TypedValue],
        make: impl FnOnce(Rc<[Type]>) -> Type,
    ) -> Flow<TypedValue> {
        let ty = make(parts.iter().map(|part| part.ty.clone()).collect());
        if is_too_large(&ty) {
            let error = self.error(
                "this has no static type: it is too large, or holds its own \
                earlier value and so nests without end",
            );
            return self.refuse(error.hint("use a list in place of the tuple"));
        }
        Ok(self.pack(parts.iter().map(|part| part.value).collect(), ty))
    }

    pub(super) fn pack(&mut self, parts: smallvec::SmallVec<[Value; 4]>, ty: Type) -> TypedValue {
        match parts.iter().all(|&part| self.constant_in(part) == Some(Constant::Unit)) {
            true => self.constant(Constant::Unit, ty),
            false => self.emit(Op::Pack, &parts, ty),
        }
    }

    pub(super) fn tuple(&mut self, items: &[TypedValue]) -> Flow<TypedValue> {
        self.compose(items, Type::Tuple)
    }

    /// The part of `whole` at `index`, which is of `ty`.
    pub(super) fn part_as(&mut self, whole: Value, index: usize, ty: Type) -> TypedValue {
        match self.made_by(&Op::Pack, whole).and_then(|parts| parts.get(index)) {
            Some(&part) => TypedValue::of(ty, part),
            None if ty == Type::None => TypedValue::NONE,
            None if self.constant_in(whole).is_some() => self.constant(Constant::Unit, ty),
            None => self.emit(Op::Part(index as u32), &[whole], ty),
        }
    }

    pub(super) fn part(&mut self, whole: &TypedValue, index: usize) -> TypedValue {
        self.part_as(whole.value, index, whole.ty.parts()[index].clone())
    }

    /// The items of a tuple, or what a function or a generator carries.
    pub(super) fn parts(&mut self, whole: &TypedValue) -> Vec<TypedValue> {
        (0..whole.ty.parts().len()).map(|index| self.part(whole, index)).collect()
    }
}
