//! Everything that depends on the operating system.
#![allow(unsafe_code)]

mod limits;
mod mapping;
mod pause;
mod usage;
mod watched;

pub(crate) use limits::affordable_threads;
pub(crate) use limits::longest_stack;
#[cfg(feature = "cli")]
pub(crate) use limits::{affordable_memory, threads_with_files};
pub(crate) use mapping::Mapping;
#[cfg(feature = "native")]
pub(crate) use mapping::map_large;
pub(crate) use pause::Blocking;
pub(crate) use pause::pause;
pub(crate) use usage::ResourceUsage;
pub(crate) use watched::{Watched, regular_len};

#[cfg(feature = "cli")]
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

#[cfg(feature = "cli")]
pub(crate) use system::*;
