//! Python's format specifications, applied.

use std::io::Write;

use dashu_int::ops::UnsignedAbs;

use super::integer::as_float;
use super::repr::to_str;
use super::text::{encode, take_text, utf8};
use super::value::type_name;
use super::{Meter, Runtime, Scratch, digits, unsupported};
use crate::engine::native::raw::{Integer, Object, Outcome, Str, View};
use crate::padding::{Align, FormatSpec};

const MAX_PRECISION: usize = 2000;

pub(super) fn format_value<'a>(
    runtime: &mut Runtime<'a>,
    value: View,
    format: Str,
) -> Outcome<Str<'a>> {
    if format.is_empty() {
        return to_str(runtime, value);
    }
    let (object, format, meter) = (value.object(), utf8(format), runtime.meter());
    let refuse = || {
        let format = String::from_utf8_lossy(&format);
        unsupported(format!("the format `{format}` is not supported for {}", type_name(object)))
    };
    let Some(spec) =
        FormatSpec::parse(&format).filter(|spec| spec.precision <= Some(MAX_PRECISION))
    else {
        return refuse();
    };
    let Scratch { text: padded, unpadded, .. } = &mut *runtime.state.scratch;
    unpadded.clear();
    let written = match object {
        Object::Bool(truth) => write_integer(unpadded, Integer::Small(truth.into()), spec, meter)?,
        Object::Int(value) => write_integer(unpadded, value, spec, meter)?,
        Object::Float(value) => write_float(unpadded, value, spec),
        _ => object.text().and_then(|text| write_text(unpadded, text, spec)),
    };
    let Some(prefix_len) = written else { return refuse() };
    meter.afford(spec.width)?;
    let mut padding = spec.padding(object.text().is_none());
    let (prefix, body) =
        unpadded.split_at(if padding.align == Align::AfterSign { prefix_len } else { 0 });
    if padding.align == Align::AfterSign {
        (padding.width, padding.align) = (padding.width.saturating_sub(prefix_len), Align::Right);
    }
    let Ok(body) = str::from_utf8(body) else { return refuse() };
    padded.clear();
    padded.try_reserve(unpadded.len() + spec.width)?;
    padded.extend_from_slice(prefix);
    padding.apply(body, |piece| padded.extend_from_slice(piece));
    take_text(runtime)
}

/// The length of the sign and the base's prefix, unless the format does not suit the value.
type Written = Option<usize>;

fn write_text(out: &mut Vec<u8>, text: Str, spec: FormatSpec) -> Written {
    let FormatSpec {
        sign: None, is_alternate: false, grouping: None, kind: None | Some(b's'), ..
    } = spec
    else {
        return None;
    };
    encode(text.slice(0..text.len().min(spec.precision.unwrap_or(usize::MAX))), out);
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
    let (tail, ungrouped) = (out.split_off(digits.end), out.split_off(digits.start));
    for (index, digits) in ungrouped.rchunks(size).rev().enumerate() {
        if index > 0 {
            out.push(separator);
        }
        out.extend_from_slice(digits);
    }
    out.extend(tail);
    // Python would group the zeros of the padding too.
    let padding = spec.padding(true);
    ((padding.fill, padding.align) != (b'0', Align::AfterSign)).then_some(digits.start)
}

fn write_integer(
    out: &mut Vec<u8>,
    value: Integer,
    spec: FormatSpec,
    meter: Meter,
) -> Outcome<Written> {
    let letter = spec.kind.filter(|&kind| kind != b'd');
    let base = match letter {
        Some(b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'%') => {
            return Ok(write_float(out, as_float(value)?, spec));
        }
        _ if spec.precision.is_some() || (letter.is_some() && spec.grouping == Some(b',')) => {
            return Ok(None);
        }
        None => 10,
        Some(b'b') => 2,
        Some(b'o') => 8,
        Some(b'x' | b'X') => 16,
        Some(_) => return Ok(None),
    };
    write_sign(out, value.clamped() < 0, spec);
    out.extend(letter.filter(|_| spec.is_alternate).into_iter().flat_map(|letter| [b'0', letter]));
    let start = out.len();
    _ = match (value, base) {
        (Integer::Small(small), 10) => {
            out.write_all(itoa::Buffer::new().format(small.unsigned_abs()).as_bytes())
        }
        (Integer::Small(small), 2) => write!(out, "{:b}", small.unsigned_abs()),
        _ => {
            meter.pay_for_digits(value, base)?;
            write!(out, "{}", (&*value.big()).unsigned_abs().in_radix(base as u8))
        }
    };
    if letter == Some(b'X') {
        out.make_ascii_uppercase();
    }
    Ok(group(out, start..out.len(), if base == 10 { 3 } else { 4 }, spec))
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
        _ if !magnitude.is_finite() => digits::write_repr(out, magnitude),
        Some(b'f' | b'%') => digits::write_fixed(out, magnitude, precision),
        Some(b'e') => digits::write_scientific(out, magnitude, precision),
        None if spec.precision.is_none() => digits::write_repr(out, magnitude),
        _ => digits::write_general(out, magnitude, precision.max(1), kind.is_none()),
    }
    if spec.kind.is_some_and(|kind| kind.is_ascii_uppercase()) {
        out.make_ascii_uppercase();
    }
    if kind == Some(b'%') {
        out.push(b'%');
    }
    let whole_digits = out[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    group(out, start..start + whole_digits, 3, spec)
}
