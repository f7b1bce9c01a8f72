//! A syntax tree to [`Code`], with the types inferred on the way.
//!
//! The whole file is lowered again and again, each pass with what the earlier ones learnt, until a
//! pass learns nothing: that one's code and errors count. Types follow the flow of control, so a
//! name may change its type. A function is lowered anew for each set of argument types, and
//! generators, lambdas, small helpers and the library are inlined where they are used.

mod arguments;
mod arithmetic;
mod assertion;
mod assign;
mod attribute;
mod build;
mod call;
mod cells;
mod class;
mod compare;
mod condition;
mod container;
mod control;
mod convert;
mod early_fields;
mod entry;
mod exception;
mod expression;
mod flow;
mod format;
mod frame;
mod function;
mod guess;
mod intrinsic;
mod intrinsic_call;
mod iterate;
mod lattice;
mod layout;
mod literals;
mod locals;
mod names;
mod probe;
mod reflection;
mod specialization;
mod statement;
mod table;
mod template;
mod types;

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::ir::{
    BlockId, Cause, Code, ErrorClass, ObjectKind, Op, Routine, Site, SiteId, Terminator, Value,
};
use super::library::LibraryModule;
use crate::lang::ast::{Function, Module};
use crate::lang::{CompileError, CompileResult, Source, Span};
use cells::Cell;
use class::Classes;
use control::Control;
pub(crate) use entry::Request;
pub(super) use entry::Subject;
use flow::PendingJumps;
use frame::Frame;
pub(super) use guess::Guesses;
use lattice::Lattice;
use layout::IrTypes;
use literals::Literals;
use locals::{Locals, Variable};
use specialization::Specialization;
use types::{AliasSet, ClassId, ClosureId, FrameId, GeneratorId, SpecializationId, Type};

/// Real files settle in about five.
const MAX_PASSES: usize = 200;
/// Of expressions, blocks and calls within each other.
const MAX_DEPTH: usize = 1000;
/// Expressions and statements lowered in one pass, and in all.
const MAX_SIZE: usize = 200_000;
const MAX_WORK: usize = 4_000_000;

/// Why control does not get past some code.
#[derive(Clone, Copy, Debug)]
enum Halt {
    /// It goes elsewhere.
    Jumps,
    /// Every case that gets there fails.
    Fails,
    /// The file has an error there, which has been noted.
    Refused,
    /// It needs a value of which none is known, so far.
    TypeUnknown,
}

type Flow<T> = Result<T, Halt>;

#[derive(Clone, Debug)]
struct TypedValue {
    ty: Type,
    value: Value,
}

impl TypedValue {
    const NONE: Self = Self { ty: Type::None, value: Value::NONE };

    fn of(ty: Type, value: Value) -> Self {
        Self { ty, value }
    }
}

/// A place in the lowered program that is the same in every pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Key(u32);

/// What a [`Key`] is for, among the things that one syntax node makes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    Entry(usize),
    Specialization(SpecializationId),
    Call(ClosureId),
    Generator(ClosureId),
    Class,
    LibraryConstant,
    Loop,
    Split,
    /// With its rank.
    Variant(usize),
    Container(ObjectKind),
}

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
    keys: HashMap<(Key, usize, Purpose, u32), Key>,
    alias_sets: HashMap<Key, AliasSet>,
    frames: Vec<Frame<'a>>,
    frame_ids: HashMap<Key, FrameId>,
    /// What a call's frame is, for each.
    closures: Vec<Frame<'a>>,
    closure_ids: HashMap<(usize, Option<FrameId>), ClosureId>,
    classes: Classes<'a>,
    /// The names of each [`Keywords`](types::Shape::Keywords).
    keyword_names: Vec<Vec<&'a str>>,
    /// For each place that makes generators, the routine that they have if they are stored.
    generators: Vec<SpecializationId>,
    generator_ids: HashMap<Key, GeneratorId>,
    /// The generator functions that run within themselves. All calls of one are one place.
    recursive_generators: HashMap<ClosureId, GeneratorId>,
    specializations: Vec<Specialization<'a>>,
    specialization_ids: HashMap<ClosureId, Vec<SpecializationId>>,
    /// The types that come back to the head of each loop.
    back_edges: HashMap<Key, BTreeMap<Variable<'a>, Vec<Type>>>,
    /// The variables that are read after paths meet which disagree about them.
    joined: HashSet<Variable<'a>>,
    /// The variables that are reached through a record, and each frame's record.
    cells: HashMap<Variable<'a>, Cell>,
    records: HashMap<FrameId, AliasSet>,
    /// The names that each loop assigns, by its address.
    assigned_names: HashMap<usize, Vec<&'a str>>,
    /// What the library has noted of the whole program.
    notes: HashSet<String>,
    literals: Literals,
    work: usize,
}

