//! Values as `str` and `repr` write them.

use std::io::Write;

use smallvec::SmallVec;

use super::letters::is_printable;
use super::text::{encode, take_text, utf8};
use super::value::{items_of, key_of, type_name, value_of};
use super::{MAX_DEPTH, Meter, Runtime, digits, unsupported};
use crate::engine::native::ir::{ObjectKind, StructKind};
use crate::engine::native::raw::{Array, Exception, Integer, Object, Outcome, Str, Table, View};
use crate::wording::excerpt;

const SHOWN_CHARS: usize = 60;
/// The library lets no program show a message that may have been cut off at this length.
const MAX_MESSAGE_LEN: usize = 4096;

/// Appends values to UTF-8 text, which may not grow beyond `max_len`.
pub(super) struct ReprWriter<'w> {
    text: &'w mut Vec<u8>,
    max_len: usize,
    /// It pays for big integers. Without one the text is for a message, which may show what a
    /// program may not print.
    meter: Option<Meter<'w>>,
    /// The addresses of the containers that are being written.
    open: SmallVec<[usize; 8]>,
}

impl ReprWriter<'_> {
    #[inline]
    pub fn str(&mut self, value: View) -> Outcome<()> {
        match value.object().text() {
            Some(text) => self.put_text(text),
            None => self.repr(value),
        }
    }

    #[inline]
    fn put(&mut self, bytes: impl AsRef<[u8]>) -> Outcome<()> {
        self.put_text(Str::Ascii(bytes.as_ref()))
    }

    #[inline]
    fn put_text(&mut self, text: Str) -> Outcome<()> {
        let fitting =
            text.slice(0..text.len().min((self.max_len + 1).saturating_sub(self.text.len())));
        self.text.try_reserve(fitting.len() * if text.is_wide() { 4 } else { 1 })?;
        encode(fitting, self.text);
        if self.text.len() > self.max_len { Err(Exception::Memory) } else { Ok(()) }
    }

    #[inline]
    fn integer(&mut self, value: Integer) -> Outcome<()> {
        match (value, self.meter) {
            (Integer::Small(small), _) => self.put(itoa::Buffer::new().format(small)),
            (_, None) if value.limbs() > 1000 => {
                self.put(format!("an integer of over {} bits", 64 * (value.limbs() - 1)))
            }
            (Integer::Big(big), meter) => {
                if let Some(meter) = meter {
                    meter.pay_for_digits(value, 10)?;
                }
                self.put(big.to_string())
            }
        }
    }

    fn repr(&mut self, value: View) -> Outcome<()> {
        match value.object() {
            Object::None => self.put("None"),
            Object::Bool(truth) => self.put(if truth { "True" } else { "False" }),
            Object::Int(value) => self.integer(value),
            Object::Float(value) => {
                self.text.try_reserve(32)?;
                digits::write_repr(self.text, value);
                self.put("")
            }
            Object::Char(code) => self.quoted(Str::of_character(&code), is_printable),
            Object::Str(text) => self.quoted(text, is_printable),
            Object::Bytes(text) => {
                self.put("b").and_then(|()| self.quoted(text, |code| (0x20..0x7f).contains(&code)))
            }
            Object::Instance(_) | Object::Opaque if self.meter.is_none() => self.put("<object>"),
            Object::Range(parts) => {
                let shown = &parts[..if parts[2] == Integer::Small(1) { 2 } else { 3 }];
                self.list(["range(", ")"], shown.iter().copied(), Self::integer)
            }
            container => self.container(container),
        }
    }

    fn container(&mut self, container: Object) -> Outcome<()> {
        let (address, placeholder) = match container {
            Object::Array(array) if array.kind() == ObjectKind::Tuple => (array.address(), "(...)"),
            Object::Array(array) => (array.address(), "[...]"),
            Object::Table(table) => (table.address(), "{...}"),
            _ => (0, ""),
        };
        if address != 0 && self.open.contains(&address) {
            return self.put(placeholder);
        } else if self.open.len() > MAX_DEPTH {
            return unsupported("this value is nested too deeply to print");
        }
        self.open.push(address);
        let written = match (container, items_of(container)) {
            (_, Some((ObjectKind::List, _, items))) => self.list(["[", "]"], items, Self::repr),
            (_, Some((ObjectKind::Deque, _, items))) => {
                self.list(["deque([", "])"], items, Self::repr)
            }
            (_, Some((_, len, items))) => {
                self.list(["(", if len == 1 { ",)" } else { ")" }], items, Self::repr)
            }
            (Object::Table(table), _) => self.table(table),
            (Object::TableView(kind, table), _) => {
                let pick: fn(View) -> View = match kind {
                    StructKind::Keys => key_of,
                    StructKind::Values => value_of,
                    _ => |pair| pair,
                };
                self.put(type_name(container))
                    .and_then(|()| self.list(["([", "])"], table.pairs().map(pick), Self::repr))
            }
            _ => unsupported("printing a function or a generator is not supported"),
        };
        self.open.pop();
        written
    }

    fn table(&mut self, table: Table) -> Outcome<()> {
        match table.kind() {
            kind if kind.is_set() && table.len() == 0 => self.put("set()"),
            kind if kind.is_set() => self.list(["{", "}"], table.pairs().map(key_of), Self::repr),
            kind if kind == ObjectKind::Dict || self.meter.is_none() => {
                self.list(["{", "}"], table.pairs(), |this, pair| {
                    this.repr(key_of(pair))?;
                    this.put(": ")?;
                    this.repr(value_of(pair))
                })
            }
            kind => unsupported(format!(
                "printing a {} is not supported; convert it to a dict",
                kind.name()
            )),
        }
    }

    fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Outcome<()>,
    ) -> Outcome<()> {
        self.put(open)?;
        for (index, item) in items.enumerate() {
            self.put(if index > 0 { ", " } else { "" })?;
            write(self, item)?;
        }
        self.put(close)
    }

    fn quoted(&mut self, text: Str, is_shown: fn(u32) -> bool) -> Outcome<()> {
        let has = |byte: u8| text.codes().any(|code| code == u32::from(byte));
        let quote = if has(b'\'') && !has(b'"') { b'"' } else { b'\'' };
        self.put([quote])?;
        for code in text.codes() {
            match u8::try_from(code) {
                Ok(byte @ (b'\t' | b'\n' | b'\r' | b'\\')) => {
                    _ = write!(self.text, "{}", byte.escape_ascii())
                }
                Ok(byte) if byte == quote => self.put([b'\\', quote])?,
                _ if is_shown(code) => self.put_text(Str::of_character(&code))?,
                Ok(byte) => self.put(format!("\\x{byte:02x}"))?,
                _ if code > 0xffff => self.put(format!("\\U{code:08x}"))?,
                _ => self.put(format!("\\u{code:04x}"))?,
            }
        }
        self.put([quote])
    }
}

