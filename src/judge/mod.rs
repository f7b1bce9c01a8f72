//! The tools that a problem setter needs, all from one problem description.

pub(crate) mod build;
pub(crate) mod check;
mod compiled;
pub(crate) mod export;
mod input_copy;
mod meter;
pub(crate) mod oracle;
pub(crate) mod reference;
pub(crate) mod runner;
mod search;
pub(crate) mod stress;
pub(crate) mod submissions;
pub(crate) mod suite;
pub(crate) mod symptom;
pub(crate) mod tester;
pub(crate) mod validate;
