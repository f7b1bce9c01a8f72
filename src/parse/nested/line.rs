//! One line of a layout: whether it can be blank, and its values, read one at a time.

use std::ops::Range;

use crate::parse::decimal::read_float;
use crate::parse::error::ParseError;
use crate::parse::grammar::Grammar;
use crate::parse::text::check_text;
use crate::parse::token::Spelling;
use crate::schema::{Field, FieldKind, FieldValues, Length, Quantity, Schema};

/// What a blank line would mean in the place of a line of the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blank {
    /// Nothing: the line has a value.
    Skipped,
    /// It is the line, all of whose lists are empty.
    Expected,
    /// An empty `a[]` or `:line`.
    Value,
}

impl Blank {
    /// Whether no lengths can make a line of `fields` blank.
    pub fn is_ruled_out(fields: &[Field]) -> bool {
        fields.iter().any(|field| !field.is_list_on_its_line() && !field.takes_rest_of_line())
    }

    #[inline]
    pub fn on(schema: &Schema, fields: Range<usize>, values: &[FieldValues]) -> Self {
        for field in &schema.fields[fields] {
            match &field.length {
                Length::List(len) if len.term.evaluate(&schema.fields, values) == Some(0) => {}
                _ if field.takes_rest_of_line() => return Self::Value,
                _ => return Self::Skipped,
            }
        }
        Self::Expected
    }
}

/// Why a case could not be read.
pub(super) enum LayoutError {
    Placed(ParseError),
    /// A length or a count makes no sense. It is the fault of the last of these fields.
    Quantity {
        fields: u64,
        message: String,
    },
}

impl From<ParseError> for Box<LayoutError> {
    fn from(error: ParseError) -> Self {
        Self::new(LayoutError::Placed(error))
    }
}

pub(super) type Reading<T> = Result<T, Box<LayoutError>>;

/// The length of `list`, or without one the number of repeats.
#[inline]
pub(super) fn evaluate(
    quantity: &Quantity,
    list: Option<&Field>,
    schema: &Schema,
    values: &[FieldValues],
) -> Reading<u128> {
    let value = quantity.term.evaluate(&schema.fields, values);
    value.and_then(|value| value.try_into().ok()).ok_or_else(|| senseless(quantity, list, value))
}

#[cold]
fn senseless(
    Quantity { text, term }: &Quantity,
    list: Option<&Field>,
    value: Option<i128>,
) -> Box<LayoutError> {
    let what =
        list.map_or("the number of rows".into(), |list| format!("the length of `{}`", list.name));
    let message = match value {
        Some(value) => format!("{what} is negative: `{text}` is {value}, expected at least 0"),
        None => format!("{what}, `{text}`, has no value here that fits in 128 bits"),
    };
    Box::new(LayoutError::Quantity { fields: term.fields(), message })
}

/// A value that is looked for, and the nearest to it so far.
#[derive(Clone, Copy)]
pub(super) struct Sought {
    pub field: usize,
    pub item: u128,
    pub offset: Option<usize>,
}

pub(super) struct ValueReader<'g> {
    pub grammar: Grammar<'g>,
    pub sought: Option<Sought>,
    /// Of the group that is being read.
    pub repeat: u128,
}

/// How many values a field got, and how many it should have.
pub(super) struct Tally {
    pub found: u128,
    pub expected: u128,
}

impl<'g> ValueReader<'g> {
    pub fn new(grammar: Grammar<'g>) -> Self {
        Self { grammar, sought: None, repeat: 0 }
    }

    /// Reads what `field` has on a line, as far as there are `tokens`.
    #[inline]
    pub fn read_field(
        &mut self,
        block: &[u8],
        field: usize,
        mut tokens: impl Iterator<Item = Range<usize>>,
        values: &mut [FieldValues],
    ) -> Reading<Tally> {
        let (schema, mut found) = (self.grammar.schema, 0);
        let expected = match &schema.fields[field].length {
            Length::One => Some(1),
            Length::List(len) => Some(evaluate(len, Some(&schema.fields[field]), schema, values)?),
            Length::Rest => None,
        };
        while expected != Some(found)
            && let Some(token) = tokens.next()
        {
            self.note_if_sought(field, found, token.start);
            self.read_value(block, token, &schema.fields[field], &mut values[field])?;
            found += 1;
        }
        Ok(Tally { found, expected: expected.unwrap_or(found) })
    }

    #[inline]
    fn read_value(
        &self,
        block: &[u8],
        token: Range<usize>,
        field: &Field,
        values: &mut FieldValues,
    ) -> Result<(), ParseError> {
        match field.kind {
            FieldKind::Integer => values
                .push_integer(field, Spelling::of(&self.grammar, field.wide).read(block, token)?),
            FieldKind::Float(decimals) => {
                let value = read_float(block, token.clone(), self.grammar.style, decimals)?;
                values.spellings.push(token);
                values.items.push(value.to_bits() as i64);
            }
            FieldKind::Word | FieldKind::Line => {
                check_text(token.start, &block[token.clone()], field.kind == FieldKind::Line)?;
                values.push_text(&block[token]);
            }
        }
        Ok(())
    }

    #[inline]
    fn note_if_sought(&mut self, field: usize, index: u128, offset: usize) {
        let Some(sought) = self.sought.as_mut().filter(|sought| sought.field == field) else {
            return;
        };
        let is_nearer = match self.grammar.schema.fields[field].is_repeated {
            true => index == 0 && self.repeat <= sought.item,
            false => index <= sought.item,
        };
        if is_nearer {
            sought.offset = Some(offset);
        }
    }
}
