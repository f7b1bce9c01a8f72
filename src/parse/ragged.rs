//! Indexes flat cases however they are spaced, up to the first odd line.

use super::batch::BATCH;
use super::grammar::Grammar;
use super::line_starts::LineStarts;
use super::sieve::{Sieve, Sifted};
use super::spacing::Spacing;
use super::tidy::RowRun;
use crate::arch::index::{FRONT_MARGIN, Indexer, Stretch};
use crate::arch::{Cpu, Isa, on_cpu};
use crate::schema::Style;

pub(super) struct RaggedReader<'g> {
    grammar: Grammar<'g>,
    cpu: Cpu,
    lines: Box<LineStarts>,
    sieve: Option<Sieve>,
    /// Whether cells have been seen that are quoted or spaced, which costs more to allow.
    has_padded_cells: bool,
}

impl<'g> RaggedReader<'g> {
    pub fn new(grammar: Grammar<'g>, cpu: Cpu) -> Self {
        let sieve = grammar.selection.and_then(|chosen| Sieve::new(chosen, grammar.separator));
        Self { grammar, cpu, lines: LineStarts::new(), sieve, has_padded_cells: false }
    }

    /// Comes after a failure, and returns whether another try is worth it.
    pub fn guess_again(&mut self) -> bool {
        self.grammar.separator.is_some() && !std::mem::replace(&mut self.has_padded_cells, true)
    }

    /// Finds between one and `most` cases between the margins of `padded`.
    pub fn read<'a>(
        &mut self,
        indexer: &'a mut Indexer,
        padded: &'a [u8],
        most: usize,
    ) -> Option<(Stretch<'a>, RowRun)> {
        macro_rules! index {
            ($cells:literal, $sifted:literal) => {
                on_cpu!(self.cpu, isa => self.index::<$cells, $sifted>(isa, indexer, padded, most))
            };
        }
        let Grammar { schema, style, .. } = self.grammar;
        let (stretch, has_minus) = match (self.has_padded_cells, self.sieve.is_some()) {
            (false, false) => index!(false, false),
            (false, true) => index!(false, true),
            (true, false) => index!(true, false),
            (true, true) => index!(true, true),
        };
        let last_end = stretch.end(stretch.rows.checked_sub(1)?, schema.fields.len() - 1);
        let rows = on_cpu!(self.cpu, _ => {
            let (count, bytes) = match style {
                Style::FreeForm => (stretch.rows, last_end + 1),
                Style::Lenient | Style::Strict => self.lines.whole_cases(&stretch, &schema.lines)?,
            };
            let line_ends = self.lines.line_feeds.count_before(bytes);
            Some(RowRun { count, bytes, line_ends, has_minus })
        });
        Some((stretch, rows?))
    }

    /// Also returns whether there is a minus sign.
    #[inline(always)]
    fn index<'a, const PADDED_CELLS: bool, const SIFTED: bool>(
        &mut self,
        isa: impl Isa,
        indexer: &'a mut Indexer,
        padded: &'a [u8],
        most: usize,
    ) -> (Stretch<'a>, bool) {
        let mut spacing = Spacing::<PADDED_CELLS>::new(&self.grammar, false);
        let (mut lines, mut sieve) = (
            self.lines.writer(self.grammar.schema.lines.len()),
            self.sieve.as_mut().filter(|_| SIFTED),
        );
        sieve.as_deref_mut().map(Sieve::restart);
        let (steps, mut passed) = (padded[FRONT_MARGIN..].as_chunks().0, 0);
        let stretch = indexer.index_marked(
            isa,
            padded,
            most,
            #[inline(always)]
            |step, ahead| {
                let mut sifted = Sifted::default();
                if let Some(sieve) = &mut sieve {
                    if passed % BATCH == 0 {
                        isa.enter(
                            #[inline(always)]
                            |isa| sieve.sift(isa, &steps[passed..]),
                        );
                    }
                    (sifted, passed) = (sieve.sifted(passed % BATCH), passed + 1);
                }
                let marks = spacing.read(isa, [step, ahead], sifted);
                lines.push(marks);
                (marks.ends, marks.has_odd_byte)
            },
        );
        (stretch, spacing.has_minus())
    }
}
