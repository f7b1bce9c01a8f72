//! Which inputs to try, and in what order.

use std::collections::VecDeque;

use super::edits::numbers_in;
use super::strata::{BORDER_SEARCHES, Strata};
use crate::error::Result;
use crate::generate::Profile;
use crate::generate::Reach;
use crate::generate::rng::Rng;
use crate::generate::{Explorer, Spread, TestGenerator, TestRequest};
use crate::schema::{Case, Datum};

/// More would test the command's speed and little else.
const MAX_CASES_PER_RUN: u64 = 100_000;
/// The sizes of the first tests, whose values are small too.
const OPENING: [u64; 8] = [1, 1, 2, 3, 5, 10, 30, 100];

/// For a formula, the profiles then take turns; `None` is a turn for the assorted cases.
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
/// The turn of the test in which everything is as large as allowed.
const TURN_OF_MAX: usize = 17;

const ANY: i128 = i128::MAX;
/// For any other problem, the reaches of lengths and of values climb by these steps, slowly enough
/// to learn where a brute force gives out. After that they are picked among these at random.
#[rustfmt::skip]
const LADDER: [(i128, i128); 28] = [
    (1, 1), (1, 3), (2, 1), (2, 3), (3, 2), (3, 9), (5, 1), (5, 3), (5, 9), (8, 1), (8, 4), (8, 30),
    (3, 100), (3, 10_000), (12, 1), (12, 9), (3, 1_000_000), (3, ANY), (8, ANY), (20, 2), (20, ANY),
    (60, 30), (60, ANY), (300, ANY), (3000, 100), (3000, ANY), (ANY, 100), (ANY, ANY),
];
/// Where a test holds one case, each step is taken so often.
const STEP_REPEATS: usize = 3;
/// One turn in so many is for the cases at borders, if there are any.
const TURNS_PER_BORDERS: usize = 5;
/// A run has about so many items in all, unless one case has more.
const ITEMS_PER_RUN: i128 = 2000;

/// After so many rounds, rounds of up to so many small cases come between the others.
const FIRST_PLAIN_ROUNDS: usize = 12;
const SMALL_CASES: u64 = 12;
const QUICK_ROUNDS: usize = 1000;
const RECENT_CASES: usize = 64;

pub(crate) enum Round {
    Listed(Vec<Case>),
    /// The same, for cases that are all small.
    Small(Vec<Case>),
    /// By the source at that index.
    Drawn(usize, TestRequest),
}

impl Round {
    /// How large it is, as far as that says what other rounds would be as slow to answer.
    pub fn reach(&self) -> Reach {
        match self {
            Self::Drawn(_, request) => request.reach,
            Self::Listed(_) => Reach::ANY,
            Self::Small(cases) => {
                let data = || cases.iter().flatten();
                let lone = data().filter_map(Datum::number).map(i128::saturating_abs);
                let items =
                    cases.iter().flat_map(|case| numbers_in(case)).map(|it| i128::from(it).abs());
                Reach {
                    len: data().map(Datum::len).max().unwrap_or(0) as i128,
                    value: lone.chain(items).max().unwrap_or(0),
                }
            }
        }
    }
}

pub(crate) struct Schedule<'a> {
    generator: &'a TestGenerator<'a>,
    /// One for each source that can have one.
    explorers: Vec<Explorer<'a>>,
    sources: usize,
    /// So many rounds of small cases come before each other round, and so many are still to come.
    small_rounds: [usize; 2],
    /// The cases that those are varied from: first the given ones, and then recent ones.
    pool: Vec<Case>,
    given: usize,
    seeds: Rng,
    round: usize,
    /// If a formula gives the answers, with its tests that are still to come.
    strata: Option<Strata<'a>>,
    assorted: VecDeque<Case>,
    /// Whether a native `solve` gives the answers, and may have borders to put among those.
    seeks_borders: bool,
    ladder_turn: usize,
    /// The fewest and the most cases in a run.
    counts: [u64; 2],
}

