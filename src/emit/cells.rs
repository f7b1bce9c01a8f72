//! A column of numbers as ranges of the arena, with their signs and padding.

use super::digits::{CELL_32, CELL_64, SUFFIX, format_32, format_64, suffix_word};
use super::stitch::TextRange;
use crate::padding::{Align, Padding};
use crate::schema::{Column, ROWS, Width};

/// Room in the arena for a chunk of numbers.
pub(super) struct Cells {
    /// In words of four bytes.
    offset: usize,
    /// In bytes, for numbers that are formatted one at a time.
    widest: usize,
    padding: Padding,
    suffix: Vec<u8>,
}

impl Cells {
    /// Adds room to `arena` for numbers of up to `longest` bytes, each followed by `suffix`.
    pub fn new(arena: &mut Vec<u8>, longest: usize, padding: Padding, suffix: Vec<u8>) -> Self {
        let (offset, widest) = (arena.len().div_ceil(4), longest + SUFFIX);
        arena.resize(4 * offset + ROWS * widest, 0);
        Self { offset, widest, padding, suffix }
    }

    /// Formats `values`, and returns a bound on their lengths.
    #[inline(always)]
    pub fn fill(
        &self,
        values: &Column,
        rows: usize,
        arena: &mut [u32],
        ranges: &mut [TextRange],
    ) -> usize {
        let suffix = suffix_word(&self.suffix);
        // The zeros in front of the digits are padding for free.
        let is_ready_made = self.padding.width == 0
            || (self.padding.width < CELL_32 - SUFFIX
                && (self.padding.fill, self.padding.align) == (b'0', Align::AfterSign));
        let mut digits = [0; ROWS];
        match values.width() {
            Width::W32 if is_ready_made => {
                let values = &values.lanes()[..rows];
                format_32(values, suffix, &mut arena[self.offset..], &mut digits);
                self.place::<_, CELL_32>(values, &digits, arena, ranges)
            }
            Width::W64 if is_ready_made => {
                let values = &values.lanes()[..rows];
                format_64(values, suffix, &mut arena[self.offset..], &mut digits);
                self.place::<_, CELL_64>(values, &digits, arena, ranges)
            }
            _ => self.fill_one_by_one(values, rows, bytemuck::cast_slice_mut(arena), ranges),
        }
    }

    /// Turns counts of digits into ranges, and adds the signs.
    #[inline(always)]
    fn place<T: Copy + Ord + Default, const CELL: usize>(
        &self,
        values: &[T],
        digits: &[u32],
        arena: &mut [u32],
        ranges: &mut [TextRange],
    ) -> usize {
        let mut digits_end = (4 * self.offset + CELL - SUFFIX) as u32;
        let mut negatives = 0;
        for ((&value, digits), range) in values.iter().zip(digits).zip(&mut *ranges) {
            let negative = u32::from(value < T::default());
            let shown = (digits + negative).max(self.padding.width as u32);
            *range =
                TextRange { start: digits_end - shown, length: shown + self.suffix.len() as u32 };
            digits_end += CELL as u32;
            negatives |= negative;
        }
        if negatives != 0 {
            let arena: &mut [u8] = bytemuck::cast_slice_mut(arena);
            for (&value, range) in values.iter().zip(ranges) {
                // A negative number starts at a spare zero.
                arena[range.start as usize] -= (b'0' - b'-') * u8::from(value < T::default());
            }
        }
        CELL
    }

    fn fill_one_by_one(
        &self,
        values: &Column,
        rows: usize,
        arena: &mut [u8],
        ranges: &mut [TextRange],
    ) -> usize {
        let mut end = 4 * self.offset;
        for (row, range) in ranges[..rows].iter_mut().enumerate() {
            let start = end;
            let mut put = |bytes: &[u8]| {
                arena[end..][..bytes.len()].copy_from_slice(bytes);
                end += bytes.len();
            };
            match (itoa::Buffer::new().format(values.get(row)), self.padding.width) {
                (digits, 0) => put(digits.as_bytes()),
                (digits, _) => self.padding.apply(digits, &mut put),
            }
            put(&self.suffix);
            *range = TextRange { start: start as u32, length: (end - start) as u32 };
        }
        self.widest
    }
}
