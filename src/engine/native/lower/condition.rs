//! Truth, and conditions as jumps.

use super::expression::MAX_FIXED_LEN;
use super::flow::Label;
use super::intrinsic::Intrinsic;
use super::types::Type;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, ErrorClass, Value};
use crate::lang::ast::{Connective, Expression, ExpressionKind, Relation};

impl<'a> Lowerer<'a> {
    /// As a `bool`.
    pub(super) fn truth(&mut self, value: &TypedValue) -> Flow<Value> {
        let truth = self.split(value, &mut |this, value| {
            let (amount, zero) = match &value.ty {
                Type::Bool => return Ok(value.clone()),
                Type::Int => (value.value, this.integer(0)),
                Type::Float => (value.value, this.float(0.0)),
                ty if ty.is_instance() && this.has_method(ty, "__bool__") => {
                    let truth = this.call_method(value, "__bool__", Vec::new(), "")?;
                    return this.split(&truth, &mut |this, truth| match truth.ty {
                        Type::Bool => Ok(truth.clone()),
                        _ => this.fail(ErrorClass::TypeError, "`__bool__` has to return a `bool`"),
                    });
                }
                ty if matches!(ty, Type::Str | Type::Tuple(_))
                    || ty.is_array()
                    || ty.is_table()
                    || this.has_method(ty, "__len__") =>
                {
                    (this.length(value)?, this.integer(0))
                }
                other => return Ok(this.boolean(*other != Type::None)),
            };
            let is_zero = this.compare(Condition::Equal, amount, zero.value);
            Ok(TypedValue::of(Type::Bool, this.not(is_zero)))
        });
        truth.map(|truth| truth.value)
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
                    let is_it = *relation == Relation::Is;
                    let value = this.read(name)?;
                    this.branch_on_type(
                        name,
                        &value,
                        &|variant| (*variant == lone) == is_it,
                        wanted,
                        otherwise,
                    )
                }
                _ => this.branch_on_all(wanted, otherwise, |this, leave| {
                    let (mut left, mut before) = (this.expression(first)?, &**first);
                    for (relation, operand) in rest {
                        let right = this.right_operand(&left, *relation, operand)?;
                        let span = before.span.to(operand.span);
                        let holds = this.probed_relation(*relation, [&left, &right], span)?;
                        let holds = this.probe_test(holds, span)?;
                        this.leave_unless(holds, true, leave)?;
                        (left, before) = (right, operand);
                    }
                    Ok(())
                }),
            },
            _ => {
                if let Some((name, intrinsic, others)) = this.as_type_test(test) {
                    let (value, others) = (this.read(name)?, this.expressions(others)?);
                    return match this.type_test(intrinsic, &value.ty, &others) {
                        Some(passes) => {
                            this.branch_on_type(name, &value, &passes, wanted, otherwise)
                        }
                        None => {
                            let holds = this.is_instance(&value, &others[0])?;
                            this.leave_unless(holds, wanted, otherwise)
                        }
                    };
                }
                let mut truth = this.expression(test).and_then(|value| this.truth(&value))?;
                if !matches!(test.kind, ExpressionKind::Bool(_) | ExpressionKind::Integer(_)) {
                    truth = this.probe_test(truth, test.span)?;
                }
                this.leave_unless(truth, wanted, otherwise)
            }
        })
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

    /// The variable, the intrinsic and the other arguments of a call such as `rt.is_a(x, "str")`.
    fn as_type_test(&self, test: &'a Expression) -> Option<(&'a str, Intrinsic, &'a [Expression])> {
        if let Some(("isinstance", [subject, classes])) =
            test.as_call().filter(|_| self.resolve("isinstance").is_none())
        {
            return Some((
                subject.as_name()?,
                Intrinsic::IsInstance,
                std::slice::from_ref(classes),
            ));
        }
        let ExpressionKind::Call(call) = &test.kind else { return None };
        let ExpressionKind::Attribute(owner, function) = &call.callee.kind else { return None };
        let intrinsic = Intrinsic::named(&function.text).filter(|it| {
            it.is_type_test() && self.frame().is_library() && owner.as_name() == Some("rt")
        })?;
        let (subject, others) = call.arguments.split_first()?;
        Some((subject.as_name()?, intrinsic, others))
    }

    /// Goes on if whether the variable `name` is of a variant that `passes` is as `wanted`. On each
    /// side, it has the narrower type that this shows.
    fn branch_on_type(
        &mut self,
        name: &'a str,
        value: &TypedValue,
        passes: &dyn Fn(&Type) -> bool,
        wanted: bool,
        otherwise: Label,
    ) -> Flow<()> {
        let holds = self.is_variant(value, passes);
        self.probe_test(holds, self.at.span)?;
        if self.known_truth(holds).is_some() || self.local_variable(name).is_none() {
            return self.leave_unless(holds, wanted, otherwise);
        }
        let narrow = &mut |this: &mut Self, variant: &TypedValue| {
            if !matches!(variant.ty, Type::Generator(id, _) if !this.types.is_stored(id) && !this.frame().is_library())
            {
                this.narrow(name, variant)?;
            }
            if passes(&variant.ty) == wanted {
                Ok(TypedValue::NONE)
            } else {
                Err(this.jump(otherwise, TypedValue::NONE))
            }
        };
        self.split(value, narrow).map(drop)
    }

    /// The operand of a comparison that follows `left` and the `relation`.
    fn right_operand(
        &mut self,
        left: &TypedValue,
        relation: Relation,
        operand: &'a Expression,
    ) -> Flow<TypedValue> {
        if !matches!(relation, Relation::In | Relation::NotIn) {
            return self.expression(operand);
        }
        let is_literal =
            |item: &Expression| item.as_literal().is_some() || item.integer_literal().is_some();
        let is_scalar = |ty: &Type| ty.is_number() || ty.is_text() || *ty == Type::None;
        match &operand.kind {
            // The hash of a number or of text cannot be observed, so no set is needed.
            ExpressionKind::Set(items)
                if items.iter().all(is_literal)
                    && items.len() <= MAX_FIXED_LEN
                    && left.ty.variants().iter().all(is_scalar) =>
            {
                self.expressions(items).and_then(|items| self.tuple(&items))
            }
            _ => self.iterable_after_in(operand),
        }
    }

    /// A comparison whose value is used. That is a `bool` here, but in Python it is whatever a
    /// class's method has returned.
    pub(super) fn comparison(
        &mut self,
        whole: &'a Expression,
        first: &'a Expression,
        rest: &'a [(Relation, Expression)],
    ) -> Flow<TypedValue> {
        let earlier = self.output.coerced_comparisons;
        let holds = self.truth_of_comparison(whole, first, rest)?;
        if self.output.coerced_comparisons > earlier && !self.frame().is_library() {
            let message =
                "outside an `if` or a `while`, a method that compares has to return a `bool`";
            return self.refuse(self.error(message));
        }
        Ok(holds)
    }

    fn truth_of_comparison(
        &mut self,
        whole: &'a Expression,
        first: &'a Expression,
        rest: &'a [(Relation, Expression)],
    ) -> Flow<TypedValue> {
        if let [(relation, second)] = rest {
            let left = self.expression(first)?;
            let right = self.right_operand(&left, *relation, second)?;
            let holds = self.probed_relation(*relation, [&left, &right], whole.span)?;
            return self.probe_step(TypedValue::of(Type::Bool, holds));
        }
        let (failed, end) = (self.label(), self.label());
        let held = self.branch(whole, true, failed).map(|()| self.boolean(true));
        self.finish_at(end, held);
        let failed = self.land(failed).map(|_| self.boolean(false));
        self.finish_at(end, failed);
        self.land(end)
    }
}

/// `None`, or one of the library's markers.
fn is_lone_value(expression: &Expression) -> bool {
    match &expression.kind {
        ExpressionKind::Attribute(_, name) => {
            matches!(&*name.text, "HINT" | "MISSING" | "NOT_IMPLEMENTED")
        }
        form => matches!(form, ExpressionKind::None),
    }
}
