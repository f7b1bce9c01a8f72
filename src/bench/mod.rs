//! Timing: each stage by itself, and what `casemill bench` reports.

#[cfg(feature = "cli")]
pub(crate) mod measure;
pub(crate) mod stages;
#[cfg(feature = "cli")]
pub(crate) mod workload;
