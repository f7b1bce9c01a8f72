//! Which bounds and branches the cases of some inputs reach.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::Domain;
use crate::arch::Cpu;
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::check::Branch;
use crate::engine::lanes::graph::{Node, Operation};
use crate::engine::lanes::plan::{Machine, Plans};
use crate::engine::{Observer, Watcher};
use crate::schema::Column;

pub(crate) struct Coverage {
    /// What each goal is, and the first case that was seen to reach it.
    goals: Vec<(String, OnceLock<Vec<i128>>)>,
    plans: Plans,
}

impl Coverage {
    pub fn new(Domain { formula, graph, ranges, .. }: &Domain) -> Self {
        let (mut graph, mut goals) = (graph.clone(), Vec::new());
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
        for &Branch { span, held, failed } in &formula.branches {
            for (outcome, node) in [("true", held), ("false", failed)] {
                let any = branches.entry((span, outcome)).or_insert(Node::FALSE);
                *any = graph.or(*any, node);
            }
        }
        goals.extend(branches.into_iter().map(|((span, outcome), node)| {
            (
                format!(
                    "the branch where `{}` is {outcome} ({})",
                    formula.source.code(span),
                    formula.source.place(span)
                ),
                node,
            )
        }));
        let nodes: Vec<_> = goals.iter().map(|&(_, node)| node).collect();
        let plans = Plans::new(&graph, &formula.field_ranges(), &nodes, &[]);
        Self { goals: goals.into_iter().map(|(goal, _)| (goal, OnceLock::new())).collect(), plans }
    }

    pub fn missed(&self) -> Vec<String> {
        self.goals
            .iter()
            .filter(|(_, witness)| witness.get().is_none())
            .map(|(goal, _)| goal.clone())
            .collect()
    }

    /// Distinct cases that reach all that was reached.
    pub fn witnesses(self) -> Vec<Vec<i128>> {
        let mut witnesses: Vec<_> =
            self.goals.into_iter().filter_map(|(_, witness)| witness.into_inner()).collect();
        witnesses.sort();
        witnesses.dedup();
        witnesses
    }
}

impl Observer for Coverage {
    fn for_thread(&self, cpu: Cpu) -> Watcher<'_> {
        let (mut machine, mut reached) =
            (Machine::new(&self.plans, cpu), vec![Column::new(); self.goals.len()]);
        Box::new(move |cases| {
            machine.run(cases, &mut reached);
            for ((_, witness), reached) in
                self.goals.iter().zip(&reached).filter(|((_, witness), _)| witness.get().is_none())
            {
                if let Some(row) = (0..cases.rows()).find(|&row| reached.get(row) != 0) {
                    witness.get_or_init(|| cases.case(row));
                }
            }
        })
    }
}
