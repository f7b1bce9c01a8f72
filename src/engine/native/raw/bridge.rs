//! Calls from generated code to the runtime. Arguments and results pass through the exchange area,
//! so every function has one signature whatever the width of a word and the platform's convention.

use std::cell::Cell;
use std::ptr::with_exposed_provenance;

use super::heap::cells;
use super::{Array, Str, Table, View, Word};
use crate::engine::native::runtime::{Outcome, Runtime};
use crate::engine::native::shape::Shape;

pub(in crate::engine::native) const EXCHANGE_WORDS: usize = 2048;

/// Why generated code gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::native) enum Stop {
    /// For the reason that its site, or else the runtime, gives.
    Failure,
    Overflow,
    Steps,
    Depth,
    Stack,
}

impl Stop {
    const ALL: [Self; 5] = [Self::Failure, Self::Overflow, Self::Steps, Self::Depth, Self::Stack];

    /// Together with a site, as one word.
    pub fn encode(self, site: u32) -> i64 {
        i64::from(site) * Self::ALL.len() as i64 + self as i64
    }

    pub fn decode(word: i64) -> (Self, u32) {
        (Self::ALL[word as usize % Self::ALL.len()], (word as usize / Self::ALL.len()) as u32)
    }
}

/// What generated code has the address of.
#[repr(C)]
pub(in crate::engine::native) struct Context {
    pub steps_left: Cell<i64>,
    /// The address of a byte that is set when the answer is no longer wanted.
    pub cancelled: Cell<usize>,
    pub max_depth: Cell<i64>,
    /// No routine starts below this address.
    pub stack_limit: Cell<usize>,
    /// A [`Stop`] and its site.
    pub failure: Cell<i64>,
    pub(super) runtime: Cell<usize>,
    exchange: [Cell<i128>; EXCHANGE_WORDS],
}

impl Context {
    pub const EXCHANGE_OFFSET: usize = std::mem::offset_of!(Self, exchange);

    pub fn new() -> Box<Self> {
        let (steps_left, cancelled, max_depth, stack_limit, failure, runtime) = Default::default();
        let exchange = [const { Cell::new(0) }; _];
        Box::new(Self { steps_left, cancelled, max_depth, stack_limit, failure, runtime, exchange })
    }

    #[inline]
    pub fn exchange<W: Word>(&self) -> &[Cell<W>] {
        // SAFETY: a word is no larger and no more aligned than an `i128`, and any bits are valid.
        unsafe { cells(self.exchange.as_ptr().expose_provenance(), EXCHANGE_WORDS) }
    }
}

/// What a function of the runtime takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::native) enum ParameterType {
    Int,
    Float,
    Str,
    Array,
    Table,
    /// Any value: the address of its shape, and its words.
    View,
    /// Only the address of a shape.
    Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::native) enum Returned {
    None,
    Bool,
    Int,
    Float,
    Str,
    /// An array or a table, whose type only lowering knows.
    Object,
}

/// A function of the runtime.
pub(in crate::engine::native) struct Native {
    pub name: &'static str,
    pub parameters: &'static [ParameterType],
    pub result: Returned,
    /// For words of 64 and of 128 bits. Each returns whether it succeeded.
    pub entries: [unsafe extern "C" fn(&Context) -> u8; 2],
}

pub(in crate::engine::native) trait Argument<'a, W>: Sized {
    /// # Safety
    ///
    /// `words` must start with those of such an argument, which lives for `'a`.
    unsafe fn take(words: &mut &'a [Cell<W>]) -> Self;
}

#[inline]
fn next<W: Word>(words: &mut &[Cell<W>]) -> W {
    let first = words[0].get();
    *words = &words[1..];
    first
}

macro_rules! arguments {
    ($($type:ty: $words:ident => $value:expr;)*) => {$(
        impl<'a, W: Word> Argument<'a, W> for $type {
            #[inline]
            #[allow(unused_unsafe, reason = "numbers need none")]
            unsafe fn take($words: &mut &'a [Cell<W>]) -> Self {
                // SAFETY: the caller vouches for the words.
                unsafe { $value }
            }
        }
    )*};
}

