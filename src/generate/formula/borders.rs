//! Cases on both sides of the places where a formula's comparisons flip and its quotients step.

use super::FormulaSurvey;
use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::{Graph, Node, Operation, Range};
use crate::generate::rng::Rng;

/// The search stops after so many operations.
const MAX_WORK: usize = 30_000_000;

/// Each border is a node that is constant on either side of it.
struct BorderSearch<'a> {
    graph: Graph,
    ranges: &'a [Range],
    values: Vec<i128>,
    work: usize,
}

impl FormulaSurvey<'_> {
    /// Moves each of `starts` up to a border, and gives the cases next to it, which need not be
    /// valid. Borders take turns, and are first sought from the largest values down.
    pub fn border_cases(&self, starts: &[Vec<i128>], rng: &mut Rng) -> Vec<Vec<Vec<i128>>> {
        let mut graph = self.formula.graph.clone();
        let nodes: Vec<_> = graph.nodes().take(self.formula.solve_nodes).collect();
        let mut borders: Vec<_> =
            nodes.iter().filter_map(|&node| border_of(&mut graph, node)).collect();
        // A divisor that is 0 for a valid case is a mistake in the problem.
        for node in nodes {
            if let Operation::Binary(Binary::Divide | Binary::Modulo, [_, divisor]) =
                *graph.operation(node)
            {
                borders.push(graph.binary(Binary::Less, Node::ZERO, divisor));
            }
        }
        borders.sort();
        borders.dedup();
        // What an `assert` bounds a field by is no border within the limits.
        let (narrowed, borders) = graph.specialise(self.ranges.clone(), &borders);
        let borders: Vec<_> =
            borders.into_iter().filter(|&border| narrowed.value(border).is_none()).collect();
        let mut search =
            BorderSearch { graph: narrowed, ranges: &self.ranges, values: Vec::new(), work: 0 };

        let mut found = Vec::new();
        for (index, (start, &border)) in starts.iter().zip(borders.iter().cycle()).enumerate() {
            let is_from_top = (index / borders.len()).is_multiple_of(4);
            found.extend(search.around(start.clone(), border, is_from_top, rng));
            if search.work > MAX_WORK {
                break;
            }
        }
        found
    }
}

fn border_of(graph: &mut Graph, node: Node) -> Option<Node> {
    use Binary::*;
    Some(match *graph.operation(node) {
        Operation::Binary(Less | AtMost | Equal | Unequal | Min | Max, [a, b]) => {
            graph.binary(Less, a, b)
        }
        Operation::Unary(Unary::Abs, a) => graph.binary(Less, a, Node::ZERO),
        Operation::Binary(Modulo, [a, b]) => graph.binary(Divide, a, b),
        Operation::Binary(And, [a, mask]) => {
            let modulus = graph.value(mask)?.checked_add(1).filter(|&next| next > 2)?;
            let modulus = graph.constant(modulus);
            graph.binary(Divide, a, modulus)
        }
        Operation::Binary(Divide | ShiftRight, _)
        | Operation::Unary(Unary::Isqrt | Unary::BitLength, _) => node,
        _ => return None,
    })
}

impl BorderSearch<'_> {
    fn side(&mut self, case: &[i128], border: Node) -> i128 {
        self.work += self.graph.len();
        self.graph.evaluate(case, &mut self.values);
        self.values[border.index()]
    }

    fn around(
        &mut self,
        mut case: Vec<i128>,
        border: Node,
        is_from_top: bool,
        rng: &mut Rng,
    ) -> Option<Vec<Vec<i128>>> {
        let reads = |field: &usize| self.graph.fields_of(border) >> field & 1 != 0;
        let mut fields: Vec<_> = (0..case.len()).filter(reads).collect();
        rng.shuffle(&mut fields);
        if is_from_top {
            case[fields[0]] = self.ranges[fields[0]].high;
        }
        // A field with a large factor steps over the border, and a second may then land on it.
        let (mut last, wanted) = (None, 1 + rng.index(2));
        let moves = fields.into_iter().filter_map(|field| {
            let Range { low, high } = self.ranges[field];
            let ends = if rng.index(2) == 0 { [low, high] } else { [high, low] };
            let step =
                ends.into_iter().find_map(|end| self.approach(&mut case, field, end, border));
            step.map(|step| (field, step))
        });
        moves.take(wanted).for_each(|each| last = Some(each));
        let (field, step) = last?;
        let beside = |steps: i128| {
            let mut case = case.clone();
            case[field] = case[field].checked_add(steps * step)?;
            Some(case)
        };
        Some([0, 1, -1, 2].into_iter().filter_map(beside).collect())
    }

    /// Moves `field` towards `end` until one more step, which is returned, would cross `border`.
    fn approach(
        &mut self,
        case: &mut [i128],
        field: usize,
        end: i128,
        border: Node,
    ) -> Option<i128> {
        let (side, [mut near, mut far]) = (self.side(case, border), [case[field], end]);
        case[field] = far;
        let is_crossed = self.side(case, border) != side;
        while is_crossed && near.abs_diff(far) > 1 {
            case[field] = near.midpoint(far);
            *if self.side(case, border) == side { &mut near } else { &mut far } = case[field];
        }
        case[field] = near;
        is_crossed.then(|| far - near)
    }
}
