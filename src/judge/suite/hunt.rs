//! Seeks a test for each wrong solution that passes the suite.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Suite;
use crate::error::{Error, Result};
use crate::generate::{Explorer, Rng, TestGenerator};
use crate::judge::runner::{Runner, USUAL_MEMORY_LIMIT};
use crate::judge::stress::{Stress, TrialOutcome, Trials};
use crate::judge::submissions::{Expectation, build_all, find_sources};
use crate::judge::tester::{TestFiles, Tester};
use crate::judge::validate::Validator;
use crate::schema::Case;

/// Each way to fail a wrong solution is tried for so long: new inputs, grown ones, and slower ones.
const SEARCH_TIME: Duration = Duration::from_secs(15);
/// Slower inputs are sought only if some test takes one part in this many of the time limit.
const SLOW_PART: u32 = 50;
/// Small cases are grown to one part in so many of full size, and so many of the slowest in full.
const TRIAL_PART: usize = 16;
const FINALISTS: usize = 3;

/// An input, with the time that a solution has taken to pass it.
type Timed = (Duration, Vec<Case>);

pub(crate) struct WrongSolutions {
    /// Each with its name.
    pub(super) all: Vec<(PathBuf, Runner)>,
    pub(super) timeout: Duration,
}

impl WrongSolutions {
    /// Each of `paths` is a program, a source file, or a folder of those.
    pub fn new(paths: &[PathBuf], timeout: Duration, threads: usize) -> Result<Self> {
        let mut files = Vec::new();
        for path in paths {
            match path.metadata().map_err(|cause| Error::unopened(path.display(), cause))?.is_dir()
            {
                true => files
                    .extend(find_sources(path)?.0.into_iter().filter(|it| !is_accepted(it, path))),
                false => files.push(path.clone()),
            }
        }
        let runners = build_all(&files, USUAL_MEMORY_LIMIT, threads)?;
        let all = files.into_iter().zip(runners).map(|(file, runner)| Ok((file, runner?)));
        Ok(Self { all: all.collect::<Result<_>>()?, timeout })
    }
}

fn is_accepted(file: &Path, root: &Path) -> bool {
    Expectation::of(file, root).is_some_and(|it| it.folder == "accepted")
}

pub(super) struct KillSearch<'a> {
    pub suite: &'a Suite<'a>,
    pub sources: &'a [TestGenerator<'a>],
    /// Small cases that are known to be of interest.
    pub starts: &'a [Case],
}

