//! Expressions.

use std::rc::Rc;

use super::symbol::{FieldPart, FixedPoint, Symbol};
use super::{Analyser, MAX_EXPRESSIONS};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::Node;
use crate::generate::construct::variables::{Variable, nesting};
use crate::lang::Constant;
use crate::lang::ast::{Connective, Expression, ExpressionKind, FIRST_ITERABLE, Relation, Sign};

/// Two operands of a comparison, and how they are related.
pub(super) struct Link<'a> {
    pub sides: [Symbol<'a>; 2],
    pub relation: Relation,
    /// Whether it only follows from the links between them.
    pub is_implied: bool,
}

impl<'a> Analyser<'a, '_> {
    pub(super) fn evaluate(&mut self, expression: &'a Expression) -> Symbol<'a> {
        self.expressions += 1;
        if self.expressions > MAX_EXPRESSIONS {
            return Symbol::Unknown;
        }
        let starts_constant = !self.is_in_constant && self.reads_no_local(expression);
        // In a setting only names can be worked out natively, so each is by itself.
        self.is_in_constant |= starts_constant && !self.is_in_setting;
        let symbol = self.interpret(expression);
        self.is_in_constant &= !starts_constant;
        match symbol {
            Some(symbol) if symbol.is_known() || !starts_constant => symbol,
            _ if starts_constant => self.evaluate_natively(expression).unwrap_or(Symbol::Unknown),
            _ => Symbol::Unknown,
        }
    }

    pub(super) fn evaluate_all(&mut self, expressions: &'a [Expression]) -> Rc<[Symbol<'a>]> {
        expressions.iter().map(|each| self.evaluate(each)).collect()
    }

    /// Whether `test` is true, as 0 or 1.
    pub(super) fn truth(&mut self, test: &'a Expression) -> Option<FixedPoint> {
        if let ExpressionKind::Logic(connective, operands) = &test.kind
            && !self.reads_no_local(test)
        {
            return self.logic(*connective, operands, Self::truth);
        }
        let value = self.evaluate(test);
        let number = self.number(&value).or_else(|| self.len(&value).map(FixedPoint::from))?;
        Some(FixedPoint { node: self.graph().truth(number.node), decimals: 0, pin: number.pin })
    }

    /// The value of `expression`, if that is 0 or 1.
    fn boolean(&mut self, expression: &'a Expression) -> Option<FixedPoint> {
        let value = self.evaluate(expression);
        self.number(&value).filter(|number| self.graph().truth(number.node) == number.node)
    }

    fn logic(
        &mut self,
        connective: Connective,
        operands: &'a [Expression],
        truth_of: fn(&mut Self, &'a Expression) -> Option<FixedPoint>,
    ) -> Option<FixedPoint> {
        let operation = if connective == Connective::And { Binary::And } else { Binary::Or };
        let first = truth_of(self, &operands[0])?;
        operands[1..].iter().try_fold(first, |so_far, operand| {
            let truth = truth_of(self, operand)?;
            self.combine(operation, so_far, truth)
        })
    }

    /// Its [`truth`](Self::truth), if that does not depend on an item at a fixed position.
    pub(super) fn guard_of(&mut self, test: &'a Expression) -> Option<Node> {
        self.truth(test).filter(|truth| truth.pin.is_none()).map(|truth| truth.node)
    }

    fn interpret(&mut self, expression: &'a Expression) -> Option<Symbol<'a>> {
        Some(match &expression.kind {
            &ExpressionKind::Integer(value) => {
                self.constant(&Constant::Integer(value.try_into().ok()?))?
            }
            &ExpressionKind::Float(value) => self.constant(&Constant::Float(value))?,
            &ExpressionKind::Bool(truth) => self.constant(&Constant::Bool(truth))?,
            ExpressionKind::Text(_) => Symbol::Text(expression.as_literal()?.into()),
            ExpressionKind::Name(name) => match self.names.get(&**name) {
                Some(symbol) => symbol.clone(),
                None => self.constant(self.top_level.get(name)?)?,
            },
            ExpressionKind::Sequence(_, items) => self.display(items)?,
            ExpressionKind::Set(items) => Symbol::Set(self.display(items)?.into()),
            ExpressionKind::Comprehension(comprehension) => {
                let mut names = self.names.clone();
                names.extend(Self::unbound_locals(&comprehension.generator));
                names.insert(FIRST_ITERABLE, self.evaluate(&comprehension.iterable));
                let items = Symbol::Generated(&comprehension.generator, names.into());
                match comprehension.collector {
                    _ if self.is_in_constant => return None,
                    Some("set") => Symbol::Set(items.into()),
                    Some("dict") => return None,
                    _ => items,
                }
            }
            ExpressionKind::Lambda(function) => Symbol::Function(function),
            ExpressionKind::Unary(sign @ (Sign::Plus | Sign::Minus), operand) => {
                let operand = self.evaluate(operand);
                let operation = if *sign == Sign::Plus { Binary::Add } else { Binary::Subtract };
                let operand = self.number(&operand)?;
                Symbol::Number(self.combine(operation, Node::ZERO.into(), operand)?)
            }
            ExpressionKind::Not(operand) => {
                self.truth(operand).map(|truth| Symbol::Number(self.not(truth)))?
            }
            ExpressionKind::Arithmetic(first, rest) => {
                rest.iter().try_fold(self.evaluate(first), |left, (operator, right)| {
                    let right = self.evaluate(right);
                    self.operate(*operator, &left, &right)
                })?
            }
            ExpressionKind::Comparison(first, rest) => {
                Symbol::Number(self.comparison(first, rest)?)
            }
            ExpressionKind::Logic(connective, operands) if !self.is_in_constant => {
                Symbol::Number(self.logic(*connective, operands, Self::boolean)?)
            }
            ExpressionKind::Conditional { arms, otherwise } => {
                let last = self.plain_number(otherwise)?;
                let chosen = arms.iter().try_rfold(last, |rest, (test, value)| {
                    let (holds, value) = (self.guard_of(test)?, self.plain_number(value)?);
                    Some(self.graph().select(holds, value, rest))
                });
                Symbol::Number(chosen?.into())
            }
            ExpressionKind::Call(call) => self.call(expression, call)?,
            ExpressionKind::Index(container, index) => self.index(container, index)?,
            _ => return None,
        })
    }

    /// The `items` between a pair of brackets.
    fn display(&mut self, items: &'a [Expression]) -> Option<Symbol<'a>> {
        let is_starred = |item: &Expression| matches!(item.kind, ExpressionKind::Starred(_));
        match items {
            [only] if is_starred(only) => Some(self.evaluate(only.children()[0])),
            _ if items.is_empty() || items.iter().any(is_starred) => None,
            _ => Some(Symbol::Several(self.evaluate_all(items))),
        }
    }

    /// An integer that reads no item at a fixed position.
    pub(super) fn plain_number(&mut self, expression: &'a Expression) -> Option<Node> {
        let value = self.evaluate(expression);
        self.number(&value).filter(|number| *number == number.node.into()).map(|number| number.node)
    }

    fn comparison(
        &mut self,
        first: &'a Expression,
        rest: &'a [(Relation, Expression)],
    ) -> Option<FixedPoint> {
        self.links(first, rest).into_iter().try_fold(Node::TRUE.into(), |all, link| {
            match self.relate(&link.sides[0], link.relation, &link.sides[1]) {
                Some(holds) => self.combine(Binary::And, all, holds),
                None => link.is_implied.then_some(all),
            }
        })
    }

    /// With `l <= r <= n` comes `l <= n`, which bounds `l` even within an alternative.
    pub(super) fn links(
        &mut self,
        first: &'a Expression,
        rest: &'a [(Relation, Expression)],
    ) -> Vec<Link<'a>> {
        use Relation::*;
        /// How far along a chain operands are linked.
        const REACH: usize = 6;
        let operands = [first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
        let (operands, mut links) =
            (operands.map(|each| self.evaluate(each)).collect::<Vec<_>>(), Vec::new());
        for start in 0..rest.len() {
            let mut relation = rest[start].0;
            for end in start + 1..operands.len().min(start + REACH) {
                relation = match (relation, rest[end - 1].0) {
                    _ if end == start + 1 => relation,
                    (AtMost, next @ (Less | AtMost)) | (AtLeast, next @ (Greater | AtLeast)) => {
                        next
                    }
                    (Less, Less | AtMost) | (Greater, Greater | AtLeast) => relation,
                    _ => break,
                };
                let sides = [start, end].map(|index| operands[index].clone());
                links.push(Link { sides, relation, is_implied: end > start + 1 });
            }
        }
        links
    }

    fn index(&mut self, container: &'a Expression, index: &'a Expression) -> Option<Symbol<'a>> {
        if let ExpressionKind::Slice(parts) = &index.kind {
            let container = self.evaluate(container);
            return self.slice(&container, parts);
        }
        let index = self.evaluate(index);
        // A table of the top level may be huge, and says nothing of an unknown index.
        if self.reads_no_local(container) && self.integer(&index).is_none() {
            return None;
        }
        let container = self.evaluate(container);
        self.subscript(&container, &index)
    }

    fn slice(
        &mut self,
        whole: &Symbol<'a>,
        parts: &'a [Option<Expression>; 3],
    ) -> Option<Symbol<'a>> {
        let [start, stop, step] =
            parts.each_ref().map(|part| part.as_ref().map(|part| self.evaluate(part)));
        let start =
            start.map_or(Some(0), |start| self.integer(&start)).filter(|&start| start >= 0)?;
        match (whole, stop, step.map(|step| self.integer(&step))) {
            (Symbol::Part(_), None, None) if start == 0 => Some(whole.clone()),
            (&Symbol::Part(part), None, None) => {
                let skipped = Some(part.skipped.unwrap_or(0).checked_add(start)?);
                Some(Symbol::Part(FieldPart { skipped, ..part }))
            }
            (Symbol::Part(_), Some(stop), None) => {
                let (part, stop) =
                    (whole.whole()?, self.number(&stop).filter(|it| it.pin.is_none())?);
                let len = self.constraints.variables.len(part.field, part.level)?;
                // One that only may be negative is taken as it is, which leaves out more.
                let stop = match self.graph().value(stop.node) {
                    Some(..0) => self.constraints.binary(Binary::Add, len, stop.node),
                    _ => stop.node,
                };
                Some(Symbol::Part(FieldPart { skipped: Some(start), stop: Some(stop), ..part }))
            }
            (Symbol::Sorted(items, is_reversed), None, Some(Some(-1))) if start == 0 => {
                Some(Symbol::Sorted(items.clone(), !is_reversed))
            }
            (Symbol::Text(text), Some(count), None)
                if start == 0 && self.integer(&count).is_none() =>
            {
                let (first, count) = (*text.as_bytes().first()?, self.number(&count)?);
                if text.bytes().ne((first..=0x7f).take(text.len())) {
                    return None;
                }
                let [first, len] = [first.into(), text.len() as i128]
                    .map(|value| self.graph().constant(value).into());
                let count = self.combine(Binary::Min, count, len)?;
                Some(Symbol::Letters([first, self.combine(Binary::Add, first, count)?]))
            }
            _ => None,
        }
    }

    pub(super) fn subscript(
        &mut self,
        container: &Symbol<'a>,
        index: &Symbol<'a>,
    ) -> Option<Symbol<'a>> {
        let FieldPart { field, level, skipped, .. } = match container {
            &Symbol::Part(part) => part,
            Symbol::Several(items) => {
                return items.get(usize::try_from(self.integer(index)?).ok()?).cloned();
            }
            _ => return None,
        };
        let is_innermost = level + 1 == nesting(&self.constraints.variables.schema.fields[field]);
        if let Symbol::Position { level: own, offset } = *index {
            let offset = offset.checked_add(skipped.unwrap_or(0)).filter(|_| own == level)?;
            let reads = &mut self.reads[level];
            reads.furthest = reads.furthest.max(Some(offset));
            reads.lens.push(self.constraints.variables.len(field, level)?);
            return match offset {
                0 => Some(self.part_of(field, level + 1)),
                -1 if is_innermost => self
                    .variable(Variable::Previous(field))
                    .map(|node| self.item_of(field, node.into())),
                _ => None,
            };
        }
        let mut position = self.number(index).filter(|_| is_innermost && skipped.is_none())?.node;
        let len = self.constraints.variables.len(field, level)?;
        if let Some(behind) = self.graph().value(position).filter(|&position| position < 0) {
            let behind = self.graph().constant(behind.checked_neg()?);
            position = self.constraints.binary(Binary::Subtract, len, behind);
        }
        if position == self.constraints.binary(Binary::Subtract, len, Node::ONE) {
            self.last_positions.insert(position);
        }
        let (variables, pin) = (&mut self.constraints.variables, Some((level, position)));
        let of_lists = variables.set_where(|variable| variables.level(variable) > level);
        if variables.graph.fields_of(position) & of_lists != 0 {
            return None;
        }
        let node = variables.node_of(field);
        Some(self.item_of(field, FixedPoint { pin, ..node.into() }))
    }

    /// The part that is one of a field's texts.
    pub(super) fn as_text(&self, symbol: &Symbol<'a>) -> Option<FieldPart> {
        symbol.whole().filter(|part| {
            let field = &self.constraints.variables.schema.fields[part.field];
            field.is_text() && part.level == field.depth()
        })
    }
}
