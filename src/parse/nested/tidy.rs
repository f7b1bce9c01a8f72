//! The skimmer's fast twin, for short cases on tidy lines. It takes whole cases or declines.
//!
//! With an index of where lines start, any number of them is passed in one step, and only the lone
//! integers that start a line are read.

use std::ops::Range;

use super::line::Blank;
use crate::arch::index::STEP;
use crate::arch::{Cpu, Isa, on_cpu};
use crate::lines::CTRL_Z;
use crate::parse::grammar::Grammar;
use crate::schema::{Length, Linear, MAX_FIELDS, Section, Style};

/// So much is indexed at a time: the least after a failure, and more with each success.
const WINDOWS: Range<usize> = 4 * STEP..128 * STEP;
/// So many line starts are written for a step, whether or not it has that many.
const BATCH: usize = 4;

/// How to get over one section.
struct SectionPlan {
    /// The fields to read at the start of its line.
    read: Range<usize>,
    /// A length that, unless it is positive, would leave the line empty.
    length: Linear,
    repeats: Linear,
    lines: usize,
}

pub(super) struct TidySkimmer {
    cpu: Cpu,
    legs: Vec<SectionPlan>,
    window: usize,
    /// Within the window. The first is 0.
    starts: Vec<u16>,
}

impl TidySkimmer {
    /// If the layout allows. `needed` has a bit for each field that has to be read.
    pub fn new(grammar: Grammar, needed: u64, cpu: Cpu) -> Option<Self> {
        let schema = grammar.schema;
        let leg = |Section { lines, repeats }: &Section| {
            let all = schema.lines[lines.start].start..schema.lines[lines.end - 1].end;
            let read = all.start
                ..all
                    .clone()
                    .rfind(|field| needed >> field & 1 != 0)
                    .map_or(all.start, |last| last + 1);
            let has_value = |line: &Range<usize>| Blank::is_ruled_out(&schema.fields[line.clone()]);
            let length = match &schema.fields[all.start].length {
                _ if schema.lines[lines.clone()].iter().all(has_value) => Linear::ONE,
                Length::List(length) if lines.len() == 1 => length.term.as_linear()?,
                _ => return None,
            };
            let repeats =
                repeats.as_ref().map_or(Some(Linear::ONE), |count| count.term.as_linear())?;
            let are_lone = schema.fields[read.clone()].iter().all(|field| field.is_lone_integer());
            are_lone.then_some(SectionPlan { read, length, repeats, lines: lines.len() })
        };
        let legs = schema.sections.iter().map(leg).collect::<Option<_>>()?;
        let is_plain = grammar.style != Style::FreeForm && grammar.separator.is_none();
        is_plain.then(|| Self {
            cpu,
            legs,
            window: WINDOWS.start,
            starts: vec![0; WINDOWS.end + STEP],
        })
    }

    /// Passes the cases at the start of `text`, up to the first that ends after `enough` bytes.
    /// Returns their length and their number.
    pub fn skim(&mut self, text: &[u8], enough: usize) -> (usize, u64) {
        let (mut len, mut cases) = (0, 0);
        while len < enough {
            let window = &text[len..text.len().min(len + self.window + 1)];
            let (lines, is_all_tidy) = on_cpu!(self.cpu, isa => self.index(isa, window));
            let (passed, more) = self.pass_cases(&text[len..], lines, enough - len);
            self.window =
                if is_all_tidy { WINDOWS.end.min(2 * self.window) } else { WINDOWS.start };
            if more == 0 {
                break;
            }
            (len, cases) = (len + passed, cases + more);
        }
        (len, cases)
    }

    /// Notes where lines start, up to the first that is blank or oddly ended. Returns how many come
    /// before that, and whether there is none.
    #[inline(always)]
    fn index(&mut self, isa: impl Isa, window: &[u8]) -> (usize, bool) {
        let steps = |ahead| window.get(ahead..).unwrap_or_default().as_chunks::<STEP>().0;
        let (mut lines, mut is_odd) = (0, false);
        for (index, (step, next)) in steps(0).iter().zip(steps(1)).enumerate() {
            is_odd = isa.matches(step, b'\r') & !isa.matches(next, b'\n')
                | isa.matches(step, CTRL_Z)
                != 0;
            if is_odd {
                break;
            }
            let mut ends = isa.matches(step, b'\n');
            let batches = self.starts[lines + 1..].as_chunks_mut::<BATCH>().0;
            lines += ends.count_ones() as usize;
            for batch in batches {
                for start in batch {
                    *start = (index * STEP) as u16 + ends.trailing_zeros() as u16 + 1;
                    ends &= ends.wrapping_sub(1);
                }
                if ends == 0 {
                    break;
                }
            }
        }
        let shows =
            |&&start: &&u16| window.get(usize::from(start)).is_some_and(u8::is_ascii_graphic);
        let tidy = self.starts[..lines].iter().take_while(shows).count();
        (tidy, tidy == lines && !is_odd)
    }

    #[inline]
    fn pass_cases(&self, text: &[u8], lines: usize, enough: usize) -> (usize, u64) {
        let (starts, mut values, mut line, mut cases) =
            (&self.starts[..=lines], [0; MAX_FIELDS], 0, 0);
        while usize::from(starts[line]) < enough
            && let Some(next) =
                self.pass_case(text, starts, line, &mut values).filter(|&next| next > line)
        {
            (line, cases) = (next, cases + 1);
        }
        (starts[line].into(), cases)
    }

    /// Returns the line after the case that starts at `line`.
    #[inline(always)]
    fn pass_case(
        &self,
        text: &[u8],
        starts: &[u16],
        mut line: usize,
        values: &mut [i64; MAX_FIELDS],
    ) -> Option<usize> {
        for SectionPlan { read, length, repeats, lines } in &self.legs {
            let mut at = usize::from(starts[line]);
            for field in read.clone() {
                let len;
                (values[field], len) =
                    short_number(text.get(at..)?.first_chunk()?, field + 1 == read.end)?;
                at += len + 1;
            }
            length.at(values).filter(|&length| length > 0)?;
            line = usize::try_from(repeats.at(values)?)
                .ok()?
                .checked_mul(*lines)?
                .checked_add(line)
                .filter(|&next| next < starts.len())?;
        }
        Some(line)
    }
}

/// The value and the length of the digits that `bytes` starts with, if a space follows them or, for
/// the last, any white space.
#[inline(always)]
fn short_number(bytes: &[u8; 8], is_last: bool) -> Option<(i64, usize)> {
    const ONES: u64 = u64::MAX / 0xff;
    let digits = u64::from_le_bytes(*bytes) ^ (ONES * u64::from(b'0'));
    let len =
        ((digits.wrapping_add(ONES * 0x76) | digits) & ONES << 7).trailing_zeros() as usize / 8;
    let ends = bytes
        .get(len)
        .is_some_and(|&after| after == b' ' || (is_last && after.is_ascii_whitespace()));
    (len > 0 && ends).then(|| {
        let digits = digits << (64 - 8 * len);
        let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        ((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64, len)
    })
}
