//! A formula's cases sorted into kinds, so that a rare kind comes as soon as a common one. That
//! matters where a test holds one case, and there is time for only some hundreds.

use std::collections::{BTreeMap, HashSet};

use crate::error::Result;
use crate::generate::Profile;
use crate::generate::formula::{FormulaSurvey, Signature};
use crate::generate::generator::{flat_case, integers};
use crate::generate::rng::Rng;
use crate::generate::{TestGenerator, TestRequest};
use crate::schema::{Case, Datum};

/// So many cases are sorted into kinds at a time, and so many of each kind are kept.
const POOL: u64 = 20_000;
const MAX_PER_SIGNATURE: usize = 4;
/// After so many of those come the cases on both sides of a border.
const KINDS_PER_BORDER: usize = 6;
pub(super) const BORDER_SEARCHES: u64 = 500;
const LIKENESSES: usize = 2;

pub(super) struct Strata<'a> {
    generator: &'a TestGenerator<'a>,
    survey: FormulaSurvey<'a>,
}

impl<'a> Strata<'a> {
    /// `None` unless `solve` is in lanes.
    pub fn new(generator: &'a TestGenerator) -> Result<Option<Self>> {
        let survey = generator.survey()?.filter(|survey| survey.formula.parts.has_solve);
        Ok(survey.map(|survey| Self { generator, survey }))
    }

    fn pool(&self, profile: Profile, seed: u64, part: u64) -> Result<Vec<Vec<i128>>> {
        let cases = POOL.min(20_000_000 / self.survey.cost() as u64) / part + 1;
        let cases = self.generator.cases(TestRequest::new(profile, seed, Some(cases)))?;
        Ok(cases.iter().map(|case| integers(case)).collect())
    }

    /// A few cases, the least first, that are less than `case` and go its way through the formula.
    pub fn small_likenesses(&self, case: &[Datum]) -> Result<Vec<Case>> {
        let size = |case: &[i128]| {
            case.iter().map(|value| value.unsigned_abs()).fold(0, u128::saturating_add)
        };
        let (case, seed, mut values) = (integers(case), Rng::new(0, 0).next_u64(), Vec::new());
        let (mut pool, kind) =
            (self.pool(Profile::Small, seed, 10)?, Signature::of(&self.survey, &case, &mut values));
        pool.retain(|other| {
            let Signature { path, directions, .. } =
                Signature::of(&self.survey, other, &mut values);
            size(other) < size(&case) && path == kind.path && directions == kind.directions
        });
        pool.sort_by_cached_key(|case| (size(case), case.clone()));
        pool.dedup();
        Ok(pool.iter().take(LIKENESSES).map(|case| flat_case(case)).collect())
    }

    /// Cases of every kind in turn, and among them those at borders.
    pub fn draw(&self, seeds: &mut Rng) -> Result<Vec<Case>> {
        let (kinds, mut borders) = (
            self.kinds(seeds)?,
            self.generator.borders(seeds.next_u64(), BORDER_SEARCHES)?.into_iter(),
        );
        let mut cases = Vec::new();
        for some in kinds.chunks(KINDS_PER_BORDER) {
            cases.extend(some.iter().map(|case| flat_case(case)));
            cases.extend(borders.next().into_iter().flatten().take(2));
        }
        let mut seen = HashSet::new();
        cases.extend(borders.flatten());
        cases.retain(|case| seen.insert(case.clone()));
        Ok(cases)
    }

    fn kinds(&self, seeds: &mut Rng) -> Result<Vec<Vec<i128>>> {
        let (mut kinds, mut values) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for case in self.pool(Profile::Mixed, seeds.next_u64(), 1)? {
            let alike = kinds.entry(Signature::of(&self.survey, &case, &mut values)).or_default();
            if alike.len() < MAX_PER_SIGNATURE && !alike.contains(&case) {
                alike.push(case);
            }
        }
        let mut ranked: Vec<_> = kinds
            .iter()
            .flat_map(|(kind, alike)| (0..).zip(alike).map(move |(rank, case)| (kind, rank, case)))
            .collect();
        ranked.sort_by_cached_key(|&(_, rank, _)| (rank, seeds.next_u64()));
        // The last of these has the most say.
        take_turns(&mut ranked, |&(kind, ..)| (&kind.path, kind.size));
        take_turns(&mut ranked, |&(kind, ..)| (&kind.path, &kind.directions));
        take_turns(&mut ranked, |&(kind, ..)| &kind.path);
        Ok(ranked.into_iter().map(|(.., case)| case.clone()).collect())
    }
}

/// Puts the first item of every group before the second of any, and so on.
fn take_turns<T, G: Ord>(items: &mut Vec<T>, group_of: impl Fn(&T) -> G) {
    let (mut seen, mut turns) = (BTreeMap::new(), Vec::<Vec<T>>::new());
    for item in items.drain(..) {
        let turn = *seen.entry(group_of(&item)).and_modify(|turn| *turn += 1).or_insert(0);
        turns.resize_with(turns.len().max(turn + 1), Vec::new);
        turns[turn].push(item);
    }
    items.extend(turns.into_iter().flatten());
}
