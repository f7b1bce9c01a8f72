//! Tries many small cases on the judge's solution, and chooses those that add something to a suite.
//!
//! A few [`island`]s search apart from each other, so that the result does not depend on threads.

mod answer;
mod choice;
mod climb;
mod hosts;
mod island;
mod model;
mod mutation;

use std::collections::BTreeMap;

use crate::engine::lanes::Range;
use crate::engine::native::ProbeKind;
use crate::error::Result;
use crate::generate::{Explorer, Reach, Rng, TestGenerator, TestRequest};
use crate::pipeline::for_each_in_order;
use crate::schema::{Case, Datum};
use answer::AnswerKind;
pub(crate) use answer::split_answers;
pub(crate) use choice::interleave;
use hosts::ProbeRecorder;
use island::{Island, IslandResult};
pub(crate) use model::Model;
use model::Response;
use mutation::Mutant;

const ISLANDS: usize = 4;
/// A search may take this much work, and about as much more as drawing and answering a suite does.
const BASE_WORK: u64 = 160_000_000;
/// A script is answered in the process, which saves starting Python for each test.
const BASE_WORK_FOR_SCRIPT: u64 = 4_000_000_000;
const WORK_PER_LARGEST_BYTE: u64 = 500;
const MAX_WORK_FOR_SIZE: u64 = 4_000_000_000;
/// A compiled model tries far more cases than a program does. This divides its work, and before that
/// the most work for the size.
const COMPILED_SHARE: u64 = 2;
const RUNS_OF_A_SUITE: u64 = 50;
const MAX_WORK_OF_A_RUN: u64 = 60_000_000;
/// A run may take twice the steps of the least case, and this many more.
const SPARE_STEPS: u64 = 200_000;
/// The limit on steps for the least case.
const MAX_LEAST_STEPS: u64 = 20_000_000;
/// Cases are varied up to so many items.
const MAX_ITEMS: usize = 600;
/// A large test is tried out with lists of this length.
const TRIAL_LEN: i128 = 40;
/// The work of building and validating one item of a case.
const WORK_PER_ITEM: u64 = 20;
const OPEN_FILES_PER_THREAD: usize = 8;

/// Something that a suite should have a test for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    /// A field at its lower bound or at its upper one.
    Bound(usize, bool),
    /// A probe with an outcome.
    Branch(usize, bool),
    Mutant(usize),
}

pub(crate) struct CaseSearch<'a> {
    model: &'a Model<'a>,
    /// The first is the main one.
    sources: &'a [TestGenerator<'a>],
    /// The most cases in a test.
    most: u64,
    mutants: Vec<Mutant>,
    /// What the least case takes, which is mostly the making of tables.
    least_steps: u64,
    work: u64,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// A case that the reference fails on, if there is one.
    pub failure: Option<Case>,
    /// They reach every bound and branch, and fail every mutant, that any case has.
    pub cover: Vec<Case>,
    pub mutants: usize,
    pub routes: Vec<Case>,
    /// In pairs: where a number steps, and where a small change gives another verdict.
    pub borders: Vec<Case>,
    pub flips: Vec<Case>,
    /// The first so many have different kinds of answers.
    pub by_answer: Vec<Case>,
    pub kinds: usize,
    /// Cases that take the model many steps for their size. The first is the one to grow.
    pub slow: Vec<Case>,
}

