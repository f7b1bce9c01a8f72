//! Calls from generated code to the runtime. Arguments and results pass through the exchange area,
//! so every function has one signature whatever the platform's convention.

use std::ffi::c_void;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

use dashu_int::IBig;

use super::{Array, ArrayMut, Context, Heap, Integer, Outcome, Str, Table, TableMut, View, Word};
use crate::engine::native::ir::{Layout, ParameterKind, TypeId};

pub(crate) trait Argument<'a>: Sized {
    const KIND: ParameterKind;

    /// # Safety
    ///
    /// `words` must start with those of an argument of this kind, which lives for `'a`.
    unsafe fn take(heap: &'a Heap, words: &mut &'a [Word]) -> Self;
}

#[inline(always)]
fn next(words: &mut &[Word]) -> i64 {
    // SAFETY: it is a word. A wider load of several would have to wait for each of their stores.
    let first = unsafe { words[0].0.as_ptr().read_volatile() };
    *words = &words[1..];
    first
}

/// # Safety
///
/// `words` must start with the address of a layout of the code.
#[inline(always)]
unsafe fn next_layout<'a>(words: &mut &[Word]) -> &'a Layout {
    // SAFETY: the caller vouches for the address.
    unsafe { &*with_exposed_provenance(next(words) as usize) }
}

macro_rules! arguments {
    ($($kind:ident as $type:ty: |$heap:pat_param, $words:ident| $value:expr;)*) => {$(
        impl<'a> Argument<'a> for $type {
            const KIND: ParameterKind = ParameterKind::$kind;

            #[inline(always)]
            #[allow(unused_unsafe, reason = "numbers need none")]
            unsafe fn take($heap: &'a Heap, $words: &mut &'a [Word]) -> Self {
                // SAFETY: the caller vouches for the words.
                unsafe { $value }
            }
        }
    )*};
}

arguments! {
    Bool as bool: |_, words| next(words) != 0;
    Int as Integer<'a>: |heap, words| heap.integer(next(words));
    // A position or a count, for which a big integer is as good as the nearest word.
    Int as i64: |_, words| next(words);
    Integers as ProductSum<'a>: |_, words| ProductSum { terms: next(words), operands: words };
    Float as f64: |_, words| f64::from_bits(next(words) as u64);
    Str as Str<'a>: |_, words| Str::from_words([next(words), next(words)]);
    Array as Array<'a>: |heap, words| Array::new(heap, next_layout(words), next(words));
    ArrayMut as ArrayMut<'a>: |heap, words| ArrayMut(Argument::take(heap, words), std::marker::PhantomData);
    Table as Table<'a>: |heap, words| Table::new(heap, next_layout(words), next(words));
    TableMut as TableMut<'a>: |heap, words| TableMut(Argument::take(heap, words));
    Any as View<'a>: |heap, words| {
        let view = View::new(heap, next_layout(words), words);
        *words = &words[view.words().len()..];
        view
    };
}

/// The arguments of an [`Op::SumModulo`](crate::engine::native::ir::Op::SumModulo).
pub(crate) struct ProductSum<'a> {
    /// Four bits for each product: how many factors it takes, and 8 if it is subtracted.
    pub terms: i64,
    /// It starts with the factors, and then the modulus.
    pub operands: &'a [Word],
}

pub(crate) trait Returned {
    const TYPE: TypeId;

    fn put(self, heap: &Heap, exchange: &[Word]) -> Outcome<()>;
}

macro_rules! results {
    ($($id:ident as $type:ty: |$heap:pat_param, $value:pat_param| $words:expr;)*) => {$(
        impl Returned for $type {
            const TYPE: TypeId = TypeId::$id;

            #[inline(always)]
            fn put(self, $heap: &Heap, exchange: &[Word]) -> Outcome<()> {
                let $value = self;
                exchange.iter().zip($words).for_each(|(word, value)| word.0.set(value));
                Ok(())
            }
        }
    )*};
}

