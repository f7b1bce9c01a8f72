//! What a value is worth, in terms of the numbers of a case.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Path, Tracer};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Node, Phrase};
use crate::engine::native::ir::{Constant, Type, TypeId};
use crate::engine::native::raw::{Object, View};
use crate::lang::CompileResult;

/// Of an array that is looked at item by item.
pub(super) const MAX_ITEMS: usize = 64;
const MAX_TEXT_LEN: usize = 256;

#[derive(Clone)]
pub(super) enum Symbol<'v> {
    /// An integer, or a `bool` as 0 or 1.
    Number(Node),
    TurnCounter(TurnCounter),
    /// A constant, which is good only for an infinite bound.
    Float(f64),
    /// A string or a character.
    Text(Phrase),
    /// The line of the case at this index, with or without the white space around it.
    Line(usize),
    /// The length of such a line, of which it is known only that it is positive.
    LineLength,
    Struct(Rc<[Self]>),
    Union(Rc<[Choice<'v>]>),
    /// An object that the case has made, by its key in [`Path::objects`].
    Own(usize),
    /// An object from before the case.
    Outer(View<'v>),
    /// Any use of it is refused.
    Unknown,
}

/// An integer that each turn of the loop moves by the same `step`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TurnCounter {
    pub start: i64,
    pub step: i64,
}

/// A variant that a union may be.
#[derive(Clone)]
pub(super) struct Choice<'v> {
    pub ty: TypeId,
    pub condition: Node,
    pub symbol: Symbol<'v>,
}

impl TurnCounter {
    /// How it compares with `bound`, and for how many turns that stays so.
    pub fn order(self, bound: i128) -> (Ordering, u64) {
        let (start, step) = (i128::from(self.start), i128::from(self.step));
        let order = start.cmp(&bound);
        let turns = match order {
            _ if step == 0 || order == step.cmp(&0) => u128::MAX,
            Ordering::Equal => 1,
            _ => bound.abs_diff(start).div_ceil(step.unsigned_abs()),
        };
        (order, turns.try_into().unwrap_or(u64::MAX))
    }
}

impl Symbol<'_> {
    pub fn unit() -> Self {
        Self::Struct(Rc::default())
    }

    /// Whether the two are sure to be the same, without a look inside.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::TurnCounter(a), Self::TurnCounter(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Line(a), Self::Line(b)) | (Self::Own(a), Self::Own(b)) => a == b,
            (Self::Struct(a), Self::Struct(b)) => Rc::ptr_eq(a, b),
            (Self::Union(a), Self::Union(b)) => Rc::ptr_eq(a, b),
            (Self::Outer(a), Self::Outer(b)) => a.words()[0].get() == b.words()[0].get(),
            (Self::LineLength, Self::LineLength) | (Self::Unknown, Self::Unknown) => true,
            _ => false,
        }
    }
}

