//! Machine code, and the call into it.

use std::sync::{Mutex, PoisonError};

use cranelift_jit::JITModule;
use cranelift_module::FuncId;

use super::{Context, Table, View, Word};
use crate::engine::native::runtime::Runtime;
use crate::engine::native::shape::Shape;

/// An entry point, compiled for one width of words.
pub(in crate::engine::native) struct Executable {
    /// Kept only to be freed.
    module: Mutex<Option<JITModule>>,
    entry: unsafe extern "C" fn(&Context) -> u8,
    word_len: usize,
}

impl Executable {
    /// `module` must be finalised, and `entry` an entry point of it.
    pub fn new(module: JITModule, entry: FuncId, word_len: usize) -> Self {
        // SAFETY: code generation gives every entry point this signature.
        let entry = unsafe {
            std::mem::transmute::<*const u8, unsafe extern "C" fn(&Context) -> u8>(
                module.get_finalized_function(entry),
            )
        };
        Self { module: Mutex::new(Some(module)), entry, word_len }
    }

    /// Runs it on the arguments in the exchange area, and returns whether it succeeded.
    #[inline]
    pub fn run<W: Word>(&self, runtime: &mut Runtime) -> bool {
        assert_eq!(self.word_len, size_of::<W>());
        let context = runtime.context;
        context.runtime.set(std::ptr::from_mut(runtime).expose_provenance());
        // SAFETY: the promise of lowering, as the module's documentation states it.
        unsafe { (self.entry)(context) != 0 }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: the code is reached only through `self`, so none of it is running.
            unsafe { module.free_memory() }
        }
    }
}

impl<'a> Runtime<'a> {
    /// The values that the last run left in the exchange area: its result, or what its failure
    /// shows. `shapes` must be the ones that lowering gave for those.
    pub fn exchanged<W: Word>(
        &self,
        shapes: impl IntoIterator<Item = &'a Shape>,
    ) -> impl Iterator<Item = View<'a, W>> {
        let mut words = self.context.exchange();
        let view = move |shape: &'a Shape| {
            // SAFETY: generated code has put these values there, and the heap is still borrowed.
            let view = unsafe { View::new(shape, words) };
            words = &words[shape.words..];
            view
        };
        shapes.into_iter().map(view)
    }

    /// This thread's stand-in for a cache of the top level, if it has one yet.
    pub fn cache_for<W: Word>(&self, shared: Table<'a, W>) -> Option<Table<'a, W>> {
        let found =
            self.scratch.caches.iter().find(|[original, _]| *original == shared.word().address());
        // SAFETY: the list holds only tables of the heap, and is emptied whenever that is reset. A
        // shared table of these words has a stand-in of these words.
        found.map(|&[_, own]| unsafe { Table::from_word(W::wrap(own as i128)) })
    }
}
