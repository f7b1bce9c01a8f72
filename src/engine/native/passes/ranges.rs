//! The least and the greatest that each integer can be. Code generation leaves out the tests for
//! overflow, signs and big integers that these decide. It never leaves out one that memory safety
//! needs.

use crate::engine::native::ir::{
    BinaryOp, Code, Constant, Op, Routine, Terminator, Tier, TypeId, UnaryOp, Value,
};
use crate::engine::native::raw::RESERVED;
use crate::engine::native::runtime::natives;

/// A bound that is this far out is none.
const FAR: i128 = 1 << 100;
/// No string, array or table is longer.
const MAX_LEN: i128 = 1 << 48;
/// Counting this far takes years, even in steps of two.
const MAX_COUNT: i128 = 1 << 59;

/// It is empty if `least` is above `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub least: i128,
    pub most: i128,
}

impl Interval {
    const EMPTY: Self = Self { least: FAR, most: -FAR };
    const ALL: Self = Self { least: -FAR, most: FAR };

    pub fn new(least: i128, most: i128) -> Self {
        let bound = |value: i128| value.clamp(-FAR, FAR);
        Self { least: bound(least).min(FAR - 1), most: bound(most).max(1 - FAR) }
    }

    /// The integers that are words of their own in `tier`.
    pub fn small(tier: Tier) -> Self {
        let reserved = if tier == Tier::Wide { RESERVED } else { 0 };
        Self::new((i64::MIN + reserved).into(), (i64::MAX - reserved).into())
    }

    pub fn is_within(self, other: Self) -> bool {
        self.least >= other.least && self.most <= other.most
    }

    pub fn known(self) -> Option<i64> {
        self.least.try_into().ok().filter(|_| self.least == self.most)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.min(other.most) }
    }

    fn hull(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    fn negated(self) -> Self {
        Self::new(-self.most, -self.least)
    }

    /// That of the exact result, where the operation has one.
    pub fn of(op: BinaryOp, a: Self, b: Self) -> Self {
        if a.least > a.most || b.least > b.most {
            return Self::EMPTY;
        }
        let magnitude = |it: Self| it.least.abs().max(it.most.abs());
        // All ones up to the highest bit of either.
        let ones = || (1i128 << (128 - (magnitude(a) | magnitude(b)).leading_zeros())) - 1;
        match op {
            BinaryOp::Add | BinaryOp::Advance => {
                let sum =
                    |a: i128, b: i128, far: i128| if a == far || b == far { far } else { a + b };
                Self::new(sum(a.least, b.least, -FAR), sum(a.most, b.most, FAR))
            }
            BinaryOp::Subtract => Self::of(BinaryOp::Add, a, b.negated()),
            BinaryOp::Multiply => {
                let products =
                    [a.least, a.most].map(|a| [b.least, b.most].map(|b| a.saturating_mul(b)));
                products
                    .as_flattened()
                    .iter()
                    .fold(Self::EMPTY, |all, &it| all.hull(Self::new(it, it)))
            }
            BinaryOp::FloorDivide if b.least >= 0 => {
                let divide =
                    |it: i128| if it.abs() == FAR { it } else { it.div_euclid(b.least.max(1)) };
                Self::new(divide(a.least).min(0), divide(a.most).max(0))
            }
            BinaryOp::FloorDivide => Self::new(-magnitude(a), magnitude(a)),
            BinaryOp::Modulo => {
                let inward = |it: i128| if it.abs() == FAR { it } else { it - it.signum() };
                Self::new(inward(b.least.min(0)), inward(b.most.max(0)))
            }
            BinaryOp::ShiftLeft => {
                Self::of(BinaryOp::Multiply, a, Self::new(1, 1 << b.most.clamp(0, 101)))
            }
            BinaryOp::ShiftRight => {
                Self::of(BinaryOp::FloorDivide, a, Self::new(1 << b.least.clamp(0, 99), FAR))
            }
            BinaryOp::And if a.least >= 0 || b.least >= 0 => Self::new(
                0,
                [a, b].iter().filter(|it| it.least >= 0).map(|it| it.most).min().unwrap_or(FAR),
            ),
            _ if a.least >= 0 && b.least >= 0 => Self::new(0, ones()),
            _ => Self::new(!ones(), ones()),
        }
    }
}

