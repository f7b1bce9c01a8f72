//! Columns to text.
//!
//! Each part of a [`Template`] is first rendered for a whole chunk, as a span of an arena for
//! every row. The rows are then stitched together with stores of one fixed size.

mod digits;
mod phrases;
mod stitch;
mod template;
#[cfg(test)]
mod tests;
mod text;

use crate::arch::{Cpu, on_cpu};
use crate::column::{Column, ROWS, Storage, Width, with_lane};
use digits::{CELL_32, CELL_64, SUFFIX, format_32, format_64};
use phrases::Phrases;
use stitch::{OVERSHOOT, Span, Stitcher};
pub(crate) use template::{Align, Padding, Part, Template};
pub(crate) use text::Text;

/// A [`Part`] with its place in the arena.
enum Piece {
    /// The spans never change.
    Literal,
    Word {
        column: usize,
        words: Vec<Span>,
    },
    /// Without a `column`, the case's number.
    Number {
        column: Option<usize>,
        guard: Option<usize>,
        cells: Cells,
    },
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
    /// For each piece, where each row's text lies in the arena.
    spans: Vec<[Span; ROWS]>,
    phrases: Option<Phrases>,
    stitcher: Stitcher,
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
            Span { start: (arena.len() - text.len()) as u32, length: text.len() as u32 }
        };
        let mut parts = template.parts.iter().peekable();
        while let Some(part) = parts.next() {
            let mut span = Span::default();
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
                    span = store(&mut arena, text);
                    Piece::Literal
                }
                Part::Word { column, ref words } => {
                    let words = words.iter().map(|word| store(&mut arena, word)).collect();
                    Piece::Word { column, words }
                }
            });
            spans.push([span; ROWS]);
        }
        let phrases = Phrases::of(template, &mut arena);
        arena.resize(arena.len() + OVERSHOOT, 0);
        let mut words = vec![0; arena.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..arena.len()].copy_from_slice(&arena);
        let (case_numbers, longest_row) = (Column::new(), template.longest());
        let stitcher = Stitcher::new(pieces.len());
        Self {
            cpu,
            pieces,
            spans,
            phrases,
            stitcher,
            arena: words,
            case_numbers,
            longest_row,
            longest_word,
        }
    }

    /// The capacity with which a [`Text`] takes `rows` rows without growing.
    pub fn capacity_for(template: &Template, rows: usize) -> usize {
        rows * template.longest() + OVERSHOOT
    }

    /// Appends the text of `rows` rows, which follow `cases_before` others in their input.
    pub fn emit(&mut self, columns: &[Column], rows: usize, cases_before: u64, text: &mut Text) {
        let room = text.room(rows * self.longest_row + OVERSHOOT);
        let written = on_cpu!(self.cpu, _ => {
            let (spans, longest) = match self.render_phrases(columns, rows) {
                Some(rendered) => rendered,
                None => (rows, self.render(columns, rows, cases_before)),
            };
            self.stitcher.stitch(&self.spans, spans, longest, bytemuck::cast_slice(&self.arena), room)
        });
        text.advance(written);
    }

    /// Has every row rendered by itself, which [`row_ends`](Self::row_ends) needs.
    pub fn keeping_rows_apart(self) -> Self {
        Self { phrases: None, ..self }
    }

    /// Appends to `ends` where each of the `rows` rows last emitted ends, had they begun at `start`.
    pub fn row_ends(&self, rows: usize, start: usize, ends: &mut Vec<u32>) {
        let mut lengths = [0; ROWS];
        for spans in &self.spans {
            lengths.iter_mut().zip(spans).for_each(|(sum, span)| *sum += span.length);
        }
        let mut end = start as u32;
        ends.extend(lengths[..rows].iter().map(|length| {
            end += length;
            end
        }));
    }

    /// As [`render`](Self::render), but into fewer spans than rows, whose number it returns too.
    #[inline(always)]
    fn render_phrases(&mut self, columns: &[Column], rows: usize) -> Option<(usize, usize)> {
        let (Some(phrases), [Piece::Word { words, .. }], [spans]) =
            (&self.phrases, &self.pieces[..], &mut self.spans[..])
        else {
            return None;
        };
        let indices =
            Some(&columns[phrases.column]).filter(|column| column.width() == Width::W32)?;
        let (count, rest) = phrases.look_up(&indices.lanes()[..rows], spans);
        look_up(words, rest, &mut spans[count..]);
        Some((count + rest.len(), phrases.longest))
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
                        look_up(words, &columns[*column].lanes::<T>()[..rows], spans);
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
                        for (span, &shown) in spans[..rows].iter_mut().zip(shown) {
                            span.length = if shown != 0 { span.length } else { 0 };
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
    fn fill(&self, values: &Column, rows: usize, arena: &mut [u32], spans: &mut [Span]) -> usize {
        let mut suffix = [0; SUFFIX];
        suffix.iter_mut().zip(&self.suffix).for_each(|(slot, &byte)| *slot = byte);
        let suffix = u32::from_ne_bytes(suffix);
        // The zeros in front of the digits are padding for free.
        let is_ready_made = self.padding.width == 0
            || (self.padding.width < CELL_32 - SUFFIX
                && (self.padding.fill, self.padding.align) == (b'0', Align::AfterSign));
        let mut digits = [0; ROWS];
        match values.width() {
            Width::W32 if is_ready_made => {
                let values = &values.lanes()[..rows];
                format_32(values, suffix, &mut arena[self.offset..], &mut digits);
                self.place::<_, CELL_32>(values, &digits, arena, spans)
            }
            Width::W64 if is_ready_made => {
                let values = &values.lanes()[..rows];
                format_64(values, suffix, &mut arena[self.offset..], &mut digits);
                self.place::<_, CELL_64>(values, &digits, arena, spans)
            }
            _ => self.fill_one_by_one(values, rows, bytemuck::cast_slice_mut(arena), spans),
        }
    }

    /// Turns counts of digits into spans, and adds the signs.
    #[inline(always)]
    fn place<T: Copy + Ord + Default, const CELL: usize>(
        &self,
        values: &[T],
        digits: &[u32],
        arena: &mut [u32],
        spans: &mut [Span],
    ) -> usize {
        let mut digits_end = (4 * self.offset + CELL - SUFFIX) as u32;
        let mut negatives = 0;
        for ((&value, digits), span) in values.iter().zip(digits).zip(&mut *spans) {
            let negative = u32::from(value < T::default());
            let shown = (digits + negative).max(self.padding.width as u32);
            *span = Span { start: digits_end - shown, length: shown + self.suffix.len() as u32 };
            digits_end += CELL as u32;
            negatives |= negative;
        }
        if negatives != 0 {
            let arena: &mut [u8] = bytemuck::cast_slice_mut(arena);
            for (&value, span) in values.iter().zip(spans) {
                // A negative number starts at a spare zero.
                arena[span.start as usize] -= (b'0' - b'-') * u8::from(value < T::default());
            }
        }
        CELL
    }

    fn fill_one_by_one(
        &self,
        values: &Column,
        rows: usize,
        arena: &mut [u8],
        spans: &mut [Span],
    ) -> usize {
        let mut end = 4 * self.offset;
        for (row, span) in spans[..rows].iter_mut().enumerate() {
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
            *span = Span { start: start as u32, length: (end - start) as u32 };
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

/// An index that is no word's counts as the last word's; such rows are never printed.
#[inline(always)]
fn look_up<T: Storage>(words: &[Span], indices: &[T], spans: &mut [Span]) {
    let Some(last) = words.len().checked_sub(1) else { return };
    for (span, index) in spans.iter_mut().zip(indices) {
        *span = words[(index.wide() as u32 as usize).min(last)];
    }
}
