//! A heap with its top level's variables, and runs of entry points against it.

use std::ptr::with_exposed_provenance_mut;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::executable::Parameter;
use super::heap::FrozenHeap;
use super::stack::StackBounds;
use super::view::{ENCODED_WORDS, mismatch};
use super::{
    ArrayMut, Collecting, Context, Environment, Exception, Executable, Heap, Integer, Object,
    ObjectLayout, Outcome, Stop, View, Word,
};
use crate::engine::native::ir::{Layout, SiteId, Tier, TypeId, Verified};

/// The owner of what a [`TopLevel`] holds. Everything else has 0.
const SHARED: i64 = 1;

/// What one run may cost.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub steps: i64,
    pub depth: i64,
    /// A run ends early, as a failure, once this is set.
    pub cancelled: &'a AtomicBool,
}

/// What the top level has left, for all threads to read.
pub(crate) struct TopLevel {
    heap: FrozenHeap,
    globals: usize,
    code: Arc<Verified>,
    pub(super) tier: Tier,
}

impl TopLevel {
    /// One that owns none of its objects, and must not be used once the `context` goes on.
    pub(super) fn lent_by(context: &Context) -> Self {
        let heap = &context.heap;
        Self {
            heap: heap.lend(),
            globals: context.globals.get(),
            code: heap.code().clone(),
            tier: heap.tier(),
        }
    }
}

pub(crate) struct Instance {
    context: Box<Context>,
    /// Without one it has variables of its own, which keep what its runs put there.
    top_level: Option<Arc<TopLevel>>,
}

/// Why a run gave up.
pub(crate) struct Halted<'h> {
    pub stop: Stop,
    pub site: SiteId,
    /// Where to show it, if that is not at its site.
    pub caller: Option<SiteId>,
    pub exception: Option<Exception>,
    /// What a `Fail` has left.
    pub evidence: Option<View<'h>>,
}

impl Instance {
    /// One whose top level has yet to run. With `is_to_share`, that is all that it will run.
    pub fn new(
        code: &Arc<Verified>,
        tier: Tier,
        memory: usize,
        collecting: Collecting,
        is_to_share: bool,
    ) -> Outcome<Self> {
        let context = Context::new(Heap::new(code, tier, None, memory, collecting));
        let layout = ObjectLayout::of(code, code.globals);
        context.owner.set(if is_to_share { SHARED } else { 0 });
        context.globals.set(context.heap.allocate_object(layout.len)?);
        if let Some(offset) = layout.owner {
            // SAFETY: the object is new, and has that word.
            unsafe {
                with_exposed_provenance_mut::<i64>(context.globals.get() + offset)
                    .write(context.owner.get())
            };
        }
        Ok(Self { context, top_level: None })
    }

    /// Ends one that was made to share.
    pub fn share(self) -> TopLevel {
        let Context { heap, globals, owner, .. } = *self.context;
        assert!(owner.get() == SHARED);
        TopLevel {
            code: heap.code().clone(),
            tier: heap.tier(),
            globals: globals.get(),
            heap: heap.freeze(),
        }
    }

    /// One for cases, which read the variables of `top_level`.
    pub fn below(top_level: &Arc<TopLevel>, memory: usize, collecting: Collecting) -> Self {
        let TopLevel { heap, globals, code, tier } = &**top_level;
        let context = Context::new(Heap::new(code, *tier, Some(heap), memory, collecting));
        context.globals.set(*globals);
        Self { context, top_level: Some(top_level.clone()) }
    }

    /// The record of the top level's variables.
    pub fn globals(&self) -> View<'_> {
        self.context.view_of_globals()
    }

    /// Whether its heap is worth giving back to the system.
    pub fn is_large(&self) -> bool {
        self.context.heap.used() > 8 << 20
    }

    pub fn limit_digits(&self, most: usize) {
        self.context.max_digits.set(most);
    }

    pub fn steps_left(&self) -> i64 {
        self.context.steps_left.get()
    }

    /// Gets ready for runs of an entry point.
    #[inline(always)]
    pub fn runs<'r>(
        &'r mut self,
        executable: &'r Executable,
        stack: &'r StackBounds,
        limits: Limits<'r>,
    ) -> Runs<'r> {
        let context @ Context { heap, .. } = &*self.context;
        assert!(Arc::ptr_eq(heap.code(), &executable.code) && heap.tier() == executable.tier);
        context.max_depth.set(limits.depth);
        context.cancelled.set(limits.cancelled.as_ptr().expose_provenance());
        context.stack_limit.set(stack.limit);
        context.stack_base.set(stack.base);
        let (result, may_lend) = (&heap.types()[executable.result], self.top_level.is_some());
        Runs { context, executable, result, steps: limits.steps, may_lend }
    }
}

/// It has its instance to itself.
pub(crate) struct Runs<'r> {
    context: &'r Context,
    executable: &'r Executable,
    result: &'r Layout,
    steps: i64,
    may_lend: bool,
}

