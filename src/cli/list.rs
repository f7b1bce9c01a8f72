//! `casemill list`.

use clap::Args;

use super::report::{Exit, print};
use crate::error::Result;
use crate::output::Protected;
use crate::problem::Problem;

/// List the built-in problems
#[derive(Args)]
#[command(after_help = "Example:\n  casemill list")]
pub(super) struct ListCommand {}

impl ListCommand {
    pub fn run(self) -> Result<Exit> {
        let mut table = String::new();
        for name in Problem::BUILTINS {
            let problem = Problem::builtin(name)?;
            let fields = problem.fields().collect::<Vec<_>>().join(" ");
            table += &format!("{name:8}{fields:15}{}\n", problem.title());
        }
        print(&table, &Protected::default()).map(|()| Exit::DONE)
    }
}
