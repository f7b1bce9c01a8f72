//! The intrinsics of dicts and sets.

use super::intrinsic::{Intrinsic, Need};
use super::lattice::Slot;
use super::types::Type;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Cause, Condition, ErrorClass, ObjectKind, Op, StructKind, Value};
use crate::engine::native::runtime::natives;
use crate::lang::CompileError;

const CHANGED: &str = "the collection has changed";
/// A field without words, of the tables whose keys the library hashes and compares.
pub(super) const HASHED: &str = ".hashed";

impl Lowerer<'_> {
    /// Whether that is so for `table`, given that it meets such a `key`.
    pub(super) fn is_hashed_by_library(&mut self, table: &TypedValue, key: &Type) -> bool {
        let Type::Object(_, aliases) = table.ty else { return false };
        if self.needs_library(key, Need::Equality) {
            self.types.store(aliases, Slot::Field(HASHED), &Type::None);
        }
        self.types.field_index(aliases, HASHED).is_some()
    }

    pub(super) fn intrinsic_of_table(
        &mut self,
        intrinsic: Intrinsic,
        table: &TypedValue,
        rest: &[TypedValue],
        texts: &[String],
    ) -> Flow<TypedValue> {
        let aliases = self.aliases_of(table)?;
        let is_ordered_set =
            table.ty.kind() == Some(ObjectKind::Set) && self.types.is_ordered_set(aliases);
        let has_word_keys = |key: &Type, pair: &Type| {
            matches!(key, Type::Int | Type::Char)
                && pair.parts().first() == Some(key)
                && !is_ordered_set
        };
        // The functions that find and put a key, given its type and that of the table's items.
        let natives_for = |key: &Type, pair: &Type| match key {
            _ if is_ordered_set || pair.parts().first() != Some(key) => {
                [&natives::find, &natives::put]
            }
            Type::Int | Type::Char => [&natives::find_word, &natives::put_word],
            Type::Str => [&natives::find_string, &natives::put_string],
            Type::Tuple(parts)
                if parts.iter().all(|it| matches!(it, Type::Int | Type::Char | Type::Bool)) =>
            {
                [&natives::find_tuple, &natives::put_tuple]
            }
            _ => [&natives::find, &natives::put],
        };
        Ok(match (intrinsic, rest) {
            (Intrinsic::View, [_]) => {
                let kind = [("keys", StructKind::Keys), ("values", StructKind::Values)]
                    .into_iter()
                    .find(|(name, _)| *name == texts[0]);
                self.compose(std::slice::from_ref(table), |parts| {
                    Type::View(kind.map_or(StructKind::Items, |(_, kind)| kind), parts)
                })?
            }
            (Intrinsic::IsHashed, [key]) => {
                let is_hashed = self.is_hashed_by_library(table, &key.ty);
                self.boolean(is_hashed)
            }
            (Intrinsic::EntryCount, []) => self.emit(Op::EntryCount, &[table.value], Type::Int),
            (Intrinsic::IsLive, [position]) => self
                .as_int(position)
                .map(|at| self.emit(Op::IsLive, &[table.value, at], Type::Bool))?,
            (Intrinsic::Entry, [position]) => {
                let position = self.as_int(position)?;
                self.take_item(
                    Op::Entry,
                    table,
                    Some(position),
                    (ErrorClass::RuntimeError, CHANGED),
                )?
            }
            (Intrinsic::SetValue, [position, pair]) => {
                let (position, pair) = (self.as_int(position)?, self.item_for(table, pair)?);
                self.set_value(table, position, &pair)
            }
            (Intrinsic::Find, [key]) if has_word_keys(&key.ty, &self.types.item(aliases)) => {
                let search = |this: &mut Self| {
                    this.native(&natives::find_word, &[table.clone(), key.clone()])
                };
                self.after_glance(table, key, -1, |_, position| Ok(position), search)?
            }
            (Intrinsic::Find, [key]) => {
                let [find, _] = natives_for(&key.ty, &self.types.item(aliases));
                self.native(find, &[table.clone(), key.clone()])?
            }
            (Intrinsic::Put, [pair, overwrites]) => {
                let pair = self.item_for(table, pair)?;
                let (key, arguments) =
                    (self.part(&pair, 0), [table.clone(), pair.clone(), overwrites.clone()]);
                match self
                    .known_truth(overwrites.value)
                    .filter(|_| has_word_keys(&key.ty, &pair.ty))
                {
                    Some(overwrites) => {
                        let update = |this: &mut Self, position: TypedValue| {
                            if overwrites {
                                this.set_value(table, position.value, &pair);
                            }
                            Ok(position)
                        };
                        self.after_glance(table, &key, 0, update, |this| {
                            this.native(&natives::put_word, &arguments)
                        })?
                    }
                    None => self.native(natives_for(&key.ty, &pair.ty)[1], &arguments)?,
                }
            }
            _ => return self.misused(intrinsic),
        })
    }

    /// `pair` is an item of `table`.
    fn set_value(&mut self, table: &TypedValue, position: Value, pair: &TypedValue) -> TypedValue {
        let operands = [table.value, position, self.part(pair, 1).value];
        let cause = Cause::Error(ErrorClass::RuntimeError, CHANGED.into());
        self.checked(Op::SetValue, &operands, Type::None, cause)
    }

    /// What `known` makes of a glance at `key` that gives at least `least`, and else `search`.
    fn after_glance(
        &mut self,
        table: &TypedValue,
        key: &TypedValue,
        least: i64,
        known: impl FnOnce(&mut Self, TypedValue) -> Flow<TypedValue>,
        search: impl FnOnce(&mut Self) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        let word = if key.ty == Type::Char { self.lone_code(key) } else { key.value };
        let position = self.emit(Op::DirectLookup, &[table.value, word], Type::Int);
        let is_unknown = self.compare_with(Condition::Less, position.value, least);
        self.either(is_unknown, search, |this| known(this, position))
    }

    pub(super) fn refuse_unhashable(&mut self, key: &Type) -> Flow<()> {
        match key {
            Type::Tuple(parts) => parts.iter().try_for_each(|part| self.refuse_unhashable(part)),
            &Type::Object(kind, _)
                if kind.is_table() || matches!(kind, ObjectKind::List | ObjectKind::Deque) =>
            {
                let message = format!("a {} cannot be a key or an item of a set", kind.name());
                self.refuse(
                    CompileError::wrong_type(self.at.span, message)
                        .hint("convert it with `tuple(...)`"),
                )
            }
            _ => Ok(()),
        }
    }
}
