//! Columns of numbers to cells of decimal digits, with no branch on a number's length.
//!
//! A cell is a row of four-byte words: the digits, right-aligned behind zeros, and then a suffix.

use crate::schema::ROWS;

/// The most bytes of following text that a cell carries.
pub(super) const SUFFIX: usize = 4;
pub(super) const CELL_32: usize = 12 + SUFFIX;
pub(super) const CELL_64: usize = 20 + SUFFIX;
pub(super) const ASCII_ZEROS: u32 = 0x3030_3030;

/// Up to [`SUFFIX`] bytes as a cell's last word, filled with NUL.
pub(super) fn suffix_word(suffix: &[u8]) -> u32 {
    u32::from_ne_bytes(std::array::from_fn(|place| suffix.get(place).copied().unwrap_or(0)))
}

/// The four digits of a number below 10,000, the first in the lowest byte.
#[inline(always)]
pub(super) fn four_digits_of(value: u32) -> u32 {
    let hundreds = value.wrapping_mul(5243) >> 19;
    let pairs = hundreds | (value - hundreds * 100) << 16;
    let tens = pairs.wrapping_mul(103) >> 10 & 0x000f_000f;
    tens | (pairs - tens * 10) << 8
}

/// The same as text.
#[inline(always)]
fn four_digits(value: u32) -> u32 {
    (four_digits_of(value) | ASCII_ZEROS).to_le()
}

/// The number of digits that a number below 10^8 has; none for 0.
#[inline(always)]
fn significant_digits(value: u32) -> u32 {
    const POWERS: [i32; 8] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
    POWERS.iter().map(|&power| u32::from(value as i32 >= power)).sum()
}

/// Formats the magnitudes of `values`, and gives the number of digits of each.
#[inline(always)]
pub(super) fn format_32(values: &[i32], suffix: u32, cells: &mut [u32], lengths: &mut [u32]) {
    let cells = cells.as_chunks_mut::<{ CELL_32 / 4 }>().0;
    for ((value, cell), length) in values.iter().zip(cells).zip(lengths) {
        let magnitude = value.unsigned_abs();
        let (upper, top) = (magnitude / 10_000, magnitude / 100_000_000);
        let (middle, low) = (upper - top * 10_000, magnitude - upper * 10_000);
        *cell = [four_digits(top), four_digits(middle), four_digits(low), suffix];
        *length = significant_digits(magnitude.min(10_000_000)).max(1)
            + u32::from(top as i32 > 0)
            + u32::from(top as i32 > 9);
    }
}

/// As [`format_32`]. No vector unit divides 64-bit numbers, so they are first split one by one.
#[inline(always)]
pub(super) fn format_64(values: &[i64], suffix: u32, cells: &mut [u32], lengths: &mut [u32]) {
    const LIMB: u64 = 100_000_000;
    let mut limbs = [[0; ROWS]; 3];
    for (row, value) in values.iter().enumerate().take(ROWS) {
        let magnitude = value.unsigned_abs();
        let upper = magnitude / LIMB;
        limbs[0][row] = (upper / LIMB) as u32;
        limbs[1][row] = (upper % LIMB) as u32;
        limbs[2][row] = (magnitude % LIMB) as u32;
    }
    let cells = cells.as_chunks_mut::<{ CELL_64 / 4 }>().0;
    for (row, (cell, length)) in (0..values.len().min(ROWS)).zip(cells.iter_mut().zip(lengths)) {
        let [top, middle, low] = [limbs[0][row], limbs[1][row], limbs[2][row]];
        *cell = [
            four_digits(top),
            four_digits(middle / 10_000),
            four_digits(middle % 10_000),
            four_digits(low / 10_000),
            four_digits(low % 10_000),
            suffix,
        ];
        let (leading, following) = match (top, middle) {
            (0, 0) => (low | 1, 0),
            (0, _) => (middle, 8),
            _ => (top, 16),
        };
        *length = significant_digits(leading) + following;
    }
}
