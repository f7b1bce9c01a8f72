//! One case at a time, for a search that learns from each: fresh, varied, or grown to full size.

mod variation;

use super::construct::{CaseGenerator, CaseRequest, CaseSpace};
use super::edits::{Filler, NumberPath};
use super::rng::Rng;
use super::{Profile, Reach, TestGenerator, TestRequest, totals};
use crate::engine::Rejection;
use crate::engine::lanes::Range;
use crate::error::Result;
use crate::schema::{Case, Datum};
use variation::Variation;

const ANY: i128 = i128::MAX;
/// A fresh case has one of these reaches of lengths, and one of values.
const LENS: [i128; 12] = [1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 60];
const VALUES: [i128; 12] = [1, 2, 3, 4, 6, 9, 20, 100, 10_000, ANY, ANY, ANY];
const ATTEMPTS: usize = 8;
/// The lists of a fresh case take at most about so many bytes.
const MAX_BYTES: usize = 4 << 10;

/// How a small case becomes a large one.
#[derive(Clone, Copy)]
pub(crate) enum Growth {
    /// Its items are repeated in a way that the seed chooses.
    Any,
    /// Each copy of it has numbers or names of its own, so none is as easy as a repeat.
    SideBySide,
}

pub(crate) struct Explorer<'a> {
    space: &'a CaseSpace,
    case_generator: CaseGenerator<'a>,
    ranges: Vec<Range>,
    totals: Vec<i128>,
    may_edit: bool,
    /// Whether its cases pass the later `assert`s of `solve`, or the caller sees to those.
    runs_solve: bool,
    pub rng: Rng,
}

impl<'a> Explorer<'a> {
    pub fn new(generator: &'a TestGenerator, mut rng: Rng, runs_solve: bool) -> Result<Self> {
        let space = generator.space()?;
        let mut case_generator = space.case_generator();
        case_generator.restart(Rng::new(rng.next_u64(), 0));
        let (ranges, totals, may_edit) = (space.ranges(), space.totals(), generator.may_edit());
        Ok(Self { space, case_generator, ranges, totals, may_edit, runs_solve, rng })
    }

    /// About how many items it has made.
    pub fn work(&self) -> u64 {
        self.case_generator.work() as u64
    }

    /// For each field, one that all its numbers lie within.
    pub fn ranges(&self) -> &[Range] {
        &self.ranges
    }

    pub fn note_failure_of_solve(&self, rejection: &Rejection) {
        self.space.note_failure_of_solve(rejection);
    }

    pub fn is_valid(&mut self, case: &[Datum]) -> bool {
        if self.runs_solve {
            self.case_generator.is_valid(case)
        } else {
            self.case_generator.is_within_limits(case)
        }
    }

    /// Deals `cases` out to tests that hold between so many, and keep the totals.
    pub fn pack(&mut self, cases: Vec<Case>, counts: [u64; 2]) -> Vec<Vec<Case>> {
        let space = self.space;
        totals::pack(
            space,
            |case| self.is_valid(case).then(|| self.case_generator.amounts().into()),
            cases,
            counts,
        )
    }

    pub fn fresh(&mut self) -> Option<Case> {
        let reach = Reach { len: self.rng.pick(&LENS), value: self.rng.pick(&VALUES) };
        let request = CaseRequest {
            profile: self.rng.pick(&[
                Profile::Uniform,
                Profile::Mixed,
                Profile::Mixed,
                Profile::Edges,
            ]),
            reach,
            is_large: self.rng.index(4) == 0,
            is_dense: self.rng.index(8) != 0,
            size: MAX_BYTES,
            ..request(&self.totals, self.runs_solve)
        };
        self.case_generator.try_draw(&request, ATTEMPTS)
    }

    /// Cases in which one lone field is at a bound, and the others are far from that bound.
    pub fn corners(&mut self) -> Vec<Case> {
        let (space, mut corners) = (self.space, Vec::new());
        let is_free =
            |&field: &usize| space.least[field].number().is_some() && !space.is_size(field);
        for (value, is_upper) in [(0, true), (4, true), (ANY, false), (2, true)] {
            for field in (0..space.least.len()).filter(is_free) {
                let (profile, reach) = (Profile::Uniform, Reach { len: value.clamp(1, 8), value });
                let request = CaseRequest { profile, reach, ..request(&self.totals, false) };
                let Some(mut model) = self.case_generator.try_draw(&request, ATTEMPTS) else {
                    continue;
                };
                let Range { low, high } = self.ranges[field];
                model[field] = Datum::Number(if is_upper { high } else { low });
                corners.extend(self.may_edit.then(|| self.nearest(&model, usize::MAX)).flatten());
            }
        }
        corners
    }

