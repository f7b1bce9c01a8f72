//! What conditions say of a field besides its bounds: a list of values, a remainder, a formula.

use super::bounds::field_of;
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Graph, Node, Operation};

/// Of the terms of a sum, so many are looked at.
const MAX_TERMS: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Pattern {
    /// All its values, if an `assert` lists them.
    pub choices: Vec<i128>,
    /// A modulus and a remainder.
    pub stride: Option<[Node; 2]>,
    /// The fields that it is worked out from.
    pub sources: u64,
}

pub(super) fn patterns(graph: &mut Graph, conjuncts: &[Node], fields: usize) -> Vec<Pattern> {
    let mut patterns = vec![Pattern::default(); fields];
    for &conjunct in conjuncts {
        if let Some((field, choices)) = listed_values(graph, conjunct) {
            patterns[field].choices = choices;
            continue;
        }
        let Operation::Binary(Binary::Equal, [a, b]) = *graph.operation(conjunct) else { continue };
        let mut solutions = Vec::new();
        for (side, other) in [(a, b), (b, a)] {
            let (subject, modulus) = without_modulus(graph, side);
            for (field, value) in solve_sum(graph, subject, other) {
                let sources =
                    graph.fields_of(value) | modulus.map_or(0, |modulus| graph.fields_of(modulus));
                if sources >> field & 1 == 0 {
                    solutions.push((field, sources, modulus.map(|modulus| [modulus, value])));
                }
            }
        }
        // One field is enough to meet the equation: the last that has no other to meet.
        let Some((field, sources, stride)) =
            solutions.into_iter().max_by_key(|&(field, ..)| (patterns[field].sources == 0, field))
        else {
            continue;
        };
        let pattern = &mut patterns[field];
        pattern.sources |= sources;
        // A shorter stride is more easily met by chance.
        let strides = stride.into_iter().chain(pattern.stride);
        pattern.stride = strides.max_by_key(|&[modulus, _]| graph.range(modulus).high);
    }
    patterns
}

/// The stride of the values that are in both, by the Chinese remainder theorem if both moduli are
/// constants, and else the longer.
pub(super) fn common_stride(graph: &mut Graph, this: [Node; 2], that: [Node; 2]) -> [Node; 2] {
    use Binary::*;
    let ([modulus, remainder], [other_modulus, other_remainder]) = (this, that);
    let moduli = [modulus, other_modulus].map(|node| graph.value(node).filter(|&value| value > 0));
    if let [Some(a @ ..=0xffff_ffff_ffff_ffff), Some(b @ ..0x4000_0000_0000_0000)] = moduli {
        let (divisor, factor) = bezout(a, b);
        let [divisor, factor, rest, multiple] =
            [divisor, factor, b / divisor, a / divisor * b].map(|value| graph.constant(value));
        let gap = graph.binary(Subtract, other_remainder, remainder);
        let steps = [(Divide, divisor), (Modulo, rest), (Multiply, factor), (Modulo, rest)];
        let steps = steps.into_iter().fold(gap, |value, (then, by)| graph.binary(then, value, by));
        let shift = graph.binary(Multiply, steps, modulus);
        return [multiple, graph.binary(Add, remainder, shift)];
    }
    if graph.range(modulus).high >= graph.range(other_modulus).high { this } else { that }
}

/// The greatest common divisor, and what `a` is multiplied by to leave that modulo `b`.
fn bezout(a: i128, b: i128) -> (i128, i128) {
    let ([mut this, mut next], [mut factor, mut next_factor]) = ([a, b], [1, 0]);
    while next != 0 {
        let quotient = this / next;
        (this, next) = (next, this - quotient * next);
        (factor, next_factor) = (next_factor, factor - quotient * next_factor);
    }
    (this, factor)
}

/// The field and the numbers of a condition like `a in (1, 5)`.
fn listed_values(graph: &Graph, condition: Node) -> Option<(usize, Vec<i128>)> {
    let listed = graph.disjuncts(condition).into_iter().map(|each| match *graph.operation(each) {
        Operation::Binary(Binary::Equal, [field, value]) => {
            field_of(graph, field).zip(graph.value(value))
        }
        _ => None,
    });
    let (fields, values): (Vec<_>, _) = listed.collect::<Option<_>>()?;
    fields.iter().all(|&field| field == fields[0]).then(|| (fields[0], values))
}

fn without_modulus(graph: &mut Graph, node: Node) -> (Node, Option<Node>) {
    let is_low_bits = |mask: i128| (1..i128::MAX).contains(&mask) && mask & (mask + 1) == 0;
    match *graph.operation(graph.unbounded(node)) {
        Operation::Binary(Binary::Modulo, [subject, modulus]) => (subject, Some(modulus)),
        Operation::Binary(Binary::And, [subject, mask])
            if graph.value(mask).is_some_and(is_low_bits) =>
        {
            (subject, Some(graph.binary(Binary::Add, mask, Node::ONE)))
        }
        _ => (node, None),
    }
}

/// Each field that is a term of `sum`, with the value at which `sum` is `total`.
fn solve_sum(graph: &mut Graph, sum: Node, total: Node) -> Vec<(usize, Node)> {
    use Binary::{Add, Subtract};
    let (mut solutions, mut pending) = (Vec::new(), vec![(sum, total)]);
    for _ in 0..MAX_TERMS {
        let Some((term, value)) = pending.pop() else { break };
        match *graph.operation(graph.unbounded(term)) {
            Operation::Field(field) => solutions.push((field, value)),
            Operation::Binary(Add, [a, b]) => pending.extend([
                (a, graph.binary(Subtract, value, b)),
                (b, graph.binary(Subtract, value, a)),
            ]),
            Operation::Binary(Subtract, [a, b]) => pending
                .extend([(a, graph.binary(Add, value, b)), (b, graph.binary(Subtract, a, value))]),
            _ => {}
        }
    }
    solutions
}

/// How far `value` is above the last number that leaves `remainder` by a positive `modulus`.
pub(super) fn excess(value: i128, modulus: i128, remainder: i128) -> i128 {
    (value.rem_euclid(modulus) - remainder.rem_euclid(modulus)).rem_euclid(modulus)
}
