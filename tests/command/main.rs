//! The tests that start the command. They are one program, since each program takes long to link.
#![cfg(feature = "cli")]

#[path = "../harness/mod.rs"]
mod harness;
#[path = "../inputs/mod.rs"]
mod inputs;
#[path = "../inputs/python.rs"]
mod python;

mod bad_input;
mod case_loops;
mod check;
mod columns;
mod common;
mod export;
mod exported_validators;
mod generate;
mod generate_lists;
mod judging;
mod listing;
#[cfg(unix)]
mod manual;
mod odd_files;
#[cfg(unix)]
mod output;
mod portable;
mod problem_files;
#[cfg(unix)]
mod reference;
mod released;
mod run;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(unix)]
mod search;
#[cfg(target_os = "linux")]
mod streams;
#[cfg(unix)]
mod stress;
#[cfg(unix)]
mod stress_lists;
mod suite;
#[cfg(unix)]
mod test_command;
mod validate;
