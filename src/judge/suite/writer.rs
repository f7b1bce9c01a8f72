//! Stages a suite's tests: numbered, and each only once.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Report;
use super::maker::{Gauges, MadeTest, TestMaker};
use super::milestones::Milestones;
use super::own_tests::OwnTest;
use super::plan::{Standing, Test};
use crate::error::{ErrorKind, Result};
use crate::judge::oracle::Oracle;
use crate::judge::reference::judges_fault;
use crate::output::{Draft, Fingerprint, Origin, Staging};
use crate::pipeline::for_each_in_order;

/// Two for each test that waits for its turn, and a reference's pipes.
const OPEN_FILES_PER_THREAD: usize = 20;

pub(super) struct SuiteWriter<'w> {
    pub oracle: &'w Oracle<'w>,
    pub staging: &'w mut Staging,
    pub gauges: Gauges<'w>,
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
/// The large tests of a suite may take so many bytes, but it may always have so many that are
/// shaped and so many others.
const LARGE_BYTES: u64 = 32 << 20;
const MIN_LARGE: [usize; 2] = [2, 4];

/// A folder that tests are being written to.
pub(super) struct Shelf<'g> {
    pub folder: PathBuf,
    pub group: Option<&'g str>,
    /// One of so many that share the room for large tests.
    shares: usize,
    next: usize,
    digits: usize,
    /// The tests that could have been left out: how many have each answer, and the large ones.
    alike: BTreeMap<(Standing, Vec<u8>), usize>,
    large: [usize; 2],
    large_bytes: u64,
}

impl<'g> Shelf<'g> {
    pub fn new(folder: PathBuf, group: Option<&'g str>, shares: usize) -> Self {
        Self {
            folder,
            group,
            shares,
            next: 1,
            digits: 2,
            alike: BTreeMap::new(),
            large: [0; 2],
            large_bytes: 0,
        }
    }

    fn has_room_for(&self, standing: Standing) -> bool {
        let kind = usize::from(standing == Standing::Large);
        standing < Standing::Shaped
            || self.large[kind] < MIN_LARGE[kind].div_ceil(self.shares)
            || self.large_bytes < LARGE_BYTES / self.shares as u64
    }

    /// Whether it takes the test that has been `made`.
    fn takes(&mut self, standing: Standing, made: &MadeTest) -> bool {
        let most = match standing {
            Standing::Ordinary => MAX_ALIKE,
            Standing::Large => MAX_ALIKE_LARGE,
            Standing::Needed | Standing::Shaped => usize::MAX,
        };
        let alike = made
            .sole_answer
            .clone()
            .map(|answer| self.alike.entry((standing, answer)).or_default());
        let is_common = alike.is_some_and(|count| std::mem::replace(count, *count + 1) >= most);
        let is_taken = made.cases.is_err() || !is_common;
        if is_taken && standing >= Standing::Shaped {
            self.large[usize::from(standing == Standing::Large)] += 1;
            self.large_bytes += made.len;
        }
        is_taken
    }
}

impl SuiteWriter<'_> {
    pub fn has_own_test_in(&self, folder: &Path) -> bool {
        self.own.iter().any(|test| test.name.starts_with(folder))
    }

    pub fn write_folder(
        &mut self,
        shelf: &mut Shelf,
        tests: &[Test],
        milestones: Milestones,
    ) -> Result<()> {
        shelf.digits = (tests.len() + 20).to_string().len();
        self.write_tests(shelf, tests, |done| milestones.reach(done, tests.len()))?;
        // A judge refuses an empty folder, which only a problem with very few inputs would have.
        let is_empty = shelf.next == 1 && !self.has_own_test_in(&shelf.folder);
        if let Some(first) =
            tests.get(..1).filter(|_| is_empty && !shelf.folder.ends_with("sample"))
        {
            let seen = std::mem::take(&mut self.seen);
            self.write_tests(shelf, first, drop)?;
            self.seen = seen;
        }
        Ok(())
    }

    /// Makes the tests on all threads, and stages them in order. `tick` is told how many are done.
    pub fn write_tests(
        &mut self,
        shelf: &mut Shelf,
        tests: &[Test],
        tick: impl Fn(usize) + Sync,
    ) -> Result<()> {
        let threads = self.oracle.solver.tuning.threads();
        let oracle =
            if tests.len() < threads { self.oracle.clone() } else { self.oracle.on_one_thread() };
        let (maker, folder) =
            (TestMaker { oracle, gauges: self.gauges, group: shelf.group }, shelf.folder.clone());
        let (shared, mut done) = (Mutex::new((self, shelf)), 0);
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let draft = || lock().0.staging.draft();
        let make = |test: &Test| {
            // It has no number yet, since it may turn out to repeat another.
            let name =
                format!("the test {}", folder.join(format!("*-{}.in", test.label)).display());
            let is_wanted = lock().1.has_room_for(test.standing);
            is_wanted.then(|| maker.make(&test.content, &name, [draft()?, draft()?])).transpose()
        };
        let stage = |test: &Test, made: Result<Option<_>>| {
            done += 1;
            tick(done);
            let (writer, shelf) = &mut *lock();
            // Whether a test that is not wanted has been made depends on the threads.
            match (made, shelf.has_room_for(test.standing)) {
                (Ok(Some(made)), true) => writer.stage(shelf, test, made)?,
                (Ok(Some(made)), false) => made.drafts.into_iter().for_each(Draft::discard),
                (Err(error), true) => return Err(error),
                _ => {}
            }
            Ok(())
        };
        for_each_in_order(tests, threads, OPEN_FILES_PER_THREAD, make, stage).map(drop)
    }

    /// Does nothing if there is such an input already, or the `shelf` has enough like it.
    fn stage(
        &mut self,
        shelf: &mut Shelf,
        &Test { label, standing, .. }: &Test,
        made: MadeTest,
    ) -> Result<()> {
        if self.seen.contains(&made.fingerprint) || !shelf.takes(standing, &made) {
            made.drafts.into_iter().for_each(Draft::discard);
            return Ok(());
        }
        let MadeTest { drafts, fingerprint, cases, sole_answer, lacks_answers, .. } = made;
        self.seen.insert(fingerprint);
        self.lacks_answers |= lacks_answers;
        if !shelf.folder.ends_with("sample") {
            self.secrets += 1;
            sole_answer
                .into_iter()
                .for_each(|answer| *self.sole_answers.entry(answer).or_default() += 1);
        }
        let named = |number: usize| {
            shelf.folder.join(format!("{number:0digits$}-{label}.in", digits = shelf.digits))
        };
        let is_free = |name: PathBuf| {
            self.staging.is_free(&name) && self.staging.is_free(&name.with_extension("ans"))
        };
        let number = (shelf.next..).find(|&number| is_free(named(number))).unwrap_or_default();
        let name = named(number);
        let cases = cases.map_err(|error| match error.kind() {
            ErrorKind::Data | ErrorKind::Usage if error.line().is_some() => judges_fault(
                &format!("the test {} fails at {error}", name.display()),
                &drafts[0].file,
            ),
            _ => error,
        })?;
        for (draft, name) in drafts.into_iter().zip([name.clone(), name.with_extension("ans")]) {
            self.staging.keep(draft, &name, Some(Origin::Casemill))?;
        }
        (self.report.tests, self.report.cases) = (self.report.tests + 1, self.report.cases + cases);
        shelf.next = number + 1;
        Ok(())
    }
}
