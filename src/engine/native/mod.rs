//! The native engine: a problem file's Python, typed and compiled to machine code.
//!
//! [`lower`] infers the types and makes [`ir`], drawing on the [`library`]. [`codegen`] compiles an
//! entry point when it is first needed, and a [`Machine`] runs it on a thread, against the
//! [`runtime`]. Integers have 64 bits; a case that overflows is run again with 128.

mod codegen;
mod conditions;
mod explain;
mod fields;
mod interruption;
mod ir;
mod library;
mod lower;
mod machine;
mod program;
mod raw;
mod runtime;
mod shape;
mod solution;
mod template;
mod types;

pub(crate) use conditions::NativeConditions;
pub(crate) use lower::Request;
use machine::Listener;
pub(crate) use machine::{Host, Machine};
pub(crate) use program::{EntryId, Executables};
pub(crate) use solution::NativeSolution;
