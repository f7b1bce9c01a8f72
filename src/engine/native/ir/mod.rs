//! The typed code that lowering makes, passes improve and code generation takes.
//!
//! It is in SSA form, with parameters on blocks. No operation has a precondition beyond the types
//! of its operands: one that indexes checks its index, and one that divides checks its divisor. So
//! code that [`verify`] accepts is memory-safe, whatever lowering got wrong.

mod case_loop;
mod effects;
mod graph;
mod loops;
mod native;
mod op;
mod print;
mod probe;
mod site;
#[cfg(test)]
mod tests;
mod types;
mod verify;

use dashu_int::IBig;
use smallvec::SmallVec;

pub(crate) use case_loop::{CaseLoop, LineCount, LineRun, Obstacle};
pub(super) use effects::TypeSet;
pub(super) use graph::FlowGraph;
pub(super) use loops::{Loop, LoopId, Loops};
pub(super) use native::{Native, ParameterKind};
pub(super) use op::{BinaryOp, Condition, Constant, End, Op, Term, UnaryOp};
pub(crate) use probe::{Probe, ProbeKind, Probing, Reading};
pub(super) use site::{Cause, ErrorClass, Query, Site, SiteId, Witness, Witnesses};
pub(super) use types::{Layout, ObjectKind, ObjectType, Storage, StructKind, Type, TypeId, Types};
pub(super) use verify::{MAX_VALUE_WORDS, Verified, verify};

/// An index into [`Routine::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Value(pub u32);

/// An index into [`Routine::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlockId(pub u32);

/// An index into [`Code::routines`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RoutineId(pub u32);

/// How code holds its integers. The same routines are compiled for either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tier {
    /// Every integer has 64 bits, and a run that needs more gives up.
    Narrow,
    /// The words at both ends of the 64-bit range stand for big integers.
    Wide,
}

/// What defines a [`Value`].
#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub operands: SmallVec<[Value; 3]>,
    pub ty: TypeId,
    /// Where it is said to have failed, if it can.
    pub site: SiteId,
}

#[derive(Clone, Debug)]
pub(crate) enum Terminator {
    /// With a value for each of the block's parameters. No other edge passes any of its own choice.
    Jump(BlockId, Vec<Value>),
    /// A `bool`, where to go if it is true, and where if not.
    Branch(Value, [BlockId; 2]),
    /// A union, and a block for each of its variants, which takes the value as that variant.
    Switch(Value, Vec<BlockId>),
    Return(Value),
    /// Returns from a generator, which goes on at the block when it is resumed.
    Yield(Value, BlockId),
    /// With the value that the site's message shows.
    Fail(SiteId, Value),
    /// Goes to the first block, which nothing else leads to. Whatever fails there goes on at the
    /// second.
    Attempt([BlockId; 2]),
    /// Returns the last failure to the caller.
    Unwind,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub parameters: Vec<Value>,
    pub body: Vec<Value>,
    pub terminator: Terminator,
    pub is_cold: bool,
}

/// A function of the generated code. It starts at its first block, which takes its arguments.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routine {
    pub name: String,
    /// Constants are in no block, and may be used anywhere.
    pub values: Vec<Instruction>,
    pub blocks: Vec<Block>,
    /// A generator's is a union with `None`, which is what it gives once it has ended.
    pub result: TypeId,
    pub is_generator: bool,
    /// Whether its sites have no place of their own, so that a failure is shown at the call.
    pub is_placeless: bool,
}

/// A whole file, lowered.
#[derive(Clone, Default)]
pub(crate) struct Code {
    pub types: Types,
    pub routines: Vec<Routine>,
    /// The top level comes first. Each later entry takes the fields of a case or, in a script, runs
    /// one turn of a loop over cases.
    pub entries: Vec<RoutineId>,
    /// The record of the top level's variables.
    pub globals: TypeId,
    pub sites: Vec<Site>,
    pub texts: Vec<String>,
    pub big_integers: Vec<IBig>,
    /// Long lists of constant integers.
    pub tables: Vec<Vec<i64>>,
    /// Whether it goes on after any failure.
    pub has_handlers: bool,
    /// Whether it asks for the time, so that a rerun might go otherwise.
    pub reads_clock: bool,
    pub probing: Probing,
    pub probes: Vec<Probe>,
    /// Of a script. The entry point after the first is the turn of the first of these, and so on.
    pub case_loops: Vec<CaseLoop>,
    /// Why a loop that reads the input is not among those.
    pub obstacle: Option<Obstacle>,
}

macro_rules! index_by {
    ($($owner:ident.$list:ident[$id:ident]: $item:ty;)*) => {$(
        impl std::ops::Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    )*};
}

index_by! {
    Routine.values[Value]: Instruction;
    Routine.blocks[BlockId]: Block;
    Code.routines[RoutineId]: Routine;
}

