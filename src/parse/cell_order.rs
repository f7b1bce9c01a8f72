//! Whether lines of cells are in good order, with their padding and quotation marks.

use super::carry::{Shift, Skip};

/// The classes of a step's bytes, a bit each. Whatever is in none is white space.
#[derive(Clone, Copy, Default)]
pub(super) struct CellBytes {
    pub digits: u64,
    pub zeros: u64,
    pub signs: u64,
    pub quotes: u64,
    pub separators: u64,
    pub line_feeds: u64,
}

/// What the steps so far pass on to the next.
#[derive(Default)]
pub(super) struct CellOrder {
    digits: Shift,
    leading_zeros: Shift,
    opening_quotes: Shift,
    to_cell_end: Skip,
    to_content: Skip,
    over_empty_cells: Skip,
    over_quoted: Skip,
    has_quotes: bool,
}

impl CellOrder {
    pub fn at_line_start() -> Self {
        Self { to_content: Skip::AFTER_MARK, ..Self::default() }
    }

    /// Marks a byte of each line that is out of order, its line feed at the latest.
    #[inline(always)]
    pub fn faults(&mut self, bytes: CellBytes) -> u64 {
        let CellBytes { digits, zeros, signs, quotes, separators, line_feeds } = bytes;
        let (numbers, cell_ends) = (digits | signs, separators | line_feeds);
        let padding = !(numbers | cell_ends);
        let after_digit = self.digits.next(digits);

        let leading_zero = self.leading_zeros.next(zeros & !after_digit) & digits;
        let second_number = self.to_cell_end.past(after_digit & !digits, padding) & numbers;
        let contents = self.to_content.beyond(cell_ends, padding).landings;
        let after_empty_cell =
            self.over_empty_cells.past(contents & separators, padding | separators) & numbers;
        let faults = leading_zero | second_number | after_empty_cell;
        // Most files have none.
        self.has_quotes |= quotes != 0;
        if !self.has_quotes {
            return faults;
        }
        let quoted = self.opening_quotes.next(quotes & !after_digit);
        faults | quoted & !numbers | self.over_quoted.past(quoted, numbers) ^ quotes & after_digit
    }
}
