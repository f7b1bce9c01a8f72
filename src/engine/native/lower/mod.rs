//! A syntax tree to [`Code`], with the types inferred on the way.
//!
//! The whole file is lowered again and again, each pass with what the earlier ones learnt, until a
//! pass learns nothing: that one's code and errors count. Types follow the flow of control, so a
//! name may change its type. A function is lowered anew for each set of argument types, and
//! generators, lambdas, small helpers and the library are inlined where they are used.
//!
//! No other part of the engine checks a type. That code is memory-safe rests on this module: a
//! value is only ever made into another type by [`coerce`](Lowerer::coerce), and each index is
//! checked.

mod arithmetic;
mod assertion;
mod assign;
mod builder;
mod call;
mod compare;
mod condition;
mod container;
mod convert;
mod entry;
mod expression;
mod flow;
mod format;
mod function;
mod instance;
mod intrinsic;
mod iterate;
mod names;
mod native_call;
mod statement;

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::explain::{Cause, Site};
use super::ir::{Code, EntryPoint, Immediate, Instruction, Register, SiteId, Terminator};
use super::runtime::CompiledRegex;
use super::shape::Container;
use super::types::{AliasSet, ClosureId, Type, Types};
use crate::lang::ast::Module;
use crate::lang::{CompileError, CompileResult, Source, Span};
use crate::schema::Schema;
use builder::IrBuilder;
pub(crate) use entry::Request;
use flow::{Binding, Environment, PendingJump};
use function::{Closure, Control};
use instance::Instance;
use names::{Frame, FrameId, ScopedName};

/// Real files settle in about five.
const MAX_PASSES: usize = 200;
/// Of expressions, blocks and calls within each other.
const MAX_DEPTH: usize = 1000;
/// Expressions and statements lowered in one pass, and in all.
const MAX_SIZE: usize = 60_000;
const MAX_WORK: usize = 2_000_000;

/// Control does not get past this point. If that is for an error, the error has been noted.
struct Halt;

type Flow<T> = Result<T, Halt>;

#[derive(Clone, Debug)]
struct TypedValue {
    ty: Type,
    words: Vec<Register>,
}

impl TypedValue {
    const NONE: Self = Self { ty: Type::None, words: Vec::new() };

    fn of(ty: Type, word: Register) -> Self {
        Self { ty, words: vec![word] }
    }

    /// The items of a tuple, or what a function or a generator carries.
    fn parts(&self) -> Vec<Self> {
        let mut words = self.words.iter().copied();
        let part =
            |ty: &Type| Self { ty: ty.clone(), words: words.by_ref().take(ty.words()).collect() };
        self.ty.parts().iter().map(part).collect()
    }
}

/// A place in the lowered program that is the same in every pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Key(u32);

/// Where lowering stands.
#[derive(Clone, Copy, Default)]
struct Place {
    frame: FrameId,
    /// Of the call, or the variant of a union, that the code is being inlined for.
    context: Key,
    /// The address of the syntax node.
    node: usize,
    /// The user's code that an error would point to.
    span: Span,
}

/// What passes hand on to the next.
#[derive(Default)]
struct InferenceState<'a> {
    keys: HashMap<(Key, usize, usize, u32), Key>,
    alias_sets: HashMap<Key, AliasSet>,
    frames: Vec<Frame<'a>>,
    frame_ids: HashMap<Key, FrameId>,
    closures: Vec<Closure<'a>>,
    instances: Vec<Instance<'a>>,
    /// What comes back to the head of each loop.
    back_edges: HashMap<Key, BTreeMap<ScopedName<'a>, Option<Binding>>>,
    /// The variables that are read after paths meet which disagree about them.
    joined: HashSet<ScopedName<'a>>,
    literals: Vec<String>,
    literal_ids: HashMap<String, u32>,
    patterns: Vec<(String, CompiledRegex)>,
    work: usize,
}

/// What one pass makes.
#[derive(Default)]
struct PassOutput<'a> {
    code: Code,
    /// The type of each of the code's shapes.
    shapes: Vec<Type>,
    error: Option<Box<CompileError>>,
    occurrences: HashMap<(Key, usize, usize), u32>,
    labels: Vec<Vec<PendingJump<'a>>>,
    /// The top level's variables once it has run, after which the cases are lowered.
    globals: Option<BTreeMap<&'a str, Binding>>,
    /// The routine of each instance that has been lowered, or is being.
    routines: HashMap<usize, usize>,
    active_instances: Vec<usize>,
    /// The containers that some code may write to.
    changed: HashSet<AliasSet>,
    is_tracing: bool,
    size: usize,
    depth: usize,
}

