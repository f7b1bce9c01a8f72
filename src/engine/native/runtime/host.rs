//! What a program is told by its caller and tells it: a checker's tokens, random numbers, branches.

use super::text::{decode, utf8};
use super::{Runtime, parse, unsupported, value_error};
use crate::engine::native::raw::{Integer, IntegerWord, Outcome, Str};
use crate::parse::decimal_number;
use crate::wording::quote;

/// What `check`, `generate` and a traced `solve` have of their caller.
pub(crate) trait Host {
    /// The next token of the output, or nothing at its end.
    fn token(&mut self, _is_taken: bool) -> &[u8] {
        &[]
    }

    fn random_below(&mut self, _count: i128) -> Option<i128> {
        None
    }

    /// Says how the test at this index of the code's branches came out.
    fn note_branch(&mut self, _index: usize, _outcome: bool) {}

    /// Gives a value that moves in steps, such as a quotient, and a number for its place in the
    /// file.
    fn note_step(&mut self, _place: usize, _value: i128) {}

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

pub(super) fn note_branch(runtime: &mut Runtime, index: i64, truth: bool) -> Outcome<()> {
    runtime.state.host.note_branch(index as usize, truth);
    Ok(())
}

pub(super) fn note_step(runtime: &mut Runtime, place: i64, value: Integer) -> Outcome<()> {
    let value = value.to_i128().unwrap_or_else(|| i128::from(value.clamped()) << 64);
    runtime.state.host.note_step(place as usize, value);
    Ok(())
}
