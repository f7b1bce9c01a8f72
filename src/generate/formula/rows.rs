//! What is random about each row of a chunk of candidates, in loops that the compiler vectorises.

use std::array::from_fn;

use crate::arch::{Cpu, Isa, on_cpu};
use crate::generate::Profile;
use crate::generate::conditions::{Strategy, themes};
use crate::generate::rng::{Choices, Rng};
use crate::schema::{Lane, MAX_FIELDS, ROWS, Width};

/// Of a row that needs no value, or has one.
pub(super) const NO_STRATEGY: u8 = u8::MAX;
/// Each candidate has a cell of the random stream for every field, and one for its theme.
const CELLS: u64 = MAX_FIELDS as u64 + 1;
/// No profile has more themes, and no theme more than one strategy fewer.
const MAX_THEMES: usize = 16;

/// The random streams of a chunk of candidates.
#[derive(Clone, Copy)]
pub(super) struct Streams {
    pub rng: Rng,
    pub first: u64,
}

impl Streams {
    #[inline(always)]
    pub fn of(self, row: usize, cell: usize) -> Rng {
        self.rng.for_cell((self.first + row as u64) * CELLS + cell as u64)
    }

    /// Gives the rows whose strategy is `Uniform` their values of `field`, and takes that strategy
    /// away. A rare row keeps it, since it needs more than one roll.
    #[inline(always)]
    pub fn draw_uniform<T: Lane>(
        self,
        field: usize,
        [lows, highs]: [&[T; ROWS]; 2],
        values: &mut [T; ROWS],
        strategies: &mut [u8; ROWS],
    ) {
        for row in 0..ROWS {
            let (low, high) = (lows[row].wide() as i64, highs[row].wide() as i64);
            let count = high.wrapping_sub(low).wrapping_add(1).cast_unsigned();
            let (offset, has_doubts) =
                self.of(row, field).guess_below(count, T::WIDTH == Width::W32);
            values[row] = T::wrap(low.wrapping_add_unsigned(offset).into());
            let is_done = (strategies[row] == Strategy::Uniform as u8) & !has_doubts;
            strategies[row] = if is_done { NO_STRATEGY } else { strategies[row] };
        }
    }
}

/// What each candidate of a chunk has picked for all its fields.
pub(super) struct RowPlans {
    pub streams: Streams,
    pub recipes: [u32; ROWS],
    /// What is left of the streams that picked these.
    rngs: [Rng; ROWS],
    /// Four bits for the number of strategies, and then four for each.
    themes: [u64; ROWS],
    is_uniform: bool,
}

impl RowPlans {
    #[inline(always)]
    pub fn new(profile: Profile, streams: Streams, recipes: usize) -> Self {
        let (all, rngs) = (themes(profile), from_fn(|row| streams.of(row, MAX_FIELDS)));
        let pack = |theme: &&[Strategy]| {
            theme.iter().rfold(0, |all, &it| all << 4 | it as u64) << 4 | theme.len() as u64
        };
        let packed: [u64; MAX_THEMES] = from_fn(|index| all.get(index).map_or(0, pack));
        let mut plans = Self {
            streams,
            recipes: [0; ROWS],
            rngs,
            themes: [0; ROWS],
            is_uniform: profile == Profile::Uniform,
        };
        for row in 0..ROWS {
            let mut choices = Choices(plans.rngs[row].next_u64());
            plans.themes[row] = packed[choices.below_in_lanes(all.len() as u32) % MAX_THEMES];
            plans.recipes[row] = choices.below_in_lanes(recipes as u32) as u32;
        }
        plans
    }

    /// For the next field: a strategy from its theme for each row of `recipe`.
    #[inline(always)]
    pub fn next_strategies(&mut self, recipe: usize) -> [u8; ROWS] {
        let mut picked = [Strategy::Uniform as u8; ROWS];
        if !self.is_uniform {
            for (row, picked) in picked.iter_mut().enumerate() {
                let (mut rng, theme) = (self.rngs[row], self.themes[row]);
                let choice = Choices(rng.next_u64()).below_in_lanes(theme as u32 & 15);
                *picked = (theme >> ((4 + 4 * choice) % 64)) as u8 & 15;
                self.rngs[row] =
                    if self.recipes[row] == recipe as u32 { rng } else { self.rngs[row] };
            }
        }
        for (picked, &own) in picked.iter_mut().zip(&self.recipes) {
            *picked = if own == recipe as u32 { *picked } else { NO_STRATEGY };
        }
        picked
    }
}

/// Calls `draw` with each row that has one of the `strategies`. Rows of one strategy take their
/// turn together, which spares mispredicted branches.
#[inline(always)]
pub(super) fn for_each_row(
    cpu: Cpu,
    strategies: &[u8; ROWS],
    mut draw: impl FnMut(usize, Strategy),
) {
    let (mut rows, mut ends, mut count) = ([0u8; 2 * ROWS], [0; Strategy::ALL.len()], 0);
    on_cpu!(cpu, isa => {
        for (end, strategy) in ends.iter_mut().zip(Strategy::ALL) {
            for (first, step) in (0..).step_by(64).zip(strategies.as_chunks().0) {
                let mut bits = isa.matches(step, strategy as u8);
                let found = bits.count_ones() as usize;
                // A fixed batch spares most steps a mispredicted loop.
                for batch in (count..count + found).step_by(8) {
                    for at in batch..batch + 8 {
                        rows[at % (2 * ROWS)] = (first + bits.trailing_zeros()) as u8;
                        bits &= bits.wrapping_sub(1);
                    }
                }
                count += found;
            }
            *end = count;
        }
    });
    let mut start = 0;
    for (strategy, end) in Strategy::ALL.into_iter().zip(ends) {
        for &row in &rows[std::mem::replace(&mut start, end)..end] {
            draw(row.into(), strategy);
        }
    }
}
