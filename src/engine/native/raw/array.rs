//! Lists, tuples and deques as they lie in memory.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

use super::space::Content;
use super::view::{mismatch, words_at};
use super::{Exception, Heap, Object, Outcome, Str, View, Word};
use crate::engine::native::ir::{Layout, ObjectKind, StructKind, Tier, Type, TypeId};

const MIN_CAPACITY: usize = 4;
/// The word of each item that an array holds as a byte.
static BYTES: [i64; 256] = {
    let (mut all, mut byte) = ([0; _], 0);
    while byte < all.len() {
        all[byte] = byte as i64;
        byte += 1;
    }
    all
};

/// Invariant: `data` has room for `capacity` items, and the first `len` are values of the array's
/// type of items. From `base` up to `data` there is room for some more. Both are null, or within
/// one cell, unless the items are lent.
#[repr(C)]
pub(crate) struct ArrayHeader {
    data: Cell<usize>,
    len: Cell<usize>,
    capacity: Cell<usize>,
    base: Cell<usize>,
}

impl ArrayHeader {
    pub const DATA: usize = std::mem::offset_of!(Self, data);
    pub const LEN: usize = std::mem::offset_of!(Self, len);
    pub const CAPACITY: usize = std::mem::offset_of!(Self, capacity);
    pub const BASE: usize = std::mem::offset_of!(Self, base);
}

/// A list, a tuple or a deque. Within this module's parent, also the entries of a table.
#[derive(Clone, Copy)]
pub(crate) struct Array<'a> {
    pub(super) heap: &'a Heap,
    layout: &'a Layout,
    header: &'a ArrayHeader,
}

/// An array that the code which is running may change. It is invariant in its lifetime, or it could
/// be given text that lives less long than the heap.
#[derive(Clone, Copy)]
pub(crate) struct ArrayMut<'a>(pub(super) Array<'a>, pub(super) PhantomData<Cell<&'a ()>>);

impl<'a> Deref for ArrayMut<'a> {
    type Target = Array<'a>;

    fn deref(&self) -> &Array<'a> {
        &self.0
    }
}

impl<'a> Array<'a> {
    /// # Safety
    ///
    /// `word` must be the address of an object of `layout` that has items, and lives for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(heap: &'a Heap, layout: &'a Layout, word: i64) -> Self {
        // SAFETY: the caller vouches for the object, which starts with this header.
        Self { heap, layout, header: unsafe { &*with_exposed_provenance(word as usize) } }
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        std::ptr::from_ref(self.header).expose_provenance()
    }

    #[inline(always)]
    pub fn layout(self) -> &'a Layout {
        self.layout
    }

    #[inline]
    pub fn kind(self) -> ObjectKind {
        if let Type::Object(object) = &self.layout.ty { object.kind } else { ObjectKind::Record }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.header.len.get()
    }

    #[inline(always)]
    pub fn item_layout(self) -> &'a Layout {
        &self.heap.types()[self.layout.storage.item]
    }

    #[inline(always)]
    fn stride(self) -> usize {
        self.layout.storage.stride
    }

    #[inline(always)]
    fn address_of(self, index: usize) -> usize {
        self.header.data.get() + index * self.stride()
    }

    /// Those of all its items, unless these are bytes.
    #[inline(always)]
    pub fn words(self) -> &'a [Word] {
        match self.len() * (self.stride() / size_of::<Word>()) {
            0 => &[],
            // SAFETY: the header's invariant. A cell stays until a collection, even if the array
            // leaves it.
            len => unsafe { words_at(self.header.data.get(), len) },
        }
    }

    #[inline(always)]
    pub fn item(self, index: usize) -> View<'a> {
        assert!(index < self.len());
        let (layout, mut address) = (self.item_layout(), self.address_of(index));
        // SAFETY: the header's invariant. Nothing writes to the word of a view.
        unsafe {
            if self.stride() == 1 {
                let byte = with_exposed_provenance::<u8>(address).read();
                address = std::ptr::from_ref(&BYTES[usize::from(byte)]).expose_provenance();
            }
            View::new(self.heap, layout, words_at(address, layout.words))
        }
    }

    /// Shows `look` its items, which have to be bytes. It may not change the array.
    pub fn look_at_bytes<T>(self, look: impl FnOnce(&[u8]) -> T) -> Outcome<T> {
        match self.len() {
            _ if self.layout.storage.item != TypeId::BYTE => mismatch(),
            0 => Ok(look(&[])),
            // SAFETY: the header's invariant.
            len => Ok(look(unsafe {
                std::slice::from_raw_parts(with_exposed_provenance(self.address_of(0)), len)
            })),
        }
    }

    /// Whether its words alone compare its items.
    pub fn has_plain_words(self) -> bool {
        let is_big = |word: &Word| self.heap.is_big(word.get());
        self.item_layout().is_plain
            && self.stride() > 1
            && (self.heap.tier() == Tier::Narrow || !self.words().iter().any(is_big))
    }

    pub fn items(self) -> impl ExactSizeIterator<Item = View<'a>> {
        (0..self.len()).map(move |index| self.item(index))
    }
}

