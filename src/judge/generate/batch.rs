//! Makes one batch of cases: candidates a chunk at a time, of which the valid ones are kept.

use std::ops::Range;

use super::dice::{Choices, Dice};
use super::domain::{Domain, Step};
use super::profile::{Profile, Surroundings, Theme};
use crate::arch::Cpu;
use crate::column::{Cases, Column, ROWS, Storage, with_lane};
use crate::emit::{Emitter, Template, Text};
use crate::error::Result;
use crate::formula::plan::Machine;
use crate::parse::MOST_FIELDS;

/// Drawing gives up after a drought of this many candidates, or this many operations on them.
const LONGEST_DROUGHT: usize = 1 << 22;
const MOST_FRUITLESS_OPERATIONS: usize = 1 << 29;
/// Each candidate has a cell of dice for every field, and one for its theme.
const CELLS: u64 = MOST_FIELDS as u64 + 1;

pub(super) struct Workbench<'a> {
    domain: &'a Domain<'a>,
    /// For each step that has limits to compute.
    machines: Vec<Option<Machine<'a>>>,
    filter: Machine<'a>,
    emitter: Emitter,
    /// The candidates, by step and by field.
    drawn: Vec<[i128; ROWS]>,
    candidates: Cases,
    computed: Vec<Column>,
    kept: Vec<Column>,
}

impl<'a> Workbench<'a> {
    pub fn new(domain: &'a Domain, template: &Template, cpu: Cpu) -> Self {
        let (fields, magnitude) = (domain.ranges.len(), domain.magnitude());
        let mut candidates = Cases::new(fields);
        candidates.seal(ROWS, magnitude);
        Self {
            domain,
            machines: domain
                .steps
                .iter()
                .map(|step| step.limits.as_ref().map(|plans| Machine::new(plans, cpu)))
                .collect(),
            filter: Machine::new(&domain.filter, cpu),
            emitter: Emitter::new(template, cpu),
            drawn: vec![[0; ROWS]; fields],
            candidates,
            computed: vec![Column::new(); 4],
            kept: vec![Column::new(); fields],
        }
    }

    /// Appends `wanted` random cases to `text`.
    pub fn draw(
        &mut self,
        profile: Profile,
        dice: &Dice,
        mut wanted: usize,
        text: &mut Text,
    ) -> Result<()> {
        let patience = LONGEST_DROUGHT.min(MOST_FRUITLESS_OPERATIONS / self.domain.graph.len());
        let (mut first, mut drought) = (0, 0);
        while wanted > 0 {
            self.draw_candidates(profile, dice, first);
            let kept = self.keep(ROWS, wanted, Some(text));
            (wanted, first, drought) =
                (wanted - kept, first + ROWS as u64, if kept > 0 { 0 } else { drought + ROWS });
            if drought >= patience {
                return Err(self.domain.unmet(
                    self.last_candidates(ROWS),
                    &format!("none of {drought} random cases"),
                ));
            }
        }
        Ok(())
    }

    /// Counts the valid cases at `places` of the box of all ranges, and appends them to any `text`.
    pub fn enumerate(&mut self, places: Range<u64>, mut text: Option<&mut Text>) -> usize {
        let (ranges, mut kept) = (&self.domain.ranges, 0);
        for first in places.clone().step_by(ROWS) {
            let mut quotients: [u32; ROWS] = std::array::from_fn(|row| first as u32 + row as u32);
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

    pub fn last_candidates(&self, rows: usize) -> impl Iterator<Item = Vec<i128>> {
        (0..rows).map(|row| self.candidates.columns.iter().map(|column| column.get(row)).collect())
    }

    fn draw_candidates(&mut self, profile: Profile, dice: &Dice, first: u64) {
        let Self { domain, machines, drawn, candidates, computed, .. } = self;
        let cell =
            |row: usize, place: usize| dice.for_cell((first + row as u64) * CELLS + place as u64);
        let themes: [Theme; ROWS] = std::array::from_fn(|row| {
            Choices(cell(row, MOST_FIELDS).roll()).pick(profile.themes())
        });
        for (index, (step, machine)) in domain.steps.iter().zip(machines).enumerate() {
            let Step { field, ref choices, has_stride, .. } = *step;
            let (range, (earlier, values)) = (domain.ranges[field], drawn.split_at_mut(index));
            let varies =
                machine.as_mut().map(|machine| machine.run(candidates, computed)).is_some();
            for (row, value) in values[0].iter_mut().enumerate() {
                // Limits that cross leave a candidate that the checks will reject.
                let limits = if varies {
                    range.from(computed[0].get(row)).up_to(computed[1].get(row))
                } else {
                    range
                };
                let around = Surroundings {
                    low: limits.low,
                    high: limits.high,
                    earlier,
                    row,
                    constants: &domain.constants,
                };
                let dice = &mut cell(row, field);
                *value = if !choices.is_empty() {
                    Choices(dice.roll()).pick(choices).clamp(range.low, range.high)
                } else if has_stride {
                    draw_in_stride(
                        around,
                        [computed[2].get(row), computed[3].get(row)],
                        themes[row],
                        dice,
                    )
                } else {
                    around.draw(themes[row], dice)
                };
            }
            store(&values[0], &mut candidates.columns[field]);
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
                kept.lanes_mut::<T>().iter_mut().zip(&survivors[..count]).for_each(|(lane, &row)| *lane = values[row]);
            });
        }
        self.emitter.emit(&self.kept, count, 0, text);
        count
    }
}

fn store(values: &[i128; ROWS], column: &mut Column) {
    with_lane!(column.width(), T => column.lanes_mut::<T>().iter_mut().zip(values).for_each(|(lane, &value)| *lane = T::wrap(value)));
}

/// Draws a value that leaves that remainder, if there is one within the limits.
fn draw_in_stride(
    around: Surroundings,
    [modulus, remainder]: [i128; 2],
    theme: Theme,
    dice: &mut Dice,
) -> i128 {
    let (low, high, modulus) = (around.low, around.high, modulus.saturating_abs().max(1));
    let excess = |value: i128| {
        (value.rem_euclid(modulus) - remainder.rem_euclid(modulus)).rem_euclid(modulus)
    };
    let first = low.saturating_add((modulus - excess(low)) % modulus).min(high);
    // Each such value stands for itself and those up to the next.
    let end = high.saturating_add(modulus - 1 - excess(high)).max(first);
    let value = Surroundings { low: first, high: end, ..around }.draw(theme, dice);
    value.saturating_sub(excess(value)).clamp(low, high)
}
