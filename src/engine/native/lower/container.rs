//! Making containers, and the operations on their items that are worth no call.

use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{BinaryOp, Condition, HeaderField, Instruction, Op, Register};
use crate::engine::native::runtime::{FROZEN, NOT_ASCII};
use crate::engine::native::shape::Container;
use crate::engine::native::types::{AliasSet, Slot, Type};
use crate::lang::ast::{Expression, ExpressionKind};

const OUT_OF_RANGE: &str = "the index is out of range";

/// What stands between square brackets.
pub(super) enum Subscript {
    Index(TypedValue),
    /// A start, a stop and a step.
    Slice(Vec<TypedValue>),
}

impl<'a> Lowerer<'a> {
    pub(super) fn class_of(&mut self, container: &TypedValue) -> Flow<AliasSet> {
        match container.ty {
            Type::Container(_, aliases) => Ok(aliases),
            _ => self.type_error(format!("found {}, expected a container", container.ty.name())),
        }
    }

    pub(super) fn new_container(&mut self, container: Container) -> Flow<TypedValue> {
        let (ty, _) = self.container_type(container);
        self.empty(ty)
    }

    /// A new container of a given type.
    pub(super) fn empty(&mut self, ty: Type) -> Flow<TypedValue> {
        let Type::Container(container, aliases) = ty else { return Err(Halt) };
        if !self.is_in_case() {
            self.types.share(aliases);
        }
        let shape = self.shape(&self.types.item(aliases));
        let header = self.call_native(
            if container.is_array() { "new_array" } else { "new_table" },
            vec![shape],
            1,
        )?;
        Ok(TypedValue { ty, words: header })
    }

    pub(super) fn array_of(&mut self, ty: Type, items: &[TypedValue]) -> Flow<TypedValue> {
        let Type::Container(_, aliases) = ty else { return Err(Halt) };
        for item in items {
            self.admit(aliases, &item.ty)?;
        }
        let array = self.empty(ty)?;
        let items =
            items.iter().map(|item| self.item_for(&array, item)).collect::<Flow<Vec<_>>>()?;
        if !items.is_empty() {
            let len = self.integer(items.len() as i64);
            self.native("reserve", &[array.clone(), len.clone()])?;
            for (index, item) in (0..).zip(&items) {
                let index = self.builder().integer(index);
                self.store(array.words[0], index, item);
            }
            self.builder().set_field(array.words[0], HeaderField::Len, len.words[0]);
        }
        Ok(array)
    }

    /// Lets the containers of `aliases` hold a `ty`, and returns the type of their items.
    pub(super) fn admit(&mut self, aliases: AliasSet, ty: &Type) -> Flow<Type> {
        if ty.any(&mut |each| matches!(each, Type::Generator(..))) {
            return self.refuse_stored_generator("this puts one in a collection");
        }
        Ok(self.types.store(aliases, Slot::Item, ty))
    }

    /// `value` as an item of `container`.
    pub(super) fn item_for(
        &mut self,
        container: &TypedValue,
        value: &TypedValue,
    ) -> Flow<TypedValue> {
        let aliases = self.class_of(container)?;
        let item = self.admit(aliases, &value.ty)?;
        self.coerce(value, &item)
    }

    fn address_of(&mut self, header: Register, index: Register, stride: usize) -> Register {
        let data = self.builder().field(header, HeaderField::Data);
        self.builder().compute(Op::ItemAddress([data, index], stride as u32))
    }

    fn store(&mut self, header: Register, index: Register, item: &TypedValue) {
        let address = self.address_of(header, index, item.words.len());
        for (offset, &value) in (0..).zip(&item.words) {
            self.builder().emit(Instruction::Store { address, offset, value });
        }
    }

    /// The item or the entry at `index`, which is known to be below the length, after `skipped`
    /// words.
    pub(super) fn load(
        &mut self,
        container: &TypedValue,
        index: Register,
        skipped: usize,
    ) -> Flow<TypedValue> {
        let aliases = self.class_of(container)?;
        let item = self.fresh(self.types.item(aliases));
        let address = self.address_of(container.words[0], index, skipped + item.words.len());
        for (offset, &word) in (skipped as u32..).zip(&item.words) {
            self.builder().emit(Instruction::Set(word, Op::Load(address, offset)));
        }
        // Nothing is ever put in it, so no index is below its length.
        if item.ty == Type::Never { Err(Halt) } else { Ok(item) }
    }

    /// The hash of the entry at `position`, which is known to be below the length.
    pub(super) fn load_hash(&mut self, table: &TypedValue, position: Register) -> Flow<Register> {
        let aliases = self.class_of(table)?;
        let address =
            self.address_of(table.words[0], position, 1 + self.types.item(aliases).words());
        Ok(self.builder().compute(Op::Load(address, 0)))
    }

