//! The numbers of an indexed stretch as a column, in the narrowest lanes that hold them.

use super::grammar::Grammar;
use crate::arch::decode::{Limbs, MAX_WORDS};
use crate::arch::index::Stretch;
use crate::arch::{Cpu, Isa, on_cpu};
use crate::schema::{Column, ROWS};

const LIMB: u32 = 100_000_000;

/// Cases of more fields are always converted a field at a time.
const MAX_SHORT_FIELDS: usize = 8;

/// Guesses that each field's numbers are as long as they were in the last stretch.
pub(super) struct Converter {
    cpu: Cpu,
    /// In the order of their numbers in a row.
    slots: Vec<NumberSlot>,
    limbs: Box<Limbs>,
    /// Whether the grammar allows [`Isa::decode_short`], and whether the last numbers did.
    may_be_short: bool,
    were_short: bool,
    short_values: Box<[i32; ROWS * MAX_SHORT_FIELDS]>,
}

struct NumberSlot {
    column: usize,
    is_wide: bool,
    /// How many to load.
    words: usize,
}

impl Converter {
    /// A row has a number for each of `columns`, given with whether it may take 128 bits.
    pub fn new(grammar: &Grammar, cpu: Cpu, columns: impl Iterator<Item = (usize, bool)>) -> Self {
        let slots: Vec<_> =
            columns.map(|(column, is_wide)| NumberSlot { column, is_wide, words: 1 }).collect();
        let may_be_short = slots.len() <= MAX_SHORT_FIELDS
            && grammar.separator < Some(b'0')
            && grammar.selection.is_none_or(|chosen| !chosen.ignores_text());
        let (limbs, short_values) = (Box::new(Limbs::new()), Box::new([0; _]));
        Self { cpu, slots, limbs, may_be_short, were_short: true, short_values }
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
            let values = &mut self.short_values[..rows * self.slots.len()];
            if isa.decode_short::<SIGNED>(stretch, values) {
                return Some(deal::<SIGNED>(values, &self.slots, columns));
            }
        }
        let mut bits = 0;
        for place in 0..self.slots.len() {
            let column = &mut columns[self.slots[place].column];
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

/// Deals rows of `values` out to their columns, and returns the bits of the largest magnitude.
#[inline(always)]
fn deal<const SIGNED: bool>(values: &[i32], slots: &[NumberSlot], columns: &mut [Column]) -> u32 {
    macro_rules! for_rows_of {
        ($($len:literal)*) => {
            match slots.len() {
                $($len => deal_rows::<$len>(values, slots, columns),)*
                _ => deal_rows::<MAX_SHORT_FIELDS>(values, slots, columns),
            }
        };
    }
    for_rows_of!(1 2 3 4 5 6 7);
    let magnitude = |value: i32| if SIGNED { value.unsigned_abs() } else { value as u32 };
    u32::BITS - values.iter().fold(0, |all, &value| all | magnitude(value)).leading_zeros()
}

/// With a constant `LEN`, the compiler transposes by shuffles.
#[inline(always)]
fn deal_rows<const LEN: usize>(values: &[i32], slots: &[NumberSlot], columns: &mut [Column]) {
    let order = std::array::from_fn(|place| slots[place].column);
    let Ok(columns) = columns.get_disjoint_mut::<usize, LEN>(order) else {
        unreachable!("each number has a column of its own")
    };
    let rows = values.as_chunks::<LEN>().0;
    let mut lanes = columns.map(|column| &mut column.lanes_mut::<i32>()[..rows.len()]);
    for (index, row) in rows.iter().enumerate() {
        lanes.iter_mut().zip(row).for_each(|(lanes, &value)| lanes[index] = value);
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
