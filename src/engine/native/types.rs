//! The static types, and how two are joined where paths meet.
//!
//! Any two types have a join: unlike ones make a union, which carries a tag at run time. A
//! container belongs to an *alias set*. Containers that may be the same object share one, and its item
//! type grows with whatever is stored in any of them.

use std::rc::Rc;

use foldhash::HashMap;

use super::shape::{Container, Shape, ShapeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct AliasSet(u32);

/// A function's code together with the scope that it was defined in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClosureId(pub u32);

/// A type with one value, which takes no words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Marker {
    /// Of a variable that is not assigned.
    Unbound,
    /// Of a variable whose generator has been used.
    Spent,
    /// The library's default for an argument that may be anything, `None` too.
    Missing,
    Match,
    /// The `out` of `check`.
    Output,
    TypeHint,
    Module(&'static str),
    /// One that lowering carries out itself.
    Intrinsic(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    /// Of what no case ever computes, such as an item of a list that stays empty.
    Never,
    None,
    Bool,
    Int,
    Float,
    Str,
    Range,
    Marker(Marker),
    Tuple(Rc<[Self]>),
    Container(Container, AliasSet),
    /// With the values that it carries: its defaults, its cache, or the object of a method.
    Function(ClosureId, Rc<[Self]>),
    /// One that has not started, with its arguments. Without a function it is `zip`.
    Generator(Option<ClosureId>, Rc<[Self]>),
    /// Of at least two different [`Variant`]s, in the order of their tags.
    Union(Rc<[Self]>),
}

/// What a union holds at most one type of.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Variant {
    Exactly(Type),
    Container(Container),
    Function(ClosureId),
    Generator(Option<ClosureId>, usize),
}

impl Type {
    pub const UNBOUND: Self = Self::Marker(Marker::Unbound);

    pub fn words(&self) -> usize {
        match self {
            Self::Never | Self::None | Self::Marker(_) => 0,
            Self::Bool | Self::Int | Self::Float | Self::Container(..) => 1,
            Self::Str => 2,
            Self::Range => 3,
            Self::Union(variants) => 1 + variants.iter().map(Self::words).max().unwrap_or(0),
            _ => self.parts().iter().map(Self::words).sum(),
        }
    }

    /// The types whose words stand one after another in its own.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Tuple(parts) | Self::Function(_, parts) | Self::Generator(_, parts) => parts,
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

    /// Whether `test` holds for it, or for a type among its own words.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        let inner = if let Self::Union(variants) = self { variants } else { self.parts() };
        test(self) || inner.iter().any(|each| each.any(test))
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int | Self::Bool)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Bool | Self::Float)
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Container(container, _) if container.is_array())
    }

    pub fn container(&self) -> Option<Container> {
        match *self {
            Self::Tuple(_) => Some(Container::Tuple),
            Self::Container(container, _) => Some(container),
            _ => None,
        }
    }

    /// As Python calls it.
    pub fn name(&self) -> String {
        match self {
            Self::Never | Self::None => "None",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Str => "str",
            Self::Range => "range",
            Self::Tuple(_) => "tuple",
            Self::Container(container, _) => container.name(),
            Self::Function(..) | Self::Marker(Marker::Intrinsic(_)) => "function",
            Self::Generator(..) | Self::Marker(Marker::Spent) => "generator",
            Self::Marker(Marker::Module(_)) => "module",
            Self::Marker(Marker::Match) => "re.Match",
            Self::Marker(Marker::Output) => "out",
            Self::Marker(_) => "no value",
            Self::Union(variants) => {
                return variants.iter().map(Self::name).collect::<Vec<_>>().join(" | ");
            }
        }
        .into()
    }

    fn variant(&self) -> Variant {
        match self {
            Self::Tuple(_) => Variant::Container(Container::Tuple),
            &Self::Container(container, _) => Variant::Container(container),
            &Self::Function(closure, _) => Variant::Function(closure),
            Self::Generator(source, parts) => Variant::Generator(*source, parts.len()),
            _ => Variant::Exactly(self.clone()),
        }
    }

    pub fn is_same_variant(&self, other: &Self) -> bool {
        self.variant() == other.variant()
    }

    fn with_parts(&self, parts: Rc<[Self]>) -> Self {
        match *self {
            Self::Function(closure, _) => Self::Function(closure, parts),
            Self::Generator(source, _) => Self::Generator(source, parts),
            _ => Self::Tuple(parts),
        }
    }
}

