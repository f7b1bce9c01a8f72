//! What lowering makes and code generation takes: blocks of operations on mutable registers.
//!
//! A register holds one word. The same code is compiled with words of 64 bits and, for the cases
//! that overflow those, of 128, so sizes and offsets are counted in words.

use super::explain::Site;
use super::runtime::{CompiledRegex, Native};
use super::shape::Shape;
use crate::lang::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BlockId(pub u32);

/// An index into [`Code::sites`].
pub(super) type SiteId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Immediate {
    Integer(i128),
    /// Its bits.
    Float(u64),
    /// The address of one of [`Code::literals`].
    Literal(u32),
    /// The address of one of [`Code::shapes`].
    Shape(u32),
    /// A word that the top level left, which is known by the time that a case's code is compiled.
    Global(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RegisterKind {
    Word,
    /// Only a hint: any register can hold the bits of a float.
    Float,
    Constant(Immediate),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum UnaryOp {
    ToFloat,
    FloatNegate,
    FloatAbs,
    SquareRoot,
}

/// These cannot fail. Integers wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BinaryOp {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    /// By a count that is not negative.
    ShiftRight,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
}

/// These can overflow. A divisor is not 0, and a count not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CheckedOp {
    Add,
    Subtract,
    Multiply,
    FloorDivide,
    Modulo,
    ShiftLeft,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Less,
    AtMost,
    Equal,
    Unequal,
    /// Without signs.
    Below,
    FloatLess,
    FloatAtMost,
    FloatEqual,
}

/// A part of the header of a list or a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HeaderField {
    Data,
    Len,
    Capacity,
    /// Spare items before the first.
    Front,
    IsFrozen,
    /// Of a table: its keys, where `Len` also counts those that were removed.
    Count,
    /// Of a table: it grows whenever a key comes or goes.
    Version,
}

/// These have no effect, so one whose result is not needed is dropped.
#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Copy(Register),
    Unary(UnaryOp, Register),
    Binary(BinaryOp, [Register; 2]),
    /// Gives 0 or 1.
    Compare(Condition, [Register; 2]),
    Select([Register; 3]),
    /// An address, and an index of items of so many words.
    ItemAddress([Register; 2], u32),
    /// The word at so many words after an address.
    Load(Register, u32),
    LoadField(Register, HeaderField),
    LoadByte(Register),
}

pub(super) enum Instruction {
    Set(Register, Op),
    Checked {
        result: Register,
        op: CheckedOp,
        operands: [Register; 2],
        site: SiteId,
    },
    Store {
        address: Register,
        offset: u32,
        value: Register,
    },
    StoreField {
        header: Register,
        field: HeaderField,
        value: Register,
    },
    /// Fails unless the register is other than 0.
    Require(Register, SiteId),
    /// Counts towards the limit on steps.
    Step(SiteId),
    Call {
        callee: Callee,
        arguments: Vec<Register>,
        results: Vec<Register>,
        site: SiteId,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Native(&'static Native),
    /// An index into [`Code::routines`].
    Routine(usize),
}

pub(super) enum Terminator {
    Jump(BlockId),
    /// A condition, where to go if it holds, and where if not.
    Branch(Register, [BlockId; 2]),
    Return(Vec<Register>),
    /// With the words that the site's message shows.
    Fail(SiteId, Vec<Register>),
}

pub(super) struct BasicBlock {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    pub is_cold: bool,
}

/// A function of the generated code. It starts at its first block.
#[derive(Default)]
pub(super) struct Routine {
    pub registers: Vec<RegisterKind>,
    pub blocks: Vec<BasicBlock>,
    pub parameters: Vec<Register>,
    pub results: usize,
}

/// A routine that is called from Rust, with its words in the exchange area.
pub(super) struct EntryPoint {
    pub routine: usize,
    /// Only those that it uses.
    pub fields: Vec<PassedField>,
    pub result: u32,
}

#[derive(Clone, Copy)]
pub(super) struct PassedField {
    pub field: usize,
    pub shape: u32,
    /// Of its first word in the exchange area.
    pub offset: usize,
    /// Whether it is a list that the entry point may change or keep.
    pub may_change: bool,
}

/// A whole problem file, lowered.
#[derive(Default)]
pub(super) struct Code {
    pub routines: Vec<Routine>,
    pub sites: Vec<Site>,
    pub shapes: Vec<Shape>,
    /// Each with a NUL before and after it, as every string has some byte there.
    pub literals: Vec<Box<[u8]>>,
    /// Long lists of constant integers.
    pub tables: Vec<Vec<i128>>,
    pub patterns: Vec<CompiledRegex>,
    pub is_recursive: bool,
    /// The places of the tests that are traced.
    pub branches: Vec<Span>,
}

impl Op {
    fn operands(&self) -> &[Register] {
        match self {
            Self::Copy(only)
            | Self::Unary(_, only)
            | Self::Load(only, _)
            | Self::LoadField(only, _)
            | Self::LoadByte(only) => std::slice::from_ref(only),
            Self::Binary(_, both) | Self::Compare(_, both) | Self::ItemAddress(both, _) => both,
            Self::Select(all) => all,
        }
    }
}

impl Routine {
    /// Drops the operations whose results nothing needs, and returns which registers are needed.
    pub fn remove_dead_code(&mut self) -> Vec<bool> {
        let (mut pending, mut sources) = (Vec::new(), vec![Vec::new(); self.registers.len()]);
        for block in &self.blocks {
            for instruction in &block.instructions {
                match instruction {
                    Instruction::Set(result, op) => {
                        sources[result.0 as usize].extend_from_slice(op.operands())
                    }
                    Instruction::Checked { operands, .. } => pending.extend(operands),
                    &Instruction::Store { address, value, .. } => pending.extend([address, value]),
                    &Instruction::StoreField { header, value, .. } => {
                        pending.extend([header, value])
                    }
                    &Instruction::Require(condition, _) => pending.push(condition),
                    Instruction::Call { arguments, .. } => pending.extend(arguments),
                    Instruction::Step(_) => {}
                }
            }
            match &block.terminator {
                &Terminator::Branch(condition, _) => pending.push(condition),
                Terminator::Return(words) | Terminator::Fail(_, words) => pending.extend(words),
                Terminator::Jump(_) => {}
            }
        }
        let mut is_needed = vec![false; self.registers.len()];
        while let Some(Register(index)) = pending.pop() {
            is_needed[index as usize] = true;
            pending.append(&mut sources[index as usize]);
        }
        for block in &mut self.blocks {
            block.instructions.retain(|each| match each {
                Instruction::Set(result, _) => is_needed[result.0 as usize],
                _ => true,
            });
        }
        is_needed
    }

    pub fn callees(&self) -> impl Iterator<Item = usize> {
        let instructions = self.blocks.iter().flat_map(|block| &block.instructions);
        instructions.filter_map(|instruction| match *instruction {
            Instruction::Call { callee: Callee::Routine(index), .. } => Some(index),
            _ => None,
        })
    }
}
