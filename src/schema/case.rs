//! One case by itself, as a generator builds it and a shrinker changes it.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use super::{Cases, Field, FieldKind, FieldValues, Length, Quantity, Schema, Section};
use crate::wording::{counted, quote};

/// A float has so many decimals where its layout does not say.
const USUAL_DECIMALS: u32 = 6;

/// A field or a part of one. A float is a whole number of its [last decimal](Field::decimals).
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Datum {
    Number(i128),
    Text(String),
    Numbers(Vec<i64>),
    /// Of text, or of lists.
    List(Vec<Self>),
}

/// A datum for each field.
pub(crate) type Case = Vec<Datum>;

impl Datum {
    /// Of a list or a text.
    pub fn len(&self) -> usize {
        match self {
            Self::Number(_) => 0,
            Self::Text(text) => text.chars().count(),
            Self::Numbers(numbers) => numbers.len(),
            Self::List(items) => items.len(),
        }
    }

    /// How many numbers or characters there are in it.
    pub fn count(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::List(items) => items.iter().map(Self::count).sum(),
            other => other.len(),
        }
    }

    /// Whether no length in it is over `max`, and no absolute value over so many `unit`s.
    pub fn is_within(&self, max: i128, unit: i128) -> bool {
        match self {
            Self::Number(number) => number.saturating_abs() <= max.saturating_mul(unit),
            Self::Text(_) => self.len() as i128 <= max,
            list => {
                list.len() as i128 <= max
                    && (0..list.len()).all(|index| list.at(Some(index)).is_within(max, unit))
            }
        }
    }

    pub fn number(&self) -> Option<i128> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    /// The item of a list at `index`, or without one the whole.
    #[inline]
    pub fn at(&self, index: Option<usize>) -> Cow<'_, Self> {
        match (self, index) {
            (Self::Numbers(numbers), Some(index)) => {
                Cow::Owned(Self::Number(numbers[index].into()))
            }
            (Self::List(items), Some(index)) => Cow::Borrowed(&items[index]),
            _ => Cow::Borrowed(self),
        }
    }
}

impl Field {
    /// How many decimals a generator writes.
    pub fn decimals(&self) -> u32 {
        match self.kind {
            FieldKind::Float(decimals) => decimals.map_or(USUAL_DECIMALS, u32::from),
            _ => 0,
        }
    }

    /// Appends a float that is `units` of its last decimal.
    pub fn spell_float(&self, units: i128, text: &mut Vec<u8>) {
        let (decimals, sign) = (self.decimals(), if units < 0 { "-" } else { "" });
        let (units, one) = (units.unsigned_abs(), 10u128.pow(decimals));
        _ = match decimals as usize {
            0 => write!(text, "{sign}{units}"),
            width => write!(text, "{sign}{}.{:0width$}", units / one, units % one),
        };
    }

    /// The bits of the float that the spelling of so many `units` is read as.
    #[inline]
    fn float_bits(&self, units: i128) -> i64 {
        let exact = |number: i64| {
            (number.unsigned_abs() >> f64::MANTISSA_DIGITS == 0).then_some(number as f64)
        };
        let one = 10i64.checked_pow(self.decimals()).and_then(exact);
        // A quotient of two exact floats is rounded once, as a spelling is.
        let value = match i64::try_from(units).ok().and_then(exact).zip(one) {
            Some((units, one)) => units / one,
            None => self.parse_spelt_float(units),
        };
        value.to_bits().cast_signed()
    }

    fn parse_spelt_float(&self, units: i128) -> f64 {
        let mut text = Vec::new();
        self.spell_float(units, &mut text);
        String::from_utf8_lossy(&text).parse().unwrap_or(0.0)
    }

    /// Adds `datum` to `values` as the parser would, unless it could not have read it.
    fn load(&self, datum: &Datum, values: &mut FieldValues) -> Result<(), String> {
        let Self { name, kind, wide, .. } = self;
        match (datum, kind) {
            (&Datum::Number(units), FieldKind::Float(_)) => {
                values.items.push(self.float_bits(units))
            }
            (&Datum::Number(value), _) if *wide || i64::try_from(value).is_ok() => {
                values.push_integer(self, value);
            }
            (Datum::Number(value), _) => return Err(format!("{name} = {value} is beyond 64 bits")),
            (Datum::Numbers(numbers), FieldKind::Integer) => values.items.extend(numbers),
            (Datum::Numbers(numbers), FieldKind::Float(_)) => {
                values.items.extend(numbers.iter().map(|&units| self.float_bits(units.into())));
            }
            (Datum::Text(text), _) if self.can_hold(text) => values.push_text(text.as_bytes()),
            (Datum::Text(text), _) => {
                let what = if *kind == FieldKind::Word { "word" } else { "trimmed line" };
                return Err(format!("{} in `{name}` is not one {what}", quote(text.as_bytes())));
            }
            (list, _) => {
                (0..list.len()).try_for_each(|index| self.load(&list.at(Some(index)), values))?;
            }
        }
        Ok(())
    }

    fn can_hold(&self, text: &str) -> bool {
        let least = text.bytes().min().unwrap_or(b' ');
        match self.kind {
            FieldKind::Word => least > b' ',
            _ => least >= b' ' && text.trim_ascii().len() == text.len(),
        }
    }

