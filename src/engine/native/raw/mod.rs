//! All of the engine's `unsafe`: memory that generated code shares with Rust, and calls between
//! them.
//!
//! It rests on one promise of lowering: *a word is used only as the type that was inferred for it,
//! and every index is checked.* Given that, the addresses in words are those of live objects:
//!
//! - A case's objects lie in its thread's [`Heap`], which frees nothing while a case runs.
//! - The top level's objects, literals and shapes live as long as the program and never change.
//!   Code that may write to a list or a table first checks that it is not frozen.
//! - A field is lent only if no code writes to its type of list, and nothing keeps it after its
//!   case.
//!
//! The runtime sees objects as slices of cells, so no alias can be a problem. It moves words only
//! between places of the same shape.
#![allow(unsafe_code)]

mod bridge;
mod executable;
mod heap;
mod object;
mod text;

pub(super) use bridge::{Argument, call_native};
pub(super) use bridge::{Context, EXCHANGE_WORDS, Native, ParameterType, Returned, Stop, natives};
pub(super) use executable::Executable;
pub(super) use heap::Heap;
pub(super) use object::{Array, Object, Table, View, Word, field_offset};
pub(super) use text::Str;
