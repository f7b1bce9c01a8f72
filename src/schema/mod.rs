//! What an input looks like: its fields, their lines, what frames its cases, and chunks of them.

mod case;
mod cases;
mod column;
mod field;
mod framing;
mod quantity;
mod values;

use std::ops::Range;

use crate::error::{Error, Result};
pub(crate) use case::{Case, Datum};
pub(crate) use cases::Magnitude;
pub use cases::{Answers, Cases};
pub(crate) use column::{Column, ROWS, Storage, bits_of, with_lane};
pub use column::{Lane, Width};
pub(crate) use field::{Field, FieldKind, Length};
pub use framing::Framing;
pub(crate) use framing::{CountLine, Envelope, FramingRule, Sentinel};
pub(crate) use quantity::{Aggregate, Arithmetic, Linear, Quantity, Term};
pub(crate) use values::FieldValues;

/// The most fields in a case.
pub(crate) const MAX_FIELDS: usize = 64;

/// What a problem says about its inputs.
#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub fields: Vec<Field>,
    /// The fields on each line of the layout.
    pub lines: Vec<Range<usize>>,
    pub sections: Vec<Section>,
    pub envelope: Envelope,
}

/// One line of the layout, or some lines that are repeated together.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub lines: Range<usize>,
    pub repeats: Option<Quantity>,
}

impl Schema {
    /// 64-bit fields on one line, with nothing said about framing.
    pub fn one_line(names: &[&str]) -> Self {
        Self {
            fields: names.iter().map(|&name| Field::integer(name)).collect(),
            lines: std::iter::once(0..names.len()).collect(),
            sections: vec![Section { lines: 0..1, repeats: None }],
            envelope: Envelope::default(),
        }
    }

    /// Nameless 64-bit fields, on lines that have so many each.
    pub fn of_integer_lines(lengths: &[usize]) -> Self {
        let next_line =
            |start: &mut usize, len| Some(std::mem::replace(start, *start + len)..*start);
        Self {
            lines: lengths.iter().scan(0, next_line).collect(),
            sections: (0..lengths.len())
                .map(|line| Section { lines: line..line + 1, repeats: None })
                .collect(),
            ..Self::one_line(&vec![""; lengths.iter().sum()])
        }
    }

    /// Whether a case is a fixed number of integers, which makes a row of columns.
    pub fn is_flat(&self) -> bool {
        self.fields.iter().all(Field::is_lone_integer)
    }

    pub fn has_only_integers(&self) -> bool {
        self.fields.iter().all(|field| field.kind == FieldKind::Integer)
    }

    /// Whether a blank line can be the first of a case.
    pub fn may_start_blank(&self) -> bool {
        self.fields[0].takes_rest_of_line()
    }

    /// A field that only the end of its line ends, if there is one.
    pub fn open_ended_field(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.takes_rest_of_line())
    }

    /// How an input in `style` is framed, given what the caller has `requested`.
    pub fn framing_rule(
        &self,
        style: Style,
        requested: Option<Framing>,
    ) -> Result<FramingRule<'_>> {
        // A lone integer cannot be the first line of such a case, so it must be a count.
        let first_line_tells = self.is_flat() && self.lines[0].len() > 1;
        let rule = self.envelope.rule(style, requested, first_line_tells)?;
        let sentinel_len = rule.sentinel.map_or(0, |sentinel| sentinel.words.len());
        if style == Style::FreeForm && self.is_flat() && sentinel_len > self.fields.len() {
            let message = "free form cannot tell a case from a sentinel that is longer than one";
            return Err(Error::usage(message));
        }
        if let Some(Field { name, .. }) =
            self.open_ended_field().filter(|_| style == Style::FreeForm)
        {
            let message = format!(
                "free form cannot tell where `{name}` ends, which takes the rest of a line"
            );
            return Err(Error::usage(message));
        }
        Ok(rule)
    }

    /// As the layout spells them, without their types.
    pub fn names(&self, fields: Range<usize>) -> String {
        let spelt = |field: &Field| match &field.length {
            Length::One => field.name.clone(),
            Length::List(len) => format!("{}[{}]", field.name, len.text),
            Length::Rest => format!("{}[]", field.name),
        };
        self.fields[fields].iter().map(spelt).collect::<Vec<_>>().join(" ")
    }

    /// What follows `field` in a canonical input.
    pub fn separator_after(&self, field: usize) -> &'static str {
        if self.lines.iter().any(|line| line.end == field + 1) { "\n" } else { " " }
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
