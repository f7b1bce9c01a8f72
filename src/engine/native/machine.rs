//! One thread's means of running entry points.
//!
//! A case runs in the narrow tier, against a top level that all threads share. If it overflows, it
//! is run again in the wide tier. If it is about to change what the top level made, the machine
//! runs the top level again for itself, and from then on every case sees what those before it have
//! left there.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use super::fields::argument;
use super::interruption::Interruption;
use super::ir::Tier;
use super::lower::{LoweringFacts, Request, Subject};
use super::program::{EntryId, Executables};
use super::raw::{Borrower, Collecting, Instance, Limits, Object, Stack, TopLevel};
use super::runtime::{Console, Host, Scratch, State, constant_of};
use crate::emit::Text;
use crate::engine::{Blame, Budget, Rejection, WorkerContext};
use crate::error::{Error, ErrorKind};
use crate::lang::ast::Module;
use crate::lang::{CompileError, CompileResult, Constant, Source};
use crate::schema::{Cases, Schema};

/// What `check`, `generate` or a setting gives is cut off at this many bytes.
const MAX_RESULT_LEN: usize = 1 << 30;
/// After reruns, at most so many cases start in the wide tier.
const MAX_WIDE_STREAK: usize = 1024;
/// CPython refuses to convert longer integers to text and back, unless it is told otherwise.
const MAX_SCRIPT_DIGITS: usize = 4300;
const NO_STACK: &str = "there is no memory for a stack";

static NEVER: AtomicBool = AtomicBool::new(false);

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
    limits: Limits<'p>,
    stack: Option<Stack>,
    /// For each tier, the one that reads the shared top level.
    instances: [Option<Instance>; 2],
    /// The one with a top level of its own, which takes their place. It is of the wide tier, since
    /// a case that has changed something cannot be run again.
    own: Option<Instance>,
    /// Whether other machines get cases of the same input, so that this one may keep nothing.
    is_one_of_many: bool,
    scratch: Scratch,
    /// What functions other than `solve` print.
    discarded: Text,
    steps_taken: u64,
    /// Those that the top level of `own` took.
    steps_of_own: u64,
    /// How many more cases start in the wide tier, and how many will after the next rerun.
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

pub(super) fn collecting(budget: Budget) -> Collecting {
    if budget.collects_always { Collecting::Always } else { Collecting::WhenDue }
}

