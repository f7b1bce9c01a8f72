//! What `casemill bench` measures.

mod measure;
mod problem;
mod rival;
mod script;
mod timed_file;
mod workload;

pub(crate) use measure::{Amount, Measurement, RUNS, Subject, measure};
pub(crate) use script::ScriptWorkload;
pub(crate) use timed_file::TimedFile;
pub(crate) use workload::Workload;
