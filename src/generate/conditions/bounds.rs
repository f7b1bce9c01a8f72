//! Solves conditions for single fields: `a + b <= n` says that `b` is at most `n - a`.
//!
//! What is found here only steers the drawing. Every case is still put through the checks.

use std::collections::HashMap;

use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::{End, Graph, Node, Operation, Range};

/// How far to look into expressions and into alternatives.
const MAX_DEPTH: usize = 32;
pub(super) const MAX_ALTERNATIONS: usize = 2;
/// Of the bounds from one comparison.
const MAX_BOUNDS: usize = 256;

/// A limit on a field, in terms of other fields.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub field: usize,
    pub end: End,
    pub limit: Node,
}

pub(super) fn field_of(graph: &Graph, node: Node) -> Option<usize> {
    match *graph.operation(graph.unbounded(node)) {
        Operation::Field(field) => Some(field),
        _ => None,
    }
}

/// The bounds that follow from `condition`.
pub(super) fn bounds_of(graph: &mut Graph, condition: Node, alternations: usize) -> Vec<Bound> {
    let mut all = Vec::new();
    for conjunct in graph.conjuncts(condition) {
        let mut found = Vec::new();
        match *graph.operation(conjunct) {
            Operation::Binary(
                relation @ (Binary::Less | Binary::AtMost | Binary::Equal),
                [a, b],
            ) => {
                let gap = if relation == Binary::Less { Node::ONE } else { Node::ZERO };
                let above = graph.binary(Binary::Add, a, gap);
                let below = graph.binary(Binary::Subtract, b, gap);
                isolate(graph, a, End::High, below, 0, &mut found);
                isolate(graph, b, End::Low, above, 0, &mut found);
                if relation == Binary::Equal {
                    isolate(graph, a, End::Low, b, 0, &mut found);
                    isolate(graph, b, End::High, a, 0, &mut found);
                }
            }
            Operation::Binary(Binary::Or, _) if alternations < MAX_ALTERNATIONS => {
                let alternatives = graph.disjuncts(conjunct);
                let each: Vec<_> = alternatives
                    .into_iter()
                    .map(|each| bounds_of(graph, each, alternations + 1))
                    .collect();
                found = each
                    .into_iter()
                    .reduce(|these, those| loosest(graph, &these, &those))
                    .unwrap_or_default();
            }
            _ => {}
        }
        all.append(&mut found);
    }
    all
}

/// The bounds that hold if either `these` or `those` do.
fn loosest(graph: &mut Graph, these: &[Bound], those: &[Bound]) -> Vec<Bound> {
    let loosen = |this: &Bound| {
        let that = those.iter().find(|that| (that.field, that.end) == (this.field, this.end))?;
        Some(Bound {
            limit: graph.binary(this.end.opposite().tighter(), this.limit, that.limit),
            ..*this
        })
    };
    these.iter().take(MAX_BOUNDS).filter_map(loosen).collect()
}

/// Given that `node` does not pass `limit` at that end, bounds the fields in it.
fn isolate(
    graph: &mut Graph,
    node: Node,
    end: End,
    limit: Node,
    depth: usize,
    found: &mut Vec<Bound>,
) {
    use Binary::*;
    if graph.fields_of(node) & !graph.fields_of(limit) == 0
        || depth > MAX_DEPTH
        || found.len() >= MAX_BOUNDS
    {
        return;
    }
    let mut parts = Vec::new();
    match *graph.operation(graph.unbounded(node)) {
        Operation::Field(field) => found.push(Bound { field, end, limit }),
        Operation::Binary(Add, [a, b]) => {
            for (part, rest) in [(a, b), (b, a)] {
                // The range of a product does not show that a square is never negative.
                let is_square =
                    matches!(*graph.operation(rest), Operation::Binary(Multiply, [a, b]) if a == b);
                let rest = if is_square { graph.binary(Max, rest, Node::ZERO) } else { rest };
                parts.push((part, end, graph.binary(Subtract, limit, rest)));
            }
        }
        Operation::Binary(Subtract, [a, b]) => {
            parts.extend([
                (a, end, graph.binary(Add, limit, b)),
                (b, end.opposite(), graph.binary(Subtract, a, limit)),
            ]);
        }
        Operation::Binary(Multiply, [a, b]) if a == b && end == End::High => {
            let root = graph.add(Operation::Unary(Unary::Isqrt, limit));
            parts.extend([
                (a, End::High, root),
                (a, End::Low, graph.binary(Subtract, Node::ZERO, root)),
            ]);
        }
        Operation::Binary(Multiply, [a, b])
            if graph.value(b).is_some_and(|factor| (-i128::MAX..0).contains(&factor)) =>
        {
            let factor = graph.binary(Subtract, Node::ZERO, b);
            let negated = graph.binary(Multiply, a, factor);
            parts.push((negated, end.opposite(), graph.binary(Subtract, Node::ZERO, limit)));
        }
        Operation::Binary(operation @ (Divide | ShiftRight), [a, b]) => {
            let divisor =
                if operation == Divide { b } else { graph.binary(ShiftLeft, Node::ONE, b) };
            let is_positive = graph.binary(Less, Node::ZERO, divisor);
            let least = graph.binary(Multiply, limit, divisor);
            let slack = if end == End::High {
                graph.binary(Subtract, divisor, Node::ONE)
            } else {
                Node::ZERO
            };
            let (dividend, free) = (graph.binary(Add, least, slack), free(graph, end));
            parts.push((a, end, graph.select(is_positive, dividend, free)));
        }
        Operation::Binary(ShiftLeft, [Node::ONE, bits]) if end == End::High => {
            let length = graph.add(Operation::Unary(Unary::BitLength, limit));
            parts.push((bits, end, graph.binary(Subtract, length, Node::ONE)));
        }
        Operation::Binary(Power, [base, exponent]) => {
            if let (Some(exponent @ 3..=126), Some(limit)) =
                (graph.value(exponent), graph.value(limit))
            {
                let root = root(limit.saturating_abs(), exponent as u32);
                let outward = if end == End::High { 1 } else { -1 };
                if limit.signum() == outward && (exponent % 2 == 1 || end == End::High) {
                    parts.push((base, end, graph.constant(outward * root)));
                }
                if exponent % 2 == 0 && end == End::High {
                    parts.push((base, End::Low, graph.constant(-root)));
                }
            }
        }
        Operation::Binary(Multiply, [a, b]) => {
            for (part, factor) in [(a, b), (b, a)] {
                // A factor that is not positive leaves the part free.
                let is_positive = graph.binary(Less, Node::ZERO, factor);
                let divisor = graph.binary(Max, factor, Node::ONE);
                let rounding = if end == End::Low {
                    graph.binary(Subtract, divisor, Node::ONE)
                } else {
                    Node::ZERO
                };
                let dividend = graph.binary(Add, limit, rounding);
                let (quotient, free) = (graph.binary(Divide, dividend, divisor), free(graph, end));
                parts.push((part, end, graph.select(is_positive, quotient, free)));
            }
        }
        Operation::Unary(Unary::Abs, a) if end == End::High => {
            parts.extend([
                (a, End::High, limit),
                (a, End::Low, graph.binary(Subtract, Node::ZERO, limit)),
            ]);
        }
        Operation::Binary(extreme, [a, b]) if extreme == end.opposite().tighter() => {
            parts.extend([(a, end, limit), (b, end, limit)])
        }
        _ => {}
    }
    for (part, end, limit) in parts {
        isolate(graph, part, end, limit, depth + 1, found);
    }
}

