//! A graph as instructions on columns, each in the narrowest lanes that are provably exact.

mod demand;
mod fuse;
mod lockstep;
mod machine;
mod schedule;

use std::sync::Arc;

use super::graph::{Graph, Node, Range};
use crate::engine::arithmetic::{Binary, Reciprocal, Unary};
use crate::schema::{Magnitude, Width};
pub(crate) use machine::PlanRunner;

/// A chunk runs the first plan whose fields have enough bits. The steps suit the usual limits
/// (10^4, 10^7, 10^9, 10^18), and leave room for a few additions before the next width.
const FIELD_BITS: [u32; 8] = [15, 24, 30, 31, 60, 62, 63, 127];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operand {
    Field(usize),
    Register(usize),
    Constant(usize),
}

#[derive(Clone, Debug)]
enum Action {
    /// The only action whose operand has another width than its result.
    Convert,
    Unary(Unary),
    Binary(Binary),
    Fits(Binary),
    DivideBy(Reciprocal),
    ModuloBy(Reciprocal, i128),
    Select,
    /// Takes the two sides of a comparison in place of its result.
    SelectBy(Binary),
    /// `abs(a - b)`
    Distance,
    /// `a * b + c`
    MultiplyAdd,
    PowerModulo,
    LookUp(Arc<[i128]>),
    /// Notes whether a comparison is false in any row, and stores nothing.
    Require(Binary),
}

#[derive(Clone, Debug)]
struct ColumnInstruction {
    action: Action,
    width: Width,
    operands: Vec<Operand>,
    /// If set, the last operand is a condition, and a chunk where it never has this truth is
    /// skipped.
    guard: Option<bool>,
    register: usize,
}

/// The instructions for chunks of one magnitude.
#[derive(Debug)]
struct Plan {
    constants: Vec<(i128, Width)>,
    instructions: Vec<ColumnInstruction>,
    /// Each with the narrowest width that holds it.
    outputs: Vec<(Operand, Width)>,
    registers: usize,
}

/// Computes some nodes, and watches others, for chunks of any magnitude.
#[derive(Debug)]
pub(crate) struct Plans {
    /// For each of [`FIELD_BITS`], without and with negative fields.
    plans: Vec<[Plan; 2]>,
}

impl Plans {
    /// Plans for cases whose fields lie in `fields`. A run says whether all of `required` held.
    pub fn new(graph: &Graph, fields: &[Range], outputs: &[Node], required: &[Node]) -> Self {
        let roots = [outputs, required].concat();
        let plan = |bits, least| {
            let seen = Range::of_bits(bits).from(least);
            let ranges = fields.iter().map(|field| seen.from(field.low).up_to(field.high));
            let (graph, roots) = graph.specialise(ranges.collect(), &roots);
            let (outputs, required) = roots.split_at(outputs.len());
            schedule::schedule(graph, Width::holding(bits), outputs, required)
        };
        Self { plans: FIELD_BITS.map(|bits| [plan(bits, 0), plan(bits, i128::MIN)]).into() }
    }

    /// The most registers, and the most constants, of any.
    pub fn columns(&self) -> [usize; 2] {
        let most =
            |count: fn(&Plan) -> usize| self.plans.iter().flatten().map(count).max().unwrap_or(0);
        [most(|plan| plan.registers), most(|plan| plan.constants.len())]
    }

    fn for_magnitude(&self, Magnitude { bits, signed }: Magnitude) -> &Plan {
        &self.plans[FIELD_BITS.partition_point(|&enough| enough < bits)][usize::from(signed)]
    }
}
