//! Stages a suite's tests: numbered, and each only once.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Report;
use super::maker::{CoverageTrackers, MadeTest, TestMaker};
use super::own_tests::OwnTest;
use super::plan::{Test, TestPriority};
use super::progress::ProgressRange;
use crate::error::{ErrorKind, Result};
use crate::judge::input_copy::error_with_saved_input;
use crate::judge::oracle::Oracle;
use crate::judge::reference::FRAMING_ADVICE;
use crate::output::{Draft, Fingerprint, Origin, Staging};
use crate::pipeline::for_each_in_order;
use crate::wording::quote;

/// An answer that fails at most one test in so many gets a warning.
const FEW_FAILURES: usize = 10;
/// Two for each test that waits for its turn, and a reference's pipes.
const OPEN_FILES_PER_THREAD: usize = 20;

pub(super) struct SuiteWriter<'w> {
    pub oracle: &'w Oracle<'w>,
    pub staging: &'w mut Staging,
    pub trackers: CoverageTrackers<'w>,
    pub own: &'w [OwnTest],
    /// The inputs so far.
    pub seen: HashSet<Fingerprint>,
    /// How many secret tests each answer passes by itself.
    pub sole_answers: BTreeMap<Vec<u8>, usize>,
    pub secrets: usize,
    pub lacks_answers: bool,
    pub report: Report,
}

/// So many ordinary tests of a folder may have the same answer, and so many large ones.
const MAX_ALIKE: usize = 6;
const MAX_ALIKE_LARGE: usize = 2;
/// The bytes that a suite's large tests may take together.
const LARGE_BYTES: u64 = 32 << 20;
/// How many shaped tests, and how many other large ones, are kept even beyond that.
const MIN_LARGE: [usize; 2] = [2, 4];

/// A folder that tests are being written to.
pub(super) struct TestFolder<'g> {
    pub path: PathBuf,
    pub group: Option<&'g str>,
    holds_samples: bool,
    /// One of so many that share the room for large tests.
    shares: usize,
    next: usize,
    digits: usize,
    /// The tests that could have been left out: how many have each answer, and the large ones.
    alike: BTreeMap<(TestPriority, Vec<u8>), usize>,
    large: [usize; 2],
    large_bytes: u64,
}

impl<'g> TestFolder<'g> {
    pub fn new(path: PathBuf, group: Option<&'g str>, shares: usize) -> Self {
        Self {
            path,
            group,
            holds_samples: false,
            shares,
            next: 1,
            digits: 2,
            alike: BTreeMap::new(),
            large: [0; 2],
            large_bytes: 0,
        }
    }

    pub fn of_samples(root: &Path) -> Self {
        Self { holds_samples: true, ..Self::new(root.join("sample"), None, 1) }
    }

    fn has_room_for(&self, priority: TestPriority) -> bool {
        let kind = usize::from(priority == TestPriority::Large);
        priority < TestPriority::Shaped
            || self.large[kind] < MIN_LARGE[kind].div_ceil(self.shares)
            || self.large_bytes < LARGE_BYTES / self.shares as u64
    }

    /// Whether it takes the test that has been `made`.
    fn takes(&mut self, priority: TestPriority, made: &MadeTest) -> bool {
        let most = match priority {
            TestPriority::Ordinary => MAX_ALIKE,
            TestPriority::Large => MAX_ALIKE_LARGE,
            TestPriority::Needed | TestPriority::Shaped => usize::MAX,
        };
        let mut is_common = false;
        if let Some(answer) = &made.sole_answer {
            let count = self.alike.entry((priority, answer.clone())).or_default();
            *count += 1;
            is_common = *count > most;
        }
        let is_taken = made.cases.is_err() || !is_common;
        if is_taken && priority >= TestPriority::Shaped {
            self.large[usize::from(priority == TestPriority::Large)] += 1;
            self.large_bytes += made.len;
        }
        is_taken
    }
}

impl<'w> SuiteWriter<'w> {
    pub fn new(
        oracle: &'w Oracle<'w>,
        staging: &'w mut Staging,
        own: &'w [OwnTest],
        trackers: CoverageTrackers<'w>,
    ) -> Self {
        let inputs = own.iter().filter_map(|test| File::open(&test.files.input).ok());
        Self {
            oracle,
            staging,
            trackers,
            own,
            seen: inputs.flat_map(Fingerprint::of).collect(),
            sole_answers: BTreeMap::new(),
            secrets: 0,
            lacks_answers: false,
            report: Report::default(),
        }
    }

