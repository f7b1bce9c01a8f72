//! Assigning to targets, updating and deleting them.

use super::types::{Marker, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, ErrorClass};
use crate::lang::CompileError;
use crate::lang::ast::{Expression, Operator, Target};
use crate::wording::counted;

impl<'a> Lowerer<'a> {
    pub(super) fn bind(&mut self, target: &'a Target, value: &TypedValue) -> Flow<()> {
        self.within(target, target.span(), |this| match target {
            Target::Name(name) => this.assign_name(name, value),
            Target::Starred(inner) => this.bind(inner, value),
            Target::Item(parts, _) => {
                let (container, subscript) =
                    (this.expression(&parts[0])?, this.subscript(&parts[1])?);
                this.set_item(&container, &subscript, value)
            }
            Target::Attribute(owner, name) => {
                this.expression(owner).and_then(|owner| this.set_attribute(&owner, name, value))
            }
            Target::Unpack(targets, _) => {
                let starred =
                    targets.iter().position(|target| matches!(target, Target::Starred(_)));
                let items = this.unpack(value, targets.len(), starred)?;
                targets.iter().zip(&items).try_for_each(|(target, item)| this.bind(target, item))
            }
        })
    }

    /// The `count` items of `value`. The one at `starred` is a list of all that are left over.
    pub(super) fn unpack(
        &mut self,
        value: &TypedValue,
        count: usize,
        starred: Option<usize>,
    ) -> Flow<Vec<TypedValue>> {
        let unpacked = self.split(value, &mut |this, value| {
            let (value, int) =
                (&this.as_plain_tuple(value), this.library_member("builtins", "int")?);
            if let (&Type::Object(_, aliases), None) = (&value.ty, starred) {
                this.types.note_length(aliases, count);
            }
            let items = match &value.ty {
                Type::Tuple(parts) if starred.is_none() && parts.len() == count => {
                    return Ok(value.clone());
                }
                Type::Tuple(parts) if starred.is_none() && !this.is_script => {
                    let message = format!(
                        "found {} to unpack, expected {count}",
                        counted(parts.len(), "value")
                    );
                    return this.raise_or_refuse(
                        ErrorClass::ValueError,
                        CompileError::wrong_type(this.at.span, message),
                    );
                }
                Type::Tuple(_) | Type::Str | Type::Char => value.clone(),
                _ if value.ty.is_array() => value.clone(),
                _ if starred.is_some() => this.call_builtin("list", vec![value.clone()])?,
                ty if this.is_mapped(ty, &int.ty) => return this.unpack_mapped(value, count),
                _ => {
                    let (source, count) = (this.source_of(value)?, this.integer(count as i64));
                    this.call_library("sequences", "up_to_one_more", vec![source, count])?
                }
            };
            this.require_length(&items, count, starred.is_some())?;
            let items = this.items_of_sequence(&items, count, starred)?;
            Ok(this.pack(
                items.iter().map(|it| it.value).collect(),
                Type::Tuple(items.into_iter().map(|it| it.ty).collect()),
            ))
        })?;
        Ok(self.parts(&unpacked))
    }

    /// A tuple of the `count` items of a `map` over a list, which need no list of their own.
    fn unpack_mapped(&mut self, mapped: &TypedValue, count: usize) -> Flow<TypedValue> {
        let (function, list, wanted) =
            (self.part(mapped, 1), self.part(mapped, 2), self.integer(count as i64));
        let len = self.length(&list)?;
        let fits = self.compare(Condition::Equal, wanted.value, len);
        let convert = |this: &mut Self| {
            let item = |index| {
                let index = this.integer(index as i64).value;
                let item = this.item_at(&list, index)?;
                this.call_value(&function, vec![item].into())
            };
            let items = (0..count).map(item).collect::<Flow<Vec<_>>>()?;
            Ok(this.pack(
                items.iter().map(|it| it.value).collect(),
                Type::Tuple(items.into_iter().map(|it| it.ty).collect()),
            ))
        };
        let complain = |this: &mut Self| {
            this.call_library(
                "sequences",
                "fail_to_unpack_items",
                vec![mapped.clone(), wanted.clone()],
            )
        };
        self.likely_branch(fits, convert, complain)
    }

