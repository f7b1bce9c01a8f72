//! The ways to draw one value, and which of them each profile uses.

use crate::generate::Profile;
use crate::generate::rng::{Choices, Rng};
use crate::schema::{ROWS, bits_of};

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
pub(crate) struct DrawContext<'a, const N: usize = ROWS> {
    pub low: i128,
    pub high: i128,
    /// The fields drawn before it, of which this case has `row`.
    pub earlier: &'a [[i128; N]],
    pub row: usize,
    pub constants: &'a [i128],
}

impl<const N: usize> DrawContext<'_, N> {
    #[inline(always)]
    pub fn draw(&self, strategy: Strategy, rng: &mut Rng) -> i128 {
        let &Self { low, high, earlier, row, constants } = self;
        if strategy == Uniform {
            return rng.between(low, high);
        }
        let choices = &mut Choices(rng.next_u64());
        let nudge = choices.pick(&NUDGES);
        // Few strategies need these, so they are worked out on demand.
        let bits = || bits_of(low).max(bits_of(high)).max(1) as usize;
        let is_negative = choices.below(2) == 0;
        let signed =
            |value: i128| if (low < 0) & ((high <= 0) | is_negative) { -value } else { value };
        let mut of_length = |length: usize| {
            rng.between((1u128 << length >> 1) as i128, i128::MAX >> (127 - length))
        };
        // A choice among none would use up the whole roll.
        let (first, count) = (choices.below(earlier.len().max(1)), earlier.len());
        // Wraps an index below `2 * count` without dividing.
        let field = |index: usize| earlier[index.min(index.wrapping_sub(count))][row];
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
            PowerOfTwo => signed((1 << choices.below(bits())) + nudge),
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
        if (low..=high).contains(&value) { value } else { rng.between(low, high) }
    }
}
