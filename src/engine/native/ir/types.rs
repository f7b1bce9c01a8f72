//! The types of values, and how each lies in words of 64 bits.

use super::RoutineId;

/// An index into [`Types`]. It is also the tag of that type within a union.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TypeId(pub u32);

impl TypeId {
    pub const NEVER: Self = Self(0);
    pub const NONE: Self = Self(1);
    pub const BOOL: Self = Self(2);
    pub const INT: Self = Self(3);
    pub const FLOAT: Self = Self(4);
    pub const CHAR: Self = Self(5);
    pub const STR: Self = Self(6);
    pub const BYTE: Self = Self(7);

    /// As an item of an array.
    pub fn takes_a_byte(self) -> bool {
        matches!(self, Self::BOOL | Self::BYTE)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// It has no values.
    Never,
    Bool,
    Int,
    Float,
    /// A string of one character, as its code.
    Char,
    /// An address and a number of characters.
    Str,
    /// An integer from 0 to 255, which an array holds in one byte.
    Byte,
    /// The words of its parts, one after another.
    Struct(StructKind, Vec<TypeId>),
    /// A tag, and then the words of the variant that has it. If it is [nullable](Layout::nullable),
    /// only an address.
    Union(Vec<TypeId>),
    /// An address. Two types of objects are different even if they are described alike.
    Object(ObjectType),
    /// The address of a generator's frame.
    Frame(RoutineId),
}

/// What a struct is to Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StructKind {
    None,
    Tuple,
    /// A start, a stop and a step.
    Range,
    /// This and the next two are views of a dict, which is their only part.
    Keys,
    Values,
    Items,
    /// Its only part is a string with a character for each byte.
    Bytes,
    /// Something that the runtime never looks into, such as a function.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ObjectType {
    pub kind: ObjectKind,
    /// Of a table, it is a tuple of a key and a value. It is `Never` if there can be none.
    pub item: TypeId,
    pub fields: Vec<TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ObjectKind {
    List,
    /// A tuple whose length is not part of its type.
    Tuple,
    Deque,
    /// A set in the order of insertion.
    Set,
    /// A set in CPython's order.
    OrderedSet,
    Dict,
    Counter,
    DefaultDict,
    /// One with only fields, like the next two.
    Record,
    /// An instance of the class that lowering knows by this number.
    Instance(u32),
    /// The attributes of that class itself.
    Class(u32),
}

impl ObjectKind {
    /// Whether it is a row of items.
    pub fn is_array(self) -> bool {
        matches!(self, Self::List | Self::Tuple | Self::Deque)
    }

    /// Whether it is a hash table of pairs.
    pub fn is_table(self) -> bool {
        self.is_set() || matches!(self, Self::Dict | Self::Counter | Self::DefaultDict)
    }

    pub fn is_set(self) -> bool {
        matches!(self, Self::Set | Self::OrderedSet)
    }

    /// As Python calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Tuple => "tuple",
            Self::Deque => "deque",
            Self::Set | Self::OrderedSet => "set",
            Self::Dict => "dict",
            Self::Counter => "Counter",
            Self::DefaultDict => "defaultdict",
            Self::Record | Self::Instance(_) => "object",
            Self::Class(_) => "type",
        }
    }
}

/// A type, with what follows from it.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub id: TypeId,
    pub ty: Type,
    pub words: usize,
    /// Whether a value may hold an address.
    pub has_addresses: bool,
    pub has_integers: bool,
    /// Whether it is an integer, a `bool`, a character or a flat tuple of those, so that its words
    /// alone compare and hash it unless one stands for a big integer.
    pub is_plain: bool,
    /// A word that is 0 in no value, unless zeros are a value.
    pub nonzero_word: Option<usize>,
    /// Of a union of an object and a type without words, those two. The latter is a null address.
    pub nullable: Option<[TypeId; 2]>,
    pub storage: Storage,
}

/// How an array or a table holds its items.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Storage {
    pub item: TypeId,
    /// Of a table.
    pub key: TypeId,
    /// The bytes from one item to the next. A table's entry starts with a word for its hash, and an
    /// array has one byte for a `bool`, a byte or an item without words.
    pub stride: usize,
}

/// Invariant: every [`TypeId`] within is one of the table's, and every layout is right.
#[derive(Clone, Default)]
pub(crate) struct Types(Vec<Layout>);

impl Types {
    /// The types that have constants in [`TypeId`].
    pub fn fixed() -> Vec<Type> {
        let none = Type::Struct(StructKind::None, Vec::new());
        vec![
            Type::Never,
            none,
            Type::Bool,
            Type::Int,
            Type::Float,
            Type::Char,
            Type::Str,
            Type::Byte,
        ]
    }

    /// The parts of a struct and the variants of a union have to come before it.
    pub fn new(types: Vec<Type>) -> Result<Self, String> {
        let (mut table, len) = (Self(Vec::with_capacity(types.len())), types.len());
        if !types.starts_with(&Self::fixed()) {
            return Err("the first types are not the fixed ones".into());
        }
        for (index, ty) in types.into_iter().enumerate() {
            let (inner, limit) = match &ty {
                Type::Struct(_, inner) | Type::Union(inner) => (inner.clone(), index),
                Type::Object(object) => ([&[object.item], &object.fields[..]].concat(), len),
                _ => (Vec::new(), 0),
            };
            if inner.iter().any(|id| id.0 as usize >= limit) {
                return Err(format!("t{index} holds a type that is not there"));
            }
            table.0.push(table.layout(TypeId(index as u32), ty));
        }
        for index in 0..len {
            if !table.is_well_formed(&table.0[index].ty) {
                return Err(format!("t{index} is malformed"));
            }
            if let Type::Object(ObjectType { kind, item, .. }) = table.0[index].ty {
                table.0[index].storage = table.storage(kind, item);
            }
        }
        Ok(table)
    }

