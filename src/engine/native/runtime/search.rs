//! Finding one string in another, and the methods that are made of that.

use std::ops::Range;

use memchr::memmem;

use super::text::{is_space, keep_part, optional, push_utf8, take_text};
use super::{Runtime, size, value_error};
use crate::engine::native::ir::{StructKind, Type};
use crate::engine::native::raw::{Array, ArrayMut, Object, Outcome, Str, View};

fn starts(text: Str, part: Str) -> std::ops::Range<usize> {
    0..(text.len() + 1).saturating_sub(part.len())
}

fn is_at(text: Str, start: usize, part: Str) -> bool {
    text.slice(start..start + part.len()).equals(part)
}

#[inline]
fn first_match(text: Str, part: Str) -> Option<usize> {
    match (text, part) {
        (Str::Ascii(text), Str::Ascii(&[byte])) => memchr::memchr(byte, text),
        (Str::Ascii(text), Str::Ascii(part)) => memmem::find(text, part),
        _ => starts(text, part).find(|&start| is_at(text, start, part)),
    }
}

fn last_match(text: Str, part: Str) -> Option<usize> {
    match (text, part) {
        (Str::Ascii(text), Str::Ascii(part)) => memmem::rfind(text, part),
        _ => starts(text, part).rfind(|&start| is_at(text, start, part)),
    }
}

/// Where `part` starts, each time after its last end.
fn matches(text: Str, part: Str) -> impl Iterator<Item = usize> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let rest = (next <= text.len()).then(|| text.slice(next..text.len()))?;
        let start = next + first_match(rest, part)?;
        next = start + part.len().max(1);
        Some(start)
    })
}

/// The work of a search through so many characters of `text`.
fn work_of(text: Str, part: Str, searched: usize) -> usize {
    if text.is_wide() || part.is_wide() {
        searched.saturating_mul(1 + part.len() / 8)
    } else {
        searched / 8
    }
}

/// Among the characters from `start` up to `end`, which are in order and in range.
pub(super) fn find_text(
    runtime: &mut Runtime,
    text: Str,
    part: Str,
    start: i64,
    end: i64,
    is_backward: bool,
) -> Outcome<Option<usize>> {
    let text = text.slice(size(start)..size(end));
    let found = if is_backward { last_match(text, part) } else { first_match(text, part) };
    let searched = found.map_or(text.len(), |at| if is_backward { text.len() - at } else { at });
    runtime.spend(work_of(text, part, searched))?;
    Ok(found.map(|at| size(start) + at))
}

pub(super) fn contains_text(runtime: &mut Runtime, text: Str, part: Str) -> Outcome<bool> {
    find_text(runtime, text, part, 0, text.len() as i64, false).map(|found| found.is_some())
}

pub(super) fn count_text(
    runtime: &mut Runtime,
    text: Str,
    part: Str,
    start: i64,
    end: i64,
) -> Outcome<usize> {
    let text = text.slice(size(start)..size(end));
    runtime.spend(text.len().max(work_of(text, part, text.len())))?;
    Ok(match (text, part) {
        _ if part.is_empty() => text.len() + 1,
        (Str::Ascii(text), Str::Ascii(&[byte])) => memchr::memchr_iter(byte, text).count(),
        (Str::Ascii(text), Str::Ascii(part)) => memmem::find_iter(text, part).count(),
        _ => matches(text, part).count(),
    })
}

pub(super) fn has_affix(
    runtime: &mut Runtime,
    text: Str,
    affix: Str,
    start: i64,
    end: i64,
    is_suffix: bool,
) -> Outcome<bool> {
    let text = text.slice(size(start)..size(end));
    runtime.spend(affix.len() / 8)?;
    let Some(spare) = text.len().checked_sub(affix.len()) else { return Ok(false) };
    Ok(is_at(text, if is_suffix { spare } else { 0 }, affix))
}

pub(super) fn replace_text<'a>(
    runtime: &mut Runtime<'a>,
    text: Str,
    old: Str,
    new: Str,
    limit: i64,
) -> Outcome<Str<'a>> {
    runtime.spend(text.len().max(work_of(text, old, text.len())))?;
    runtime.state.scratch.text.clear();
    let mut copied = 0;
    for start in matches(text, old).take(usize::try_from(limit).unwrap_or(usize::MAX)) {
        push_utf8(runtime, text.slice(copied..start))?;
        push_utf8(runtime, new)?;
        copied = start + old.len();
    }
    push_utf8(runtime, text.slice(copied..text.len()))?;
    take_text(runtime)
}

