//! Answers huge files of programming-contest test cases about as fast as memory delivers them.
//!
//! Pick a [`Problem`], wrap the bytes in an [`Input`], and let a [`Solver`] write the answers:
//!
//! ```
//! use casemill::{Input, Problem, Solver};
//!
//! let knight = Problem::builtin("knight")?;
//! let mut answers = Vec::new();
//! let summary = Solver::new(&knight).solve(Input::slice(b"2\n1 1 4 5\n1 1 3 3\n"), &mut answers)?;
//! assert_eq!(answers, b"Monke\nPotato\n");
//! assert_eq!(summary.cases(), 2);
//! # Ok::<(), casemill::Error>(())
//! ```
//!
//! Every byte is checked, and the output and the first [`Error`] are the same for every backend,
//! thread count and kind of input. For a problem of your own, load a small Python function with
//! [`Problem::from_source`] or implement [`Kernel`]. For the integers alone, use a [`Reader`].
//!
//! Both features are on by default: `cli` builds the command, and `native` loads problem files with
//! loops, lists or text.

// Only the command uses all of the crate, so that is the build in which dead code is looked for.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod arch;
mod bench;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod emit;
mod engine;
mod error;
#[cfg(feature = "cli")]
mod generate;
mod input;
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "cli")]
mod judge;
mod lang;
mod lines;
mod os;
mod output;
mod padding;
mod parse;
mod pipeline;
mod problem;
#[cfg(test)]
#[path = "../tests/inputs/random.rs"]
mod random;
mod reader;
mod schema;
#[cfg(feature = "cli")]
mod script;
mod solver;
mod wording;

pub use arch::Backend;
pub use engine::Rejection;
pub use engine::lanes::Kernel;
pub use error::{Error, ErrorKind};
pub use input::Input;
pub use problem::Problem;
pub use reader::{Reader, Rows};
pub use schema::{Answers, Cases, Framing, Lane};
pub use solver::{Solver, Summary};
