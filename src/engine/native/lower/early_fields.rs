//! The fields that `__init__` assigns before anything else can see the instance. Only those need no
//! test of whether they are there.

use super::Lowerer;
use super::class::ClassOrigin;
use super::types::ClassId;
use crate::engine::native::library::name_of;
use crate::lang::Uses;
use crate::lang::ast::{Expression, ExpressionKind, Fragment, Function, Statement, Target};

impl<'a> Lowerer<'a> {
    pub(super) fn is_assigned_early(&mut self, class: ClassId, name: &str) -> bool {
        let order = self.class(class).order.clone();
        if !self.output.early_fields.contains_key(&class) {
            let mut fields =
                Vec::from_iter(self.inherits(class, "BaseException").then_some("args"));
            self.follow_init(&order, &order, &mut fields);
            self.output.early_fields.insert(class, fields);
        }
        self.output.early_fields[&class].contains(&name)
    }

    /// Adds the `fields` of the first `__init__` among the `rest` of a class's `order`. Returns
    /// whether that keeps the instance to itself.
    fn follow_init(&self, order: &[ClassId], rest: &[ClassId], fields: &mut Vec<&'a str>) -> bool {
        let definitions = |class: ClassId, name| {
            self.class(class)
                .definition
                .code
                .body
                .iter()
                .filter(move |it| name_of(it) == Some(name))
        };
        let has_init = |&class: &ClassId| {
            self.class(class).definition.code.scope.locals.contains_key("__init__")
        };
        let Some(position) = rest.iter().position(has_init) else { return true };
        let info = self.class(rest[position]);
        if matches!(info.origin, ClassOrigin::Library(..)) && info.name == "Data" {
            fields.extend(self.field_names(order[0]).iter().map(|name| &*name.text));
            return false;
        }
        let Some(Statement::Define(init)) = definitions(rest[position], "__init__").next_back()
        else {
            return false;
        };
        let Some(instance) =
            init.parameters.first().filter(|it| it.is_positional() && init.decorators.is_empty())
        else {
            return false;
        };
        let mut walk = Walk { instance: &instance.name.text, fields, methods: Vec::new() };
        for statement in order.iter().flat_map(|&class| &self.class(class).definition.code.body) {
            // A property's setter would see the instance.
            let may_be_property =
                !matches!(statement, Statement::Assign(_, value) if value.as_call().is_none());
            walk.methods.extend(name_of(statement).filter(|_| may_be_property));
        }
        init.scope.locals.get(walk.instance) == Some(&1)
            && init.body.iter().all(|statement| match arguments_for_base(statement) {
                Some(arguments) => {
                    arguments.iter().all(|it| walk.is_blind(it))
                        && self.follow_init(order, &rest[position + 1..], walk.fields)
                }
                None => walk.statement(statement, true),
            })
    }
}

/// Those of `super().__init__(...)`.
fn arguments_for_base(statement: &Statement) -> Option<&[Expression]> {
    let Statement::Evaluate(Expression { kind: ExpressionKind::Call(call), .. }) = statement else {
        return None;
    };
    let ExpressionKind::Attribute(owner, method) = &call.callee.kind else { return None };
    (matches!(owner.as_call(), Some(("super", [])))
        && method.text == "__init__"
        && call.keywords.is_empty())
    .then_some(&call.arguments)
}

struct Walk<'w, 'a> {
    /// Usually `self`.
    instance: &'a str,
    fields: &'w mut Vec<&'a str>,
    methods: Vec<&'a str>,
}

impl<'a> Walk<'_, 'a> {
    /// Whether control goes on, with nothing but assigned fields seen. `is_sure` tells whether the
    /// statement always runs.
    fn statement(&mut self, statement: &'a Statement, is_sure: bool) -> bool {
        let is_blind = match statement {
            Statement::Assign(targets, value) => {
                self.is_blind(value) && targets.iter().all(|it| self.target(it, is_sure))
            }
            Statement::Update(Target::Attribute(owner, name), _, value) => {
                self.is_blind_to(owner, &name.text) && self.is_blind(value)
            }
            Statement::Update(target, _, value) => {
                self.target(target, false) && self.is_blind(value)
            }
            Statement::For(each) => {
                self.is_blind(&each.iterable) && self.target(&each.target, false)
            }
            Statement::If { arms, .. } => arms.iter().all(|(test, _)| self.is_blind(test)),
            Statement::While { test: value, .. }
            | Statement::Evaluate(value)
            | Statement::Yield(value) => self.is_blind(value),
            Statement::Assert { test, message } => {
                [test].into_iter().chain(message).all(|it| self.is_blind(it))
            }
            Statement::Return(..) => false,
            _ => self.is_unseen(&Uses::of(std::slice::from_ref(statement)).read),
        };
        is_blind
            && statement.blocks().into_iter().flatten().all(|inner| self.statement(inner, false))
    }

    fn target(&mut self, target: &'a Target, is_sure: bool) -> bool {
        match target {
            Target::Name(_) => true,
            Target::Unpack(targets, _) => targets.iter().all(|it| self.target(it, is_sure)),
            Target::Starred(inner) => self.target(inner, is_sure),
            Target::Item(parts, _) => parts.iter().all(|it| self.is_blind(it)),
            Target::Attribute(owner, _) if owner.as_name() != Some(self.instance) => {
                self.is_blind(owner)
            }
            Target::Attribute(_, name) if self.methods.contains(&&*name.text) => false,
            Target::Attribute(_, name) => {
                if is_sure {
                    self.fields.push(&name.text);
                }
                true
            }
        }
    }

    fn is_unseen(&self, names: &std::collections::BTreeSet<String>) -> bool {
        !names.contains(self.instance) && !names.contains("super")
    }

    fn is_blind_to(&mut self, owner: &'a Expression, attribute: &str) -> bool {
        if owner.as_name() == Some(self.instance) {
            self.fields.contains(&attribute)
        } else {
            self.is_blind(owner)
        }
    }

    fn is_blind_within(&mut self, Function { parameters, scope, .. }: &'a Function) -> bool {
        self.is_unseen(&scope.free)
            && parameters.iter().filter_map(|it| it.default.as_ref()).all(|it| self.is_blind(it))
    }

    /// Whether it uses the instance only for fields that are assigned.
    fn is_blind(&mut self, expression: &'a Expression) -> bool {
        let is_blind = match &expression.kind {
            ExpressionKind::Attribute(owner, name) => return self.is_blind_to(owner, &name.text),
            ExpressionKind::Name(name) => name != self.instance && name != "super",
            ExpressionKind::Call(call) => {
                call.keywords.iter().all(|(_, value)| self.is_blind(value))
            }
            ExpressionKind::Lambda(function) => self.is_blind_within(function),
            ExpressionKind::Comprehension(inner) => {
                inner.generator.body.iter().all(|it| self.statement(it, false))
            }
            ExpressionKind::Text(fragments) => Fragment::literal(fragments).is_some(),
            _ => true,
        };
        is_blind && expression.children().into_iter().all(|child| self.is_blind(child))
    }
}