/// What an alias set of containers holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    /// For a table, a tuple of a key and a value.
    Item,
    /// Of a `defaultdict`.
    Factory,
}

struct AliasSetInfo {
    /// Itself, unless it has been merged into another.
    leader: AliasSet,
    slots: [Type; 2],
    /// Whether cases may see one of its containers that is not their own.
    is_shared: bool,
}

#[derive(Default)]
pub(super) struct Types {
    alias_sets: Vec<AliasSetInfo>,
    tags: HashMap<Variant, i64>,
    /// The alias set that tuples of two lengths are joined in.
    tuple_classes: HashMap<[Type; 2], AliasSet>,
    /// Set whenever something is learnt that code lowered earlier may not have known.
    pub has_changed: bool,
}

impl Types {
    pub fn new_class(&mut self) -> AliasSet {
        let leader = AliasSet(self.alias_sets.len() as u32);
        self.alias_sets.push(AliasSetInfo {
            leader,
            slots: [Type::Never, Type::Never],
            is_shared: false,
        });
        leader
    }

    pub fn leader(&self, mut aliases: AliasSet) -> AliasSet {
        while self.alias_sets[aliases.0 as usize].leader != aliases {
            aliases = self.alias_sets[aliases.0 as usize].leader;
        }
        aliases
    }

    fn info(&mut self, aliases: AliasSet) -> &mut AliasSetInfo {
        let leader = self.leader(aliases);
        &mut self.alias_sets[leader.0 as usize]
    }

    pub fn held(&self, aliases: AliasSet, slot: Slot) -> Type {
        self.canonical(&self.alias_sets[self.leader(aliases).0 as usize].slots[slot as usize])
    }

    pub fn item(&self, aliases: AliasSet) -> Type {
        self.held(aliases, Slot::Item)
    }

    /// Lets `aliases` hold `stored` too, and returns what it holds now.
    pub fn store(&mut self, aliases: AliasSet, slot: Slot, stored: &Type) -> Type {
        // A join can merge this very set with another, so it is tried until nothing moves.
        loop {
            let before = self.held(aliases, slot);
            let joined = self.join(&before, stored);
            if self.held(aliases, slot) != before {
                continue;
            }
            if joined != before {
                self.info(aliases).slots[slot as usize] = joined.clone();
                self.has_changed = true;
            }
            return joined;
        }
    }

    pub fn is_shared(&self, aliases: AliasSet) -> bool {
        self.alias_sets[self.leader(aliases).0 as usize].is_shared
    }

    pub fn share(&mut self, aliases: AliasSet) {
        self.has_changed |= !std::mem::replace(&mut self.info(aliases).is_shared, true);
    }

    fn merge(&mut self, a: AliasSet, b: AliasSet) -> AliasSet {
        let [a, b] = [a, b].map(|aliases| self.leader(aliases));
        let (kept, merged) = if a.0 < b.0 { (a, b) } else { (b, a) };
        if kept != merged {
            let info = self.info(merged);
            let ([item, factory], is_shared) = (info.slots.clone(), info.is_shared);
            info.leader = kept;
            self.info(kept).is_shared |= is_shared;
            self.has_changed = true;
            self.store(kept, Slot::Item, &item);
            self.store(kept, Slot::Factory, &factory);
        }
        self.leader(kept)
    }

    /// The same type, with each alias set named by its leader.
    pub fn canonical(&self, ty: &Type) -> Type {
        let all = |types: &[Type]| types.iter().map(|each| self.canonical(each)).collect();
        match ty {
            &Type::Container(container, aliases) => {
                Type::Container(container, self.leader(aliases))
            }
            Type::Union(variants) => Type::Union(all(variants)),
            _ if ty.parts().is_empty() => ty.clone(),
            _ => ty.with_parts(all(ty.parts())),
        }
    }

    pub fn are_same(&self, a: &Type, b: &Type) -> bool {
        a == b || self.canonical(a) == self.canonical(b)
    }

    pub fn tag(&mut self, variant: &Type) -> i64 {
        let next = self.tags.len() as i64;
        *self.tags.entry(variant.variant()).or_insert(next)
    }

