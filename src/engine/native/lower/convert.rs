//! Converting values to wider types, and taking unions apart.

use super::types::Type;
use super::{Flow, Lowerer, Purpose, TypedValue};
use crate::engine::native::ir::{BinaryOp, Op, Terminator, UnaryOp, Value};
use crate::lang::CompileError;

impl Lowerer<'_> {
    /// `value` as `ty`, which is a join of its own type and others.
    pub(super) fn coerce(&mut self, value: &TypedValue, ty: &Type) -> Flow<TypedValue> {
        if value.ty == *ty {
            return Ok(value.clone());
        }
        let (own, ty) = (self.types.canonical(&value.ty), self.types.canonical(ty));
        let is_kept = |variant| ty.variants().contains(variant);
        match (&own, &ty) {
            _ if own == ty => Ok(TypedValue::of(ty, value.value)),
            (_, Type::Union(_)) if own.variants().iter().all(is_kept) => {
                let union =
                    self.body.unions.get(&value.value).filter(|union| union.ty == ty).cloned();
                Ok(union.unwrap_or_else(|| self.emit(Op::Widen, &[value.value], ty)))
            }
            (Type::Union(_), _) => {
                self.split(value, &mut |this, variant| this.coerce(variant, &ty))
            }
            (_, Type::Union(variants)) => {
                match variants.iter().find(|variant| variant.is_same_variant(&own)) {
                    Some(variant) => {
                        self.coerce(value, variant).and_then(|value| self.coerce(&value, &ty))
                    }
                    None => self.try_again(),
                }
            }
            (Type::Char, Type::Str) => Ok(match self.known_text(value) {
                Some(known) => self.string_constant(&known),
                None => self.unary(UnaryOp::ToStr, value.value, Type::Str),
            }),
            (Type::Tuple(_), Type::Object(..)) if own.is_same_variant(&ty) => {
                let items = self.parts(value);
                self.array_of(ty, &items)
            }
            _ if own.is_same_variant(&ty)
                && !ty.parts().is_empty()
                && own.parts().len() == ty.parts().len() =>
            {
                let parts = self.parts(value);
                let parts =
                    parts.iter().zip(ty.parts()).map(|(part, ty)| Ok(self.coerce(part, ty)?.value));
                let parts = parts.collect::<Flow<_>>()?;
                Ok(self.pack(parts, ty))
            }
            _ => self.try_again(),
        }
    }

    /// Whether `value` is of a variant that passes `test`.
    pub(super) fn is_variant(&mut self, value: &TypedValue, test: impl Fn(&Type) -> bool) -> Value {
        let (passing, failing): (Vec<_>, Vec<_>) =
            value.ty.variants().iter().partition(|variant| test(variant));
        let is_inverted = failing.len() < passing.len();
        let mut any = self.boolean(false).value;
        for variant in if is_inverted { failing } else { passing } {
            let variant = self.ir_type(variant);
            let is_it = self.emit(Op::Is(variant), &[value.value], Type::Bool).value;
            any = self.logical(BinaryOp::Or, any, is_it);
        }
        if is_inverted { self.not(any) } else { any }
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
        let blocks: Vec<_> = variants.iter().map(|_| self.body.routine.add_block()).collect();
        self.end(Terminator::Switch(value.value, blocks.clone()));
        let (joined, outer, earlier_error) = (self.label(), self.at, self.output.error.take());
        let (whole, locals, mut errors) =
            (self.key(Purpose::Split), self.body.locals.clone(), Vec::new());
        for (variant, block) in variants.iter().zip(blocks) {
            (self.body.block, self.body.locals, self.at.context) = (block, locals.clone(), whole);
            let (narrowed, rank) = (self.parameter(block, variant), self.types.rank(variant));
            self.at.context = self.key(Purpose::Variant(rank));
            self.body.unions.insert(narrowed.value, value.clone());
            let outcome = apply(self, &narrowed);
            self.finish_at(joined, outcome);
            self.at = outer;
            errors.extend(self.output.error.take());
        }
        self.settle_errors(earlier_error, errors, variants.len());
        self.land(joined)
    }

    /// After so many `ways` that only a run chooses among. A wrong type is an error of the program
    /// only if every way has an error.
    pub(super) fn settle_errors(
        &mut self,
        earlier: Option<Box<CompileError>>,
        errors: impl IntoIterator<Item = Box<CompileError>, IntoIter: ExactSizeIterator>,
        ways: usize,
    ) {
        let mut errors = errors.into_iter();
        let fail_alike = errors.len() == ways;
        self.output.error = earlier.or(errors.find(|error| fail_alike || !error.is_type_error));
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
        condition: Value,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Flow<TypedValue> {
        if let Some(truth) = self.known_truth(condition) {
            return Ok(if truth { a } else { b }.clone());
        }
        let ty = self.types.join(&a.ty, &b.ty);
        if let (Type::Tuple(_), Type::Tuple(_), Type::Tuple(_)) = (&ty, &a.ty, &b.ty) {
            // Parts that are apart stay so, which lets each be a constant or have a range.
            let pairs = self.parts(a).into_iter().zip(self.parts(b));
            let parts =
                pairs.map(|(a, b)| self.select(condition, &a, &b)).collect::<Flow<Vec<_>>>()?;
            return self.tuple(&parts);
        }
        let (a, b) = (self.coerce(a, &ty)?, self.coerce(b, &ty)?);
        Ok(self.select_alike(condition, a.value, b.value, ty))
    }

    /// An `int` or a `bool` as an `int`.
    pub(super) fn as_int(&mut self, value: &TypedValue) -> Flow<Value> {
        let integer = self.split(value, &mut |this, value| match value.ty {
            Type::Int => Ok(value.clone()),
            Type::Bool | Type::Byte => Ok(this.unary(UnaryOp::ToInt, value.value, Type::Int)),
            _ if value.ty.is_instance() && this.has_method(&value.ty, "__index__") => {
                let index = this.call_method(value, "__index__", Vec::new(), "")?;
                this.as_int(&index).map(|it| TypedValue::of(Type::Int, it))
            }
            _ if this.builtin_name(&value.ty) == "slice" => {
                this.refuse(this.error("this may be an index or a slice"))
            }
            _ => this.type_error(format!("found {}, expected an int", this.name_of(&value.ty))),
        });
        integer.map(|integer| integer.value)
    }

    /// Any number as a `float`.
    pub(super) fn as_float(&mut self, value: &TypedValue) -> Flow<Value> {
        let float = self.split(value, &mut |this, value| match value.ty {
            Type::Float => Ok(value.clone()),
            Type::Int | Type::Bool => {
                this.as_int(value).map(|it| this.unary(UnaryOp::ToFloat, it, Type::Float))
            }
            _ if value.ty.is_instance() && this.has_method(&value.ty, "__float__") => {
                let float = this.call_method(value, "__float__", Vec::new(), "")?;
                this.as_float(&float).map(|it| TypedValue::of(Type::Float, it))
            }
            _ => this.type_error(format!("found {}, expected a number", this.name_of(&value.ty))),
        });
        float.map(|float| float.value)
    }

    /// A string or a character as a string.
    pub(super) fn as_str(&mut self, value: &TypedValue) -> Flow<Value> {
        let text = self.split(value, &mut |this, value| match value.ty.is_text() {
            true => this.coerce(value, &Type::Str),
            false => this.type_error(format!("found {}, expected a str", this.name_of(&value.ty))),
        });
        text.map(|text| text.value)
    }
}
