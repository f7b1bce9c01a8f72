//! One thread's search. It keeps each case that shows something new, and varies those.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::answer::{AnswerKind, split_answers};
use super::hosts::{DropOneTerm, MAX_CHOICES, ProbeRecorder};
use super::model::{ModelRunner, Response};
use super::{CaseSearch, Goal, MAX_ITEMS, WORK_PER_ITEM, items_in};
use crate::engine::native::ProbeKind;
use crate::error::Result;
use crate::generate::{Explorer, TestGenerator};
use crate::schema::{Case, Datum};

const WORK_PER_CASE: u64 = 3_000;
/// A mutant that has gone another way so often, and still answered right, is tried half as often.
const MISSES_PER_HALVING: usize = 6;
/// A program answers up to so many cases in a run.
const BATCH: u64 = 200;
/// A search ends once it has tried so many cases, and four times as many as led to its last find.
const MIN_TRIES: usize = 3000;
/// It takes up to so many borders of the answer, with at most this part of its work.
const MAX_BORDERS: usize = 4;
const BORDER_SHARE: u64 = 4;
/// It keeps the cases of at most so many kinds of answers, and so many of each.
const MAX_KINDS: usize = 64;
const CASES_PER_KIND: usize = 8;

/// For each `min` and `max` whose deciding term the answer needs: its turn in the run, and that
/// term.
pub(super) type Route = BTreeSet<(usize, usize, i128)>;

#[derive(Default)]
pub(super) struct KindRecord {
    pub count: usize,
    /// Each of another size.
    pub cases: BTreeMap<u32, Case>,
}

#[derive(Default)]
pub(super) struct IslandResult {
    /// Each case that was the first to reach some goals, with how many were tried before it.
    pub firsts: Vec<(usize, Case)>,
    pub goals: BTreeSet<Goal>,
    pub kinds: BTreeMap<AnswerKind, KindRecord>,
    /// Neighbours that have different answers.
    pub borders: Vec<Case>,
    /// For a size and two kinds of answers of which one is a verdict, neighbours that have them.
    pub flips: BTreeMap<(u32, [AnswerKind; 2]), [Case; 2]>,
    /// `None` where loops make the routes endless.
    pub routes: Option<Vec<(Route, Case)>>,
    /// A valid case that the reference fails on.
    pub failure: Option<Case>,
}

/// What makes a case worth varying, though not worth a test.
#[derive(PartialEq, Eq, Hash)]
enum Novelty {
    /// A test, an outcome, and the logarithm of how often a run had it.
    Hits(usize, usize, u32),
    Infection(usize),
    Choices(u64),
}

pub(super) struct Island<'a> {
    search: &'a CaseSearch<'a>,
    generator: &'a TestGenerator<'a>,
    explorer: Explorer<'a>,
    runner: ModelRunner<'a>,
    recorder: ProbeRecorder<'a>,
    pool: Vec<Case>,
    /// By their hashes, the cases so far and the kinds of their answers.
    tried: HashMap<u64, Option<AnswerKind>>,
    /// Likewise, the case that each of those now being tried is a variation of.
    parents: HashMap<u64, Case>,
    novelties: HashSet<Novelty>,
    /// For each probe, the least distance so far and the case that had it.
    closest: Vec<(u128, Option<Case>)>,
    /// For each mutant that is alive.
    misses: BTreeMap<usize, usize>,
    attempts: usize,
    last_find: usize,
    border_work: u64,
    result: IslandResult,
}

