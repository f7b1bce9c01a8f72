//! `casemill solve`.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;

use super::files::InputPath;
use super::options::{ProblemArgument, ReferenceOptions, Speed};
use super::progress::{Extent, Progress};
use super::report::{Exit, say};
use super::write_ans::write_answer_files;
use crate::error::{Error, Result};
use crate::input::walk::{beside, has_extension};
use crate::judge::oracle::Oracle;
use crate::judge::validate::Validator;
use crate::output::{Authorship, Destination, Gathered, Protected};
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
    /// Files to answer in order; none, or `-`, is stdin
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Replace FILE with the answers, once all of them are there
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write NAME.ans beside every NAME.in, searching folders recursively
    #[arg(long, conflicts_with = "output", requires = "inputs")]
    write_ans: bool,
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
        let reference = self.reference.prepare()?;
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

        let (started, mut total) = (Instant::now(), Totals::default());
        let exit = if self.write_ans {
            write_answer_files(&oracle, &self.inputs, protected, self.speed, &mut total)?
        } else {
            self.answer_in_order(&oracle, protected, &mut total).map(|()| Exit::DONE)?
        };
        if self.stats {
            say(format_args!(
                "{}\nengine {}",
                statistics(total, started.elapsed()),
                if reference.is_some() { "the reference".into() } else { problem.engine() }
            ));
        }
        Ok(exit)
    }

    fn answer_in_order(
        &self,
        oracle: &Oracle,
        protected: Protected,
        total: &mut Totals,
    ) -> Result<()> {
        let inputs = InputPath::all(&self.inputs);
        if let Some(folder) = self.inputs.iter().find(|path| path.is_dir()) {
            let folder = folder.display();
            return Err(Error::usage(format!(
                "{folder} is a folder; --write-ans answers the .in files in it"
            )));
        }
        let mut output = Destination::open(self.output.as_deref(), &protected.and(&inputs))?;
        let solution = oracle.solver.reading_pass()?.stages.solution;
        if self.output.is_none() && solution.and_then(|it| it.longest_answer()).is_none() {
            crate::os::end_when_stdout_is_closed();
        }
        let extent = Extent::of(&inputs).unless_results_on_screen(self.output.is_none());
        let mut answer = |output: &mut (dyn Write + Send)| {
            Progress::during(extent, |progress| {
                for path in &inputs {
                    let input = path.open(self.speed)?.metered(&progress.meter);
                    *total += oracle.write_answers(input, &mut *output, &mut say)?;
                }
                Ok(())
            })
        };
        // Only where both ends are regular files is nobody waiting for the next answer.
        if output.is_regular_file() && inputs.iter().all(|input| input.len().is_some()) {
            Gathered::during(&mut output, |output| answer(output))?;
        } else {
            answer(&mut output)?;
        }
        output.finish()?;
        let is_of_test =
            |path: &&PathBuf| has_extension(path, "ans") && beside(path, "in").exists();
        Authorship::claim(self.output.as_ref().filter(is_of_test).cloned().as_slice())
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
