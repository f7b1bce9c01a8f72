//! A window on the input that moves forward, whether over a slice or a stream.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::block::{Block, FilePart};
use super::gzip::GzipError;
use crate::error::{Error, ErrorKind, Result};
use crate::os::{self, Mapping, Watched};

const MAX_SPARE_BUFFER: usize = 16 << 20;
/// So much of the end of a block that is left unread is searched for a line feed.
const PEEK_LEN: usize = 1 << 10;

/// What came of asking for more bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReadStatus {
    More,
    /// None for now.
    Idle,
    End,
}

pub(crate) struct Feed<'a> {
    /// What has arrived and is not yet taken.
    window: Block<'a>,
    /// `None` for a slice, and once a stream has ended.
    reader: Option<Box<dyn Read + 'a>>,
    block_len: usize,
    /// Whether the last byte taken was a CR, whose line end may go on with LF or CR LF.
    after_cr: bool,
    mapping: Option<&'a Mapping>,
    /// What the reader reads, if that is a file.
    file: Option<&'a Watched>,
    name: &'a str,
    meter: Option<&'a AtomicU64>,
}

impl<'a> Feed<'a> {
    pub(super) fn slice(
        bytes: &'a [u8],
        mapping: Option<&'a Mapping>,
        name: &'a str,
        meter: Option<&'a AtomicU64>,
    ) -> Self {
        let window = Block { lent: Some(bytes), range: 0..bytes.len(), ..Block::default() };
        Self {
            window,
            reader: None,
            block_len: 0,
            after_cr: false,
            mapping,
            file: None,
            name,
            meter,
        }
    }

    pub(super) fn stream(
        reader: impl Read + 'a,
        name: &'a str,
        meter: Option<&'a AtomicU64>,
        block_len: usize,
    ) -> Self {
        let (window, reader) = (Block::with_capacity(block_len), Some(Box::new(reader) as _));
        Self { window, reader, block_len, after_cr: false, mapping: None, file: None, name, meter }
    }

    pub(super) fn file(
        file: &'a Watched,
        name: &'a str,
        meter: Option<&'a AtomicU64>,
        block_len: usize,
    ) -> Self {
        Self { file: Some(file), ..Self::stream(file, name, meter, block_len) }
    }

