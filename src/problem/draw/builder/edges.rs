//! The two fields that are the ends of a graph's edges.

use super::{Builder, Mode};
use crate::problem::draw::graphs::{Edge, GraphBuilder};
use crate::problem::draw::promises::EdgeList;
use crate::schema::Datum;

impl Builder<'_> {
    /// Draws both ends, if `field` is the first of two.
    pub(super) fn draw_edges(&mut self, field: usize, model: Option<&[Datum]>) -> Option<()> {
        let list = self.blueprint.edge_lists.iter().find(|list| list.ends[0] == field);
        let Some(&EdgeList { ends, vertices, first, is_simple, is_connected }) =
            list.filter(|_| !matches!(self.mode, Mode::Listing))
        else {
            return Some(());
        };
        let [vertices, edges] = [vertices, self.blueprint.fields[field].lens[0].0]
            .map(|count| usize::try_from(self.values.value(count)).ok());
        let (vertices, edges, first) = (vertices?, edges?, self.values.value(first) as i64);
        (edges <= self.max_bytes && (vertices > 1 || edges == 0 || !is_simple)).then_some(())?;
        let is_plain = self.wants_plain();
        let mut graph =
            GraphBuilder { rng: &mut self.rng, vertices, edges, is_simple, is_connected };
        let edges = match (self.mode, model.map(|model| ends.map(|end| &model[end]))) {
            (Mode::Imitating { gap }, Some([Datum::Numbers(u), Datum::Numbers(v)])) => {
                let vertex = |&label: &i64| label.saturating_sub(first).max(0) as usize;
                graph.imitate(u.iter().zip(v).map(|(u, v)| [u, v].map(vertex)).collect(), gap)?
            }
            _ => graph.draw(is_plain)?,
        };
        self.orient(ends, &edges, first);
        Some(())
    }

    /// Turns each edge round that would break a condition such as `u < v`.
    fn orient(&mut self, ends: [usize; 2], edges: &[Edge], first: i64) {
        let inputs = self.blueprint.cascade.rungs[ends[1]].inputs;
        let mut columns = [(); 2].map(|()| Vec::with_capacity(edges.len()));
        for (position, edge) in edges.iter().enumerate() {
            let mut labels = edge.map(|vertex| first.saturating_add(vertex as i64));
            if inputs >> ends[0] & 1 != 0 {
                self.enter(0, position, inputs);
                self.values.set(ends[0], labels[0].into());
                let label = labels[1].into();
                let is_allowed =
                    self.values.lattice(ends[1]).is_some_and(|all| all.snap(label) == label);
                if !is_allowed || !self.values.try_value(ends[1], label) {
                    labels.reverse();
                }
            }
            columns.iter_mut().zip(labels).for_each(|(column, label)| column.push(label));
        }
        ends.into_iter().zip(columns).for_each(|(end, column)| self.edge_ends[end] = Some(column));
    }
}
