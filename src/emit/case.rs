//! Cases as a contest's test spells them.

use std::convert::Infallible;

use super::Text;
use crate::schema::{Case, Datum, Field, FieldKind, Schema};

impl Text {
    /// Appends the lines of a case that fits `schema`.
    pub fn push_case(&mut self, schema: &Schema, case: &[Datum]) {
        for section in &schema.sections {
            let Ok(()) = schema.for_each_line::<Infallible>(section, case, |fields, repeat| {
                let start = self.len;
                for index in fields {
                    self.push_tokens(&schema.fields[index], &case[index].at(repeat));
                }
                self.len -= usize::from(self.len > start);
                self.push(b"\n");
                Ok(())
            });
        }
    }

    /// A space follows each.
    #[inline]
    fn push_tokens(&mut self, field: &Field, datum: &Datum) {
        match (datum, field.kind) {
            (&Datum::Number(value), FieldKind::Integer) => self.push_integer(value),
            (&Datum::Number(units), _) => {
                let mut spelling = Vec::new();
                field.spell_float(units, &mut spelling);
                self.push(&spelling);
            }
            (Datum::Text(text), _) if text.is_empty() => return,
            (Datum::Text(text), _) => self.push(text.as_bytes()),
            (list, _) => return self.push_list(field, list),
        }
        self.push(b" ");
    }

    fn push_list(&mut self, field: &Field, list: &Datum) {
        if let (Datum::Numbers(numbers), FieldKind::Integer) = (list, field.kind) {
            for &number in numbers {
                self.push_integer(number.into());
                self.push(b" ");
            }
        } else {
            (0..list.len()).for_each(|index| self.push_tokens(field, &list.at(Some(index))));
        }
    }

    /// A whole input, with its count or its sentinel.
    pub fn of_input(schema: &Schema, cases: &[Case]) -> Self {
        let ([opening, closing], mut text) =
            (schema.envelope.around(cases.len() as u64), Self::default());
        text.push(opening.as_bytes());
        cases.iter().for_each(|case| text.push_case(schema, case));
        text.push(closing.as_bytes());
        text
    }
}
