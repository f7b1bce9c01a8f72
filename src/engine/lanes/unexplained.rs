//! A formula that says only that it has no answer to a case, and leaves the reason to the native
//! engine.

use super::graph::{Graph, Node};
use super::plan::{PlanRunner, Plans};
use super::widen::field_ranges;
use crate::engine::{Blame, Evaluator, Program, Rejection, WorkerContext};
use crate::schema::{Cases, Schema};

pub(super) struct UnexplainedFormula {
    graph: Graph,
    /// What is true of a case that has an answer.
    conditions: Vec<Node>,
    plans: Plans,
}

impl UnexplainedFormula {
    pub fn new(graph: &Graph, schema: &Schema, columns: &[Node], conditions: &[Node]) -> Self {
        let plans = Plans::new(graph, &field_ranges(schema), columns, conditions);
        let (graph, conditions) = graph.specialise(field_ranges(schema), conditions);
        Self { graph, conditions, plans }
    }

    #[cold]
    fn first_rejection(&self, cases: &Cases) -> Rejection {
        let mut values = Vec::new();
        let fails = |&row: &usize| {
            self.graph.evaluate(&cases.case(row), &mut values);
            self.conditions.iter().any(|condition| values[condition.index()] == 0)
        };
        let row = (0..cases.rows()).find(fails).unwrap_or(0);
        Rejection { blame: Blame::Lanes, ..Rejection::new(row, 0, "lanes cannot answer this case") }
    }
}

impl Program for UnexplainedFormula {
    fn evaluator<'a>(&'a self, WorkerContext { cpu, .. }: WorkerContext<'a>) -> Evaluator<'a> {
        let mut machine = PlanRunner::new(&self.plans, cpu);
        Box::new(move |cases, answers| match machine.run(cases, &mut answers.columns) {
            true => Ok(()),
            false => Err(self.first_rejection(cases)),
        })
    }
}
