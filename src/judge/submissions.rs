//! Holds each of a folder's solutions to the verdict that its own folder names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::build::{SOURCE_KINDS, is_source};
use super::runner::Runner;
use super::symptom::SolutionFailure;
use super::tester::{TestFiles, TestResult, Tester};
use crate::error::{Error, Result};
use crate::input::walk::find_files;
use crate::pipeline::for_each_in_order;
use crate::problem::Rules;
use crate::solver::Solver;

const OPEN_FILES_PER_THREAD: usize = 12;

/// The failures that judges tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Failure {
    Wrong,
    Slow,
    Crash,
}

impl Failure {
    fn of(symptom: &SolutionFailure) -> Self {
        match symptom {
            SolutionFailure::WrongAnswer(_) | SolutionFailure::EndlessOutput => Self::Wrong,
            SolutionFailure::TimeOut(_) => Self::Slow,
            SolutionFailure::Crash(_) | SolutionFailure::OutOfMemory(_) => Self::Crash,
        }
    }
}

/// What the name of a folder promises.
#[derive(Clone, Copy)]
pub(crate) struct Expectation {
    pub folder: &'static str,
    /// Some test has one of these, unless there are none. No test has any other failure.
    needed: &'static [Failure],
    /// The failures that a test may have besides, in a `legacy` package.
    tolerated: &'static [Failure],
}

const EXPECTATIONS: [Expectation; 7] = {
    use Failure::*;
    const fn named(folder: &'static str, needed: &'static [Failure]) -> Expectation {
        Expectation { folder, needed, tolerated: &[] }
    }
    [
        named("accepted", &[]),
        named("wrong_answer", &[Wrong]),
        Expectation { tolerated: &[Wrong], ..named("time_limit_exceeded", &[Slow]) },
        named("run_time_error", &[Crash]),
        named("rejected", &[Wrong, Slow, Crash]),
        named("partially_accepted", &[Wrong, Slow, Crash]),
        named("brute_force", &[Slow, Crash]),
    ]
};

impl Expectation {
    /// By the nearest folder above `file` that has such a name, up to `root`.
    pub fn of(file: &Path, root: &Path) -> Option<Self> {
        let root = if root == file { file.parent()? } else { root };
        let root_name = Path::new(".")
            .join(root)
            .canonicalize()
            .ok()
            .and_then(|root| Some(root.file_name()?.to_owned()));
        let within = file.parent()?.strip_prefix(root).ok()?.iter().rev();
        within
            .chain(root_name.as_deref())
            .find_map(|name| EXPECTATIONS.into_iter().find(|it| name == it.folder))
    }

    pub fn folders() -> String {
        EXPECTATIONS.map(|it| it.folder).join(", ")
    }
}

/// The source files below `root`, and the other files.
pub(crate) fn find_sources(root: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    root.metadata().map_err(|cause| Error::unopened(root.display(), cause))?;
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !entry.file_name().as_encoded_bytes().starts_with(b".")
                && entry.file_name() != "__pycache__"
    };
    let (files, errors) = find_files(&[root.into()], is_visible);
    let (sources, others): (Vec<_>, _) = files.into_iter().partition(|file| is_source(file));
    let none = || Error::usage(format!("found no {SOURCE_KINDS} file in {}", root.display()));
    errors
        .into_iter()
        .next()
        .or_else(|| sources.is_empty().then(none))
        .map_or(Ok((sources, others)), Err)
}

/// Builds those of the `files` that are sources.
pub(crate) fn build_all(
    files: &[PathBuf],
    memory_limit: u64,
    threads: usize,
) -> Result<Vec<Result<Runner>>> {
    let (mut runners, build) = (Vec::new(), |file: &PathBuf| {
        Runner::new(vec![Path::new(".").join(file).into()], memory_limit)
    });
    for_each_in_order(files, threads, OPEN_FILES_PER_THREAD, build, |_, runner| {
        runners.push(runner);
        Ok(())
    })?;
    Ok(runners)
}

/// How a submission has fared on the tests of one group, up to the one that settles that.
#[derive(Default)]
pub(crate) struct GroupResult {
    pub tests_run: usize,
    pub longest: Duration,
    /// With the index of its test: the failure that settles it, or else its first.
    pub failure: Option<(usize, TestResult)>,
}

pub(crate) struct Submission {
    pub file: PathBuf,
    pub expectation: Option<Expectation>,
    /// For each group, or else why it has not been built.
    pub results: Result<Vec<GroupResult>>,
}

