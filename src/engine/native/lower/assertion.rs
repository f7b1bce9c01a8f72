//! `assert`, and the values that its failure shows.

use std::rc::Rc;

use super::control::{Assertion, Consumer};
use super::types::Type;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{
    Cause, ErrorClass, ObjectKind, Query, Terminator, Value, Witness, Witnesses,
};
use crate::lang::ast::{
    Expression, ExpressionKind, FIRST_ITERABLE, Operator, Relation, Sign, Target,
};

const MAX_WITNESSES: usize = 8;
/// Of the types of the values that a failure shows, together.
const MAX_WITNESS_SIZE: usize = 60;

/// A loop variable that is an item of a list: `x` is `a[17]`.
#[derive(Clone)]
pub(super) struct LoopItem<'a> {
    variable: &'a str,
    list: String,
    positions: Vec<Value>,
}

/// The values that a failing `assert` hands over, and what to say about them.
#[derive(Default)]
struct ShownValues {
    values: Vec<TypedValue>,
    witnesses: Vec<Witness>,
}

impl ShownValues {
    fn add(&mut self, value: TypedValue) -> usize {
        self.values.push(value);
        self.values.len() - 1
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn assert(
        &mut self,
        test: &'a Expression,
        message: Option<&'a Expression>,
    ) -> Flow<()> {
        if self.frame().is_library() {
            let holds = self.expression(test).and_then(|value| self.truth(&value))?;
            // The library's message starts with the class of the exception.
            let text = message.and_then(Expression::as_literal).unwrap_or_default();
            let (class, rest) = text.split_once(": ").unwrap_or((text, ""));
            let (class, text) =
                ErrorClass::named(class).map_or((ErrorClass::Unsupported, text), |it| (it, rest));
            return self.require(holds, class, text.to_owned());
        }
        if self.is_script || self.control.handler.is_some() {
            return self.plain_assert(test, message);
        }
        let (frame, was_asserting) =
            (self.at.frame, std::mem::replace(&mut self.body.is_asserting, true));
        let passed = test.conjuncts().iter().try_for_each(|part| {
            self.assert_part(part, Assertion { span: part.span, message, frame })
        });
        self.body.is_asserting = was_asserting;
        passed
    }

    /// `all(...)` asserts each item where it is made, so that a failure can name it.
    pub(super) fn assert_part(
        &mut self,
        test: &'a Expression,
        assertion: Assertion<'a>,
    ) -> Flow<()> {
        if test.conjuncts().len() > 1 {
            return test.conjuncts().iter().try_for_each(|part| self.assert_part(part, assertion));
        }
        if let Some(("all", [Expression { kind: ExpressionKind::Comprehension(items), .. }])) =
            test.as_call()
            && self.resolve("all").is_none()
            && matches!(items.collector, None | Some("list"))
        {
            return self.within(test, test.span, |this| {
                let first = this.iterable(&items.iterable)?;
                let (closure, environment) =
                    this.close_over(&items.generator, Some(&items.iterable))?;
                let consumer = Rc::new(Consumer::Assert(assertion));
                this.inline(
                    closure,
                    &items.generator.body,
                    vec![environment, first],
                    Some(consumer),
                )
                .map(drop)
            });
        }
        let failed = self.label();
        let passed = self.branch(test, true, failed).map(|()| self.bookmark());
        if self.land(failed).is_ok() {
            let outer = self.at;
            _ = self.fail_assertion(test, assertion);
            self.at = outer;
        }
        passed.map(|passed| self.resume(passed))
    }

    fn fail_assertion(&mut self, test: &'a Expression, assertion: Assertion<'a>) -> Flow<()> {
        self.mark_cold();
        let mut evidence = ShownValues::default();
        self.gather(test, &mut evidence)?;
        self.at.frame = assertion.frame;
        let citation = self.body.citation.clone().filter(|_| !self.frame().has_own_spans());
        let message = assertion.message.map(|message| self.expression(message)).transpose()?;
        let message = message.map(|message| evidence.add(message));
        let ty = Type::Tuple(evidence.values.iter().map(|value| value.ty.clone()).collect());
        let values = self.pack(evidence.values.iter().map(|value| value.value).collect(), ty);
        self.point_to(assertion.span);
        let site = self.site_for(Cause::Assert(Witnesses {
            witnesses: evidence.witnesses,
            message,
            citation,
        }));
        self.end(Terminator::Fail(site, values.value));
        Ok(())
    }

    /// Adds a witness for each part of `test` that can be read again without any effect.
    fn gather(&mut self, test: &'a Expression, evidence: &mut ShownValues) -> Flow<()> {
        let size: usize = evidence.values.iter().map(|value| value.ty.size()).sum();
        if evidence.witnesses.len() >= MAX_WITNESSES || size > MAX_WITNESS_SIZE {
            return Ok(());
        }
        let (subject, query) = self.query_of(test, evidence)?;
        match self.witness(subject, query, evidence)? {
            Some(witness) => evidence.witnesses.push(witness),
            None => {
                test.children().into_iter().try_for_each(|child| self.gather(child, evidence))?
            }
        }
        Ok(())
    }

    /// What `test` asks, and of what.
    fn query_of(
        &mut self,
        test: &'a Expression,
        evidence: &mut ShownValues,
    ) -> Flow<(&'a Expression, Query)> {
        let argument_of = |function, call: &'a Expression| match call.as_call() {
            Some((name, [argument])) if name == function => Some(argument),
            _ => None,
        };
        if let ExpressionKind::Comparison(left, rest) = &test.kind
            && let [(Relation::AtMost, right)] = &rest[..]
            && let (Some(items), allowed) =
                (argument_of("set", left), argument_of("set", right).unwrap_or(right))
            && (allowed.as_literal().is_some()
                || allowed.as_name().is_some_and(|name| self.bound_type(name).is_some()))
        {
            return Ok((items, Query::NotAmong(evidence.add(self.expression(allowed)?))));
        }
        if let Some((name @ ("is_tree" | "is_simple"), [vertices, ends, others])) = test.as_call()
            && self.is_simple_index(vertices)
            && others.as_name().is_some_and(|name| self.bound_type(name).is_some())
        {
            let witnesses =
                [evidence.add(self.expression(vertices)?), evidence.add(self.expression(others)?)];
            return Ok((ends, Query::BadEdge { witnesses, is_tree: name == "is_tree" }));
        }
        Ok(match test.as_call() {
            Some(("len", [items])) => argument_of("set", items)
                .map_or((items, Query::Len), |items| (items, Query::Repeat)),
            Some(("min", [items])) => (items, Query::Least),
            Some(("max", [items])) => (items, Query::Greatest),
            Some(("sum", [items])) => (items, Query::Sum),
            Some(("sorted", [items])) => (items, Query::Disorder),
            _ => (test, Query::Value),
        })
    }