    pub fn warn_of_answers(&mut self) {
        let (secrets, warnings) = (self.secrets, &mut self.report.warnings);
        let is_dominant =
            |&(_, &count): &(_, &usize)| secrets > 2 && (secrets - count) * FEW_FAILURES <= secrets;
        if let Some((answer, count)) = self.sole_answers.iter().find(is_dominant) {
            warnings.push(format!(
                "the answer {} passes {count} of the {secrets} secret tests; a `generate_NAME` can build cases with others",
                quote(answer)
            ));
        }
        if self.lacks_answers
            && self.oracle.reference.is_some()
            && self.oracle.solver.problem.schema.envelope.framing.is_none()
        {
            warnings.push(format!(
                "the reference gives fewer answers than there are cases\n{FRAMING_ADVICE}"
            ));
        }
    }

    pub fn has_own_test_in(&self, folder: &Path) -> bool {
        self.own.iter().any(|test| test.name.starts_with(folder))
    }

    pub fn write_folder(
        &mut self,
        folder: &mut TestFolder,
        tests: &[Test],
        progress: ProgressRange,
    ) -> Result<()> {
        folder.digits = (tests.len() + 20).to_string().len();
        self.write_tests(folder, tests, |done| progress.reach(done, tests.len()))?;
        // A judge refuses an empty folder, which only a problem with very few inputs would have.
        let is_empty = folder.next == 1 && !self.has_own_test_in(&folder.path);
        if let Some(first) = tests.get(..1).filter(|_| is_empty && !folder.holds_samples) {
            let seen = std::mem::take(&mut self.seen);
            self.write_tests(folder, first, drop)?;
            self.seen = seen;
        }
        Ok(())
    }

    /// Makes the tests on all threads, and stages them in order. `tick` is told how many are done.
    pub fn write_tests(
        &mut self,
        folder: &mut TestFolder,
        tests: &[Test],
        tick: impl Fn(usize) + Sync,
    ) -> Result<()> {
        let threads = self.oracle.solver.tuning.threads();
        let oracle =
            if tests.len() < threads { self.oracle.clone() } else { self.oracle.on_one_thread() };
        let (maker, path) = (
            TestMaker { oracle, trackers: self.trackers, group: folder.group },
            folder.path.clone(),
        );
        let (shared, mut done) = (Mutex::new((self, folder)), 0);
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let draft = || lock().0.staging.draft();
        let make = |test: &Test| {
            // It has no number yet, since it may turn out to repeat another.
            let name = format!("the test {}", path.join(format!("*-{}.in", test.label)).display());
            let is_wanted = lock().1.has_room_for(test.priority);
            is_wanted.then(|| maker.make(&test.content, &name, [draft()?, draft()?])).transpose()
        };
        let stage = |test: &Test, made: Result<Option<_>>| {
            done += 1;
            tick(done);
            let (writer, folder) = &mut *lock();
            // Whether a test that is not wanted has been made depends on the threads.
            match (made, folder.has_room_for(test.priority)) {
                (Ok(Some(made)), true) => writer.stage(folder, test, made)?,
                (Ok(Some(made)), false) => made.drafts.into_iter().for_each(Draft::discard),
                (Err(error), true) => return Err(error),
                _ => {}
            }
            Ok(())
        };
        for_each_in_order(tests, threads, OPEN_FILES_PER_THREAD, make, stage).map(drop)
    }

    /// Does nothing if there is such an input already, or the `folder` has enough like it.
    fn stage(
        &mut self,
        folder: &mut TestFolder,
        &Test { label, priority, .. }: &Test,
        made: MadeTest,
    ) -> Result<()> {
        if self.seen.contains(&made.fingerprint) || !folder.takes(priority, &made) {
            made.drafts.into_iter().for_each(Draft::discard);
            return Ok(());
        }
        let MadeTest { drafts, fingerprint, cases, sole_answer, lacks_answers, .. } = made;
        self.seen.insert(fingerprint);
        self.lacks_answers |= lacks_answers;
        if !folder.holds_samples {
            self.secrets += 1;
            if let Some(answer) = sole_answer {
                *self.sole_answers.entry(answer).or_default() += 1;
            }
        }
        let named = |number: usize| {
            folder.path.join(format!("{number:0digits$}-{label}.in", digits = folder.digits))
        };
        let is_free = |name: PathBuf| {
            self.staging.is_free(&name) && self.staging.is_free(&name.with_extension("ans"))
        };
        let number = (folder.next..).find(|&number| is_free(named(number))).unwrap_or_default();
        let name = named(number);
        let cases = cases.map_err(|error| match error.kind() {
            ErrorKind::Data | ErrorKind::Usage if error.line().is_some() => error_with_saved_input(
                &format!("the test {} fails at {error}", name.display()),
                &drafts[0].file,
            ),
            _ => error,
        })?;
        for (draft, name) in drafts.into_iter().zip([name.clone(), name.with_extension("ans")]) {
            self.staging.keep(draft, &name, Some(Origin::Casemill))?;
        }
        (self.report.tests, self.report.cases) = (self.report.tests + 1, self.report.cases + cases);
        folder.next = number + 1;
        Ok(())
    }
}
