//! The library's main job: an input in, its answers out.

use std::fmt;
use std::io::Write;

use crate::arch::Backend;
use crate::engine::Program;
use crate::error::Result;
use crate::input::Input;
use crate::pipeline::{Pass, Totals, Tuning};
use crate::problem::Problem;
use crate::schema::{Framing, Style};

/// Answers inputs of one [`Problem`].
#[derive(Clone)]
pub struct Solver<'p> {
    pub(crate) problem: &'p Problem,
    pub(crate) tuning: Tuning,
    framing: Option<Framing>,
    style: Style,
    limits: Option<&'p dyn Program>,
    uses_solution: bool,
}

impl<'p> Solver<'p> {
    /// A solver that uses every core and the fastest backend.
    pub fn new(problem: &'p Problem) -> Self {
        Self {
            problem,
            tuning: Tuning::default(),
            framing: None,
            style: Style::Lenient,
            limits: None,
            uses_solution: true,
        }
    }

    /// Uses at most this many threads, the caller's included; 0 means one per core. A formula
    /// starts none for an input of up to a megabyte.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.tuning.threads = threads;
        self
    }

    /// Uses these instructions. Solving fails if the CPU lacks them.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.tuning.backend = backend;
        self
    }

    /// Expects this framing in place of the problem's own, and guesses nothing.
    #[must_use]
    pub fn framing(mut self, framing: Framing) -> Self {
        self.framing = Some(framing);
        self
    }

    /// Accepts line breaks anywhere between values, as C++'s `cin` does.
    #[must_use]
    pub fn free_form(mut self, free_form: bool) -> Self {
        self.style = if free_form { Style::FreeForm } else { Style::Lenient };
        self
    }

    /// Refuses any input that is not in canonical form, and any case that `limits` rejects.
    pub(crate) fn strict(self, limits: Option<&'p dyn Program>) -> Self {
        Self { style: Style::Strict, limits, ..self }
    }

    /// For when the answers come from elsewhere.
    pub(crate) fn without_solution(self) -> Self {
        Self { uses_solution: false, ..self }
    }

    /// Writes the answer to every case of `input`, in blocks that need no further buffering.
    ///
    /// # Errors
    ///
    /// At the first bad case, by which time `output` holds the answers to exactly the cases before
    /// it; if the count or sentinel disagrees with the input; or if reading or writing fails.
    pub fn solve(&self, input: Input<'_>, output: impl Write + Send) -> Result<Summary> {
        let mut warnings = Vec::new();
        let totals = self.pass()?.write(input, output, &mut |warning| warnings.push(warning))?;
        Ok(Summary { totals, warnings })
    }

    /// A pass that answers every case.
    pub(crate) fn pass(&self) -> Result<Pass<'p>> {
        self.problem.solution().and_then(|_| self.reading_pass())
    }

    /// The same, but where there is no `solve` it only reads them.
    pub(crate) fn reading_pass(&self) -> Result<Pass<'p>> {
        let mut pass = self.problem.pass(self.style, self.framing, self.tuning)?;
        pass.stages.limits = self.limits;
        pass.stages.solution.take_if(|_| !self.uses_solution);
        Ok(pass)
    }
}

impl fmt::Debug for Solver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").field("problem", self.problem).finish_non_exhaustive()
    }
}

/// What a successful [`Solver::solve`] did.
#[derive(Clone, Debug)]
pub struct Summary {
    totals: Totals,
    warnings: Vec<String>,
}

impl Summary {
    /// The number of cases answered.
    pub fn cases(&self) -> u64 {
        self.totals.cases
    }

    /// The length of the input's text, after any decoding.
    pub fn bytes(&self) -> u64 {
        self.totals.bytes
    }

    /// The backend that ran; never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.totals.backend
    }

    /// The number of threads that took part.
    pub fn threads(&self) -> usize {
        self.totals.threads
    }

    /// A line for each title or header that was skipped.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