impl<'a> Schedule<'a> {
    /// The first of `sources` is the main one.
    pub fn new(sources: &'a [TestGenerator], seed: u64, uses_solve: bool) -> Result<Self> {
        let generator = &sources[0];
        let envelope = &generator.schema.envelope;
        let most = generator.capacity().unwrap_or(envelope.cases_per_test()).min(MAX_CASES_PER_RUN);
        let fewest = envelope.min_cases.max(1);
        Ok(Self {
            generator,
            explorers: (1..)
                .zip(sources)
                .flat_map(|(stream, it)| Explorer::new(it, Rng::new(seed, stream), false))
                .collect(),
            sources: sources.len(),
            small_rounds: [1, 0],
            pool: Vec::new(),
            given: 0,
            seeds: Rng::new(seed, 0),
            round: 0,
            strata: if uses_solve { Strata::new(generator)? } else { None },
            assorted: VecDeque::new(),
            seeks_borders: uses_solve,
            ladder_turn: 0,
            counts: [fewest, most.max(fewest)],
        })
    }

    /// For a search whose small runs cost next to nothing.
    pub fn mostly_small(self) -> Self {
        Self { small_rounds: [QUICK_ROUNDS, 0], ..self }
    }

    pub fn varying(self, given: &[Case]) -> Self {
        Self { pool: given.into(), given: given.len(), ..self }
    }

    pub fn next_round(&mut self) -> Result<Round> {
        let [between, left] = &mut self.small_rounds;
        if *left > 0 && !self.explorers.is_empty() {
            *left -= 1;
            return Ok(self.small_round());
        }
        let (round, opening) =
            (self.round, OPENING.partition_point(|&cases| cases <= self.counts[1]));
        // The least inputs come first, and then the others set in gradually. Where runs are costly,
        // the first climb of the ladder and the assorted cases come before them too.
        *left = (*between).min(round.saturating_sub(FIRST_PLAIN_ROUNDS).saturating_pow(2));
        let is_climbing = self.strata.is_none() && self.ladder_turn < STEP_REPEATS * LADDER.len();
        if *between == 1 && (is_climbing || !self.assorted.is_empty()) {
            *left = 0;
        }
        self.round += 1;
        match (round.checked_sub(opening), &self.strata) {
            (None, Some(_)) => Ok(Round::Drawn(0, self.request(Profile::Small, OPENING[round]))),
            (None, None) => {
                let reach = round.min(2) as i128;
                let request = self.request(Profile::Mixed, OPENING[round]);
                Ok(Round::Drawn(
                    0,
                    TestRequest { reach: Reach { len: reach, value: reach }, ..request },
                ))
            }
            (Some(later), Some(_)) => self.turn_of_formula(later),
            (Some(later), None) => {
                let borders =
                    if (later + 1) % TURNS_PER_BORDERS == 0 { self.borders()? } else { None };
                Ok(borders.unwrap_or_else(|| {
                    Round::Drawn(self.ladder_turn % self.sources, self.step_of_ladder())
                }))
            }
        }
    }

    /// A few cases, each fresh or varied from an earlier one.
    fn small_round(&mut self) -> Round {
        let (source, count) = (
            self.seeds.index(self.explorers.len()),
            1 + self.seeds.index(self.counts[1].min(SMALL_CASES) as usize),
        );
        let (explorer, pool, mut cases) = (&mut self.explorers[source], &mut self.pool, Vec::new());
        for _ in 0..count {
            // The given cases must not crowd out the recent ones, which keep moving.
            let parents = &pool[if self.seeds.index(4) == 0 { 0 } else { self.given }..];
            let [parent, donor] =
                [(); 2].map(|()| parents.get(self.seeds.index(parents.len().max(1))));
            let varied = parent
                .zip(donor)
                .filter(|_| self.seeds.index(2) == 0)
                .and_then(|(it, donor)| explorer.vary(it, donor));
            let Some(case) = varied.or_else(|| explorer.fresh()) else { continue };
            match pool.len() - self.given {
                RECENT_CASES => pool[self.given + self.seeds.index(RECENT_CASES)] = case.clone(),
                _ => pool.push(case.clone()),
            }
            cases.push(case);
        }
        if cases.len() > 1 || self.counts[0] > 1 {
            cases = explorer.pack(cases, self.counts).into_iter().next().unwrap_or_default();
        }
        Round::Small(cases)
    }

