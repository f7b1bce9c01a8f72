//! Statements.

use super::flow::Label;
use super::types::Marker;
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::lang::ast::{Expression, Statement};

impl<'a> Lowerer<'a> {
    pub(super) fn block(&mut self, block: &'a [Statement]) -> Flow<()> {
        block.iter().try_for_each(|statement| {
            self.within(statement, statement.span(), |this| this.statement(statement))
        })
    }

    fn statement(&mut self, statement: &'a Statement) -> Flow<()> {
        match statement {
            Statement::Assign(targets, value) => {
                let value = self.expression(value)?;
                if targets.len() > 1 {
                    self.types.store_generators_in(&value.ty);
                }
                targets.iter().try_for_each(|target| self.bind(target, &value))
            }
            Statement::Update(target, operator, operand) => self.update(target, *operator, operand),
            Statement::Delete(target) => self.delete(target),
            Statement::If { arms, otherwise } => self.if_statement(arms, otherwise),
            Statement::For(each) => self.for_loop(each),
            Statement::While { test, body, otherwise } => self.while_loop(test, body, otherwise),
            Statement::Break(_) | Statement::Continue(_) => {
                let [end, next] = self.control.innermost_loop.ok_or(Halt::Refused)?;
                Err(self.jump(
                    if matches!(statement, Statement::Break(_)) { end } else { next },
                    TypedValue::NONE,
                ))
            }
            Statement::Return(_, value) => {
                let value =
                    value.as_ref().map_or(Ok(TypedValue::NONE), |value| self.expression(value))?;
                let value = self.pass_through_channel(value)?;
                Err(self.jump(self.control.exit, value))
            }
            Statement::Yield(value) => self.yield_value(value).map(drop),
            Statement::Raise(_, exception) => self.raise(exception.as_ref()),
            Statement::Try(statement) => self.try_statement(statement),
            Statement::With(statement) => self.with_statement(statement),
            Statement::Assert { test, message } => self.assert(test, message.as_ref()),
            Statement::Define(function) => {
                self.define(function).and_then(|value| self.assign_name(&function.name, &value))
            }
            Statement::Import { module, member, binding } => self
                .import(module, member.as_ref())
                .and_then(|value| self.assign_name(binding, &value)),
            Statement::ImportType(binding) => {
                let hint = self.marker(Marker::TypeHint);
                self.assign_name(binding, &hint)
            }
            Statement::ImportAll(module) => self.import_all(module),
            Statement::Class(class) => {
                self.define_class(class).and_then(|value| self.assign_name(&class.binding, &value))
            }
            Statement::Evaluate(expression) => self.expression(expression).map(drop),
        }
    }

    /// Lowers `block` if control gets here, and then goes to `label`.
    pub(super) fn block_then(&mut self, reached: Flow<()>, block: &'a [Statement], label: Label) {
        let outcome = reached.and_then(|()| self.block(block));
        self.finish_at(label, outcome.map(|()| TypedValue::NONE));
    }

    fn if_statement(
        &mut self,
        arms: &'a [(Expression, Vec<Statement>)],
        otherwise: &'a [Statement],
    ) -> Flow<()> {
        let end = self.label();
        let rest = arms.iter().try_for_each(|(test, body)| {
            let next = self.label();
            let holds = self.branch(test, true, next);
            self.block_then(holds, body, end);
            self.land(next).map(drop)
        });
        self.block_then(rest, otherwise, end);
        self.land(end).map(drop)
    }
}
