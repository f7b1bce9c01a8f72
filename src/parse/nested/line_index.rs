//! Where the lines of a stretch of integers end.

use crate::arch::Isa;
use crate::arch::index::{Indexer, STEP, Stretch};
use crate::parse::grammar::Grammar;
use crate::parse::sieve::Sifted;
use crate::parse::spacing::{Landmarks, Spacing};
use crate::schema::ROWS;

/// Indexing stops with the step that passes this many lines.
const MAX_LINES: usize = 2048;
/// Line ends are written so many at a time, whether or not a step has that many.
const BATCH: usize = 3;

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
    /// Whether, to judge by the last stretch, a batch for every step costs less than a guess.
    has_short_lines: bool,
}

impl LineIndex {
    pub fn new() -> Self {
        let ends = Box::new([LineEnd::default(); _]);
        Self { ends, lines: 0, numbers: 0, has_minus: false, has_short_lines: false }
    }

    #[inline(always)]
    pub fn line_ends(&self) -> &[LineEnd] {
        &self.ends[..self.lines]
    }

    pub fn clear(&mut self) {
        (self.lines, self.numbers) = (0, 0);
    }

    /// Indexes a chunk's worth of numbers between the margins of `padded`. With `after_gap`, a
    /// separator comes before them.
    #[inline(always)]
    pub fn index<'a>(
        &mut self,
        isa: impl Isa,
        indexer: &'a mut Indexer,
        grammar: &Grammar,
        padded: &'a [u8],
        after_gap: bool,
    ) -> Stretch<'a> {
        let mut spacing = Spacing::<false>::new(grammar, after_gap);
        let (mut lines, mut numbers, mut offset) = (0, 0, 0);
        let (ends, has_short_lines) = (&mut *self.ends, self.has_short_lines);
        let stretch = indexer.index_marked(
            isa,
            padded,
            ROWS,
            #[inline(always)]
            |step, ahead| {
                let marks = spacing.read(isa, [step, ahead], Sifted::default());
                if has_short_lines | (marks.line_feeds != 0) {
                    write_line_ends(&mut ends[lines..], marks, numbers, offset);
                }
                let count = marks.ends.count_ones() as usize;
                lines += marks.line_feeds.count_ones() as usize;
                (numbers, offset) = (numbers + count, offset + STEP);
                (marks.ends, marks.has_odd_byte | (lines >= MAX_LINES))
            },
        );
        self.has_short_lines = 8 * STEP * lines > offset;
        while lines > 0 && usize::from(self.ends[lines - 1].numbers) > stretch.rows {
            lines -= 1;
        }
        (self.lines, self.numbers, self.has_minus) = (lines, stretch.rows, spacing.has_minus());
        stretch
    }
}

/// A fixed batch spares most steps a mispredicted loop.
#[inline(always)]
fn write_line_ends(room: &mut [LineEnd], marks: Landmarks, numbers: usize, offset: usize) {
    let Landmarks { ends, mut line_feeds, .. } = marks;
    for batch in room.as_chunks_mut::<BATCH>().0 {
        for line_end in batch {
            let others = line_feeds.wrapping_sub(1);
            *line_end = LineEnd {
                numbers: (numbers + (ends & (line_feeds ^ others)).count_ones() as usize) as u16,
                after: (offset + line_feeds.trailing_zeros() as usize + 1) as u16,
            };
            line_feeds &= others;
        }
        if line_feeds == 0 {
            break;
        }
    }
}
