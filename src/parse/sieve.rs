//! The fast twin of a [`Selection`]: which bytes of a step are in comments and ignored columns.

use super::carry::{Shift, Skip};
use super::selection::Selection;
use crate::arch::Isa;
use crate::arch::index::STEP;
use crate::lines::CTRL_Z;

/// A bit for each such byte of a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Sifted {
    pub ignored: u64,
    /// Only the plain parser can judge these.
    pub odd: u64,
}

/// How far the search for one column's cells has got.
#[derive(Default)]
struct ColumnSearch {
    is_ignored: bool,
    to_cell: Skip,
    over_cell: Skip,
    next_cell: Shift,
}

pub(super) struct Sieve {
    separator: Option<u8>,
    comment: Option<u8>,
    ignores_extra: bool,
    /// Empty if none is ignored.
    columns: Vec<ColumnSearch>,
    carries: Carries,
}

#[derive(Default)]
struct Carries {
    line_feeds: Shift,
    separators: Shift,
    quotes: Shift,
    /// All ones within quotation marks.
    is_quoted: u64,
    over_comment: Skip,
    over_extra: Skip,
    to_quote: Skip,
    to_digit: Skip,
}

impl Sieve {
    /// Unless the `selection` ignores nothing.
    pub fn new(selection: &Selection, separator: Option<u8>) -> Option<Self> {
        let Selection { ref columns, ignores_extra, comment } = *selection;
        let search = |field: &Option<usize>| ColumnSearch {
            is_ignored: field.is_none(),
            ..ColumnSearch::default()
        };
        let columns: Vec<_> =
            columns.iter().filter(|_| selection.ignores_columns()).map(search).collect();
        let carries = Carries::default();
        selection.ignores_text().then_some(Self {
            separator,
            comment,
            ignores_extra,
            columns,
            carries,
        })
    }

    /// Comes before a stretch, which must start a line.
    pub fn restart(&mut self) {
        self.carries = Carries { line_feeds: Shift::after(true), ..Carries::default() };
        for column in &mut self.columns {
            *column = ColumnSearch { is_ignored: column.is_ignored, ..ColumnSearch::default() };
        }
    }

    #[inline(always)]
    pub fn sift(&mut self, isa: impl Isa, step: &[u8; STEP]) -> Sifted {
        let line_feeds = isa.matches(step, b'\n');
        // Whether the others end a line is for the parser to see.
        let breaks = line_feeds | isa.matches(step, b'\r') | isa.matches(step, CTRL_Z);
        let comments = match self.comment {
            Some(mark) => self.carries.over_comment.run(isa.matches(step, mark), !breaks),
            None => 0,
        };
        if self.columns.is_empty() {
            return Sifted { ignored: comments, odd: 0 };
        }
        let (starts, text) = (self.carries.line_feeds.next(line_feeds), !(breaks | comments));
        let (mut sifted, extra) = match self.separator {
            Some(separator) => self.sift_cells(isa, step, separator, starts, text),
            None => self.sift_words(isa, step, starts, text),
        };
        if self.ignores_extra {
            sifted.ignored |= self.carries.over_extra.run(extra, text);
        }
        if self.separator.is_some() {
            // A row whose chosen cells are all empty must not pass for a blank line.
            let digits = isa.digits(step) & text & !sifted.ignored;
            sifted.odd |= self.carries.to_digit.past(starts & text, text & !digits) & !text;
        }
        Sifted { ignored: sifted.ignored | comments, ..sifted }
    }

    /// `starts` are those of lines, and `text` is what is neither a line end nor a comment. Also
    /// returns where the extra columns start.
    #[inline(always)]
    fn sift_cells(
        &mut self,
        isa: impl Isa,
        step: &[u8; STEP],
        separator: u8,
        mut starts: u64,
        text: u64,
    ) -> (Sifted, u64) {
        let (carries, quotes) = (&mut self.carries, isa.matches(step, b'"') & text);
        let mut quoted = carries.is_quoted;
        if quotes != 0 {
            quoted ^= [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ odd << shift);
            carries.is_quoted = (quoted >> 63).wrapping_neg();
        }
        let separators = isa.matches(step, separator) & text & !quoted;
        let cell_starts = starts | carries.separators.next(separators);
        let may_open = carries.to_quote.past(cell_starts, isa.matches(step, b' '))
            | carries.quotes.next(quotes);
        let mut sifted = Sifted { ignored: 0, odd: quoted & (!text | quotes & !may_open) };
        for column in &mut self.columns {
            let (cells, after) = column.over_cell.cross(starts, text & !separators);
            sifted.ignored |= if column.is_ignored { cells | after & separators } else { 0 };
            starts = column.next_cell.next(after & separators);
        }
        (sifted, starts)
    }

    /// The same where white space separates the columns, so that none can be left out.
    #[inline(always)]
    fn sift_words(
        &mut self,
        isa: impl Isa,
        step: &[u8; STEP],
        mut starts: u64,
        text: u64,
    ) -> (Sifted, u64) {
        let blanks = (isa.matches(step, b' ') | isa.matches(step, b'\t')) & text;
        let mut sifted = Sifted::default();
        for (index, column) in self.columns.iter_mut().enumerate() {
            let firsts = column.to_cell.past(starts, blanks);
            let words;
            (words, starts) = column.over_cell.cross(firsts & text, text & !blanks);
            sifted.ignored |= if column.is_ignored { words } else { 0 };
            sifted.odd |= if index > 0 { firsts & !text } else { 0 };
        }
        if sifted.ignored != 0 {
            // A no-break space, which would end a word, starts with one of these.
            sifted.odd |= sifted.ignored & (isa.matches(step, 0xc2) | isa.matches(step, 0xe2));
        }
        (sifted, starts)
    }
}
