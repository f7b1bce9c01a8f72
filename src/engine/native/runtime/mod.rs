//! The functions that generated code calls. The library's Python reaches them as `rt.NAME`.

mod alphabet;
mod array;
mod cache;
mod compare;
mod float;
mod format;
mod hash;
mod io;
mod math;
mod natives;
mod pattern;
mod repr;
mod sort;
mod table;
mod text;
mod value;

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Host;
use super::ir::Code;
pub(super) use super::raw::Native;
use super::raw::{Context, Heap};
use crate::emit::Text;
pub(super) use array::{encode, push};
pub(super) use compare::RuntimeRelation;
pub(super) use natives::native;
pub(super) use pattern::CompiledRegex;
pub(super) use repr::shown;
pub(super) use value::{constant_of, items_of};

/// Values are compared, hashed and printed to this depth. A list can hold itself.
const MAX_DEPTH: usize = 200;
const WORK_PER_STEP: usize = 8;

pub(super) type Outcome<T> = Result<T, Exception>;

/// Why a function of the runtime has no result.
#[derive(Debug)]
pub(super) enum Exception {
    /// Python would raise, or we cannot be sure of its result.
    Raised(Cow<'static, str>),
    Overflow,
    Memory,
    Steps,
}

impl Exception {
    pub const FROZEN: Self = Self::Raised(Cow::Borrowed(FROZEN));
    pub const NOT_ASCII: Self = Self::Raised(Cow::Borrowed(NOT_ASCII));
}

pub(super) const FROZEN: &str = "a case may not change what the top level or a cache has made; \
    cases run in parallel, so copy it, make it in `solve`, or use `functools.cache` for a memo";
pub(super) const NOT_ASCII: &str = "this operation is supported only for ASCII text";
pub(super) const NAN: &str =
    "a `nan` is not supported in a collection that is compared, sorted or hashed";

fn raise<T>(message: impl Into<Cow<'static, str>>) -> Outcome<T> {
    Err(Exception::Raised(message.into()))
}

/// Buffers that a thread keeps from one case to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// The string that is being put together.
    text: Vec<u8>,
    /// A formatted value, before it gets its width.
    unpadded: Vec<u8>,
    sorter: sort::Sorter,
    /// The addresses of each cache of the top level, and of this thread's own in its place.
    pub caches: Vec<[usize; 2]>,
    /// The words of the top level's variables.
    pub globals: Vec<i128>,
}

/// All that one run of an entry point can reach.
pub(super) struct Runtime<'a> {
    pub context: &'a Context,
    pub heap: &'a Heap,
    pub code: &'a Code,
    pub scratch: &'a mut Scratch,
    pub host: &'a mut dyn Host,
    pub cancelled: &'a AtomicBool,
    pub output: &'a mut Text,
    /// Where this case's output starts.
    pub output_start: usize,
    /// Whether the current `print` has written a value.
    pub needs_separator: bool,
    pub exception: Option<Exception>,
}

impl Runtime<'_> {
    /// Takes back what a run that failed has left half done.
    pub fn recover(&mut self) {
        self.output.truncate(self.output_start);
        self.scratch.text.clear();
        self.scratch.caches.clear();
    }

    /// Counts work on so many words or bytes, so that a loop of such calls ends in time.
    #[inline]
    fn spend(&self, work: usize) -> Outcome<()> {
        let left = self.context.steps_left.get() - (work / WORK_PER_STEP) as i64;
        self.context.steps_left.set(left);
        if left < 0 || self.cancelled.load(Relaxed) { Err(Exception::Steps) } else { Ok(()) }
    }

    /// Refuses to build something of this many bytes outside the heap, if it would not fit inside.
    fn afford(&self, bytes: usize) -> Outcome<()> {
        if bytes > self.heap.allowance() { Err(Exception::Memory) } else { Ok(()) }
    }
}

/// A count or a position, where one that is negative means 0.
#[inline]
fn size(value: i128) -> usize {
    value.clamp(0, isize::MAX as i128) as usize
}
