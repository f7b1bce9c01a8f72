//! Seeks a test for each wrong solution that passes the suite.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Suite;
use super::walks::Walks;
use crate::error::{Error, Result};
use crate::generate::{Explorer, Growth, Rng, TestGenerator};
use crate::judge::runner::{Runner, USUAL_MEMORY_LIMIT};
use crate::judge::stress::{Stress, TrialOutcome, Trials};
use crate::judge::submissions::{Expectation, build_all, find_sources};
use crate::judge::tester::{TestFiles, Tester};
use crate::judge::validate::Validator;
use crate::schema::Case;

/// Each way to fail a wrong solution is tried for so long: new inputs, grown ones, and slower ones.
const SEARCH_TIME: Duration = Duration::from_secs(15);
/// A walk needs hundreds of runs to get anywhere.
const WALKING_TIME: Duration = Duration::from_secs(60);
/// Slower inputs are sought only if some test takes one part in this many of the time limit.
const SLOW_PART: u32 = 50;
/// Small cases are first grown to at most so many bytes, or to one part in so many of full size.
const TRIAL_BYTES: usize = 64 << 10;
const TRIAL_PART: usize = 16;
/// So many of the slowest then grow to that part, and so many of those to full size.
const FINALISTS: [usize; 2] = [8, 3];

/// An input, with the time that a solution has taken to pass it.
type Timed = (Duration, Vec<Case>);
/// Small cases with the seeds that they grew by, in order of the time taken on what they became.
type Ranking = BTreeSet<(Duration, Case, u64)>;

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
        if !self.starts.is_empty() && !main.schema.is_flat() && main.may_edit() {
            let walks = Walks {
                stress: &stress,
                starts: self.starts,
                seed: self.suite.seed,
                deadline: Instant::now() + WALKING_TIME,
            };
            if let Some(cases) = walks.failing_input()? {
                return Ok(Some(cases));
            }
            if let Some(cases) = self.grow(&stress, &mut slowest)? {
                return Ok(Some(cases));
            }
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
        let (mut explorer, full) =
            (Explorer::new(main, Rng::new(self.suite.seed, 1), true)?, main.largest_case());
        // Returns the cases if they fail, and otherwise ranks the small case and its seed by time.
        let mut try_grown = |case: Case, seed, bytes, ranking: &mut Ranking| -> Result<_> {
            let cases = main.grown(case.clone(), Growth::Any, seed, bytes)?;
            match stress.attempt_if_valid(&cases)? {
                Some(TrialOutcome::Failed(failure)) => return Ok(Some(failure.cases)),
                Some(TrialOutcome::Passed { time: Some(time), .. }) => {
                    ranking.insert((time, case, seed));
                    if time > slowest.0 {
                        *slowest = (time, cases);
                    }
                }
                _ => {}
            }
            Ok(None)
        };
        let (mut ranking, bytes) = (Ranking::new(), TRIAL_BYTES.min(full / TRIAL_PART));
        while started.elapsed() < SEARCH_TIME {
            let start = &self.starts[explorer.rng.index(self.starts.len())];
            let (case, seed) = match ranking.last() {
                Some((_, best, seed)) if explorer.rng.index(3) == 0 => {
                    (explorer.vary(best, start).unwrap_or(start.clone()), *seed)
                }
                _ => (start.clone(), explorer.rng.next_u64()),
            };
            if let Some(failing) = try_grown(case, seed, bytes, &mut ranking)? {
                return Ok(Some(failing));
            }
        }
        for (finalists, bytes) in FINALISTS.into_iter().zip([full / TRIAL_PART, full]) {
            for (_, case, seed) in std::mem::take(&mut ranking).into_iter().rev().take(finalists) {
                if let Some(failing) = try_grown(case, seed, bytes, &mut ranking)? {
                    return Ok(Some(failing));
                }
            }
        }
        Ok(None)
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
            match stress.attempt_if_valid(&cases)? {
                Some(TrialOutcome::Passed { time: Some(time), .. }) if time > longest => {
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
