//! The native conditions on a test, as a stage of the pipeline.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use super::{EntryId, Executables, Machine};
use crate::arch::Cpu;
use crate::engine::{Evaluator, Program, Rejection};
use crate::lang::Constant;
use crate::schema::Cases;

pub(crate) struct NativeConditions<'a> {
    pub executables: &'a Executables,
    /// What lanes test. It comes first.
    pub in_lanes: Option<Box<dyn Program + 'a>>,
    pub asserts: &'a [EntryId],
    /// A condition with its text and its name.
    pub group: Option<&'a (EntryId, String, String)>,
    /// Amounts with their texts, and the most that each may add up to.
    pub totals: &'a [(EntryId, String, i128)],
    /// What they add up to so far.
    pub sums: Mutex<Vec<i128>>,
}

impl NativeConditions<'_> {
    fn test(
        &self,
        machine: &mut Machine,
        cases: &Cases,
        row: usize,
        sums: &mut [i128],
    ) -> Result<(), Rejection> {
        for &entry in self.asserts {
            machine.evaluate(entry, cases, row, &mut ())?;
        }
        if let Some((entry, text, name)) = self.group
            && let Constant::Bool(false) = machine.evaluate(*entry, cases, row, &mut ())?
        {
            let about = self.executables.describe_case(cases, row);
            return Err(Rejection::new(
                row,
                0,
                format!("this case is not in the group `{name}`: `{text}` fails{about}"),
            ));
        }
        for (sum, &(entry, ..)) in sums.iter_mut().zip(self.totals) {
            if let Constant::Integer(amount) = machine.evaluate(entry, cases, row, &mut ())? {
                *sum = sum.saturating_add(amount);
            }
        }
        Ok(())
    }
}

impl Program for NativeConditions<'_> {
    fn evaluator(&self, cpu: Cpu) -> Evaluator<'_> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let mut in_lanes = self.in_lanes.as_ref().map(|program| program.evaluator(cpu));
        let (mut machine, mut sums) =
            (Machine::new(self.executables, &NEVER), vec![0; self.totals.len()]);
        Box::new(move |cases, answers| {
            let outcome = in_lanes.as_mut().map_or(Ok(()), |evaluate| evaluate(cases, answers));
            let rows = outcome.as_ref().map_or_else(|rejection| rejection.row, |()| cases.rows());
            (0..rows).try_for_each(|row| self.test(&mut machine, cases, row, &mut sums))?;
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
            sums.iter().zip(self.totals).find(|(sum, (.., most))| *sum > most)?;
        Some(format!("`{text}` adds up to {sum} over the cases, but MAX_TOTAL allows {most}"))
    }
}
