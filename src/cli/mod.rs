//! The command: arguments, progress and exit codes. Not part of the library's interface.

mod answering;
mod bench;
mod check;
mod completions;
mod export;
mod files;
mod generate;
mod list;
mod options;
mod progress;
mod protocol;
mod report;
mod run;
mod show;
mod solve;
mod stress;
mod test;
mod validate;
mod write_ans;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::Result;
use report::Exit;

/// Runs contest solutions in Python as machine code, and generates, judges and exports tests
#[derive(Parser)]
#[command(name = "casemill", version, after_help = AFTER_HELP)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  casemill run solution.py < tests/07.in
  casemill solve krug tests/07.in -o tests/07.ans

Exit codes:
  0 done; 1 the data is wrong; 2 the call or the problem is wrong; 3 the system failed";

#[derive(Subcommand)]
enum Command {
    Run(run::RunCommand),
    Solve(solve::SolveCommand),
    Gen(generate::GenerateCommand),
    Validate(validate::ValidateCommand),
    Check(check::CheckCommand),
    Stress(stress::StressCommand),
    Test(test::TestCommand),
    Export(export::ExportCommand),
    Bench(bench::BenchCommand),
    List(list::ListCommand),
    Show(show::ShowCommand),
    Completions(completions::CompletionsCommand),
}

impl Command {
    fn run(self) -> Result<Exit> {
        match self {
            Self::Run(run) => run.run(),
            Self::Solve(solve) => solve.run(),
            Self::Gen(generate) => generate.run(),
            Self::Validate(validate) => Ok(validate.run()),
            Self::Check(check) => Ok(check.run()),
            Self::Stress(stress) => stress.run(),
            Self::Test(test) => test.run(),
            Self::Export(export) => export.run(),
            Self::Bench(bench) => bench.run(),
            Self::List(list) => list.run(),
            Self::Show(show) => show.run(),
            Self::Completions(completions) => completions.run(CommandLine::command()),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::os::on_main_stack(run)
}

fn run() -> ExitCode {
    let words = protocol::respell(std::env::args_os().collect());
    let arguments = match CommandLine::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && protocol::asks_for_testlib(&words) => {
            return protocol::testlib_fail(error.to_string().trim_end()).into();
        }
        Err(error) => error.exit(),
    };
    crate::os::handle_signals();
    arguments.command.run().unwrap_or_else(|error| report::failure(&error)).into()
}
