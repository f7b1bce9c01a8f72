//! Columns to text.
//!
//! Each part of a [`Template`] is first rendered for a whole chunk, as a span of an arena for
//! every row. The rows are then stitched together with stores of one fixed size.

mod digits;
mod template;
#[cfg(test)]
mod tests;
mod text;

use crate::arch::{Cpu, on_cpu};
use crate::column::{Column, ROWS, Storage, Width, with_lane};
use digits::{CELL_32, CELL_64, SUFFIX, format_32, format_64};
pub(crate) use template::{Align, Padding, Part, Template};
pub(crate) use text::Text;

/// The largest fixed store, and so how far a copy may read and write past its span.
const OVERSHOOT: usize = 64;

/// Where each row's text for one part lies in the arena.
struct Spans {
    starts: [u32; ROWS],
    lengths: [u32; ROWS],
}

/// A [`Part`] with its place in the arena.
enum Piece {
    /// The spans never change.
    Literal,
    /// The start and length of each word.
    Word { column: usize, words: Vec<(u32, u32)> },
    /// Without a `column`, the case's number.
    Number { column: Option<usize>, guard: Option<usize>, cells: Cells },
}

/// Room in the arena for a chunk of numbers.
struct Cells {
    /// In words of four bytes.
    offset: usize,
    /// In bytes, for numbers that are formatted one at a time.
    widest: usize,
    padding: Padding,
    suffix: Vec<u8>,
}

pub(crate) struct Emitter {
    cpu: Cpu,
    pieces: Vec<Piece>,
    spans: Vec<Spans>,
    arena: Vec<u32>,
    case_numbers: Column,
    longest_row: usize,
    longest_word: usize,
}

impl Emitter {
    pub fn new(template: &Template, cpu: Cpu) -> Self {
        let (mut pieces, mut spans, mut arena) = (Vec::new(), Vec::new(), Vec::<u8>::new());
        let mut longest_word = 0;
        let mut store = |arena: &mut Vec<u8>, text: &str| {
            longest_word = longest_word.max(text.len());
            arena.extend_from_slice(text.as_bytes());
            ((arena.len() - text.len()) as u32, text.len() as u32)
        };
        let mut parts = template.parts.iter().peekable();
        while let Some(part) = parts.next() {
            let (mut start, mut length) = (0, 0);
            let mut number = |column, guard: Option<usize>, padding| {
                let fits =
                    |next: &&Part| matches!(next, Part::Literal(text) if text.len() <= SUFFIX);
                let suffix = match parts.next_if(|next| guard.is_none() && fits(next)) {
                    Some(Part::Literal(text)) => text.clone().into_bytes(),
                    _ => Vec::new(),
                };
                let (offset, widest) = (arena.len().div_ceil(4), part.longest() + SUFFIX);
                arena.resize(4 * offset + ROWS * widest, 0);
                Piece::Number { column, guard, cells: Cells { offset, widest, padding, suffix } }
            };
            pieces.push(match *part {
                Part::Number { column, guard, padding } => number(Some(column), guard, padding),
                Part::CaseNumber => number(None, None, Padding::NONE),
                Part::Literal(ref text) => {
                    (start, length) = store(&mut arena, text);
                    Piece::Literal
                }
                Part::Word { column, ref words } => {
                    let words = words.iter().map(|word| store(&mut arena, word)).collect();
                    Piece::Word { column, words }
                }
            });
            spans.push(Spans { starts: [start; ROWS], lengths: [length; ROWS] });
        }
        arena.resize(arena.len() + OVERSHOOT, 0);
        let mut words = vec![0; arena.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..arena.len()].copy_from_slice(&arena);
        let (case_numbers, longest_row) = (Column::new(), template.longest());
        Self { cpu, pieces, spans, arena: words, case_numbers, longest_row, longest_word }
    }

    /// The capacity with which a [`Text`] takes `rows` rows without growing.
    pub fn capacity_for(template: &Template, rows: usize) -> usize {
        rows * template.longest() + OVERSHOOT
    }

    /// Appends the text of `rows` rows, which follow `cases_before` others in their input.
    pub fn emit(&mut self, columns: &[Column], rows: usize, cases_before: u64, text: &mut Text) {
        let room = text.room(rows * self.longest_row + OVERSHOOT);
        let written = on_cpu!(self.cpu, _ => {
            let longest = self.render(columns, rows, cases_before);
            let arena = bytemuck::cast_slice(&self.arena);
            match longest {
                ..=16 => stitch(&self.spans, rows, copy_fixed::<16>, arena, room),
                17..=32 => stitch(&self.spans, rows, copy_fixed::<32>, arena, room),
                33..=OVERSHOOT => stitch(&self.spans, rows, copy_fixed::<OVERSHOOT>, arena, room),
                _ => stitch(&self.spans, rows, copy_exact, arena, room),
            }
        });
        text.advance(written);
    }

    /// Appends to `ends` where each of the `rows` rows last emitted ends, had they begun at `start`.
    pub fn row_ends(&self, rows: usize, start: usize, ends: &mut Vec<u32>) {
        let mut lengths = [0; ROWS];
        for spans in &self.spans {
            lengths.iter_mut().zip(&spans.lengths).for_each(|(sum, length)| *sum += length);
        }
        let mut end = start as u32;
        ends.extend(lengths[..rows].iter().map(|length| {
            end += length;
            end
        }));
    }

