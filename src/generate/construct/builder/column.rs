//! The values that one variable takes in a list.

use std::collections::HashSet;

use super::choice::ValueTarget;
use super::repair::{bring_sum_down, count_distinct, merge_values, separate};
use super::shapes::ListShape;
use super::{Builder, Mode};
use crate::generate::Profile;
use crate::generate::conditions::{Lattice, Strategy};
use crate::generate::construct::constraints::Direction;
use crate::generate::construct::variables::{ListSummary, members};
use crate::schema::{Case, Datum};

/// For each row, so many draws may go into making tuples distinct.
const TUPLE_TRIES: usize = 40;
/// So many may go into finding an item that has none of a few values.
const OTHER_VALUE_TRIES: usize = 200;

impl<'b> Builder<'b> {
    /// A `model` may be too short.
    pub(super) fn column(
        &mut self,
        variable: usize,
        len: usize,
        model: Option<Vec<i64>>,
    ) -> Option<Vec<i64>> {
        let (plan, variable_plan) =
            (&self.plan.variables[variable], &self.plan.draw_order.plans[variable]);
        if len == 0 {
            return self.conclude(variable, Vec::new());
        }
        let shape = self.shape(variable);
        let is_plain =
            model.is_none() && !plan.has_moving_limits && !matches!(self.mode, Mode::Listing);
        let mut items = match model {
            None if is_plain => {
                let [_, near] = self.lattices(variable)?;
                self.shaped_items(shape, &near, len)
            }
            model => model.unwrap_or_default(),
        };
        let mut limits = Vec::new();
        if !is_plain || variable_plan.has_test() {
            limits = self.choose_each(variable, shape, len, &mut items)?;
        }
        if !matches!(self.mode, Mode::Listing) {
            self.mend(variable, shape, &mut items, &limits)?;
        }
        self.conclude(variable, items)
    }

    /// Whether [`column`](Self::column) would only draw evenly, and nothing would read the result.
    pub(super) fn is_uniform_and_free(&self, variable: usize) -> bool {
        let plan = &self.plan.variables[variable];
        matches!(self.mode, Mode::Random(options) if options.profile == Profile::Uniform)
            && !plan.has_moving_limits
            && plan.summaries.is_empty()
            && !self.plan.draw_order.plans[variable].has_test()
            && self.plan.fields[plan.field].direction.is_none()
            && self.plan.row_inputs >> variable & 1 == 0
    }

    /// Brings any `items` that there are within their own limits, and draws the rest. Returns those
    /// limits if they move and will be needed.
    fn choose_each(
        &mut self,
        variable: usize,
        shape: ListShape,
        len: usize,
        items: &mut Vec<i64>,
    ) -> Option<Vec<[i64; 2]>> {
        let (plan, variable_plan) =
            (&self.plan.variables[variable], &self.plan.draw_order.plans[variable]);
        let (strategy, given, mut limits) = (self.spreading_strategy(), items.len(), Vec::new());
        let neighbour = members(variable_plan.inputs)
            .find(|&input| input < variable && self.plan.variables[input].level == plan.level);
        let scalars = neighbour.map(|_| std::mem::replace(&mut self.earlier, vec![[0]]));
        items.resize(len, 0);
        // The last given item goes the long way, which leaves the variables as later ones expect.
        let settled = self.snap_alike(variable, &mut items[..given.min(len).saturating_sub(1)]);
        let outcome = (settled..len).try_for_each(|position| {
            self.enter(plan.level - 1, position, variable_plan.inputs);
            let previous = position.checked_sub(1).map(|before| items[before].into());
            if let Some((own, value)) = plan.previous.zip(previous) {
                self.values.set(own, value);
            }
            if let Some(neighbour) = neighbour {
                self.earlier[0] = [self.values.get(neighbour)];
            }
            let aim = match (shape, previous) {
                _ if position < given => ValueTarget::Near(items[position].into()),
                (ListShape::Equal | ListShape::OneApart, Some(previous)) => {
                    ValueTarget::Near(previous)
                }
                (ListShape::Lowest, _) => ValueTarget::Near(i128::MIN),
                (ListShape::Highest, _) => ValueTarget::Largest(0),
                (ListShape::Extremes | ListShape::Lopsided, _) => {
                    ValueTarget::By(self.rng.pick(&[Strategy::Bottom, Strategy::Top]))
                }
                (ListShape::Assorted, _) => ValueTarget::By(self.strategy()),
                _ => ValueTarget::By(strategy),
            };
            items[position] = self.choose(variable, aim)? as i64;
            if plan.has_moving_limits && !plan.summaries.is_empty() {
                limits.extend(
                    self.values.lattice(variable).map(|own| [own.low as i64, own.high as i64]),
                );
            }
            Some(())
        });
        if let Some(scalars) = scalars {
            self.earlier = scalars;
        }
        outcome.map(|()| limits)
    }

