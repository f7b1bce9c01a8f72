//! The numbers of an indexed stretch as a column, in the narrowest lanes that hold them.

use super::grammar::Grammar;
use crate::arch::decode::{Limbs, MAX_WORDS};
use crate::arch::index::Stretch;
use crate::arch::short::{MAX_SHORT_FIELDS, Scratch, ShortRows};
use crate::arch::{Cpu, Isa, on_cpu};
use crate::schema::{Column, ROWS};

const LIMB: u32 = 100_000_000;

/// Guesses that each field's numbers are as long as they were in the last stretch.
pub(super) struct Converter {
    cpu: Cpu,
    /// The column of each number of a row, and how it is converted.
    order: Vec<usize>,
    slots: Vec<NumberSlot>,
    limbs: Box<Limbs>,
    /// Whether the grammar allows [`Isa::decode_short`], and whether the last numbers did.
    may_be_short: bool,
    were_short: bool,
    scratch: Box<Scratch>,
}

struct NumberSlot {
    is_wide: bool,
    /// How many to load.
    words: usize,
}

impl Converter {
    /// A row has a number for each of `columns`, given with whether it may take 128 bits.
    pub fn new(grammar: &Grammar, cpu: Cpu, columns: impl Iterator<Item = (usize, bool)>) -> Self {
        let (order, slots): (_, Vec<_>) =
            columns.map(|(column, is_wide)| (column, NumberSlot { is_wide, words: 1 })).unzip();
        let may_be_short = slots.len() <= MAX_SHORT_FIELDS
            && grammar.separator < Some(b'0')
            && grammar.selection.is_none_or(|chosen| !chosen.ignores_text());
        let (limbs, scratch) = (Box::new(Limbs::new()), Box::new(Scratch([0; _])));
        Self { cpu, order, slots, limbs, may_be_short, were_short: true, scratch }
    }

    /// Converts so many `rows`, and returns the bit length of the largest magnitude.
    pub fn convert(
        &mut self,
        stretch: &Stretch,
        signed: bool,
        rows: usize,
        columns: &mut [Column],
    ) -> Option<u32> {
        let bits = match signed {
            true => on_cpu!(self.cpu, isa => self.convert_as::<true>(isa, stretch, rows, columns)),
            false => {
                on_cpu!(self.cpu, isa => self.convert_as::<false>(isa, stretch, rows, columns))
            }
        };
        self.were_short = bits.is_some_and(|bits| bits < i32::BITS);
        bits
    }

    #[inline(always)]
    fn convert_as<const SIGNED: bool>(
        &mut self,
        isa: impl Isa,
        stretch: &Stretch,
        rows: usize,
        columns: &mut [Column],
    ) -> Option<u32> {
        if self.may_be_short && self.were_short {
            let (order, scratch) = (&self.order[..], &mut *self.scratch);
            let short = ShortRows { stretch, rows, columns, order, scratch };
            if let Some(bits) = isa.decode_short::<SIGNED>(short) {
                return Some(bits);
            }
        }
        let mut bits = 0;
        for place in 0..self.slots.len() {
            let column = &mut columns[self.order[place]];
            bits = bits.max(self.convert_field::<SIGNED>(isa, stretch, place, rows, column)?);
        }
        Some(bits)
    }