    fn request(&mut self, profile: Profile, cases: u64) -> TestRequest {
        let cases = cases.clamp(self.counts[0], self.counts[1]);
        // `solve` may be a brute force, so the search runs it with an eye on the clock.
        TestRequest {
            runs_solve: false,
            ..TestRequest::new(profile, self.seeds.next_u64(), Some(cases))
        }
    }

    fn turn_of_formula(&mut self, turn: usize) -> Result<Round> {
        let cases = self.counts[1].min(100 << turn.min(16));
        let profile =
            TURNS[turn % TURNS.len()].filter(|_| turn as u64 * self.counts[1] >= FIRST_ASSORTED);
        if let Some(profile) = (turn == TURN_OF_MAX).then_some(Profile::Max).or(profile) {
            return Ok(Round::Drawn(0, self.request(profile, cases)));
        }
        if let Some(strata) = self.strata.as_ref().filter(|_| self.assorted.is_empty()) {
            self.assorted = strata.draw(&mut self.seeds)?.into();
        }
        Ok(self
            .next_assorted(cases)?
            .unwrap_or_else(|| Round::Drawn(0, self.request(Profile::Mixed, cases))))
    }

    fn next_assorted(&mut self, cases: u64) -> Result<Option<Round>> {
        let next = self.assorted.drain(..self.assorted.len().min(cases as usize)).collect();
        Ok(self.generator.pack(next, self.counts[1])?.into_iter().next().map(Round::Listed))
    }

    fn borders(&mut self) -> Result<Option<Round>> {
        if self.seeks_borders && self.assorted.is_empty() {
            let borders = self.generator.borders(self.seeds.next_u64(), BORDER_SEARCHES)?;
            self.assorted =
                borders.into_iter().flat_map(|cases| cases.into_iter().take(2)).collect();
            self.seeks_borders = !self.assorted.is_empty();
        }
        self.next_assorted(self.counts[1])
    }

    fn step_of_ladder(&mut self) -> TestRequest {
        let turn = self.ladder_turn;
        self.ladder_turn += 1;
        let repeats = if self.counts[1] < 10 { STEP_REPEATS } else { 1 };
        // Most faults show in small cases, and those are the quickest.
        let step = [self.seeds.index(LADDER.len()), self.seeds.index(LADDER.len() * 3 / 2)]
            .into_iter()
            .min();
        let (len, value) = *LADDER.get(turn / repeats).unwrap_or(&LADDER[step.unwrap_or(0)]);
        let (len, is_long) =
            if self.generator.schema.is_flat() { (1, false) } else { (len, len > 100) };
        let profile = match self.seeds.index(8) {
            _ if turn / repeats == LADDER.len() - 1 && turn.is_multiple_of(repeats) => Profile::Max,
            0 if is_long || value == ANY => Profile::Max,
            0..=2 if !is_long => Profile::Uniform,
            3..=4 => Profile::Mixed,
            _ => Profile::Edges,
        };
        let cases = if is_long { 1 } else { (ITEMS_PER_RUN / (len + 4)) as u64 };
        // A lone case says most if its lists are as long as the step allows.
        let is_full = is_long || (self.counts[1] == 1 && self.seeds.index(3) == 0);
        let spread = if is_full { Spread::Large } else { Spread::Even };
        TestRequest {
            reach: Reach { len, value },
            spread: Some(spread),
            ..self.request(profile, cases)
        }
    }
}