impl<'a> Island<'a> {
    pub fn new(
        search: &'a CaseSearch<'a>,
        generator: &'a TestGenerator<'a>,
        explorer: Explorer<'a>,
    ) -> Result<Self> {
        let (probes, mutants) = (search.model.probes(), &search.mutants);
        Ok(Self {
            search,
            generator,
            explorer,
            runner: search.model.runner()?,
            recorder: ProbeRecorder::new(probes, mutants),
            pool: Vec::new(),
            tried: HashMap::default(),
            parents: HashMap::default(),
            novelties: HashSet::default(),
            closest: vec![(u128::MAX, None); probes.len()],
            misses: (0..mutants.len()).map(|mutant| (mutant, 0)).collect(),
            attempts: 0,
            last_find: 0,
            border_work: 0,
            result: IslandResult { routes: Some(Vec::new()), ..IslandResult::default() },
        })
    }

    fn work(&self) -> u64 {
        self.runner.work
            + self.explorer.work() * WORK_PER_ITEM
            + self.attempts as u64 * WORK_PER_CASE
    }

    /// Tries the `seeds` first, with up to a third of its `work`.
    pub fn search(
        mut self,
        mut seeds: impl Iterator<Item = Case>,
        work: u64,
    ) -> Result<IslandResult> {
        let batch = if self.search.model.is_program() { self.search.most.min(BATCH) } else { 1 };
        while self.work() < work
            && self.attempts < MIN_TRIES.max(4 * self.last_find)
            && self.result.failure.is_none()
        {
            let mut cases = Vec::new();
            for _ in 0..batch {
                self.attempts += 1;
                let seed = if self.work() < work / 3 { seeds.next() } else { None };
                let case =
                    seed.filter(|it| self.explorer.is_valid(it)).or_else(|| self.next_case());
                if let Some(case) = case.filter(|it| !self.tried.contains_key(&hash_of(it))) {
                    self.tried.insert(hash_of(&case), None);
                    cases.push(case);
                }
            }
            self.try_cases(cases)?;
            self.parents.clear();
            let wants_border = self.result.borders.len() < 2 * MAX_BORDERS
                && BORDER_SHARE * self.border_work < self.work().saturating_sub(work / 4);
            if wants_border && batch == 1 {
                let before = self.work();
                self.seek_border()?;
                self.border_work += self.work() - before + WORK_PER_CASE;
            }
        }
        Ok(self.result)
    }

    fn next_case(&mut self) -> Option<Case> {
        if self.pool.is_empty() || !self.generator.may_edit() || self.explorer.rng.index(4) == 0 {
            return self.explorer.fresh();
        }
        let (parent, donor) = (self.parent(), self.explorer.rng.index(self.pool.len()));
        let case = self
            .explorer
            .vary(&parent, &self.pool[donor])
            .filter(|it| items_in(it) <= MAX_ITEMS)?;
        self.parents.insert(hash_of(&case), parent);
        Some(case)
    }

    /// One with a rare kind of answer, one that nearly reached something or another verdict, a
    /// recent one, or any.
    fn parent(&mut self) -> Case {
        let (rng, kinds, len) = (&mut self.explorer.rng, &self.result.kinds, self.pool.len());
        let flips = &self.result.flips;
        let special = match rng.index(if flips.is_empty() { 4 } else { 6 }) {
            0 | 1 if self.closest.is_empty() || rng.index(2) == 0 => {
                let rivals = [(); 2].map(|()| kinds.values().nth(rng.index(kinds.len().max(1))));
                let cases = &rivals
                    .into_iter()
                    .flatten()
                    .min_by_key(|kind| kind.count)
                    .map(|kind| &kind.cases);
                cases.and_then(|cases| cases.values().nth(rng.index(cases.len().max(1))))
            }
            0 | 1 => (0..8).find_map(|_| match &self.closest[rng.index(self.closest.len())] {
                (1.., case) => case.as_ref(),
                _ => None,
            }),
            2 => self.pool.get(len - 1 - rng.index(len.min(8))),
            3 => None,
            _ => flips
                .values()
                .nth(rng.index(flips.len()).max(rng.index(flips.len())))
                .map(|pair| &pair[rng.index(2)]),
        };
        special.unwrap_or_else(|| &self.pool[rng.index(len)]).clone()
    }