    pub fn join(&mut self, a: &Type, b: &Type) -> Type {
        if a == b {
            return self.canonical(a);
        }
        let mut variants = a.variants().to_vec();
        for variant in b.variants() {
            match variants.iter().position(|known| known.is_same_variant(variant)) {
                Some(index) => variants[index] = self.join_alike(&variants[index], variant),
                None => variants.push(variant.clone()),
            }
        }
        let union = self.union(variants);
        self.canonical(&union)
    }

    pub fn union(&mut self, mut variants: Vec<Type>) -> Type {
        variants.sort_by_cached_key(|variant| self.tag(variant));
        match variants.len() {
            0 | 1 => variants.pop().unwrap_or(Type::Never),
            _ => Type::Union(variants.into()),
        }
    }

    fn join_alike(&mut self, a: &Type, b: &Type) -> Type {
        let aliases = match (a, b) {
            (&Type::Container(container, a), &Type::Container(_, b)) => {
                return Type::Container(container, self.merge(a, b));
            }
            (&Type::Container(_, aliases), _) | (_, &Type::Container(_, aliases)) => aliases,
            _ if a.parts().len() != b.parts().len() => {
                let key = [a, b].map(|each| self.canonical(each));
                let aliases =
                    self.tuple_classes.get(&key).copied().unwrap_or_else(|| self.new_class());
                *self.tuple_classes.entry(key).or_insert(aliases)
            }
            _ if a.parts().is_empty() => return a.clone(),
            _ => {
                return a.with_parts(
                    a.parts().iter().zip(b.parts()).map(|(a, b)| self.join(a, b)).collect(),
                );
            }
        };
        for item in a.parts().iter().chain(b.parts()) {
            self.store(aliases, Slot::Item, item);
        }
        Type::Container(Container::Tuple, aliases)
    }

    /// Whether joining would merge alias sets or box a tuple, which a dead variable must not cause.
    pub fn is_costly_to_join(&self, a: &Type, b: &Type) -> bool {
        let mut pairs = a.variants().iter().flat_map(|a| b.variants().iter().map(move |b| (a, b)));
        pairs.any(|(a, b)| match (a, b) {
            _ if !a.is_same_variant(b) => false,
            (Type::Container(..), _) | (_, Type::Container(..)) => !self.are_same(a, b),
            _ => {
                a.parts().len() != b.parts().len()
                    || a.parts().iter().zip(b.parts()).any(|(a, b)| self.is_costly_to_join(a, b))
            }
        })
    }

    /// Calls `visit` with every type that a value of `ty` can lead to, through containers too.
    pub fn for_each_reachable(&self, ty: &Type, visit: &mut impl FnMut(&Type)) {
        let (mut pending, mut seen) = (vec![ty.clone()], Vec::new());
        while let Some(next) = pending.pop() {
            next.any(&mut |each| {
                visit(each);
                if let &Type::Container(_, aliases) = each
                    && !seen.contains(&self.leader(aliases))
                {
                    seen.push(self.leader(aliases));
                    pending
                        .extend([Slot::Item, Slot::Factory].map(|slot| self.held(aliases, slot)));
                }
                false
            });
        }
    }

    /// `index_of` numbers the shapes of containers' items.
    pub fn shape(&mut self, ty: &Type, index_of: &mut impl FnMut(Type) -> u32) -> Shape {
        let kind = match ty {
            Type::None => ShapeKind::None,
            Type::Bool => ShapeKind::Bool,
            Type::Int => ShapeKind::Int,
            Type::Float => ShapeKind::Float,
            Type::Str => ShapeKind::Str,
            Type::Range => ShapeKind::Range,
            Type::Tuple(parts) => {
                ShapeKind::Tuple(parts.iter().map(|part| self.shape(part, index_of)).collect())
            }
            Type::Union(variants) => ShapeKind::Union(
                variants.iter().map(|each| (self.tag(each), self.shape(each, index_of))).collect(),
            ),
            &Type::Container(container, aliases) => {
                ShapeKind::Container(container, index_of(self.item(aliases)))
            }
            Type::Never | Type::Marker(_) | Type::Function(..) | Type::Generator(..) => {
                ShapeKind::Opaque
            }
        };
        let is_plain = ty.is_integer()
            || matches!(ty, Type::Tuple(parts) if parts.iter().all(Type::is_integer));
        Shape { words: ty.words(), is_plain, kind }
    }
}
