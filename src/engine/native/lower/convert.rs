//! Making values, converting them to wider types, and taking unions apart.

use std::rc::Rc;

use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{BinaryOp, Condition, Immediate, Op, Register, UnaryOp};
use crate::engine::native::shape::Container;
use crate::engine::native::types::{Marker, Type};

/// Types and words in one value. A tuple that holds its own earlier value would grow without end.
const MAX_TYPE_SIZE: usize = 200;
const MAX_TUPLE_NESTING: usize = 10;

fn nesting(ty: &Type) -> usize {
    let deepest = |ty: &Type| ty.parts().iter().map(|part| 1 + nesting(part)).max().unwrap_or(0);
    ty.variants().iter().map(deepest).max().unwrap_or(0)
}

impl<'a> Lowerer<'a> {
    pub(super) fn integer(&mut self, value: impl Into<i128>) -> TypedValue {
        TypedValue::of(Type::Int, self.builder().integer(value))
    }

    pub(super) fn boolean(&mut self, truth: bool) -> TypedValue {
        TypedValue::of(Type::Bool, self.builder().integer(truth))
    }

    pub(super) fn float(&mut self, value: f64) -> TypedValue {
        TypedValue::of(Type::Float, self.builder().immediate(Immediate::Float(value.to_bits())))
    }

    fn literal_id(&mut self, text: &str) -> u32 {
        self.inference.literal_ids.get(text).copied().unwrap_or_else(|| {
            self.inference.literals.push(text.into());
            *self
                .inference
                .literal_ids
                .entry(text.into())
                .or_insert(self.inference.literals.len() as u32 - 1)
        })
    }

    /// A number that no other text has.
    pub(super) fn literal_number(&mut self, text: &str) -> TypedValue {
        let id = self.literal_id(text);
        self.integer(id)
    }

    pub(super) fn text(&mut self, text: &str) -> TypedValue {
        let id = self.literal_id(text);
        let len = if text.is_ascii() { text.len() as i64 } else { !(text.len() as i64) };
        TypedValue {
            ty: Type::Str,
            words: vec![
                self.builder().immediate(Immediate::Literal(id)),
                self.builder().integer(len),
            ],
        }
    }

    /// The text of a constant string.
    pub(super) fn known_text(&self, value: &TypedValue) -> Option<String> {
        let [address, len] = value.words[..] else { return None };
        match (&value.ty, self.body.builder.constant_in(address), self.body.builder.known(len)) {
            (Type::Str, Some(Immediate::Literal(id)), Some(_)) => {
                Some(self.inference.literals[id as usize].clone())
            }
            _ => None,
        }
    }

    pub(super) fn known_integer(&self, value: &TypedValue) -> Option<i128> {
        value
            .words
            .first()
            .filter(|_| value.ty.is_integer())
            .and_then(|&word| self.body.builder.known(word))
    }

    pub(super) fn marker(marker: Marker) -> TypedValue {
        TypedValue { ty: Type::Marker(marker), words: Vec::new() }
    }

    /// New registers for a value of `ty`.
    pub(super) fn fresh(&mut self, ty: Type) -> TypedValue {
        TypedValue {
            words: (0..ty.words()).map(|_| self.builder().register(ty == Type::Float)).collect(),
            ty,
        }
    }

    pub(super) fn assign_words(&mut self, target: &TypedValue, source: &TypedValue) {
        for (&target, &source) in target.words.iter().zip(&source.words) {
            self.builder().assign(target, source);
        }
    }

