//! Unix, with a few extras on Linux.

mod files;
mod kill;
mod probe;
mod process_group;
mod signals;

pub(crate) use files::{
    FileId, close, copy_owner, readable_soon, standard_input, standard_output, widen_pipe,
};
pub(crate) use probe::maps_cheaply;
pub(crate) use process_group::ProcessGroup;
pub(crate) use signals::{Leftover, handle_signals, with_leftovers};