arguments! {
    i128: words => next(words).wide();
    f64: words => f64::from_bits(next(words).wide() as u64);
    Str<'a>: words => Str::from_words([next(words), next(words)]);
    Array<'a, W>: words => Array::from_word(next(words));
    Table<'a, W>: words => Table::from_word(next(words));
    &'a Shape: words => &*with_exposed_provenance(next(words).address());
    View<'a, W>: words => {
        let view = View::new(Argument::take(words), words);
        *words = &words[view.words().len()..];
        view
    };
}

pub(in crate::engine::native) trait Output<W> {
    fn put(self, words: &[Cell<W>]) -> Outcome<()>;
}

macro_rules! outputs {
    ($($type:ty: $value:pat => $words:expr;)*) => {$(
        impl<W: Word> Output<W> for $type {
            #[inline]
            fn put(self, exchange: &[Cell<W>]) -> Outcome<()> {
                let $value = self;
                exchange.iter().zip($words).for_each(|(cell, word)| cell.set(word));
                Ok(())
            }
        }
    )*};
}

outputs! {
    (): () => [];
    bool: truth => [W::wrap(truth.into())];
    i128: value => [W::checked(value)?];
    usize: value => [W::wrap(value as i128)];
    f64: value => [W::wrap((value.to_bits() as i64).into())];
    Str<'_>: text => text.words();
    Array<'_, W>: array => [array.word()];
    Table<'_, W>: table => [table.word()];
}

/// # Safety
///
/// `context` must be in use by [`Executable::run`](super::Executable::run).
#[inline(always)]
pub(in crate::engine::native) unsafe fn call_native<'a, W: Word, T: Output<W>>(
    context: &'a Context,
    function: impl FnOnce(&mut Runtime<'a>, &mut &'a [Cell<W>]) -> Outcome<T>,
) -> u8 {
    // SAFETY: `run` has put the address of its exclusive borrow there, and waits for the code.
    let runtime = unsafe { &mut *std::ptr::with_exposed_provenance_mut(context.runtime.get()) };
    match function(runtime, &mut context.exchange())
        .and_then(|result| result.put(context.exchange()))
    {
        Ok(()) => 1,
        Err(exception) => {
            runtime.exception = Some(exception);
            0
        }
    }
}

/// Makes a [`Native`] of each `module::function(parameters) -> result`. A function that is generic
/// over words and shows it in no parameter is written `function<W>`.
macro_rules! natives {
    ($($module:ident::$function:ident$(<$word:ident>)?($($parameter:ident),*) -> $result:ident;)*) => {
        &[$({
            #[allow(unsafe_code, unused_variables, clippy::macro_metavars_in_unsafe)]
            unsafe extern "C" fn entry<W: Word>(context: &Context) -> u8 {
                // SAFETY: only generated code calls this, with the arguments that the `Native`
                // lists.
                unsafe {
                    call_native::<W, natives!(@type $result)>(context, |runtime, words| {
                        $module::$function$(::<$word>)?(runtime, $(<natives!(@type $parameter)>::take(words)),*)
                            .map(Into::into)
                    })
                }
            }
            Native {
                name: stringify!($function),
                parameters: &[$(ParameterType::$parameter),*],
                result: natives!(@returned $result),
                entries: [entry::<i64>, entry::<i128>],
            }
        }),*]
    };
    (@type None) => { () };
    (@type Bool) => { bool };
    (@type Int) => { i128 };
    (@type Size) => { usize };
    (@type Float) => { f64 };
    (@type Str) => { Str };
    (@type Array) => { Array<W> };
    (@type Table) => { Table<W> };
    (@type View) => { View<W> };
    (@type Shape) => { &Shape };
    (@returned Array) => { Returned::Object };
    (@returned Table) => { Returned::Object };
    (@returned Size) => { Returned::Int };
    (@returned $other:ident) => { Returned::$other };
}
pub(in crate::engine::native) use natives;
