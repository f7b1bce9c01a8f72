//! Dicts and sets as they lie in memory: a row of entries, and numbers that the runtime keeps for
//! them.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

use super::space::Content;
use super::view::mismatch;
use super::{Array, ArrayHeader, ArrayMut, Exception, Heap, Outcome, View, Word};
use crate::engine::native::ir::{Layout, ObjectKind, TypeId};

/// Invariant: an entry is a word, and then a key and a value of the table's types unless that word
/// is 0. `index` has `slots` numbers. Memory safety depends on no other field.
#[repr(C)]
pub(crate) struct TableHeader {
    entries: ArrayHeader,
    index: Cell<usize>,
    slots: Cell<usize>,
    /// The number of keys.
    pub count: Cell<usize>,
    /// Where the search for a key to pop starts.
    pub finger: Cell<usize>,
    /// How many entries have been used up since they were last rearranged, and how many may be.
    pub filled: Cell<usize>,
    pub usable: Cell<usize>,
}

impl TableHeader {
    pub const COUNT: usize = std::mem::offset_of!(Self, count);
    pub const INDEX: usize = std::mem::offset_of!(Self, index);
    pub const SLOTS: usize = std::mem::offset_of!(Self, slots);
    /// A slot is 0, or one more than the position of an entry. This marks one whose number is the
    /// first word of that entry's key, so that finding a small integer need not wait for the entry.
    pub const DIRECT: u32 = 1 << 31;
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    entries: Array<'a>,
    pub header: &'a TableHeader,
}

/// One that the code which is running may change.
#[derive(Clone, Copy)]
pub(crate) struct TableMut<'a>(pub(super) Table<'a>);

impl<'a> Deref for TableMut<'a> {
    type Target = Table<'a>;

    fn deref(&self) -> &Table<'a> {
        &self.0
    }
}

impl<'a> Table<'a> {
    /// # Safety
    ///
    /// `word` must be the address of a table of `layout` that lives for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(heap: &'a Heap, layout: &'a Layout, word: i64) -> Self {
        // SAFETY: the caller vouches for the header, which starts with an array's.
        unsafe {
            Self {
                entries: Array::new(heap, layout, word),
                header: &*with_exposed_provenance(word as usize),
            }
        }
    }

    pub fn address(self) -> usize {
        self.entries.address()
    }

    #[inline(always)]
    pub fn kind(self) -> ObjectKind {
        self.entries.kind()
    }

    #[inline(always)]
    pub fn key_type(self) -> TypeId {
        self.entries.layout().storage.key
    }

    /// The number of keys.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.header.count.get()
    }

    /// With the empty ones.
    #[inline(always)]
    pub fn entry_count(self) -> usize {
        self.entries.len()
    }

    /// The words of the entry at `position`.
    #[inline(always)]
    pub fn entry(self, position: usize) -> &'a [Word] {
        let words = self.entries.layout().storage.stride / size_of::<Word>();
        &self.entries.words()[position * words..][..words]
    }

    /// The word that the entry was stored with, or 0 if it is empty.
    #[inline(always)]
    pub fn stamp(self, position: usize) -> u64 {
        self.entry(position)[0].get() as u64
    }

    /// The key and the value at `position`, unless it is empty.
    #[inline(always)]
    pub fn pair(self, position: usize) -> Option<View<'a>> {
        let [stamp, pair @ ..] = self.entry(position) else { return None };
        // SAFETY: the header's invariant.
        (stamp.get() != 0)
            .then(|| unsafe { View::new(self.entries.heap, self.entries.item_layout(), pair) })
    }

    pub fn pairs(self) -> impl Iterator<Item = View<'a>> {
        (0..self.entry_count()).filter_map(move |position| self.pair(position))
    }

    #[inline(always)]
    pub fn index(self) -> &'a [Cell<u32>] {
        match self.header.slots.get() {
            0 => &[],
            // SAFETY: the header's invariant.
            slots => unsafe {
                std::slice::from_raw_parts(with_exposed_provenance(self.header.index.get()), slots)
            },
        }
    }
}

