//! Which function the current code belongs to, and where that is written.

use super::types::FrameId;
use crate::engine::native::library::LibraryModule;
use crate::lang::ast::{Expression, Function, Module};

pub(super) const MODULE: FrameId = FrameId(0);

/// Where some code is written.
#[derive(Clone, Copy)]
pub(super) enum CodeOrigin {
    File,
    /// In a string of one of the file's settings.
    Setting,
    Library(&'static LibraryModule),
}

/// A function as it is inlined at one place, or lowered as one routine.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub function: &'a Function,
    /// The one that the function was defined in.
    pub outer: Option<FrameId>,
    pub origin: CodeOrigin,
    /// Of a comprehension: the expression that its parameter stands for.
    pub iterable: Option<&'a Expression>,
}

impl<'a> Frame<'a> {
    pub fn of_module(module: &'a Module) -> Self {
        Self { function: &module.code, outer: None, origin: CodeOrigin::File, iterable: None }
    }

    pub fn of_library(module: &'static LibraryModule, function: &'static Function) -> Self {
        Self { function, outer: None, origin: CodeOrigin::Library(module), iterable: None }
    }

    pub fn has_own_spans(&self) -> bool {
        matches!(self.origin, CodeOrigin::File)
    }

    pub fn is_library(&self) -> bool {
        matches!(self.origin, CodeOrigin::Library(_))
    }
}