    pub(super) fn require_unfrozen(&mut self, container: &TypedValue) -> Flow<()> {
        let aliases = self.class_of(container)?;
        self.output.changed.insert(aliases);
        if !self.is_in_case() || !self.types.is_shared(aliases) {
            return Ok(());
        }
        let is_frozen = self.builder().field(container.words[0], HeaderField::IsFrozen);
        let is_own = self.builder().not(is_frozen);
        self.require(is_own, FROZEN)
    }

    pub(super) fn append(&mut self, array: &TypedValue, value: &TypedValue) -> Flow<()> {
        let (item, header) = (self.item_for(array, value)?, array.words[0]);
        self.require_unfrozen(array)?;
        let [len, capacity] = [HeaderField::Len, HeaderField::Capacity]
            .map(|field| self.builder().field(header, field));
        let has_room = self.builder().compare(Condition::Below, len, capacity);
        let (full, one) = (self.builder().fork(has_room), self.integer(1));
        let roomy = std::mem::replace(&mut self.builder().current, full);
        self.builder().mark_cold();
        self.native("reserve", &[array.clone(), one])?;
        self.builder().rejoin(roomy);
        self.store(header, len, &item);
        let longer = self.builder().binary_with(BinaryOp::Add, len, 1);
        self.builder().set_field(header, HeaderField::Len, longer);
        Ok(())
    }

    /// As [`append`](Self::append), in less code.
    pub(super) fn append_rarely(&mut self, array: &TypedValue, value: &TypedValue) -> Flow<()> {
        let item = self.item_for(array, value)?;
        self.native("append_item", &[array.clone(), item]).map(drop)
    }

    /// Takes out the first or the last item.
    pub(super) fn take_end(&mut self, array: &TypedValue, is_first: bool) -> Flow<TypedValue> {
        let (header, len) = (array.words[0], self.length(array)?);
        self.require(len, format!("the {} is empty", array.ty.name()))?;
        self.require_unfrozen(array)?;
        let (shorter, [zero, one]) = (
            self.builder().binary_with(BinaryOp::Subtract, len, 1),
            [0, 1].map(|index| self.builder().integer(index)),
        );
        let item = self.load(array, if is_first { zero } else { shorter }, 0)?;
        self.builder().set_field(header, HeaderField::Len, shorter);
        if is_first {
            let second = self.address_of(header, one, item.words.len());
            self.builder().set_field(header, HeaderField::Data, second);
            self.builder().adjust_field(header, HeaderField::Capacity, -1);
            self.builder().adjust_field(header, HeaderField::Front, 1);
        }
        Ok(item)
    }

    pub(super) fn length(&mut self, value: &TypedValue) -> Flow<Register> {
        Ok(match &value.ty {
            Type::Tuple(parts) => self.builder().integer(parts.len() as i64),
            Type::Container(container, _) if container.is_array() => {
                self.builder().field(value.words[0], HeaderField::Len)
            }
            Type::Container(..) => self.builder().field(value.words[0], HeaderField::Count),
            Type::Range => self.call_native("range_len", value.words.clone(), 1)?[0],
            Type::Str => {
                let is_ascii = self.builder().is_not_negative(value.words[1]);
                let count =
                    |this: &mut Self| this.native("count_characters", std::slice::from_ref(value));
                self.mostly(is_ascii, |_| Ok(TypedValue::of(Type::Int, value.words[1])), count)?
                    .words[0]
            }
            other => return self.type_error(format!("{} has no `len`", other.name())),
        })
    }

    /// The length of a string whose bytes are its characters.
    pub(super) fn ascii_length(&mut self, text: &TypedValue) -> Flow<Register> {
        let is_ascii = self.builder().is_not_negative(text.words[1]);
        self.require(is_ascii, NOT_ASCII).map(|()| text.words[1])
    }

    pub(super) fn character_at(&mut self, text: &TypedValue, index: Register) -> TypedValue {
        TypedValue {
            ty: Type::Str,
            words: vec![
                self.builder().compute(Op::Binary(BinaryOp::Add, [text.words[0], index])),
                self.builder().integer(1),
            ],
        }
    }

