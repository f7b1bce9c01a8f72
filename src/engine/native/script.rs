//! A script as machine code.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::interruption::{Failure, Interruption};
use super::ir::{ErrorClass, Tier};
use super::lower::Subject;
use super::machine::Machine;
use super::program::Executables;
use super::runtime::{Console, Stream};
use crate::emit::Text;
use crate::engine::{Blame, Budget};
use crate::lang::ast::Module;
use crate::lang::{CompileResult, Source, Span};

pub(crate) struct CompiledScript(Executables);

/// How a run of a script has ended, unless its console knows of an error.
pub(crate) enum Ending {
    /// With its exit code.
    Exited(u8),
    /// With the class and the message of an exception.
    Raised(Span, String),
    /// It has passed a limit, or been cancelled.
    Stopped(String),
    /// Only Python can tell how it goes on.
    Unsure(Span, String),
    /// The system has failed it.
    Broken(String),
}

impl CompiledScript {
    pub fn new(source: &Arc<Source>, module: &Module, budget: Budget) -> CompileResult<Self> {
        Executables::with_functions(source, module, Subject::Script, budget).map(|(it, _)| Self(it))
    }

    /// Runs it in the narrow tier, and if that overflows again in the wide one. Returns that too.
    pub fn run(&self, console: &mut dyn Console, cancelled: &AtomicBool) -> (Ending, bool) {
        let mut machine = Machine::new(&self.0).cancelled_by(cancelled);
        let mut tier = if self.reads_clock() { Tier::Wide } else { Tier::Narrow };
        loop {
            console.rewind(tier == Tier::Wide);
            let mut output = Text::default();
            let outcome = machine.run_module(tier, false, Some(console), &mut output).map(drop);
            let ending = match outcome {
                Ok(()) => Ending::Exited(0),
                Err(Interruption::Failed(failure)) => ending_of(*failure),
                Err(_) if tier == Tier::Narrow => {
                    tier = Tier::Wide;
                    continue;
                }
                Err(_) => Ending::Broken(
                    "casemill would run this script once more; please report this".into(),
                ),
            };
            _ = console.write(Stream::Output, output.as_bytes());
            return (ending, tier == Tier::Wide);
        }
    }

    /// Whether two runs on one input may differ for more than their seeds.
    pub fn reads_clock(&self) -> bool {
        self.0.code.reads_clock
    }
}

fn ending_of(Failure { span, rejection, exception }: Failure) -> Ending {
    match exception {
        Some((ErrorClass::SystemExit, code)) => Ending::Exited(code.parse().unwrap_or(0)),
        Some((ErrorClass::Unsupported, message)) => Ending::Unsure(span, message),
        Some((class, message)) => Ending::Raised(
            span,
            match class.name() {
                Some(name) if message.is_empty() => name.into(),
                Some(name) => format!("{name}: {message}"),
                None => message,
            },
        ),
        None if rejection.blame == Blame::System => Ending::Broken(rejection.message),
        None => Ending::Stopped(rejection.message),
    }
}
