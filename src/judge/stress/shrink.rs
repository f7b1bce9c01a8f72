//! Drops cases and lowers values for as long as the input stays valid and fails.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::time::Instant;

use super::Case;
use super::schedule::Schedule;
use crate::engine::lanes::domain::Domain;
use crate::error::Result;
use crate::judge::generate::Generator;

/// Values are lowered only in inputs with at most this many.
const MAX_VALUES: usize = 256;

struct Shrinker<'a> {
    domain: &'a Domain<'a>,
    cases: Vec<Case>,
    /// The hashes of the inputs that have been run, since a run may be slow.
    tried: HashSet<u64>,
    deadline: Instant,
    fails: &'a mut dyn FnMut(&[Case]) -> Result<bool>,
}

/// Calls `fails` with ever smaller inputs. The case at `suspect` is the first to be tried alone.
pub(super) fn shrink<'a>(
    generator: &'a Generator,
    cases: Vec<Case>,
    suspect: Option<usize>,
    deadline: Instant,
    fails: &'a mut dyn FnMut(&[Case]) -> Result<bool>,
) -> Result<()> {
    let domain = &generator.domain;
    let mut shrinker = Shrinker { domain, cases, tried: HashSet::new(), deadline, fails };
    if let Some(index) = suspect.filter(|_| shrinker.cases.len() > 1) {
        let tails =
            [index, index.saturating_sub(1), 0].map(|start| shrinker.cases[start..=index].to_vec());
        for tail in tails {
            if shrinker.adopt(tail)? {
                break;
            }
        }
    }
    shrinker.drop_cases()?;
    if let [case] = &shrinker.cases[..] {
        // One run can then do the work of dozens. Failing to draw any is no reason to stop.
        for likeness in Schedule::new(generator, 0).small_likenesses(case).unwrap_or_default() {
            if shrinker.replace(0, likeness)? {
                break;
            }
        }
    }
    while shrinker.drop_cases()? | shrinker.lower_values()? {}
    Ok(())
}

impl Shrinker<'_> {
    fn adopt(&mut self, cases: Vec<Case>) -> Result<bool> {
        let is_better = cases != self.cases
            && Instant::now() < self.deadline
            && self.tried.insert(self.tried.hasher().hash_one(&cases))
            && (self.fails)(&cases)?;
        if is_better {
            self.cases = cases;
        }
        Ok(is_better)
    }

    /// Leaves out halves, then quarters, and so on.
    fn drop_cases(&mut self) -> Result<bool> {
        let (before, mut len) = (self.cases.len(), self.cases.len());
        while len > 1 {
            len = len.min(self.cases.len()).div_ceil(2);
            let mut start = 0;
            while start < self.cases.len()
                && len < self.cases.len()
                && Instant::now() < self.deadline
            {
                let (head, tail) = self.cases.split_at(start);
                if !self.adopt([head, &tail[len.min(tail.len())..]].concat())? {
                    start += len;
                }
            }
        }
        Ok(self.cases.len() < before)
    }

    /// A failure often hangs on an equality or a difference, so values also move together.
    fn lower_values(&mut self) -> Result<bool> {
        let (before, fields) = (self.cases.clone(), self.cases[0].len());
        if before.len() * fields > MAX_VALUES {
            return Ok(false);
        }
        for case in 0..before.len() {
            let all: Vec<_> = (0..fields).collect();
            for bits in [16, 4, 1] {
                while self.scale_down(case, bits)? {}
            }
            self.lower(case, &all)?;
            for field in 0..fields {
                let equals: Vec<_> = all
                    .iter()
                    .copied()
                    .filter(|&other| self.cases[case][other] == self.cases[case][field])
                    .collect();
                if equals.len() > 1 && equals[0] == field {
                    self.lower(case, &equals)?;
                }
                self.lower(case, &[field])?;
            }
            for pair in (0..fields).flat_map(|second| (0..second).map(move |first| [first, second]))
            {
                self.lower(case, &pair)?;
            }
        }
        Ok(self.cases != before)
    }

    fn replace(&mut self, index: usize, case: Case) -> Result<bool> {
        if !self.domain.holds(&case) {
            return Ok(false);
        }
        let mut cases = self.cases.clone();
        cases[index] = case;
        self.adopt(cases)
    }

    /// Drops `bits` from every value's distance to its goal, and if need be keeps the parities.
    fn scale_down(&mut self, index: usize, bits: u32) -> Result<bool> {
        for parity in [0, 1] {
            let scaled = self.cases[index].iter().enumerate().map(|(field, &value)| {
                let distance = value.abs_diff(self.domain.simplest(field));
                let left = (distance >> bits) & !parity | distance & parity;
                self.nearer(field, value, distance - left)
            });
            if self.replace(index, scaled.collect())? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn nearer(&self, field: usize, value: i128, step: u128) -> i128 {
        if value > self.domain.simplest(field) {
            value.wrapping_sub_unsigned(step)
        } else {
            value.wrapping_add_unsigned(step)
        }
    }

    /// Moves `fields` towards their goals by one amount: the most, then half of that, and so on.
    fn lower(&mut self, index: usize, fields: &[usize]) -> Result<()> {
        let room = |this: &Self| {
            fields
                .iter()
                .map(|&field| this.cases[index][field].abs_diff(this.domain.simplest(field)))
                .min()
                .unwrap_or(0)
        };
        let mut steps = vec![room(self), room(self) / 2, 2, 1];
        steps.dedup();
        // If none of these works, the steps between them are unlikely to.
        let mut moved = false;
        for step in steps {
            moved = moved || (step <= room(self) && self.step(index, fields, step)?);
        }
        let mut step =
            if moved { room(self).checked_ilog2().map_or(0, |bits| 1 << bits) } else { 0 };
        while step > 0 {
            if step <= room(self) {
                self.step(index, fields, step)?;
            }
            step /= 2;
        }
        Ok(())
    }

    fn step(&mut self, index: usize, fields: &[usize], step: u128) -> Result<bool> {
        let mut case = self.cases[index].clone();
        for &field in fields {
            case[field] = self.nearer(field, case[field], step);
        }
        self.replace(index, case)
    }
}
