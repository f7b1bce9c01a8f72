//! `casemill test --submissions`.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;

use super::{TestCommand, conclude, verdict};
use crate::cli::progress::{Extent, Progress};
use crate::cli::report::{Exit, say};
use crate::error::Result;
use crate::judge::export::is_in_legacy_package;
use crate::judge::runner::shown_stderr;
use crate::judge::submissions::{Expectation, GroupResult, Jury, Submission, find_sources};
use crate::judge::tester::TestFiles;
use crate::output::Protected;
use crate::problem::Rules;
use crate::solver::Solver;
use crate::wording::counted;

/// Files of these kinds beside submissions are none themselves.
const COMPANIONS: [&str; 6] = ["h", "hpp", "md", "txt", "yaml", "yml"];

struct Standings {
    /// Each with its name.
    submissions: Vec<(String, Submission)>,
    groups: Vec<String>,
    tests: Vec<String>,
}

impl TestCommand {
    pub(super) fn judge_submissions(
        &self,
        root: &Path,
        (solver, rules): (Solver, Rules),
        tests: &[TestFiles],
        protected: Protected,
    ) -> Result<Exit> {
        let (files, others) = find_sources(root)?;
        for other in others
            .iter()
            .filter(|it| it.extension().is_some_and(|own| !COMPANIONS.iter().any(|it| own == *it)))
        {
            say(format_args!(
                "warning: {} is not run, since casemill cannot build its kind of file",
                other.display()
            ));
        }
        for file in files.iter().filter(|file| Expectation::of(file, root).is_none()) {
            let (file, folders) = (file.display(), Expectation::folders());
            say(format_args!(
                "warning: {file} is held to no verdict, since it is in none of these folders: {folders}"
            ));
        }
        let mut groups = Vec::new();
        let grouped = |test| {
            let group = group_of(self.name_of(test));
            let index = groups.iter().position(|known| *known == group).unwrap_or(groups.len());
            if index == groups.len() {
                groups.push(group);
            }
            (index, test)
        };
        let (grouped, protected): (Vec<_>, _) =
            (tests.iter().map(grouped).collect(), protected.and(&files));
        let (timeout, memory_limit, is_legacy) =
            (self.timeout, self.solution.memory_limit, is_in_legacy_package(root));
        let jury = Jury {
            solver,
            rules,
            timeout,
            memory_limit,
            is_legacy,
            tests: &grouped,
            groups: groups.len(),
        };
        let submissions =
            Progress::during(Extent::steps((files.len() * tests.len()) as u64), |progress| {
                jury.judge(root, files, || _ = progress.meter.fetch_add(1, Relaxed))
            })?;
        let named = |it: Submission| {
            let name = it.file.strip_prefix(root).ok().filter(|name| name.file_name().is_some());
            (name.unwrap_or(&it.file).display().to_string(), it)
        };
        let tests = tests.iter().map(|test| self.name_of(test).display().to_string()).collect();
        let standings =
            Standings { submissions: submissions.into_iter().map(named).collect(), groups, tests };
        let report =
            if self.json { format!("{:#}\n", standings.as_json()) } else { standings.table() };
        conclude(&report, &protected, standings.as_expected() == standings.submissions.len())
    }
}

/// The folder of the test of that `name`, without any `secret/` before it.
fn group_of(name: &Path) -> String {
    let folders: Vec<_> =
        name.parent().into_iter().flatten().map(|it| it.to_string_lossy()).collect();
    let within = folders
        .iter()
        .position(|it| it == "secret" || it == "sample")
        .map_or(&folders[..], |at| &folders[at..]);
    match within {
        [secret, group, ..] if secret == "secret" => group.to_string(),
        [first, ..] => first.to_string(),
        [] => "tests".into(),
    }
}

fn verdict_of(group: &GroupResult) -> &'static str {
    group.failure.as_ref().map_or("ok", |(_, result)| verdict(result))
}

impl Standings {
    fn as_expected(&self) -> usize {
        self.submissions.iter().filter(|(_, it)| it.is_as_expected()).count()
    }

    /// Why `submission` is not as expected.
    fn complaint(&self, submission: &Submission) -> Option<String> {
        let surprise = submission
            .surprise()
            .and_then(|(test, result)| Some((test, result.symptom.as_ref()?, result)));
        (!submission.is_as_expected()).then(|| match (&submission.results, surprise) {
            (Err(error), _) => error.to_string(),
            (_, Some((&test, symptom, result))) => {
                format!("{}: {symptom}{}", self.tests[test], shown_stderr(&result.stderr_tail))
            }
            _ => {
                "no test gives it the verdict of its folder; `gen --suite --kill` seeks one".into()
            }
        })
    }

    fn table(&self) -> String {
        let cells = |(name, submission): &(String, Submission)| {
            let cell = |group: &GroupResult| {
                format!("{} {:.2} s", verdict_of(group), group.longest.as_secs_f64())
            };
            let groups = submission
                .results
                .as_ref()
                .map_or(vec!["not built".into(); self.groups.len()], |all| {
                    all.iter().map(cell).collect()
                });
            let mark = if submission.is_as_expected() { "" } else { "unexpected" };
            [vec![name.clone()], groups, vec![mark.into()]].concat()
        };
        let heading = [&["submission".into()], &self.groups[..], &[String::new()]].concat();
        let rows: Vec<Vec<String>> =
            [heading].into_iter().chain(self.submissions.iter().map(cells)).collect();
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
        let mut table = String::new();
        for row in &rows {
            let line: String =
                row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
            table.extend([line.trim_end(), "\n"]);
        }
        table += &format!(
            "\n{} of {} as expected\n",
            self.as_expected(),
            counted(self.submissions.len(), "submission")
        );
        table.extend(
            self.submissions
                .iter()
                .filter_map(|(name, it)| Some(format!("{name}: {}\n", self.complaint(it)?))),
        );
        table
    }

    fn as_json(&self) -> serde_json::Value {
        let group = |(name, group): (&String, &GroupResult)| {
            let failure = group.failure.as_ref();
            json!({
                "name": name,
                "verdict": verdict_of(group),
                "tests_run": group.tests_run,
                "seconds": group.longest.as_secs_f64(),
                "test": failure.map(|&(test, _)| &self.tests[test]),
                "message": failure.and_then(|(_, result)| result.symptom.as_ref()).map(ToString::to_string),
            })
        };
        let submission = |(name, it): &(String, Submission)| {
            json!({
                "name": name,
                "expected": it.expectation.map(|it| it.folder),
                "as_expected": it.is_as_expected(),
                "message": self.complaint(it),
                "groups": self.groups.iter().zip(it.results.iter().flatten()).map(group).collect::<Vec<_>>(),
            })
        };
        let (passed, all) =
            (self.as_expected(), self.submissions.iter().map(submission).collect::<Vec<_>>());
        json!({ "passed": passed, "failed": all.len() - passed, "submissions": all })
    }
}
