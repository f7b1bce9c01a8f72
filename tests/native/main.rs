//! The native engine, through the library.
#![cfg(feature = "native")]

mod failures;
mod memory;
mod programs;
#[path = "../inputs/python.rs"]
mod python;
#[path = "../inputs/random.rs"]
mod random;
mod snapshots;
mod state;
mod twin;
