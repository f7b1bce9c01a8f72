//! What an input looks like: its fields, their lines, what frames its cases, and chunks of them.

mod cases;
mod column;
mod framing;

use std::ops::Range;

use crate::error::{Error, Result};
pub(crate) use cases::Magnitude;
pub use cases::{Answers, Cases};
pub(crate) use column::{Column, ROWS, Storage, bits_of, with_lane};
pub use column::{Lane, Width};
pub use framing::Framing;
pub(crate) use framing::{CountLine, Envelope, FramingRule, Sentinel};

/// The most fields in a case.
pub(crate) const MAX_FIELDS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    /// Whether it may take 128 bits rather than 64.
    pub wide: bool,
}

/// What a problem says about its inputs.
#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub fields: Vec<Field>,
    /// The fields on each line of a case.
    pub lines: Vec<Range<usize>>,
    pub envelope: Envelope,
}

impl Schema {
    /// 64-bit fields on one line, with nothing said about framing.
    pub fn one_line(names: &[&str]) -> Self {
        Self {
            fields: names.iter().map(|&name| Field { name: name.into(), wide: false }).collect(),
            lines: std::iter::once(0..names.len()).collect(),
            envelope: Envelope::default(),
        }
    }

    /// How an input in `style` is framed, given what the caller has `requested`.
    pub fn framing_rule(
        &self,
        style: Style,
        requested: Option<Framing>,
    ) -> Result<FramingRule<'_>> {
        // A lone integer cannot be the first line of such a case, so it must be a count.
        let rule = self.envelope.rule(style, requested, self.lines[0].len() > 1)?;
        let sentinel_len = rule.sentinel.map_or(0, |sentinel| sentinel.words.len());
        if style == Style::FreeForm && sentinel_len > self.fields.len() {
            let message = "free form cannot tell a case from a sentinel that is longer than one";
            return Err(Error::usage(message));
        }
        Ok(rule)
    }

    pub fn names(&self, fields: Range<usize>) -> String {
        self.fields[fields].iter().map(|field| &*field.name).collect::<Vec<_>>().join(" ")
    }

    /// What follows `field` in a canonical input.
    #[cfg(feature = "cli")]
    pub fn separator_after(&self, field: usize) -> &'static str {
        if self.lines.iter().any(|line| line.end == field + 1) { "\n" } else { " " }
    }

    /// A canonical input that holds `cases`.
    #[cfg(feature = "cli")]
    pub fn input_of(&self, cases: &[Vec<i128>]) -> String {
        let [mut text, closing] = self.envelope.around(cases.len() as u64);
        for (field, &value) in cases.iter().flat_map(|case| case.iter().enumerate()) {
            text.extend([itoa::Buffer::new().format(value), self.separator_after(field)]);
        }
        text + &closing
    }
}

/// How much an input may stray from the form that a generator writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Style {
    /// Values stand on their proper lines, however the file was typed or saved.
    #[default]
    Lenient,
    /// As `Lenient`, with line breaks anywhere.
    FreeForm,
    /// Not by a byte.
    Strict,
}
