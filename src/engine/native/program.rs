//! A lowered file, with the machine code and the top level's results that threads share.

use std::sync::{Arc, Mutex, OnceLock};

use corosensei::stack::DefaultStack;

use super::interruption::Interruption;
use super::ir::{Code, EntryPoint};
use super::lower::{Lowered, Request, lower};
use super::machine::Machine;
use super::raw::{Executable, Heap, Word};
use super::{codegen, machine};
use crate::engine::{Blame, Budget};
use crate::lang::ast::Module;
use crate::lang::{CompileError, CompileResult, Constant, Source, Span};
use crate::schema::{Cases, Field, Schema};

/// Lowering recurses as deeply as the file nests, with its helpers inlined.
const COMPILER_STACK_LEN: usize = 64 << 20;

/// The position of a [`Request`] among those that were compiled together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EntryId(pub usize);

/// Something for each width of words.
type ByWidth<T> = [OnceLock<Result<T, Interruption>>; 2];

pub(super) struct TopLevel {
    pub globals: Vec<i128>,
    /// The globals point into it. Nothing else uses it again.
    pub _heap: Mutex<Heap>,
}

pub(crate) struct Executables {
    pub(super) source: Arc<Source>,
    pub(super) schema: Schema,
    pub(super) budget: Budget,
    pub(super) code: Code,
    /// The top level's comes first.
    entries: Vec<(EntryPoint, ByWidth<Executable>)>,
    top_level: ByWidth<TopLevel>,
}

fn width_index<W: Word>() -> usize {
    usize::from(size_of::<W>() > size_of::<i64>())
}

fn lower_on_large_stack<'a>(
    source: &'a Source,
    module: &'a Module,
    schema: &'a Schema,
    requests: &[Request<'a>],
) -> CompileResult<Lowered<'a>> {
    let stack = DefaultStack::new(COMPILER_STACK_LEN).map_err(|cause| {
        CompileError::of_system(format!("there is no memory to compile this: {cause}"))
    })?;
    corosensei::on_stack(stack, || lower(source, module, schema, requests))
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
        lower_on_large_stack(source, module, schema, requests)
            .map(|lowered| Self::of(source, schema, lowered, budget))
    }

    fn of(
        source: &Arc<Source>,
        schema: &Schema,
        Lowered { code, entries, .. }: Lowered,
        budget: Budget,
    ) -> Self {
        let entries = entries.into_iter().map(|entry| (entry, Default::default())).collect();
        Self {
            source: source.clone(),
            schema: schema.clone(),
            budget,
            code,
            entries,
            top_level: Default::default(),
        }
    }

    /// The values of `requests` that take no case.
    pub fn evaluate_constants<'a>(
        source: &'a Arc<Source>,
        module: &'a Module,
        requests: &[Request<'a>],
        budget: Budget,
    ) -> CompileResult<Vec<Constant>> {
        static NO_FIELDS: std::sync::LazyLock<Schema> =
            std::sync::LazyLock::new(|| Schema::one_line(&[]));
        let mut lowered = lower_on_large_stack(source, module, &NO_FIELDS, requests)?;
        let functions = std::mem::take(&mut lowered.functions);
        let executables = Self::of(source, &NO_FIELDS, lowered, budget);
        executables.run_top_level()?;
        let mut machine = Machine::new(&executables);
        let value = |(index, function): (usize, Option<_>)| {
            let evaluated = || {
                machine
                    .evaluate(EntryId(index), &Cases::new(0), 0, &mut ())
                    .unwrap_or(Constant::Other)
            };
            function.and_then(|it| module.share(it)).map_or_else(evaluated, Constant::Function)
        };
        Ok(functions.into_iter().enumerate().map(value).collect())
    }

    pub fn is_recursive(&self) -> bool {
        self.code.is_recursive
    }

    /// The places of the tests that a traced `solve` tells of.
    pub fn branches(&self) -> &[Span] {
        &self.code.branches
    }

    /// Runs the top level, unless that has been done, and says if it fails.
    pub fn run_top_level(&self) -> CompileResult<()> {
        let outcome = match self.top_level::<i64>() {
            Err(Interruption::NeedsWideWords) => self.top_level::<i128>(),
            outcome => outcome,
        };
        match outcome {
            Err(Interruption::Failed(failure)) if failure.rejection.blame == Blame::System => {
                Err(CompileError::of_system(&failure.rejection.message))
            }
            Err(Interruption::Failed(failure)) => {
                Err(CompileError::new(failure.span, &failure.rejection.message))
            }
            _ => Ok(()),
        }
    }

    /// ` for n = 3, k = 2`, if the case has any lone integers.
    pub(super) fn describe_case(&self, cases: &Cases, row: usize) -> String {
        let equation = |(index, field): (usize, &Field)| {
            Some(format!("{} = {}", field.name, cases.integer(&self.schema, row, index)?))
        };
        let equations: Vec<_> =
            self.schema.fields.iter().enumerate().filter_map(equation).collect();
        if equations.is_empty() { String::new() } else { format!(" for {}", equations.join(", ")) }
    }

    fn top_level<W: Word>(&self) -> Result<&TopLevel, &Interruption> {
        let run = || {
            let (entry, executable) = self.compiled::<W>(0, &[]).map_err(Clone::clone)?;
            machine::run_top_level::<W>(self, entry, executable)
        };
        self.top_level[width_index::<W>()].get_or_init(run).as_ref()
    }

    #[inline]
    pub(super) fn executable<W: Word>(
        &self,
        EntryId(request): EntryId,
    ) -> Result<(&EntryPoint, &Executable), &Interruption> {
        self.compiled::<W>(request + 1, &self.top_level::<W>()?.globals)
    }

    #[inline]
    fn compiled<W: Word>(
        &self,
        index: usize,
        globals: &[i128],
    ) -> Result<(&EntryPoint, &Executable), &Interruption> {
        let (entry, executables) = &self.entries[index];
        let compile = || {
            let compiled = codegen::compile(&self.code, entry.routine, globals, size_of::<W>());
            compiled.map_err(|why| {
                Interruption::of_system(format!("cannot make machine code on this system: {why}"))
            })
        };
        executables[width_index::<W>()]
            .get_or_init(compile)
            .as_ref()
            .map(|executable| (entry, executable))
    }
}
