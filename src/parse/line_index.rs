//! Where the lines of a stretch of integers end, however they are spaced.
//!
//! Every byte is classified, a bit each. The stretch ends before the first that only the plain
//! parser can judge.

use super::cell_order::{CellBytes, CellOrder};
use super::grammar::Grammar;
use crate::arch::Isa;
use crate::arch::index::{BACK_MARGIN, FRONT_MARGIN, MAX_STRETCH_LEN, STEP};
use crate::schema::Style;

/// Indexing stops with the step that passes this many lines.
const MAX_LINES: usize = 2048;
/// So many line ends are written for a step that has any, whether or not it has that many.
const BATCH: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LineEnd {
    /// How many numbers of the stretch stand before it.
    pub numbers: u16,
    /// The offset of the byte after it.
    pub after: u16,
}

pub(super) struct LineIndex {
    ends: Box<[LineEnd; MAX_LINES + STEP + BATCH]>,
    lines: usize,
    /// How many end within the stretch, each with a byte of white space or a separator.
    pub numbers: usize,
    pub has_minus: bool,
}

/// A bit for each byte of a step that says something about the next.
#[derive(Clone, Copy, Default)]
struct Marks {
    digits: u64,
    signs: u64,
    gaps: u64,
    leading_zeros: u64,
}

impl LineIndex {
    pub fn new() -> Self {
        Self { ends: Box::new([LineEnd::default(); _]), lines: 0, numbers: 0, has_minus: false }
    }

    #[inline(always)]
    pub fn line_ends(&self) -> &[LineEnd] {
        &self.ends[..self.lines]
    }

    pub fn clear(&mut self) {
        (self.lines, self.numbers) = (0, 0);
    }

    /// Indexes the text between the margins of `padded`, up to the line end after `max_numbers`
    /// numbers. With `after_gap`, a separator comes before it.
    ///
    /// With `PADDED_CELLS`, cells may be quoted and spaced. The text must then start a line, and
    /// only numbers before a line end can be trusted.
    #[inline(always)]
    pub fn index<const PADDED_CELLS: bool>(
        &mut self,
        isa: impl Isa,
        grammar: &Grammar,
        padded: &[u8],
        after_gap: bool,
        max_numbers: usize,
    ) {
        let len = padded[FRONT_MARGIN + BACK_MARGIN..].len().min(MAX_STRETCH_LEN);
        let steps = |ahead: usize| padded[FRONT_MARGIN + ahead..][..len].as_chunks::<STEP>().0;
        let separator = grammar.separator.unwrap_or(b' ');
        let is_canonical = grammar.is_canonical() && !PADDED_CELLS;
        let mut cell_order = CellOrder::at_line_start();
        let mut before = Marks { gaps: u64::from(after_gap) << 63, ..Marks::default() };
        let (mut lines, mut numbers, mut minus) = (0, 0, 0);

        for (index, (step, next)) in steps(0).iter().zip(steps(1)).enumerate() {
            let (digits, gaps) = (isa.digits(step), isa.matches(step, separator));
            let mut now = Marks { digits, gaps, signs: isa.matches(step, b'-'), leading_zeros: 0 };
            let after = |now: u64, before: u64| now << 1 | before >> 63;
            let line_feeds = isa.matches(step, b'\n');
            let mut odd = !(digits | gaps | now.signs | line_feeds);
            minus |= now.signs;
            if odd != 0 && grammar.style != Style::Strict {
                odd &= !(isa.matches(step, b'\r') & isa.matches(next, b'\n'));
                if !is_canonical {
                    now.signs |= isa.matches(step, b'+');
                    odd &= !(isa.matches(step, b'\t') | now.signs);
                }
            }
            if PADDED_CELLS {
                let (zeros, quotes) = (isa.matches(step, b'0'), isa.matches(step, b'"'));
                let (signs, separators) = (now.signs, gaps);
                let bytes = CellBytes { digits, zeros, signs, quotes, separators, line_feeds };
                odd = odd & !(quotes | isa.matches(step, b' ')) | cell_order.faults(bytes);
            }
            let (after_digit, after_sign) =
                (after(digits, before.digits), after(now.signs, before.signs));
            odd |= now.signs & after_digit | after_sign & !digits;
            if is_canonical {
                now.leading_zeros = isa.matches(step, b'0') & !after_digit;
                odd |= after(now.leading_zeros, before.leading_zeros) & digits
                    | after_sign & now.leading_zeros
                    | gaps & !after_digit
                    | after(gaps, before.gaps) & !(digits | now.signs);
            }

            let regular = odd.wrapping_sub(1) & !odd;
            let ends = after_digit & !digits & regular;
            lines += self.write_line_ends(lines, line_feeds & regular, ends, numbers, index * STEP);
            numbers += ends.count_ones() as usize;
            if odd != 0 || numbers >= max_numbers || lines >= MAX_LINES {
                break;
            }
            before = now;
        }
        while lines > 0 && usize::from(self.ends[lines - 1].numbers) > max_numbers {
            lines -= 1;
        }
        (self.lines, self.numbers, self.has_minus) = (lines, numbers.min(max_numbers), minus != 0);
    }

    /// Returns how many `line_feeds` there are. A fixed batch spares most steps a mispredicted loop.
    #[inline(always)]
    fn write_line_ends(
        &mut self,
        first: usize,
        mut line_feeds: u64,
        ends: u64,
        numbers: usize,
        offset: usize,
    ) -> usize {
        let count = line_feeds.count_ones() as usize;
        for batch in self.ends[first..].as_chunks_mut::<BATCH>().0 {
            if line_feeds == 0 {
                break;
            }
            for line_end in batch {
                let others = line_feeds.wrapping_sub(1);
                *line_end = LineEnd {
                    numbers: (numbers + (ends & (line_feeds ^ others)).count_ones() as usize)
                        as u16,
                    after: (offset + line_feeds.trailing_zeros() as usize + 1) as u16,
                };
                line_feeds &= others;
            }
        }
        count
    }
}
