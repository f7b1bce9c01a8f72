//! Making strings, and the methods that need to know nothing of letters.

use std::borrow::Cow;
use std::ops::Range;

use super::alphabet::Alphabet;
use super::value::type_name;
use super::{Runtime, repeat_count, size, type_error};
use crate::engine::native::ir::ErrorClass;
use crate::engine::native::raw::{
    ASCII, Array, Exception, Heap, Integer, Object, Outcome, Str, View, raise,
};

/// A part of a string that is this short keeps all of that alive, and saves a copy.
const MAX_PINNED_LEN: usize = 256;

#[inline]
pub(super) fn is_space(code: u32) -> bool {
    matches!(code, 0x9..=0xd | 0x1c..=0x20)
        || code > 0x7f && char::from_u32(code).is_some_and(char::is_whitespace)
}

/// Appends the UTF-8 of `text`. A surrogate, which a string may hold, takes three bytes like its
/// neighbours.
#[inline]
pub(super) fn encode(text: Str, bytes: &mut Vec<u8>) {
    let codes = match text {
        Str::Ascii(text) => return bytes.extend_from_slice(text),
        Str::Wide(codes) => codes,
    };
    for &code in codes {
        match char::from_u32(code) {
            Some(character) => {
                bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes())
            }
            None => {
                bytes.extend([0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8])
            }
        }
    }
}

#[inline]
pub(super) fn utf8(text: Str<'_>) -> Cow<'_, [u8]> {
    if let Str::Ascii(bytes) = text {
        return bytes.into();
    }
    let mut bytes = Vec::new();
    encode(text, &mut bytes);
    bytes.into()
}

/// The string of UTF-8 `bytes`, in which [`encode`]'s surrogates may be.
#[inline]
pub(crate) fn decode<'a>(heap: &'a Heap, bytes: &[u8]) -> Outcome<Str<'a>> {
    if bytes.is_ascii() {
        return heap.copy_text(Str::Ascii(bytes));
    }
    let characters = || bytes.chunk_by(|_, next| next & 0xc0 == 0x80);
    let code_of = |character: &[u8]| {
        let first = u32::from(character[0])
            & 0xff >> (character.len() + usize::from(character.len() > 1)).min(8);
        character[1..].iter().fold(first, |code, byte| code << 6 | u32::from(byte & 0x3f))
    };
    heap.new_text(characters().count(), true, |buffer| {
        buffer.write_codes(0, characters().map(code_of))
    })
}

/// For bytes that need not be UTF-8.
#[inline]
pub(super) fn decode_strictly<'a>(heap: &'a Heap, bytes: &[u8]) -> Outcome<Str<'a>> {
    match bytes.is_ascii() {
        true => heap.copy_text(Str::Ascii(bytes)),
        false if str::from_utf8(bytes).is_ok() => decode(heap, bytes),
        false => raise(ErrorClass::UnicodeDecodeError, "the bytes are not UTF-8"),
    }
}

/// A string with a character for each of `bytes`.
#[inline]
pub(super) fn latin_1<'a>(heap: &'a Heap, bytes: &[u8]) -> Outcome<Str<'a>> {
    match bytes.is_ascii() {
        true => heap.copy_text(Str::Ascii(bytes)),
        false => heap.new_text(bytes.len(), true, |buffer| {
            buffer.write_codes(0, bytes.iter().map(|&it| it.into()))
        }),
    }
}

/// A string or `None`.
pub(super) fn optional<'o>(object: &'o Object) -> Outcome<Option<Str<'o>>> {
    match (object, object.text()) {
        (Object::None, _) => Ok(None),
        (_, Some(text)) => Ok(Some(text)),
        _ => type_error(format!("must be str or None, not {}", type_name(*object))),
    }
}

/// That part of `text`, which points into it unless that would keep much else alive.
#[inline]
pub(super) fn keep_part<'a>(
    heap: &'a Heap,
    text: Str<'a>,
    range: Range<usize>,
) -> Outcome<Str<'a>> {
    match text.slice(range) {
        part if text.len() <= MAX_PINNED_LEN.max(2 * part.len()) => Ok(part),
        Str::Ascii(&[byte @ ..0x80]) => Ok(Str::Ascii(&ASCII[usize::from(byte)..][..1])),
        part if part.is_empty() => Ok(Str::EMPTY),
        part => heap.copy_text(part),
    }
}

/// Appends to the scratch text.
#[inline]
pub(super) fn push_utf8(runtime: &mut Runtime, text: Str) -> Outcome<()> {
    runtime.afford(runtime.state.scratch.text.len() + text.len())?;
    let bytes = &mut runtime.state.scratch.text;
    bytes.try_reserve(text.len() * if text.is_wide() { 4 } else { 1 })?;
    encode(text, bytes);
    Ok(())
}

/// The scratch text as a string.
#[inline]
pub(super) fn take_text<'a>(runtime: &mut Runtime<'a>) -> Outcome<Str<'a>> {
    runtime.spend(runtime.state.scratch.text.len() / 8)?;
    let bytes = &mut runtime.state.scratch.text;
    let text = decode(runtime.heap, bytes);
    bytes.clear();
    bytes.shrink_to(1 << 20);
    text
}

pub(super) fn join_two<'a>(
    runtime: &mut Runtime<'a>,
    left: Str<'a>,
    right: Str<'a>,
) -> Outcome<Str<'a>> {
    let joined = runtime.heap.join(left, right)?;
    let has_grown = [left, right].iter().any(|part| joined.len() > 4096 && joined.overlaps(*part));
    runtime.spend(if has_grown { left.len().min(right.len()) } else { joined.len() } / 8)?;
    Ok(joined)
}

