//! What a program says and is told: `print`, a checker's tokens, random numbers, branches.

use super::repr::ReprWriter;
use super::{Exception, Outcome, Runtime, raise};
use crate::engine::native::raw::{Array, Object, Str, View, Word};
use crate::engine::native::shape::ShapeKind;
use crate::parse::decimal_number;
use crate::wording::quote;

impl Runtime<'_> {
    /// The output counts as memory.
    #[inline(always)]
    fn print(&mut self, bytes: &[u8]) -> Outcome<()> {
        if !bytes.is_empty() {
            self.output.push(bytes);
        }
        self.afford(self.output.len() - self.output_start)
    }

    #[inline(always)]
    fn end_print(&mut self, end: &[u8]) -> Outcome<()> {
        if self.heap.is_frozen {
            raise("only a case can `print`, not the top level")
        } else {
            self.print(end)
        }
    }

    #[inline]
    fn separate(&mut self, separator: Str) -> Outcome<()> {
        if std::mem::replace(&mut self.needs_separator, true) {
            self.print(&separator)
        } else {
            Ok(())
        }
    }
}

#[inline]
pub(super) fn print_integer(runtime: &mut Runtime, value: i128, separator: Str) -> Outcome<()> {
    runtime.separate(separator)?;
    runtime.output.push_integer(value);
    Ok(())
}

/// The commonest answers, each in one call.
#[inline]
pub(super) fn print_integer_line(runtime: &mut Runtime, value: i128) -> Outcome<()> {
    runtime.output.push_integer_line(value);
    runtime.end_print(b"")
}

#[inline]
pub(super) fn print_text_line(runtime: &mut Runtime, text: Str) -> Outcome<()> {
    runtime.output.push(&text);
    runtime.end_print(b"\n")
}

pub(super) fn print_value<W: Word>(
    runtime: &mut Runtime,
    value: View<W>,
    separator: Str,
) -> Outcome<()> {
    runtime.separate(separator)?;
    if let Object::Str(text) = value.object() {
        return runtime.print(&text);
    }
    let text = &mut runtime.scratch.text;
    ReprWriter { text, max_len: runtime.heap.allowance(), is_lenient: false }.str(value)?;
    runtime.output.push(text);
    text.clear();
    runtime.print(b"")
}

pub(super) fn print_items<W: Word>(
    runtime: &mut Runtime,
    items: Array<W>,
    separator: Str,
) -> Outcome<()> {
    runtime.spend(8 * items.len())?;
    match items.item_shape().kind {
        // With a separator this short, no list is much longer in print.
        ShapeKind::Int if separator.len() == 1 => {
            for word in items.words() {
                if std::mem::replace(&mut runtime.needs_separator, true) {
                    runtime.output.push(&[separator[0]]);
                }
                runtime.output.push_integer(word.get().wide());
            }
            Ok(())
        }
        _ => items.items().try_for_each(|item| print_value(runtime, item, separator)),
    }
}

pub(super) fn end_print(runtime: &mut Runtime, end: Str) -> Outcome<()> {
    runtime.needs_separator = false;
    runtime.end_print(&end)
}

pub(super) fn printed(runtime: &mut Runtime) -> Outcome<usize> {
    Ok(runtime.output.len())
}

pub(super) fn next_token<'a>(runtime: &mut Runtime<'a>, is_taken: i128) -> Outcome<Str<'a>> {
    let token = runtime.host.token(is_taken != 0);
    match str::from_utf8(token) {
        Ok("") if is_taken != 0 => raise("the output ends early"),
        Ok(_) => runtime.heap.text(token),
        Err(_) => raise(format!("found {}, which is not text", quote(token))),
    }
}

pub(super) fn token_to_int(_: &mut Runtime, token: Str) -> Outcome<i128> {
    match (&*token, token.strip_prefix(b"-").unwrap_or(&token)) {
        (b"0", _) => Ok(0),
        (_, [b'1'..=b'9', rest @ ..]) if rest.iter().all(u8::is_ascii_digit) => {
            token.as_str().parse().map_err(|_| Exception::Overflow)
        }
        _ => raise(format!("found {}, expected an integer", quote(&token))),
    }
}

pub(super) fn token_to_float(_: &mut Runtime, token: Str) -> Outcome<f64> {
    decimal_number(&token)
        .map_or_else(|| raise(format!("found {}, expected a number", quote(&token))), Ok)
}

pub(super) fn random_below(runtime: &mut Runtime, count: i128) -> Outcome<i128> {
    match count {
        ..=0 => raise("there is nothing to choose from"),
        _ => runtime
            .host
            .random_below(count)
            .map_or_else(|| raise("only `generate` can use `random`"), Ok),
    }
}

pub(super) fn note_branch(runtime: &mut Runtime, index: i128, truth: i128) -> Outcome<()> {
    runtime.host.note_branch(index as usize, truth != 0);
    Ok(())
}

pub(super) fn note_step(runtime: &mut Runtime, place: i128, value: i128) -> Outcome<()> {
    runtime.host.note_step(place as usize, value);
    Ok(())
}

pub(super) fn keep_global<W: Word>(runtime: &mut Runtime, value: View<W>) -> Outcome<()> {
    runtime.scratch.globals.extend(value.words().iter().map(|word| word.get().wide()));
    Ok(())
}
