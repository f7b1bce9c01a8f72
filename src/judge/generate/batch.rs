//! Makes one batch of cases: candidates a chunk at a time, of which the valid ones are kept.

use std::array::from_fn;
use std::ops::Range;

use super::domain::Domain;
use super::profile::{DrawContext, Profile, Strategy, Theme};
use super::recipe::Step;
use super::rng::{Choices, Rng};
use crate::arch::{Cpu, Isa, on_cpu};
use crate::column::{Cases, Column, Lane, ROWS, Storage, with_lane};
use crate::emit::{Emitter, Template, Text};
use crate::error::Result;
use crate::formula::plan::Machine;
use crate::parse::MAX_FIELDS;

/// Drawing gives up once this many candidates in a row, or operations on them, were in vain.
const MAX_CONSECUTIVE_REJECTIONS: usize = 1 << 22;
const MAX_WASTED_OPERATIONS: usize = 1 << 29;
/// A narrow profile gives strategy to `mixed` this many times sooner.
const NARROW_PROFILE_DIVISOR: usize = 16;
/// A step has a least and a greatest value, a modulus and a remainder.
const MAX_LIMITS: usize = 4;
/// Each candidate has a cell of the random stream for every field, and one for its theme.
const CELLS: u64 = MAX_FIELDS as u64 + 1;

pub(super) struct Sampler<'a> {
    domain: &'a Domain<'a>,
    cpu: Cpu,
    /// For each step of each recipe, if it has limits to compute.
    machines: Vec<Vec<Option<Machine<'a>>>>,
    filter: Machine<'a>,
    emitter: Emitter,
    /// The candidates, by step and by field.
    drawn: Vec<[i128; ROWS]>,
    candidates: Cases,
    computed: Vec<Column>,
    kept: Vec<Column>,
}

impl<'a> Sampler<'a> {
    pub fn new(domain: &'a Domain, template: &Template, cpu: Cpu) -> Self {
        let (fields, magnitude) = (domain.ranges.len(), domain.magnitude());
        let mut candidates = Cases::new(fields);
        candidates.seal(ROWS, magnitude);
        let machine =
            |(_, plans): &'a (_, Option<_>)| plans.as_ref().map(|plans| Machine::new(plans, cpu));
        Self {
            domain,
            cpu,
            machines: domain
                .recipes
                .iter()
                .map(|steps| steps.iter().map(machine).collect())
                .collect(),
            filter: Machine::new(&domain.filter, cpu),
            emitter: Emitter::new(template, cpu),
            drawn: vec![[0; ROWS]; fields],
            candidates,
            computed: vec![Column::new(); MAX_LIMITS],
            kept: vec![Column::new(); fields],
        }
    }

    /// Appends `wanted` random cases to `text`.
    pub fn draw(
        &mut self,
        mut profile: Profile,
        rng: &Rng,
        mut wanted: usize,
        text: &mut Text,
    ) -> Result<()> {
        let patience =
            MAX_CONSECUTIVE_REJECTIONS.min(MAX_WASTED_OPERATIONS / self.domain.graph.len());
        let (mut first, mut rejections) = (0, 0);
        while wanted > 0 {
            let width = self.candidates.columns[0].width();
            with_lane!(width, T => self.draw_candidates::<T>(profile, rng, first));
            let kept = self.keep(ROWS, wanted, Some(text));
            wanted -= kept;
            first += ROWS as u64;
            rejections = if kept > 0 { 0 } else { rejections + ROWS };
            let is_narrow = matches!(profile, Profile::Small | Profile::Edges);
            if is_narrow && rejections >= patience / NARROW_PROFILE_DIVISOR {
                (profile, rejections) = (Profile::Mixed, 0);
            } else if rejections >= patience {
                let search = format!("none of {rejections} random cases");
                let hint = "if valid cases are rare, --profile mixed may find them";
                let hint = (profile == Profile::Uniform).then_some(hint);
                return Err(self.domain.unmet(self.last_candidates(ROWS), &search, hint));
            }
        }
        Ok(())
    }

    /// Counts the valid cases at `places` of the box of all ranges, and appends them to any `text`.
    pub fn enumerate(&mut self, places: Range<u64>, mut text: Option<&mut Text>) -> usize {
        let (ranges, mut kept) = (&self.domain.ranges, 0);
        for first in places.clone().step_by(ROWS) {
            let mut quotients: [u32; ROWS] = from_fn(|row| first as u32 + row as u32);
            for (field, range) in ranges.iter().enumerate().rev() {
                let size = range.high.abs_diff(range.low) as u32 + 1;
                for (value, quotient) in self.drawn[field].iter_mut().zip(&mut quotients) {
                    (*value, *quotient) =
                        (range.low + i128::from(*quotient % size), *quotient / size);
                }
                store(&self.drawn[field], &mut self.candidates.columns[field]);
            }
            kept += self.keep(ROWS.min((places.end - first) as usize), ROWS, text.as_deref_mut());
        }
        kept
    }

    /// A chunk of mixed candidates, valid or not.
    pub fn survey(&mut self, rng: &Rng) -> impl Iterator<Item = Vec<i128>> {
        with_lane!(self.candidates.columns[0].width(), T => {
            self.draw_candidates::<T>(Profile::Mixed, rng, 0);
        });
        self.last_candidates(ROWS)
    }

    pub fn last_candidates(&self, rows: usize) -> impl Iterator<Item = Vec<i128>> {
        (0..rows).map(|row| self.candidates.case(row))
    }