/// The state of the routine that is being built.
struct Body<'a> {
    builder: IrBuilder,
    environment: Environment<'a>,
    /// The register of each word of each variable, for integers and for floats.
    banks: HashMap<(ScopedName<'a>, usize, bool), Register>,
    /// The user's functions that are being inlined.
    inlined: Vec<ClosureId>,
    loop_items: Vec<assertion::LoopItem<'a>>,
    /// Of an entry point: the fields that it takes.
    fields: Vec<TypedValue>,
    /// Of the entry point of a group: what a failure calls its condition.
    citation: Option<String>,
    is_asserting: bool,
}

impl Default for Body<'_> {
    fn default() -> Self {
        let (environment, banks, inlined, loop_items, fields) = Default::default();
        Self {
            builder: IrBuilder::new(),
            environment,
            banks,
            inlined,
            loop_items,
            fields,
            citation: None,
            is_asserting: false,
        }
    }
}

struct Lowerer<'a> {
    source: &'a Source,
    module: &'a Module,
    schema: &'a Schema,
    types: Types,
    inference: InferenceState<'a>,
    output: PassOutput<'a>,
    body: Body<'a>,
    control: Control<'a>,
    at: Place,
}

/// The entry point of the top level, then one for each request.
pub(super) struct Lowered<'a> {
    pub code: Code,
    pub entries: Vec<EntryPoint>,
    /// For each request whose result is always one function of the top level, that function.
    pub functions: Vec<Option<&'a crate::lang::ast::Function>>,
}

pub(super) fn lower<'a>(
    source: &'a Source,
    module: &'a Module,
    schema: &'a Schema,
    requests: &[Request<'a>],
) -> CompileResult<Lowered<'a>> {
    let (types, inference, output, body, control, at) = Default::default();
    let mut lowerer =
        Lowerer { source, module, schema, types, inference, output, body, control, at };
    lowerer.inference.frames.push(Frame::of_module(module));
    for _ in 0..MAX_PASSES {
        lowerer.start_pass();
        let (entries, functions) =
            lowerer.entry_points(requests).into_iter().unzip::<_, _, Vec<_>, Vec<_>>();
        if !lowerer.types.has_changed || lowerer.is_too_large() {
            let error = lowerer.output.error.take();
            return error.map_or_else(
                || {
                    Ok(Lowered {
                        code: lowerer.finish(),
                        entries,
                        functions: functions[1..].into(),
                    })
                },
                Err,
            );
        }
    }
    Err(CompileError::new(Span::default(), "the types in this file do not settle")
        .hint("give each variable values of one type"))
}

impl<'a> Lowerer<'a> {
    fn start_pass(&mut self) {
        self.types.has_changed = false;
        self.output = PassOutput::default();
        self.site("casemill reached code that it took for unreachable; please report this");
    }

    fn finish(mut self) -> Code {
        let PassOutput { mut code, shapes: mut types, .. } = self.output;
        code.routines.iter_mut().for_each(|routine| _ = routine.remove_dead_code());
        // The shape of a container names that of its items, which may be new.
        while let Some(ty) = types.get(code.shapes.len()).cloned() {
            code.shapes.push(self.types.shape(&ty, &mut |item| index_among(&mut types, item)));
        }
        code.literals = self
            .inference
            .literals
            .iter()
            .map(|text| [b"\0", text.as_bytes(), b"\0"].concat().into())
            .collect();
        code.patterns = self.inference.patterns.into_iter().map(|(_, pattern)| pattern).collect();
        code
    }

    fn builder(&mut self) -> &mut IrBuilder {
        &mut self.body.builder
    }

    fn is_in_case(&self) -> bool {
        self.output.globals.is_some()
    }

    /// The key of the next thing of the sort `what` that the current node makes.
    fn key(&mut self, what: usize) -> Key {
        let Place { context, node, .. } = self.at;
        let occurrence = self.output.occurrences.entry((context, node, what)).or_default();
        *occurrence += 1;
        let next = Key(self.inference.keys.len() as u32 + 1);
        *self.inference.keys.entry((context, node, what, *occurrence)).or_insert(next)
    }

