//! Timing: each stage by itself, and what `casemill bench` reports.

#[cfg(feature = "cli")]
pub(crate) mod command;
pub(crate) mod stages;
