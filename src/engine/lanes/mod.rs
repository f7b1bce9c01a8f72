//! The lanes engine: a loop-free formula as branchless operations on columns.
//!
//! [`lower`] turns a syntax tree into a [`graph`] of integer operations with their ranges, and
//! [`plan`] makes instructions of that for each size of input.

mod builtin;
mod check;
mod formula;
mod graph;
mod kernel;
mod limits;
mod lower;
mod plan;
mod solution;
#[cfg(test)]
mod tests;
mod text;
mod unexplained;
mod widen;

pub(crate) use builtin::BUILTINS;
pub(crate) use check::{Branch, Check};
pub(crate) use formula::{Formula, FormulaParts};
pub(crate) use graph::{End, Graph, Node, Operation, Range};
pub use kernel::Kernel;
pub(crate) use lower::{FormulaBuilder, Lowering, Phrase};
pub(crate) use plan::{PlanRunner, Plans};
pub(crate) use solution::LaneSolution;
