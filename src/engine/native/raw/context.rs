//! What generated code has the address of.

use std::cell::Cell;
use std::mem::offset_of;
use std::ops::Range;

use super::view::words_at;
use super::{Exception, Heap, Outcome, View, Word};
use crate::engine::native::ir::{MAX_VALUE_WORDS, SiteId};

/// Room for the largest operands, and the layout of each.
pub(crate) const EXCHANGE_WORDS: usize = MAX_VALUE_WORDS + 24;

/// Why generated code gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// For the reason that its site, or else the runtime, gives.
    Failure,
    Overflow,
    /// It was about to change an object of a top level that it shares with other threads.
    Sharing,
    Steps,
    Depth,
    Stack,
}

impl Stop {
    const ALL: [Self; 6] =
        [Self::Failure, Self::Overflow, Self::Sharing, Self::Steps, Self::Depth, Self::Stack];

    /// Together with a site, as one word.
    pub fn encode(self, site: SiteId) -> i64 {
        i64::from(site.0) * Self::ALL.len() as i64 + self as i64
    }

    pub(super) fn decode(word: i64) -> (Self, SiteId) {
        (
            Self::ALL[word as usize % Self::ALL.len()],
            SiteId((word as usize / Self::ALL.len()) as u32),
        )
    }
}

/// It lies in a caller's frame, and is followed by `len` words: all that the caller needs after the
/// call.
#[repr(C)]
pub(crate) struct RootList {
    /// The address of the next one, or 0. Each frame further up has one.
    outer: usize,
    len: usize,
}

#[repr(C)]
pub(crate) struct Context {
    pub steps_left: Cell<i64>,
    /// The address of a byte that is set when the answer is no longer wanted.
    pub(super) cancelled: Cell<usize>,
    pub(super) max_depth: Cell<i64>,
    /// The stack is between these two addresses. No routine starts below the first.
    pub(super) stack_limit: Cell<usize>,
    pub(super) stack_base: Cell<usize>,
    /// The address of the innermost [`RootList`], or 0.
    roots: Cell<usize>,
    /// What the last function of the runtime returned, if it was called in a way that has no
    /// result.
    succeeded: Cell<i64>,
    /// A [`Stop`] and its site.
    pub(super) failure: Cell<i64>,
    /// If that site has no place, the site of the innermost call that has one.
    pub(super) caller: Cell<i64>,
    /// The type of the value that it has left in the exchange area, if any.
    pub(super) evidence: Cell<i64>,
    /// The address of the top level's record.
    pub(super) globals: Cell<usize>,
    /// It is put in those objects that cases might share. Code changes only those that have its
    /// own.
    pub(super) owner: Cell<i64>,
    /// The address of the run's [`Environment`](super::Environment).
    pub(super) environment: Cell<usize>,
    /// Why a function of the runtime has failed.
    pub(super) exception: Cell<Option<Exception>>,
    /// The most decimal digits that an integer may have as text, or 0 for any number.
    pub max_digits: Cell<usize>,
    pub heap: Heap,
    /// Arguments and results pass through here.
    pub(super) exchange: [Word; EXCHANGE_WORDS],
}

impl Context {
    pub const STEPS_LEFT: usize = offset_of!(Self, steps_left);
    pub const CANCELLED: usize = offset_of!(Self, cancelled);
    pub const MAX_DEPTH: usize = offset_of!(Self, max_depth);
    pub const STACK_LIMIT: usize = offset_of!(Self, stack_limit);
    pub const ROOTS: usize = offset_of!(Self, roots);
    pub const SUCCEEDED: usize = offset_of!(Self, succeeded);
    pub const FAILURE: usize = offset_of!(Self, failure);
    pub const CALLER: usize = offset_of!(Self, caller);
    pub const EVIDENCE: usize = offset_of!(Self, evidence);
    pub const GLOBALS: usize = offset_of!(Self, globals);
    pub const OWNER: usize = offset_of!(Self, owner);
    pub const HEAP: usize = offset_of!(Self, heap);
    pub const EXCHANGE: usize = offset_of!(Self, exchange);

    pub(super) fn new(heap: Heap) -> Box<Self> {
        Box::new(Self {
            steps_left: Default::default(),
            cancelled: Default::default(),
            max_depth: Default::default(),
            stack_limit: Default::default(),
            stack_base: Default::default(),
            roots: Default::default(),
            succeeded: Default::default(),
            failure: Default::default(),
            caller: Default::default(),
            evidence: Default::default(),
            globals: Default::default(),
            owner: Default::default(),
            environment: Default::default(),
            exception: Default::default(),
            max_digits: Cell::new(0),
            heap,
            exchange: std::array::from_fn(|_| Word::default()),
        })
    }

    /// Shows `look` the last failure: why generated code stopped, its site, and what the runtime
    /// said.
    pub fn with_failure<T>(&self, look: impl FnOnce(Stop, SiteId, Option<&Exception>) -> T) -> T {
        let ((stop, site), exception) = (Stop::decode(self.failure.get()), self.exception.take());
        let seen = look(stop, site, exception.as_ref());
        self.exception.set(exception);
        seen
    }

    /// Forgets the last failure, and returns the site at which it would have been shown.
    pub fn take_failure(&self) -> SiteId {
        self.exception.take();
        let caller = SiteId(self.caller.take() as u32);
        if caller == SiteId::UNREACHABLE { Stop::decode(self.failure.get()).1 } else { caller }
    }

    /// Has the next failure shown at `site`.
    pub fn place_failure(&self, site: SiteId) {
        self.caller.set(site.0.into());
    }

    /// Collects from within a run, with so many words of arguments in the exchange area.
    ///
    /// # Safety
    ///
    /// It must be called on the run's stack, and Rust may hold no object.
    #[inline(never)]
    pub(super) unsafe fn collect_during_run(&self, arguments: usize) -> Outcome<()> {
        // A caller's value is in one of these, or has been saved further up the stack.
        let registers = crate::arch::callee_saved_registers();
        let innermost = Some(self.roots.get()).filter(|&list| list != 0);
        let top = std::hint::black_box(&registers).as_ptr().expose_provenance();
        let stack = top..innermost.unwrap_or(self.stack_base.get());
        // SAFETY: a list stays in place for as long as its call lasts.
        let list_at = |address| unsafe { &*std::ptr::with_exposed_provenance::<RootList>(address) };
        let lists = std::iter::successors(innermost, |&list| {
            Some(list_at(list).outer).filter(|&it| it != 0)
        });
        let listed = lists.map(|list| {
            let start = list + size_of::<RootList>();
            start..start + list_at(list).len * size_of::<Word>()
        });
        let roots = [stack, addresses(&self.exchange[..arguments]), self.root_of_globals()];
        // SAFETY: generated code keeps its values nowhere else.
        let outcome = unsafe { self.heap.collect(roots.into_iter().chain(listed)) };
        std::hint::black_box(&registers);
        outcome
    }

    pub(super) fn view_of_globals(&self) -> View<'_> {
        let layout = &self.heap.types()[self.heap.code().globals];
        // SAFETY: that word is the address of the record, which lives as long as the context.
        unsafe { View::new(&self.heap, layout, words_at(self.root_of_globals().start, 1)) }
    }

    pub(super) fn root_of_globals(&self) -> Range<usize> {
        addresses(std::slice::from_ref(&self.globals))
    }
}

fn addresses<T>(words: &[T]) -> Range<usize> {
    let start = words.as_ptr().expose_provenance();
    start..start + size_of_val(words)
}