impl<'a> CaseSearch<'a> {
    /// It gets one of so many `shares` of the work that a whole suite is worth.
    pub fn new(
        model: &'a Model<'a>,
        sources: &'a [TestGenerator<'a>],
        most: u64,
        shares: u64,
    ) -> Result<Self> {
        let mutants = Mutant::all(model.probes());
        let mut search = Self { model, sources, most, mutants, least_steps: 0, work: 0 };
        let mut runner = model.runner()?;
        if let Some(least) = sources[0].least()
            && runner.load(&search.alone(&least)?)
        {
            search.least_steps = runner.run(MAX_LEAST_STEPS, &mut ())?.1;
        }
        let share = if model.is_program() { 1 } else { COMPILED_SHARE };
        let for_size = (sources[0].largest_case() as u64)
            .saturating_mul(WORK_PER_LARGEST_BYTE)
            .min(MAX_WORK_FOR_SIZE / share);
        // Probes make steps several times as slow.
        let for_runs =
            runner.work.min(MAX_WORK_OF_A_RUN) * RUNS_OF_A_SUITE / if most > 1 { 4 } else { 1 };
        let base = if model.script().is_some() { BASE_WORK_FOR_SCRIPT } else { BASE_WORK };
        search.work = (base / shares.min(2) + for_size + for_runs) / share;
        Ok(search)
    }

    fn max_steps(&self) -> u64 {
        SPARE_STEPS + 2 * self.least_steps
    }

    /// A mutant that takes more than this, where the model takes `steps`, has failed.
    fn steps_of_mutant(&self, steps: u64) -> u64 {
        2 * steps + 6 * steps.saturating_sub(self.least_steps) + 2_000
    }

    /// The cases of a valid input that has nothing else to it than `case`.
    fn alone(&self, case: &Case) -> Result<Vec<Case>> {
        match self.model.is_solve() || self.sources[0].schema.envelope.min_cases <= 1 {
            true => Ok(vec![case.clone()]),
            false => Ok(self.sources[0].pack(vec![case.clone()], self.most)?.concat()),
        }
    }

    fn explorer(&self, source: usize, rng: Rng) -> Result<Explorer<'a>> {
        Explorer::new(&self.sources[source], rng, !self.model.is_solve())
    }

    /// Those other than mutants that the watched run on `case` has reached.
    fn goals_of(&self, case: &Case, recorder: &ProbeRecorder, ranges: &[Range]) -> Vec<Goal> {
        let mut goals = Vec::new();
        for (index, (stats, probe)) in
            recorder.probe_stats.iter().zip(self.model.probes()).enumerate()
        {
            let is_taken = |&outcome: &bool| {
                probe.kind == ProbeKind::Test && stats.hits[usize::from(outcome)] > 0
            };
            goals.extend(
                [false, true]
                    .into_iter()
                    .filter(is_taken)
                    .map(|outcome| Goal::Branch(index, outcome)),
            );
        }
        for (field, (datum, range)) in case.iter().zip(ranges).enumerate() {
            let is_at = |&is_upper: &bool| {
                datum.number() == Some(if is_upper { range.high } else { range.low })
            };
            goals.extend(
                [false, true]
                    .into_iter()
                    .filter(is_at)
                    .map(|is_upper| Goal::Bound(field, is_upper)),
            );
        }
        goals
    }

    /// The `seeds` are cases to start from. `tick` is told how many of how many parts are done.
    pub fn run(
        &self,
        seeds: &[Case],
        rng: &mut Rng,
        threads: usize,
        tick: impl Fn(usize, usize) + Sync,
    ) -> Result<Findings> {
        let sources = std::iter::repeat_n(0, ISLANDS).chain(1..self.sources.len());
        let islands: Vec<_> = sources
            .enumerate()
            .map(|(number, source)| (number, source, Rng::new(rng.next_u64(), 0)))
            .collect();
        let search = |&(number, source, rng): &(usize, usize, Rng)| {
            let seeds = seeds.iter().skip(number).step_by(islands.len()).cloned();
            Island::new(self, &self.sources[source], self.explorer(source, rng)?)?
                .search(seeds, self.work / ISLANDS as u64)
        };
        let mut results: Vec<IslandResult> = Vec::new();
        for_each_in_order(&islands, threads, OPEN_FILES_PER_THREAD, search, |_, result| {
            results.push(result?);
            tick(results.len(), islands.len());
            Ok(())
        })?;
        let (cover, mutants) = self.cover(&results, self.explorer(0, *rng)?.ranges())?;
        let (by_answer, kinds) = choice::by_answer(&results);
        let flips = choice::flips(&results);
        let finds = interleave(vec![by_answer.iter().collect(), flips.iter().collect()]);
        let slow = self.slow_cases(&finds, *rng, threads)?;
        let pairs = results.iter().map(|it| it.borders.chunks(2).collect());
        Ok(Findings {
            failure: results.iter().find_map(|it| it.failure.clone()),
            cover,
            mutants,
            routes: choice::routes(&results),
            borders: interleave(pairs.collect()).concat(),
            flips,
            by_answer,
            kinds,
            slow,
        })
    }

    /// Tries out some of the `requests` with short lists. The kinds of their answers take turns,
    /// and the slowest of each comes first.
    pub fn rank(
        &self,
        requests: impl Iterator<Item = (usize, TestRequest)>,
    ) -> Result<Vec<(usize, TestRequest)>> {
        let mut explorers = (0..self.sources.len())
            .map(|it| self.explorer(it, Rng::new(0, 0)))
            .collect::<Result<Vec<_>>>()?;
        let (mut runner, mut kinds) = (self.model.runner()?, BTreeMap::<_, Vec<_>>::new());
        for (source, request) in requests {
            let short = TestRequest { reach: Reach { len: TRIAL_LEN, ..request.reach }, ..request };
            let Some(cases) =
                explorers[source].preview(short).map(|case| self.alone(&case)).transpose()?
            else {
                continue;
            };
            if runner.work > self.work / 4 && kinds.values().map(Vec::len).sum::<usize>() >= 8 {
                break;
            } else if runner.load(&cases) {
                let (response, steps) = runner.run(self.max_steps(), &mut ())?;
                let kind = match &response {
                    Response::Answer(text) => {
                        split_answers(text, &self.model.file.settings.prefix, cases.len())
                    }
                    _ => None,
                };
                kinds
                    .entry(kind.map(|it| AnswerKind::of(it[0])))
                    .or_default()
                    .push((steps, source, request));
            }
        }
        let mut kinds: Vec<_> = kinds.into_values().collect();
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.len()));
        let ranked = kinds.into_iter().map(|mut kind| {
            let slowest = (0..kind.len()).max_by_key(|&index| kind[index].0).unwrap_or(0);
            kind.swap(0, slowest);
            kind.into_iter().map(|(_, source, request)| (source, request)).collect()
        });
        Ok(interleave(ranked.collect()))
    }
}

fn items_in(case: &[Datum]) -> usize {
    case.iter().map(Datum::count).sum()
}