/// What `write` makes for the message of an exception, which a program may show.
fn for_message(write: impl FnOnce(&mut ReprWriter) -> Outcome<()>) -> String {
    let mut text = Vec::new();
    _ = write(&mut ReprWriter {
        text: &mut text,
        max_len: MAX_MESSAGE_LEN,
        meter: None,
        open: SmallVec::new(),
    });
    String::from_utf8_lossy(&text).into_owned()
}

pub(super) fn in_full(value: View) -> String {
    for_message(|writer| writer.repr(value))
}

pub(crate) fn shown(value: View) -> String {
    excerpt(in_full(value).as_bytes(), SHOWN_CHARS)
}

pub(super) fn quoted(text: Str) -> String {
    for_message(|writer| writer.quoted(text, is_printable))
}

impl Runtime<'_> {
    /// Has `write` fill the scratch text anew.
    #[inline]
    pub(super) fn write_scratch(
        &mut self,
        write: impl FnOnce(&mut ReprWriter) -> Outcome<()>,
    ) -> Outcome<()> {
        let (max_len, meter) = (self.heap.allowance(), Some(self.meter()));
        let text = &mut self.state.scratch.text;
        text.clear();
        write(&mut ReprWriter { text, max_len, meter, open: SmallVec::new() })
    }
}

pub(super) fn to_str<'a>(runtime: &mut Runtime<'a>, value: View) -> Outcome<Str<'a>> {
    if let Object::Int(Integer::Small(small)) = value.object() {
        return runtime.heap.copy_text(Str::Ascii(itoa::Buffer::new().format(small).as_bytes()));
    }
    runtime.write_scratch(|writer| writer.str(value))?;
    take_text(runtime)
}

pub(super) fn to_repr<'a>(runtime: &mut Runtime<'a>, value: View) -> Outcome<Str<'a>> {
    runtime.write_scratch(|writer| writer.repr(value))?;
    take_text(runtime)
}

/// The `str` of each item of a tuple, in one string.
pub(super) fn concatenate<'a>(runtime: &mut Runtime<'a>, pieces: View) -> Outcome<Str<'a>> {
    runtime.write_scratch(|writer| pieces.parts().try_for_each(|piece| writer.str(piece)))?;
    take_text(runtime)
}

/// `separator.join(map(str, items))`.
pub(super) fn join_shown<'a>(
    runtime: &mut Runtime<'a>,
    separator: Str,
    items: Array,
) -> Outcome<Str<'a>> {
    let separator = utf8(separator);
    runtime.write_scratch(|writer| {
        for (index, item) in items.items().enumerate() {
            writer.text.extend_from_slice(if index > 0 { &separator } else { &[] });
            writer.str(item)?;
        }
        Ok(())
    })?;
    take_text(runtime)
}
