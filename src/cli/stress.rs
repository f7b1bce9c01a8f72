//! `casemill stress`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use clap::Args;

use super::options::{ProblemArgument, Speed};
use super::progress::{Extent, Progress};
use super::report::{Exit, is_closed_pipe, say, warn_of_unstated_framing};
use crate::error::Result;
use crate::judge::generate::Generator;
use crate::judge::runner::Runner;
use crate::judge::stress::Stress;
use crate::output::{Destination, write_block};
use crate::wording::counted;

const SHOWN_STDERR_LINES: usize = 5;

/// Run a command on generated inputs until it fails, and print the least input that it fails on
#[derive(Args)]
#[command(after_help = "Example:\n  casemill stress krug --save failing.in -- python3 solution.py")]
pub(super) struct StressCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Stop looking after this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    time: Duration,
    /// Count a run that takes longer as a failure
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    timeout: Duration,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Write the failing input to FILE too
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Take `yes` for `YES`
    #[arg(long)]
    ignore_case: bool,
    /// The solution, which reads stdin and writes stdout
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    speed: Speed,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

impl StressCommand {
    pub fn run(self) -> Result<Exit> {
        let problem = self.problem.load()?;
        let solver = self.speed.solver(&problem)?;
        let generator = Generator::new(&problem, None, solver.tuning)?;
        let is_warned = warn_of_unstated_framing(&problem);
        let protected =
            self.problem.protected().and(self.command.iter().filter(|word| *word != "-"));
        let mut outputs = vec![Destination::open(None, &protected)?];
        if let Some(path) = &self.save {
            outputs.push(Destination::open(Some(path), &protected)?);
        }
        let runner = Runner { command: self.command, timeout: self.timeout };
        let rules = problem.rules(self.ignore_case);
        let mut stress = Stress::new(&solver, &generator, runner, rules);

        let failure = Progress::during(Extent::steps(self.time.as_millis() as u64), |progress| {
            stress.search(self.seed, self.time, |gone| {
                progress.meter.store(gone.as_millis() as u64, Relaxed)
            })
        })?;
        let Some(failure) = failure else {
            say(format_args!(
                "no failure in {} with {}",
                counted(stress.runs, "run"),
                counted(stress.cases, "case")
            ));
            return Ok(Exit::DONE);
        };
        say(format_args!(
            "run {} failed on {}; shrinking it",
            stress.runs,
            counted(failure.cases.len(), "case")
        ));
        let fails_at_once = stress.runs == 1;
        let failure = Progress::during(Extent::unmeasured(), |_| stress.shrink(failure))?;

        say(&failure.symptom);
        let lines = &failure.stderr_tail;
        for line in &lines[lines.len().saturating_sub(SHOWN_STDERR_LINES)..] {
            say(format_args!("  stderr: {line}"));
        }
        if fails_at_once && !is_warned && problem.schema.envelope.framing.is_none() {
            say(
                r#"note: if the solution expects no count line, add `FRAMING = "single"` to the problem"#,
            );
        }
        let input = generator.schema.input_of(&failure.cases);
        // The saved copy comes first, since stdout may be closed or full.
        for mut output in outputs.into_iter().rev() {
            match write_block(&mut output, input.as_bytes()).and_then(|()| output.finish()) {
                Err(error) if !is_closed_pipe(&error) => return Err(error),
                _ => {}
            }
        }
        Ok(Exit::BAD_DATA)
    }
}
