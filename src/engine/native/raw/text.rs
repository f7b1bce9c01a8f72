//! Strings: a byte for each character if they are ASCII, and else four. They never change, so a
//! part of one can point into it.

use std::cmp::Ordering;
use std::ops::Range;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

use super::space::Content;
use super::{Exception, Heap, Outcome};

/// Set in the address of a string that has four bytes for each character.
pub(crate) const WIDE_FLAG: i64 = i64::MIN;
/// Shorter strings are simply copied when they are joined.
const MIN_GROWING_LEN: usize = 64;
/// A cell of [`Content::GrowingText`] starts with the range of its addresses that strings use.
const GROWING_HEAD: usize = size_of::<[usize; 2]>();

/// A string of one such character points in here.
pub(crate) static ASCII: [u8; 128] = {
    let (mut all, mut code) = ([0; _], 0);
    while code < all.len() {
        all[code] = code as u8;
        code += 1;
    }
    all
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Str<'a> {
    Ascii(&'a [u8]),
    /// It may have only ASCII characters, too.
    Wide(&'a [u32]),
}

impl<'a> Str<'a> {
    pub const EMPTY: Self = Self::Ascii(&[]);

    /// # Safety
    ///
    /// The words must be zeros, or those of a string that lives for `'a`.
    #[inline(always)]
    pub(super) unsafe fn from_words([address, len]: [i64; 2]) -> Self {
        let (start, len) = ((address & !WIDE_FLAG) as usize, len as usize);
        // SAFETY: the caller vouches for the characters.
        unsafe {
            match address {
                0 => Self::EMPTY,
                1.. => Self::Ascii(std::slice::from_raw_parts(with_exposed_provenance(start), len)),
                _ => Self::Wide(std::slice::from_raw_parts(with_exposed_provenance(start), len)),
            }
        }
    }

    #[inline(always)]
    pub fn words(self) -> [i64; 2] {
        let flag = if self.is_wide() { WIDE_FLAG } else { 0 };
        [self.addresses().start as i64 | flag, self.len() as i64]
    }

    #[inline(always)]
    fn addresses(self) -> Range<usize> {
        let bytes: &[u8] = match self {
            Self::Ascii(bytes) => bytes,
            Self::Wide(codes) => bytemuck::cast_slice(codes),
        };
        bytes.as_ptr().expose_provenance()..bytes.as_ptr().addr() + bytes.len()
    }

    #[inline]
    pub fn of_character(code: &'a u32) -> Self {
        match ASCII.get(*code as usize) {
            Some(byte) => Self::Ascii(std::slice::from_ref(byte)),
            None => Self::Wide(std::slice::from_ref(code)),
        }
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Wide(_))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Ascii(bytes) => bytes.len(),
            Self::Wide(codes) => codes.len(),
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn code(self, index: usize) -> u32 {
        match self {
            Self::Ascii(bytes) => bytes[index].into(),
            Self::Wide(codes) => codes[index],
        }
    }

    #[inline]
    pub fn codes(self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| self.code(index))
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Ascii(bytes) => Self::Ascii(&bytes[range]),
            Self::Wide(codes) => Self::Wide(&codes[range]),
        }
    }

    /// Whether the two have a character in common, at the same address.
    pub fn overlaps(self, other: Str) -> bool {
        let (own, others) = (self.addresses(), other.addresses());
        own.start < others.end && others.start < own.end
    }

    #[inline]
    pub fn order(self, other: Str) -> Ordering {
        match (self, other) {
            (Self::Ascii(a), Str::Ascii(b)) => a.cmp(b),
            _ => self.codes().cmp(other.codes()),
        }
    }

    #[inline]
    pub fn equals(self, other: Str) -> bool {
        match (self, other) {
            (Self::Ascii(a), Str::Ascii(b)) => a.len() == b.len() && are_equal(a, b),
            _ => self.len() == other.len() && self.codes().eq(other.codes()),
        }
    }
}

/// For two of one length. Most keys are too short to repay a call.
#[inline(always)]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        0..4 => a.iter().zip(b).all(|(a, b)| a == b),
        4..8 => (a.first_chunk::<4>() == b.first_chunk()) & (a.last_chunk::<4>() == b.last_chunk()),
        8..=16 => {
            (a.first_chunk::<8>() == b.first_chunk()) & (a.last_chunk::<8>() == b.last_chunk())
        }
        _ => a == b,
    }
}

