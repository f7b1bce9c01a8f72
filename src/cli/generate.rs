//! `casemill gen`.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::options::{ProblemArgument, Speed, whole_number};
use super::progress::{Extent, Progress};
use super::report::{Exit, say, warn_of_unstated_framing};
use crate::engine::Profile;
use crate::error::{Error, Result};
use crate::judge::generate::{Generator, Order};
use crate::judge::suite::Suite;
use crate::output::Destination;
use crate::solver::Solver;
use crate::wording::counted;

/// Write cases that satisfy every `assert`
#[derive(Args)]
#[command(after_help = "\
Examples:
  casemill gen krug -n 1000000 --seed 7 -o big.in
  casemill gen krug --profile exhaustive --max 4
  casemill gen krug --suite data/")]
pub(super) struct GenerateCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    /// How many cases [default: MAX_CASES; 1 for a `single` problem; else 1000]
    #[arg(short = 'n', long, value_name = "CASES", value_parser = whole_number::<u64>)]
    cases: Option<u64>,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Which values to favour [default: mixed]
    #[arg(long, value_enum, value_name = "P")]
    profile: Option<Profile>,
    /// Keep every absolute value at or below V
    #[arg(long, value_name = "V", value_parser = whole_number::<i128>)]
    max: Option<i128>,
    /// Replace FILE with the cases, once all of them are there
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a contest's tests and answers into DIR/sample and DIR/secret
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    suite: Option<PathBuf>,
    #[command(flatten)]
    speed: Speed,
}

impl ValueEnum for Profile {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(match self {
            Self::Mixed => "A blend of the others, with numbers of every length",
            Self::Uniform => "Each value evenly within its bounds; a seed's bytes never change",
            Self::Small => "The values nearest to zero",
            Self::Edges => {
                "Bounds, powers of two and ten, equal and neighbouring fields, equal differences"
            }
            Self::Exhaustive => "Every valid case up to --max, in order; its bytes never change",
        }))
    }
}

impl GenerateCommand {
    pub fn run(self) -> Result<Exit> {
        let problem = self.problem.load()?;
        let solver = self.speed.solver(&problem)?;
        let generator = Generator::new(&problem, self.max, solver.tuning)?;
        warn_of_unstated_framing(&problem);
        if let Some(example) = generator.unanswerable_case() {
            say(format_args!("warning: cases without an answer are left out: {example}"));
        }
        match &self.suite {
            Some(folder) => self.write_suite(folder, &solver, &generator)?,
            None => self.write_input(generator)?,
        }
        Ok(Exit::DONE)
    }

    fn write_input(&self, generator: Generator) -> Result<()> {
        let profile = self.profile.unwrap_or_default();
        let cases = match (profile, self.cases) {
            (Profile::Exhaustive, most) => match generator.count_all()? {
                all if most.is_some_and(|most| all > most) => {
                    return Err(Error::usage(format!(
                        "too many cases for -n: there are {all}; lower --max or leave -n out"
                    )));
                }
                all => all,
            },
            (_, cases) => cases.unwrap_or(generator.schema.envelope.cases_per_test()),
        };
        let mut output = Destination::open(self.output.as_deref(), &self.problem.protected())?;
        Progress::during(
            Extent::steps(cases).unless_results_on_screen(self.output.is_none()),
            |progress| {
                let mut generator: Generator = generator;
                generator.meter = Some(&progress.meter);
                generator.write_input(Order { profile, seed: self.seed, cases }, &mut output)
            },
        )?;
        output.finish()
    }

    fn write_suite(&self, folder: &Path, solver: &Solver, generator: &Generator) -> Result<()> {
        let envelope = &generator.schema.envelope;
        let cases_per_test = self.cases.unwrap_or(envelope.cases_per_test());
        let most = envelope.max_cases_per_test().unwrap_or(u64::MAX);
        if !(1..=most).contains(&cases_per_test) {
            return Err(Error::usage(format!(
                "a test of this problem cannot hold {}",
                counted(cases_per_test, "case")
            )));
        }
        let suite =
            Suite { solver, generator, profile: self.profile, seed: self.seed, cases_per_test };
        let report = Progress::during(Extent::unmeasured(), |_| suite.write(folder))?;
        report.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
        say(format_args!(
            "wrote {} with {} to {}",
            counted(report.tests, "test"),
            counted(report.cases, "case"),
            folder.display()
        ));
        report.missed.iter().for_each(|goal| say(format_args!("warning: no test reached {goal}")));
        if report.missed.is_empty() {
            say("the tests reach every bound and branch");
        }
        Ok(())
    }
}
