//! What one case may cost.

/// The limits on a case, a sample or the top level of a problem file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// Turns of loops, and calls.
    pub steps: u64,
    /// In bytes.
    pub memory: usize,
    /// Nested calls.
    pub depth: u64,
    /// Whether memory is reclaimed at every chance, which is for tests.
    pub collects_always: bool,
}

impl Budget {
    /// With so many steps, a script does not count them, and so cannot be cancelled.
    pub const UNCOUNTED: u64 = u64::MAX;
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: 10_000_000_000, memory: 2 << 30, depth: 1_000_000, collects_always: false }
    }
}
