//! What is wrong with a case of lists, rows or text, in words.

use std::ops::Range;

use super::NestedParser;
use super::line::{LayoutError, Tally};
use crate::parse::cursor::Cursor;
use crate::parse::error::ParseError;
use crate::parse::grammar::MAX_NESTED_LEN;
use crate::schema::FieldValues;
use crate::wording::counted;

impl NestedParser<'_> {
    /// `cursor` stands before the case that has the `defect`.
    #[cold]
    pub(super) fn place(
        &mut self,
        block: &[u8],
        cursor: Cursor,
        defect: LayoutError,
    ) -> ParseError {
        match defect {
            LayoutError::Placed(error) => error,
            LayoutError::Quantity { fields, message } => {
                let field = fields.checked_ilog2().unwrap_or(0) as usize;
                ParseError::new(self.locate(block, cursor, 0, field, u128::MAX).value, message)
            }
        }
    }

    #[inline]
    pub(super) fn refuse_if_long(&self, cursor: &Cursor) -> Result<(), ParseError> {
        let is_long = cursor.offset - self.start > MAX_NESTED_LEN;
        if is_long { Err(ParseError::case_too_long(self.start, MAX_NESTED_LEN)) } else { Ok(()) }
    }

    /// Before a line that may be blank, a blank one could stand for either.
    pub(super) fn refuse_if_just_missed(&self) -> Result<(), ParseError> {
        let message = "expected an empty line here, for a list of length 0; \
                       it cannot be left out before a line that may be blank";
        self.walk.just_missed.map_or(Ok(()), |offset| Err(ParseError::new(offset, message)))
    }

    /// `` `u v`, row 3 of 5 ``.
    pub(super) fn describe(&self, fields: Range<usize>) -> String {
        let schema = self.reader.grammar.schema;
        match &schema.sections[self.walk.section].repeats {
            Some(_) => format!(
                "`{}`, row {} of {}",
                schema.names(fields),
                self.walk.repeat + 1,
                self.walk.repeats
            ),
            None => format!("`{}`", schema.names(fields)),
        }
    }

    #[cold]
    pub(super) fn wrong_length(
        &self,
        offset: usize,
        fields: Range<usize>,
        tally: Tally,
        may_be_more: bool,
    ) -> Box<LayoutError> {
        let (found, least) =
            (counted(tally.found, "value"), if may_be_more { "at least " } else { "" });
        let message = format!(
            "found {found} on this line, expected {least}{} ({})",
            tally.expected,
            self.describe(fields)
        );
        ParseError { about_line_length: true, ..ParseError::new(offset, message) }.into()
    }

    /// Blocks end between cases, so one that ends before a later line is the input's last.
    #[cold]
    pub(super) fn ends_early(
        &mut self,
        block: &[u8],
        fields: Range<usize>,
        values: &mut [FieldValues],
    ) -> Box<LayoutError> {
        let schema = self.reader.grammar.schema;
        let first = match self.reader.read_field(block, fields.start, std::iter::empty(), values) {
            Ok(first) => first,
            Err(defect) => return defect,
        };
        let (names, repeat) = (schema.names(fields.clone()), self.walk.repeat);
        let message = match &schema.sections[self.walk.section].repeats {
            Some(count) => format!(
                "the input ends inside a case: found {} of `{names}`, expected {} (`{}`)",
                counted(repeat, "row"),
                self.walk.repeats,
                count.text
            ),
            None if fields.len() == 1 && first.expected > 1 => {
                format!(
                    "the input ends inside a case: found 0 values, expected {} (`{names}`)",
                    first.expected
                )
            }
            None => format!("the input ends inside a case, expected `{names}`"),
        };
        ParseError::new(block.len(), message).into()
    }
}