    /// Fills the spans, and returns a bound on their lengths.
    #[inline(always)]
    fn render(&mut self, columns: &[Column], rows: usize, cases_before: u64) -> usize {
        let mut longest = self.longest_word;
        for (piece, spans) in self.pieces.iter().zip(&mut self.spans) {
            match piece {
                Piece::Literal => {}
                Piece::Word { column, words } => {
                    with_lane!(columns[*column].width(), T => {
                        for (row, index) in columns[*column].lanes::<T>()[..rows].iter().enumerate() {
                            let word = words.get(index.wide() as usize).copied().unwrap_or_default();
                            (spans.starts[row], spans.lengths[row]) = word;
                        }
                    });
                }
                Piece::Number { column, guard, cells } => {
                    let values = match column {
                        Some(column) => &columns[*column],
                        None => count_from(cases_before, rows, &mut self.case_numbers),
                    };
                    longest = longest.max(cells.fill(values, rows, &mut self.arena, spans));
                    if let Some(guard) = guard {
                        let shown = columns[*guard].lanes::<i32>();
                        for (length, &shown) in spans.lengths[..rows].iter_mut().zip(shown) {
                            *length = if shown != 0 { *length } else { 0 };
                        }
                    }
                }
            }
        }
        longest
    }
}

impl Cells {
    /// Formats `values`, and returns a bound on their lengths.
    #[inline(always)]
    fn fill(&self, values: &Column, rows: usize, arena: &mut [u32], spans: &mut Spans) -> usize {
        let mut suffix = [0; SUFFIX];
        suffix.iter_mut().zip(&self.suffix).for_each(|(slot, &byte)| *slot = byte);
        let suffix = u32::from_ne_bytes(suffix);
        // The zeros in front of the digits are padding for free.
        let is_ready_made = self.padding.width == 0
            || (self.padding.width < CELL_32 - SUFFIX
                && (self.padding.fill, self.padding.align) == (b'0', Align::AfterSign));
        match values.width() {
            Width::W32 if is_ready_made => {
                let values = &values.lanes()[..rows];
                format_32(values, suffix, &mut arena[self.offset..], &mut spans.lengths);
                self.place::<_, CELL_32>(values, arena, spans)
            }
            Width::W64 if is_ready_made => {
                let values = &values.lanes()[..rows];
                format_64(values, suffix, &mut arena[self.offset..], &mut spans.lengths);
                self.place::<_, CELL_64>(values, arena, spans)
            }
            _ => self.fill_one_by_one(values, rows, bytemuck::cast_slice_mut(arena), spans),
        }
    }

    /// Turns counts of digits into spans, and adds the signs.
    #[inline(always)]
    fn place<T: Copy + Ord + Default, const CELL: usize>(
        &self,
        values: &[T],
        arena: &mut [u32],
        spans: &mut Spans,
    ) -> usize {
        let mut digits_end = (4 * self.offset + CELL - SUFFIX) as u32;
        let mut negatives = 0;
        for ((&value, start), length) in
            values.iter().zip(&mut spans.starts).zip(&mut spans.lengths)
        {
            let negative = u32::from(value < T::default());
            let shown = (*length + negative).max(self.padding.width as u32);
            (*start, *length) = (digits_end - shown, shown + self.suffix.len() as u32);
            digits_end += CELL as u32;
            negatives |= negative;
        }
        if negatives != 0 {
            let arena: &mut [u8] = bytemuck::cast_slice_mut(arena);
            for (&value, &start) in values.iter().zip(&spans.starts) {
                // A negative number starts at a spare zero.
                arena[start as usize] -= (b'0' - b'-') * u8::from(value < T::default());
            }
        }
        CELL
    }

    fn fill_one_by_one(
        &self,
        values: &Column,
        rows: usize,
        arena: &mut [u8],
        spans: &mut Spans,
    ) -> usize {
        let mut end = 4 * self.offset;
        for row in 0..rows {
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
            (spans.starts[row], spans.lengths[row]) = (start as u32, (end - start) as u32);
        }
        self.widest
    }
}

#[inline(always)]
fn count_from(cases_before: u64, rows: usize, column: &mut Column) -> &Column {
    let first = i128::from(cases_before) + 1;
    with_lane!(Width::holding(crate::column::bits_of(first + ROWS as i128)), T => {
        for (row, lane) in column.lanes_mut::<T>()[..rows].iter_mut().enumerate() {
            *lane = T::wrap(first) + row as T;
        }
    });
    column
}

#[inline(always)]
fn copy_fixed<const BYTES: usize>(from: &[u8], to: &mut [u8], _length: usize) {
    to[..BYTES].copy_from_slice(&from[..BYTES]);
}

fn copy_exact(from: &[u8], to: &mut [u8], length: usize) {
    to[..length].copy_from_slice(&from[..length]);
}

/// Copies the spans out row by row, and returns their total length.
#[inline(always)]
fn stitch(
    spans: &[Spans],
    rows: usize,
    copy: impl Fn(&[u8], &mut [u8], usize),
    arena: &[u8],
    room: &mut [u8],
) -> usize {
    let mut written = 0;
    let mut put = |spans: &Spans, row: usize| {
        let length = spans.lengths[row] as usize;
        copy(&arena[spans.starts[row] as usize..], &mut room[written..], length);
        written += length;
    };
    match spans {
        [only] => (0..rows.min(ROWS)).for_each(|row| put(only, row)),
        _ => (0..rows.min(ROWS)).for_each(|row| spans.iter().for_each(|part| put(part, row))),
    }
    written
}
