//! One routine in Cranelift's instructions: its blocks, its failures and its steps.

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData};
use cranelift_frontend::FunctionBuilder;
use cranelift_jit::JITModule;
use cranelift_module::Module;

use super::bounds::KnownBounds;
use super::translator::{Region, Roots, Translator, ValueLocation, Words};
use super::{Unit, boundary_signature, word_types};
use crate::engine::native::ir::{
    BlockId, Condition, Constant, FlowGraph, Loops, Op, Probing, Routine, RoutineId, SiteId,
    Terminator, TypeId, Value,
};
use crate::engine::native::passes::ranges;
use crate::engine::native::raw::{Context, Stop};

/// The limit on steps, and the wish to stop, are looked at after at most this many steps.
const FUEL: i64 = 1 << 14;
/// The runtime cannot spend fuel, so that is only about one part in so many of the steps left.
const FUEL_SHARE: u64 = 16;

pub(super) fn translate<'a>(
    unit: &'a Unit,
    id: RoutineId,
    module: &'a mut JITModule,
    mut builder: FunctionBuilder<'a>,
) {
    let (routine, types) = (&unit.code[id], &unit.code.types);
    let (start, unwind, fuel) =
        (builder.create_block(), builder.create_block(), builder.declare_var(I64));
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let incoming = builder.block_params(start).to_vec();
    let [initial_fuel, depth] = if id == unit.entry {
        [builder.ins().iconst(I64, 0); 2]
    } else {
        [incoming[1], incoming[2]]
    };
    builder.def_var(fuel, initial_fuel);
    let graph = FlowGraph::of(routine);
    let mut translator = Translator {
        unit,
        types,
        id,
        routine,
        ranges: ranges(unit.code, routine, unit.tier),
        is_only_index: only_indices(routine),
        has_big_bound: has_big_bound(routine),
        loops: Loops::of(routine, &graph),
        graph,
        known: KnownBounds::default(),
        inherited: vec![KnownBounds::default(); routine.blocks.len()],
        locations: vec![ValueLocation::Direct(Words::new()); routine.values.len()],
        blocks: routine.blocks.iter().map(|_| builder.create_block()).collect(),
        context: incoming[0],
        depth,
        fuel,
        frame: routine.is_generator.then(|| incoming[3]),
        site: SiteId::UNREACHABLE,
        unwind,
        on_failure: unwind,
        failures: BTreeMap::new(),
        roots: Roots::default(),
        native_signature: builder.import_signature(boundary_signature(module)),
        module,
        builder,
    };
    translator.plan_roots();
    translator.body(incoming.get(3..).unwrap_or_default());
    translator.builder.seal_all_blocks();
    translator.builder.finalize(translator.module.target_config());
}

fn only_indices(routine: &Routine) -> Vec<bool> {
    let mut other_uses = routine.use_counts();
    for instruction in routine.instructions().filter(|it| matches!(it.op, Op::Item | Op::SetItem)) {
        other_uses[instruction.operands[1].index()] -= 1;
    }
    other_uses.into_iter().map(|count| count == 0).collect()
}

fn has_big_bound(routine: &Routine) -> bool {
    let is_big = |&operand: &Value| matches!(routine.constant(operand), Some(Constant::Big(_)));
    routine
        .instructions()
        .any(|it| matches!(it.op, Op::Compare(_)) && it.operands.iter().any(is_big))
}

