//! A stage that makes something other than text of the cases.

use crate::arch::Cpu;
use crate::schema::Cases;

pub(crate) trait Collector: Sync {
    /// There is one for each block that can be under way.
    fn share(&self, cpu: Cpu) -> Box<dyn Share + '_>;
}

/// What a [`Collector`] has of one block.
pub(crate) trait Share: Send {
    fn clear(&mut self);

    /// Takes the block's next good cases, on any thread.
    fn add(&mut self, cases: &Cases);

    /// Hands them on, in the block's turn.
    fn commit(&mut self);
}
