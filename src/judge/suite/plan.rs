//! Which tests a suite has.

use std::collections::HashSet;

use super::Suite;
use super::progress::ProgressRange;
use crate::emit::Text;
use crate::error::{Error, Result};
use crate::generate::{
    Explorer, Growth, MOTIFS, Profile, Reach, Rng, Spread, TestGenerator, TestRequest,
};
use crate::judge::search::{CaseSearch, Findings, Model, interleave};
use crate::schema::Case;

/// Each profile with its number of tests, if tests hold many cases.
const PLAN: [(Profile, u64); 4] =
    [(Profile::Small, 1), (Profile::Edges, 2), (Profile::Uniform, 1), (Profile::Mixed, 4)];
/// A profile's tests are repeated until they hold this many cases.
const MIN_CASES_PER_PROFILE: u64 = 200;
/// The most repeats of a profile; half as many if the cases have lists.
const MAX_REPEATS: u64 = 4;
/// An ordinary test stops at about this many bytes.
const ORDINARY_BYTES: usize = 256 << 10;
/// The lists of one of its cases take at most about this many bytes.
const ORDINARY_CASE_BYTES: usize = 16 << 10;
/// A large test of several cases stops at about this size.
const LARGE_BYTES: usize = 4 << 20;
/// So many large tests are tried out, so many of those are made, and so many are grown.
const TRIED_LARGE: usize = 120;
const DRAWN_LARGE: usize = 8;
const GROWN_LARGE: usize = 7;
/// So many searches for borders are made, and their cases fill at most so many tests.
const BORDER_SEARCHES: u64 = 2000;
const MAX_BORDER_TESTS: usize = 16;
const MAX_CORNER_TESTS: usize = 20;
/// So many tests are chosen for their answers, unless there are more kinds of those.
const ANSWER_TESTS: usize = 12;
const MAX_ANSWER_TESTS: usize = 32;
/// Each further generator gets so many tests of each size.
const TESTS_PER_GENERATOR: usize = 2;
/// Whether all cases fit in one test is tried if there are at most so many combinations for each.
const COMBINATIONS_PER_CASE: u64 = 64;
const MAX_TESTS: u64 = 999;
const MAX_LISTED: u64 = 1_000_000;
const SAMPLE_CASES: u64 = 3;

pub(super) struct Test<'a> {
    pub label: &'a str,
    pub content: Content<'a>,
    pub priority: TestPriority,
}

pub(super) enum Content<'a> {
    Text(Text),
    Drawn(&'a TestGenerator<'a>, TestRequest),
    /// A small case, and the way and the seed by which it grows to full size.
    Grown(&'a TestGenerator<'a>, Case, Growth, u64),
}

/// When a test is left out, besides for repeating another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TestPriority {
    Needed,
    /// If many like it have its answer.
    Ordinary,
    /// If the large tests take their share of bytes.
    Shaped,
    /// For either reason.
    Large,
}

pub(super) struct SuitePlanner<'a> {
    pub suite: &'a Suite<'a>,
    /// The built-in drawing or a plain `generate` comes first, unless it finds no case.
    pub sources: &'a [TestGenerator<'a>],
    /// How many folders the secret tests have.
    pub folders: usize,
}

/// What the tests of one folder are, and what the search for them has found.
#[derive(Default)]
pub(super) struct FolderPlan<'a> {
    pub tests: Vec<Test<'a>>,
    pub findings: Findings,
}

impl<'a> SuitePlanner<'a> {
    /// The most cases that a test will hold.
    pub fn most(&self) -> u64 {
        let usual = self.sources[0].schema.envelope.cases_per_test();
        self.suite.cases_per_test.or(self.sources[0].capacity()).unwrap_or(usual)
    }

    pub fn listed(&self, label: &'a str, cases: Vec<Case>) -> Result<Vec<Test<'a>>> {
        let tests = self.sources[0].pack(cases, self.most().min(MAX_LISTED))?;
        Ok(tests.iter().map(|cases| self.whole(label, cases)).collect())
    }

    /// The test that has just these `cases`.
    pub fn whole(&self, label: &'a str, cases: &[Case]) -> Test<'a> {
        Test {
            label,
            content: Content::Text(Text::of_input(self.sources[0].schema, cases)),
            priority: TestPriority::Needed,
        }
    }

    /// A few small cases.
    pub fn sample(&self) -> Result<Option<Test<'a>>> {
        let request =
            TestRequest::new(Profile::Small, self.suite.seed, Some(SAMPLE_CASES.min(self.most())));
        Ok(self.listed("sample", self.sources[0].cases(request)?)?.into_iter().next())
    }

    /// A search starts from the `given` cases too.
    pub fn secrets(
        &self,
        model: Option<&Model>,
        given: &[Case],
        progress: ProgressRange,
    ) -> Result<FolderPlan<'a>> {
        // A group that allows every case would otherwise get the same tests as no group.
        let stream = self.sources[0].selection.group.map_or(0, |group| group as u64 + 1);
        let seeds = &mut Rng::new(self.suite.seed, stream);
        let all_tests = PLAN.iter().map(|(_, tests)| tests).sum();
        let tests = match self.suite.profile {
            Some(Profile::Exhaustive) => self.exhaustive()?,
            Some(profile) => self.drawn(&[(profile, all_tests)], seeds),
            None => return self.searched(model, given, seeds, progress),
        };
        Ok(FolderPlan { tests, ..FolderPlan::default() })
    }