/// # Safety
///
/// Both addresses must have `len` bytes, and nothing else may be writing to them.
#[inline(always)]
unsafe fn copy(from: usize, to: usize, len: usize) {
    let (from, to) = (with_exposed_provenance::<u8>(from), with_exposed_provenance_mut::<u8>(to));
    // SAFETY: the caller vouches for the bytes. The commonest lengths need no call.
    unsafe {
        match len {
            0 => {}
            1 => to.copy_from(from, 1),
            8 => to.copy_from(from, 8),
            16 => to.copy_from(from, 16),
            _ => to.copy_from(from, len),
        }
    }
}

impl<'a> ArrayMut<'a> {
    /// An empty array of the type `ty`, or with `lent` one of those integers or floats.
    ///
    /// # Safety
    ///
    /// `object_len` must be the size that code generation gives an object of that type. With
    /// `lent`, nothing may change the array, or use it once those numbers are gone.
    #[inline(always)]
    pub(super) unsafe fn make(
        heap: &'a Heap,
        ty: TypeId,
        object_len: usize,
        lent: Option<&[i64]>,
    ) -> Outcome<Self> {
        // SAFETY: a header of zeros is an empty array's.
        let array = unsafe {
            Array::new(heap, &heap.types()[ty], heap.allocate_object(object_len)? as i64)
        };
        if let Some(numbers) = lent {
            array.header.data.set(numbers.as_ptr().expose_provenance());
            array.header.len.set(numbers.len());
        }
        Ok(Self(array, PhantomData))
    }

    /// Makes room for `extra` more items at the end.
    #[inline(always)]
    pub fn reserve(self, extra: usize) -> Outcome<()> {
        if extra <= self.header.capacity.get() - self.len() { Ok(()) } else { self.grow(0, extra) }
    }

    /// Makes room for `before` items at the start and `after` items at the end.
    #[inline(never)]
    fn grow(self, before: usize, after: usize) -> Outcome<()> {
        let (ArrayHeader { data, capacity, base, .. }, len) = (self.header, self.len());
        let needed = len.checked_add(after).ok_or(Exception::Memory)?;
        let ample = if after > 0 { 2 * len } else { len + len / 2 };
        // Near the limit, spare room must not be what passes it.
        let spare = ample.saturating_sub(needed).min(self.heap.allowance() / 2 / self.stride());
        let wanted = needed.saturating_add(spare.max(len / 16)).max(MIN_CAPACITY);
        let (old, end) = (data.get(), self.address_of(capacity.get()));
        match before.saturating_add(wanted).checked_mul(self.stride()).ok_or(Exception::Memory)? {
            // A queue has left this room at its other end.
            bytes if bytes <= end - base.get() => self.move_to(base.get()..end, before),
            bytes if old == base.get() && before == 0 && self.heap.grow_in_place(old, bytes) => {
                capacity.set(wanted);
                return Ok(());
            }
            bytes => self.move_to(self.heap.allocate(bytes, self.content())?, before),
        }
        self.forget(old..old + len * self.stride());
        Ok(())
    }

    /// Puts the items in `cell`, which has room for them after `before` more.
    fn move_to(self, cell: Range<usize>, before: usize) {
        let (ArrayHeader { data, capacity, base, .. }, stride) = (self.header, self.stride());
        let moved = cell.start + before * stride;
        assert!(moved + self.len() * stride <= cell.end);
        // SAFETY: the header's invariant, and the room that was just checked.
        unsafe { copy(data.get(), moved, self.len() * stride) };
        data.set(moved);
        capacity.set((cell.end - moved) / stride);
        base.set(cell.start);
    }

    fn content(self) -> Content {
        self.heap.content_for(self.item_layout())
    }

    /// Clears what items have left behind at `former` addresses, since it would keep objects alive.
    fn forget(self, former: Range<usize>) {
        let (base, held) =
            (self.header.base.get(), self.address_of(0)..self.address_of(self.len()));
        let is_in_storage =
            (base..self.address_of(self.header.capacity.get())).contains(&former.start);
        // A cell that the array has left is garbage, unless it is the header's own.
        let is_kept = is_in_storage
            || former.start.wrapping_sub(self.address()) < 1024 && former.len() < 1024;
        if self.content() == Content::Scanned && is_kept {
            for part in
                [former.start..former.end.min(held.start), former.start.max(held.end)..former.end]
            {
                if !part.is_empty() {
                    let start = with_exposed_provenance_mut::<u8>(part.start);
                    // SAFETY: these bytes are the array's, and no item's any more.
                    unsafe { start.write_bytes(0, part.len()) };
                }
            }
        }
    }

