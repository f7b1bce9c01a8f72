//! The command: arguments, progress and exit codes. Not part of the library's interface.

mod files;
mod list;
mod options;
mod progress;
mod report;
mod show;
mod solve;
mod write_ans;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Result;
use report::Exit;

/// Answers huge files of programming-contest test cases about as fast as memory delivers them
#[derive(Parser)]
#[command(name = "casemill", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Example:
  casemill solve krug tests/07.in -o tests/07.ans

Exit codes:
  0 done; 1 the data is wrong; 2 the call or the problem is wrong; 3 the system failed";

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    List(list::List),
    Show(show::Show),
}

impl Command {
    fn run(self) -> Result<Exit> {
        match self {
            Self::Solve(solve) => solve.run(),
            Self::List(list) => list.run(),
            Self::Show(show) => show.run(),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    crate::os::handle_signals();
    arguments.command.run().unwrap_or_else(|error| report::failure(&error)).into()
}
