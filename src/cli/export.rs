//! `casemill export`.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::generate::report_suite;
use super::options::{ProblemArgument, ReferenceOptions, Speed, StrengthOptions, seconds};
use super::progress::{Extent, Progress};
use super::report::{Exit, say, warn_of_unstated_framing};
use crate::error::Result;
use crate::judge::export::{Export, PackageFormat, TimeLimit};
use crate::judge::oracle::Oracle;
use crate::judge::suite::ProgressRange;

/// Write a Kattis/ICPC problem package, which needs no casemill
#[derive(Args)]
#[command(mut_arg("reference", |reference| {
    let help = "A source file that gives the answers, and is the accepted submission";
    reference.value_name("SOURCE").help(help)
}))]
#[command(mut_arg("kill", |it| it.conflicts_with("tests")), mut_arg("generator", |it| it.conflicts_with("tests")))]
#[command(after_help = "\
Examples:
  casemill export climb.py climb
  casemill export climb.py climb.zip --reference model.cpp --time-limit 2")]
pub(super) struct ExportCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    /// A folder, or a .zip file for DOMjudge; only what casemill wrote there is replaced
    #[arg(value_name = "DEST")]
    destination: PathBuf,
    /// The version of the package format [default: 2025-09 for a folder, legacy for a .zip]
    #[arg(long, value_enum)]
    format: Option<PackageFormat>,
    /// Take the tests from DIR [default: a fresh suite]
    #[arg(long, value_name = "DIR")]
    tests: Option<PathBuf>,
    /// The same seed gives the same suite
    #[arg(long, value_name = "S", default_value_t = 1, conflicts_with = "tests")]
    seed: u64,
    #[command(flatten)]
    reference: ReferenceOptions,
    #[command(flatten)]
    strength: StrengthOptions,
    /// A .tex, .md or .pdf file [default: a draft]
    #[arg(long, value_name = "FILE")]
    statement: Option<PathBuf>,
    /// [default: from the time that the accepted submission takes]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    speed: Speed,
}

impl ValueEnum for PackageFormat {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Current, Self::Legacy]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Current => PossibleValue::new("2025-09").help("What BAPCtools reads"),
            Self::Legacy => {
                PossibleValue::new("legacy").help("What problemtools and DOMjudge read")
            }
        })
    }
}

impl ExportCommand {
    pub fn run(self) -> Result<Exit> {
        let problem = self.problem.load()?;
        warn_of_unstated_framing(&problem);
        let reference = self.reference.prepare_source(&problem)?;
        let (reference, source) = reference.unzip();
        let oracle =
            Oracle::new(self.speed.solver(&problem)?, reference.as_ref()).require_answers()?;
        let (generators, wrong) =
            self.strength.prepare(self.time_limit.or(self.reference.timeout), self.speed)?;
        let protected = self.problem.protected().and(source).and(&self.statement);
        let (report, TimeLimit { seconds, origin, .. }) =
            Progress::during(Extent::steps(ProgressRange::END), |progress| {
                let export = Export {
                    oracle,
                    format: self.format,
                    seed: self.seed,
                    tests: self.tests.as_deref(),
                    statement: self.statement.as_deref(),
                    reference: source,
                    time_limit: self.time_limit,
                    generators: &generators,
                    wrong: &wrong,
                    progress: ProgressRange::new(&progress.meter),
                };
                export.write(&self.destination, &protected)
            })?;
        report_suite(&report, &self.destination);
        say(format_args!("the time limit is {seconds} s ({origin})"));
        Ok(Exit::DONE)
    }
}
