//! Variables that are drawn one at a time, each within what the earlier ones leave it.
//!
//! A [`Sampler`](super::Sampler) draws whole cases and keeps the valid ones, and must never change.
//! This tests each value as it is drawn, which suits the items of a list and rare cases too.

use super::lattice::Lattice;
use super::system::{Rung, System};
use crate::engine::lanes::graph::{Graph, Node, Range};

pub(crate) struct Cascade {
    graph: Graph,
    /// By variable.
    pub rungs: Vec<Rung>,
    /// The nodes that change with each variable.
    dependents: Vec<Vec<Node>>,
    pub order: Vec<usize>,
}

impl Cascade {
    /// Changes `outputs` to the nodes that an [`Assignment`] computes them in.
    pub fn new(mut graph: Graph, system: &System, mut outputs: Vec<&mut Node>) -> Self {
        let (order, mut drawn, mut rungs) = (system.order(&mut graph), 0, Vec::new());
        for &variable in &order {
            rungs.push((variable, system.rung(&mut graph, variable, drawn)));
            drawn |= 1 << variable;
        }
        rungs.sort_by_key(|&(variable, _)| variable);
        let mut rungs: Vec<_> = rungs.into_iter().map(|(_, rung)| rung).collect();

        let mut roots: Vec<_> = rungs.iter_mut().flat_map(Rung::nodes).collect();
        roots.extend(outputs.iter_mut().map(|output| &mut **output));
        let nodes: Vec<_> = roots.iter().map(|root| **root).collect();
        let (graph, copies) = graph.specialise(system.ranges.clone(), &nodes);
        roots.into_iter().zip(&copies).for_each(|(root, &copy)| *root = copy);

        for (variable, rung) in rungs.iter_mut().enumerate() {
            let limits = rung.limits.iter().chain(rung.stride.iter().flatten());
            rung.limit_inputs = limits.fold(0, |all, &node| all | graph.fields_of(node));
            rung.inputs = (rung.limit_inputs | graph.fields_of(rung.test)) & !(1 << variable);
        }
        let needed = graph.needed_by(&copies);
        let dependents_of = |variable: usize| {
            let depends = |node: &Node| graph.fields_of(*node) >> variable & 1 != 0;
            graph.nodes().filter(|node| needed[node.index()]).filter(depends).collect()
        };
        Self { dependents: (0..rungs.len()).map(dependents_of).collect(), graph, rungs, order }
    }

    /// The variables that one of the outputs reads.
    pub fn inputs_of(&self, output: Node) -> u64 {
        self.graph.fields_of(output)
    }

    pub fn range_of(&self, output: Node) -> Range {
        self.graph.range(output)
    }

    /// The operations that it takes to set `variable`.
    pub fn cost(&self, variable: usize) -> usize {
        self.dependents[variable].len()
    }
}

/// A value for each variable of a [`Cascade`], and what follows from them.
pub(crate) struct Assignment<'c> {
    cascade: &'c Cascade,
    variables: Vec<i128>,
    values: Vec<i128>,
}

impl<'c> Assignment<'c> {
    pub fn new(cascade: &'c Cascade) -> Self {
        let (variables, mut values) = (vec![0; cascade.rungs.len()], Vec::new());
        cascade.graph.evaluate(&variables, &mut values);
        Self { cascade, variables, values }
    }

    #[inline]
    pub fn get(&self, variable: usize) -> i128 {
        self.variables[variable]
    }

    #[inline]
    pub fn set(&mut self, variable: usize, value: i128) {
        if std::mem::replace(&mut self.variables[variable], value) != value {
            let Cascade { graph, dependents, .. } = self.cascade;
            graph.update(&dependents[variable], &self.variables, &mut self.values);
        }
    }

    #[inline]
    pub fn value(&self, output: Node) -> i128 {
        self.values[output.index()]
    }

    /// The values within the limits of `variable`, if there are any.
    #[inline]
    pub fn lattice(&self, variable: usize) -> Option<Lattice<'c>> {
        let Rung { limits, stride, choices, range, .. } = &self.cascade.rungs[variable];
        let [low, high] = limits.map(|limit| self.value(limit));
        let stride = stride.map(|stride| stride.map(|node| self.value(node)));
        Lattice::new(low.max(range.low), high.min(range.high), stride, choices)
    }

    /// Sets `variable` to a value of its lattice, and says whether that passes its test.
    #[inline]
    pub fn try_value(&mut self, variable: usize, value: i128) -> bool {
        self.set(variable, value);
        self.value(self.cascade.rungs[variable].test) != 0
    }
}
