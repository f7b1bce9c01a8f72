//! The two fields that are the ends of a graph's edges.

use super::{Builder, Mode};
use crate::generate::construct::constraints::EdgeList;
use crate::generate::construct::graphs::{Edge, GraphBuilder, GraphShape};
use crate::schema::Datum;

const ORDERLY_TRIES: usize = 24;

impl Builder<'_> {
    /// Draws both ends, if `field` is the first of two.
    pub(super) fn draw_edges(&mut self, field: usize, model: Option<&[Datum]>) -> Option<()> {
        let list = self.plan.edge_lists.iter().find(|list| list.ends[0] == field);
        let Some(&EdgeList { ends, vertices, first, is_simple, is_connected }) =
            list.filter(|_| !matches!(self.mode, Mode::Listing))
        else {
            return Some(());
        };
        let [vertices, edges] = [vertices, self.plan.fields[field].lens[0].0]
            .map(|count| usize::try_from(self.values.value(count)).ok());
        let (vertices, edges, first) = (vertices?, edges?, self.values.value(first) as i64);
        (edges <= self.max_bytes && (vertices > 1 || edges == 0 || !is_simple)).then_some(())?;
        if let (Mode::Imitating { gap }, Some([Datum::Numbers(u), Datum::Numbers(v)])) =
            (self.mode, model.map(|model| ends.map(|end| &model[end])))
        {
            let vertex = |&label: &i64| label.saturating_sub(first).max(0) as usize;
            let model = u.iter().zip(v).map(|(u, v)| [u, v].map(vertex)).collect();
            let edges =
                GraphBuilder { rng: &mut self.rng, vertices, edges, is_simple, is_connected }
                    .imitate(model, gap)?;
            return self.place(ends, &edges, first, vertices);
        }
        // A condition such as `v[i] == i + 2` wants the labels of a shape as they are.
        (0..=ORDERLY_TRIES).find_map(|attempt| {
            let shape = match attempt {
                0 if self.wants_plain() => GraphShape::Plain,
                0 if self.rng.index(8) != 0 => GraphShape::Scrambled,
                _ => GraphShape::Orderly,
            };
            self.work += edges;
            let edges =
                GraphBuilder { rng: &mut self.rng, vertices, edges, is_simple, is_connected }
                    .draw(shape)?;
            self.place(ends, &edges, first, vertices)
        })
    }

    /// Labels the edges, and turns each round that would break a condition such as `u < v`.
    fn place(
        &mut self,
        ends: [usize; 2],
        edges: &[Edge],
        first: i64,
        vertices: usize,
    ) -> Option<()> {
        let labels = [0, vertices as i128 - 1].map(|vertex| vertex + i128::from(first));
        let is_free = ends.iter().all(|&end| {
            let takes_any =
                self.values.lattice(end).is_some_and(|all| [all.low, all.high] == labels);
            takes_any
                && !self.plan.variables[end].has_moving_limits
                && !self.plan.draw_order.plans[end].has_test()
        });
        let mut columns = [(); 2].map(|()| Vec::with_capacity(edges.len()));
        for (position, edge) in edges.iter().enumerate() {
            let [a, b] = edge.map(|vertex| first.saturating_add(vertex as i64));
            let labels = [[a, b], [b, a]]
                .into_iter()
                .find(|&labels| is_free || self.allows(ends, position, labels))?;
            columns.iter_mut().zip(labels).for_each(|(column, label)| column.push(label));
        }
        ends.into_iter().zip(columns).for_each(|(end, column)| self.edge_ends[end] = Some(column));
        Some(())
    }

    fn allows(&mut self, ends: [usize; 2], position: usize, labels: [i64; 2]) -> bool {
        let [inputs, more] = ends.map(|end| self.plan.draw_order.plans[end].inputs);
        self.enter(0, position, inputs | more);
        ends.into_iter().zip(labels.map(i128::from)).all(|(end, label)| {
            self.stuck = end;
            self.values.lattice(end).is_some_and(|all| all.snap(label) == label)
                && self.values.try_value(end, label)
        })
    }
}
