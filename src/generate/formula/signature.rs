//! Sorts cases into kinds by what the formula does with them.

use std::cmp::Ordering;

use super::FormulaSurvey;
use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::Branch;
use crate::engine::lanes::{Node, Operation};

/// A signature holds so many of the formula's decisions of each sort.
const MAX_DECISIONS: usize = 16;

/// How the formula treats a case.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Signature {
    /// Which way its conditions go.
    pub path: Vec<bool>,
    /// The signs under `abs`, and the orders under `min` and `max`.
    pub directions: Vec<Ordering>,
    /// Which remainders are 0, which sides are equal, and which values are selected.
    coincidences: Vec<bool>,
    pub size: u8,
}

impl Signature {
    /// `values` is scratch.
    pub fn of(survey: &FormulaSurvey, case: &[i128], values: &mut Vec<i128>) -> Self {
        let (graph, ranges) = (&survey.formula.graph, &survey.ranges);
        graph.evaluate(case, values);
        let (value, mut signature) = (|node: Node| values[node.index()], Signature::default());
        let holds = |branch: &Branch| value(branch.reach) != 0 && value(branch.condition) != 0;
        signature.path.extend(survey.formula.branches.iter().map(holds));
        for node in graph.nodes() {
            match *graph.operation(node) {
                Operation::Binary(Binary::Min | Binary::Max, [a, b]) => {
                    signature.directions.push(value(a).cmp(&value(b)))
                }
                Operation::Unary(Unary::Abs, a) => signature.directions.push(value(a).cmp(&0)),
                Operation::Select([condition, ..]) => {
                    signature.coincidences.push(value(condition) == 0)
                }
                Operation::Binary(Binary::Modulo | Binary::Equal, _) => {
                    signature.coincidences.push(value(node) == 0)
                }
                _ => {}
            }
        }
        signature.path.truncate(MAX_DECISIONS);
        signature.directions.truncate(MAX_DECISIONS);
        signature.coincidences.truncate(MAX_DECISIONS);
        let sizes = case.iter().zip(ranges).map(|(&value, range)| match value.unsigned_abs() {
            ..=10 => 0,
            _ if value == range.low || value == range.high => 3,
            magnitude if magnitude >= range.high.unsigned_abs() / 100 => 2,
            _ => 1,
        });
        Signature { size: sizes.max().unwrap_or(0), ..signature }
    }
}
