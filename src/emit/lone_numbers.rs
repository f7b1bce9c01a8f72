//! Answers that are one number each, for CPUs that can drop bytes from a vector.
//!
//! Each number gets a cell with NUL in place of its leading zeros. Dropping every NUL then leaves
//! the text, and no length is ever computed.

use super::digits::{ASCII_ZEROS, SUFFIX, four_digits_of, suffix_word};
use super::template::{Part, Template};
use crate::arch::Isa;
use crate::schema::{Column, ROWS, Width};

const VECTOR_LEN: usize = 64;
/// Vectors are loaded this many at a time before any is stored, as in [`stitch`](super::stitch).
const BATCH: usize = 4;
/// A word's last digit is shown even if it is 0.
const UNITS: u32 = 1 << 24;

#[repr(align(64))]
pub(super) struct LoneNumbers {
    cells: [u32; 4 * ROWS],
    column: usize,
    suffix: u32,
}

impl LoneNumbers {
    /// If `template` is that simple.
    pub fn of(template: &Template) -> Option<Box<Self>> {
        let [Part::Number { column, guard: None, padding }, Part::Literal(suffix)] =
            &template.parts[..]
        else {
            return None;
        };
        (padding.width == 0 && suffix.len() <= SUFFIX && !suffix.contains('\0')).then(|| {
            let suffix = suffix_word(suffix.as_bytes());
            Box::new(Self { cells: [0; _], column: *column, suffix })
        })
    }

    /// Writes `rows` rows to `room` and returns their length, if `isa` and the lanes suit.
    #[inline(always)]
    pub fn print<I: Isa>(
        &mut self,
        isa: I,
        columns: &[Column],
        rows: usize,
        room: &mut [u8],
    ) -> Option<usize> {
        let column = &columns[self.column];
        if !I::DROPS_BYTES || column.width() != Width::W32 {
            return None;
        }
        let (values, suffix) = (&column.lanes()[..rows], self.suffix);
        let words = match column.all_within(rows, 0, 9999) {
            true => self.fill(values, |value| short_cell(value, suffix)),
            false => self.fill(values, |value| cell(value, suffix)),
        };
        let cells = &mut self.cells[..words.next_multiple_of(BATCH * VECTOR_LEN / 4)];
        cells[words..].fill(0);
        Some(drop_nuls(isa, bytemuck::cast_slice(cells), room))
    }

    /// Returns how many words that took.
    #[inline(always)]
    fn fill<const N: usize>(&mut self, values: &[i32], cell_of: impl Fn(i32) -> [u32; N]) -> usize {
        for (cell, &value) in self.cells.as_chunks_mut().0.iter_mut().zip(values) {
            *cell = cell_of(value);
        }
        N * values.len()
    }
}

/// For a value of up to four digits and no sign.
#[inline(always)]
fn short_cell(value: i32, suffix: u32) -> [u32; 2] {
    [shown(four_digits_of(value as u32), UNITS), suffix]
}

#[inline(always)]
fn cell(value: i32, suffix: u32) -> [u32; 4] {
    let magnitude = value.unsigned_abs();
    let (upper, top) = (magnitude / 10_000, magnitude / 100_000_000);
    let (middle, low) = (upper - top * 10_000, magnitude - upper * 10_000);
    // `top` has at most two digits, which leaves its first byte free.
    let sign = if value < 0 { u32::from(b'-').to_le() } else { 0 };
    [
        shown(four_digits_of(top), 0) | sign,
        shown(four_digits_of(middle), top.min(1)),
        shown(four_digits_of(low), upper.min(1) | UNITS),
        suffix,
    ]
}

/// `digits` in ASCII from the first that is not 0 or has a bit in `forced`, and NUL before it.
#[inline(always)]
fn shown(digits: u32, forced: u32) -> u32 {
    let significant = digits | forced;
    (digits | (significant | significant.wrapping_neg()) & ASCII_ZEROS).to_le()
}

#[inline(always)]
fn drop_nuls(isa: impl Isa, cells: &[[[u8; VECTOR_LEN]; BATCH]], room: &mut [u8]) -> usize {
    let mut written = 0;
    for batch in cells {
        let mut kept = [([0; VECTOR_LEN], 0); BATCH];
        for (kept, vector) in kept.iter_mut().zip(batch) {
            *kept = isa.without_nuls(vector);
        }
        let (out, mut end) = (&mut room[written..][..BATCH * VECTOR_LEN], 0);
        for (bytes, len) in kept {
            out[end..][..VECTOR_LEN].copy_from_slice(&bytes);
            end += len;
        }
        written += end;
    }
    written
}
