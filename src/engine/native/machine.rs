//! One thread's means of running entry points: a stack, a heap, and the rerun with 128 bits.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use corosensei::stack::{DefaultStack, Stack};

use super::explain::Cause;
use super::ir::EntryPoint;
use super::program::{EntryId, Executables, TopLevel};
use super::raw::{Array, Context, Executable, Heap, Object, Stop, Word};
use super::runtime::{Exception, Outcome, Runtime, Scratch, constant_of, encode, push};
use super::shape::{Container, Shape, ShapeKind};
use crate::emit::Text;
use crate::engine::{Budget, Rejection};
use crate::lang::{Constant, Span};
use crate::schema::{Cases, Field, FieldKind, FieldValues};

/// Room for the largest routine that lowering allows, and for the runtime below it.
const STACK_MARGIN: usize = 8 << 20;
/// Caches of the top level outlive a case, until the heap holds this much.
const MAX_KEPT_HEAP: usize = 128 << 20;
/// What `check`, `generate` or a setting gives is cut off at this many bytes.
const MAX_RESULT_LEN: usize = 1 << 30;
/// After reruns, at most so many cases start with 128 bits.
const MAX_WIDE_STREAK: u32 = 1024;

/// What `check` and `generate` take from their caller.
pub(crate) trait Host {
    /// The next token of the output, or nothing at its end.
    fn token(&mut self, _is_taken: bool) -> &[u8] {
        &[]
    }

    fn random_below(&mut self, _count: i128) -> Option<i128> {
        None
    }

    /// Takes back all that the current call was given, since that starts again.
    fn rewind(&mut self) {}
}

impl Host for () {}

#[derive(Clone)]
pub(super) enum Interruption {
    NeedsWideWords,
    Failed(Box<Failure>),
}

#[derive(Clone)]
pub(super) struct Failure {
    pub span: Span,
    pub rejection: Rejection,
}

impl Interruption {
    pub fn unplaced(message: String) -> Self {
        Self::Failed(Box::new(Failure {
            span: Span::default(),
            rejection: Rejection::new(0, 0, message),
        }))
    }
}

pub(crate) struct Machine<'p> {
    program: &'p Executables,
    cancelled: &'p AtomicBool,
    context: Box<Context>,
    stack: Option<DefaultStack>,
    heap: Heap,
    scratch: Scratch,
    /// What functions other than `solve` print.
    discarded: Text,
    /// How many more cases start with 128 bits, and how many will after the next rerun.
    wide_cases: u32,
    wide_streak: u32,
}

/// One run of an entry point.
struct Invocation<'a> {
    cases: &'a Cases,
    row: usize,
    output: &'a mut Text,
    host: &'a mut dyn Host,
}

pub(super) fn run_top_level<W: Word>(
    program: &Executables,
    entry: &EntryPoint,
    executable: &Executable,
) -> Result<TopLevel, Interruption> {
    let cancelled = AtomicBool::new(false);
    let mut machine = Machine { heap: Heap::new(true), ..Machine::new(program, &cancelled) };
    let invocation = &mut Invocation {
        cases: &Cases::new(0),
        row: 0,
        output: &mut Text::default(),
        host: &mut (),
    };
    machine.run::<W>(entry, executable, invocation)?;
    Ok(TopLevel { globals: machine.scratch.globals, _heap: Mutex::new(machine.heap) })
}

impl<'p> Machine<'p> {
    /// A run ends early, as a failure, once `cancelled` is set.
    pub fn new(program: &'p Executables, cancelled: &'p AtomicBool) -> Self {
        let context = Context::new();
        context.cancelled.set(cancelled.as_ptr().expose_provenance());
        context.max_depth.set(program.budget.depth.try_into().unwrap_or(i64::MAX));
        // Its pages cost nothing until they are used. Under `ulimit -v`, a smaller one has to do.
        let wanted = 2 * STACK_MARGIN
            + if program.code.is_recursive { program.budget.memory.min(1 << 40) } else { 0 };
        let lengths = std::iter::successors(
            Some(wanted.min(crate::os::longest_stack()).max(2 * STACK_MARGIN)),
            |len| Some(len / 2),
        );
        let stack = lengths
            .take_while(|&len| len > STACK_MARGIN)
            .find_map(|len| DefaultStack::new(len).ok());
        stack.as_ref().inspect(|stack| context.stack_limit.set(stack.limit().get() + STACK_MARGIN));
        let (scratch, discarded) = Default::default();
        Self {
            program,
            cancelled,
            context,
            stack,
            heap: Heap::new(false),
            scratch,
            discarded,
            wide_cases: 0,
            wide_streak: 0,
        }
    }

    /// Appends what `entry` prints for the case at `row`, or nothing if it fails.
    #[inline]
    pub fn print(
        &mut self,
        entry: EntryId,
        cases: &Cases,
        row: usize,
        output: &mut Text,
    ) -> Result<(), Rejection> {
        self.call(entry, &mut Invocation { cases, row, output, host: &mut () }).map(drop)
    }