    /// Appends `count` items, whose words are the `word` of each index.
    ///
    /// # Safety
    ///
    /// They must be values of its type of items.
    #[inline(always)]
    pub(super) unsafe fn extend_with(
        self,
        count: usize,
        mut word: impl FnMut(usize) -> i64,
    ) -> Outcome<()> {
        self.reserve(count)?;
        let end = self.address_of(self.len());
        // SAFETY: the room was just reserved.
        unsafe {
            if self.stride() == 1 {
                let bytes = with_exposed_provenance_mut::<u8>(end);
                (0..count).for_each(|index| bytes.add(index).write(word(index) as u8));
            } else {
                let words = with_exposed_provenance_mut::<i64>(end);
                (0..count * (self.stride() / 8))
                    .for_each(|index| words.add(index).write(word(index)));
            }
        }
        self.header.len.set(self.len() + count);
        Ok(())
    }

    /// Appends `count` integers or floats, as their words. Its items have to be just that.
    #[inline(always)]
    pub fn extend_with_numbers(self, count: usize, word: impl FnMut(usize) -> i64) -> Outcome<()> {
        match self.layout.storage.item {
            // SAFETY: any word is an integer, and a float.
            TypeId::INT | TypeId::FLOAT => unsafe { self.extend_with(count, word) },
            _ => mismatch(),
        }
    }

    /// Its items have to be bytes.
    #[inline(always)]
    pub fn extend_with_bytes(self, bytes: &[u8]) -> Outcome<()> {
        self.expect_items(TypeId::BYTE)?;
        self.reserve(bytes.len())?;
        // SAFETY: the room was just reserved, and the `bytes` are not the array's own.
        unsafe {
            copy(bytes.as_ptr().expose_provenance(), self.address_of(self.len()), bytes.len())
        };
        self.header.len.set(self.len() + bytes.len());
        Ok(())
    }

    /// Appends a number, a string or an array, whatever else the array can hold.
    #[inline]
    pub fn push_object(self, item: Object<'a>) -> Outcome<()> {
        let words = self.heap.encode(item, self.item_layout())?;
        // SAFETY: that is how `encode` gives a value of the layout.
        unsafe { self.extend_with(1, |index| words.get(index).copied().unwrap_or(0)) }
    }

    /// Appends `text`, as bytes if that is what the array holds.
    #[inline(always)]
    pub fn push_text(self, text: Str<'a>) -> Outcome<()> {
        if !matches!(self.item_layout().ty, Type::Str | Type::Struct(StructKind::Bytes, _)) {
            return self.push_object(Object::Str(text));
        }
        // SAFETY: an item of either type is the words of a string.
        unsafe { self.extend_with(1, |index| text.words()[index % 2]) }
    }

    fn expect_items(self, ty: TypeId) -> Outcome<()> {
        if ty == self.layout.storage.item { Ok(()) } else { mismatch() }
    }

    /// Puts `item` before the one at `index`.
    pub fn insert(self, index: usize, item: View) -> Outcome<()> {
        self.expect_items(item.layout().id)?;
        let (ArrayHeader { data, len, capacity, base }, count) = (self.header, self.len());
        let word = |at: usize| item.words().get(at).map_or(0, Word::get);
        if index > 0 || count == 0 {
            // SAFETY: it is of the right type.
            unsafe { self.extend_with(1, word)? };
            self.rotate_right(index.min(count), 1);
            return Ok(());
        }
        if data.get() - base.get() < self.stride() {
            self.grow(count.max(2), 0)?;
        }
        data.set(data.get() - self.stride());
        capacity.set(capacity.get() + 1);
        len.set(0);
        // SAFETY: it is of the right type. There is room, so the other items stay where they are.
        unsafe { self.extend_with(1, word)? };
        len.set(count + 1);
        Ok(())
    }

    /// Runs `rearrange` on the bytes of its items, which may only move whole items about.
    fn with_bytes(self, rearrange: impl FnOnce(&mut [u8])) {
        if self.len() > 0 {
            let data = with_exposed_provenance_mut(self.header.data.get());
            // SAFETY: the header's invariant. No view is read while `rearrange` runs.
            rearrange(unsafe { std::slice::from_raw_parts_mut(data, self.len() * self.stride()) });
        }
    }

    /// Moves the last `count` items to `start`.
    pub fn rotate_right(self, start: usize, count: usize) {
        self.with_bytes(|bytes| bytes[start * self.stride()..].rotate_right(count * self.stride()));
    }

    /// Copies the items in `from`, so that the first of them is at `to`.
    #[inline]
    pub fn copy_within(self, from: Range<usize>, to: usize) {
        let stride = self.stride();
        self.with_bytes(|bytes| {
            bytes.copy_within(from.start * stride..from.end * stride, to * stride)
        });
    }