    /// The first case of the test for a `request` for large ones. With a shorter reach, it has the
    /// same shapes.
    pub fn preview(
        &mut self,
        TestRequest { profile, seed, reach, motif, .. }: TestRequest,
    ) -> Option<Case> {
        self.case_generator.restart(Rng::new(seed, 0));
        let request =
            CaseRequest { profile, reach, motif, is_large: true, ..request(&self.totals, true) };
        self.case_generator.try_draw(&request, 1)
    }

    /// A case much like `case`, perhaps with parts of the `donor`.
    pub fn vary(&mut self, case: &[Datum], donor: &[Datum]) -> Option<Case> {
        self.changed(case, donor, |variation, space| {
            (0..variation.rng.pick(&[1, 1, 1, 2, 2, 3, 5])).for_each(|_| variation.change(space))
        })
    }

    /// The same after a single change, which is often one more row.
    pub fn extend(&mut self, case: &[Datum], donor: &[Datum]) -> Option<Case> {
        self.changed(case, donor, |variation, space| match variation.rng.index(2) {
            0 => variation.change(space),
            _ => variation.add_row(space),
        })
    }

    fn changed(
        &mut self,
        case: &[Datum],
        donor: &[Datum],
        change: impl FnOnce(&mut Variation, &CaseSpace),
    ) -> Option<Case> {
        if !self.may_edit {
            return None;
        }
        let mut variation = Variation {
            case: case.into(),
            donor,
            ranges: &self.ranges,
            rng: &mut self.rng,
            gap: usize::MAX,
        };
        change(&mut variation, self.space);
        let Variation { case: model, gap, .. } = variation;
        self.nearest(&model, gap)
    }

    fn nearest(&mut self, model: &[Datum], gap: usize) -> Option<Case> {
        let case = self.case_generator.imitate(model, gap)?;
        (!self.runs_solve || !self.space.validates_by_solving() || self.is_valid(&case))
            .then_some(case)
    }

    /// One number of `case`, with its value and that at one of its bounds.
    pub fn pick_number(&mut self, case: &[Datum]) -> Option<(NumberPath, [i128; 2])> {
        let field = Some(self.rng.index(case.len())).filter(|&it| {
            self.may_edit && !self.space.is_size(it) && !self.space.is_item_bound(it)
        })?;
        let (path, value) = NumberPath::pick(case, field, &mut self.rng)?;
        Some((path, [value, self.rng.pick(&[self.ranges[field].low, self.ranges[field].high])]))
    }

    /// The valid case that is most like `case` with that `value` at `path`.
    pub fn with_number(&mut self, case: &[Datum], path: &NumberPath, value: i128) -> Option<Case> {
        self.nearest(&path.with(case, value), usize::MAX)
    }

    /// `case` with more and more of its own items, up to so many `bytes`.
    fn enlarge(&mut self, case: Case, growth: Growth, bytes: usize) -> Case {
        use Filler::*;
        let filler = match growth {
            Growth::Any => {
                self.rng.pick(&[Cycled, Cycled, Stretched, Stretched, Sampled, Commonest, Shifted])
            }
            Growth::SideBySide => Shifted,
        };
        let request = CaseRequest { size: bytes, ..request(&self.totals, self.runs_solve) };
        // Where the items may not repeat, copies are laid side by side.
        let grow = |case, fillers: &[_]| self.case_generator.grow(case, bytes, &request, fillers).0;
        [&[filler][..], &[Shifted], &Filler::ALL].into_iter().fold(case, grow)
    }
}

impl TestGenerator<'_> {
    /// The cases of a test in which `case` has grown by that `seed`, up to so many `bytes`.
    pub fn grown(&self, case: Case, growth: Growth, seed: u64, bytes: usize) -> Result<Vec<Case>> {
        self.test_of(Explorer::new(self, Rng::new(seed, 0), true)?.enlarge(case, growth, bytes))
    }

    /// The cases of the least test that holds `case`.
    pub fn test_of(&self, case: Case) -> Result<Vec<Case>> {
        Ok(self.pack(vec![case], self.schema.envelope.min_cases.max(1))?.concat())
    }
}

fn request(allowances: &[i128], runs_solve: bool) -> CaseRequest<'_> {
    CaseRequest {
        profile: Profile::Mixed,
        reach: Reach::ANY,
        motif: None,
        is_large: false,
        is_dense: false,
        allowances,
        size: usize::MAX,
        number: u64::MAX,
        runs_solve,
    }
}
