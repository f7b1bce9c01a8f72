//! The operations of the IR, on symbols.

use std::rc::Rc;

use super::symbol::{Choice, Symbol, TurnCounter};
use super::{Path, Tracer};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Node, Operation};
use crate::engine::native::ir::{
    BinaryOp, Condition, End, Instruction, Op, Routine, Term, TypeId, UnaryOp, Value,
};
use crate::engine::native::raw::{Array, Object, View};
use crate::lang::{CompileResult, Span};

/// Of a list of integers that is indexed by a case's number, and so is copied into the formula.
const MAX_TABLE_LEN: usize = 1 << 12;

fn in_lanes(op: BinaryOp) -> Binary {
    match op {
        BinaryOp::Add | BinaryOp::Advance => Binary::Add,
        BinaryOp::Subtract => Binary::Subtract,
        BinaryOp::Multiply => Binary::Multiply,
        BinaryOp::FloorDivide | BinaryOp::Divide => Binary::Divide,
        BinaryOp::Modulo => Binary::Modulo,
        BinaryOp::ShiftLeft => Binary::ShiftLeft,
        BinaryOp::ShiftRight => Binary::ShiftRight,
        BinaryOp::And => Binary::And,
        BinaryOp::Or => Binary::Or,
        BinaryOp::Xor => Binary::Xor,
    }
}

