//! The two fields that are the ends of a graph's edges.

use super::{Builder, Mode};
use crate::generate::construct::constraints::EdgeList;
use crate::generate::construct::graphs::{Edge, GraphBuilder, GraphShape};
use crate::schema::Datum;

const ORDERLY_TRIES: usize = 24;

impl Builder<'_> {
    /// Draws both ends, if `field` is the first of two.
    pub(super) fn draw_edges(&mut self, field: usize, model: Option<&[Datum]>) -> Option<()> {
        match (self.edge_list_of(field), self.mode) {
            (None, _) | (_, Mode::Listing) => {}
            (Some(list), _) if !list.is_guessed => return self.draw_graph(list, model),
            // What only looks like a graph may as well be drawn as two columns.
            (Some(list), Mode::Random(_))
                if list.is_simple || self.motif() > Some(0) || !self.wants_plain() =>
            {
                _ = self.draw_graph(EdgeList { is_simple: true, ..list }, None);
            }
            _ => {}
        }
        Some(())
    }

    /// All that the current case requires of the edges whose first ends are `field`.
    fn edge_list_of(&self, field: usize) -> Option<EdgeList> {
        let mut lists = self.plan.edge_lists.iter().copied().filter(|list| list.ends[0] == field);
        let both = |earlier: EdgeList, later: EdgeList| match earlier.ends == later.ends {
            true => EdgeList {
                is_simple: earlier.is_simple || later.is_simple,
                is_connected: earlier.is_connected || later.is_connected,
                ..later
            },
            false => earlier,
        };
        let required = lists.clone().filter(|list| self.values.value(list.applies) != 0);
        let any_graph =
            |list| EdgeList { is_simple: false, is_connected: false, is_guessed: true, ..list };
        required.reduce(both).or_else(|| lists.next().map(any_graph))
    }

    fn draw_graph(&mut self, list: EdgeList, model: Option<&[Datum]>) -> Option<()> {
        let EdgeList { ends, vertices, first, is_simple, is_connected, is_guessed, .. } = list;
        let field = ends[0];
        let [vertices, edges] = [vertices, self.plan.fields[field].lens[0].0]
            .map(|count| usize::try_from(self.values.value(count)).ok());
        let (vertices, edges, first) = (vertices?, edges?, self.values.value(first) as i64);
        let pairs = vertices as u128 * vertices.saturating_sub(1) as u128 / 2;
        if edges > self.max_bytes || is_simple && edges as u128 > pairs {
            return None;
        }
        if let (Mode::Imitating { gap, .. }, Some([Datum::Numbers(u), Datum::Numbers(v)])) =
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
        (0..=if is_guessed { 0 } else { ORDERLY_TRIES }).find_map(|attempt| {
            let shape = match (attempt, self.motif()) {
                (0, Some(motif)) => GraphShape::of_motif(motif, &mut self.style),
                (0, None) if !is_guessed && self.wants_plain() => GraphShape::PLAIN,
                (0, None) => GraphShape::any(&mut self.style),
                _ => GraphShape::orderly(&mut self.rng),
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
        ends.into_iter().zip(columns).for_each(|(end, column)| self.drawn_ends[end] = Some(column));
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
