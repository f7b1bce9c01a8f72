//! Which values are still needed where.

use std::collections::BTreeSet;

use crate::engine::native::ir::{BlockId, FlowGraph, Routine, Value};

/// For each block, the values from before it that it or a later block uses.
pub(crate) fn live_values(routine: &Routine) -> Vec<Vec<Value>> {
    let (mut homes, mut uses) =
        (vec![None; routine.values.len()], vec![Vec::new(); routine.values.len()]);
    for (id, block) in (0..).map(BlockId).zip(&routine.blocks) {
        block
            .parameters
            .iter()
            .chain(&block.body)
            .for_each(|value| homes[value.index()] = Some(id));
        let operands = block.body.iter().flat_map(|&value| &routine[value].operands);
        operands.chain(block.terminator.operands()).for_each(|used| uses[used.index()].push(id));
    }
    let (graph, mut live_in) = (FlowGraph::of(routine), vec![Vec::new(); routine.blocks.len()]);
    for ((value, home), mut pending) in (0..).map(Value).zip(homes).zip(uses) {
        while let Some(block) = pending.pop() {
            if home.is_some_and(|home| home != block)
                && live_in[block.index()].last() != Some(&value)
            {
                live_in[block.index()].push(value);
                pending.extend(&graph.predecessors[block.index()]);
            }
        }
    }
    live_in
}

/// Each instruction that `is_wanted`, with the values from before it that are used after it.
pub(crate) fn live_across(
    routine: &Routine,
    is_wanted: impl Fn(Value) -> bool,
) -> Vec<(Value, Vec<Value>)> {
    let (live_in, mut found) = (live_values(routine), Vec::new());
    for (block, handler) in routine.blocks.iter().zip(routine.handlers()) {
        if !block.body.iter().any(|&it| is_wanted(it)) {
            continue;
        }
        let successors = block.terminator.successors().iter().chain(&handler);
        let later = successors.flat_map(|next| &live_in[next.index()]);
        let mut live: BTreeSet<_> = later.chain(block.terminator.operands()).copied().collect();
        for &value in block.body.iter().rev() {
            live.remove(&value);
            if is_wanted(value) {
                let made = live.iter().copied().filter(|&it| routine.constant(it).is_none());
                found.push((value, made.collect()));
            }
            live.extend(&routine[value].operands);
        }
    }
    found
}
