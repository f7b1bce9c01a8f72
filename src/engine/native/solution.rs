//! A native `solve` as a stage of the pipeline.

use std::sync::Arc;

use super::ir::Tier;
use super::machine::{Listener, Machine};
use super::program::{EntryId, Executables};
use super::raw::{Collecting, Instance};
use super::trace::trace_solve;
use crate::emit::Text;
use crate::engine::lanes::{FormulaBuilder, LaneSolution};
use crate::engine::{AnswerSheet, Answerer, MAX_ANSWER_BYTES, Rejection, Solution, WorkerContext};
use crate::lang::Constant;
use crate::schema::Cases;

pub(crate) struct NativeSolution {
    pub executables: Arc<Executables>,
    pub entry: EntryId,
    /// What stands around each `{case}` of `PREFIX`.
    pub prefix: Vec<String>,
}

impl NativeSolution {
    /// The same as a formula, if its loops can be unrolled. That leaves some cases to this one.
    pub fn in_lanes(&self) -> Option<LaneSolution> {
        let Executables { code, schema, budget, .. } = &*self.executables;
        if !schema.is_flat()
            || schema.fields.len() > FormulaBuilder::MAX_FIELDS
            || !code.shares_only_constants()
        {
            return None;
        }
        let top_level = self.executables.top_level(Tier::Narrow).ok()?;
        let instance = Instance::below(top_level, budget.memory, Collecting::WhenDue);
        trace_solve(code, code.entries[self.entry.0 + 1], instance.globals(), schema, &self.prefix)
            .ok()
    }
}

impl Solution for NativeSolution {
    fn answerer<'a>(
        &'a self,
        context: WorkerContext<'a>,
        notes_ends: bool,
    ) -> Box<dyn Answerer + 'a> {
        Box::new(NativeAnswerer {
            solution: self,
            machine: Machine::new(&self.executables).at(context),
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
        let (NativeSolution { entry, prefix, .. }, AnswerSheet { text, ends, is_bounded }) =
            (self.solution, sheet);
        let max_len = if *is_bounded { MAX_ANSWER_BYTES } else { usize::MAX };
        // Most problems have none.
        let prefix =
            if matches!(&prefix[..], [only] if only.is_empty()) { &[] } else { &prefix[..] };
        let mut writer =
            SheetWriter { prefix, cases_before, max_len, ends: self.notes_ends.then_some(ends) };
        self.machine.print(*entry, cases, text, &mut writer)
    }
}

/// Keeps a sheet in order around what the cases print.
struct SheetWriter<'a> {
    prefix: &'a [String],
    cases_before: u64,
    max_len: usize,
    ends: Option<&'a mut Vec<usize>>,
}

impl Listener for SheetWriter<'_> {
    #[inline(always)]
    fn begin(&mut self, row: usize, output: &mut Text) -> Option<usize> {
        let start = Some(output.len()).filter(|&len| len <= self.max_len)?;
        for (index, literal) in self.prefix.iter().enumerate() {
            if index > 0 {
                output.push_integer(i128::from(self.cases_before) + row as i128 + 1);
            }
            output.push(literal.as_bytes());
        }
        Some(start)
    }

    #[inline(always)]
    fn end(&mut self, output: &Text, _: impl FnOnce() -> Constant) {
        if let Some(ends) = &mut self.ends {
            ends.push(output.len());
        }
    }
}
