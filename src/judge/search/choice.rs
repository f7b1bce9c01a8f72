//! Chooses a few of the cases that the islands have kept.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::AnswerKind;
use super::hosts::ProbeRecorder;
use super::island::{IslandResult, KindRecord, Route};
use super::model::Response;
use super::{CaseSearch, Goal};
use crate::engine::lanes::Range;
use crate::error::Result;
use crate::schema::Case;

/// A goal that no island reached within so many cases gets two tests, where there are two.
const EASY_TRIES: usize = 30;
const MAX_ROUTES: usize = 24;
/// With more different words than this, the answers are data and no verdicts.
const MAX_VERDICTS: usize = 12;
/// One of those still counts as a kind if one answer in so many has it.
const COMMON_WORD: usize = 20;

impl CaseSearch<'_> {
    /// Cases that together reach every goal that any has, and how many mutants they fail.
    pub(super) fn cover(
        &self,
        results: &[IslandResult],
        ranges: &[Range],
    ) -> Result<(Vec<Case>, usize)> {
        let mut firsts: Vec<_> = results.iter().flat_map(|it| &it.firsts).collect();
        // Those that were found late reach what is hard, and most of the rest on their way.
        firsts.sort_by_key(|&(tries, _)| std::cmp::Reverse(tries));
        let mut counts: BTreeMap<_, usize> =
            results.iter().flat_map(|it| &it.goals).map(|&goal| (goal, 0)).collect();
        let (mut runner, mut recorder) =
            (self.model.runner()?, ProbeRecorder::new(self.model.probes(), &self.mutants));
        let mut chosen = Vec::new();
        for (tries, case) in firsts {
            let wanted = if *tries > EASY_TRIES { 2 } else { 1 };
            let is_open = |goal: &Goal| counts.get(goal).is_some_and(|&count| count < wanted);
            recorder
                .look_for((0..self.mutants.len()).filter(|&mutant| is_open(&Goal::Mutant(mutant))));
            let mut goals = Vec::new();
            if !self.model.is_program()
                && runner.load(&self.alone(case)?)
                && let (Response::Answer(answer), steps) =
                    runner.run(self.max_steps(), &mut recorder)?
            {
                for &mutant in &recorder.infected {
                    let is_failed = runner.tells_apart(
                        &mut { self.mutants[mutant] },
                        &answer,
                        self.steps_of_mutant(steps),
                    )?;
                    if is_failed {
                        goals.push(Goal::Mutant(mutant));
                    }
                }
            }
            goals.extend(
                self.goals_of(case, &recorder, ranges)
                    .into_iter()
                    .filter(|goal| counts.get(goal) == Some(&0)),
            );
            if !goals.is_empty() && !chosen.contains(case) {
                chosen.push(case.clone());
                for goal in goals {
                    *counts.entry(goal).or_default() += 1;
                }
            }
        }
        chosen.reverse();
        Ok((
            chosen,
            counts
                .iter()
                .filter(|&(goal, &count)| matches!(goal, Goal::Mutant(_)) && count > 0)
                .count(),
        ))
    }
}

/// A case for each route that is no part of another.
pub(super) fn routes(results: &[IslandResult]) -> Vec<Case> {
    let all: Option<Vec<_>> = results.iter().map(|it| it.routes.as_ref()).collect();
    let all: BTreeMap<&Route, &Case> =
        all.into_iter().flatten().flatten().map(|(route, case)| (route, case)).collect();
    let is_whole = |route: &Route| {
        route.len() > 1 && !all.keys().any(|&other| other != route && route.is_subset(other))
    };
    all.iter()
        .filter(|(route, _)| is_whole(route))
        .map(|(_, &case)| case.clone())
        .take(MAX_ROUTES)
        .collect()
}

/// The kinds take turns, verdicts first and then the rarest, each with its larger cases first.
pub(super) fn by_answer(results: &[IslandResult]) -> (Vec<Case>, usize) {
    let mut kinds = BTreeMap::<&AnswerKind, (usize, BTreeSet<_>)>::new();
    for (kind, KindRecord { count, cases }) in results.iter().flat_map(|it| &it.kinds) {
        let (total, all) = kinds.entry(kind).or_default();
        *total += count;
        all.extend(cases);
    }
    let total: usize = kinds.values().map(|(count, _)| count).sum();
    if kinds.keys().filter(|kind| kind.is_word()).count() > MAX_VERDICTS {
        kinds.retain(|kind, (count, _)| !kind.is_word() || *count * COMMON_WORD >= total);
    }
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_by_key(|&(kind, (count, _))| (!kind.is_word(), count));
    let lists = kinds.iter().map(|(_, (_, cases))| {
        let mut cases: Vec<_> = cases.iter().rev().collect();
        // Each size once, before any a second time.
        let turns: Vec<_> = cases.chunk_by(|a, b| a.0 == b.0).map(<[_]>::to_vec).collect();
        cases = interleave(turns);
        cases.into_iter().map(|&(_, case)| case.clone()).collect()
    });
    (interleave(lists.collect()), kinds.len())
}

/// Pairs of neighbours with different verdicts, the larger ones first.
pub(super) fn flips(results: &[IslandResult]) -> Vec<Case> {
    let pairs = results.iter().map(|it| it.flips.values().rev().collect());
    interleave(pairs.collect()).into_iter().flatten().cloned().collect()
}

/// The first of every list, then the second of each, and so on.
pub(crate) fn interleave<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut all: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    all.sort_by_key(|&(turn, _)| turn);
    all.into_iter().map(|(_, item)| item).collect()
}
