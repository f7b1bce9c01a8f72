//! Columns of numbers to cells of decimal digits, with no branch on a number's length.
//!
//! A cell is a row of four-byte words: the digits, right-aligned behind zeros, and then a suffix.

use crate::schema::ROWS;

/// The most bytes of following text that a cell carries.
pub(super) const SUFFIX: usize = 4;
pub(super) const CELL_32: usize = 12 + SUFFIX;
pub(super) const CELL_64: usize = 20 + SUFFIX;

/// The four ASCII digits of a number below 10,000.
#[inline(always)]
fn four_digits(value: u32) -> u32 {
    let hundreds = value.wrapping_mul(5243) >> 19;
    let pairs = hundreds | (value - hundreds * 100) << 16;
    let tens = pairs.wrapping_mul(103) >> 10 & 0x000f_000f;
    (tens | (pairs - tens * 10) << 8 | 0x3030_3030).to_le()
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

/// The room that [`write_number`] needs.
pub(super) const MAX_NUMBER_LEN: usize = 32;

/// The eight ASCII digits of a number below 10^8, the first in the lowest byte.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let fours = (value / 10_000) | ((value % 10_000) << 32);
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let pairs = hundreds | (fours - hundreds * 100) << 16;
    let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (pairs - tens * 10) << 8 | 0x3030_3030_3030_3030
}

/// Writes one number at the start of `room`, and returns its length.
#[inline(always)]
pub(super) fn write_number(value: i64, room: &mut [u8; MAX_NUMBER_LEN]) -> usize {
    const LIMB: u64 = 100_000_000;
    const POWERS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, LIMB];
    room[0] = b'-';
    let (magnitude, sign) = (value.unsigned_abs(), usize::from(value < 0));
    let (leading, limbs) = match magnitude {
        ..LIMB => (magnitude, 0),
        _ if magnitude < LIMB * LIMB => (magnitude / LIMB, 1),
        _ => (magnitude / (LIMB * LIMB), 2),
    };
    // The length does not wait for the digits, so that the next number need not either.
    let fewest = (((leading | 1).ilog2() + 1) * 1233) as usize >> 12;
    let digits = fewest + usize::from(leading | 1 >= POWERS[fewest]);
    let (first, len) = (eight_digits(leading) >> (64 - 8 * digits), sign + digits + 8 * limbs);
    room[sign..][..8].copy_from_slice(&first.to_le_bytes());
    if limbs > 1 {
        room[len - 16..len - 8]
            .copy_from_slice(&eight_digits(magnitude / LIMB % LIMB).to_le_bytes());
    }
    if limbs > 0 {
        room[len - 8..len].copy_from_slice(&eight_digits(magnitude % LIMB).to_le_bytes());
    }
    len
}
