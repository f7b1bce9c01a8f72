//! Runs the schedule's tests on all cores until one fails. Results count in the schedule's order,
//! so a seed finds the same failure on any number of threads.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::Stress;
use super::trial::{Counterexample, Timeouts, TrialOutcome};
use crate::error::Result;
use crate::generate::Reach;
use crate::generate::{Round, Schedule};
use crate::judge::reference::judges_fault;
use crate::output::scratch_copy;
use crate::pipeline::threads::{self, Job, Pace, Supply};

/// So large that only a few rounds are made ahead of their runs.
const ROUND_WEIGHT: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct SearchReport {
    pub failure: Option<Counterexample>,
    pub runs: u64,
    pub cases: u64,
    /// Of the runs that passed.
    pub quickest: Option<Duration>,
    /// The bytes of the least input that the right answers took too long for.
    pub too_slow: Option<usize>,
}

struct Search<'a> {
    stress: &'a Stress<'a>,
    deadline: Instant,
    cancelled: AtomicBool,
    /// The reaches at which the oracle was too slow.
    beyond_oracle: Mutex<Vec<Reach>>,
    /// The number of the first round that is known to fail, after which none need start.
    first_failure: AtomicUsize,
}

#[derive(Default)]
struct Task {
    number: usize,
    round: Option<Round>,
    /// With the number of cases.
    outcome: Option<Result<(TrialOutcome, usize)>>,
}

impl Stress<'_> {
    /// Tries inputs until one fails or `time` is up, and tells `tick` how much of it has gone.
    pub fn search(
        &self,
        seed: u64,
        time: Duration,
        tick: impl Fn(Duration) + Sync,
    ) -> Result<SearchReport> {
        let (started, mut findings) = (Instant::now(), SearchReport::default());
        let search = Search {
            stress: self,
            deadline: started.checked_add(time).unwrap_or(started + Duration::from_secs(1 << 30)),
            cancelled: false.into(),
            beyond_oracle: Mutex::default(),
            first_failure: usize::MAX.into(),
        };
        let has_quick_oracle = self.trials.oracle.reference.is_none();
        let (mut schedule, mut rounds) =
            (Schedule::new(self.generator, seed, has_quick_oracle)?, 0);
        let source = |task: &mut Task| {
            if rounds > 0 && Instant::now() >= search.deadline {
                return Ok(Supply::End);
            }
            (task.number, task.round, rounds) = (rounds, Some(schedule.next_round()?), rounds + 1);
            Ok(Supply::Filled(ROUND_WEIGHT))
        };
        let commit = |task: &mut Task, (): &mut ()| {
            tick(started.elapsed());
            let Some((outcome, cases)) = task.outcome.take().transpose()? else {
                return Ok(ControlFlow::Continue(()));
            };
            match outcome {
                TrialOutcome::Passed(time) => {
                    findings.quickest = Some(findings.quickest.map_or(time, |best| best.min(time)))
                }
                TrialOutcome::Failed(failure) => findings.failure = Some(failure),
                TrialOutcome::Unanswered(cases) => {
                    let input = self.trials.input_of(&cases);
                    if task.number == 0 {
                        let complaint = format!(
                            "the right answers take over {:?} even for the least input",
                            self.timeout
                        );
                        return Err(judges_fault(&complaint, &scratch_copy(input.as_bytes())?));
                    }
                    findings.too_slow =
                        Some(findings.too_slow.map_or(input.len(), |least| least.min(input.len())));
                    return Ok(ControlFlow::Continue(()));
                }
            }
            (findings.runs, findings.cases) = (findings.runs + 1, findings.cases + cases as u64);
            Ok(if findings.failure.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        };
        threads::run(&search, || self.threads, source, commit).map(|_| findings)
    }
}

impl Search<'_> {
    fn beyond_oracle(&self) -> std::sync::MutexGuard<'_, Vec<Reach>> {
        self.beyond_oracle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if too few of the round's cases are valid to make a test.
    fn play(&self, round: Round) -> Result<Option<(TrialOutcome, usize)>> {
        let (Stress { trials, generator, timeout, .. }, reach) = (self.stress, round.reach());
        let cases = match round {
            Round::Listed(cases) => cases,
            Round::Drawn(request) => generator.cases(request)?,
        };
        let timeouts = Timeouts { command: *timeout, oracle: *timeout, cancelled: &self.cancelled };
        let fewest = generator.schema.envelope.min_cases.max(1);
        let (count, outcome) = match generator.vet(&cases, *timeout)? {
            Some(valid) if (valid.len() as u64) < fewest => return Ok(None),
            Some(valid) => (valid.len(), trials.run(valid, timeouts)?),
            None => (cases.len(), TrialOutcome::Unanswered(cases)),
        };
        if matches!(outcome, TrialOutcome::Unanswered(_)) {
            self.beyond_oracle().push(reach);
        }
        Ok(Some((outcome, count)))
    }
}

impl Job for Search<'_> {
    type Parcel = Task;
    type Scratch = ();

    fn parcel(&self) -> Task {
        Task::default()
    }

    fn scratch(&self) {}

    fn work(&self, task: &mut Task, (): &mut ()) {
        let is_wanted = task.number == 0
            || (Instant::now() < self.deadline && task.number < self.first_failure.load(Relaxed));
        let is_answerable = |round: &Round| {
            let Reach { len, value } = round.reach();
            !self.beyond_oracle().iter().any(|slow| len >= slow.len && value >= slow.value)
        };
        task.outcome = task
            .round
            .take()
            .filter(|round| is_wanted && is_answerable(round))
            .and_then(|round| self.play(round).transpose());
        if matches!(task.outcome, Some(Err(_) | Ok((TrialOutcome::Failed(_), _)))) {
            self.first_failure.fetch_min(task.number, Relaxed);
        }
    }

    fn pace(&self) -> Pace {
        Pace::Uneven
    }

    fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}
