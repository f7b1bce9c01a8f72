//! Arguments that several commands share.

use std::ffi::OsString;
use std::num::NonZero;

use clap::Args;

use crate::arch::Backend;
use crate::error::Result;
use crate::problem::Problem;
use crate::solver::Solver;

#[derive(Args)]
pub(super) struct ProblemArgument {
    /// A built-in problem (see `casemill list`), or a file: anything that ends in .py or has a /
    problem: OsString,
}

impl ProblemArgument {
    pub fn load(&self) -> Result<Problem> {
        let name = self.problem.to_string_lossy();
        if name.ends_with(".py") || name.contains(std::path::is_separator) {
            return Problem::from_path(&self.problem);
        }
        Problem::builtin(&name)
    }
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Speed (results are the same for every choice)")]
pub(super) struct Speed {
    /// Use at most N threads [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<usize>>,
    /// The instructions to use
    #[arg(long, value_enum, default_value_t)]
    pub backend: Backend,
    /// Read files instead of mapping them into memory
    #[arg(long)]
    pub no_mmap: bool,
}

impl Speed {
    pub fn solver(self, problem: &Problem) -> Result<Solver<'_>> {
        crate::arch::Cpu::select(self.backend)?;
        Ok(Solver::new(problem).threads(self.threads.map_or(0, NonZero::get)).backend(self.backend))
    }
}
