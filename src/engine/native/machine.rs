//! One thread's means of running entry points: a stack, a heap, and the rerun with 128 bits.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use corosensei::stack::{DefaultStack, Stack};

use super::fields::pass_fields;
use super::interruption::{Interruption, interruption};
use super::ir::EntryPoint;
use super::program::{EntryId, Executables, TopLevel};
use super::raw::{Context, Executable, Heap, Stop, Word};
use super::runtime::{Runtime, Scratch, constant_of};
use crate::emit::Text;
use crate::engine::arithmetic::OVERFLOW;
use crate::engine::{Blame, Rejection};
use crate::error::{Error, ErrorKind};
use crate::lang::Constant;
use crate::schema::Cases;

/// Room for the largest routine that lowering allows, and for the runtime below it.
const STACK_MARGIN: usize = 8 << 20;
/// Caches of the top level outlive a case, until the heap holds this much.
const MAX_KEPT_HEAP: usize = 128 << 20;
/// A reset costs as much as a small case, so it waits until cases have left this much behind.
const MAX_LITTER: usize = 4 << 10;
/// What `check`, `generate` or a setting gives is cut off at this many bytes.
const MAX_RESULT_LEN: usize = 1 << 30;
/// After reruns, at most so many cases start with 128 bits.
const MAX_WIDE_STREAK: usize = 1024;
const NO_STACK: &str = "there is no memory for a stack";

/// What `check`, `generate` and a traced `solve` have of their caller.
pub(crate) trait Host {
    /// The next token of the output, or nothing at its end.
    fn token(&mut self, _is_taken: bool) -> &[u8] {
        &[]
    }

    fn random_below(&mut self, _count: i128) -> Option<i128> {
        None
    }

    /// Says how the test at this index of [`Executables::branches`] came out.
    fn note_branch(&mut self, _index: usize, _outcome: bool) {}

    /// Gives a value that moves in steps, such as a quotient, and a number for its place in the
    /// file.
    fn note_step(&mut self, _place: usize, _value: i128) {}

    /// Takes back all that the current call was given, since that starts again.
    fn rewind(&mut self) {}
}

impl Host for () {}

/// Is told of each case in turn.
pub(crate) trait Listener {
    /// Returns where the output of `row` starts, or `None` to stop. A rerun begins again.
    fn begin(&mut self, row: usize, output: &mut Text) -> Option<usize>;

    fn end(&mut self, output: &Text, result: impl FnOnce() -> Constant);
}

/// Passes on the results, and drops what is printed.
struct ResultListener<F>(F);

impl<F: FnMut(Constant)> Listener for ResultListener<F> {
    #[inline]
    fn begin(&mut self, _: usize, output: &mut Text) -> Option<usize> {
        output.clear();
        Some(0)
    }

    #[inline]
    fn end(&mut self, _: &Text, result: impl FnOnce() -> Constant) {
        self.0(result());
    }
}

pub(crate) struct Machine<'p> {
    program: &'p Executables,
    cancelled: &'p AtomicBool,
    max_steps: i64,
    context: Box<Context>,
    stack: Option<DefaultStack>,
    heap: Heap,
    scratch: Scratch,
    /// What functions other than `solve` print.
    discarded: Text,
    /// How many more cases start with 128 bits, and how many will after the next rerun.
    wide_cases: usize,
    wide_streak: usize,
}

/// The runs of an entry point on some cases.
struct Invocations<'a, L> {
    cases: &'a Cases,
    /// Those that are still to do.
    rows: Range<usize>,
    output: &'a mut Text,
    host: &'a mut dyn Host,
    listener: &'a mut L,
}

pub(super) fn run_top_level<W: Word>(
    program: &Executables,
    entry: &EntryPoint,
    executable: &Executable,
) -> Result<TopLevel, Interruption> {
    let mut machine = Machine { heap: Heap::new(true), ..Machine::new(program) };
    let (cases, output) = (&Cases::new(0), &mut Text::default());
    machine.run::<W, _>(
        entry,
        executable,
        &mut Invocations {
            cases,
            rows: 0..1,
            output,
            host: &mut (),
            listener: &mut ResultListener(drop),
        },
        1,
    )?;
    Ok(TopLevel { globals: machine.scratch.globals, _heap: Mutex::new(machine.heap) })
}

impl<'p> Machine<'p> {
    /// A run ends early, as a failure, once `cancelled` is set.
    pub fn new(program: &'p Executables) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self::cancellable(program, &NEVER)
    }

