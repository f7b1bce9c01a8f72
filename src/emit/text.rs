//! A buffer that can be written beyond its length.

use super::digits::{MAX_NUMBER_LEN, write_number};

/// Unlike a `Vec`'s spare capacity, its room is initialised, so filling it takes no `unsafe`.
#[derive(Default)]
pub(crate) struct Text {
    bytes: Vec<u8>,
    len: usize,
}

impl Text {
    /// The system supplies zeroed pages as they are touched, so unused capacity costs nothing.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { bytes: vec![0; capacity], len: 0 }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        match (bytes, self.room(bytes.len())) {
            // A call to copy one separator would cost more than the rest of a print.
            (&[byte], [slot, ..]) => *slot = byte,
            (_, room) => room[..bytes.len()].copy_from_slice(bytes),
        }
        self.len += bytes.len();
    }

    #[inline(always)]
    pub fn push_integer(&mut self, value: i128) {
        let Ok(value) = i64::try_from(value) else { return self.push_wide_integer(value) };
        if let Some(room) = self.room(MAX_NUMBER_LEN).first_chunk_mut() {
            self.len += write_number(value, room);
        }
    }

    #[cold]
    fn push_wide_integer(&mut self, value: i128) {
        self.push(itoa::Buffer::new().format(value).as_bytes());
    }

    /// At least `least` bytes after the text.
    #[inline]
    pub(super) fn room(&mut self, least: usize) -> &mut [u8] {
        if self.bytes.len() < self.len + least {
            self.grow(least);
        }
        &mut self.bytes[self.len..]
    }

    #[cold]
    fn grow(&mut self, least: usize) {
        self.bytes.resize(self.len + least.max(64 << 10), 0);
    }

    pub(super) fn advance(&mut self, written: usize) {
        self.len += written;
    }
}