    /// Knowing that the limits fit in `T` spares most of the arithmetic on 128 bits.
    fn draw_candidates<T: Lane>(&mut self, profile: Profile, rng: &Rng, first: u64) {
        let Self { domain, cpu, machines, drawn, candidates, computed, .. } = self;
        let cell =
            |row: usize, place: usize| rng.for_cell((first + row as u64) * CELLS + place as u64);
        let mut case_rngs: [Rng; ROWS] = from_fn(|row| cell(row, MAX_FIELDS));
        let picks: [(Theme, usize); ROWS] = from_fn(|row| {
            let mut choices = Choices(case_rngs[row].next_u64());
            (choices.pick(profile.themes()), choices.below(domain.recipes.len()))
        });
        for (recipe, (steps, machines)) in domain.recipes.iter().zip(machines).enumerate() {
            let is_own = |&row: &usize| picks[row].1 == recipe;
            for (index, ((step, _), machine)) in steps.iter().zip(machines).enumerate() {
                let constants = &domain.constants;
                let (earlier, values) = drawn.split_at_mut(index);
                if let Some(machine) = machine {
                    machine.run(candidates, computed);
                }
                let (values, computed) = (&mut values[0], &computed[..MAX_LIMITS]);
                let [lows, highs] = limits_by_row::<T>(step, computed);
                let strategy_of =
                    |row: usize| Choices(case_rngs[row].next_u64()).pick(picks[row].0);
                for_each_by_strategy(
                    *cpu,
                    profile,
                    (0..ROWS).filter(is_own),
                    strategy_of,
                    #[inline(always)]
                    |row, strategy| {
                        let (low, high) = (lows[row].wide(), highs[row].wide());
                        let context = DrawContext { low, high, earlier, row, constants };
                        values[row] = step.draw(
                            context,
                            |index| computed[index].get(row),
                            strategy,
                            &mut cell(row, step.field),
                        );
                    },
                );
                // The rows of other recipes keep what they have.
                let column = &mut candidates.columns[step.field];
                (0..ROWS)
                    .filter(|row| domain.recipes.len() > 1 && !is_own(row))
                    .for_each(|row| values[row] = column.get(row));
                store(values, column);
            }
        }
    }

    /// Prints up to `most` valid cases among the first `rows` candidates, and returns how many.
    fn keep(&mut self, rows: usize, most: usize, text: Option<&mut Text>) -> usize {
        self.filter.run(&self.candidates, &mut self.computed);
        let (mut survivors, mut count) = ([0; ROWS], 0);
        for (row, &valid) in self.computed[0].lanes::<i32>()[..rows].iter().enumerate() {
            survivors[count] = row;
            count += usize::from(valid != 0);
        }
        let count = count.min(most);
        let Some(text) = text else { return count };
        for (kept, candidates) in self.kept.iter_mut().zip(&self.candidates.columns) {
            with_lane!(candidates.width(), T => {
                let values = candidates.lanes::<T>();
                let pairs = kept.lanes_mut::<T>().iter_mut().zip(&survivors[..count]);
                pairs.for_each(|(lane, &row)| *lane = values[row]);
            });
        }
        self.emitter.emit(&self.kept, count, 0, text);
        count
    }
}

/// [`Step::within`] the `computed` limits, for every row.
fn limits_by_row<T: Lane>(step: &Step, computed: &[Column]) -> [[T; ROWS]; 2] {
    let [least, most] = [step.range.low, step.range.high].map(T::wrap);
    match computed {
        _ if step.limits.is_empty() => [[least; ROWS], [most; ROWS]],
        [lows, highs, ..] if [lows.width(), highs.width()] == [T::WIDTH; 2] => {
            let (lows, highs) = (lows.lanes::<T>(), highs.lanes::<T>());
            let lows: [T; ROWS] = from_fn(|row| lows[row].max(least).min(most));
            [lows, from_fn(|row| highs[row].min(most).max(lows[row]))]
        }
        _ => {
            let ranges: [_; ROWS] =
                from_fn(|row| step.within(computed[0].get(row), computed[1].get(row)));
            [ranges.map(|range| T::wrap(range.low)), ranges.map(|range| T::wrap(range.high))]
        }
    }
}

/// Rows that are drawn in one strategy take their turn together, which spares mispredicted branches.
#[inline(always)]
fn for_each_by_strategy(
    cpu: Cpu,
    profile: Profile,
    rows: impl Iterator<Item = usize>,
    mut strategy_of: impl FnMut(usize) -> Strategy,
    mut draw: impl FnMut(usize, Strategy),
) {
    if profile == Profile::Uniform {
        for row in rows {
            draw(row, Strategy::Uniform);
        }
        return;
    }
    let mut strategies = [u8::MAX; ROWS];
    rows.for_each(|row| strategies[row] = strategy_of(row) as u8);
    for &strategy in &Strategy::ALL {
        for (index, strategies) in strategies.as_chunks().0.iter().enumerate() {
            let mut bits = on_cpu!(cpu, isa => isa.matches(strategies, strategy as u8));
            while bits != 0 {
                draw(64 * index + bits.trailing_zeros() as usize, strategy);
                bits &= bits - 1;
            }
        }
    }
}

#[inline(always)]
fn store(values: &[i128; ROWS], column: &mut Column) {
    with_lane!(column.width(), T => {
        let pairs = column.lanes_mut::<T>().iter_mut().zip(values);
        pairs.for_each(|(lane, &value)| *lane = T::wrap(value));
    });
}