impl Runs<'_> {
    /// `argument` makes the value for the parameter at an index.
    #[inline(always)]
    pub fn run<'h, E: Environment>(
        &'h mut self,
        environment: &mut E,
        mut argument: impl FnMut(ArgumentAllocator<'h>, usize, TypeId) -> Outcome<Object<'h>>,
    ) -> Result<View<'h>, Halted<'h>> {
        let Self {
            context: context @ Context { heap, exchange, .. }, executable, may_lend, ..
        } = *self;
        self.tidy_up().map_err(|exception| unstarted(context, exception))?;
        for &Parameter { index, ty, offset } in &executable.parameters {
            let passed =
                argument(ArgumentAllocator { heap, may_lend }, index, ty).and_then(|object| {
                    match object {
                        Object::Int(Integer::Small(small)) if ty == TypeId::INT => {
                            heap.word_of(small).map(|it| exchange[offset].0.set(it))
                        }
                        _ => pass(heap, object, &heap.types()[ty], &exchange[offset..]),
                    }
                });
            passed.map_err(|exception| unstarted(context, exception))?;
        }
        // SAFETY: the arguments are in place.
        unsafe { enter(context, executable, self.result, self.steps, environment) }
    }

    /// # Safety
    ///
    /// The `words` must be those of arguments for the entry point, whose objects outlive the run.
    #[inline(always)]
    pub(super) unsafe fn run_on_words<'h, E: Environment>(
        &'h mut self,
        environment: &mut E,
        words: impl Iterator<Item = i64>,
    ) -> Result<View<'h>, Halted<'h>> {
        let context = self.context;
        self.tidy_up().map_err(|exception| unstarted(context, exception))?;
        context.exchange.iter().zip(words).for_each(|(place, word)| place.0.set(word));
        // SAFETY: the caller vouches for the arguments.
        unsafe { enter(context, self.executable, self.result, self.steps, environment) }
    }

    #[inline(always)]
    fn tidy_up(&mut self) -> Outcome<()> {
        let heap = &self.context.heap;
        // Variables of its own may hold much, and are then left to the collections within runs.
        let is_due =
            if self.may_lend { heap.is_worth_collecting() } else { heap.is_collection_due() };
        if is_due {
            // SAFETY: no run is under way, and the borrow of `self` shows that Rust holds no
            // object.
            unsafe { heap.collect([self.context.root_of_globals()]) }?;
            heap.plan_like_earlier_runs();
        }
        Ok(())
    }
}

/// # Safety
///
/// The `context` must be ready for runs of `executable`, and have its arguments in the exchange
/// area.
#[inline(always)]
unsafe fn enter<'h, E: Environment>(
    context: &'h Context,
    executable: &Executable,
    result: &'h Layout,
    steps: i64,
    environment: &mut E,
) -> Result<View<'h>, Halted<'h>> {
    context.steps_left.set(steps);
    context.environment.set(std::ptr::from_mut(environment).expose_provenance());
    // SAFETY: the code is verified, and has its arguments and its stack. It leaves a value of its
    // type of result.
    unsafe {
        match (executable.entry)(std::ptr::from_ref(context).cast()) {
            0 => Err(halted(context)),
            _ => Ok(View::new(&context.heap, result, &context.exchange)),
        }
    }
}

#[inline(always)]
fn pass(heap: &Heap, object: Object, layout: &Layout, place: &[Word]) -> Outcome<()> {
    let words = heap.encode(object, layout)?;
    for (at, word) in place[..layout.words].iter().enumerate() {
        word.0.set(if at < ENCODED_WORDS { words[at] } else { 0 });
    }
    Ok(())
}

#[cold]
fn unstarted(context: &Context, exception: Exception) -> Halted<'_> {
    context.failure.set(Stop::Failure.encode(SiteId::UNREACHABLE));
    context.exception.set(Some(exception));
    halted(context)
}

#[cold]
fn halted(context: &Context) -> Halted<'_> {
    let ((stop, site), heap) = (Stop::decode(context.failure.get()), &context.heap);
    let shown = TypeId(context.evidence.take() as u32);
    // SAFETY: a `Fail` that sets `evidence` leaves a value of that type in the exchange area.
    let evidence = (shown != TypeId::NEVER)
        .then(|| unsafe { View::new(heap, &heap.types()[shown], &context.exchange) });
    let caller = Some(SiteId(context.caller.take() as u32)).filter(|&it| it != SiteId::UNREACHABLE);
    Halted { stop, site, caller, exception: context.exception.take(), evidence }
}

/// Makes the arguments of a run.
#[derive(Clone, Copy)]
pub(crate) struct ArgumentAllocator<'h> {
    pub heap: &'h Heap,
    /// Whether nothing that the run makes can outlive it.
    may_lend: bool,
}

impl<'h> ArgumentAllocator<'h> {
    /// An empty array of the type `ty`.
    #[inline]
    pub fn array(self, ty: TypeId) -> Outcome<ArrayMut<'h>> {
        self.make(ty, None)
    }

    /// One of integers or floats, as their words. They stay where they are if no code changes it.
    #[inline(always)]
    pub fn numbers(self, ty: TypeId, numbers: &'h [i64]) -> Outcome<Object<'h>> {
        let (heap, item) = (self.heap, self.heap.types()[ty].storage.item);
        if item == TypeId::INT && heap.has_big(numbers) {
            let array = self.array(ty)?;
            numbers
                .iter()
                .try_for_each(|&it| array.push_object(Object::Int(Integer::Small(it))))?;
            return Ok(Object::Array(*array));
        }
        let is_lent = self.may_lend
            && !heap.code().is_changed_by_cases(ty)
            && [TypeId::INT, TypeId::FLOAT].contains(&item);
        let array = self.make(ty, is_lent.then_some(numbers))?;
        if !is_lent {
            array.extend_with_numbers(numbers.len(), |index| numbers[index])?;
        }
        Ok(Object::Array(*array))
    }

    #[inline(always)]
    fn make(self, ty: TypeId, lent: Option<&'h [i64]>) -> Outcome<ArrayMut<'h>> {
        if !self.heap.types().object(ty).is_some_and(|object| object.kind.is_array()) {
            return mismatch();
        }
        // SAFETY: that is the size, and its owner is 0 like the run's. Numbers are lent only if no
        // case changes such an array, and it cannot be kept.
        unsafe { ArrayMut::make(self.heap, ty, ObjectLayout::of(self.heap.code(), ty).len, lent) }
    }
}
