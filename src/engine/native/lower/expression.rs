//! Expressions, in the order that Python evaluates their parts.

use super::function::ClosureKind;
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::Register;
use crate::engine::native::shape::Container;
use crate::engine::native::types::{Slot, Type};
use crate::lang::ast::{
    Brackets, Comprehension, Connective, Expression, ExpressionKind, Operator, Relation, Sign,
};

/// A longer tuple does not have its length in its type.
pub(super) const MAX_FIXED_LEN: usize = 16;
/// From so many integer literals on, a list is copied from a table.
const MIN_TABLE_LEN: usize = 17;

impl<'a> Lowerer<'a> {
    pub(super) fn expression(&mut self, expression: &'a Expression) -> Flow<TypedValue> {
        self.within(expression, expression.span, |this| this.form(expression))
    }

    pub(super) fn expressions(&mut self, expressions: &'a [Expression]) -> Flow<Vec<TypedValue>> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    /// For an expression whose items alone matter. A short list then takes no memory.
    pub(super) fn iterable(&mut self, expression: &'a Expression) -> Flow<TypedValue> {
        match &expression.kind {
            ExpressionKind::Sequence(_, items) => {
                self.within(expression, expression.span, |this| {
                    this.sequence(Container::Tuple, items)
                })
            }
            _ => self.expression(expression),
        }
    }

    fn form(&mut self, expression: &'a Expression) -> Flow<TypedValue> {
        if let Some(literal) = expression.integer_literal() {
            return literal
                .to_i128()
                .map(|value| self.integer(value))
                .map_or_else(|| self.refuse_overflow(), Ok);
        }
        match &expression.kind {
            ExpressionKind::Integer(_) => self.refuse_overflow(),
            &ExpressionKind::Float(value) => Ok(self.float(value)),
            &ExpressionKind::Bool(truth) => Ok(self.boolean(truth)),
            ExpressionKind::None => Ok(TypedValue::NONE),
            ExpressionKind::Text(fragments) => self.string(fragments),
            ExpressionKind::Name(name) => self.read(name),
            ExpressionKind::Sequence(Brackets::Tuple, items) => {
                self.sequence(Container::Tuple, items)
            }
            ExpressionKind::Sequence(Brackets::List, items) => {
                self.sequence(Container::List, items)
            }
            ExpressionKind::Set(items) => {
                let items = self.sequence(Container::Tuple, items)?;
                self.call_builtin("set", vec![items])
            }
            ExpressionKind::Dict(entries) => self.dict(entries),
            ExpressionKind::Comprehension(comprehension) => self.comprehension(comprehension),
            ExpressionKind::Lambda(function) => self.define(function),
            ExpressionKind::Unary(sign, operand) => {
                self.expression(operand).and_then(|operand| self.signed(*sign, &operand))
            }
            ExpressionKind::Not(operand) => {
                let truth = self.expression(operand).and_then(|operand| self.truth(&operand))?;
                Ok(TypedValue::of(Type::Bool, self.builder().not(truth)))
            }
            ExpressionKind::Arithmetic(first, rest) => {
                rest.iter().try_fold(self.expression(first)?, |left, (operator, right)| {
                    let value = self.expression(right)?;
                    self.point_to(first.span.to(right.span));
                    // Any other power of integers is taken to be one, which keeps types simple.
                    let is_negated = matches!(right.kind, ExpressionKind::Unary(Sign::Minus, _));
                    if *operator == Operator::Power && is_negated && value.ty.is_integer() {
                        return self.call_library("numbers", "signed_power", vec![left, value]);
                    }
                    self.operate(*operator, &left, &value, false)
                })
            }
            ExpressionKind::Comparison(first, rest) => self.comparison(expression, first, rest),
            ExpressionKind::Logic(connective, operands) => self.logic(*connective, operands),
            ExpressionKind::Conditional { arms, otherwise } => self.conditional(arms, otherwise),
            ExpressionKind::Call(call) => self.call(call),
            ExpressionKind::Attribute(owner, name) => {
                self.expression(owner).and_then(|owner| self.attribute(&owner, name))
            }
            ExpressionKind::Index(container, index) => {
                let container = if matches!(index.kind, ExpressionKind::Slice(_)) {
                    self.expression(container)?
                } else {
                    self.iterable(container)?
                };
                let subscript = self.subscript(index)?;
                self.get_item(&container, &subscript)
            }
            ExpressionKind::Binding(name, value) => self
                .expression(value)
                .and_then(|value| self.assign_name(name, &value).map(|()| value)),
            ExpressionKind::Slice(_) | ExpressionKind::Starred(_) => {
                self.refuse(self.error("this cannot stand here"))
            }
        }
    }

    pub(super) fn refuse_overflow<T>(&mut self) -> Flow<T> {
        self.refuse(
            self.error("overflow: this does not fit in 128 bits")
                .hint("for a value above all others, write `math.inf`"),
        )
    }

    fn sequence(&mut self, container: Container, items: &'a [Expression]) -> Flow<TypedValue> {
        let has_star = items.iter().any(|item| matches!(item.kind, ExpressionKind::Starred(_)));
        if items.len() <= MAX_FIXED_LEN && !has_star {
            let items = self.expressions(items)?;
            if container == Container::Tuple {
                return self.tuple(&items);
            }
            let (ty, _) = self.container_type(container);
            return self.array_of(ty, &items);
        }
        let array = self.new_container(container)?;
        let literals: Option<Vec<_>> =
            items.iter().map(|item| item.integer_literal()?.to_i128()).collect();
        if let (Some(table), Type::Container(_, aliases)) =
            (literals.filter(|table| table.len() >= MIN_TABLE_LEN), &array.ty)
        {
            self.types.store(*aliases, Slot::Item, &Type::Int);
            self.output.code.tables.push(table);
            let table = self.integer(self.output.code.tables.len() as i64 - 1);
            return self.native("append_table", &[array.clone(), table]).map(|_| array);
        }
        items.iter().try_for_each(|item| self.append_item(&array, item)).map(|()| array)
    }

    /// Appends the value of `item`, or all its items if it has a `*`.
    pub(super) fn append_item(&mut self, array: &TypedValue, item: &'a Expression) -> Flow<()> {
        if let ExpressionKind::Starred(items) = &item.kind {
            let items = self.expression(items)?;
            return self.call_library("sequences", "extend", vec![array.clone(), items]).map(drop);
        }
        let value = self.expression(item)?;
        self.append_rarely(array, &value)
    }

    fn dict(&mut self, entries: &'a [[Expression; 2]]) -> Flow<TypedValue> {
        let dict = self.new_container(Container::Dict)?;
        for entry in entries {
            let pair = self.expressions(entry).and_then(|pair| self.tuple(&pair))?;
            let (pair, overwrites) = (self.item_for(&dict, &pair)?, self.boolean(true));
            self.native("put", &[dict.clone(), pair, overwrites])?;
        }
        Ok(dict)
    }

    fn comprehension(&mut self, comprehension: &'a Comprehension) -> Flow<TypedValue> {
        let Comprehension { collector, generator, iterable } = comprehension;
        let (first, closure) = (
            self.iterable(iterable)?,
            self.close_over(generator, Some(iterable), ClosureKind::Plain),
        );
        let generator = self.invoke(closure, vec![first])?;
        collector.map_or(Ok(generator.clone()), |collector| {
            self.call_builtin(collector, vec![generator])
        })
    }

    fn logic(&mut self, connective: Connective, operands: &'a [Expression]) -> Flow<TypedValue> {
        let (end, mut outcome) = (self.label(), self.expression(&operands[0]));
        for (tested, operand) in operands.iter().zip(&operands[1..]) {
            let Ok((truth, value)) = outcome.and_then(|value| self.traced_truth(value, tested))
            else {
                return self.land(end);
            };
            let decided = self.label();
            let goes_on = self
                .leave_unless(truth, connective == Connective::And, decided)
                .map(|()| self.bookmark());
            if self.land(decided).is_ok() {
                // `x or default` is never `None` for being `x`.
                let is_possible =
                    |variant: &Type| connective == Connective::And || *variant != Type::None;
                let value = self.restricted(&value, is_possible);
                self.jump(end, value);
            }
            outcome = goes_on.and_then(|goes_on| {
                self.resume(goes_on);
                self.expression(operand)
            });
        }
        // The last operand of `x or default` is a value, and no test.
        if let Some(last) = operands.last().filter(|last| last.is_comparison()) {
            outcome =
                outcome.and_then(|value| self.traced_truth(value, last)).map(|(_, value)| value);
        }
        self.finish_at(end, outcome);
        self.land(end)
    }

    fn traced_truth(
        &mut self,
        value: TypedValue,
        operand: &Expression,
    ) -> Flow<(Register, TypedValue)> {
        let truth = self.truth(&value)?;
        self.trace(truth, operand.span).map(|()| (truth, value))
    }

    fn conditional(
        &mut self,
        arms: &'a [(Expression, Expression)],
        otherwise: &'a Expression,
    ) -> Flow<TypedValue> {
        if let [(test, value)] = arms
            && self.is_trivial(value)
            && self.is_trivial(otherwise)
            && !has_own_branches(test)
        {
            let truth = self.expression(test).and_then(|test| self.truth(&test))?;
            let (value, otherwise) = (self.expression(value)?, self.expression(otherwise)?);
            return self.select(truth, &value, &otherwise);
        }
        let end = self.label();
        let rest = arms.iter().try_for_each(|(test, value)| {
            let next = self.label();
            let outcome = self.branch(test, true, next).and_then(|()| self.expression(value));
            self.finish_at(end, outcome);
            self.land(next).map(drop)
        });
        let outcome = rest.and_then(|()| self.expression(otherwise));
        self.finish_at(end, outcome);
        self.land(end)
    }

    /// Whether evaluating it costs nothing and cannot fail.
    fn is_trivial(&self, expression: &'a Expression) -> bool {
        match &expression.kind {
            ExpressionKind::Name(name) => {
                self.bound_type(name).is_some_and(|ty| ty.is_number() || ty == Type::Str)
            }
            ExpressionKind::Float(_) | ExpressionKind::Bool(_) => true,
            ExpressionKind::Unary(Sign::Minus, operand)
                if matches!(operand.kind, ExpressionKind::Float(_)) =>
            {
                true
            }
            _ => {
                expression.as_literal().is_some()
                    || expression
                        .integer_literal()
                        .is_some_and(|literal| literal.magnitude < 1 << 63)
            }
        }
    }
}

/// Whether a test is better lowered as jumps than as a value.
fn has_own_branches(test: &Expression) -> bool {
    match &test.kind {
        ExpressionKind::Comparison(_, rest) => {
            rest.len() > 1 || matches!(rest[0].0, Relation::Is | Relation::IsNot)
        }
        form => matches!(form, ExpressionKind::Logic(..)),
    }
}
