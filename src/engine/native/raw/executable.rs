//! Machine code, the stack that it runs on, and the size that it gives to objects.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, PoisonError};

use corosensei::stack::{DefaultStack, Stack as _};
use cranelift_jit::JITModule;
use cranelift_module::FuncId;

use super::{ArrayHeader, TableHeader, Word};
use crate::engine::native::ir::{RoutineId, Tier, TypeId, Verified};

/// An entry point, compiled for one tier.
pub(crate) struct Executable {
    /// Kept only to be freed.
    module: Mutex<Option<JITModule>>,
    pub(super) entry: unsafe extern "C" fn(*const c_void) -> u8,
    /// The machine code has addresses within it.
    pub(super) code: Arc<Verified>,
    pub(super) tier: Tier,
    pub(super) result: TypeId,
    /// Those that it reads.
    pub(super) parameters: Vec<Parameter>,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub index: usize,
    pub ty: TypeId,
    /// Of its first word in the exchange area.
    pub offset: usize,
}

impl Executable {
    /// `module` must be finalised, and its `function` must be the entry point for `routine`.
    pub fn new(
        module: JITModule,
        function: FuncId,
        code: &Arc<Verified>,
        routine: RoutineId,
        tier: Tier,
    ) -> Self {
        let address = module.get_finalized_function(function);
        // SAFETY: code generation gives every entry point this signature.
        let entry = unsafe {
            std::mem::transmute::<*const u8, unsafe extern "C" fn(*const c_void) -> u8>(address)
        };
        let (routine, mut parameters, mut offset) = (&code[routine], Vec::new(), 0);
        let use_counts = routine.use_counts();
        for (index, &value) in routine.parameters().iter().enumerate() {
            let ty = routine[value].ty;
            parameters.extend((use_counts[value.index()] > 0).then_some(Parameter {
                index,
                ty,
                offset,
            }));
            offset += code.types[ty].words;
        }
        Self {
            module: Mutex::new(Some(module)),
            entry,
            code: code.clone(),
            tier,
            result: routine.result,
            parameters,
        }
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

/// Where the parts of an object lie, in bytes. Its header, if it has items, comes first.
#[derive(Clone, Copy)]
pub(crate) struct ObjectLayout {
    pub fields: usize,
    /// Of the word that tells who may change it, if its type is guarded.
    pub owner: Option<usize>,
    pub len: usize,
}

impl ObjectLayout {
    #[inline]
    pub fn of(code: &Verified, ty: TypeId) -> Self {
        let (fields, field_words) = match code.types.object(ty) {
            Some(object) if object.kind.is_array() => {
                (size_of::<ArrayHeader>(), code.types.words_of(&object.fields))
            }
            Some(object) if object.kind.is_table() => {
                (size_of::<TableHeader>(), code.types.words_of(&object.fields))
            }
            Some(object) => (0, code.types.words_of(&object.fields)),
            // A generator's frame starts with its state.
            None => (0, 1),
        };
        let end = fields + field_words * size_of::<Word>();
        let owner = code.is_guarded(ty).then_some(end);
        Self { fields, owner, len: end + owner.map_or(0, |_| size_of::<Word>()) }
    }
}

pub(crate) struct Stack(DefaultStack);

/// Proof that the code which has it runs on a [`Stack`], between these addresses.
pub(crate) struct StackBounds {
    pub(super) limit: usize,
    pub(super) base: usize,
}

impl Stack {
    /// Room for the largest routine that lowering allows, and for the runtime below it.
    const MARGIN: usize = 8 << 20;

    /// One with `len` bytes for recursion. Its pages cost nothing until they are used, but under
    /// `ulimit -v` a smaller one has to do.
    pub fn new(len: usize) -> Option<Self> {
        let wanted = (2 * Self::MARGIN + len.min(1 << 40)).min(crate::os::longest_stack());
        let lengths =
            std::iter::successors(Some(wanted.max(2 * Self::MARGIN)), |len| Some(len / 2));
        lengths
            .take_while(|&len| len > Self::MARGIN)
            .find_map(|len| DefaultStack::new(len).ok())
            .map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.base().get() - self.0.limit().get()
    }

    pub fn enter<T>(&mut self, run: impl FnOnce(&StackBounds) -> T) -> T {
        let bounds =
            StackBounds { limit: self.0.limit().get() + Self::MARGIN, base: self.0.base().get() };
        corosensei::on_stack(&mut self.0, || run(&bounds))
    }
}
