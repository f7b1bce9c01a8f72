//! Bytes to columns.
//!
//! [`plain`] defines the syntax and words every complaint. [`fast`] takes the regular stretches,
//! and hands anything else back untouched, so the two cannot disagree about an error.

mod error;
mod fast;
mod grammar;
pub(crate) mod head;
mod plain;
#[cfg(test)]
mod tests;
mod token;

use crate::arch::Cpu;
use crate::schema::{Cases, ROWS};
pub(crate) use error::ParseError;
use fast::FastParser;
pub(crate) use grammar::{Grammar, MAX_CASE_LEN, MAX_LINE_LEN};
use plain::PlainParser;
pub(crate) use plain::{Cursor, Terminators};
pub(crate) use token::ends_with_blank;

/// Reads a block of whole cases, a chunk at a time.
pub(crate) struct Parser<'g> {
    plain: PlainParser<'g>,
    fast: Option<FastParser<'g>>,
}

impl<'g> Parser<'g> {
    /// Without a `cpu`, the plain parser reads everything.
    pub fn new(grammar: Grammar<'g>, cpu: Option<Cpu>) -> Self {
        Self {
            plain: PlainParser::new(grammar),
            fast: cpu.map(|cpu| FastParser::new(grammar, cpu)),
        }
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
        let most = most.min(ROWS);
        if let Some(fast) = &mut self.fast
            && !cursor.terminators.any()
            && fast.fill(block, cursor, most, cases)
        {
            return Ok(());
        }
        self.plain.fill(block, cursor, most, cases)
    }

    /// The offset of `field` in the case that comes `skip` good cases after `cursor`.
    pub fn locate(&mut self, block: &[u8], cursor: Cursor, skip: usize, field: usize) -> usize {
        self.plain.locate(block, cursor, skip, field)
    }

    /// The values of the case that [`locate`](Self::locate) found last.
    #[cfg(feature = "cli")]
    pub fn located_case(&self) -> &[i128] {
        self.plain.last_case()
    }
}
