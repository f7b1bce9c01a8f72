//! Random walks over cases, led by the judge's answers.
//!
//! A walk adds rows to a case, and goes on from those cases whose answer is new to it. So it avoids
//! what is merely `impossible`, and comes to crowded cases that blind drawing does not find.

use std::collections::VecDeque;
use std::time::Instant;

use foldhash::HashMap;

use super::OPEN_FILES_PER_RUN;
use crate::error::Result;
use crate::generate::{Explorer, Rng};
use crate::judge::stress::{Stress, TrialOutcome};
use crate::pipeline::for_each_in_order;
use crate::schema::Case;

/// A walk ends after so many runs, before its cases grow large and slow.
const RUNS_PER_WALK: usize = 1000;
/// It goes on from any of so many of its latest cases.
const FRONTIER: usize = 16;
/// A case with a longer answer is slow to run, and leads nowhere.
const MAX_ANSWER_BYTES: usize = 4 << 10;
/// Between two runs it makes one of these numbers of changes.
const STRIDES: [usize; 5] = [1, 2, 4, 8, 16];

pub(super) struct Walks<'a> {
    pub stress: &'a Stress<'a>,
    pub starts: &'a [Case],
    pub seed: u64,
    pub deadline: Instant,
}

impl Walks<'_> {
    /// The cases of the input on which the first walk to find a failure has found it.
    pub fn failing_input(&self) -> Result<Option<Vec<Case>>> {
        let (threads, mut numbers, mut found) = (self.stress.threads, 0.., None);
        while found.is_none() && Instant::now() < self.deadline {
            let wave: Vec<_> = numbers.by_ref().take(threads).collect();
            let walk = |&number: &u64| self.walk(number);
            for_each_in_order(&wave, threads, OPEN_FILES_PER_RUN, walk, |_, failing| {
                if found.is_none() {
                    found = failing?;
                }
                Ok(())
            })?;
        }
        Ok(found)
    }

    fn walk(&self, number: u64) -> Result<Option<Vec<Case>>> {
        let Self { stress, starts, .. } = self;
        let main = &stress.sources[0];
        let mut explorer = Explorer::new(main, Rng::new(self.seed, number), true)?;
        let any_start = |rng: &mut Rng| &starts[rng.index(starts.len())];
        let (mut frontier, mut counts) = (VecDeque::new(), HashMap::<Vec<u8>, usize>::default());
        for _ in (0..RUNS_PER_WALK).take_while(|_| Instant::now() < self.deadline) {
            let parent = frontier.get(explorer.rng.index(FRONTIER));
            let mut case = parent.unwrap_or_else(|| any_start(&mut explorer.rng)).clone();
            let donor = any_start(&mut explorer.rng);
            for _ in 0..explorer.rng.pick(&STRIDES) {
                case = explorer.extend(&case, donor).unwrap_or(case);
            }
            let cases = main.test_of(case.clone())?;
            match stress.attempt_if_valid(&cases)? {
                Some(TrialOutcome::Failed(failure)) => return Ok(Some(failure.cases)),
                Some(TrialOutcome::Passed { answers, .. }) if answers.len() <= MAX_ANSWER_BYTES => {
                    let count = counts.entry(answers).or_default();
                    *count += 1;
                    // The commoner an answer, the less often it leads on.
                    if explorer.rng.index(*count) == 0 {
                        frontier.push_front(case);
                        frontier.truncate(FRONTIER);
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }
}
