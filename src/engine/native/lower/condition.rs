//! Truth, and conditions as jumps.

use super::flow::Label;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, Register};
use crate::engine::native::types::Type;
use crate::lang::Span;
use crate::lang::ast::{Connective, Expression, ExpressionKind, Relation};

impl<'a> Lowerer<'a> {
    /// 0 or 1.
    pub(super) fn truth(&mut self, value: &TypedValue) -> Flow<Register> {
        let truth = self.split(value, &mut |this, value| {
            let nonzero = match &value.ty {
                Type::Bool => return Ok(value.clone()),
                Type::Int => value.words[0],
                Type::Str => value.words[1],
                Type::Float => {
                    let zero = this.float(0.0).words[0];
                    let is_zero =
                        this.builder().compare(Condition::FloatEqual, value.words[0], zero);
                    this.builder().not(is_zero)
                }
                Type::Tuple(_) | Type::Container(..) | Type::Range => this.length(value)?,
                other => return Ok(this.boolean(*other != Type::None)),
            };
            Ok(TypedValue::of(
                Type::Bool,
                this.builder().compare_with(Condition::Unequal, nonzero, 0),
            ))
        });
        truth.map(|truth| truth.words[0])
    }

    /// Goes on if the truth of `test` is as `wanted`, and else jumps to `otherwise`.
    pub(super) fn branch(
        &mut self,
        test: &'a Expression,
        wanted: bool,
        otherwise: Label,
    ) -> Flow<()> {
        self.within(test, test.span, |this| match &test.kind {
            ExpressionKind::Not(operand) => this.branch(operand, !wanted, otherwise),
            ExpressionKind::Logic(connective, operands) => {
                let continues_on = *connective == Connective::And;
                this.branch_on_all(continues_on == wanted, otherwise, |this, leave| {
                    operands
                        .iter()
                        .try_for_each(|operand| this.branch(operand, continues_on, leave))
                })
            }
            ExpressionKind::Comparison(first, rest) => match (first.as_name(), &rest[..]) {
                (Some(name), [(relation @ (Relation::Is | Relation::IsNot), other)])
                    if is_lone_value(other) =>
                {
                    let lone = this.expression(other)?.ty;
                    this.branch_on_variant(name, &lone, *relation, wanted, otherwise)
                }
                _ => this.branch_on_all(wanted, otherwise, |this, leave| {
                    let (mut left, mut before) = (this.compared(first, None)?, &**first);
                    for (relation, operand) in rest {
                        let right = this.compared(operand, Some(*relation))?;
                        let holds = this.link(*relation, [(before, &left), (operand, &right)])?;
                        this.trace(holds, before.span.to(operand.span))?;
                        this.leave_unless(holds, true, leave)?;
                        (left, before) = (right, operand);
                    }
                    Ok(())
                }),
            },
            _ => {
                let truth = this.expression(test).and_then(|value| this.truth(&value))?;
                if !matches!(test.kind, ExpressionKind::Bool(_) | ExpressionKind::Integer(_)) {
                    this.trace(truth, test.span)?;
                }
                this.leave_unless(truth, wanted, otherwise)
            }
        })
    }

    pub(super) fn is_traced(&self) -> bool {
        self.output.is_tracing && !self.body.is_asserting && self.frame().has_own_spans()
    }

    /// Tells the host how a test of the user's came out, if that was requested. A test that fails
    /// an `assert` is no branch, since no valid case takes it.
    pub(super) fn trace(&mut self, truth: Register, span: Span) -> Flow<()> {
        if !self.is_traced() {
            return Ok(());
        }
        let branches = &mut self.output.code.branches;
        let index = branches.iter().position(|&known| known == span).unwrap_or_else(|| {
            branches.push(span);
            branches.len() - 1
        });
        let arguments = [self.integer(index as i128), TypedValue::of(Type::Bool, truth)];
        self.native("note_branch", &arguments).map(drop)
    }

    /// The same for an integer that moves in steps, which it passes on.
    pub(super) fn trace_step(&mut self, value: TypedValue) -> Flow<TypedValue> {
        if self.is_traced() && value.ty.is_integer() {
            let Span { start, end } = self.at.span;
            let place = self.integer((start << 24 ^ end) as i128);
            self.native("note_step", &[place, value.clone()])?;
        }
        Ok(value)
    }

