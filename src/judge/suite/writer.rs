//! Stages a suite's tests: numbered, and each only once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Report;
use super::maker::{MadeTest, TestMaker};
use super::own_tests::OwnTest;
use super::plan::Test;
use crate::error::{ErrorKind, Result};
use crate::generate::Coverage;
use crate::judge::oracle::Oracle;
use crate::judge::reference::judges_fault;
use crate::output::{Draft, Fingerprint, Origin, Staging};
use crate::pipeline::for_each_in_order;

/// Two for each test that waits for its turn, and a reference's pipes.
const OPEN_FILES_PER_THREAD: usize = 20;

pub(super) struct SuiteWriter<'w> {
    pub oracle: &'w Oracle<'w>,
    pub staging: &'w mut Staging,
    pub coverage: Option<&'w Coverage<'w>>,
    pub own: &'w [OwnTest],
    /// The inputs so far.
    pub seen: HashSet<Fingerprint>,
    pub report: Report,
}

/// Numbers the tests of a folder.
pub(super) struct Numbering {
    next: usize,
    digits: usize,
}

impl SuiteWriter<'_> {
    pub fn has_own_test_in(&self, folder: &Path) -> bool {
        self.own.iter().any(|test| test.name.starts_with(folder))
    }

    pub fn write_folder(
        &mut self,
        folder: &Path,
        group: Option<&str>,
        tests: Vec<Test>,
    ) -> Result<Numbering> {
        let mut numbering = Numbering { next: 1, digits: (tests.len() + 20).to_string().len() };
        self.write_tests(folder, &mut numbering, group, &tests)?;
        // A judge refuses an empty folder, which only a problem with very few inputs would have.
        let is_empty = numbering.next == 1 && !self.has_own_test_in(folder);
        if let Some(first) = tests.get(..1).filter(|_| is_empty && !folder.ends_with("sample")) {
            let seen = std::mem::take(&mut self.seen);
            self.write_tests(folder, &mut numbering, group, first)?;
            self.seen = seen;
        }
        Ok(numbering)
    }

    /// Makes the tests on all threads, and stages them in order.
    pub fn write_tests(
        &mut self,
        folder: &Path,
        numbering: &mut Numbering,
        group: Option<&str>,
        tests: &[Test],
    ) -> Result<()> {
        let threads = self.oracle.solver.tuning.threads();
        let oracle =
            if tests.len() < threads { self.oracle.clone() } else { self.oracle.on_one_thread() };
        let maker = TestMaker { oracle, coverage: self.coverage, group };
        let writer = Mutex::new(self);
        let lock = || writer.lock().unwrap_or_else(PoisonError::into_inner);
        let draft = || lock().staging.draft();
        let make = |test: &Test| {
            // It has no number yet, since it may turn out to repeat another.
            let name =
                format!("the test {}", folder.join(format!("*-{}.in", test.label)).display());
            maker.make(&test.content, &name, [draft()?, draft()?])
        };
        let stage =
            |test: &Test, made: Result<_>| lock().stage(folder, numbering, test.label, made?);
        for_each_in_order(tests, threads, OPEN_FILES_PER_THREAD, make, stage).map(drop)
    }

    /// Does nothing if there is such an input already.
    fn stage(
        &mut self,
        folder: &Path,
        numbering: &mut Numbering,
        label: &str,
        made: MadeTest,
    ) -> Result<()> {
        let MadeTest { drafts, fingerprint, cases } = made;
        if !self.seen.insert(fingerprint) {
            drafts.into_iter().for_each(Draft::discard);
            return Ok(());
        }
        let named = |number: usize| {
            folder.join(format!("{number:0digits$}-{label}.in", digits = numbering.digits))
        };
        let is_free = |name: PathBuf| {
            self.staging.is_free(&name) && self.staging.is_free(&name.with_extension("ans"))
        };
        let number = (numbering.next..).find(|&number| is_free(named(number))).unwrap_or_default();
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
        numbering.next = number + 1;
        Ok(())
    }
}