impl<'v> Tracer<'_, 'v> {
    pub(super) fn integer(&mut self, value: impl Into<i128>) -> Symbol<'v> {
        Symbol::Number(self.builder.graph().constant(value.into()))
    }

    fn text_of(&mut self, codes: impl ExactSizeIterator<Item = u32>) -> Symbol<'v> {
        let text: Option<String> =
            (codes.len() <= MAX_TEXT_LEN).then(|| codes.map(char::from_u32).collect()).flatten();
        text.and_then(|text| self.builder.word(&text).ok()).map_or(Symbol::Unknown, Symbol::Text)
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Symbol<'v> {
        match constant {
            Constant::Unit => Symbol::unit(),
            Constant::Bool(truth) => self.integer(truth),
            Constant::Int(value) => self.integer(value),
            Constant::Big(id) => i128::try_from(&self.code.big_integers[id as usize])
                .map_or(Symbol::Unknown, |it| self.integer(it)),
            Constant::Float(bits) => Symbol::Float(f64::from_bits(bits)),
            Constant::Char(code) => self.text_of([code].into_iter()),
            Constant::Text(id) => self
                .builder
                .word(&self.code.texts[id as usize])
                .map_or(Symbol::Unknown, Symbol::Text),
        }
    }

    /// A value from before the case.
    pub(super) fn import(&mut self, view: View<'v>) -> Symbol<'v> {
        match (&view.layout().ty, view.object()) {
            (Type::Union(_), _) if view.variant().layout().id != view.layout().id => {
                let (ty, symbol) = (view.variant().layout().id, self.import(view.variant()));
                Symbol::Union([Choice { ty, condition: Node::TRUE, symbol }].into())
            }
            (Type::Struct(..), _) => {
                Symbol::Struct(view.parts().map(|part| self.import(part)).collect())
            }
            (Type::Object(_), _) => Symbol::Outer(view),
            (_, Object::Bool(truth)) => self.integer(truth),
            (_, Object::Int(value)) => {
                value.to_i128().map_or(Symbol::Unknown, |it| self.integer(it))
            }
            (_, Object::Float(value)) => Symbol::Float(value),
            (_, object) => object.text().map_or(Symbol::Unknown, |text| self.text_of(text.codes())),
        }
    }

    /// `a if condition else b`.
    pub(super) fn merge(&mut self, condition: Node, a: &Symbol<'v>, b: &Symbol<'v>) -> Symbol<'v> {
        match (a, b) {
            _ if condition == Node::TRUE || a.is(b) => a.clone(),
            _ if condition == Node::FALSE => b.clone(),
            (&Symbol::Number(a), &Symbol::Number(b)) => {
                Symbol::Number(self.builder.select(condition, a, b))
            }
            (Symbol::Text(a), Symbol::Text(b)) => {
                self.builder.choose(condition, a, b).map_or(Symbol::Unknown, Symbol::Text)
            }
            (Symbol::Struct(a), Symbol::Struct(b)) if a.len() == b.len() => Symbol::Struct(
                a.iter().zip(&**b).map(|(a, b)| self.merge(condition, a, b)).collect(),
            ),
            (Symbol::Union(a), Symbol::Union(b)) => {
                let only_in_b = b.iter().filter(|it| a.iter().all(|own| own.ty != it.ty));
                let merged = a.iter().chain(only_in_b).map(|first| {
                    let [a, b] = [a, b].map(|choices| choices.iter().find(|it| it.ty == first.ty));
                    let [in_a, in_b] =
                        [a, b].map(|choice| choice.map_or(Node::FALSE, |it| it.condition));
                    let symbol = self.merge(
                        condition,
                        &a.unwrap_or(first).symbol,
                        &b.unwrap_or(first).symbol,
                    );
                    Choice {
                        ty: first.ty,
                        condition: self.builder.select(condition, in_a, in_b),
                        symbol,
                    }
                });
                Symbol::Union(merged.collect())
            }
            _ => Symbol::Unknown,
        }
    }

    pub(super) fn number(&self, symbol: &Symbol) -> CompileResult<Node> {
        match symbol {
            &Symbol::Number(node) => Ok(node),
            Symbol::TurnCounter(_) => self.builder.refuse("a formula of the case's number"),
            Symbol::Float(_) => self.builder.refuse("a float"),
            _ => self.builder.refuse("a value that lanes cannot hold"),
        }
    }

    pub(super) fn known(&self, symbol: &Symbol) -> CompileResult<i64> {
        let known = self.builder.value(self.number(symbol)?).and_then(|it| it.try_into().ok());
        known.map_or_else(|| self.builder.refuse("a length that depends on the case"), Ok)
    }

    pub(super) fn phrase(&self, symbol: &Symbol) -> CompileResult<Phrase> {
        match symbol {
            Symbol::Text(phrase) => Ok(phrase.clone()),
            _ => self.builder.refuse("a string that lanes cannot hold"),
        }
    }

    pub(super) fn items(
        &mut self,
        array: &Symbol<'v>,
        path: &Path<'v>,
    ) -> CompileResult<Rc<Vec<Symbol<'v>>>> {
        let items = match *array {
            Symbol::Own(id) => path.objects.get(&id).cloned(),
            Symbol::Outer(view) => match view.object() {
                Object::Array(array) if array.len() <= MAX_ITEMS => {
                    Some(Rc::new(array.items().map(|it| self.import(it)).collect()))
                }
                _ => None,
            },
            _ => None,
        };
        let items = items.filter(|items| items.len() <= MAX_ITEMS);
        items.map_or_else(
            || self.builder.refuse("a list that is not short and of a known length"),
            Ok,
        )
    }

    pub(super) fn items_mut<'p>(
        &self,
        array: &Symbol,
        path: &'p mut Path<'v>,
    ) -> CompileResult<&'p mut Vec<Symbol<'v>>> {
        let own = if let Symbol::Own(id) = array { path.objects.get_mut(id) } else { None };
        let own = own.filter(|items| items.len() <= MAX_ITEMS).map(Rc::make_mut);
        own.map_or_else(
            || self.builder.refuse("a change to a list that is not short and the case's own"),
            Ok,
        )
    }

    /// `str` of a value of the type `ty`.
    pub(super) fn show(&mut self, symbol: &Symbol<'v>, ty: TypeId) -> CompileResult<Phrase> {
        match (symbol, ty) {
            (&Symbol::Number(node), TypeId::INT) => Ok(self.builder.digits(node)),
            (&Symbol::Number(node), TypeId::BOOL) => {
                let (yes, no) = (self.builder.word("True")?, self.builder.word("False")?);
                self.builder.choose(node, &yes, &no)
            }
            (&Symbol::TurnCounter(TurnCounter { start: start @ 1.., step: 1 }), _)
                if *self.first_number.get_or_insert(start as u64) == start as u64 =>
            {
                Ok(self.builder.case_number())
            }
            (Symbol::Text(phrase), _) => Ok(phrase.clone()),
            (_, TypeId::NONE) => self.builder.word("None"),
            (Symbol::Union(choices), _) => {
                let mut possible = choices.iter().filter(|choice| choice.condition != Node::FALSE);
                let last = possible
                    .next_back()
                    .map_or(Ok(Phrase::default()), |it| self.show(&it.symbol, it.ty))?;
                possible.try_rfold(last, |rest, it| {
                    self.show(&it.symbol, it.ty)
                        .and_then(|own| self.builder.choose(it.condition, &own, &rest))
                })
            }
            _ => self.builder.refuse("printing something else than integers and words"),
        }
    }

    /// Whether two integers stand in a `relation`. A test of a counter is a constant for some
    /// turns.
    pub(super) fn compare(
        &mut self,
        relation: Binary,
        a: &Symbol<'v>,
        b: &Symbol<'v>,
    ) -> CompileResult<Symbol<'v>> {
        let order = match (a, b) {
            (Symbol::TurnCounter(_) | Symbol::LineLength, _) => self.order(a, b)?,
            (_, Symbol::TurnCounter(_) | Symbol::LineLength) => self.order(b, a)?.reverse(),
            _ => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                return Ok(Symbol::Number(self.builder.graph().binary(relation, a, b)));
            }
        };
        Ok(self.integer(match relation {
            Binary::Less => order.is_lt(),
            Binary::AtMost => order.is_le(),
            _ => order.is_eq(),
        }))
    }

    fn order(&mut self, special: &Symbol, bound: &Symbol) -> CompileResult<Ordering> {
        match (special, self.builder.value(self.number(bound)?)) {
            (Symbol::LineLength, Some(..=0)) => Ok(Ordering::Greater),
            (Symbol::TurnCounter(counter), Some(bound)) => {
                let (order, turns) = counter.order(bound);
                self.turns = self.turns.min(turns);
                Ok(order)
            }
            _ => self.number(special).map(|_| Ordering::Equal),
        }
    }
}
