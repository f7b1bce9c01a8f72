//! Follows what a running command uses: time on a core, time spent waiting, and memory.

use std::time::{Duration, Instant};

use crate::os::{ProcessGroup, ResourceUsage};

/// Asking the system takes longer than many a run, so it is done no more often than this.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// A longer gap between two samples means that casemill itself was held up.
const MAX_GAP: Duration = Duration::from_millis(100);

pub(super) struct UsageSampler {
    started: Instant,
    sampled: Instant,
    /// The most that any sample showed.
    pub cpu_time: Duration,
    pub memory: u64,
    /// For how long no thread wanted a core. Where the system does not tell, all the time counts.
    pub idle_time: Duration,
}

impl UsageSampler {
    pub fn start() -> Self {
        let (started, zero) = (Instant::now(), Duration::ZERO);
        Self { started, sampled: started, cpu_time: zero, memory: 0, idle_time: zero }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Takes a sample, if one is due.
    pub fn update(&mut self, group: &ProcessGroup) {
        let gap = self.sampled.elapsed();
        if gap < SAMPLE_INTERVAL {
            return;
        }
        self.sampled += gap;
        let usage = group.usage().unwrap_or_default();
        self.include(usage);
        if !usage.is_runnable {
            self.idle_time += gap.min(MAX_GAP);
        }
    }

    /// Ends the `group`, and returns its peak memory if the system tells.
    pub fn finish(&mut self, group: ProcessGroup) -> Option<u64> {
        let inherited = group.inherited_memory();
        let Some(usage) = group.end() else {
            self.cpu_time = self.elapsed();
            return None;
        };
        // A peak that is no higher than casemill's own size at the fork may be just that.
        let is_own = usage.memory > inherited + inherited / 8;
        self.include(ResourceUsage { memory: if is_own { usage.memory } else { 0 }, ..usage });
        Some(usage.memory.max(self.memory))
    }

    fn include(&mut self, usage: ResourceUsage) {
        self.cpu_time = self.cpu_time.max(usage.cpu_time);
        self.memory = self.memory.max(usage.memory);
    }
}
