//! One routine in Cranelift's instructions.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{self as clif, AliasRegionData, InstBuilder, MemFlagsData};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::JITModule;
use cranelift_module::Module;

use super::{Unit, boundary_signature};
use crate::engine::native::ir::*;
use crate::engine::native::raw::{Context, Native, Stop, field_offset};

/// The limit on steps, and the wish to stop, are looked at after at most this many steps.
const FUEL: i64 = 1 << 14;

/// Memory of one kind is never reached as another, which lets a header be read once for many items.
#[derive(Clone, Copy)]
pub(super) enum Region {
    Context,
    Header,
    Item,
}

pub(super) struct Translator<'a> {
    pub unit: &'a Unit<'a>,
    routine: &'a Routine,
    module: &'a mut JITModule,
    pub builder: FunctionBuilder<'a>,
    is_entry: bool,
    variables: Vec<Option<Variable>>,
    blocks: Vec<Option<clif::Block>>,
    untranslated: Vec<BlockId>,
    context: clif::Value,
    depth: clif::Value,
    fuel: Variable,
    /// It returns a failure whose reason is in the context.
    unwind: clif::Block,
    /// Cold blocks that are still empty, each with the failure that it is to note.
    failures: Vec<(clif::Block, SiteId, Stop)>,
    /// The one of them for every overflow of 64 bits, whose place does not matter.
    narrow_overflow: Option<clif::Block>,
    native_signature: clif::SigRef,
    most_exchanged: usize,
}

pub(super) fn translate(
    unit: &Unit,
    routine: &Routine,
    is_entry: bool,
    module: &mut JITModule,
    function: &mut clif::Function,
    context: &mut FunctionBuilderContext,
) -> Result<(), String> {
    let mut builder = FunctionBuilder::new(function, context);
    let (start, unwind, fuel) =
        (builder.create_block(), builder.create_block(), builder.declare_var(I64));
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let incoming = builder.block_params(start).to_vec();
    let [initial_fuel, depth] =
        if is_entry { [builder.ins().iconst(I64, 0); 2] } else { [incoming[1], incoming[2]] };
    builder.def_var(fuel, initial_fuel);
    let native_signature = builder.import_signature(boundary_signature(module));
    let mut translator = Translator {
        unit,
        routine,
        module,
        builder,
        is_entry,
        variables: vec![None; routine.registers.len()],
        blocks: vec![None; routine.blocks.len()],
        untranslated: Vec::new(),
        context: incoming[0],
        depth,
        fuel,
        unwind,
        failures: Vec::new(),
        narrow_overflow: None,
        native_signature,
        most_exchanged: 0,
    };
    translator.body(incoming.get(3..).unwrap_or_default());
    translator.builder.seal_all_blocks();
    translator.builder.finalize(translator.module.target_config());
    match translator.most_exchanged <= crate::engine::native::raw::EXCHANGE_WORDS {
        true => Ok(()),
        false => Err("a value has too many parts".into()),
    }
}

