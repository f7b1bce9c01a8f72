//! Runs the accepted submission on every test, which shows it right and gives a time limit.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::judge::runner::{Runner, USUAL_MEMORY_LIMIT};
use crate::judge::symptom::SolutionFailure;
use crate::judge::tester::{TestFiles, TestResult, Tester};
use crate::problem::Rules;
use crate::solver::Solver;
use crate::wording::significant;

/// The names of PyPy, which most judges run, and of CPython, which the others do.
const INTERPRETERS: [&[&str]; 2] = [&["pypy3"], &["python3", "python"]];
/// The second interpreter is given up on once it has been too slow for so many tests.
const MAX_TIMEOUTS: usize = 2;
const SET_ORDER: &str = "a likely cause is a loop over a set, whose order differs between the two\n\
                         help: loop over `sorted(...)`, or write a `check` that takes any answer";
/// Judges want at least twice the slowest run, and their machines differ from this one.
const SAFETY_FACTOR: f64 = 4.0;
const MAX_TIME: Duration = Duration::from_secs(60);

pub(super) enum AcceptedProgram<'a> {
    Python(PathBuf),
    Built(&'a Runner),
}

pub(crate) struct TimeLimit {
    pub seconds: f64,
    /// Where it comes from.
    pub origin: String,
    pub warning: Option<String>,
}

impl TimeLimit {
    fn given(limit: Duration, warning: Option<String>) -> Self {
        Self { seconds: limit.as_secs_f64(), origin: "as given".into(), warning }
    }

    /// Each of the `tests` comes with its name within the package.
    pub(super) fn new(
        solver: &Solver,
        submission: AcceptedProgram,
        tests: &[(PathBuf, TestFiles)],
        given: Option<Duration>,
    ) -> Result<Self> {
        let path = match submission {
            AcceptedProgram::Built(runner) => {
                return Self::measure(
                    SubmissionRun { solver, runner, manner: "", tests },
                    given,
                    None,
                );
            }
            AcceptedProgram::Python(path) => Path::new(".").join(path),
        };
        let runner = |&name: &&str| {
            let runner = Runner::new(vec![name.into(), path.clone().into()], USUAL_MEMORY_LIMIT)?;
            Ok((runner, format!(" under {name}")))
        };
        let installed =
            INTERPRETERS.iter().filter_map(|names| names.iter().find(|it| is_python(it)));
        let runners = installed.map(runner).collect::<Result<Vec<_>>>()?;
        let mut trials =
            runners.iter().map(|(runner, manner)| SubmissionRun { solver, runner, manner, tests });
        match (trials.next(), given) {
            (Some(timed), _) => Self::measure(timed, given, trials.next()),
            (None, Some(given)) => Ok(Self::given(
                given,
                Some("there is no Python here, so the accepted submission is untried".into()),
            )),
            (None, None) => Err(Error::usage(
                "there is no Python here to time the accepted submission; give --time-limit",
            )),
        }
    }

    /// The `other` trial has to give the right answers too, as far as it is quick enough.
    fn measure(
        timed: SubmissionRun,
        given: Option<Duration>,
        other: Option<SubmissionRun>,
    ) -> Result<Self> {
        let (tester, manner) = (timed.tester(given.unwrap_or(MAX_TIME))?, timed.manner);
        let (mut slowest, mut too_slow) = (Duration::ZERO, None);
        for test @ (name, files) in timed.tests {
            let result = tester.run(files)?;
            slowest = slowest.max(result.cpu_time);
            match (&result.symptom, other) {
                (None, _) => {}
                (Some(SolutionFailure::TimeOut(_)), _) if given.is_some() => {
                    too_slow = Some(name.display());
                    break;
                }
                (Some(SolutionFailure::WrongAnswer(_)), Some(other))
                    if other.tester(tester.timeout)?.run(files)?.symptom.is_none() =>
                {
                    return Err(timed.failure(test, result, Some(other)));
                }
                (Some(_), _) => return Err(timed.failure(test, result, None)),
            }
        }
        if let Some((given, name)) = given.zip(too_slow) {
            let warning =
                format!("the accepted submission is over the time limit on {name}{manner}");
            return Ok(Self::given(given, Some(warning)));
        }
        let seconds = (SAFETY_FACTOR * slowest.as_secs_f64()).ceil().max(1.0);
        if let Some(other) = other {
            other.confirm(timed, Duration::from_secs_f64(seconds))?;
        }
        let took = format!(
            "the accepted submission takes up to {} s{manner}",
            significant(slowest.as_secs_f64())
        );
        Ok(match given {
            Some(given) => Self::given(
                given,
                (2 * slowest > given).then(|| format!("{took}, over half the time limit")),
            ),
            None => Self { seconds, origin: format!("measured: {took}"), warning: None },
        })
    }
}

/// One way to run the accepted submission.
#[derive(Clone, Copy)]
struct SubmissionRun<'a> {
    solver: &'a Solver<'a>,
    runner: &'a Runner,
    /// As in ` under pypy3`.
    manner: &'a str,
    tests: &'a [(PathBuf, TestFiles)],
}

impl<'a> SubmissionRun<'a> {
    fn tester(self, timeout: Duration) -> Result<Tester<'a>> {
        let Self { solver, runner, .. } = self;
        // Without a `check`, the judges' stock checker decides.
        let has_no_slack = solver.problem.file()?.settings.judging.check.is_none();
        let rules = Rules { has_no_slack, ..solver.problem.rules(false)? };
        Ok(Tester { solver: solver.clone().without_solution(), runner, rules, timeout })
    }

    /// Fails if it gives a wrong answer to a test that the `passed` trial has got right.
    fn confirm(self, passed: Self, timeout: Duration) -> Result<()> {
        let (tester, mut timeouts) = (self.tester(timeout)?, 0);
        for test @ (_, files) in self.tests {
            let result = tester.run(files)?;
            match result.symptom {
                Some(SolutionFailure::WrongAnswer(_) | SolutionFailure::Crash(_)) => {
                    return Err(self.failure(test, result, Some(passed)));
                }
                Some(_) if timeouts + 1 == MAX_TIMEOUTS => break,
                Some(_) => timeouts += 1,
                None => {}
            }
        }
        Ok(())
    }

    fn failure(
        self,
        (name, _): &(PathBuf, TestFiles),
        result: TestResult,
        passed: Option<Self>,
    ) -> Error {
        let symptom = result.symptom.map_or(String::new(), |symptom| symptom.to_string());
        let stderr = result.stderr_tail.last().map_or(String::new(), |line| format!(" ({line})"));
        let advice = passed.map_or_else(
            || "help: --reference SOURCE makes another program the accepted submission".into(),
            |passed| format!("note: it passes{}; {SET_ORDER}", passed.manner),
        );
        Error::usage(format!(
            "the accepted submission fails on {}{}: {symptom}{stderr}\n{advice}",
            name.display(),
            self.manner
        ))
    }
}

/// Whether it runs, and is 3.9 or later.
fn is_python(name: &str) -> bool {
    let probe = Command::new(name).args(["-c", "str.removeprefix"]).stdin(Stdio::null()).output();
    probe.is_ok_and(|ran| ran.status.success())
}
