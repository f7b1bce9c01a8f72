//! Making containers, and the operations on their items that are worth no call.

use super::lattice::Slot;
use super::types::{AliasSet, Marker, Type};
use super::{Flow, Halt, Lowerer, Purpose, TypedValue};
use crate::engine::native::ir::{
    BinaryOp, Cause, Condition, End, ErrorClass, ObjectKind, Op, Value,
};
use crate::lang::ast::{Expression, ExpressionKind};

/// What stands between square brackets.
#[derive(Clone)]
pub(super) enum Subscript {
    Index(TypedValue),
    /// A start, a stop and a step.
    Slice(Vec<TypedValue>),
}

fn out_of_range(sequence: &Type) -> &'static str {
    match sequence.kind() {
        Some(ObjectKind::List) => "list index out of range",
        Some(ObjectKind::Deque) => "deque index out of range",
        Some(_) => "tuple index out of range",
        None => "string index out of range",
    }
}

fn index_error(message: &'static str) -> Cause {
    Cause::Error(ErrorClass::IndexError, message.into())
}

impl<'a> Lowerer<'a> {
    pub(super) fn aliases_of(&mut self, object: &TypedValue) -> Flow<AliasSet> {
        match object.ty {
            Type::Object(_, aliases) => Ok(aliases),
            _ => {
                self.type_error(format!("found {}, expected a container", self.name_of(&object.ty)))
            }
        }
    }

    /// The type of the containers that the current node makes.
    pub(super) fn container_type(&mut self, kind: ObjectKind) -> Type {
        let key = self.key(Purpose::Container(kind));
        let aliases =
            *self.inference.alias_sets.entry(key).or_insert_with(|| self.types.new_alias_set());
        Type::Object(kind, self.types.leader(aliases))
    }

    pub(super) fn new_container(&mut self, kind: ObjectKind) -> Flow<TypedValue> {
        let ty = self.container_type(kind);
        self.array_of(ty, &[])
    }

    /// A new container of a given type. Only an array can have `items`.
    pub(super) fn array_of(&mut self, ty: Type, items: &[TypedValue]) -> Flow<TypedValue> {
        let Type::Object(_, aliases) = ty else { return self.try_again() };
        items.iter().for_each(|item| _ = self.types.store(aliases, Slot::Item, &item.ty));
        let item_type = self.types.item(aliases);
        let items = items
            .iter()
            .map(|item| Ok(self.coerce(item, &item_type)?.value))
            .collect::<Flow<Vec<_>>>()?;
        let (first, rest) =
            items.split_at(if item_type.size() > 16 { 0 } else { items.len().min(16) });
        let array = self.checked(Op::New, first, ty, Cause::Unstated);
        rest.iter().for_each(|&item| {
            _ = self.checked(Op::Push, &[array.value, item], Type::None, Cause::Unstated)
        });
        Ok(array)
    }

    /// `value` as an item of `container`, which is let hold it.
    pub(super) fn item_for(
        &mut self,
        container: &TypedValue,
        value: &TypedValue,
    ) -> Flow<TypedValue> {
        let aliases = self.aliases_of(container)?;
        let item = self.types.store(aliases, Slot::Item, &value.ty);
        self.coerce(value, &item)
    }

    pub(super) fn push(&mut self, array: &TypedValue, value: &TypedValue) -> Flow<TypedValue> {
        let item = self.item_for(array, value)?;
        Ok(self.checked(Op::Push, &[array.value, item.value], Type::None, Cause::Unstated))
    }

