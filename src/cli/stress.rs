//! `casemill stress`.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use clap::Args;

use super::options::{
    ProblemArgument, ReferenceOptions, SelectionOptions, SolutionOptions, Speed, seconds,
};
use super::progress::{Extent, Progress};
use super::report::{Exit, is_closed_pipe, say, warn_of_unstated_framing};
use crate::emit::Text;
use crate::error::Result;
use crate::generate::TestGenerator;
use crate::judge::oracle::Oracle;
use crate::judge::runner::shown_stderr;
use crate::judge::stress::{SearchReport, Shrunk, Stress, Trials};
use crate::judge::symptom::SolutionFailure;
use crate::judge::validate::Validator;
use crate::output::{Destination, write_block};
use crate::wording::{counted, indented};

/// A `solve` that takes more for one case is a brute force at the end of its strength.
const MAX_STEPS: u64 = 500_000_000;

/// With fewer than both of these, a search says little.
const FEW_RUNS: u64 = 100;
const FEW_CASES: u64 = 2000;
const SHOWN_LINES: usize = 12;
const SHOWN_CHARS: usize = 120;

/// Run a command on generated inputs until it fails, and print the least input that it fails on
#[derive(Args)]
#[command(mut_arg("timeout", |timeout| {
    timeout.default_value("2").help("Count a run that takes more CPU time as a failure")
}))]
#[command(after_help = "\
Examples:
  casemill stress krug --save failing.in -- python3 solution.py
  casemill stress limits.py --reference brute.py -- solution.cpp")]
pub(super) struct StressCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Stop looking after this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    time: Duration,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Write the failing input to FILE too
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    reference: ReferenceOptions,
    #[command(flatten)]
    selection: SelectionOptions,
    /// Take `yes` for `YES`
    #[arg(long)]
    ignore_case: bool,
    #[command(flatten)]
    solution: SolutionOptions,
    #[command(flatten)]
    speed: Speed,
}

impl StressCommand {
    pub fn run(self) -> Result<Exit> {
        let problem = self.problem.load_with_default_steps(MAX_STEPS)?;
        let reference = self.reference.prepare(&problem)?;
        let oracle =
            Oracle::new(self.speed.solver(&problem)?, reference.as_ref()).require_answers()?;
        let (threads, oracle) = (oracle.solver.tuning.threads(), oracle.on_one_thread());
        let sources =
            TestGenerator::sources(&problem, self.selection.of(&problem)?, oracle.solver.tuning)?;
        let is_warned = warn_of_unstated_framing(&problem);
        let protected =
            self.reference.protect(self.problem.protected()).and_command(&self.solution.command);
        let mut outputs = vec![Destination::open(None, &protected)?];
        if let Some(path) = &self.save {
            outputs.push(Destination::open(Some(path), &protected)?);
        }
        let (validator, runner) =
            (Validator::new(&problem, self.selection.group.as_deref())?, self.solution.prepare()?);
        let trials = Trials::new(&oracle, validator, &runner, problem.rules(self.ignore_case)?)?;
        let timeout = self.reference.timeout.unwrap_or_default();
        let stress = Stress { trials, sources: &sources, timeout, threads };

        let findings = Progress::during(Extent::steps(self.time.as_millis() as u64), |progress| {
            let tick = |gone: Duration| progress.meter.store(gone.as_millis() as u64, Relaxed);
            stress.search(self.seed, &[], self.time, tick)
        })?;
        let SearchReport { failure, runs, cases, quickest, too_slow, is_exhausted, .. } = findings;
        let Some(failure) = failure else {
            sources
                .iter()
                .flat_map(TestGenerator::warnings)
                .for_each(|warning| say(format_args!("warning: {warning}")));
            say(format_args!(
                "no failure in {} with {}",
                counted(runs, "run"),
                counted(cases, "case")
            ));
            if let Some(bytes) = too_slow {
                say_too_slow(bytes, reference.is_some());
            }
            if is_exhausted {
                say("note: the search ended early, since it found no more inputs to try");
            } else if runs < FEW_RUNS && cases < FEW_CASES {
                say(
                    "warning: that is too few to trust; raise --time, lower --max, or give the programs as source files, so that one in Python runs without a process",
                );
            }
            return Ok(Exit::DONE);
        };
        say(format_args!(
            "run {runs} failed on {}; shrinking it",
            counted(failure.cases.len(), "case")
        ));
        if let Some(bytes) = too_slow {
            say_too_slow(bytes, reference.is_some());
        }
        let Shrunk { least, is_unfinished } =
            Progress::during(Extent::unmeasured(), |_| stress.shrink(failure, quickest))?;

        say(format_args!("{:#}{}", least.symptom, shown_stderr(&least.stderr_tail)));
        let is_long = |output: &Vec<u8>| output.trim_ascii().contains(&b'\n');
        if matches!(least.symptom, SolutionFailure::WrongAnswer(_))
            && least.outputs.iter().any(is_long)
        {
            for (whose, output) in
                ["the right answer", "the command's output"].iter().zip(&least.outputs)
            {
                say(format_args!("{whose}:{}", indented(output, SHOWN_LINES, SHOWN_CHARS)));
            }
        }
        if is_unfinished {
            say("note: shrinking gave up early, as its time ran out, so a smaller input may fail \
                 too");
        }
        if runs == 1 && !is_warned && problem.schema.envelope.framing.is_none() {
            say(
                r#"note: if the solution expects no count line, add `FRAMING = "single"` to the problem"#,
            );
        }
        let input = Text::of_input(&problem.schema, &least.cases);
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

fn say_too_slow(bytes: usize, has_reference: bool) {
    let (oracle, bytes) =
        (if has_reference { "the reference" } else { "`solve`" }, counted(bytes, "byte"));
    say(format_args!(
        "note: {oracle} was too slow for an input of {bytes}, so inputs stayed below that size of \
         lists and values"
    ));
}