    /// Brings `items` within their limits at once, if those are the same for each and are all that
    /// there is to meet. Returns how many it has done.
    fn snap_alike(&mut self, variable: usize, items: &mut [i64]) -> usize {
        let are_alike = !self.plan.variables[variable].has_moving_limits
            && !self.plan.draw_order.plans[variable].has_test();
        let Some(lattice) = self.values.lattice(variable).filter(|_| are_alike) else { return 0 };
        lattice.snap_all(items);
        self.work += items.len() * self.work_of_choice(variable);
        items.len()
    }

    /// Makes `items` as distinct, as large in sum and as ordered as they have to be.
    fn mend(
        &mut self,
        variable: usize,
        shape: ListShape,
        items: &mut [i64],
        limits: &[[i64; 2]],
    ) -> Option<()> {
        let plan = &self.plan.variables[variable];
        let own = |wanted| {
            plan.summaries.iter().find(|(summary, _)| *summary == wanted).map(|&(_, own)| own)
        };
        let mut are_separated = false;
        if !plan.summaries.is_empty() {
            let hull =
                limits.iter().copied().reduce(|[low, high], [a, b]| [low.min(a), high.max(b)]);
            let lattice = match hull {
                Some([low, high]) => Lattice::new(low.into(), high.into(), None, &[])?,
                None => self.lattices(variable)?[0],
            };
            if let Some(distinct) = own(ListSummary::Distinct(0)) {
                let [allowed, _] = self.lattices(distinct)?;
                are_separated = allowed.low >= items.len() as i128;
                merge_values(items, allowed.high as usize);
                separate(items, allowed.low as usize, &lattice)?;
            }
            if let Some(sum) = own(ListSummary::SUM) {
                self.mend_sum(sum, items, &lattice, limits, are_separated)?;
            }
            if let Some(magnitude) = own(ListSummary::Magnitude) {
                self.mend_magnitude(magnitude, items, &lattice)?;
            }
            self.mend_counts(variable, items, &lattice)?;
        }
        if !plan.has_moving_limits && matches!(self.mode, Mode::Random(_)) {
            self.finish_shape(shape, are_separated, items);
        }
        let field = &self.plan.fields[plan.field];
        // The order of a list of texts is not that of their characters.
        let is_ordered = variable == plan.field && (field.word.is_none() || plan.level == 1);
        match field.direction.filter(|_| is_ordered) {
            Some(Direction::Ascending) => items.sort_unstable(),
            Some(Direction::Descending) => items.sort_unstable_by(|a, b| b.cmp(a)),
            None => {}
        }
        Some(())
    }

    fn mend_sum(
        &mut self,
        sum: usize,
        items: &mut [i64],
        lattice: &Lattice,
        limits: &[[i64; 2]],
        are_distinct: bool,
    ) -> Option<()> {
        let ([allowed, _], Some(step)) = (self.lattices(sum)?, lattice.step()) else {
            return Some(());
        };
        let total: i128 = items.iter().map(|&item| i128::from(item)).sum();
        let wanted = allowed.snap(total);
        if wanted == total {
            return Some(());
        }
        // Raising a sum is lowering that of the negated items.
        let (sign, end) = if wanted < total { (1, 0) } else { (-1, 1) };
        let mut values: Vec<_> = items.iter().map(|&item| sign * i128::from(item)).collect();
        let mut order: Vec<_> = (0..items.len()).collect();
        order.sort_by_key(|&position| values[position]);
        let mut floors = vec![0; items.len()];
        for (rank, &position) in order.iter().enumerate() {
            let limit = limits
                .get(position)
                .map_or([lattice.low, lattice.high][end], |own| own[end].into());
            floors[position] = sign * limit + if are_distinct { rank as i128 * step } else { 0 };
        }
        bring_sum_down(&mut values, &floors, &order, step, sign * wanted)?;
        items.iter_mut().zip(values).for_each(|(item, value)| *item = (sign * value) as i64);
        Some(())
    }

