//! Places in the user's code that tell their host what they have worked out, and let it change
//! that.

use crate::lang::Span;
use crate::lang::ast::{Operator, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Probe {
    pub span: Span,
    pub kind: ProbeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbeKind {
    /// The truth that decides a branch.
    Test,
    /// An integer that moves in steps, such as a quotient.
    Step,
    Comparison(Relation),
    /// Of two integers.
    Arithmetic(Operator),
    /// `abs` of its first operand.
    Magnitude,
    /// The start or the stop of a `range`.
    Bound,
    /// Whether the term that gives a `min` or a `max` is the only one to. The operands are its
    /// position and the number of terms. Without that truth, the term is left out.
    Term,
}

/// Which probes code has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Probing {
    #[default]
    None,
    /// Tests and steps.
    Branches,
    All,
}

/// What a probe has seen. A truth is 0 or 1, and a number beyond this range is at its end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub operands: [i128; 2],
    pub result: i128,
}