    /// Returns the answer to the last.
    fn try_cases(&mut self, mut cases: Vec<Case>) -> Result<Option<Vec<u8>>> {
        let real = cases.len();
        if real > 0
            && !self.search.model.is_solve()
            && (real > 1 || self.generator.schema.envelope.min_cases > 1)
        {
            cases = self
                .explorer
                .pack(cases, [self.generator.schema.envelope.min_cases, self.search.most])
                .into_iter()
                .next()
                .unwrap_or_default();
        }
        if cases.is_empty() || !self.runner.load(&cases) {
            return Ok(None);
        }
        let rng = &mut self.explorer.rng;
        let is_due = |(&mutant, &misses): (&usize, &usize)| {
            (rng.index(1 << (misses / MISSES_PER_HALVING).min(10)) == 0).then_some(mutant)
        };
        self.recorder.look_for(self.misses.iter().filter_map(is_due));
        let (answer, steps) = match self.runner.run(self.search.max_steps(), &mut self.recorder)? {
            (Response::Answer(answer), steps) => (answer, steps),
            (Response::Failure(Some(rejection)), _) => {
                self.explorer.note_failure_of_solve(&rejection);
                return Ok(None);
            }
            (Response::Failure(None), _) => {
                self.result.failure = cases.into_iter().next();
                return Ok(None);
            }
            (Response::Unfinished, _) => return Ok(None),
        };
        let prefix = &self.search.model.file.settings.prefix;
        let answers = split_answers(&answer, prefix, cases.len()).unwrap_or_default();
        for (index, case) in cases.iter().enumerate().take(real) {
            let is_new_answer = answers.get(index).is_some_and(|it| self.note_answer(case, it));
            if self.note_run(case, &answer, steps)? | is_new_answer || self.pool.is_empty() {
                self.pool.push(case.clone());
                self.last_find = self.attempts;
            }
        }
        Ok(Some(answer))
    }

    fn note_answer(&mut self, case: &Case, answer: &[u8]) -> bool {
        let (kind, size) =
            (AnswerKind::of(answer), size_of_case(case).min(CASES_PER_KIND as u32 - 1));
        self.note_flip(case, &kind, size);
        let kinds = &mut self.result.kinds;
        if kinds.len() >= MAX_KINDS && kind.is_word() && !kinds.contains_key(&kind) {
            return false;
        }
        let record = kinds.entry(kind).or_default();
        record.count += 1;
        // Later cases take the place of earlier ones now and then, so that they keep moving.
        let is_new = !record.cases.contains_key(&size);
        if is_new || self.explorer.rng.index(4) == 0 {
            record.cases.insert(size, case.clone());
        }
        is_new
    }

    fn note_flip(&mut self, case: &Case, kind: &AnswerKind, size: u32) {
        self.tried.insert(hash_of(case), Some(kind.clone()));
        let Some(parent) = self.parents.remove(&hash_of(case)) else { return };
        let Some(Some(old)) = self.tried.get(&hash_of(&parent)) else { return };
        if old.verdict() != kind.verdict() && self.result.kinds.len() < MAX_KINDS {
            let mut sides = [(old.clone(), parent), (kind.clone(), case.clone())];
            sides.sort_by(|a, b| a.0.cmp(&b.0));
            let [(low, below), (high, above)] = sides;
            self.result.flips.insert((size, [low, high]), [below, above]);
        }
    }

