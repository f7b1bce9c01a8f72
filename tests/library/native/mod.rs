//! The native engine, through the library.

mod failures;
mod memory;
mod programs;
mod snapshots;
mod state;
mod twin;
