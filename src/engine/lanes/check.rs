//! The places where a formula can fail, and where it branches.

use super::graph::Node;
use super::text::TextPart;
use crate::lang::Span;

/// A place where Python could raise an exception, or go on where lanes cannot.
#[derive(Clone)]
pub(crate) struct Check {
    /// True also for the cases that do not get there.
    pub passes: Node,
    pub span: Span,
    pub(super) cause: CheckKind,
}

#[derive(Clone)]
pub(super) enum CheckKind {
    Assert {
        shown: Vec<(String, Node)>,
        message: Vec<TextPart>,
    },
    Exception(String),
    /// The native engine has floats, inverses and integers of any size.
    Limitation(&'static str),
}

/// A test of an `if`, an operand of `and` or `or`, or a link of a chained comparison.
#[derive(Clone)]
pub(crate) struct Branch {
    pub span: Span,
    /// Whether a case gets to it.
    pub reach: Node,
    pub condition: Node,
}

impl Check {
    pub fn is_of_lanes(&self) -> bool {
        matches!(self.cause, CheckKind::Limitation(_))
    }

    pub fn is_assert(&self) -> bool {
        matches!(self.cause, CheckKind::Assert { .. })
    }
}
