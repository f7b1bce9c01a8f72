//! All that draws and shrinks cases.
//!
//! A [`TestGenerator`] fills [`TestRequest`]s. It takes a formula's cases from [`formula`], a chunk
//! at a time, and all others from [`construct`], one by one. Both solve the problem's
//! [`conditions`] for the limits of each value. An [`Explorer`] serves the search for a suite,
//! [`Coverage`] measures one, and [`Schedule`] and [`shrink()`] choose cases for `stress`.

mod batches;
mod conditions;
mod construct;
mod coverage;
mod edits;
mod explorer;
mod filling;
mod formula;
mod generator;
mod request;
mod rng;
mod schedule;
mod shrink;
mod strata;
#[cfg(test)]
mod tests;
mod totals;

pub(crate) use coverage::{BranchCoverage, Coverage};
pub(crate) use explorer::{Explorer, Growth};
pub(crate) use generator::TestGenerator;
pub(crate) use request::{MOTIFS, Profile, Reach, Selection, Spread, TestRequest};
pub(crate) use rng::Rng;
pub(crate) use schedule::{Round, Schedule};
pub(crate) use shrink::{Depth, shrink};
