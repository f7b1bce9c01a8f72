//! Operations on words and floats, with Python's rounding and every overflow noticed.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::routine::{Region, Translator};
use crate::engine::arithmetic::Reciprocal;
use crate::engine::native::ir::*;
use crate::engine::native::raw::{Stop, field_offset};
use crate::engine::native::runtime::native;

impl Translator<'_> {
    /// `ty` is the type that the result will be kept as.
    pub(super) fn operation(&mut self, op: Op, ty: clif::Type) -> clif::Value {
        match op {
            Op::Copy(source) => self.get_as(source, ty),
            Op::Unary(op, operand) => self.unary(op, operand),
            Op::Binary(op, operands) => self.binary(op, operands),
            Op::Compare(condition, operands) => self.compare(condition, operands),
            Op::Select([condition, a, b]) => {
                let (condition, a, b) =
                    (self.get(condition), self.get_as(a, ty), self.get_as(b, ty));
                self.builder.ins().select(condition, a, b)
            }
            Op::ItemAddress([data, index], stride) => {
                let (data, index, item_len) = (
                    self.get_as(data, I64),
                    self.get_as(index, I64),
                    stride as usize * self.word_len(),
                );
                let item_len = self.builder.ins().iconst(I64, item_len as i64);
                let offset = self.builder.ins().imul(index, item_len);
                self.builder.ins().iadd(data, offset)
            }
            Op::Load(address, offset) => {
                self.load(ty, Region::Item, address, (offset as usize * self.word_len()) as i32)
            }
            Op::LoadField(header, field) => {
                self.load(I64, Region::Header, header, field_offset(field))
            }
            Op::LoadByte(address) => self.load(I8, Region::Item, address, 0),
        }
    }

    fn load(
        &mut self,
        ty: clif::Type,
        region: Region,
        address: Register,
        offset: i32,
    ) -> clif::Value {
        let (address, flags) = (self.get_as(address, I64), self.flags(region));
        self.builder.ins().load(ty, flags, address, offset)
    }

    /// Cranelift has no such instruction for 128 bits.
    fn in_runtime(&mut self, name: &str, operands: &[Register], site: SiteId) -> clif::Value {
        let operands: Vec<_> = operands.iter().map(|&operand| self.get(operand)).collect();
        let function = native(name).expect("the runtime has the arithmetic of 128 bits");
        self.call_native(function, &operands, 1, site)[0]
    }

    fn unary(&mut self, op: UnaryOp, operand: Register) -> clif::Value {
        let value = self.get_as(operand, if op == UnaryOp::ToFloat { self.unit.word } else { F64 });
        match op {
            UnaryOp::ToFloat if self.is_wide() => self.in_runtime("to_float", &[operand], 0),
            UnaryOp::ToFloat => self.builder.ins().fcvt_from_sint(F64, value),
            UnaryOp::FloatNegate => self.builder.ins().fneg(value),
            UnaryOp::FloatAbs => self.builder.ins().fabs(value),
            UnaryOp::SquareRoot => self.builder.ins().sqrt(value),
        }
    }

    fn binary(&mut self, op: BinaryOp, operands: [Register; 2]) -> clif::Value {
        use BinaryOp::*;
        let ty = if matches!(op, FloatAdd | FloatSubtract | FloatMultiply | FloatDivide) {
            F64
        } else {
            self.unit.word
        };
        let [a, b] = operands.map(|operand| self.get_as(operand, ty));
        match op {
            Add => self.builder.ins().iadd(a, b),
            Subtract => self.builder.ins().isub(a, b),
            And => self.builder.ins().band(a, b),
            Or => self.builder.ins().bor(a, b),
            Xor => self.builder.ins().bxor(a, b),
            ShiftRight => {
                let count = self.shift_count(operands[1]);
                self.builder.ins().sshr(a, count)
            }
            FloatAdd => self.builder.ins().fadd(a, b),
            FloatSubtract => self.builder.ins().fsub(a, b),
            FloatMultiply => self.builder.ins().fmul(a, b),
            FloatDivide => self.builder.ins().fdiv(a, b),
        }
    }

    /// `count`, or the last that a word has bits for.
    fn shift_count(&mut self, count: Register) -> clif::Value {
        let last = i128::from(self.unit.word.bits()) - 1;
        if let Some(known) = self.known(count) {
            return self.builder.ins().iconst(I64, known.clamp(0, last) as i64);
        }
        let (count, last) = (self.get(count), self.integer(last));
        let is_less = self.builder.ins().icmp(IntCC::UnsignedLessThan, count, last);
        let [count, last] = [count, last].map(|word| self.convert(word, I64));
        self.builder.ins().select(is_less, count, last)
    }

    fn compare(&mut self, condition: Condition, operands: [Register; 2]) -> clif::Value {
        let code = match condition {
            Condition::Less => IntCC::SignedLessThan,
            Condition::AtMost => IntCC::SignedLessThanOrEqual,
            Condition::Equal => IntCC::Equal,
            Condition::Unequal => IntCC::NotEqual,
            Condition::Below => IntCC::UnsignedLessThan,
            Condition::FloatLess => return self.compare_floats(FloatCC::LessThan, operands),
            Condition::FloatAtMost => {
                return self.compare_floats(FloatCC::LessThanOrEqual, operands);
            }
            Condition::FloatEqual => return self.compare_floats(FloatCC::Equal, operands),
        };
        // A bound such as 10**20 is beyond every word of 64 bits, and no reason to leave them.
        let beyond = operands.map(|operand| {
            self.known(operand).filter(|&value| !self.is_wide() && i64::try_from(value).is_err())
        });
        if let ([Some(_), None] | [None, Some(_)], true) = (beyond, condition != Condition::Below) {
            let [a, b] = beyond.map(|value| value.unwrap_or(0));
            let holds = if condition == Condition::Equal {
                false
            } else {
                condition == Condition::Unequal || a < b
            };
            return self.builder.ins().iconst(I8, i64::from(holds));
        }
        let [a, b] = operands.map(|operand| self.get(operand));
        self.builder.ins().icmp(code, a, b)
    }

    fn compare_floats(&mut self, code: FloatCC, operands: [Register; 2]) -> clif::Value {
        let [a, b] = operands.map(|operand| self.get_as(operand, F64));
        self.builder.ins().fcmp(code, a, b)
    }

    pub(super) fn checked(
        &mut self,
        op: CheckedOp,
        operands: [Register; 2],
        site: SiteId,
    ) -> clif::Value {
        let [a, b] = operands.map(|operand| self.get(operand));
        let (result, overflows) = match op {
            CheckedOp::Add => self.builder.ins().sadd_overflow(a, b),
            CheckedOp::Subtract => self.builder.ins().ssub_overflow(a, b),
            CheckedOp::Multiply if self.is_wide() => {
                return self.in_runtime("multiply", &operands, site);
            }
            CheckedOp::Multiply => self.builder.ins().smul_overflow(a, b),
            CheckedOp::ShiftLeft => self.shift_left(a, b, operands[1]),
            CheckedOp::FloorDivide | CheckedOp::Modulo => {
                return self.divide(op == CheckedOp::Modulo, [a, b], operands, site);
            }
        };
        self.stop_if(overflows, true, site, Stop::Overflow);
        result
    }

    fn shift_left(
        &mut self,
        value: clif::Value,
        whole_count: clif::Value,
        count: Register,
    ) -> (clif::Value, clif::Value) {
        let (count, bits, zero) =
            (self.shift_count(count), self.integer(self.unit.word.bits().into()), self.integer(0));
        let shifted = self.builder.ins().ishl(value, count);
        let restored = self.builder.ins().sshr(shifted, count);
        let is_beyond = self.builder.ins().icmp(IntCC::SignedGreaterThanOrEqual, whole_count, bits);
        let restored = self.builder.ins().select(is_beyond, zero, restored);
        (shifted, self.builder.ins().icmp(IntCC::NotEqual, restored, value))
    }

    fn divide(
        &mut self,
        is_modulo: bool,
        [a, b]: [clif::Value; 2],
        operands: [Register; 2],
        site: SiteId,
    ) -> clif::Value {
        let quotient = match self.known(operands[1]) {
            Some(divisor @ 1..) if divisor.count_ones() == 1 && is_modulo => {
                let mask = self.integer(divisor - 1);
                return self.builder.ins().band(a, mask);
            }
            Some(divisor @ 1..) if divisor.count_ones() == 1 => {
                let bits = self.builder.ins().iconst(I64, i64::from(divisor.ilog2()));
                self.builder.ins().sshr(a, bits)
            }
            _ if self.is_wide() => {
                return self.in_runtime(
                    if is_modulo { "modulo" } else { "floor_divide" },
                    &operands,
                    site,
                );
            }
            Some(divisor @ 1..=0x7fff_ffff_ffff_ffff) => self.quotient_by_constant(a, divisor),
            _ => self.quotient(a, b, site),
        };
        if !is_modulo {
            return quotient;
        }
        let multiple = self.builder.ins().imul(quotient, b);
        self.builder.ins().isub(a, multiple)
    }

    fn quotient_by_constant(&mut self, dividend: clif::Value, divisor: i128) -> clif::Value {
        let Reciprocal { multiplier, shift } = Reciprocal::new(divisor as u128, i64::BITS);
        let [multiplier, shift, last] = [multiplier as i64, shift.into(), 63]
            .map(|value| self.builder.ins().iconst(I64, value));
        // For a negative `a`, `a // d` is `~(~a // d)`.
        let sign = self.builder.ins().sshr(dividend, last);
        let magnitude = self.builder.ins().bxor(dividend, sign);
        let high = self.builder.ins().umulhi(magnitude, multiplier);
        let quotient = self.builder.ins().ushr(high, shift);
        self.builder.ins().bxor(quotient, sign)
    }

    fn quotient(&mut self, a: clif::Value, b: clif::Value, site: SiteId) -> clif::Value {
        let (signed, done, result) =
            (self.cold_block(), self.builder.create_block(), self.builder.declare_var(I64));
        let [zero, least] = [0, i64::MIN].map(|value| self.builder.ins().iconst(I64, value));
        let signs = self.builder.ins().bor(a, b);
        let has_sign = self.builder.ins().icmp(IntCC::SignedLessThan, signs, zero);
        self.leave_if(has_sign, true, signed);
        let quotient = self.builder.ins().udiv(a, b);
        self.builder.def_var(result, quotient);
        self.builder.ins().jump(done, &[]);

        self.builder.switch_to_block(signed);
        // Dividing the least word by -1 would trap. With 128 bits it is no special case.
        let is_least = self.builder.ins().icmp(IntCC::Equal, a, least);
        self.stop_if(is_least, true, site, Stop::Overflow);
        let truncated = self.builder.ins().sdiv(a, b);
        let multiple = self.builder.ins().imul(truncated, b);
        let is_inexact = self.builder.ins().icmp(IntCC::NotEqual, multiple, a);
        let signs = self.builder.ins().bxor(a, b);
        let is_negative = self.builder.ins().icmp(IntCC::SignedLessThan, signs, zero);
        let is_too_high = self.builder.ins().band(is_inexact, is_negative);
        let excess = self.convert(is_too_high, I64);
        let floored = self.builder.ins().isub(truncated, excess);
        self.builder.def_var(result, floored);
        self.builder.ins().jump(done, &[]);

        self.builder.switch_to_block(done);
        self.builder.use_var(result)
    }
}
