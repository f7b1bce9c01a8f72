//! What turns cases into answers.

pub(crate) mod arithmetic;
mod budget;
pub(crate) mod lanes;
#[cfg(feature = "native")]
pub(crate) mod native;
#[cfg(feature = "native")]
pub(crate) mod regex;
mod solution;

use crate::arch::Cpu;
use crate::error::ErrorKind;
use crate::schema::{Answers, Cases};
pub(crate) use budget::Budget;
pub(crate) use solution::{AnswerSheet, Answerer, MAX_ANSWER_BYTES, Solution};

/// A case that has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub(crate) row: usize,
    pub(crate) field: usize,
    /// Of a list.
    pub(crate) item: Option<usize>,
    pub(crate) message: String,
    /// Where in the problem file the case got to.
    pub(crate) code_offset: usize,
    pub(crate) blame: Blame,
}

/// What a [`Rejection`] says about its case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blame {
    /// It fails an `assert` or raises an exception.
    Case,
    /// Nothing: it went over the [`Budget`].
    Budget,
    /// Nothing: the system would not run the code.
    System,
}

impl Rejection {
    /// The error will give `message` with the line and column of `field` in the chunk's `row`.
    #[cold]
    pub fn new(row: usize, field: usize, message: impl Into<String>) -> Self {
        Self { row, field, item: None, message: message.into(), code_offset: 0, blame: Blame::Case }
    }

    /// For a case whose conditions were being tested. Only its own failure makes it bad data.
    pub(crate) fn kind_as_condition(&self) -> ErrorKind {
        match self.blame {
            Blame::Case => ErrorKind::Data,
            Blame::Budget => ErrorKind::Usage,
            Blame::System => ErrorKind::Io,
        }
    }

    /// For a case that was being answered.
    pub(crate) fn kind_as_answer(&self) -> ErrorKind {
        if self.blame == Blame::System { ErrorKind::Io } else { ErrorKind::Data }
    }
}

/// One thread's use of a [`Program`].
pub(crate) type Evaluator<'a> = Box<dyn FnMut(&Cases, &mut Answers) -> Result<(), Rejection> + 'a>;

/// A kernel of any type, a formula, or the conditions of a problem file.
pub(crate) trait Program: Send + Sync {
    fn evaluator(&self, cpu: Cpu) -> Evaluator<'_>;

    /// What is wrong with all the cases together, once each has passed.
    fn final_complaint(&self) -> Option<String> {
        None
    }
}

/// Looks at cases that are known to be good, and rejects none.
pub(crate) trait Observer: Sync {
    fn for_thread(&self, cpu: Cpu) -> Watcher<'_>;
}

/// One thread's use of an [`Observer`].
pub(crate) type Watcher<'a> = Box<dyn FnMut(&Cases) + 'a>;
