//! What follows a dot: the fields of objects, and the attributes of their classes.

use super::arguments::{Arguments, takes_self};
use super::class::{CLASS_FIELD, ClassOrigin, ancestor_field};
use super::lattice::Slot;
use super::types::{AliasSet, ClassId, Marker, Shape, Type};
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{Cause, Constant, ErrorClass, ObjectKind, Op, StructKind};
use crate::engine::native::library::{self, is_private, name_of};
use crate::lang::CompileError;
use crate::lang::ast::{Expression, Name, Statement};

impl<'a> Lowerer<'a> {
    pub(super) fn attribute(&mut self, owner: &TypedValue, name: &Name) -> Flow<TypedValue> {
        self.split(owner, &mut |this, owner| {
            if let Type::Marker(Marker::Module(module)) = owner.ty {
                return this.module_member(module, name);
            }
            this.point_to(name.span);
            this.named_attribute(owner, &name.text)
        })
    }

    /// For one variant.
    pub(super) fn named_attribute(&mut self, owner: &TypedValue, name: &str) -> Flow<TypedValue> {
        let found = self.find_attribute(owner, name)?;
        self.or_else(&found, &mut |this| this.lacks(owner, name))
    }

    /// `value`, or where that is unbound what `other` gives.
    pub(super) fn or_else(
        &mut self,
        value: &TypedValue,
        other: &mut dyn FnMut(&mut Self) -> Flow<TypedValue>,
    ) -> Flow<TypedValue> {
        if !value.ty.may_be_unbound() {
            return Ok(value.clone());
        }
        self.split(value, &mut |this, value| {
            if value.ty == Type::UNBOUND { other(this) } else { Ok(value.clone()) }
        })
    }

    /// Whether Python too has no more attributes for `ty` than lowering finds, apart from `__x__`.
    pub(super) fn has_known_attributes(&mut self, ty: &Type) -> bool {
        let class = self.as_class(ty).or_else(|| self.class_of(ty));
        let is_known = |&class: &ClassId| {
            matches!(self.class(class).origin, ClassOrigin::File(_))
                || self.class(class).is_mixin
                || self.class(class).order.len() == 1
        };
        *ty == Type::None || class.is_some_and(|class| self.class(class).order.iter().all(is_known))
    }

    fn lacks<T>(&mut self, owner: &TypedValue, name: &str) -> Flow<T> {
        if name.starts_with("__") && name.ends_with("__") && owner.ty != Type::None {
            return self.refuse(
                self.error(format!("`{name}` of {} is not supported", self.name_of(&owner.ty))),
            );
        }
        let own = self.as_class(&owner.ty);
        let order = own
            .or_else(|| self.class_of(&owner.ty))
            .map_or(Vec::new(), |it| self.class(it).order.clone());
        let defined =
            order.iter().flat_map(|&it| &self.class(it).definition.code.body).filter_map(name_of);
        let fields =
            self.fields_of(&owner.ty).map_or(&[][..], |aliases| self.types.fields(aliases));
        let names = defined.chain(fields.iter().map(|(name, _)| &**name)).collect();
        let type_name =
            own.map_or_else(|| self.name_of(&owner.ty), |it| self.class(it).name.into());
        let error = library::no_method(&type_name, names, name, self.at.span);
        if self.has_known_attributes(&owner.ty) {
            self.raise_or_refuse(ErrorClass::AttributeError, error)
        } else {
            self.refuse(error)
        }
    }

    /// The alias set whose fields are the attributes that a value of `ty` has for itself.
    fn fields_of(&self, ty: &Type) -> Option<AliasSet> {
        match *ty {
            Type::Object(ObjectKind::Instance(_) | ObjectKind::Class(_), aliases) => Some(aliases),
            Type::Function(id, ref parts) if self.has_attributes(id) => match parts.last() {
                Some(&Type::Object(_, aliases)) => Some(aliases),
                _ => None,
            },
            _ => None,
        }
    }

    /// The object that has those fields.
    fn holder_of_fields(&mut self, owner: &TypedValue) -> TypedValue {
        owner
            .ty
            .parts()
            .len()
            .checked_sub(1)
            .map_or_else(|| owner.clone(), |last| self.part(owner, last))
    }

