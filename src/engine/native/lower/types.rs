//! The types that lowering infers, and how two are joined where paths meet.
//!
//! Any two types have a join: unlike ones make a union, which carries a tag at run time. An object
//! belongs to an *alias set*. Objects that may be the same one share a set, and its types of items
//! and fields grow with whatever is stored in any of them.

use std::rc::Rc;

use foldhash::HashMap;

use super::intrinsic::Intrinsic;
use crate::engine::native::ir::{Native, ObjectKind, StructKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct AliasSet(u32);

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
    /// make generators that are [stored](Types::store_generator), it is a frame, and has no parts.
    Generator(GeneratorId, Rc<[Self]>),
    /// The way from a closure to the variables of the frame that it was made in.
    Environment(FrameId),
    /// Of at least two different [`Variant`]s.
    Union(Rc<[Self]>),
}

/// What a union holds at most one type of.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Variant {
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

    fn variant(&self) -> Variant {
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

    fn with_parts(&self, parts: Rc<[Self]>) -> Self {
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

/// A place in an object.
#[derive(Clone, Copy)]
pub(super) enum Slot<'n> {
    /// For a table, a tuple of a key and a value.
    Item,
    Field(&'n str),
}

struct AliasSetInfo {
    /// Itself, unless it has been merged into another.
    leader: AliasSet,
    item: Type,
    fields: Vec<(Rc<str>, Type)>,
    /// Whether a loop can tell the order of such a set, or that such a deque has changed.
    is_watched: bool,
    /// A bit for each number of items that code expects of such a tuple.
    lengths: u64,
}

#[derive(Default)]
pub(super) struct Types {
    alias_sets: Vec<AliasSetInfo>,
    /// The order of variants in a union.
    ranks: HashMap<Variant, usize>,
    /// The alias set that tuples of two lengths are joined in.
    joined_tuples: HashMap<[Type; 2], AliasSet>,
    /// For each place that makes generators.
    are_stored: Vec<bool>,
    /// Set whenever something is learnt that code lowered earlier may not have known.
    pub has_changed: bool,
}

impl Types {
    pub fn new_alias_set(&mut self) -> AliasSet {
        let leader = AliasSet(self.alias_sets.len() as u32);
        self.alias_sets.push(AliasSetInfo {
            leader,
            item: Type::Never,
            fields: Vec::new(),
            is_watched: false,
            lengths: 0,
        });
        leader
    }

    pub fn leader(&self, mut aliases: AliasSet) -> AliasSet {
        while self.alias_sets[aliases.0 as usize].leader != aliases {
            aliases = self.alias_sets[aliases.0 as usize].leader;
        }
        aliases
    }

    fn info(&self, aliases: AliasSet) -> &AliasSetInfo {
        &self.alias_sets[self.leader(aliases).0 as usize]
    }

    fn info_mut(&mut self, aliases: AliasSet) -> &mut AliasSetInfo {
        let leader = self.leader(aliases);
        &mut self.alias_sets[leader.0 as usize]
    }

    pub fn fields(&self, aliases: AliasSet) -> &[(Rc<str>, Type)] {
        &self.info(aliases).fields
    }

    pub fn field_index(&self, aliases: AliasSet, name: &str) -> Option<usize> {
        self.fields(aliases).iter().position(|(known, _)| **known == *name)
    }

    pub fn held(&self, aliases: AliasSet, slot: Slot) -> Type {
        self.canonical(match slot {
            Slot::Item => &self.info(aliases).item,
            Slot::Field(name) => self
                .field_index(aliases, name)
                .map_or(&Type::Never, |at| &self.fields(aliases)[at].1),
        })
    }

    pub fn item(&self, aliases: AliasSet) -> Type {
        self.held(aliases, Slot::Item)
    }

    /// Lets `aliases` hold `stored` too, and returns what it holds now.
    pub fn store(&mut self, aliases: AliasSet, slot: Slot, stored: &Type) -> Type {
        self.store_generators_in(stored);
        // A join can merge this very set with another, so it is tried until nothing moves.
        loop {
            let before = self.held(aliases, slot);
            let joined = self.join(&before, stored);
            if self.held(aliases, slot) != before {
                continue;
            } else if joined == before {
                return joined;
            }
            self.has_changed = true;
            match (slot, self.info_mut(aliases)) {
                (Slot::Item, info) => info.item = joined.clone(),
                (Slot::Field(name), info) => {
                    match info.fields.iter_mut().find(|(known, _)| **known == *name) {
                        Some((_, ty)) => *ty = joined.clone(),
                        None => info.fields.push((name.into(), joined.clone())),
                    }
                }
            }
            return joined;
        }
    }

    pub fn is_watched(&self, aliases: AliasSet) -> bool {
        self.info(aliases).is_watched
    }

    pub fn watch(&mut self, aliases: AliasSet) {
        self.has_changed |= !std::mem::replace(&mut self.info_mut(aliases).is_watched, true);
    }

    /// Notes that code expects so many items of `aliases`.
    pub fn note_length(&mut self, aliases: AliasSet, len: usize) {
        self.info_mut(aliases).lengths |= 1 << len.min(63);
    }

    /// A bit for each that has been noted.
    pub fn lengths(&self, aliases: AliasSet) -> u64 {
        self.info(aliases).lengths
    }

    /// Whether the sets of `aliases` need CPython's order. Text has none there that could be
    /// followed.
    pub fn is_ordered_set(&self, aliases: AliasSet) -> bool {
        let item = self.item(aliases);
        self.is_watched(aliases)
            && item.parts().first().is_some_and(|key| self.may_have_fixed_hash(key, 0))
    }

    fn may_have_fixed_hash(&self, ty: &Type, depth: usize) -> bool {
        ty.variants().iter().any(|variant| match variant {
            Type::Tuple(parts) => parts.iter().all(|part| self.may_have_fixed_hash(part, depth)),
            &Type::Object(ObjectKind::Tuple, aliases) => {
                depth > 2 || self.may_have_fixed_hash(&self.item(aliases), depth + 1)
            }
            _ => variant.is_number() || variant.is_instance(),
        })
    }

    pub fn new_generator(&mut self) -> GeneratorId {
        self.are_stored.push(false);
        GeneratorId(self.are_stored.len() as u32 - 1)
    }

    pub fn is_stored(&self, id: GeneratorId) -> bool {
        self.are_stored[id.0 as usize]
    }

    /// Has a place make objects from now on, since its generators are not just used up in one loop.
    pub fn store_generator(&mut self, id: GeneratorId) {
        self.has_changed |= !std::mem::replace(&mut self.are_stored[id.0 as usize], true);
    }

    pub fn store_generators_in(&mut self, ty: &Type) {
        ty.for_each_within(&mut |each| {
            if let Type::Generator(id, _) | Type::Marker(Marker::Spent(id)) = *each {
                self.store_generator(id);
            }
        });
    }

    fn merge(&mut self, a: AliasSet, b: AliasSet) -> AliasSet {
        let [a, b] = [a, b].map(|aliases| self.leader(aliases));
        let (kept, merged) = if a.0 < b.0 { (a, b) } else { (b, a) };
        if kept != merged {
            let info = self.info_mut(merged);
            let (item, fields, is_watched, lengths) = (
                info.item.clone(),
                std::mem::take(&mut info.fields),
                info.is_watched,
                info.lengths,
            );
            info.leader = kept;
            self.info_mut(kept).is_watched |= is_watched;
            self.info_mut(kept).lengths |= lengths;
            self.has_changed = true;
            self.store(kept, Slot::Item, &item);
            fields.iter().for_each(|(name, ty)| _ = self.store(kept, Slot::Field(name), ty));
        }
        self.leader(kept)
    }

    /// The same type as it is known now, with each alias set named by its leader.
    pub fn canonical(&self, ty: &Type) -> Type {
        self.outdated(ty).unwrap_or_else(|| ty.clone())
    }

    /// The canonical form of `ty`, unless it is that already.
    fn outdated(&self, ty: &Type) -> Option<Type> {
        let renewed = |types: &[Type]| {
            let has_outdated = types.iter().any(|each| self.outdated(each).is_some());
            has_outdated.then(|| types.iter().map(|each| self.canonical(each)).collect::<Vec<_>>())
        };
        match *ty {
            Type::Object(kind, aliases) => {
                (self.leader(aliases) != aliases).then(|| Type::Object(kind, self.leader(aliases)))
            }
            Type::Generator(id, _) | Type::Marker(Marker::Spent(id)) if self.is_stored(id) => {
                Some(Type::Generator(id, Rc::default())).filter(|stored| stored != ty)
            }
            Type::Union(ref variants) => renewed(variants).map(|mut variants| {
                variants.sort_by_key(|variant| self.ranks.get(&variant.variant()));
                variants.dedup();
                Self::of_sorted(variants)
            }),
            _ => renewed(ty.parts()).map(|parts| ty.with_parts(parts.into())),
        }
    }

    pub fn are_same(&self, a: &Type, b: &Type) -> bool {
        a == b || self.canonical(a) == self.canonical(b)
    }

    /// A number for each variant, which is the same in every pass.
    pub fn rank(&mut self, variant: &Type) -> usize {
        let next = self.ranks.len();
        *self.ranks.entry(variant.variant()).or_insert(next)
    }

    pub fn join(&mut self, a: &Type, b: &Type) -> Type {
        let (a, b) = (self.canonical(a), self.canonical(b));
        if a == b {
            return a;
        }
        let mut variants = a.variants().to_vec();
        for variant in b.variants() {
            match variants.iter().position(|known| known.is_same_variant(variant)) {
                Some(index) => variants[index] = self.join_alike(&variants[index], variant),
                None => variants.push(variant.clone()),
            }
        }
        variants.sort_by_cached_key(|variant| self.rank(variant));
        self.canonical(&Self::of_sorted(variants))
    }

    fn of_sorted(mut variants: Vec<Type>) -> Type {
        match variants.len() {
            0 | 1 => variants.pop().unwrap_or(Type::Never),
            _ => Type::Union(variants.into()),
        }
    }

    fn join_alike(&mut self, a: &Type, b: &Type) -> Type {
        let aliases = match (a, b) {
            _ if a == b => return a.clone(),
            (Type::Char | Type::Str, _) => return Type::Str,
            (&Type::Object(kind, a), &Type::Object(_, b)) => {
                return Type::Object(kind, self.merge(a, b));
            }
            (&Type::Object(_, aliases), _) | (_, &Type::Object(_, aliases)) => aliases,
            (Type::Tuple(these), Type::Tuple(those)) if these.len() != those.len() => {
                let key = [a.clone(), b.clone()];
                let aliases =
                    self.joined_tuples.get(&key).copied().unwrap_or_else(|| self.new_alias_set());
                *self.joined_tuples.entry(key).or_insert(aliases)
            }
            _ => {
                return a.with_parts(
                    a.parts().iter().zip(b.parts()).map(|(a, b)| self.join(a, b)).collect(),
                );
            }
        };
        for fixed in [a, b].into_iter().filter(|ty| matches!(ty, Type::Tuple(_))) {
            self.note_length(aliases, fixed.parts().len());
            for item in fixed.parts() {
                self.store(aliases, Slot::Item, item);
            }
        }
        Type::Object(ObjectKind::Tuple, aliases)
    }

    /// Whether a value of `ty` can be made one of `wide` with nothing more to learn.
    pub fn fits(&self, ty: &Type, wide: &Type) -> bool {
        let (ty, wide) = (self.canonical(ty), self.canonical(wide));
        let fits_alike = |ty: &Type, wide: &Type| match (ty, wide) {
            (Type::Char, _) => true,
            (Type::Tuple(parts), &Type::Object(_, aliases)) => {
                parts.iter().all(|part| self.fits(part, &self.item(aliases)))
            }
            _ if ty.parts().is_empty() || ty.parts().len() != wide.parts().len() => ty == wide,
            _ => ty.parts().iter().zip(wide.parts()).all(|(part, wide)| self.fits(part, wide)),
        };
        ty == wide
            || ty.variants().iter().all(|ty| {
                wide.variants().iter().any(|wide| ty.is_same_variant(wide) && fits_alike(ty, wide))
            })
    }

    /// Whether joining would merge alias sets or box a tuple, which a dead variable must not cause.
    pub fn is_costly_to_join(&self, a: &Type, b: &Type) -> bool {
        let mut pairs = a.variants().iter().flat_map(|a| b.variants().iter().map(move |b| (a, b)));
        pairs.any(|(a, b)| match (a, b) {
            _ if !a.is_same_variant(b) => false,
            (Type::Object(..), _) | (_, Type::Object(..)) => !self.are_same(a, b),
            _ => {
                a.parts().len() != b.parts().len()
                    || a.parts().iter().zip(b.parts()).any(|(a, b)| self.is_costly_to_join(a, b))
            }
        })
    }

    /// Every type that a value of `ty` can lead to through items.
    pub fn reachable(&self, ty: &Type) -> Vec<Type> {
        let (mut found, mut pending) = (Vec::new(), vec![self.canonical(ty)]);
        while let Some(next) = pending.pop() {
            next.for_each_within(&mut |each| {
                if !found.contains(each) {
                    found.push(each.clone());
                    pending.extend(if let &Type::Object(_, aliases) = each {
                        Some(self.item(aliases))
                    } else {
                        None
                    });
                }
            });
        }
        found
    }
}
