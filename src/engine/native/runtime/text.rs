//! The methods of strings. What counts characters or knows letters takes only ASCII.

use std::ops::Range;

use memchr::memmem;

use super::array::push;
use super::value::type_name;
use super::{Exception, Outcome, Runtime, raise, size};
use crate::engine::native::raw::{Array, Object, Str, View, Word};
use crate::wording::quote;

fn is_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

/// Where `part`, a slice of `text`, lies in it.
fn range_of(part: &str, text: &[u8]) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// A string or `None`.
fn optional<W: Word>(value: View<W>) -> Outcome<Option<Str>> {
    match value.object() {
        Object::Str(text) => Ok(Some(text)),
        Object::None => Ok(None),
        other => raise(format!("found {}, expected a str", type_name(other))),
    }
}

pub(super) fn join_two<'a>(
    runtime: &mut Runtime<'a>,
    left: Str<'a>,
    right: Str<'a>,
) -> Outcome<Str<'a>> {
    runtime.heap.join(left, right)
}

/// Nothing else may use the scratch text until [`finish_text`].
pub(super) fn push_text(runtime: &mut Runtime, text: Str) -> Outcome<()> {
    runtime.afford(runtime.scratch.text.len() + text.len())?;
    runtime.scratch.text.extend_from_slice(&text);
    Ok(())
}

pub(super) fn finish_text<'a>(runtime: &mut Runtime<'a>) -> Outcome<Str<'a>> {
    let text = runtime.heap.text(&runtime.scratch.text);
    runtime.scratch.text.clear();
    text
}

pub(super) fn join_all<'a, W: Word>(
    runtime: &mut Runtime<'a>,
    separator: Str,
    items: Array<W>,
) -> Outcome<Str<'a>> {
    runtime.spend(8 * items.len())?;
    for (index, item) in items.items().enumerate() {
        if index > 0 && !separator.is_empty() {
            push_text(runtime, separator)?;
        }
        match item.object() {
            Object::Str(text) => push_text(runtime, text)?,
            other => {
                return raise(format!(
                    "item {index} is {}, and only a str can be joined",
                    type_name(other)
                ));
            }
        }
    }
    finish_text(runtime)
}

pub(super) fn repeat_text<'a>(
    runtime: &mut Runtime<'a>,
    text: Str,
    times: i128,
) -> Outcome<Str<'a>> {
    let len = text.len().checked_mul(size(times)).ok_or(Exception::Memory)?;
    runtime.afford(len)?;
    let out = &mut runtime.scratch.text;
    out.extend_from_slice(&text[..len.min(text.len())]);
    while out.len() < len {
        out.extend_from_within(..out.len().min(len - out.len()));
    }
    finish_text(runtime)
}

pub(super) fn slice_text<'a>(
    runtime: &mut Runtime<'a>,
    text: Str<'a>,
    start: i128,
    count: i128,
    step: i128,
) -> Outcome<Str<'a>> {
    let (bytes, start, count) = (text.ascii()?, size(start).min(text.len()), size(count));
    if step == 1 || count <= 1 {
        return Ok(text.part(start..start + count));
    }
    if step == -1 {
        runtime.scratch.text.extend(bytes[start + 1 - count..=start].iter().rev());
        return finish_text(runtime);
    }
    let picked =
        (0..count as isize).map(|index| bytes[start.wrapping_add_signed(index * step as isize)]);
    runtime.scratch.text.extend(picked);
    finish_text(runtime)
}

pub(super) fn count_characters(runtime: &mut Runtime, text: Str) -> Outcome<usize> {
    // Sums of bytes become vector instructions.
    let starts =
        |run: &[u8]| run.iter().fold(0u8, |sum, &byte| sum + u8::from(byte & 0xc0 != 0x80));
    runtime.spend(text.len()).map(|()| text.chunks(192).map(|run| usize::from(starts(run))).sum())
}

fn first_match(text: &[u8], part: &[u8]) -> Option<usize> {
    if let &[byte] = part { memchr::memchr(byte, text) } else { memmem::find(text, part) }
}

pub(super) fn find_text(
    runtime: &mut Runtime,
    text: Str,
    part: Str,
    is_backward: i128,
) -> Outcome<i128> {
    let found = if is_backward != 0 {
        memmem::rfind(text.ascii()?, &part)
    } else {
        first_match(text.ascii()?, &part)
    };
    runtime.spend(found.unwrap_or(text.len()) / 8)?;
    Ok(found.map_or(-1, |at| at as i128))
}

