//! Bytes to chunks of cases.
//!
//! For flat cases, [`plain`] defines the syntax and words every complaint. [`fast`] takes the
//! regular stretches, and hands anything else back untouched, so the two cannot disagree about an
//! error. [`nested`] does the same for every other layout.

mod convert;
mod cursor;
mod decimal;
mod error;
mod fast;
mod grammar;
pub(crate) mod head;
mod line_index;
mod margins;
mod nested;
mod plain;
mod sentinel;
mod strict;
#[cfg(test)]
mod tests;
mod text;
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
pub(crate) use nested::{Cut, Skimmer};
use plain::PlainParser;
pub(crate) use units::{Boundary, count_units};

/// Reads a block of whole cases, a chunk at a time.
pub(crate) struct Parser<'g>(ByLayout<'g>);

enum ByLayout<'g> {
    Flat(Box<PlainParser<'g>>, Option<FastParser<'g>>),
    Nested(Box<NestedParser<'g>>),
}

impl<'g> Parser<'g> {
    /// Without a `cpu`, the plain parser reads everything.
    pub fn new(grammar: Grammar<'g>, cpu: Option<Cpu>) -> Self {
        Self(match grammar.schema.is_flat() {
            true => ByLayout::Flat(
                Box::new(PlainParser::new(grammar)),
                cpu.map(|cpu| FastParser::new(grammar, cpu)),
            ),
            false => ByLayout::Nested(Box::new(NestedParser::new(grammar, cpu))),
        })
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
        match &mut self.0 {
            ByLayout::Flat(plain, fast) => {
                let most = most.min(ROWS);
                if let Some(fast) = fast
                    && !cursor.terminators.any()
                    && fast.fill(block, cursor, most, cases)
                {
                    return Ok(());
                }
                plain.fill(block, cursor, most, cases)
            }
            ByLayout::Nested(nested) => nested.fill(block, cursor, most, cases),
        }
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
        match &mut self.0 {
            ByLayout::Flat(plain, _) => plain.locate(block, cursor, skip, field),
            ByLayout::Nested(nested) => {
                nested.locate(block, cursor, skip, field, item.unwrap_or(0) as u128)
            }
        }
    }
}
