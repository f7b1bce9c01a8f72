//! Assigning to targets, updating and deleting them.

use super::types::{Marker, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, ErrorClass};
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
            let items = match &value.ty {
                Type::Tuple(parts) if starred.is_none() && parts.len() == count => {
                    return Ok(value.clone());
                }
                Type::Tuple(parts) if starred.is_none() => {
                    return this.type_error(format!(
                        "found {} to unpack, expected {count}",
                        counted(parts.len(), "value")
                    ));
                }
                Type::Tuple(_) | Type::Str | Type::Char => value.clone(),
                _ if value.ty.is_array() => value.clone(),
                _ => this.call_builtin("list", vec![value.clone()])?,
            };
            let items = this.unpack_sequence(&items, count, starred)?;
            this.tuple(&items)
        })?;
        Ok(self.parts(&unpacked))
    }

    fn unpack_sequence(
        &mut self,
        sequence: &TypedValue,
        count: usize,
        starred: Option<usize>,
    ) -> Flow<Vec<TypedValue>> {
        let (len, single) = (self.length(sequence)?, count - usize::from(starred.is_some()));
        let (condition, at_least) = if starred.is_some() {
            (Condition::AtMost, "at least ")
        } else {
            (Condition::Equal, "")
        };
        let expected = self.integer(single as i64).value;
        let fits = self.compare(condition, expected, len);
        self.require(
            fits,
            ErrorClass::ValueError,
            format!("expected {at_least}{} to unpack", counted(single, "value")),
        )?;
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
            _ => self.refuse(self.error("only a name or an item can be updated")),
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
            Target::Starred(_) => this.refuse(this.error("`del` cannot take a `*`")),
        })
    }
}