pub(super) fn contains_text(runtime: &mut Runtime, text: Str, part: Str) -> Outcome<bool> {
    let found = first_match(&text, &part);
    runtime.spend(found.unwrap_or(text.len()) / 8).map(|()| found.is_some())
}

pub(super) fn count_text(runtime: &mut Runtime, text: Str, part: Str) -> Outcome<usize> {
    runtime.spend(text.len())?;
    Ok(match *part {
        [] => text.ascii()?.len() + 1,
        [byte] => memchr::memchr_iter(byte, &text).count(),
        _ => memmem::find_iter(&text, &*part).count(),
    })
}

pub(super) fn has_affix(_: &mut Runtime, text: Str, affix: Str, is_suffix: i128) -> Outcome<bool> {
    Ok(if is_suffix != 0 { text.ends_with(&affix) } else { text.starts_with(&affix) })
}

pub(super) fn replace_text<'a>(
    runtime: &mut Runtime<'a>,
    text: Str,
    old: Str,
    new: Str,
    limit: i128,
) -> Outcome<Str<'a>> {
    let (limit, mut copied) = (if limit < 0 { usize::MAX } else { size(limit) }, 0);
    for (at, _) in text.as_str().match_indices(old.as_str()).take(limit) {
        push_text(runtime, text.part(copied..at))?;
        push_text(runtime, new)?;
        copied = at + old.len();
    }
    push_text(runtime, text.part(copied..text.len()))?;
    finish_text(runtime)
}

pub(super) fn strip_text<'a, W: Word>(
    runtime: &mut Runtime,
    text: Str<'a>,
    characters: View<W>,
    left: i128,
    right: i128,
) -> Outcome<Str<'a>> {
    runtime.spend(text.len() / 8)?;
    let (characters, mut rest) = (optional(characters)?.map(Str::as_str), text.as_str());
    let is_stripped =
        |character| characters.map_or_else(|| is_space(character), |all| all.contains(character));
    if left != 0 {
        rest = rest.trim_start_matches(is_stripped);
    }
    if right != 0 {
        rest = rest.trim_end_matches(is_stripped);
    }
    Ok(text.part(range_of(rest, &text)))
}

/// Backward, the parts come last first.
pub(super) fn split_text<W: Word>(
    runtime: &mut Runtime,
    parts: Array<W>,
    text: Str,
    separator: View<W>,
    limit: i128,
    is_backward: i128,
) -> Outcome<()> {
    runtime.spend(text.len())?;
    let (limit, is_backward) =
        (if limit < 0 { usize::MAX } else { size(limit) + 1 }, is_backward != 0);
    let add = |part: &str| push(runtime.heap, parts, Object::Str(text.part(range_of(part, &text))));
    match optional(separator)?.map(Str::as_str) {
        Some("") => raise("the separator is empty"),
        Some(separator) if is_backward => text.as_str().rsplitn(limit, separator).try_for_each(add),
        Some(separator) => text.as_str().splitn(limit, separator).try_for_each(add),
        None => split_at_spaces(text.as_str(), limit, is_backward, add),
    }
}

fn split_at_spaces(
    mut rest: &str,
    limit: usize,
    is_backward: bool,
    mut add: impl FnMut(&str) -> Outcome<()>,
) -> Outcome<()> {
    for count in 1.. {
        rest = if is_backward {
            rest.trim_end_matches(is_space)
        } else {
            rest.trim_start_matches(is_space)
        };
        let split = if is_backward {
            rest.rsplit_once(is_space).map(|(before, word)| (word, before))
        } else {
            rest.split_once(is_space)
        };
        let Some((word, others)) = split.filter(|_| count < limit) else { break };
        add(word)?;
        rest = others;
    }
    if rest.is_empty() { Ok(()) } else { add(rest) }
}

pub(super) fn split_lines<W: Word>(
    runtime: &mut Runtime,
    lines: Array<W>,
    text: Str,
) -> Outcome<()> {
    let (bytes, mut start) = (text.ascii()?, 0);
    runtime.spend(bytes.len())?;
    while start < bytes.len() {
        let end = (start..bytes.len())
            .find(|&at| matches!(bytes[at], b'\n'..=b'\r' | 0x1c..=0x1e))
            .unwrap_or(bytes.len());
        push(runtime.heap, lines, Object::Str(text.part(start..end)))?;
        start = end + 1 + usize::from(bytes[end..].starts_with(b"\r\n"));
    }
    Ok(())
}

