//! The parser for regular text. It reads a whole chunk or declines, and never diagnoses.
//!
//! Every byte is accounted for by counting. The index counts the bytes that are not digits,
//! separators or well-placed signs. If each line's last number is followed by the same line end,
//! and those line ends add up to that count, nothing else can be hiding in the stretch.

use super::grammar::Grammar;
use super::plain::Cursor;
use crate::arch::decode::{Limbs, MAX_WORDS};
use crate::arch::index::{BACK_MARGIN, FRONT_MARGIN, Indexer, STEP, Stretch, scrutiny};
use crate::arch::{Cpu, Isa, on_cpu};
use crate::lines::line_end_len;
use crate::schema::{Cases, Column, Magnitude, ROWS, Style};

/// At either end of a block, where there is no margin, up to this much is parsed from a copy.
const EDGE: usize = 2048;
const LIMB: u32 = 100_000_000;

pub(super) struct FastParser<'g> {
    cpu: Cpu,
    indexer: Indexer,
    edge: Box<[u8; FRONT_MARGIN + EDGE + STEP + BACK_MARGIN]>,
    reader: RowReader<'g>,
}

/// Checks and converts an indexed stretch, guessing that it is like the last one.
struct RowReader<'g> {
    grammar: Grammar<'g>,
    separator: u8,
    signed: bool,
    /// For each field, how many words to load.
    words: Vec<usize>,
    limbs: Box<Limbs>,
}

/// The rows at the start of a stretch that are in good order.
struct RowRun {
    count: usize,
    bytes: usize,
    line_ends: usize,
}

impl<'g> FastParser<'g> {
    pub fn new(grammar: Grammar<'g>, cpu: Cpu) -> Self {
        let fields = grammar.schema.fields.len();
        let reader = RowReader {
            grammar,
            separator: grammar.separator.unwrap_or(b' '),
            signed: false,
            words: vec![1; fields],
            limbs: Box::new(Limbs::new()),
        };
        Self { cpu, indexer: Indexer::new(fields, ROWS), edge: Box::new([b' '; _]), reader }
    }

    /// Reads between one and `most` cases, or returns false and leaves `cursor` alone.
    pub fn fill(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        most: usize,
        cases: &mut Cases,
    ) -> bool {
        let rest = &block[cursor.offset..];
        // In free form the plain parser stops right after a number.
        let has_margins =
            cursor.offset >= FRONT_MARGIN && rest.len() > EDGE && block[cursor.offset - 1] <= b' ';
        let (padded, len) = if has_margins {
            (&block[cursor.offset - FRONT_MARGIN..], rest.len())
        } else {
            let len = rest.len().min(EDGE);
            let padded = &mut self.edge[..FRONT_MARGIN + len.next_multiple_of(STEP) + BACK_MARGIN];
            // The bytes past `len` are there for a line end that the copy cuts in two.
            let copied = rest.len().min(padded.len() - FRONT_MARGIN);
            padded[FRONT_MARGIN..][..copied].copy_from_slice(&rest[..copied]);
            padded[FRONT_MARGIN + copied..].fill(0);
            (&*padded, len)
        };
        let (indexer, reader) = (&mut self.indexer, &mut self.reader);
        loop {
            let rows =
                on_cpu!(self.cpu, isa => reader.read(isa, indexer, padded, len, most, cases));
            if let Some(rows) = rows {
                cursor.offset += rows.bytes;
                cursor.line_ends += rows.line_ends as u64;
                return true;
            }
            if !reader.guess_again(rest) {
                return false;
            }
        }
    }
}

