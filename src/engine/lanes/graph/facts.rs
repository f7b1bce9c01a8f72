//! What follows from a condition's being true.

use foldhash::HashSet;

use super::{Graph, Node, Operation};
use crate::engine::arithmetic::{Binary, Unary};

/// Any more parts of one condition stay joined, so that no `assert` takes long to compile.
const MAX_SPLIT: usize = 1024;

impl Graph {
    /// The value that `node` is, without what is known of its bounds.
    pub fn unbounded(&self, node: Node) -> Node {
        self.unbounded[node.index()]
    }

    /// The simplest conditions that together make `condition`, in the order they were written.
    pub fn conjuncts(&mut self, condition: Node) -> Vec<Node> {
        let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![condition]);
        while let Some(node) = pending.pop() {
            if !seen.insert(node) || node == Node::TRUE {
                continue;
            }
            if seen.len() > MAX_SPLIT {
                found.push(node);
            } else if let Some([a, b]) = self.truths_joined_by(Binary::And, node) {
                pending.extend([b, a]);
            } else if let Operation::Binary(Binary::Equal, [negated, Node::ZERO]) =
                *self.operation(node)
                && let Some([a, b]) = self.truths_joined_by(Binary::Or, negated)
            {
                pending.extend([self.not(b), self.not(a)]);
            } else {
                found.push(node);
            }
        }
        found
    }

    fn truths_joined_by(&self, wanted: Binary, node: Node) -> Option<[Node; 2]> {
        let Operation::Binary(operation, operands) = *self.operation(node) else { return None };
        (operation == wanted && operands.iter().all(|&node| self.range(node).is_truth()))
            .then_some(operands)
    }

    /// Pairs whose first is at most their second if `condition` holds.
    pub fn orderings(&mut self, condition: Node) -> Vec<[Node; 2]> {
        let mut pairs = Vec::new();
        for conjunct in self.conjuncts(condition) {
            let Operation::Binary(operation, [a, b]) = *self.operation(conjunct) else { continue };
            let [a, b] = match (operation, self.value(a), self.value(b)) {
                (Binary::Less, Some(low), _) => [self.constant(low.saturating_add(1)), b],
                (Binary::Less, _, Some(high)) => [a, self.constant(high.saturating_sub(1))],
                (Binary::Less | Binary::AtMost, ..) => [a, b],
                (Binary::Equal, ..) => {
                    pairs.push([b, a]);
                    [a, b]
                }
                _ => continue,
            };
            pairs.push([a, b]);
            if let Operation::Unary(Unary::Abs, signed) = *self.operation(a) {
                pairs.extend([[self.binary(Binary::Subtract, Node::ZERO, b), signed], [signed, b]]);
            }
        }
        pairs
    }

    /// The simplest conditions of which any one makes `condition`.
    pub fn disjuncts(&self, condition: Node) -> Vec<Node> {
        let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![condition]);
        while let Some(node) = pending.pop() {
            match self.truths_joined_by(Binary::Or, node) {
                _ if !seen.insert(node) => {}
                Some([a, b]) => pending.extend([b, a]),
                None => found.push(node),
            }
        }
        found
    }
}
