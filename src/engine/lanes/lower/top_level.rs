//! The top level. What only the native engine can run is passed over, so that a formula which does
//! not depend on it still runs in lanes.

use super::{Lowering, Value};
use crate::engine::lanes::graph::Node;
use crate::lang::ast::{Brackets, Expression, ExpressionKind, Module, Statement, Target};
use crate::lang::{CompileError, CompileResult, Constant, Globals};

impl<'a> Lowering<'a> {
    pub(super) fn top_level(&mut self, module: &'a Module) -> CompileResult<()> {
        for statement in &module.code.body {
            match self.block(std::slice::from_ref(statement), false) {
                Ok(_) => {}
                Err(error) if error.is_final => return Err(error),
                Err(error) if self.is_exhausted() => {
                    self.checks.clear();
                    self.forget_what_may_change(module, statement);
                    self.obstacle.get_or_insert(error);
                    break;
                }
                Err(error) => self.pass_over_statement(module, statement, error),
            }
            if let Some(check) = self.checks.first() {
                return Err(CompileError::new(check.span, "this `assert` fails"));
            }
        }
        self.take_branches();
        Ok(())
    }

    pub fn globals(&self) -> Globals {
        let constant = |name, value: &Value<'a>| match (value, self.inert.get(name)) {
            (Value::Unknown, Some(constant)) => constant.clone(),
            _ => self.constant(value),
        };
        let variables = self.frames[0].variables.iter();
        variables
            .map(|(&name, (value, span))| (name.into(), (constant(name, value), *span)))
            .collect()
    }

    fn pass_over_statement(
        &mut self,
        module: &'a Module,
        statement: &'a Statement,
        error: Box<CompileError>,
    ) {
        self.checks.clear();
        self.reach = Node::TRUE;
        let changes_only_its_name = match statement {
            Statement::Assign(targets, value) => {
                if let ([Target::Name(name)], Some(constant)) =
                    (&targets[..], self.inert_constant(value))
                {
                    self.inert.insert(&name.text, constant);
                    return self.assign(name, Value::Unknown);
                }
                None
            }
            Statement::Import { binding, .. } => Some(binding),
            _ => None,
        };
        match changes_only_its_name {
            Some(name) => {
                self.inert.remove(&*name.text);
                self.assign(name, Value::Unknown);
            }
            None => self.forget_what_may_change(module, statement),
        }
        if let Statement::ImportAll(module) = statement {
            // Of the built-in functions that lanes know, modules hide only this one.
            self.variables().insert("pow", (Value::Unknown, module.span));
        }
        if let Statement::Define(function) = statement {
            self.inert.insert(&function.name.text, Constant::Function(function.clone()));
        }
        self.obstacle.get_or_insert(error);
    }

    /// A statement can bind any name that is not yet bound for good, and change any list or dict.
    fn forget_what_may_change(&mut self, module: &'a Module, statement: &Statement) {
        // Once the work has passed its limit, all the remaining statements are passed over.
        let is_exhausted = self.is_exhausted();
        self.steps += module.code.scope.locals.len();
        for (name, &places) in &module.code.scope.locals {
            let is_read = module.names_read.contains(name);
            let is_safe = match (self.frames[0].variables.get(&**name), self.inert.get(&**name)) {
                (Some((Value::Unknown, _)), Some(Constant::Dict(_))) => !is_read,
                (Some((value, _)), _) => !is_read || !holds_a_list(value),
                (None, _) => false,
            };
            if places > 1 || !is_safe || is_exhausted {
                self.inert.remove(&**name);
                self.variables().entry(name).or_insert((Value::Unknown, statement.span())).0 =
                    Value::Unknown;
            }
        }
    }

    fn inert_constant(&mut self, expression: &'a Expression) -> Option<Constant> {
        let mut scalar = |expression: &'a Expression| match expression.kind {
            ExpressionKind::Float(value) => Some(Constant::Float(value)),
            _ => match self.expression(expression).ok().map(|value| self.constant(&value))? {
                scalar @ (Constant::Integer(_) | Constant::Text(_)) if self.checks.is_empty() => {
                    Some(scalar)
                }
                _ => None,
            },
        };
        let constant = match &expression.kind {
            ExpressionKind::Dict(entries) => {
                let entries =
                    entries.iter().map(|[key, value]| Some([scalar(key)?, scalar(value)?]));
                entries
                    .collect::<Option<Vec<_>>>()
                    .filter(|entries| have_distinct_names(entries))
                    .map(Constant::Dict)
            }
            _ => scalar(expression),
        };
        self.checks.clear();
        constant
    }
}

fn have_distinct_names(entries: &[[Constant; 2]]) -> bool {
    let mut seen = std::collections::HashSet::new();
    entries.iter().all(|[key, _]| matches!(key, Constant::Text(name) if seen.insert(name)))
}

fn holds_a_list(value: &Value) -> bool {
    let Value::Sequence(brackets, items) = value else { return false };
    *brackets == Brackets::List || items.iter().any(holds_a_list)
}
