//! A native `solve` as a stage of the pipeline.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{EntryId, Executables, Machine};
use crate::arch::Cpu;
use crate::engine::{AnswerSheet, Answerer, MAX_ANSWER_BYTES, Rejection, Solution};
use crate::schema::Cases;

pub(crate) struct NativeSolution {
    pub executables: Arc<Executables>,
    pub entry: EntryId,
    /// What stands around each `{case}` of `PREFIX`.
    pub prefix: Vec<String>,
}

impl Solution for NativeSolution {
    fn answerer<'a>(
        &'a self,
        _: Cpu,
        cancelled: &'a AtomicBool,
        notes_ends: bool,
    ) -> Box<dyn Answerer + 'a> {
        Box::new(NativeAnswerer {
            solution: self,
            machine: Machine::new(&self.executables, cancelled),
            notes_ends,
        })
    }

    fn numbers_cases(&self) -> bool {
        self.prefix.len() > 1
    }

    fn longest_answer(&self) -> Option<usize> {
        None
    }
}

struct NativeAnswerer<'a> {
    solution: &'a NativeSolution,
    machine: Machine<'a>,
    notes_ends: bool,
}

impl Answerer for NativeAnswerer<'_> {
    fn answer(
        &mut self,
        cases: &Cases,
        cases_before: u64,
        sheet: &mut AnswerSheet,
    ) -> Result<usize, Rejection> {
        let NativeSolution { entry, prefix, .. } = self.solution;
        for row in 0..cases.rows() {
            let start = sheet.text.as_bytes().len();
            if start > MAX_ANSWER_BYTES && sheet.is_bounded {
                return Ok(row);
            }
            for (index, literal) in prefix.iter().enumerate() {
                if index > 0 {
                    sheet.text.push_integer(i128::from(cases_before) + row as i128 + 1);
                }
                sheet.text.push(literal.as_bytes());
            }
            self.machine
                .print(*entry, cases, row, &mut sheet.text)
                .inspect_err(|_| sheet.text.truncate(start))?;
            sheet.ends.extend(self.notes_ends.then_some(sheet.text.as_bytes().len()));
        }
        Ok(cases.rows())
    }
}
