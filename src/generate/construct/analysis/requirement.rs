//! What has to hold for an expression to be true, or to be false.

use super::Analyser;
use super::symbol::{FixedPoint, Symbol};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{End, Node, Operation};
use crate::generate::construct::constraints::Direction;
use crate::generate::construct::variables::Variable;
use crate::lang::ast::{Call, Connective, Expression, ExpressionKind, Relation};

impl<'a> Analyser<'a, '_> {
    pub(super) fn require(&mut self, test: &'a Expression, wanted: bool) {
        match &test.kind {
            ExpressionKind::Not(operand) => self.require(operand, !wanted),
            ExpressionKind::Logic(connective, operands)
                if (*connective == Connective::And) == wanted =>
            {
                operands.iter().for_each(|operand| self.require(operand, wanted));
            }
            ExpressionKind::Logic(_, operands) => match self.truth(test) {
                Some(truth) => self.assume_truth(truth, wanted),
                None => self.require_last_resort(operands, wanted),
            },
            ExpressionKind::Conditional { arms, otherwise } => {
                let mut rest = Node::TRUE;
                for (test, value) in arms {
                    let Some(holds) = self.guard_of(test) else { return };
                    let (is_taken, fails) =
                        (self.graph().and(rest, holds), self.graph().not(holds));
                    self.under(is_taken, |this| this.require(value, wanted));
                    rest = self.graph().and(rest, fails);
                }
                self.under(rest, |this| this.require(otherwise, wanted));
            }
            ExpressionKind::Comparison(first, rest) if wanted => match &rest[..] {
                [(Relation::IsNot, _)] => {
                    if let ExpressionKind::Call(call) = &first.kind
                        && self.library_name(&call.callee) == Some("fullmatch")
                    {
                        self.require_call(call, true);
                    }
                }
                _ => self.links(first, rest).into_iter().for_each(|link| {
                    self.require_link(&link.sides[0], link.relation, &link.sides[1]);
                }),
            },
            ExpressionKind::Call(call) if self.require_call(call, wanted).is_some() => {}
            _ if self.run_helper(test, Some(wanted), &mut |this, result| {
                this.require(result, wanted)
            }) => {}
            _ => {
                if let Some(number) = self.truth(test) {
                    self.assume_truth(number, wanted);
                }
            }
        }
    }

    fn assume_truth(&mut self, number: FixedPoint, wanted: bool) {
        let fails = self.not(number);
        let holds = if wanted { self.not(fails) } else { fails };
        self.assume(holds);
    }

    /// One of `operands` has to be as `wanted`. If only one is no simple test, it has to be where
    /// the others are not.
    fn require_last_resort(&mut self, operands: &'a [Expression], wanted: bool) {
        let (mut none_is, mut others) = (Node::TRUE, Vec::new());
        for operand in operands {
            let Some(holds) = self.guard_of(operand) else {
                others.push(operand);
                continue;
            };
            let is_not = if wanted { self.graph().not(holds) } else { holds };
            none_is = self.graph().and(none_is, is_not);
        }
        if let [last_resort] = others[..] {
            self.under(none_is, |this| this.require(last_resort, wanted));
        }
    }

    /// `None` if it is no call that has a meaning of its own here.
    fn require_call(&mut self, call: &'a Call, wanted: bool) -> Option<()> {
        match (self.library_name(&call.callee), &call.arguments[..], &call.callee.kind, wanted) {
            (Some("bool"), [test], ..) => self.require(test, wanted),
            (Some("all"), [tests], _, true) | (Some("any"), [tests], _, false) => {
                let Symbol::Generated(function, names) = self.evaluate(tests) else { return None };
                self.run(function, (*names).clone(), &mut |this, test| this.require(test, wanted));
            }
            (Some("fullmatch"), [pattern, text], _, true) => self.require_match(pattern, text)?,
            (Some(test @ ("is_tree" | "is_simple" | "is_connected")), .., true) => {
                self.require_edges(test, call)?;
            }
            (None, arguments, ExpressionKind::Attribute(owner, method), true) => {
                let owner = self.evaluate(owner);
                match (&*method.text, &self.evaluate_all(arguments)[..]) {
                    ("issubset", [all]) => self.require_among(&owner, all),
                    ("issuperset", [some]) => self.require_among(some, &owner),
                    (method, []) => self.require_class(&owner, method)?,
                    _ => return None,
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn require_class(&mut self, text: &Symbol<'a>, method: &str) -> Option<()> {
        self.as_text(text)?;
        self.for_each(text, &mut |this, character| {
            if let Some(Symbol::Number(is_of_class)) = this.method(&character, method) {
                this.assume(is_of_class);
            }
        });
        Some(())
    }

    pub(super) fn require_among(&mut self, some: &Symbol<'a>, all: &Symbol<'a>) {
        self.for_each(some, &mut |this, item| this.require_link(&item, Relation::In, all));
    }

    pub(super) fn require_link(&mut self, a: &Symbol<'a>, relation: Relation, b: &Symbol<'a>) {
        use Relation::*;
        let loosened = if relation == Equal { AtMost } else { relation };
        match (a, relation, b) {
            (_, Greater, _) => self.require_link(b, Less, a),
            (_, AtLeast, _) => self.require_link(b, AtMost, a),
            (Symbol::Extreme(End::High, numbers), Less | AtMost | Equal, _) => {
                for &(guard, number) in &**numbers {
                    self.under(guard, |this| {
                        this.require_link(&Symbol::Number(number), loosened, b)
                    });
                }
            }
            (_, Less | AtMost | Equal, Symbol::Extreme(End::Low, numbers)) => {
                for &(guard, number) in &**numbers {
                    self.under(guard, |this| {
                        this.require_link(a, loosened, &Symbol::Number(number))
                    });
                }
            }
            (Symbol::Extreme(End::Low, _), Equal, _)
            | (_, Equal, Symbol::Extreme(End::High, _)) => {
                self.require_link(b, AtMost, a);
            }
            (Symbol::Set(_), Less | AtMost, _) => self.require_among(a, b),
            _ => match self.relate(a, relation, b) {
                Some(holds) => self.assume(holds),
                None if relation == Equal => {
                    _ = self.require_same_items(a, b).or_else(|| self.require_same_items(b, a));
                }
                None => {}
            },
        }
    }

    pub(super) fn assume(&mut self, holds: FixedPoint) {
        if self.assume_direction(holds).is_some() {
            return;
        }
        let (guard, is_visited) = (self.guard, self.is_visited);
        let mut applies = self.graph().and(guard, is_visited);
        if let Some((level, position)) = holds.pin {
            let Some(index) = self.variable(Variable::Index(level)) else { return };
            if applies == Node::TRUE
                && (position == Node::ZERO || self.last_positions.contains(&position))
            {
                self.constraints.of_ends.push((holds.node, position != Node::ZERO, self.span));
            }
            let is_there = self.constraints.binary(Binary::Equal, index, position);
            applies = self.graph().and(applies, is_there);
        }
        // Each reason for its not applying is an alternative of its own, which limits can follow.
        let excuses = self.graph().conjuncts(applies);
        let condition = excuses.into_iter().fold(holds.node, |any, needed| {
            let is_excused = self.graph().not(needed);
            self.graph().or(any, is_excused)
        });
        self.constraints.add(condition, Some(self.span));
    }

    /// Items drawn each above the last would soon reach the top, so they are sorted instead.
    fn assume_direction(&mut self, holds: FixedPoint) -> Option<()> {
        let Operation::Binary(relation @ (Binary::Less | Binary::AtMost), sides) =
            *self.graph().operation(holds.node)
        else {
            return None;
        };
        if self.guard != Node::TRUE || holds.pin.is_some() {
            return None;
        }
        let variables = &self.constraints.variables;
        let [lesser, greater] =
            sides.map(|side| variables.index_in(side).map(|index| variables.all[index]));
        let (field, direction) = match (lesser?, greater?) {
            (Variable::Previous(a), Variable::Item(b)) if a == b => (a, Direction::Ascending),
            (Variable::Item(a), Variable::Previous(b)) if a == b => (a, Direction::Descending),
            (Variable::Previous(end), Variable::Item(start))
                if start < end && variables.level(start) == 1 =>
            {
                self.constraints.fields[start].ends_before =
                    Some((end, (relation == Binary::Less).into()));
                return Some(());
            }
            _ => return None,
        };
        if !self.visits_all_neighbours(field)? {
            return None;
        }
        self.constraints.fields[field].direction = Some(direction);
        if relation == Binary::Less {
            let is_visited = std::mem::replace(&mut self.is_visited, Node::TRUE);
            self.require_distinct(field);
            self.is_visited = is_visited;
        }
        Some(())
    }

    /// Whether the loops leave out nothing but the first item of each innermost list of `field`.
    fn visits_all_neighbours(&mut self, field: usize) -> Option<bool> {
        if self.is_visited == Node::TRUE {
            return Some(true);
        }
        let level = self.constraints.variables.level(field).checked_sub(1)?;
        let index = self.variable(Variable::Index(level))?;
        Some(self.is_visited == self.constraints.binary(Binary::AtMost, Node::ONE, index))
    }
}
