//! A problem file as text: its syntax, its settings, and what is wrong with it.

mod error;
pub(crate) mod limits;
mod settings;
mod source;
mod syntax;

pub(crate) use error::{CompileError, CompileResult, Span};
pub(crate) use settings::{Constant, Globals, Sample, Settings};
pub(crate) use source::Source;
pub(crate) use syntax::{ast, parse_module, refuse_whole_program};