    /// The same types, after `change` has had them.
    pub fn changed(&self, change: impl FnOnce(&mut Vec<Type>)) -> Result<Self, String> {
        let mut types = self.0.iter().map(|layout| layout.ty.clone()).collect();
        change(&mut types);
        Self::new(types)
    }

    fn storage(&self, kind: ObjectKind, item: TypeId) -> Storage {
        let words = self[item].words.saturating_add(kind.is_table().into());
        let stride = if item.takes_a_byte() { 1 } else { words.saturating_mul(8).max(1) };
        Storage { item, key: self.parts(item).first().copied().unwrap_or_default(), stride }
    }

    fn layout(&self, id: TypeId, ty: Type) -> Layout {
        let inner =
            if let Type::Struct(_, inner) | Type::Union(inner) = &ty { &inner[..] } else { &[] };
        let inner = || inner.iter().map(|&id| &self[id]);
        let is_scalar = |ty: &Type| matches!(ty, Type::Bool | Type::Int | Type::Char);
        let is_address = |ty: &Type| matches!(ty, Type::Object(_) | Type::Frame(_));
        let nullable = match ty {
            Type::Union(ref variants) if variants.len() == 2 => {
                let orders = [[variants[0], variants[1]], [variants[1], variants[0]]];
                orders.into_iter().find(|&[a, b]| is_address(&self[a].ty) && self[b].words == 0)
            }
            _ => None,
        };
        let has_addresses =
            is_address(&ty) || ty == Type::Str || inner().any(|each| each.has_addresses);
        let (words, nonzero_word) = match ty {
            Type::Never => (0, None),
            Type::Bool | Type::Int | Type::Float | Type::Char | Type::Byte => (1, None),
            Type::Str => (2, None),
            Type::Object(_) | Type::Frame(_) => (1, Some(0)),
            Type::Union(_) if nullable.is_some() => (1, None),
            Type::Union(_) => {
                let widest = inner().map(|each| each.words).max().unwrap_or(0);
                (widest.saturating_add(1), Some(0))
            }
            Type::Struct(..) => inner().fold((0usize, None), |(words, nonzero_word), part| {
                (
                    words.saturating_add(part.words),
                    nonzero_word.or(part.nonzero_word.map(|at| words + at)),
                )
            }),
        };
        let is_tuple = matches!(ty, Type::Struct(StructKind::Tuple, _));
        Layout {
            id,
            words,
            has_addresses,
            has_integers: ty == Type::Int || inner().any(|each| each.has_integers),
            is_plain: is_scalar(&ty) || is_tuple && inner().all(|each| is_scalar(&each.ty)),
            nonzero_word,
            nullable,
            storage: Storage::default(),
            ty,
        }
    }

    fn is_well_formed(&self, ty: &Type) -> bool {
        match ty {
            Type::Union(variants) => {
                let is_plain = |&id: &TypeId| !matches!(self[id].ty, Type::Union(_) | Type::Never);
                variants.len() > 1 && variants.iter().all(is_plain)
            }
            Type::Struct(StructKind::Bytes, parts) => parts == &[TypeId::STR],
            Type::Struct(StructKind::Range, parts) => parts == &[TypeId::INT; 3],
            Type::Struct(StructKind::Keys | StructKind::Values | StructKind::Items, parts) => {
                let is_table = |only| self.object(only).is_some_and(|it| it.kind.is_table());
                matches!(parts[..], [only] if is_table(only))
            }
            &Type::Object(ObjectType { kind, item, .. }) if item != TypeId::NEVER => {
                kind.is_array() || kind.is_table() && self.parts(item).len() == 2
            }
            _ => true,
        }
    }

    pub fn all(&self) -> &[Layout] {
        &self.0
    }

    pub fn object(&self, id: TypeId) -> Option<&ObjectType> {
        if let Type::Object(object) = &self[id].ty { Some(object) } else { None }
    }

    /// Whether it is a tuple whose length is part of its type.
    pub fn is_tuple(&self, id: TypeId) -> bool {
        matches!(self[id].ty, Type::Struct(StructKind::Tuple, _))
    }

    /// Those of a struct.
    #[inline]
    pub fn parts(&self, id: TypeId) -> &[TypeId] {
        if let Type::Struct(_, parts) = &self[id].ty { parts } else { &[] }
    }

    /// Those of a union, or else the type itself.
    pub fn variants(&self, id: TypeId) -> &[TypeId] {
        match &self[id] {
            Layout { ty: Type::Union(variants), .. } => variants,
            layout => std::slice::from_ref(&layout.id),
        }
    }

    /// How many words values of these types take together.
    pub fn words_of(&self, ids: &[TypeId]) -> usize {
        ids.iter().map(|&id| self[id].words).sum()
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Layout;

    #[inline]
    fn index(&self, id: TypeId) -> &Layout {
        &self.0[id.0 as usize]
    }
}