/// For each value. The blocks have to be in an order that has each after its dominators.
pub(crate) fn ranges(code: &Code, routine: &Routine, tier: Tier) -> Vec<Interval> {
    let any = if tier == Tier::Narrow { Interval::small(tier) } else { Interval::ALL };
    let initial = |value: u32| match routine.constant(Value(value)) {
        Some(Constant::Int(known)) => Interval::new(known.into(), known.into()),
        Some(Constant::Big(id)) => {
            let big = &code.big_integers[id as usize];
            let near = i128::try_from(big).unwrap_or(if *big < 0.into() { -FAR } else { FAR });
            Interval::new(near, near)
        }
        _ => Interval::EMPTY,
    };
    let ranges = (0..routine.values.len() as u32).map(initial).collect();
    let mut analysis =
        Analysis { routine, any, ranges, starts: vec![Interval::EMPTY; routine.values.len()] };
    let switches = routine
        .blocks
        .iter()
        .map(|block| &block.terminator)
        .filter(|it| matches!(it, Terminator::Switch(..)));
    let of_switches =
        switches.flat_map(Terminator::successors).flat_map(|&block| &routine[block].parameters);
    for parameter in routine.parameters().iter().chain(of_switches) {
        analysis.ranges[parameter.index()] = any;
    }
    let mut rounds = 0..;
    while analysis.sweep(rounds.next().unwrap_or(usize::MAX)) {}
    analysis.ranges
}

struct Analysis<'a> {
    routine: &'a Routine,
    /// What an integer can be in the tier.
    any: Interval,
    ranges: Vec<Interval>,
    /// Of what each parameter gets other than by counting on.
    starts: Vec<Interval>,
}

impl Analysis<'_> {
    /// Goes over the routine once, and returns whether a loop has to be gone over again.
    fn sweep(&mut self, round: usize) -> bool {
        let (routine, mut has_changed) = (self.routine, false);
        for (index, block) in routine.blocks.iter().enumerate() {
            for &value in block.body.iter().filter(|&&value| routine[value].ty == TypeId::INT) {
                self.ranges[value.index()] = self.evaluate(value).intersection(self.any);
            }
            let Terminator::Jump(target, ref arguments) = block.terminator else { continue };
            for (&parameter, &argument) in routine[target].parameters.iter().zip(arguments) {
                let (old, given) = (self.ranges[parameter.index()], self.ranges[argument.index()]);
                let (start, is_back) =
                    (&mut self.starts[parameter.index()], target.index() <= index);
                let new = match count_step(routine, parameter, argument) {
                    Some(step) => {
                        Interval::of(BinaryOp::Add, *start, Interval::new(0, 0).hull(step))
                    }
                    None => {
                        let wider =
                            if is_back { widened(*start, given, round) } else { start.hull(given) };
                        has_changed |= std::mem::replace(start, wider) != wider && is_back;
                        *start
                    }
                };
                self.ranges[parameter.index()] = old.hull(new).intersection(self.any);
                has_changed |= is_back && self.ranges[parameter.index()] != old;
            }
        }
        has_changed
    }

    fn evaluate(&self, value: Value) -> Interval {
        let instruction = &self.routine[value];
        let operand = |index: usize| self.ranges[instruction.operands[index].index()];
        match instruction.op {
            Op::Binary(op) => Interval::of(op, operand(0), operand(1)),
            Op::SumModulo(_) => Interval::of(
                BinaryOp::Modulo,
                Interval::ALL,
                operand(instruction.operands.len() - 1),
            ),
            Op::Select => operand(1).hull(operand(2)),
            Op::Unary(UnaryOp::ToInt)
                if self.routine[instruction.operands[0]].ty == TypeId::BOOL =>
            {
                Interval::new(0, 1)
            }
            Op::Unary(UnaryOp::ToInt)
                if self.routine[instruction.operands[0]].ty == TypeId::BYTE =>
            {
                Interval::new(0, u8::MAX.into())
            }
            Op::Unary(UnaryOp::ToInt) => Interval::new(0, u32::MAX.into()),
            Op::Unary(UnaryOp::LoneCode) => Interval::new(-1, u32::MAX.into()),
            Op::Native(native) if *native == natives::run_cases => Interval::new(0, MAX_COUNT),
            Op::Len | Op::EntryCount => Interval::new(0, MAX_LEN),
            _ => Interval::ALL,
        }
    }
}

/// How far a loop's `parameter` can ever get from a start, if `next` is only a step or two from it.
fn count_step(routine: &Routine, parameter: Value, next: Value) -> Option<Interval> {
    let (Op::Binary(op), &[from, step]) = (&routine[next].op, &routine[next].operands[..]) else {
        return None;
    };
    let sign = match (op, routine.known_integer(step).filter(|_| from == parameter)?) {
        (BinaryOp::Add | BinaryOp::Advance, step @ -2..=2) => step.signum(),
        (BinaryOp::Subtract, step @ -2..=2) => -step.signum(),
        _ => return None,
    };
    Some(Interval::new(i128::from(sign) * MAX_COUNT, i128::from(sign) * MAX_COUNT))
}

/// A bound that a loop moves goes out in a few steps, so that the analysis ends.
fn widened(old: Interval, new: Interval, round: usize) -> Interval {
    let outward = |bound: i128| match round {
        0..3 => bound,
        3..8 if bound <= 0 => 0,
        3..8 if bound <= MAX_LEN => MAX_LEN,
        _ => FAR,
    };
    Interval {
        least: if new.least < old.least { -outward(-new.least) } else { old.least },
        most: if new.most > old.most { outward(new.most) } else { old.most },
    }
}
