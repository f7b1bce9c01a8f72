//! The stages one by one, for the benchmarks, tests and fuzzers. Not part of the interface.

pub use crate::bench::stages::{Stage, read, time, write};
use crate::engine::Budget;
use crate::error::Result;
use crate::lang::Source;
use crate::problem::Problem;
use crate::solver::Solver;

/// Cuts the input into blocks of about `block_len` bytes.
pub fn with_block_len(mut solver: Solver<'_>, block_len: usize) -> Solver<'_> {
    solver.tuning.block_len = block_len;
    solver
}

/// Reads everything with the plain parser, which defines the syntax.
pub fn with_plain_parser(mut solver: Solver<'_>) -> Solver<'_> {
    solver.tuning.plain_parser = true;
    solver
}

/// As [`Problem::from_source`], with other limits on the steps and the bytes of a case.
pub fn load_with_budget(name: &str, source: &str, steps: u64, memory: usize) -> Result<Problem> {
    Problem::load(Source::new(name, source)?, Budget { steps, memory, ..Budget::default() })
}

/// The same, but memory is reclaimed at every chance, and overwritten.
pub fn load_collecting(name: &str, source: &str, steps: u64, memory: usize) -> Result<Problem> {
    let budget = Budget { steps, memory, collects_always: true, ..Budget::default() };
    Problem::load(Source::new(name, source)?, budget)
}

/// The typed code of the functions that the native engine runs, as text.
#[cfg(feature = "native")]
pub fn listing(problem: &Problem) -> Result<String> {
    let natives = problem.file()?.natives.as_ref();
    Ok(natives.map_or(String::new(), |natives| natives.executables.listing()))
}

/// Refuses any input that is not in canonical form.
pub fn with_strict_syntax(solver: Solver<'_>) -> Solver<'_> {
    solver.strict(None)
}

/// A script that compiles.
#[cfg(feature = "cli")]
pub struct Script(crate::script::Script);

#[cfg(feature = "cli")]
impl Script {
    /// With a limit on `steps`, its loops are never run apart from it. With `collects_always`,
    /// memory is reclaimed at every chance.
    pub fn new(
        source: &str,
        steps: Option<u64>,
        memory: usize,
        collects_always: bool,
    ) -> Result<Self> {
        let (name, steps) = ("script.py", steps.unwrap_or(Budget::UNCOUNTED));
        let budget = Budget { steps, memory, collects_always, ..Budget::default() };
        crate::script::Script::of(name.as_ref(), Source::new(name, source), Vec::new(), budget)?
            .compiled()
            .map(Self)
    }

    /// Its code as text.
    pub fn listing(&self) -> Option<String> {
        self.0.listing()
    }

    /// What it prints, and the route that it has taken unless it has failed.
    pub fn run(
        &self,
        input: crate::Input,
        threads: usize,
        block_len: usize,
    ) -> (Vec<u8>, Result<String>) {
        let (mut output, errors, cancelled) = (Vec::new(), &mut std::io::sink(), &false.into());
        let tuning = crate::pipeline::Tuning { threads, block_len, ..Default::default() };
        let surroundings = crate::script::Surroundings::unattended(errors, tuning, cancelled);
        let route = self.0.run(input, &mut output, surroundings).map(|run| run.route);
        (output, route)
    }
}
