//! `casemill completions`.

use clap::{Args, Command};
use clap_complete::Shell;

use super::report::{Exit, print};
use crate::error::Result;
use crate::output::Protected;

/// Print a script that completes casemill's commands and flags in a shell
#[derive(Args)]
#[command(after_help = "\
Example:
  casemill completions bash > ~/.local/share/bash-completion/completions/casemill")]
pub(super) struct CompletionsCommand {
    shell: Shell,
}

impl CompletionsCommand {
    pub fn run(self, mut command: Command) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "casemill", &mut script);
        print(&String::from_utf8_lossy(&script), &Protected::default()).map(|()| Exit::DONE)
    }
}
