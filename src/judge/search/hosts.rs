//! What watches a run of the model, and what makes a mutant of it.

use super::mutation::Mutant;
use crate::engine::native::{Host, Probe, ProbeKind, Reading};
use crate::lang::ast::Operator;

/// A run that passes more `min`s and `max`es than this has no route of its own.
pub(super) const MAX_CHOICES: usize = 16;
/// A probe's mutants are tried on so many of its first readings in a run, and then on ever fewer.
const EAGER_READINGS: u32 = 32;

/// What one run has shown at one probe.
#[derive(Clone, Copy)]
pub(super) struct ProbeStats {
    /// How often its result was 0, and how often not.
    pub hits: [u32; 2],
    /// How near the sides of a comparison came to each other, or a divisor to 0.
    pub distance: u128,
}

const UNSEEN: ProbeStats = ProbeStats { hits: [0; 2], distance: u128::MAX };

pub(super) struct ProbeRecorder<'a> {
    probes: &'a [Probe],
    mutants: &'a [Mutant],
    pub probe_stats: Vec<ProbeStats>,
    /// For each probe, the mutants that are wanted and would so far have run as the model has.
    pending: Vec<Vec<usize>>,
    wanted: Vec<usize>,
    /// Those that would not. Only they can answer otherwise.
    pub infected: Vec<usize>,
    /// For each `min` and `max` in turn, its probe and the term that alone gave its result.
    pub choices: Vec<(usize, Option<i128>)>,
}

impl<'a> ProbeRecorder<'a> {
    pub fn new(probes: &'a [Probe], mutants: &'a [Mutant]) -> Self {
        let (probe_stats, pending) = (vec![UNSEEN; probes.len()], vec![Vec::new(); probes.len()]);
        Self {
            probes,
            mutants,
            probe_stats,
            pending,
            wanted: Default::default(),
            infected: Default::default(),
            choices: Default::default(),
        }
    }

    /// Gets ready for a run.
    pub fn look_for(&mut self, mutants: impl Iterator<Item = usize>) {
        self.wanted.clear();
        self.wanted.extend(mutants);
        self.rewind();
    }
}

impl Host for ProbeRecorder<'_> {
    fn probe(&mut self, index: usize, reading: Reading) -> Option<i128> {
        let (stats, [a, b]) = (&mut self.probe_stats[index], reading.operands);
        let hits = &mut stats.hits[usize::from(reading.result != 0)];
        *hits = hits.saturating_add(1);
        let is_due = *hits <= EAGER_READINGS || hits.is_multiple_of((*hits / EAGER_READINGS) | 1);
        match self.probes[index].kind {
            ProbeKind::Comparison(_) => stats.distance = stats.distance.min(a.abs_diff(b)),
            ProbeKind::Arithmetic(Operator::Divide | Operator::Modulo) => {
                stats.distance = stats.distance.min(b.unsigned_abs())
            }
            ProbeKind::Term if self.choices.len() <= MAX_CHOICES => {
                self.choices.push((index, (reading.result != 0).then_some(a)))
            }
            _ => {}
        }
        if is_due || a.abs_diff(b) <= 1 {
            let differs = |mutant: &mut usize| self.mutants[*mutant].result(reading).is_some();
            self.infected.extend(self.pending[index].extract_if(.., differs));
        }
        None
    }

    fn rewind(&mut self) {
        self.probe_stats.fill(UNSEEN);
        self.pending.iter_mut().for_each(Vec::clear);
        self.wanted
            .iter()
            .for_each(|&mutant| self.pending[self.mutants[mutant].probe].push(mutant));
        self.infected.clear();
        self.choices.clear();
    }
}

impl Host for Mutant {
    fn wants(&mut self, index: usize) -> bool {
        index == self.probe
    }

    fn probe(&mut self, _: usize, reading: Reading) -> Option<i128> {
        self.result(reading)
    }
}

/// Leaves out the deciding term of just one `min` or `max` of a run.
pub(super) struct DropOneTerm<'a> {
    pub probes: &'a [Probe],
    /// How many come before that one, and how many have.
    pub choice: usize,
    pub passed: usize,
}

impl Host for DropOneTerm<'_> {
    fn wants(&mut self, index: usize) -> bool {
        self.probes[index].kind == ProbeKind::Term
    }

    fn probe(&mut self, _: usize, _: Reading) -> Option<i128> {
        self.passed += 1;
        (self.passed == self.choice + 1).then_some(0)
    }

    fn rewind(&mut self) {
        self.passed = 0;
    }
}

/// Counts the readings of a run, and those of them that another host is shown.
pub(super) struct CountingHost<'h> {
    pub host: &'h mut dyn Host,
    pub readings: u64,
    pub shown: u64,
}

impl Host for CountingHost<'_> {
    fn wants(&mut self, index: usize) -> bool {
        self.readings += 1;
        self.host.wants(index)
    }

    fn probe(&mut self, index: usize, reading: Reading) -> Option<i128> {
        self.shown += 1;
        self.host.probe(index, reading)
    }

    fn rewind(&mut self) {
        self.host.rewind();
    }
}