results! {
    NONE as (): |_, ()| [];
    BOOL as bool: |_, truth| [truth.into()];
    INT as i64: |heap, value| [heap.word_of(value)?];
    INT as usize: |_, value| [value as i64];
    INT as Option<usize>: |_, position| [position.map_or(-1, |position| position as i64)];
    INT as IBig: |heap, value| [heap.word_of_big(value)?];
    INT as IntegerWord: |_, IntegerWord(word)| [word];
    FLOAT as f64: |_, value| [value.to_bits() as i64];
    STR as Str<'_>: |_, text| text.words();
}

/// An integer that [`Heap::word_of`] or one of its like has made a word of already.
pub(crate) struct IntegerWord(pub i64);

/// What a run is given for the functions of the runtime. Only one type may be one.
pub(crate) trait Environment {}

/// # Safety
///
/// Generated code must be calling, with its `context` and with arguments for the `parameters`.
#[inline(always)]
pub(crate) unsafe fn call_native<'a, E: Environment + 'a, T: Returned>(
    context: *const c_void,
    parameters: &[ParameterKind],
    function: impl FnOnce(&'a Context, &'a mut E, &mut &'a [Word]) -> Outcome<T>,
) -> u8 {
    // SAFETY: the run has put the address of its exclusive borrow there, and waits for the code.
    let (context, environment) = unsafe {
        let context: &'a Context = &*context.cast();
        (context, &mut *with_exposed_provenance_mut::<E>(context.environment.get()))
    };
    let Context { heap, exchange, .. } = context;
    let collected = match heap.is_collection_due() {
        // SAFETY: no argument has been taken yet.
        true => unsafe { collect(context, parameters) },
        false => Ok(()),
    };
    let outcome = collected.and_then(|()| function(context, environment, &mut &exchange[..]));
    match outcome.and_then(|result| result.put(heap, exchange)) {
        Ok(()) => 1,
        Err(exception) => {
            context.exception.set(Some(exception));
            0
        }
    }
}

/// # Safety
///
/// As for [`call_native`].
#[cold]
unsafe fn collect(context: &Context, parameters: &[ParameterKind]) -> Outcome<()> {
    let mut rest = &context.exchange[..];
    for parameter in parameters {
        let words = match parameter {
            // SAFETY: such an argument starts with its layout.
            _ if parameter.is_generic() => unsafe { next_layout(&mut rest).words },
            ParameterKind::Str => 2,
            ParameterKind::Integers => {
                2 + (0..16).map(|at| rest[0].get() as usize >> (4 * at) & 7).sum::<usize>()
            }
            _ => 1,
        };
        rest = &rest[words..];
    }
    // SAFETY: the caller is on the run's stack, and holds no object.
    unsafe { context.collect_during_run(context.exchange.len() - rest.len()) }
}

/// Makes a static [`Native`](crate::engine::native::ir::Native) of each
/// `module::function(parameters) -> result`, and lists them all in `ALL`.
macro_rules! natives {
    ($($module:ident::$function:ident($($parameter:ty),*) -> $result:ty;)*) => {
        $(
            #[allow(non_upper_case_globals, reason = "the library calls it by this name")]
            pub(in crate::engine::native) static $function: Native = {
                const PARAMETERS: &[ParameterKind] = &[$(<$parameter as Argument>::KIND),*];

                #[allow(unsafe_code, unused_variables, clippy::macro_metavars_in_unsafe)]
                unsafe extern "C" fn entry(context: *const std::ffi::c_void) -> u8 {
                    // SAFETY: only generated code calls this, and that was verified against
                    // `PARAMETERS`.
                    unsafe {
                        call_native::<_, $result>(context, PARAMETERS, |context, state, words| {
                            let runtime = &mut Runtime::new(context, state);
                            $module::$function(runtime, $(<$parameter>::take(&context.heap, words)),*)
                        })
                    }
                }
                let result = <$result as Returned>::TYPE;
                Native { name: stringify!($function), module: stringify!($module), parameters: PARAMETERS, result, entry }
            };
        )*

        static ALL: &[&Native] = &[$(&$function),*];
    };
}
pub(crate) use natives;