/// `method` is Python's name for the change.
pub(super) fn change_case<'a>(
    runtime: &mut Runtime<'a>,
    text: Str,
    method: Str,
) -> Outcome<Str<'a>> {
    let (bytes, out) = (text.ascii()?, &mut runtime.scratch.text);
    out.extend_from_slice(bytes);
    if &*method == b"upper" {
        out.make_ascii_uppercase();
    } else {
        out.make_ascii_lowercase();
    }
    let is_raised: fn(&[u8], usize) -> bool = match &*method {
        b"swapcase" => |bytes, at| bytes[at].is_ascii_lowercase(),
        b"capitalize" => |_, at| at == 0,
        b"title" => |bytes, at| at == 0 || !bytes[at - 1].is_ascii_alphabetic(),
        _ => return finish_text(runtime),
    };
    (0..bytes.len())
        .filter(|&at| is_raised(bytes, at))
        .for_each(|at| out[at].make_ascii_uppercase());
    finish_text(runtime)
}

/// `method` is Python's name for the test.
pub(super) fn has_class(runtime: &mut Runtime, text: Str, method: Str) -> Outcome<bool> {
    let bytes = text.ascii()?;
    runtime.spend(bytes.len())?;
    let all = |test: fn(&u8) -> bool| !bytes.is_empty() && bytes.iter().all(test);
    let any = |test: fn(&u8) -> bool| bytes.iter().any(test);
    Ok(match &*method {
        b"isdigit" => all(u8::is_ascii_digit),
        b"isalpha" => all(u8::is_ascii_alphabetic),
        b"isalnum" => all(u8::is_ascii_alphanumeric),
        b"isspace" => all(|&byte| is_space(byte.into())),
        b"islower" => any(u8::is_ascii_lowercase) && !any(u8::is_ascii_uppercase),
        _ => any(u8::is_ascii_uppercase) && !any(u8::is_ascii_lowercase),
    })
}

pub(super) fn code_of(_: &mut Runtime, text: Str) -> Outcome<i128> {
    let mut characters = text.as_str().chars();
    match (characters.next(), characters.next()) {
        (Some(only), None) => Ok(u32::from(only).into()),
        _ => raise(format!("`ord` takes one character, not {}", quote(&text))),
    }
}

pub(super) fn character_of<'a>(runtime: &mut Runtime<'a>, code: i128) -> Outcome<Str<'a>> {
    match u32::try_from(code).ok().and_then(char::from_u32) {
        Some(character) => runtime.heap.text(character.encode_utf8(&mut [0; 4]).as_bytes()),
        None => raise(format!("{code} is not the code of a character")),
    }
}

/// Whether every `_` stands between two characters that are `is_digit`.
fn has_sound_underscores(text: &str, is_digit: impl Fn(char) -> bool + Copy) -> bool {
    text.match_indices('_')
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
}

pub(super) fn parse_int(_: &mut Runtime, text: Str, base: i128) -> Outcome<i128> {
    let Ok(base @ 2..=36) = u32::try_from(base) else {
        return raise("the base must be from 2 to 36");
    };
    text.ascii()?;
    let trimmed = text.as_str().trim_matches(|character: char| character.is_whitespace());
    let unsigned = trimmed.strip_prefix(['+', '-']).unwrap_or(trimmed);
    let digits = match (base, unsigned.as_bytes()) {
        (2, [b'0', b'b' | b'B', ..])
        | (8, [b'0', b'o' | b'O', ..])
        | (16, [b'0', b'x' | b'X', ..]) => {
            unsigned[2..].strip_prefix('_').unwrap_or(&unsigned[2..])
        }
        _ => unsigned,
    };
    let is_digit = |character: char| character.is_digit(base);
    if digits.is_empty()
        || !digits.chars().all(|each| each == '_' || is_digit(each))
        || !has_sound_underscores(digits, is_digit)
    {
        return raise(format!("{} is not an integer", quote(&text)));
    }
    let sign = if trimmed.starts_with('-') { -1 } else { 1 };
    let append = |value: i128, digit: u32| {
        value.checked_mul(base.into())?.checked_add(sign * i128::from(digit))
    };
    digits
        .chars()
        .filter_map(|digit| digit.to_digit(base))
        .try_fold(0, append)
        .ok_or(Exception::Overflow)
}

pub(super) fn parse_float(_: &mut Runtime, text: Str) -> Outcome<f64> {
    text.ascii()?;
    let trimmed = text.as_str().trim();
    let is_sound = has_sound_underscores(trimmed, |character| character.is_ascii_digit());
    match trimmed.parse().or_else(|_| trimmed.replace('_', "").parse()) {
        Ok(value) if is_sound => Ok(value),
        _ => raise(format!("{} is not a number", quote(&text))),
    }
}
