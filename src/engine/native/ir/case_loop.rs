//! What is known of a script's loop whose turns share nothing but the input and the output.

use super::TypeId;
use crate::lang::Span;

#[derive(Clone)]
pub(crate) struct CaseLoop {
    pub span: Span,
    /// A struct of the loop's counters, and then of all else that a turn takes from before it.
    pub lent: TypeId,
    /// The lines that a turn is expected to read. Whoever cuts the input by this checks the cuts.
    pub layout: Vec<LineRun>,
}

/// Some lines of a case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LineRun {
    One,
    /// So many times a number of lines.
    Repeated(LineCount, usize),
}

/// A constant, and multiples of numbers on earlier lines of the case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LineCount {
    pub constant: i64,
    /// The index of a [`LineRun::One`], the index of a word on that line, and a factor.
    pub terms: Vec<(usize, usize, i64)>,
}

/// What keeps code off a faster route.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub span: Span,
    pub reason: String,
}