    /// It is unbound where there is none.
    pub(super) fn find_attribute(&mut self, owner: &TypedValue, name: &str) -> Flow<TypedValue> {
        if name == "__class__" {
            return self.type_of(owner);
        } else if let Some(class) = self.as_class(&owner.ty) {
            return match name {
                "__name__" => Ok(self.text(self.class(class).name)),
                _ => self.inherited(owner, &self.class(class).order.clone(), name),
            };
        }
        match owner.ty {
            Type::Function(id, _)
                if name == "__name__" && !self.inference.notes.contains("renames") =>
            {
                let own = library::public_name(&self.closure(id).function.name.text);
                return Ok(self.text(if own == "lambda" { "<lambda>" } else { own }));
            }
            Type::Struct(Shape::Super(after), _) => {
                let object = self.part(owner, 0);
                return self.split(&object, &mut |this, object| {
                    let class = this.as_class(&object.ty).or_else(|| this.class_of(&object.ty));
                    let order = class.map_or(&[][..], |it| &this.class(it).order);
                    let rest: Vec<_> =
                        order.iter().copied().skip_while(|&it| it != after).skip(1).collect();
                    this.inherited(object, &rest, name)
                });
            }
            Type::Struct(Shape::Value(class), _)
                if self.struct_kind(class) == StructKind::Tuple =>
            {
                if let Some(index) = self.field_names(class).iter().position(|it| it.text == name) {
                    return Ok(self.part(owner, index));
                }
            }
            _ => {}
        }
        let class = self.class_of(&owner.ty);
        let is_own = self.fields_of(&owner.ty).is_some_and(|aliases| {
            self.types.field_index(aliases, name).is_some()
                || class.is_some_and(|it| self.is_assigned_early(it, name))
        });
        let own = match is_own {
            true => {
                let holder = self.holder_of_fields(owner);
                self.field(&holder, name)?
            }
            false => self.marker(Marker::Unbound),
        };
        let order = class.map_or(Vec::new(), |it| self.class(it).order.clone());
        self.or_else(&own, &mut |this| this.inherited(owner, &order, name))
    }

