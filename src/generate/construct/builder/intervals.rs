//! Two fields that are the ends of intervals, each of which lies before the next.

use super::{Builder, Mode};
use crate::generate::conditions::Lattice;

impl Builder<'_> {
    /// Draws both ends as one sorted list, if `start` is the first of two such fields.
    pub(super) fn draw_intervals(&mut self, start: usize) -> Option<()> {
        let plan = &self.plan.fields[start];
        let Some((end, gap)) = plan.ends_before.filter(|_| matches!(self.mode, Mode::Random(_)))
        else {
            return Some(());
        };
        let len = usize::try_from(self.values.value(plan.lens[0].0))
            .ok()
            .filter(|&len| len <= self.max_bytes)?;
        if len == 0 {
            return Some(());
        }
        self.enter(0, 0, 0);
        let [starts, near] = self.lattices(start)?;
        self.values.set(start, starts.low);
        let [ends, _] = self.lattices(end)?;
        // The least lengths and gaps are set aside, and the rest of the room is dealt out.
        let least_len = (ends.low - starts.low).max(0);
        let room =
            ends.high - starts.low - (least_len + i128::from(gap)) * len as i128 + i128::from(gap);
        self.stuck = end;
        let room = if near.high < starts.high { room.min(near.high - near.low) } else { room };
        let (spare, shape) =
            (Lattice::new(starts.low, starts.low + room, None, &[])?, self.shape(start));
        let mut points = self.shaped_items(shape, &spare, 2 * len);
        points.sort_unstable();
        for (side, field) in [start, end].into_iter().enumerate() {
            let set_aside =
                |index: usize| (index + side) as i64 * least_len as i64 + index as i64 * gap;
            self.drawn_ends[field] =
                Some((0..len).map(|index| points[2 * index + side] + set_aside(index)).collect());
        }
        Some(())
    }
}
