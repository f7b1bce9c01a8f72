//! The bytes that one thread works on at a time.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::os::Watched;

/// Bytes that were taken from a feed: lent by its slice, or read into the block's own buffer.
#[derive(Default)]
pub(crate) struct Block<'a> {
    pub(super) lent: Option<&'a [u8]>,
    pub(super) buffer: Vec<u8>,
    pub(super) range: Range<usize>,
    /// Where the bytes are, if they are still to be read.
    pub(super) source: Option<FilePart<'a>>,
}

pub(super) struct FilePart<'a> {
    pub file: &'a Watched,
    pub name: &'a str,
    pub offset: u64,
}

impl Block<'_> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { buffer: vec![0; capacity], ..Self::default() }
    }

    /// Comes before the first look at its [`bytes`](Self::bytes).
    pub fn load(&mut self) -> Result<()> {
        let Some(FilePart { file, name, offset }) = self.source.take() else { return Ok(()) };
        self.buffer.resize(self.buffer.len().max(self.range.end), 0);
        let outcome = file.read_at(&mut self.buffer[self.range.clone()], offset);
        outcome.map_err(|cause| Error::io(format_args!("read {name}"), cause))
    }

    pub fn bytes(&self) -> &[u8] {
        debug_assert!(self.source.is_none(), "a block must be loaded");
        &self.lent.unwrap_or(&self.buffer)[self.range.clone()]
    }
}
