//! What turns cases into answers.

pub(crate) mod arithmetic;
mod budget;
#[cfg(feature = "native")]
mod fallback;
pub(crate) mod lanes;
#[cfg(feature = "native")]
pub(crate) mod native;
#[cfg(feature = "native")]
pub(crate) mod regex;
mod solution;

use std::sync::atomic::AtomicBool;

use crate::arch::Cpu;
use crate::error::ErrorKind;
use crate::schema::{Answers, Cases};
pub(crate) use budget::Budget;
#[cfg(feature = "native")]
pub(crate) use fallback::WithFallback;
pub(crate) use solution::{AnswerSheet, Answerer, MAX_ANSWER_BYTES, Solution};

/// A case that has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub(crate) row: usize,
    pub(crate) field: usize,
    /// Of a list.
    pub(crate) item: Option<usize>,
    /// The integer that an `assert` has compared that item with.
    pub(crate) counterpart: Option<i64>,
    pub(crate) message: String,
    /// Where in the problem file the case got to.
    pub(crate) code_offset: usize,
    pub(crate) blame: Blame,
    /// Whether Python would raise something other than a failed `assert`.
    pub(crate) is_exception: bool,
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
    /// Nothing, unless there is no other engine: it needs a float or more than 128 bits.
    Lanes,
    /// Nothing: it leaves something for later cases, so it and they have to run in order on one
    /// thread.
    Order,
}

impl Rejection {
    /// The error will give `message` with the line and column of `field` in the chunk's `row`.
    #[cold]
    pub fn new(row: usize, field: usize, message: impl Into<String>) -> Self {
        Self {
            row,
            field,
            item: None,
            counterpart: None,
            message: message.into(),
            code_offset: 0,
            blame: Blame::Case,
            is_exception: false,
        }
    }

    /// For a case whose conditions were being tested. Only its own failure makes it bad data.
    pub(crate) fn kind_as_condition(&self) -> ErrorKind {
        match self.blame {
            Blame::Case | Blame::Lanes => ErrorKind::Data,
            Blame::Budget | Blame::Order => ErrorKind::Usage,
            Blame::System => ErrorKind::Io,
        }
    }

    /// For a case that was being answered.
    pub(crate) fn kind_as_answer(&self) -> ErrorKind {
        if self.blame == Blame::System { ErrorKind::Io } else { ErrorKind::Data }
    }
}

/// What an engine is told of the thread that it is to work on.
#[derive(Clone, Copy)]
pub(crate) struct WorkerContext<'a> {
    pub cpu: Cpu,
    /// A case may be given up once this is set.
    pub cancelled: &'a AtomicBool,
    /// Whether other threads get cases of the same input, so that no case may leave anything
    /// behind.
    pub is_one_of_many: bool,
}

impl WorkerContext<'_> {
    /// For one that gets all cases in their order.
    pub fn alone(cpu: Cpu) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { cpu, cancelled: &NEVER, is_one_of_many: false }
    }
}

/// One thread's use of a [`Program`].
pub(crate) type Evaluator<'a> = Box<dyn FnMut(&Cases, &mut Answers) -> Result<(), Rejection> + 'a>;

/// A kernel of any type, a formula, or the conditions of a problem file.
pub(crate) trait Program: Send + Sync {
    fn evaluator<'a>(&'a self, context: WorkerContext<'a>) -> Evaluator<'a>;

    /// For conditions: the texts of the amounts that they give each case, with the most that an
    /// input's cases may add up to.
    fn totals(&self) -> &[(String, i128)] {
        &[]
    }
}

/// Looks at cases that are known to be good, and rejects none.
pub(crate) trait Observer: Sync {
    fn for_thread(&self, cpu: Cpu) -> Watcher<'_>;
}

/// One thread's use of an [`Observer`].
pub(crate) type Watcher<'a> = Box<dyn FnMut(&Cases) + 'a>;