#[inline(always)]
fn is_white_space(code: u32, is_bytes: bool) -> bool {
    match code {
        0x21..0x80 => false,
        0x9..=0xd | 0x20 => true,
        _ => !is_bytes && is_space(code),
    }
}

/// The places of the words of `text`, between the white space of text or that of bytes.
#[inline(always)]
pub(super) fn words_of(text: Str, is_bytes: bool) -> impl Iterator<Item = Range<usize>> {
    let is_blank = move |code| is_white_space(code, is_bytes);
    let find = move |from: usize, wanted: bool| {
        let found = match text {
            Str::Ascii(bytes) => bytes[from..].iter().position(|&it| is_blank(it.into()) == wanted),
            Str::Wide(codes) => codes[from..].iter().position(|&it| is_blank(it) == wanted),
        };
        found.map(|at| from + at)
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = find(end, false)?;
        end = find(start, true).unwrap_or(text.len());
        Some(start..end)
    })
}

pub(super) fn holds_bytes(array: Array) -> bool {
    matches!(array.item_layout().ty, Type::Struct(StructKind::Bytes, _))
}

/// `split` without arguments.
pub(super) fn split_words<'a>(
    runtime: &mut Runtime<'a>,
    words: ArrayMut<'a>,
    text: Str<'a>,
) -> Outcome<()> {
    runtime.spend(text.len())?;
    let is_bytes = holds_bytes(*words);
    words_of(text, is_bytes)
        .try_for_each(|place| words.push_text(keep_part(runtime.heap, text, place)?))
}

/// With `is_backward`, the parts are appended last first. `text` is bytes if `parts` holds bytes.
pub(super) fn split_text<'a>(
    runtime: &mut Runtime<'a>,
    parts: ArrayMut<'a>,
    text: Str<'a>,
    separator: View,
    limit: i64,
    is_backward: bool,
) -> Outcome<()> {
    runtime.spend(text.len())?;
    let separator = separator.object();
    let (separator, mut rest) = (optional(&separator)?, 0..text.len());
    if separator.is_some_and(Str::is_empty) {
        return value_error("empty separator");
    }
    let is_bytes = holds_bytes(*parts);
    let add = |range| parts.push_text(keep_part(runtime.heap, text, range)?);
    let is_blank = |&at: &usize| is_white_space(text.code(at), is_bytes);
    for cuts in 0.. {
        if separator.is_none() {
            match is_backward {
                true => {
                    rest.end =
                        rest.clone().rfind(|at| !is_blank(at)).map_or(rest.start, |last| last + 1)
                }
                false => rest.start = rest.clone().find(|at| !is_blank(at)).unwrap_or(rest.end),
            }
        }
        let cut = match (separator, is_backward) {
            _ if cuts == limit => None,
            (None, false) => rest.clone().find(is_blank),
            (None, true) => rest.clone().rfind(is_blank),
            (Some(separator), false) => {
                first_match(text.slice(rest.clone()), separator).map(|at| rest.start + at)
            }
            (Some(separator), true) => {
                last_match(text.slice(rest.clone()), separator).map(|at| rest.start + at)
            }
        };
        let Some(cut) = cut else { break };
        let [before, after] = [rest.start..cut, cut + separator.map_or(1, Str::len)..rest.end];
        let part;
        (part, rest) = if is_backward { (after, before) } else { (before, after) };
        add(part)?;
    }
    if rest.is_empty() && separator.is_none() { Ok(()) } else { add(rest) }
}

pub(super) fn split_lines<'a>(
    runtime: &mut Runtime<'a>,
    lines: ArrayMut<'a>,
    text: Str<'a>,
    keeps_ends: bool,
) -> Outcome<()> {
    runtime.spend(text.len())?;
    let (mut start, is_end) = (
        0,
        |&at: &usize| matches!(text.code(at), 0xa..=0xd | 0x1c..=0x1e | 0x85 | 0x2028 | 0x2029),
    );
    while start < text.len() {
        let end = (start..text.len()).find(is_end).unwrap_or(text.len());
        let is_pair = end + 2 <= text.len() && is_at(text, end, Str::Ascii(b"\r\n"));
        let next = text.len().min(end + 1 + usize::from(is_pair));
        let line = keep_part(runtime.heap, text, start..if keeps_ends { next } else { end })?;
        lines.push_object(Object::Str(line))?;
        start = next;
    }
    Ok(())
}
