//! Finds the numbers and line ends of a stretch of integers, however they are spaced.
//!
//! Every byte is classified, a bit each. The stretch ends before the first that only the plain
//! parser can judge.

use super::carry::Shift;
use super::cell_order::{CellBytes, CellOrder};
use super::grammar::Grammar;
use super::sieve::Sifted;
use crate::arch::Isa;
use crate::arch::index::STEP;
use crate::schema::Style;

/// A bit for each such byte of a step, up to the first that is odd.
#[derive(Clone, Copy)]
pub(super) struct Landmarks {
    /// The bytes after numbers.
    pub ends: u64,
    pub line_feeds: u64,
    pub has_odd_byte: bool,
}

/// With `PADDED_CELLS`, cells may be quoted and spaced. The text must then start a line, and only
/// numbers before a line end can be trusted.
pub(super) struct Spacing<const PADDED_CELLS: bool> {
    separator: u8,
    is_strict: bool,
    is_canonical: bool,
    /// All ones if a cell may not start with 0.
    telltale_zeros: u64,
    cell_order: CellOrder,
    digits: Shift,
    signs: Shift,
    gaps: Shift,
    leading_zeros: Shift,
    minus: u64,
}

impl<const PADDED_CELLS: bool> Spacing<PADDED_CELLS> {
    /// With `after_gap`, a separator comes before the text.
    #[inline(always)]
    pub fn new(grammar: &Grammar, after_gap: bool) -> Self {
        Self {
            separator: grammar.separator.unwrap_or(b' '),
            is_strict: grammar.style == Style::Strict,
            is_canonical: grammar.is_canonical(),
            telltale_zeros: u64::from(grammar.may_group_thousands()).wrapping_neg(),
            cell_order: CellOrder::at_line_start(),
            digits: Shift::default(),
            signs: Shift::default(),
            gaps: Shift::after(after_gap),
            leading_zeros: Shift::default(),
            minus: 0,
        }
    }

    pub fn has_minus(&self) -> bool {
        self.minus != 0
    }

    /// Takes in the next `step`, whose ignored bytes count as spaces. `ahead` starts a byte later.
    #[inline(always)]
    pub fn read(
        &mut self,
        isa: impl Isa,
        [step, ahead]: [&[u8; STEP]; 2],
        sifted: Sifted,
    ) -> Landmarks {
        let (is_canonical, kept) = (self.is_canonical && !PADDED_CELLS, !sifted.ignored);
        let (digits, gaps) = (isa.digits(step) & kept, isa.matches(step, self.separator) & kept);
        let (mut signs, line_feeds) = (isa.matches(step, b'-') & kept, isa.matches(step, b'\n'));
        let mut odd = !(digits | gaps | signs | line_feeds) & kept;
        let quotes = if PADDED_CELLS { isa.matches(step, b'"') & kept } else { 0 };
        if PADDED_CELLS {
            odd &= !(quotes | isa.matches(step, b' '));
        }
        self.minus |= signs;
        if odd != 0 && !self.is_strict {
            odd &= !(isa.matches(step, b'\r') & isa.matches(ahead, b'\n'));
            if !is_canonical {
                signs |= isa.matches(step, b'+') & kept;
                odd &= !(isa.matches(step, b'\t') | signs);
            }
        }
        if PADDED_CELLS {
            let zeros = isa.matches(step, b'0') & kept & self.telltale_zeros;
            let bytes = CellBytes { digits, zeros, signs, quotes, separators: gaps, line_feeds };
            odd |= self.cell_order.faults(bytes);
        }
        let (after_digit, after_sign) = (self.digits.next(digits), self.signs.next(signs));
        odd |= sifted.odd | signs & after_digit | after_sign & !digits;
        if is_canonical {
            let leading_zeros = isa.matches(step, b'0') & !after_digit;
            odd |= self.leading_zeros.next(leading_zeros) & digits
                | after_sign & leading_zeros
                | gaps & !after_digit
                | self.gaps.next(gaps) & kept & !(digits | signs);
        }
        let regular = odd.wrapping_sub(1) & !odd;
        let (ends, line_feeds) = (after_digit & !digits & regular, line_feeds & regular);
        Landmarks { ends, line_feeds, has_odd_byte: odd != 0 }
    }
}
