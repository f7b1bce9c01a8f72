//! Python's format specifications, applied.

use std::io::Write;

use super::repr::to_str;
use super::text::finish_text;
use super::value::type_name;
use super::{Outcome, Runtime, Scratch, float, raise};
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
    let (object, unpadded) = (value.object(), &mut runtime.scratch.unpadded);
    let spec = FormatSpec::parse(&text).filter(|spec| spec.precision <= Some(MAX_PRECISION));
    unpadded.clear();
    let prefix_len = spec.and_then(|spec| match object {
        Object::Str(text) => write_text(unpadded, text.as_str(), spec),
        Object::Bool(truth) => write_integer(unpadded, truth.into(), spec),
        Object::Int(value) => write_integer(unpadded, value, spec),
        Object::Float(value) => write_float(unpadded, value, spec),
        _ => None,
    });
    let Some((spec, prefix_len)) = spec.zip(prefix_len) else {
        return raise(format!(
            "the format `{}` is not supported for {}",
            text.as_str(),
            type_name(object)
        ));
    };
    runtime.afford(spec.width)?;
    let Scratch { text: padded, unpadded, .. } = &mut *runtime.scratch;
    let mut padding = spec.padding(!matches!(object, Object::Str(_)));
    let (prefix, body) =
        unpadded.split_at(if padding.align == Align::AfterSign { prefix_len } else { 0 });
    if padding.align == Align::AfterSign {
        (padding.width, padding.align) = (padding.width.saturating_sub(prefix_len), Align::Right);
    }
    padded.clear();
    padded.extend_from_slice(prefix);
    padding
        .apply(str::from_utf8(body).unwrap_or_default(), |piece| padded.extend_from_slice(piece));
    finish_text(runtime)
}

/// The length of the sign and the base's prefix, unless the format does not suit the value.
type Written = Option<usize>;

fn write_text(out: &mut Vec<u8>, text: &str, spec: FormatSpec) -> Written {
    let FormatSpec {
        sign: None, is_alternate: false, grouping: None, kind: None | Some(b's'), ..
    } = spec
    else {
        return None;
    };
    let end = spec
        .precision
        .and_then(|most| text.char_indices().nth(most))
        .map_or(text.len(), |(end, _)| end);
    out.extend_from_slice(&text.as_bytes()[..end]);
    (spec.align != Some(Align::AfterSign)).then_some(0)
}

fn write_sign(out: &mut Vec<u8>, is_negative: bool, spec: FormatSpec) {
    out.extend(if is_negative { Some(b'-') } else { spec.sign.filter(|&sign| sign != b'-') });
}

/// Puts the separator between groups of `size` of the `digits`, and returns where they start.
fn group(
    out: &mut Vec<u8>,
    digits: std::ops::Range<usize>,
    size: usize,
    spec: FormatSpec,
) -> Written {
    let Some(separator) = spec.grouping else { return Some(digits.start) };
    (digits.start + 1..=digits.end)
        .rev()
        .step_by(size)
        .skip(1)
        .for_each(|gap| out.insert(gap, separator));
    // Python would group the zeros of the padding too.
    let padding = spec.padding(true);
    ((padding.fill, padding.align) != (b'0', Align::AfterSign)).then_some(digits.start)
}

fn write_integer(out: &mut Vec<u8>, value: i128, spec: FormatSpec) -> Written {
    let (magnitude, base) = (value.unsigned_abs(), spec.kind.filter(|&kind| kind != b'd'));
    match base {
        Some(b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'%') => {
            return write_float(out, value as f64, spec);
        }
        _ if spec.precision.is_some() || (base.is_some() && spec.grouping == Some(b',')) => {
            return None;
        }
        _ => write_sign(out, value < 0, spec),
    }
    out.extend(base.filter(|_| spec.is_alternate).into_iter().flat_map(|letter| [b'0', letter]));
    let start = out.len();
    _ = match base {
        None => out.write_all(itoa::Buffer::new().format(magnitude).as_bytes()),
        Some(b'b') => write!(out, "{magnitude:b}"),
        Some(b'o') => write!(out, "{magnitude:o}"),
        Some(b'x') => write!(out, "{magnitude:x}"),
        Some(b'X') => write!(out, "{magnitude:X}"),
        _ => return None,
    };
    group(out, start..out.len(), if base.is_none() { 3 } else { 4 }, spec)
}

fn write_float(out: &mut Vec<u8>, value: f64, spec: FormatSpec) -> Written {
    let (kind, precision) =
        (spec.kind.map(|kind| kind.to_ascii_lowercase()), spec.precision.unwrap_or(6));
    let magnitude = value.abs() * if kind == Some(b'%') { 100.0 } else { 1.0 };
    write_sign(out, value.is_sign_negative() && !value.is_nan(), spec);
    let start = out.len();
    match kind {
        Some(b'b' | b'c' | b'd' | b'o' | b's' | b'x') => return None,
        _ if spec.is_alternate => return None,
        _ if !magnitude.is_finite() => float::write_repr(out, magnitude),
        Some(b'f' | b'%') => float::write_fixed(out, magnitude, precision),
        Some(b'e') => float::write_scientific(out, magnitude, precision),
        None if spec.precision.is_none() => float::write_repr(out, magnitude),
        _ => float::write_general(out, magnitude, precision.max(1), kind.is_none()),
    }
    if spec.kind.is_some_and(|kind| kind.is_ascii_uppercase()) {
        out.make_ascii_uppercase();
    }
    out.extend((kind == Some(b'%')).then_some(b'%'));
    let whole_digits = out[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    group(out, start..start + whole_digits, 3, spec)
}
