//! The room that vector loads need around the text.

use crate::arch::index::{BACK_MARGIN, FRONT_MARGIN, STEP};

/// At either end of a block, where there is no margin, up to this much is parsed from a copy.
const EDGE: usize = 2048;

pub(super) struct Margins {
    copy: Box<[u8; FRONT_MARGIN + EDGE + STEP + BACK_MARGIN]>,
}

impl Margins {
    pub fn new() -> Self {
        Self { copy: Box::new([b' '; _]) }
    }

    /// The text from `offset` on between its margins, and how much of it may be used.
    #[inline]
    pub fn around<'a>(&'a mut self, block: &'a [u8], offset: usize) -> (&'a [u8], usize) {
        let rest = &block[offset..];
        // In free form the plain parser stops right after a number.
        if offset >= FRONT_MARGIN
            && rest.len() > EDGE
            && matches!(block[offset - 1], 0..=b' ' | b',' | b';')
        {
            return (&block[offset - FRONT_MARGIN..], rest.len());
        }
        let len = rest.len().min(EDGE);
        let padded = &mut self.copy[..FRONT_MARGIN + len.next_multiple_of(STEP) + BACK_MARGIN];
        // The bytes past `len` are there for a line end that the copy cuts in two.
        let copied = rest.len().min(padded.len() - FRONT_MARGIN);
        padded[FRONT_MARGIN..][..copied].copy_from_slice(&rest[..copied]);
        padded[FRONT_MARGIN + copied..].fill(0);
        (padded, len)
    }
}
