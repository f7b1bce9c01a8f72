//! The native engine, through the library.
#![cfg(feature = "native")]

mod programs;
#[path = "../inputs/python.rs"]
mod python;
mod random;
#[path = "../inputs/random.rs"]
mod rng;