    /// For a variable, or an item of one at simple indices.
    fn witness(
        &mut self,
        subject: &'a Expression,
        query: Query,
        evidence: &mut ShownValues,
    ) -> Flow<Option<Witness>> {
        match &subject.kind {
            ExpressionKind::Name(name)
                if self.bound_type(name).is_some_and(|ty| {
                    !matches!(ty, Type::Function(..)) && ty.size() <= MAX_WITNESS_SIZE
                }) =>
            {
                let item = self.loop_item(name);
                let positions = item
                    .positions
                    .into_iter()
                    .map(|position| evidence.add(TypedValue::of(Type::Int, position)))
                    .collect();
                Ok(Some(Witness {
                    name: item.list,
                    positions,
                    value: evidence.add(self.read(name)?),
                    indices: Vec::new(),
                    query,
                }))
            }
            ExpressionKind::Index(list, index) if self.is_simple_index(index) => {
                let Some(mut witness) = self.witness(list, query, evidence)? else {
                    return Ok(None);
                };
                witness.indices.push(evidence.add(self.expression(index)?));
                Ok(Some(witness))
            }
            _ => Ok(None),
        }
    }

    fn is_simple_index(&self, index: &'a Expression) -> bool {
        let is_simple = match &index.kind {
            ExpressionKind::Name(name) => return self.bound_type(name) == Some(Type::Int),
            ExpressionKind::Integer(_) | ExpressionKind::Unary(Sign::Minus, _) => true,
            ExpressionKind::Arithmetic(_, rest) => rest.iter().all(|(operator, _)| {
                matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply)
            }),
            _ => false,
        };
        is_simple && index.children().into_iter().all(|child| self.is_simple_index(child))
    }

    fn loop_item(&self, variable: &'a str) -> LoopItem<'a> {
        let known = self.body.loop_items.iter().rfind(|item| item.variable == variable).cloned();
        known.unwrap_or(LoopItem { variable, list: variable.into(), positions: Vec::new() })
    }

    /// Notes which of the names in `target` are items, at `position`, of a list in `iterable`.
    pub(super) fn note_loop_items(
        &mut self,
        target: &'a Target,
        iterable: &'a Expression,
        position: Value,
    ) {
        if self.frame().is_library() {
            return;
        }
        let iterable = self
            .frame()
            .iterable
            .filter(|_| iterable.as_name() == Some(FIRST_ITERABLE))
            .unwrap_or(iterable);
        let is_indexable =
            |ty: Type| ty == Type::Str || ty.kind().is_some_and(ObjectKind::is_array);
        match (target, &iterable.kind, iterable.as_call()) {
            (Target::Unpack(targets, _), _, Some(("zip", lists))) => {
                targets
                    .iter()
                    .zip(lists)
                    .for_each(|(target, list)| self.note_loop_items(target, list, position));
            }
            (Target::Unpack(targets, _), _, Some(("enumerate", [list, ..])))
                if targets.len() == 2 =>
            {
                self.note_loop_items(&targets[1], list, position)
            }
            (Target::Name(name), ExpressionKind::Name(list), _)
                if self.bound_type(list).is_some_and(is_indexable) =>
            {
                let mut item = LoopItem { variable: &name.text, ..self.loop_item(list) };
                item.positions.push(position);
                self.body.loop_items.push(item);
            }
            (Target::Name(name), ExpressionKind::Index(..), _) if self.frame().has_own_spans() => {
                self.body.loop_items.push(LoopItem {
                    variable: &name.text,
                    list: self.source.code(iterable.span),
                    positions: vec![position],
                });
            }
            _ => {}
        }
    }
}
