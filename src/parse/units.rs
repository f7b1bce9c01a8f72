//! Counts what cases are made of without parsing it: lines with a digit on them, or in free form
//! runs of digits. Bad input may upset the count, but only after the place that the parser reports.

use super::blanks::last_blank_len;
use super::grammar::MAX_LINE_LEN;
use crate::arch::Isa;
use crate::arch::index::PREFETCH_DISTANCE;
use crate::lines::CTRL_Z;
use crate::schema::Style;

/// What separates units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Boundary {
    LineEnd,
    WhiteSpace,
}

impl Boundary {
    /// Without a boundary in this many bytes, the parser is sure to refuse them.
    pub const REACH: usize = MAX_LINE_LEN + 4;

    pub fn of(style: Style) -> Self {
        if style == Style::FreeForm { Self::WhiteSpace } else { Self::LineEnd }
    }

    /// The first byte at or after `from` that completes a boundary.
    pub fn first(self, text: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::LineEnd => {
                memchr::memchr3(b'\n', b'\r', CTRL_Z, &text[from..]).map(|at| from + at)
            }
            Self::WhiteSpace => (from..text.len()).find(|&at| ends_token(&text[..=at])),
        }
    }

    pub fn last(self, text: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::LineEnd => {
                memchr::memrchr3(b'\n', b'\r', CTRL_Z, &text[from..]).map(|at| from + at)
            }
            Self::WhiteSpace => (from..text.len()).rfind(|&at| ends_token(&text[..=at])),
        }
    }
}

fn ends_token(text: &[u8]) -> bool {
    matches!(text, [.., b'\n' | b'\r' | CTRL_Z]) || last_blank_len(text) > 0
}

#[inline(always)]
pub(crate) fn count_units(isa: impl Isa, boundary: Boundary, text: &[u8]) -> usize {
    find_unit(isa, boundary, text, usize::MAX).unwrap_or_else(|units| units)
}

/// Finds the unit that comes after `skip` others: the end of a line, or the start of a run. If
/// there is none, says how many there are.
#[inline(always)]
pub(super) fn find_unit(
    isa: impl Isa,
    boundary: Boundary,
    text: &[u8],
    skip: usize,
) -> Result<usize, usize> {
    let (steps, tail) = text.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..tail.len()].copy_from_slice(tail);
    let (mut units, mut carry) = (0, false);
    for (index, step) in steps.iter().chain([&last]).enumerate() {
        isa.prefetch(step.as_ptr().wrapping_add(PREFETCH_DISTANCE));
        let digits = isa.digits(step);
        let marks = match boundary {
            Boundary::LineEnd => {
                let ends =
                    isa.matches(step, b'\n') | isa.matches(step, b'\r') | isa.matches(step, CTRL_Z);
                // Adding a line's digits to its run of ones carries into its end.
                let sum;
                (sum, carry) = (!ends).carrying_add(digits, carry);
                sum & ends
            }
            Boundary::WhiteSpace => {
                let after_digit = digits << 1 | u64::from(carry);
                carry = digits >> 63 != 0;
                digits & !after_digit
            }
        };
        if units + marks.count_ones() as usize > skip {
            let rest = (units..skip).fold(marks, |marks, _| marks & (marks - 1));
            return Ok(64 * index + rest.trailing_zeros() as usize);
        }
        units += marks.count_ones() as usize;
    }
    Err(units)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arch::{Cpu, on_cpu};
    use crate::random::Random;

    #[test]
    fn units_are_counted_as_splitting_counts_them() {
        let mut random = Random::new(1);
        for len in 0..2000 {
            let alphabet =
                [&b"7\n\r x"[..], b"7777777777777777777 \n", b"                 7\n"][len % 3];
            let pick = |_| random.pick(alphabet);
            let text: Vec<u8> = (0..len / 3).map(pick).chain(*b"\n").collect();
            let count = |splits: fn(&u8) -> bool| {
                text.split(splits).filter(|part| part.contains(&b'7')).count()
            };
            for cpu in Cpu::available() {
                let fast = |boundary| on_cpu!(cpu, isa => count_units(isa, boundary, &text));
                assert_eq!(fast(Boundary::LineEnd), count(|byte| b"\r\n".contains(byte)));
                assert_eq!(fast(Boundary::WhiteSpace), count(|byte| *byte != b'7'));
            }
        }
    }
}
