//! Arithmetic and comparisons on unknown numbers.

use super::Analyser;
use super::symbol::{FixedPoint, Symbol};
use crate::engine::arithmetic::{Binary, checked};
use crate::engine::lanes::Node;
use crate::generate::construct::variables::Variable;
use crate::lang::ast::{Operator, Relation};

impl<'a> Analyser<'a, '_> {
    pub(super) fn number(&mut self, symbol: &Symbol<'a>) -> Option<FixedPoint> {
        match *symbol {
            Symbol::Number(number) => Some(number),
            Symbol::Position { level, offset } => {
                let (index, offset) =
                    (self.variable(Variable::Index(level))?, self.graph().constant(offset));
                Some(self.constraints.binary(Binary::Add, index, offset).into())
            }
            _ => None,
        }
    }

    /// The integer that `symbol` always is.
    pub(super) fn integer(&mut self, symbol: &Symbol<'a>) -> Option<i128> {
        let Symbol::Number(FixedPoint { node, decimals: 0, .. }) = *symbol else { return None };
        self.graph().value(node)
    }

    /// The code of a character.
    pub(super) fn code(&mut self, symbol: &Symbol<'a>) -> Option<FixedPoint> {
        match symbol {
            &Symbol::Character(code) => Some(code),
            Symbol::Text(text) => {
                let character = text.parse::<char>().ok()?;
                Some(self.graph().constant(u32::from(character).into()).into())
            }
            _ => None,
        }
    }

    /// Applies `operation` to the two, brought to the same decimals unless it multiplies them.
    pub(super) fn combine(
        &mut self,
        operation: Binary,
        a: FixedPoint,
        b: FixedPoint,
    ) -> Option<FixedPoint> {
        use Binary::*;
        let [a, b] = self.with_one_pin(a, b)?;
        let common = a.decimals.max(b.decimals);
        let (decimals, [left, right]) = match operation {
            Multiply => (a.decimals + b.decimals, [a.node, b.node]),
            Add | Subtract | Min | Max => {
                (common, [self.scaled(a, common)?, self.scaled(b, common)?])
            }
            Less | AtMost | Equal | Unequal => {
                (0, [self.scaled(a, common)?, self.scaled(b, common)?])
            }
            Power if b.decimals == 0 && self.graph().value(b.node) == Some(2) => {
                (2 * a.decimals, [a.node, b.node])
            }
            _ if common == 0 => (0, [a.node, b.node]),
            _ => return None,
        };
        if let (Some(left), Some(right)) = (self.graph().value(left), self.graph().value(right)) {
            checked(operation, left, right).filter(|_| operation != Power || right >= 0)?;
        }
        let node = self.constraints.binary(operation, left, right);
        (decimals < 38).then_some(FixedPoint { node, decimals, pin: a.pin.or(b.pin) })
    }

    fn scaled(&mut self, number: FixedPoint, decimals: u32) -> Option<Node> {
        let factor = self.graph().constant(10i128.checked_pow(decimals - number.decimals)?);
        self.combine(Binary::Multiply, number.node.into(), factor.into())
            .map(|product| product.node)
    }

    /// Of two neighbours, as in `p[0] < p[1]`, the first is the second's previous item.
    fn with_one_pin(&mut self, a: FixedPoint, b: FixedPoint) -> Option<[FixedPoint; 2]> {
        let (Some((level, this)), Some((other_level, that))) = (a.pin, b.pin) else {
            return Some([a, b]);
        };
        if a.pin == b.pin {
            return Some([a, b]);
        }
        let distance = self.graph().value(that)?.checked_sub(self.graph().value(this)?)?;
        let field = self.constraints.variables.index_in(a.node).filter(|_| a.node == b.node)?;
        if field >= self.constraints.fields.len() {
            return None;
        }
        let previous = self.variable(Variable::Previous(field)).filter(|_| level == other_level)?;
        match distance {
            1 => Some([FixedPoint { node: previous, ..b }, b]),
            -1 => Some([a, FixedPoint { node: previous, ..a }]),
            _ => None,
        }
    }

    pub(super) fn operate(
        &mut self,
        operator: Operator,
        a: &Symbol<'a>,
        b: &Symbol<'a>,
    ) -> Option<Symbol<'a>> {
        let moved = |level, offset: i128, by: i128| {
            offset.checked_add(by).map(|offset| Symbol::Position { level, offset })
        };
        match (operator, a, b, self.integer(a), self.integer(b)) {
            (Operator::Add, &Symbol::Position { level, offset }, _, _, Some(by))
            | (Operator::Add, _, &Symbol::Position { level, offset }, Some(by), _) => {
                return moved(level, offset, by);
            }
            (Operator::Subtract, &Symbol::Position { level, offset }, _, _, Some(by)) => {
                return moved(level, offset, by.checked_neg()?);
            }
            (Operator::Add, Symbol::Text(a), Symbol::Text(b), ..) => {
                return Some(Symbol::Text([&**a, &**b].concat().into()));
            }
            (Operator::Add, Symbol::Part(_) | Symbol::Joined(_), ..) => {
                return Some(Symbol::Joined([a.clone(), b.clone()].into()));
            }
            (Operator::Or, Symbol::Set(_), Symbol::Set(_), ..) => {
                return Some(Symbol::Set(Symbol::Joined([a.clone(), b.clone()].into()).into()));
            }
            _ => {}
        }
        let Some(operation) = Binary::of(operator) else { return self.true_quotient(a, b) };
        let (a, b) = (self.number(a)?, self.number(b)?);
        self.combine(operation, a, b).map(Symbol::Number)
    }

    /// Only a divisor of a power of ten leaves a whole number of decimals.
    fn true_quotient(&mut self, dividend: &Symbol<'a>, divisor: &Symbol<'a>) -> Option<Symbol<'a>> {
        let (dividend, divisor) =
            (self.number(dividend)?, self.integer(divisor).filter(|&by| by > 0)?);
        let decimals = (0..10).find(|&decimals| 10i128.pow(decimals) % divisor == 0)?;
        let factor = self.graph().constant(10i128.pow(decimals) / divisor);
        self.combine(Binary::Multiply, dividend, FixedPoint { decimals, ..factor.into() })
            .map(Symbol::Number)
    }

    /// Whether `a` stands in `relation` to `b`, as 0 or 1.
    pub(super) fn relate(
        &mut self,
        a: &Symbol<'a>,
        relation: Relation,
        b: &Symbol<'a>,
    ) -> Option<FixedPoint> {
        let operation = match relation {
            Relation::Less => Binary::Less,
            Relation::AtMost => Binary::AtMost,
            Relation::Equal => Binary::Equal,
            Relation::Greater => return self.relate(b, Relation::Less, a),
            Relation::AtLeast => return self.relate(b, Relation::AtMost, a),
            Relation::Unequal => return self.relate(a, Relation::Equal, b).map(|is| self.not(is)),
            Relation::In => return self.is_in(a, b),
            Relation::NotIn => return self.is_in(a, b).map(|is| self.not(is)),
            Relation::Is | Relation::IsNot => return None,
        };
        let [a, b] = match (a, b) {
            (Symbol::Several(a), Symbol::Several(b))
                if relation == Relation::Equal && a.len() == b.len() =>
            {
                return a.iter().zip(&**b).try_fold(Node::TRUE.into(), |all, (a, b)| {
                    let is_equal = self.relate(a, relation, b)?;
                    self.combine(Binary::And, all, is_equal)
                });
            }
            (Symbol::Character(_), _) | (_, Symbol::Character(_)) => [self.code(a)?, self.code(b)?],
            (word, Symbol::Text(text)) | (Symbol::Text(text), word)
                if relation == Relation::Equal =>
            {
                self.word_and_number(word, text)?
            }
            _ => [self.number(a)?, self.number(b)?],
        };
        self.combine(operation, a, b)
    }

    pub(super) fn not(&mut self, truth: FixedPoint) -> FixedPoint {
        FixedPoint { node: self.graph().not(truth.node), decimals: 0, pin: truth.pin }
    }

    /// The variable that says which word a field is, and the number that stands for `text`.
    fn word_and_number(&mut self, word: &Symbol<'a>, text: &str) -> Option<[FixedPoint; 2]> {
        let field = self.as_text(word)?.field;
        let words = &mut self.constraints.fields[field].words;
        let number = words.iter().position(|word| word == text).unwrap_or_else(|| {
            words.push(text.into());
            words.len() - 1
        });
        Some(
            [self.variable(Variable::Word(field))?, self.graph().constant(number as i128)]
                .map(FixedPoint::from),
        )
    }

    fn is_in(&mut self, item: &Symbol<'a>, collection: &Symbol<'a>) -> Option<FixedPoint> {
        let (item_number, [start, stop]) = match collection.members() {
            &Symbol::Range(ends) => (self.number(item)?, ends),
            &Symbol::Letters(ends) => (self.code(item)?, ends),
            listed => {
                return Self::listed(listed)?.iter().try_fold(Node::FALSE.into(), |any, each| {
                    let is_it = self.relate(item, Relation::Equal, each)?;
                    self.combine(Binary::Or, any, is_it)
                });
            }
        };
        let has_started = self.combine(Binary::AtMost, start, item_number)?;
        let goes_on = self.combine(Binary::Less, item_number, stop)?;
        self.combine(Binary::And, has_started, goes_on)
    }

    /// The items of a literal.
    pub(super) fn listed(symbol: &Symbol<'a>) -> Option<Vec<Symbol<'a>>> {
        match symbol.members() {
            Symbol::Several(items) => Some(items.to_vec()),
            Symbol::Text(text) if text.len() <= super::constants::MAX_LISTED => {
                Some(text.chars().map(|each| Symbol::Text(each.to_string().into())).collect())
            }
            Symbol::Joined(parts) => {
                parts.iter().map(Self::listed).collect::<Option<Vec<_>>>().map(|all| all.concat())
            }
            _ => None,
        }
    }
}
