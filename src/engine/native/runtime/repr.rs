//! Values as `str` and `repr` write them.

use std::io::Write;

use super::table::{key_of, live_pairs, value_of};
use super::value::{items_of, type_name};
use super::{Exception, MAX_DEPTH, Outcome, Runtime, float, raise};
use crate::engine::native::raw::{Object, Str, View, Word};
use crate::engine::native::shape::Container;
use crate::wording::excerpt;

const SHOWN_CHARS: usize = 60;

/// Appends values to a text, which may not grow beyond `max_len`.
pub(super) struct ReprWriter<'a> {
    pub text: &'a mut Vec<u8>,
    pub max_len: usize,
    /// Whether it is for a message, which may show what a program may not print.
    pub is_lenient: bool,
}

impl ReprWriter<'_> {
    pub fn str<W: Word>(&mut self, value: View<W>) -> Outcome<()> {
        match value.object() {
            Object::Str(text) => self.put(&text),
            _ => self.repr(value, 0),
        }
    }

    fn put(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.text.extend_from_slice(
            &bytes[..bytes.len().min((self.max_len + 1).saturating_sub(self.text.len()))],
        );
        if self.text.len() > self.max_len { Err(Exception::Memory) } else { Ok(()) }
    }

    fn repr<W: Word>(&mut self, value: View<W>, depth: usize) -> Outcome<()> {
        let object = value.object();
        let item = |this: &mut Self, item| this.repr(item, depth + 1);
        match (object, items_of(object)) {
            _ if depth > MAX_DEPTH => raise("this value is nested too deeply to print"),
            (Object::None, _) => self.put(b"None"),
            (Object::Bool(truth), _) => self.put(if truth { b"True" } else { b"False" }),
            (Object::Int(value), _) => self.put(itoa::Buffer::new().format(value).as_bytes()),
            (Object::Float(value), _) => {
                float::write_repr(self.text, value);
                self.put(b"")
            }
            (Object::Str(text), _) => self.quoted(text),
            (Object::Range([start, stop, 1]), _) => {
                self.put(format!("range({start}, {stop})").as_bytes())
            }
            (Object::Range([start, stop, step]), _) => {
                self.put(format!("range({start}, {stop}, {step})").as_bytes())
            }
            (_, Some((Container::List, _, items))) => self.list(["[", "]"], items, item),
            (_, Some((Container::Deque, _, items))) => self.list(["deque([", "])"], items, item),
            (_, Some((_, len, items))) => {
                self.list(["(", if len == 1 { ",)" } else { ")" }], items, item)
            }
            (Object::Table(Container::Set, table), _) if self.is_lenient => {
                self.list(["{", "}"], live_pairs(table).map(key_of), item)
            }
            (Object::Table(kind, table), _) if kind == Container::Dict || self.is_lenient => self
                .list(["{", "}"], live_pairs(table), |this, pair| {
                    item(this, key_of(pair))?;
                    this.put(b": ")?;
                    item(this, value_of(pair))
                }),
            _ => raise(format!(
                "printing a {} is not supported; convert it to a list or a dict",
                type_name(object)
            )),
        }
    }

    fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Outcome<()>,
    ) -> Outcome<()> {
        self.put(open.as_bytes())?;
        for (index, item) in items.enumerate() {
            self.put(if index > 0 { b", " } else { b"" })?;
            write(self, item)?;
        }
        self.put(close.as_bytes())
    }

    fn quoted(&mut self, text: Str) -> Outcome<()> {
        let text = if self.is_lenient { &text } else { text.ascii()? };
        let quote = if text.contains(&b'\'') && !text.contains(&b'"') { b'"' } else { b'\'' };
        self.put(&[quote])?;
        for &byte in text {
            match byte {
                b'\t' | b'\n' | b'\r' | b'\\' => _ = write!(self.text, "{}", byte.escape_ascii()),
                ..0x20 | 0x7f => _ = write!(self.text, "\\x{byte:02x}"),
                _ if byte == quote => self.put(&[b'\\', quote])?,
                _ => self.put(&[byte])?,
            }
        }
        self.put(&[quote])
    }
}

/// A value for a message, cut short.
pub(in crate::engine::native) fn shown<W: Word>(value: View<W>) -> String {
    let mut text = Vec::new();
    _ = ReprWriter { text: &mut text, max_len: 4 * SHOWN_CHARS, is_lenient: true }.repr(value, 0);
    excerpt(&text, SHOWN_CHARS)
}

impl<'a> Runtime<'a> {
    /// The string that `write` makes.
    pub(super) fn written(
        &mut self,
        write: impl FnOnce(&mut ReprWriter) -> Outcome<()>,
    ) -> Outcome<Str<'a>> {
        self.scratch.text.clear();
        write(&mut ReprWriter {
            text: &mut self.scratch.text,
            max_len: self.heap.allowance(),
            is_lenient: false,
        })?;
        super::text::finish_text(self)
    }
}

pub(super) fn to_str<'a, W: Word>(runtime: &mut Runtime<'a>, value: View<W>) -> Outcome<Str<'a>> {
    runtime.written(|writer| writer.str(value))
}

pub(super) fn to_repr<'a, W: Word>(runtime: &mut Runtime<'a>, value: View<W>) -> Outcome<Str<'a>> {
    runtime.written(|writer| writer.repr(value, 0))
}