    fn searched(
        &self,
        model: Option<&Model>,
        given: &[Case],
        seeds: &mut Rng,
        progress: ProgressRange,
    ) -> Result<FolderPlan<'a>> {
        let (main, has_few) = (&self.sources[0], self.most() < MIN_CASES_PER_PROFILE);
        let (least, borders) =
            (Vec::from_iter(main.least()), main.borders(self.suite.seed, BORDER_SEARCHES)?);
        // Where a test holds few cases, those right at a border come first.
        let borders = borders
            .into_iter()
            .flat_map(|cases| cases.into_iter().take(if has_few { 2 } else { usize::MAX }));
        let (mut borders, mut seen): (Vec<_>, _) = (borders.collect(), HashSet::new());
        let model = model.filter(|_| !least.is_empty());
        let search = model
            .map(|model| CaseSearch::new(model, self.sources, self.most(), self.folders as u64))
            .transpose()?;
        let (starts, threads) =
            ([&least, given, &borders].concat(), self.suite.oracle.solver.tuning.threads());
        let run = |search: &CaseSearch| {
            search.run(&starts, seeds, threads, |done, all| progress.reach(done, all))
        };
        let findings = search.as_ref().map(run).transpose()?.unwrap_or_default();

        let per_folder = |tests: usize| tests.div_ceil(self.folders.min(3));
        borders =
            interleave(vec![borders.chunks(2).collect(), findings.borders.chunks(2).collect()])
                .concat();
        borders.retain(|case| seen.insert(case.clone()));
        let mut tests = self.listed("failure", Vec::from_iter(findings.failure.clone()))?;
        tests.extend(self.listed("least", least)?);
        tests.extend(self.all_in_one()?);
        tests.extend(self.listed("branches", [&findings.cover[..], &findings.routes].concat())?);
        let for_answers = findings.kinds.clamp(per_folder(ANSWER_TESTS), MAX_ANSWER_TESTS);
        tests.extend(
            self.listed("answers", findings.by_answer.clone())?.into_iter().take(for_answers),
        );
        tests.extend(
            self.listed("borders", borders)?.into_iter().take(per_folder(MAX_BORDER_TESTS)),
        );
        tests.extend(
            self.listed("close", findings.flips.clone())?
                .into_iter()
                .take(per_folder(MAX_BORDER_TESTS)),
        );
        tests.extend(self.listed("slow", findings.slow.clone())?);
        if has_few {
            let corners = Explorer::new(main, Rng::new(seeds.next_u64(), 0), true)?.corners();
            let corners = self.listed("corners", corners)?.into_iter();
            let ordinary = |test| Test { priority: TestPriority::Ordinary, ..test };
            tests.extend(corners.take(per_folder(MAX_CORNER_TESTS)).map(ordinary));
        }
        // Without mutants to go by, chance has to do more.
        for _ in 0..if findings.mutants == 0 && has_few { 2 } else { 1 } {
            tests.extend(self.drawn(&PLAN, seeds));
        }
        tests.extend(self.of_generators(seeds));
        tests.extend(self.worst_cases(search.as_ref(), &findings, seeds)?);
        Ok(FolderPlan { tests, findings })
    }

    fn exhaustive(&self) -> Result<Vec<Test<'a>>> {
        let all = self.sources[0].count_all()?;
        if all > MAX_LISTED.min(self.most().saturating_mul(MAX_TESTS)) {
            return Err(Error::usage(format!(
                "too many cases for a suite: there are {all}; lower --max"
            )));
        }
        self.listed(
            "exhaustive",
            self.sources[0].cases(TestRequest::new(Profile::Exhaustive, 0, Some(all)))?,
        )
    }

    fn all_in_one(&self) -> Result<Vec<Test<'a>>> {
        let most = self.most().min(MAX_LISTED);
        let all = self.sources[0]
            .all_if_few(most.saturating_mul(COMBINATIONS_PER_CASE).min(2 * MAX_LISTED))?;
        let tests =
            self.listed("all", all.filter(|all| all.len() as u64 <= most).unwrap_or_default())?;
        Ok(if tests.len() == 1 { tests } else { Vec::new() })
    }

    fn request(&self, profile: Profile, seeds: &mut Rng) -> TestRequest {
        TestRequest::new(profile, seeds.next_u64(), self.suite.cases_per_test)
    }

    fn ordinary(&self, profile: Profile, seeds: &mut Rng) -> TestRequest {
        TestRequest {
            bytes: ORDINARY_BYTES,
            case_bytes: ORDINARY_CASE_BYTES,
            ..self.request(profile, seeds)
        }
    }

    fn large(&self, profile: Profile, seeds: &mut Rng) -> TestRequest {
        TestRequest {
            spread: Some(Spread::Large),
            bytes: LARGE_BYTES,
            ..self.request(profile, seeds)
        }
    }

    fn test(
        &self,
        label: &'a str,
        source: usize,
        request: TestRequest,
        priority: TestPriority,
    ) -> Test<'a> {
        Test { label, content: Content::Drawn(&self.sources[source], request), priority }
    }

    fn of_generators(&self, seeds: &mut Rng) -> Vec<Test<'a>> {
        let mut tests = Vec::new();
        for (source, name) in
            self.sources.iter().enumerate().filter_map(|(index, it)| Some((index, it.name()?)))
        {
            for _ in 0..TESTS_PER_GENERATOR.div_ceil(self.folders) {
                let requests =
                    [self.ordinary(Profile::Mixed, seeds), self.large(Profile::Uniform, seeds)];
                tests.extend(
                    requests.map(|request| self.test(name, source, request, TestPriority::Needed)),
                );
            }
        }
        tests
    }

    fn worst_cases(
        &self,
        search: Option<&CaseSearch>,
        findings: &Findings,
        seeds: &mut Rng,
    ) -> Result<Vec<Test<'a>>> {
        let (main, mut tests) = (&self.sources[0], Vec::new());
        let max = TestRequest { bytes: LARGE_BYTES, ..self.request(Profile::Max, seeds) };
        if main.schema.is_flat() {
            return Ok(vec![self.test("max", 0, max, TestPriority::Needed)]);
        } else if self.most() > 1 {
            let (reach, spread) = (Reach { len: 3, ..Reach::ANY }, Some(Spread::Even));
            let request = TestRequest {
                spread,
                reach,
                bytes: LARGE_BYTES,
                ..self.request(Profile::Edges, seeds)
            };
            tests.push(self.test("many", 0, request, TestPriority::Needed));
        }
        let shaped = (0..MOTIFS).map(|motif| {
            let request = TestRequest { motif: Some(motif), ..self.large(Profile::Uniform, seeds) };
            self.test("large", 0, request, TestPriority::Shaped)
        });
        let mut shaped: Vec<_> = shaped.collect();
        let profiles = [Profile::Edges, Profile::Mixed].into_iter().cycle();
        let requests = (0..TRIED_LARGE)
            .zip(profiles)
            .map(|(turn, profile)| (turn / 2 % self.sources.len(), self.large(profile, seeds)));
        let requests: Vec<_> = requests.collect();
        let ranked =
            search.map_or(Ok(Vec::new()), |search| search.rank(requests.iter().copied()))?;
        let drawn = ranked.into_iter().chain(requests).take(DRAWN_LARGE);
        let drawn = drawn
            .map(|(source, request)| self.test("large", source, request, TestPriority::Large))
            .collect();
        let smalls = interleave(vec![
            findings.by_answer.iter().collect(),
            findings.flips.iter().take(2).collect(),
        ]);
        let slowest = findings.slow.iter().take(1).map(|it| (it, Growth::SideBySide));
        let smalls = slowest.chain(smalls.into_iter().map(|case| (case, Growth::Any)));
        let grown =
            smalls.filter(|_| main.may_edit()).take(GROWN_LARGE).map(|(case, growth)| Test {
                label: "large",
                content: Content::Grown(main, case.clone(), growth, seeds.next_u64()),
                priority: TestPriority::Large,
            });
        let others = interleave(vec![grown.collect(), drawn]);
        tests.extend(shaped.drain(..2));
        tests.extend(interleave(vec![shaped, others]));
        tests.push(self.test("max", 0, max, TestPriority::Needed));
        Ok(tests)
    }

    fn drawn(&self, plan: &[(Profile, u64)], seeds: &mut Rng) -> Vec<Test<'a>> {
        let is_asked = self.suite.profile.is_some();
        let most_repeats = match self.sources[0].schema.is_flat() {
            true => MAX_REPEATS,
            false => MAX_REPEATS / 2,
        };
        let most_repeats =
            if is_asked { 2 * most_repeats } else { most_repeats.div_ceil(self.folders as u64) };
        let (repeats, mut tests) =
            ((MIN_CASES_PER_PROFILE / self.most()).clamp(1, most_repeats), Vec::new());
        for &(profile, count) in plan {
            tests.extend((0..count * repeats).map(|_| match is_asked {
                true => {
                    self.test(profile.name(), 0, self.request(profile, seeds), TestPriority::Needed)
                }
                false => self.test(
                    profile.name(),
                    0,
                    self.ordinary(profile, seeds),
                    TestPriority::Ordinary,
                ),
            }));
        }
        tests
    }
}
