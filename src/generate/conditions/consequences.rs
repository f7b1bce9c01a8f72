//! What follows from a comparison, beyond the bounds that frozen seeds depend on.

use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::{Graph, Node, Operation, Range};

/// Of the operands of a `min` or a `max`, so many are looked at.
const MAX_OPERANDS: usize = 512;

/// Simpler comparisons that hold if `conjunct` does.
pub(super) fn consequences(
    graph: &mut Graph,
    conjunct: Node,
    range_of: impl Fn(Node) -> Range,
) -> Vec<Node> {
    use Binary::*;
    let mut pending = match *graph.operation(conjunct) {
        Operation::Binary(AtMost, pair) => vec![pair],
        Operation::Binary(Less, [a, b]) if graph.value(b).is_some() => {
            vec![[a, graph.binary(Subtract, b, Node::ONE)]]
        }
        Operation::Binary(Less, [a, b]) => vec![[graph.binary(Add, a, Node::ONE), b]],
        Operation::Binary(Equal, [a, b]) => vec![[a, b], [b, a]],
        _ => return Vec::new(),
    };
    let (stated, mut found) = (pending.clone(), Vec::new());
    for _ in 0..MAX_OPERANDS {
        let Some([low, high]) = pending.pop() else { break };
        let is_short = |bits: Node| range_of(bits).high < 127 || graph.range(bits).high < 127;
        match [low, high].map(|side| graph.operation(graph.unbounded(side)).clone()) {
            [Operation::Binary(Max, operands), _] => {
                pending.extend(operands.map(|operand| [operand, high]));
            }
            [_, Operation::Binary(Min, operands)] => {
                pending.extend(operands.map(|operand| [low, operand]));
            }
            [Operation::Unary(Unary::BitLength, number), _] if is_short(high) => {
                let (bits, size) = (graph.binary(Max, high, Node::ZERO), abs(graph, number));
                let beyond = graph.binary(ShiftLeft, Node::ONE, bits);
                found.push(graph.binary(Less, size, beyond));
            }
            [_, Operation::Unary(Unary::BitLength, number)]
                if is_short(low) && range_of(number).low >= 0 =>
            {
                let bits = graph.binary(Max, low, Node::ZERO);
                let beyond = graph.binary(ShiftLeft, Node::ONE, bits);
                let least = graph.binary(ShiftRight, beyond, Node::ONE);
                found.push(graph.binary(AtMost, least, number));
            }
            [_, Operation::Binary(Multiply, [root, same])]
                if root == same && range_of(root).low >= 0 =>
            {
                let least = graph.add(Operation::Unary(Unary::Isqrt, low));
                found.push(graph.binary(AtMost, least, root));
            }
            _ if stated.contains(&[low, high]) => {}
            _ => found.push(graph.binary(AtMost, low, high)),
        }
    }
    found
}

fn abs(graph: &mut Graph, number: Node) -> Node {
    graph.add(Operation::Unary(Unary::Abs, number))
}