    /// Mends the sum of the absolute values as any other, and keeps the signs.
    fn mend_magnitude(
        &mut self,
        magnitude: usize,
        items: &mut [i64],
        lattice: &Lattice,
    ) -> Option<()> {
        let ends = |item: i64| {
            if item < 0 {
                [-lattice.high.min(0), -lattice.low]
            } else {
                [lattice.low.max(0), lattice.high]
            }
        };
        let limits: Vec<_> = items.iter().map(|&item| ends(item).map(|end| end as i64)).collect();
        let mut sizes: Vec<_> = items.iter().map(|item| item.saturating_abs()).collect();
        self.mend_sum(magnitude, &mut sizes, lattice, &limits, false)?;
        items
            .iter_mut()
            .zip(sizes)
            .for_each(|(item, size)| *item = if *item < 0 { -size } else { size });
        Some(())
    }

    /// Gives each value that is counted a number of items that it may have, at random positions.
    fn mend_counts(&mut self, variable: usize, items: &mut [i64], lattice: &Lattice) -> Option<()> {
        let mut settled = Vec::new();
        for &(summary, own) in &self.plan.variables[variable].summaries {
            let ListSummary::Count(value) = summary else { continue };
            let count = items.iter().filter(|&&item| item == value).count();
            let wanted = self.lattices(own)?[0].snap(count as i128) as usize;
            self.values.set(own, wanted as i128);
            settled.push(value);
            let may_change =
                |item: &i64| if wanted < count { *item == value } else { !settled.contains(item) };
            let mut positions: Vec<_> =
                (0..items.len()).filter(|&at| may_change(&items[at])).collect();
            self.rng.shuffle(&mut positions);
            for &position in positions.get(..wanted.abs_diff(count))? {
                let mut others = (0..OTHER_VALUE_TRIES)
                    .map(|_| self.hit(lattice, ValueTarget::By(Strategy::Uniform)) as i64);
                items[position] = if wanted > count {
                    value
                } else {
                    others.find(|other| !settled.contains(other))?
                };
            }
        }
        Some(())
    }

    /// Tells later variables of a finished column.
    pub(super) fn conclude(&mut self, variable: usize, items: Vec<i64>) -> Option<Vec<i64>> {
        let plan = &self.plan.variables[variable];
        for &(summary, own) in &plan.summaries {
            let value = match summary {
                ListSummary::Of(aggregate) => aggregate.of(&items)?,
                ListSummary::Distinct(0) => count_distinct(&items) as i128,
                ListSummary::Distinct(_) => continue,
                ListSummary::Count(value) => {
                    items.iter().filter(|&&item| item == value).count() as i128
                }
                ListSummary::Magnitude => items.iter().map(|&item| i128::from(item).abs()).sum(),
            };
            self.values.set(own, value);
        }
        if variable == plan.field {
            self.remember(&items);
        }
        if plan.level == 1 && self.plan.row_inputs >> variable & 1 != 0 {
            self.rows[variable].clone_from(&items);
        }
        Some(items)
    }

    /// Draws again each row that repeats an earlier one, in the tuples that end with `field`.
    pub(super) fn separate_tuples(&mut self, field: usize, case: &mut Case) -> Option<()> {
        for &(summary, distinct) in &self.plan.variables[field].summaries {
            let ListSummary::Distinct(others @ 1..) = summary else { continue };
            let (columns, len) = (others | 1 << field, case[field].len());
            let are_numbers = members(columns).all(|column| match case.get(column) {
                Some(Datum::Numbers(items)) => items.len() == len,
                _ => false,
            });
            if matches!(self.mode, Mode::Listing)
                || !are_numbers
                || self.lattices(distinct)?[0].low < len as i128
            {
                continue;
            }
            let (mut seen, mut tries) = (HashSet::with_capacity(len), TUPLE_TRIES * len);
            for position in 0..len {
                let mut attempt = 0;
                while !seen.insert(
                    members(columns).map(|column| self.rows[column][position]).collect::<Vec<_>>(),
                ) {
                    (tries, attempt) = (tries.checked_sub(1)?, attempt + 1);
                    self.redraw_row(columns, position, attempt)?;
                }
            }
            members(columns)
                .for_each(|column| case[column] = Datum::Numbers(self.rows[column].clone()));
        }
        Some(())
    }

    /// Stays near the old values at first, and goes further with each `attempt`.
    fn redraw_row(&mut self, columns: u64, position: usize, attempt: usize) -> Option<()> {
        for column in
            members(columns).filter(|&column| self.plan.fields[column].direction.is_none())
        {
            self.enter(0, position, self.plan.draw_order.plans[column].inputs);
            let ([all, _], old) = (self.lattices(column)?, self.rows[column][position].into());
            let distance = 1 << attempt.min(100);
            let around = all.within(all.beside(old, -distance), all.beside(old, distance));
            let value = self.hit(&around, ValueTarget::By(Strategy::Uniform));
            self.rows[column][position] = self.choose(column, ValueTarget::Near(value))? as i64;
        }
        Some(())
    }
}
