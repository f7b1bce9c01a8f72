//! Bytes to chunks of cases.
//!
//! For flat cases, [`plain`] defines the syntax and words every complaint. [`fast`] takes the
//! regular stretches, and hands anything else back untouched, so the two cannot disagree about an
//! error. [`nested`] does the same for every other layout.

mod batch;
mod blanks;
mod carry;
mod cell_order;
mod convert;
mod cursor;
mod decimal;
mod error;
mod fast;
mod grammar;
pub(crate) mod head;
mod header;
mod line_starts;
mod margins;
mod nested;
mod plain;
mod ragged;
mod selection;
mod sentinel;
mod sieve;
mod spacing;
mod strict;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod thousands;
mod tidy;
mod token;
mod units;

use crate::arch::Cpu;
use crate::schema::{Cases, ROWS};
pub(crate) use cursor::{Cursor, Location, Terminators};
pub(crate) use decimal::decimal_number;
pub(crate) use error::ParseError;
use fast::FastParser;
pub(crate) use grammar::{Grammar, MAX_CASE_LEN, MAX_LINE_LEN, MAX_NESTED_LEN};
use nested::NestedParser;
pub(crate) use nested::{Cut, NumberLines, Skimmer};
use plain::PlainParser;
pub(crate) use selection::ColumnChoice;
pub(crate) use units::{Boundary, count_units};

const MIN_FAST_ROWS: usize = 16;

/// Reads a block of whole cases, a chunk at a time.
pub(crate) struct Parser<'g> {
    pub grammar: Grammar<'g>,
    by_layout: ByLayout<'g>,
}

enum ByLayout<'g> {
    Flat(Box<FlatParser<'g>>),
    Nested(Box<NestedParser<'g>>),
}

struct FlatParser<'g> {
    plain: PlainParser<'g>,
    fast: Option<FastParser<'g>>,
    /// How many cases the plain parser gets when the fast one declines: at first only the odd one.
    plain_share: usize,
}

impl FlatParser<'_> {
    fn fill(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        mut most: usize,
        cases: &mut Cases,
    ) -> Result<(), ParseError> {
        if let Some(fast) = self.fast.as_mut().filter(|_| !cursor.terminators.any()) {
            if fast.fill(block, cursor, most, cases) {
                // A few good lines among odd ones don't repay the attempts.
                if cases.rows() >= MIN_FAST_ROWS {
                    self.plain_share = 1;
                }
                return Ok(());
            }
            most = most.min(self.plain_share);
            self.plain_share = ROWS.min(4 * self.plain_share);
        }
        self.plain.fill(block, cursor, most, cases)
    }
}

impl<'g> Parser<'g> {
    /// Without a `cpu`, the plain parser reads everything.
    pub fn new(grammar: Grammar<'g>, cpu: Option<Cpu>) -> Self {
        let by_layout = match grammar.schema.is_flat() {
            true => ByLayout::Flat(Box::new(FlatParser {
                plain: PlainParser::new(grammar),
                fast: cpu.map(|cpu| FastParser::new(grammar, cpu)),
                plain_share: 1,
            })),
            false => ByLayout::Nested(Box::new(NestedParser::new(grammar, cpu))),
        };
        Self { grammar, by_layout }
    }

    /// Replaces `cases` with up to `most` cases from `cursor` on. After an error, `cases` holds
    /// those before it. Only an error or the block's end leaves `cases` empty.
    pub fn fill(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        most: usize,
        cases: &mut Cases,
    ) -> Result<(), ParseError> {
        match &mut self.by_layout {
            ByLayout::Flat(flat) => flat.fill(block, cursor, most.min(ROWS), cases),
            ByLayout::Nested(nested) => nested.fill(block, cursor, most, cases),
        }
    }

    /// As [`fill`](Self::fill), by the vector parser alone. It reads flat cases up to the first odd
    /// or blank line, and returns whether there were any.
    pub fn fill_regular(
        &mut self,
        block: &[u8],
        cursor: &mut Cursor,
        most: usize,
        cases: &mut Cases,
    ) -> bool {
        let ByLayout::Flat(flat) = &mut self.by_layout else { return false };
        let (start, lines, mut most) = (*cursor, self.grammar.schema.lines.len(), most.min(ROWS));
        let Some(fast) = &mut flat.fast else { return false };
        // Only a tidy chunk can have other line ends than these, and its first case shows them.
        let ends_plainly = |line: &[u8]| {
            let content = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
            content.is_some_and(|content| !content.contains(&b'\r'))
        };
        while most > 0 {
            if fast.fill(block, cursor, most, cases) {
                let read =
                    block[start.offset..cursor.offset].split_inclusive(|&byte| byte == b'\n');
                let has_blanks =
                    cursor.line_ends - start.line_ends != (cases.rows() * lines) as u64;
                if !has_blanks && read.take(lines).all(ends_plainly) {
                    return true;
                }
            }
            (*cursor, most) = (start, most / 2);
        }
        false
    }

    /// Finds `field`, or an `item` of it, in the case that comes `skip` good ones after `cursor`.
    pub fn locate(
        &mut self,
        block: &[u8],
        cursor: Cursor,
        skip: usize,
        field: usize,
        item: Option<usize>,
    ) -> Location {
        match &mut self.by_layout {
            ByLayout::Flat(flat) => flat.plain.locate(block, cursor, skip, field),
            ByLayout::Nested(nested) => {
                nested.locate(block, cursor, skip, field, item.unwrap_or(0) as u128)
            }
        }
    }
}
