//! Which branches of native code some cases take.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::engine::Watcher;
use crate::engine::native::{EntryId, Executables, Host, Machine, Probe, ProbeKind, Reading};
use crate::lang::Source;

/// It is the host of the code's runs.
pub(crate) struct BranchCoverage<'p> {
    source: &'p Source,
    probes: &'p [Probe],
    /// For each probe, whether it was seen to be false and to be true. Only tests start unseen.
    outcomes: Vec<[AtomicBool; 2]>,
}

impl<'p> BranchCoverage<'p> {
    pub fn new(source: &'p Source, probes: &'p [Probe]) -> Self {
        let outcomes =
            probes.iter().map(|probe| [(); 2].map(|()| (probe.kind != ProbeKind::Test).into()));
        Self { source, probes, outcomes: outcomes.collect() }
    }

    pub fn count(&self) -> usize {
        2 * self.probes.iter().filter(|probe| probe.kind == ProbeKind::Test).count()
    }

    pub fn is_complete(&self) -> bool {
        self.outcomes.iter().flatten().all(|is_reached| is_reached.load(Relaxed))
    }

    pub fn missed(&self) -> Vec<String> {
        let mut missed = Vec::new();
        for (probe, outcomes) in self.probes.iter().zip(&self.outcomes) {
            let is_missed = |&outcome: &bool| !outcomes[usize::from(outcome)].load(Relaxed);
            missed.extend(
                [false, true].into_iter().filter(is_missed).map(|outcome| (probe.span, outcome)),
            );
        }
        missed.sort();
        missed.into_iter().map(|(span, outcome)| self.source.branch(span, outcome)).collect()
    }

    /// Runs `solve`, whose probes these are, on the cases that it is shown.
    pub(super) fn watcher<'w>(&'w self, solve: &'w Executables) -> Watcher<'w> {
        let mut machine = Machine::new(solve);
        Box::new(move |cases| {
            if !self.is_complete() {
                // A case that fails here fails where it is answered too.
                _ = machine.evaluate_each(EntryId(0), cases, 0..cases.rows(), &mut { self }, drop);
            }
        })
    }
}

impl Host for &BranchCoverage<'_> {
    fn wants(&mut self, index: usize) -> bool {
        !self.outcomes[index].iter().all(|is_reached| is_reached.load(Relaxed))
    }

    fn probe(&mut self, index: usize, reading: Reading) -> Option<i128> {
        // Threads that only read share the line of cache.
        let is_reached = &self.outcomes[index][usize::from(reading.result != 0)];
        if !is_reached.load(Relaxed) {
            is_reached.store(true, Relaxed);
        }
        None
    }
}
