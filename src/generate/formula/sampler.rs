//! Makes one batch of cases: candidates a chunk at a time, of which the valid ones are kept.

use std::array::from_fn;
use std::ops::Range;

use super::Domain;
use super::rows::{NO_STRATEGY, RowPlans, Streams, for_each_row};
use crate::arch::{Cpu, on_cpu};
use crate::emit::{Emitter, Template, Text};
use crate::engine::lanes::PlanRunner;
use crate::error::{Error, Result};
use crate::generate::Profile;
use crate::generate::conditions::{DrawContext, Step};
use crate::generate::rng::Rng;
use crate::schema::{Cases, Column, Lane, ROWS, Storage, Width, with_lane};

/// Drawing gives up once this many candidates in a row, or operations on them, were in vain.
const MAX_CONSECUTIVE_REJECTIONS: usize = 1 << 22;
const MAX_WASTED_OPERATIONS: usize = 1 << 29;
/// A narrow profile gives way to `mixed` this many times sooner.
const NARROW_PROFILE_DIVISOR: usize = 16;
/// One valid candidate in so many is too few.
const STARVED_RATIO: usize = 64;
/// So many chunks are searched for a case without an answer.
const SURVEYED_CHUNKS: u64 = 4;
/// A step has a least and a greatest value, a modulus and a remainder.
const MAX_LIMITS: usize = 4;

