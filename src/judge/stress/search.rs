//! Runs the schedule's tests on all cores until one fails. Results count in the schedule's order,
//! so a seed finds the same failure on any number of threads.

use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::Stress;
use super::trial::{Counterexample, Timeouts, TrialOutcome};
use crate::error::Result;
use crate::generate::Reach;
use crate::generate::{Round, Schedule};
use crate::judge::input_copy::error_with_saved_input;
use crate::output::scratch_copy;
use crate::pipeline::threads::{self, Job, Pace, Supply};
use crate::schema::Case;

/// So large that only a few rounds are made ahead of their runs.
const ROUND_WEIGHT: usize = 1 << 20;
/// A round with longer lists is drawn by the thread that runs it.
const MAX_EARLY_LEN: i128 = 20;
/// A search ends once so many rounds in a row have repeated earlier ones.
const MAX_REPEATS: usize = 3000;

#[derive(Default)]
pub(crate) struct SearchReport {
    pub failure: Option<Counterexample>,
    pub runs: u64,
    pub cases: u64,
    /// Of the runs that passed.
    pub quickest: Option<Duration>,
    pub slowest: Option<(Duration, Vec<Case>)>,
    /// Whether it has ended for lack of inputs that had not been tried.
    pub is_exhausted: bool,
    /// The bytes of the least input that the right answers took too long for.
    pub too_slow: Option<usize>,
}

struct StressJob<'a> {
    stress: &'a Stress<'a>,
    deadline: Instant,
    cancelled: AtomicBool,
    /// The reaches at which the oracle was too slow.
    beyond_oracle: Mutex<Vec<Reach>>,
    /// The number of the first round that is known to fail, after which none need start.
    first_failure: AtomicUsize,
    /// For the hash of each input, the first round that is known to have it.
    tried: Mutex<HashMap<u64, usize>>,
    /// How many rounds there have been since the last new input.
    repeats: AtomicUsize,
}

#[derive(Default)]
struct Task {
    number: usize,
    round: Option<Round>,
    reach: Option<Reach>,
    /// With the cases.
    outcome: Option<Result<(TrialOutcome, Vec<Case>)>>,
}

impl Stress<'_> {
    /// Tries inputs until one fails or `time` is up, and tells `tick` how much of it has gone. Some
    /// are varied from the `given` cases.
    pub fn search(
        &self,
        seed: u64,
        given: &[Case],
        time: Duration,
        tick: impl Fn(Duration) + Sync,
    ) -> Result<SearchReport> {
        let (started, mut findings) = (Instant::now(), SearchReport::default());
        let search = StressJob {
            stress: self,
            deadline: started.checked_add(time).unwrap_or(started + Duration::from_secs(1 << 30)),
            cancelled: false.into(),
            beyond_oracle: Mutex::default(),
            first_failure: usize::MAX.into(),
            tried: Mutex::default(),
            repeats: 0.into(),
        };
        let has_quick_oracle = self.trials.oracle.reference.is_none();
        let schedule = Schedule::new(self.sources, seed, has_quick_oracle)?.varying(given);
        let mut schedule =
            if self.trials.quick.is_some() { schedule.mostly_small() } else { schedule };
        let (mut rounds, mut is_exhausted) = (0, false);
        let source = |task: &mut Task| {
            while search.repeats.fetch_add(1, Relaxed) < MAX_REPEATS {
                if rounds > 0 && Instant::now() >= search.deadline {
                    return Ok(Supply::End);
                }
                let round = schedule.next_round()?;
                task.reach = Some(round.reach());
                let round = match round {
                    Round::Drawn(source, request)
                        if request.reach.len <= MAX_EARLY_LEN
                            || request.cases == Some(1) && self.sources[0].schema.is_flat() =>
                    {
                        Round::Listed(self.sources[source].cases(request)?)
                    }
                    other => other,
                };
                let is_new = match &round {
                    Round::Listed(cases) | Round::Small(cases) => {
                        !cases.is_empty() && search.is_first(cases, rounds)
                    }
                    Round::Drawn(..) => true,
                };
                if is_new {
                    (task.number, task.round, rounds) = (rounds, Some(round), rounds + 1);
                    return Ok(Supply::Filled(ROUND_WEIGHT));
                }
            }
            is_exhausted = true;
            Ok(Supply::End)
        };
        let commit = |task: &mut Task, (): &mut ()| {
            tick(started.elapsed());
            let Some((outcome, cases)) = task.outcome.take().transpose()? else {
                return Ok(ControlFlow::Continue(()));
            };
            let count = cases.len() as u64;
            match outcome {
                TrialOutcome::Passed { time: None, .. } => {}
                TrialOutcome::Passed { time: Some(time), .. } => {
                    findings.quickest = Some(findings.quickest.map_or(time, |best| best.min(time)));
                    if findings.slowest.as_ref().is_none_or(|(longest, _)| time > *longest) {
                        findings.slowest = Some((time, cases));
                    }
                }
                TrialOutcome::Failed(failure) => findings.failure = Some(failure),
                TrialOutcome::Unanswered(cases) => {
                    let input = self.trials.input_of(&cases);
                    if task.number == 0 {
                        let complaint = format!(
                            "the right answers take over {:?} even for the least input",
                            self.timeout
                        );
                        return Err(error_with_saved_input(
                            &complaint,
                            &scratch_copy(input.as_bytes())?,
                        ));
                    }
                    findings.too_slow =
                        Some(findings.too_slow.map_or(input.len(), |least| least.min(input.len())));
                    return Ok(ControlFlow::Continue(()));
                }
            }
            (findings.runs, findings.cases) = (findings.runs + 1, findings.cases + count);
            Ok(if findings.failure.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        };
        threads::run(&search, || self.threads, source, commit)
            .map(|_| SearchReport { is_exhausted, ..findings })
    }
}

