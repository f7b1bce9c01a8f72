//! Columns to text.
//!
//! Each part of a [`Template`] is first rendered for a whole chunk, as a range of an arena for
//! every row. The rows are then stitched together with stores of one fixed size.

mod case;
mod cells;
mod digits;
mod lone_numbers;
mod phrases;
mod print;
mod stitch;
mod template;
#[cfg(test)]
mod tests;
mod text;

use crate::arch::{Cpu, on_cpu};
use crate::padding::Padding;
use crate::schema::{Column, ROWS, Storage, Width, bits_of, with_lane};
use cells::Cells;
use digits::SUFFIX;
use lone_numbers::LoneNumbers;
use phrases::Phrases;
use stitch::{OVERSHOOT, Stitcher, TextRange};
pub(crate) use template::{Part, Template};
pub(crate) use text::Text;

/// A [`Part`] with its place in the arena.
enum PlacedPart {
    /// The ranges never change.
    Literal,
    Word {
        column: usize,
        words: Vec<TextRange>,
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
    placed: Vec<PlacedPart>,
    /// For each part, where each row's text lies in the arena.
    ranges: Vec<[TextRange; ROWS]>,
    phrases: Option<Phrases>,
    lone_numbers: Option<Box<LoneNumbers>>,
    stitcher: Stitcher,
    arena: Vec<u32>,
    case_numbers: Column,
    longest_row: usize,
    longest_word: usize,
}

impl Emitter {
    pub fn new(template: &Template, cpu: Cpu) -> Self {
        let (mut placed, mut ranges, mut arena) = (Vec::new(), Vec::new(), Vec::<u8>::new());
        let mut longest_word = 0;
        let mut store = |arena: &mut Vec<u8>, text: &str| {
            longest_word = longest_word.max(text.len());
            arena.extend_from_slice(text.as_bytes());
            TextRange { start: (arena.len() - text.len()) as u32, length: text.len() as u32 }
        };
        let mut parts = template.parts.iter().peekable();
        while let Some(part) = parts.next() {
            let mut range = TextRange::default();
            let mut number = |column, guard: Option<usize>, padding| {
                let fits =
                    |next: &&Part| matches!(next, Part::Literal(text) if text.len() <= SUFFIX);
                let suffix = match parts.next_if(|next| guard.is_none() && fits(next)) {
                    Some(Part::Literal(text)) => text.clone().into_bytes(),
                    _ => Vec::new(),
                };
                let cells = Cells::new(&mut arena, part.longest(), padding, suffix);
                PlacedPart::Number { column, guard, cells }
            };
            placed.push(match *part {
                Part::Number { column, guard, padding } => number(Some(column), guard, padding),
                Part::CaseNumber => number(None, None, Padding::NONE),
                Part::Literal(ref text) => {
                    range = store(&mut arena, text);
                    PlacedPart::Literal
                }
                Part::Word { column, ref words } => {
                    let words = words.iter().map(|word| store(&mut arena, word)).collect();
                    PlacedPart::Word { column, words }
                }
            });
            ranges.push([range; ROWS]);
        }
        let phrases = Phrases::of(template, &mut arena);
        arena.resize(arena.len() + OVERSHOOT, 0);
        let mut words = vec![0; arena.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..arena.len()].copy_from_slice(&arena);
        let (case_numbers, longest_row) = (Column::new(), template.longest());
        let stitcher = Stitcher::new(placed.len());
        Self {
            cpu,
            placed,
            ranges,
            phrases,
            lone_numbers: LoneNumbers::of(template),
            stitcher,
            arena: words,
            case_numbers,
            longest_row,
            longest_word,
        }
    }

    /// The capacity with which a [`Text`] takes `rows` rows without growing.
    pub fn capacity_for(longest_row: usize, rows: usize) -> usize {
        rows * longest_row + OVERSHOOT
    }

    /// Appends the text of `rows` rows, which follow `cases_before` others in their input.
    pub fn emit(&mut self, columns: &[Column], rows: usize, cases_before: u64, text: &mut Text) {
        let room = text.room(Self::capacity_for(self.longest_row, rows));
        let written = on_cpu!(self.cpu, isa => {
            if let Some(numbers) = &mut self.lone_numbers
                && let Some(written) = numbers.print(isa, columns, rows, room)
            {
                return written;
            }
            let (ranges, longest) = match self.render_phrases(columns, rows) {
                Some(rendered) => rendered,
                None => (rows, self.render(columns, rows, cases_before)),
            };
            let arena = bytemuck::cast_slice(&self.arena);
            self.stitcher.stitch(&self.ranges, ranges, longest, arena, room)
        });
        text.advance(written);
    }

    /// Has every row rendered by itself, which [`row_ends`](Self::row_ends) needs.
    pub fn keeping_rows_apart(self) -> Self {
        Self { phrases: None, lone_numbers: None, ..self }
    }

    /// Appends to `ends` where each of the last emitted `rows` ends, had they begun at `start`.
    pub fn row_ends(&self, rows: usize, start: usize, ends: &mut Vec<usize>) {
        debug_assert!(
            self.phrases.is_none() && self.lone_numbers.is_none(),
            "rows must be kept apart"
        );
        let mut lengths = [0; ROWS];
        for ranges in &self.ranges {
            lengths.iter_mut().zip(ranges).for_each(|(sum, range)| *sum += range.length);
        }
        let mut end = start;
        ends.extend(lengths[..rows].iter().map(|&length| {
            end += length as usize;
            end
        }));
    }

    /// As [`render`](Self::render), but into fewer ranges than rows, whose number it returns too.
    #[inline(always)]
    fn render_phrases(&mut self, columns: &[Column], rows: usize) -> Option<(usize, usize)> {
        let (Some(phrases), [PlacedPart::Word { words, .. }], [ranges]) =
            (&self.phrases, &self.placed[..], &mut self.ranges[..])
        else {
            return None;
        };
        let indices =
            Some(&columns[phrases.column]).filter(|column| column.width() == Width::W32)?;
        let (count, rest) = phrases.look_up(&indices.lanes()[..rows], ranges);
        look_up(words, rest, &mut ranges[count..]);
        Some((count + rest.len(), phrases.longest))
    }

    /// Fills the ranges, and returns a bound on their lengths.
    #[inline(always)]
    fn render(&mut self, columns: &[Column], rows: usize, cases_before: u64) -> usize {
        let mut longest = self.longest_word;
        for (part, ranges) in self.placed.iter().zip(&mut self.ranges) {
            match part {
                PlacedPart::Literal => {}
                PlacedPart::Word { column, words } => {
                    with_lane!(columns[*column].width(), T => {
                        look_up(words, &columns[*column].lanes::<T>()[..rows], ranges);
                    });
                }
                PlacedPart::Number { column, guard, cells } => {
                    let values = match column {
                        Some(column) => &columns[*column],
                        None => count_from(cases_before, rows, &mut self.case_numbers),
                    };
                    longest = longest.max(cells.fill(values, rows, &mut self.arena, ranges));
                    if let Some(guard) = guard {
                        let shown = columns[*guard].lanes::<i32>();
                        for (range, &shown) in ranges[..rows].iter_mut().zip(shown) {
                            range.length = if shown != 0 { range.length } else { 0 };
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
fn look_up<T: Storage>(words: &[TextRange], indices: &[T], ranges: &mut [TextRange]) {
    let Some(last) = words.len().checked_sub(1) else { return };
    for (range, index) in ranges.iter_mut().zip(indices) {
        *range = words[(index.wide() as u32 as usize).min(last)];
    }
}