pub(crate) struct Sampler<'a> {
    domain: &'a Domain<'a>,
    cpu: Cpu,
    /// For each step of each recipe, if it has limits to compute.
    machines: Vec<Vec<Option<PlanRunner<'a>>>>,
    filter: PlanRunner<'a>,
    emitter: Emitter,
    /// The candidates by step, with room for lanes of any width, and by field.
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
        let machine = |(_, plans): &'a (_, Option<_>)| {
            plans.as_ref().map(|plans| PlanRunner::new(plans, cpu))
        };
        Self {
            domain,
            cpu,
            machines: domain
                .recipes
                .iter()
                .map(|steps| steps.iter().map(machine).collect())
                .collect(),
            filter: PlanRunner::new(&domain.filter, cpu),
            emitter: Emitter::new(template, cpu),
            drawn: vec![[0; ROWS]; fields],
            candidates,
            computed: vec![Column::new(); MAX_LIMITS],
            kept: vec![Column::new(); fields],
        }
    }

    /// Appends `wanted` random cases to `text`, and counts that down.
    pub fn draw(
        &mut self,
        mut profile: Profile,
        rng: &Rng,
        wanted: &mut usize,
        text: &mut Text,
    ) -> Result<()> {
        let patience =
            MAX_CONSECUTIVE_REJECTIONS.min(MAX_WASTED_OPERATIONS / self.domain.graph.len());
        let (mut first, mut rejections) = (0, 0);
        while *wanted > 0 {
            self.draw_candidates(profile, rng, first);
            let kept = self.keep(ROWS, *wanted, Some(text));
            *wanted -= kept;
            first += ROWS as u64;
            rejections = if kept > 0 { 0 } else { rejections + ROWS };
            let is_narrow = matches!(profile, Profile::Small | Profile::Edges);
            if is_narrow && rejections >= patience / NARROW_PROFILE_DIVISOR {
                (profile, rejections) = (Profile::Mixed, 0);
            } else if rejections >= patience {
                let search = format!("none of {rejections} random cases");
                let hint = "if such cases exist, write a function `generate` that returns them";
                return Err(self.domain.unmet(self.last_candidates(), &search, Some(hint)));
            }
        }
        Ok(())
    }

    /// Whether so few candidates are valid that those would be much alike.
    pub fn is_starved(&mut self) -> bool {
        self.draw_candidates(Profile::Uniform, &Rng::new(0, 0), 0);
        self.keep(ROWS, ROWS, None) < ROWS / STARVED_RATIO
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

    /// Describes a case that meets every `assert` and yet fails another check, if a few draws find
    /// one. With `is_of_lanes` that is a limitation of lanes, and otherwise an exception.
    pub fn dropped_case(&mut self, is_of_lanes: bool) -> Option<String> {
        let (formula, mut values) = (self.domain.formula, Vec::new());
        (0..SURVEYED_CHUNKS).find_map(|chunk| {
            self.draw_candidates(Profile::Mixed, &Rng::new(0, chunk), 0);
            self.last_candidates().find_map(|case| {
                formula.graph.evaluate(&case, &mut values);
                let check = formula.failed_check(&values, true)?;
                (!check.is_assert() && check.is_of_lanes() == is_of_lanes)
                    .then(|| formula.describe(check, &case, &values))
            })
        })
    }

    /// Names the condition that is in the way, given that [`enumerate`](Self::enumerate) kept
    /// nothing.
    pub fn blame_emptiness(&mut self) -> Result<Error> {
        let size = self.domain.combinations()?;
        self.enumerate(size.saturating_sub(ROWS as u64)..size, None);
        Ok(self.domain.unmet(self.last_candidates(), "no case", None))
    }

    fn last_candidates(&self) -> impl Iterator<Item = Vec<i128>> {
        (0..ROWS).map(|row| self.candidates.case(row))
    }

    /// Draws the chunk of candidates that starts with the batch's `first`.
    fn draw_candidates(&mut self, profile: Profile, rng: &Rng, first: u64) {
        let mut rows = on_cpu!(self.cpu, _ => RowPlans::new(profile, Streams { rng: *rng, first }, self.domain.recipes.len()));
        for (recipe, steps) in self.domain.recipes.iter().enumerate() {
            for index in 0..steps.len() {
                // Knowing that the limits fit in `T` spares most of the arithmetic on 128 bits.
                with_lane!(self.candidates.columns[0].width(), T => {
                    self.draw_step::<T>(recipe, index, &mut rows);
                });
            }
        }
    }

    /// Draws one field of the rows that follow `recipe`.
    fn draw_step<T: Lane>(&mut self, recipe: usize, index: usize, rows: &mut RowPlans) {
        let Self { domain, cpu, machines, drawn, candidates, computed, .. } = self;
        let ((step, _), constants) = (&domain.recipes[recipe][index], &domain.constants);
        if let Some(machine) = &mut machines[recipe][index] {
            machine.run(candidates, computed);
        }
        let (earlier, later) = bytemuck::cast_slice_mut::<_, [T; ROWS]>(drawn).split_at_mut(index);
        let (values, streams) = (&mut later[0], rows.streams);
        let (mut lows, mut highs, mut strategies) =
            ([T::zeroed(); ROWS], [T::zeroed(); ROWS], [NO_STRATEGY; ROWS]);
        on_cpu!(*cpu, _ => {
            [lows, highs] = limits_by_row::<T>(step, computed);
            strategies = rows.next_strategies(recipe);
            if step.takes_any_value() && T::WIDTH != Width::W128 {
                streams.draw_uniform(step.field, [&lows, &highs], values, &mut strategies);
            }
        });
        for_each_row(
            *cpu,
            &strategies,
            #[inline(always)]
            |row, strategy| {
                let (low, high) = (lows[row].wide(), highs[row].wide());
                let context = DrawContext { low, high, earlier, row, constants };
                let limit = |index: usize| computed[index].get(row);
                values[row] =
                    T::wrap(step.draw(context, limit, strategy, &mut streams.of(row, step.field)));
            },
        );

        // The rows of other recipes keep what they have.
        let column = candidates.columns[step.field].lanes_mut::<T>();
        on_cpu!(*cpu, _ => {
            for ((kept, drawn), &own) in column.iter_mut().zip(values).zip(&rows.recipes) {
                *kept = if own == recipe as u32 { *drawn } else { *kept };
                *drawn = *kept;
            }
        });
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
#[inline(always)]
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

#[inline(always)]
fn store(values: &[i128; ROWS], column: &mut Column) {
    with_lane!(column.width(), T => {
        let pairs = column.lanes_mut::<T>().iter_mut().zip(values);
        pairs.for_each(|(lane, &value)| *lane = T::wrap(value));
    });
}