    /// The result of an `op` that gives an item of `container`, or else fails with that error.
    pub(super) fn take_item(
        &mut self,
        op: Op,
        container: &TypedValue,
        index: Option<Value>,
        (class, message): (ErrorClass, &'static str),
    ) -> Flow<TypedValue> {
        let (aliases, operands) = (
            self.aliases_of(container)?,
            Vec::from_iter([container.value].into_iter().chain(index)),
        );
        match self.types.item(aliases) {
            Type::Never => self.fail(class, message),
            item => Ok(self.checked(op, &operands, item, Cause::Error(class, message.into()))),
        }
    }

    pub(super) fn pop(&mut self, array: &TypedValue, end: End) -> Flow<TypedValue> {
        let is_deque = array.ty.kind() == Some(ObjectKind::Deque);
        let message = if is_deque { "pop from an empty deque" } else { "pop from empty list" };
        self.take_item(Op::Pop(end), array, None, (ErrorClass::IndexError, message))
    }

    pub(super) fn length(&mut self, value: &TypedValue) -> Flow<Value> {
        let len = self.split(value, &mut |this, value| match (&value.ty, this.known_text(value)) {
            (_, Some(text)) => Ok(this.integer(text.chars().count() as i64)),
            (Type::Char, _) => Ok(this.integer(1)),
            (Type::Tuple(parts), _) => Ok(this.integer(parts.len() as i64)),
            (ty, _) if *ty == Type::Str || ty.is_array() || ty.is_table() => {
                Ok(this.emit(Op::Len, &[value.value], Type::Int))
            }
            _ => {
                let len = this.call_method(value, "__len__", Vec::new(), "has no `len`")?;
                let (len, zero) = (this.as_int(&len)?, this.integer(0).value);
                if this.is_of_file(&value.ty) {
                    let is_natural = this.compare(Condition::AtMost, zero, len);
                    this.require(
                        is_natural,
                        ErrorClass::ValueError,
                        "__len__() should return >= 0",
                    )?;
                }
                Ok(TypedValue::of(Type::Int, len))
            }
        });
        len.map(|len| len.value)
    }

    /// Of a tuple, an array or a string.
    pub(super) fn item_at(&mut self, sequence: &TypedValue, index: Value) -> Flow<TypedValue> {
        let message = out_of_range(&sequence.ty);
        match &sequence.ty {
            Type::Str | Type::Char => {
                let text = self.as_str(sequence)?;
                Ok(self.checked(Op::Item, &[text, index], Type::Char, index_error(message)))
            }
            Type::Tuple(_) => self.item_of_tuple(sequence, index, message),
            _ => self.take_item(Op::Item, sequence, Some(index), (ErrorClass::IndexError, message)),
        }
    }

    pub(super) fn item_of_tuple(
        &mut self,
        sequence: &TypedValue,
        index: Value,
        message: &'static str,
    ) -> Flow<TypedValue> {
        let (len, zero) =
            (self.integer(sequence.ty.parts().len() as i64).value, self.integer(0).value);
        let is_negative = self.compare(Condition::Less, index, zero);
        let shift = self.select_alike(is_negative, len, zero, Type::Int).value;
        let position = self.binary(BinaryOp::Add, index, shift);
        let [from_start, before_end] = [
            self.compare(Condition::AtMost, zero, position),
            self.compare(Condition::Less, position, len),
        ];
        let is_inside = self.logical(BinaryOp::And, from_start, before_end);
        self.require(is_inside, ErrorClass::IndexError, message)?;
        self.pick(sequence, position)
    }

    /// The item of a fixed `tuple` at `position`, which is known to be among them.
    pub(super) fn pick(&mut self, tuple: &TypedValue, position: Value) -> Flow<TypedValue> {
        if let Some(known) =
            self.known_integer(position).filter(|&it| (it as usize) < tuple.ty.parts().len())
        {
            return Ok(self.part(tuple, known as usize));
        }
        let items = self.parts(tuple);
        let (first, rest) = items.split_first().ok_or(Halt::TypeUnknown)?;
        (1..).zip(rest).try_fold(first.clone(), |picked, (index, item)| {
            let is_it = self.compare_with(Condition::Equal, position, index);
            self.select(is_it, item, &picked)
        })
    }

    pub(super) fn subscript(&mut self, index: &'a Expression) -> Flow<Subscript> {
        let ExpressionKind::Slice(parts) = &index.kind else {
            return self.expression(index).map(Subscript::Index);
        };
        let part = |part: &'a Option<Expression>| {
            part.as_ref().map_or(Ok(TypedValue::NONE), |part| self.expression(part))
        };
        parts.iter().map(part).collect::<Flow<_>>().map(Subscript::Slice)
    }

    pub(super) fn get_item(
        &mut self,
        container: &TypedValue,
        subscript: &Subscript,
    ) -> Flow<TypedValue> {
        self.split(container, &mut |this, container| match &this
            .subscript_for(container, subscript)?
        {
            // As in `list[int]`.
            _ if matches!(
                container.ty,
                Type::Marker(Marker::TypeHint) | Type::Object(ObjectKind::Class(_), _)
            ) =>
            {
                Ok(container.clone())
            }
            _ if this.as_class(&container.ty).is_some() => Ok(container.clone()),
            Subscript::Index(index)
                if container.ty.is_text()
                    || container.ty.kind().is_some_and(ObjectKind::is_array) =>
            {
                this.as_int(index).and_then(|index| this.item_at(container, index))
            }
            Subscript::Index(key) => {
                this.call_method(container, "__getitem__", vec![key.clone()], "cannot be indexed")
            }
            Subscript::Slice(bounds) => match this.constant_slice(&container.ty, bounds) {
                Some(range) => {
                    let items: Vec<_> = range.map(|index| this.part(container, index)).collect();
                    this.tuple(&items)
                }
                None => {
                    this.call_method(container, "_get_slice", bounds.clone(), "cannot be sliced")
                }
            },
        })
    }

