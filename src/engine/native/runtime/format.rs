//! Python's format specifications, applied.

use super::repr::{float_repr, place_point, split_exponent, to_str, type_name};
use super::text::finish_text;
use super::{Outcome, Runtime, raise};
use crate::engine::native::raw::{Object, Str, View, Word};
use crate::padding::{Align, FormatSpec};

const MAX_PRECISION: usize = 2000;

pub(super) fn format_value<'a, W: Word>(
    runtime: &mut Runtime<'a>,
    value: View<W>,
    text: Str,
) -> Outcome<Str<'a>> {
    if text.is_empty() {
        return to_str(runtime, value);
    }
    let object = value.object();
    let spec = FormatSpec::parse(&text).filter(|spec| spec.precision <= Some(MAX_PRECISION));
    let formatted = spec.and_then(|spec| match object {
        Object::Str(text) => format_text(text.as_str(), spec),
        Object::Bool(truth) => format_integer(truth.into(), spec),
        Object::Int(value) => format_integer(value, spec),
        Object::Float(value) => format_float(value, spec),
        _ => None,
    });
    let Some((spec, (prefix, body))) = spec.zip(formatted) else {
        return raise(format!(
            "the format `{}` is not supported for {}",
            text.as_str(),
            type_name(object)
        ));
    };
    runtime.afford(spec.width)?;
    let (mut padding, out) =
        (spec.padding(!matches!(object, Object::Str(_))), &mut runtime.scratch.text);
    out.clear();
    if padding.align == Align::AfterSign {
        out.extend_from_slice(prefix.as_bytes());
        (padding.width, padding.align) = (padding.width.saturating_sub(prefix.len()), Align::Right);
        padding.apply(&body, |piece| out.extend_from_slice(piece));
    } else {
        padding.apply(&(prefix + &body), |piece| out.extend_from_slice(piece));
    }
    finish_text(runtime)
}

/// A sign and a base's prefix, and what follows them.
type Formatted = Option<(String, String)>;

fn format_text(text: &str, spec: FormatSpec) -> Formatted {
    let FormatSpec {
        sign: None, is_alternate: false, grouping: None, kind: None | Some(b's'), ..
    } = spec
    else {
        return None;
    };
    let kept = text.chars().take(spec.precision.unwrap_or(usize::MAX));
    (spec.align != Some(Align::AfterSign)).then(|| (String::new(), kept.collect()))
}

fn sign(is_negative: bool, spec: FormatSpec) -> String {
    match spec.sign {
        _ if is_negative => "-",
        Some(b'+') => "+",
        Some(b' ') => " ",
        _ => "",
    }
    .into()
}

/// Puts the separator between groups of `size` of the digits that `text` starts with.
fn grouped(text: String, digits: usize, size: usize, spec: FormatSpec) -> Option<String> {
    let Some(separator) = spec.grouping else { return Some(text) };
    // Python would group the zeros of the padding too.
    let padding = spec.padding(true);
    if (padding.fill, padding.align) == (b'0', Align::AfterSign) {
        return None;
    }
    let mut grouped = String::new();
    for (index, character) in text.char_indices() {
        if index > 0 && index < digits && (digits - index).is_multiple_of(size) {
            grouped.push(separator.into());
        }
        grouped.push(character);
    }
    Some(grouped)
}

fn format_integer(value: i128, spec: FormatSpec) -> Formatted {
    let magnitude = value.unsigned_abs();
    let (base, digits) = match spec.kind {
        Some(b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'%') => {
            return format_float(value as f64, spec);
        }
        _ if spec.precision.is_some() => return None,
        None | Some(b'd') => ("", magnitude.to_string()),
        _ if spec.grouping == Some(b',') => return None,
        Some(b'b') => ("0b", format!("{magnitude:b}")),
        Some(b'o') => ("0o", format!("{magnitude:o}")),
        Some(b'x') => ("0x", format!("{magnitude:x}")),
        Some(b'X') => ("0X", format!("{magnitude:X}")),
        _ => return None,
    };
    let (len, group) = (digits.len(), if base.is_empty() { 3 } else { 4 });
    Some((
        sign(value < 0, spec) + if spec.is_alternate { base } else { "" },
        grouped(digits, len, group, spec)?,
    ))
}

fn format_float(value: f64, spec: FormatSpec) -> Formatted {
    let (kind, precision) =
        (spec.kind.map(|kind| kind.to_ascii_lowercase()), spec.precision.unwrap_or(6));
    let magnitude = value.abs() * if kind == Some(b'%') { 100.0 } else { 1.0 };
    let mut text = match kind {
        Some(b'b' | b'c' | b'd' | b'o' | b's' | b'x') => return None,
        _ if spec.is_alternate => return None,
        _ if !magnitude.is_finite() => float_repr(magnitude),
        Some(b'f' | b'%') => format!("{magnitude:.precision$}"),
        Some(b'e') => {
            let (digits, exponent) = split_exponent(&format!("{magnitude:.precision$e}"));
            place_point(&digits, exponent, true)
        }
        None if spec.precision.is_none() => float_repr(magnitude),
        _ => general(magnitude, precision.max(1), kind.is_none()),
    };
    if spec.kind.is_some_and(|kind| kind.is_ascii_uppercase()) {
        text.make_ascii_uppercase();
    }
    text.extend((kind == Some(b'%')).then_some('%'));
    let whole_digits = text.bytes().take_while(u8::is_ascii_digit).count();
    Some((
        sign(value.is_sign_negative() && !value.is_nan(), spec),
        grouped(text, whole_digits, 3, spec)?,
    ))
}

/// The `g` format. Without a letter, a whole number keeps a `.0`, which takes a digit's place.
fn general(magnitude: f64, significant: usize, keeps_point: bool) -> String {
    let (digits, exponent) = split_exponent(&format!("{magnitude:.*e}", significant - 1));
    let digits = &digits[..digits.trim_end_matches('0').len().max(1)];
    let is_scientific = !(-4..significant as i32 - i32::from(keeps_point)).contains(&exponent);
    let text = place_point(digits, exponent, is_scientific);
    if keeps_point && !text.contains(['.', 'e']) { text + ".0" } else { text }
}
