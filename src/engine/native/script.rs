//! A script as machine code.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::interruption::{Failure, Interruption};
use super::ir::{ErrorClass, Obstacle, Probe, Probing, Tier};
use super::lower::{Guesses, LoweringFacts, Subject};
use super::machine::Machine;
use super::program::Executables;
use super::raw::Loan;
use super::runtime::{Console, Host, Stream, World};
use super::turns::Turns;
use crate::emit::Text;
use crate::engine::{Blame, Budget};
use crate::lang::ast::Module;
use crate::lang::{CompileResult, Source, Span};

pub(crate) struct CompiledScript {
    general: Executables,
    /// The same with what lowering has guessed of the input, if it has.
    guessing: Option<Executables>,
}

/// Who watches a run, and may end it.
pub(crate) struct Supervision<'a> {
    pub cancelled: &'a AtomicBool,
    /// A limit within that of the budget.
    pub steps: u64,
    pub host: &'a mut dyn Host,
}

pub(crate) struct ScriptOutcome {
    pub ending: Ending,
    /// Of the last run: its steps, if they are counted, and whether it was in the wide tier.
    pub steps: u64,
    pub is_wide: bool,
}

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
    pub fn new(
        source: &Arc<Source>,
        module: &Module,
        budget: Budget,
        probing: Probing,
    ) -> CompileResult<Self> {
        let compile = |guesses: &Guesses| {
            Executables::of(source, module, Subject::Script(guesses, probing), budget)
        };
        let (general, LoweringFacts { guesses, .. }) = compile(&Guesses::default())?;
        let is_worth_it =
            !guesses.is_empty() && !general.code.reads_clock && probing == Probing::None;
        let guessing = is_worth_it.then(|| compile(&guesses).ok()).flatten().map(|(it, _)| it);
        Ok(Self { general, guessing })
    }

    /// Runs it in the narrow tier, and if that overflows again in the wide one. Where a guess turns
    /// out wrong, it is run again without any.
    pub fn run(
        &self,
        console: &mut (impl Console + World),
        Supervision { cancelled, steps, host }: Supervision,
    ) -> ScriptOutcome {
        let mut tier = if self.reads_clock() { Tier::Wide } else { Tier::Narrow };
        let mut guessing = self.guessing.as_ref();
        loop {
            console.rewind(tier == Tier::Wide && guessing.is_none());
            let mut machine =
                Machine::new(guessing.unwrap_or(&self.general)).cancelled_by(cancelled);
            machine.limit_steps(steps);
            host.rewind();
            let mut output = Text::default();
            let ending =
                match machine.run_module(tier, false, Some(console), host, &mut output).map(drop) {
                    Ok(()) => Ending::Exited(0),
                    Err(Interruption::Failed(failure)) => ending_of(*failure),
                    Err(_) if tier == Tier::Narrow => {
                        tier = Tier::Wide;
                        continue;
                    }
                    Err(_) if guessing.take().is_some() => continue,
                    Err(_) => Ending::Broken(
                        "casemill would run this script once more; please report this".into(),
                    ),
                };
            if matches!(ending, Ending::Unsure(..)) && guessing.take().is_some() {
                continue;
            }
            _ = console.write(Stream::Output, output.as_bytes());
            return ScriptOutcome {
                ending,
                steps: machine.steps_taken(),
                is_wide: tier == Tier::Wide,
            };
        }
    }

    pub fn probes(&self) -> &[Probe] {
        self.general.probes()
    }

    /// Whether two runs on one input may differ for more than their seeds.
    pub fn reads_clock(&self) -> bool {
        self.general.code.reads_clock
    }

    /// Why a loop that reads the input is no loop over independent cases.
    pub fn obstacle(&self) -> Option<&Obstacle> {
        self.general.code.obstacle.as_ref()
    }

    /// The coming turns of the case loop at `index`, in the run that has made the `loan`.
    pub fn turns<'a>(&'a self, index: usize, loan: &'a Loan<'a>) -> Turns<'a> {
        let guessing = self.guessing.as_ref().filter(|it| Arc::ptr_eq(&it.code, loan.code()));
        Turns::new(guessing.unwrap_or(&self.general), index, loan)
    }

    /// The code of its first run, as text.
    pub fn listing(&self) -> String {
        self.guessing.as_ref().unwrap_or(&self.general).listing()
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
