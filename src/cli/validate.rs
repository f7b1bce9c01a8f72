//! `casemill validate`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::files::InputPath;
use super::options::{ProblemArgument, Speed};
use super::progress::{Extent, Progress};
use super::protocol::{Protocol, TestlibOptions, testlib_fail};
use super::report::{Exit, failure};
use crate::error::{Error, ErrorKind, Result};
use crate::judge::validate::Validator;
use crate::output::Destination;
use crate::pipeline::{Tuning, for_each_in_order};

/// Check that inputs follow the format to the byte and keep the contest's limits
#[derive(Args)]
#[command(after_help = "\
Examples:
  casemill validate krug data/secret/*.in
  casemill validate krug --protocol kattis < 07.in")]
pub(super) struct ValidateCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Files to check; none, or `-`, is stdin
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Also require the condition that GROUPS gives this name
    #[arg(long, value_name = "G", allow_hyphen_values = true)]
    group: Option<OsString>,
    /// Allow any number of cases: ignore MIN_CASES, MAX_CASES and MAX_TOTAL, and let a count line
    /// precede `single` ones
    #[arg(long)]
    any_count: bool,
    /// Use that judge's messages and exit codes
    #[arg(long, value_parser = PossibleValuesParser::new(["testlib", "kattis"])
        .map(|name| if name == "kattis" { Protocol::Kattis } else { Protocol::Testlib }))]
    protocol: Option<Protocol>,
    #[command(flatten)]
    _testlib: TestlibOptions,
    #[arg(long = "testOverviewLogFileName", hide = true, requires = "protocol")]
    overview_log: Option<PathBuf>,
    #[arg(long = "testMarkupFileName", hide = true, requires = "protocol")]
    markup_log: Option<PathBuf>,
    #[arg(long = "testCaseFileName", hide = true, requires = "protocol")]
    case_log: Option<PathBuf>,
    #[arg(long = "testCase", hide = true, requires = "protocol")]
    _case: Option<u64>,
    #[command(flatten)]
    speed: Speed,
}

impl ValidateCommand {
    pub fn run(self) -> Exit {
        let mut exits = Vec::new();
        let outcome = self.validate(|error| exits.push(self.report(&error)));
        exits.extend(outcome.err().map(|error| self.report(&error)));
        match (exits.into_iter().max(), self.protocol) {
            (None, Some(Protocol::Kattis)) => Exit::KATTIS_ACCEPTED,
            (Some(Exit::BAD_DATA), Some(Protocol::Kattis)) => Exit::KATTIS_REJECTED,
            (worst, _) => worst.unwrap_or(Exit::DONE),
        }
    }

    fn report(&self, error: &Error) -> Exit {
        match self.protocol {
            Some(Protocol::Testlib) => testlib_fail(error),
            // Not even a closed pipe may read as success.
            _ if error.kind() == ErrorKind::Io => failure(error).max(Exit::SYSTEM_FAILED),
            _ => failure(error),
        }
    }

    /// Goes on past a bad input.
    fn validate(&self, mut report: impl FnMut(Error) + Send) -> Result<()> {
        let problem = self.problem.load_for(self.protocol)?;
        let group = self.group.as_ref().map(|name| name.to_string_lossy());
        let validator = match self.any_count {
            true => Validator::of_any_count(&problem, group.as_deref())?,
            false => Validator::new(&problem, group.as_deref())?,
        };
        let tuning = self.speed.solver(&problem)?.tuning;
        let inputs = InputPath::all(&self.inputs);
        Progress::during(Extent::of(&inputs), |progress| {
            inputs.chunk_by(|a, b| a.is_small() && b.is_small()).try_for_each(|paths| {
                let own = if paths.len() > 1 { Tuning { threads: 1, ..tuning } } else { tuning };
                let validate = |path: &InputPath| {
                    validator.validate(path.open(self.speed)?.metered(&progress.meter), own)
                };
                let commit = |_: &_, outcome: Result<_>| {
                    if let Err(error) = outcome {
                        report(error);
                    }
                    Ok(())
                };
                for_each_in_order(paths, tuning.threads(), 1, validate, commit).map(drop)
            })
        })?;
        // The caller reads these, in which testlib would list bounds, tokens and one case.
        let logs = [&self.overview_log, &self.markup_log, &self.case_log].into_iter().flatten();
        let protected = self.problem.protected().and(&inputs);
        logs.filter(|log| !matches!(log.to_str(), Some("stdout" | "stderr")))
            .try_for_each(|log| Destination::overwrite(log, &protected, ""))
    }
}