impl RowReader<'_> {
    fn is_canonical(&self) -> bool {
        self.grammar.style == Style::Strict || self.grammar.separator.is_some()
    }

    /// Revises the guesses after a failure, and returns whether that is worth another try.
    fn guess_again(&mut self, text: &[u8]) -> bool {
        if self.is_canonical() {
            return false;
        }
        let first_gap = text.iter().take(2 * STEP).find(|byte| matches!(byte, b' ' | b'\t'));
        let guess = (true, if first_gap == Some(&b'\t') { b'\t' } else { b' ' });
        let changed = guess != (self.signed, self.separator);
        (self.signed, self.separator) = guess;
        changed
    }

    #[inline(always)]
    fn read(
        &mut self,
        isa: impl Isa,
        indexer: &mut Indexer,
        padded: &[u8],
        len: usize,
        most: usize,
        cases: &mut Cases,
    ) -> Option<RowRun> {
        let canonical = self.is_canonical();
        let stretch = if canonical {
            indexer.index::<{ scrutiny::CANONICAL }>(isa, padded, self.separator, most)
        } else if self.signed {
            indexer.index::<{ scrutiny::SIGNED }>(isa, padded, self.separator, most)
        } else {
            indexer.index::<{ scrutiny::UNSIGNED }>(isa, padded, self.separator, most)
        };
        if stretch.irregular || stretch.rows == 0 {
            return None;
        }
        let rows = match self.rows_on_their_lines(&stretch, len) {
            None if self.grammar.style == Style::FreeForm => {
                self.rows_on_any_lines(&stretch, len)?
            }
            rows => rows?,
        };

        let mut bits = 0;
        for (field, column) in cases.columns.iter_mut().enumerate() {
            bits = bits.max(if stretch.signed {
                self.read_column::<true>(isa, &stretch, field, rows.count, column)?
            } else {
                self.read_column::<false>(isa, &stretch, field, rows.count, column)?
            });
        }
        cases.seal(rows.count, Magnitude { bits, signed: stretch.signed });
        if self.has_sentinel(cases) {
            return None;
        }
        // Only now: a failure that undid what `guess_again` set would be tried again for ever.
        self.signed = stretch.signed;
        Some(rows)
    }

    #[inline(always)]
    fn rows_on_their_lines(&self, stretch: &Stretch, len: usize) -> Option<RowRun> {
        let (text, lines) = (stretch.text(), &self.grammar.schema.lines);
        let after_first_line = &text[stretch.end(0, lines[0].end - 1)..];
        let trailing = usize::from(!self.is_canonical() && after_first_line[0] == self.separator);
        let line_end = line_end_len(&after_first_line[trailing..]);
        let tail = &after_first_line[..trailing + line_end];
        if line_end == 0 || (self.grammar.style == Style::Strict && tail != b"\n") {
            return None;
        }

        let (count, bytes) = self.rows_within(stretch, len, tail.len())?;
        let line_ends = count * lines.len();
        let mut in_order = self.others_before(stretch, bytes) == line_ends * line_end;
        // A last CR may be the start of a longer line end.
        in_order &= line_end_len(&text[bytes - line_end..]) == line_end;
        for line in lines {
            in_order &= stretch.always_followed_by(line.end - 1, count, tail);
        }
        in_order.then_some(RowRun { count, bytes, line_ends })
    }

    #[inline(always)]
    fn rows_on_any_lines(&self, stretch: &Stretch, len: usize) -> Option<RowRun> {
        // The byte after the last number is taken too, to see that the token ends there.
        let (count, bytes) = self.rows_within(stretch, len, 1)?;
        let line_ends = memchr::memchr_iter(b'\n', &stretch.text()[..bytes]).count();
        (self.others_before(stretch, bytes) == line_ends).then_some(RowRun {
            count,
            bytes,
            line_ends,
        })
    }

    /// How many rows were scanned together with the `tail` bytes after them, and where they end.
    #[inline(always)]
    fn rows_within(&self, stretch: &Stretch, len: usize, tail: usize) -> Option<(usize, usize)> {
        let last_field = self.words.len() - 1;
        (1..=stretch.rows)
            .rev()
            .map(|count| (count, stretch.end(count - 1, last_field) + tail))
            .find(|&(_, bytes)| bytes <= stretch.scanned.min(len))
    }

    /// [`Stretch::others`], less those at or after `end`.
    #[inline(always)]
    fn others_before(&self, stretch: &Stretch, end: usize) -> usize {
        let minus = if stretch.signed { b'-' } else { self.separator };
        let is_other =
            |byte: u8| !byte.is_ascii_digit() & (byte != self.separator) & (byte != minus);
        let beyond = &stretch.text()[end..stretch.scanned];
        let others_beyond = beyond.iter().fold(0u16, |sum, &byte| sum + u16::from(is_other(byte)));
        stretch.others.wrapping_sub(others_beyond.into())
    }

    /// Converts one field of every row, and returns the bit length of the largest magnitude.
    #[inline(always)]
    fn read_column<const SIGNED: bool>(
        &mut self,
        isa: impl Isa,
        stretch: &Stretch,
        field: usize,
        rows: usize,
        column: &mut Column,
    ) -> Option<u32> {
        let (limbs, words) = (&mut *self.limbs, &mut self.words[field]);
        let wide = self.grammar.schema.fields[field].wide;
        let bits = loop {
            let bits = match *words {
                1 if limbs.decode::<_, 1, SIGNED>(isa, stretch, field, rows) => {
                    Some(join_32::<1, SIGNED>(limbs, rows, column))
                }
                2 if limbs.decode::<_, 2, SIGNED>(isa, stretch, field, rows) => {
                    Some(if largest(&limbs.digits[1][..rows]) < i32::MAX as u32 / LIMB {
                        join_32::<2, SIGNED>(limbs, rows, column)
                    } else {
                        join_64::<2, SIGNED>(limbs, rows, column)
                    })
                }
                3 if limbs.decode::<_, 3, SIGNED>(isa, stretch, field, rows) => {
                    let fits = u64::from(largest(&limbs.digits[2][..rows]))
                        < u64::MAX / u64::from(LIMB).pow(2);
                    let bits =
                        if fits { join_64::<3, SIGNED>(limbs, rows, column) } else { u64::BITS };
                    (bits < u64::BITS).then_some(bits)
                }
                MAX_WORDS if limbs.decode::<_, MAX_WORDS, SIGNED>(isa, stretch, field, rows) => {
                    join_128::<SIGNED>(limbs, rows, column)
                }
                _ => None,
            };
            *words = match (bits, *words) {
                (Some(bits), _) => break bits,
                (None, fewer @ (1 | 2)) => fewer + 1,
                (None, 3) if wide => MAX_WORDS,
                (None, _) => return None,
            };
        };
        // 2^23 has seven digits, and 2^49 has fifteen.
        *words = match bits {
            ..=23 => 1,
            24..=49 => (*words).min(2),
            50..=63 => (*words).min(3),
            _ => MAX_WORDS,
        };
        Some(bits)
    }

    #[inline(always)]
    fn has_sentinel(&self, cases: &Cases) -> bool {
        let Some(sentinel) = self.grammar.sentinel_like_a_case() else { return false };
        (0..cases.rows()).any(|row| {
            sentinel.iter().zip(&cases.columns).all(|(&value, column)| column.get(row) == value)
        })
    }
}