/// A limit that says nothing.
pub(super) fn free(graph: &mut Graph, end: End) -> Node {
    graph.constant(end.of(Range::of_bits(126)))
}

/// Rounded down, for an `exponent` of at least 2.
fn root(value: i128, exponent: u32) -> i128 {
    (0..64).rev().fold(0, |root: i128, bit| {
        let raised = root | 1 << bit;
        if raised.checked_pow(exponent).is_some_and(|power| power <= value) { raised } else { root }
    })
}

/// Puts bounds in terms of the fields that are drawn already. With `l <= r <= n` and only `n`
/// drawn, `l` is at most `n`.
pub(super) struct Projection<'a> {
    pub graph: &'a mut Graph,
    pub bounds: &'a [Bound],
    pub ranges: &'a [Range],
    /// Of each node that a bound depends on, given those of the fields.
    pub node_ranges: &'a HashMap<Node, Range>,
    pub drawn: u64,
    pub known: HashMap<(Node, End), Node>,
}

impl Projection<'_> {
    pub fn limit_of(&mut self, field: usize, end: End) -> Node {
        let node = self.graph.add(Operation::Field(field));
        self.extreme(node, end, 0)
    }

    fn range_of(&self, node: Node) -> Range {
        self.node_ranges.get(&node).copied().unwrap_or(Range::ALL)
    }

    /// A value that `node` cannot pass at that end, whatever the other fields turn out to be.
    fn extreme(&mut self, node: Node, end: End, depth: usize) -> Node {
        use Binary::*;
        if self.graph.fields_of(node) & !self.drawn == 0 {
            return node;
        }
        let node = self.graph.unbounded(node);
        let range = match field_of(self.graph, node) {
            Some(field) => self.ranges[field],
            None => self.range_of(node),
        };
        let mut extreme = self.graph.constant(end.of(range));
        if let Some(&known) = self.known.get(&(node, end)) {
            return known;
        }
        // Bounds go in circles, and the second time round this will do.
        self.known.insert((node, end), extreme);
        match *self.graph.operation(node) {
            _ if depth > 4 * MAX_DEPTH || range.bits() > 125 => {}
            Operation::Field(field) => {
                for bound in
                    self.bounds.iter().filter(|bound| (bound.field, bound.end) == (field, end))
                {
                    let limit = self.extreme(bound.limit, end, depth + 1);
                    extreme = self.graph.binary(end.tighter(), extreme, limit);
                }
            }
            Operation::Binary(operation @ (Add | Subtract | Min | Max), [a, b]) => {
                let other_end = if operation == Subtract { end.opposite() } else { end };
                let a = self.extreme(a, end, depth + 1);
                let b = self.extreme(b, other_end, depth + 1);
                extreme = self.graph.binary(operation, a, b);
            }
            Operation::Binary(operation @ (Multiply | Divide), [a, b])
                if self.range_of(a).low >= 0
                    && self.range_of(b).low >= i128::from(operation == Divide) =>
            {
                let other_end = if operation == Divide { end.opposite() } else { end };
                let [a, b] = [(a, end), (b, other_end)].map(|(operand, end)| {
                    let extreme = self.extreme(operand, end, depth + 1);
                    let least = self.range_of(operand).low;
                    let least = self.graph.constant(least);
                    self.graph.binary(Max, extreme, least)
                });
                extreme = self.graph.binary(operation, a, b);
            }
            Operation::Unary(Unary::Isqrt, square) => {
                let square = self.extreme(square, end, depth + 1);
                extreme = self.graph.add(Operation::Unary(Unary::Isqrt, square));
            }
            Operation::Select([condition, a, b]) => {
                if let Some(holds) = self.range_of(condition).only() {
                    extreme = self.extreme(if holds != 0 { a } else { b }, end, depth + 1);
                }
            }
            _ => {}
        }
        self.known.insert((node, end), extreme);
        extreme
    }
}
