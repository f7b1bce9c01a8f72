//! Calls of routines, and of the runtime's functions.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};

use super::boundary_signature;
use super::translator::{Region, Translator, Words};
use crate::engine::native::ir::{Native, RoutineId, TypeId, Value};
use crate::engine::native::raw::{Context, Stop};

/// It takes the context and a function of the runtime.
pub(super) fn trampoline_signature() -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); 2],
        returns: Vec::new(),
        call_conv: CallConv::PreserveAll,
    }
}

pub(super) fn build_trampoline(module: &JITModule, mut builder: FunctionBuilder) {
    let start = builder.create_block();
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let (context, function) = (builder.block_params(start)[0], builder.block_params(start)[1]);
    let signature = builder.import_signature(boundary_signature(module));
    let call = builder.ins().call_indirect(signature, function, &[context]);
    let succeeded = builder.inst_results(call)[0];
    let succeeded = builder.ins().uextend(I64, succeeded);
    builder.ins().store(MemFlagsData::trusted(), succeeded, context, Context::SUCCEEDED as i32);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
}

impl Translator<'_> {
    pub(super) fn address_of_layout(&mut self, ty: TypeId) -> clif::Value {
        self.integer(std::ptr::from_ref(&self.types[ty]).expose_provenance() as i64)
    }

    pub(super) fn native(&mut self, native: &Native, operands: &[Value]) -> Words {
        let mut words = Vec::new();
        for (parameter, &operand) in native.parameters.iter().zip(operands) {
            if parameter.is_generic() {
                words.push(self.address_of_layout(self.type_of(operand)));
            }
            words.extend(self.words(operand));
        }
        self.store_words(Region::Context, self.context, Context::EXCHANGE, &words);
        let address = self.integer(native.entry as usize as i64);
        let call =
            self.builder.ins().call_indirect(self.native_signature, address, &[self.context]);
        self.take_result(native, self.builder.inst_results(call)[0])
    }

    /// For a cold block. A plain call would have the code around it keep its values out of
    /// registers.
    pub(super) fn call_rarely(&mut self, native: &Native, words: &[clif::Value]) -> Words {
        self.store_words(Region::Context, self.context, Context::EXCHANGE, words);
        let (trampoline, address) =
            (self.function(self.unit.trampoline), self.integer(native.entry as usize as i64));
        self.builder.ins().call(trampoline, &[self.context, address]);
        let succeeded = self.load_context(Context::SUCCEEDED);
        self.take_result(native, succeeded)
    }

    fn take_result(&mut self, native: &Native, succeeded: clif::Value) -> Words {
        self.stop_unless(succeeded, Stop::Failure);
        self.load_values(Region::Context, self.context, Context::EXCHANGE, &[native.result])
    }

    fn function(&mut self, id: FuncId) -> clif::FuncRef {
        let function = self.module.declare_func_in_func(id, self.builder.func);
        // Another function may be mapped further away than a relative call reaches.
        self.builder.func.dfg.ext_funcs[function].colocated = id == self.unit.functions[&self.id];
        function
    }

    pub(super) fn call(&mut self, result: Value, callee: RoutineId, operands: &[Value]) -> Words {
        let arguments = self.all_words(operands);
        self.call_with_words(result, callee, &arguments)
    }

    pub(super) fn call_with_words(
        &mut self,
        result: Value,
        callee: RoutineId,
        arguments: &[clif::Value],
    ) -> Words {
        let [max_depth, stack_limit] =
            [Context::MAX_DEPTH, Context::STACK_LIMIT].map(|offset| self.load_context(offset));
        let is_too_deep =
            self.builder.ins().icmp(IntCC::SignedGreaterThanOrEqual, self.depth, max_depth);
        self.stop_if(is_too_deep, Stop::Depth);
        let stack = self.builder.ins().get_stack_pointer(I64);
        let is_full = self.builder.ins().icmp(IntCC::UnsignedLessThan, stack, stack_limit);
        self.stop_if(is_full, Stop::Stack);

        let function = self.function(self.unit.functions[&callee]);
        let leading = [self.context, self.builder.use_var(self.fuel), self.add(self.depth, 1)];
        let arguments = [&leading, arguments].concat();
        let call = self.with_roots(result, |this| this.builder.ins().call(function, &arguments));
        let (fuel, results) =
            (self.builder.inst_results(call)[0], self.builder.inst_results(call)[1..].into());
        let has_failed = self.compare_with(IntCC::SignedLessThan, fuel, 0);
        self.builder.def_var(self.fuel, fuel);
        if self.unit.code[callee].is_placeless && !self.routine.is_placeless {
            self.note_caller_if(has_failed);
        } else {
            self.leave_if(has_failed, true, self.on_failure);
        }
        results
    }

    /// Leaves on a failure, and has it shown here unless an inner call has given it a place.
    fn note_caller_if(&mut self, has_failed: clif::Value) {
        let (failed, next) = (self.cold_block(), self.next_block());
        self.builder.ins().brif(has_failed, failed, &[], next, &[]);
        self.builder.switch_to_block(failed);
        let (earlier, own) = (self.load_context(Context::CALLER), self.integer(self.site.0.into()));
        let caller = self.builder.ins().select(earlier, earlier, own);
        self.store_context(Context::CALLER, caller);
        self.jump(self.on_failure, &[]);
        self.builder.switch_to_block(next);
    }
}