    /// The type of the containers that the current node makes.
    fn container_type(&mut self, container: Container) -> (Type, AliasSet) {
        let key = self.key(usize::MAX - container as usize);
        let aliases =
            *self.inference.alias_sets.entry(key).or_insert_with(|| self.types.new_class());
        let aliases = self.types.leader(aliases);
        (Type::Container(container, aliases), aliases)
    }

    fn shape_index(&mut self, ty: &Type) -> u32 {
        index_among(&mut self.output.shapes, self.types.canonical(ty))
    }

    fn shape(&mut self, ty: &Type) -> Register {
        let index = self.shape_index(ty);
        self.builder().immediate(Immediate::Shape(index))
    }

    fn is_too_large(&self) -> bool {
        self.output.size > MAX_SIZE || self.inference.work > MAX_WORK
    }

    /// Counts work, so that no file can keep the compiler busy.
    fn spend(&mut self, work: usize) -> Flow<()> {
        self.output.size += work;
        self.inference.work += work;
        if !self.is_too_large() {
            return Ok(());
        }
        let message =
            "this file is too large: with its helpers inlined, compiling it passes the limit";
        self.output.error = Some(CompileError::new(self.at.span, message));
        Err(Halt)
    }

    /// Runs `lower` for a syntax node at `span`.
    fn within<T, N>(
        &mut self,
        node: &N,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let outer = self.at;
        self.at.node = std::ptr::from_ref(node).addr();
        self.point_to(span);
        self.output.depth += 1;
        let result = match self.spend(1) {
            Ok(()) if self.output.depth > MAX_DEPTH => self.refuse(self.error(format!(
                "with its helpers, this is nested deeper than the limit of {MAX_DEPTH} levels"
            ))),
            Ok(()) => lower(self),
            Err(halt) => Err(halt),
        };
        self.output.depth -= 1;
        self.at = outer;
        result
    }

    /// Has errors point to `span`, if that is a place in the user's file.
    fn point_to(&mut self, span: Span) {
        if self.frame().has_own_spans() {
            self.at.span = span;
        }
    }

    fn error(&self, message: impl Into<String>) -> Box<CompileError> {
        CompileError::new(self.at.span, message)
    }

    /// Notes an error, which counts if it is still there in the last pass.
    fn refuse<T>(&mut self, error: Box<CompileError>) -> Flow<T> {
        let halted = self.fail(error.message.clone());
        self.output.error.get_or_insert(error);
        halted
    }

    /// For what Python too would refuse, but only if a case got there with such a value.
    fn type_error<T>(&mut self, message: impl Into<String>) -> Flow<T> {
        self.refuse(CompileError::wrong_type(self.at.span, message))
    }

    fn site_for(&mut self, cause: Cause) -> SiteId {
        self.output.code.sites.push(Site { span: self.at.span, cause });
        self.output.code.sites.len() as SiteId - 1
    }

    fn site(&mut self, complaint: impl Into<Cow<'static, str>>) -> SiteId {
        self.site_for(Cause::Exception(complaint.into()))
    }

    /// Fails every case that gets here.
    fn fail<T>(&mut self, complaint: impl Into<Cow<'static, str>>) -> Flow<T> {
        let site = self.site(complaint);
        self.builder().end(Terminator::Fail(site, Vec::new()));
        Err(Halt)
    }

    fn require(
        &mut self,
        condition: Register,
        complaint: impl Into<Cow<'static, str>>,
    ) -> Flow<()> {
        match self.builder().known(condition) {
            Some(0) => return self.fail(complaint),
            Some(_) => {}
            None => {
                let site = self.site(complaint);
                self.builder().emit(Instruction::Require(condition, site));
            }
        }
        Ok(())
    }

    fn count_step(&mut self) {
        let site = self.site("");
        self.builder().emit(Instruction::Step(site));
    }
}

fn index_among(types: &mut Vec<Type>, ty: Type) -> u32 {
    types.iter().position(|known| *known == ty).unwrap_or_else(|| {
        types.push(ty);
        types.len() - 1
    }) as u32
}
