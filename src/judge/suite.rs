//! A contest's tests: `sample/` and `secret/`, each input with its answers.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Seek};
use std::path::Path;

use super::generate::{Generator, Order};
use super::validate::Validator;
use crate::engine::Profile;
use crate::engine::lanes::domain::Coverage;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::os;
use crate::output::{Staging, write_block};
use crate::rng::Rng;
use crate::schema::Framing;
use crate::solver::Solver;

/// Each profile with its number of tests, if tests are large.
const PLAN: [(Profile, u64); 4] =
    [(Profile::Small, 1), (Profile::Edges, 2), (Profile::Uniform, 1), (Profile::Mixed, 4)];
/// Small tests are repeated until they hold so many cases, but at most so often.
const MIN_CASES_PER_PROFILE: u64 = 200;
const MAX_REPEATS: u64 = 8;
/// So many cases are searched for those that reach a bound or a branch.
const SEARCHED: u64 = 200_000;
const MAX_TESTS: u64 = 999;
const MAX_LISTED: u64 = 1_000_000;
const SAMPLE_CASES: u64 = 3;

pub(crate) struct Suite<'a> {
    pub solver: &'a Solver<'a>,
    pub generator: &'a Generator<'a>,
    /// `None` for all of them.
    pub profile: Option<Profile>,
    pub seed: u64,
    pub cases_per_test: u64,
}

#[derive(Default)]
pub(crate) struct Report {
    pub tests: usize,
    pub cases: u64,
    pub warnings: Vec<String>,
    /// The bounds and branches that no test reached.
    pub missed: Vec<String>,
}

enum Test {
    Text(String),
    Random(Order),
}

impl Suite<'_> {
    pub fn write(&self, folder: &Path) -> Result<Report> {
        match fs::read_dir(folder).map(|mut entries| entries.next()) {
            Ok(Some(_)) => {
                return Err(Error::usage(format!(
                    "{} is not empty; name a new folder",
                    folder.display()
                )));
            }
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                return Err(Error::unopened(folder.display(), cause));
            }
            _ => {}
        }
        let mut report = Report::default();
        let groups = [("sample", self.samples(&mut report.warnings)?), ("secret", self.secrets()?)];
        let (coverage, mut seen) = (Coverage::new(&self.generator.domain), HashSet::new());
        let mut staging = Staging::begin(folder)?;
        for (group, mut tests) in groups {
            tests.retain(
                |(_, test)| !matches!(test, Test::Text(text) if !seen.insert(text.clone())),
            );
            for (number, (label, test)) in (1..).zip(&tests) {
                let digits = tests.len().to_string().len().max(2);
                let name = Path::new(group).join(format!("{number:0digits$}-{label}.in"));
                report.cases += self.write_test(test, &name, &mut staging, &coverage)?;
                report.tests += 1;
            }
        }
        staging.commit()?;
        Ok(Report { missed: coverage.missed(), ..report })
    }

    /// The problem's own, respaced as a validator wants them, or else a few small cases.
    fn samples(&self, warnings: &mut Vec<String>) -> Result<Vec<(String, Test)>> {
        let (validator, mut samples) = (Validator::new(self.solver.problem, None)?, Vec::new());
        for (number, sample) in (1..).zip(&self.solver.problem.file()?.samples) {
            let lines = sample
                .input
                .lines()
                .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
            let text: String =
                lines.filter(|line| !line.is_empty()).map(|line| line + "\n").collect();
            match validator.validate(Input::slice(text.as_bytes()), self.solver.tuning) {
                Ok(_) => samples.push(text),
                Err(error) => warnings
                    .push(format!("left out sample {number}, which is not a valid test: {error}")),
            }
        }
        if samples.is_empty() {
            let order = Order {
                profile: Profile::Small,
                seed: self.seed,
                cases: SAMPLE_CASES.min(self.cases_per_test),
            };
            samples.push(self.generator.schema.input_of(&self.generator.cases(order)?));
        }
        Ok(samples.into_iter().map(|text| ("sample".into(), Test::Text(text))).collect())
    }

    fn secrets(&self) -> Result<Vec<(String, Test)>> {
        let (generator, cases) = (self.generator, self.cases_per_test);
        let listed = |label: &str, all: Vec<Vec<i128>>| {
            let tests = all.chunks(cases.min(MAX_LISTED) as usize);
            tests
                .map(|test| (label.into(), Test::Text(generator.schema.input_of(test))))
                .collect::<Vec<_>>()
        };
        let (plan, mut tests) = match self.profile {
            Some(profile @ Profile::Exhaustive) => {
                let all = generator.count_all()?;
                if all > MAX_LISTED.min(cases.saturating_mul(MAX_TESTS)) {
                    return Err(Error::usage(format!(
                        "too many cases for a suite: there are {all}; lower --max"
                    )));
                }
                return Ok(listed(
                    "exhaustive",
                    generator.cases(Order { profile, seed: 0, cases: all })?,
                ));
            }
            Some(profile) => {
                (vec![(profile, PLAN.iter().map(|(_, tests)| tests).sum())], Vec::new())
            }
            None => (PLAN.to_vec(), listed("branches", self.witnesses()?)),
        };
        let repeats = (MIN_CASES_PER_PROFILE / cases).clamp(1, MAX_REPEATS);
        let mut seeds = Rng::new(self.seed, 0);
        for (mut profile, count) in plan {
            // Cases such as powers of two are too rare for `uniform`.
            if self.profile.is_none()
                && generator
                    .lines(Order {
                        profile,
                        seed: self.seed,
                        cases: cases.min(MIN_CASES_PER_PROFILE),
                    })
                    .is_err()
            {
                profile = Profile::Mixed;
            }
            let label = profile.name();
            for _ in 0..count * repeats {
                let order = Order { profile, seed: seeds.next_u64(), cases };
                let is_small = cases < MIN_CASES_PER_PROFILE;
                tests.extend(if is_small {
                    listed(label, generator.cases(order)?)
                } else {
                    vec![(label.into(), Test::Random(order))]
                });
            }
        }
        Ok(tests)
    }

    fn witnesses(&self) -> Result<Vec<Vec<i128>>> {
        let lines = self.generator.lines(Order {
            profile: Profile::Mixed,
            seed: self.seed,
            cases: SEARCHED,
        })?;
        let coverage = Coverage::new(&self.generator.domain);
        // On one thread the first witnesses are always the same.
        let mut pass = self.solver.clone().threads(1).framing(Framing::Eof).pass()?;
        pass.stages.observer = Some(&coverage);
        pass.stages.solution = None;
        pass.run(Input::slice(&lines), &mut drop, |_| Ok(()))?;
        Ok(coverage.witnesses())
    }

    /// Stages an input and its answers, and returns the number of cases.
    fn write_test(
        &self,
        test: &Test,
        name: &Path,
        staging: &mut Staging,
        coverage: &Coverage,
    ) -> Result<u64> {
        let failed = |cause| Error::io(format_args!("write {}", name.display()), cause);
        let mut input = staging.create(name)?;
        match test {
            Test::Text(text) => write_block(&mut input, text.as_bytes())?,
            Test::Random(order) => self.generator.write_input(*order, &mut input)?,
        }
        input.rewind().map_err(failed)?;
        let (mut pass, mut answers) =
            (self.solver.pass()?, staging.create(&name.with_extension("ans"))?);
        pass.stages.observer = Some(coverage);
        let totals = pass.write(Input::reader(&input), &mut answers, &mut drop)?;
        os::close(input).and(os::close(answers)).map_err(failed)?;
        Ok(totals.cases)
    }
}
