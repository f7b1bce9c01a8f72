//! What inference has learnt of the types, and how two are joined where paths meet.
//!
//! Any two types have a join: unlike ones make a union, which carries a tag at run time. An object
//! belongs to an *alias set*. Objects that may be the same one share a set, and its types of items
//! and fields grow with whatever is stored in any of them.

use std::rc::Rc;

use foldhash::HashMap;

use super::types::{AliasSet, GeneratorId, Marker, Type, Variant};
use crate::engine::native::ir::ObjectKind;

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
pub(super) struct Lattice {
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

impl Lattice {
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
            for (name, ty) in &fields {
                self.store(kept, Slot::Field(name), ty);
            }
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
                    if let &Type::Object(_, aliases) = each {
                        pending.push(self.item(aliases));
                    }
                }
            });
        }
        found
    }
}
