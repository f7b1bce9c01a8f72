//! The native conditions on a test, as a stage of the pipeline.

use std::sync::{Arc, Mutex, PoisonError};

use super::{EntryId, Executables, Machine};
use crate::arch::Cpu;
use crate::engine::{Evaluator, Program, Rejection};
use crate::lang::Constant;
use crate::schema::Cases;

pub(crate) struct NativeConditions {
    pub executables: Arc<Executables>,
    /// What lanes test. It comes first.
    pub in_lanes: Option<Box<dyn Program>>,
    pub asserts: Vec<EntryId>,
    /// Amounts with their texts, and the most that each may add up to.
    pub totals: Vec<(EntryId, String, i128)>,
    /// What they add up to so far.
    pub sums: Mutex<Vec<i128>>,
}

impl NativeConditions {
    /// Tests one condition after the other, each on the cases before the first that has failed.
    fn test(
        &self,
        machine: &mut Machine,
        cases: &Cases,
        mut outcome: Result<(), Rejection>,
        sums: &mut [i128],
    ) -> Result<(), Rejection> {
        let good = |outcome: &Result<(), Rejection>| {
            0..outcome.as_ref().map_or_else(|bad| bad.row, |()| cases.rows())
        };
        for &entry in &self.asserts {
            outcome =
                machine.evaluate_each(entry, cases, good(&outcome), &mut (), drop).and(outcome);
        }
        for (sum, &(entry, ..)) in sums.iter_mut().zip(&self.totals) {
            let add = |amount| {
                if let Constant::Integer(amount) = amount {
                    *sum = sum.saturating_add(amount);
                }
            };
            outcome =
                machine.evaluate_each(entry, cases, good(&outcome), &mut (), add).and(outcome);
        }
        outcome
    }
}

impl Program for NativeConditions {
    fn evaluator(&self, cpu: Cpu) -> Evaluator<'_> {
        let mut in_lanes = self.in_lanes.as_ref().map(|program| program.evaluator(cpu));
        let (mut machine, mut sums) = (Machine::new(&self.executables), vec![0; self.totals.len()]);
        Box::new(move |cases, answers| {
            let outcome = in_lanes.as_mut().map_or(Ok(()), |evaluate| evaluate(cases, answers));
            let outcome = self.test(&mut machine, cases, outcome, &mut sums);
            let mut shared = self.sums.lock().unwrap_or_else(PoisonError::into_inner);
            shared.resize(sums.len(), 0);
            for (shared, own) in shared.iter_mut().zip(&mut sums) {
                *shared = shared.saturating_add(std::mem::take(own));
            }
            outcome
        })
    }

    fn final_complaint(&self) -> Option<String> {
        let sums = self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        let (sum, (_, text, most)) =
            sums.iter().zip(&self.totals).find(|(sum, (.., most))| *sum > most)?;
        Some(format!("`{text}` adds up to {sum} over the cases, but MAX_TOTAL allows {most}"))
    }
}