    /// Whether the run that has just been watched has shown anything new.
    fn note_run(&mut self, case: &Case, answer: &[u8], steps: u64) -> Result<bool> {
        let (mut goals, mut is_new) =
            (self.search.goals_of(case, &self.recorder, self.explorer.ranges()), false);
        for (index, (stats, probe)) in
            self.recorder.probe_stats.iter().zip(self.search.model.probes()).enumerate()
        {
            for (outcome, &hits) in stats
                .hits
                .iter()
                .enumerate()
                .filter(|&(_, &hits)| hits > 0 && probe.kind == ProbeKind::Test)
            {
                is_new |= self.novelties.insert(Novelty::Hits(index, outcome, hits.ilog2().min(5)));
            }
            if stats.distance < self.closest[index].0 {
                self.closest[index] = (stats.distance, Some(case.clone()));
            }
        }
        for mutant in std::mem::take(&mut self.recorder.infected) {
            is_new |= self.novelties.insert(Novelty::Infection(mutant));
            if self.runner.tells_apart(
                &mut { self.search.mutants[mutant] },
                answer,
                self.search.steps_of_mutant(steps),
            )? {
                self.misses.remove(&mutant);
                goals.push(Goal::Mutant(mutant));
            } else {
                self.misses.entry(mutant).and_modify(|misses| *misses += 1);
            }
        }
        let known = self.result.goals.len();
        self.result.goals.extend(goals);
        let is_first = self.result.goals.len() > known;
        if is_first {
            self.result.firsts.push((self.attempts, case.clone()));
        }
        Ok(self.note_route(case, answer, steps)? || is_first || is_new)
    }

    /// A solution may forget one combination of terms, which no single mutant does.
    fn note_route(&mut self, case: &Case, answer: &[u8], steps: u64) -> Result<bool> {
        let choices = &self.recorder.choices;
        self.result.routes.take_if(|_| choices.len() > MAX_CHOICES);
        let Some(routes) = self.result.routes.as_mut().filter(|_| choices.len() > 1) else {
            return Ok(false);
        };
        if !self.novelties.insert(Novelty::Choices(FixedState::default().hash_one(choices))) {
            return Ok(false);
        }
        let mut route = Route::new();
        for (choice, &(probe, term)) in choices.iter().enumerate() {
            let detour = &mut DropOneTerm { probes: self.search.model.probes(), choice, passed: 0 };
            if let Some(term) = term
                && self.runner.tells_apart(detour, answer, self.search.steps_of_mutant(steps))?
            {
                route.insert((choice, probe, term));
            }
        }
        let is_new = !routes.iter().any(|(known, _)| route.is_subset(known));
        if is_new {
            routes.push((route, case.clone()));
        }
        Ok(true)
    }

    /// Bisects on one number for a place where the answer changes after it has stayed the same.
    fn seek_border(&mut self) -> Result<()> {
        let Some(mut near) = (!self.pool.is_empty()).then(|| self.parent()) else { return Ok(()) };
        let Some((path, [mut inner, mut outer])) = self.explorer.pick_number(&near) else {
            return Ok(());
        };
        let (Some(answer), mut far, mut has_stayed) =
            (self.try_cases(vec![near.clone()])?, None, false)
        else {
            return Ok(());
        };
        let mut value = outer;
        while value != inner {
            let Some(case) = self.explorer.with_number(&near, &path, value) else { return Ok(()) };
            match self.try_cases(vec![case.clone()])? {
                Some(other) if other != answer => (outer, far) = (value, Some(case)),
                Some(_) if far.is_some() => (inner, near, has_stayed) = (value, case, true),
                _ => return Ok(()),
            }
            value = if inner.abs_diff(outer) > 1 { inner.midpoint(outer) } else { inner };
        }
        self.result
            .borders
            .extend(far.filter(|_| has_stayed).into_iter().flat_map(|far| [near.clone(), far]));
        Ok(())
    }
}

fn hash_of(case: &[Datum]) -> u64 {
    FixedState::default().hash_one(case)
}

/// A small number that grows with the lists, or in a case without any with the values.
fn size_of_case(case: &[Datum]) -> u32 {
    let largest = case
        .iter()
        .map(|it| it.number().map(i128::unsigned_abs))
        .try_fold(1, |most, it| Some(it?.max(most)));
    largest.map_or(items_in(case).max(1).ilog2(), |largest| largest.ilog2().isqrt())
}
