//! In which rows each node's value matters.

use crate::engine::lanes::graph::{Graph, Node, Operation};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Never,
    /// At most where a condition has this truth.
    Where(Node, bool),
    Always,
}

impl Demand {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, either) | (either, Self::Never) => either,
            _ if self == other => self,
            _ => Self::Always,
        }
    }
}

/// For each node, if `roots` are needed in every row.
pub(super) fn demands(graph: &Graph, roots: impl Iterator<Item = Node>) -> Vec<Demand> {
    let mut demands = vec![Demand::Never; graph.len()];
    roots.for_each(|root| demands[root.index()] = Demand::Always);
    for node in graph.nodes().rev() {
        let own = demands[node.index()];
        let mut pass_on = |operand: Node, demand| {
            demands[operand.index()] = demands[operand.index()].or(demand);
        };
        match *graph.operation(node) {
            _ if own == Demand::Never => {}
            Operation::Select([condition, a, b]) => {
                pass_on(condition, own);
                pass_on(a, Demand::Where(condition, true));
                pass_on(b, Demand::Where(condition, false));
            }
            Operation::Bounded(_, [value, _]) => pass_on(value, own),
            ref other => other.operands().iter().for_each(|&operand| pass_on(operand, own)),
        }
    }
    demands
}