impl StressJob<'_> {
    fn beyond_oracle(&self) -> std::sync::MutexGuard<'_, Vec<Reach>> {
        self.beyond_oracle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether no round before that of this `number` is known to have these `cases`.
    fn is_first(&self, cases: &[Case], number: usize) -> bool {
        let hash = FixedState::default().hash_one(cases);
        let mut tried = self.tried.lock().unwrap_or_else(PoisonError::into_inner);
        let first = tried.entry(hash).or_insert_with(|| {
            self.repeats.store(0, Relaxed);
            number
        });
        *first = number.min(*first);
        *first == number
    }

    /// `None` if the round repeats another, or too few of its cases are valid to make a test.
    fn play(
        &self,
        round: Round,
        number: usize,
        reach: Reach,
    ) -> Result<Option<(TrialOutcome, Vec<Case>)>> {
        let (Stress { trials, sources, timeout, .. }, generator) =
            (self.stress, &self.stress.sources[0]);
        let cases = match round {
            Round::Listed(cases) | Round::Small(cases) => cases,
            Round::Drawn(source, request) => match sources[source].cases(request)? {
                cases if self.is_first(&cases, number) => cases,
                _ => return Ok(None),
            },
        };
        let timeouts = Timeouts { command: *timeout, oracle: *timeout, cancelled: &self.cancelled };
        let fewest = generator.schema.envelope.min_cases.max(1);
        let (cases, outcome) = match generator.filter_valid(&cases, *timeout)? {
            Some(valid) if (valid.len() as u64) < fewest => return Ok(None),
            Some(valid) => (valid.clone(), trials.run(valid, timeouts)?),
            None => (Vec::new(), TrialOutcome::Unanswered(cases)),
        };
        if matches!(outcome, TrialOutcome::Unanswered(_)) {
            self.beyond_oracle().push(reach);
        }
        Ok(Some((outcome, cases)))
    }
}

impl Job for StressJob<'_> {
    type Parcel = Task;
    type Scratch = ();

    fn parcel(&self) -> Task {
        Task::default()
    }

    fn scratch(&self) {}

    fn work(&self, task: &mut Task, (): &mut ()) {
        let is_wanted = task.number == 0
            || (Instant::now() < self.deadline && task.number < self.first_failure.load(Relaxed));
        let reach @ Reach { len, value } = task.reach.unwrap_or(Reach::ANY);
        let is_answerable =
            || !self.beyond_oracle().iter().any(|slow| len >= slow.len && value >= slow.value);
        let round = task.round.take().filter(|_| is_wanted && is_answerable());
        task.outcome = round.and_then(|round| self.play(round, task.number, reach).transpose());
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