impl Value {
    /// Every routine starts with this constant.
    pub const NONE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Instruction {
    /// Its operands, if it calls `native`.
    pub fn arguments_of(&self, native: &Native) -> Option<&[Value]> {
        matches!(self.op, Op::Native(own) if own == native).then_some(&self.operands)
    }
}

impl Code {
    /// Those in the bodies of all blocks, each with its routine.
    pub fn instructions(&self) -> impl Iterator<Item = (&Routine, &Instruction)> {
        self.routines.iter().flat_map(|routine| routine.instructions().map(move |it| (routine, it)))
    }
}

impl Terminator {
    pub const UNREACHABLE: Self = Self::Fail(SiteId::UNREACHABLE, Value::NONE);

    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Jump(_, arguments) => arguments,
            Self::Branch(only, _)
            | Self::Switch(only, _)
            | Self::Return(only)
            | Self::Yield(only, _)
            | Self::Fail(_, only) => std::slice::from_ref(only),
            Self::Attempt(_) | Self::Unwind => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Jump(_, arguments) => arguments,
            Self::Branch(only, _)
            | Self::Switch(only, _)
            | Self::Return(only)
            | Self::Yield(only, _)
            | Self::Fail(_, only) => std::slice::from_mut(only),
            Self::Attempt(_) | Self::Unwind => &mut [],
        }
    }

    pub fn successors(&self) -> &[BlockId] {
        match self {
            Self::Jump(only, _) | Self::Yield(_, only) => std::slice::from_ref(only),
            Self::Branch(_, both) | Self::Attempt(both) => both,
            Self::Switch(_, all) => all,
            Self::Return(_) | Self::Fail(..) | Self::Unwind => &[],
        }
    }

    pub fn successors_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::Jump(only, _) | Self::Yield(_, only) => std::slice::from_mut(only),
            Self::Branch(_, both) | Self::Attempt(both) => both,
            Self::Switch(_, all) => all,
            Self::Return(_) | Self::Fail(..) | Self::Unwind => &mut [],
        }
    }
}

impl Routine {
    /// One with the constant `None`, and an empty first block.
    pub fn new(name: &str) -> Self {
        let mut routine = Self { name: name.into(), ..Self::default() };
        routine.add_constant(Constant::Unit, TypeId::NONE);
        routine.add_block();
        routine
    }

    /// A value that is in no block yet.
    pub fn add(&mut self, op: Op, operands: &[Value], ty: TypeId, site: SiteId) -> Value {
        self.values.push(Instruction { op, operands: operands.into(), ty, site });
        Value(self.values.len() as u32 - 1)
    }

    pub fn add_constant(&mut self, constant: Constant, ty: TypeId) -> Value {
        self.add(Op::Constant(constant), &[], ty, SiteId::UNREACHABLE)
    }

    pub fn add_integer(&mut self, value: i64) -> Value {
        self.add_constant(Constant::Int(value), TypeId::INT)
    }

    pub fn add_parameter(&mut self, block: BlockId, ty: TypeId) -> Value {
        let parameter = self.add(Op::Parameter, &[], ty, SiteId::UNREACHABLE);
        self[block].parameters.push(parameter);
        parameter
    }

    /// A block that fails, until it is given an end.
    pub fn add_block(&mut self) -> BlockId {
        let (parameters, body, terminator) = (Vec::new(), Vec::new(), Terminator::UNREACHABLE);
        self.blocks.push(Block { parameters, body, terminator, is_cold: false });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Gives `value` another definition of the same type.
    pub fn replace(&mut self, value: Value, op: Op, operands: &[Value]) {
        (self[value].op, self[value].operands) = (op, operands.into());
    }

    /// Those in the bodies of its blocks.
    pub fn placed_values(&self) -> Vec<Value> {
        self.blocks.iter().flat_map(|block| &block.body).copied().collect()
    }

    pub fn block_ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn parameters(&self) -> &[Value] {
        &self[BlockId::ENTRY].parameters
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        if let Op::Constant(constant) = self[value].op { Some(constant) } else { None }
    }

    pub fn known_integer(&self, value: Value) -> Option<i64> {
        if let Op::Constant(Constant::Int(known)) = self[value].op { Some(known) } else { None }
    }

    /// For each block, where its failures go if they stay in the routine.
    pub fn handlers(&self) -> Vec<Option<BlockId>> {
        let mut handlers = vec![None; self.blocks.len()];
        for block in &self.blocks {
            if let Terminator::Attempt([attempted, handler]) = block.terminator {
                handlers[attempted.index()] = Some(handler);
            }
        }
        handlers
    }

    /// Those in the bodies of its blocks.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.body).map(|&value| &self[value])
    }

    /// How often each value is an operand.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.values.len()];
        let of_terminators = self.blocks.iter().flat_map(|block| block.terminator.operands());
        for used in self.instructions().flat_map(|each| &each.operands).chain(of_terminators) {
            counts[used.index()] += 1;
        }
        counts
    }
}
