//! Arguments that several commands share.

use std::ffi::{OsStr, OsString};
use std::num::NonZero;

use clap::Args;

use crate::arch::{Backend, Cpu};
use crate::error::Result;
use crate::output::Protected;
use crate::pipeline::Tuning;
use crate::problem::Problem;
use crate::solver::Solver;

#[derive(Args)]
pub(super) struct ProblemArgument {
    /// A built-in problem (see `casemill list`), or a file: anything that ends in .py or has a /
    problem: OsString,
}

impl ProblemArgument {
    pub fn load(&self) -> Result<Problem> {
        load_problem(&self.problem)
    }

    pub fn protected(&self) -> Protected {
        protected_problem(&self.problem)
    }
}

/// The problem's file, which no output may replace.
pub(super) fn protected_problem(problem: &OsStr) -> Protected {
    Protected::default().and(is_path(problem).then_some(problem))
}

fn is_path(problem: &OsStr) -> bool {
    let name = problem.to_string_lossy();
    name.ends_with(".py") || name.contains(std::path::is_separator)
}

pub(super) fn load_problem(problem: &OsStr) -> Result<Problem> {
    if is_path(problem) {
        Problem::from_path(problem)
    } else {
        Problem::builtin(&problem.to_string_lossy())
    }
}

/// Reads `1000000`, `1_000_000` or `1e6`.
pub(super) fn whole_number<T: TryFrom<u128>>(text: &str) -> Result<T, &'static str> {
    let text = text.replace('_', "");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (Ok(digits), Ok(exponent)) = (digits.parse::<u128>(), exponent.parse()) else {
        return Err("expected a whole number such as 1000000 or 1e6");
    };
    let value = 10u128.checked_pow(exponent).and_then(|power| power.checked_mul(digits));
    value.and_then(|value| value.try_into().ok()).ok_or("this is too large")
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
    pub fn tuning(self) -> Tuning {
        Tuning {
            threads: self.threads.map_or(0, NonZero::get),
            backend: self.backend,
            ..Tuning::default()
        }
    }

    pub fn solver(self, problem: &Problem) -> Result<Solver<'_>> {
        Cpu::select(self.backend)?;
        Ok(Solver::new(problem).threads(self.tuning().threads).backend(self.backend))
    }
}
