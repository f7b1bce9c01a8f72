//! Cases on both sides of the places where a native `solve` takes another way.
//!
//! Its code is not analysed. A traced run sums up what happened at each test and each stepping
//! operation, and bisection on one number finds where one such sum changes.

use super::{CaseGenerator, CaseSpace};
use crate::engine::lanes::Range;
use crate::engine::native::{EntryId, Executables, Host, Machine, Reading};
use crate::generate::edits::NumberPath;
use crate::generate::rng::Rng;
use crate::schema::{Case, Cases, Datum};

/// A run that takes more loop steps than this tells nothing.
const MAX_STEPS: u64 = 20_000;
/// The search stops after about so many steps. A run costs the second besides its own.
const MAX_WORK: u64 = 4_000_000;
const WORK_PER_RUN: u64 = 40;

/// For each probe, a hash of all that it saw, if the run passed it.
struct Trace(Vec<Option<u64>>);

impl Host for Trace {
    fn probe(&mut self, index: usize, Reading { result, .. }: Reading) -> Option<i128> {
        let hash = self.0[index].get_or_insert(0);
        *hash = Rng::new(*hash, result as u64 ^ (result >> 64) as u64).next_u64();
        None
    }

    fn rewind(&mut self) {
        self.0.fill(None);
    }
}

struct TracedSearch<'s> {
    space: &'s CaseSpace,
    case_generator: CaseGenerator<'s>,
    machine: Machine<'s>,
    cases: Cases,
    ranges: Vec<Range>,
    /// How often each probe has been aimed at.
    turns: Vec<usize>,
    work: u64,
}

impl CaseSpace {
    /// Moves each of `starts` up to a border of the `traced` solve, and gives the valid cases next
    /// to it. Borders take turns, and are first sought from the largest values down.
    pub fn native_borders(
        &self,
        traced: &Executables,
        starts: &[Case],
        rng: &mut Rng,
    ) -> Vec<Vec<Case>> {
        let mut search = TracedSearch {
            space: self,
            case_generator: self.case_generator(),
            machine: Machine::new(traced),
            cases: Cases::of_schema(&self.file.schema),
            ranges: self.ranges(),
            turns: vec![0; traced.probes().len()],
            work: 0,
        };
        search.machine.limit_steps(MAX_STEPS);
        let around = |start| (search.work < MAX_WORK).then(|| search.around(start, rng));
        starts.iter().map_while(around).flatten().collect()
    }
}

impl TracedSearch<'_> {
    /// `None` if the case is not valid, fails or takes too long.
    fn trace(&mut self, case: &[Datum]) -> Option<Trace> {
        self.work += WORK_PER_RUN + case.iter().map(Datum::count).sum::<usize>() as u64;
        if !self.case_generator.is_within_limits(case) {
            return None;
        }
        self.space.file.schema.load(case, &mut self.cases).ok()?;
        let mut trace = Trace(vec![None; self.turns.len()]);
        let outcome = self.machine.evaluate(EntryId(0), &self.cases, 0, &mut trace);
        self.work += self.machine.steps_taken();
        outcome.ok().map(|_| trace)
    }

    fn side(&mut self, case: &[Datum], probe: usize) -> Option<u64> {
        self.trace(case)?.0[probe]
    }

    fn around(&mut self, start: &Case, rng: &mut Rng) -> Option<Vec<Case>> {
        let Trace(hashes) = self.trace(start)?;
        let passed = (0..hashes.len()).filter(|&probe| hashes[probe].is_some());
        let probe = passed.min_by_key(|&probe| self.turns[probe])?;
        let turn = self.turns[probe];
        self.turns[probe] += 1;
        let mut fields: Vec<_> =
            (0..start.len()).filter(|&field| !self.space.is_size(field)).collect();
        rng.shuffle(&mut fields);
        // A number with a large factor steps over the border, and a second may then land on it.
        let (mut case, mut found, mut wanted) = (start.clone(), None, 1 + rng.index(2));
        for field in fields {
            let Some((path, mut near)) = NumberPath::pick(&case, field, rng) else { continue };
            let Range { low, high } = self.ranges[field];
            if turn.is_multiple_of(4)
                && found.is_none()
                && self.side(&path.with(&case, high), probe).is_some()
            {
                near = high;
            }
            let ends = if rng.index(2) == 0 { [low, high] } else { [high, low] };
            let Some([near, far]) =
                ends.into_iter().find_map(|end| self.bisect(&case, &path, [near, end], probe))
            else {
                continue;
            };
            let values = [0, 1, -1, 2]
                .into_iter()
                .filter_map(|steps| near.checked_add(steps * (far - near)));
            let beside = values
                .filter(|value| (low..=high).contains(value))
                .map(|value| path.with(&case, value));
            found = Some(beside.filter(|case| self.trace(case).is_some()).collect());
            (case, wanted) = (path.with(&case, near), wanted - 1);
            if wanted == 0 {
                break;
            }
        }
        found
    }

    /// Narrows two values of a number down to neighbours that `probe` tells apart.
    fn bisect(
        &mut self,
        case: &[Datum],
        path: &NumberPath,
        [mut near, mut far]: [i128; 2],
        probe: usize,
    ) -> Option<[i128; 2]> {
        let side = self.side(&path.with(case, near), probe)?;
        let mut is_near = |value| self.side(&path.with(case, value), probe) == Some(side);
        if is_near(far) {
            return None;
        }
        while near.abs_diff(far) > 1 {
            let middle = near.midpoint(far);
            *if is_near(middle) { &mut near } else { &mut far } = middle;
        }
        self.trace(&path.with(case, far)).map(|_| [near, far])
    }
}
