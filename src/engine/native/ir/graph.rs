//! The order of a routine's blocks, and which of them dominate which.

use super::{BlockId, Routine};

pub(crate) struct FlowGraph {
    /// The blocks that control can get to, each before those that it dominates.
    pub order: Vec<BlockId>,
    pub predecessors: Vec<Vec<BlockId>>,
    /// The immediate dominator of each block. The entry is its own.
    pub dominators: Vec<BlockId>,
    /// Of each block in `order`.
    ranks: Vec<u32>,
    /// The blocks that each one dominates, as a range of a walk of that tree.
    subtrees: Vec<[u32; 2]>,
}

impl FlowGraph {
    pub fn of(routine: &Routine) -> Self {
        let (order, len) = (reverse_postorder(routine), routine.blocks.len());
        let mut graph = Self {
            predecessors: vec![Vec::new(); len],
            dominators: vec![BlockId::ENTRY; len],
            ranks: vec![u32::MAX; len],
            subtrees: vec![[0, 1]; len],
            order,
        };
        for (rank, &block) in (0..).zip(&graph.order) {
            graph.ranks[block.index()] = rank;
            for successor in routine[block].terminator.successors() {
                graph.predecessors[successor.index()].push(block);
            }
        }
        graph.find_dominators();
        graph.number_subtrees();
        graph
    }

    /// Only the order.
    pub fn order_of(routine: &Routine) -> Vec<BlockId> {
        reverse_postorder(routine)
    }

    /// By the method of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let (mut is_first_round, mut has_changed) = (true, true);
        while std::mem::take(&mut has_changed) {
            for &block in &self.order[1..] {
                let predecessors = self.predecessors[block.index()].iter().copied();
                let settled =
                    predecessors.filter(|&it| !is_first_round || self.precedes(it, block));
                let common = settled.reduce(|a, b| self.common_dominator(a, b));
                let dominator = common.unwrap_or(BlockId::ENTRY);
                has_changed |= is_first_round || self.dominators[block.index()] != dominator;
                self.dominators[block.index()] = dominator;
            }
            is_first_round = false;
        }
    }

    fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if self.precedes(a, b) { &mut b } else { &mut a };
            *later = self.dominators[later.index()];
        }
        a
    }

    fn number_subtrees(&mut self) {
        let mut sizes = vec![1; self.ranks.len()];
        for block in self.order[1..].iter().rev() {
            sizes[self.dominators[block.index()].index()] += sizes[block.index()];
        }
        // The end of a block's range moves on as its children get theirs.
        for block in &self.order[1..] {
            let parent = &mut self.subtrees[self.dominators[block.index()].index()];
            let start = parent[1];
            parent[1] += sizes[block.index()];
            self.subtrees[block.index()] = [start, start + 1];
        }
    }

    /// Whether `a` comes before `b` in the order.
    pub fn precedes(&self, a: BlockId, b: BlockId) -> bool {
        self.ranks[a.index()] < self.ranks[b.index()]
    }

    /// Whether every path to `b` goes through `a`. Both are reachable.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let [start, end] = self.subtrees[a.index()];
        (start..end).contains(&self.subtrees[b.index()][0])
    }
}

/// A branch's first successor comes before its second.
fn reverse_postorder(routine: &Routine) -> Vec<BlockId> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; routine.blocks.len()]);
    let successors = |block: BlockId| routine[block].terminator.successors().iter();
    let mut path = vec![(BlockId::ENTRY, successors(BlockId::ENTRY))];
    is_seen[BlockId::ENTRY.index()] = true;
    while let Some((block, rest)) = path.last_mut() {
        match rest.rfind(|next| !is_seen[next.index()]) {
            Some(&next) => {
                is_seen[next.index()] = true;
                path.push((next, successors(next)));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