    /// What `entry` returns for the case at `row`.
    #[inline]
    pub fn evaluate(
        &mut self,
        entry: EntryId,
        cases: &Cases,
        row: usize,
        host: &mut dyn Host,
    ) -> Result<Constant<'static>, Rejection> {
        let mut output = std::mem::take(&mut self.discarded);
        let result = self.call(entry, &mut Invocation { cases, row, output: &mut output, host });
        output.clear();
        self.discarded = output;
        result
    }

    #[inline]
    fn call(
        &mut self,
        entry: EntryId,
        invocation: &mut Invocation,
    ) -> Result<Constant<'static>, Rejection> {
        let mut outcome = Err(Interruption::NeedsWideWords);
        if self.wide_cases == 0 {
            outcome = self.call_with::<i64>(entry, invocation);
            let is_rerun = matches!(outcome, Err(Interruption::NeedsWideWords));
            self.wide_streak =
                if is_rerun { (2 * self.wide_streak + 1).min(MAX_WIDE_STREAK) } else { 0 };
            self.wide_cases = self.wide_streak;
        }
        if matches!(outcome, Err(Interruption::NeedsWideWords)) {
            self.wide_cases -= 1;
            invocation.host.rewind();
            outcome = self.call_with::<i128>(entry, invocation);
        }
        outcome.map_err(|interruption| match interruption {
            Interruption::Failed(failure) => Rejection { row: invocation.row, ..failure.rejection },
            Interruption::NeedsWideWords => Rejection::new(invocation.row, 0, OVERFLOW),
        })
    }

    #[inline]
    fn call_with<W: Word>(
        &mut self,
        entry: EntryId,
        invocation: &mut Invocation,
    ) -> Result<Constant<'static>, Interruption> {
        let (entry, executable) = self.program.executable::<W>(entry).map_err(Clone::clone)?;
        if self.scratch.caches.is_empty() || self.heap.used() > MAX_KEPT_HEAP {
            self.scratch.caches.clear();
            self.heap.reset();
        }
        self.run::<W>(entry, executable, invocation)
    }

    #[inline]
    fn run<W: Word>(
        &mut self,
        entry: &EntryPoint,
        executable: &Executable,
        invocation: &mut Invocation,
    ) -> Result<Constant<'static>, Interruption> {
        let Self { program, cancelled, context, heap, scratch, .. } = self;
        let Some(stack) = &mut self.stack else {
            return Err(Interruption::unplaced("there is no memory for a stack".into()));
        };
        // Words that are twice as long must not halve what a case can do.
        heap.allow(program.budget.memory.saturating_mul(size_of::<W>() / size_of::<i64>()));
        context.steps_left.set(program.budget.steps.try_into().unwrap_or(i64::MAX));
        let (code, output_start) = (&program.code, invocation.output.as_bytes().len());
        let (output, host) = (&mut *invocation.output, &mut *invocation.host);
        let mut runtime = Runtime {
            context,
            heap,
            code,
            scratch,
            host,
            cancelled,
            output,
            output_start,
            needs_separator: false,
            exception: None,
        };
        let succeeded = match pass_fields::<W>(
            &runtime,
            entry,
            &program.schema.fields,
            invocation.cases,
            invocation.row,
        ) {
            Ok(()) => corosensei::on_stack(stack, || executable.run::<W>(&mut runtime)),
            Err(exception) => {
                context.failure.set(Stop::encode(Stop::Failure, 0));
                runtime.exception = Some(exception);
                false
            }
        };
        let result = &code.shapes[entry.result as usize];
        if succeeded {
            let value = (!matches!(result.kind, ShapeKind::None))
                .then(|| runtime.exchanged::<W>([result]).next())
                .flatten();
            return Ok(value.map_or(Constant::None, |value| {
                constant_of(value, 0, &mut program.budget.memory.min(MAX_RESULT_LEN))
            }));
        }
        let interruption =
            interruption::<W>(program, &mut runtime, invocation.cases, invocation.row);
        runtime.recover();
        Err(interruption)
    }
}

const OVERFLOW: &str = "overflow: the result does not fit in 128 bits";

/// Copies the fields that `entry` uses into the heap. The program may change them, and a rerun
/// must see them as they were.
#[inline]
fn pass_fields<W: Word>(
    runtime: &Runtime,
    entry: &EntryPoint,
    fields: &[Field],
    cases: &Cases,
    row: usize,
) -> Outcome<()> {
    let mut exchange = runtime.context.exchange::<W>().iter();
    for (index, (field, shape)) in fields.iter().zip(&entry.fields).enumerate() {
        let Some(shape) = shape.map(|shape| &runtime.code.shapes[shape as usize]) else { continue };
        let object = match cases.fields.get(index) {
            None => Object::Int(cases.columns[index].get(row)),
            Some(values) if field.is_lone_integer() => Object::Int(values.integers[row]),
            Some(values) if field.depth() == 0 => item(runtime.heap, field, values, row)?,
            Some(values) => {
                list(runtime, field, values, values.of_case(field, row), field.depth(), shape)?
            }
        };
        let words = encode(object, shape)?;
        words[..shape.words].iter().zip(&mut exchange).for_each(|(&word, cell)| cell.set(word));
    }
    Ok(())
}

