//! What turns cases into answers.

pub(crate) mod lanes;
#[cfg(feature = "cli")]
mod profile;

use crate::arch::Cpu;
use crate::schema::{Answers, Cases};
#[cfg(feature = "cli")]
pub(crate) use profile::Profile;

/// A case that has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub(crate) row: usize,
    pub(crate) field: usize,
    pub(crate) message: String,
}

impl Rejection {
    /// The error will give `message` with the line and column of `field` in the chunk's `row`.
    #[cold]
    pub fn new(row: usize, field: usize, message: impl Into<String>) -> Self {
        Self { row, field, message: message.into() }
    }
}

/// One thread's use of a [`Program`].
pub(crate) type Evaluator<'a> = Box<dyn FnMut(&Cases, &mut Answers) -> Result<(), Rejection> + 'a>;

/// A kernel of any type, or a compiled problem file.
pub(crate) trait Program: Send + Sync {
    fn evaluator(&self, cpu: Cpu) -> Evaluator<'_>;
}

/// Looks at cases that are known to be good, and rejects none.
pub(crate) trait Observer: Sync {
    fn for_thread(&self, cpu: Cpu) -> Watcher<'_>;
}

/// One thread's use of an [`Observer`].
pub(crate) type Watcher<'a> = Box<dyn FnMut(&Cases) + 'a>;
