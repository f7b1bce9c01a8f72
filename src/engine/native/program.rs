//! A lowered file, with the machine code and the top level's results that threads share.

use std::sync::{Arc, OnceLock};

use super::interruption::{FailureContext, Interruption};
use super::ir::{Probe, Tier, Verified, verify};
use super::lower::{Lowered, LoweringFacts, Request, Subject, lower};
use super::raw::{Executable, Stack, TopLevel};
use super::{codegen, passes};
use crate::engine::Budget;
use crate::lang::ast::Module;
use crate::lang::{CompileError, CompileResult, Source};
use crate::schema::Schema;

/// Lowering recurses as deeply as the file nests, with its helpers inlined.
const COMPILER_STACK_LEN: usize = 64 << 20;

/// The position of a [`Request`] among those that were compiled together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EntryId(pub usize);

/// Something for each tier, which is made when it is first needed.
type ByTier<T> = [OnceLock<Result<T, Interruption>>; 2];

pub(crate) struct Executables {
    pub(super) source: Arc<Source>,
    pub(super) schema: Schema,
    pub(super) budget: Budget,
    pub(super) code: Arc<Verified>,
    is_recursive: bool,
    /// For each of the code's entry points.
    entries: Vec<ByTier<Executable>>,
    pub(super) top_levels: ByTier<Arc<TopLevel>>,
}

impl Executables {
    /// Infers the types of all `requests`. Nothing is compiled or run yet.
    pub fn new(
        source: &Arc<Source>,
        module: &Module,
        schema: &Schema,
        requests: &[Request],
        budget: Budget,
    ) -> CompileResult<Self> {
        Self::of(source, module, Subject::Problem(schema, requests), budget).map(|(it, _)| it)
    }

    /// The same for any `subject`, and what else lowering has found.
    pub(super) fn of<'a>(
        source: &'a Arc<Source>,
        module: &'a Module,
        subject: Subject<'a, '_>,
        budget: Budget,
    ) -> CompileResult<(Self, LoweringFacts<'a>)> {
        let stack =
            Stack::new(COMPILER_STACK_LEN).filter(|stack| stack.len() >= COMPILER_STACK_LEN / 2);
        let mut stack =
            stack.ok_or_else(|| CompileError::of_system("there is no memory to compile this"))?;
        let Lowered { mut code, findings } = stack.enter(|_| lower(source, module, subject))?;
        passes::optimise(&mut code, matches!(subject, Subject::Script(..)))
            .map_err(|why| CompileError::internal(&why))?;
        let code = Arc::new(verify(code).map_err(|why| CompileError::internal(&why))?);
        let (entries, top_levels) =
            (code.entries.iter().map(|_| ByTier::default()).collect(), ByTier::default());
        Ok((
            Self {
                source: source.clone(),
                schema: if let Subject::Problem(schema, _) = subject {
                    schema.clone()
                } else {
                    Schema::one_line(&[])
                },
                budget,
                is_recursive: code.leads_to_recursion().contains(&true),
                code,
                entries,
                top_levels,
            },
            findings,
        ))
    }

    /// The code as text.
    pub fn listing(&self) -> String {
        self.code.to_string()
    }

    /// Whether calls may nest deeply.
    pub fn is_recursive(&self) -> bool {
        self.is_recursive
    }

    pub fn probes(&self) -> &[Probe] {
        &self.code.probes
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub(super) fn failure_context(&self) -> FailureContext<'_> {
        FailureContext {
            source: &self.source,
            schema: &self.schema,
            code: &self.code,
            budget: self.budget,
        }
    }

    /// The entry point at that `index` among the code's.
    #[inline]
    pub(super) fn executable(&self, index: usize, tier: Tier) -> Result<&Executable, Interruption> {
        let compile = || {
            // The turn of a loop has to notice when it is no longer wanted.
            let counts_steps = index > 0 || self.budget.steps != Budget::UNCOUNTED;
            let compiled =
                codegen::compile(&self.code, self.code.entries[index], tier, counts_steps);
            compiled.map_err(|why| {
                Interruption::of_system(format!("cannot make machine code on this system: {why}"))
            })
        };
        self.entries[index][tier as usize].get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}