    /// Goes on if getting through all of `tests` is as `wanted`. They jump to their label if not.
    fn branch_on_all(
        &mut self,
        wanted: bool,
        otherwise: Label,
        tests: impl FnOnce(&mut Self, Label) -> Flow<()>,
    ) -> Flow<()> {
        if wanted {
            return tests(self, otherwise);
        }
        let left_early = self.label();
        let passed = tests(self, left_early);
        self.finish_at(otherwise, passed.map(|()| TypedValue::NONE));
        self.land(left_early).map(drop)
    }

    /// On each side, the variable has the narrower type that the test shows.
    fn branch_on_variant(
        &mut self,
        name: &'a str,
        lone: &Type,
        relation: Relation,
        wanted: bool,
        otherwise: Label,
    ) -> Flow<()> {
        let wants_it = (relation == Relation::Is) == wanted;
        let (value, leaving) = (self.read(name)?, self.label());
        let is_it = self.is_variant(&value, |variant| variant == lone);
        let holds = if relation == Relation::Is { is_it } else { self.builder().not(is_it) };
        self.trace(holds, self.at.span)?;
        let variable = self
            .resolve(name)
            .filter(|&variable| matches!(value.ty, Type::Union(_)) && !self.is_global(variable));
        let narrow = |this: &mut Self, is_it: bool| {
            let narrowed = variable.map(|variable| {
                (variable, this.restricted(&value, |variant| (variant == lone) == is_it))
            });
            narrowed.into_iter().for_each(|(variable, value)| this.write(variable, &value));
        };
        let staying = self.leave_unless(is_it, wants_it, leaving).map(|()| self.bookmark());
        if self.land(leaving).is_ok() {
            narrow(self, !wants_it);
            self.jump(otherwise, TypedValue::NONE);
        }
        self.resume(staying?);
        narrow(self, wants_it);
        Ok(())
    }

    /// An operand of a comparison, after `relation` unless it is the first.
    fn compared(
        &mut self,
        operand: &'a Expression,
        relation: Option<Relation>,
    ) -> Flow<TypedValue> {
        match (relation, &operand.kind, operand.oversized_literal()) {
            // No integer reaches it, so its last digits do not matter.
            (.., Some(bound)) => Ok(self.float(bound)),
            (Some(Relation::In | Relation::NotIn), ExpressionKind::Set(items), _)
                if items.iter().all(|item| {
                    item.as_literal().is_some() || item.integer_literal().is_some()
                }) && items.len() <= super::expression::MAX_FIXED_LEN =>
            {
                self.expressions(items).and_then(|items| self.tuple(&items))
            }
            (Some(Relation::In | Relation::NotIn), ..) => self.iterable(operand),
            _ => self.expression(operand),
        }
    }

    /// Whether two [`compared`](Self::compared) operands stand in `relation`.
    fn link(
        &mut self,
        relation: Relation,
        [a, b]: [(&Expression, &TypedValue); 2],
    ) -> Flow<Register> {
        for [(operand, _), (_, other)] in [[a, b], [b, a]] {
            if operand.oversized_literal().is_some()
                && !other.ty.variants().iter().all(Type::is_integer)
            {
                return self.refuse_overflow();
            }
        }
        self.relation(relation, a.1, b.1)
    }

    pub(super) fn comparison(
        &mut self,
        whole: &'a Expression,
        first: &'a Expression,
        rest: &'a [(Relation, Expression)],
    ) -> Flow<TypedValue> {
        if let [(relation, second)] = rest {
            let (left, right) =
                (self.compared(first, None)?, self.compared(second, Some(*relation))?);
            let holds = self.link(*relation, [(first, &left), (second, &right)])?;
            return self.trace_step(TypedValue::of(Type::Bool, holds));
        }
        let (failed, end) = (self.label(), self.label());
        let held = self.branch(whole, true, failed).map(|()| self.boolean(true));
        self.finish_at(end, held);
        let failed = self.land(failed).map(|_| self.boolean(false));
        self.finish_at(end, failed);
        self.land(end)
    }
}

/// `None`, or the library's `rt.MISSING`.
fn is_lone_value(expression: &Expression) -> bool {
    match &expression.kind {
        ExpressionKind::Attribute(_, name) => name.text == "MISSING",
        form => matches!(form, ExpressionKind::None),
    }
}
