//! Maps or streams bytes, decodes them, and cuts them into blocks of whole cases.

mod block;
mod cutter;
mod encoding;
mod feed;
mod forecast;
mod gzip;
#[cfg(feature = "cli")]
pub(crate) mod walk;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::sync::atomic::AtomicU64;

use crate::error::{Error, Result};
use crate::os::{Mapping, Watched};
use crate::schema::Style;
pub(crate) use block::Block;
pub(crate) use cutter::Cutter;
pub(crate) use encoding::{decode, is_encoded};
pub(crate) use feed::{Feed, ReadStatus};
pub(crate) use forecast::Forecast;

/// The bytes of a test file, wherever they are.
///
/// gzip and UTF-16 are recognised by their first bytes and decoded.
pub struct Input<'a> {
    origin: InputKind<'a>,
    name: Option<String>,
    meter: Option<&'a AtomicU64>,
    /// Whether a copy costs less than a mapping.
    is_cheaper_read: bool,
}

enum InputKind<'a> {
    Slice(&'a [u8]),
    Mapped(Mapping),
    File(Watched),
    Stream(Box<dyn Read + 'a>),
}

impl<'a> Input<'a> {
    fn new(origin: InputKind<'a>) -> Self {
        Self { origin, name: None, meter: None, is_cheaper_read: false }
    }

    /// Bytes in memory, which are parsed in place.
    pub fn slice(bytes: &'a [u8]) -> Self {
        Self::new(InputKind::Slice(bytes))
    }

    /// A stream, which needs no buffering. Complete cases are answered after every read.
    ///
    /// A reader that fails with `Interrupted` or `WouldBlock` is tried again. After bad input, a
    /// read that is already under way is waited for.
    pub fn reader(reader: impl Read + 'a) -> Self {
        Self::new(InputKind::Stream(Box::new(reader)))
    }

    /// A file from its current offset on, mapped into memory, or streamed if it cannot be.
    ///
    /// # Safety
    ///
    /// Nothing may change the file until the input is dropped. If it shrinks, the process may be
    /// killed by `SIGBUS`: the library installs no signal handler.
    #[allow(unsafe_code)]
    pub unsafe fn map(file: File) -> Self {
        // SAFETY: the caller vouches that the file stays as it is.
        match unsafe { Mapping::new(Watched::new(file)) } {
            Ok(mapping) => Self::new(InputKind::Mapped(mapping)),
            Err(file) => Self::new(InputKind::File(file)),
        }
    }

    /// A file from its current offset on. Where it can, each thread reads its own parts.
    pub fn file(file: File) -> Self {
        Self::new(InputKind::File(Watched::new(file)))
    }

    pub(crate) fn cheaper_read(self, is_cheaper_read: bool) -> Self {
        Self { is_cheaper_read, ..self }
    }

    /// Gives up a costly mapping if `reading_keeps_up`.
    pub(crate) fn settle(mut self, reading_keeps_up: impl FnOnce() -> bool) -> Self {
        self.origin = match self.origin {
            InputKind::Mapped(mapping) if self.is_cheaper_read && reading_keeps_up() => {
                InputKind::File(mapping.into_file())
            }
            origin => origin,
        };
        self
    }

    /// Sets the name that messages give the input.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Has the bytes read, before any decoding, added to `meter`.
    pub(crate) fn metered(mut self, meter: &'a AtomicU64) -> Self {
        self.meter = Some(meter);
        self
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Lends `consume` the decoded text, to be taken in blocks of about `block_len` bytes.
    pub(crate) fn read_with<T>(
        self,
        style: Style,
        block_len: usize,
        consume: impl FnOnce(Feed<'_>) -> Result<T>,
    ) -> Result<T> {
        self.read_undecoded(block_len, |feed| decode(feed, style, block_len).and_then(consume))
    }

    /// The same, for a caller that may never read, and so has to [`decode`] by itself.
    pub(crate) fn read_undecoded<T>(
        mut self,
        block_len: usize,
        consume: impl FnOnce(Feed<'_>) -> Result<T>,
    ) -> Result<T> {
        let name = self.name.as_deref().unwrap_or("the input");
        let feed = match &mut self.origin {
            InputKind::Slice(bytes) => Feed::slice(bytes, None, name, self.meter),
            InputKind::Mapped(mapping) => {
                Feed::slice(mapping.bytes(), Some(mapping), name, self.meter)
            }
            InputKind::File(file) => Feed::file(file, name, self.meter, block_len),
            InputKind::Stream(reader) => Feed::stream(reader, name, self.meter, block_len),
        };
        let mut result = consume(feed);
        // The missing part of a shrunken file's last page reads as zeros, which look like bad data.
        if let InputKind::Mapped(mapping) = &self.origin
            && let Err(cause) = mapping.finish()
        {
            result = Err(Error::io(format_args!("read {name}"), cause));
        }
        result.map_err(|error| match &self.name {
            Some(name) => error.in_file(name),
            None => error,
        })
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}