impl Submission {
    fn failures(&self) -> impl Iterator<Item = (&(usize, TestResult), Failure)> {
        let failures = self.results.iter().flatten().filter_map(|group| group.failure.as_ref());
        failures.filter_map(|failure| Some((failure, Failure::of(failure.1.symptom.as_ref()?))))
    }

    /// The first failure that its folder does not allow.
    pub fn surprise(&self) -> Option<&(usize, TestResult)> {
        let Expectation { needed, tolerated, .. } = self.expectation?;
        self.failures()
            .find(|(_, kind)| !needed.contains(kind) && !tolerated.contains(kind))
            .map(|(it, _)| it)
    }

    pub fn is_as_expected(&self) -> bool {
        let has_needed = |it: Expectation| {
            it.needed.is_empty() || self.failures().any(|(_, kind)| it.needed.contains(&kind))
        };
        self.results.is_ok() && self.surprise().is_none() && self.expectation.is_none_or(has_needed)
    }
}

pub(crate) struct Jury<'a> {
    pub solver: Solver<'a>,
    pub rules: Rules,
    pub timeout: Duration,
    pub memory_limit: u64,
    pub is_legacy: bool,
    /// Each with the index of its group.
    pub tests: &'a [(usize, &'a TestFiles)],
    pub groups: usize,
}

impl Jury<'_> {
    /// Runs the `files` below `root` on all threads. `tick` ends each run, and each that is spared.
    pub fn judge(
        &self,
        root: &Path,
        files: Vec<PathBuf>,
        tick: impl Fn() + Sync,
    ) -> Result<Vec<Submission>> {
        let threads = self.solver.tuning.threads();
        let runners = build_all(&files, self.memory_limit, threads)?;
        let expected = |file: &PathBuf| {
            Expectation::of(file, root).map(|it| Expectation {
                tolerated: if self.is_legacy { it.tolerated } else { &[] },
                ..it
            })
        };
        let expectations: Vec<_> = files.iter().map(expected).collect();
        let settles = |submission: usize, result: &TestResult| {
            let tolerated = expectations[submission].map_or(&[][..], |it| it.tolerated);
            result
                .symptom
                .as_ref()
                .is_some_and(|symptom| !tolerated.contains(&Failure::of(symptom)))
        };
        // For each submission and group, the first test that is known to settle it.
        let settled: Vec<_> =
            (0..files.len() * self.groups).map(|_| AtomicUsize::new(usize::MAX)).collect();
        let settled_at = |submission: usize, test: usize| {
            &settled[submission * self.groups + self.tests[test].0]
        };
        // Neighbouring runs are of different submissions, so few start that are then not needed.
        let runs: Vec<_> = (0..self.tests.len())
            .flat_map(|test| (0..files.len()).map(move |it| (it, test)))
            .collect();
        let run = |&(submission, test): &(usize, usize)| {
            let runner = runners[submission]
                .as_ref()
                .ok()
                .filter(|_| test < settled_at(submission, test).load(Relaxed))?;
            let tester = Tester {
                solver: self.solver.clone().threads(1),
                runner,
                rules: self.rules,
                timeout: self.timeout,
            };
            Some(tester.run(self.tests[test].1).inspect(|result| {
                if settles(submission, result) {
                    settled_at(submission, test).fetch_min(test, Relaxed);
                }
            }))
        };
        let mut results = BTreeMap::<_, GroupResult>::new();
        for_each_in_order(
            &runs,
            threads,
            OPEN_FILES_PER_THREAD,
            run,
            |&(submission, test), result| {
                tick();
                let Some(result) = result
                    .filter(|_| test <= settled_at(submission, test).load(Relaxed))
                    .transpose()?
                else {
                    return Ok(());
                };
                let group = results.entry((submission, self.tests[test].0)).or_default();
                (group.tests_run, group.longest) =
                    (group.tests_run + 1, group.longest.max(result.cpu_time));
                if settles(submission, &result)
                    || result.symptom.is_some() && group.failure.is_none()
                {
                    group.failure = Some((test, result));
                }
                Ok(())
            },
        )?;
        let all = files.into_iter().zip(runners).zip(expectations).enumerate();
        let submission =
            |(index, ((file, runner), expectation)): (usize, ((_, Result<Runner>), _))| {
                let groups = (0..self.groups)
                    .map(|group| results.remove(&(index, group)).unwrap_or_default());
                Submission { file, expectation, results: runner.map(|_| groups.collect()) }
            };
        Ok(all.map(submission).collect())
    }
}