    /// `parts` side by side, as the type that `make` gives for theirs.
    pub(super) fn compose(
        &mut self,
        parts: &[TypedValue],
        make: impl FnOnce(Rc<[Type]>) -> Type,
    ) -> Flow<TypedValue> {
        let ty = make(parts.iter().map(|part| part.ty.clone()).collect());
        let mut size = 0;
        let is_too_large = ty.any(&mut |_| {
            size += 1;
            size > MAX_TYPE_SIZE
        });
        if is_too_large || ty.words() > MAX_TYPE_SIZE || nesting(&ty) > MAX_TUPLE_NESTING {
            let error = self.error(
                "this has no static type: it is too large, or holds its own \
                earlier value and so nests without end",
            );
            return self.refuse(error.hint("use a list in place of the tuple or the generator"));
        }
        Ok(TypedValue { ty, words: parts.iter().flat_map(|part| &part.words).copied().collect() })
    }

    pub(super) fn tuple(&mut self, items: &[TypedValue]) -> Flow<TypedValue> {
        self.compose(items, Type::Tuple)
    }

    /// `value` as `ty`, which is a join of its own type and others.
    pub(super) fn coerce(&mut self, value: &TypedValue, ty: &Type) -> Flow<TypedValue> {
        let words = match (&value.ty, ty) {
            _ if self.types.are_same(&value.ty, ty) => value.words.clone(),
            (Type::Union(_), _) => self.coerce_union(value, ty)?,
            (_, Type::Union(variants)) => {
                let Some(variant) =
                    variants.iter().find(|variant| variant.is_same_variant(&value.ty))
                else {
                    return self.try_again();
                };
                let tag = self.types.tag(variant);
                let words = [vec![self.builder().integer(tag)], self.coerce(value, variant)?.words]
                    .concat();
                self.padded(words, ty)
            }
            (Type::Tuple(_), Type::Container(Container::Tuple, _)) => {
                self.array_of(ty.clone(), &value.parts())?.words
            }
            _ if value.ty.is_same_variant(ty)
                && !ty.parts().is_empty()
                && value.ty.parts().len() == ty.parts().len() =>
            {
                let parts = value
                    .parts()
                    .into_iter()
                    .zip(ty.parts())
                    .map(|(part, ty)| Ok(self.coerce(&part, ty)?.words));
                parts.collect::<Flow<Vec<_>>>()?.concat()
            }
            _ => return self.try_again(),
        };
        Ok(TypedValue { ty: ty.clone(), words })
    }

    /// For a type that has gone out of date within this pass.
    fn try_again<T>(&mut self) -> Flow<T> {
        self.types.has_changed = true;
        Err(Halt)
    }

    fn padded(&mut self, mut words: Vec<Register>, ty: &Type) -> Vec<Register> {
        words.resize_with(ty.words(), || self.builder().integer(0));
        words
    }

    fn coerce_union(&mut self, value: &TypedValue, ty: &Type) -> Flow<Vec<Register>> {
        let is_kept =
            |variant| ty.variants().iter().any(|wanted| self.types.are_same(variant, wanted));
        if value.ty.variants().iter().all(is_kept) {
            return Ok(self.padded(value.words.clone(), ty));
        }
        self.split(value, &mut |this, variant| this.coerce(variant, ty))
            .map(|converted| converted.words)
    }

    /// `value` as the narrower `ty`, given that its tag is one of that type's.
    pub(super) fn narrowed(value: &TypedValue, ty: Type) -> TypedValue {
        let skipped =
            usize::from(matches!(value.ty, Type::Union(_)) && !matches!(ty, Type::Union(_)));
        TypedValue { words: value.words[skipped..][..ty.words()].into(), ty }
    }

    /// Whether `value` is of a variant that passes `test`.
    pub(super) fn is_variant(
        &mut self,
        value: &TypedValue,
        test: impl Fn(&Type) -> bool,
    ) -> Register {
        let passing: Vec<_> = value.ty.variants().iter().filter(|variant| test(variant)).collect();
        let mut any = self.builder().integer(passing.len() == value.ty.variants().len());
        if passing.len() < value.ty.variants().len() {
            for variant in passing {
                let tag = self.types.tag(variant);
                let has_tag = self.builder().compare_with(Condition::Equal, value.words[0], tag);
                any = self.builder().binary(BinaryOp::Or, any, has_tag);
            }
        }
        any
    }

