//! What the library reaches as `rt.NAME`: the runtime's functions, and what lowering does itself.
//! `library/rt.pyi` says what each does.

use super::expression::MAX_FIXED_LEN;
use super::types::{Marker, Slot, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{
    Cause, Condition, End, ErrorClass, Native, ObjectKind, Op, ParameterKind, StructKind, TypeId,
    UnaryOp, Value,
};
use crate::engine::native::runtime::natives;
use crate::lang::CompileError;

const CHANGED: &str = "the collection has changed";

macro_rules! intrinsics {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Intrinsic {
            $($variant,)*
        }

        impl Intrinsic {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

intrinsics! {
    Absolute = "absolute",
    Adopt = "adopt",
    Advance = "advance",
    Append = "append",
    AsFloat = "as_float",
    Carried = "carried",
    Character = "character",
    Cursors = "cursors",
    Entry = "entry",
    EntryCount = "entry_count",
    Field = "field",
    Find = "find",
    Invoke = "invoke",
    IsA = "is_a",
    IsArray = "is_array",
    IsFixed = "is_fixed",
    IsLive = "is_live",
    IsWatched = "is_watched",
    ItemFor = "item_for",
    Length = "length",
    Like = "like",
    LoneCode = "lone_code",
    MakeRange = "make_range",
    MayBe = "may_be",
    New = "new",
    Part = "part",
    Pattern = "pattern",
    Put = "put",
    Refuse = "refuse",
    RefuseKey = "refuse_key",
    Same = "same",
    Select = "select",
    SetField = "set_field",
    SetValue = "set_value",
    Show = "show",
    Source = "source",
    SquareRoot = "square_root",
    TakeFirst = "take_first",
    TakeLast = "take_last",
    TupleOf = "tuple_of",
    View = "view",
    Watch = "watch",
}

impl Intrinsic {
    /// If it asks for the type of its first argument, which variants pass. It has these further
    /// `names`.
    pub fn type_test(self, names: Vec<String>) -> Option<impl Fn(&Type) -> bool> {
        matches!(self, Self::IsA | Self::IsArray | Self::IsFixed).then_some(move |ty: &Type| {
            match self {
                Self::IsArray => ty.is_array(),
                Self::IsFixed => matches!(ty, Type::Tuple(_)),
                _ => names.iter().any(|name| name == ty.class_name()),
            }
        })
    }
}

const KINDS: [ObjectKind; 7] = [
    ObjectKind::List,
    ObjectKind::Tuple,
    ObjectKind::Deque,
    ObjectKind::Set,
    ObjectKind::Dict,
    ObjectKind::Counter,
    ObjectKind::DefaultDict,
];

impl<'a> Lowerer<'a> {
    pub(super) fn runtime_member(&mut self, name: &str) -> Flow<TypedValue> {
        let marker = match name {
            "MISSING" => Some(Marker::Missing),
            "MATCH" => Some(Marker::Match),
            _ => Intrinsic::named(name)
                .map(Marker::Intrinsic)
                .or_else(|| natives::named(name).map(Marker::Native)),
        };
        match marker {
            Some(marker) => Ok(self.marker(marker)),
            None => self.refuse(self.error(format!("the runtime lacks `{name}`"))),
        }
    }

    pub(super) fn texts_among(&self, values: &[TypedValue]) -> Vec<String> {
        values.iter().filter_map(|value| self.known_text(value)).collect()
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[TypedValue],
    ) -> Flow<TypedValue> {
        let (of, texts) =
            (TypedValue::of, self.texts_among(arguments.get(1..).unwrap_or_default()));
        if let Some((test, subject)) = intrinsic.type_test(texts.clone()).zip(arguments.first()) {
            return Ok(of(Type::Bool, self.is_variant(subject, test)));
        }
        Ok(match (intrinsic, arguments) {
            (Intrinsic::MayBe, [value, ..]) => self.boolean(
                value
                    .ty
                    .variants()
                    .iter()
                    .any(|ty| texts.iter().any(|name| name == ty.class_name())),
            ),
            (Intrinsic::Refuse, [message, subjects @ ..]) => {
                return self.refuse_as_told(message, subjects);
            }
            (Intrinsic::RefuseKey, [key]) => {
                self.refuse_unhashable(&key.ty).map(|()| TypedValue::NONE)?
            }
            (Intrinsic::Show, [value]) => self.prepare_to_show(value).map(|()| TypedValue::NONE)?,
            (Intrinsic::Select, [condition, a, b]) => {
                self.truth(condition).and_then(|truth| self.select(truth, a, b))?
            }
            (Intrinsic::Same, [a, b]) => of(Type::Bool, self.are_same_item(a, b)?),
            (Intrinsic::Length, [value]) => of(Type::Int, self.length(value)?),
            (Intrinsic::AsFloat, [value]) => of(Type::Float, self.as_float(value)?),
            (Intrinsic::Absolute, [value]) => {
                self.as_float(value).map(|it| self.unary(UnaryOp::Absolute, it, Type::Float))?
            }
            (Intrinsic::SquareRoot, [value]) => {
                self.as_float(value).map(|it| self.unary(UnaryOp::SquareRoot, it, Type::Float))?
            }
            (Intrinsic::Character, [code]) => {
                let (code, cause) = (
                    self.as_int(code)?,
                    Cause::Error(ErrorClass::ValueError, "chr() arg not in range(0x110000)".into()),
                );
                self.checked(Op::Unary(UnaryOp::ToChar), &[code], Type::Char, cause)
            }
            (Intrinsic::MakeRange, _) => {
                let bounds =
                    arguments.iter().map(|bound| self.as_int(bound)).collect::<Flow<_>>()?;
                self.pack(bounds, Type::Range)
            }
            (Intrinsic::Pattern, [pattern]) => self.pattern(pattern)?,
            (Intrinsic::New, [name]) => {
                let name = self.known_text(name).unwrap_or_default();
                self.new_container(
                    KINDS
                        .into_iter()
                        .find(|kind| kind.name() == name)
                        .unwrap_or(ObjectKind::Record),
                )?
            }
            (Intrinsic::Source, [iterable]) => self.source_of(iterable)?,
            (Intrinsic::Cursors, [iterables]) => {
                let cursors = self.parts(iterables).into_iter().map(|each| self.cursor(&each));
                cursors.collect::<Flow<_>>().and_then(|cursors| self.unzip(cursors))?
            }
            (Intrinsic::Advance, [sources, indices]) => {
                let cursors = self.parts(sources).into_iter().zip(self.parts(indices));
                let steps = cursors
                    .map(|(source, index)| self.advance(&source, index.value, self.control.exit));
                steps.collect::<Flow<_>>().and_then(|steps| self.unzip(steps))?
            }
            (
                Intrinsic::Invoke,
                [function @ TypedValue { ty: Type::Function(closure, _), .. }, values],
            ) => {
                let inputs = [vec![self.part(function, 0)], self.parts(values)].concat();
                self.invoke(*closure, inputs)?
            }
            (_, [first, rest @ ..]) => {
                return self.split(first, &mut |this, first| {
                    this.intrinsic_of_variant(intrinsic, first, rest, &texts)
                });
            }
            _ => return self.misused(intrinsic),
        })
    }

    /// A tuple of the values, and one of the indices.
    fn unzip(&mut self, pairs: Vec<(TypedValue, Value)>) -> Flow<TypedValue> {
        let (values, indices): (Vec<_>, Vec<_>) = pairs
            .into_iter()
            .map(|(value, index)| (value, TypedValue::of(Type::Int, index)))
            .unzip();
        let both = [self.tuple(&values)?, self.tuple(&indices)?];
        self.tuple(&both)
    }

    fn misused<T>(&mut self, intrinsic: Intrinsic) -> Flow<T> {
        self.refuse(CompileError::internal(&format!("the library misuses {intrinsic:?}")))
    }

    /// For one that needs to know the type of its `first` argument. `texts` are the constant ones
    /// of the `rest`.
    fn intrinsic_of_variant(
        &mut self,
        intrinsic: Intrinsic,
        first: &TypedValue,
        rest: &[TypedValue],
        texts: &[String],
    ) -> Flow<TypedValue> {
        let known = rest.first().and_then(|index| self.known_integer(index.value));
        Ok(match (intrinsic, rest, texts) {
            (Intrinsic::LoneCode, [], _) if first.ty.is_text() => {
                TypedValue::of(Type::Int, self.lone_code(first))
            }
            (Intrinsic::LoneCode, [], _) => {
                return self.type_error(format!("found {}, expected a str", first.ty.name()));
            }
            (Intrinsic::Part, ..) => self.part(first, known.unwrap_or(0) as usize),
            (Intrinsic::Carried, ..) => self
                .parts(first)
                .into_iter()
                .nth_back(known.unwrap_or(0) as usize)
                .unwrap_or(TypedValue::NONE),
            (Intrinsic::TupleOf, [len], _) => match known {
                Some(len @ 0..) if len <= MAX_FIXED_LEN as i64 => {
                    let item = |index| {
                        let index = self.integer(index).value;
                        self.item_at(first, index)
                    };
                    (0..len)
                        .map(item)
                        .collect::<Flow<Vec<_>>>()
                        .and_then(|items| self.tuple(&items))?
                }
                _ => self.call_library("sequences", "leading", vec![first.clone(), len.clone()])?,
            },
            (Intrinsic::Watch | Intrinsic::IsWatched, ..)
                if !matches!(first.ty, Type::Object(..)) =>
            {
                self.boolean(false)
            }
            _ => return self.intrinsic_of_object(intrinsic, first, rest, texts),
        })
    }

    fn intrinsic_of_object(
        &mut self,
        intrinsic: Intrinsic,
        object: &TypedValue,
        rest: &[TypedValue],
        texts: &[String],
    ) -> Flow<TypedValue> {
        let (aliases, is_array, is_table) =
            (self.aliases_of(object)?, object.ty.is_array(), object.ty.is_table());
        Ok(match (intrinsic, rest, texts) {
            (Intrinsic::Like, [], _) => self.array_of(object.ty.clone(), &[])?,
            (Intrinsic::ItemFor, [value], _) => self.item_for(object, value)?,
            (Intrinsic::Field, [_], [name]) => self.field(object, name)?,
            (Intrinsic::SetField, [_, value], [name, ..]) => {
                self.set_field(object, name, value).map(|()| TypedValue::NONE)?
            }
            (Intrinsic::IsWatched, [], _) => self.boolean(self.types.is_watched(aliases)),
            (Intrinsic::Watch, [], _) => {
                self.types.watch(aliases);
                self.boolean(true)
            }
            (Intrinsic::Adopt, [source], _) => self.split(source, &mut |this, source| {
                let item = this.aliases_of(source).map(|source| this.types.item(source))?;
                let held = this.types.store(aliases, Slot::Item, &item);
                Ok(this.boolean(this.types.are_same(&held, &item)))
            })?,
            (Intrinsic::Append, [value], _) if is_array => self.push(object, value)?,
            (Intrinsic::TakeFirst, [], _) if is_array => self.pop(object, End::First)?,
            (Intrinsic::TakeLast, [], _) if is_array => self.pop(object, End::Last)?,
            _ if is_table => return self.intrinsic_of_table(intrinsic, object, rest, texts),
            _ => return self.type_error(format!("this cannot take {}", object.ty.name())),
        })
    }

    fn intrinsic_of_table(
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
        Ok(match (intrinsic, rest) {
            (Intrinsic::View, [_]) => {
                let kind = [("keys", StructKind::Keys), ("values", StructKind::Values)]
                    .into_iter()
                    .find(|(name, _)| *name == texts[0]);
                self.compose(std::slice::from_ref(table), |parts| {
                    Type::View(kind.map_or(StructKind::Items, |(_, kind)| kind), parts)
                })?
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
                self.native(&natives::find, &[table.clone(), key.clone()])?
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
                    None => self.native(&natives::put, &arguments)?,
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
        let position = self.emit(Op::Glance, &[table.value, word], Type::Int);
        let is_unknown = self.compare_with(Condition::Less, position.value, least);
        self.either(is_unknown, search, |this| known(this, position))
    }

    /// Calls a function of the runtime, with each argument converted to what that takes.
    pub(super) fn native(
        &mut self,
        native: &'static Native,
        arguments: &[TypedValue],
    ) -> Flow<TypedValue> {
        if native.parameters.len() != arguments.len() {
            return self
                .refuse(CompileError::internal(&format!("the library misuses `{}`", native.name)));
        }
        let takes_object = |kind: ParameterKind| kind.is_generic() && kind != ParameterKind::Any;
        let mut pairs = native.parameters.iter().zip(arguments);
        if let Some(index) = pairs.position(|(&kind, argument)| {
            takes_object(kind) && matches!(argument.ty, Type::Union(_))
        }) {
            return self.split(&arguments[index], &mut |this, variant| {
                this.native(
                    native,
                    &[&arguments[..index], std::slice::from_ref(variant), &arguments[index + 1..]]
                        .concat(),
                )
            });
        }
        let pairs = native.parameters.iter().zip(arguments);
        let operands = pairs
            .map(|(&kind, argument)| self.native_argument(kind, argument))
            .collect::<Flow<Vec<_>>>()?;
        let ty = match native.result {
            TypeId::BOOL => Type::Bool,
            TypeId::INT => Type::Int,
            TypeId::FLOAT => Type::Float,
            TypeId::STR => Type::Str,
            _ => Type::None,
        };
        let result = self.checked(Op::Native(native), &operands, ty, Cause::Unstated);
        Ok(if result.ty == Type::None { TypedValue::NONE } else { result })
    }

    fn native_argument(&mut self, kind: ParameterKind, argument: &TypedValue) -> Flow<Value> {
        let expected = match kind {
            ParameterKind::Bool => return self.truth(argument),
            ParameterKind::Int | ParameterKind::Integers => return self.as_int(argument),
            ParameterKind::Float => return self.as_float(argument),
            ParameterKind::Str => return self.as_str(argument),
            ParameterKind::Array | ParameterKind::ArrayMut if !argument.ty.is_array() => "a list",
            ParameterKind::Table | ParameterKind::TableMut if !argument.ty.is_table() => {
                "a dict or a set"
            }
            _ => return Ok(argument.value),
        };
        self.type_error(format!("found {}, expected {expected}", argument.ty.name()))
    }

    /// Each `{}` of `message` is the type of one of `subjects`, and a line break starts the hint.
    fn refuse_as_told<T>(&mut self, message: &TypedValue, subjects: &[TypedValue]) -> Flow<T> {
        let template = self.known_text(message).unwrap_or_default();
        let text = subjects
            .iter()
            .fold(template, |text, subject| text.replacen("{}", &subject.ty.name(), 1));
        self.refuse(match text.split_once('\n') {
            Some((message, hint)) => CompileError::wrong_type(self.at.span, message).hint(hint),
            None => CompileError::wrong_type(self.at.span, text),
        })
    }

    fn refuse_unhashable(&mut self, key: &Type) -> Flow<()> {
        match key {
            Type::Tuple(parts) => parts.iter().try_for_each(|part| self.refuse_unhashable(part)),
            &Type::Object(kind, _) if kind != ObjectKind::Tuple => {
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
