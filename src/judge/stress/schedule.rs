//! Which inputs to try, and in what order.

use std::collections::BTreeMap;

use super::Case;
use crate::error::Result;
use crate::formula::arithmetic::{Binary, Unary};
use crate::formula::graph::Operation;
use crate::judge::generate::{Dice, Generator, Order, Profile};

/// More would test the command's speed and little else.
const LARGEST_TEST: u64 = 100_000;
/// The sizes of the first tests, whose values are small too.
const OPENING: [u64; 8] = [1, 1, 2, 3, 5, 10, 30, 100];
/// Then the profiles take turns; `None` is a turn for the assorted cases.
const TURNS: [Option<Profile>; 8] = [
    None,
    Some(Profile::Mixed),
    None,
    Some(Profile::Edges),
    None,
    Some(Profile::Small),
    None,
    Some(Profile::Uniform),
];
/// So many cases are sorted into kinds at a time, and so many of each kind are kept.
const POOL: u64 = 20_000;
const MOST_OF_A_KIND: usize = 4;
/// A kind is told by so many of the formula's decisions.
const MOST_DECISIONS: usize = 16;

pub(super) struct Schedule<'a> {
    generator: &'a Generator<'a>,
    seeds: Dice,
    round: usize,
    /// The next is last.
    assorted: Vec<Case>,
}

impl<'a> Schedule<'a> {
    pub fn new(generator: &'a Generator, seed: u64) -> Self {
        Self { generator, seeds: Dice::new(seed, 0), round: 0, assorted: Vec::new() }
    }

    pub fn next_test(&mut self) -> Result<Vec<Case>> {
        let (round, most) = (self.round, self.generator.shape.cases_per_test().min(LARGEST_TEST));
        self.round += 1;
        let Some(later) = round.checked_sub(OPENING.len()) else {
            return self.draw(Profile::Small, OPENING[round].min(most));
        };
        let cases = most.min(100 << later.min(16));
        if let Some(profile) = TURNS[later % TURNS.len()] {
            return self.draw(profile, cases);
        }
        if self.assorted.is_empty() {
            self.assorted = self.assort()?;
        }
        Ok(self.assorted.split_off(self.assorted.len().saturating_sub(cases as usize)))
    }

    fn draw(&mut self, profile: Profile, cases: u64) -> Result<Vec<Case>> {
        self.generator.cases(Order { profile, seed: self.seeds.roll(), cases })
    }

    /// Cases of every kind in turn, so that a rare kind comes as soon as a common one. That matters
    /// where a test holds one case, and there is time for only some hundreds.
    fn assort(&mut self) -> Result<Vec<Case>> {
        let (mut kinds, mut values) = (BTreeMap::<_, Vec<Case>>::new(), Vec::new());
        let pool = POOL.min(20_000_000 / self.generator.domain.graph.len() as u64);
        for case in self.draw(Profile::Mixed, pool)? {
            let alike = kinds.entry(self.kind(&case, &mut values)).or_default();
            if alike.len() < MOST_OF_A_KIND && !alike.contains(&case) {
                alike.push(case);
            }
        }
        let mut ranked: Vec<_> =
            kinds.into_values().flat_map(|alike| alike.into_iter().enumerate()).collect();
        ranked.sort_by_cached_key(|&(rank, _)| (rank, self.seeds.roll()));
        Ok(ranked.into_iter().rev().map(|(_, case)| case).collect())
    }

    /// How large a case is, and which way the formula's decisions go for it.
    fn kind(&self, case: &[i128], values: &mut Vec<i128>) -> (u8, Vec<bool>) {
        let (graph, ranges) = (&self.generator.domain.formula.graph, &self.generator.domain.ranges);
        graph.evaluate(case, values);
        let decisions = graph.nodes().filter_map(|node| match *graph.operation(node) {
            Operation::Select([condition, ..]) => Some(values[condition.index()] != 0),
            Operation::Binary(Binary::Min | Binary::Max, [a, b]) => {
                Some(values[a.index()] < values[b.index()])
            }
            Operation::Binary(Binary::Modulo | Binary::Equal, _) => Some(values[node.index()] == 0),
            Operation::Unary(Unary::Abs, operand) => Some(values[operand.index()] < 0),
            _ => None,
        });
        let sizes = case.iter().zip(ranges).map(|(&value, range)| match value.unsigned_abs() {
            ..=10 => 0,
            _ if value == range.low || value == range.high => 3,
            magnitude if magnitude >= range.high.unsigned_abs() / 100 => 2,
            _ => 1,
        });
        (sizes.max().unwrap_or(0), decisions.take(MOST_DECISIONS).collect())
    }
}
