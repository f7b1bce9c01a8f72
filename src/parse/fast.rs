//! The vector parser for flat cases. It reads whole cases or declines, and never diagnoses.
//!
//! It guesses that a stretch is like the last one: [tidy](super::tidy), or else
//! [ragged](super::ragged), which costs a little more.

use super::convert::Converter;
use super::cursor::Cursor;
use super::grammar::Grammar;
use super::margins::Margins;
use super::ragged::RaggedReader;
use super::tidy::{RowRun, TidyReader};
use crate::arch::index::{Indexer, Stretch};
use crate::arch::{Cpu, on_cpu};
use crate::schema::{Cases, Magnitude, ROWS, Style};

/// After a ragged chunk, so many are taken to be ragged too.
const RAGGED_CHUNKS: u32 = 64;

pub(super) struct FastParser<'g> {
    grammar: Grammar<'g>,
    cpu: Cpu,
    margins: Margins,
    indexer: Indexer,
    tidy: TidyReader<'g>,
    ragged: RaggedReader<'g>,
    ragged_chunks_left: u32,
    converter: Converter,
}

impl<'g> FastParser<'g> {
    pub fn new(grammar: Grammar<'g>, cpu: Cpu) -> Self {
        let fields = &grammar.schema.fields;
        let order: Vec<_> = match grammar.selection {
            Some(selection) => selection.fields().collect(),
            None => (0..fields.len()).collect(),
        };
        let columns = order.into_iter().map(|field| (field, fields[field].wide));
        Self {
            grammar,
            cpu,
            margins: Margins::new(),
            indexer: Indexer::new(fields.len(), ROWS),
            tidy: TidyReader::new(grammar, cpu),
            ragged: RaggedReader::new(grammar, cpu),
            ragged_chunks_left: 0,
            converter: Converter::new(&grammar, cpu, columns),
        }
    }

    /// Reads between one and `most` cases, or returns false and leaves `cursor` alone.
    pub fn fill(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        most: usize,
        cases: &mut Cases,
    ) -> bool {
        let Self { grammar, cpu, margins, indexer, tidy, ragged, ragged_chunks_left, converter } =
            self;
        let (padded, len) = margins.around(block, cursor.offset);
        let mut convert = |(stretch, rows): (Stretch, RowRun)| {
            let RowRun { count, has_minus: signed, .. } = rows;
            let bits = converter.convert(&stretch, signed, count, &mut cases.columns)?;
            on_cpu!(*cpu, _ => cases.seal(count, Magnitude { bits, signed }));
            (!may_hold_sentinel(grammar, cases)).then_some(rows)
        };
        let mut rows = None;
        let mut is_worth_trying = *ragged_chunks_left == 0
            && grammar.selection.is_none_or(|chosen| chosen.takes_bare_rows(grammar.separator));
        while is_worth_trying {
            let found = tidy.read(indexer, padded, len, most);
            is_worth_trying = found.is_none() && tidy.guess_again(&block[cursor.offset..]);
            rows = found.and_then(&mut convert);
        }
        if rows.is_none() && grammar.style != Style::Strict {
            *ragged_chunks_left = ragged_chunks_left.checked_sub(1).unwrap_or(RAGGED_CHUNKS);
            rows = ragged.read(indexer, padded, most).and_then(&mut convert);
            if rows.is_none() && ragged.guess_again() {
                rows = ragged.read(indexer, padded, most).and_then(convert);
            }
        }
        let Some(rows) = rows else {
            // It may be a line end that only counting takes.
            *ragged_chunks_left = 0;
            return false;
        };
        cursor.offset += rows.bytes;
        cursor.line_ends += rows.line_ends as u64;
        true
    }
}

fn may_hold_sentinel(grammar: &Grammar, cases: &Cases) -> bool {
    let Some(sentinel) = grammar.sentinel_like_a_case() else { return false };
    (0..cases.rows()).any(|row| {
        sentinel.iter().zip(&cases.columns).all(|(&value, column)| column.get(row) == value)
    })
}
