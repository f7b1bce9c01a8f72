//! The bounds and branches that a suite reaches.

mod formula;
mod native;

use formula::FormulaCoverage;
pub(crate) use native::BranchCoverage;

use crate::arch::Cpu;
use crate::engine::native::Executables;
use crate::engine::{Observer, Watcher};
use crate::error::Result;
use crate::generate::TestGenerator;

pub(crate) struct Coverage<'p> {
    formula: Option<FormulaCoverage>,
    is_solve_in_lanes: bool,
    native: Option<(&'p Executables, BranchCoverage<'p>)>,
}

impl<'p> Coverage<'p> {
    /// A native `solve` that is not to answer may be too slow to be run.
    pub fn new(generator: &'p TestGenerator, runs_solve: bool) -> Result<Self> {
        let survey = generator.survey()?;
        let traced = if runs_solve { generator.traced()? } else { None };
        Ok(Self {
            formula: survey.as_ref().map(FormulaCoverage::new),
            is_solve_in_lanes: survey.is_some_and(|survey| survey.formula.parts.has_solve),
            native: traced
                .map(|traced| (traced, BranchCoverage::new(traced.source(), traced.probes()))),
        })
    }

    /// What is measured.
    pub fn goals(&self) -> Option<&'static str> {
        match (self.formula.is_some(), self.is_solve_in_lanes || self.native.is_some()) {
            (true, true) => Some("bound and branch"),
            (true, false) => Some("bound"),
            (false, true) => Some("branch"),
            (false, false) => None,
        }
    }

    pub fn missed(&self) -> Vec<String> {
        let of_formula = self.formula.iter().flat_map(FormulaCoverage::missed);
        of_formula.chain(self.native.iter().flat_map(|(_, branches)| branches.missed())).collect()
    }
}

impl Observer for Coverage<'_> {
    fn for_thread(&self, cpu: Cpu) -> Watcher<'_> {
        let formula = self.formula.iter().map(|coverage| coverage.for_thread(cpu));
        let mut watchers: Vec<_> = formula
            .chain(self.native.iter().map(|(solve, branches)| branches.watcher(solve)))
            .collect();
        Box::new(move |cases| watchers.iter_mut().for_each(|watch| watch(cases)))
    }
}