    /// `value` without the variants that fail `test`, given that it is none of those.
    pub(super) fn restricted(
        &mut self,
        value: &TypedValue,
        test: impl Fn(&Type) -> bool,
    ) -> TypedValue {
        let ty = self
            .types
            .union(value.ty.variants().iter().filter(|variant| test(variant)).cloned().collect());
        Self::narrowed(value, ty)
    }

    /// Lowers `apply` for each variant of `value`. A type error for only some of them fails the
    /// cases that have such a value, as it would in Python.
    pub(super) fn split(
        &mut self,
        value: &TypedValue,
        apply: &mut dyn FnMut(&mut Self, &TypedValue) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        let Type::Union(variants) = &value.ty else { return apply(self, value) };
        self.spend(variants.len())?;
        let (joined, outer, earlier_error) = (self.label(), self.at, self.output.error.take());
        let (whole, mut errors) = (self.key(1), Vec::new());
        for (index, variant) in variants.iter().enumerate() {
            let tag = self.types.tag(variant);
            let others = (index + 1 < variants.len()).then(|| {
                let has_tag = self.builder().compare_with(Condition::Equal, value.words[0], tag);
                self.fork(has_tag)
            });
            self.at.context = whole;
            self.at.context = self.key(tag as usize);
            let outcome = apply(self, &Self::narrowed(value, variant.clone()));
            self.finish_at(joined, outcome);
            self.at = outer;
            errors.extend(self.output.error.take());
            others.into_iter().for_each(|others| self.resume(others));
        }
        let fail_alike = errors.len() == variants.len();
        self.output.error =
            earlier_error.or(errors.into_iter().find(|error| fail_alike || !error.is_type_error));
        self.land(joined)
    }

    pub(super) fn split_both(
        &mut self,
        a: &TypedValue,
        b: &TypedValue,
        apply: &mut dyn FnMut(&mut Self, &TypedValue, &TypedValue) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        self.split(a, &mut |this, a| this.split(b, &mut |this, b| apply(this, a, b)))
    }

    /// `a if condition else b`, without a branch.
    pub(super) fn select(
        &mut self,
        condition: Register,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Flow<TypedValue> {
        if let Some(truth) = self.builder().known(condition) {
            return Ok(if truth != 0 { a } else { b }.clone());
        }
        let ty = self.types.join(&a.ty, &b.ty);
        let (a, b) = (self.coerce(a, &ty)?, self.coerce(b, &ty)?);
        Ok(TypedValue {
            ty,
            words: a
                .words
                .iter()
                .zip(&b.words)
                .map(|(&a, &b)| self.builder().select(condition, a, b))
                .collect(),
        })
    }

    /// The word of an `int` or a `bool`.
    pub(super) fn index_word(&mut self, value: &TypedValue) -> Flow<Register> {
        let integer = self.split(value, &mut |this, value| match value.ty.is_integer() {
            true => Ok(TypedValue::of(Type::Int, value.words[0])),
            false => this.type_error(format!("found {}, expected an int", value.ty.name())),
        });
        integer.map(|integer| integer.words[0])
    }

    /// The word of any number as a `float`.
    pub(super) fn float_word(&mut self, value: &TypedValue) -> Flow<Register> {
        let float =
            self.split(value, &mut |this, value| match (&value.ty, this.known_integer(value)) {
                (Type::Float, _) => Ok(value.clone()),
                (_, Some(integer)) => Ok(this.float(integer as f64)),
                (Type::Int | Type::Bool, _) => {
                    let op = Op::Unary(UnaryOp::ToFloat, value.words[0]);
                    Ok(TypedValue::of(Type::Float, this.builder().compute(op)))
                }
                _ => this.type_error(format!("found {}, expected a number", value.ty.name())),
            });
        float.map(|float| float.words[0])
    }
}
