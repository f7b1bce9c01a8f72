//! Everything that depends on the operating system.
#![allow(unsafe_code)]

mod limits;
mod mapping;
mod pause;
#[cfg(feature = "cli")]
mod usage;
mod watched;

pub(crate) use limits::affordable_threads;
#[cfg(feature = "native")]
pub(crate) use limits::longest_stack;
#[cfg(feature = "cli")]
pub(crate) use limits::threads_with_files;
pub(crate) use mapping::Mapping;
#[cfg(feature = "cli")]
pub(crate) use pause::Blocking;
pub(crate) use pause::pause;
#[cfg(feature = "cli")]
pub(crate) use usage::Usage;
pub(crate) use watched::Watched;

#[cfg(feature = "cli")]
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(not(unix), path = "other.rs")]
mod system;

#[cfg(feature = "cli")]
pub(crate) use system::*;