    /// An instance takes a slice as an object, and anything else takes such an object as a slice.
    fn subscript_for(&mut self, container: &TypedValue, subscript: &Subscript) -> Flow<Subscript> {
        let takes_bounds = !container.ty.is_instance()
            || !self.is_of_file(&container.ty) && self.has_method(&container.ty, "_get_slice");
        Ok(match subscript {
            Subscript::Slice(bounds) if !takes_bounds => {
                Subscript::Index(self.call_builtin("slice", bounds.clone())?)
            }
            Subscript::Index(index) if takes_bounds && self.builtin_name(&index.ty) == "slice" => {
                Subscript::Slice(self.parts(index))
            }
            Subscript::Index(index) => {
                self.check_width_of_index(container, index).map(|()| subscript.clone())?
            }
            Subscript::Slice(_) => subscript.clone(),
        })
    }

    /// Python has a message of its own for an index beyond 64 bits. Only a program that reads
    /// messages pays for that test.
    pub(super) fn check_width_of_index(
        &mut self,
        container: &TypedValue,
        index: &TypedValue,
    ) -> Flow<()> {
        const SEQUENCES: [&str; 6] = ["bytearray", "bytes", "deque", "list", "str", "tuple"];
        let is_sequence = SEQUENCES.contains(&self.builtin_name(&container.ty))
            || Self::class_of_instance(&container.ty).is_some_and(|it| self.inherits(it, "Array"));
        if !is_sequence || !self.inference.notes.contains("reads messages") {
            return Ok(());
        }
        let check = &mut |this: &mut Self, index: &TypedValue| match index.ty {
            Type::Int => this.call_library("sequences", "check_index", vec![index.clone()]),
            _ => Ok(TypedValue::NONE),
        };
        self.split(index, check).map(drop)
    }

    /// A slice of a fixed tuple keeps the type of each item, if its bounds are constants.
    fn constant_slice(
        &self,
        tuple: &Type,
        bounds: &[TypedValue],
    ) -> Option<std::ops::Range<usize>> {
        let (Type::Tuple(items), [start, stop, TypedValue { ty: Type::None, .. }]) =
            (tuple, bounds)
        else {
            return None;
        };
        let len = items.len() as i64;
        let position = |bound: &TypedValue, default| match bound.ty {
            Type::None => Some(default),
            _ => self
                .known_integer(bound.value)
                .map(|index| if index < 0 { index + len } else { index }.clamp(0, len) as usize),
        };
        Some(position(start, 0)?..position(stop, items.len())?)
    }

    pub(super) fn set_item(
        &mut self,
        container: &TypedValue,
        subscript: &Subscript,
        value: &TypedValue,
    ) -> Flow<()> {
        let set = &mut |this: &mut Self, container: &TypedValue| match (
            &this.subscript_for(container, subscript)?,
            &container.ty,
        ) {
            (
                Subscript::Index(index),
                Type::Object(kind @ (ObjectKind::List | ObjectKind::Deque), _),
            ) => {
                let (item, index) = (this.item_for(container, value)?, this.as_int(index)?);
                let message = if *kind == ObjectKind::List {
                    "list assignment index out of range"
                } else {
                    out_of_range(&container.ty)
                };
                Ok(this.checked(
                    Op::SetItem,
                    &[container.value, index, item.value],
                    Type::None,
                    index_error(message),
                ))
            }
            (Subscript::Index(key), _) => this.call_method(
                container,
                "__setitem__",
                vec![key.clone(), value.clone()],
                "cannot be changed",
            ),
            (Subscript::Slice(bounds), _) => {
                let arguments = [&bounds[..], std::slice::from_ref(value)].concat();
                this.call_method(container, "_set_slice", arguments, "cannot take a slice")
            }
        };
        self.split(container, set).map(drop)
    }

    pub(super) fn delete_item(
        &mut self,
        container: &TypedValue,
        subscript: &Subscript,
    ) -> Flow<()> {
        let delete = &mut |this: &mut Self, container: &TypedValue| {
            let (method, arguments) = match this.subscript_for(container, subscript)? {
                Subscript::Index(index) => ("__delitem__", vec![index]),
                Subscript::Slice(bounds) => ("_delete_slice", bounds),
            };
            this.call_method(container, method, arguments, "cannot have this deleted")
        };
        self.split(container, delete).map(drop)
    }
}
