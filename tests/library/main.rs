//! The tests of the library, which also run under emulation.

#[cfg(feature = "native")]
#[path = "../inputs/layouts.rs"]
mod example_layouts;
#[path = "../harness/mod.rs"]
mod harness;
#[path = "../inputs/mod.rs"]
mod inputs;
#[cfg(feature = "native")]
#[path = "../inputs/python.rs"]
mod python;

mod differential;
mod formulas;
mod interface;
#[cfg(feature = "native")]
mod layouts;
#[cfg(feature = "native")]
mod native;
#[cfg(unix)]
mod page_edges;
mod reader;
mod released;
