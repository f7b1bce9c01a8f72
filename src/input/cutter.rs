//! Where one block ends and the next begins.
//!
//! Blocks hold whole cases. Where a case is a line, any line end will do. Otherwise the cutter
//! counts units: lines with a digit on them, or in free form runs of digits. Bad input may upset
//! that count, but only after the place that the parser will report.

use crate::arch::{Cpu, Isa, on_cpu};
use crate::lines::{CTRL_Z, line_end_len};
use crate::parse::{Grammar, MAX_CASE_LEN, MAX_LINE_LEN, ends_with_blank};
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

    /// The first byte at or after `from` that completes a boundary.
    pub fn first(self, text: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::LineEnd => {
                memchr::memchr3(b'\n', b'\r', CTRL_Z, &text[from..]).map(|at| from + at)
            }
            Self::WhiteSpace => (from..text.len()).find(|&at| ends_token(&text[..=at])),
        }
    }

    fn last(self, text: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::LineEnd => {
                memchr::memrchr3(b'\n', b'\r', CTRL_Z, &text[from..]).map(|at| from + at)
            }
            Self::WhiteSpace => (from..text.len()).rfind(|&at| ends_token(&text[..=at])),
        }
    }
}

fn ends_token(text: &[u8]) -> bool {
    matches!(text, [.., b'\n' | b'\r' | CTRL_Z]) || ends_with_blank(text)
}

/// Where to cut for the boundary at `at`: after its line end, and never after both CRs of what
/// may turn out to be CR CR LF.
fn cut_for(text: &[u8], at: usize) -> usize {
    let at = if text[..=at].ends_with(b"\r\r") { at - 1 } else { at };
    at + line_end_len(&text[at..]).max(1)
}

/// The start of the text that makes a block.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Cut {
    pub len: usize,
    /// 0 unless the cutter counts.
    pub cases: u64,
}

pub(crate) struct Cutter {
    cpu: Cpu,
    boundary: Boundary,
    /// `None` if units need no counting.
    units_per_case: Option<usize>,
    block_len: usize,
    scanned: Scanned,
}

/// What is known of a text that held no whole case, so that a trickle is not searched again.
#[derive(Default)]
struct Scanned {
    /// The byte after the last boundary.
    counted: usize,
    /// The units before `counted`.
    units: usize,
    /// There is no boundary from `counted` up to here.
    searched: usize,
}

impl Cutter {
    /// With `count_cases`, every [`Cut`] says how many cases it holds.
    pub fn new(grammar: &Grammar, count_cases: bool, block_len: usize, cpu: Cpu) -> Self {
        let (boundary, units) = match grammar.style {
            Style::FreeForm => (Boundary::WhiteSpace, grammar.schema.fields.len()),
            Style::Lenient | Style::Strict => (Boundary::LineEnd, grammar.schema.lines.len()),
        };
        let units_per_case = (count_cases || units > 1).then_some(units);
        Self { cpu, boundary, units_per_case, block_len, scanned: Scanned::default() }
    }

    /// Cuts a block from `text`, or waits to be called again with more of the same text.
    pub fn cut(&mut self, text: &[u8]) -> Option<Cut> {
        let cut = self.find_cut(text)?;
        self.scanned = Scanned::default();
        Some(cut)
    }

    /// Takes all of the input's last `text`, in which [`cut`](Self::cut) found no end.
    pub fn cut_rest(&mut self, text: &[u8]) -> Cut {
        self.scanned = Scanned::default();
        Cut { len: text.len(), cases: 0 }
    }

    fn find_cut(&mut self, text: &[u8]) -> Option<Cut> {
        let units_per_case = self.units_per_case.unwrap_or(1);
        loop {
            let Some(at) = self.next_boundary(text) else {
                let is_overlong = self.scanned.searched - self.scanned.counted >= Boundary::REACH;
                return is_overlong.then_some(Cut { len: self.scanned.searched, cases: 0 });
            };
            let units = self.scanned.units + self.count_units(&text[self.scanned.counted..=at]);
            let (cases, spare_units) = ((units / units_per_case) as u64, units % units_per_case);
            if cases > 0 && spare_units > 0 {
                let at = self.boundary_before_last(spare_units, &text[..=at]);
                return Some(Cut { len: cut_for(text, at), cases });
            }
            // The parser will refuse a case that is this long, so there is no need to see its end.
            let is_overlong = at > self.block_len + MAX_LINE_LEN + MAX_CASE_LEN;
            if spare_units == 0 || is_overlong {
                return Some(Cut { len: cut_for(text, at), cases });
            }
            self.scanned = Scanned { counted: at + 1, units, searched: at + 1 };
        }
    }

    /// The last new boundary within a block's length, or else the first beyond that.
    fn next_boundary(&mut self, text: &[u8]) -> Option<usize> {
        let Scanned { counted, searched, .. } = self.scanned;
        let block_end = text.len().min(self.block_len.max(searched));
        let search_end = text.len().min(block_end.max(counted + Boundary::REACH));
        self.scanned.searched = search_end;
        let within_block = self.boundary.last(&text[..block_end], searched);
        within_block.or_else(|| self.boundary.first(&text[..search_end], block_end))
    }

    /// The boundary that closes the unit before the last `units` of `text`.
    fn boundary_before_last(&self, units: usize, text: &[u8]) -> usize {
        let last_digit = |end: usize| text[..end].iter().rposition(u8::is_ascii_digit).unwrap_or(0);
        let mut end = text.len();
        for _ in 0..units {
            let before = &text[..last_digit(end)];
            let gap = match self.boundary {
                Boundary::LineEnd => self.boundary.last(before, 0),
                Boundary::WhiteSpace => before.iter().rposition(|byte| !byte.is_ascii_digit()),
            };
            end = gap.unwrap_or(0);
        }
        self.boundary.first(text, last_digit(end)).unwrap_or(text.len() - 1)
    }

    fn count_units(&self, text: &[u8]) -> usize {
        match self.units_per_case {
            Some(_) => on_cpu!(self.cpu, isa => count_units(isa, self.boundary, text)),
            None => 0,
        }
    }
}

#[inline(always)]
fn count_units(isa: impl Isa, boundary: Boundary, text: &[u8]) -> usize {
    let (steps, tail) = text.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..tail.len()].copy_from_slice(tail);
    let (mut units, mut carry) = (0, false);
    for step in steps.iter().chain([&last]) {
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
        units += marks.count_ones() as usize;
    }
    units
}

#[cfg(test)]
mod tests {
    use super::*;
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
