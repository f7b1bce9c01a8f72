//! Operations that equal simpler ones.

use super::{Graph, Node, Operation, Range};
use crate::engine::arithmetic::{Binary, Unary};

impl Graph {
    /// A node that equals `operation`, whose range is `range`, but costs less.
    pub(super) fn simplify(&mut self, operation: &Operation, range: Range) -> Option<Node> {
        match *operation {
            Operation::Unary(Unary::Abs, operand) if self.range(operand).low >= 0 => Some(operand),
            Operation::Binary(operation, [a, b]) => self.simplify_binary(operation, a, b),
            Operation::Bounded(_, [value, _])
                if self.range(value) == range && self.is_specialised() =>
            {
                Some(value)
            }
            Operation::Select([condition, a, b]) => self.simplify_select(condition, a, b),
            _ => None,
        }
    }

    /// Until then, a bound that says nothing yet may do so for narrower fields.
    fn is_specialised(&self) -> bool {
        !self.field_ranges.is_empty()
    }

    fn simplify_binary(&mut self, operation: Binary, a: Node, b: Node) -> Option<Node> {
        use Binary::*;
        let (left, right) = (self.range(a), self.range(b));
        let power_of_two = right.only().filter(|&value| value > 0 && value.count_ones() == 1);
        Some(match (operation, right.only()) {
            (Add | Multiply | And | Or | Xor | Min | Max | Equal | Unequal, None)
                if left.only().is_some() =>
            {
                self.binary(operation, b, a)
            }
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, Some(0)) => a,
            (Multiply | Divide | Power, Some(1)) => a,
            (And, Some(1)) | (Unequal, Some(0)) | (Equal, Some(1)) if left.is_truth() => a,
            (Or, Some(1)) if left.is_truth() => Node::TRUE,
            (Equal, Some(0)) => return self.negated_comparison(a),
            (Power, Some(2)) => self.binary(Multiply, a, a),
            (Power, _) if left.only() == Some(2) => self.binary(ShiftLeft, Node::ONE, b),
            (Power, _) if left.only() == Some(-1) && self.is_specialised() => {
                let parity = self.binary(And, b, Node::ONE);
                self.select(parity, a, Node::ONE)
            }
            (Divide, _) => {
                let bits = self.constant(power_of_two?.ilog2().into());
                self.binary(ShiftRight, a, bits)
            }
            (Modulo, _) => {
                let mask = self.constant(power_of_two? - 1);
                self.binary(And, a, mask)
            }
            (And | Or | Min | Max, _) if a == b => a,
            (Equal | AtMost, _) if a == b => Node::TRUE,
            (Unequal | Less | Subtract | Xor, _) if a == b => Node::FALSE,
            _ => return None,
        })
    }

    fn negated_comparison(&mut self, node: Node) -> Option<Node> {
        let Operation::Binary(operation, [a, b]) = *self.operation(node) else { return None };
        Some(match operation {
            Binary::Less => self.binary(Binary::AtMost, b, a),
            Binary::AtMost => self.binary(Binary::Less, b, a),
            Binary::Equal => self.binary(Binary::Unequal, a, b),
            Binary::Unequal => self.binary(Binary::Equal, a, b),
            _ => return None,
        })
    }

    fn simplify_select(&mut self, condition: Node, a: Node, b: Node) -> Option<Node> {
        let are_truths = self.range(a).is_truth() && self.range(b).is_truth();
        Some(match (condition, a, b) {
            (Node::TRUE, ..) => a,
            (Node::FALSE, ..) => b,
            _ if a == b => a,
            _ if self.unbounded(a) == self.unbounded(b) => self.unbounded(a),
            (_, Node::FALSE, Node::TRUE) => self.not(condition),
            _ if are_truths && (b == Node::FALSE || b == condition) => self.and(condition, a),
            // Where the condition holds, `b` is not reached, and its range may not be true.
            _ if self.is_always_truth(b) && (a == Node::TRUE || a == condition) => {
                self.or(condition, b)
            }
            _ => return None,
        })
    }
}
