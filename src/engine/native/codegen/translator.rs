//! The state of translating one routine, and the small pieces of code that every operation needs.

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{self as clif, AliasRegionData, BlockArg, InstBuilder, MemFlagsData};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::bounds::KnownBounds;
use super::{Unit, word_types};
use crate::engine::native::ir::{
    FlowGraph, Loops, Routine, RoutineId, SiteId, TypeId, Types, Value,
};
use crate::engine::native::passes::Interval;
use crate::engine::native::raw::{Context, Stop};

pub(super) type Words = SmallVec<[clif::Value; 2]>;

/// Memory of one kind is never reached as another, which lets a header be read once for many items.
#[derive(Clone, Copy)]
pub(super) enum Region {
    Context,
    Header,
    Item,
    Field,
    Index,
    Text,
}

/// Where the words of a value are.
#[derive(Clone)]
pub(super) enum ValueLocation {
    Direct(Words),
    /// For one that a generator gets back from its frame.
    Variables(Vec<Variable>),
}

/// The values that each call has to keep alive, and the stack slot in which they are listed.
#[derive(Default)]
pub(super) struct Roots {
    pub lists: HashMap<Value, Vec<Value>>,
    pub slot: Option<clif::StackSlot>,
}

pub(super) struct Translator<'a> {
    pub unit: &'a Unit<'a>,
    pub types: &'a Types,
    pub id: RoutineId,
    pub routine: &'a Routine,
    pub module: &'a mut JITModule,
    pub builder: FunctionBuilder<'a>,
    pub ranges: Vec<Interval>,
    /// For each value, whether nothing is done with it but indexing.
    pub is_only_index: Vec<bool>,
    /// Whether it compares with a constant beyond every word, at which no counter would stop.
    pub has_big_bound: bool,
    pub graph: FlowGraph,
    pub loops: Loops,
    pub known: KnownBounds,
    /// For each block that is still to come, what is known at its start.
    pub inherited: Vec<KnownBounds>,
    pub locations: Vec<ValueLocation>,
    pub blocks: Vec<clif::Block>,
    pub context: clif::Value,
    pub depth: clif::Value,
    pub fuel: Variable,
    /// Of a generator.
    pub frame: Option<clif::Value>,
    /// Of the instruction that is being translated.
    pub site: SiteId,
    /// It returns a failure whose reason is in the context.
    pub unwind: clif::Block,
    /// Where the failures of the current block go: there, or to its handler.
    pub on_failure: clif::Block,
    /// Cold blocks that are still empty, by the failure that each is to note and where that goes.
    pub failures: BTreeMap<(i64, clif::Block), clif::Block>,
    pub roots: Roots,
    pub native_signature: clif::SigRef,
}

