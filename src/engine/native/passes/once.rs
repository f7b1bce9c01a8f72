//! The routines of a script that run at most once.

use crate::engine::native::ir::{Code, FlowGraph, Loops, Op, RoutineId};

pub(super) struct OnceRoutine {
    pub id: RoutineId,
    /// Whether a caller may go on after it has failed.
    pub is_attempted: bool,
    pub graph: FlowGraph,
    pub loops: Loops,
}

/// The top level, and what has its only call outside the loops of such a routine.
pub(super) fn once_routines(code: &Code) -> Vec<OnceRoutine> {
    let mut calls = vec![0; code.routines.len()];
    for callee in code.instructions().filter_map(|(routine, it)| code.callee(routine, it)) {
        calls[callee.0 as usize] += 1;
    }
    let (mut found, mut pending) = (Vec::new(), vec![(code.entries[0], false)]);
    while let Some((id, is_attempted)) = pending.pop() {
        let (routine, graph) = (&code[id], FlowGraph::of(&code[id]));
        let (loops, handlers) = (Loops::of(routine, &graph), routine.handlers());
        for block in routine.block_ids().filter(|&it| loops.around(it).next().is_none()) {
            for &value in &routine[block].body {
                if let Op::Call(callee) = routine[value].op
                    && calls[callee.0 as usize] == 1
                {
                    pending.push((callee, is_attempted || handlers[block.index()].is_some()));
                }
            }
        }
        found.push(OnceRoutine { id, is_attempted, graph, loops });
    }
    found
}