    /// What was parsed from `block` for the case at `row`. A float is text, as it was spelt.
    fn parsed(&self, values: &FieldValues, row: usize, block: &[u8]) -> Datum {
        let text = |bytes| String::from_utf8_lossy(bytes);
        let item = |at: usize| match self.kind {
            FieldKind::Float(_) => {
                Datum::Text(text(&block[values.spellings[at].clone()]).replace('\u{2212}', "-"))
            }
            _ => Datum::Text(text(values.text(at)).into()),
        };
        let list = |items: Range<usize>| match self.kind {
            FieldKind::Integer => Datum::Numbers(values.items[items].into()),
            _ => Datum::List(items.map(item).collect()),
        };
        match self.depth() {
            0 if self.is_lone_integer() => Datum::Number(values.integers[row]),
            0 => item(row),
            1 => list(values.of_case(self, row)),
            _ => Datum::List(
                values.of_case(self, row).map(|inner| list(values.of_list(inner))).collect(),
            ),
        }
    }
}

impl Schema {
    /// The case at `row` of those parsed from `block`, to be written out again.
    pub fn parsed_case(&self, cases: &Cases, row: usize, block: &[u8]) -> Case {
        let datum = |(index, field): (usize, &Field)| match self.is_flat() {
            true => Datum::Number(cases.value(row, index)),
            false => field.parsed(&cases.fields[index], row, block),
        };
        self.fields.iter().enumerate().map(datum).collect()
    }

    /// Calls `visit` with the fields of each line of `section` in turn, and with its repeat.
    #[inline]
    pub fn for_each_line<E>(
        &self,
        section: &Section,
        case: &[Datum],
        mut visit: impl FnMut(Range<usize>, Option<usize>) -> Result<(), E>,
    ) -> Result<(), E> {
        let lines = &self.lines[section.lines.clone()];
        let repeats =
            section.repeats.as_ref().map(|_| case.get(lines[0].start).map_or(0, Datum::len));
        for repeat in 0..repeats.unwrap_or(1) {
            lines.iter().try_for_each(|line| visit(line.clone(), repeats.map(|_| repeat)))?;
        }
        Ok(())
    }

    /// Makes `case`, which may lack its last fields, the only one of `cases`. The error says where
    /// it does not fit the layout.
    pub fn load(&self, case: &[Datum], cases: &mut Cases) -> Result<(), String> {
        let mut values = std::mem::take(&mut cases.fields);
        values.resize_with(self.fields.len(), FieldValues::default);
        for (values, field) in values.iter_mut().zip(&self.fields) {
            values.clear();
            values.start_case(field);
        }
        let loaded =
            self.sections.iter().try_for_each(|each| self.load_section(each, case, &mut values));
        if self.is_flat() {
            for (column, values) in cases.columns.iter_mut().zip(&values) {
                column.lanes_mut::<i128>()[0] = values.integers.first().copied().unwrap_or(0);
            }
            cases.measure_and_seal(1);
        } else {
            cases.fields = values;
            cases.set_rows(1);
        }
        loaded
    }

    fn load_section(
        &self,
        section: &Section,
        case: &[Datum],
        values: &mut [FieldValues],
    ) -> Result<(), String> {
        let check_len =
            |field: usize, len: usize, wanted: &Quantity, values: &[FieldValues]| match wanted
                .term
                .evaluate(&self.fields, values)
            {
                Some(expected) if expected == len as i128 => Ok(()),
                expected => Err(format!(
                    "`{}` has {}, but `{}` is {}",
                    self.fields[field].name,
                    counted(len, "item"),
                    wanted.text,
                    expected.map_or("undefined".into(), |expected| expected.to_string()),
                )),
            };
        let known = |fields: Range<usize>| fields.start..fields.end.min(case.len());
        if let Some(repeats) = &section.repeats {
            let lines = &self.lines[section.lines.clone()];
            let mut fields = lines.iter().cloned().flat_map(known);
            for field in fields.clone() {
                check_len(field, case[field].len(), repeats, values)?;
            }
            // Where no line has a list, no length is to be checked row by row.
            if fields.clone().all(|field| self.fields[field].depth() == 1) {
                return fields.try_for_each(|it| self.fields[it].load(&case[it], &mut values[it]));
            }
        }
        self.for_each_line(section, case, |line, repeat| {
            for index in known(line) {
                let (field, datum) = (&self.fields[index], case[index].at(repeat));
                if let Length::List(len) = &field.length {
                    check_len(index, datum.len(), len, values)?;
                }
                values[index].start_line(field);
                field.load(&datum, &mut values[index])?;
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn a_float_is_loaded_as_its_spelling_is_read() {
        let random = &mut Random::new(0);
        for _ in 0..20_000 {
            let kind = FieldKind::Float(Some(random.below(19) as u8));
            let field = Field { kind, ..Field::integer("x") };
            let most = 1 << random.below(63);
            let units = random.below(most) as i128 * random.pick(&[1, -1]);
            let plain = field.parse_spelt_float(units).to_bits().cast_signed();
            assert_eq!(field.float_bits(units), plain, "{units} of {kind:?}");
        }
    }
}
