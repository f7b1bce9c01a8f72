//! Solves conditions, which are nodes of a lanes graph, for the values that each variable can take.
//!
//! Users store seeds, so what a [`recipe`] draws must never change. A [`System`] is free to.

mod alternatives;
mod bounds;
mod consequences;
mod draw_order;
mod lattice;
mod pattern;
mod recipe;
mod strategy;
mod system;

use std::collections::BTreeSet;

use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Graph, Operation};
use crate::error::Error;
pub(super) use alternatives::recipes;
pub(super) use draw_order::{Assignment, DrawOrder};
pub(super) use lattice::Lattice;
pub(super) use recipe::{RecipeError, Step};
pub(super) use strategy::{DrawContext, Strategy, StrategySet, themes};
pub(super) use system::{System, VariableSlot};

pub(crate) fn unbounded(field: &str, has_low: bool, has_high: bool) -> Error {
    let missing = match (has_low, has_high) {
        (true, _) => "upper bound",
        (_, true) => "lower bound",
        _ => "bounds",
    };
    Error::usage(format!(
        "`{field}` has no {missing}; assert one in `limits` \
         (in `solve`, if it is beyond 64 bits), or give --max"
    ))
}

/// Those that `graph` compares with or divides by, and 0.
pub(crate) fn compared_constants(graph: &Graph) -> Vec<i128> {
    use Binary::*;
    let compared = graph.nodes().filter_map(|node| match *graph.operation(node) {
        Operation::Binary(
            Less | AtMost | Equal | Unequal | Min | Max | Divide | Modulo,
            operands,
        ) => Some(operands),
        _ => None,
    });
    compared
        .flatten()
        .filter_map(|operand| graph.value(operand))
        .chain([0])
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}
