//! Unix, with a few extras on Linux.

mod family;
mod files;
mod kill;
mod probe;
mod signals;

pub(crate) use family::Family;
pub(crate) use files::{
    FileId, close, copy_owner, readable_soon, standard_input, standard_output, widen_pipe,
};
pub(crate) use probe::maps_cheaply;
pub(crate) use signals::{Leftover, handle_signals, with_leftovers};
