//! The native conditions on a test, as a stage of the pipeline.

use std::sync::Arc;

use super::machine::Machine;
use super::program::{EntryId, Executables};
use crate::engine::{Evaluator, Program, Rejection, WorkerContext};
use crate::lang::Constant;
use crate::schema::{Answers, Cases};

pub(crate) struct NativeConditions {
    pub executables: Arc<Executables>,
    /// What lanes test. It comes first.
    pub in_lanes: Option<Box<dyn Program>>,
    pub asserts: Vec<EntryId>,
    /// One for each of the totals.
    pub amounts: Vec<EntryId>,
    pub totals: Vec<(String, i128)>,
}

impl NativeConditions {
    /// Tests one condition after the other, each on the cases before the first that has failed.
    fn test(
        &self,
        machine: &mut Machine,
        cases: &Cases,
        mut outcome: Result<(), Rejection>,
        answers: &mut Answers,
    ) -> Result<(), Rejection> {
        let good = |outcome: &Result<(), Rejection>| {
            0..outcome.as_ref().map_or_else(|bad| bad.row, |()| cases.rows())
        };
        for &entry in &self.asserts {
            outcome =
                machine.evaluate_each(entry, cases, good(&outcome), &mut (), drop).and(outcome);
        }
        answers.amounts.resize(self.amounts.len(), Vec::new());
        for (amounts, &entry) in answers.amounts.iter_mut().zip(&self.amounts) {
            amounts.clear();
            let note = |amount: Constant| amounts.push(amount.nearest_integer());
            outcome =
                machine.evaluate_each(entry, cases, good(&outcome), &mut (), note).and(outcome);
        }
        outcome
    }
}

impl Program for NativeConditions {
    fn evaluator<'a>(&'a self, context: WorkerContext<'a>) -> Evaluator<'a> {
        let mut in_lanes = self.in_lanes.as_ref().map(|program| program.evaluator(context));
        let mut machine = Machine::new(&self.executables).at(context);
        Box::new(move |cases, answers| {
            let outcome = in_lanes.as_mut().map_or(Ok(()), |evaluate| evaluate(cases, answers));
            self.test(&mut machine, cases, outcome, answers)
        })
    }

    fn totals(&self) -> &[(String, i128)] {
        &self.totals
    }
}
