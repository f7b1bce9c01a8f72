//! `casemill solve`.

use std::io::Write;
use std::time::{Duration, Instant};

use clap::Args;

use super::answering::FileOptions;
use super::files::InputPath;
use super::options::{ProblemArgument, ReferenceOptions, Speed};
use super::report::{Exit, say};
use super::write_ans::InputAnswerer;
use crate::error::Result;
use crate::input::Input;
use crate::judge::oracle::Oracle;
use crate::judge::validate::Validator;
use crate::pipeline::Totals;
use crate::schema::Framing;
use crate::wording::{counted, significant};

/// Answer every case of each input
#[derive(Args)]
#[command(after_help = "\
Examples:
  casemill solve krug 07.in -o 07.ans
  casemill solve krug tests/ --write-ans")]
pub(super) struct SolveCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    #[command(flatten)]
    files: FileOptions,
    /// How the input says where its cases end [default: the problem's]
    #[arg(long, value_enum, value_name = "F")]
    framing: Option<Framing>,
    /// Accept line breaks anywhere between values, as `cin` does
    #[arg(long)]
    free_form: bool,
    /// Also make the checks of `validate --any-count`
    #[arg(long, conflicts_with = "free_form")]
    strict: bool,
    #[command(flatten)]
    reference: ReferenceOptions,
    /// Print cases, bytes, time, throughput, backend, threads and engine to stderr
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    speed: Speed,
}

impl SolveCommand {
    pub fn run(self) -> Result<Exit> {
        let problem = self.problem.load()?;
        let validator = Validator::of_any_count(&problem, None)?;
        let reference = self.reference.prepare(&problem)?;
        let conditions = self.strict.then(|| validator.conditions(reference.is_none()));
        let mut solver = self.speed.solver(&problem)?.free_form(self.free_form);
        if let Some(framing) = self.framing {
            solver = solver.framing(framing);
        }
        if let Some(conditions) = &conditions {
            solver = solver.strict(conditions.as_deref());
        }
        let oracle = Oracle::new(solver, reference.as_ref()).require_answers()?;
        let protected = self.reference.protect(self.problem.protected());

        let started = Instant::now();
        let (exit, total) = self.files.answer(&oracle, protected, self.speed)?;
        if self.stats {
            say(format_args!(
                "{}\nengine {}",
                statistics(total, started.elapsed()),
                if reference.is_some() { "the reference".into() } else { problem.engine() }
            ));
        }
        Ok(exit)
    }
}

impl InputAnswerer for Oracle<'_> {
    fn answer(
        &self,
        _: &InputPath,
        input: Input,
        output: &mut (dyn Write + Send),
        is_alone: bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<Totals> {
        if is_alone {
            self.write_answers(input, output, warn)
        } else {
            self.on_one_thread().write_answers(input, output, warn)
        }
    }

    fn wants_all_threads(&self, path: &InputPath) -> bool {
        !path.is_small()
    }

    fn may_be_silent_for_long(&self) -> Result<bool> {
        Ok(self.solver.reading_pass()?.stages.solution.and_then(|it| it.longest_answer()).is_none())
    }
}

fn statistics(
    Totals { cases, bytes, backend, threads, is_in_order }: Totals,
    time: Duration,
) -> String {
    let seconds = time.as_secs_f64().max(1e-9);
    format!(
        "{}, {} in {seconds:.3} s: {} million cases/s, {} GB/s; backend {backend}, {}{}",
        counted(cases, "case"),
        counted(bytes, "byte"),
        significant(cases as f64 / seconds / 1e6),
        significant(bytes as f64 / seconds / 1e9),
        counted(threads, "thread"),
        if is_in_order {
            "\ncases share state, so each input ran in order on one thread"
        } else {
            ""
        },
    )
}
