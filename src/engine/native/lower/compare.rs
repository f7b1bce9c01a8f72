//! Equality, order, identity and membership.

use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{BinaryOp, Condition, Op, Register};
use crate::engine::native::runtime::{NAN, RuntimeRelation as Order};
use crate::engine::native::shape::Container;
use crate::engine::native::types::{Marker, Type};
use crate::lang::ast::Relation;

/// Floats hold every integer up to this exactly.
const MAX_EXACT_FLOAT: i64 = 1 << 53;

fn mirrored(order: Order) -> Order {
    match order {
        Order::Equal => Order::Equal,
        Order::Less => Order::Greater,
        Order::AtMost => Order::AtLeast,
        Order::Greater => Order::Less,
        Order::AtLeast => Order::AtMost,
    }
}

/// Whether two values compare without a call that could fail.
fn are_simple(a: &Type, b: &Type) -> bool {
    let is_number = |ty: &Type| ty.variants().iter().all(Type::is_number);
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| are_simple(a, b))
        }
        _ => (is_number(a) && is_number(b)) || (*a == Type::Str && *b == Type::Str),
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn relation(
        &mut self,
        relation: Relation,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Flow<Register> {
        let holds = match relation {
            Relation::Less => self.relate(Order::Less, a, b),
            Relation::AtMost => self.relate(Order::AtMost, a, b),
            Relation::Greater => self.relate(Order::Greater, a, b),
            Relation::AtLeast => self.relate(Order::AtLeast, a, b),
            Relation::Equal | Relation::Unequal => self.relate(Order::Equal, a, b),
            Relation::In | Relation::NotIn => {
                self.split(b, &mut |this, b| this.contains(b, a)).map(|found| found.words[0])
            }
            Relation::Is | Relation::IsNot => self.is_identical(a, b),
        }?;
        let is_negated = matches!(relation, Relation::Unequal | Relation::NotIn | Relation::IsNot);
        Ok(if is_negated { self.builder().not(holds) } else { holds })
    }

    fn relate(&mut self, order: Order, a: &TypedValue, b: &TypedValue) -> Flow<Register> {
        let holds = self.split_both(a, b, &mut |this, a, b| {
            this.relate_variants(order, a, b).map(|holds| TypedValue::of(Type::Bool, holds))
        });
        holds.map(|holds| holds.words[0])
    }

    /// Equality as a collection tests it. Python would first ask whether both are one object.
    pub(super) fn are_same_item(&mut self, a: &TypedValue, b: &TypedValue) -> Flow<Register> {
        let holds = self.split_both(a, b, &mut |this, a, b| {
            if (&a.ty, &b.ty) == (&Type::Float, &Type::Float) {
                let [a, b] = [a, b].map(|each| {
                    this.builder().compare(Condition::FloatEqual, each.words[0], each.words[0])
                });
                let has_number = this.builder().binary(BinaryOp::Or, a, b);
                this.require(has_number, NAN)?;
            }
            this.relate_variants(Order::Equal, a, b).map(|holds| TypedValue::of(Type::Bool, holds))
        });
        holds.map(|holds| holds.words[0])
    }

    fn relate_variants(&mut self, order: Order, a: &TypedValue, b: &TypedValue) -> Flow<Register> {
        let is_set = |ty: &Type| matches!(ty.container(), Some(Container::Set | Container::Keys));
        let is_table = |ty: &Type| ty.container().is_some_and(|container| !container.is_array());
        let is_alike = a.ty.is_same_variant(&b.ty);
        match (&a.ty, &b.ty) {
            _ if a.ty.is_integer() && b.ty.is_integer() => {
                Ok(self.relate_words(order, a.words[0], b.words[0], false))
            }
            (Type::Float, Type::Float) => {
                Ok(self.relate_words(order, a.words[0], b.words[0], true))
            }
            (_, Type::Float) if a.ty.is_integer() => self.relate_mixed(order, a, b),
            (Type::Float, _) if b.ty.is_integer() => self.relate_mixed(mirrored(order), b, a),
            (Type::Str, Type::Str) => self.relate_texts(order, a, b),
            (Type::Tuple(_), Type::Tuple(_)) if are_simple(&a.ty, &b.ty) => {
                self.relate_tuples(order, a, b)
            }
            _ if order != Order::Equal && is_set(&a.ty) && is_set(&b.ty) => {
                let (part, whole) =
                    if matches!(order, Order::Less | Order::AtMost) { (a, b) } else { (b, a) };
                let is_proper = self.boolean(matches!(order, Order::Less | Order::Greater));
                self.call_library("sets", "is_subset", vec![part.clone(), whole.clone(), is_proper])
                    .map(|holds| holds.words[0])
            }
            _ if (is_alike && a.ty.container().is_some() && !is_table(&a.ty))
                || (order == Order::Equal && is_table(&a.ty) && is_table(&b.ty)) =>
            {
                let order = self.integer(order as i64);
                self.native("relate", &[a.clone(), b.clone(), order]).map(|holds| holds.words[0])
            }
            _ if order != Order::Equal => {
                self.type_error(format!("{} and {} have no order", a.ty.name(), b.ty.name()))
            }
            (
                Type::Range
                | Type::Function(..)
                | Type::Generator(..)
                | Type::Marker(Marker::Match),
                _,
            ) if is_alike => self.refuse(
                self.error(format!("comparing one {} with another is not supported", a.ty.name())),
            ),
            _ => Ok(self.builder().integer(is_alike)),
        }
    }

    fn relate_words(
        &mut self,
        order: Order,
        a: Register,
        b: Register,
        are_floats: bool,
    ) -> Register {
        let [equal, less, at_most] = match are_floats {
            true => [Condition::FloatEqual, Condition::FloatLess, Condition::FloatAtMost],
            false => [Condition::Equal, Condition::Less, Condition::AtMost],
        };
        match order {
            Order::Equal => self.builder().compare(equal, a, b),
            Order::Less => self.builder().compare(less, a, b),
            Order::AtMost => self.builder().compare(at_most, a, b),
            Order::Greater | Order::AtLeast => self.relate_words(mirrored(order), b, a, are_floats),
        }
    }

    /// `usual` if `is_usual` holds, and else `rare`, which is kept out of the way.
    pub(super) fn mostly(
        &mut self,
        is_usual: Register,
        usual: impl FnOnce(&mut Self) -> Flow<TypedValue>,
        rare: impl FnOnce(&mut Self) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        let (elsewhere, end) = (self.label(), self.label());
        let outcome = self.leave_unless(is_usual, true, elsewhere).and_then(|()| usual(self));
        self.finish_at(end, outcome);
        if self.land(elsewhere).is_ok() {
            if self.builder().known(is_usual).is_none() {
                self.builder().mark_cold();
            }
            let outcome = rare(self);
            self.finish_at(end, outcome);
        }
        self.land(end)
    }

    /// Whether `integer` is the same as a float.
    pub(super) fn is_exact_as_float(&mut self, integer: Register) -> Register {
        let raised = self.builder().binary_with(BinaryOp::Add, integer, MAX_EXACT_FLOAT);
        self.builder().compare_with(Condition::Below, raised, 2 * MAX_EXACT_FLOAT)
    }

    fn relate_mixed(
        &mut self,
        order: Order,
        integer: &TypedValue,
        float: &TypedValue,
    ) -> Flow<Register> {
        let is_exact = self.is_exact_as_float(integer.words[0]);
        let as_floats = |this: &mut Self| {
            let converted = this.float_word(integer)?;
            Ok(TypedValue::of(
                Type::Bool,
                this.relate_words(order, converted, float.words[0], true),
            ))
        };
        let exactly = |this: &mut Self| {
            let order = this.integer(order as i64);
            this.native("relate_mixed", &[integer.clone(), float.clone(), order])
        };
        self.mostly(is_exact, as_floats, exactly).map(|holds| holds.words[0])
    }

    /// Every string has a byte at its address, even an empty one.
    pub(super) fn first_byte(&mut self, text: &TypedValue) -> Register {
        match self.known_text(text) {
            Some(known) => self.builder().integer(known.bytes().next().unwrap_or(0)),
            None => self.builder().compute(Op::LoadByte(text.words[0])),
        }
    }

    fn relate_texts(&mut self, order: Order, a: &TypedValue, b: &TypedValue) -> Flow<Register> {
        if let (Some(a), Some(b)) = (self.known_text(a), self.known_text(b)) {
            return Ok(self.builder().integer(order.holds(a.cmp(&b))));
        }
        let are_characters =
            [a, b].map(|text| self.builder().compare_with(Condition::Equal, text.words[1], 1));
        let has_character = are_characters
            .iter()
            .any(|&is_character| self.builder().known(is_character) == Some(1));
        let are_characters =
            self.builder().binary(BinaryOp::And, are_characters[0], are_characters[1]);
        let [this_byte, that_byte] = [a, b].map(|text| self.first_byte(text));
        let by_bytes = self.relate_words(order, this_byte, that_byte, false);
        if order == Order::Equal && has_character {
            return Ok(self.builder().binary(BinaryOp::And, are_characters, by_bytes));
        }
        let in_full = |this: &mut Self| {
            let order = this.integer(order as i64);
            this.native("relate_texts", &[a.clone(), b.clone(), order])
        };
        self.mostly(are_characters, |_| Ok(TypedValue::of(Type::Bool, by_bytes)), in_full)
            .map(|holds| holds.words[0])
    }

    /// The first items that differ decide.
    fn relate_tuples(&mut self, order: Order, a: &TypedValue, b: &TypedValue) -> Flow<Register> {
        let mut holds = self.builder().integer(order.holds(std::cmp::Ordering::Equal));
        for (a, b) in a.parts().iter().zip(&b.parts()).rev() {
            let are_same = self.are_same_item(a, b)?;
            holds = match order {
                Order::Equal => self.builder().binary(BinaryOp::And, are_same, holds),
                _ => {
                    let decided = self.relate(order, a, b)?;
                    self.builder().select(are_same, holds, decided)
                }
            };
        }
        Ok(holds)
    }

    fn is_identical(&mut self, a: &TypedValue, b: &TypedValue) -> Flow<Register> {
        if matches!(b.ty, Type::None | Type::Marker(_)) {
            return Ok(self.is_variant(a, |variant| *variant == b.ty));
        }
        let holds = self.split_both(a, b, &mut |this, a, b| match a.ty {
            _ if !a.ty.is_same_variant(&b.ty) => Ok(this.boolean(false)),
            Type::None | Type::Marker(_) => Ok(this.boolean(true)),
            Type::Function(..) if this.library_name(a).is_some() => Ok(this.boolean(true)),
            Type::Bool
            | Type::Container(
                Container::List
                | Container::Deque
                | Container::Set
                | Container::Dict
                | Container::Counter
                | Container::DefaultDict,
                _,
            ) => Ok(TypedValue::of(
                Type::Bool,
                this.builder().compare(Condition::Equal, a.words[0], b.words[0]),
            )),
            _ => this.refuse(
                this.error(format!("Python leaves open whether one {} `is` another", a.ty.name()))
                    .hint("write `==` or `!=`"),
            ),
        });
        holds.map(|holds| holds.words[0])
    }

    fn contains(&mut self, container: &TypedValue, item: &TypedValue) -> Flow<TypedValue> {
        match (&container.ty, self.known_text(container)) {
            (Type::Tuple(_), _) => {
                let mut found = self.builder().integer(0);
                for candidate in container.parts() {
                    let is_it = self.are_same_item(item, &candidate)?;
                    found = self.builder().binary(BinaryOp::Or, found, is_it);
                }
                Ok(TypedValue::of(Type::Bool, found))
            }
            (_, Some(alphabet)) if item.ty == Type::Str => {
                let is_character = self.builder().compare_with(Condition::Equal, item.words[1], 1);
                let search = |this: &mut Self| {
                    this.native("contains_text", &[container.clone(), item.clone()])
                };
                self.mostly(is_character, |this| Ok(this.look_up(&alphabet, item)), search)
            }
            (Type::Generator(..), _) => {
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

    /// Whether `character`, a string of one byte, is in `alphabet`.
    fn look_up(&mut self, alphabet: &str, character: &TypedValue) -> TypedValue {
        let table: String = (0..=u8::MAX)
            .map(|byte| char::from(u8::from(alphabet.as_bytes().contains(&byte))))
            .collect();
        let (table, byte) = (self.text(&table), self.first_byte(character));
        let address = self.builder().binary(BinaryOp::Add, table.words[0], byte);
        TypedValue::of(Type::Bool, self.builder().compute(Op::LoadByte(address)))
    }
}
