//! Which tests a suite has.

use std::collections::HashSet;

use super::Suite;
use crate::emit::Text;
use crate::error::{Error, Result};
use crate::generate::Profile;
use crate::generate::Reach;
use crate::generate::Rng;
use crate::generate::{Spread, TestGenerator, TestRequest};
use crate::schema::Case;

/// Each profile with its number of tests, if tests hold many cases.
const PLAN: [(Profile, u64); 4] =
    [(Profile::Small, 1), (Profile::Edges, 2), (Profile::Uniform, 1), (Profile::Mixed, 4)];
/// The same for the tests whose lists are as long as they can be.
const LARGE_PLAN: [(Profile, u64); 2] = [(Profile::Uniform, 1), (Profile::Edges, 3)];
/// Tests of few cases are repeated until they hold so many, but at most so often; half as often if
/// they have lists.
const MIN_CASES_PER_PROFILE: u64 = 200;
const MAX_REPEATS: u64 = 8;
/// A test that is not meant to be large stops at about this size.
const ORDINARY_BYTES: usize = 1 << 20;
/// So many searches for borders are made, and their cases fill at most so many tests.
const BORDER_SEARCHES: u64 = 2000;
const MAX_BORDER_TESTS: usize = 24;
/// Whether all cases fit in one test is tried if there are at most so many combinations for each.
const COMBINATIONS_PER_CASE: u64 = 64;
const MAX_TESTS: u64 = 999;
const MAX_LISTED: u64 = 1_000_000;
const SAMPLE_CASES: u64 = 3;

pub(super) struct Test<'a> {
    pub label: &'static str,
    pub content: Content<'a>,
}

pub(super) enum Content<'a> {
    Text(Text),
    Drawn(&'a TestGenerator<'a>, TestRequest),
}

pub(super) struct SuitePlanner<'a> {
    pub suite: &'a Suite<'a>,
    pub generator: &'a TestGenerator<'a>,
}

impl<'a> SuitePlanner<'a> {
    /// The most cases that a test will hold.
    fn most(&self) -> u64 {
        let usual = self.generator.schema.envelope.cases_per_test();
        self.suite.cases_per_test.or(self.generator.capacity()).unwrap_or(usual)
    }

    pub fn listed(&self, label: &'static str, cases: Vec<Case>) -> Result<Vec<Test<'a>>> {
        let tests = self.generator.pack(cases, self.most().min(MAX_LISTED))?;
        let test = |cases: Vec<Case>| Test {
            label,
            content: Content::Text(Text::of_input(self.generator.schema, &cases)),
        };
        Ok(tests.into_iter().map(test).collect())
    }

    /// A few small cases.
    pub fn sample(&self) -> Result<Option<Test<'a>>> {
        let request =
            TestRequest::new(Profile::Small, self.suite.seed, Some(SAMPLE_CASES.min(self.most())));
        Ok(self.listed("sample", self.generator.cases(request)?)?.into_iter().next())
    }

    pub fn secrets(&self) -> Result<Vec<Test<'a>>> {
        // A group that allows every case would otherwise get the same tests as no group.
        let stream = self.generator.selection.group.map_or(0, |group| group as u64 + 1);
        let mut seeds = Rng::new(self.suite.seed, stream);
        let all_tests = PLAN.iter().map(|(_, tests)| tests).sum();
        match self.suite.profile {
            Some(Profile::Exhaustive) => self.exhaustive(),
            Some(profile) => Ok(self.drawn(&[(profile, all_tests)], None, &mut seeds)),
            None => {
                let mut tests = self.all_in_one()?;
                tests.extend(self.drawn(&PLAN, None, &mut seeds));
                let borders = self.generator.borders(self.suite.seed, BORDER_SEARCHES)?;
                // Where a test holds few cases, those right at a border come first.
                let beside = if self.most() < MIN_CASES_PER_PROFILE { 2 } else { usize::MAX };
                let mut borders: Vec<_> =
                    borders.into_iter().flat_map(|cases| cases.into_iter().take(beside)).collect();
                let mut seen = HashSet::new();
                borders.retain(|case| seen.insert(case.clone()));
                tests.extend(self.listed("borders", borders)?.into_iter().take(MAX_BORDER_TESTS));
                tests.extend(self.worst_cases(&mut seeds));
                Ok(tests)
            }
        }
    }

    fn exhaustive(&self) -> Result<Vec<Test<'a>>> {
        let all = self.generator.count_all()?;
        if all > MAX_LISTED.min(self.most().saturating_mul(MAX_TESTS)) {
            return Err(Error::usage(format!(
                "too many cases for a suite: there are {all}; lower --max"
            )));
        }
        self.listed(
            "exhaustive",
            self.generator.cases(TestRequest::new(Profile::Exhaustive, 0, Some(all)))?,
        )
    }

    fn all_in_one(&self) -> Result<Vec<Test<'a>>> {
        let most = self.most().min(MAX_LISTED);
        let all = self
            .generator
            .all_if_few(most.saturating_mul(COMBINATIONS_PER_CASE).min(2 * MAX_LISTED))?;
        let tests =
            self.listed("all", all.filter(|all| all.len() as u64 <= most).unwrap_or_default())?;
        Ok(if tests.len() == 1 { tests } else { Vec::new() })
    }

    fn worst_cases(&self, seeds: &mut Rng) -> Vec<Test<'a>> {
        let mut tests = Vec::new();
        let mut request =
            |profile| TestRequest::new(profile, seeds.next_u64(), self.suite.cases_per_test);
        let (max, tiny) = (request(Profile::Max), request(Profile::Edges));
        if !self.generator.schema.is_flat() {
            if self.most() > 1 {
                let reach = Reach { len: 3, ..Reach::ANY };
                let request = TestRequest { spread: Some(Spread::Even), reach, ..tiny };
                tests
                    .push(Test { label: "many", content: Content::Drawn(self.generator, request) });
            }
            tests.extend(self.drawn(&LARGE_PLAN, Some(Spread::Large), seeds));
        }
        tests.push(Test { label: "max", content: Content::Drawn(self.generator, max) });
        tests
    }

    fn drawn(
        &self,
        plan: &[(Profile, u64)],
        spread: Option<Spread>,
        seeds: &mut Rng,
    ) -> Vec<Test<'a>> {
        let is_flat = self.generator.schema.is_flat();
        let most_repeats = if is_flat { MAX_REPEATS } else { MAX_REPEATS / 2 };
        // Totals may leave room for only one large case.
        let cases = if spread.is_some() && self.most() > 1 {
            MIN_CASES_PER_PROFILE / 2
        } else {
            self.most()
        };
        let (repeats, mut tests) =
            ((MIN_CASES_PER_PROFILE / cases).clamp(1, most_repeats), Vec::new());
        for &(profile, count) in plan {
            for _ in 0..count * repeats {
                let request =
                    TestRequest::new(profile, seeds.next_u64(), self.suite.cases_per_test);
                let (label, bytes) = match spread {
                    Some(_) => ("large", request.bytes / 4),
                    None if self.suite.profile.is_some() => (profile.name(), request.bytes),
                    None => (profile.name(), ORDINARY_BYTES),
                };
                tests.push(Test {
                    label,
                    content: Content::Drawn(
                        self.generator,
                        TestRequest { spread, bytes, ..request },
                    ),
                });
            }
        }
        tests
    }
}
