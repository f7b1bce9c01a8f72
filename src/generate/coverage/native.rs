//! Which branches of a native `solve` some cases take.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::arch::Cpu;
use crate::engine::native::{EntryId, Executables, Host, Machine};
use crate::engine::{Observer, Watcher};
use crate::problem::ProblemFile;

pub(crate) struct NativeCoverage<'p> {
    file: &'p ProblemFile,
    executables: &'p Executables,
    /// For each test, whether it was seen to be false and to be true.
    outcomes: Vec<[AtomicBool; 2]>,
}

impl<'p> NativeCoverage<'p> {
    pub fn new(file: &'p ProblemFile, executables: &'p Executables) -> Self {
        let outcomes = executables.branches().iter().map(|_| Default::default()).collect();
        Self { file, executables, outcomes }
    }

    /// Takes on what `other`, of the same file, has seen.
    pub fn include(&self, other: &Self) {
        let pairs = self.outcomes.iter().flatten().zip(other.outcomes.iter().flatten());
        pairs.for_each(|(own, other)| _ = own.fetch_or(other.load(Relaxed), Relaxed));
    }

    pub fn count_missed(&self) -> usize {
        self.outcomes.iter().flatten().filter(|is_reached| !is_reached.load(Relaxed)).count()
    }

    pub fn missed(&self) -> Vec<String> {
        let mut missed = Vec::new();
        for (&span, outcomes) in self.executables.branches().iter().zip(&self.outcomes) {
            let is_missed = |&outcome: &bool| !outcomes[usize::from(outcome)].load(Relaxed);
            missed
                .extend([false, true].into_iter().filter(is_missed).map(|outcome| (span, outcome)));
        }
        missed.sort();
        missed.into_iter().map(|(span, outcome)| self.file.source.branch(span, outcome)).collect()
    }
}

impl Host for &NativeCoverage<'_> {
    fn note_branch(&mut self, index: usize, outcome: bool) {
        // Threads that only read share the line of cache.
        let is_reached = &self.outcomes[index][usize::from(outcome)];
        if !is_reached.load(Relaxed) {
            is_reached.store(true, Relaxed);
        }
    }
}

impl Observer for NativeCoverage<'_> {
    fn for_thread(&self, _: Cpu) -> Watcher<'_> {
        let mut machine = Machine::new(self.executables);
        Box::new(move |cases| {
            if self.count_missed() > 0 {
                // A case that fails here fails where it is answered too.
                _ = machine.evaluate_each(EntryId(0), cases, 0..cases.rows(), &mut { self }, drop);
            }
        })
    }
}
