//! Equality, order, identity and membership.

use super::intrinsic::Need;
use super::types::{Shape, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{
    BinaryOp, Condition, ErrorClass, ObjectKind, StructKind, UnaryOp, Value,
};
use crate::engine::native::runtime::{Comparison, NAN, natives};
use crate::lang::CompileError;
use crate::lang::ast::Relation;

/// Whether two values compare without a call that could fail.
fn are_simple(a: &Type, b: &Type) -> bool {
    let is_number = |ty: &Type| ty.variants().iter().all(Type::is_number);
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| are_simple(a, b))
        }
        _ => (is_number(a) && is_number(b)) || (a.is_text() && b.is_text()),
    }
}

/// As in the names of methods, and in `operator`.
fn name_of(order: Comparison) -> &'static str {
    ["eq", "lt", "le", "gt", "ge"][order as usize]
}

fn as_truth(value: Value) -> TypedValue {
    TypedValue::of(Type::Bool, value)
}

impl<'a> Lowerer<'a> {
    pub(super) fn relation(
        &mut self,
        relation: Relation,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Flow<Value> {
        let holds = match relation {
            Relation::Less => self.relate(Comparison::Less, a, b),
            Relation::AtMost => self.relate(Comparison::AtMost, a, b),
            Relation::Greater => self.relate(Comparison::Greater, a, b),
            Relation::AtLeast => self.relate(Comparison::AtLeast, a, b),
            Relation::Unequal
                if [a, b].iter().any(|it| {
                    it.ty
                        .variants()
                        .iter()
                        .any(|ty| ty.is_instance() && self.has_method(ty, "__ne__"))
                }) =>
            {
                let differ =
                    self.call_library("comparing", "differ", vec![a.clone(), b.clone()])?;
                return self.truth_of_method(&differ);
            }
            Relation::Equal | Relation::Unequal => self.relate(Comparison::Equal, a, b),
            Relation::In | Relation::NotIn => {
                // Python too makes a `bool` of what a search compares.
                let coerced = self.output.coerced_comparisons;
                let found = self.split(b, &mut |this, b| this.contains(b, a));
                self.output.coerced_comparisons = coerced;
                self.truth(&found?)
            }
            Relation::Is | Relation::IsNot => self.is_identical(a, b),
        }?;
        let is_negated = matches!(relation, Relation::Unequal | Relation::NotIn | Relation::IsNot);
        Ok(if is_negated { self.not(holds) } else { holds })
    }

    fn relate(&mut self, order: Comparison, a: &TypedValue, b: &TypedValue) -> Flow<Value> {
        let holds = self.shared_operation(name_of(order), a, b).unwrap_or_else(|| {
            self.split_both(a, b, &mut |this, a, b| this.relate_variants(order, a, b).map(as_truth))
        });
        holds.map(|holds| holds.value)
    }

    /// Equality as a collection tests it. Python would first ask whether both are one object.
    pub(super) fn are_same_item(&mut self, a: &TypedValue, b: &TypedValue) -> Flow<Value> {
        if [a, b].iter().all(|each| each.ty.variants().contains(&Type::Float)) {
            let [this, that] = [self.is_nan(a)?, self.is_nan(b)?];
            let both = self.logical(BinaryOp::And, this, that);
            let has_number = self.not(both);
            self.require(has_number, ErrorClass::Unsupported, NAN)?;
        }
        let is_object = |ty: &Type| matches!(ty, Type::Object(ObjectKind::Instance(_), _));
        if !a.ty.variants().iter().any(is_object) {
            return self.relate(Comparison::Equal, a, b);
        }
        let are_same = self.split_both(a, b, &mut |this, a, b| {
            let are_one =
                if is_object(&a.ty) { this.is_identical(a, b)? } else { this.boolean(false).value };
            this.either(
                are_one,
                |this| Ok(this.boolean(true)),
                |this| this.relate(Comparison::Equal, a, b).map(as_truth),
            )
        });
        are_same.map(|it| it.value)
    }

    /// Where one of the two is an instance.
    fn relate_by_method(
        &mut self,
        order: Comparison,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Flow<Value> {
        let [own, mirrored] = [order, order.mirrored()].map(|it| format!("__{}__", name_of(it)));
        let mut methods = [(a, &*own, b), (b, &*mirrored, a)];
        if self.is_of_subclass(&b.ty, &a.ty) {
            methods.reverse();
        }
        let holds = self.first_implemented(&methods, &mut |this| match order {
            Comparison::Equal if a.ty.is_same_variant(&b.ty) => {
                this.is_identical(a, b).map(as_truth)
            }
            Comparison::Equal => Ok(this.boolean(false)),
            _ => this.fail(
                ErrorClass::TypeError,
                order.complaint(&this.name_of(&a.ty), &this.name_of(&b.ty)),
            ),
        })?;
        self.truth_of_method(&holds)
    }

    fn truth_of_method(&mut self, result: &TypedValue) -> Flow<Value> {
        self.output.coerced_comparisons += usize::from(result.ty != Type::Bool);
        self.truth(result)
    }

    fn is_nan(&mut self, value: &TypedValue) -> Flow<Value> {
        let is_number = self.split(value, &mut |this, it| match it.ty {
            Type::Float => Ok(as_truth(this.compare(Condition::Equal, it.value, it.value))),
            _ => Ok(this.boolean(true)),
        })?;
        Ok(self.not(is_number.value))
    }

    fn relate_variants(
        &mut self,
        order: Comparison,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Flow<Value> {
        let is_set = |ty: &Type| {
            matches!(ty, Type::Object(ObjectKind::Set, _) | Type::View(StructKind::Keys, _))
        };
        let is_table = |ty: &Type| ty.is_table() || matches!(ty, Type::View(..));
        let is_alike = a.ty.is_same_variant(&b.ty);
        match (&a.ty, &b.ty) {
            (Type::Float, Type::Float) | (Type::Char, Type::Char) | (Type::Bool, Type::Bool) => {
                Ok(self.relate_alike(order, a.value, b.value))
            }
            _ if a.ty.is_integer() && b.ty.is_integer() => {
                let (a, b) = (self.as_int(a)?, self.as_int(b)?);
                Ok(self.relate_alike(order, a, b))
            }
            (_, Type::Float) if a.ty.is_integer() => self.relate_mixed(order, a, b),
            (Type::Float, _) if b.ty.is_integer() => self.relate_mixed(order.mirrored(), b, a),
            _ if a.ty.is_text() && b.ty.is_text() => self.relate_texts(order, a, b),
            _ if a.ty.is_instance() || b.ty.is_instance() => self.relate_by_method(order, a, b),
            (Type::Tuple(_), Type::Tuple(_)) if are_simple(&a.ty, &b.ty) => {
                self.relate_tuples(order, a, b)
            }
            _ if order != Comparison::Equal && is_set(&a.ty) && is_set(&b.ty) => {
                let (part, whole) = if matches!(order, Comparison::Less | Comparison::AtMost) {
                    (a, b)
                } else {
                    (b, a)
                };
                let is_proper =
                    self.boolean(matches!(order, Comparison::Less | Comparison::Greater));
                self.call_library("sets", "is_subset", vec![part.clone(), whole.clone(), is_proper])
                    .map(|holds| holds.value)
            }
            (Type::Object(ObjectKind::Counter, _), _) if is_alike && order != Comparison::Equal => {
                let relation = self.library_member("operator", name_of(order))?;
                self.call_library(
                    "comparing",
                    "relate_counters",
                    vec![a.clone(), b.clone(), relation],
                )
                .and_then(|it| self.truth(&it))
            }
            _ if is_alike && a.ty.kind().is_some_and(ObjectKind::is_array)
                || order == Comparison::Equal && is_table(&a.ty) && is_table(&b.ty) =>
            {
                let need = if order == Comparison::Equal { Need::Equality } else { Need::Order };
                if self.needs_library(&a.ty, need) || self.needs_library(&b.ty, need) {
                    let relation = self.library_member("operator", name_of(order))?;
                    let holds = self.call_library(
                        "comparing",
                        "relate",
                        vec![a.clone(), b.clone(), relation],
                    )?;
                    return self.truth(&holds);
                }
                let order = self.integer(order as i64);
                self.native(&natives::relate, &[a.clone(), b.clone(), order])
                    .map(|holds| holds.value)
            }
            _ if order != Comparison::Equal => {
                let complaint =
                    format!("{} and {} have no order", self.name_of(&a.ty), self.name_of(&b.ty));
                let error = CompileError::wrong_type(self.at.span, complaint);
                if is_table(&a.ty) && is_table(&b.ty) {
                    self.refuse(error)
                } else {
                    self.raise_or_refuse(ErrorClass::TypeError, error)
                }
            }
            (Type::Range, Type::Range) => self
                .call_library("comparing", "are_equal_ranges", vec![a.clone(), b.clone()])
                .and_then(|it| self.truth(&it)),
            (Type::Struct(Shape::Keywords(_), _), _) | (_, Type::Struct(Shape::Keywords(_), _)) => {
                self.refuse(self.error("comparing `**keywords` is not supported"))
            }
            _ if is_alike && a.ty.has_words() => self.is_identical(a, b),
            _ => Ok(self.boolean(is_alike).value),
        }
    }

    /// For two values of one type that the code can compare.
    fn relate_alike(&mut self, order: Comparison, a: Value, b: Value) -> Value {
        match order {
            Comparison::Equal => self.compare(Condition::Equal, a, b),
            Comparison::Less => self.compare(Condition::Less, a, b),
            Comparison::AtMost => self.compare(Condition::AtMost, a, b),
            Comparison::Greater | Comparison::AtLeast => self.relate_alike(order.mirrored(), b, a),
        }
    }

    fn relate_mixed(
        &mut self,
        order: Comparison,
        integer: &TypedValue,
        float: &TypedValue,
    ) -> Flow<Value> {
        let is_exact = self.as_int(integer).map(|value| self.is_exact_as_float(value))?;
        let as_floats = |this: &mut Self| {
            this.as_float(integer).map(|it| as_truth(this.relate_alike(order, it, float.value)))
        };
        let exactly = |this: &mut Self| {
            let order = this.integer(order as i64);
            this.native(&natives::relate_mixed, &[integer.clone(), float.clone(), order])
        };
        self.likely_branch(is_exact, as_floats, exactly).map(|holds| holds.value)
    }

    /// The code of a character or of a string of one, and else -1.
    pub(super) fn lone_code(&mut self, text: &TypedValue) -> Value {
        match self.known_text(text) {
            Some(known) => self.integer(
                known
                    .chars()
                    .next()
                    .filter(|only| only.len_utf8() == known.len())
                    .map_or(-1, |it| u32::from(it).into()),
            ),
            None => self.unary(
                if text.ty == Type::Char { UnaryOp::ToInt } else { UnaryOp::LoneCode },
                text.value,
                Type::Int,
            ),
        }
        .value
    }

    fn relate_texts(&mut self, order: Comparison, a: &TypedValue, b: &TypedValue) -> Flow<Value> {
        if let (Some(a), Some(b)) = (self.known_text(a), self.known_text(b)) {
            return Ok(self.boolean(order.holds(a.cmp(&b))).value);
        }
        let in_full = |this: &mut Self| {
            let order = this.integer(order as i64);
            this.native(&natives::relate_texts, &[a.clone(), b.clone(), order])
        };
        if a.ty == Type::Char || b.ty == Type::Char {
            let (codes, zero) = ([a, b].map(|text| self.lone_code(text)), self.integer(0).value);
            let by_codes = self.relate_alike(order, codes[0], codes[1]);
            if order == Comparison::Equal {
                return Ok(by_codes);
            }
            let are_characters =
                self.compare(Condition::AtMost, zero, codes[usize::from(a.ty == Type::Char)]);
            return self
                .likely_branch(are_characters, |_| Ok(as_truth(by_codes)), in_full)
                .map(|holds| holds.value);
        } else if order != Comparison::Equal {
            return in_full(self).map(|holds| holds.value);
        }
        let lengths = [self.length(a)?, self.length(b)?];
        let are_as_long = self.compare(Condition::Equal, lengths[0], lengths[1]);
        self.either(are_as_long, in_full, |this| Ok(this.boolean(false))).map(|holds| holds.value)
    }

    /// The first items that differ decide.
    fn relate_tuples(&mut self, order: Comparison, a: &TypedValue, b: &TypedValue) -> Flow<Value> {
        let mut holds = self.boolean(order.holds(std::cmp::Ordering::Equal)).value;
        for (a, b) in self.parts(a).iter().zip(&self.parts(b)).rev() {
            let are_same = self.are_same_item(a, b)?;
            holds = match order {
                Comparison::Equal => self.logical(BinaryOp::And, are_same, holds),
                _ => self
                    .relate(order, a, b)
                    .map(|decided| self.select_alike(are_same, holds, decided, Type::Bool).value)?,
            };
        }
        Ok(holds)
    }

    fn is_identical(&mut self, a: &TypedValue, b: &TypedValue) -> Flow<Value> {
        if matches!(b.ty, Type::None | Type::Marker(_)) {
            return Ok(self.is_variant(a, |variant| *variant == b.ty));
        }
        let holds = self.split_both(a, b, &mut |this, a, b| match a.ty {
            _ if !a.ty.is_same_variant(&b.ty) => Ok(this.boolean(false)),
            Type::None | Type::Marker(_) => Ok(this.boolean(true)),
            Type::Function(id, _) if this.is_defined_once(id) && !a.ty.has_words() => {
                Ok(this.boolean(true))
            }
            Type::Struct(Shape::Value(_), ref parts) if parts.is_empty() => Ok(this.boolean(true)),
            // Objects of two alias sets are never one.
            Type::Object(kind, _)
                if kind != ObjectKind::Tuple && !this.types.are_same(&a.ty, &b.ty) =>
            {
                Ok(this.boolean(false))
            }
            Type::Object(kind, _) if kind != ObjectKind::Tuple => {
                Ok(as_truth(this.compare(Condition::Equal, a.value, b.value)))
            }
            Type::Bool => Ok(as_truth(this.compare(Condition::Equal, a.value, b.value))),
            Type::Function(..) | Type::Generator(..) | Type::Struct(..) => {
                let error = this.error(format!(
                    "comparing one {} with another is not supported",
                    this.name_of(&a.ty)
                ));
                this.refuse(error)
            }
            _ => {
                let error = this.error(format!(
                    "Python leaves open whether one {} `is` another",
                    this.name_of(&a.ty)
                ));
                this.refuse(error.hint("write `==` or `!=`"))
            }
        });
        holds.map(|holds| holds.value)
    }

    fn contains(&mut self, container: &TypedValue, item: &TypedValue) -> Flow<TypedValue> {
        match (&container.ty, self.known_text(container)) {
            (Type::Tuple(_), _)
                if [item, container]
                    .iter()
                    .all(|it| !self.needs_library(&it.ty, Need::Equality)) =>
            {
                let mut found = self.boolean(false).value;
                for candidate in self.parts(container) {
                    found = self
                        .are_same_item(item, &candidate)
                        .map(|is_it| self.logical(BinaryOp::Or, found, is_it))?;
                }
                Ok(as_truth(found))
            }
            (_, Some(alphabet)) if item.ty.is_text() && alphabet.is_ascii() => {
                let (code, zero) = (self.lone_code(item), self.integer(0).value);
                let is_character = if item.ty == Type::Char {
                    self.boolean(true).value
                } else {
                    self.compare(Condition::AtMost, zero, code)
                };
                let search = |this: &mut Self| {
                    this.native(&natives::contains_text, &[container.clone(), item.clone()])
                };
                self.likely_branch(is_character, |this| this.look_up(&alphabet, code), search)
            }
            (ty, _)
                if matches!(ty, Type::Generator(..))
                    || ty.is_instance() && !self.has_method(ty, "__contains__") =>
            {
                self.call_library("sequences", "contains", vec![container.clone(), item.clone()])
            }
            _ => self.call_method(
                container,
                "__contains__",
                vec![item.clone()],
                "cannot be searched with `in`",
            ),
        }
    }

    /// Whether the character of that `code` is in an ASCII `alphabet`.
    fn look_up(&mut self, alphabet: &str, code: Value) -> Flow<TypedValue> {
        let table: String = (0..=0x80)
            .map(|byte| char::from(u8::from(alphabet.as_bytes().contains(&byte))))
            .collect();
        let (table, beyond) = (self.string_constant(&table), self.integer(0x80).value);
        let is_ascii = self.compare(Condition::Less, code, beyond);
        let index = self.select_alike(is_ascii, code, beyond, Type::Int).value;
        let (entry, member) = (self.item_at(&table, index)?, self.text("\u{1}"));
        Ok(as_truth(self.compare(Condition::Equal, entry.value, member.value)))
    }
}
