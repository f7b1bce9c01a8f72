//! What a program is told by its caller and tells it: a checker's tokens, random numbers, probes.

use super::text::{decode, utf8};
use super::{Runtime, parse, unsupported, value_error};
use crate::engine::native::ir::{Reading, TypeId};
use crate::engine::native::raw::{Integer, IntegerWord, Outcome, Str, View};
use crate::parse::decimal_number;
use crate::wording::quote;

/// What `check`, `generate` and code with probes have of their caller.
pub(crate) trait Host {
    /// The next token of the output, or nothing at its end.
    fn token(&mut self, _is_taken: bool) -> &[u8] {
        &[]
    }

    fn random_below(&mut self, _count: i128) -> Option<i128> {
        None
    }

    /// Takes what is left of the output's line, without white space at its ends.
    fn rest_of_line(&mut self) -> &[u8] {
        &[]
    }

    /// Whether it is to be shown the reading that the probe at `index` has just made.
    fn wants(&mut self, _index: usize) -> bool {
        true
    }

    /// Is shown what the code's probe at `index` has seen, and may give another result.
    fn probe(&mut self, _index: usize, _reading: Reading) -> Option<i128> {
        None
    }

    /// Takes back all that the current call was given, since that starts again.
    fn rewind(&mut self) {}
}

impl Host for () {}

pub(super) fn next_token<'a>(runtime: &mut Runtime<'a>, is_taken: bool) -> Outcome<Str<'a>> {
    let token = runtime.state.host.token(is_taken);
    match str::from_utf8(token) {
        Ok("") if is_taken => value_error("the output ends early"),
        Ok(_) => decode(runtime.heap, token),
        Err(_) => value_error(format!("found {}, which is not text", quote(token))),
    }
}

pub(super) fn rest_of_line<'a>(runtime: &mut Runtime<'a>) -> Outcome<Str<'a>> {
    let line = runtime.state.host.rest_of_line();
    match str::from_utf8(line) {
        Ok(_) => decode(runtime.heap, line),
        Err(_) => value_error(format!("found {}, which is not text", quote(line))),
    }
}

pub(super) fn token_to_int(runtime: &mut Runtime, token: Str) -> Outcome<IntegerWord> {
    let bytes = utf8(token);
    match (&*bytes, bytes.strip_prefix(b"-").unwrap_or(&bytes)) {
        (b"0", _) => Ok(IntegerWord(0)),
        (_, [b'1'..=b'9', rest @ ..]) if rest.iter().all(u8::is_ascii_digit) => {
            parse::parse_int(runtime, token, 10)
        }
        _ => value_error(format!("found {}, expected an integer", quote(&bytes))),
    }
}

pub(super) fn token_to_float(_: &mut Runtime, token: Str) -> Outcome<f64> {
    let bytes = utf8(token);
    decimal_number(&bytes)
        .map_or_else(|| value_error(format!("found {}, expected a number", quote(&bytes))), Ok)
}

/// `count` has at most 127 bits.
pub(super) fn random_below(runtime: &mut Runtime, count: Integer) -> Outcome<IntegerWord> {
    let Some(count @ 1..) = count.to_i128() else {
        return value_error("there is nothing to choose from");
    };
    match runtime.state.host.random_below(count) {
        Some(value) => runtime.heap.word_of_wide(value).map(IntegerWord),
        None => unsupported("only `generate` can use `random`"),
    }
}

/// Returns whether the host has another result, which [`replacement`] then gives.
pub(super) fn probe(
    runtime: &mut Runtime,
    index: i64,
    a: View,
    b: View,
    result: View,
) -> Outcome<bool> {
    if !runtime.state.host.wants(index as usize) {
        return Ok(false);
    }
    let (Some(a), Some(b), Some(result)) = (as_read(a), as_read(b), as_read(result)) else {
        return Ok(false);
    };
    let other = runtime.state.host.probe(index as usize, Reading { operands: [a, b], result });
    runtime.state.scratch.replacement = other.unwrap_or(result);
    Ok(other.is_some_and(|other| other != result))
}

/// A value as a [`Reading`] has it. A float with a fraction has none.
#[inline(always)]
fn as_read(view: View) -> Option<i128> {
    let view = view.variant();
    let word = || view.words()[0].get();
    match (view.as_integer(), view.layout().id) {
        (Some(Integer::Small(value)), _) => Some(value.into()),
        (Some(big), _) => {
            big.to_i128().or(Some(if big.clamped() < 0 { i128::MIN } else { i128::MAX }))
        }
        (_, TypeId::BOOL) => Some((word() != 0).into()),
        (_, TypeId::BYTE) => Some(word().into()),
        (_, TypeId::FLOAT) => {
            let value = f64::from_bits(word() as u64);
            // Every float beyond 64 bits is whole.
            let is_whole = value as i64 as f64 == value || value.abs() > i64::MAX as f64;
            if is_whole { Some(value as i128) } else { None }
        }
        _ => Some(0),
    }
}

pub(super) fn replacement(runtime: &mut Runtime) -> Outcome<IntegerWord> {
    runtime.heap.word_of_wide(runtime.state.scratch.replacement).map(IntegerWord)
}