impl Translator<'_> {
    pub fn return_words(&mut self, words: &[clif::Value]) {
        let results = if self.id == self.unit.entry {
            self.store_words(Region::Context, self.context, Context::EXCHANGE, words);
            vec![self.builder.ins().iconst(I8, 1)]
        } else {
            [&[self.builder.use_var(self.fuel)], words].concat()
        };
        self.builder.ins().return_(&results);
    }

    pub fn cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// A block that is cold if the current one is.
    pub fn next_block(&mut self) -> clif::Block {
        let is_cold =
            self.builder.current_block().is_some_and(|it| self.builder.func.layout.is_cold(it));
        if is_cold { self.cold_block() } else { self.builder.create_block() }
    }

    pub fn jump(&mut self, target: clif::Block, words: &[clif::Value]) {
        let arguments: SmallVec<[BlockArg; 8]> = words.iter().map(|&word| word.into()).collect();
        self.builder.ins().jump(target, &arguments);
    }

    /// The block that gives up for that reason, at the current site. A run that overflows or shares
    /// is made again, so its place does not matter.
    pub fn failure(&mut self, stop: Stop) -> clif::Block {
        let site = if matches!(stop, Stop::Overflow | Stop::Sharing) {
            SiteId::UNREACHABLE
        } else {
            self.site
        };
        let target = if stop == Stop::Failure { self.on_failure } else { self.unwind };
        *self.failures.entry((stop.encode(site), target)).or_insert_with(|| {
            let block = self.builder.create_block();
            self.builder.set_cold_block(block);
            block
        })
    }

    /// Goes to `far` if the truth of `condition` is `leaves_on`, and else to `near`. Cranelift lays
    /// out the second block of a branch first.
    pub fn branch_away(
        &mut self,
        condition: clif::Value,
        leaves_on: bool,
        far: clif::Block,
        near: clif::Block,
    ) {
        let zero = self.builder.func.dfg.value_type(condition);
        let zero = self.builder.ins().iconst(zero, 0);
        let leaves = if leaves_on {
            condition
        } else {
            self.builder.ins().icmp(IntCC::Equal, condition, zero)
        };
        self.builder.ins().brif(leaves, far, &[], near, &[]);
    }

    /// Goes to `other` if the truth of `condition` is `leaves_on`, and else goes on.
    pub fn leave_if(&mut self, condition: clif::Value, leaves_on: bool, other: clif::Block) {
        let next = self.next_block();
        self.branch_away(condition, leaves_on, other, next);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
    }

    pub fn stop_if(&mut self, condition: clif::Value, stop: Stop) {
        let failure = self.failure(stop);
        self.leave_if(condition, true, failure);
    }

    pub fn stop_unless(&mut self, condition: clif::Value, stop: Stop) {
        let failure = self.failure(stop);
        self.leave_if(condition, false, failure);
    }

    /// Joins the `usual` words with those that `rare` makes in the cold block `detour`.
    pub fn rejoin(
        &mut self,
        usual: &[clif::Value],
        detour: clif::Block,
        rare: impl FnOnce(&mut Self) -> Words,
    ) -> Words {
        let done = self.next_block();
        for &word in usual {
            let ty = self.builder.func.dfg.value_type(word);
            self.builder.append_block_param(done, ty);
        }
        self.jump(done, usual);
        self.builder.switch_to_block(detour);
        self.builder.seal_block(detour);
        let words = rare(self);
        self.jump(done, &words);
        self.builder.seal_block(done);
        self.builder.switch_to_block(done);
        self.builder.block_params(done)[..usual.len()].into()
    }

    pub fn integer(&mut self, value: i64) -> clif::Value {
        self.builder.ins().iconst(I64, value)
    }

    /// It wraps.
    pub fn add(&mut self, word: clif::Value, amount: i64) -> clif::Value {
        let amount = self.integer(amount);
        self.builder.ins().iadd(word, amount)
    }

    pub fn compare_with(&mut self, code: IntCC, word: clif::Value, constant: i64) -> clif::Value {
        let constant = self.integer(constant);
        self.builder.ins().icmp(code, word, constant)
    }

    pub fn zeros(&mut self, ty: TypeId) -> Words {
        let zero = |word| {
            if word == F64 {
                self.builder.ins().f64const(0.0)
            } else {
                self.builder.ins().iconst(I64, 0)
            }
        };
        word_types(self.types, ty).into_iter().map(zero).collect()
    }

    pub fn flags(&mut self, region: Region) -> MemFlagsData {
        let data = AliasRegionData { user_id: region as u32, description: "".into() };
        MemFlagsData::trusted()
            .with_alias_region(Some(self.builder.func.dfg.alias_regions.insert(data)))
    }

    pub fn load(&mut self, region: Region, address: clif::Value, offset: usize) -> clif::Value {
        let flags = self.flags(region);
        self.builder.ins().load(I64, flags, address, offset as i32)
    }

    /// The words of values of these `types`, which lie one after another.
    pub fn load_values(
        &mut self,
        region: Region,
        address: clif::Value,
        offset: usize,
        types: &[TypeId],
    ) -> Words {
        let (flags, all) = (self.flags(region), self.types);
        let words =
            types.iter().flat_map(|&ty| word_types(all, ty)).zip((offset as i32..).step_by(8));
        words.map(|(ty, offset)| self.builder.ins().load(ty, flags, address, offset)).collect()
    }

    pub fn store_words(
        &mut self,
        region: Region,
        address: clif::Value,
        offset: usize,
        words: &[clif::Value],
    ) {
        let flags = self.flags(region);
        for (&word, offset) in words.iter().zip((offset as i32..).step_by(8)) {
            self.builder.ins().store(flags, word, address, offset);
        }
    }

    pub fn load_context(&mut self, offset: usize) -> clif::Value {
        self.load(Region::Context, self.context, offset)
    }

    pub fn store_context(&mut self, offset: usize, word: clif::Value) {
        self.store_words(Region::Context, self.context, offset, &[word]);
    }
}
