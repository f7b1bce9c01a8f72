//! The operations. [`verify`](super::verify) has the types that each takes and gives.

use super::{Native, RoutineId, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    /// The one value of a type that takes no words.
    Unit,
    Bool(bool),
    /// One that is small in either tier.
    Int(i64),
    /// An index into [`Code::big_integers`](super::Code::big_integers).
    Big(u32),
    /// Its bits.
    Float(u64),
    Char(u32),
    /// An index into [`Code::texts`](super::Code::texts).
    Text(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOp {
    Not,
    /// A `bool` as 0 or 1, a byte, or the code of a character.
    ToInt,
    /// The lowest eight bits of an integer's word.
    ToByte,
    /// It fails for an integer beyond all floats.
    ToFloat,
    /// A character as a string.
    ToStr,
    /// The character of a code. It fails if there is none.
    ToChar,
    /// The code of a string's character, or -1 if it has none or several.
    LoneCode,
    /// `int` of a word that was parsed when its text was split. See `passes/numerals.rs`.
    Numeral,
    Negate,
    Absolute,
    SquareRoot,
}

/// On integers they are Python's, and fail where Python's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Add,
    /// An addition whose result is never further out than some other integer of the program, such
    /// as the end of a range, or else is not used. The narrow tier need not check it, unless that
    /// end is a constant beyond the words.
    Advance,
    Subtract,
    Multiply,
    FloorDivide,
    Modulo,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    /// Of floats, as the hardware does it.
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    /// Of objects: whether they are the same one.
    Equal,
    Less,
    AtMost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    First,
    Last,
}

/// A product in an [`Op::SumModulo`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub is_subtracted: bool,
    /// How many of the operands it takes.
    pub factors: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Of a block.
    Parameter,
    Constant(Constant),
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// A sum of products, modulo the last operand. No step on the way can overflow.
    SumModulo(Box<[Term]>),
    Compare(Condition),
    /// A `bool`, the result if it is true, and the result if not.
    Select,

    /// A struct of its operands.
    Pack,
    Part(u32),
    /// A value as a union that has all its variants.
    Widen,
    /// Whether a union is that variant.
    Is(TypeId),

    /// The record of the top level's variables.
    Globals,
    /// An object. The operands are the items of an array.
    New,
    /// It fails for a field that has not been set, unless zeros are a value of its type.
    Field(u32),
    SetField(u32),
    /// Of a string, an array or a table.
    Len,
    /// Of a string or an array. A negative index counts from the end.
    Item,
    SetItem,
    Push,
    Pop(End),
    /// How many entries a table has, with the empty ones.
    EntryCount,
    /// The position of an integer among a table's keys, or -1 if it is not there, where one slot of
    /// the index shows that. Else it is -2.
    DirectLookup,
    /// Whether a table has a key at that position.
    IsLive,
    /// The key and the value at that position. It fails if there are none.
    Entry,
    /// Replaces the value at that position.
    SetValue,

    /// Fails unless its operand is true.
    Require,
    /// Counts towards the limit on steps.
    Step,
    Native(&'static Native),
    Call(RoutineId),
    /// The frame of a generator that has not run yet.
    Start(RoutineId),
    /// Runs a generator up to its next [`Yield`](super::Terminator::Yield).
    Resume,
}

impl Op {
    /// Whether it can raise an exception of Python's.
    pub fn may_raise(&self) -> bool {
        !self.is_pure() && !matches!(self, Self::Step | Self::SetField(_) | Self::Push)
    }

    /// Whether it does nothing but give its result, so that it can go if that is not needed. That
    /// it might overflow the narrow tier, or take memory, does not count.
    pub fn is_pure(&self) -> bool {
        use BinaryOp::{FloorDivide, Modulo, ShiftLeft, ShiftRight};
        match self {
            Self::Unary(op) => !matches!(op, UnaryOp::ToFloat | UnaryOp::ToChar | UnaryOp::Numeral),
            Self::Binary(op) => !matches!(op, FloorDivide | Modulo | ShiftLeft | ShiftRight),
            Self::Parameter | Self::Constant(_) | Self::Compare(_) | Self::Select => true,
            Self::Pack | Self::Part(_) | Self::Widen | Self::Is(_) => true,
            Self::Globals | Self::New | Self::Field(_) | Self::Len => true,
            Self::EntryCount | Self::DirectLookup | Self::IsLive | Self::Start(_) => true,
            _ => false,
        }
    }
}
