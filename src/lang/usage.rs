//! Which names of the top level a file uses, and from where.

use std::collections::{BTreeMap, BTreeSet};

use super::ast::{Function, Module, Statement};
use super::syntax::Uses;

pub(super) struct NameUsage<'m> {
    module: &'m Module,
    /// For each statement of the top level.
    uses: Vec<Uses>,
    /// For each name, the positions of the statements that assign it.
    bindings: BTreeMap<String, Vec<usize>>,
}

impl<'m> NameUsage<'m> {
    pub fn new(module: &'m Module) -> Self {
        let uses: Vec<_> = module.code.body.chunks(1).map(Uses::of).collect();
        let mut bindings = BTreeMap::<_, Vec<_>>::new();
        for (position, uses) in uses.iter().enumerate() {
            for name in uses.assigned.keys() {
                bindings.entry(name.clone()).or_default().push(position);
            }
        }
        Self { module, uses, bindings }
    }

    /// Whether anything but its own definition reads the top level's `name`.
    pub fn is_used(&self, name: &str) -> bool {
        let reads = |uses: &Uses| uses.read.contains(name) && !uses.assigned.contains_key(name);
        self.module.words_of_main.contains(name) || self.uses.iter().any(reads)
    }

    /// The names that `roots` read, directly or through helpers.
    pub fn reached_from(&self, roots: &[&'m Function]) -> BTreeSet<&str> {
        self.closure_of(roots.iter().flat_map(|root| &root.scope.free))
    }

    /// Whether running `solve` may come to an `assert` other than those that open it.
    pub fn has_later_asserts(&self, solve: &'m Function) -> bool {
        // Any statement may put a function where `solve` finds it, as in a dict.
        let statements = self.module.code.body.iter().zip(&self.uses);
        let others = statements
            .filter(|(it, _)| !matches!(it, Statement::Define(_) | Statement::Assert { .. }));
        let read_by_others = others.flat_map(|(_, uses)| &uses.read);
        let reached = self.closure_of(solve.scope.free.iter().chain(read_by_others));
        solve.scope.asserts > Uses::of(solve.opening_asserts()).asserts
            || reached.iter().flat_map(|name| self.bindings_of(name)).any(|uses| uses.asserts > 0)
    }

    /// The statements at the start of `function` that are sure to leave its arguments as they came.
    pub fn start_without_changes(&self, function: &'m Function) -> &'m [Statement] {
        let (mut seen, mut len) = (BTreeSet::new(), function.opening_asserts().len());
        for uses in function.body[len..].chunks(1).map(Uses::of) {
            let is_new =
                |name: &&String| function.scope.free.contains(*name) && !seen.contains(*name);
            let helpers = self.closure_of(uses.read.iter().filter(is_new));
            let mut bindings = helpers.iter().flat_map(|name| self.bindings_of(name));
            if uses.may_mutate || bindings.any(|uses| uses.may_mutate) {
                break;
            }
            seen.extend(helpers.into_iter().map(String::from));
            len += 1;
        }
        &function.body[..len]
    }

    fn bindings_of(&self, name: &str) -> impl Iterator<Item = &Uses> {
        self.bindings.get(name).into_iter().flatten().map(|&position| &self.uses[position])
    }

    fn closure_of<'s>(&'s self, names: impl Iterator<Item = &'s String>) -> BTreeSet<&'s str> {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(names));
        while let Some(name) = pending.pop() {
            if reached.insert(name.as_str()) {
                pending.extend(self.bindings_of(name).flat_map(|uses| &uses.read));
            }
        }
        reached
    }
}
