//! Expressions, in the order that Python evaluates their parts.

use dashu_int::IBig;

use super::build::is_modest;
use super::container::Subscript;
use super::lattice::Slot;
use super::types::{Marker, Type};
use super::{Flow, Lowerer, TypedValue};
use crate::engine::native::ir::{ObjectKind, Probing, Value};
use crate::engine::native::raw::is_reserved;
use crate::engine::native::runtime::natives;
use crate::lang::ast::{
    Brackets, Comprehension, Connective, Expression, ExpressionKind, Relation, Sign,
};

/// A longer tuple does not have its length in its type.
pub(super) const MAX_FIXED_LEN: usize = 16;
/// From so many integer literals on, a list is copied from a table.
const MIN_TABLE_LEN: usize = 17;

impl<'a> Lowerer<'a> {
    pub(super) fn expression(&mut self, expression: &'a Expression) -> Flow<TypedValue> {
        self.within(expression, expression.span, |this| this.expression_kind(expression))
    }

    pub(super) fn expressions(&mut self, expressions: &'a [Expression]) -> Flow<Vec<TypedValue>> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    /// For an expression whose items alone matter. A short list then takes no memory.
    pub(super) fn iterable(&mut self, expression: &'a Expression) -> Flow<TypedValue> {
        match &expression.kind {
            ExpressionKind::Sequence(_, items) => {
                self.within(expression, expression.span, |this| {
                    this.sequence(ObjectKind::Tuple, items)
                })
            }
            _ => self.expression(expression),
        }
    }

    /// What follows an `in`. Only there does CPython use a set of constants as a `frozenset`, which
    /// has another order.
    pub(super) fn iterable_after_in(&mut self, expression: &'a Expression) -> Flow<TypedValue> {
        match &expression.kind {
            ExpressionKind::Set(items) if items.iter().all(is_constant) => {
                self.within(expression, expression.span, |this| this.set(items, "frozen_display"))
            }
            _ => self.iterable(expression),
        }
    }

    fn expression_kind(&mut self, expression: &'a Expression) -> Flow<TypedValue> {
        match &expression.kind {
            &ExpressionKind::Integer(value) => Ok(self.big_integer(value.into())),
            ExpressionKind::BigInteger { digits, radix } => {
                Ok(self.big_integer(IBig::from_str_radix(digits, *radix).unwrap_or_default()))
            }
            &ExpressionKind::Float(value) => Ok(self.float(value)),
            &ExpressionKind::Bool(truth) => Ok(self.boolean(truth)),
            ExpressionKind::None => Ok(TypedValue::NONE),
            ExpressionKind::Ellipsis => Ok(self.marker(Marker::Ellipsis)),
            &ExpressionKind::Imaginary(value) => {
                let parts = vec![self.float(0.0), self.float(value)];
                self.call_builtin("complex", parts)
            }
            ExpressionKind::Bytes(text) => {
                let text = self.string_constant(text);
                self.call_library("binary", "as_bytes", vec![text])
            }
            ExpressionKind::Yield(item) => self.yield_value(item),
            ExpressionKind::YieldFrom(iterable) => self.yield_from(iterable),
            ExpressionKind::PatternTest(name) => self.library_member("patterns", name),
            ExpressionKind::Text(fragments) => self.string(fragments),
            ExpressionKind::Name(name) => self.read(name),
            ExpressionKind::Sequence(Brackets::Tuple, items) => {
                self.sequence(ObjectKind::Tuple, items)
            }
            ExpressionKind::Sequence(Brackets::List, items) => {
                self.sequence(ObjectKind::List, items)
            }
            // CPython makes a constant of such a set, and adds that to a new one.
            ExpressionKind::Set(items) if items.len() > 2 && items.iter().all(is_constant) => {
                self.set(items, "constant_display")
            }
            ExpressionKind::Set(items) if items.iter().any(is_starred) => self.starred_set(items),
            ExpressionKind::Set(items) => self.set(items, "display"),
            ExpressionKind::Dict(entries) => self.dict(entries),
            ExpressionKind::Comprehension(comprehension) => self.comprehension(comprehension),
            ExpressionKind::Lambda(function) => self.define(function),
            ExpressionKind::Unary(sign, operand) => {
                self.expression(operand).and_then(|operand| self.signed(*sign, &operand))
            }
            ExpressionKind::Not(operand) => {
                let truth = self.expression(operand).and_then(|operand| self.truth(&operand))?;
                Ok(TypedValue::of(Type::Bool, self.not(truth)))
            }
            ExpressionKind::Arithmetic(first, rest) => {
                let (left, rest) = match self.inline_percent_format(first, &rest[0]) {
                    Some(formatted) => (formatted?, &rest[1..]),
                    None => (self.expression(first)?, &rest[..]),
                };
                rest.iter().try_fold(left, |left, (operator, right)| {
                    let value = self.expression(right)?;
                    self.point_to(first.span.to(right.span));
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
            ExpressionKind::Index(container, index) => self.index(container, index),
            ExpressionKind::Binding(name, value) => {
                let value = self.expression(value)?;
                self.types.store_generators_in(&value.ty);
                self.assign_name(name, &value).map(|()| value)
            }
            ExpressionKind::Slice(_) | ExpressionKind::Starred(_) => {
                self.refuse(self.error("this cannot stand here"))
            }
        }
    }

    /// `["no", "yes"][x]` makes no list.
    fn index(&mut self, container: &'a Expression, index: &'a Expression) -> Flow<TypedValue> {
        let is_list = matches!(container.kind, ExpressionKind::Sequence(Brackets::List, _));
        let mut container =
            if is_list { self.iterable(container)? } else { self.expression(container)? };
        match (self.subscript(index)?, &container.ty) {
            (Subscript::Index(index), Type::Tuple(_)) if is_list && index.ty.is_integer() => {
                self.check_width_of_index(&container, &index)?;
                let index = self.as_int(&index)?;
                self.item_of_tuple(&container, index, "list index out of range")
            }
            (subscript, _) => {
                if is_list {
                    container = self.call_builtin("list", vec![container])?;
                }
                self.get_item(&container, &subscript)
            }
        }
    }

    /// A set of `items`, made by that function of the library.
    fn set(&mut self, items: &'a [Expression], function: &str) -> Flow<TypedValue> {
        let items = self.sequence(ObjectKind::Tuple, items)?;
        self.call_library("sets", function, vec![items])
    }

    fn starred_set(&mut self, items: &'a [Expression]) -> Flow<TypedValue> {
        let set = self.new_container(ObjectKind::Set)?;
        for item in items {
            let (method, item) = if let ExpressionKind::Starred(inner) = &item.kind {
                ("update", &**inner)
            } else {
                ("add", item)
            };
            self.expression(item)
                .and_then(|item| self.call_method(&set, method, vec![item], ""))?;
        }
        Ok(set)
    }

    fn sequence(&mut self, kind: ObjectKind, items: &'a [Expression]) -> Flow<TypedValue> {
        let has_star = items.iter().any(is_starred);
        if items.len() <= MAX_FIXED_LEN && !has_star {
            let items = self.expressions(items)?;
            if kind == ObjectKind::Tuple {
                return self.display(&items);
            }
            let ty = self.container_type(kind);
            return self.array_of(ty, &items);
        }
        let array = self.new_container(kind)?;
        let literals: Option<Vec<_>> = items
            .iter()
            .map(|item| {
                i64::try_from(item.integer_literal()?.to_i128()?)
                    .ok()
                    .filter(|&it| !is_reserved(it))
            })
            .collect();
        if let (Some(table), Type::Object(_, aliases)) =
            (literals.filter(|table| table.len() >= MIN_TABLE_LEN), &array.ty)
        {
            self.types.store(*aliases, Slot::Item, &Type::Int);
            self.output.code.tables.push(table);
            let table = self.integer(self.output.code.tables.len() as i64 - 1);
            return self.native(&natives::append_table, &[array.clone(), table]).map(|_| array);
        }
        items.iter().try_for_each(|item| self.append_item(&array, item)).map(|()| array)
    }

    /// A tuple of the user's. One that holds its own earlier value would have a type without end,
    /// so a large one is an object.
    pub(super) fn display(&mut self, items: &[TypedValue]) -> Flow<TypedValue> {
        if is_modest(&Type::Tuple(items.iter().map(|item| item.ty.clone()).collect())) {
            return self.tuple(items);
        }
        let ty = self.container_type(ObjectKind::Tuple);
        self.array_of(ty, items)
    }

    /// Appends the value of `item`, or all its items if it has a `*`.
    pub(super) fn append_item(&mut self, array: &TypedValue, item: &'a Expression) -> Flow<()> {
        if let ExpressionKind::Starred(items) = &item.kind {
            let items = self.expression(items)?;
            return self.call_library("sequences", "extend", vec![array.clone(), items]).map(drop);
        }
        // A call is less code than a push.
        let item = self.expression(item).and_then(|value| self.item_for(array, &value))?;
        self.native(&natives::append_item, &[array.clone(), item]).map(drop)
    }

    fn dict(&mut self, entries: &'a [[Expression; 2]]) -> Flow<TypedValue> {
        let dict = self.new_container(ObjectKind::Dict)?;
        for entry in entries {
            if let ExpressionKind::Starred(other) = &entry[0].kind {
                self.expression(other)
                    .and_then(|other| self.call_method(&dict, "update", vec![other], ""))?;
                continue;
            }
            let pair = self.expressions(entry)?;
            if self.is_hashed_by_library(&dict, &pair[0].ty) {
                self.call_method(&dict, "__setitem__", pair, "")?;
                continue;
            }
            let pair = self.tuple(&pair)?;
            let (pair, overwrites) = (self.item_for(&dict, &pair)?, self.boolean(true));
            self.native(&natives::put, &[dict.clone(), pair, overwrites])?;
        }
        Ok(dict)
    }

    fn comprehension(&mut self, comprehension: &'a Comprehension) -> Flow<TypedValue> {
        let Comprehension { collector, generator, iterable } = comprehension;
        let first = self.iterable_after_in(iterable).and_then(|first| self.source_of(&first))?;
        let (closure, environment) = self.close_over(generator, Some(iterable))?;
        let generator = self.invoke(closure, vec![environment, first])?;
        collector.map_or(Ok(generator.clone()), |collector| {
            self.call_builtin(collector, vec![generator])
        })
    }

    fn logic(&mut self, connective: Connective, operands: &'a [Expression]) -> Flow<TypedValue> {
        let (end, mut outcome) = (self.label(), self.expression(&operands[0]));
        for (tested, operand) in operands.iter().zip(&operands[1..]) {
            // By variants, so that `x or default` is never `None` for being `x`.
            let decide = &mut |this: &mut Self, value: &TypedValue| {
                let (truth, undecided) = (this.probed_truth(value, tested)?, this.label());
                let decided = this.leave_unless(truth, connective == Connective::Or, undecided);
                this.finish_at(end, decided.map(|()| value.clone()));
                this.land(undecided)
            };
            outcome = outcome
                .and_then(|value| self.split(&value, decide))
                .and_then(|_| self.expression(operand));
        }
        // The last operand of `x or default` is a value, and no test.
        if let Some(last) = operands.last().filter(|last| last.is_comparison()) {
            outcome = outcome.and_then(|value| self.probed_truth(&value, last).map(|_| value));
        }
        self.finish_at(end, outcome);
        self.land(end)
    }

    fn probed_truth(&mut self, value: &TypedValue, operand: &Expression) -> Flow<Value> {
        let truth = self.truth(value)?;
        self.probe_test(truth, operand.span)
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
            && !self.has_probes(Probing::All)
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
    fn is_trivial(&mut self, expression: &'a Expression) -> bool {
        match &expression.kind {
            ExpressionKind::Name(name) => {
                self.local_variable(name).is_some()
                    && self.bound_type(name).is_some_and(|ty| ty.is_number() || ty.is_text())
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
                        .is_some_and(|literal| literal.magnitude < 1 << 62)
            }
        }
    }
}

fn is_starred(item: &Expression) -> bool {
    matches!(item.kind, ExpressionKind::Starred(_))
}

/// Whether CPython works it out while compiling.
fn is_constant(item: &Expression) -> bool {
    match &item.kind {
        ExpressionKind::Sequence(Brackets::Tuple, _)
        | ExpressionKind::Unary(..)
        | ExpressionKind::Arithmetic(..) => item.children().into_iter().all(is_constant),
        ExpressionKind::Integer(_)
        | ExpressionKind::BigInteger { .. }
        | ExpressionKind::Float(_) => true,
        ExpressionKind::Bool(_) | ExpressionKind::None | ExpressionKind::Bytes(_) => true,
        _ => item.as_literal().is_some(),
    }
}

/// Whether a test is better lowered as jumps than as a value.
fn has_own_branches(test: &Expression) -> bool {
    match &test.kind {
        ExpressionKind::Comparison(_, rest) => {
            rest.len() > 1 || matches!(rest[0].0, Relation::Is | Relation::IsNot)
        }
        form => matches!(form, ExpressionKind::Logic(..) | ExpressionKind::Call(_)),
    }
}
