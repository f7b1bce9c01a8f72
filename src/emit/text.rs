//! A buffer that can be written beyond its length.

/// The most room that is cleared before it is needed.
const MAX_STEP: usize = 64 << 10;

/// Unlike a `Vec`'s spare capacity, its room is initialised, so filling it takes no `unsafe`.
#[derive(Default)]
pub(crate) struct Text {
    bytes: Vec<u8>,
    pub(super) len: usize,
}

impl Text {
    /// The system supplies zeroed pages as they are touched, so unused capacity costs nothing.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { bytes: vec![0; capacity], len: 0 }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// At least `least` bytes after the text.
    #[inline]
    pub(super) fn room(&mut self, least: usize) -> &mut [u8] {
        if self.bytes.len() < self.len + least {
            self.grow(least);
        }
        &mut self.bytes[self.len..]
    }

    #[cfg(feature = "native")]
    #[inline(always)]
    pub fn has_room(&self, least: usize) -> bool {
        self.len + least <= self.bytes.len()
    }

    /// Makes room for `least` more bytes, so that writing them cannot fail.
    #[cfg(feature = "native")]
    pub fn try_grow(&mut self, least: usize) -> Result<(), std::collections::TryReserveError> {
        self.bytes.try_reserve(least.max(MAX_STEP))?;
        self.grow(least);
        Ok(())
    }

    #[cold]
    fn grow(&mut self, least: usize) {
        self.bytes.resize(self.len + least.max(self.len.clamp(1 << 10, MAX_STEP)), 0);
    }

    pub(super) fn advance(&mut self, written: usize) {
        self.len += written;
    }
}
