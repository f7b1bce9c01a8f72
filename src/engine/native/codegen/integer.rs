//! Python's integers. Each operation has a quick way for small operands. In the narrow tier a
//! result that is too large ends the run; all else that is rare takes a detour through the runtime.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use smallvec::smallvec;

use super::translator::{Translator, Words};
use crate::engine::arithmetic::Reciprocal;
use crate::engine::native::ir::{BinaryOp, Native, Op, Term, Tier, Value};
use crate::engine::native::passes::Interval;
use crate::engine::native::raw::{Heap, RESERVED, Stop};
use crate::engine::native::runtime::natives;

/// In the wide tier, operands within this of 0 are added the quick way. One test then shows that
/// both are small, and that their sum is.
const MODERATE: i64 = 1 << 61;

/// A constant modulus in this range is likely one that all the numbers around it are reduced by.
const LARGE_MODULI: std::ops::Range<i64> = 1 << 20..MODERATE;
/// The product of two numbers of so many bits needs no check.
const RESIDUE_BITS: i64 = 31;

#[derive(Clone, Copy)]
struct Operand {
    word: clif::Value,
    range: Interval,
}

/// The way out of a quick operation.
struct Detour {
    /// It is made when something first needs it.
    block: Option<clif::Block>,
    /// Whether even the narrow tier takes it for an overflow.
    takes_overflow: bool,
}

fn native_for(op: BinaryOp) -> &'static Native {
    match op {
        BinaryOp::Add | BinaryOp::Advance => &natives::add,
        BinaryOp::Subtract => &natives::subtract,
        BinaryOp::Multiply => &natives::multiply,
        BinaryOp::FloorDivide | BinaryOp::Divide => &natives::floor_divide,
        BinaryOp::Modulo => &natives::modulo,
        BinaryOp::ShiftLeft => &natives::shift_left,
        BinaryOp::ShiftRight => &natives::shift_right,
        BinaryOp::And => &natives::bit_and,
        BinaryOp::Or => &natives::bit_or,
        BinaryOp::Xor => &natives::bit_xor,
    }
}

