//! Lowers the lone numbers of a case.

use super::Shrinker;
use crate::error::Result;
use crate::schema::Datum;

impl Shrinker<'_, '_> {
    fn value(&self, field: usize) -> i128 {
        self.case()[field].number().unwrap_or(0)
    }

    /// How far a field is from the value nearest to zero that it can have.
    fn distance(&self, field: usize) -> u128 {
        self.value(field).abs_diff(0.clamp(self.ranges[field].low, self.ranges[field].high))
    }

    /// Moves each of `fields` towards zero by what `step` makes of its distance.
    fn move_by(&mut self, fields: &[usize], step: impl Fn(u128) -> u128) -> Result<bool> {
        let moved = |&field: &usize| match (self.value(field), step(self.distance(field))) {
            (value @ 0.., step) => (field, value.wrapping_sub_unsigned(step)),
            (value, step) => (field, value.wrapping_add_unsigned(step)),
        };
        let moved: Vec<_> = fields.iter().map(moved).collect();
        self.try_edit(usize::MAX, |case| {
            moved.into_iter().for_each(|(field, value)| case[field] = Datum::Number(value))
        })
    }

    /// A failure often hangs on an equality or a difference, so values also move together.
    pub(super) fn lower_scalars(&mut self) -> Result<()> {
        let is_scalar =
            |&field: &usize| self.case()[field].number().is_some() && !self.space.is_size(field);
        let all: Vec<_> = (0..self.ranges.len()).filter(is_scalar).collect();
        for bits in [16, 4, 1] {
            // Each drops `bits` from every distance; the second keeps the parities.
            while self.move_by(&all, |distance| distance - (distance >> bits))?
                || self
                    .move_by(&all, |distance| distance - ((distance >> bits) & !1 | distance & 1))?
            {
            }
        }
        self.lower(&all)?;
        for &field in &all {
            let equals: Vec<_> = all
                .iter()
                .copied()
                .filter(|&other| self.value(other) == self.value(field))
                .collect();
            if equals.len() > 1 && equals[0] == field {
                self.lower(&equals)?;
            }
            self.lower(&[field])?;
        }
        for (count, &second) in all.iter().enumerate() {
            all[..count].iter().try_for_each(|&first| self.lower(&[first, second]))?;
        }
        Ok(())
    }

    /// Moves `fields` towards their goals by one amount: the most, then half of that, and so on.
    fn lower(&mut self, fields: &[usize]) -> Result<()> {
        let room =
            |this: &Self| fields.iter().map(|&field| this.distance(field)).min().unwrap_or(0);
        let mut steps = vec![room(self), room(self) / 2, 2, 1];
        steps.dedup();
        // If none of these works, the steps between them are unlikely to.
        let mut moved = false;
        for step in steps {
            moved = moved || (step <= room(self) && self.move_by(fields, |_| step)?);
        }
        let mut step =
            if moved { room(self).checked_ilog2().map_or(0, |bits| 1 << bits) } else { 0 };
        while step > 0 {
            if step <= room(self) {
                self.move_by(fields, |_| step)?;
            }
            step /= 2;
        }
        Ok(())
    }
}
