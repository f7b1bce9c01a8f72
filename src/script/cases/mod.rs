//! Takes over turns of a script's loop over independent cases: in lanes, or else on all threads.
//!
//! An attempt does cases up to the first that is odd in any way. The script's own loop does that
//! one, and then offers the rest again.

mod cut;
mod in_lanes;
mod on_threads;
mod rounds;

use crate::arch::Cpu;
use crate::engine::native::{LineRun, Obstacle, TracedTurn, Turns};
use crate::error::Result;
use crate::os::Mapping;
use crate::pipeline::Tuning;
pub(super) use rounds::Progress;
use rounds::Round;

/// An attempt that stops at an odd case before so many has not repaid its cost.
const MIN_WORTHWHILE_CASES: u64 = 64;
/// After so many such attempts in a row, lanes are given up.
const MAX_MISSES: u32 = 4;

/// The fastest way in which cases have been done.
#[derive(Clone, Debug, Default)]
pub(crate) enum CaseRoute {
    #[default]
    InOrder,
    /// On up to so many threads, with what has kept them out of lanes.
    Native(usize, Obstacle),
    Lanes,
}

/// Where an attempt has its cases, and where their answers go.
pub(super) struct Streams<'a> {
    pub unread: &'a [u8],
    pub mapping: Option<&'a Mapping>,
    pub write: &'a mut (dyn FnMut(&[u8]) -> Result<()> + Send),
}

pub(super) struct CaseRunner {
    tuning: Tuning,
    cpu: Cpu,
    /// The steps of other threads would not count towards a limit.
    is_enabled: bool,
    pub route: CaseRoute,
    current: Option<LoopState>,
}

/// What is known of the loop that the script is in.
#[derive(Default)]
struct LoopState {
    index: usize,
    /// How many turns have been done, by whatever means.
    turns: u64,
    next_attempt: u64,
    /// Attempts in a row that have got little done, in lanes and in all.
    lane_misses: u32,
    misses: u32,
    /// With the turn that it was traced at.
    formula: Option<(TracedTurn, u64)>,
}

impl CaseRunner {
    pub fn new(tuning: Tuning, cpu: Cpu, is_enabled: bool) -> Self {
        Self { tuning, cpu, is_enabled, route: CaseRoute::InOrder, current: None }
    }

    pub fn rewind(&mut self) {
        self.current = None;
    }

    /// Comes before each turn of the script's own.
    #[inline]
    pub fn wants_cases(&mut self, index: usize) -> bool {
        let state = match &mut self.current {
            Some(state) if state.index == index => state,
            other => other.insert(LoopState { index, ..LoopState::default() }),
        };
        let is_due = self.is_enabled && state.turns >= state.next_attempt;
        state.turns += u64::from(!is_due);
        is_due
    }

    pub fn attempt<'a>(&mut self, turns: &Turns<'a>, mut streams: Streams<'a>) -> Result<Progress> {
        let mut state = self.current.take().unwrap_or_default();
        let lines = memchr::memrchr(b'\n', streams.unread).map_or(0, |last| last + 1);
        streams.unread = &streams.unread[..lines];
        let progress =
            if lines > 0 { self.run(&mut state, turns, streams)? } else { Progress::default() };
        let is_miss = progress.has_stopped && progress.cases < MIN_WORTHWHILE_CASES;
        state.misses = if is_miss { state.misses + 1 } else { 0 };
        state.turns += progress.cases + 1;
        state.next_attempt = state.next_attempt.max(state.turns + (1 << state.misses.min(40)) / 4);
        self.current = Some(state);
        Ok(progress)
    }

    fn run<'a>(
        &mut self,
        state: &mut LoopState,
        turns: &Turns<'a>,
        streams: Streams<'a>,
    ) -> Result<Progress> {
        let round = Round { layout: turns.layout(), tuning: self.tuning, streams };
        let obstacle = match self.formula(state, turns, round.streams.unread) {
            Ok((formula, done)) => {
                let progress = in_lanes::run(formula, done, self.cpu, round)?;
                let is_miss = progress.has_stopped && progress.cases < MIN_WORTHWHILE_CASES;
                state.lane_misses = if is_miss { state.lane_misses + 1 } else { 0 };
                if progress.cases > 0 {
                    self.route = CaseRoute::Lanes;
                }
                return Ok(progress);
            }
            Err(obstacle) => obstacle,
        };
        state.lane_misses += 1;
        let threads = self.tuning.threads();
        if matches!(self.route, CaseRoute::InOrder)
            || state.lane_misses == MAX_MISSES + 1 && state.formula.is_some()
        {
            self.route = CaseRoute::Native(threads, obstacle);
        }
        if threads > 1 {
            return on_threads::run(&turns.share(), self.cpu, round);
        } else if state.lane_misses >= MAX_MISSES {
            state.next_attempt = u64::MAX;
        }
        Ok(Progress::default())
    }

    /// A formula that holds for the next turn, and how many turns it has behind it.
    fn formula<'s>(
        &self,
        state: &'s mut LoopState,
        turns: &Turns,
        unread: &[u8],
    ) -> Result<(&'s TracedTurn, u64), Obstacle> {
        let obstacle = |reason: &str| Obstacle { span: turns.span(), reason: reason.into() };
        if state.lane_misses >= MAX_MISSES {
            return Err(obstacle("cases that are not all the same few integers"));
        } else if turns.layout().iter().any(|run| *run != LineRun::One) {
            return Err(obstacle("a varying number of lines"));
        }
        let (formula, start) = match state
            .formula
            .take_if(|(formula, start)| state.turns - *start < formula.turns)
        {
            Some(known) => known,
            None => (turns.trace(&cut::words_per_line(unread, turns.layout().len()))?, state.turns),
        };
        Ok((&state.formula.insert((formula, start)).0, state.turns - start))
    }
}
