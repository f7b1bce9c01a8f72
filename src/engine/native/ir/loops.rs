//! The loops of a routine, and how they nest.

use super::{BlockId, FlowGraph, Routine};

/// An index into [`Loops`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LoopId(usize);

pub(crate) struct Loop {
    pub header: BlockId,
    /// The blocks that jump back to the header.
    pub latches: Vec<BlockId>,
    pub parent: Option<LoopId>,
}

pub(crate) struct Loops {
    /// Each comes before those within it.
    all: Vec<Loop>,
    /// For each block.
    innermost: Vec<Option<LoopId>>,
}

impl Loops {
    pub fn of(routine: &Routine, graph: &FlowGraph) -> Self {
        let (mut all, mut innermost) = (Vec::new(), vec![None; routine.blocks.len()]);
        for &header in &graph.order {
            let predecessors = graph.predecessors[header.index()].iter().copied();
            let latches: Vec<_> = predecessors.filter(|&it| graph.dominates(header, it)).collect();
            if latches.is_empty() {
                continue;
            }
            let (id, mut pending) = (Some(LoopId(all.len())), latches.clone());
            let parent = std::mem::replace(&mut innermost[header.index()], id);
            while let Some(block) = pending.pop() {
                if std::mem::replace(&mut innermost[block.index()], id) != id {
                    pending.extend(&graph.predecessors[block.index()]);
                }
            }
            all.push(Loop { header, latches, parent });
        }
        Self { all, innermost }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (0..self.all.len()).map(LoopId)
    }

    /// The loops that `block` is in, from the innermost outwards.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block.index()], |&id| self[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).any(|it| it == id)
    }
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.all[id.0]
    }
}
