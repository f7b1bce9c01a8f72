//! A script that is run very many times on small inputs in memory, within a limit on its steps.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::cases::CaseRunner;
use super::console::ScriptConsole;
use super::replay::{BLOCK_LEN, ReplayedInput};
use crate::arch::Cpu;
use crate::engine::Budget;
use crate::engine::native::{
    CompiledScript, Ending, Host, Probe, Probing, ScriptOutcome, Supervision,
};
use crate::input::Input;
use crate::lang::{MainBlock, Source, parse_module};
use crate::pipeline::Tuning;

const MAX_MEMORY: usize = 256 << 20;

pub(crate) struct QuickScript {
    pub source: Arc<Source>,
    compiled: CompiledScript,
    cpu: Cpu,
}

pub(crate) enum QuickEnding {
    /// With what it has printed.
    Answered(Vec<u8>),
    /// By an exception or an exit code.
    Failed,
    /// It has passed a limit, or only Python can tell how it goes on.
    Unfinished,
}

impl QuickScript {
    /// `None` unless it compiles. Its calls may nest so `deep`.
    pub fn load(path: &Path, probing: Probing, deep: u64, cpu: Cpu) -> Option<Self> {
        let source = Arc::new(Source::read(path).ok()?);
        let module = parse_module(&source.text, MainBlock::Read).ok()?;
        let budget = Budget { memory: MAX_MEMORY, depth: deep, ..Budget::default() };
        let compiled = CompiledScript::new(&source, &module, budget, probing).ok()?;
        Some(Self { source, compiled, cpu })
    }

    pub fn probes(&self) -> &[Probe] {
        self.compiled.probes()
    }

    /// Also returns how many of the `steps` it has taken.
    pub fn run(&self, input: &[u8], steps: u64, host: &mut dyn Host) -> (QuickEnding, u64) {
        let (mut output, errors) = (Vec::new(), &mut io::sink());
        let outcome = Input::slice(input).read_undecoded(BLOCK_LEN, |feed| {
            let cases = CaseRunner::new(Tuning::default(), self.cpu, false);
            let mut console = ScriptConsole::new(
                ReplayedInput::new(feed, self.cpu),
                [&mut output, errors],
                (Some(&self.compiled), cases),
                vec![self.source.name.clone()],
                [false; 3],
            );
            Ok(self
                .compiled
                .run(&mut console, Supervision { cancelled: &false.into(), steps, host }))
        });
        match outcome {
            Ok(ScriptOutcome { ending: Ending::Exited(0), steps, .. }) => {
                (QuickEnding::Answered(output), steps)
            }
            Ok(ScriptOutcome { ending: Ending::Exited(_) | Ending::Raised(..), steps, .. }) => {
                (QuickEnding::Failed, steps)
            }
            outcome => (QuickEnding::Unfinished, outcome.map_or(0, |it| it.steps)),
        }
    }
}