impl Translator<'_> {
    fn body(&mut self, arguments: &[clif::Value]) {
        for (index, &parameter) in self.routine.parameters.iter().enumerate() {
            let word = if self.is_entry { self.load_exchanged(index) } else { arguments[index] };
            self.set(parameter, word);
        }
        let first = self.block(BlockId(0));
        self.builder.ins().jump(first, &[]);
        while let Some(id) = self.untranslated.pop() {
            let (block, own) = (&self.routine.blocks[id.0 as usize], self.block(id));
            self.builder.switch_to_block(own);
            if block.is_cold || matches!(block.terminator, Terminator::Fail(..)) {
                self.builder.set_cold_block(own);
            }
            block.instructions.iter().for_each(|instruction| self.instruction(instruction));
            self.terminator(&block.terminator);
        }
        for (block, site, stop) in std::mem::take(&mut self.failures) {
            self.builder.switch_to_block(block);
            let code = self.builder.ins().iconst(I64, Stop::encode(stop, site));
            self.store_context(offset_of!(Context, failure), code);
            self.builder.ins().jump(self.unwind, &[]);
        }
        self.builder.switch_to_block(self.unwind);
        self.builder.set_cold_block(self.unwind);
        let (status, zero) = (
            if self.is_entry {
                self.builder.ins().iconst(I8, 0)
            } else {
                self.builder.ins().iconst(I64, -1)
            },
            self.integer(0),
        );
        self.builder.ins().return_(
            &[vec![status], vec![zero; if self.is_entry { 0 } else { self.routine.results }]]
                .concat(),
        );
    }

    /// Only blocks that something jumps to are translated.
    fn block(&mut self, id: BlockId) -> clif::Block {
        *self.blocks[id.0 as usize].get_or_insert_with(|| {
            self.untranslated.push(id);
            self.builder.create_block()
        })
    }

    pub fn cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    fn failure(&mut self, site: SiteId, stop: Stop) -> clif::Block {
        let is_rerun = stop == Stop::Overflow && !self.is_wide();
        self.narrow_overflow.filter(|_| is_rerun).unwrap_or_else(|| {
            let block = self.cold_block();
            self.failures.push((block, site, stop));
            self.narrow_overflow = self.narrow_overflow.or(is_rerun.then_some(block));
            block
        })
    }

    /// Goes to `other` if the truth of `condition` is `leaves_on`, and else goes on.
    pub fn leave_if(&mut self, condition: clif::Value, leaves_on: bool, other: clif::Block) {
        let next = self.builder.create_block();
        if self
            .builder
            .current_block()
            .is_some_and(|current| self.builder.func.layout.is_cold(current))
        {
            self.builder.set_cold_block(next);
        }
        let [if_true, if_false] = if leaves_on { [other, next] } else { [next, other] };
        self.builder.ins().brif(condition, if_true, &[], if_false, &[]);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
    }

    pub fn stop_if(&mut self, condition: clif::Value, stops_on: bool, site: SiteId, stop: Stop) {
        let failure = self.failure(site, stop);
        self.leave_if(condition, stops_on, failure);
    }

    pub fn is_wide(&self) -> bool {
        self.unit.word != I64
    }

    pub fn flags(&mut self, region: Region) -> MemFlagsData {
        let data = AliasRegionData { user_id: region as u32, description: "".into() };
        MemFlagsData::trusted()
            .with_alias_region(Some(self.builder.func.dfg.alias_regions.insert(data)))
    }

    fn load_context(&mut self, ty: clif::Type, offset: usize) -> clif::Value {
        let flags = self.flags(Region::Context);
        self.builder.ins().load(ty, flags, self.context, offset as i32)
    }

    fn store_context(&mut self, offset: usize, value: clif::Value) {
        let flags = self.flags(Region::Context);
        self.builder.ins().store(flags, value, self.context, offset as i32);
    }

    pub fn word_len(&self) -> usize {
        self.unit.word.bytes() as usize
    }

    fn load_exchanged(&mut self, index: usize) -> clif::Value {
        self.load_context(self.unit.word, Context::EXCHANGE_OFFSET + index * self.word_len())
    }

    fn exchange(&mut self, words: &[clif::Value]) {
        self.most_exchanged = self.most_exchanged.max(words.len());
        for (index, &word) in words.iter().enumerate() {
            self.store_context(Context::EXCHANGE_OFFSET + index * self.word_len(), word);
        }
    }

    /// The integer that `register` always holds.
    pub fn known(&self, register: Register) -> Option<i128> {
        let RegisterKind::Constant(immediate) = self.routine.registers[register.0 as usize] else {
            return None;
        };
        let code = self.unit.code;
        Some(match immediate {
            Immediate::Integer(value) => value,
            Immediate::Float(bits) => (bits as i64).into(),
            Immediate::Literal(id) => {
                code.literals[id as usize].as_ptr().expose_provenance() as i128 + 1
            }
            Immediate::Shape(index) => {
                std::ptr::from_ref(&code.shapes[index as usize]).expose_provenance() as i128
            }
            Immediate::Global(index) => self.unit.globals[index as usize],
        })
    }

    pub fn integer(&mut self, value: i128) -> clif::Value {
        let low = self.builder.ins().iconst(I64, value as i64);
        if self.is_wide() {
            let high = self.builder.ins().iconst(I64, (value >> 64) as i64);
            return self.builder.ins().iconcat(low, high);
        }
        if i64::try_from(value).is_err() {
            let always = self.builder.ins().iconst(I8, 1);
            self.stop_if(always, true, 0, Stop::Overflow);
        }
        low
    }

    fn variable(&mut self, register: Register) -> (Variable, clif::Type) {
        let ty = if self.routine.registers[register.0 as usize] == RegisterKind::Float {
            F64
        } else {
            self.unit.word
        };
        (
            *self.variables[register.0 as usize]
                .get_or_insert_with(|| self.builder.declare_var(ty)),
            ty,
        )
    }

    /// The bits of `value` as `ty`. Only an `I8` is unsigned.
    pub fn convert(&mut self, value: clif::Value, ty: clif::Type) -> clif::Value {
        match (self.builder.func.dfg.value_type(value), ty) {
            (from, to) if from == to => value,
            (F64, I64) | (I64, F64) => self.builder.ins().bitcast(ty, MemFlagsData::new(), value),
            (F64, _) | (_, F64) => {
                let bits = self.convert(value, I64);
                self.convert(bits, ty)
            }
            (I8, _) => self.builder.ins().uextend(ty, value),
            (I64, _) => self.builder.ins().sextend(ty, value),
            _ => self.builder.ins().ireduce(ty, value),
        }
    }

    pub fn get_as(&mut self, register: Register, ty: clif::Type) -> clif::Value {
        let value = match self.known(register) {
            Some(bits) if ty == F64 => self.builder.ins().f64const(f64::from_bits(bits as u64)),
            Some(value) => self.integer(value),
            None => {
                let (variable, _) = self.variable(register);
                self.builder.use_var(variable)
            }
        };
        self.convert(value, ty)
    }

    pub fn get(&mut self, register: Register) -> clif::Value {
        self.get_as(register, self.unit.word)
    }

    fn get_all(&mut self, registers: &[Register]) -> Vec<clif::Value> {
        registers.iter().map(|&register| self.get(register)).collect()
    }

    fn set(&mut self, register: Register, value: clif::Value) {
        let (variable, ty) = self.variable(register);
        let value = self.convert(value, ty);
        self.builder.def_var(variable, value);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Set(result, op) => {
                let (_, ty) = self.variable(result);
                let value = self.operation(op, ty);
                self.set(result, value);
            }
            Instruction::Checked { result, op, operands, site } => {
                let value = self.checked(op, operands, site);
                self.set(result, value);
            }
            Instruction::Store { address, offset, value } => {
                let (address, value, flags) =
                    (self.get_as(address, I64), self.get(value), self.flags(Region::Item));
                let offset = offset as usize * self.word_len();
                self.builder.ins().store(flags, value, address, offset as i32);
            }
            Instruction::StoreField { header, field, value } => {
                let (header, value, flags) =
                    (self.get_as(header, I64), self.get_as(value, I64), self.flags(Region::Header));
                self.builder.ins().store(flags, value, header, field_offset(field));
            }
            Instruction::Require(condition, site) => {
                let condition = self.get(condition);
                self.stop_if(condition, false, site, Stop::Failure);
            }
            Instruction::Step(site) => self.step(site),
            Instruction::Call { callee, ref arguments, ref results, site } => {
                let arguments = self.get_all(arguments);
                let values = match callee {
                    Callee::Native(native) => {
                        self.call_native(native, &arguments, results.len(), site)
                    }
                    Callee::Routine(index) => self.call_routine(index, &arguments, site),
                };
                results.iter().zip(values).for_each(|(&result, value)| self.set(result, value));
            }
        }
    }

    /// Uses up one unit of fuel, and when there is none takes more from the steps that are left.
    fn step(&mut self, site: SiteId) {
        let (refuel, fuelled) = (self.cold_block(), self.builder.create_block());
        let fuel = self.builder.use_var(self.fuel);
        self.builder.ins().brif(fuel, fuelled, &[], refuel, &[]);

        self.builder.switch_to_block(refuel);
        let [left, flag] = [offset_of!(Context, steps_left), offset_of!(Context, cancelled)]
            .map(|offset| self.load_context(I64, offset));
        let is_cancelled = self.builder.ins().atomic_load(I8, MemFlagsData::trusted(), flag);
        let [zero, most] = [0, FUEL].map(|amount| self.builder.ins().iconst(I64, amount));
        let is_spent = self.builder.ins().icmp(IntCC::SignedLessThanOrEqual, left, zero);
        let must_stop = self.builder.ins().bor(is_spent, is_cancelled);
        self.stop_if(must_stop, true, site, Stop::Steps);
        let taken = self.builder.ins().smin(left, most);
        let left = self.builder.ins().isub(left, taken);
        self.store_context(offset_of!(Context, steps_left), left);
        self.builder.def_var(self.fuel, taken);
        self.builder.ins().jump(fuelled, &[]);

        self.builder.switch_to_block(fuelled);
        let (fuel, one) = (self.builder.use_var(self.fuel), self.builder.ins().iconst(I64, 1));
        let less = self.builder.ins().isub(fuel, one);
        self.builder.def_var(self.fuel, less);
    }

    pub fn call_native(
        &mut self,
        native: &Native,
        arguments: &[clif::Value],
        results: usize,
        site: SiteId,
    ) -> Vec<clif::Value> {
        self.exchange(arguments);
        let entry = native.entries[usize::from(self.is_wide())];
        let address = self.builder.ins().iconst(I64, entry as usize as i64);
        let call =
            self.builder.ins().call_indirect(self.native_signature, address, &[self.context]);
        self.stop_if(self.builder.inst_results(call)[0], false, site, Stop::Failure);
        (0..results).map(|index| self.load_exchanged(index)).collect()
    }

    fn call_routine(
        &mut self,
        index: usize,
        arguments: &[clif::Value],
        site: SiteId,
    ) -> Vec<clif::Value> {
        let [max_depth, stack_limit] =
            [offset_of!(Context, max_depth), offset_of!(Context, stack_limit)]
                .map(|offset| self.load_context(I64, offset));
        let is_too_deep =
            self.builder.ins().icmp(IntCC::SignedGreaterThanOrEqual, self.depth, max_depth);
        self.stop_if(is_too_deep, true, site, Stop::Depth);
        let stack = self.builder.ins().get_stack_pointer(I64);
        let is_full = self.builder.ins().icmp(IntCC::UnsignedLessThan, stack, stack_limit);
        self.stop_if(is_full, true, site, Stop::Stack);

        let callee =
            self.module.declare_func_in_func(self.unit.functions[&index], self.builder.func);
        // Another routine may be mapped further away than a relative call reaches.
        self.builder.func.dfg.ext_funcs[callee].colocated =
            std::ptr::eq(&self.unit.code.routines[index], self.routine);
        let [zero, one] = [0, 1].map(|value| self.builder.ins().iconst(I64, value));
        let leading = [
            self.context,
            self.builder.use_var(self.fuel),
            self.builder.ins().iadd(self.depth, one),
        ];
        let call = self.builder.ins().call(callee, &[&leading, arguments].concat());
        let mut results = self.builder.inst_results(call).to_vec();
        let fuel = results.remove(0);
        let has_failed = self.builder.ins().icmp(IntCC::SignedLessThan, fuel, zero);
        self.leave_if(has_failed, true, self.unwind);
        self.builder.def_var(self.fuel, fuel);
        results
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match terminator {
            &Terminator::Jump(target) => {
                let target = self.block(target);
                self.builder.ins().jump(target, &[]);
            }
            &Terminator::Branch(condition, targets) => {
                let (condition, [if_true, if_false]) =
                    (self.get(condition), targets.map(|target| self.block(target)));
                self.builder.ins().brif(condition, if_true, &[], if_false, &[]);
            }
            Terminator::Return(words) => {
                let mut words = self.get_all(words);
                if self.is_entry {
                    self.exchange(&words);
                    words = vec![self.builder.ins().iconst(I8, 1)];
                } else {
                    words.insert(0, self.builder.use_var(self.fuel));
                }
                self.builder.ins().return_(&words);
            }
            Terminator::Fail(site, words) => {
                let (words, failure) = (self.get_all(words), self.failure(*site, Stop::Failure));
                self.exchange(&words);
                self.builder.ins().jump(failure, &[]);
            }
        }
    }
}
