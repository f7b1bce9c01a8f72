//! Which bounds and branches the cases of some inputs reach.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::arch::Cpu;
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::Branch;
use crate::engine::lanes::{Node, Operation};
use crate::engine::lanes::{PlanRunner, Plans};
use crate::engine::{Observer, Watcher};
use crate::generate::formula::FormulaSurvey;
use crate::schema::Column;

pub(crate) struct FormulaCoverage {
    /// What each goal is, and whether a case was seen to reach it.
    goals: Vec<(String, AtomicBool)>,
    plans: Plans,
}

impl FormulaCoverage {
    pub fn new(FormulaSurvey { formula, ranges }: &FormulaSurvey) -> Self {
        let (mut graph, mut goals) = (formula.graph.clone(), Vec::new());
        for (index, (field, range)) in formula.schema.fields.iter().zip(ranges).enumerate() {
            for (end, bound) in [("lower", range.low), ("upper", range.high)] {
                let (value, constant) = (graph.add(Operation::Field(index)), graph.constant(bound));
                goals.push((
                    format!("the {end} bound {} = {bound}", field.name),
                    graph.binary(Binary::Equal, value, constant),
                ));
            }
        }
        // A helper's branch counts as reached in any of its calls.
        let mut branches = BTreeMap::new();
        for &Branch { span, reach, condition } in &formula.branches {
            for (outcome, side) in [(true, condition), (false, graph.not(condition))] {
                let (node, any) = (
                    graph.and(reach, side),
                    branches.entry((span, outcome)).or_insert(Node::FALSE),
                );
                *any = graph.or(*any, node);
            }
        }
        let goal = |((span, outcome), node)| (formula.source.branch(span, outcome), node);
        goals.extend(branches.into_iter().map(goal));
        let nodes: Vec<_> = goals.iter().map(|&(_, node)| node).collect();
        let plans = Plans::new(&graph, &formula.field_ranges(), &nodes, &[]);
        Self { goals: goals.into_iter().map(|(goal, _)| (goal, false.into())).collect(), plans }
    }

    pub fn missed(&self) -> Vec<String> {
        let missed = self.goals.iter().filter(|(_, is_reached)| !is_reached.load(Relaxed));
        missed.map(|(goal, _)| goal.clone()).collect()
    }
}

impl Observer for FormulaCoverage {
    fn for_thread(&self, cpu: Cpu) -> Watcher<'_> {
        let (mut machine, mut reached) =
            (PlanRunner::new(&self.plans, cpu), vec![Column::new(); self.goals.len()]);
        Box::new(move |cases| {
            machine.run(cases, &mut reached);
            for ((_, is_reached), reached) in self.goals.iter().zip(&reached) {
                if !is_reached.load(Relaxed) && (0..cases.rows()).any(|row| reached.get(row) != 0) {
                    is_reached.store(true, Relaxed);
                }
            }
        })
    }
}
