//! Changes to code that keep what it does, and what can be known of its values.

mod fuse;
mod liveness;
mod ranges;
mod simplify;
#[cfg(test)]
mod tests;

use super::ir::Routine;
pub(super) use liveness::{live_across, live_values};
pub(super) use ranges::{Interval, ranges};

pub(super) fn optimise(routine: &mut Routine) {
    simplify::simplify(routine);
    fuse::fuse_modulo(routine);
    simplify::compact(routine);
}
