//! The fast twin of a [`Selection`]: which bytes are in comments and ignored columns.
//!
//! Each column starts where the last one ended. A batch of steps therefore goes through one column
//! at a time, so that no step waits for that whole chain.

use super::carry::{Crossing, Shift, Skip};
use super::selection::Selection;
use crate::arch::Isa;
use crate::arch::index::STEP;
use crate::lines::CTRL_Z;

pub(super) const BATCH: usize = 16;

/// A bit for each such byte of a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Sifted {
    pub ignored: u64,
    /// Only the plain parser can judge these.
    pub odd: u64,
}

/// What is known of a step while it is sifted.
#[derive(Clone, Copy, Default)]
struct Sifting {
    sifted: Sifted,
    comments: u64,
    line_feeds: u64,
    /// What is neither a line end nor a comment.
    text: u64,
    /// The separators, or else the bytes after words.
    boundaries: u64,
    /// Those of them that end the column that was sifted last; at first, the line feeds.
    gaps: u64,
}

pub(super) struct Sieve {
    separator: Option<u8>,
    comment: Option<u8>,
    ignores_extra: bool,
    /// For each column, whether it is ignored. Empty if none is, nor any extra one.
    columns: Vec<(bool, Skip)>,
    carries: Carries,
    batch: [Sifting; BATCH],
}

#[derive(Clone, Default)]
struct Carries {
    line_feeds: Shift,
    words: Shift,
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
        let columns = columns.iter().filter(|_| selection.ignores_columns());
        selection.ignores_text().then(|| Self {
            separator,
            comment,
            ignores_extra,
            columns: columns.map(|field| (field.is_none(), Skip::default())).collect(),
            carries: Carries::default(),
            batch: Default::default(),
        })
    }

    /// Comes before a stretch, which must start a line.
    pub fn restart(&mut self) {
        let (line_feeds, to_quote) = (Shift::after(true), Skip::AFTER_MARK);
        self.carries = Carries { line_feeds, to_quote, ..Carries::default() };
        self.columns.iter_mut().for_each(|(_, skip)| *skip = Skip::default());
        self.columns.iter_mut().take(1).for_each(|(_, skip)| *skip = Skip::AFTER_MARK);
    }

    /// Of the step at that `index` of the last batch.
    #[inline(always)]
    pub fn sifted(&self, index: usize) -> Sifted {
        let Sifting { sifted, comments, .. } = self.batch[index];
        Sifted { ignored: sifted.ignored | comments, ..sifted }
    }

    /// Takes in the next [`BATCH`] of `steps`.
    #[inline(always)]
    pub fn sift(&mut self, isa: impl Isa, steps: &[[u8; STEP]]) {
        // The copy stays in registers.
        let mut carries = self.carries.clone();
        for (sifting, step) in self.batch.iter_mut().zip(steps) {
            let line_feeds = isa.matches(step, b'\n');
            // Whether the others end a line is for the parser to see.
            let breaks = line_feeds | isa.matches(step, b'\r') | isa.matches(step, CTRL_Z);
            let comments = match self.comment {
                Some(mark) => carries.over_comment.run(isa.matches(step, mark), !breaks),
                None => 0,
            };
            let (text, gaps) = (!(breaks | comments), line_feeds);
            *sifting = Sifting { comments, line_feeds, text, gaps, ..Sifting::default() };
        }
        match self.separator {
            _ if self.columns.is_empty() => {}
            Some(separator) => self.sift_cells(isa, steps, separator, &mut carries),
            None => self.sift_words(isa, steps, &mut carries),
        }
        self.carries = carries;
    }

    #[inline(always)]
    fn sift_cells(
        &mut self,
        isa: impl Isa,
        steps: &[[u8; STEP]],
        separator: u8,
        carries: &mut Carries,
    ) {
        for (sifting, step) in self.batch.iter_mut().zip(steps) {
            let Sifting { text, line_feeds, .. } = *sifting;
            let (quotes, mut quoted) = (isa.matches(step, b'"') & text, carries.is_quoted);
            if quotes != 0 {
                quoted ^= [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ odd << shift);
                carries.is_quoted = (quoted >> 63).wrapping_neg();
            }
            sifting.boundaries = isa.matches(step, separator) & text & !quoted;
            let cells =
                carries.to_quote.beyond(line_feeds | sifting.boundaries, isa.matches(step, b' '));
            let may_open = cells.landings | carries.quotes.next(quotes);
            sifting.sifted.odd = quoted & (!text | quotes & !may_open);
        }
        self.cross_columns::<false>(carries);
        // A row whose chosen cells are all empty must not pass for a blank line.
        for (Sifting { sifted, line_feeds, text, .. }, step) in self.batch.iter_mut().zip(steps) {
            let starts = carries.line_feeds.next(*line_feeds) & *text;
            let digits = isa.digits(step) & !sifted.ignored;
            sifted.odd |= carries.to_digit.past(starts, *text & !digits) & !*text;
        }
    }

    #[inline(always)]
    fn sift_words(&mut self, isa: impl Isa, steps: &[[u8; STEP]], carries: &mut Carries) {
        let ignores_inner = self.columns.iter().any(|&(is_ignored, _)| is_ignored);
        for (sifting, step) in self.batch.iter_mut().zip(steps) {
            let words = sifting.text & !(isa.matches(step, b' ') | isa.matches(step, b'\t'));
            sifting.boundaries = carries.words.next(words) & !words;
            if ignores_inner {
                // A no-break space, which would end a word, starts with one of these.
                sifting.sifted.odd = isa.matches(step, 0xc2) | isa.matches(step, 0xe2);
            }
        }
        self.cross_columns::<true>(carries);
    }

    /// Where columns are `WORDS`, none can be left out.
    #[inline(always)]
    fn cross_columns<const WORDS: bool>(&mut self, carries: &mut Carries) {
        for (index, (is_ignored, kept_skip)) in self.columns.iter_mut().enumerate() {
            let mut skip = kept_skip.clone();
            for Sifting { sifted, text, boundaries, gaps, .. } in &mut self.batch {
                let Crossing { run, landings } = skip.beyond(*gaps, *text & !*boundaries);
                if WORDS && index > 0 {
                    sifted.odd |= *gaps & !*text | landings & !*boundaries;
                }
                *gaps = landings & *boundaries;
                if *is_ignored {
                    sifted.ignored |= run | *gaps & *text;
                }
            }
            *kept_skip = skip;
        }
        if self.ignores_extra {
            for Sifting { sifted, text, gaps, .. } in &mut self.batch {
                sifted.ignored |= carries.over_extra.run(*gaps, *text);
            }
        }
    }
}
