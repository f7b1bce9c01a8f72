//! Truth, equality and order.

use std::cmp::Ordering;

use super::builtins::Builtin;
use super::value::Number;
use super::{Lowering, Value, refuse};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::graph::Node;
use crate::lang::ast::{Call, Expression, ExpressionKind, Relation};
use crate::lang::{CompileError, CompileResult, Span};

impl<'a> Lowering<'a> {
    pub(super) fn truth(&mut self, value: &Value<'a>, span: Span) -> CompileResult<Node> {
        let truth = self.for_each_kind(value, span, &mut |this, value| {
            Ok(Value::boolean(match value {
                Value::Number(number) => this.graph.truth(number.node),
                Value::Text(parts) => this.has_text(parts),
                Value::Sequence(_, items) if items.is_empty() => Node::FALSE,
                _ => Node::TRUE,
            }))
        })?;
        Ok(self.number(&truth, span)?.node)
    }

    pub(super) fn comparison(
        &mut self,
        first: &'a Expression,
        rest: &'a [(Relation, Expression)],
    ) -> CompileResult<Node> {
        let (mut left, mut start, mut all) = (self.expression(first)?, first.span, Node::TRUE);
        for (index, (relation, operand)) in rest.iter().enumerate() {
            let span = std::mem::replace(&mut start, operand.span).to(operand.span);
            let is_membership = matches!(relation, Relation::In | Relation::NotIn);
            let holds = match self.as_range(operand) {
                Some(range) if is_membership && index + 1 == rest.len() => {
                    self.in_range(&left, range, span)?
                }
                _ => {
                    let right = self.expression(operand)?;
                    let left = std::mem::replace(&mut left, right.clone());
                    match relation {
                        Relation::Less => self.relate(Binary::Less, &left, &right, span)?,
                        Relation::AtMost => self.relate(Binary::AtMost, &left, &right, span)?,
                        Relation::Greater => self.relate(Binary::Less, &right, &left, span)?,
                        Relation::AtLeast => self.relate(Binary::AtMost, &right, &left, span)?,
                        Relation::Equal | Relation::Unequal => {
                            self.relate(Binary::Equal, &left, &right, span)?
                        }
                        Relation::In | Relation::NotIn => self.among(&left, &right, span)?,
                        Relation::Is | Relation::IsNot => {
                            return refuse(span, "`is`");
                        }
                    }
                }
            };
            let is_negated = matches!(relation, Relation::Unequal | Relation::NotIn);
            let holds = if is_negated { self.graph.not(holds) } else { holds };
            if rest.len() > 1 {
                self.note_branch(holds, span);
            }
            all = self.graph.and(all, holds);
            self.reach = self.graph.and(self.reach, holds);
            if self.reach == Node::FALSE {
                break;
            }
        }
        Ok(all)
    }

    /// Whether `a` is `Less` than, `AtMost` or `Equal` to `b`.
    fn relate(
        &mut self,
        relation: Binary,
        a: &Value<'a>,
        b: &Value<'a>,
        span: Span,
    ) -> CompileResult<Node> {
        self.spend(1, span)?;
        let holds = self.for_both_kinds([a, b], span, &mut |this, a, b| {
            Ok(Value::boolean(match (a, b) {
                (Value::Number(_) | Value::Huge(_), Value::Number(_) | Value::Huge(_)) => {
                    this.relate_integers(relation, a, b)
                }
                (Value::Sequence(these, a), Value::Sequence(those, b)) if these == those => {
                    this.relate_sequences(relation, a, b, span)?
                }
                (Value::Text(a), Value::Text(b)) if relation == Binary::Equal => {
                    this.same_text(a, b, span)?
                }
                (Value::Text(_), Value::Text(_)) => {
                    return refuse(span, "an order of strings");
                }
                _ if relation == Binary::Equal => Node::FALSE,
                _ => {
                    let message = format!("{} and {} have no order", a.kind(), b.kind());
                    return Err(CompileError::wrong_type(span, message));
                }
            }))
        })?;
        Ok(self.number(&holds, span)?.node)
    }

    fn relate_integers(&mut self, relation: Binary, a: &Value<'a>, b: &Value<'a>) -> Node {
        // Every huge constant lies beyond every other integer, so ranks compare as they do.
        let [(a, a_rank), (b, b_rank)] = [a, b].map(|value| match *value {
            Value::Huge(huge) if huge.negative => {
                (self.graph.constant(i128::MIN), (-1, !huge.magnitude))
            }
            Value::Huge(huge) => (self.graph.constant(i128::MAX), (1, huge.magnitude)),
            Value::Number(number) => (number.node, (0, 0)),
            _ => (Node::ZERO, (0, 0)),
        });
        if self.in_opening_assert {
            self.opening_comparisons.push([a, b]);
        }
        let [a, b] = match a_rank.cmp(&b_rank) {
            Ordering::Less => [Node::ZERO, Node::ONE],
            Ordering::Equal => [a, b],
            Ordering::Greater => [Node::ONE, Node::ZERO],
        };
        self.graph.binary(relation, a, b)
    }

