//! What follows a dot: the fields of objects, and the library's methods for each type.

use super::function::{Closure, ClosureKind};
use super::names::Frame;
use super::types::{Marker, Slot, Type};
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{Cause, Op};
use crate::engine::native::library::{self, Class};
use crate::lang::ast::{Function, Name};

pub(super) fn takes_self(function: &Function) -> bool {
    function.parameters.first().is_some_and(|first| first.name.text == "self")
}

fn class_of(ty: &Type) -> Option<Class> {
    Class::named(ty.class_name())
}

impl<'a> Lowerer<'a> {
    pub(super) fn attribute(&mut self, owner: &TypedValue, name: &Name) -> Flow<TypedValue> {
        self.split(owner, &mut |this, owner| {
            if let Type::Marker(Marker::Module(module)) = owner.ty {
                return this.module_member(module, name);
            }
            this.point_to(name.span);
            // As in `key=str.lower`.
            let named_class = this.library_name(owner).and_then(Class::named);
            let class = named_class.or_else(|| class_of(&owner.ty));
            let is_private = name.text.starts_with('_')
                && !name.text.starts_with("__")
                && !this.frame().is_library();
            let Some((module, function)) =
                class.and_then(|class| class.method(&name.text)).filter(|_| !is_private)
            else {
                let type_name =
                    named_class.map_or(owner.ty.class_name(), |class| class.python_name);
                return this.refuse(library::no_method(type_name, class, &name.text, this.at.span));
            };
            let is_unbound = named_class.is_some() || !takes_self(function);
            let kind = if is_unbound { ClosureKind::Plain } else { ClosureKind::Method };
            let closure = this.intern(Closure { frame: Frame::of_library(module, function), kind });
            this.compose(&[if is_unbound { TypedValue::NONE } else { owner.clone() }], |parts| {
                Type::Function(closure, parts)
            })
        })
    }

    pub(super) fn has_method(ty: &Type, name: &str) -> bool {
        class_of(ty).is_some_and(|class| class.method(name).is_some())
    }

    /// Calls a method of the library. If `object` has none, its type's name and `lack` say so.
    pub(super) fn call_method(
        &mut self,
        object: &TypedValue,
        name: &str,
        mut arguments: Vec<TypedValue>,
        lack: &str,
    ) -> Flow<TypedValue> {
        let Some((module, function)) = class_of(&object.ty).and_then(|class| class.method(name))
        else {
            return self.type_error(format!("{} {lack}", object.ty.name()));
        };
        arguments.insert(0, object.clone());
        let closure = self.intern(Closure {
            frame: Frame::of_library(module, function),
            kind: ClosureKind::Plain,
        });
        self.call_closure(closure, vec![TypedValue::NONE], arguments.into())
    }

    pub(super) fn field(&mut self, object: &TypedValue, name: &str) -> Flow<TypedValue> {
        let aliases = self.aliases_of(object)?;
        let index = self.types.field_index(aliases, name).ok_or(Halt::Starved)?;
        Ok(self.emit(
            Op::Field(index as u32),
            &[object.value],
            self.types.held(aliases, Slot::Field(name)),
        ))
    }

    pub(super) fn set_field(
        &mut self,
        object: &TypedValue,
        name: &str,
        value: &TypedValue,
    ) -> Flow<()> {
        let aliases = self.aliases_of(object)?;
        let ty = self.types.store(aliases, Slot::Field(name), &value.ty);
        let (value, index) =
            (self.coerce(value, &ty)?, self.types.field_index(aliases, name).ok_or(Halt::Starved)?);
        self.checked(
            Op::SetField(index as u32),
            &[object.value, value.value],
            Type::None,
            Cause::Unstated,
        );
        Ok(())
    }
}
