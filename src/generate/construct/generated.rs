//! The fields that a problem file's `generate` returns.

use crate::engine::native::Host;
use crate::generate::rng::Rng;
use crate::lang::Constant;
use crate::schema::{Datum, Field, FieldKind};
use crate::wording::counted;

/// Gives `random` its numbers.
pub(super) struct RandomHost {
    seed: u64,
    rng: Rng,
}

impl RandomHost {
    pub fn new(seed: u64) -> Self {
        Self { seed, rng: Rng::new(seed, 0) }
    }
}

impl Host for RandomHost {
    fn random_below(&mut self, count: i128) -> Option<i128> {
        Some(self.rng.between(0, count - 1))
    }

    fn rewind(&mut self) {
        *self = Self::new(self.seed);
    }
}

/// The values of `fields`, or why `result` is not that.
pub(super) fn returned_fields(fields: &[Field], result: Constant) -> Result<Vec<Datum>, String> {
    let results = match result {
        single if fields.len() == 1 => vec![single],
        Constant::Sequence(results) if results.len() == fields.len() => results,
        other => {
            let (count, names) =
                (counted(fields.len(), "value"), fields.iter().map(|field| &*field.name));
            let names = names.collect::<Vec<_>>().join(", ");
            return Err(format!("`generate` has to return {count} ({names}), but returns {other}"));
        }
    };
    let convert = |(field, result): (&Field, Constant)| {
        datum(field, field.depth(), &result).ok_or_else(|| {
            format!("`generate` returns {result} for `{}`, which does not fit LAYOUT", field.name)
        })
    };
    fields.iter().zip(results).map(convert).collect()
}

/// For a part of `field` that is `depth` lists deep.
fn datum(field: &Field, depth: usize, value: &Constant) -> Option<Datum> {
    Some(match (value, depth, field.kind) {
        (Constant::Sequence(items), 1, _) if !field.is_text() => {
            let number = |item| datum(field, 0, item)?.number()?.try_into().ok();
            Datum::Numbers(items.iter().map(number).collect::<Option<_>>()?)
        }
        (Constant::Sequence(items), 1.., _) => Datum::List(
            items.iter().map(|item| datum(field, depth - 1, item)).collect::<Option<_>>()?,
        ),
        (Constant::Text(text), 0, FieldKind::Word | FieldKind::Line) => Datum::Text(text.clone()),
        (&Constant::Bool(truth), 0, FieldKind::Integer) => Datum::Number(truth.into()),
        (&Constant::Integer(value), 0, FieldKind::Integer) => Datum::Number(value),
        (number, 0, FieldKind::Float(_)) => {
            let spelling = format!("{:.*}", field.decimals() as usize, number.number()?);
            Datum::Number(spelling.replace('.', "").parse().ok()?)
        }
        _ => return None,
    })
}