    /// For so many targets.
    fn require_length(&mut self, sequence: &TypedValue, count: usize, has_star: bool) -> Flow<()> {
        let (len, single) =
            (self.length(sequence)?, self.integer((count - usize::from(has_star)) as i64));
        let fits = self.compare(
            if has_star { Condition::AtMost } else { Condition::Equal },
            single.value,
            len,
        );
        let complain = |this: &mut Self| {
            let arguments = vec![TypedValue::of(Type::Int, len), single, this.boolean(has_star)];
            this.call_library("sequences", "fail_to_unpack", arguments)
        };
        self.likely_branch(fits, |_| Ok(TypedValue::NONE), complain).map(drop)
    }

    /// As [`unpack`](Self::unpack), for a `sequence` of the right length.
    pub(super) fn items_of_sequence(
        &mut self,
        sequence: &TypedValue,
        count: usize,
        starred: Option<usize>,
    ) -> Flow<Vec<TypedValue>> {
        let single = count - usize::from(starred.is_some());
        let item = |position: usize| match starred {
            Some(starred) if position == starred => {
                let [before, after] =
                    [position, single - position].map(|items| self.integer(items as i64));
                self.call_library("sequences", "middle", vec![sequence.clone(), before, after])
            }
            _ => {
                let from_end = starred.is_some_and(|starred| position > starred);
                let index =
                    self.integer(position as i64 - if from_end { count as i64 } else { 0 }).value;
                self.item_at(sequence, index)
            }
        };
        (0..count).map(item).collect()
    }

    pub(super) fn update(
        &mut self,
        target: &'a Target,
        operator: Operator,
        operand: &'a Expression,
    ) -> Flow<()> {
        self.point_to(target.span().to(operand.span));
        match target {
            Target::Name(name) => {
                let (old, operand) = (self.read(&name.text)?, self.expression(operand)?);
                let new = self.operate(operator, &old, &operand, true)?;
                self.assign_name(name, &new)
            }
            Target::Item(parts, _) => {
                let (container, subscript) =
                    (self.expression(&parts[0])?, self.subscript(&parts[1])?);
                let (old, operand) =
                    (self.get_item(&container, &subscript)?, self.expression(operand)?);
                let new = self.operate(operator, &old, &operand, true)?;
                self.set_item(&container, &subscript, &new)
            }
            Target::Attribute(owner, name) => {
                let (owner, whole) = (self.expression(owner)?, self.at.span);
                let (old, operand) = (self.attribute(&owner, name)?, self.expression(operand)?);
                self.at.span = whole;
                let new = self.operate(operator, &old, &operand, true)?;
                self.set_attribute(&owner, name, &new)
            }
            _ => self.refuse(self.error("this cannot be updated")),
        }
    }

    pub(super) fn delete(&mut self, target: &'a Target) -> Flow<()> {
        self.within(target, target.span(), |this| match target {
            Target::Name(name) => {
                let unbound = this.read(&name.text).map(|_| this.marker(Marker::Unbound))?;
                this.assign_name(name, &unbound)
            }
            Target::Unpack(targets, _) => targets.iter().try_for_each(|target| this.delete(target)),
            Target::Item(parts, _) => {
                let (container, subscript) =
                    (this.expression(&parts[0])?, this.subscript(&parts[1])?);
                this.delete_item(&container, &subscript)
            }
            Target::Attribute(owner, name) => {
                this.expression(owner).and_then(|owner| this.delete_attribute(&owner, name))
            }
            Target::Starred(_) => this.refuse(this.error("`del` cannot take a `*`")),
        })
    }
}
