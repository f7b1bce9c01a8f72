//! The native engine: Python, typed and compiled to machine code.
//!
//! [`lower`] infers the types and makes [`ir`], drawing on the [`library`]. [`passes`] improve
//! that, and it is verified. [`codegen`] compiles an entry point when it is first needed, and a
//! [`Machine`] runs it on a thread, against the [`runtime`] and the heap in [`raw`].

mod codegen;
mod conditions;
mod explain;
mod fields;
mod interruption;
mod ir;
mod library;
mod lower;
mod machine;
mod passes;
mod program;
mod raw;
mod runtime;
mod script;
mod solution;
mod trace;
mod turns;

pub(crate) use conditions::NativeConditions;
pub(crate) use ir::{LineCount, LineRun, Obstacle, Probe, ProbeKind, Probing, Reading};
pub(crate) use lower::Request;
pub(crate) use machine::Machine;
pub(crate) use program::{EntryId, Executables};
pub(crate) use raw::Loan;
pub(crate) use runtime::{Console, ConsoleStop, Host, Stream, World};
pub(crate) use script::{CompiledScript, Ending, ScriptOutcome, Supervision};
pub(crate) use solution::NativeSolution;
pub(crate) use trace::TracedTurn;
pub(crate) use turns::{SharedTurns, TurnWorker, Turns};
