//! `casemill bench`.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use clap::Args;
use serde_json::json;

use super::files::{InputPath, input_from};
use super::options::{BudgetOptions, Speed, protected_problem, whole_number};
use super::progress::{Extent, Progress};
use super::report::{Exit, print, say, warn_of_file, warn_of_unstated_framing};
use crate::bench::command::{
    Amount, Measurement, RUNS, ScriptWorkload, Subject, TimedFile, Workload, measure,
};
use crate::engine::Budget;
use crate::error::Result;
use crate::problem::Problem;
use crate::script::Script;
use crate::wording::{counted, significant};

const BAR_WIDTH: f64 = 24.0;
const MAX_TRUSTED_SPREAD: f64 = 0.5;

/// Measure each stage and the whole on this machine
#[derive(Args)]
#[command(after_help = "\
Examples:
  casemill bench krug
  casemill bench climb.py --input big.in
  casemill bench solution.py --input big.in --against ./solution
  casemill bench krug -n 1000000 --against ./solution --json")]
pub(super) struct BenchCommand {
    /// A built-in problem, a problem file, or with --input a script
    #[arg(default_value = "krug")]
    problem: OsString,
    /// How many cases to generate [default: 2e6 for a formula, or else enough to time]
    #[arg(short = 'n', long, value_name = "CASES", value_parser = positive)]
    cases: Option<NonZero<u64>>,
    /// Time this file in place of generated cases
    #[arg(long, value_name = "FILE", conflicts_with = "cases")]
    input: Option<PathBuf>,
    /// Also race this shell command, which reads stdin and writes stdout
    #[arg(long, value_name = "COMMAND")]
    against: Option<OsString>,
    /// Take that command's `yes` for `YES`
    #[arg(long, requires = "against")]
    ignore_case: bool,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    speed: Speed,
}

fn positive(text: &str) -> Result<NonZero<u64>, &'static str> {
    NonZero::new(whole_number(text)?).ok_or("expected at least 1")
}

