//! The ways to draw one value, and which of them each profile uses.

use crate::generate::Profile;
use crate::generate::rng::{Choices, Rng};
use crate::schema::{Lane, ROWS, Width, bits_of};

/// A way to draw one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    Uniform,
    /// Each length in bits is as likely.
    Length,
    Small,
    Bottom,
    Top,
    PowerOfTwo,
    PowerOfTen,
    Square,
    /// Next to a number that the formula mentions.
    Constant,
    /// Next to an earlier field.
    Neighbour,
    /// As far from one earlier field as two others are from each other.
    Difference,
    /// A sum, a mirror image, a multiple or a part of earlier fields.
    Relative,
}

use Strategy::*;

impl Strategy {
    pub const ALL: [Self; 12] = [
        Uniform, Length, Small, Bottom, Top, PowerOfTwo, PowerOfTen, Square, Constant, Neighbour,
        Difference, Relative,
    ];
}

/// The strategies that the fields of one case choose from.
pub(crate) type StrategySet = &'static [Strategy];

const EDGE_THEMES: [StrategySet; 6] = [
    &[Bottom, Top],
    &[Top, Top, Top, Neighbour],
    &[Bottom, Top, PowerOfTwo, PowerOfTwo, PowerOfTen, PowerOfTen, Constant, Constant, Square],
    &[Bottom, Top, PowerOfTwo, PowerOfTen, Constant, Neighbour, Neighbour, Difference, Relative],
    &[Uniform, Neighbour, Difference],
    &[Difference, Difference, Difference, Neighbour, Relative],
];
const MIXED_THEMES: [StrategySet; 14] = [
    &[Uniform],
    &[Uniform, Uniform, Uniform, Neighbour],
    &[Length],
    &[Length],
    &[Length, Length, Neighbour, Difference, Relative],
    &[Small],
    &[Small],
    &[Uniform, Length, Small, Bottom, Top, Constant],
    EDGE_THEMES[0],
    EDGE_THEMES[1],
    EDGE_THEMES[2],
    EDGE_THEMES[3],
    EDGE_THEMES[4],
    EDGE_THEMES[5],
];
const NUDGES: [i128; 8] = [0, 0, 0, 0, 1, -1, 1, -1];
const SMALL_RADII: [i128; 4] = [2, 4, 9, 9];
const POWERS_OF_TEN: [i128; 39] = {
    let (mut powers, mut exponent) = ([1; _], 1);
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

pub(crate) fn themes(profile: Profile) -> &'static [StrategySet] {
    match profile {
        Profile::Mixed => &MIXED_THEMES,
        Profile::Uniform | Profile::Exhaustive => &[&[Uniform]],
        Profile::Small => &[&[Small]],
        Profile::Edges => &EDGE_THEMES,
        Profile::Max => &[&[Top]],
    }
}

/// What a value may be drawn from.
pub(crate) struct DrawContext<'a, T = i128, const N: usize = ROWS> {
    pub low: i128,
    pub high: i128,
    /// The fields drawn before it, of which this case has `row`.
    pub earlier: &'a [[T; N]],
    pub row: usize,
    pub constants: &'a [i128],
}

impl<T: Lane, const N: usize> DrawContext<'_, T, N> {
    #[inline(always)]
    pub fn draw(&self, strategy: Strategy, rng: &mut Rng) -> i128 {
        let &Self { low, high, earlier, row, constants } = self;
        if strategy == Uniform {
            return rng.between(low, high);
        }
        let choices = &mut Choices(rng.next_u64());
        let nudge = choices.pick(&NUDGES);
        // Told how wide the limits are, the compiler drops most of the arithmetic on 128 bits.
        let is_short = T::WIDTH == Width::W32;
        let narrow = |value: i128| if is_short { (value as i64).into() } else { value };
        let shift = |count: usize| if is_short { count % 32 } else { count };
        // Few strategies need these, so they are worked out on demand.
        let bits = || match is_short {
            true => (((low ^ low >> 31) | (high ^ high >> 31)) as u32 | 1).ilog2() as usize + 1,
            false => bits_of(low).max(bits_of(high)).max(1) as usize,
        };
        let is_negative = choices.below(2) == 0;
        let signed =
            |value: i128| if (low < 0) & ((high <= 0) | is_negative) { -value } else { value };
        let mut of_length = |length: usize| {
            let end = 1u128 << shift(length);
            rng.between(narrow((end >> 1) as i128), narrow((end - 1) as i128))
        };
        // A choice among none would use up the whole roll.
        let (first, count) = (choices.below(earlier.len().max(1)), earlier.len());
        // Wraps an index below `2 * count` without dividing.
        let field = |index: usize| earlier[index.min(index.wrapping_sub(count))][row].wide();
        let value = match strategy {
            Length => signed(of_length(choices.below(bits() + 1))),
            Small => {
                let (centre, radius) = (0.clamp(low, high), choices.pick(&SMALL_RADII));
                return rng.between(
                    centre.saturating_sub(radius).max(low),
                    centre.saturating_add(radius).min(high),
                );
            }
            Bottom => low.saturating_add(nudge.abs()).min(high),
            Top => high.saturating_sub(nudge.abs()).max(low),
            PowerOfTwo => signed((1 << shift(choices.below(bits()))) + nudge),
            // A bit is worth three tenths of a digit.
            PowerOfTen => signed(POWERS_OF_TEN[choices.below(bits() * 3 / 10 + 1)] + nudge),
            Square => {
                let half = bits() / 2;
                of_length(half - choices.below(half + 1) * choices.below(2)).pow(2) + nudge
            }
            Constant => choices.pick(constants).wrapping_add(nudge),
            Neighbour if count > 0 => {
                field(first).wrapping_add(nudge * choices.pick(&[1, 1, 1, 2]))
            }
            Difference if count > 2 => {
                let near = 1 + choices.below(count - 2);
                let far = count - 1 - choices.below(2) * choices.below(count - 2);
                let difference = field(first + near).wrapping_sub(field(first + far));
                field(first).wrapping_add(difference).wrapping_add(nudge * choices.pick(&[0, 1]))
            }
            Relative if count > 0 => {
                let a = field(first);
                let b = field(choices.below(count));
                let factor = 2 + choices.below(3) as i128;
                let mirror = low.wrapping_add(high).wrapping_sub(a);
                let relatives = [
                    a.wrapping_add(b),
                    a.wrapping_sub(b),
                    mirror,
                    a.wrapping_neg(),
                    a.wrapping_mul(factor),
                    a >> 1,
                ];
                choices.pick(&relatives).wrapping_add(nudge)
            }
            _ => return rng.between(low, high),
        };
        let value = narrow(value);
        if (low..=high).contains(&value) { value } else { rng.between(low, high) }
    }
}
