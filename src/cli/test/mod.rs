//! `casemill test`.

mod submissions;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::options::{ProblemArgument, SolutionOptions, Speed, seconds};
use super::progress::{Extent, Progress};
use super::report::{Exit, is_closed_pipe, print, say};
use crate::error::{Error, Result};
use crate::input::walk::find_test_inputs;
use crate::judge::export::output_limit_of;
use crate::judge::runner::shown_stderr;
use crate::judge::tester::{TestFiles, TestResult, Tester};
use crate::output::Protected;
use crate::wording::counted;

/// Run a solution on every NAME.in below a folder, and show its verdicts, times and memory
#[derive(Args)]
#[command(mut_arg("command", |it| it.required(false).required_unless_present("submissions")))]
#[command(after_help = "\
Examples:
  casemill test krug data/ -- solution.cpp
  casemill test krug data/ --submissions submissions/")]
pub(super) struct TestCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The tests; a NAME.ans beside one is its answer
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Count a run that takes more CPU time as a failure
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    timeout: Duration,
    /// Stop at the first test that the command fails
    #[arg(long)]
    fail_fast: bool,
    /// Hold every source file below DIR to the verdict that its folder names
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    submissions: Option<PathBuf>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    solution: SolutionOptions,
    #[command(flatten)]
    speed: Speed,
}

/// A test's name and result.
type NamedResult = (String, TestResult);

impl TestCommand {
    pub fn run(self) -> Result<Exit> {
        crate::os::release_freed_memory();
        let (problem, tests) = (self.problem.load()?, self.find_tests()?);
        if let Some(test) =
            tests.iter().find(|test| test.answer.is_none() && problem.solution.is_none())
        {
            let (name, input) = (problem.name(), test.input.display());
            return Err(Error::usage(format!(
                "{name} has no `solve`, and {input} no .ans; `solve --write-ans --reference` \
                 writes those"
            )));
        }
        let files = tests.iter().flat_map(|test| [&test.input].into_iter().chain(&test.answer));
        let protected = self.problem.protected().and(files).and_command(&self.solution.command);
        let (solver, rules) = (self.speed.solver(&problem)?, problem.rules(false)?);
        if let Some(root) = &self.submissions {
            return self.judge_submissions(root, (solver, rules), &tests, protected);
        }
        let runner = &self.solution.prepare()?;
        let tester = Tester { solver, runner, rules, timeout: self.timeout };

        let rows = Progress::during(Extent::steps(tests.len() as u64), |progress| {
            let mut rows: Vec<NamedResult> = Vec::new();
            for test in &tests {
                rows.push((self.name_of(test).display().to_string(), tester.run(test)?));
                progress.meter.fetch_add(1, Relaxed);
                if self.fail_fast && passed(&rows[rows.len() - 1..]) == 0 {
                    break;
                }
            }
            Ok::<_, Error>(rows)
        })?;
        self.warn_of_long_output(&tests, &rows);
        let report =
            if self.json { as_json(&rows, tests.len()) } else { table(&rows, tests.len()) };
        conclude(&report, &protected, passed(&rows) == rows.len())
    }

    fn name_of<'t>(&self, test: &'t TestFiles) -> &'t Path {
        let name = test.input.strip_prefix(&self.folder).ok();
        name.filter(|name| name.file_name().is_some()).unwrap_or(&test.input)
    }

    fn warn_of_long_output(&self, tests: &[TestFiles], rows: &[NamedResult]) {
        let passed = rows.iter().filter(|(_, result)| result.symptom.is_none());
        let Some((name, longest)) = passed.max_by_key(|(_, result)| result.output_len) else {
            return;
        };
        let answer_len = tests.iter().map(TestFiles::answer_len).max().unwrap_or(0);
        let limit = output_limit_of(&self.folder, answer_len);
        if longest.output_len > limit << 20 {
            let written = mebibytes(longest.output_len);
            say(format_args!(
                "warning: on {name} the command writes {written} to stdout and stderr, which is \
                 over a judge's output limit of {limit} MiB"
            ));
        }
    }

    fn find_tests(&self) -> Result<Vec<TestFiles>> {
        self.folder.metadata().map_err(|cause| Error::unopened(self.folder.display(), cause))?;
        let (inputs, errors) = find_test_inputs(std::slice::from_ref(&self.folder));
        let none = || Error::usage(format!("found no NAME.in file in {}", self.folder.display()));
        match errors.into_iter().next().or_else(|| inputs.is_empty().then(none)) {
            Some(error) => Err(error),
            None => Ok(inputs.iter().map(|input| TestFiles::beside(input)).collect()),
        }
    }
}

fn conclude(report: &str, protected: &Protected, is_well: bool) -> Result<Exit> {
    match print(report, protected) {
        Err(error) if !is_closed_pipe(&error) => Err(error),
        _ => Ok(if is_well { Exit::DONE } else { Exit::BAD_DATA }),
    }
}

fn passed(rows: &[NamedResult]) -> usize {
    rows.iter().filter(|(_, result)| result.symptom.is_none()).count()
}

fn verdict(result: &TestResult) -> &'static str {
    result.symptom.as_ref().map_or("ok", |symptom| symptom.name())
}

fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

/// There are so many `tests`, of which the last may not have been run.
fn table(rows: &[NamedResult], tests: usize) -> String {
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).max(4);
    let mut table =
        format!("{:width$}  {:14}  {:>8}  {:>10}\n", "test", "verdict", "time", "memory");
    for (name, result) in rows {
        let memory = result.peak_memory.map_or("-".into(), mebibytes);
        table += &format!(
            "{name:width$}  {:14}  {:>6.3} s  {memory:>10}\n",
            verdict(result),
            result.cpu_time.as_secs_f64()
        );
    }
    let skipped = if tests > rows.len() {
        format!(", and skipped {}", tests - rows.len())
    } else {
        String::new()
    };
    table += &format!("\npassed {} of {}{skipped}\n", passed(rows), counted(tests, "test"));
    let failure = rows
        .iter()
        .find_map(|(name, result)| Some((name, result.symptom.as_ref()?, &result.stderr_tail)));
    table.extend(
        failure.map(|(name, symptom, stderr)| {
            format!("{name}: {symptom:#}{}\n", shown_stderr(stderr))
        }),
    );
    table
}

fn as_json(rows: &[NamedResult], all: usize) -> String {
    let test = |(name, result): &NamedResult| {
        json!({
            "name": name,
            "verdict": verdict(result),
            "seconds": result.cpu_time.as_secs_f64(),
            "peak_memory_bytes": result.peak_memory,
            "message": result.symptom.as_ref().map(ToString::to_string),
        })
    };
    let tests: Vec<_> = rows.iter().map(test).collect();
    format!(
        "{:#}\n",
        json!({ "passed": passed(rows), "failed": rows.len() - passed(rows), "skipped": all - rows.len(), "tests": tests })
    )
}
