//! Lanes, and the native engine for each chunk that they cannot do.

use std::sync::{Arc, LazyLock};

use super::{AnswerSheet, Answerer, Blame, Evaluator, Program, Rejection, Solution, WorkerContext};
use crate::emit::Template;
use crate::schema::Cases;

type Compile<T> = Box<dyn FnOnce() -> Option<Arc<T>> + Send>;

pub(crate) struct WithFallback<T: ?Sized> {
    lanes: Arc<T>,
    /// Few inputs need it. It is `None` if it refuses the file, and then lanes have the last word.
    native: LazyLock<Option<Arc<T>>, Compile<T>>,
}

impl<T: ?Sized> WithFallback<T> {
    pub fn new(lanes: Arc<T>, compile: impl FnOnce() -> Option<Arc<T>> + Send + 'static) -> Self {
        Self { lanes, native: LazyLock::new(Box::new(compile)) }
    }

    /// The engine to try after that `outcome` in lanes, if any.
    fn after<R>(&self, outcome: &Result<R, Rejection>) -> Option<&T> {
        let is_needed = outcome.as_ref().is_err_and(|rejection| rejection.blame == Blame::Lanes);
        is_needed.then(|| self.native.as_deref()).flatten()
    }
}

impl Program for WithFallback<dyn Program> {
    fn evaluator<'a>(&'a self, context: WorkerContext<'a>) -> Evaluator<'a> {
        let (mut in_lanes, mut natively) = (self.lanes.evaluator(context), None);
        Box::new(move |cases, answers| {
            let outcome = in_lanes(cases, answers);
            let Some(native) = self.after(&outcome) else { return outcome };
            natively.get_or_insert_with(|| native.evaluator(context))(cases, answers)
        })
    }
}

impl Solution for WithFallback<dyn Solution> {
    fn answerer<'a>(
        &'a self,
        context: WorkerContext<'a>,
        notes_ends: bool,
    ) -> Box<dyn Answerer + 'a> {
        let in_lanes = self.lanes.answerer(context, notes_ends);
        Box::new(Answerers { solution: self, context, notes_ends, in_lanes, natively: None })
    }

    fn numbers_cases(&self) -> bool {
        self.lanes.numbers_cases()
    }

    fn longest_answer(&self) -> Option<usize> {
        self.lanes.longest_answer()
    }

    fn as_lanes(&self) -> Option<(&dyn Program, &Template)> {
        self.lanes.as_lanes()
    }
}

struct Answerers<'a> {
    solution: &'a WithFallback<dyn Solution>,
    context: WorkerContext<'a>,
    notes_ends: bool,
    in_lanes: Box<dyn Answerer + 'a>,
    natively: Option<Box<dyn Answerer + 'a>>,
}

impl Answerer for Answerers<'_> {
    fn answer(
        &mut self,
        cases: &Cases,
        cases_before: u64,
        sheet: &mut AnswerSheet,
    ) -> Result<usize, Rejection> {
        let (text_len, ends_len) = (sheet.text.len(), sheet.ends.len());
        let outcome = self.in_lanes.answer(cases, cases_before, sheet);
        let Some(native) = self.solution.after(&outcome) else { return outcome };
        sheet.text.truncate(text_len);
        sheet.ends.truncate(ends_len);
        let make = || native.answerer(self.context, self.notes_ends);
        self.natively.get_or_insert_with(make).answer(cases, cases_before, sheet)
    }
}
