//! The functions that generated code calls. The library's Python reaches them as `rt.NAME`.

mod alphabet;
mod array;
mod builder;
mod compare;
mod console;
mod constant;
mod digits;
mod failure;
mod float;
mod format;
mod hash;
mod host;
mod integer;
mod letters;
mod lookup;
mod math;
mod memory;
pub(super) mod natives;
mod numerals;
mod ordered_set;
mod parse;
mod pattern;
mod print;
mod python_hash;
mod repr;
mod search;
mod sort;
mod table;
mod text;
mod value;

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::ir::{Code, ErrorClass};
use super::raw::{Context, Environment, Exception, Heap, Integer, Outcome, raise};
use crate::emit::Text;
pub(super) use compare::Comparison;
pub(crate) use console::{Console, ConsoleStop, Stream, World};
pub(super) use constant::constant_of;
pub(crate) use host::Host;
pub(super) use integer::fold;
pub(super) use numerals::LineSource;
pub(super) use repr::shown;
pub(super) use text::decode;
pub(super) use value::items_of;

/// Values are compared, hashed and printed to this depth. A list can hold itself.
const MAX_DEPTH: usize = 1000;
const WORK_PER_STEP: usize = 8;

pub(super) const NAN: &str =
    "a `nan` is not supported in a collection that is compared, sorted or hashed";

fn value_error<T>(message: impl Into<Cow<'static, str>>) -> Outcome<T> {
    raise(ErrorClass::ValueError, message)
}

fn type_error<T>(message: impl Into<Cow<'static, str>>) -> Outcome<T> {
    raise(ErrorClass::TypeError, message)
}

fn unsupported<T>(message: impl Into<Cow<'static, str>>) -> Outcome<T> {
    raise(ErrorClass::Unsupported, message)
}

/// Buffers that a thread keeps from one case to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// The UTF-8 of a string that is being put together.
    text: Vec<u8>,
    /// A formatted value, before it gets its width.
    unpadded: Vec<u8>,
    /// Where a key was last found in some table.
    last_position: usize,
    /// What the host has given the last probe.
    replacement: i128,
    sorter: sort::Sorter,
    matcher: pattern::Matcher,
}

/// All that a run can reach besides its heap.
pub(super) struct State<'a> {
    pub code: &'a Code,
    pub scratch: &'a mut Scratch,
    pub host: &'a mut dyn Host,
    /// Of a script.
    pub console: Option<&'a mut dyn Console>,
    pub cancelled: &'a AtomicBool,
    pub output: &'a mut Text,
    /// Where this case's output starts; `None` for the top level, which may not print.
    pub output_start: Option<usize>,
}

impl Environment for State<'_> {}

/// What each function takes first.
struct Runtime<'a> {
    context: &'a Context,
    heap: &'a Heap,
    state: &'a mut State<'a>,
}

/// Holds work to the limits on steps and memory, so that a loop of calls ends in time.
#[derive(Clone, Copy)]
struct Meter<'a> {
    context: &'a Context,
    cancelled: &'a AtomicBool,
}

impl Meter<'_> {
    /// For work on so many words or bytes.
    #[inline]
    fn spend(self, work: usize) -> Outcome<()> {
        let left = self.context.steps_left.get() - (work / WORK_PER_STEP) as i64;
        self.context.steps_left.set(left);
        if left < 0 || self.cancelled.load(Relaxed) { Err(Exception::Steps) } else { Ok(()) }
    }

    /// Refuses to build something of this many bytes outside the heap, if it would not fit inside.
    #[inline]
    fn afford(self, bytes: usize) -> Outcome<()> {
        if bytes > self.context.heap.allowance() { Err(Exception::Memory) } else { Ok(()) }
    }
}

impl<'a> Runtime<'a> {
    #[inline(always)]
    fn new(context: &'a Context, state: &'a mut State<'a>) -> Self {
        Self { context, heap: &context.heap, state }
    }

    #[inline(always)]
    fn meter(&self) -> Meter<'a> {
        Meter { context: self.context, cancelled: self.state.cancelled }
    }

    #[inline(always)]
    fn spend(&self, work: usize) -> Outcome<()> {
        self.meter().spend(work)
    }

    #[inline(always)]
    fn afford(&self, bytes: usize) -> Outcome<()> {
        self.meter().afford(bytes)
    }
}

/// A count or a position, where one that is negative means 0.
#[inline]
fn size(value: i64) -> usize {
    value.max(0) as usize
}

/// How often `*` repeats a sequence.
#[inline]
fn repeat_count(times: Integer) -> Outcome<usize> {
    match times.to_i128().and_then(|times| i64::try_from(times).ok()) {
        Some(times) => Ok(size(times)),
        None => raise(ErrorClass::OverflowError, "cannot fit 'int' into an index-sized integer"),
    }
}