    /// `index` as a position below `len`. One that is negative counts from the end.
    fn position(&mut self, index: Register, len: Register) -> Flow<Register> {
        let from_end = |this: &mut Self| {
            let position = this.builder().binary(BinaryOp::Add, index, len);
            let is_inside = this.builder().compare(Condition::Below, position, len);
            this.require(is_inside, OUT_OF_RANGE).map(|()| position)
        };
        if self.builder().known(index).is_some_and(|index| index < 0) {
            return from_end(self);
        }
        let is_inside = self.builder().compare(Condition::Below, index, len);
        if self.builder().known(index).is_some() {
            return self.require(is_inside, OUT_OF_RANGE).map(|()| index);
        }
        let position = self.builder().variable(index);
        let outside = self.builder().fork(is_inside);
        let inside = std::mem::replace(&mut self.builder().current, outside);
        self.builder().mark_cold();
        let wrapped = from_end(self)?;
        self.builder().assign(position, wrapped);
        self.builder().rejoin(inside);
        Ok(position)
    }

    /// Of a tuple, an array or a string.
    pub(super) fn item_at(&mut self, sequence: &TypedValue, index: Register) -> Flow<TypedValue> {
        let len = if sequence.ty == Type::Str {
            self.ascii_length(sequence)?
        } else {
            self.length(sequence)?
        };
        let position = self.position(index, len)?;
        match sequence.ty {
            Type::Str => Ok(self.character_at(sequence, position)),
            Type::Tuple(_) => self.pick(&sequence.parts(), position),
            _ => self.load(sequence, position, 0),
        }
    }

    /// The one of `items` at `position`, which is known to be among them.
    pub(super) fn pick(&mut self, items: &[TypedValue], position: Register) -> Flow<TypedValue> {
        if let Some(known) = self.builder().known(position) {
            return items.get(known as usize).cloned().ok_or(Halt);
        }
        let (first, rest) = items.split_first().ok_or(Halt)?;
        (1..).zip(rest).try_fold(first.clone(), |picked, (index, item)| {
            let is_it = self.builder().compare_with(Condition::Equal, position, index);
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
        self.split(container, &mut |this, container| match subscript {
            Subscript::Index(index)
                if container.ty.is_array()
                    || matches!(container.ty, Type::Str | Type::Tuple(_)) =>
            {
                let index = this.index_word(index)?;
                this.item_at(container, index)
            }
            Subscript::Index(key) => {
                this.call_method(container, "__getitem__", vec![key.clone()], "cannot be indexed")
            }
            Subscript::Slice(bounds) => match this.constant_slice(container, bounds) {
                Some(items) => this.tuple(&items),
                None => {
                    this.call_method(container, "_get_slice", bounds.clone(), "cannot be sliced")
                }
            },
        })
    }

    /// A slice of a fixed tuple keeps the type of each item, if its bounds are constants.
    fn constant_slice(&self, tuple: &TypedValue, bounds: &[TypedValue]) -> Option<Vec<TypedValue>> {
        let (Type::Tuple(_), [start, stop, TypedValue { ty: Type::None, .. }]) =
            (&tuple.ty, bounds)
        else {
            return None;
        };
        let items = tuple.parts();
        let position = |bound: &TypedValue, default| match (&bound.ty, self.known_integer(bound)) {
            (Type::None, _) => Some(default),
            (_, index) => index.map(|index| {
                (if index < 0 { index + items.len() as i128 } else { index })
                    .clamp(0, items.len() as i128) as usize
            }),
        };
        Some(
            items.get(position(start, 0)?..position(stop, items.len())?).unwrap_or_default().into(),
        )
    }

    pub(super) fn set_item(
        &mut self,
        container: &TypedValue,
        subscript: &Subscript,
        value: &TypedValue,
    ) -> Flow<()> {
        let set = &mut |this: &mut Self, container: &TypedValue| match (subscript, &container.ty) {
            (Subscript::Index(index), Type::Container(Container::List | Container::Deque, _)) => {
                let (item, index, len) = (
                    this.item_for(container, value)?,
                    this.index_word(index)?,
                    this.length(container)?,
                );
                let position = this.position(index, len)?;
                this.require_unfrozen(container)?;
                this.store(container.words[0], position, &item);
                Ok(TypedValue::NONE)
            }
            (Subscript::Index(key), _) => this.call_method(
                container,
                "__setitem__",
                vec![key.clone(), value.clone()],
                "cannot be changed",
            ),
            (Subscript::Slice(bounds), _) => this.call_method(
                container,
                "_set_slice",
                [bounds, std::slice::from_ref(value)].concat(),
                "cannot take a slice",
            ),
        };
        self.split(container, set).map(drop)
    }

    pub(super) fn delete_item(
        &mut self,
        container: &TypedValue,
        subscript: &Subscript,
    ) -> Flow<()> {
        let (method, arguments) = match subscript {
            Subscript::Index(index) => ("__delitem__", vec![index.clone()]),
            Subscript::Slice(bounds) => ("_delete_slice", bounds.clone()),
        };
        self.split(container, &mut |this, container| {
            this.call_method(container, method, arguments.clone(), "cannot have this deleted")
        })
        .map(drop)
    }
}
