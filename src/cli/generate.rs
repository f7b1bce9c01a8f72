//! `casemill gen`.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::options::{
    ProblemArgument, ReferenceOptions, SelectionOptions, Speed, StrengthOptions, whole_number,
};
use super::progress::{Extent, Progress};
use super::report::{Exit, say, warn_of_unstated_framing};
use crate::error::{Error, Result};
use crate::generate::Profile;
use crate::generate::{TestGenerator, TestRequest};
use crate::judge::oracle::Oracle;
use crate::judge::suite::{ProgressRange, Report, Suite};
use crate::output::Destination;
use crate::solver::Solver;
use crate::wording::counted;

/// Write cases that satisfy every `assert`
#[derive(Args)]
#[command(mut_arg("reference", |reference| reference.requires("suite")))]
#[command(mut_arg("kill", |it| it.requires("suite")), mut_arg("generator", |it| it.requires("suite")))]
#[command(after_help = "\
Examples:
  casemill gen krug -n 1000000 --seed 7 -o big.in
  casemill gen krug --profile exhaustive --max 4
  casemill gen krug --suite data/
  casemill gen limits.py --suite data/ --reference model.cpp --kill wrong/")]
pub(super) struct GenerateCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    /// How many cases [default: as many as a test holds, or else 1000]
    #[arg(short = 'n', long, value_name = "CASES", value_parser = whole_number::<u64>)]
    cases: Option<u64>,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Which values to favour [default: mixed]
    #[arg(long, value_enum, value_name = "P")]
    profile: Option<Profile>,
    #[command(flatten)]
    selection: SelectionOptions,
    /// Replace FILE with the cases, once all of them are there
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a contest's tests and answers into DIR/sample and DIR/secret
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    suite: Option<PathBuf>,
    /// Renew the tests that casemill wrote in DIR, and keep all others
    #[arg(long, requires = "suite")]
    replace: bool,
    #[command(flatten)]
    reference: ReferenceOptions,
    #[command(flatten)]
    strength: StrengthOptions,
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
                "Bounds, borders, powers of two and ten; sorted, equal and periodic lists; paths \
                 and stars"
            }
            Self::Max => "Everything as large as allowed",
            Self::Exhaustive => "Every valid case up to --max, in order; its bytes never change",
        }))
    }
}

impl GenerateCommand {
    pub fn run(self) -> Result<Exit> {
        let problem = self.problem.load()?;
        let solver = self.speed.solver(&problem)?;
        warn_of_unstated_framing(&problem);
        match &self.suite {
            Some(folder) => self.write_suite(folder, solver)?,
            None => self.write_input(TestGenerator::new(
                &problem,
                self.selection.of(&problem)?,
                solver.tuning,
            )?)?,
        }
        Ok(Exit::DONE)
    }

    fn write_input(&self, generator: TestGenerator) -> Result<()> {
        let profile = self.profile.unwrap_or_default();
        let cases = match (profile, self.cases) {
            (Profile::Exhaustive, most) => match generator.count_all()? {
                all if most.is_some_and(|most| all > most) => {
                    return Err(Error::usage(format!(
                        "too many cases for -n: there are {all}; lower --max or leave -n out"
                    )));
                }
                all => Some(all),
            },
            (_, cases) => cases,
        };
        let envelope = &generator.schema.envelope;
        let capacity =
            generator.capacity().filter(|&most| Some(most) != envelope.max_cases_per_test());
        if let Some(most) = capacity.filter(|&most| self.cases > Some(most)) {
            say(format_args!(
                "warning: MAX_TOTAL has room for only {}, so this is no valid test",
                counted(most, "case")
            ));
        }
        let mut output = Destination::open(self.output.as_deref(), &self.problem.protected())?;
        let extent = cases.map_or(Extent::unmeasured(), Extent::steps);
        Progress::during(extent.unless_results_on_screen(self.output.is_none()), |progress| {
            generator.write_input(
                TestRequest::new(profile, self.seed, cases),
                &mut output,
                &progress.meter,
            )
        })?;
        generator.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
        output.finish()
    }

    fn write_suite(&self, folder: &Path, solver: Solver) -> Result<()> {
        let (selection, reference) =
            (self.selection.of(solver.problem)?, self.reference.prepare(solver.problem)?);
        let oracle = Oracle::new(solver, reference.as_ref()).require_answers()?;
        let (generators, wrong) = self.strength.prepare(self.reference.timeout, self.speed)?;
        let report = Progress::during(Extent::steps(ProgressRange::END), |progress| {
            let suite = Suite {
                oracle,
                selection,
                profile: self.profile,
                seed: self.seed,
                cases_per_test: self.cases,
                is_grouped: false,
                generators: &generators,
                wrong: &wrong,
                progress: ProgressRange::new(&progress.meter),
            };
            suite.write(folder, self.replace)
        })?;
        report_suite(&report, folder);
        Ok(())
    }
}

pub(super) fn report_suite(report: &Report, place: &Path) {
    report.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    let (tests, cases) = (counted(report.tests, "test"), counted(report.cases, "case"));
    let kept = match report.kept {
        0 => String::new(),
        kept => format!(", and kept {} of yours", counted(kept, "test")),
    };
    say(format_args!("wrote {tests} with {cases} to {}{kept}", place.display()));
    report.strengths.iter().for_each(say);
    report.missed.iter().for_each(|goal| say(format_args!("warning: no test reached {goal}")));
    if let Some(goals) = report.goals.filter(|_| report.missed.is_empty()) {
        say(format_args!("the tests reach every {goals}"));
    }
}
