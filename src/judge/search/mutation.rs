//! The mistakes that solutions make, as other results for probes.

use crate::engine::native::{Probe, ProbeKind, Reading};
use crate::lang::ast::{Operator, Relation};

/// A number beyond the first is taken for an infinity, which a solution may write as the second.
const INFINITE: i128 = 10i128.pow(17);
const SMALL_INFINITY: i128 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mutation {
    /// A test that always has this truth.
    Fixed(bool),
    /// A comparison whose left side is off by so much, as with `<` for `<=`.
    Tilted(i8),
    /// An equality that also holds on one side.
    Loosened(Relation),
    SmallInfinity,
    /// A result that is off by so much.
    Offset(i8),
    /// This operand, in place of the result.
    Operand(usize),
    /// Arithmetic in so many bits.
    Wrapped(u32),
    /// Arithmetic in a `double`.
    Rounded,
    /// Division as in C.
    Truncated,
    RoundedUp,
    /// A `min` or `max` without the term at this position, or without its last.
    WithoutTerm(Option<u8>),
}

/// One mistake at one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mutant {
    pub probe: usize,
    kind: ProbeKind,
    mutation: Mutation,
}

fn mutations(kind: ProbeKind) -> &'static [Mutation] {
    use Mutation::*;
    match kind {
        ProbeKind::Test => &[Fixed(false), Fixed(true)],
        ProbeKind::Step => &[],
        ProbeKind::Comparison(Relation::Equal | Relation::Unequal) => {
            &[Tilted(1), Tilted(-1), Loosened(Relation::Less), Loosened(Relation::Greater)]
        }
        ProbeKind::Comparison(_) => &[Tilted(1), Tilted(-1), SmallInfinity],
        ProbeKind::Arithmetic(Operator::Add) => {
            &[Operand(0), Operand(1), Offset(1), Offset(-1), Wrapped(32), Wrapped(64)]
        }
        ProbeKind::Arithmetic(Operator::Subtract) => {
            &[Operand(0), Offset(1), Offset(-1), Wrapped(32)]
        }
        ProbeKind::Arithmetic(Operator::Multiply | Operator::Power | Operator::ShiftLeft) => {
            &[Operand(0), Operand(1), Wrapped(32), Wrapped(64), Rounded]
        }
        ProbeKind::Arithmetic(Operator::Divide) => &[Truncated, RoundedUp, Rounded],
        ProbeKind::Arithmetic(Operator::Modulo) => &[Operand(0), Truncated],
        ProbeKind::Arithmetic(_) | ProbeKind::Magnitude => &[Operand(0)],
        ProbeKind::Bound => &[Offset(1), Offset(-1)],
        ProbeKind::Term => &[
            WithoutTerm(Some(0)),
            WithoutTerm(Some(1)),
            WithoutTerm(Some(2)),
            WithoutTerm(Some(3)),
            WithoutTerm(None),
        ],
    }
}

fn holds(relation: Relation, [a, b]: [i128; 2]) -> bool {
    match relation {
        Relation::Less => a < b,
        Relation::AtMost => a <= b,
        Relation::Greater => a > b,
        Relation::AtLeast => a >= b,
        Relation::Equal => a == b,
        _ => a != b,
    }
}

impl Mutant {
    /// Those of each probe in turn.
    pub fn all(probes: &[Probe]) -> Vec<Self> {
        let of_probe = |(probe, &Probe { kind, .. }): (usize, &Probe)| {
            mutations(kind).iter().map(move |&mutation| Self { probe, kind, mutation })
        };
        probes.iter().enumerate().flat_map(of_probe).collect()
    }

    /// What it has in place of the `reading`'s result, if that differs.
    pub fn result(&self, Reading { operands: operands @ [a, b], result }: Reading) -> Option<i128> {
        if [a, b, result].iter().any(|it| [i128::MIN, i128::MAX].contains(it))
            && self.mutation != Mutation::SmallInfinity
        {
            return None;
        }
        let is_division = self.kind == ProbeKind::Arithmetic(Operator::Divide);
        let other = match (self.mutation, self.kind) {
            (Mutation::Fixed(truth), _) => truth.into(),
            (Mutation::Tilted(by), ProbeKind::Comparison(relation)) => {
                holds(relation, [a + i128::from(by), b]).into()
            }
            (Mutation::Loosened(side), ProbeKind::Comparison(relation))
                if holds(side, operands) =>
            {
                holds(relation, [b, b]).into()
            }
            (Mutation::SmallInfinity, ProbeKind::Comparison(relation)) => holds(
                relation,
                operands.map(|it| {
                    if it.saturating_abs() >= INFINITE { it.signum() * SMALL_INFINITY } else { it }
                }),
            )
            .into(),
            (Mutation::Offset(by), _) => result + i128::from(by),
            (Mutation::Operand(index), _) => operands[index],
            (Mutation::Wrapped(bits), _) => result << (i128::BITS - bits) >> (i128::BITS - bits),
            (Mutation::Rounded, _) if is_division => (a as f64 / b as f64).floor() as i128,
            (Mutation::Rounded, _) => result as f64 as i128,
            (Mutation::Truncated, _) if is_division => a.checked_div(b)?,
            (Mutation::Truncated, _) => a.checked_rem(b)?,
            (Mutation::RoundedUp, _) => result + i128::from(a.checked_rem(b)? != 0),
            (Mutation::WithoutTerm(position), _) if a == position.map_or(b - 1, i128::from) => 0,
            _ => result,
        };
        (other != result).then_some(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Span;

    fn results(kind: ProbeKind, operands: [i128; 2], result: i128) -> Vec<i128> {
        let mutants = Mutant::all(&[Probe { span: Span::default(), kind }]);
        mutants.iter().filter_map(|it| it.result(Reading { operands, result })).collect()
    }

    #[test]
    fn a_mutant_differs_only_where_its_mistake_shows() {
        let less = ProbeKind::Comparison(Relation::Less);
        assert_eq!(results(less, [3, 9], 1), []);
        assert_eq!(results(less, [9, 9], 0), [1]);
        assert_eq!(results(less, [1 << 40, i128::MAX], 1), [0]);
        let of = ProbeKind::Arithmetic;
        assert_eq!(results(of(Operator::Multiply), [1, 1], 1), []);
        assert_eq!(
            results(of(Operator::Multiply), [1 << 16, 1 << 15], 1 << 31),
            [1 << 16, 1 << 15, -1 << 31]
        );
        assert_eq!(results(of(Operator::Divide), [8, 2], 4), []);
        assert_eq!(results(of(Operator::Modulo), [-7, 2], 1), [-7, -1]);
        assert_eq!(results(ProbeKind::Term, [1, 2], 1), [0, 0]);
        assert_eq!(results(ProbeKind::Term, [1, 2], 0), []);
    }
}
