//! Whether the numbers of ragged, flat cases stand on their proper lines.
//!
//! A bitmap marks each number that is the first of its line. If all that should be are marked, and
//! there are no more marks than that, every line has the right length.

use std::ops::Range;

use super::carry::Skip;
use super::spacing::Landmarks;
use crate::arch::index::{MAX_STRETCH_LEN, STEP, Stretch};

const STEPS: usize = (MAX_STRETCH_LEN / STEP).next_power_of_two();

/// A bit for each byte of a stretch.
pub(super) struct Bitmap([u64; STEPS]);

impl Bitmap {
    #[inline(always)]
    fn bit(&self, offset: usize) -> u64 {
        self.0[offset / STEP % STEPS] >> (offset % STEP) & 1
    }

    #[inline(always)]
    pub fn count_before(&self, end: usize) -> usize {
        let whole: u32 = self.0[..end / STEP].iter().map(|word| word.count_ones()).sum();
        (whole + (self.0[end / STEP] & !(u64::MAX << (end % STEP))).count_ones()) as usize
    }

    /// The first of `range`, which ends with a step, whose bit is set.
    #[inline(always)]
    fn first_within(&self, range: Range<usize>) -> Option<usize> {
        let starts = std::iter::successors(Some(range.start), |at| Some((at / STEP + 1) * STEP));
        let mut words = starts
            .take_while(|&at| at < range.end)
            .map(|at| (at, self.0[at / STEP] >> (at % STEP)));
        words.find(|&(_, bits)| bits != 0).map(|(at, bits)| at + bits.trailing_zeros() as usize)
    }
}

pub(super) struct LineStarts {
    pub line_feeds: Bitmap,
    ends: Bitmap,
    /// The ends of the numbers that start a line.
    firsts: Bitmap,
    /// Those of them that no blank line comes before, where a case has several lines.
    adjacent: Bitmap,
}

/// Fills a [`LineStarts`], from the start of a line on.
pub(super) struct LineStartsWriter<'a> {
    starts: &'a mut LineStarts,
    has_inner_lines: bool,
    steps: usize,
    to_landmark: Skip,
    over_blanks: Skip,
}

impl LineStartsWriter<'_> {
    #[inline(always)]
    pub fn push(&mut self, Landmarks { ends, line_feeds, .. }: Landmarks) {
        let next = self.to_landmark.beyond(line_feeds, !(ends | line_feeds)).landings;
        let (starts, step) = (&mut *self.starts, self.steps % STEPS);
        starts.line_feeds.0[step] = line_feeds;
        starts.ends.0[step] = ends;
        starts.firsts.0[step] = next & ends;
        if self.has_inner_lines {
            starts.adjacent.0[step] = next & ends & !self.over_blanks.past(next & !ends, !ends);
        }
        self.steps += 1;
    }
}

impl LineStarts {
    pub fn new() -> Box<Self> {
        let empty = || Bitmap([0; _]);
        Box::new(Self { line_feeds: empty(), ends: empty(), firsts: empty(), adjacent: empty() })
    }

    #[inline(always)]
    pub fn writer(&mut self, lines_in_case: usize) -> LineStartsWriter<'_> {
        let (to_landmark, over_blanks) = (Skip::AFTER_MARK, Skip::default());
        let has_inner_lines = lines_in_case > 1;
        LineStartsWriter { starts: self, has_inner_lines, steps: 0, to_landmark, over_blanks }
    }

    /// How many rows of `stretch` are whole cases of these `lines`, and where they end. Blank lines
    /// may stand between cases.
    #[inline(always)]
    pub fn whole_cases(&self, stretch: &Stretch, lines: &[Range<usize>]) -> Option<(usize, usize)> {
        let fields = lines.last()?.end;
        // The last row's line may go on beyond the stretch.
        let (rows, line_feed) = (1..=stretch.rows).rev().take(2).find_map(|rows| {
            let rest = stretch.end(rows - 1, fields - 1)..stretch.scanned;
            Some((rows, self.line_feeds.first_within(rest)?))
        })?;
        let mut in_order = self.ends.count_before(line_feed + 1) == rows * fields
            && self.firsts.count_before(line_feed + 1) == rows * lines.len();
        for line in lines {
            let marks = if line.start == 0 { &self.firsts } else { &self.adjacent };
            in_order &=
                stretch.fold_ends(line.start, rows, 1, |all, end| all & marks.bit(end)) != 0;
        }
        in_order.then_some((rows, line_feed + 1))
    }
}
