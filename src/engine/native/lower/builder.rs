//! Appends operations to a routine, and folds those whose operands are constants.

use crate::engine::native::ir::*;

/// Where control never gets.
pub(super) const UNREACHABLE: SiteId = 0;

pub(super) struct IrBuilder {
    pub routine: Routine,
    pub current: BlockId,
}

impl IrBuilder {
    pub fn new() -> Self {
        let mut builder = Self { routine: Routine::default(), current: BlockId(0) };
        builder.block();
        builder
    }

    fn declare(&mut self, kind: RegisterKind) -> Register {
        self.routine.registers.push(kind);
        Register(self.routine.registers.len() as u32 - 1)
    }

    pub fn register(&mut self, is_float: bool) -> Register {
        self.declare(if is_float { RegisterKind::Float } else { RegisterKind::Word })
    }

    pub fn immediate(&mut self, immediate: Immediate) -> Register {
        self.declare(RegisterKind::Constant(immediate))
    }

    pub fn integer(&mut self, value: impl Into<i128>) -> Register {
        self.immediate(Immediate::Integer(value.into()))
    }

    pub fn constant_in(&self, register: Register) -> Option<Immediate> {
        match self.routine.registers[register.0 as usize] {
            RegisterKind::Constant(immediate) => Some(immediate),
            _ => None,
        }
    }

    pub fn known(&self, register: Register) -> Option<i128> {
        if let Some(Immediate::Integer(value)) = self.constant_in(register) {
            Some(value)
        } else {
            None
        }
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.routine.blocks[self.current.0 as usize].instructions.push(instruction);
    }

    fn is_float(&self, register: Register) -> bool {
        matches!(
            self.routine.registers[register.0 as usize],
            RegisterKind::Float | RegisterKind::Constant(Immediate::Float(_))
        )
    }

    /// A new register with the result of `op`.
    pub fn compute(&mut self, op: Op) -> Register {
        use BinaryOp::{FloatAdd, FloatDivide, FloatMultiply, FloatSubtract};
        let result = self.register(match op {
            Op::Unary(..)
            | Op::Binary(FloatAdd | FloatSubtract | FloatMultiply | FloatDivide, _) => true,
            Op::Copy(source) | Op::Select([_, source, _]) => self.is_float(source),
            _ => false,
        });
        self.emit(Instruction::Set(result, op));
        result
    }

    pub fn assign(&mut self, target: Register, source: Register) {
        self.emit(Instruction::Set(target, Op::Copy(source)));
    }

    /// A register that starts as `initial`, and may be assigned again.
    pub fn variable(&mut self, initial: Register) -> Register {
        self.compute(Op::Copy(initial))
    }

    pub fn counter(&mut self, initial: i64) -> Register {
        let initial = self.integer(initial);
        self.variable(initial)
    }

    pub fn increment(&mut self, counter: Register, amount: i64) {
        let amount = self.integer(amount);
        self.emit(Instruction::Set(counter, Op::Binary(BinaryOp::Add, [counter, amount])));
    }

    pub fn binary(&mut self, op: BinaryOp, a: Register, b: Register) -> Register {
        let folded = self.known(a).zip(self.known(b)).and_then(|(a, b)| match op {
            BinaryOp::Add => a.checked_add(b),
            BinaryOp::Subtract => a.checked_sub(b),
            BinaryOp::And => Some(a & b),
            BinaryOp::Or => Some(a | b),
            BinaryOp::Xor => Some(a ^ b),
            BinaryOp::ShiftRight => Some(a >> b.clamp(0, 127)),
            _ => None,
        });
        match folded {
            Some(value) => self.integer(value),
            None => self.compute(Op::Binary(op, [a, b])),
        }
    }

    pub fn binary_with(&mut self, op: BinaryOp, a: Register, constant: i64) -> Register {
        let b = self.integer(constant);
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, condition: Condition, a: Register, b: Register) -> Register {
        let folded = self.known(a).zip(self.known(b)).and_then(|(a, b)| match condition {
            Condition::Less => Some(a < b),
            Condition::AtMost => Some(a <= b),
            Condition::Equal => Some(a == b),
            Condition::Unequal => Some(a != b),
            Condition::Below => Some((a as u128) < b as u128),
            _ => None,
        });
        match folded {
            Some(holds) => self.integer(holds),
            None => self.compute(Op::Compare(condition, [a, b])),
        }
    }

    pub fn compare_with(&mut self, condition: Condition, a: Register, constant: i64) -> Register {
        let b = self.integer(constant);
        self.compare(condition, a, b)
    }

    pub fn is_not_negative(&mut self, value: Register) -> Register {
        let zero = self.integer(0);
        self.compare(Condition::AtMost, zero, value)
    }

    pub fn not(&mut self, truth: Register) -> Register {
        self.compare_with(Condition::Equal, truth, 0)
    }

    pub fn select(&mut self, condition: Register, a: Register, b: Register) -> Register {
        match self.known(condition) {
            Some(0) => b,
            Some(_) => a,
            None if self.constant_in(a).is_some() && self.constant_in(a) == self.constant_in(b) => {
                a
            }
            None => self.compute(Op::Select([condition, a, b])),
        }
    }

    pub fn field(&mut self, header: Register, field: HeaderField) -> Register {
        self.compute(Op::LoadField(header, field))
    }

    pub fn set_field(&mut self, header: Register, field: HeaderField, value: Register) {
        self.emit(Instruction::StoreField { header, field, value });
    }

    pub fn adjust_field(&mut self, header: Register, field: HeaderField, amount: i64) {
        let old = self.field(header, field);
        let new = self.binary_with(BinaryOp::Add, old, amount);
        self.set_field(header, field, new);
    }

    /// A block that fails, until it is given an end.
    pub fn block(&mut self) -> BlockId {
        let terminator = Terminator::Fail(UNREACHABLE, Vec::new());
        self.routine.blocks.push(BasicBlock {
            instructions: Vec::new(),
            terminator,
            is_cold: false,
        });
        BlockId(self.routine.blocks.len() as u32 - 1)
    }

    pub fn end(&mut self, terminator: Terminator) {
        self.routine.blocks[self.current.0 as usize].terminator = terminator;
    }

    pub fn mark_cold(&mut self) {
        self.routine.blocks[self.current.0 as usize].is_cold = true;
    }

    /// Goes on in a new block if `condition` holds, and returns the block for when it does not.
    pub fn fork(&mut self, condition: Register) -> BlockId {
        let blocks = [self.block(), self.block()];
        self.end(Terminator::Branch(condition, blocks));
        self.current = blocks[0];
        blocks[1]
    }

    /// Ends the current block and `other` in a new one.
    pub fn rejoin(&mut self, other: BlockId) {
        let joined = self.block();
        for block in [self.current, other] {
            self.current = block;
            self.end(Terminator::Jump(joined));
        }
        self.current = joined;
    }
}