    pub fn cancellable(program: &'p Executables, cancelled: &'p AtomicBool) -> Self {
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
            max_steps: program.budget.steps.try_into().unwrap_or(i64::MAX),
            context,
            stack,
            heap: Heap::new(false),
            scratch,
            discarded,
            wide_cases: 0,
            wide_streak: 0,
        }
    }

    /// Lowers the limit on each case's loop steps.
    pub fn within_steps(self, steps: u64) -> Self {
        Self { max_steps: self.max_steps.min(steps.try_into().unwrap_or(i64::MAX)), ..self }
    }

    /// Those of the last case.
    pub fn steps_taken(&self) -> u64 {
        self.max_steps.abs_diff(self.context.steps_left.get().max(0))
    }

    /// Compiles `entry`, and fails if the system will not run it.
    pub fn prepare(&self, entry: EntryId) -> Result<(), Error> {
        let message = match self.program.executable::<i64>(entry) {
            Err(Interruption::Failed(failure)) if failure.rejection.blame == Blame::System => {
                &failure.rejection.message
            }
            _ if self.stack.is_none() => NO_STACK,
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Io, message))
    }

    /// Appends what `entry` prints for each of `cases`, but nothing for one that fails. Returns how
    /// many the `listener` let it do.
    pub fn print(
        &mut self,
        entry: EntryId,
        cases: &Cases,
        output: &mut Text,
        listener: &mut impl Listener,
    ) -> Result<usize, Rejection> {
        let mut batch =
            Invocations { cases, rows: 0..cases.rows(), output, host: &mut (), listener };
        self.call(entry, &mut batch).map(|()| batch.rows.start)
    }

    /// Shows `listener` what `entry` returns for each of `rows`.
    pub fn evaluate_each(
        &mut self,
        entry: EntryId,
        cases: &Cases,
        rows: Range<usize>,
        host: &mut dyn Host,
        listener: impl FnMut(Constant),
    ) -> Result<(), Rejection> {
        let mut output = std::mem::take(&mut self.discarded);
        let outcome = self.call(
            entry,
            &mut Invocations {
                cases,
                rows,
                output: &mut output,
                host,
                listener: &mut ResultListener(listener),
            },
        );
        self.discarded = output;
        outcome
    }

    /// What `entry` returns for the case at `row`.
    pub fn evaluate(
        &mut self,
        entry: EntryId,
        cases: &Cases,
        row: usize,
        host: &mut dyn Host,
    ) -> Result<Constant, Rejection> {
        let mut result = Constant::None;
        self.evaluate_each(entry, cases, row..row + 1, host, |value| result = value)
            .map(|()| result)
    }

    fn call<L: Listener>(
        &mut self,
        entry: EntryId,
        batch: &mut Invocations<L>,
    ) -> Result<(), Rejection> {
        while !batch.rows.is_empty() {
            let (first, is_wide) = (batch.rows.start, self.wide_cases > 0);
            let end =
                if is_wide { batch.rows.end.min(first + self.wide_cases) } else { batch.rows.end };
            let outcome = if is_wide {
                self.call_with::<i128, L>(entry, batch, end)
            } else {
                self.call_with::<i64, L>(entry, batch, end)
            };
            let row = batch.rows.start;
            if is_wide {
                self.wide_cases -= row - first;
            } else if row > first {
                self.wide_streak = 0;
            }
            match outcome {
                Ok(()) if row < end => break,
                Ok(()) => {}
                Err(Interruption::NeedsWideWords) if !is_wide => {
                    self.wide_streak = (2 * self.wide_streak + 1).min(MAX_WIDE_STREAK);
                    self.wide_cases = self.wide_streak;
                    batch.host.rewind();
                }
                Err(Interruption::NeedsWideWords) => return Err(Rejection::new(row, 0, OVERFLOW)),
                Err(Interruption::Failed(failure)) => {
                    return Err(Rejection { row, ..failure.rejection });
                }
            }
        }
        Ok(())
    }

    fn call_with<W: Word, L: Listener>(
        &mut self,
        entry: EntryId,
        batch: &mut Invocations<L>,
        end: usize,
    ) -> Result<(), Interruption> {
        let (entry, executable) = self.program.executable::<W>(entry).map_err(Clone::clone)?;
        self.run::<W, L>(entry, executable, batch, end)
    }

    /// Does the batch's rows before `end`, until one is interrupted.
    fn run<W: Word, L: Listener>(
        &mut self,
        entry: &EntryPoint,
        executable: &Executable,
        batch: &mut Invocations<L>,
        end: usize,
    ) -> Result<(), Interruption> {
        let Self { program, cancelled, max_steps, context, stack, heap, scratch, .. } = self;
        let (&Executables { ref code, ref schema, budget, .. }, context) = (*program, &**context);
        let Invocations { cases, rows, output, host, listener } = batch;
        let stack = stack.as_mut().ok_or_else(|| Interruption::of_system(NO_STACK.into()))?;
        // Words that are twice as long must not halve what a case can do.
        let memory = budget.memory.saturating_mul(size_of::<W>() / size_of::<i64>());
        corosensei::on_stack(stack, || {
            while rows.start < end {
                if scratch.caches.is_empty() || heap.used() > MAX_KEPT_HEAP {
                    scratch.caches.clear();
                    heap.reset();
                }
                let mut runtime = Runtime {
                    context,
                    heap,
                    code,
                    scratch,
                    host: &mut **host,
                    cancelled,
                    output,
                    output_start: 0,
                    needs_separator: false,
                    exception: None,
                };
                for row in rows.start..end {
                    let Some(output_start) = listener.begin(row, runtime.output) else {
                        return Ok(());
                    };
                    runtime.output_start = output_start;
                    runtime.heap.allow(memory);
                    context.steps_left.set(*max_steps);
                    if let Err(exception) =
                        pass_fields::<W>(&runtime, &entry.fields, &schema.fields, cases, row)
                    {
                        context.failure.set(Stop::encode(Stop::Failure, 0));
                        runtime.exception = Some(exception);
                    } else if executable.run::<W>(&mut runtime) {
                        listener.end(runtime.output, || {
                            let result = runtime
                                .exchanged::<W>([&code.shapes[entry.result as usize]])
                                .next();
                            result.map_or(Constant::None, |value| {
                                constant_of(value, memory.min(MAX_RESULT_LEN))
                            })
                        });
                        rows.start = row + 1;
                        if runtime.heap.used() > MAX_LITTER {
                            break;
                        }
                        continue;
                    }
                    let interruption = interruption::<W>(program, &mut runtime, cases, row);
                    runtime.recover();
                    return Err(interruption);
                }
            }
            Ok(())
        })
    }
}