impl<'v> Tracer<'_, 'v> {
    /// Has a refusal point to `instruction`, if that has a place.
    pub(super) fn point_to(&mut self, instruction: &Instruction) {
        let span = self.code.sites[instruction.site.0 as usize].span;
        if span != Span::default() {
            self.builder.span = span;
        }
    }

    pub(super) fn operands(
        &mut self,
        routine: &Routine,
        values: &[Value],
        path: &Path<'v>,
    ) -> Vec<Symbol<'v>> {
        let symbol = |value: &Value| match routine.constant(*value) {
            Some(constant) => self.constant(constant),
            None => path.values.get(value).cloned().unwrap_or(Symbol::Unknown),
        };
        values.iter().map(symbol).collect()
    }

    pub(super) fn instruction(
        &mut self,
        routine: &Routine,
        instruction: &Instruction,
        path: &mut Path<'v>,
    ) -> CompileResult<Symbol<'v>> {
        self.point_to(instruction);
        let operands = self.operands(routine, &instruction.operands, path);
        let types: Vec<_> = instruction.operands.iter().map(|&it| routine[it].ty).collect();
        Ok(match (&instruction.op, &operands[..]) {
            (Op::Step, _) => Symbol::unit(),
            (Op::Require, [holds]) => self
                .number(holds)
                .and_then(|it| self.builder.require(it))
                .map(|()| Symbol::unit())?,
            (&Op::Unary(op), [operand]) => self.unary(op, operand)?,
            (&Op::Binary(op), [a, b]) => self.binary(in_lanes(op), a, b)?,
            (Op::SumModulo(terms), [factors @ .., modulus]) => {
                self.sum_modulo(terms, factors, modulus)?
            }
            (Op::Compare(Condition::Equal), [Symbol::Text(a), Symbol::Text(b)]) => {
                Symbol::Number(self.builder.are_equal(a, b)?)
            }
            (Op::Compare(Condition::Equal), [a, b]) => self.compare(Binary::Equal, a, b)?,
            (Op::Compare(Condition::Less), [a, b]) => self.compare(Binary::Less, a, b)?,
            (Op::Compare(Condition::AtMost), [a, b]) => self.compare(Binary::AtMost, a, b)?,
            (Op::Select, [condition, a, b]) => {
                self.number(condition).map(|it| self.merge(it, a, b))?
            }
            (Op::Pack, parts) => Symbol::Struct(parts.into()),
            (&Op::Part(index), [Symbol::Struct(parts)]) => {
                parts.get(index as usize).cloned().unwrap_or_else(Symbol::unit)
            }
            (Op::Part(_), [_]) => Symbol::Unknown,
            (Op::Widen, [union]) if self.code.types.variants(types[0]).len() > 1 => union.clone(),
            (Op::Widen, [only]) => Symbol::Union(
                [Choice { ty: types[0], condition: Node::TRUE, symbol: only.clone() }].into(),
            ),
            (&Op::Is(variant), [Symbol::Union(choices)]) => Symbol::Number(
                choices.iter().find(|it| it.ty == variant).map_or(Node::FALSE, |it| it.condition),
            ),
            (&Op::Native(native), _) => self.native(native, &operands, &types, path)?,
            (&Op::Call(callee), _) => {
                let own = std::mem::take(&mut path.values);
                *path = self.call(callee, std::mem::take(path), operands)?;
                std::mem::replace(&mut path.values, own)
                    .remove(&Value::NONE)
                    .unwrap_or(Symbol::Unknown)
            }
            _ => self.on_object(instruction, &operands, path)?,
        })
    }

    fn unary(&mut self, op: UnaryOp, operand: &Symbol<'v>) -> CompileResult<Symbol<'v>> {
        Ok(match (op, operand) {
            (UnaryOp::Not, &Symbol::Number(truth)) => {
                Symbol::Number(self.builder.graph().not(truth))
            }
            (UnaryOp::ToInt | UnaryOp::Numeral, Symbol::Number(_))
            | (UnaryOp::ToStr, Symbol::Text(_)) => operand.clone(),
            (UnaryOp::Negate, Symbol::Float(value)) => Symbol::Float(-value),
            (UnaryOp::ToFloat | UnaryOp::Negate | UnaryOp::Absolute | UnaryOp::SquareRoot, _) => {
                return self.builder.refuse("a float");
            }
            _ => return self.builder.refuse("the characters of a string"),
        })
    }

    pub(super) fn binary(
        &mut self,
        op: Binary,
        a: &Symbol<'v>,
        b: &Symbol<'v>,
    ) -> CompileResult<Symbol<'v>> {
        let moved = |TurnCounter { start, step }, by: i64| match op {
            Binary::Add => Some(TurnCounter { start: start.checked_add(by)?, step }),
            Binary::Subtract => Some(TurnCounter { start: start.checked_sub(by)?, step }),
            Binary::Multiply => {
                Some(TurnCounter { start: start.checked_mul(by)?, step: step.checked_mul(by)? })
            }
            _ => None,
        };
        let counter = match (a, b) {
            (&Symbol::TurnCounter(counter), other) => {
                self.known(other).ok().and_then(|by| moved(counter, by))
            }
            (other, &Symbol::TurnCounter(TurnCounter { start, step }))
                if op == Binary::Subtract =>
            {
                self.known(other).ok().and_then(|from| {
                    Some(TurnCounter { start: from.checked_sub(start)?, step: step.checked_neg()? })
                })
            }
            (other, &Symbol::TurnCounter(counter)) => {
                self.known(other).ok().and_then(|by| moved(counter, by))
            }
            _ => None,
        };
        match counter {
            Some(counter) => Ok(Symbol::TurnCounter(counter)),
            None => self.builder.checked(op, self.number(a)?, self.number(b)?).map(Symbol::Number),
        }
    }

    fn sum_modulo(
        &mut self,
        terms: &[Term],
        factors: &[Symbol<'v>],
        modulus: &Symbol<'v>,
    ) -> CompileResult<Symbol<'v>> {
        let (mut factors, mut sum) = (factors.iter(), self.integer(0));
        for term in terms {
            let one = self.integer(1);
            let product = factors
                .by_ref()
                .take(term.factors.into())
                .try_fold(one, |product, it| self.binary(Binary::Multiply, &product, it))?;
            sum = self.binary(
                if term.is_subtracted { Binary::Subtract } else { Binary::Add },
                &sum,
                &product,
            )?;
        }
        self.binary(Binary::Modulo, &sum, modulus)
    }

    fn on_object(
        &mut self,
        instruction: &Instruction,
        operands: &[Symbol<'v>],
        path: &mut Path<'v>,
    ) -> CompileResult<Symbol<'v>> {
        let outer = match operands.first() {
            Some(Symbol::Outer(view)) => Some(view.object()),
            _ => None,
        };
        match (&instruction.op, operands, outer) {
            (Op::Globals, ..) => return Ok(Symbol::Outer(self.globals)),
            (Op::New, items, _) => return self.new_object(instruction.ty, items, path),
            (&Op::Field(index), [Symbol::Outer(view)], _) => {
                return Ok(view
                    .field(index as usize)
                    .map_or(Symbol::Unknown, |it| self.import(it)));
            }
            (&Op::Field(index), [record], _) => {
                return Ok(self
                    .items(record, path)?
                    .get(index as usize)
                    .cloned()
                    .unwrap_or(Symbol::Unknown));
            }
            (Op::Len, [Symbol::Line(_)], _) => return Ok(Symbol::LineLength),
            (Op::Len, _, Some(Object::Array(array))) => return Ok(self.integer(array.len() as i64)),
            (Op::Len, [array @ Symbol::Own(_)], _) => {
                return self.items(array, path).map(|it| self.integer(it.len() as i64));
            }
            (Op::Item, [_, index], Some(Object::Array(array)))
                if instruction.ty == TypeId::INT || self.known(index).is_ok() =>
            {
                return self.look_up(array, index);
            }
            (Op::Item, [array @ (Symbol::Own(_) | Symbol::Outer(_)), index], _) => {
                return self.items(array, path).and_then(|items| self.pick(&items, index));
            }
            (&Op::Pop(end), [array], _) => {
                let items = self.items_mut(array, path)?;
                let at = if end == End::First { 0 } else { items.len().saturating_sub(1) };
                return if items.is_empty() {
                    self.builder.refuse("a list that may be empty")
                } else {
                    Ok(items.remove(at))
                };
            }
            (&Op::SetField(index), [record, value], _) => self
                .items_mut(record, path)?
                .get_mut(index as usize)
                .into_iter()
                .for_each(|field| *field = value.clone()),
            (Op::Push, [array, item], _) => self.items_mut(array, path)?.push(item.clone()),
            (Op::SetItem, [array, index, item], _) => {
                let items = self.items_mut(array, path)?;
                let position = self.position(index, items.len())?;
                for (at, old) in (0..).zip(items) {
                    let is_it = self.is_at(position, at);
                    *old = self.merge(is_it, item, old);
                }
            }
            (Op::Len | Op::Item, [Symbol::Text(_) | Symbol::Line(_), ..], _) => {
                return self.builder.refuse("the characters of a string");
            }
            (Op::Start(_) | Op::Resume, ..) => {
                return self.builder.refuse("a generator that is stored");
            }
            _ => return self.builder.refuse("a value that lanes cannot hold"),
        }
        Ok(Symbol::unit())
    }

    fn new_object(
        &mut self,
        ty: TypeId,
        items: &[Symbol<'v>],
        path: &mut Path<'v>,
    ) -> CompileResult<Symbol<'v>> {
        let contents = match self.code.types.object(ty) {
            Some(object) if object.kind.is_array() && object.fields.is_empty() => items.to_vec(),
            Some(object) if !object.kind.is_array() && !object.kind.is_table() => {
                vec![Symbol::Unknown; object.fields.len()]
            }
            _ => return self.builder.refuse("a set, a dict or a deque"),
        };
        self.objects_made += 1;
        path.objects.insert(self.objects_made, Rc::new(contents));
        Ok(Symbol::Own(self.objects_made))
    }

    /// `index` as a position below `len`, with a check that it is one.
    fn position(&mut self, index: &Symbol, len: usize) -> CompileResult<Node> {
        let (index, graph) = (self.number(index)?, self.builder.graph());
        let [len, least] = [len as i128, -(len as i128)].map(|it| graph.constant(it));
        let (is_above, is_below) =
            (graph.binary(Binary::AtMost, least, index), graph.binary(Binary::Less, index, len));
        let (is_inside, is_negative) =
            (graph.and(is_above, is_below), graph.binary(Binary::Less, index, Node::ZERO));
        let offset = graph.select(is_negative, len, Node::ZERO);
        self.builder.require(is_inside)?;
        self.builder.checked(Binary::Add, index, offset)
    }

    fn is_at(&mut self, position: Node, at: i128) -> Node {
        let graph = self.builder.graph();
        let at = graph.constant(at);
        graph.binary(Binary::Equal, position, at)
    }

    fn pick(&mut self, items: &[Symbol<'v>], index: &Symbol) -> CompileResult<Symbol<'v>> {
        let position = self.position(index, items.len())?;
        let Some((last, others)) = items.split_last() else {
            return self.builder.refuse("a list that may be empty");
        };
        Ok(others.iter().enumerate().rfold(last.clone(), |rest, (at, item)| {
            let is_it = self.is_at(position, at as i128);
            self.merge(is_it, item, &rest)
        }))
    }

    /// An item of an array from before the case, which holds integers unless the `index` is known.
    fn look_up(&mut self, array: Array<'v>, index: &Symbol) -> CompileResult<Symbol<'v>> {
        let position = self.position(index, array.len())?;
        if let Some(known) = self
            .builder
            .value(position)
            .and_then(|it| usize::try_from(it).ok())
            .filter(|&it| it < array.len())
        {
            return Ok(self.import(array.item(known)));
        }
        let integer = |item: View| {
            if let Object::Int(value) = item.object() { value.to_i128() } else { None }
        };
        match (1..=MAX_TABLE_LEN)
            .contains(&array.len())
            .then(|| array.items().map(integer).collect())
            .flatten()
        {
            Some(table) => {
                Ok(Symbol::Number(self.builder.graph().add(Operation::LookUp(table, position))))
            }
            None => self.builder.refuse("a long table"),
        }
    }
}