    pub fn reverse(self) {
        self.with_bytes(|bytes| match self.stride() {
            1 => bytes.reverse(),
            stride => {
                let words: &mut [i64] = bytemuck::cast_slice_mut(bytes);
                words.reverse();
                if stride > 8 {
                    words.chunks_exact_mut(stride / 8).for_each(<[i64]>::reverse);
                }
            }
        });
    }

    /// Gives each place the item that was at its entry of `positions`. `spare` is for a copy.
    pub fn permute(self, positions: &[usize], spare: &mut Vec<u8>) -> Outcome<()> {
        let stride = self.stride();
        spare.clear();
        spare.try_reserve(self.len() * stride)?;
        self.with_bytes(|bytes| {
            spare.extend_from_slice(bytes);
            for (place, &position) in bytes.chunks_exact_mut(stride).zip(positions) {
                let item = &spare[position * stride..][..stride];
                // SAFETY: both are one item long.
                unsafe {
                    copy(
                        item.as_ptr().expose_provenance(),
                        place.as_mut_ptr().expose_provenance(),
                        stride,
                    )
                };
            }
        });
        Ok(())
    }

    /// Lets `rewrite` change the words of plain items, of which any words are a value.
    pub fn rewrite_plain(self, rewrite: impl FnOnce(&mut [i64])) {
        assert!(self.item_layout().is_plain && self.stride() > 1);
        self.with_bytes(|bytes| rewrite(bytemuck::cast_slice_mut(bytes)));
    }

    /// Appends the `count` items of `source` from `start` on, `step` apart. It may be this array.
    #[inline]
    pub fn extend_from(
        self,
        source: Array,
        start: usize,
        count: usize,
        step: isize,
    ) -> Outcome<()> {
        if count == 0 {
            return Ok(());
        }
        self.expect_items(source.layout.storage.item)?;
        self.reserve(count)?;
        source.expect_positions(start, count, step);
        let (from, to, stride) =
            (source.address_of(start), self.address_of(self.len()), self.stride());
        // SAFETY: the source has these items, they are of the right type, and there is room for
        // them.
        unsafe {
            if step == 1 {
                copy(from, to, count * stride);
            } else {
                (0..count).for_each(|index| {
                    copy(skip(from, index, step, stride), to + index * stride, stride)
                });
            }
        }
        self.header.len.set(self.len() + count);
        Ok(())
    }

    /// Overwrites the items from `start` on, `step` apart, with those of another array.
    pub fn assign(self, start: usize, step: isize, source: Array) -> Outcome<()> {
        if source.len() > 0 {
            self.expect_items(source.layout.storage.item)?;
            self.expect_positions(start, source.len(), step);
        }
        let (from, to, stride) = (source.address_of(0), self.address_of(start), self.stride());
        // SAFETY: both arrays have these items, and they are of one type.
        unsafe {
            if step == 1 {
                copy(from, to, source.len() * stride);
            } else {
                (0..source.len()).for_each(|index| {
                    copy(from + index * stride, skip(to, index, step, stride), stride)
                });
            }
        }
        Ok(())
    }

    /// Repeats its items until there are `total`.
    pub fn repeat(self, total: usize) -> Outcome<()> {
        let extra = total.saturating_sub(self.len());
        if let [only] = self.words() {
            let word = only.get();
            // SAFETY: it is an item.
            return unsafe { self.extend_with(extra, |_| word) };
        }
        self.reserve(extra)?;
        // A piece that stays in the cache is quicker to copy from.
        let most = self.len().max(1) * (4096 / self.len().max(1)).max(1);
        while (1..total).contains(&self.len()) {
            self.extend_from(self.0, 0, self.len().min(most).min(total - self.len()), 1)?;
        }
        Ok(())
    }

    /// Keeps the first `len` items, and gives up storage that is far too large for them.
    pub fn truncate(self, len: usize) {
        let (len, end) = (len.min(self.len()), self.address_of(self.len()));
        self.header.len.set(len);
        self.forget(self.address_of(len)..end);
        let (held, room) = (len * self.stride(), self.header.capacity.get() * self.stride());
        if room > 4096 + 4 * held
            && let Ok(cell) = self.heap.allocate(2 * held, self.content())
        {
            self.move_to(cell, 0);
        }
    }
}

impl Array<'_> {
    fn expect_positions(self, start: usize, count: usize, step: isize) {
        let last = (count as i128 - 1) * step as i128 + start as i128;
        assert!(start < self.len() && (0..self.len() as i128).contains(&last));
    }
}

/// The address of the item that is `turns` times `step` items on from the one at `start`.
#[inline(always)]
fn skip(start: usize, turns: usize, step: isize, stride: usize) -> usize {
    start.wrapping_add(turns.wrapping_mul(step as usize).wrapping_mul(stride))
}
