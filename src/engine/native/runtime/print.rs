//! `print`.

use super::text::utf8;
use super::value::items_of;
use super::{Runtime, unsupported};
use crate::engine::native::ir::{ErrorClass, TypeId};
use crate::engine::native::raw::{Integer, Object, Outcome, Str, View, raise};

/// An integer that fits in a word takes no more, with a byte after it.
const MAX_NUMBER_LEN: usize = 32;
/// A script's output is written once there is so much.
const BLOCK_LEN: usize = 64 << 10;

impl Runtime<'_> {
    /// Makes room for so many more bytes of output, which counts as memory.
    #[inline(always)]
    fn expect_output(&mut self, len: usize) -> Outcome<()> {
        if self.state.output.has_room(len) { Ok(()) } else { self.extend_output(len) }
    }

    /// The top level's output has no room, so it gets here.
    #[cold]
    fn extend_output(&mut self, len: usize) -> Outcome<()> {
        let Some(start) = self.state.output_start else {
            return unsupported(
                "only a case can `print`, not the top level; a script is for `casemill run`",
            );
        };
        if self.state.output.len() >= BLOCK_LEN {
            self.flush()?;
            if self.state.output.has_room(len) {
                return Ok(());
            }
        }
        self.afford(self.state.output.len() - start + len)?;
        Ok(self.state.output.try_grow(len)?)
    }

    #[inline(always)]
    fn print_bytes(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.expect_output(bytes.len())?;
        self.state.output.push(bytes);
        Ok(())
    }

    /// For UTF-8 that may hold a surrogate.
    fn print_checked(&mut self, bytes: &[u8]) -> Outcome<()> {
        match str::from_utf8(bytes) {
            Ok(_) => self.print_bytes(bytes),
            Err(_) => raise(ErrorClass::UnicodeEncodeError, "surrogates not allowed"),
        }
    }

    #[inline(always)]
    fn print_text(&mut self, text: Str) -> Outcome<()> {
        match text {
            Str::Ascii([]) => self.expect_output(1),
            Str::Ascii(bytes) => self.print_bytes(bytes),
            Str::Wide(_) => self.print_checked(&utf8(text)),
        }
    }

    #[inline(always)]
    fn print_value(&mut self, value: View) -> Outcome<()> {
        let object = value.object();
        if let Object::Int(Integer::Small(small)) = object {
            self.expect_output(MAX_NUMBER_LEN)?;
            self.state.output.push_integer(small.into());
            return Ok(());
        }
        match object.text() {
            Some(text) => self.print_text(text),
            None => self.print_other(value),
        }
    }

    fn print_other(&mut self, value: View) -> Outcome<()> {
        self.write_scratch(|writer| writer.str(value))?;
        let text = std::mem::take(&mut self.state.scratch.text);
        let printed = self.spend(text.len()).and_then(|()| self.print_checked(&text));
        self.state.scratch.text = text;
        printed
    }
}

#[inline]
pub(super) fn print_integer(runtime: &mut Runtime, value: Integer, end: Str) -> Outcome<()> {
    match (value, end) {
        (Integer::Small(small), Str::Ascii(b"\n")) => {
            runtime.expect_output(MAX_NUMBER_LEN)?;
            runtime.state.output.push_integer_line(small.into());
            return Ok(());
        }
        (Integer::Small(small), _) => {
            runtime.expect_output(MAX_NUMBER_LEN)?;
            runtime.state.output.push_integer(small.into());
        }
        (Integer::Big(big), _) => {
            runtime.meter().pay_for_digits(value, 10)?;
            runtime.print_bytes(big.to_string().as_bytes())?;
        }
    }
    runtime.print_text(end)
}

#[inline]
pub(super) fn print_text(runtime: &mut Runtime, text: Str, end: Str) -> Outcome<()> {
    runtime.print_text(text)?;
    runtime.print_text(end)
}

#[inline]
pub(super) fn print_value(runtime: &mut Runtime, value: View, end: Str) -> Outcome<()> {
    runtime.print_value(value)?;
    runtime.print_text(end)
}

/// `bytes` has a character for each.
pub(super) fn print_bytes(runtime: &mut Runtime, bytes: Str) -> Outcome<()> {
    match bytes {
        Str::Ascii(bytes) => runtime.print_bytes(bytes),
        Str::Wide(codes) => codes.iter().try_for_each(|&code| runtime.print_bytes(&[code as u8])),
    }
}

/// Prints the items of a tuple or a list.
pub(super) fn print_all(
    runtime: &mut Runtime,
    values: View,
    separator: Str,
    end: Str,
) -> Outcome<()> {
    match (values.object(), separator) {
        (Object::Array(array), Str::Ascii(&[separator]))
            if array.item_layout().id == TypeId::INT && array.has_plain_words() =>
        {
            runtime.spend(8 * array.len())?;
            for (index, run) in array.words().chunks(256).enumerate() {
                runtime.expect_output(run.len() * MAX_NUMBER_LEN)?;
                for (position, word) in run.iter().enumerate() {
                    if index + position > 0 {
                        runtime.state.output.push(&[separator]);
                    }
                    runtime.state.output.push_integer(word.get().into());
                }
            }
        }
        (Object::Tuple(tuple), _) => print_each(runtime, tuple.parts(), separator)?,
        (object, _) => {
            let Some((_, len, items)) = items_of(object) else { return Ok(()) };
            runtime.spend(8 * len)?;
            print_each(runtime, items, separator)?;
        }
    }
    runtime.print_text(end)
}

#[inline(always)]
fn print_each<'v>(
    runtime: &mut Runtime,
    values: impl Iterator<Item = View<'v>>,
    separator: Str,
) -> Outcome<()> {
    for (index, value) in values.enumerate() {
        if index > 0 {
            runtime.print_text(separator)?;
        }
        runtime.print_value(value)?;
    }
    Ok(())
}
