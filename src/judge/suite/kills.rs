//! Adds a test for each wrong solution that the suite so far does not fail.

use std::path::PathBuf;

use super::kill_search::KillSearch;
use super::plan::SuitePlanner;
use super::writer::{SuiteWriter, TestFolder};
use super::{OPEN_FILES_PER_RUN, ProgressRange, Suite};
use crate::error::Result;
use crate::input::walk::is_test_input;
use crate::judge::tester::TestFiles;
use crate::pipeline::for_each_in_order;
use crate::schema::Case;
use crate::wording::counted;

impl Suite<'_> {
    pub(super) fn stage_kills(
        &self,
        writer: &mut SuiteWriter,
        folder: &mut TestFolder,
        (planner, starts): (&SuitePlanner, &[Case]),
        progress: ProgressRange,
    ) -> Result<()> {
        let (search, wrong) =
            (KillSearch { suite: self, sources: planner.sources, starts }, &self.wrong.all);
        let (tests, mut survivors) = (test_files(writer), Vec::new());
        let run = |(_, runner): &(PathBuf, _)| search.slowest(runner, &tests);
        let mut indices = 0..;
        for_each_in_order(
            wrong,
            self.oracle.solver.tuning.threads(),
            OPEN_FILES_PER_RUN,
            run,
            |_, slowest| {
                survivors.extend(indices.next().zip(slowest?));
                Ok(())
            },
        )?;
        let mut unfailed = 0;
        for (done, &(index, (time, slowest))) in survivors.iter().enumerate() {
            progress.reach(done + 1, survivors.len() + 1);
            let (name, runner) = &wrong[index];
            let is_new = |test: &TestFiles| !tests.iter().any(|old| old.input == test.input);
            let passes_new = |writer: &SuiteWriter| {
                search
                    .slowest(runner, &Vec::from_iter(test_files(writer).into_iter().filter(is_new)))
                    .map(|it| it.is_some())
            };
            if !passes_new(writer)? {
                continue;
            }
            let slowest = slowest
                .map(|test| self.oracle.cases_in(&test.input))
                .transpose()?
                .unwrap_or_default();
            if let Some(cases) = search.failing_input(runner, (time, slowest))? {
                writer.write_tests(folder, &[planner.whole("kill", &cases)], drop)?;
            }
            if passes_new(writer)? {
                unfailed += 1;
                writer.report.warnings.push(format!("found no test that {} fails", name.display()));
            }
        }
        let all = counted(wrong.len(), "wrong solution");
        writer.report.strengths.push(format!("the tests fail {} of {all}", wrong.len() - unfailed));
        Ok(())
    }
}

/// The tests so far, the smaller ones first.
fn test_files(SuiteWriter { staging, own, .. }: &SuiteWriter) -> Vec<TestFiles> {
    let names =
        staging.names().filter(|name| is_test_input(name)).chain(own.iter().map(|test| &test.name));
    let files = |name: &PathBuf| TestFiles {
        input: staging.path_of(name),
        answer: Some(staging.path_of(&name.with_extension("ans"))),
    };
    let mut tests: Vec<_> = names.map(files).collect();
    tests.sort_by_cached_key(|test| test.input.metadata().map_or(0, |about| about.len()));
    tests
}