impl Executables {
    /// The values of `requests` that take no case.
    pub fn evaluate_constants<'a>(
        source: &'a Arc<Source>,
        module: &'a Module,
        requests: &[Request<'a>],
        budget: Budget,
    ) -> CompileResult<Vec<Constant>> {
        static NO_FIELDS: LazyLock<Schema> = LazyLock::new(|| Schema::one_line(&[]));
        let (executables, LoweringFacts { functions, .. }) =
            Self::of(source, module, Subject::Problem(&NO_FIELDS, requests), budget)?;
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

    /// Runs the top level, unless that has been done, and says if it fails.
    pub fn run_top_level(&self) -> CompileResult<()> {
        let outcome = match self.top_level(Tier::Narrow) {
            Err(Interruption::NeedsWideTier) => self.top_level(Tier::Wide),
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

    pub(super) fn top_level(&self, tier: Tier) -> Result<&Arc<TopLevel>, Interruption> {
        let run = || {
            Machine::new(self).run_top_level(tier, true).map(|instance| Arc::new(instance.share()))
        };
        self.top_levels[tier as usize].get_or_init(run).as_ref().map_err(Clone::clone)
    }
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Executables) -> Self {
        let Budget { steps, depth, memory, .. } = program.budget;
        let [steps, depth] = [steps, depth].map(|most| most.try_into().unwrap_or(i64::MAX));
        Self {
            program,
            limits: Limits { steps, depth, cancelled: &NEVER },
            stack: Stack::new(if program.is_recursive() { memory } else { 0 }),
            instances: Default::default(),
            own: Default::default(),
            is_one_of_many: false,
            scratch: Default::default(),
            discarded: Default::default(),
            steps_taken: 0,
            steps_of_own: 0,
            wide_cases: 0,
            wide_streak: 0,
        }
    }

    /// Unless it is told otherwise, a machine is alone with its input and finishes each case.
    pub fn at(mut self, context: WorkerContext<'p>) -> Self {
        (self.limits.cancelled, self.is_one_of_many) = (context.cancelled, context.is_one_of_many);
        self
    }

    /// A run ends as if its steps were used up once `flag` is set.
    pub(super) fn cancelled_by(mut self, flag: &'p AtomicBool) -> Self {
        self.limits.cancelled = flag;
        self
    }

    /// Sets a limit on each case's loop steps, within the budget.
    pub fn limit_steps(&mut self, steps: u64) {
        self.limits.steps = self.program.budget.steps.min(steps).try_into().unwrap_or(i64::MAX);
    }

    /// Drops what cases have left behind. Returns the steps that getting that far took, besides
    /// theirs.
    pub fn forget(&mut self) -> u64 {
        self.own.take().map_or(0, |_| self.steps_of_own)
    }

    /// What the last case that was evaluated has printed.
    pub fn printed(&self) -> &[u8] {
        self.discarded.as_bytes()
    }

    /// Those of the last case. Unless the code has all probes, its unused fuel counts too.
    pub fn steps_taken(&self) -> u64 {
        self.steps_taken
    }

    /// Compiles `entry`, and fails if the system will not run it.
    pub fn prepare(&self, EntryId(request): EntryId) -> Result<(), Error> {
        let prepared = self
            .program
            .top_level(Tier::Narrow)
            .and_then(|_| self.program.executable(request + 1, Tier::Narrow));
        match prepared {
            Err(Interruption::Failed(failure)) if failure.rejection.blame == Blame::System => {
                Err(Error::new(ErrorKind::Io, failure.rejection.message))
            }
            _ if self.stack.is_none() => Err(Error::new(ErrorKind::Io, NO_STACK)),
            _ => Ok(()),
        }
    }

    /// Appends what `entry` prints for each of `cases`, but nothing for one that fails. Returns the
    /// first row that the `listener` did not let it do.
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
        let (mut output, listener) =
            (std::mem::take(&mut self.discarded), &mut ResultListener(listener));
        let outcome =
            self.call(entry, &mut Invocations { cases, rows, output: &mut output, host, listener });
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
        EntryId(request): EntryId,
        batch: &mut Invocations<L>,
    ) -> Result<(), Rejection> {
        while !batch.rows.is_empty() {
            let (first, is_wide) = (batch.rows.start, self.wide_cases > 0);
            let end =
                if is_wide { batch.rows.end.min(first + self.wide_cases) } else { batch.rows.end };
            let outcome = self.run_cases(
                request + 1,
                if is_wide { Tier::Wide } else { Tier::Narrow },
                batch,
                end,
            );
            let row = batch.rows.start;
            if is_wide {
                self.wide_cases -= row - first;
            } else if row > first {
                self.wide_streak = 0;
            }
            match outcome {
                Ok(()) if row < end => break,
                Ok(()) => {}
                Err(interruption) => {
                    self.adapt(interruption).map_err(|rejection| Rejection { row, ..rejection })?;
                    batch.host.rewind();
                }
            }
        }
        Ok(())
    }

    /// Gets ready to run an interrupted case again, unless it has failed.
    fn adapt(&mut self, interruption: Interruption) -> Result<(), Rejection> {
        match interruption {
            Interruption::NeedsWideTier => {
                self.wide_streak = (2 * self.wide_streak + 1).min(MAX_WIDE_STREAK);
                self.wide_cases = self.wide_streak;
                // What the case had built would count twice towards the peak.
                self.instances[Tier::Narrow as usize].take_if(|instance| instance.is_large());
                Ok(())
            }
            Interruption::NeedsOwnTopLevel if self.is_one_of_many => {
                Err(Rejection { blame: Blame::Order, ..Rejection::new(0, 0, "") })
            }
            Interruption::NeedsOwnTopLevel => {
                self.instances = Default::default();
                let mut machine = Machine::new(self.program);
                let own = machine.run_top_level(Tier::Wide, false);
                self.steps_of_own = machine.steps_taken;
                own.map(|own| self.own = Some(own)).or_else(|failure| self.adapt(failure))
            }
            Interruption::Failed(failure) => Err(failure.rejection),
        }
    }

    fn run_top_level(&mut self, tier: Tier, is_to_share: bool) -> Result<Instance, Interruption> {
        self.run_module(tier, is_to_share, None, &mut (), &mut Text::default())
    }

    /// Runs the top level of a problem file, or with a `console` a script.
    pub(super) fn run_module(
        &mut self,
        tier: Tier,
        is_to_share: bool,
        console: Option<&mut dyn Console>,
        host: &mut dyn Host,
        output: &mut Text,
    ) -> Result<Instance, Interruption> {
        let Self { program, limits, stack, scratch, steps_taken, .. } = self;
        let (code, budget, executable) =
            (&program.code, program.budget, program.executable(0, tier)?);
        let instance = Instance::new(code, tier, budget.memory, collecting(budget), is_to_share);
        let mut instance =
            instance.map_err(|_| Interruption::of_system("the system has no more memory"))?;
        let (cancelled, output_start) = (limits.cancelled, console.is_some().then_some(0));
        instance.limit_digits(if console.is_some() { MAX_SCRIPT_DIGITS } else { 0 });
        let console = console.map(|console| -> &mut dyn Console { console });
        let mut state = State { code, scratch, host, console, cancelled, output, output_start };
        let outcome =
            stack.as_mut().ok_or_else(|| Interruption::of_system(NO_STACK))?.enter(|stack| {
                let mut runs = instance.runs(executable, stack, *limits);
                let outcome = runs.run(&mut state, |_, _, _| Ok(Object::None));
                outcome.map(drop).map_err(|halted| {
                    Interruption::of(halted, program.failure_context(), &Cases::new(0), 0)
                })
            });
        *steps_taken = limits.steps.abs_diff(instance.steps_left().max(0));
        outcome.map(|()| instance)
    }

    /// Does turns of the script's case loop at `index`, numbered from the loan on. After each,
    /// `note_turn` says whether to go on. It stops at a turn that fails or leaves the loop.
    pub(super) fn run_turns<C: Console>(
        &mut self,
        (borrower, index): (&mut Borrower, usize),
        turns: Range<u64>,
        console: &mut C,
        output: &mut Text,
        mut note_turn: impl FnMut(&mut C, &Text) -> bool,
    ) {
        let Self { program, limits, stack, scratch, .. } = self;
        let (Ok(executable), Some(stack)) = (program.executable(index + 1, borrower.tier()), stack)
        else {
            return;
        };
        stack.enter(|stack| {
            for turn in turns {
                let mut state = State {
                    code: &program.code,
                    scratch,
                    host: &mut (),
                    console: Some(console),
                    cancelled: limits.cancelled,
                    output,
                    output_start: Some(0),
                };
                if !borrower.run_turn(executable, stack, *limits, &mut state, turn)
                    || !note_turn(console, output)
                {
                    break;
                }
            }
        });
    }

    /// Does the batch's rows before `end`, until one is interrupted.
    fn run_cases<L: Listener>(
        &mut self,
        index: usize,
        tier: Tier,
        batch: &mut Invocations<L>,
        end: usize,
    ) -> Result<(), Interruption> {
        let Self { program, limits, stack, instances, own, scratch, steps_taken, .. } = self;
        let (Executables { code, schema, budget, .. }, limits) = (*program, *limits);
        let (instance, tier) = match (own, &mut instances[tier as usize]) {
            (Some(own), _) => (own, Tier::Wide),
            (None, Some(instance)) => (instance, tier),
            (None, missing) => (
                missing.insert(Instance::below(
                    program.top_level(tier)?,
                    budget.memory,
                    collecting(*budget),
                )),
                tier,
            ),
        };
        let (executable, Invocations { cases, rows, output, host, listener }) =
            (program.executable(index, tier)?, batch);
        let (cases, most_len) = (*cases, budget.memory.min(MAX_RESULT_LEN));
        let mut state = State {
            code,
            scratch,
            host: &mut **host,
            console: None,
            cancelled: limits.cancelled,
            output,
            output_start: None,
        };
        let outcome =
            stack.as_mut().ok_or_else(|| Interruption::of_system(NO_STACK))?.enter(|stack| {
                let mut runs = instance.runs(executable, stack, limits);
                for row in rows.start..end {
                    let Some(start) = listener.begin(row, state.output) else { break };
                    state.output_start = Some(start);
                    let field = |allocator, index, ty| {
                        argument(allocator, (&schema.fields[index], index), ty, cases, row)
                    };
                    match runs.run(&mut state, field) {
                        Ok(result) => listener.end(state.output, || constant_of(result, most_len)),
                        Err(halted) => {
                            state.output.truncate(start);
                            return Err(Interruption::of(
                                halted,
                                program.failure_context(),
                                cases,
                                row,
                            ));
                        }
                    }
                    rows.start = row + 1;
                }
                Ok(())
            });
        *steps_taken = limits.steps.abs_diff(instance.steps_left().max(0));
        outcome
    }
}
