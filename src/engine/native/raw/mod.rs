//! All of the engine's `unsafe`: memory that generated code shares with Rust, and calls between
//! them.
//!
//! It rests on [`verify`](super::ir::verify), which shows that a word is used only as its type, and
//! on code generation, which makes the checks that each operation promises. Given that, the
//! addresses in words are those of live objects:
//!
//! - A run's objects lie in its [`Heap`], which frees nothing that a word on the stack, in a
//!   register or in another live object points into. It collects only on the way into the runtime
//!   and between runs, when Rust holds no object.
//! - The top level's objects, literals and layouts live as long as the code. A case that is about
//!   to change an object which it shares with other threads stops instead.
//! - A script lends its objects to other threads only while it waits, and only if the code that
//!   they run changes no object of any such type.
//! - A field is lent only if no code changes its type of list, and nothing keeps it after its case.
//!
//! The runtime is safe Rust. It reads objects through views that know their types, and can put in
//! an object only a value of its type of items.
#![allow(unsafe_code)]

mod array;
mod big_integers;
mod bridge;
mod context;
mod exception;
mod executable;
mod heap;
mod instance;
mod layout;
mod loan;
mod space;
mod stack;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod view;

pub(super) use array::{Array, ArrayHeader, ArrayMut};
pub(super) use big_integers::{Integer, RESERVED, is_reserved};
pub(super) use bridge::{
    Argument, Environment, IntegerWord, ProductSum, Returned, call_native, natives,
};
pub(super) use context::{Context, RootList, Stop};
pub(super) use exception::{Exception, Outcome, raise};
pub(super) use executable::Executable;
pub(super) use heap::{Collecting, Heap};
pub(super) use instance::{ArgumentAllocator, Halted, Instance, Limits, TopLevel};
pub(super) use layout::ObjectLayout;
pub(crate) use loan::Loan;
pub(super) use loan::{Borrower, SharedLoan};
pub(super) use space::{Content, SizeClass};
pub(super) use stack::Stack;
pub(super) use table::{Table, TableHeader, TableMut};
pub(super) use text::{ASCII, Str, WIDE_FLAG};
pub(super) use view::{Object, View, Word};
