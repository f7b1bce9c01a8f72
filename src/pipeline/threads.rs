//! Source, work, ordered commit: the one place where threads meet.
//!
//! The calling thread fills parcels from the source, and works on them too when it is ahead.
//! Whoever finishes the parcel that is next in order commits it and any that were waiting behind
//! it. Nobody spins, and once the helpers have started nothing allocates.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope};

use crate::error::{Error, Result};

/// Starting threads costs about as much as working on this many bytes.
const WORTH_THREADS: usize = 1 << 20;
/// Enough to keep everyone busy while one thread is held up in a write.
const PARCELS_PER_HELPER: usize = 5;
/// With more than this waiting for each helper, the calling thread is ahead.
const BACKLOG_PER_HELPER: usize = 2;
/// Where one parcel can take as long as dozens, so many may be under way, if they are small.
const SMALL_PARCELS_PER_HELPER: usize = 48;
const SMALL_BYTES_PER_HELPER: usize = 1 << 20;

/// Whether a parcel's bytes say how long it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    Even,
    Uneven,
}

/// Work that can be done on parcels in any order.
pub(crate) trait Job: Sync {
    /// What travels from the source to the commit. Parcels are reused.
    type Parcel: Send;
    /// What each thread keeps for itself.
    type Scratch;

    fn parcel(&self) -> Self::Parcel;
    fn scratch(&self) -> Self::Scratch;
    fn work(&self, parcel: &mut Self::Parcel, scratch: &mut Self::Scratch);

    fn pace(&self) -> Pace {
        Pace::Even
    }

    /// Whether the commit has left the rest of this parcel, and all later ones, to the calling
    /// thread.
    fn needs_caller(&self, _: &Self::Parcel) -> bool {
        false
    }

    /// Says that the work under way is no longer wanted.
    fn cancel(&self) {}
}

/// What a source did with a parcel.
pub(crate) enum Supply {
    /// Filled it with about this many bytes' worth of work.
    Filled(usize),
    /// Nothing yet.
    Idle,
    End,
}

/// How many large parcels can be under way.
pub(super) fn most_parcels(threads: usize) -> usize {
    PARCELS_PER_HELPER * threads
}

/// Runs `job` on at most `threads()` threads until the source ends or the commit breaks off, and
/// returns how many threads took part. A source's error comes after those of earlier parcels.
pub(crate) fn run<J: Job>(
    job: &J,
    threads: impl Fn() -> usize,
    source: impl FnMut(&mut J::Parcel) -> Result<Supply>,
    commit: impl FnMut(&mut J::Parcel, &mut J::Scratch) -> Result<ControlFlow<()>> + Send,
) -> Result<usize> {
    let state = State {
        free: vec![job.parcel()],
        filled: VecDeque::new(),
        finished: Vec::from([None]),
        supplied: 0,
        committed: 0,
        commit: Some(commit),
        is_left_to_caller: false,
        stopped: false,
        error: None,
    };
    let pipeline = Pipeline {
        job,
        state: Mutex::new(state),
        work_waits: Condvar::new(),
        progress: Condvar::new(),
    };
    let led = thread::scope(|scope| pipeline.lead(scope, threads, source));
    pipeline.lock().error.take().map_or(led, Err)
}

struct Pipeline<'j, J: Job, C> {
    job: &'j J,
    state: Mutex<State<J::Parcel, C>>,
    /// Wakes a helper.
    work_waits: Condvar,
    /// Wakes the calling thread.
    progress: Condvar,
}

struct State<P, C> {
    free: Vec<P>,
    /// With their numbers, in order.
    filled: VecDeque<(usize, P)>,
    /// By number modulo the length, which is the number of parcels.
    finished: Vec<Option<P>>,
    supplied: usize,
    committed: usize,
    /// `None` while a thread is using it.
    commit: Option<C>,
    is_left_to_caller: bool,
    stopped: bool,
    error: Option<Error>,
}

impl<P, C> State<P, C> {
    /// The place of the parcel whose turn it is.
    fn next_finished(&mut self) -> &mut Option<P> {
        let slot = self.committed % self.finished.len();
        &mut self.finished[slot]
    }
}

type Guard<'a, J, C> = MutexGuard<'a, State<<J as Job>::Parcel, C>>;

impl<J: Job, C> Pipeline<'_, J, C> {
    fn lock(&self) -> Guard<'_, J, C> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<J, C> Pipeline<'_, J, C>