impl KillSearch<'_> {
    /// The test that `runner` takes longest on, and that time. `None` if it fails one.
    pub fn slowest<'t>(
        &self,
        runner: &Runner,
        tests: &'t [TestFiles],
    ) -> Result<Option<(Duration, Option<&'t TestFiles>)>> {
        let solver = self.suite.oracle.solver.clone().without_solution().threads(1);
        let (rules, mut slowest) = (solver.problem.rules(false)?, (Duration::ZERO, None));
        let tester = Tester { solver, runner, rules, timeout: self.suite.wrong.timeout };
        for test in tests {
            match tester.run(test)? {
                result if result.symptom.is_some() => return Ok(None),
                result if result.cpu_time > slowest.0 => slowest = (result.cpu_time, Some(test)),
                _ => {}
            }
        }
        Ok(Some(slowest))
    }

    /// The cases of an input that it fails on. It has taken the `longest` on those of `slowest`.
    pub fn failing_input(&self, runner: &Runner, mut slowest: Timed) -> Result<Option<Vec<Case>>> {
        let (oracle, timeout) = (&self.suite.oracle, self.suite.wrong.timeout);
        let (problem, main) = (oracle.solver.problem, &self.sources[0]);
        let group = main.selection.group.map(|group| main.file.groups()[group]);
        let trials =
            Trials::new(oracle, Validator::new(problem, group)?, runner, problem.rules(false)?)?;
        let stress = Stress {
            trials,
            sources: self.sources,
            timeout,
            threads: oracle.solver.tuning.threads(),
        };
        let found = stress.search(self.suite.seed, self.starts, SEARCH_TIME, drop)?;
        if let Some(failure) = found.failure {
            return Ok(Some(failure.cases));
        }
        slowest = slowest.max(found.slowest.unwrap_or_default());
        if let Some(cases) = self.grow(&stress, &mut slowest)? {
            return Ok(Some(cases));
        }
        match slowest {
            (longest, cases) if longest >= timeout / SLOW_PART && !cases.is_empty() => {
                self.slow_down(&stress, longest, cases)
            }
            _ => Ok(None),
        }
    }

    /// Tries larger versions of small cases. The small case behind the slowest is varied, which
    /// changes every part of its larger version at once.
    fn grow(&self, stress: &Stress, slowest: &mut Timed) -> Result<Option<Vec<Case>>> {
        let (main, started) = (&self.sources[0], Instant::now());
        if self.starts.is_empty() || main.schema.is_flat() || !main.may_edit() {
            return Ok(None);
        }
        let mut explorer = Explorer::new(main, Rng::new(self.suite.seed, 1), true)?;
        let (mut ranking, full) = (BTreeSet::<(Duration, Case, u64)>::new(), main.largest_case());
        let mut finalists = FINALISTS;
        loop {
            let start = &self.starts[explorer.rng.index(self.starts.len())];
            let (case, seed, bytes) = match ranking.last() {
                _ if started.elapsed() >= SEARCH_TIME => match ranking.pop_last() {
                    Some((_, case, seed)) if finalists > 0 => {
                        finalists -= 1;
                        (case, seed, full)
                    }
                    _ => return Ok(None),
                },
                Some((_, best, seed)) if explorer.rng.index(3) == 0 => {
                    (explorer.vary(best, start).unwrap_or(start.clone()), *seed, full / TRIAL_PART)
                }
                _ => (start.clone(), explorer.rng.next_u64(), full / TRIAL_PART),
            };
            let cases = main.grown(case.clone(), seed, bytes)?;
            let outcome = stress
                .trials
                .is_valid(&cases)
                .then(|| stress.attempt(cases.clone(), stress.timeout));
            match outcome.transpose()? {
                Some(TrialOutcome::Failed(failure)) => return Ok(Some(failure.cases)),
                Some(TrialOutcome::Passed(Some(time))) if bytes < full => {
                    _ = ranking.insert((time, case, seed))
                }
                Some(TrialOutcome::Passed(Some(time))) if time > slowest.0 => {
                    *slowest = (time, cases)
                }
                _ => {}
            }
        }
    }

    /// Varies a case of the slowest input, and keeps what is slower still.
    fn slow_down(
        &self,
        stress: &Stress,
        mut longest: Duration,
        mut slowest: Vec<Case>,
    ) -> Result<Option<Vec<Case>>> {
        let mut explorer = Explorer::new(&self.sources[0], Rng::new(self.suite.seed, 0), true)?;
        let started = Instant::now();
        while started.elapsed() < SEARCH_TIME {
            let (mut cases, [index, donor]) =
                (slowest.clone(), [(); 2].map(|()| explorer.rng.index(slowest.len())));
            let varied = match explorer.rng.index(4) {
                0 if cases.len() > 1 => Some(cases[donor].clone()),
                _ => explorer.vary(&cases[index], &cases[donor]),
            };
            let Some(varied) = varied.filter(|it| *it != cases[index]) else { continue };
            cases[index] = varied;
            match stress
                .trials
                .is_valid(&cases)
                .then(|| stress.attempt(cases.clone(), stress.timeout))
                .transpose()?
            {
                Some(TrialOutcome::Passed(Some(time))) if time > longest => {
                    (longest, slowest) = (time, cases)
                }
                Some(TrialOutcome::Failed(failure)) => return Ok(Some(failure.cases)),
                // The best time is partly luck, which must not block the way for good.
                _ => longest = longest.mul_f64(0.99),
            }
        }
        Ok(None)
    }
}
