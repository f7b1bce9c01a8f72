//! Runs the accepted submission on every test, which shows it right and gives a time limit.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::judge::runner::{Runner, USUAL_MEMORY_LIMIT};
use crate::judge::symptom::SolutionFailure;
use crate::judge::tester::{TestFiles, Tester};
use crate::problem::Rules;
use crate::solver::Solver;
use crate::wording::significant;

/// Judges run Python with the first. The others stand in for it.
const INTERPRETERS: [&str; 3] = ["pypy3", "python3", "python"];
/// Judges want at least twice the slowest run, and their machines differ from this one.
const SAFETY_FACTOR: f64 = 4.0;
const MAX_TIME: Duration = Duration::from_secs(60);

pub(super) enum Submission<'a> {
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

    /// `tests` have their names.
    pub(super) fn new(
        solver: &Solver,
        submission: Submission,
        tests: &[(PathBuf, TestFiles)],
        given: Option<Duration>,
    ) -> Result<Self> {
        let path = match submission {
            Submission::Built(runner) => return Self::measure(solver, runner, "", tests, given),
            Submission::Python(path) => Path::new(".").join(path),
        };
        match (INTERPRETERS.into_iter().find(|name| is_python(name)), given) {
            (Some(python), _) => {
                let runner = Runner::new(vec![python.into(), path.into()], USUAL_MEMORY_LIMIT)?;
                Self::measure(solver, &runner, &format!(" under {python}"), tests, given)
            }
            (None, Some(given)) => Ok(Self::given(
                given,
                Some("there is no Python here, so the accepted submission is untried".into()),
            )),
            (None, None) => Err(Error::usage(
                "there is no Python here to time the accepted submission; give --time-limit",
            )),
        }
    }

    fn measure(
        solver: &Solver,
        runner: &Runner,
        manner: &str,
        tests: &[(PathBuf, TestFiles)],
        given: Option<Duration>,
    ) -> Result<Self> {
        // Without a `check`, the judges' stock checker decides.
        let has_no_slack = solver.problem.file()?.settings.judging.check.is_none();
        let tester = Tester {
            solver: solver.clone().without_solution(),
            runner,
            rules: Rules { has_no_slack, ..solver.problem.rules(false)? },
            timeout: given.unwrap_or(MAX_TIME),
        };
        let mut slowest = Duration::ZERO;
        for (name, files) in tests {
            let (result, name) = (tester.run(files)?, name.display());
            slowest = slowest.max(result.cpu_time);
            match (result.symptom, given) {
                (None, _) => {}
                (Some(SolutionFailure::TimeOut(_)), Some(given)) => {
                    let warning =
                        format!("the accepted submission is over the time limit on {name}{manner}");
                    return Ok(Self::given(given, Some(warning)));
                }
                (Some(symptom), _) => {
                    let stderr = result
                        .stderr_tail
                        .last()
                        .map_or(String::new(), |line| format!(" ({line})"));
                    return Err(Error::usage(format!(
                        "the accepted submission fails on {name}{manner}: {symptom}{stderr}\n\
                         help: --reference SOURCE makes another program the accepted submission"
                    )));
                }
            }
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
            None => {
                let seconds = (SAFETY_FACTOR * slowest.as_secs_f64()).ceil().max(1.0);
                Self { seconds, origin: format!("measured: {took}"), warning: None }
            }
        })
    }
}

/// Whether it runs, and is 3.9 or later.
fn is_python(name: &str) -> bool {
    let probe = Command::new(name).args(["-c", "str.removeprefix"]).stdin(Stdio::null()).output();
    probe.is_ok_and(|ran| ran.status.success())
}