    /// Those of the first class with any, for a `dataclass` or a named tuple.
    pub(super) fn field_names(&self, class: ClassId) -> &'a [Name] {
        let all = self.class(class).order.iter().map(|&it| &self.class(it).definition.fields[..]);
        all.into_iter().find(|fields| !fields.is_empty()).unwrap_or_default()
    }

    /// The attribute of the first class in that `order` which has it, as `owner` sees it.
    fn inherited(&mut self, owner: &TypedValue, order: &[ClassId], name: &str) -> Flow<TypedValue> {
        let is_hidden = is_private(name) && !self.frame().is_library();
        let is_open = |&class: &ClassId| {
            !is_hidden
                || matches!(self.class(class).origin, ClassOrigin::File(_))
                || self.class(class).name == "NamedTuple"
        };
        let order: Vec<_> = order.iter().copied().filter(is_open).collect();
        let (attribute, is_instance) =
            (self.class_attribute(owner, &order, name)?, self.as_class(&owner.ty).is_none());
        self.split(&attribute, &mut |this, attribute| match attribute.ty {
            // A built-in function is no method, wherever it is put.
            Type::Function(id, _)
                if is_instance
                    && (!this.closure(id).is_library()
                        || takes_self(this.closure(id).function)) =>
            {
                this.method(attribute, owner)
            }
            // The library's methods trust their `self`.
            Type::Function(id, _)
                if this.closure(id).is_library()
                    && takes_self(this.closure(id).function)
                    && !this.frame().is_library()
                    && this.as_class(&owner.ty).is_some_and(|it| {
                        matches!(this.class(it).origin, ClassOrigin::Library(..))
                    }) =>
            {
                let arguments = vec![owner.clone(), attribute.clone(), this.text(name)];
                this.call_library("objects", "unbound_method", arguments)
            }
            Type::Struct(Shape::Value(_), _) if this.has_method(&attribute.ty, "_bind") => {
                let arguments = vec![owner.clone(), this.boolean(is_instance)];
                this.call_method(attribute, "_bind", arguments, "")
            }
            _ => Ok(attribute.clone()),
        })
    }

    pub(super) fn method(
        &mut self,
        function: &TypedValue,
        receiver: &TypedValue,
    ) -> Flow<TypedValue> {
        self.split(function, &mut |this, function| {
            this.compose(&[function.clone(), receiver.clone()], |parts| {
                Type::Struct(Shape::Method, parts)
            })
        })
    }

    /// The same as it stands in the class. `owner` is an instance or a class.
    pub(super) fn class_attribute(
        &mut self,
        owner: &TypedValue,
        order: &[ClassId],
        name: &str,
    ) -> Flow<TypedValue> {
        let Some(position) = order.iter().position(|&class| self.defines(class, name)) else {
            return Ok(self.marker(Marker::Unbound));
        };
        let value = match self.class(order[position]).origin {
            ClassOrigin::Library(module, class) => {
                self.member_value(module.class_member(class, name).ok_or(Halt::Refused)?)?
            }
            ClassOrigin::File(aliases) => match self.types.held(aliases, Slot::Field(name)) {
                ty if ty.has_words() => self
                    .record_of_class(owner, order[position])
                    .and_then(|it| self.field(&it, name))?,
                ty => self.constant(Constant::Unit, ty),
            },
        };
        self.or_else(&value, &mut |this| this.class_attribute(owner, &order[position + 1..], name))
    }

    /// That of `class`, which `owner` is or inherits from or is an instance of.
    pub(super) fn record_of_class(
        &mut self,
        owner: &TypedValue,
        class: ClassId,
    ) -> Flow<TypedValue> {
        match owner.ty {
            Type::Object(ObjectKind::Class(own), _) if own == class.0 => Ok(owner.clone()),
            Type::Object(ObjectKind::Class(_), _) => self.field(owner, &ancestor_field(class)),
            Type::Object(ObjectKind::Instance(own), _) => {
                self.types.has_changed |=
                    !std::mem::replace(&mut self.class_mut(ClassId(own)).is_carried, true);
                self.field(owner, CLASS_FIELD).and_then(|own| self.record_of_class(&own, class))
            }
            _ => self.refuse(self.error("a named tuple cannot reach its class here")),
        }
    }

    fn defines(&self, class: ClassId, name: &str) -> bool {
        match self.class(class).origin {
            ClassOrigin::Library(module, class) => module.class_member(class, name).is_some(),
            ClassOrigin::File(aliases) => self.types.field_index(aliases, name).is_some(),
        }
    }

    /// The class that `class` has an attribute from.
    pub(super) fn definer_in(&self, class: ClassId, name: &str) -> Option<ClassId> {
        self.class(class).order.iter().copied().find(|&it| self.defines(it, name))
    }

    pub(super) fn definer(&mut self, ty: &Type, name: &str) -> Option<ClassId> {
        self.class_of(ty).and_then(|class| self.definer_in(class, name))
    }

    pub(super) fn has_method(&mut self, ty: &Type, name: &str) -> bool {
        self.definer(ty, name).is_some()
    }

    pub(super) fn call_method(
        &mut self,
        object: &TypedValue,
        name: &str,
        arguments: Vec<TypedValue>,
        lack: &str,
    ) -> Flow<TypedValue> {
        self.call_method_with(object, name, arguments.into(), lack)
    }

    /// Calls a method of the object's class. If that has none, its name and `lack` say so.
    pub(super) fn call_method_with(
        &mut self,
        object: &TypedValue,
        name: &str,
        mut arguments: Arguments<'a>,
        lack: &str,
    ) -> Flow<TypedValue> {
        let Some(class) =
            self.class_of(&object.ty).filter(|&it| self.definer_in(it, name).is_some())
        else {
            let error = CompileError::wrong_type(
                self.at.span,
                format!("{} {lack}", self.name_of(&object.ty)),
            );
            let is_sure = object.ty.is_number() || self.has_known_attributes(&object.ty);
            return if is_sure {
                self.raise_or_refuse(ErrorClass::TypeError, error)
            } else {
                self.refuse(error)
            };
        };
        let order = self.class(class).order.clone();
        let callee = match self.definer_in(class, name).map(|it| self.class(it).origin) {
            Some(ClassOrigin::File(_)) => self.inherited(object, &order, name)?,
            _ => {
                arguments.positional.insert(0, object.clone());
                self.class_attribute(object, &order, name)?
            }
        };
        self.call_value(&callee, arguments)
    }

    pub(super) fn set_attribute(
        &mut self,
        owner: &TypedValue,
        name: &Name,
        value: &TypedValue,
    ) -> Flow<()> {
        self.point_to(name.span);
        self.split(owner, &mut |this, owner| {
            this.set_named_attribute(owner, &name.text, value).map(|()| TypedValue::NONE)
        })
        .map(drop)
    }

    pub(super) fn set_named_attribute(
        &mut self,
        owner: &TypedValue,
        name: &str,
        value: &TypedValue,
    ) -> Flow<()> {
        if let Type::Marker(Marker::Module(module)) = owner.ty {
            return match library::module(module).and_then(|it| it.member(&format!("_set_{name}"))) {
                Some(setter) => self
                    .member_value(setter)
                    .and_then(|it| self.call_value(&it, vec![value.clone()].into()))
                    .map(drop),
                None => self
                    .refuse(self.error(format!("assigning to `{module}.{name}` is not supported"))),
            };
        }
        let (class, is_users) = (self.class_of(&owner.ty), !self.frame().is_library());
        let is_special = ["__class__", "__dict__", "__init__"].contains(&name);
        let Some(aliases) = self.fields_of(&owner.ty).filter(|_| !is_special) else {
            let error = CompileError::wrong_type(
                self.at.span,
                format!("`{name}` of {} cannot be assigned here", self.name_of(&owner.ty)),
            );
            return if owner.ty == Type::None {
                self.raise_or_refuse(ErrorClass::AttributeError, error)
            } else {
                self.refuse(error)
            };
        };
        let is_always_there = match (self.as_class(&owner.ty), class) {
            (Some(own), _) => self.class(own).definition.code.scope.locals.contains_key(name),
            (None, Some(class)) if self.has_setter(class, name) => {
                let property =
                    self.class_attribute(owner, &self.class(class).order.clone(), name)?;
                let assign = &mut |this: &mut Self, it: &TypedValue| {
                    this.call_method(it, "_assign", vec![owner.clone(), value.clone()], "")
                };
                return self.split(&property, assign).map(drop);
            }
            (None, Some(class)) if is_users && self.inherits(class, "Frozen") => {
                return self
                    .fail(ErrorClass::AttributeError, format!("cannot assign to field '{name}'"));
            }
            (None, Some(class)) if is_users && self.lacks_slot(class, name) => {
                return self.lacks(owner, name);
            }
            (None, class) => class.is_some_and(|it| self.is_assigned_early(it, name)),
        };
        if !is_always_there {
            self.types.store(aliases, Slot::Field(name), &Type::UNBOUND);
        }
        let holder = self.holder_of_fields(owner);
        self.set_field(&holder, name, value)
    }

    fn has_setter(&mut self, class: ClassId, name: &str) -> bool {
        let Some(ClassOrigin::File(aliases)) =
            self.definer_in(class, name).map(|it| self.class(it).origin)
        else {
            return false;
        };
        self.types
            .held(aliases, Slot::Field(name))
            .variants()
            .iter()
            .any(|ty| self.builtin_name(ty) == "property")
    }

    /// Whether the `__slots__` of the class and its bases leave no room for `name`.
    fn lacks_slot(&self, class: ClassId, name: &str) -> bool {
        let is_it = |slot: &Expression| {
            slot.as_literal().is_none_or(|it| {
                it == "__dict__" || it == name || it.starts_with("__") && name.ends_with(it)
            })
        };
        let lacks = |statement: &Statement| match statement {
            Statement::Assign(_, slots) if name_of(statement) == Some("__slots__") => {
                match slots.as_literal() {
                    Some(_) => !is_it(slots),
                    None => slots.as_name().is_none() && !slots.children().into_iter().any(is_it),
                }
            }
            _ => false,
        };
        let mut order = self.class(class).order.iter().map(|&it| self.class(it));
        order.all(|it| it.order.len() == 1 || it.definition.code.body.iter().any(lacks))
    }

    pub(super) fn delete_attribute(&mut self, owner: &TypedValue, name: &Name) -> Flow<()> {
        let delete = &mut |this: &mut Self, owner: &TypedValue| {
            let class = this.class_of(&owner.ty);
            let Some(aliases) = this
                .fields_of(&owner.ty)
                .filter(|_| !class.is_some_and(|it| this.has_setter(it, &name.text)))
            else {
                return this.refuse(this.error("deleting this attribute is not supported"));
            };
            this.types.store(aliases, Slot::Field(&name.text), &Type::UNBOUND);
            let (holder, unbound) = (this.holder_of_fields(owner), this.marker(Marker::Unbound));
            let old = this.field(&holder, &name.text)?;
            this.or_else(&old, &mut |this| {
                this.fail(ErrorClass::AttributeError, name.text.clone())
            })?;
            this.set_field(&holder, &name.text, &unbound).map(|()| TypedValue::NONE)
        };
        self.split(owner, delete).map(drop)
    }

    /// The object that `op` gives, with each field that can be unbound made so.
    pub(super) fn with_unbound_fields(&mut self, op: Op, ty: Type) -> Flow<TypedValue> {
        let object = self.checked(op, &[], ty, Cause::Unstated);
        let (aliases, unbound) = (self.aliases_of(&object)?, self.marker(Marker::Unbound));
        for (name, _) in
            self.types.fields(aliases).to_vec().iter().filter(|(_, ty)| ty.may_be_unbound())
        {
            self.set_field(&object, name, &unbound)?;
        }
        Ok(object)
    }

    pub(super) fn field(&mut self, object: &TypedValue, name: &str) -> Flow<TypedValue> {
        let aliases = self.aliases_of(object)?;
        let index = self.types.field_index(aliases, name).ok_or(Halt::TypeUnknown)?;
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
        let (value, index) = (
            self.coerce(value, &ty)?,
            self.types.field_index(aliases, name).ok_or(Halt::TypeUnknown)?,
        );
        self.checked(
            Op::SetField(index as u32),
            &[object.value, value.value],
            Type::None,
            Cause::Unstated,
        );
        Ok(())
    }
}
