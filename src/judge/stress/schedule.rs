//! Which inputs to try, and in what order.

use std::collections::BTreeMap;

use super::Case;
use crate::engine::Profile;
use crate::engine::lanes::domain::Signature;
use crate::error::Result;
use crate::judge::generate::{Generator, Order};
use crate::rng::Rng;

/// More would test the command's speed and little else.
const MAX_CASES_PER_RUN: u64 = 100_000;
/// The sizes of the first tests, whose values are small too.
const OPENING: [u64; 8] = [1, 1, 2, 3, 5, 10, 30, 100];
/// Then the profiles take turns; `None` is a turn for the assorted cases.
const TURNS: [Option<Profile>; 8] = [
    None,
    Some(Profile::Mixed),
    None,
    Some(Profile::Edges),
    None,
    Some(Profile::Small),
    None,
    Some(Profile::Uniform),
];
/// Where tests are small, the assorted cases have every turn until so many have been tried.
const FIRST_ASSORTED: u64 = 100;
/// So many cases are sorted into kinds at a time, and so many of each kind are kept.
const POOL: u64 = 20_000;
const MAX_PER_SIGNATURE: usize = 4;
const LIKENESSES: usize = 2;

pub(super) struct Schedule<'a> {
    generator: &'a Generator<'a>,
    seeds: Rng,
    round: usize,
    /// The next is last.
    assorted: Vec<Case>,
}

impl<'a> Schedule<'a> {
    pub fn new(generator: &'a Generator, seed: u64) -> Self {
        Self { generator, seeds: Rng::new(seed, 0), round: 0, assorted: Vec::new() }
    }

    pub fn next_test(&mut self) -> Result<Vec<Case>> {
        let (round, most) =
            (self.round, self.generator.schema.envelope.cases_per_test().min(MAX_CASES_PER_RUN));
        self.round += 1;
        let opening = OPENING.partition_point(|&cases| cases <= most);
        let Some(later) = round.checked_sub(opening) else {
            return self.draw(Profile::Small, OPENING[round]);
        };
        let cases = most.min(100 << later.min(16));
        if let Some(profile) = TURNS[later % TURNS.len()]
            && later as u64 * most >= FIRST_ASSORTED
        {
            return self.draw(profile, cases);
        }
        if self.assorted.is_empty() {
            self.assorted = self.assort()?;
        }
        Ok(self.assorted.split_off(self.assorted.len().saturating_sub(cases as usize)))
    }

    /// A few cases, the least first, that are less than `case` and go its way through the formula.
    pub fn small_likenesses(&mut self, case: &[i128]) -> Result<Vec<Case>> {
        let size = |case: &[i128]| {
            case.iter().map(|value| value.unsigned_abs()).fold(0, u128::saturating_add)
        };
        let (mut pool, mut values) = (self.draw(Profile::Small, self.pool() / 10 + 1)?, Vec::new());
        let kind = Signature::of(&self.generator.domain, case, &mut values);
        pool.retain(|other| {
            let Signature { path, directions, .. } =
                Signature::of(&self.generator.domain, other, &mut values);
            size(other) < size(case) && path == kind.path && directions == kind.directions
        });
        pool.sort_by_cached_key(|case| (size(case), case.clone()));
        pool.dedup();
        pool.truncate(LIKENESSES);
        Ok(pool)
    }

    fn pool(&self) -> u64 {
        POOL.min(20_000_000 / self.generator.domain.cost() as u64)
    }

    fn draw(&mut self, profile: Profile, cases: u64) -> Result<Vec<Case>> {
        self.generator.cases(Order { profile, seed: self.seeds.next_u64(), cases })
    }

    /// Cases of every kind in turn, so that a rare kind comes as soon as a common one. That matters
    /// where a test holds one case, and there is time for only some hundreds.
    fn assort(&mut self) -> Result<Vec<Case>> {
        let (mut kinds, mut values) = (BTreeMap::<_, Vec<Case>>::new(), Vec::new());
        for case in self.draw(Profile::Mixed, self.pool())? {
            let alike =
                kinds.entry(Signature::of(&self.generator.domain, &case, &mut values)).or_default();
            if alike.len() < MAX_PER_SIGNATURE && !alike.contains(&case) {
                alike.push(case);
            }
        }
        let mut ranked: Vec<_> = kinds
            .iter()
            .flat_map(|(kind, alike)| (0..).zip(alike).map(move |(rank, case)| (kind, rank, case)))
            .collect();
        ranked.sort_by_cached_key(|&(_, rank, _)| (rank, self.seeds.next_u64()));
        // The last of these has the most say.
        take_turns(&mut ranked, |&(kind, ..)| (&kind.path, kind.size));
        take_turns(&mut ranked, |&(kind, ..)| (&kind.path, &kind.directions));
        take_turns(&mut ranked, |&(kind, ..)| &kind.path);
        Ok(ranked.into_iter().rev().map(|(.., case)| case.clone()).collect())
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
