//! The values that are drawn before any list.

use super::choice::ValueTarget;
use super::{Builder, DrawOptions, Mode};
use crate::generate::Profile;
use crate::schema::Datum;

impl Builder<'_> {
    pub(super) fn scalars(
        &mut self,
        attempt: usize,
        model: Option<&[Datum]>,
        fields: usize,
    ) -> Option<()> {
        self.earlier.clear();
        for &variable in &self.plan.scalars {
            let field = self.plan.variables[variable].field;
            if field >= fields && matches!(self.mode, Mode::Listing) {
                continue;
            }
            let plan = &self.plan.fields[field];
            // A text that is not listed is made of characters, and one that is has no other length.
            let is_idle =
                variable != field && (plan.word == Some(variable)) == plan.words.is_empty();
            let aim = match model.map(|model| &model[field]) {
                Some(&Datum::Number(number)) => ValueTarget::Near(number),
                Some(text) if plan.word == Some(variable) => {
                    ValueTarget::Near(self.word_number(field, text).into())
                }
                Some(list) => ValueTarget::Near(list.len() as i128),
                None => self.aim(variable, attempt),
            };
            match if is_idle { None } else { self.choose(variable, aim) } {
                Some(value) => self.earlier.push([value]),
                None if is_idle || field >= fields => {}
                None => return None,
            }
        }
        Some(())
    }

    /// After a failed `attempt`, the largest values may be what leaves later ones no room.
    fn aim(&mut self, variable: usize, attempt: usize) -> ValueTarget {
        let Mode::Random(DrawOptions { largest, slack, profile, .. }) = self.mode else {
            return ValueTarget::By(self.strategy());
        };
        if largest >> variable & 1 == 0 {
            return ValueTarget::By(self.strategy());
        }
        let slack = slack.max((1 << attempt.div_ceil(2).min(126)) - 1);
        if slack > 0 && self.rng.index(2) == 0 {
            return ValueTarget::Largest(self.rng.between(0, slack));
        }
        let sparse = self
            .edges_of_a_tree(variable)
            .filter(|_| profile != Profile::Max && self.rng.index(2) == 0);
        sparse
            .or_else(|| self.share_with_next_size(variable))
            .map_or(ValueTarget::Largest(0), ValueTarget::Near)
    }

    /// One less than a graph's vertices, if `variable` counts its edges.
    fn edges_of_a_tree(&self, variable: usize) -> Option<i128> {
        let (draw_order, fields) = (&self.plan.draw_order, &self.plan.fields);
        let list = self.plan.edge_lists.iter().find(|list| {
            draw_order.inputs_of(fields[list.ends[0]].lens[0].0)
                & !draw_order.inputs_of(list.vertices)
                == 1 << variable
        });
        list.map(|list| self.values.value(list.vertices) - 1)
    }

    /// Under a limit such as `n * m <= 10**6`, the largest `n` makes a grid tall. This is an `n`
    /// that makes it wide or square, two times in three.
    fn share_with_next_size(&mut self, variable: usize) -> Option<i128> {
        let is_size = |variable: &usize| self.plan.sizes >> variable & 1 != 0;
        let mut sizes =
            self.plan.scalars.iter().copied().filter(is_size).skip_while(|&size| size != variable);
        let (next, [_, own]) = (sizes.nth(1)?, self.lattices(variable)?);
        let (wants_square, wants_tall) = (self.rng.index(2) == 0, self.rng.index(3) == 0);
        let mut room_at = |rank: i128| {
            self.values.set(variable, own.at(rank));
            self.values.lattice(next).map_or(i128::MIN, |room| room.high)
        };
        let ([mut fitting, mut beyond], widest) = ([0, own.last_rank()], room_at(0));
        if wants_tall || room_at(beyond) >= widest {
            return None;
        }
        while beyond - fitting > 1 {
            let middle = fitting.midpoint(beyond);
            let fits =
                room_at(middle) >= if wants_square { own.at(middle).min(widest) } else { widest };
            *if fits { &mut fitting } else { &mut beyond } = middle;
        }
        Some(own.at(fitting))
    }
}
