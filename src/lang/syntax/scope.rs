//! Which names a function binds, and which it takes from around it.

use std::collections::{BTreeMap, BTreeSet};

use super::ast::{Expression, ExpressionKind, Fragment, Function, Name, Scope, Statement, Target};

/// The methods and the functions of modules that conditions use, and that change nothing. Those
/// whose names start with `is` change nothing either.
const HARMLESS_ATTRIBUTES: [&str; 9] = [
    "bit_count",
    "bit_length",
    "count",
    "endswith",
    "fullmatch",
    "gcd",
    "index",
    "lcm",
    "startswith",
];
/// The modules whose functions change their arguments.
const MUTATING_MODULES: [&str; 3] = ["bisect", "heapq", "random"];

/// What the parser has to note, since it leaves no statement.
#[derive(Default)]
pub(super) struct Declarations {
    pub nonlocal: BTreeSet<String>,
    /// Names with a type hint and no value.
    pub hinted: Vec<String>,
}

/// What some statements do with names.
#[derive(Default)]
pub(crate) struct Uses {
    /// With the number of places.
    pub assigned: BTreeMap<String, usize>,
    /// Assigned by `:=`, which in a comprehension binds outside it.
    bound_inline: Vec<String>,
    /// Assigned by inner functions that declare them `nonlocal`.
    assigned_within: Vec<String>,
    pub read: BTreeSet<String>,
    yields: bool,
    pub asserts: usize,
    pub may_mutate: bool,
}

/// The scope of `function`, whose inner functions have theirs already.
pub(super) fn analyse(
    function: &Function,
    declared: Declarations,
    is_comprehension: bool,
) -> Scope {
    let Uses { mut assigned, bound_inline, assigned_within, read, yields, asserts, may_mutate } =
        Uses::of(&function.body);
    let mut nonlocal = declared.nonlocal;
    if is_comprehension {
        nonlocal.extend(bound_inline.iter().cloned());
    }
    let parameters = function.parameters.iter().map(|parameter| parameter.name.text.clone());
    for name in parameters.chain(declared.hinted).chain(bound_inline) {
        *assigned.entry(name).or_default() += 1;
    }
    assigned.retain(|name, _| !nonlocal.contains(name));
    for name in assigned_within {
        match assigned.get_mut(&name) {
            Some(places) => *places += 1,
            None => drop(nonlocal.insert(name)),
        }
    }
    let free = read.into_iter().filter(|name| !assigned.contains_key(name));
    Scope {
        free: free.chain(nonlocal.iter().cloned()).collect(),
        locals: assigned,
        may_mutate: may_mutate || !nonlocal.is_empty(),
        nonlocal,
        yields,
        asserts,
    }
}

impl Uses {
    pub fn of(block: &[Statement]) -> Self {
        let mut uses = Self::default();
        uses.block(block);
        uses
    }

    fn assign(&mut self, name: &str) {
        *self.assigned.entry(name.into()).or_default() += 1;
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign(targets, value) => {
                targets.iter().for_each(|target| self.target(target));
                self.expression(value);
            }
            Statement::Update(target, _, value) => {
                self.may_mutate = true;
                target.for_each_name(&mut |name| _ = self.read.insert(name.text.clone()));
                self.target(target);
                self.expression(value);
            }
            Statement::Delete(target) => self.target(target),
            Statement::If { arms, otherwise } => {
                for (test, body) in arms {
                    self.expression(test);
                    self.block(body);
                }
                self.block(otherwise);
            }
            Statement::For(each) => {
                self.target(&each.target);
                self.expression(&each.iterable);
                self.block(&each.body);
                self.block(&each.otherwise);
            }
            Statement::While { test, body, otherwise } => {
                self.expression(test);
                self.block(body);
                self.block(otherwise);
            }
            Statement::Return(_, value) => value.iter().for_each(|value| self.expression(value)),
            Statement::Yield(value) => {
                self.yields = true;
                self.expression(value);
            }
            Statement::Assert { test, message } => {
                self.asserts += 1;
                [test].into_iter().chain(message).for_each(|part| self.expression(part));
            }
            Statement::Define(function) => {
                self.assign(&function.name.text);
                self.function(function);
            }
            Statement::Import { module, binding, .. } => {
                self.may_mutate |= MUTATING_MODULES.contains(&&*module.text);
                self.assign(&binding.text);
            }
            Statement::ImportType(binding) => self.assign(&binding.text),
            Statement::Evaluate(value) => self.expression(value),
            Statement::Break(_) | Statement::Continue(_) | Statement::Class { .. } => {}
        }
    }

    fn target(&mut self, target: &Target) {
        match target {
            Target::Name(name) => self.assign(&name.text),
            Target::Unpack(targets, _) => targets.iter().for_each(|target| self.target(target)),
            Target::Starred(target) => self.target(target),
            Target::Item(parts, _) => {
                self.may_mutate = true;
                parts.iter().for_each(|part| self.expression(part));
            }
        }
    }

    fn function(&mut self, function: &Function) {
        let defaults =
            function.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
        defaults.chain(&function.decorator).for_each(|part| self.expression(part));
        self.asserts += function.scope.asserts;
        self.may_mutate |= function.scope.may_mutate;
        self.read.extend(function.scope.free.iter().cloned());
        self.assigned_within.extend(function.scope.nonlocal.iter().cloned());
    }

    fn expression(&mut self, expression: &Expression) {
        match &expression.kind {
            ExpressionKind::Name(name) => drop(self.read.insert(name.clone())),
            ExpressionKind::Binding(name, _) => self.bound_inline.push(name.text.clone()),
            ExpressionKind::Attribute(_, Name { text, .. }) => {
                self.may_mutate |=
                    !text.starts_with("is") && !HARMLESS_ATTRIBUTES.contains(&&**text);
            }
            ExpressionKind::Text(fragments) => self.fragments(fragments),
            ExpressionKind::Lambda(function) => self.function(function),
            ExpressionKind::Comprehension(comprehension) => {
                self.function(&comprehension.generator);
                self.bound_inline.extend(comprehension.generator.scope.nonlocal.iter().cloned());
            }
            ExpressionKind::Call(call) => {
                call.keywords.iter().for_each(|(_, value)| self.expression(value))
            }
            _ => {}
        }
        expression.children().into_iter().for_each(|child| self.expression(child));
    }

    fn fragments(&mut self, fragments: &[Fragment]) {
        for fragment in fragments {
            if let Fragment::Value { value, format, .. } = fragment {
                self.expression(value);
                self.fragments(format);
            }
        }
    }
}
