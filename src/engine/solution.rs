//! What the pipeline asks of either engine: the text of the answers to a chunk.

use super::{Program, Rejection, WorkerContext};
use crate::emit::{Template, Text};
use crate::schema::Cases;

/// Answers are handed on before they outgrow this, but for the last.
pub(crate) const MAX_ANSWER_BYTES: usize = 2 << 20;

pub(crate) trait Solution: Send + Sync {
    /// With `notes_ends` it fills [`AnswerSheet::ends`].
    fn answerer<'a>(
        &'a self,
        context: WorkerContext<'a>,
        notes_ends: bool,
    ) -> Box<dyn Answerer + 'a>;

    /// Whether an answer shows the number of its case.
    fn numbers_cases(&self) -> bool;

    /// The most bytes that an answer in lanes takes. Without such a bound, there is none on its
    /// time either.
    fn longest_answer(&self) -> Option<usize>;

    /// In lanes: what fills the columns of answers, and what prints them.
    fn as_lanes(&self) -> Option<(&dyn Program, &Template)> {
        None
    }
}

/// One thread's use of a [`Solution`].
pub(crate) trait Answerer {
    /// Answers `cases`, which follow `cases_before` others, up to the first bad one or until the
    /// sheet is full. Returns how many that were.
    fn answer(
        &mut self,
        cases: &Cases,
        cases_before: u64,
        sheet: &mut AnswerSheet,
    ) -> Result<usize, Rejection>;
}

#[derive(Default)]
pub(crate) struct AnswerSheet {
    pub text: Text,
    /// Where each answer ends.
    pub ends: Vec<usize>,
    /// Whether it is full once it holds [`MAX_ANSWER_BYTES`].
    pub is_bounded: bool,
}

impl AnswerSheet {
    pub fn is_full(&self) -> bool {
        self.is_bounded && self.text.len() > MAX_ANSWER_BYTES
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }
}
