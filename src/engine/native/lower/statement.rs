//! Statements.

use super::flow::{Label, LoopHead};
use super::function::Consumer;
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::types::{Marker, Type};
use crate::lang::ast::{Expression, ForLoop, Statement};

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
                if targets.len() > 1 && value.ty.any(&mut |ty| matches!(ty, Type::Generator(..))) {
                    return self.refuse_stored_generator("this one gets two names");
                }
                targets.iter().try_for_each(|target| self.bind(target, &value))
            }
            Statement::Update(target, operator, operand) => self.update(target, *operator, operand),
            Statement::Delete(target) => self.delete(target),
            Statement::If { arms, otherwise } => self.if_statement(arms, otherwise),
            Statement::For(each) => self.for_loop(each),
            Statement::While { test, body, otherwise } => self.while_loop(test, body, otherwise),
            Statement::Break(_) | Statement::Continue(_) => {
                let labels = *self.control.loops.last().ok_or(Halt)?;
                Err(self.jump(
                    labels[usize::from(matches!(statement, Statement::Continue(_)))],
                    TypedValue::NONE,
                ))
            }
            Statement::Return(_, value) => {
                let value =
                    value.as_ref().map_or(Ok(TypedValue::NONE), |value| self.expression(value))?;
                Err(self.leave(value))
            }
            Statement::Yield(value) => self.yield_value(value),
            Statement::Assert { test, message } => self.assert(test, message.as_ref()),
            Statement::Define(function) => {
                self.define(function).and_then(|value| self.assign_name(&function.name, &value))
            }
            Statement::Import { module, member, binding } => self
                .import(module, member.as_ref())
                .and_then(|value| self.assign_name(binding, &value)),
            Statement::ImportType(binding) => {
                self.assign_name(binding, &Self::marker(Marker::TypeHint))
            }
            Statement::Class { .. } => Ok(()),
            Statement::Evaluate(expression) => self.expression(expression).map(drop),
        }
    }

    /// Lowers `block` if control gets here, and then goes to `label`.
    fn block_then(&mut self, reached: Flow<()>, block: &'a [Statement], label: Label) {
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

    fn for_loop(&mut self, each: &'a ForLoop) -> Flow<()> {
        let iterable = self.iterable(&each.iterable)?;
        let (exhausted, end, outer_items) =
            (self.label(), self.label(), self.body.loop_items.len());
        let position = self.builder().counter(-1);
        if let Ok((item, head)) = self.open(&iterable, exhausted) {
            self.builder().increment(position, 1);
            self.note_loop_items(&each.target, &each.iterable, position);
            let bound = self.bind(&each.target, &item);
            self.loop_body(bound, &each.body, &head, end);
            self.body.loop_items.truncate(outer_items);
        }
        self.end_loop(exhausted, &each.otherwise, end)
    }

    fn while_loop(
        &mut self,
        test: &'a Expression,
        body: &'a [Statement],
        otherwise: &'a [Statement],
    ) -> Flow<()> {
        let (exhausted, end, head) = (self.label(), self.label(), self.loop_head()?);
        self.count_step();
        let holds = self.branch(test, true, exhausted);
        self.loop_body(holds, body, &head, end);
        self.end_loop(exhausted, otherwise, end)
    }

    fn loop_body(
        &mut self,
        reached: Flow<()>,
        body: &'a [Statement],
        head: &LoopHead<'a>,
        end: Label,
    ) {
        let next = self.label();
        self.control.loops.push([end, next]);
        self.block_then(reached, body, next);
        self.control.loops.pop();
        if self.land(next).is_ok() {
            self.jump_back(head);
        }
    }

    fn end_loop(&mut self, exhausted: Label, otherwise: &'a [Statement], end: Label) -> Flow<()> {
        let reached = self.land(exhausted).map(drop);
        self.block_then(reached, otherwise, end);
        self.land(end).map(drop)
    }

    /// A generator reaches one `yield`, so whatever consumes it is lowered once.
    fn yield_value(&mut self, expression: &'a Expression) -> Flow<()> {
        let consumer = match self.control.consumer {
            Consumer::Loop(consumer, None) => consumer,
            Consumer::Assert(assertion) => return self.assert_part(expression, assertion),
            _ => return self.refuse(self.error("a generator can have only one `yield`")),
        };
        let value = self.expression(expression)?;
        self.refuse_escape(std::slice::from_ref(&value.ty))?;
        let here = self.bookmark();
        self.jump(consumer, value);
        self.control.consumer = Consumer::Loop(consumer, Some(self.resumption(&here)?));
        Ok(())
    }
}
