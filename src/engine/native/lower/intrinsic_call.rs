//! Lowers a call of `rt.NAME`: one of the runtime's functions, or an intrinsic.

use super::expression::MAX_FIXED_LEN;
use super::intrinsic::{Intrinsic, Need};
use super::lattice::Slot;
use super::types::{Marker, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{
    Cause, End, ErrorClass, Native, ObjectKind, Op, ParameterKind, TypeId, UnaryOp, Value,
};
use crate::engine::native::runtime::natives;
use crate::lang::CompileError;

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
            "HINT" => Some(Marker::TypeHint),
            "NOT_IMPLEMENTED" => Some(Marker::NotImplemented),
            "THROWN" => return Ok(self.integer(ErrorClass::Thrown as i64)),
            "variable" => return self.library_member("objects", "evaluated"),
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
        if let Some((subject, others)) =
            arguments.split_first().filter(|_| intrinsic.is_type_test())
        {
            return Ok(of(
                Type::Bool,
                match self.type_test(intrinsic, &subject.ty, others) {
                    Some(passes) => self.is_variant(subject, passes),
                    None => self.is_instance(subject, &others[0])?,
                },
            ));
        }
        use Intrinsic::{Claim, IsNoted, IsScript, Note, SetState, State};
        Ok(match (intrinsic, arguments) {
            (Claim | IsNoted | IsScript | Note | SetState | State, _) => {
                self.intrinsic_of_program(intrinsic, arguments, &self.texts_among(arguments))?
            }
            (Intrinsic::MayBe, [value, ..]) => self.boolean(
                value
                    .ty
                    .variants()
                    .iter()
                    .any(|ty| texts.iter().any(|name| name == self.builtin_name(ty))),
            ),
            (Intrinsic::NeedsText | Intrinsic::NeedsEquality | Intrinsic::NeedsOrder, [value]) => {
                let need = match intrinsic {
                    Intrinsic::NeedsText => Need::Text,
                    Intrinsic::NeedsOrder => Need::Order,
                    _ => Need::Equality,
                };
                let is_needed = self.needs_library(&value.ty, need);
                self.boolean(is_needed)
            }
            (Intrinsic::Lack, [message]) => {
                return self.refuse(self.error(self.known_text(message).unwrap_or_default()));
            }
            (Intrinsic::Stored, [generator]) => {
                self.types.store_generators_in(&generator.ty);
                of(self.types.canonical(&generator.ty), generator.value)
            }
            (Intrinsic::AsInt, [value]) => of(Type::Int, self.as_int(value)?),
            (Intrinsic::Byte, [value]) => {
                self.as_int(value).map(|it| self.unary(UnaryOp::ToByte, it, Type::Byte))?
            }
            (Intrinsic::BraceFormat, [format, values, keywords]) => {
                self.brace_format(format, values, keywords)?
            }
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
            (Intrinsic::Pair, [_, _]) => self.tuple(arguments)?,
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
            (Intrinsic::CheckPattern, [pattern, flags]) => {
                self.check_pattern(pattern, flags.value)?
            }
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

    pub(super) fn misused<T>(&mut self, intrinsic: Intrinsic) -> Flow<T> {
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
        if let Some(result) = self.reflect(intrinsic, first, rest) {
            return result;
        }
        let known = rest.first().and_then(|index| self.known_integer(index.value));
        Ok(match (intrinsic, rest, texts) {
            (Intrinsic::LoneCode, [], _) if first.ty.is_text() => {
                TypedValue::of(Type::Int, self.lone_code(first))
            }
            (Intrinsic::LoneCode, [], _) => {
                return self
                    .type_error(format!("found {}, expected a str", self.name_of(&first.ty)));
            }
            (Intrinsic::Part, ..) => self.part(first, known.unwrap_or(0) as usize),
            (Intrinsic::TupleOf, [len], _) => match known {
                Some(len @ 0..) if len <= MAX_FIXED_LEN as i64 => {
                    let item = |index| {
                        let index = self.integer(index).value;
                        self.item_at(first, index)
                    };
                    (0..len)
                        .map(item)
                        .collect::<Flow<Vec<_>>>()
                        .and_then(|items| self.display(&items))?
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
            (Intrinsic::GuessLength, [], _) => self.guess_length(object)?,
            (Intrinsic::MayHold | Intrinsic::HoldsOnly, ..) => {
                let item = self.types.item(aliases);
                let is_named = |ty| texts.iter().any(|name| name == self.builtin_name(ty));
                self.boolean(match intrinsic {
                    Intrinsic::MayHold => {
                        item == Type::Never || item.variants().iter().any(is_named)
                    }
                    _ => item != Type::Char && is_named(&item),
                })
            }
            (Intrinsic::Like, [], _) => self.with_unbound_fields(Op::New, object.ty.clone())?,
            (Intrinsic::HasField, [_], [name]) => {
                self.boolean(self.types.field_index(aliases, name).is_some())
            }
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
            _ => return self.type_error(format!("this cannot take {}", self.name_of(&object.ty))),
        })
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
        self.type_error(format!("found {}, expected {expected}", self.name_of(&argument.ty)))
    }

    /// Each `{}` of `message` is the type of one of `subjects`, and a line break starts the hint.
    fn refuse_as_told<T>(&mut self, message: &TypedValue, subjects: &[TypedValue]) -> Flow<T> {
        let template = self.known_text(message).unwrap_or_default();
        let text = subjects
            .iter()
            .fold(template, |text, subject| text.replacen("{}", &self.name_of(&subject.ty), 1));
        self.refuse(match text.split_once('\n') {
            Some((message, hint)) => CompileError::wrong_type(self.at.span, message).hint(hint),
            None => CompileError::wrong_type(self.at.span, text),
        })
    }
}