impl<'a> TableMut<'a> {
    #[inline(always)]
    fn entries(self) -> ArrayMut<'a> {
        ArrayMut(self.entries, std::marker::PhantomData)
    }

    #[inline(always)]
    fn expect_pair(self, pair: View) -> Outcome<()> {
        if pair.layout().id == self.entries.layout().storage.item { Ok(()) } else { mismatch() }
    }

    /// Gives it an index of so many zeros.
    pub fn renew_index(self, slots: usize) -> Outcome<()> {
        let len = slots.checked_mul(size_of::<u32>()).ok_or(Exception::Memory)?;
        if slots != self.header.slots.get() {
            let cell =
                if slots > 0 { self.entries.heap.allocate(len, Content::Plain)?.start } else { 0 };
            self.header.index.set(cell);
            self.header.slots.set(slots);
        }
        if slots > 0 {
            // SAFETY: the index has that many bytes.
            unsafe {
                with_exposed_provenance_mut::<u8>(self.header.index.get()).write_bytes(0, len)
            };
        }
        Ok(())
    }

    /// Appends an entry.
    #[inline(always)]
    pub fn push(self, stamp: u64, pair: View) -> Outcome<()> {
        self.expect_pair(pair)?;
        let word = |at: usize| at.checked_sub(1).map_or(stamp as i64, |at| pair.words()[at].get());
        // SAFETY: the pair is of the right type.
        unsafe { self.entries().extend_with(1, word) }
    }

    #[inline(always)]
    pub fn write(self, position: usize, stamp: u64, pair: View) -> Outcome<()> {
        self.expect_pair(pair)?;
        let entry = self.entry(position);
        entry[0].0.set(stamp as i64);
        entry[1..].iter().zip(pair.words()).for_each(|(old, new)| old.0.set(new.get()));
        Ok(())
    }

    /// Gives the entry at `position` the value of `pair`. Its key stays, be it `1` and the other
    /// `True`.
    #[inline(always)]
    pub fn replace_value(self, position: usize, pair: View) -> Outcome<()> {
        self.expect_pair(pair)?;
        let words = self.entry(position)[1..].iter().zip(pair.words());
        let key_words = self.entries.heap.types()[self.key_type()].words;
        words.skip(key_words).for_each(|(old, new)| old.0.set(new.get()));
        Ok(())
    }

    #[inline]
    pub fn erase(self, position: usize) {
        self.entry(position).iter().for_each(|word| word.0.set(0));
    }

    #[inline]
    pub fn copy_entry(self, from: usize, to: usize) {
        self.entry(to).iter().zip(self.entry(from)).for_each(|(old, new)| old.0.set(new.get()));
    }

    pub fn truncate(self, entries: usize) {
        self.entries().truncate(entries);
    }

    /// Gives it so many empty entries in place of its own, and then shows `keep` each that it had.
    pub fn renew_entries(
        self,
        count: usize,
        mut keep: impl FnMut(u64, View<'a>) -> Outcome<()>,
    ) -> Outcome<()> {
        let (heap, layout) = (self.entries.heap, self.entries.layout());
        // SAFETY: zeros are an empty table, and empty entries. Nothing else sees this one, so it
        // needs no fields.
        let other = unsafe {
            let other = Self(Table::new(
                heap,
                layout,
                heap.allocate_object(size_of::<TableHeader>())? as i64,
            ));
            other.entries().extend_with(count, |_| 0).map(|()| other)?
        };
        self.swap_words(other, size_of::<ArrayHeader>());
        (0..other.entry_count())
            .try_for_each(|at| other.pair(at).map_or(Ok(()), |pair| keep(other.stamp(at), pair)))
    }

    /// Exchanges all but its fields with a table of its type.
    pub fn swap(self, other: Self) -> Outcome<()> {
        if !std::ptr::eq(self.entries.layout(), other.entries.layout()) {
            return mismatch();
        }
        self.swap_words(other, size_of::<TableHeader>());
        Ok(())
    }

    fn swap_words(self, other: Self, len: usize) {
        // SAFETY: both headers are that long, and are made of cells.
        let [own, others] = [self, other]
            .map(|it| unsafe { super::view::words_at(it.address(), len / size_of::<Word>()) });
        own.iter().zip(others).for_each(|(a, b)| a.0.swap(&b.0));
    }
}
