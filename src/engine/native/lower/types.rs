//! The types that lowering infers.

use std::rc::Rc;

use super::intrinsic::Intrinsic;
use crate::engine::native::ir::{Native, ObjectKind, StructKind};

/// Objects that may be the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct AliasSet(pub u32);

/// A function's code together with the frame that it was defined in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClosureId(pub u32);

/// One place where a function is inlined, or one routine of it. The module's is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FrameId(pub u32);

/// One place that makes generators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct GeneratorId(pub u32);

/// One `class` statement as it is lowered at one place, or a class of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClassId(pub u32);

/// A function as it is lowered for one set of argument types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SpecializationId(pub usize);

/// What a [`Type::Struct`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// An instance of a class whose instances never change, and so need no object.
    Value(ClassId),
    /// Something to call, and its first argument.
    Method,
    /// What `super` gives in a method of that class, for its only part.
    Super(ClassId),
    /// The values of `**keywords`, with a number for their names.
    Keywords(u32),
}

/// A type with one value, which takes no words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Marker {
    /// Of a variable that is not assigned.
    Unbound,
    /// Of a variable that has given up its generator.
    Spent(GeneratorId),
    /// The library's default for an argument that may be anything, `None` too.
    Missing,
    NotImplemented,
    Ellipsis,
    /// One of the library's. A file's own class is an object.
    Class(ClassId),
    TypeHint,
    Module(&'static str),
    Intrinsic(Intrinsic),
    Native(&'static Native),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    /// Of what no case ever computes, such as an item of a list that stays empty.
    Never,
    None,
    Bool,
    Int,
    Float,
    /// An item of a `bytearray`, which the library makes an `int` of.
    Byte,
    /// A string that is known to have one character.
    Char,
    Str,
    Range,
    Marker(Marker),
    Tuple(Rc<[Self]>),
    /// A set is never an `OrderedSet` here. Its alias set says whether its order can be seen.
    Object(ObjectKind, AliasSet),
    /// The keys, the values or the items of a dict, which is its only part.
    View(StructKind, Rc<[Self]>),
    /// With what it carries: its environment, its defaults, and any record of attributes.
    Function(ClosureId, Rc<[Self]>),
    Struct(Shape, Rc<[Self]>),
    /// One that has not started, with its environment and its arguments. Once its place is known to
    /// make generators that are stored, it is a frame, and has no parts.
    Generator(GeneratorId, Rc<[Self]>),
    /// The way from a closure to the variables of the frame that it was made in.
    Environment(FrameId),
    /// Of at least two different [`Variant`]s.
    Union(Rc<[Self]>),
}

/// What a union holds at most one type of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Variant {
    Exactly(Type),
    Object(ObjectKind),
    View(StructKind, ObjectKind),
    Function(ClosureId),
    Struct(Shape),
    Method(Box<Self>),
    Generator(GeneratorId),
}

impl Type {
    pub const UNBOUND: Self = Self::Marker(Marker::Unbound);

    /// The types whose values stand one after another in its own.
    pub fn parts(&self) -> &[Self] {
        const OF_RANGE: &[Type] = &[Type::Int, Type::Int, Type::Int];
        match self {
            Self::Tuple(parts)
            | Self::View(_, parts)
            | Self::Function(_, parts)
            | Self::Struct(_, parts)
            | Self::Generator(_, parts) => parts,
            Self::Range => OF_RANGE,
            _ => &[],
        }
    }

