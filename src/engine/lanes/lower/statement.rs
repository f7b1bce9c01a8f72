//! Statements.

use super::builtins::Builtin;
use super::scope::{Bindings, is_plain};
use super::{Lowering, Value, refuse};
use crate::engine::lanes::check::CheckKind;
use crate::engine::lanes::graph::Node;
use crate::lang::ast::{Brackets, Expression, ExpressionKind, Statement, Target};
use crate::lang::{CompileError, CompileResult, Span};
use crate::wording::counted;

/// The most variables whose values a failed `assert` shows.
const MAX_SHOWN: usize = 12;

/// How some code ends, for the cases that run it.
pub(super) struct Completion<'a> {
    /// Whether the function is over.
    ended: Node,
    /// What it returns if so; `None` if every such case has failed a check.
    pub value: Option<Value<'a>>,
}

impl Completion<'_> {
    const ONWARD: Self = Self { ended: Node::FALSE, value: None };
    const FAILED: Self = Self { ended: Node::TRUE, value: None };
}

impl<'a> Lowering<'a> {
    pub(super) fn block(
        &mut self,
        block: &'a [Statement],
        opens_solve: bool,
    ) -> CompileResult<Completion<'a>> {
        let reach = self.reach;
        let completion = self.until_ended(block, opens_solve);
        self.reach = reach;
        completion
    }

    fn until_ended(
        &mut self,
        block: &'a [Statement],
        mut is_opening: bool,
    ) -> CompileResult<Completion<'a>> {
        let (mut endings, mut returns, mut span) = (Vec::new(), Vec::new(), Span::default());
        for statement in block {
            span = statement.span();
            is_opening &= !matches!(statement, Statement::If { .. });
            let was_opening = self.in_opening_assert;
            self.in_opening_assert |= is_opening && matches!(statement, Statement::Assert { .. });
            let completion = self.nested(span, |this| this.statement(statement));
            self.in_opening_assert = was_opening;
            let Completion { ended, value } = completion?;
            endings.push(ended);
            returns.extend(value.map(|value| (ended, value)));
            let goes_on = self.graph.not(ended);
            self.reach = self.graph.and(self.reach, goes_on);
            if self.reach == Node::FALSE {
                break;
            }
        }
        let ended = endings
            .into_iter()
            .rfold(Node::FALSE, |later, ended| self.graph.select(ended, Node::TRUE, later));
        Ok(Completion { ended, value: self.merge_arms(returns, span)? })
    }

    fn statement(&mut self, statement: &'a Statement) -> CompileResult<Completion<'a>> {
        match statement {
            Statement::Assign(targets, value) => {
                let value = self.expression(value)?;
                targets.iter().try_for_each(|target| self.bind(target, &value))?;
            }
            Statement::Update(Target::Name(name), operator, operand) => {
                let old = self.look_up(&name.text, name.span)?;
                let span = name.span.to(operand.span);
                let operand = self.expression(operand)?;
                let new = self.operate(*operator, &old, &operand, span)?;
                self.assign(name, new);
            }
            Statement::If { arms, otherwise } => {
                let reach = self.reach;
                let completion = self.branch(arms, otherwise, statement.span());
                self.reach = reach;
                return completion;
            }
            Statement::Return(_, value) => {
                let value =
                    value.as_ref().map_or(Ok(Value::Nothing), |value| self.expression(value))?;
                return Ok(Completion { ended: Node::TRUE, value: Some(value) });
            }
            Statement::Assert { test, message } => {
                let was_asserting = std::mem::replace(&mut self.is_asserting, true);
                let completion = self.assert(test, message.as_ref());
                self.is_asserting = was_asserting;
                return completion;
            }
            Statement::Define(function) if is_plain(function) => {
                self.assign(&function.name, Value::Function(function, self.innermost()))
            }
            Statement::Import { module, member: None, binding } if module.text == "math" => {
                self.assign(binding, Value::Math)
            }
            Statement::Import { module, member: Some(member), binding }
                if module.text == "math" =>
            {
                self.assign(binding, Value::Builtin(Builtin::of_math(member)?));
            }
            Statement::Import { module, member: None, binding } if module.text == "typing" => {
                self.assign(binding, Value::TypeHint)
            }
            Statement::ImportType(binding) => self.assign(binding, Value::TypeHint),
            Statement::Evaluate(expression) => match &expression.kind {
                ExpressionKind::Call(call) => drop(self.call(call, expression.span, false)?),
                _ => drop(self.expression(expression)?),
            },
            other => {
                let what = match other {
                    Statement::For(_) | Statement::While { .. } => "a loop",
                    Statement::Define(_) => {
                        "a decorator, a default, `yield`, `global` or `nonlocal`"
                    }
                    Statement::Class(_) => "a class",
                    Statement::Try(_) | Statement::Raise(..) | Statement::With(_) => "an exception",
                    Statement::ImportAll(_) => "`import *`",
                    Statement::Import { .. } => "another module than `math`",
                    _ => "a change to a list or a dict",
                };
                return refuse(other.span(), what);
            }
        }
        Ok(Completion::ONWARD)
    }

    fn bind(&mut self, target: &'a Target, value: &Value<'a>) -> CompileResult<()> {
        let (targets, span) = match target {
            Target::Name(name) => {
                self.assign(name, value.clone());
                return Ok(());
            }
            Target::Unpack(targets, span) => (targets, *span),
            other => {
                return refuse(other.span(), "an assignment to an item, or with `*`");
            }
        };
        self.spend(targets.len(), span)?;
        let expected = counted(targets.len(), "value");
        let unpacked = self.for_each_kind(value, span, &mut |_, value| match value {
            Value::Sequence(_, items) if items.len() == targets.len() => {
                Ok(Value::Sequence(Brackets::Tuple, items.clone()))
            }
            Value::Sequence(_, items) => {
                let found = counted(items.len(), "value");
                Err(CompileError::wrong_type(
                    span,
                    format!("found {found} to unpack, expected {expected}"),
                ))
            }
            Value::Text(_) => refuse(span, "unpacking a string"),
            _ => Err(value.unexpected(span, &format!("a tuple of {expected}"))),
        })?;
        match unpacked {
            Value::Sequence(_, items) => {
                targets.iter().zip(&*items).try_for_each(|(target, item)| self.bind(target, item))
            }
            // No case gets here.
            other => targets.iter().try_for_each(|target| self.bind(target, &other)),
        }
    }

    fn branch(
        &mut self,
        arms: &'a [(Expression, Vec<Statement>)],
        otherwise: &'a [Statement],
        span: Span,
    ) -> CompileResult<Completion<'a>> {
        let before = self.variables().clone();
        let (mut endings, mut returns, mut survivors) = (Vec::new(), Vec::new(), Vec::new());
        let arms = arms.iter().map(|(test, body)| (Some(test), &body[..]));
        for (test, body) in arms.chain([(None, otherwise)]) {
            self.spend(before.len(), span)?;
            let condition = test.map_or(Ok(Node::TRUE), |test| self.condition(test))?;
            if let Some(Completion { ended, value }) =
                self.when(condition, |this| this.block(body, false))?
            {
                let after = std::mem::replace(self.variables(), before.clone());
                if ended != Node::TRUE {
                    survivors.push((condition, after));
                }
                returns.extend(value.map(|value| (condition, value)));
                endings.push((condition, ended));
            }
            if let Some(test) = test {
                self.pass_over(condition, test.span);
            }
            if self.reach == Node::FALSE {
                break;
            }
        }
        if let Some((_, mut merged)) = survivors.pop() {
            for (condition, variables) in survivors.into_iter().rev() {
                self.merge_variables(condition, variables, &mut merged, span)?;
            }
            *self.variables() = merged;
        }
        let last = endings.pop().map_or(Node::TRUE, |(_, ended)| ended);
        let ended = endings
            .into_iter()
            .rfold(last, |rest, (condition, ended)| self.graph.select(condition, ended, rest));
        Ok(Completion { ended, value: self.merge_arms(returns, span)? })
    }

    fn merge_variables(
        &mut self,
        condition: Node,
        mut these: Bindings<'a>,
        others: &mut Bindings<'a>,
        span: Span,
    ) -> CompileResult<()> {
        for (&name, &(_, assigned)) in &these {
            others.entry(name).or_insert((Value::Nothing, assigned));
        }
        for (name, (other, _)) in others {
            let value = these.remove(name).map_or(Value::Nothing, |(value, _)| value);
            *other = self.merge(condition, &value, other, span)?;
        }
        Ok(())
    }

    /// Each side of an `and` is checked by itself, so that a failure names the one at fault.
    fn assert(
        &mut self,
        test: &'a Expression,
        message: Option<&'a Expression>,
    ) -> CompileResult<Completion<'a>> {
        for part @ &Expression { span, .. } in test.conjuncts() {
            let holds = self.condition(part)?;
            let fails = self.graph.not(holds);
            let message = self.when(fails, |this| {
                let message = message.map(|message| this.expression(message)).transpose()?;
                message.map_or(Ok(Vec::new()), |message| this.answer_text(&message, span))
            })?;
            let cause = CheckKind::Assert {
                shown: self.numbers_named_in(part),
                message: message.unwrap_or_default(),
            };
            self.check(holds, span, cause);
            if holds == Node::FALSE {
                return Ok(Completion::FAILED);
            }
            self.assume(holds, span)?;
        }
        Ok(Completion::ONWARD)
    }

    fn numbers_named_in(&self, expression: &Expression) -> Vec<(String, Node)> {
        let mut shown: Vec<(String, Node)> = Vec::new();
        expression.for_each_name(&mut |name| {
            if shown.len() < MAX_SHOWN
                && shown.iter().all(|(seen, _)| seen != name)
                && let Some(Value::Number(number)) = self.find(name)
            {
                shown.push((name.into(), number.node));
            }
        });
        shown
    }
}