where
    J: Job,
    C: FnMut(&mut J::Parcel, &mut J::Scratch) -> Result<ControlFlow<()>> + Send,
{
    fn lead<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        threads: impl Fn() -> usize,
        mut source: impl FnMut(&mut J::Parcel) -> Result<Supply>,
    ) -> Result<usize> {
        let _stop = StopOnExit(self);
        let mut scratch = self.job.scratch();
        let (mut helpers, mut supplied_bytes, mut last_bytes, mut ended) = (None, 0, 0, None);
        let is_even = self.job.pace() == Pace::Even;
        let mut state = self.lock();
        while !state.stopped && (ended.is_none() || state.committed < state.supplied) {
            // Alone, this thread must finish each parcel before a read can block it.
            let under_way = state.supplied - state.committed;
            let others = helpers.filter(|_| !state.is_left_to_caller).unwrap_or(0);
            let is_behind = state.filled.len() <= BACKLOG_PER_HELPER * others
                && under_way <= PARCELS_PER_HELPER * others;
            let are_small =
                !is_even && under_way.saturating_mul(last_bytes) < SMALL_BYTES_PER_HELPER * others;
            if state.is_left_to_caller && state.next_finished().is_some() {
                state = self.commit_finished(state, &mut scratch);
            } else if ended.is_none()
                && (is_behind || are_small)
                && let Some(mut parcel) = state.free.pop()
            {
                drop(state);
                let supply = source(&mut parcel);
                if helpers.is_none()
                    && (supplied_bytes >= WORTH_THREADS || !is_even)
                    && matches!(supply, Ok(Supply::Filled(_)))
                {
                    helpers = Some(self.start_helpers(scope, threads() - 1));
                }
                state = self.lock();
                match supply {
                    Ok(Supply::Filled(bytes)) => {
                        (supplied_bytes, last_bytes) =
                            (supplied_bytes.saturating_add(bytes), bytes);
                        let number = state.supplied;
                        state.filled.push_back((number, parcel));
                        state.supplied += 1;
                        self.work_waits.notify_one();
                    }
                    Ok(Supply::Idle) => state.free.push(parcel),
                    Ok(Supply::End) => ended = Some(Ok(())),
                    Err(error) => ended = Some(Err(error)),
                }
            } else {
                // The newest parcel is still in this thread's cache.
                let take = if is_even { VecDeque::pop_back } else { VecDeque::pop_front };
                state = self.work_or_wait(state, take, &mut scratch, &self.progress);
            }
        }
        match ended {
            // Once the commit has broken off, the source's error lies beyond what counts.
            Some(Err(error)) if !state.stopped => Err(error),
            _ => Ok(1 + helpers.filter(|_| !state.is_left_to_caller).unwrap_or(0)),
        }
    }

    /// Returns how many the system allowed. No parcel may be under way.
    fn start_helpers<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        wanted: usize,
    ) -> usize {
        let spawn = |_: &usize| thread::Builder::new().spawn_scoped(scope, || self.help()).is_ok();
        let helpers = (0..wanted).take_while(spawn).count();
        let more = match self.job.pace() {
            Pace::Even => PARCELS_PER_HELPER * helpers,
            Pace::Uneven => SMALL_PARCELS_PER_HELPER * helpers,
        };
        let mut state = self.lock();
        state.free.reserve(more + 1);
        state.free.extend((0..more).map(|_| self.job.parcel()));
        state.filled.reserve(more + 1);
        state.finished.resize_with(more + 1, || None);
        helpers
    }

    fn help(&self) {
        let _stop = StopOnExit(self);
        let mut scratch = self.job.scratch();
        let mut state = self.lock();
        while !state.stopped {
            state = self.work_or_wait(state, VecDeque::pop_front, &mut scratch, &self.work_waits);
        }
    }

    fn work_or_wait<'a>(
        &'a self,
        mut state: Guard<'a, J, C>,
        take: impl FnOnce(&mut VecDeque<(usize, J::Parcel)>) -> Option<(usize, J::Parcel)>,
        scratch: &mut J::Scratch,
        signal: &Condvar,
    ) -> Guard<'a, J, C> {
        let Some((number, mut parcel)) = take(&mut state.filled) else {
            return signal.wait(state).unwrap_or_else(PoisonError::into_inner);
        };
        drop(state);
        self.job.work(&mut parcel, scratch);
        let mut state = self.lock();
        let slot = number % state.finished.len();
        state.finished[slot] = Some(parcel);
        if state.is_left_to_caller {
            self.progress.notify_one();
            return state;
        }
        self.commit_finished(state, scratch)
    }

    /// Never inlined, so that a profile shows what only one thread can do.
    #[inline(never)]
    fn commit_finished<'a>(
        &'a self,
        mut state: Guard<'a, J, C>,
        scratch: &mut J::Scratch,
    ) -> Guard<'a, J, C> {
        let Some(mut commit) = state.commit.take() else { return state };
        while !state.stopped {
            let Some(mut parcel) = state.next_finished().take() else { break };
            drop(state);
            let flow = commit(&mut parcel, scratch);
            state = self.lock();
            state.stopped |= !matches!(flow, Ok(ControlFlow::Continue(())));
            state.error = flow.err();
            let needs_caller = self.job.needs_caller(&parcel);
            if state.stopped || needs_caller {
                self.job.cancel();
            }
            self.progress.notify_one();
            if needs_caller {
                state.is_left_to_caller = true;
                *state.next_finished() = Some(parcel);
                break;
            }
            state.committed += 1;
            state.free.push(parcel);
        }
        state.commit = Some(commit);
        state
    }
}

/// Releases every thread when one leaves, be it by a panic in a user's kernel or writer.
struct StopOnExit<'a, 'j, J: Job, C>(&'a Pipeline<'j, J, C>);

impl<J: Job, C> Drop for StopOnExit<'_, '_, J, C> {
    fn drop(&mut self) {
        self.0.lock().stopped = true;
        self.0.job.cancel();
        self.0.work_waits.notify_all();
        self.0.progress.notify_all();
    }
}
