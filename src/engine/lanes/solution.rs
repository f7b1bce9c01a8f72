//! Columns of answers and their template, as a stage of the pipeline.

use std::sync::Arc;

use crate::emit::{Emitter, Template};
use crate::engine::{
    AnswerSheet, Answerer, Evaluator, Program, Rejection, Solution, WorkerContext,
};
use crate::schema::{Answers, Cases};

pub(crate) struct LaneSolution {
    /// Fills the columns that the template reads.
    pub program: Arc<dyn Program>,
    pub template: Template,
}

impl Solution for LaneSolution {
    fn answerer<'a>(
        &'a self,
        context: WorkerContext<'a>,
        notes_ends: bool,
    ) -> Box<dyn Answerer + 'a> {
        let emitter = Emitter::new(&self.template, context.cpu);
        Box::new(LaneAnswerer {
            evaluate: self.program.evaluator(context),
            answers: Answers::new(self.template.columns()),
            emitter: if notes_ends { emitter.keeping_rows_apart() } else { emitter },
            notes_ends,
        })
    }

    fn numbers_cases(&self) -> bool {
        self.template.numbers_cases()
    }

    fn longest_answer(&self) -> Option<usize> {
        Some(self.template.longest())
    }

    fn as_lanes(&self) -> Option<(&dyn Program, &Template)> {
        Some((&*self.program, &self.template))
    }
}

struct LaneAnswerer<'a> {
    evaluate: Evaluator<'a>,
    answers: Answers,
    emitter: Emitter,
    notes_ends: bool,
}

impl Answerer for LaneAnswerer<'_> {
    fn answer(
        &mut self,
        cases: &Cases,
        cases_before: u64,
        sheet: &mut AnswerSheet,
    ) -> Result<usize, Rejection> {
        // A user's kernel may name a row or field that does not exist.
        let outcome = (self.evaluate)(cases, &mut self.answers).map_err(|rejection| Rejection {
            row: rejection.row.min(cases.rows() - 1),
            field: rejection.field.min(cases.columns.len() - 1),
            ..rejection
        });
        let good = outcome.as_ref().map_or_else(|rejection| rejection.row, |()| cases.rows());
        let start = sheet.text.as_bytes().len();
        self.emitter.emit(&self.answers.columns, good, cases_before, &mut sheet.text);
        if self.notes_ends {
            self.emitter.row_ends(good, start, &mut sheet.ends);
        }
        outcome.map(|()| good)
    }
}
