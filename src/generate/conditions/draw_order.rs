//! Variables that are drawn one at a time, each within what the earlier ones leave it.
//!
//! A [`Sampler`](crate::generate::formula::Sampler) draws whole cases and keeps the valid ones, and
//! must never change. This tests each value as it is drawn, which suits the items of a list and
//! rare cases too.

use super::lattice::Lattice;
use super::system::{System, VariablePlan};
use crate::engine::lanes::{Graph, Node, Range};

pub(crate) struct DrawOrder {
    graph: Graph,
    /// By variable.
    pub plans: Vec<VariablePlan>,
    /// The nodes that change with each variable.
    dependents: Vec<Vec<Node>>,
    pub order: Vec<usize>,
}

impl DrawOrder {
    /// Changes `outputs` to the nodes that an [`Assignment`] computes them in.
    pub fn new(mut graph: Graph, system: &System, mut outputs: Vec<&mut Node>) -> Self {
        let (order, mut drawn, mut plans) = (system.order(&mut graph), 0, Vec::new());
        for &variable in &order {
            plans.push((variable, system.variable_plan(&mut graph, variable, drawn)));
            drawn |= 1 << variable;
        }
        plans.sort_by_key(|&(variable, _)| variable);
        let mut plans: Vec<_> = plans.into_iter().map(|(_, variable_plan)| variable_plan).collect();

        let mut roots: Vec<_> = plans.iter_mut().flat_map(VariablePlan::nodes).collect();
        roots.extend(outputs.iter_mut().map(|output| &mut **output));
        let nodes: Vec<_> = roots.iter().map(|root| **root).collect();
        let (graph, copies) = graph.specialise(system.ranges.clone(), &nodes);
        roots.into_iter().zip(&copies).for_each(|(root, &copy)| *root = copy);

        for (variable, variable_plan) in plans.iter_mut().enumerate() {
            let limits = variable_plan.limits.iter().chain(variable_plan.stride.iter().flatten());
            variable_plan.limit_inputs = limits.fold(0, |all, &node| all | graph.fields_of(node));
            variable_plan.inputs = (variable_plan.limit_inputs
                | graph.fields_of(variable_plan.test))
                & !(1 << variable);
        }
        let needed = graph.needed_by(&copies);
        let dependents_of = |variable: usize| {
            let depends = |node: &Node| graph.fields_of(*node) >> variable & 1 != 0;
            graph.nodes().filter(|node| needed[node.index()]).filter(depends).collect()
        };
        Self { dependents: (0..plans.len()).map(dependents_of).collect(), graph, plans, order }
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

/// A value for each variable of a [`DrawOrder`], and what follows from them.
pub(crate) struct Assignment<'c> {
    draw_order: &'c DrawOrder,
    variables: Vec<i128>,
    values: Vec<i128>,
}

impl<'c> Assignment<'c> {
    pub fn new(draw_order: &'c DrawOrder) -> Self {
        let (variables, mut values) = (vec![0; draw_order.plans.len()], Vec::new());
        draw_order.graph.evaluate(&variables, &mut values);
        Self { draw_order, variables, values }
    }

    #[inline]
    pub fn get(&self, variable: usize) -> i128 {
        self.variables[variable]
    }

    #[inline]
    pub fn set(&mut self, variable: usize, value: i128) {
        if std::mem::replace(&mut self.variables[variable], value) != value {
            let DrawOrder { graph, dependents, .. } = self.draw_order;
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
        let VariablePlan { limits, stride, choices, range, .. } = &self.draw_order.plans[variable];
        let [low, high] = limits.map(|limit| self.value(limit));
        let stride = stride.map(|stride| stride.map(|node| self.value(node)));
        Lattice::new(low.max(range.low), high.min(range.high), stride, choices)
    }

    /// Sets `variable` to a value of its lattice, and says whether that passes its test.
    #[inline]
    pub fn try_value(&mut self, variable: usize, value: i128) -> bool {
        self.set(variable, value);
        self.value(self.draw_order.plans[variable].test) != 0
    }
}