    #[inline(always)]
    fn convert_field<const SIGNED: bool>(
        &mut self,
        isa: impl Isa,
        stretch: &Stretch,
        field: usize,
        rows: usize,
        column: &mut Column,
    ) -> Option<u32> {
        let (limbs, NumberSlot { is_wide, words, .. }) = (&mut *self.limbs, &mut self.slots[field]);
        let bits = loop {
            let bits = match *words {
                1 if limbs.decode::<_, 1, SIGNED>(isa, stretch, field, rows) => {
                    Some(join_32::<1, SIGNED>(limbs, rows, column))
                }
                2 if limbs.decode::<_, 2, SIGNED>(isa, stretch, field, rows) => {
                    Some(if largest(&limbs.digits[1][..rows]) < i32::MAX as u32 / LIMB {
                        join_32::<2, SIGNED>(limbs, rows, column)
                    } else {
                        join_64::<2, SIGNED>(limbs, rows, column)
                    })
                }
                3 if limbs.decode::<_, 3, SIGNED>(isa, stretch, field, rows) => {
                    let fits = u64::from(largest(&limbs.digits[2][..rows]))
                        < u64::MAX / u64::from(LIMB).pow(2);
                    let bits =
                        if fits { join_64::<3, SIGNED>(limbs, rows, column) } else { u64::BITS };
                    let is_exact = bits < u64::BITS
                        || SIGNED && fits && signs_survived(limbs, &column.lanes()[..rows]);
                    is_exact.then_some(bits.min(u64::BITS - 1))
                }
                MAX_WORDS if limbs.decode::<_, MAX_WORDS, SIGNED>(isa, stretch, field, rows) => {
                    join_128::<SIGNED>(limbs, rows, column)
                }
                _ => None,
            };
            *words = match (bits, *words) {
                (Some(bits), _) => break bits,
                (None, fewer @ (1 | 2)) => fewer + 1,
                (None, 3) if *is_wide => MAX_WORDS,
                (None, _) => return None,
            };
        };
        // 2^23 has seven digits, and 2^49 has fifteen.
        *words = match bits {
            ..=23 => 1,
            24..=49 => (*words).min(2),
            50..=63 => (*words).min(3),
            _ => MAX_WORDS,
        };
        Some(bits)
    }
}

#[inline(always)]
fn largest(limbs: &[u32]) -> u32 {
    limbs.iter().fold(0, |largest, &limb| largest.max(limb))
}

/// Tells `i64::MIN`, whose magnitude takes all 64 bits, from the numbers that overflowed.
#[inline(always)]
fn signs_survived(limbs: &Limbs, values: &[i64]) -> bool {
    let survived = |(&value, &positive): (&i64, &u32)| value == 0 || (value > 0) == (positive != 0);
    values.iter().zip(&limbs.positive).map(survived).fold(true, |all, each| all & each)
}

/// Defines a function that joins `WORDS` limbs into lanes whose unsigned type holds them, and
/// returns the bit length of the largest magnitude.
macro_rules! join {
    ($name:ident, $lane:ty, $unsigned:ty) => {
        #[inline(always)]
        fn $name<const WORDS: usize, const SIGNED: bool>(
            limbs: &Limbs,
            rows: usize,
            column: &mut Column,
        ) -> u32 {
            let mut all_bits = 0;
            let lanes = &mut column.lanes_mut::<$lane>()[..rows];
            for row in 0..rows.min(ROWS) {
                let mut magnitude: $unsigned = 0;
                for limb in limbs.digits[..WORDS].iter().rev() {
                    magnitude = magnitude * <$unsigned>::from(LIMB) + <$unsigned>::from(limb[row]);
                }
                all_bits |= magnitude;
                let sign = if SIGNED { !limbs.positive[row] as i32 as $lane } else { 0 };
                lanes[row] = (magnitude as $lane ^ sign).wrapping_sub(sign);
            }
            <$unsigned>::BITS - all_bits.leading_zeros()
        }
    };
}
join!(join_32, i32, u32);
join!(join_64, i64, u64);
join!(join_unchecked_128, i128, u128);

#[inline(always)]
fn join_128<const SIGNED: bool>(limbs: &Limbs, rows: usize, column: &mut Column) -> Option<u32> {
    let top = largest(&limbs.digits[MAX_WORDS - 1][..rows]);
    let fits = u128::from(top) < u128::MAX / u128::from(LIMB).pow(MAX_WORDS as u32 - 1);
    let bits = fits.then(|| join_unchecked_128::<MAX_WORDS, SIGNED>(limbs, rows, column))?;
    (bits < u128::BITS).then_some(bits)
}