    pub fn variants(&self) -> &[Self] {
        match self {
            Self::Union(variants) => variants,
            Self::Never => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Calls `visit` with it, and with each type among its own words.
    pub fn for_each_within(&self, visit: &mut impl FnMut(&Self)) {
        let inner = if let Self::Union(variants) = self { variants } else { self.parts() };
        visit(self);
        inner.iter().for_each(|each| each.for_each_within(visit));
    }

    /// How many types it is made of.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.for_each_within(&mut |_| size += 1);
        size
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int | Self::Bool)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Bool | Self::Float)
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Str | Self::Char)
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Object(kind, _) if kind.is_array())
    }

    pub fn is_table(&self) -> bool {
        matches!(self, Self::Object(kind, _) if kind.is_table())
    }

    /// Whether it is an instance of a class that lowering does not know by itself.
    pub fn is_instance(&self) -> bool {
        matches!(self, Self::Object(ObjectKind::Instance(_), _) | Self::Struct(Shape::Value(_), _))
    }

    pub fn may_be_unbound(&self) -> bool {
        self.variants().contains(&Self::UNBOUND)
    }

    /// Whether a value has to be carried, since its type does not say all.
    pub fn has_words(&self) -> bool {
        match self {
            Self::Never | Self::None | Self::Marker(_) => false,
            Self::Tuple(parts) | Self::Function(_, parts) | Self::Struct(_, parts) => {
                parts.iter().any(Self::has_words)
            }
            _ => true,
        }
    }

    /// Of any object, a fixed tuple too.
    pub fn kind(&self) -> Option<ObjectKind> {
        match *self {
            Self::Tuple(_) => Some(ObjectKind::Tuple),
            Self::Object(kind, _) => Some(kind),
            _ => None,
        }
    }

    /// As Python calls it, unless it is a union or an instance.
    pub fn class_name(&self) -> &'static str {
        match self {
            Self::Never | Self::None | Self::Union(_) => "None",
            Self::Bool => "bool",
            Self::Int | Self::Byte => "int",
            Self::Float => "float",
            Self::Char | Self::Str => "str",
            Self::Range => "range",
            Self::Tuple(_) => "tuple",
            Self::Object(kind, _) => kind.name(),
            Self::View(StructKind::Keys, _) => "dict_keys",
            Self::View(StructKind::Values, _) => "dict_values",
            Self::View(..) => "dict_items",
            Self::Function(..) | Self::Marker(Marker::Intrinsic(_) | Marker::Native(_)) => {
                "function"
            }
            Self::Generator(..) | Self::Marker(Marker::Spent(_)) => "generator",
            Self::Marker(Marker::Module(_)) => "module",
            Self::Marker(Marker::Class(_)) => "type",
            Self::Marker(Marker::NotImplemented) => "NotImplemented",
            Self::Marker(Marker::Ellipsis) => "ellipsis",
            Self::Marker(Marker::TypeHint) => "type hint",
            Self::Struct(Shape::Value(_), _) => "object",
            Self::Struct(Shape::Method, _) => "method",
            Self::Struct(Shape::Super(_), _) => "super",
            Self::Struct(Shape::Keywords(_), _) => "keywords",
            Self::Marker(_) | Self::Environment(_) => "no value",
        }
    }

    pub fn variant(&self) -> Variant {
        match self {
            Self::Char => Variant::Exactly(Self::Str),
            Self::Tuple(_) => Variant::Object(ObjectKind::Tuple),
            &Self::Object(kind, _) => Variant::Object(kind),
            Self::View(kind, table) => {
                Variant::View(*kind, table[0].kind().unwrap_or(ObjectKind::Dict))
            }
            &Self::Function(closure, _) => Variant::Function(closure),
            Self::Struct(Shape::Method, parts) => Variant::Method(parts[0].variant().into()),
            &Self::Struct(shape, _) => Variant::Struct(shape),
            &Self::Generator(id, _) => Variant::Generator(id),
            _ => Variant::Exactly(self.clone()),
        }
    }

    pub fn is_same_variant(&self, other: &Self) -> bool {
        self.variant() == other.variant()
    }

    pub fn with_parts(&self, parts: Rc<[Self]>) -> Self {
        match *self {
            Self::View(kind, _) => Self::View(kind, parts),
            Self::Function(closure, _) => Self::Function(closure, parts),
            Self::Struct(shape, _) => Self::Struct(shape, parts),
            Self::Generator(id, _) => Self::Generator(id, parts),
            Self::Range => Self::Range,
            _ => Self::Tuple(parts),
        }
    }
}
