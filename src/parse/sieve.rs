//! The fast twin of a [`ColumnChoice`]: which bytes are in comments and ignored columns.
//!
//! Each column takes a pass of its own, so a whole batch of steps goes through them at once.

use super::batch::BatchMask;
use super::carry::{Crossing, Shift, Skip};
use super::selection::ColumnChoice;
use crate::arch::Isa;
use crate::arch::index::STEP;
use crate::lines::CTRL_Z;

/// A bit for each such byte.
#[derive(Clone, Copy, Default)]
pub(super) struct Sifted<M = u64> {
    pub ignored: M,
    /// Only the plain parser can judge these.
    pub odd: M,
}

pub(super) struct Sieve {
    separator: Option<u8>,
    comment: Option<u8>,
    ignores_extra: bool,
    /// For each column, whether it is ignored. Empty if none is, nor any extra one.
    columns: Vec<(bool, Skip)>,
    carries: Carries,
    batch: Sifted<BatchMask>,
}

#[derive(Default)]
struct Carries {
    line_feeds: Shift,
    words: Shift,
    quotes: Shift,
    is_quoted: bool,
    over_comment: Skip,
    over_extra: Skip,
    to_quote: Skip,
    to_digit: Skip,
}

/// The text of a batch.
#[derive(Clone, Copy)]
struct Steps<'a, I>(I, &'a [[u8; STEP]]);

impl<I: Isa> Steps<'_, I> {
    #[inline(always)]
    fn any_of<const N: usize>(self, bytes: [u8; N]) -> BatchMask {
        BatchMask::of(
            self.1,
            #[inline(always)]
            |step| {
                let mut any = 0;
                for byte in bytes {
                    any |= self.0.matches(step, byte);
                }
                any
            },
        )
    }

    #[inline(always)]
    fn digits(self) -> BatchMask {
        BatchMask::of(
            self.1,
            #[inline(always)]
            |step| self.0.digits(step),
        )
    }
}

impl Sieve {
    /// Unless the `selection` ignores nothing.
    pub fn new(selection: &ColumnChoice, separator: Option<u8>) -> Option<Self> {
        let ColumnChoice { ref columns, ignores_extra, comment } = *selection;
        let columns = columns.iter().filter(|_| selection.ignores_columns());
        selection.ignores_text().then(|| Self {
            separator,
            comment,
            ignores_extra,
            columns: columns.map(|field| (field.is_none(), Skip::default())).collect(),
            carries: Carries::default(),
            batch: Sifted::default(),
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
        Sifted { ignored: self.batch.ignored.0[index], odd: self.batch.odd.0[index] }
    }

    /// Takes in the next batch of `steps`.
    #[inline(always)]
    pub fn sift(&mut self, isa: impl Isa, steps: &[[u8; STEP]]) {
        let steps = Steps(isa, steps);
        let line_feeds = steps.any_of([b'\n']);
        // What is neither a line end nor a comment. The parser will see if these end a line.
        let mut text = !(line_feeds | steps.any_of([b'\r', CTRL_Z]));
        self.batch = Sifted::default();
        if let Some(mark) = self.comment {
            self.batch.ignored = self.carries.over_comment.run(steps.any_of([mark]), text);
            text = text & !self.batch.ignored;
        }
        match self.separator {
            _ if self.columns.is_empty() => {}
            Some(separator) => self.sift_cells(steps, separator, line_feeds, text),
            None => self.sift_words(steps, line_feeds, text),
        }
    }

    #[inline(always)]
    fn sift_cells(
        &mut self,
        steps: Steps<impl Isa>,
        separator: u8,
        line_feeds: BatchMask,
        text: BatchMask,
    ) {
        let (carries, quotes) = (&mut self.carries, steps.any_of([b'"']) & text);
        let mut separators = steps.any_of([separator]) & text;
        if carries.is_quoted || quotes.any() {
            let quoted = quotes.parities(&mut carries.is_quoted);
            separators = separators & !quoted;
            let spaces = steps.any_of([b' ']);
            let cells = carries.to_quote.beyond(line_feeds | separators, spaces).landings;
            self.batch.odd = quoted & (!text | quotes & !(cells | carries.quotes.next(quotes)));
        } else {
            // At worst, a quoted cell at the very start of the next batch counts as odd.
            (carries.to_quote, carries.quotes) = Default::default();
        }
        self.cross_columns::<false>(line_feeds, separators, text);

        // A row whose chosen cells are all empty must not pass for a blank line.
        let starts = self.carries.line_feeds.next(line_feeds) & text;
        let digits = steps.digits() & !self.batch.ignored;
        self.batch.odd =
            self.batch.odd | self.carries.to_digit.past(starts, text & !digits) & !text;
    }

    #[inline(always)]
    fn sift_words(&mut self, steps: Steps<impl Isa>, line_feeds: BatchMask, text: BatchMask) {
        if self.columns.iter().any(|&(is_ignored, _)| is_ignored) {
            // A no-break space, which would end a word, starts with one of these.
            self.batch.odd = steps.any_of([0xc2, 0xe2]);
        }
        let words = text & !steps.any_of([b' ', b'\t']);
        let word_ends = self.carries.words.next(words) & !words;
        self.cross_columns::<true>(line_feeds, word_ends, text);
    }

    /// A column runs up to the next of `boundaries`. Where they end `WORDS`, none can be left out.
    #[inline(always)]
    fn cross_columns<const WORDS: bool>(
        &mut self,
        line_feeds: BatchMask,
        boundaries: BatchMask,
        text: BatchMask,
    ) {
        let (Sifted { mut ignored, mut odd }, mut gaps) = (self.batch, line_feeds);
        for (index, (is_ignored, skip)) in self.columns.iter_mut().enumerate() {
            let Crossing { run, landings } = skip.beyond(gaps, text & !boundaries);
            if WORDS && index > 0 {
                odd = odd | gaps & !text | landings & !boundaries;
            }
            gaps = landings & boundaries;
            if *is_ignored {
                ignored = ignored | run | gaps & text;
            }
        }
        if self.ignores_extra {
            ignored = ignored | self.carries.over_extra.run(gaps, text);
        }
        self.batch = Sifted { ignored, odd };
    }
}