/// What one pass makes.
#[derive(Default)]
struct PassOutput<'a> {
    code: Code,
    ir_types: IrTypes,
    error: Option<Box<CompileError>>,
    occurrences: HashMap<(Key, usize, Purpose), u32>,
    labels: Vec<PendingJumps<'a>>,
    /// The variables of the routines that wait for the current one to be lowered. Once the top
    /// level is done, its own come first.
    suspended: Vec<Locals<'a>>,
    /// Whether the top level is done.
    is_in_case: bool,
    /// The variables that a closure has been made over.
    captured: HashSet<Variable<'a>>,
    active_specializations: Vec<SpecializationId>,
    early_fields: HashMap<ClassId, Vec<&'a str>>,
    /// The modules of each `import *` so far.
    starred: Vec<&'static LibraryModule>,
    /// For each stream, the one way in which the program may use it.
    claims: HashMap<String, String>,
    /// The tuples that are made of numbers from text, each with the start of its call.
    read_tuples: Vec<(usize, AliasSet)>,
    /// How often a method for `<` or the like has returned something other than a `bool`.
    coerced_comparisons: usize,
    size: usize,
    depth: usize,
}

/// The state of the routine that is being built.
struct Body<'a> {
    routine: Routine,
    block: BlockId,
    locals: Locals<'a>,
    /// The functions of the user's that are being inlined.
    inlined: Vec<ClosureId>,
    open_loops: usize,
    /// For each variant that a switch has given, the union.
    unions: HashMap<Value, TypedValue>,
    /// Parameters of loops that are never negative.
    naturals: HashSet<Value>,
    loop_items: Vec<assertion::LoopItem<'a>>,
    /// Of the entry point of a group: what a failure calls its condition.
    citation: Option<String>,
    is_asserting: bool,
}

impl Body<'_> {
    fn new(name: &str) -> Self {
        Self {
            routine: Routine::new(name),
            block: BlockId::ENTRY,
            locals: Locals::default(),
            inlined: Vec::new(),
            open_loops: 0,
            unions: HashMap::default(),
            naturals: HashSet::default(),
            loop_items: Vec::new(),
            citation: None,
            is_asserting: false,
        }
    }
}

struct Lowerer<'a> {
    source: &'a Source,
    module: &'a Module,
    is_script: bool,
    guesses: Guesses,
    types: Lattice,
    inference: InferenceState<'a>,
    output: PassOutput<'a>,
    body: Body<'a>,
    control: Control<'a>,
    at: Place,
}

/// The code's entry points are the top level, and then one for each request.
pub(super) struct Lowered<'a> {
    pub code: Code,
    pub findings: LoweringFacts<'a>,
}

pub(super) struct LoweringFacts<'a> {
    /// For each request whose result is always one function of the top level, that function.
    pub functions: Vec<Option<&'a Function>>,
    /// What might make a script faster, if it were lowered again.
    pub guesses: Guesses,
}

pub(super) fn lower<'a>(
    source: &'a Source,
    module: &'a Module,
    subject: Subject<'a, '_>,
) -> CompileResult<Lowered<'a>> {
    let guesses = match subject {
        Subject::Script(guesses, _) => guesses.clone(),
        _ => Guesses::default(),
    };
    let mut lowerer = Lowerer {
        source,
        module,
        is_script: matches!(subject, Subject::Script(..)),
        guesses,
        types: Lattice::default(),
        inference: InferenceState::default(),
        output: PassOutput::default(),
        body: Body::new(""),
        control: Control::default(),
        at: Place::default(),
    };
    lowerer.inference.frames.push(Frame::of_module(module));
    for _ in 0..MAX_PASSES {
        lowerer.start_pass();
        let functions = lowerer.entry_points(subject);
        if !lowerer.types.has_changed || lowerer.is_too_large() {
            return lowerer.output.error.take().map_or_else(|| lowerer.finish(functions), Err);
        }
    }
    Err(CompileError::new(Span::default(), "the types in this file do not settle")
        .hint("give each variable values of one type"))
}

