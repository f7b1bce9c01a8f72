//! Calls of builtins and of helpers, for their values.

use std::collections::BTreeSet;

use super::Analyser;
use super::symbol::{FieldPart, FixedPoint, Symbol};
use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::{End, Node, Operation};
use crate::generate::construct::variables::{ListSummary, Variable, nesting};
use crate::lang::ast::{Call, Expression, ExpressionKind, Statement};

/// The methods that test text, each with the runs of characters that are sure to pass it.
const CHARACTER_CLASSES: [(&str, &[[u8; 2]]); 7] = [
    ("islower", &[*b"az"]),
    ("isupper", &[*b"AZ"]),
    ("isalpha", &[*b"az", *b"AZ"]),
    ("isalnum", &[*b"az", *b"AZ", *b"09"]),
    ("isdigit", &[*b"09"]),
    ("isdecimal", &[*b"09"]),
    ("isnumeric", &[*b"09"]),
];

impl<'a> Analyser<'a, '_> {
    /// The name of a builtin, or of a module's function, however it was imported.
    pub(super) fn library_name(&self, callee: &'a Expression) -> Option<&'a str> {
        let (name, member) = match &callee.kind {
            ExpressionKind::Attribute(owner, member) => (owner.as_name()?, Some(&*member.text)),
            _ => (callee.as_name()?, None),
        };
        match (self.top_level.import(name), member) {
            _ if self.names.contains_key(name) => None,
            (Some((_, None)), Some(member)) | (Some((_, Some(member))), None) => Some(member),
            (None, None) if self.top_level.get(name).is_none() => Some(name),
            _ => None,
        }
    }

    pub(super) fn call(&mut self, whole: &'a Expression, call: &'a Call) -> Option<Symbol<'a>> {
        let Some(name) = self.library_name(&call.callee) else {
            return match &call.callee.kind {
                ExpressionKind::Attribute(owner, method) => {
                    let owner = self.evaluate(owner);
                    match (&*method.text, &call.arguments[..]) {
                        ("count", [item]) => {
                            let item = self.evaluate(item);
                            self.count(&owner, &item).map(|count| Symbol::Number(count.into()))
                        }
                        ("join", [rows]) if matches!(&owner, Symbol::Text(glue) if glue.is_empty()) => {
                            Some(Symbol::Flattened(self.evaluate(rows).into()))
                        }
                        (method, _) => self.method(&owner, method),
                    }
                }
                _ => self.helper_value(whole),
            };
        };
        if let ("map", [function, items]) = (name, &call.arguments[..]) {
            return Some(Symbol::Mapped(self.library_name(function)?, self.evaluate(items).into()));
        }
        let mut arguments = self.evaluate_all(&call.arguments).to_vec();
        match (name, &call.keywords[..]) {
            ("sorted", [(keyword, value)]) if keyword.text == "reverse" => {
                let is_reversed = match self.guard_of(value)? {
                    Node::TRUE => true,
                    Node::FALSE => false,
                    _ => return None,
                };
                return Some(Symbol::Sorted(arguments.pop()?.into(), is_reversed));
            }
            ("enumerate", [(_, start)]) => arguments.push(self.evaluate(start)),
            ("min" | "max", [(keyword, _)]) if keyword.text == "default" => {}
            (_, []) | ("zip", _) => {}
            _ => return None,
        }
        match (name, &arguments[..]) {
            ("zip", columns) => Some(Symbol::Zip(columns.into())),
            ("chain", parts) => Some(Symbol::Joined(parts.into())),
            (_, [argument]) => self.apply(name, argument),
            ("enumerate", [items, start]) => {
                self.number(start).map(|start| self.enumerated(items, start))
            }
            ("range", [start, stop]) => {
                Some(Symbol::Range([self.number(start)?, self.number(stop)?]))
            }
            ("gcd", several) => self.fold(Binary::Gcd, several),
            ("min" | "max", several) => {
                let which = if name == "min" { Binary::Min } else { Binary::Max };
                self.fold(which, several)
                    .or_else(|| self.apply(name, &Symbol::Several(several.into())))
            }
            _ => None,
        }
    }

    fn fold(&mut self, operation: Binary, operands: &[Symbol<'a>]) -> Option<Symbol<'a>> {
        let first = self.number(operands.first()?)?;
        let result = operands[1..].iter().try_fold(first, |so_far, next| {
            let next = self.number(next)?;
            self.combine(operation, so_far, next)
        });
        result.map(Symbol::Number)
    }

    /// Of a helper that neither branches nor loops.
    fn helper_value(&mut self, call: &'a Expression) -> Option<Symbol<'a>> {
        let (function, _) = self.helper(call.as_call()?.0)?;
        let is_straight = |statement: &Statement| {
            matches!(
                statement,
                Statement::Assign(..) | Statement::Evaluate(_) | Statement::Return(..)
            )
        };
        let mut result = None;
        if function.body.iter().all(is_straight) {
            self.run_helper(call, None, &mut |this, value| result = Some(this.evaluate(value)));
        }
        result
    }

    /// A builtin of one argument.
    pub(super) fn apply(&mut self, function: &str, argument: &Symbol<'a>) -> Option<Symbol<'a>> {
        Some(match function {
            "list" | "tuple" | "iter" => argument.clone(),
            "set" | "frozenset" => Symbol::Set(argument.clone().into()),
            "sorted" => Symbol::Sorted(argument.clone().into(), false),
            "range" => Symbol::Range([Node::ZERO.into(), self.number(argument)?]),
            "enumerate" => self.enumerated(argument, Node::ZERO.into()),
            "pairwise" => {
                let next = FieldPart { skipped: Some(1), ..argument.whole()? };
                Symbol::Zip([argument.clone(), Symbol::Part(next)].into())
            }
            "len" => Symbol::Number(self.len(argument)?.into()),
            "sum" => Symbol::Number(self.sum(argument)?),
            "min" => self.extreme(End::Low, argument)?,
            "max" => self.extreme(End::High, argument)?,
            "abs" => self.unary(Unary::Abs, argument)?,
            "isqrt" => self.unary(Unary::Isqrt, argument)?,
            "ord" => Symbol::Number(self.code(argument)?),
            "chr" => Symbol::Character(self.number(argument)?),
            "int" => Symbol::Number(self.number(argument).filter(|number| number.decimals == 0)?),
            _ => return None,
        })
    }

    fn enumerated(&mut self, items: &Symbol<'a>, start: FixedPoint) -> Symbol<'a> {
        let never = self.graph().constant(i128::MAX).into();
        Symbol::Zip([Symbol::Range([start, never]), items.clone()].into())
    }

    fn extreme(&mut self, end: End, items: &Symbol<'a>) -> Option<Symbol<'a>> {
        let is_opposite = |item: &Symbol| matches!(*item, Symbol::Extreme(own, _) if own != end);
        let mut is_mixed = false;
        self.for_each(items, &mut |_, item| is_mixed |= is_opposite(&item));
        (!is_mixed).then(|| Symbol::Extreme(end, self.gather(items).into()))
    }

    fn unary(&mut self, operation: Unary, operand: &Symbol<'a>) -> Option<Symbol<'a>> {
        let number =
            self.number(operand).filter(|each| operation == Unary::Abs || each.decimals == 0)?;
        let node = self.graph().add(Operation::Unary(operation, number.node));
        Some(Symbol::Number(FixedPoint { node, ..number }))
    }

    pub(super) fn method(&mut self, owner: &Symbol<'a>, method: &str) -> Option<Symbol<'a>> {
        match (owner, method) {
            (_, "bit_length") => self.unary(Unary::BitLength, owner),
            (_, "bit_count") => self.unary(Unary::BitCount, owner),
            (&Symbol::Character(code), _) => {
                let (_, runs) = CHARACTER_CLASSES.iter().find(|(name, _)| *name == method)?;
                let codes = runs.iter().flat_map(|&[first, last]| first..=last).map(i128::from);
                Some(Symbol::Number(FixedPoint {
                    node: self.constraints.is_among(code.node, codes),
                    ..code
                }))
            }
            _ => None,
        }
    }

    pub(super) fn len(&mut self, collection: &Symbol<'a>) -> Option<Node> {
        match collection {
            Symbol::Set(items) => match Self::listed(items) {
                Some(listed) => {
                    let value = |item: &Symbol<'a>| match item {
                        Symbol::Text(text) => Some(Err(text.clone())),
                        _ => self.integer(item).map(Ok),
                    };
                    let values: BTreeSet<_> = listed.iter().map(value).collect::<Option<_>>()?;
                    Some(self.graph().constant(values.len() as i128))
                }
                None => self.distinct_count(items.members()),
            },
            Symbol::Sorted(items, _) => self.len(items),
            &Symbol::Range([start, stop]) => {
                self.combine(Binary::Subtract, stop, start).map(|len| len.node)
            }
            Symbol::Part(_) => collection
                .whole()
                .and_then(|part| self.constraints.variables.len(part.field, part.level)),
            other => Self::listed(other).map(|listed| self.graph().constant(listed.len() as i128)),
        }
    }

    fn count(&mut self, list: &Symbol<'a>, item: &Symbol<'a>) -> Option<Node> {
        let field = list.whole()?.field;
        let own = &self.constraints.variables.schema.fields[field];
        let value = if own.is_text() {
            self.code(item)
        } else {
            self.number(item).filter(|_| own.decimals() == 0)
        };
        let value =
            self.graph().value(value.filter(|it| it.decimals == 0)?.node)?.try_into().ok()?;
        let column = self.column(list).filter(|&column| column == field)?;
        self.variable(Variable::ListSummary(ListSummary::Count(value), column))
    }

    fn distinct_count(&mut self, items: &Symbol<'a>) -> Option<Node> {
        let columns = match items {
            Symbol::Range(_) => return self.len(items),
            Symbol::Zip(columns) => {
                columns.iter().map(|each| self.column(each)).collect::<Option<_>>()?
            }
            Symbol::Generated(..) => self.generated_columns(items)?,
            _ => vec![self.column(items)?],
        };
        let last =
            columns.iter().copied().max_by_key(|&index| self.constraints.variables.turn(index))?;
        let others =
            columns.iter().filter(|&&index| index != last).fold(0, |set, index| set | 1 << index);
        let are_outermost =
            columns.iter().all(|&index| self.constraints.variables.level(index) == 1);
        if others != 0 && !are_outermost {
            return None;
        }
        self.variable(Variable::ListSummary(ListSummary::Distinct(others), last))
    }

    /// The variables in the tuples of something like `(x[i], y[i]) for i in range(n)`.
    fn generated_columns(&mut self, tuples: &Symbol<'a>) -> Option<Vec<usize>> {
        let (mut columns, everywhere) = (None, (self.guard, self.is_visited));
        self.for_each(tuples, &mut |this, tuple| {
            let items = Self::listed(&tuple).unwrap_or_else(|| vec![tuple]);
            let index = |item| {
                this.number(item).and_then(|each| this.constraints.variables.index_in(each.node))
            };
            columns = items.iter().map(index).collect::<Option<Vec<_>>>();
            columns.take_if(|_| (this.guard, this.is_visited) != everywhere);
        });
        columns.filter(|columns| columns.iter().all(|&index| self.is_column(index)))
    }

    fn is_column(&self, index: usize) -> bool {
        let variables = &self.constraints.variables;
        matches!(variables.all[index], Variable::Item(_) | Variable::Len { .. })
            && variables.level(index) > 0
    }

    /// The variable that takes the items of a list of numbers, of characters or of texts.
    pub(super) fn column(&mut self, list: &Symbol<'a>) -> Option<usize> {
        let FieldPart { field: index, level, .. } = list.whole()?;
        match &self.constraints.variables.schema.fields[index] {
            field if level + 1 == nesting(field) => Some(index),
            field if field.is_text() && level + 1 == field.depth() => {
                self.constraints.variables.add(Variable::Word(index))
            }
            _ => None,
        }
    }

    fn sum(&mut self, items: &Symbol<'a>) -> Option<FixedPoint> {
        if let Symbol::Several(items) = items {
            return self.fold(Binary::Add, items).and_then(|sum| self.number(&sum));
        }
        let is_list =
            items.whole().is_some() || matches!(items, Symbol::Mapped(..) | Symbol::Generated(..));
        let [(Node::TRUE, item)] = self.gather(items)[..] else { return None };
        let (summary, term) = match *self.graph().operation(item.node) {
            Operation::Unary(Unary::Abs, term) => (ListSummary::Magnitude, term),
            _ => (ListSummary::SUM, item.node),
        };
        let index =
            self.constraints.variables.index_in(term).filter(|&index| self.is_column(index))?;
        let level = items.level().unwrap_or(self.level);
        if !is_list || item.pin.is_some() || self.constraints.variables.level(index) != level + 1 {
            return None;
        }
        Some(FixedPoint { node: self.variable(Variable::ListSummary(summary, index))?, ..item })
    }
}
