//! Makes one operation of `(a * b + c) % m` and its like, so that the product may be as wide as it
//! needs without being a big integer.

use smallvec::SmallVec;

use crate::engine::native::ir::{BinaryOp, Op, Routine, Term, Value};

const MAX_TERMS: usize = 6;
const MAX_FACTORS: usize = 4;

pub(super) fn fuse_modulo(routine: &mut Routine) {
    let use_counts = routine.use_counts();
    let mut homes = vec![0; routine.values.len()];
    for (index, block) in routine.blocks.iter().enumerate() {
        block.body.iter().for_each(|value| homes[value.index()] = index);
    }
    for value in routine.placed_values() {
        let (Op::Binary(BinaryOp::Modulo), &[dividend, modulus]) =
            (&routine[value].op, &routine[value].operands[..])
        else {
            continue;
        };
        // What is used elsewhere has to be worked out anyway, and may have been far less often.
        let is_inner = |it: Value| {
            use_counts[it.index()] == 1
                && homes[it.index()] >= homes[value.index()].saturating_sub(8)
        };
        let mut sum =
            Sum { routine, is_inner: &is_inner, terms: Vec::new(), factors: SmallVec::new() };
        sum.add(dividend, false, MAX_TERMS);
        let Sum { terms, mut factors, .. } = sum;
        if terms.iter().any(|term| term.factors > 1) {
            factors.push(modulus);
            routine.replace(value, Op::SumModulo(terms.into()), &factors);
        }
    }
}

struct Sum<'a> {
    routine: &'a Routine,
    is_inner: &'a dyn Fn(Value) -> bool,
    terms: Vec<Term>,
    factors: SmallVec<[Value; 3]>,
}

impl Sum<'_> {
    /// The operands of `value`, if it is made by one of the `ops` for this sum alone.
    fn split(&self, value: Value, ops: &[BinaryOp]) -> Option<(BinaryOp, Value, Value)> {
        match (&self.routine[value].op, &self.routine[value].operands[..]) {
            (Op::Binary(op), &[a, b]) if ops.contains(op) && (self.is_inner)(value) => {
                Some((*op, a, b))
            }
            _ => None,
        }
    }

    /// Adds `value` as at most `room` terms.
    fn add(&mut self, value: Value, is_subtracted: bool, room: usize) {
        let before = (self.terms.len(), self.factors.len());
        match self.split(value, &[BinaryOp::Add, BinaryOp::Subtract]).filter(|_| room > 1) {
            Some((op, a, b)) => {
                self.add(a, is_subtracted, room - 1);
                self.add(
                    b,
                    is_subtracted != (op == BinaryOp::Subtract),
                    room - (self.terms.len() - before.0),
                );
            }
            None => {
                self.multiply(value, MAX_FACTORS);
                self.terms
                    .push(Term { is_subtracted, factors: (self.factors.len() - before.1) as u8 });
            }
        }
    }

    /// Adds `value` as at most `room` factors.
    fn multiply(&mut self, value: Value, room: usize) {
        let before = self.factors.len();
        match self.split(value, &[BinaryOp::Multiply]).filter(|_| room > 1) {
            Some((_, a, b)) => {
                self.multiply(a, room - 1);
                self.multiply(b, room - (self.factors.len() - before));
            }
            None => self.factors.push(value),
        }
    }
}
