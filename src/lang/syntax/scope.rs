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

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ScopeKind {
    #[default]
    Function,
    Comprehension,
    Class,
}

/// What the parser has to note, since it leaves no statement.
#[derive(Default)]
pub(super) struct Declarations {
    pub kind: ScopeKind,
    pub nonlocal: BTreeSet<String>,
    pub globals: BTreeSet<String>,
    /// Names with a type hint and no value.
    pub hinted: Vec<String>,
    /// Of a class: the names with a type hint, and whether each has a value.
    pub fields: Vec<(Name, bool)>,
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
    yields: usize,
    takes_sent_values: bool,
    returns_a_value: bool,
    pub asserts: usize,
    pub may_mutate: bool,
}

/// The scope of `function`, whose inner functions have theirs already.
pub(super) fn analyse(function: &Function, declared: Declarations) -> Scope {
    let uses = Uses::of(&function.body);
    let Uses { mut assigned, bound_inline, assigned_within, read, yields, asserts, .. } = uses;
    let Declarations { kind, mut nonlocal, globals, hinted, .. } = declared;
    nonlocal.extend(globals.iter().cloned());
    if kind == ScopeKind::Comprehension {
        nonlocal.extend(bound_inline.iter().cloned());
    }
    let is_class = kind == ScopeKind::Class;
    let parameters = function.parameters.iter().map(|parameter| parameter.name.text.clone());
    for name in parameters.chain(hinted).chain(bound_inline) {
        *assigned.entry(name).or_default() += 1;
    }
    assigned.retain(|name, _| !nonlocal.contains(name));
    for name in assigned_within {
        match assigned.get_mut(&name).filter(|_| !is_class) {
            Some(places) => *places += 1,
            None => drop(nonlocal.insert(name)),
        }
    }
    let free = read.into_iter().filter(|name| is_class || !assigned.contains_key(name));
    Scope {
        free: free.chain(nonlocal.iter().cloned()).collect(),
        locals: assigned,
        may_mutate: uses.may_mutate || !nonlocal.is_empty(),
        nonlocal,
        globals,
        is_class,
        is_coroutine: uses.takes_sent_values || yields > 0 && uses.returns_a_value,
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
            Statement::If { arms, .. } => arms.iter().for_each(|(test, _)| self.expression(test)),
            Statement::For(each) => {
                self.target(&each.target);
                self.expression(&each.iterable);
            }
            Statement::While { test, .. } => self.expression(test),
            Statement::Return(_, value) => {
                self.returns_a_value |= value.is_some();
                value.iter().for_each(|value| self.expression(value));
            }
            Statement::Raise(_, value) => value.iter().for_each(|value| self.expression(value)),
            Statement::Yield(value) => {
                self.yields += 1;
                self.expression(value);
            }
            Statement::Class(class) => {
                self.assign(&class.binding.text);
                class.bases.iter().for_each(|base| self.expression(base));
                self.function(&class.code);
            }
            Statement::Try(attempt) => {
                for clause in &attempt.clauses {
                    clause.classes.iter().for_each(|classes| self.expression(classes));
                    clause.binding.iter().for_each(|name| self.assign(&name.text));
                }
            }
            Statement::With(with) => {
                self.may_mutate = true;
                self.expression(&with.manager);
                with.target.iter().for_each(|target| self.target(target));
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
            Statement::ImportAll(module) => {
                self.may_mutate |= MUTATING_MODULES.contains(&&*module.text);
            }
            Statement::Break(_) | Statement::Continue(_) => {}
        }
        for block in statement.blocks() {
            self.block(block);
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
            Target::Attribute(owner, _) => {
                self.may_mutate = true;
                self.expression(owner);
            }
        }
    }

    fn function(&mut self, function: &Function) {
        let defaults =
            function.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
        defaults.chain(&function.decorators).for_each(|part| self.expression(part));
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
            ExpressionKind::Yield(_) | ExpressionKind::YieldFrom(_) => {
                (self.yields, self.takes_sent_values) = (self.yields + 1, true);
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
        for child in expression.children() {
            self.expression(child);
        }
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
