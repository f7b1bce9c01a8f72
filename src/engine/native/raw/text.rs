//! Strings: UTF-8 that never changes, with a readable byte before and after it.
//!
//! `s += c` would copy all of `s` each time. So a joined string gets spare bytes beside it, filled
//! with a value that UTF-8 never has, and a later join that finds enough of them writes there.

use std::ops::{Deref, Range};
use std::ptr::with_exposed_provenance_mut as pointer;

use super::{Heap, Word};
use crate::engine::native::runtime::{Exception, Outcome};

/// Shorter strings are simply copied.
const WORTH_SPARE_BYTES: usize = 24;

#[derive(Clone, Copy)]
pub(in crate::engine::native) struct Str<'a> {
    bytes: &'a [u8],
    pub is_ascii: bool,
}

impl Deref for Str<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.bytes
    }
}

impl<'a> Str<'a> {
    /// # Safety
    ///
    /// The words must be those of a string that lives for `'a`.
    #[inline]
    pub(super) unsafe fn from_words<W: Word>([address, len]: [W; 2]) -> Self {
        let (address, len) = (address.address(), len.wide() as isize);
        // SAFETY: the caller vouches for the string.
        unsafe { Self::at(address, if len < 0 { !len } else { len } as usize, len >= 0) }
    }

    /// # Safety
    ///
    /// A string of `len` bytes must lie at `address` for `'a`.
    #[inline]
    unsafe fn at(address: usize, len: usize, is_ascii: bool) -> Self {
        // SAFETY: the caller vouches for the bytes.
        Self { bytes: unsafe { std::slice::from_raw_parts(pointer(address), len) }, is_ascii }
    }

    #[inline]
    pub fn words<W: Word>(self) -> [W; 2] {
        let len = self.len() as i128;
        [W::wrap(self.as_ptr().addr() as i128), W::wrap(if self.is_ascii { len } else { !len })]
    }

    /// `range` must not split a character.
    #[inline]
    pub fn part(self, range: Range<usize>) -> Self {
        let bytes = &self.bytes[range];
        Self { bytes, is_ascii: self.is_ascii || bytes.is_ascii() }
    }

    /// The text, for an operation that counts characters or knows only ASCII's letters.
    #[inline]
    pub fn ascii(self) -> Outcome<&'a [u8]> {
        if self.is_ascii { Ok(self.bytes) } else { Err(Exception::NOT_ASCII) }
    }

    pub fn as_str(self) -> &'a str {
        str::from_utf8(self.bytes).unwrap_or_default()
    }
}

impl Heap {
    /// `text` must be UTF-8.
    #[inline]
    pub fn text(&self, text: &[u8]) -> Outcome<Str<'_>> {
        self.text_between([0, 0], [text, &[]], text.is_ascii())
    }

    pub fn join<'a>(&'a self, left: Str<'a>, right: Str<'a>) -> Outcome<Str<'a>> {
        let (len, is_ascii) = (left.len() + right.len(), left.is_ascii && right.is_ascii);
        if len < WORTH_SPARE_BYTES {
            return self.text_between([0, 0], [&left, &right], is_ascii);
        }
        let appends = left.len() >= right.len();
        let (start, added) = match appends {
            true => (left.as_ptr().addr(), right),
            false => (right.as_ptr().addr().wrapping_sub(left.len()), left),
        };
        let place = if appends { start + left.len() } else { start };
        // SAFETY: the search starts beside the string and goes outward, and every string and every
        // run of spare bytes has a readable byte next to it.
        let is_spare = |offset| unsafe {
            pointer::<u8>(place.wrapping_add(offset)).read() == self.spare_byte()
        };
        let has_room = if appends {
            (0..added.len()).all(is_spare)
        } else {
            (0..added.len()).rev().all(is_spare)
        };
        if !has_room {
            return self.text_between(
                if appends { [0, len / 2] } else { [len / 2, 0] },
                [&left, &right],
                is_ascii,
            );
        }
        // SAFETY: spare bytes of this value are in this heap, and part of no string.
        unsafe {
            pointer::<u8>(place).copy_from_nonoverlapping(added.as_ptr(), added.len());
            Ok(Str::at(start, len, is_ascii))
        }
    }

    /// The top level's differ, so that no case takes them.
    fn spare_byte(&self) -> u8 {
        if self.is_frozen { 0xfe } else { 0xff }
    }

    /// Both `parts` in one string, with so many spare bytes before and after it.
    #[inline]
    fn text_between(
        &self,
        [before, after]: [usize; 2],
        [first, second]: [&[u8]; 2],
        is_ascii: bool,
    ) -> Outcome<Str<'_>> {
        let len = first.len() + second.len();
        let address = self.allocate(1 + before + len + after + 1, 1)?;
        // SAFETY: the writes fill exactly the fresh block.
        unsafe {
            let text = pointer::<u8>(address).add(1 + before);
            text.copy_from_nonoverlapping(first.as_ptr(), first.len());
            text.add(first.len()).copy_from_nonoverlapping(second.as_ptr(), second.len());
            if before + after > 0 {
                text.sub(before).write_bytes(self.spare_byte(), before);
                text.add(len).write_bytes(self.spare_byte(), after);
            }
            text.sub(before + 1).write(0);
            text.add(len + after).write(0);
            Ok(Str::at(address + 1 + before, len, is_ascii))
        }
    }
}
