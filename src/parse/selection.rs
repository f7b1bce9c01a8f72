//! Which columns of a table are read, and where its comments start.

use std::ops::Range;

use super::blanks::skip_blanks_before;
use super::error::ParseError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ColumnChoice {
    /// For each column, the field that it holds. Every field is in exactly one.
    pub columns: Vec<Option<usize>>,
    /// Whether a line may have more columns than those.
    pub ignores_extra: bool,
    /// What starts a comment, which runs to the end of its line.
    pub comment: Option<u8>,
}

impl ColumnChoice {
    /// The fields in the order of their columns.
    pub fn fields(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().flatten().copied()
    }

    pub fn ignores_columns(&self) -> bool {
        self.ignores_extra || self.columns.contains(&None)
    }

    pub fn ignores_text(&self) -> bool {
        self.ignores_columns() || self.comment.is_some()
    }

    /// Whether a line of only as many numbers as there are fields is a whole row.
    pub fn takes_bare_rows(&self, separator: Option<u8>) -> bool {
        let mut ignored = self.columns.iter().skip_while(|field| field.is_some());
        ignored.all(|field| field.is_none() && separator.is_some())
    }

    /// `line` without its comment. A cell that starts with a quotation mark may hide one.
    pub fn uncommented(
        &self,
        block: &[u8],
        line: Range<usize>,
        separator: Option<u8>,
    ) -> Result<Range<usize>, ParseError> {
        let (text, mut is_quoted) = (&block[..line.end], false);
        let mut cell = skip_blanks_before(text, line.start, separator);
        for at in line.clone() {
            match Some(text[at]) {
                Some(b'"') => is_quoted ^= separator.is_some() && text[cell] == b'"',
                _ if is_quoted => {}
                byte if byte == self.comment => return Ok(line.start..at),
                byte if byte == separator => cell = skip_blanks_before(text, at + 1, separator),
                _ => {}
            }
        }
        // The rest of such a cell could pass for a row.
        let message = "found a quoted cell that does not end on its line";
        if is_quoted { Err(ParseError::new(cell, message)) } else { Ok(line) }
    }
}
