//! The bounds and branches that a suite reaches, and the search for cases that reach the rest.

mod formula;
mod native;

use formula::FormulaCoverage;
use native::NativeCoverage;

use crate::arch::Cpu;
use crate::engine::{Observer, Watcher};
use crate::error::Result;
use crate::generate::Profile;
use crate::generate::Reach;
use crate::generate::{TestGenerator, TestRequest};
use crate::schema::{Case, Cases};

/// So many cases are searched for each reach of their lengths and values, and a formula's many
/// more.
const SEARCHED: u64 = 1000;
const SEARCHED_FOR_FORMULA: u64 = 200_000;
const REACHES: [(i128, i128); 6] =
    [(2, 2), (4, 9), (4, i128::MAX), (12, 4), (12, 100), (40, i128::MAX)];

pub(crate) struct Coverage<'p> {
    formula: Option<FormulaCoverage>,
    is_solve_in_lanes: bool,
    native: Option<NativeCoverage<'p>>,
}

impl<'p> Coverage<'p> {
    /// A native `solve` that is not to answer may be too slow to be run.
    pub fn new(generator: &'p TestGenerator, runs_solve: bool) -> Result<Self> {
        let survey = generator.survey()?;
        let traced = if runs_solve { generator.traced()? } else { None };
        Ok(Self {
            formula: survey.as_ref().map(FormulaCoverage::new),
            is_solve_in_lanes: survey.is_some_and(|survey| survey.formula.parts.has_solve),
            native: traced.map(|traced| NativeCoverage::new(generator.file, traced)),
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
        of_formula.chain(self.native.iter().flat_map(NativeCoverage::missed)).collect()
    }

    fn count_missed(&self) -> usize {
        self.formula.as_ref().map_or(0, FormulaCoverage::count_missed)
            + self.native.as_ref().map_or(0, NativeCoverage::count_missed)
    }

    /// Cases that each reach something which no test has. They count once they are in a test.
    pub fn search(&self, generator: &'p TestGenerator, seed: u64) -> Result<Vec<Case>> {
        let (probe, mut found) = (self.fork(generator)?, Vec::new());
        let (mut watch, mut cases) =
            (probe.for_thread(generator.cpu), Cases::of_schema(generator.schema));
        let narrow = REACHES.map(|(len, value)| (Reach { len, value }, SEARCHED));
        let widest = generator.schema.is_flat().then(|| {
            (Reach::ANY, if self.native.is_some() { SEARCHED } else { SEARCHED_FOR_FORMULA })
        });
        for ((reach, count), stream) in narrow.into_iter().chain(widest).zip(1..) {
            let mut missed = probe.count_missed();
            if missed == 0 {
                break;
            }
            let request = TestRequest::new(Profile::Mixed, seed.wrapping_sub(stream), Some(count));
            for case in generator.cases(TestRequest { reach, ..request })? {
                if generator.schema.load(&case, &mut cases).is_ok() {
                    watch(&cases);
                }
                if std::mem::replace(&mut missed, probe.count_missed()) > missed {
                    found.push(case);
                }
            }
        }
        Ok(found)
    }

    /// Another that starts with what this has reached.
    fn fork(&self, generator: &'p TestGenerator) -> Result<Self> {
        let fork = Self::new(generator, self.native.is_some())?;
        fork.formula.iter().zip(&self.formula).for_each(|(new, old)| new.include(old));
        fork.native.iter().zip(&self.native).for_each(|(new, old)| new.include(old));
        Ok(fork)
    }
}

impl Observer for Coverage<'_> {
    fn for_thread(&self, cpu: Cpu) -> Watcher<'_> {
        let formula = self.formula.iter().map(|coverage| coverage.for_thread(cpu));
        let mut watchers: Vec<_> =
            formula.chain(self.native.iter().map(|it| it.for_thread(cpu))).collect();
        Box::new(move |cases| watchers.iter_mut().for_each(|watch| watch(cases)))
    }
}