#[inline]
fn item<'a, W>(
    heap: &'a Heap,
    field: &Field,
    values: &FieldValues,
    index: usize,
) -> Outcome<Object<'a, W>> {
    Ok(match field.kind {
        FieldKind::Integer => Object::Int(values.items[index].into()),
        FieldKind::Float(_) => Object::Float(f64::from_bits(values.items[index] as u64)),
        FieldKind::Word | FieldKind::Line => Object::Str(heap.text(values.text(index))?),
    })
}

/// The program may put other things in the list too, so `shape` can be wider than the field's type.
fn list<'a, W: Word>(
    runtime: &Runtime<'a>,
    field: &Field,
    values: &FieldValues,
    range: std::ops::Range<usize>,
    depth: usize,
    shape: &Shape,
) -> Outcome<Object<'a, W>> {
    let (heap, item_shape) =
        (runtime.heap, &runtime.code.shapes[list_item(shape).unwrap_or(0) as usize]);
    let array = Array::new(heap, item_shape)?;
    if depth == 1 && matches!(item_shape.kind, ShapeKind::Int | ShapeKind::Float) {
        let items = &values.items[range];
        array.extend(heap, items.len(), |index| W::wrap(items[index].into()))?;
    } else {
        array.reserve(heap, range.len())?;
        for index in range {
            let next = if depth == 1 {
                item(heap, field, values, index)
            } else {
                list(runtime, field, values, values.of_list(index), 1, item_shape)
            };
            push(heap, array, next?)?;
        }
    }
    Ok(Object::Array(Container::List, array))
}

fn list_item(shape: &Shape) -> Option<u32> {
    match &shape.kind {
        &ShapeKind::Container(Container::List, item) => Some(item),
        ShapeKind::Union(variants) => variants.iter().find_map(|(_, variant)| list_item(variant)),
        _ => None,
    }
}

/// Puts into words why the last run gave up.
#[cold]
fn interruption<W: Word>(
    program: &Executables,
    runtime: &mut Runtime,
    cases: &Cases,
    row: usize,
) -> Interruption {
    let ((stop, site), Executables { source, schema, code, budget, .. }) =
        (Stop::decode(runtime.context.failure.get()), program);
    let (span, cause, Budget { steps, memory, depth }) =
        (code.sites[site as usize].span, &code.sites[site as usize].cause, budget);
    let beyond =
        |what: String, flag| (format!("more than {what}"), format!("; {flag} raises the limit"));
    let (complaint, remedy) = match (stop, runtime.exception.take(), cause) {
        (Stop::Overflow, ..) | (_, Some(Exception::Overflow), _)
            if size_of::<W>() < size_of::<i128>() =>
        {
            return Interruption::NeedsWideWords;
        }
        (Stop::Overflow, ..) | (_, Some(Exception::Overflow), _) => {
            (OVERFLOW.into(), String::new())
        }
        (Stop::Steps, ..) | (_, Some(Exception::Steps), _) => {
            beyond(format!("{steps} steps"), "--max-steps")
        }
        (Stop::Stack, ..) | (_, Some(Exception::Memory), _) => {
            beyond(format!("{} MiB of memory", memory >> 20), "--max-memory")
        }
        (Stop::Depth, ..) => beyond(format!("{depth} nested calls"), "--max-depth"),
        (_, Some(Exception::Raised(message)), _) => (message.into(), String::new()),
        (_, None, Cause::Exception(message)) => (message.to_string(), String::new()),
        (_, None, Cause::Assert(_)) => Default::default(),
    };
    let (place, mut rejection) =
        (format!("{}` ({})", source.code(span), source.place(span)), Rejection::new(row, 0, ""));
    let mut about = program.describe_case(cases, row);
    rejection.message = match cause {
        Cause::Assert(witnesses) if complaint.is_empty() => {
            let values: Vec<_> = runtime
                .exchanged::<W>(
                    witnesses.shapes.iter().map(|&shape| &runtime.code.shapes[shape as usize]),
                )
                .collect();
            let observations = witnesses.observations(&values);
            let blamed = observations.iter().filter_map(|each| {
                Some((schema.fields.iter().position(|field| field.name == each.name)?, each.item))
            });
            (rejection.field, rejection.item) = blamed.max().unwrap_or_default();
            if !observations.is_empty() {
                about = format!(
                    " for {}",
                    observations
                        .into_iter()
                        .map(|observation| observation.text)
                        .collect::<Vec<_>>()
                        .join(", ")
                );
            }
            let message =
                witnesses.message(&values).map_or(String::new(), |message| format!(": {message}"));
            format!("`assert {place} fails{about}{message}")
        }
        _ if site == 0 => format!("{complaint}{about}{remedy}"),
        _ => format!("{complaint} in `{place}{about}{remedy}"),
    };
    Interruption::Failed(Box::new(Failure { span, rejection }))
}