    /// A feed of what `decoder` makes of this one.
    pub(super) fn through<R: Read + 'a>(
        self,
        decoder: impl FnOnce(Self) -> R,
        block_len: usize,
    ) -> Self {
        let name = self.name;
        Self::stream(decoder(self), name, None, block_len)
    }

    pub fn mapping(&self) -> Option<&'a Mapping> {
        self.mapping
    }

    /// Whether it is no pipe or terminal.
    pub fn is_regular(&self) -> bool {
        self.file.is_some() || self.window.lent.is_some()
    }

    /// All of the input, if that is in memory.
    pub fn whole(&self) -> Option<&'a [u8]> {
        self.window.lent
    }

    /// The capacity that a [`Block`] needs for this feed.
    pub fn block_capacity(&self) -> usize {
        self.block_len
    }

    /// The bytes that have arrived and are not yet taken.
    pub fn available(&self) -> &[u8] {
        if self.after_cr { &[] } else { self.window.bytes() }
    }

    /// Reads once. [`available`](Self::available) may grow whatever the result.
    pub fn read_more(&mut self) -> Result<ReadStatus> {
        let flow = match self.read_once() {
            Ok(flow) => flow,
            Err(cause) => match cause.kind() {
                io::ErrorKind::Interrupted => ReadStatus::More,
                io::ErrorKind::WouldBlock => {
                    os::pause();
                    ReadStatus::Idle
                }
                _ => return Err(self.failure(cause)),
            },
        };
        self.finish_line_end();
        Ok(flow)
    }

    /// Reads until `enough` accepts what is available, or the input ends.
    pub fn read_until(&mut self, mut enough: impl FnMut(&[u8]) -> bool) -> Result<&[u8]> {
        while !enough(self.available()) && self.read_more()? != ReadStatus::End {}
        Ok(self.available())
    }

    /// Drops the first `len` available bytes.
    pub fn skip(&mut self, len: usize) {
        self.advance_in_text(len);
        self.release_before(self.window.bytes());
    }

    /// Lets the system drop the mapped pages before `unread`.
    pub fn release_before(&self, unread: &[u8]) {
        if let Some(mapping) = self.mapping {
            mapping.pass_to(unread);
            mapping.release();
        }
    }

    /// Gives `block` up to `len` bytes of whole lines that are not read yet, so that any thread can
    /// load them. Returns how many, or `None` if they have to be read here.
    pub fn take_unread_lines(&mut self, len: usize, block: &mut Block<'a>) -> Option<usize> {
        let (file, arrived) = (self.file.filter(|_| !self.after_cr)?, self.window.range.len());
        let before_peek = len.checked_sub(PEEK_LEN).filter(|&before| before >= arrived)?;
        let offset = file.file().stream_position().ok()?.checked_sub(arrived as u64)?;
        if offset + len as u64 > file.len() {
            return None;
        }
        let mut peek = [0; PEEK_LEN];
        file.read_at(&mut peek, offset + before_peek as u64).ok()?;
        let len = before_peek + memchr::memrchr(b'\n', &peek)? + 1;
        file.file().seek(SeekFrom::Start(offset + len as u64)).ok()?;
        self.measure(len - arrived);
        (self.window.range, block.range) = (0..0, 0..len);
        block.source = Some(FilePart { file, name: self.name, offset });
        Some(len)
    }

    /// Moves the first `len` available bytes into `block`.
    pub fn take(&mut self, len: usize, block: &mut Block<'a>) {
        let start = self.window.range.start;
        (block.lent, block.range) = (self.window.lent, start..start + len);
        self.advance_in_text(len);
        if self.window.lent.is_some() {
            return;
        }
        if len < self.window.range.len() {
            // One long case must not leave every block with a long buffer.
            block.buffer.resize(len.max(self.block_len), 0);
            block.buffer.shrink_to(MAX_SPARE_BUFFER.max(2 * len));
            block.buffer[..len].copy_from_slice(&self.window.buffer[block.range.clone()]);
            block.range = 0..len;
        } else {
            // The buffers change hands, so that only the unfinished case is copied.
            std::mem::swap(&mut block.buffer, &mut self.window.buffer);
            let rest = &block.buffer[self.window.range.clone()];
            self.window.buffer.resize(self.window.buffer.len().max(rest.len()), 0);
            self.window.buffer[..rest.len()].copy_from_slice(rest);
            self.window.range = 0..rest.len();
        }
    }

    fn advance_in_text(&mut self, len: usize) {
        if len > 0 {
            self.after_cr = self.window.bytes()[len - 1] == b'\r';
            self.advance(len);
            self.finish_line_end();
        }
    }

    fn advance(&mut self, len: usize) {
        self.window.range.start += len;
        if self.window.lent.is_some() {
            self.measure(len);
        }
    }

    fn measure(&self, len: usize) {
        if let Some(meter) = self.meter {
            meter.fetch_add(len as u64, Relaxed);
        }
    }

    /// Drops the rest of a line end whose CR was taken, as soon as it is clear what that is.
    fn finish_line_end(&mut self) {
        if self.after_cr {
            match self.window.bytes() {
                [] | [b'\r'] if self.reader.is_some() => return,
                [b'\n', ..] => self.advance(1),
                [b'\r', b'\n', ..] => self.advance(2),
                _ => {}
            }
            self.after_cr = false;
        }
    }

    fn read_once(&mut self) -> io::Result<ReadStatus> {
        let Some(reader) = &mut self.reader else { return Ok(ReadStatus::End) };
        let Block { buffer, range, .. } = &mut self.window;
        if range.start > 0 {
            buffer.copy_within(range.clone(), 0);
            *range = 0..range.len();
        }
        // Only a case longer than a block makes the buffer grow.
        let end = (range.end + 1).next_multiple_of(self.block_len);
        buffer.resize(buffer.len().max(end), 0);
        let room = &mut buffer[range.end..end];
        let len = reader.read(room)?.min(room.len());
        range.end += len;
        self.measure(len);
        if len == 0 {
            self.reader = None;
        }
        Ok(if len == 0 { ReadStatus::End } else { ReadStatus::More })
    }

    fn failure(&self, cause: io::Error) -> Error {
        match cause.downcast::<GzipError>() {
            Ok(damage) => Error::new(ErrorKind::Data, damage.to_string()),
            Err(cause) => Error::io(format_args!("read {}", self.name), cause),
        }
    }
}

/// For a decoder to read from.
impl BufRead for Feed<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.window.bytes().is_empty() {
            self.read_once()?;
        }
        Ok(self.window.bytes())
    }

    fn consume(&mut self, len: usize) {
        self.advance(len);
        self.release_before(self.window.bytes());
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}