impl<'a> Lowerer<'a> {
    fn start_pass(&mut self) {
        self.types.has_changed = false;
        self.output = PassOutput::default();
        self.inference.specializations.iter_mut().for_each(Specialization::start_pass);
        let message = "casemill reached code that it took for unreachable; please report this";
        self.site_for(Cause::Error(ErrorClass::Unsupported, message.into()));
    }

    fn finish(mut self, functions: Vec<Option<&'a Function>>) -> CompileResult<Lowered<'a>> {
        self.output.code.reads_clock = self.inference.notes.contains("reads the clock");
        let record = self.record_of(frame::MODULE);
        self.output.code.globals = self.ir_type(&record);
        self.output.code.types = self.finish_types()?;
        let guesses = self.new_guesses();
        let Literals { texts, big_integers, .. } = self.inference.literals;
        Ok(Lowered {
            code: Code { texts, big_integers, ..self.output.code },
            findings: LoweringFacts { functions, guesses },
        })
    }

    /// The key of the next thing for that `purpose` that the current node makes.
    fn key(&mut self, purpose: Purpose) -> Key {
        let Place { context, node, .. } = self.at;
        let occurrence = self.output.occurrences.entry((context, node, purpose)).or_default();
        *occurrence += 1;
        let next = Key(self.inference.keys.len() as u32 + 1);
        *self.inference.keys.entry((context, node, purpose, *occurrence)).or_insert(next)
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
        Err(Halt::Refused)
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
        // A script must not fail for what only the library may lack.
        let is_sure = error.is_type_error && !self.is_script;
        let class = if is_sure { ErrorClass::TypeError } else { ErrorClass::Unsupported };
        _ = self.fail::<()>(class, error.message.clone());
        self.output.error.get_or_insert(error);
        Err(Halt::Refused)
    }

    /// For code that is sure to raise that exception in Python too. In a problem file that is a
    /// mistake, unless it may be caught.
    fn raise_or_refuse<T>(&mut self, class: ErrorClass, error: Box<CompileError>) -> Flow<T> {
        let failed = self.fail(class, error.message.clone());
        if self.is_script || self.control.handler.is_some() {
            return failed;
        }
        self.output.error.get_or_insert(error);
        Err(Halt::Refused)
    }

    /// For what Python too would refuse, but only if a case got there with such a value. Within the
    /// library that is not sure.
    fn type_error<T>(&mut self, message: impl Into<String>) -> Flow<T> {
        let error = CompileError::wrong_type(self.at.span, message);
        if self.frame().is_library() {
            self.refuse(error)
        } else {
            self.raise_or_refuse(ErrorClass::TypeError, error)
        }
    }

    /// Notes something of the whole program, for code that has been lowered already too.
    fn note(&mut self, fact: &str) {
        if !self.inference.notes.contains(fact) {
            self.types.has_changed |= self.inference.notes.insert(fact.into());
        }
    }

    /// For a type that has gone out of date within this pass.
    fn try_again<T>(&mut self) -> Flow<T> {
        self.types.has_changed = true;
        Err(Halt::TypeUnknown)
    }

    fn site_for(&mut self, cause: Cause) -> SiteId {
        self.output.code.sites.push(Site { span: self.at.span, cause });
        SiteId(self.output.code.sites.len() as u32 - 1)
    }

    /// Fails every case that gets here.
    fn fail<T>(&mut self, class: ErrorClass, message: impl Into<Cow<'static, str>>) -> Flow<T> {
        self.attempt(Some(class));
        let site = self.site_for(Cause::Error(class, message.into()));
        self.end(Terminator::Fail(site, Value::NONE));
        Err(Halt::Fails)
    }

    fn require(
        &mut self,
        condition: Value,
        class: ErrorClass,
        message: impl Into<Cow<'static, str>>,
    ) -> Flow<()> {
        match self.known_truth(condition) {
            Some(false) => return self.fail(class, message),
            Some(true) => {}
            None => {
                _ = self.checked(
                    Op::Require,
                    &[condition],
                    Type::None,
                    Cause::Error(class, message.into()),
                )
            }
        }
        Ok(())
    }

    fn count_step(&mut self) {
        self.checked(Op::Step, &[], Type::None, Cause::Unstated);
    }
}
