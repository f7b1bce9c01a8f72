//! Where control goes from the current statement: at a `return`, a `break`, a `yield` or a failure.

use std::rc::Rc;

use super::flow::Label;
use super::locals::Variable;
use super::types::{ClosureId, FrameId, SpecializationId};
use super::{Place, TypedValue};
use crate::lang::Span;
use crate::lang::ast::{Expression, ForLoop};

/// The hidden last parameter of a coroutine: a record for what is sent to it and what it returns.
pub(super) const CHANNEL: &str = ".channel";

/// Where the statements of the current function go.
#[derive(Clone, Default)]
pub(super) struct Control<'a> {
    pub exit: Label,
    /// Where `break` and `continue` go.
    pub innermost_loop: Option<[Label; 2]>,
    /// What a `yield` does.
    pub consumer: Option<Rc<Consumer<'a>>>,
    pub handler: Option<Handler>,
    /// What the innermost `except` has caught.
    pub caught: Option<TypedValue>,
    /// Whether it is within a `with`, or a `try` that has a `finally`.
    pub has_cleanup: bool,
    /// The user's generator functions that the current code runs within.
    pub generators: Vec<ClosureId>,
}

/// A set of [`ErrorClass`](crate::engine::native::ir::ErrorClass)es, with a bit for each.
pub(super) type ClassMask = u32;

/// Where failures go.
#[derive(Clone, Copy)]
pub(super) struct Handler {
    pub label: Label,
    /// Those that it, or one around it, may want.
    pub classes: ClassMask,
}

/// What gets each item.
pub(super) enum Consumer<'a> {
    Loop(LoopBody<'a>),
    /// It asserts what each `yield` says.
    Assert(Assertion<'a>),
    /// Whatever has resumed the routine of this specialization.
    Caller(SpecializationId),
}

/// The body of a `for` statement, with all that it takes to lower it from within a generator.
pub(super) struct LoopBody<'a> {
    pub statement: &'a ForLoop,
    pub place: Place,
    pub control: Control<'a>,
    pub end: Label,
    pub position: Option<Variable<'a>>,
}

/// The `assert` that is being lowered.
#[derive(Clone, Copy)]
pub(super) struct Assertion<'a> {
    /// Of the side of its `and` that a message cites.
    pub span: Span,
    pub message: Option<&'a Expression>,
    pub frame: FrameId,
}
