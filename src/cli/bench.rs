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
use crate::bench::measure::{Benchmark, Measurement, RUNS, Rival, Subject};
use crate::bench::workload::Workload;
use crate::error::Result;
use crate::wording::{counted, significant};

const BAR_WIDTH: f64 = 24.0;
const MAX_TRUSTED_SPREAD: f64 = 0.5;

/// Measure each stage and the whole on this machine
#[derive(Args)]
#[command(after_help = "\
Examples:
  casemill bench krug
  casemill bench climb.py --input big.in
  casemill bench krug -n 1000000 --against ./solution --json")]
pub(super) struct BenchCommand {
    /// A built-in problem or a problem file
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

impl BenchCommand {
    pub fn run(self) -> Result<Exit> {
        let problem = self.budget.load(&self.problem).inspect(warn_of_file)?;
        let solver = self.speed.solver(&problem)?;
        warn_of_unstated_framing(&problem);
        let rival = match self.against.as_deref() {
            Some(command) => Some(Rival { command, rules: problem.rules(self.ignore_case)? }),
            None => None,
        };
        let open = &|file| input_from(file, self.speed);
        let input = self.input.map(InputPath);
        let (workload, measurements) = Progress::during(Extent::steps(RUNS as u64), |progress| {
            let workload = match &input {
                Some(path) => Workload::given(&solver, path.open_file()?, path.name(), open)?,
                None => Workload::generated(&solver, self.cases.map(NonZero::get), open)?,
            };
            let tick = || _ = progress.meter.fetch_add(1, Relaxed);
            Benchmark(&workload).measure(rival, tick).map(|all| (workload, all))
        })?;
        let Workload { cases, bytes, .. } = workload;
        let report = if self.json {
            let results: Vec<_> = measurements.iter().map(as_json).collect();
            let report = json!({
                "problem": problem.name(),
                "engine": problem.engine(),
                "cases": cases,
                "bytes": bytes,
                "runs": RUNS,
                "results": results,
            });
            format!("{report:#}\n")
        } else {
            let name = problem.name();
            let cases = counted(cases, "case");
            let megabytes = significant(bytes as f64 / 1e6);
            format!(
                "{name}: {cases}, {megabytes} MB; median of {RUNS} runs, in input bytes; \
                 engine {}\n\n{}",
                problem.engine(),
                table(&measurements)
            )
        };
        print(&report, &protected_problem(&self.problem).and(&input))?;
        let spread = measurements.iter().map(Measurement::spread).fold(0.0, f64::max);
        if spread > MAX_TRUSTED_SPREAD {
            say(format_args!(
                "warning: runs differ by up to {:.0}%, so the figures are rough; raise -n, or try \
                 an idle machine",
                spread * 100.0
            ));
        }
        Ok(Exit::DONE)
    }
}

fn as_json(measurement: &Measurement) -> serde_json::Value {
    let Measurement { subject, backend, threads, seconds, .. } = measurement;
    json!({
        "stage": subject.to_string(),
        "backend": backend.map(|backend| backend.to_string()),
        "threads": threads,
        "seconds": seconds,
        "median_seconds": measurement.median(),
        "spread": measurement.spread(),
        "cases_per_second": measurement.cases_per_second(),
        "gigabytes_per_second": measurement.gigabytes_per_second(),
    })
}

/// The bars are to the scale of the first row, which only reads the bytes, or of a faster whole.
fn table(measurements: &[Measurement]) -> String {
    let of = |subject| measurements.iter().filter(move |each| each.subject == subject);
    let to_scale = of(Subject::Read).chain(of(Subject::Whole));
    let full = to_scale.map(Measurement::gigabytes_per_second).fold(0.0, f64::max);
    let mut table = format!(
        "{:9}{:10}{:>7}{:>11}{:>9}{:>8}\n",
        "stage", "backend", "threads", "M cases/s", "GB/s", "spread"
    );
    for each in measurements {
        let rate = each.gigabytes_per_second();
        table += &format!(
            "{:9}{:10}{:>7}{:>11}{:>9}{:>7.0}%  {}\n",
            each.subject,
            or_dash(each.backend),
            or_dash(each.threads),
            significant(each.cases_per_second() / 1e6),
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