pub(super) fn join_all<'a>(
    runtime: &mut Runtime<'a>,
    separator: Str,
    items: Array,
) -> Outcome<Str<'a>> {
    let (mut len, mut is_wide) = (0usize, separator.is_wide());
    for (index, item) in items.items().map(View::object).enumerate() {
        let Some(text) = item.text() else {
            return type_error(format!(
                "sequence item {index}: expected str instance, {} found",
                type_name(item)
            ));
        };
        len = len.saturating_add(text.len() + if index > 0 { separator.len() } else { 0 });
        is_wide |= text.is_wide();
    }
    runtime.afford(len)?;
    runtime.spend(8 * items.len() + len / 8)?;
    runtime.heap.new_text(len, is_wide, |buffer| {
        let mut end = 0;
        for (index, item) in items.items().map(View::object).enumerate() {
            for piece in [Some(separator).filter(|it| index > 0 && !it.is_empty()), item.text()]
                .into_iter()
                .flatten()
            {
                buffer.write(end, piece);
                end += piece.len();
            }
        }
    })
}

pub(super) fn repeat_text<'a>(
    runtime: &mut Runtime<'a>,
    text: Str,
    times: Integer,
) -> Outcome<Str<'a>> {
    let len = text.len().checked_mul(repeat_count(times)?).ok_or(Exception::Memory)?;
    runtime.afford(len)?;
    runtime.spend(len / 8)?;
    runtime.heap.new_text(len, text.is_wide(), |buffer| buffer.fill_with(text))
}

/// The positions are in range.
pub(super) fn slice_text<'a>(
    runtime: &mut Runtime<'a>,
    text: Str<'a>,
    start: i64,
    count: i64,
    step: i64,
) -> Outcome<Str<'a>> {
    let (start, count) = (size(start).min(text.len()), size(count));
    runtime.spend(count / 8)?;
    if step == 1 || count <= 1 {
        return keep_part(runtime.heap, text, start..start + count);
    }
    runtime.heap.new_text(count, text.is_wide(), |buffer| match (text, step) {
        (Str::Ascii(bytes), -1) => {
            buffer.write_codes(0, bytes[..=start].iter().rev().map(|&byte| byte.into()))
        }
        _ => buffer.write_codes(
            0,
            (0..count as i64).map(|turn| text.code((start as i64 + turn * step) as usize)),
        ),
    })
}

fn stripped(
    text: Str,
    [left, right]: [bool; 2],
    is_stripped: impl Fn(u32) -> bool,
) -> Range<usize> {
    let start = if left { text.codes().take_while(|&code| is_stripped(code)).count() } else { 0 };
    let rest = text.slice(start..text.len()).codes().rev();
    start..text.len() - if right { rest.take_while(|&code| is_stripped(code)).count() } else { 0 }
}

/// As `int` and `float` do it, for which the separators of files and records are no spaces.
pub(super) fn strip_spaces(text: Str) -> Str {
    text.slice(stripped(text, [true; 2], |code| {
        is_space(code) && (text.is_wide() || !(0x1c..0x20).contains(&code))
    }))
}

pub(super) fn strip_text<'a>(
    runtime: &mut Runtime<'a>,
    text: Str<'a>,
    characters: View,
    left: bool,
    right: bool,
) -> Outcome<Str<'a>> {
    let kept = match optional(&characters.object())? {
        Some(all) => stripped(text, [left, right], |code| all.codes().any(|each| each == code)),
        None => stripped(text, [left, right], is_space),
    };
    runtime.spend(text.len() - kept.len())?;
    keep_part(runtime.heap, text, kept)
}

/// Each character of `text` once, in the order in which they first come.
pub(super) fn distinct_characters<'a>(
    runtime: &mut Runtime<'a>,
    text: Str<'a>,
) -> Outcome<Str<'a>> {
    let Str::Ascii(mut rest) = text else { return Ok(text) };
    runtime.spend(text.len())?;
    let (mut seen, found) = (Alphabet::default(), &mut runtime.state.scratch.text);
    found.clear();
    while let Some(at) = seen.first_stranger(rest) {
        seen.add(rest[at]);
        found.push(rest[at]);
        rest = &rest[at + 1..];
    }
    take_text(runtime)
}

/// The UTF-8 of `text`, with a character for each byte.
pub(super) fn encode_text<'a>(runtime: &mut Runtime<'a>, text: Str<'a>) -> Outcome<Str<'a>> {
    if !text.is_wide() {
        return Ok(text);
    }
    runtime.spend(text.len())?;
    match utf8(text) {
        bytes if str::from_utf8(&bytes).is_ok() => latin_1(runtime.heap, &bytes),
        _ => raise(ErrorClass::UnicodeEncodeError, "surrogates not allowed"),
    }
}

/// The text whose UTF-8 is `bytes`, which has a character for each byte.
pub(super) fn decode_bytes<'a>(runtime: &mut Runtime<'a>, bytes: Str<'a>) -> Outcome<Str<'a>> {
    if !bytes.is_wide() {
        return Ok(bytes);
    }
    runtime.spend(bytes.len())?;
    decode_strictly(runtime.heap, &bytes.codes().map(|code| code as u8).collect::<Vec<_>>())
}