impl Translator<'_> {
    fn body(&mut self, arguments: &[clif::Value]) {
        let routine = self.routine;
        for (block, &own) in routine.blocks.iter().zip(&self.blocks) {
            for ty in block.parameters.iter().flat_map(|&it| word_types(self.types, routine[it].ty))
            {
                self.builder.append_block_param(own, ty);
            }
        }
        if routine.is_generator {
            self.dispatch_on_state();
        } else if self.id == self.unit.entry {
            let types: Vec<_> = routine.parameters().iter().map(|&it| routine[it].ty).collect();
            let arguments =
                self.load_values(Region::Context, self.context, Context::EXCHANGE, &types);
            self.jump(self.blocks[0], &arguments);
        } else {
            self.jump(self.blocks[0], arguments);
        }
        let handlers = routine.handlers();
        for id in FlowGraph::order_of(routine) {
            self.on_failure = handlers[id.index()].map_or(self.unwind, |it| self.landing_for(it));
            self.block(id);
        }
        for ((code, target), block) in std::mem::take(&mut self.failures) {
            self.builder.switch_to_block(block);
            let code = self.integer(code);
            self.store_context(Context::FAILURE, code);
            self.jump(target, &[]);
        }
        self.builder.switch_to_block(self.unwind);
        self.builder.set_cold_block(self.unwind);
        self.finish_generator();
        if self.unit.code.has_handlers || self.reports_exact_steps() {
            self.give_back_fuel();
        }
        let mut results = vec![self.builder.ins().iconst(I8, 0)];
        if self.id != self.unit.entry {
            results = [self.integer(-1)].into_iter().chain(self.zeros(routine.result)).collect();
        }
        self.builder.ins().return_(&results);
    }

    /// A block that gets ready to go on after a failure, and goes to `handler`.
    fn landing_for(&mut self, handler: BlockId) -> clif::Block {
        let (landing, own) = (self.cold_block(), self.blocks[handler.index()]);
        self.builder.switch_to_block(landing);
        self.give_back_fuel();
        // The evidence lies in the exchange area, which the next call overwrites.
        let none = self.integer(TypeId::NEVER.0.into());
        self.store_context(Context::EVIDENCE, none);
        self.jump(own, &[]);
        landing
    }

    /// A search goes by the steps of very short runs. Other code keeps the fuel that it has taken.
    fn reports_exact_steps(&self) -> bool {
        self.unit.code.probing == Probing::All
    }

    /// After a call that has failed the fuel is negative, and the callee has given back its own.
    fn give_back_fuel(&mut self) {
        let (fuel, zero) = (self.builder.use_var(self.fuel), self.integer(0));
        let (unused, left) =
            (self.builder.ins().smax(fuel, zero), self.load_context(Context::STEPS_LEFT));
        let left = self.builder.ins().iadd(left, unused);
        self.store_context(Context::STEPS_LEFT, left);
        self.builder.def_var(self.fuel, zero);
    }

    fn block(&mut self, id: BlockId) {
        let (routine, own) = (self.routine, self.blocks[id.index()]);
        let block = &routine[id];
        self.known = std::mem::take(&mut self.inherited[id.index()]);
        self.builder.switch_to_block(own);
        if block.is_cold || matches!(block.terminator, Terminator::Fail(..)) {
            self.builder.set_cold_block(own);
        }
        let mut words = self.builder.block_params(own).to_vec().into_iter();
        for &parameter in &block.parameters {
            self.define(
                parameter,
                words.by_ref().take(self.types[routine[parameter].ty].words).collect(),
            );
        }
        for &value in &block.body {
            self.site = routine[value].site;
            for object in routine[value].changed_operands() {
                self.require_own(object);
            }
            let words = self.instruction(value);
            self.define(value, words);
            self.known.pass(&routine[value].op);
        }
        self.terminator(id, &block.terminator);
    }

    fn instruction(&mut self, value: Value) -> Words {
        let instruction = &self.routine[value];
        let (operands, ty) = (&instruction.operands[..], instruction.ty);
        let word = match instruction.op {
            Op::Parameter | Op::Constant(_) => return self.words(value),
            Op::Unary(op) => return self.unary(op, operands[0]),
            Op::Binary(op) if ty == TypeId::INT => {
                self.integer_operation(value, op, operands[0], operands[1])
            }
            Op::Binary(op) => self.plain_operation(op, operands[0], operands[1]),
            Op::SumModulo(ref terms) => self.sum_modulo(terms, operands),
            Op::Compare(condition) => self.compare(condition, operands[0], operands[1]),
            Op::Select => return self.select(operands[0], operands[1], operands[2]),
            Op::Pack => return self.all_words(operands).into(),
            Op::Part(index) => return self.part(operands[0], index as usize),
            Op::Widen => return self.widen(operands[0], ty),
            Op::Is(variant) => self.is_variant(operands[0], variant),
            Op::Globals => self.load_context(Context::GLOBALS),
            Op::New => self.new_object(ty, operands),
            Op::Field(index) => return self.field(operands[0], index as usize),
            Op::Len | Op::EntryCount => self.length(operands[0], instruction.op == Op::Len),
            Op::Item => return self.item(operands[0], operands[1]),
            Op::Pop(end) => return self.pop(operands[0], end),
            Op::DirectLookup => self.direct_lookup(operands[0], operands[1]),
            Op::IsLive => self.is_live(operands[0], operands[1]),
            Op::Entry => return self.entry(operands[0], operands[1]),
            Op::Native(native) => return self.native(native, operands),
            Op::Call(callee) => return self.call(value, callee, operands),
            Op::Start(callee) => self.start(callee, ty, operands),
            Op::Resume => return self.resume(value, operands[0]),
            _ => {
                self.effect(&instruction.op, operands);
                return Words::new();
            }
        };
        smallvec::smallvec![word]
    }

    /// For an operation that has no result.
    fn effect(&mut self, op: &Op, operands: &[Value]) {
        match *op {
            Op::SetField(index) => self.set_field(operands[0], index as usize, operands[1]),
            Op::SetItem => self.set_item(operands[0], operands[1], operands[2]),
            Op::Push => self.push(operands[0], operands[1]),
            Op::SetValue => self.set_value(operands[0], operands[1], operands[2]),
            Op::Require => {
                let condition = self.word(operands[0]);
                self.stop_unless(condition, Stop::Failure);
            }
            _ if self.unit.counts_steps => self.step(),
            _ => {}
        }
    }

    /// Uses up one unit of fuel, and when there is none takes more from the steps that are left.
    fn step(&mut self) {
        let (refuel, fuelled) = (self.cold_block(), self.next_block());
        let fuel = self.builder.use_var(self.fuel);
        self.branch_away(fuel, false, refuel, fuelled);

        self.builder.switch_to_block(refuel);
        let [left, flag] =
            [Context::STEPS_LEFT, Context::CANCELLED].map(|offset| self.load_context(offset));
        let is_cancelled = self.builder.ins().atomic_load(I8, MemFlagsData::trusted(), flag);
        let is_spent = self.compare_with(IntCC::SignedLessThanOrEqual, left, 0);
        let must_stop = self.builder.ins().bor(is_spent, is_cancelled);
        self.stop_if(must_stop, Stop::Steps);
        let (most, shift) = (self.integer(FUEL), self.integer(FUEL_SHARE.ilog2().into()));
        let share = self.builder.ins().ushr(left, shift);
        let share = self.add(share, 1);
        let taken = self.builder.ins().smin(share, most);
        let left = self.builder.ins().isub(left, taken);
        self.store_context(Context::STEPS_LEFT, left);
        self.builder.def_var(self.fuel, taken);
        self.jump(fuelled, &[]);

        self.builder.switch_to_block(fuelled);
        let fuel = self.builder.use_var(self.fuel);
        let less = self.add(fuel, -1);
        self.builder.def_var(self.fuel, less);
    }

    fn terminator(&mut self, own: BlockId, terminator: &Terminator) {
        match *terminator {
            Terminator::Jump(target, ref arguments) => {
                let words = self.all_words(arguments);
                self.jump(self.blocks[target.index()], &words);
            }
            Terminator::Branch(condition, targets) => {
                // A loop's blocks have to stay together, or the register allocator misjudges them.
                let [near_if_true, near_if_false] =
                    targets.map(|it| (self.loops.around(it).count(), !self.routine[it].is_cold));
                let (check, [if_true, if_false]) =
                    (self.as_bounds_check(condition), targets.map(|it| self.blocks[it.index()]));
                let condition = check.map_or_else(|| self.word(condition), |(flag, _)| flag);
                self.propagate_bounds(targets[1]);
                if let Some((_, words)) = check {
                    self.known.note_position(words, words[0]);
                }
                self.propagate_bounds(targets[0]);
                let leaves_on = near_if_true < near_if_false;
                let [far, near] = if leaves_on { [if_true, if_false] } else { [if_false, if_true] };
                // Cranelift would put an edge of its own making between this block and the near
                // one.
                let edge = self.next_block();
                self.branch_away(condition, leaves_on, edge, near);
                self.builder.switch_to_block(edge);
                self.jump(far, &[]);
            }
            Terminator::Attempt([attempted, _]) => self.jump(self.blocks[attempted.index()], &[]),
            Terminator::Unwind => self.jump(self.unwind, &[]),
            Terminator::Switch(subject, ref targets) => self.switch(subject, targets),
            Terminator::Return(result) => {
                let words = self.words(result);
                self.finish_generator();
                if self.id == self.unit.entry && self.reports_exact_steps() {
                    self.give_back_fuel();
                }
                self.return_words(&words);
            }
            Terminator::Yield(item, _) => {
                let words = self.words(item);
                self.suspend(own);
                self.return_words(&words);
            }
            Terminator::Fail(site, evidence) => {
                if evidence != Value::NONE {
                    let (words, ty) =
                        (self.words(evidence), self.integer(self.routine[evidence].ty.0.into()));
                    self.store_words(Region::Context, self.context, Context::EXCHANGE, &words);
                    self.store_context(Context::EVIDENCE, ty);
                }
                self.site = site;
                let failure = self.failure(Stop::Failure);
                self.jump(failure, &[]);
            }
        }
    }

    /// Passes on what is known, if there is no other way to `successor`.
    fn propagate_bounds(&mut self, successor: BlockId) {
        if self.graph.predecessors[successor.index()].len() == 1 {
            self.inherited[successor.index()] = self.known.clone();
        }
    }

    /// If `condition` is `index < len(...)` for an index that is never negative, the flag of the
    /// bounds check that says the same, and the words that it compares.
    fn as_bounds_check(&mut self, condition: Value) -> Option<(clif::Value, [clif::Value; 2])> {
        let instruction = &self.routine[condition];
        let (Op::Compare(Condition::Less), &[index, len]) =
            (&instruction.op, &instruction.operands[..])
        else {
            return None;
        };
        let range = (self.type_of(index) == TypeId::INT).then(|| self.ranges[index.index()])?;
        (self.routine[len].op == Op::Len && range.least >= 0).then(|| {
            let words = [self.word(index), self.word(len)];
            (self.builder.ins().icmp(IntCC::UnsignedLessThan, words[0], words[1]), words)
        })
    }
}