#[inline(always)]
fn largest(limbs: &[u32]) -> u32 {
    limbs.iter().fold(0, |largest, &limb| largest.max(limb))
}

/// Defines a function that joins `WORDS` limbs into lanes whose unsigned type holds them, and
/// returns the bit length of the largest magnitude.
macro_rules! join {
    ($name:ident, $lane:ty, $unsigned:ty) => {
        #[inline(always)]
        fn $name<const WORDS: usize, const SIGNED: bool>(
            limbs: &Limbs,
            rows: usize,
            column: &mut Column,
        ) -> u32 {
            let mut all_bits = 0;
            let lanes = &mut column.lanes_mut::<$lane>()[..rows];
            for row in 0..rows.min(ROWS) {
                let mut magnitude: $unsigned = 0;
                for limb in limbs.digits[..WORDS].iter().rev() {
                    magnitude = magnitude * <$unsigned>::from(LIMB) + <$unsigned>::from(limb[row]);
                }
                all_bits |= magnitude;
                let sign = if SIGNED { !limbs.positive[row] as i32 as $lane } else { 0 };
                lanes[row] = (magnitude as $lane ^ sign).wrapping_sub(sign);
            }
            <$unsigned>::BITS - all_bits.leading_zeros()
        }
    };
}
join!(join_32, i32, u32);
join!(join_64, i64, u64);
join!(join_unchecked_128, i128, u128);

#[inline(always)]
fn join_128<const SIGNED: bool>(limbs: &Limbs, rows: usize, column: &mut Column) -> Option<u32> {
    let top = largest(&limbs.digits[MAX_WORDS - 1][..rows]);
    let fits = u128::from(top) < u128::MAX / u128::from(LIMB).pow(MAX_WORDS as u32 - 1);
    let bits = fits.then(|| join_unchecked_128::<MAX_WORDS, SIGNED>(limbs, rows, column))?;
    (bits < u128::BITS).then_some(bits)
}
