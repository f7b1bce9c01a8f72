//! `casemill run`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use clap::Args;

use super::answering::FileOptions;
use super::files::InputPath;
use super::options::{BudgetOptions, Speed};
use super::report::{Exit, Stderr, say};
use super::write_ans::InputAnswerer;
use crate::engine::Budget;
use crate::error::Result;
use crate::input::Input;
use crate::output::Protected;
use crate::pipeline::{Totals, Tuning};
use crate::script::{Script, Surroundings};
use crate::wording::{counted, significant};

const LIMITS: &str = "Limits on each run";

/// Run a Python script as it is, compiled
#[derive(Args)]
#[command(
    after_help = "\
Examples:
  casemill run solution.py < 07.in
  casemill run solution.py tests/ --write-ans
  casemill run generator.py -- 42 > 08.in",
    mut_arg("max_steps", |it| it.help("Stop after so many turns of loops [default: no limit]").help_heading(LIMITS)),
    mut_arg("max_memory", |it| it.help("Stop at so many MiB, or with a G so many GiB [default: 3/4 of the machine's]").help_heading(LIMITS)),
    mut_arg("max_depth", |it| it.help("Stop where calls nest deeper [default: 1e6]").help_heading(LIMITS)),
)]
pub(super) struct RunCommand {
    /// A Python file that reads stdin and writes stdout
    script: PathBuf,
    #[command(flatten)]
    files: FileOptions,
    /// Fail where the script would be handed to Python
    #[arg(long)]
    compiled_only: bool,
    /// Print bytes, time, throughput and what ran the script to stderr
    #[arg(long)]
    stats: bool,
    /// What the script finds in `sys.argv`
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    speed: Speed,
}

struct Runs<'a> {
    command: &'a RunCommand,
    script: Script,
    /// Those that the inputs have taken.
    routes: Mutex<BTreeSet<String>>,
}

impl RunCommand {
    pub fn run(self) -> Result<Exit> {
        let started = Instant::now();
        let script = Script::load(
            &self.script,
            self.arguments.clone(),
            self.budget.or(Budget::of_script()),
        )?;
        let (script, note) =
            if self.compiled_only { (script.compiled()?, None) } else { script.runnable()? };
        if let Some(note) = note {
            say(note);
        }
        let runs = Runs { command: &self, script, routes: Mutex::default() };
        let (exit, total) =
            match self.files.answer(&runs, Protected::default().and([&self.script]), self.speed) {
                // As under Python, a script that has said nothing of its exit code has nothing
                // added.
                Err(error) if self.files.answers_on_stdout() && self.files.inputs.len() < 2 => {
                    return error.exit_code().map(Exit).ok_or(error);
                }
                outcome => outcome?,
            };
        if self.stats {
            let seconds = started.elapsed().as_secs_f64().max(1e-9);
            let (bytes, speed) =
                (counted(total.bytes, "byte"), significant(total.bytes as f64 / seconds / 1e9));
            say(format_args!("{bytes} in {seconds:.3} s: {speed} GB/s"));
            for route in runs.routes.into_inner().unwrap_or_default() {
                say(format_args!("route {route}"));
            }
        }
        Ok(exit)
    }
}

impl InputAnswerer for Runs<'_> {
    fn answer(
        &self,
        path: &InputPath,
        input: Input,
        output: &mut (dyn Write + Send),
        is_alone: bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<Totals> {
        let is_on_screen = self.command.files.answers_on_stdout() && io::stdout().is_terminal();
        let tuning = self.command.speed.tuning();
        let surroundings = Surroundings {
            errors: &mut Stderr,
            are_terminals: [path.is_typed(), is_on_screen, io::stderr().is_terminal()],
            tuning: Tuning { threads: if is_alone { tuning.threads } else { 1 }, ..tuning },
            cancelled: &AtomicBool::new(false),
            before_python: (!self.command.compiled_only).then_some(warn),
        };
        let run = self.script.run(input, output, surroundings)?;
        if let Ok(mut routes) = self.routes.lock() {
            routes.insert(run.route);
        }
        Ok(Totals { bytes: run.bytes_read, threads: 1, ..Totals::default() })
    }

    fn wants_all_threads(&self, _: &InputPath) -> bool {
        false
    }

    fn may_be_silent_for_long(&self) -> Result<bool> {
        Ok(true)
    }
}
