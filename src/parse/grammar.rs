//! The syntax of one input.

use super::selection::ColumnChoice;
use crate::schema::{Schema, Sentinel, Style};

/// The longest line of a flat case, or in free form the longest token.
pub(crate) const MAX_LINE_LEN: usize = 1 << 20;
/// The most bytes that a flat case may be spread over.
pub(crate) const MAX_CASE_LEN: usize = 4 << 20;
/// The same for any other case, and so for its lines.
pub(crate) const MAX_NESTED_LEN: usize = 1 << 30;

/// The syntax of the cases in one input, settled once its head is read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grammar<'a> {
    pub schema: &'a Schema,
    pub style: Style,
    /// What stands between cells; `None` for white space.
    pub separator: Option<u8>,
    /// The closing line, if this input has one.
    pub sentinel: Option<&'a Sentinel>,
    /// Only where a case is one line of lone integers.
    pub selection: Option<&'a ColumnChoice>,
}

impl<'a> Grammar<'a> {
    pub fn new(schema: &'a Schema, style: Style) -> Self {
        Self { schema, style, separator: None, sentinel: None, selection: None }
    }

    pub fn max_line_len(&self) -> usize {
        if self.schema.is_flat() { MAX_LINE_LEN } else { MAX_NESTED_LEN }
    }

    /// Whether a value has one spelling, and one separator after it.
    pub fn is_canonical(&self) -> bool {
        self.style == Style::Strict || self.separator.is_some()
    }

    /// Whether a cell such as `050` could be part of a number.
    pub fn may_group_thousands(&self) -> bool {
        matches!(self.separator, Some(b',' | b';'))
    }

    /// The sentinel's values, if a well-formed case could start with them and be taken for it.
    pub fn sentinel_like_a_case(&self) -> Option<&'a [i128]> {
        let numbers = self.sentinel?.numbers.as_deref()?;
        (self.style == Style::FreeForm || numbers.len() == self.schema.lines[0].len())
            .then_some(numbers)
    }
}