    /// The first items that differ decide, or else the lengths.
    fn relate_sequences(
        &mut self,
        relation: Binary,
        a: &[Value<'a>],
        b: &[Value<'a>],
        span: Span,
    ) -> CompileResult<Node> {
        let [a_len, b_len] = [a, b].map(|items| self.graph.constant(items.len() as i128));
        let (mut tied, mut decided) = (Node::TRUE, Node::FALSE);
        for (a, b) in a.iter().zip(b) {
            let Some(equal) = self.when(tied, |this| this.relate(Binary::Equal, a, b, span))?
            else {
                break;
            };
            if relation != Binary::Equal {
                let unequal = self.graph.not(equal);
                let decides = self.graph.and(tied, unequal);
                let less = self.when(decides, |this| this.relate(Binary::Less, a, b, span))?;
                decided = self.graph.select(decides, less.unwrap_or(Node::FALSE), decided);
            }
            tied = self.graph.and(tied, equal);
        }
        let by_length = self.graph.binary(relation, a_len, b_len);
        Ok(self.graph.select(tied, by_length, decided))
    }

    fn among(&mut self, item: &Value<'a>, sequence: &Value<'a>, span: Span) -> CompileResult<Node> {
        let found = self.for_each_kind(sequence, span, &mut |this, sequence| {
            if matches!(sequence, Value::Text(_)) {
                return refuse(span, "searching a string");
            }
            let mut found = Node::FALSE;
            for candidate in &*this.items(sequence, span)? {
                let equal = this.relate(Binary::Equal, item, candidate, span)?;
                found = this.graph.or(found, equal);
            }
            Ok(Value::boolean(found))
        })?;
        Ok(self.number(&found, span)?.node)
    }

    fn as_range(&self, expression: &'a Expression) -> Option<&'a Call> {
        let ExpressionKind::Call(call) = &expression.kind else { return None };
        let ExpressionKind::Name(name) = &call.callee.kind else { return None };
        matches!(self.find(name), Some(Value::Builtin(Builtin::Range))).then_some(call)
    }

    fn in_range(&mut self, item: &Value<'a>, range: &'a Call, span: Span) -> CompileResult<Node> {
        let (zero, one) = (Value::integer(Node::ZERO), Value::integer(Node::ONE));
        let arguments = self.expressions(&range.arguments)?;
        let [start, stop, step] = match (&arguments[..], range.keywords.len()) {
            ([stop], 0) => [&zero, stop, &one],
            ([start, stop], 0) => [start, stop, &one],
            ([start, stop, step], 0) => [start, stop, step],
            _ => return refuse(span, "a call with too few or too many arguments"),
        };
        for operand in
            [item, start, stop].into_iter().filter(|operand| !matches!(operand, Value::Huge(_)))
        {
            self.number(operand, span)?;
        }
        let step = self.number(step, span)?.node;
        let mut in_step = Node::TRUE;
        if step != Node::ONE {
            self.require_not_zero(step, span, "the step of `range` is zero")?;
            let [item, start] = [item, start].map(|operand| self.number(operand, span));
            let item = self.checked(Binary::Modulo, item?.node, step, span)?;
            let start = self.graph.binary(Binary::Modulo, start?.node, step);
            in_step = self.graph.binary(Binary::Equal, item, start);
        }
        let rising = [
            self.relate(Binary::AtMost, start, item, span)?,
            self.relate(Binary::Less, item, stop, span)?,
        ];
        let falling = [
            self.relate(Binary::AtMost, item, start, span)?,
            self.relate(Binary::Less, stop, item, span)?,
        ];
        let [rising, falling] =
            [rising, falling].map(|[started, unfinished]| self.graph.and(started, unfinished));
        let rises = self.graph.binary(Binary::Less, Node::ZERO, step);
        let between = self.graph.select(rises, rising, falling);
        Ok(self.graph.and(between, in_step))
    }

    /// The `Min` or `Max` of two values. Of equal ones it is `first`, as in Python.
    pub(super) fn extreme(
        &mut self,
        which: Binary,
        first: &Value<'a>,
        second: &Value<'a>,
        span: Span,
    ) -> CompileResult<Value<'a>> {
        if let (Value::Number(a), Value::Number(b)) = (first, second)
            && a.is_bool == b.is_bool
        {
            let node = self.graph.binary(which, a.node, b.node);
            return self.spend(1, span).map(|()| Value::Number(Number { node, ..*a }));
        }
        let [lesser, greater] =
            if which == Binary::Min { [second, first] } else { [first, second] };
        let second_wins = self.relate(Binary::Less, lesser, greater, span)?;
        self.merge(second_wins, second, first, span)
    }
}
