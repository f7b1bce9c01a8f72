//! Drops cases, shortens lists and lowers values for as long as the input fails.
//!
//! A changed case is only a model: the case generator makes the valid case that is most like it, in
//! which the lengths agree again, a permutation is one again, and a tree a tree.

mod lists;
mod scalars;

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::time::Instant;

use super::strata::Strata;
use crate::engine::lanes::Range;
use crate::error::Result;
use crate::generate::TestGenerator;
use crate::generate::construct::{CaseGenerator, CaseSpace};
use crate::generate::edits::measure;
use crate::schema::{Case, Datum};

/// Cases are changed only in inputs with at most this many fields in all.
const MAX_FIELDS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Whole cases are dropped, and no more.
    Cases,
    Values,
}

type FailureTest<'a> = &'a mut dyn FnMut(&[Case]) -> Result<bool>;

/// The least input so far.
struct Smallest<'a> {
    cases: Vec<Case>,
    /// The hashes of the inputs that have been run, since a run may be slow.
    tried: HashSet<u64>,
    deadline: Instant,
    fails: FailureTest<'a>,
}

/// Changes the case at `index` of the least input.
struct Shrinker<'s, 'a> {
    least: &'s mut Smallest<'a>,
    index: usize,
    space: &'s CaseSpace,
    case_generator: CaseGenerator<'s>,
    ranges: Vec<Range>,
}

/// Calls `fails` with ever smaller inputs. The case at `suspect` is the first to be tried alone.
pub(crate) fn shrink(
    generator: &TestGenerator,
    cases: Vec<Case>,
    suspect: Option<usize>,
    depth: Depth,
    deadline: Instant,
    fails: FailureTest,
) -> Result<()> {
    let mut least = Smallest { cases, tried: HashSet::new(), deadline, fails };
    if let Some(index) = suspect.filter(|_| least.cases.len() > 1) {
        let tails =
            [index, index.saturating_sub(1), 0].map(|start| least.cases[start..=index].to_vec());
        for tail in tails {
            if least.adopt(tail)? {
                break;
            }
        }
    }
    least.drop_cases()?;
    let (Depth::Values, Ok(space)) = (depth, generator.space()) else { return Ok(()) };
    if let ([case], Some(strata)) = (&least.cases[..], Strata::new(generator)?) {
        // One run can then do the work of dozens. Failing to draw any is no reason to stop.
        for likeness in strata.small_likenesses(case).unwrap_or_default() {
            if least.adopt(vec![likeness])? {
                break;
            }
        }
    }
    let mut shrinker = Shrinker {
        least: &mut least,
        index: 0,
        space,
        case_generator: space.case_generator(),
        ranges: space.ranges(),
    };
    while shrinker.least.drop_cases()? | shrinker.simplify_cases()? {}
    Ok(())
}

impl Smallest<'_> {
    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    fn adopt(&mut self, cases: Vec<Case>) -> Result<bool> {
        let is_better = cases != self.cases
            && self.has_time()
            && self.tried.insert(self.tried.hasher().hash_one(&cases))
            && (self.fails)(&cases)?;
        if is_better {
            self.cases = cases;
        }
        Ok(is_better)
    }

    /// Leaves out halves, then quarters, and so on.
    fn drop_cases(&mut self) -> Result<bool> {
        let (before, mut len) = (self.cases.len(), self.cases.len());
        while len > 1 {
            len = len.min(self.cases.len()).div_ceil(2);
            let mut start = 0;
            while start < self.cases.len() && len < self.cases.len() && self.has_time() {
                let (head, tail) = self.cases.split_at(start);
                if !self.adopt([head, &tail[len.min(tail.len())..]].concat())? {
                    start += len;
                }
            }
        }
        Ok(self.cases.len() < before)
    }
}

impl Shrinker<'_, '_> {
    fn case(&self) -> &Case {
        &self.least.cases[self.index]
    }

    fn simplify_cases(&mut self) -> Result<bool> {
        let before = self.least.cases.clone();
        if before.len() * self.ranges.len() > MAX_FIELDS {
            return Ok(false);
        }
        for index in 0..before.len() {
            self.index = index;
            if before.len() > 1 && self.try_model(&self.space.least, 0)? {
                continue;
            }
            self.shorten_lists()?;
            self.simplify_items()?;
            self.lower_scalars()?;
        }
        Ok(self.least.cases != before)
    }

    /// Adopts the valid case that is most like `model`, if that is less and fails.
    fn try_model(&mut self, model: &[Datum], gap: usize) -> Result<bool> {
        let case = self.least.has_time().then(|| self.case_generator.imitate(model, gap)).flatten();
        let Some(case) = case.filter(|case| measure(case) < measure(self.case())) else {
            return Ok(false);
        };
        let mut cases = self.least.cases.clone();
        cases[self.index] = case;
        self.least.adopt(cases)
    }

    fn try_edit(&mut self, gap: usize, edit: impl FnOnce(&mut Case)) -> Result<bool> {
        let mut model = self.case().clone();
        edit(&mut model);
        if model == *self.case() { Ok(false) } else { self.try_model(&model, gap) }
    }
}
