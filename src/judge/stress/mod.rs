//! Looks for a valid input on which a command fails, and makes it small.

mod search;
mod trial;

use std::mem::discriminant;
use std::time::{Duration, Instant};

use super::symptom::SolutionFailure;
use crate::error::Result;
use crate::generate::{Depth, TestGenerator, shrink};
use crate::schema::Case;
pub(crate) use search::SearchReport;
use trial::Timeouts;
pub(crate) use trial::{Counterexample, TrialOutcome, Trials};

const SHRINKING_TIME: Duration = Duration::from_secs(15);
const MIN_TIMEOUT: Duration = Duration::from_millis(100);

pub(crate) struct Stress<'a> {
    pub trials: Trials<'a>,
    /// The first is the main one.
    pub sources: &'a [TestGenerator<'a>],
    pub timeout: Duration,
    /// How many runs go on at once.
    pub threads: usize,
}

/// The least failing input that was found.
pub(crate) struct Shrunk {
    pub least: Counterexample,
    /// Whether time ran out before nothing was left to try.
    pub is_unfinished: bool,
}

impl Stress<'_> {
    /// The least input found that fails as `failure` does. `usual` is the time of a run that
    /// passed.
    pub fn shrink(&self, failure: Counterexample, usual: Option<Duration>) -> Result<Shrunk> {
        let deadline = Instant::now() + SHRINKING_TIME;
        let least = match failure.symptom {
            SolutionFailure::TimeOut(_) => {
                self.shrink_time_out(failure, usual.unwrap_or_default(), deadline)?
            }
            _ => self
                .shrink_within(&failure, Depth::Values, self.timeout, deadline)?
                .unwrap_or(failure),
        };
        Ok(Shrunk { least, is_unfinished: Instant::now() >= deadline })
    }

    /// Waiting out every attempt would leave time for few, so a shorter limit picks the candidates,
    /// and only those are waited out.
    fn shrink_time_out(
        &self,
        mut failure: Counterexample,
        usual: Duration,
        deadline: Instant,
    ) -> Result<Counterexample> {
        let hasty = usual.saturating_mul(5).max(MIN_TIMEOUT).min(self.timeout);
        let mut limit = hasty;
        while let Some(fewer) = self.shrink_within(&failure, Depth::Cases, limit, deadline)? {
            match self.attempt(fewer.cases, self.timeout)? {
                TrialOutcome::Failed(confirmed) => {
                    failure = confirmed;
                    break;
                }
                // The slow cases that it found were not the slowest.
                TrialOutcome::Passed { time: Some(time), .. } if limit < self.timeout => {
                    limit = (2 * time.max(limit)).min(self.timeout);
                }
                _ => break,
            }
        }
        let smaller = self.shrink_within(
            &failure,
            Depth::Values,
            hasty,
            deadline.min(Instant::now() + SHRINKING_TIME / 3),
        )?;
        Ok(match smaller.map(|smaller| self.attempt(smaller.cases, self.timeout)).transpose()? {
            Some(TrialOutcome::Failed(confirmed)) => confirmed,
            _ => failure,
        })
    }

    fn shrink_within(
        &self,
        failure: &Counterexample,
        depth: Depth,
        timeout: Duration,
        deadline: Instant,
    ) -> Result<Option<Counterexample>> {
        let suspect = match &failure.symptom {
            SolutionFailure::WrongAnswer(verdict) => verdict.suspect(),
            _ => None,
        };
        let mut least = None;
        let mut fails = |cases: &[Case]| {
            if !self.trials.is_valid(cases) {
                return Ok(false);
            }
            Ok(match self.attempt(cases.to_vec(), timeout)? {
                TrialOutcome::Failed(found)
                    if discriminant(&found.symptom) == discriminant(&failure.symptom) =>
                {
                    least = Some(found);
                    true
                }
                _ => false,
            })
        };
        shrink(&self.sources[0], failure.cases.clone(), suspect, depth, deadline, &mut fails)?;
        Ok(least)
    }

    pub fn attempt_if_valid(&self, cases: &[Case]) -> Result<Option<TrialOutcome>> {
        self.trials.is_valid(cases).then(|| self.attempt(cases.into(), self.timeout)).transpose()
    }

    fn attempt(&self, cases: Vec<Case>, timeout: Duration) -> Result<TrialOutcome> {
        self.trials.run(
            cases,
            Timeouts { command: timeout, oracle: self.timeout, cancelled: &false.into() },
        )
    }
}
