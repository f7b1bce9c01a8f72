//! Loops, whose body is read once for any item.

use super::Analyser;
use super::symbol::{FieldPart, FixedPoint, Symbol};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Node, Operation};
use crate::generate::construct::variables::{MAX_LEN, Variable};

type Visitor<'v, 'a, 'p> = &'v mut dyn FnMut(&mut Analyser<'a, 'p>, Symbol<'a>);

/// The items that a loop's body reads by their position.
#[derive(Default)]
pub(super) struct Reads {
    /// How far from the current position the furthest is.
    pub furthest: Option<i128>,
    /// The lengths of their lists.
    pub lens: Vec<Node>,
}

impl<'a, 'p> Analyser<'a, 'p> {
    pub(super) fn for_each(&mut self, iterable: &Symbol<'a>, visit: Visitor<'_, 'a, 'p>) {
        match iterable.members() {
            Symbol::Joined(parts) => parts.iter().for_each(|part| self.for_each(part, visit)),
            Symbol::Flattened(rows) => {
                self.for_each(rows, &mut |this, row| this.for_each(&row, visit))
            }
            Symbol::Mapped(function, items) => self.for_each(items, &mut |this, item| {
                let result = this.apply(function, &item).unwrap_or(Symbol::Unknown);
                visit(this, result);
            }),
            Symbol::Generated(function, names) => {
                self.run(function, (**names).clone(), &mut |this, item| {
                    let item = this.evaluate(item);
                    visit(this, item);
                });
            }
            positional @ (Symbol::Part(_) | Symbol::Range(_) | Symbol::Zip(_)) => {
                self.for_any_position(positional, visit);
            }
            other => match Self::listed(other) {
                Some(items) => items.into_iter().for_each(|item| visit(self, item)),
                None => visit(self, Symbol::Unknown),
            },
        }
    }

    /// The furthest item that the body reads has to be the current one. Where it is not, as with
    /// `a[i + 1]`, or where the loop ends before its lists do, the body is read again.
    fn for_any_position(&mut self, iterable: &Symbol<'a>, visit: Visitor<'_, 'a, 'p>) {
        let level = iterable.level().unwrap_or(self.level);
        if level >= self.reads.len() {
            return visit(self, Symbol::Unknown);
        }
        let (outer_level, outer_reads) = (self.level, std::mem::take(&mut self.reads[level]));
        let (before, gathered) = (self.constraints.checkpoint(), self.gathered.len());
        self.level = level + 1;
        self.visit_with_lag(iterable, level, 0, visit);
        let Reads { furthest, lens } = std::mem::take(&mut self.reads[level]);
        let lag = furthest.unwrap_or(0);
        let goes_on = self.goes_on(iterable, level, lag, &lens).unwrap_or(Node::FALSE);
        if furthest != Some(0) || goes_on != Node::TRUE {
            self.constraints.roll_back(before);
            self.gathered.truncate(gathered);
            if furthest.is_some() {
                self.under(goes_on, |this| this.visit_with_lag(iterable, level, lag, visit));
            }
        }
        (self.level, self.reads[level]) = (outer_level, outer_reads);
    }

    /// Whether the loop has a turn at `lag` before the current position in lists of those `lens`.
    fn goes_on(
        &mut self,
        iterable: &Symbol<'a>,
        level: usize,
        lag: i128,
        lens: &[Node],
    ) -> Option<Node> {
        let (skipped, stops) = match *iterable {
            Symbol::Zip(ref columns) => {
                return columns.iter().try_fold(Node::TRUE, |all, column| {
                    self.goes_on(column, level, lag, lens).map(|each| self.graph().and(all, each))
                });
            }
            Symbol::Part(FieldPart { field, level, skipped, stop }) => {
                (skipped.unwrap_or(0), [self.constraints.variables.len(field, level), stop])
            }
            Symbol::Range([start, stop]) if stop.pin.is_none() => {
                (self.integer(&Symbol::Number(start))?, [Some(stop.node), None])
            }
            _ => (0, [Some(self.len(iterable)?), None]),
        };
        let (shift, mut goes_on) = (lag.checked_sub(skipped)?, Node::TRUE);
        for stop in stops.into_iter().flatten() {
            if !lens.iter().all(|&len| self.reaches(stop, shift, len)) {
                let (index, shift) =
                    (self.variable(Variable::Index(level))?, self.graph().constant(shift));
                let end = self.constraints.binary(Binary::Add, stop, shift);
                let is_before = self.constraints.binary(Binary::Less, index, end);
                goes_on = self.graph().and(goes_on, is_before);
            }
        }
        Some(goes_on)
    }

    /// Whether `stop + shift` is sure to be at least `len`.
    fn reaches(&mut self, stop: Node, shift: i128, len: Node) -> bool {
        let [(stop, stop_offset), (len, len_offset)] = [stop, len].map(|it| self.split_offset(it));
        let lead = stop_offset.saturating_add(shift).saturating_sub(len_offset);
        let equations =
            [[stop, len], [len, stop]].map(|[a, b]| self.constraints.binary(Binary::Equal, a, b));
        let is_required = self.constraints.conditions.iter().any(|(it, _)| equations.contains(it));
        (stop == len || is_required) && lead >= 0 || stop == Node::ZERO && lead >= MAX_LEN
    }

    /// `node` as another plus a constant.
    fn split_offset(&mut self, node: Node) -> (Node, i128) {
        let graph = self.graph();
        let (rest, offset) = match *graph.operation(node) {
            Operation::Constant(value) => return (Node::ZERO, value),
            Operation::Binary(Binary::Add, [a, b]) if graph.value(a).is_some() => {
                (b, graph.value(a))
            }
            Operation::Binary(Binary::Add, [a, b]) => (a, graph.value(b)),
            Operation::Binary(Binary::Subtract, [a, b]) => {
                (a, graph.value(b).map(i128::saturating_neg))
            }
            _ => (node, None),
        };
        let Some(offset) = offset else { return (node, 0) };
        let (rest, more) = self.split_offset(rest);
        (rest, offset.saturating_add(more))
    }

    fn visit_with_lag(
        &mut self,
        iterable: &Symbol<'a>,
        level: usize,
        lag: i128,
        visit: Visitor<'_, 'a, 'p>,
    ) {
        let (outer, mut has_started) = (self.is_visited, Node::TRUE);
        if lag > 0 {
            let Some(index) = self.variable(Variable::Index(level)) else { return };
            let lag = self.graph().constant(lag);
            has_started = self.constraints.binary(Binary::AtMost, lag, index);
            self.is_visited = self.graph().and(outer, has_started);
        }
        let item = self.item_at(iterable, level, lag.saturating_neg());
        // With a lag of 1 the loop still sees every pair of neighbours.
        self.under(if lag > 1 { has_started } else { Node::TRUE }, |this| visit(this, item));
        self.is_visited = outer;
    }

    fn item_at(&mut self, iterable: &Symbol<'a>, level: usize, offset: i128) -> Symbol<'a> {
        let item = match iterable {
            Symbol::Part(_) => self.subscript(iterable, &Symbol::Position { level, offset }),
            &Symbol::Range([start, _]) => (self.integer(&Symbol::Number(start)))
                .and_then(|start| start.checked_add(offset))
                .map(|offset| Symbol::Position { level, offset }),
            Symbol::Zip(columns) => Some(Symbol::Several(
                columns.iter().map(|column| self.item_at(column, level, offset)).collect(),
            )),
            _ => None,
        };
        item.unwrap_or(Symbol::Unknown)
    }

    /// The items of `iterable` that are numbers, each with the condition for its being one.
    pub(super) fn gather(&mut self, iterable: &Symbol<'a>) -> Vec<(Node, FixedPoint)> {
        let (start, guard) = (self.gathered.len(), std::mem::replace(&mut self.guard, Node::TRUE));
        self.for_each(iterable, &mut |this, item| {
            let (guard, is_visited) = (this.guard, this.is_visited);
            let guard = this.graph().and(guard, is_visited);
            match item {
                Symbol::Extreme(_, numbers) => this.gathered.extend(&*numbers),
                other => {
                    let number = this.number(&other);
                    this.gathered.extend(number.map(|number| (guard, number)));
                }
            }
        });
        self.guard = guard;
        self.gathered.split_off(start)
    }
}