/// The characters of a string that is being made.
pub(crate) enum TextBuffer<'b> {
    Ascii(&'b mut [u8]),
    Wide(&'b mut [u32]),
}

impl TextBuffer<'_> {
    /// Writes `text` from `start` on. It is wide only if the buffer is.
    #[inline(always)]
    pub fn write(&mut self, start: usize, text: Str) {
        match (self, text) {
            (Self::Ascii(place), Str::Ascii(&[only])) => place[start] = only,
            (Self::Ascii(place), Str::Ascii(bytes)) => {
                place[start..][..bytes.len()].copy_from_slice(bytes)
            }
            (this, _) => this.write_codes(start, text.codes()),
        }
    }

    #[inline]
    pub fn write_codes(&mut self, start: usize, codes: impl Iterator<Item = u32>) {
        match self {
            Self::Ascii(place) => {
                place[start..].iter_mut().zip(codes).for_each(|(byte, code)| *byte = code as u8)
            }
            Self::Wide(place) => {
                place[start..].iter_mut().zip(codes).for_each(|(unit, code)| *unit = code)
            }
        }
    }

    /// Fills it with copies of `text`, of which it takes a whole number.
    pub fn fill_with(&mut self, text: Str) {
        fn double<T: Copy>(place: &mut [T], mut filled: usize) {
            while filled < place.len() {
                place.copy_within(..filled.min(place.len() - filled), filled);
                filled *= 2;
            }
        }
        self.write_codes(0, text.codes());
        match self {
            Self::Ascii(place) => double(place, text.len()),
            Self::Wide(place) => double(place, text.len()),
        }
    }

    /// # Safety
    ///
    /// `len` characters must fit at `address`, which is aligned for them and which nothing else
    /// uses.
    #[inline(always)]
    unsafe fn at(address: usize, len: usize, is_wide: bool) -> Self {
        // SAFETY: the caller vouches for the memory, and all of a heap's is initialised.
        unsafe {
            match is_wide {
                true => Self::Wide(std::slice::from_raw_parts_mut(
                    with_exposed_provenance_mut(address),
                    len,
                )),
                false => Self::Ascii(std::slice::from_raw_parts_mut(
                    with_exposed_provenance_mut(address),
                    len,
                )),
            }
        }
    }
}

fn bytes_of(len: usize, is_wide: bool) -> Outcome<usize> {
    len.checked_mul(if is_wide { size_of::<u32>() } else { 1 }).ok_or(Exception::Memory)
}

impl Heap {
    /// A string of `len` characters, which `fill` writes.
    #[inline(always)]
    pub fn new_text(
        &self,
        len: usize,
        is_wide: bool,
        fill: impl FnOnce(&mut TextBuffer),
    ) -> Outcome<Str<'_>> {
        let address = self.allocate(bytes_of(len, is_wide)?, Content::Plain)?.start;
        // SAFETY: the cell is new and large enough, and stays until a collection.
        unsafe {
            fill(&mut TextBuffer::at(address, len, is_wide));
            Ok(Str::from_words([address as i64 | if is_wide { WIDE_FLAG } else { 0 }, len as i64]))
        }
    }

    #[inline]
    pub fn copy_text(&self, text: Str) -> Outcome<Str<'_>> {
        self.new_text(text.len(), text.is_wide(), |buffer| buffer.write(0, text))
    }

    /// `s += c` would copy all of `s` each time. So a long result gets spare room beside it, and a
    /// later join writes there if no other string has done so.
    #[inline]
    pub fn join<'a>(&'a self, left: Str<'a>, right: Str<'a>) -> Outcome<Str<'a>> {
        let (len, is_wide) = (left.len() + right.len(), left.is_wide() || right.is_wide());
        if len < MIN_GROWING_LEN {
            return self.new_text(len, is_wide, |buffer| {
                buffer.write(0, left);
                buffer.write(left.len(), right);
            });
        }
        let appends = left.len() >= right.len();
        let (kept, added) = if appends { (left, right) } else { (right, left) };
        if let Some(grown) =
            (kept.is_wide() == is_wide).then(|| self.grow_text(kept, added, appends)).flatten()
        {
            return Ok(grown);
        }
        let (bytes, spare) = (bytes_of(len, is_wide)?, bytes_of(len / 4, is_wide)?);
        let cell = self.allocate(GROWING_HEAD + bytes + spare, Content::GrowingText)?;
        let start = if appends { cell.start + GROWING_HEAD } else { cell.end - bytes };
        // SAFETY: the cell is new, and has room for its head and the characters.
        unsafe {
            with_exposed_provenance_mut::<[usize; 2]>(cell.start).write([start, start + bytes]);
            let mut buffer = TextBuffer::at(start, len, is_wide);
            buffer.write(0, left);
            buffer.write(left.len(), right);
            Ok(Str::from_words([start as i64 | if is_wide { WIDE_FLAG } else { 0 }, len as i64]))
        }
    }

    /// `kept`, which is not empty, with `added` after or before it, if there is room there.
    fn grow_text<'a>(&'a self, kept: Str<'a>, added: Str, appends: bool) -> Option<Str<'a>> {
        let (own, extra) = (kept.addresses(), bytes_of(added.len(), kept.is_wide()).ok()?);
        let cell = self.cell_at(own.start, Content::GrowingText)?;
        // SAFETY: such a cell starts with this head, which no string includes.
        let [start, end] = unsafe { &mut *with_exposed_provenance_mut::<[usize; 2]>(cell.start) };
        let place = match appends {
            true if own.end == *end && extra <= cell.end - *end => {
                std::mem::replace(end, own.end + extra)
            }
            false if own.start == *start && extra <= *start - cell.start - GROWING_HEAD => {
                *start -= extra;
                *start
            }
            _ => return None,
        };
        let [address, len] = kept.words();
        // SAFETY: that room is in the cell, next to `kept`, and was part of no string.
        unsafe {
            TextBuffer::at(place, added.len(), kept.is_wide()).write(0, added);
            Some(Str::from_words([
                address - if appends { 0 } else { extra as i64 },
                len + added.len() as i64,
            ]))
        }
    }
}
