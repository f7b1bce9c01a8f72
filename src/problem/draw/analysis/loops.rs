//! Loops, whose body is read once for any item.

use super::Analyser;
use super::symbol::{FixedPoint, Symbol};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::Node;
use crate::problem::draw::variables::Variable;

type Visitor<'v, 'a, 'p> = &'v mut dyn FnMut(&mut Analyser<'a, 'p>, Symbol<'a>);

impl<'a, 'p> Analyser<'a, 'p> {
    pub(super) fn for_each(&mut self, iterable: &Symbol<'a>, visit: Visitor<'_, 'a, 'p>) {
        match iterable.members() {
            Symbol::Joined(parts) => parts.iter().for_each(|part| self.for_each(part, visit)),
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
    /// `a[i + 1]`, the body is read again for a turn that lags behind.
    fn for_any_position(&mut self, iterable: &Symbol<'a>, visit: Visitor<'_, 'a, 'p>) {
        let level = iterable.level().unwrap_or(self.level);
        if level >= self.furthest_reads.len() {
            return visit(self, Symbol::Unknown);
        }
        let (outer_level, outer_reads) = (self.level, self.furthest_reads[level].take());
        let (conditions, gathered) = (self.promises.conditions.len(), self.gathered.len());
        self.level = level + 1;
        self.visit_with_lag(iterable, level, 0, visit);
        if let Some(lag) = self.furthest_reads[level].filter(|&lag| lag != 0) {
            self.promises.conditions.truncate(conditions);
            self.gathered.truncate(gathered);
            self.visit_with_lag(iterable, level, lag, visit);
        }
        (self.level, self.furthest_reads[level]) = (outer_level, outer_reads);
    }

    fn visit_with_lag(
        &mut self,
        iterable: &Symbol<'a>,
        level: usize,
        lag: i128,
        visit: Visitor<'_, 'a, 'p>,
    ) {
        let outer = self.is_visited;
        if lag > 0 {
            let Some(index) = self.variable(Variable::Index(level)) else { return };
            let lag = self.graph().constant(lag);
            let has_started = self.promises.binary(Binary::AtMost, lag, index);
            self.is_visited = self.graph().and(outer, has_started);
        }
        let item = self.item_at(iterable, level, lag.saturating_neg());
        visit(self, item);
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
