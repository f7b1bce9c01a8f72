//! The words of values, and the operations on those that are not in memory and are no integers.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData};
use smallvec::smallvec;

use super::translator::{Translator, ValueLocation, Words};
use super::word_types;
use crate::engine::native::ir::{
    BinaryOp, BlockId, Condition, Constant, Type, TypeId, UnaryOp, Value,
};
use crate::engine::native::raw::{ASCII, Stop, Str};
use crate::engine::native::runtime::natives;

/// A value as a union sees it.
struct Tagged {
    tag: clif::Value,
    /// As integers.
    payload: Words,
}

impl Translator<'_> {
    pub(super) fn type_of(&self, value: Value) -> TypeId {
        self.routine[value].ty
    }

    pub(super) fn define(&mut self, value: Value, words: Words) {
        match &mut self.locations[value.index()] {
            ValueLocation::Direct(own) => *own = words,
            ValueLocation::Variables(variables) => {
                variables.iter().zip(words).for_each(|(&it, word)| self.builder.def_var(it, word))
            }
        }
    }

    pub(super) fn words(&mut self, value: Value) -> Words {
        match (self.routine.constant(value), &self.locations[value.index()]) {
            (Some(constant), _) => self.constant(constant),
            (None, ValueLocation::Direct(words)) => words.clone(),
            (None, ValueLocation::Variables(variables)) => {
                variables.iter().map(|&it| self.builder.use_var(it)).collect()
            }
        }
    }

    pub(super) fn word(&mut self, value: Value) -> clif::Value {
        self.words(value)[0]
    }

    pub(super) fn all_words(&mut self, values: &[Value]) -> Vec<clif::Value> {
        values.iter().flat_map(|&value| self.words(value)).collect()
    }

    fn constant(&mut self, constant: Constant) -> Words {
        let code = self.unit.code;
        smallvec![match constant {
            Constant::Unit => return Words::new(),
            Constant::Bool(truth) => self.integer(truth.into()),
            Constant::Int(value) => self.integer(value),
            Constant::Big(id) => self.big_constant(id as usize),
            Constant::Float(bits) => self.builder.ins().f64const(f64::from_bits(bits)),
            Constant::Char(code) => self.integer(code.into()),
            Constant::Text(id) => {
                let text = code
                    .wide_text(id)
                    .map_or(Str::Ascii(code.texts[id as usize].as_bytes()), Str::Wide);
                return text.words().into_iter().map(|word| self.integer(word)).collect();
            }
        }]
    }

    /// A comparison's result as a word.
    pub(super) fn truth(&mut self, flag: clif::Value) -> clif::Value {
        self.builder.ins().uextend(I64, flag)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value) -> Words {
        if op == UnaryOp::ToFloat {
            return smallvec![self.float_of_integer(operand)];
        }
        let words = self.words(operand);
        let word = words[0];
        smallvec![match op {
            UnaryOp::Numeral => self.numeral(operand),
            UnaryOp::ToInt | UnaryOp::ToFloat => word,
            UnaryOp::ToByte => {
                let mask = self.integer(u8::MAX.into());
                self.builder.ins().band(word, mask)
            }
            UnaryOp::Not => {
                let is_false = self.compare_with(IntCC::Equal, word, 0);
                self.truth(is_false)
            }
            UnaryOp::ToStr => return self.character_as_text(word),
            UnaryOp::ToChar => {
                let is_code = self.compare_with(
                    IntCC::UnsignedLessThanOrEqual,
                    word,
                    u32::from(char::MAX).into(),
                );
                self.stop_unless(is_code, Stop::Failure);
                word
            }
            UnaryOp::LoneCode => {
                let (other, is_lone) =
                    (self.next_block(), self.compare_with(IntCC::Equal, words[1], 1));
                self.leave_if(is_lone, false, other);
                let zero = self.integer(0);
                let code = self.code_at(word, zero);
                return self.rejoin(&[code], other, |this| smallvec![this.integer(-1)]);
            }
            UnaryOp::Negate => self.builder.ins().fneg(word),
            UnaryOp::Absolute => self.builder.ins().fabs(word),
            UnaryOp::SquareRoot => self.builder.ins().sqrt(word),
        }]
    }

    fn character_as_text(&mut self, code: clif::Value) -> Words {
        let (detour, is_ascii) = (
            self.cold_block(),
            self.compare_with(IntCC::UnsignedLessThan, code, ASCII.len() as i64),
        );
        self.leave_if(is_ascii, false, detour);
        let address = self.add(code, ASCII.as_ptr().expose_provenance() as i64);
        let address = self.rejoin(&[address], detour, |this| {
            this.call_rarely(&natives::wide_character, &[code])[..1].into()
        });
        smallvec![address[0], self.integer(1)]
    }

    /// On floats or `bool`s.
    pub(super) fn plain_operation(&mut self, op: BinaryOp, a: Value, b: Value) -> clif::Value {
        let (a, b) = (self.word(a), self.word(b));
        match op {
            BinaryOp::And => self.builder.ins().band(a, b),
            BinaryOp::Or => self.builder.ins().bor(a, b),
            BinaryOp::Xor => self.builder.ins().bxor(a, b),
            BinaryOp::Add => self.builder.ins().fadd(a, b),
            BinaryOp::Subtract => self.builder.ins().fsub(a, b),
            BinaryOp::Multiply => self.builder.ins().fmul(a, b),
            _ => self.builder.ins().fdiv(a, b),
        }
    }

    pub(super) fn compare(&mut self, condition: Condition, a: Value, b: Value) -> clif::Value {
        let (of_words, of_floats) = match condition {
            Condition::Equal => (IntCC::Equal, FloatCC::Equal),
            Condition::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Condition::AtMost => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        let flag = match self.type_of(a) {
            TypeId::INT => self.compare_integers(of_words, a, b),
            ty => {
                let (a, b) = (self.word(a), self.word(b));
                if ty == TypeId::FLOAT {
                    self.builder.ins().fcmp(of_floats, a, b)
                } else {
                    self.builder.ins().icmp(of_words, a, b)
                }
            }
        };
        self.truth(flag)
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Words {
        let (condition, a, b) = (self.word(condition), self.words(a), self.words(b));
        a.into_iter().zip(b).map(|(a, b)| self.builder.ins().select(condition, a, b)).collect()
    }

    pub(super) fn part(&mut self, whole: Value, index: usize) -> Words {
        let parts = self.types.parts(self.type_of(whole));
        self.words(whole)[self.types.words_of(&parts[..index])..][..self.types[parts[index]].words]
            .into()
    }

    fn cast(&mut self, word: clif::Value, ty: clif::Type) -> clif::Value {
        let is_same = self.builder.func.dfg.value_type(word) == ty;
        if is_same { word } else { self.builder.ins().bitcast(ty, MemFlagsData::new(), word) }
    }

    fn tag(&mut self, variant: TypeId) -> clif::Value {
        self.integer(variant.0.into())
    }

    fn tagged(&mut self, value: Value) -> Tagged {
        let (layout, words) = (&self.types[self.type_of(value)], self.words(value));
        match (&layout.ty, layout.nullable) {
            (_, Some(variants)) => {
                let [object, unit] = variants.map(|variant| self.tag(variant));
                Tagged { tag: self.builder.ins().select(words[0], object, unit), payload: words }
            }
            (Type::Union(_), _) => Tagged { tag: words[0], payload: words[1..].into() },
            _ => Tagged {
                tag: self.tag(layout.id),
                payload: words.into_iter().map(|word| self.cast(word, I64)).collect(),
            },
        }
    }

    /// The words of the value as one of `ty`, given that its tag is one of that type's.
    fn untagged(&mut self, Tagged { tag, payload }: &Tagged, ty: TypeId) -> Words {
        let (layout, zero) = (&self.types[ty], self.integer(0));
        let payload = payload.iter().copied().chain(std::iter::repeat(zero));
        match (&layout.ty, layout.nullable) {
            (_, Some([object, _])) => {
                let is_object = self.compare_with(IntCC::Equal, *tag, object.0.into());
                payload
                    .take(1)
                    .map(|word| self.builder.ins().select(is_object, word, zero))
                    .collect()
            }
            (Type::Union(_), _) => [*tag].into_iter().chain(payload).take(layout.words).collect(),
            _ => word_types(self.types, ty)
                .into_iter()
                .zip(payload)
                .map(|(ty, word)| self.cast(word, ty))
                .collect(),
        }
    }

    /// The words of the union `ty` that is its `variant` without words.
    pub(super) fn unit_as_union(&mut self, variant: TypeId, ty: TypeId) -> Words {
        let tag = self.tag(variant);
        self.untagged(&Tagged { tag, payload: Words::new() }, ty)
    }

    /// Whether the union `value` is that variant, as a flag.
    fn has_tag(&mut self, value: Value, variant: TypeId) -> clif::Value {
        let first = self.word(value);
        match self.types[self.type_of(value)].nullable {
            Some([object, _]) => self.compare_with(
                if variant == object { IntCC::NotEqual } else { IntCC::Equal },
                first,
                0,
            ),
            None => self.compare_with(IntCC::Equal, first, variant.0.into()),
        }
    }

    pub(super) fn is_variant(&mut self, value: Value, variant: TypeId) -> clif::Value {
        let flag = self.has_tag(value, variant);
        self.truth(flag)
    }

    pub(super) fn widen(&mut self, value: Value, ty: TypeId) -> Words {
        let tagged = self.tagged(value);
        self.untagged(&tagged, ty)
    }

    pub(super) fn switch(&mut self, subject: Value, targets: &[BlockId]) {
        let (tagged, variants) = (self.tagged(subject), self.types.variants(self.type_of(subject)));
        for (position, (&variant, target)) in variants.iter().zip(targets).enumerate() {
            let (words, target) = (self.untagged(&tagged, variant), self.blocks[target.index()]);
            if position + 1 == variants.len() {
                return self.jump(target, &words);
            }
            let (is_it, next) = (self.has_tag(subject, variant), self.next_block());
            let arguments: Vec<BlockArg> = words.into_iter().map(Into::into).collect();
            self.builder.ins().brif(is_it, target, &arguments, next, &[]);
            self.builder.seal_block(next);
            self.builder.switch_to_block(next);
        }
    }

    pub(super) fn float_of_word(&mut self, word: clif::Value) -> clif::Value {
        self.builder.ins().fcvt_from_sint(F64, word)
    }
}
