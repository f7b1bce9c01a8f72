//! Machine code, and what its entry point takes.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, PoisonError};

use cranelift_jit::JITModule;
use cranelift_module::FuncId;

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
            if use_counts[value.index()] > 0 {
                parameters.push(Parameter { index, ty, offset });
            }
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