impl Translator<'_> {
    fn is_wide(&self) -> bool {
        self.unit.tier == Tier::Wide
    }

    fn is_small(&self, range: Interval) -> bool {
        range.is_within(Interval::small(self.unit.tier))
    }

    fn operand(&mut self, value: Value) -> Operand {
        Operand { word: self.word(value), range: self.ranges[value.index()] }
    }

    pub(super) fn big_constant(&mut self, index: usize) -> clif::Value {
        let value = &self.unit.code.big_integers[index];
        if self.is_wide() {
            return self.integer(Heap::word_of_constant(value, index));
        }
        let narrow = i64::try_from(value).ok();
        if narrow.is_none() {
            let always = self.builder.ins().iconst(I8, 1);
            self.stop_if(always, Stop::Overflow);
        }
        self.integer(narrow.unwrap_or(0))
    }

    /// The result of `quick`, or of `rare` where that takes its detour.
    fn with_detour(
        &mut self,
        takes_overflow: bool,
        quick: impl FnOnce(&mut Self, &mut Detour) -> clif::Value,
        rare: impl FnOnce(&mut Self) -> Words,
    ) -> clif::Value {
        let mut detour = Detour { block: None, takes_overflow };
        let result = quick(self, &mut detour);
        detour.block.map_or(result, |block| self.rejoin(&[result], block, rare)[0])
    }

    fn detour_if(&mut self, condition: clif::Value, detour: &mut Detour) {
        let block = *detour.block.get_or_insert_with(|| self.cold_block());
        self.leave_if(condition, true, block);
    }

    fn overflow_if(&mut self, condition: clif::Value, detour: &mut Detour) {
        if self.is_wide() || detour.takes_overflow {
            self.detour_if(condition, detour)
        } else {
            self.stop_if(condition, Stop::Overflow)
        }
    }

    fn expect_small(&mut self, Operand { word, range }: Operand, detour: &mut Detour) {
        if self.is_wide() && !self.is_small(range) {
            let offset = self.add(word, i64::MIN + RESERVED);
            let is_big = self.compare_with(IntCC::UnsignedLessThan, offset, 2 * RESERVED);
            self.detour_if(is_big, detour);
        }
    }

    fn expect_moderate(&mut self, operands: [Operand; 2], detour: &mut Detour) {
        let moderate = Interval::new((-MODERATE).into(), (MODERATE - 1).into());
        let doubtful = operands.into_iter().filter(|operand| !operand.range.is_within(moderate));
        let raised: Words = doubtful.map(|operand| self.add(operand.word, MODERATE)).collect();
        if let Some(all) = raised.into_iter().reduce(|a, b| self.builder.ins().bor(a, b)) {
            let bits = self.integer((2 * MODERATE).ilog2().into());
            let excess = self.builder.ins().ushr(all, bits);
            self.detour_if(excess, detour);
        }
    }

    pub(super) fn integer_operation(
        &mut self,
        result: Value,
        op: BinaryOp,
        a: Value,
        b: Value,
    ) -> clif::Value {
        let (source, a, b) = (&self.routine[a].op, self.operand(a), self.operand(b));
        let modulus = b.range.known().filter(|it| LARGE_MODULI.contains(it) && it.count_ones() > 1);
        match (op, source, modulus) {
            (BinaryOp::Modulo, Op::Binary(BinaryOp::Add), Some(modulus)) => {
                return self.residue_near(a, 0, modulus);
            }
            (BinaryOp::Modulo, Op::Binary(BinaryOp::Subtract), Some(modulus)) => {
                return self.residue_near(a, modulus, modulus);
            }
            _ => {}
        }
        // A sum with such a term is beyond every array if it wraps, as the true one is.
        let has_moderate_term = [a, b]
            .iter()
            .any(|it| it.range.is_within(Interval::new((-MODERATE).into(), MODERATE.into())));
        match op {
            _ if self.is_wide() || !has_moderate_term || !self.is_only_index[result.index()] => {}
            BinaryOp::Add => return self.builder.ins().iadd(a.word, b.word),
            BinaryOp::Subtract => return self.builder.ins().isub(a.word, b.word),
            _ => {}
        }
        self.any_operation(op, a, b)
    }

    fn any_operation(&mut self, op: BinaryOp, a: Operand, b: Operand) -> clif::Value {
        let quick = |this: &mut Self, detour: &mut Detour| this.fast_path(op, a, b, detour).word;
        self.with_detour(false, quick, |this| this.call_rarely(native_for(op), &[a.word, b.word]))
    }

    /// `a % modulus`, where `a` is likely the sum or the difference of two residues. With `lift`
    /// added it is then below twice the modulus, and needs no division.
    fn residue_near(&mut self, a: Operand, lift: i64, modulus: i64) -> clif::Value {
        let (lifted, detour) = (self.add(a.word, lift), self.cold_block());
        let is_near = self.compare_with(IntCC::UnsignedLessThan, lifted, 2 * modulus);
        self.leave_if(is_near, false, detour);
        let lowered = self.add(lifted, -modulus);
        let residue = self.builder.ins().umin(lifted, lowered);
        self.rejoin(&[residue], detour, |this| {
            let divisor = Operand {
                word: this.integer(modulus),
                range: Interval::new(modulus.into(), modulus.into()),
            };
            smallvec![this.any_operation(BinaryOp::Modulo, a, divisor)]
        })[0]
    }

    pub(super) fn sum_modulo(&mut self, terms: &[Term], values: &[Value]) -> clif::Value {
        let operands: Vec<_> = values.iter().map(|&value| self.operand(value)).collect();
        let residues = Interval::new(0, (1 << RESIDUE_BITS) - 1);
        let (modulus, factors) = (operands[operands.len() - 1], &operands[..operands.len() - 1]);
        let is_product = matches!(terms, [Term { factors: 2, is_subtracted: false }]);
        let may_be_residue = |it: &Operand| it.range.least <= residues.most && it.range.most >= 0;
        let doubtful: Words =
            factors.iter().filter(|it| !it.range.is_within(residues)).map(|it| it.word).collect();
        if !is_product
            || doubtful.is_empty()
            || !modulus.range.is_within(residues)
            || !factors.iter().all(may_be_residue)
        {
            return self.any_sum_modulo(terms, &operands);
        }
        // The factors are likely residues themselves, and one test shows that.
        let (bits, detour) = (self.integer(RESIDUE_BITS), self.cold_block());
        let all = self.builder.ins().bor(doubtful[0], doubtful[doubtful.len() - 1]);
        let excess = self.builder.ins().ushr(all, bits);
        self.leave_if(excess, true, detour);
        let narrowed =
            operands.iter().map(|it| Operand { range: it.range.intersection(residues), ..*it });
        let usual = self.any_sum_modulo(terms, &narrowed.collect::<Vec<_>>());
        self.rejoin(&[usual], detour, |this| smallvec![this.any_sum_modulo(terms, &operands)])[0]
    }

    /// The last of the `operands` is the modulus.
    fn any_sum_modulo(&mut self, terms: &[Term], operands: &[Operand]) -> clif::Value {
        let quick = |this: &mut Self, detour: &mut Detour| {
            let (mut factors, mut sum) = (operands.iter().copied(), None);
            for term in terms {
                let own = factors.by_ref().take(term.factors.into());
                let product = own.reduce(|a, b| this.fast_path(BinaryOp::Multiply, a, b, detour));
                let op = if term.is_subtracted { BinaryOp::Subtract } else { BinaryOp::Add };
                let zero = Operand { word: this.integer(0), range: Interval::new(0, 0) };
                sum = match (sum, product.unwrap_or(zero)) {
                    (None, first) if op == BinaryOp::Add => Some(first),
                    (sum, product) => {
                        Some(this.fast_path(op, sum.unwrap_or(zero), product, detour))
                    }
                };
            }
            let modulus = operands[operands.len() - 1];
            this.fast_path(BinaryOp::Modulo, sum.unwrap_or(modulus), modulus, detour).word
        };
        let rare = |this: &mut Self| {
            let nibble = |term: &Term| i64::from(term.factors) | i64::from(term.is_subtracted) << 3;
            let shape =
                this.integer(terms.iter().rev().fold(0, |all, term| all << 4 | nibble(term)));
            let words: Vec<_> =
                [shape].into_iter().chain(operands.iter().map(|it| it.word)).collect();
            this.call_rarely(&natives::sum_modulo, &words)
        };
        self.with_detour(true, quick, rare)
    }

    /// The result, where the detour is not taken.
    fn fast_path(&mut self, op: BinaryOp, a: Operand, b: Operand, detour: &mut Detour) -> Operand {
        let exact = Interval::of(op, a.range, b.range);
        let is_safe = [a.range, b.range, exact].into_iter().all(|range| self.is_small(range));
        let word = match op {
            BinaryOp::Add | BinaryOp::Advance | BinaryOp::Subtract => {
                self.sum(op, a, b, is_safe, detour)
            }
            BinaryOp::Multiply if is_safe => self.builder.ins().imul(a.word, b.word),
            BinaryOp::Multiply => {
                // The word of a big integer overflows too, unless it is multiplied by 0, 1 or -1.
                let (word, overflows) = self.builder.ins().smul_overflow(a.word, b.word);
                self.overflow_if(overflows, detour);
                self.expect_small(Operand { word, range: Interval::small(Tier::Narrow) }, detour);
                word
            }
            BinaryOp::FloorDivide | BinaryOp::Divide | BinaryOp::Modulo => {
                self.divide(op, a, b, detour)
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self.shift(op, a, b, is_safe, detour),
            BinaryOp::And if self.is_small(exact) => {
                for operand in [a, b] {
                    self.expect_small(operand, detour);
                }
                self.builder.ins().band(a.word, b.word)
            }
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
                if self.is_wide() && !is_safe {
                    self.expect_moderate([a, b], detour);
                }
                match op {
                    BinaryOp::And => self.builder.ins().band(a.word, b.word),
                    BinaryOp::Or => self.builder.ins().bor(a.word, b.word),
                    _ => self.builder.ins().bxor(a.word, b.word),
                }
            }
        };
        Operand { word, range: exact.intersection(Interval::small(self.unit.tier)) }
    }

    fn sum(
        &mut self,
        op: BinaryOp,
        a: Operand,
        b: Operand,
        is_safe: bool,
        detour: &mut Detour,
    ) -> clif::Value {
        let is_addition = op != BinaryOp::Subtract;
        let (a, b) =
            if is_addition && a.range.least >= 0 && b.range.least < 0 { (b, a) } else { (a, b) };
        let stays_a_word = op == BinaryOp::Advance && !self.has_big_bound;
        let is_checked = !is_safe && !self.is_wide() && !stays_a_word;
        if is_checked && b.range.least < 0 && b.range.most > 0 {
            let (word, overflows) = match is_addition {
                true => self.builder.ins().sadd_overflow(a.word, b.word),
                false => self.builder.ins().ssub_overflow(a.word, b.word),
            };
            self.overflow_if(overflows, detour);
            return word;
        }
        if self.is_wide() && !is_safe {
            self.expect_moderate([a, b], detour);
        }
        let word = if is_addition {
            self.builder.ins().iadd(a.word, b.word)
        } else {
            self.builder.ins().isub(a.word, b.word)
        };
        if is_checked {
            // Where the direction is known, a comparison is cheaper than Cranelift's use of the
            // flag.
            let rises = is_addition == (b.range.least >= 0);
            let wrong_way = if rises { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
            let overflows = self.builder.ins().icmp(wrong_way, word, a.word);
            self.overflow_if(overflows, detour);
        }
        word
    }

    fn shift(
        &mut self,
        op: BinaryOp,
        a: Operand,
        count: Operand,
        is_safe: bool,
        detour: &mut Detour,
    ) -> clif::Value {
        if !count.range.is_within(Interval::new(0, 63)) {
            let is_odd = self.compare_with(IntCC::UnsignedGreaterThan, count.word, 63);
            self.detour_if(is_odd, detour);
        }
        if op == BinaryOp::ShiftRight {
            self.expect_small(a, detour);
            return self.builder.ins().sshr(a.word, count.word);
        }
        let word = self.builder.ins().ishl(a.word, count.word);
        if !is_safe {
            let restored = self.builder.ins().sshr(word, count.word);
            let overflows = self.builder.ins().icmp(IntCC::NotEqual, restored, a.word);
            self.overflow_if(overflows, detour);
            self.expect_small(Operand { word, range: Interval::small(Tier::Narrow) }, detour);
        }
        word
    }

    fn divide(&mut self, op: BinaryOp, a: Operand, b: Operand, detour: &mut Detour) -> clif::Value {
        self.expect_small(a, detour);
        let known = b.range.known().filter(|&divisor| divisor > 0 && self.is_small(b.range));
        let quotient = match known {
            Some(divisor) if divisor.count_ones() == 1 && op == BinaryOp::Modulo => {
                let mask = self.integer(divisor - 1);
                return self.builder.ins().band(a.word, mask);
            }
            Some(divisor) if divisor.count_ones() == 1 => {
                let bits = self.integer(divisor.ilog2().into());
                self.builder.ins().sshr(a.word, bits)
            }
            Some(divisor) => self.floor_of(a, |this, magnitude| {
                let Reciprocal { multiplier, shift } = Reciprocal::new(divisor as u128, i64::BITS);
                let [multiplier, shift] =
                    [multiplier as i64, shift.into()].map(|value| this.integer(value));
                let high = this.builder.ins().umulhi(magnitude, multiplier);
                this.builder.ins().ushr(high, shift)
            }),
            None => {
                // The hardware would trap on 0, so no range is trusted here.
                let is_odd = self.compare_with(IntCC::SignedLessThanOrEqual, b.word, 0);
                self.detour_if(is_odd, detour);
                self.expect_small(b, detour);
                self.floor_of(a, |this, magnitude| this.builder.ins().udiv(magnitude, b.word))
            }
        };
        if op != BinaryOp::Modulo {
            return quotient;
        }
        let multiple = self.builder.ins().imul(quotient, b.word);
        self.builder.ins().isub(a.word, multiple)
    }

    /// `a // d` for a positive `d`, given a way to `divide` what is not negative. For a negative
    /// `a` that is `~(~a // d)`.
    fn floor_of(
        &mut self,
        a: Operand,
        divide: impl FnOnce(&mut Self, clif::Value) -> clif::Value,
    ) -> clif::Value {
        if a.range.least >= 0 {
            return divide(self, a.word);
        }
        let last = self.integer(63);
        let sign = self.builder.ins().sshr(a.word, last);
        let magnitude = self.builder.ins().bxor(a.word, sign);
        let quotient = divide(self, magnitude);
        self.builder.ins().bxor(quotient, sign)
    }

    /// As a flag.
    pub(super) fn compare_integers(&mut self, code: IntCC, a: Value, b: Value) -> clif::Value {
        // A bound such as 10**20 is beyond every word, and no reason to leave the narrow tier.
        let [this, that] = [a, b].map(|value| self.ranges[value.index()]);
        if this.most < that.least || this.least > that.most {
            return self
                .builder
                .ins()
                .iconst(I8, i64::from(this.most < that.least && code != IntCC::Equal));
        }
        let (a, b) = (self.operand(a), self.operand(b));
        if !self.is_wide() || self.is_small(a.range) || self.is_small(b.range) {
            return self.builder.ins().icmp(code, a.word, b.word);
        }
        // Only two big integers do not compare as their words do. Their order, and 0, do in their
        // place.
        let mut detour = Detour { block: None, takes_overflow: false };
        self.expect_small(a, &mut detour);
        let block = detour.block.unwrap_or(self.unwind);
        let words = self.rejoin(&[a.word, b.word], block, |this| {
            let mut detour = Detour { block: None, takes_overflow: false };
            this.expect_small(b, &mut detour);
            this.rejoin(&[a.word, b.word], detour.block.unwrap_or(this.unwind), |this| {
                smallvec![
                    this.call_rarely(&natives::order_integers, &[a.word, b.word])[0],
                    this.integer(0)
                ]
            })
        });
        self.builder.ins().icmp(code, words[0], words[1])
    }

    pub(super) fn numeral(&mut self, value: Value) -> clif::Value {
        let operand = self.operand(value);
        let quick = |this: &mut Self, detour: &mut Detour| {
            this.expect_small(operand, detour);
            operand.word
        };
        self.with_detour(false, quick, |this| {
            this.call_rarely(&natives::parse_numeral, &[operand.word])
        })
    }

    pub(super) fn float_of_integer(&mut self, value: Value) -> clif::Value {
        let operand = self.operand(value);
        let quick = |this: &mut Self, detour: &mut Detour| {
            this.expect_small(operand, detour);
            this.float_of_word(operand.word)
        };
        self.with_detour(false, quick, |this| this.call_rarely(&natives::to_float, &[operand.word]))
    }
}
