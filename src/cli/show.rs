//! `casemill show`.

use clap::Args;

use super::options::ProblemArgument;
use super::report::{Exit, print};
use crate::error::Result;

/// Print a problem's file, as a starting point for your own
#[derive(Args)]
#[command(after_help = "Example:\n  casemill show krug > mine.py")]
pub(super) struct ShowCommand {
    #[command(flatten)]
    problem: ProblemArgument,
}

impl ShowCommand {
    pub fn run(self) -> Result<Exit> {
        print(&self.problem.load()?.file()?.source.text, &self.problem.protected())
            .map(|()| Exit::DONE)
    }
}
