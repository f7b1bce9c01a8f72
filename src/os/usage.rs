//! What a child process and its descendants use.

use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ResourceUsage {
    /// Of all of them together.
    pub cpu_time: Duration,
    /// The largest resident size of one of them, in bytes.
    pub memory: u64,
    /// Whether any thread is on a core or in line for one.
    pub is_runnable: bool,
}
