//! Columns to text.
//!
//! Each part of a [`Template`] is first rendered for a whole chunk, as a span of an arena for
//! every row. The rows are then stitched together with stores of one fixed size.

mod cells;
mod digits;
mod phrases;
mod stitch;
mod template;
#[cfg(test)]
mod tests;
mod text;

use crate::arch::{Cpu, on_cpu};
use crate::column::{Column, ROWS, Storage, Width, bits_of, with_lane};
use cells::Cells;
use digits::SUFFIX;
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
                let cells = Cells::new(&mut arena, part.longest(), padding, suffix);
                Piece::Number { column, guard, cells }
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
            let arena = bytemuck::cast_slice(&self.arena);
            self.stitcher.stitch(&self.spans, spans, longest, arena, room)
        });
        text.advance(written);
    }

    /// Has every row rendered by itself, which [`row_ends`](Self::row_ends) needs.
    pub fn keeping_rows_apart(self) -> Self {
        Self { phrases: None, ..self }
    }

    /// Appends to `ends` where each of the last emitted `rows` ends, had they begun at `start`.
    pub fn row_ends(&self, rows: usize, start: usize, ends: &mut Vec<u32>) {
        debug_assert!(self.phrases.is_none(), "rows must be kept apart");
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

#[inline(always)]
fn count_from(cases_before: u64, rows: usize, column: &mut Column) -> &Column {
    let first = i128::from(cases_before) + 1;
    with_lane!(Width::holding(bits_of(first + ROWS as i128)), T => {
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