/// What was measured, and on what.
struct Outcome {
    /// "problem" or "script", and its name.
    timed: (&'static str, String),
    /// "engine" or "route", and which.
    means: (&'static str, String),
    /// What `amount` counts.
    unit: &'static str,
    amount: Amount,
    measurements: Vec<Measurement>,
}

impl BenchCommand {
    pub fn run(self) -> Result<Exit> {
        let input = self.input.clone().map(InputPath);
        let load_script =
            || Script::load(self.problem.as_ref(), Vec::new(), self.budget.or(Budget::of_script()));
        let outcome = match (self.budget.load(&self.problem), &input) {
            (Ok(problem), _) => self.time_problem(&problem, input.as_ref())?,
            (Err(_), Some(input)) if load_script().is_ok() => {
                self.time_script(&load_script, input)?
            }
            (Err(error), None) if load_script().is_ok_and(|it| it.is_compiled()) => {
                return Err(error.with_line("note: to time it as a script, add --input FILE"));
            }
            (Err(error), _) => return Err(error),
        };
        let report =
            if self.json { format!("{:#}\n", outcome.as_json()) } else { outcome.as_text() };
        print(&report, &protected_problem(&self.problem).and(&input))?;
        let spread = outcome.measurements.iter().map(Measurement::spread).fold(0.0, f64::max);
        if spread > MAX_TRUSTED_SPREAD {
            say(format_args!(
                "warning: runs differ by up to {:.0}%, so the figures are rough; use more input, or \
                 an idle machine",
                spread * 100.0
            ));
        }
        Ok(Exit::DONE)
    }

    fn time_problem(&self, problem: &Problem, input: Option<&InputPath>) -> Result<Outcome> {
        warn_of_file(problem);
        let solver = self.speed.solver(problem)?;
        warn_of_unstated_framing(problem);
        let rival = self
            .against
            .as_deref()
            .map(|command| problem.rules(self.ignore_case).map(|rules| (command, rules)))
            .transpose()?;
        let open = &|file| input_from(file, self.speed);
        with_progress(|tick| {
            let workload = match input {
                Some(path) => Workload::given(
                    &solver,
                    TimedFile::new(path.open_file()?, open)?,
                    &path.name(),
                )?,
                None => Workload::generated(&solver, self.cases.map(NonZero::get), open)?,
            };
            Ok(Outcome {
                timed: ("problem", problem.name().into()),
                means: ("engine", problem.engine().to_string()),
                unit: "case",
                amount: workload.amount,
                measurements: measure(workload.rows(rival), tick)?,
            })
        })
    }

    fn time_script(&self, load: &dyn Fn() -> Result<Script>, input: &InputPath) -> Result<Outcome> {
        let open = &|file| input_from(file, self.speed);
        let rival = self.against.as_deref().map(|command| (command, self.ignore_case));
        with_progress(|tick| {
            let file = TimedFile::new(input.open_file()?, open)?;
            let workload = ScriptWorkload::new(load, file, input.name(), self.speed.tuning())?;
            Ok(Outcome {
                timed: ("script", self.problem.to_string_lossy().into()),
                means: ("route", workload.route.replace('\n', "; ")),
                unit: "line",
                amount: workload.amount,
                measurements: measure(workload.rows(rival), tick)?,
            })
        })
    }
}

/// `work` is given what ends a turn.
fn with_progress(work: impl FnOnce(&dyn Fn()) -> Result<Outcome>) -> Result<Outcome> {
    Progress::during(Extent::steps(RUNS as u64), |progress| {
        work(&|| _ = progress.meter.fetch_add(1, Relaxed))
    })
}

impl Outcome {
    fn as_json(&self) -> serde_json::Value {
        let (items, rate) = (format!("{}s", self.unit), format!("{}s_per_second", self.unit));
        let row = |measurement: &Measurement| {
            let Measurement { subject, backend, threads, seconds, .. } = measurement;
            json!({
                "stage": subject.to_string(),
                "backend": backend.map(|backend| backend.to_string()),
                "threads": threads,
                "seconds": seconds,
                "median_seconds": measurement.median(),
                "spread": measurement.spread(),
                &rate: measurement.items_per_second(),
                "gigabytes_per_second": measurement.gigabytes_per_second(),
            })
        };
        json!({
            self.timed.0: self.timed.1,
            self.means.0: self.means.1,
            items: self.amount.items,
            "bytes": self.amount.bytes,
            "runs": RUNS,
            "results": self.measurements.iter().map(row).collect::<Vec<_>>(),
        })
    }

    fn as_text(&self) -> String {
        let Self { timed: (_, name), means: (kind, means), unit, amount, measurements } = self;
        let (items, megabytes) =
            (counted(amount.items, unit), significant(amount.bytes as f64 / 1e6));
        format!(
            "{name}: {items}, {megabytes} MB; median of {RUNS} runs, in input bytes; {kind} {means}\n\n{}",
            table(measurements, unit)
        )
    }
}

/// The bars are to the scale of the first row, which only reads the bytes, or of a faster whole.
fn table(measurements: &[Measurement], unit: &str) -> String {
    let of = |subject| measurements.iter().filter(move |each| each.subject == subject);
    let to_scale = of(Subject::Read).chain(of(Subject::Whole));
    let full = to_scale.map(Measurement::gigabytes_per_second).fold(0.0, f64::max);
    let mut table = format!(
        "{:9}{:10}{:>7}{:>11}{:>9}{:>8}\n",
        "stage",
        "backend",
        "threads",
        format!("M {unit}s/s"),
        "GB/s",
        "spread"
    );
    for each in measurements {
        let rate = each.gigabytes_per_second();
        table += &format!(
            "{:9}{:10}{:>7}{:>11}{:>9}{:>7.0}%  {}\n",
            each.subject,
            or_dash(each.backend),
            or_dash(each.threads),
            significant(each.items_per_second() / 1e6),
            significant(rate),
            each.spread() * 100.0,
            bar(rate / full),
        );
    }
    if let Some(rival) = of(Subject::Rival).next() {
        let fastest = of(Subject::Whole).map(Measurement::median).fold(f64::MAX, f64::min);
        let ratio = significant(rival.median() / fastest);
        table += &format!("\nThe command takes {ratio} times as long as the fastest whole.\n");
    }
    table
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

/// An arrow marks a bar that runs off the scale.
fn bar(part: f64) -> String {
    "█".repeat((part * BAR_WIDTH).ceil().min(BAR_WIDTH) as usize)
        + if part > 1.0 { "▸" } else { "" }
}
