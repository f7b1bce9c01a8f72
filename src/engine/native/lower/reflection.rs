//! The intrinsics by which the library looks at classes, attributes and the program as a whole.

use super::class::{ClassInfo, ClassOrigin};
use super::frame::MODULE;
use super::intrinsic::{Intrinsic, Need};
use super::lattice::Slot;
use super::table::HASHED;
use super::types::{ClassId, Marker, Shape, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{ErrorClass, ObjectKind, Op, StructKind};
use crate::engine::native::library;

impl<'a> Lowerer<'a> {
    /// Whether the library has to do that for `ty`, since Rust never calls generated code.
    pub(super) fn needs_library(&mut self, ty: &Type, need: Need) -> bool {
        if ty.is_number() || ty.is_text() {
            return false;
        }
        self.types.reachable(ty).iter().any(|ty| match (ty, need) {
            (Type::Function(..) | Type::Marker(_) | Type::Generator(..), _) => *ty != Type::UNBOUND,
            (&Type::Struct(Shape::Value(class), _), Need::Text) => {
                self.struct_kind(class) != StructKind::Bytes
            }
            (&Type::Struct(Shape::Value(class), _), _)
                if self.struct_kind(class) != StructKind::Opaque =>
            {
                let names = ["__eq__", "__ge__", "__gt__", "__hash__", "__le__", "__lt__"];
                names
                    .iter()
                    .filter_map(|name| self.definer_in(class, name))
                    .any(|it| matches!(self.class(it).origin, ClassOrigin::File(_)))
            }
            (Type::Object(ObjectKind::Instance(_), _), Need::Equality) => {
                self.has_method(ty, "__eq__") || self.has_method(ty, "__hash__")
            }
            (Type::Struct(..) | Type::Object(ObjectKind::Instance(_), _), _) => true,
            (
                Type::Object(
                    ObjectKind::Counter | ObjectKind::DefaultDict | ObjectKind::Class(_),
                    _,
                ),
                Need::Text,
            ) => true,
            (&Type::Object(_, aliases), Need::Text) => {
                self.types.field_index(aliases, "maxlen").is_some()
            }
            (Type::Object(ObjectKind::Set, _), Need::Order) | (Type::Range, Need::Equality) => true,
            (&Type::Object(_, aliases), _) => self.types.field_index(aliases, HASHED).is_some(),
            _ => false,
        })
    }

    /// Which variants of `ty` pass a test with these `others` as further arguments, unless only a
    /// run can tell.
    pub(super) fn type_test(
        &mut self,
        test: Intrinsic,
        ty: &Type,
        others: &[TypedValue],
    ) -> Option<impl Fn(&Type) -> bool + use<>> {
        let names = self.texts_among(others);
        let classes = others
            .first()
            .filter(|_| test == Intrinsic::IsInstance)
            .and_then(|it| self.classes_in(&it.ty));
        if test == Intrinsic::IsInstance
            && (classes.is_none() || ty.variants().iter().any(|it| self.is_failure(it)))
        {
            return None;
        }
        let passes = |&ty: &&Type| match (test, &classes) {
            (_, Some(classes)) => {
                let class = self.class_of(ty);
                self.is_among(class, classes)
            }
            (Intrinsic::IsAlike, _) => ty.is_same_variant(&others[0].ty),
            (Intrinsic::IsArray, _) => ty.is_array(),
            (Intrinsic::IsCharacter, _) => *ty == Type::Char,
            (Intrinsic::IsMapped, _) => self.is_mapped(ty, &others[0].ty),
            (Intrinsic::IsFixed, _) => matches!(ty, Type::Tuple(_)),
            (Intrinsic::HasMethod, _) => ty.is_instance() && self.has_method(ty, &names[0]),
            (Intrinsic::IsClass, _) => self.as_class(ty).is_some(),
            _ => names.iter().any(|name| name == self.builtin_name(ty)),
        };
        let passing: Vec<_> = ty.variants().iter().filter(passes).cloned().collect();
        Some(move |ty: &Type| passing.iter().any(|it| it.is_same_variant(ty)))
    }

    /// For those that say or ask something about the whole program, and take constant `texts`.
    pub(super) fn intrinsic_of_program(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[TypedValue],
        texts: &[String],
    ) -> Flow<TypedValue> {
        let Some(name) = texts.first() else { return Ok(self.boolean(self.is_script)) };
        let (record, field) = (self.record_of(MODULE), format!(".{name}"));
        let globals = self.emit(Op::Globals, &[], record);
        let aliases = self.aliases_of(&globals)?;
        match (intrinsic, arguments) {
            (Intrinsic::IsNoted, _) => return Ok(self.boolean(self.inference.notes.contains(name))),
            (Intrinsic::Note, _) => self.note(name),
            (Intrinsic::State, _) if self.types.field_index(aliases, &field).is_some() => {
                return self
                    .field(&globals, &field)
                    .and_then(|it| self.or_else(&it, &mut |_| Ok(TypedValue::NONE)));
            }
            (Intrinsic::SetState, [_, value]) => {
                self.types.store(aliases, Slot::Field(&field), &Type::UNBOUND);
                self.set_field(&globals, &field, value)?;
            }
            (Intrinsic::Claim, _) => return self.claim(name, texts.get(1)),
            _ => {}
        }
        Ok(TypedValue::NONE)
    }

    /// Python's layers of a stream have buffers of their own, whose sizes a mix of them would show.
    /// Without a `layer`, the current place opens a new one.
    fn claim(&mut self, stream: &str, layer: Option<&String>) -> Flow<TypedValue> {
        let layer = layer.cloned().unwrap_or_else(|| {
            format!("`open` on line {}", self.source.position(self.at.span).line)
        });
        match self.output.claims.entry(stream.into()).or_insert_with(|| layer.clone()).clone() {
            _ if !self.is_script && stream == "input" => self.refuse(
                self.error("only a script can read the input")
                    .hint("casemill does the I/O: the fields are the parameters of `solve`"),
            ),
            earlier if earlier == layer => Ok(TypedValue::NONE),
            earlier => self.refuse(self.error(format!(
                "using the {stream} through both {earlier} and {layer} is not supported"
            ))),
        }
    }

    pub(super) fn keyword(&mut self, keywords: &TypedValue, name: &str) -> Option<TypedValue> {
        let Type::Struct(Shape::Keywords(id), _) = keywords.ty else { return None };
        let index = self.inference.keyword_names[id as usize].iter().position(|&it| it == name)?;
        Some(self.part(keywords, index))
    }

    /// For one variant of the `first` argument. `None` if the intrinsic is of another kind.
    pub(super) fn reflect(
        &mut self,
        intrinsic: Intrinsic,
        first: &TypedValue,
        rest: &[TypedValue],
    ) -> Option<Flow<TypedValue>> {
        let name = rest.first().and_then(|name| self.known_text(name));
        let class = self.as_class(&first.ty).or_else(|| self.class_of(&first.ty));
        Some(match (intrinsic, rest, name, class) {
            (Intrinsic::TypeOf, ..) => self.type_of(first),
            (Intrinsic::ClassName, _, _, Some(class)) => Ok(self.text(self.class(class).name)),
            (Intrinsic::QualifiedName, _, _, Some(class)) => match self.class(class) {
                ClassInfo { origin: ClassOrigin::File(_), name, .. }
                    if self.is_script && self.module.code.scope.locals.contains_key(*name) =>
                {
                    Ok(self.text(&format!("__main__.{name}")))
                }
                &ClassInfo { origin: ClassOrigin::Library(..), name, .. }
                    if name == "NoneType" || library::builtin(name).is_some() =>
                {
                    Ok(self.text(name))
                }
                _ => self.fail(
                    ErrorClass::Unsupported,
                    "casemill does not know how Python shows this class",
                ),
            },
            (Intrinsic::Bind, [receiver], ..) => self.method(first, receiver),
            (Intrinsic::Parts, ..) => {
                let parts = self.parts(first);
                self.tuple(&parts)
            }
            (Intrinsic::Value, parts, _, Some(class)) => self.value_of_class(class, parts),
            (Intrinsic::IsSubclass, [classes], _, class) => match self.classes_in(&classes.ty) {
                Some(classes) => Ok(self.boolean(self.is_among(class, &classes))),
                None => self.refuse(self.error("casemill cannot tell which classes these are")),
            },
            (Intrinsic::MixIn, [mixin], _, Some(class)) => {
                if let Some(mixin) = self.as_class(&mixin.ty) {
                    self.mix_in(class, mixin);
                }
                let with_fields = self
                    .class(class)
                    .order
                    .iter()
                    .filter(|&&it| !self.class(it).definition.fields.is_empty());
                match with_fields.count() {
                    0 | 1 => Ok(TypedValue::NONE),
                    _ => self.refuse(
                        self.error("a `dataclass` that adds fields to another is not supported"),
                    ),
                }
            }
            (Intrinsic::Names, _, _, Some(class)) => {
                let names: Vec<_> = match first.ty {
                    Type::Struct(Shape::Keywords(id), _) => {
                        self.inference.keyword_names[id as usize].clone()
                    }
                    _ => self.field_names(class).iter().map(|name| &*name.text).collect(),
                };
                let names: Vec<_> =
                    names.into_iter().map(|name| self.string_constant(name)).collect();
                self.tuple(&names)
            }
            (Intrinsic::Keyword, [_, default], Some(name), _) => {
                Ok(self.keyword(first, &name).unwrap_or_else(|| default.clone()))
            }
            (Intrinsic::GetAttribute, [_, default], Some(name), _) if name.rfind('.') < Some(1) => {
                self.get_attribute(first, &name, default)
            }
            (Intrinsic::SetAttribute, [_, value], Some(name), _) => {
                self.set_named_attribute(first, &name, value).map(|()| TypedValue::NONE)
            }
            (Intrinsic::GetAttribute | Intrinsic::SetAttribute, ..) => {
                self.refuse(self.error("the name of an attribute has to be a constant"))
            }
            (Intrinsic::CopyFields, [source, copier], ..) => {
                self.copy_fields(first, source, copier).map(|()| TypedValue::NONE)
            }
            _ => return None,
        })
    }

    fn value_of_class(&mut self, class: ClassId, parts: &[TypedValue]) -> Flow<TypedValue> {
        let mut parts = parts.to_vec();
        if let ([text], StructKind::Bytes) = (&mut parts[..], self.struct_kind(class)) {
            *text = TypedValue::of(Type::Str, self.as_str(text)?);
        }
        parts.iter().for_each(|part| self.types.store_generators_in(&part.ty));
        self.compose(&parts, |parts| Type::Struct(Shape::Value(class), parts))
    }

    fn get_attribute(
        &mut self,
        owner: &TypedValue,
        name: &str,
        default: &TypedValue,
    ) -> Flow<TypedValue> {
        let is_sure = self.has_known_attributes(&owner.ty) && !name.starts_with("__");
        if default.ty == Type::Marker(Marker::Missing) {
            return self.named_attribute(owner, name);
        }
        let found = self.find_attribute(owner, name)?;
        self.or_else(&found, &mut |this| match is_sure {
            true => Ok(default.clone()),
            false => this.refuse(this.error(format!(
                "casemill cannot tell whether {} has `{name}`",
                this.name_of(&owner.ty)
            ))),
        })
    }

    /// Gives `object` what `copier` makes of each attribute of `source`, which is of its class.
    fn copy_fields(
        &mut self,
        object: &TypedValue,
        source: &TypedValue,
        copier: &TypedValue,
    ) -> Flow<()> {
        let aliases = self.aliases_of(source)?;
        for (name, _) in
            self.types.fields(aliases).to_vec().into_iter().filter(|(name, _)| &**name != ".copy")
        {
            let copy = self.field(source, &name).and_then(|value| {
                self.split(&value, &mut |this, value| match value.ty == Type::UNBOUND
                    || name.starts_with('.')
                {
                    true => Ok(value.clone()),
                    false => this.call_value(copier, vec![value.clone()].into()),
                })
            })?;
            self.set_field(object, &name, &copy)?;
        }
        Ok(())
    }
}
