//! Lists and tables as they lie in memory, and views of any value through its shape.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

use super::heap::cells;
use super::{Heap, Str};
use crate::engine::native::ir::HeaderField;
use crate::engine::native::runtime::{Exception, Outcome};
use crate::engine::native::shape::{Container, Shape, ShapeKind};
use crate::schema::Lane;

/// `i64` or `i128`.
pub(in crate::engine::native) trait Word: Lane + Default {
    #[inline]
    fn address(self) -> usize {
        self.wide() as usize
    }

    #[inline]
    fn checked(value: i128) -> Outcome<Self> {
        let word = Self::wrap(value);
        if word.wide() == value { Ok(word) } else { Err(Exception::Overflow) }
    }
}

impl Word for i64 {}
impl Word for i128 {}

/// Invariant: `data` has room for `capacity` items and `front` more before it, and the first `len`
/// are values of the shape `item`, each after its hash if this is part of a table.
#[repr(C)]
struct ArrayHeader<'a> {
    data: Cell<usize>,
    len: Cell<usize>,
    capacity: Cell<usize>,
    front: Cell<usize>,
    is_frozen: Cell<usize>,
    item: &'a Shape,
}

#[repr(C)]
pub(in crate::engine::native) struct TableHeader<'a> {
    entries: ArrayHeader<'a>,
    pub count: Cell<usize>,
    pub version: Cell<usize>,
    /// No entry before this one is live.
    pub first: Cell<usize>,
    /// For each slot, 0 or one more than an entry's position.
    pub index: Cell<&'a [Cell<u32>]>,
}

/// In bytes. Each of these fields has 64 bits.
pub(in crate::engine::native) fn field_offset(field: HeaderField) -> i32 {
    (match field {
        HeaderField::Data => offset_of!(ArrayHeader, data),
        HeaderField::Len => offset_of!(ArrayHeader, len),
        HeaderField::Capacity => offset_of!(ArrayHeader, capacity),
        HeaderField::Front => offset_of!(ArrayHeader, front),
        HeaderField::IsFrozen => offset_of!(ArrayHeader, is_frozen),
        HeaderField::Count => offset_of!(TableHeader, count),
        HeaderField::Version => offset_of!(TableHeader, version),
    }) as i32
}

impl<'a> ArrayHeader<'a> {
    #[inline(always)]
    fn empty(heap: &Heap, item: &'a Shape) -> Self {
        let (len, capacity, front) = Default::default();
        let data = Cell::new(align_of::<i128>());
        Self { data, len, capacity, front, is_frozen: Cell::new(heap.is_frozen.into()), item }
    }
}

/// A list, a tuple or a deque, or the entries of a table.
#[derive(Clone, Copy)]
pub(in crate::engine::native) struct Array<'a, W> {
    header: &'a ArrayHeader<'a>,
    /// The words of an item.
    pub stride: usize,
    _word: PhantomData<W>,
}

impl<'a, W: Word> Array<'a, W> {
    #[inline]
    pub fn new(heap: &'a Heap, item: &'a Shape) -> Outcome<Self> {
        // Most lists of lists hold short ones, which then share their header's cache line.
        Self::with_capacity(heap, item, usize::from(item.words == 1) * 2)
    }

    #[inline(always)]
    pub fn with_capacity(heap: &'a Heap, item: &'a Shape, capacity: usize) -> Outcome<Self> {
        let len = capacity.checked_mul(item.words * size_of::<W>()).ok_or(Exception::Memory)?;
        let header = heap.place(ArrayHeader::empty(heap, item))?;
        header.data.set(heap.allocate(len, align_of::<W>())?);
        header.capacity.set(capacity);
        Ok(Self::of(header, 0))
    }

    #[inline]
    fn of(header: &'a ArrayHeader<'a>, hash_words: usize) -> Self {
        Self { header, stride: hash_words + header.item.words, _word: PhantomData }
    }

    /// # Safety
    ///
    /// `word` must be the address of an array of words `W` that lives for `'a`.
    #[inline]
    pub(super) unsafe fn from_word(word: W) -> Self {
        // SAFETY: the caller vouches for the header.
        Self::of(unsafe { &*with_exposed_provenance(word.address()) }, 0)
    }

    #[inline]
    pub fn word(self) -> W {
        W::wrap(std::ptr::from_ref(self.header).expose_provenance() as i128)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.header.len.get()
    }

    #[inline]
    pub fn item_shape(self) -> &'a Shape {
        self.header.item
    }

    /// Those of all its items.
    #[inline]
    pub fn words(self) -> &'a [Cell<W>] {
        // SAFETY: the header's invariant. Growing leaves the old items where they are.
        unsafe { cells(self.header.data.get(), self.len() * self.stride) }
    }

    #[inline]
    pub fn item(self, index: usize) -> View<'a, W> {
        let (shape, end) = (self.header.item, (index + 1) * self.stride);
        View { shape, words: &self.words()[end - shape.words..end] }
    }

    pub fn items(self) -> impl ExactSizeIterator<Item = View<'a, W>> {
        (0..self.len()).map(move |index| self.item(index))
    }

    pub fn is_frozen(self) -> bool {
        self.header.is_frozen.get() != 0
    }

    pub fn freeze(self) {
        if !self.is_frozen() {
            self.header.is_frozen.set(1);
        }
    }

    /// Itself, if the code that runs on `heap` may change it. Every change starts here.
    #[inline]
    pub fn to_change(self, heap: &Heap) -> Outcome<Self> {
        if self.is_frozen() && !heap.is_frozen { Err(Exception::FROZEN) } else { Ok(self) }
    }

    /// Makes room for `extra` more items at the end.
    #[inline]
    pub fn reserve(self, heap: &Heap, extra: usize) -> Outcome<()> {
        match extra <= self.header.capacity.get() - self.len() {
            true => Ok(()),
            false => self.grow(heap, 0, extra),
        }
    }

    /// Makes room for `before` items at the start and `after` items at the end.
    fn grow(self, heap: &Heap, before: usize, after: usize) -> Outcome<()> {
        const MIN_CAPACITY: usize = 4;
        let ArrayHeader { data, capacity, front, .. } = self.header;
        let (len, item_len) = (self.len(), self.stride * size_of::<W>());
        // Items of no words take no memory, but must not be more than could.
        let fits = |items: &usize| {
            items
                .checked_mul(item_len.max(size_of::<W>()))
                .is_some_and(|bytes| bytes <= isize::MAX as usize)
        };
        let needed = len.checked_add(after).filter(fits).ok_or(Exception::Memory)?;
        if item_len == 0 && needed > heap.allowance() / size_of::<W>() {
            return Err(Exception::Memory);
        }
        let wanted = if after > 0 { needed.max(2 * len).max(MIN_CAPACITY) } else { len + len / 2 };
        let whole = front.get() + capacity.get();
        let end = data.get() + capacity.get() * item_len;
        let start = if before + wanted <= whole {
            // A queue has left this room at its other end.
            data.get() - front.get() * item_len
        } else if before == 0
            && capacity.get() > 0
            && heap.extend(end, (wanted - capacity.get()) * item_len)
        {
            capacity.set(wanted);
            return Ok(());
        } else {
            front.set(0);
            capacity.set(before + wanted);
            let allocated = heap.allocate((before + wanted) * item_len, align_of::<W>());
            allocated.inspect_err(|_| capacity.set(len))?
        };
        let moved = start + before * item_len;
        // SAFETY: the items are initialised, and the block at `start` has room for them at `moved`.
        unsafe {
            with_exposed_provenance_mut::<u8>(moved)
                .copy_from(with_exposed_provenance(data.get()), len * item_len)
        };
        capacity.set(front.get() + capacity.get() - before);
        front.set(before);
        data.set(moved);
        Ok(())
    }

    /// Appends `count` items, whose words are the `word` of each index. They must be of its shape.
    #[inline]
    pub fn extend(
        self,
        heap: &Heap,
        count: usize,
        mut word: impl FnMut(usize) -> W,
    ) -> Outcome<()> {
        self.reserve(heap, count)?;
        let end = with_exposed_provenance_mut::<W>(self.header.data.get())
            .wrapping_add(self.len() * self.stride);
        for index in 0..count * self.stride {
            // SAFETY: the room was just reserved.
            unsafe { end.add(index).write(word(index)) };
        }
        self.header.len.set(self.len() + count);
        Ok(())
    }

    /// Puts an item of its shape before the first.
    pub fn push_front(self, heap: &Heap, item: &[Cell<W>]) -> Outcome<()> {
        let ArrayHeader { data, len, capacity, front, .. } = self.header;
        if front.get() == 0 {
            self.grow(heap, self.len().max(2), 0)?;
        }
        data.set(data.get() - self.stride * size_of::<W>());
        for (index, word) in item[..self.stride].iter().enumerate() {
            // SAFETY: there was a spare item in front.
            unsafe { with_exposed_provenance_mut::<W>(data.get()).add(index).write(word.get()) };
        }
        front.set(front.get() - 1);
        len.set(len.get() + 1);
        capacity.set(capacity.get() + 1);
        Ok(())
    }

    /// Copies the items in `from`, so that the first of them is at `to`.
    pub fn copy_within(self, from: std::ops::Range<usize>, to: usize) {
        let source = &self.words()[from.start * self.stride..from.end * self.stride];
        let target = &self.words()[to * self.stride..][..source.len()];
        // SAFETY: both are cells of this array, and equally many.
        unsafe { target.as_ptr().cast_mut().copy_from(source.as_ptr(), source.len()) };
    }

    #[inline]
    pub fn truncate(self, len: usize) {
        self.header.len.set(len.min(self.len()));
    }
}

impl<'a> Array<'a, i64> {
    /// A frozen list of `numbers`, which are integers or floats as `item` says.
    #[inline(always)]
    pub fn lent(heap: &'a Heap, item: &'a Shape, numbers: &'a [i64]) -> Outcome<Self> {
        assert!(matches!(item.kind, ShapeKind::Int | ShapeKind::Float) && !heap.is_frozen);
        let header = heap.place(ArrayHeader::empty(heap, item))?;
        header.data.set(numbers.as_ptr().expose_provenance());
        header.len.set(numbers.len());
        header.capacity.set(numbers.len());
        header.is_frozen.set(1);
        Ok(Self::of(header, 0))
    }
}

/// A dict or a set. Its entries are in the order of insertion, each a hash, a key and a value.
#[derive(Clone, Copy)]
pub(in crate::engine::native) struct Table<'a, W> {
    pub header: &'a TableHeader<'a>,
    _word: PhantomData<W>,
}

impl<'a, W: Word> Table<'a, W> {
    pub fn new(heap: &'a Heap, pair: &'a Shape) -> Outcome<Self> {
        let (entries, [count, version, first]) =
            (ArrayHeader::empty(heap, pair), [0; 3].map(Cell::new));
        let header =
            heap.place(TableHeader { entries, count, version, first, index: Cell::new(&[]) })?;
        Ok(Self { header, _word: PhantomData })
    }

    /// # Safety
    ///
    /// `word` must be the address of a table of words `W` that lives for `'a`.
    #[inline]
    pub(super) unsafe fn from_word(word: W) -> Self {
        // SAFETY: the caller vouches for the header.
        Self { header: unsafe { &*with_exposed_provenance(word.address()) }, _word: PhantomData }
    }

    #[inline]
    pub fn word(self) -> W {
        W::wrap(std::ptr::from_ref(self.header).expose_provenance() as i128)
    }

    #[inline]
    pub fn entries(self) -> Array<'a, W> {
        Array::of(&self.header.entries, 1)
    }
}

/// Invariant: the words are a value of the shape, and what they point to lives for `'a`.
#[derive(Clone, Copy)]
pub(in crate::engine::native) struct View<'a, W> {
    shape: &'a Shape,
    words: &'a [Cell<W>],
}

/// What a [`View`] turns out to be.
#[derive(Clone, Copy)]
pub(in crate::engine::native) enum Object<'a, W> {
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(Str<'a>),
    Range([i128; 3]),
    /// One whose length is part of its shape.
    Tuple(View<'a, W>),
    Array(Container, Array<'a, W>),
    Table(Container, Table<'a, W>),
    Opaque,
}

impl<'a, W: Word> View<'a, W> {
    /// # Safety
    ///
    /// `words` must start with a value of `shape` that lives for `'a`.
    #[inline]
    pub(super) unsafe fn new(shape: &'a Shape, words: &'a [Cell<W>]) -> Self {
        Self { shape, words: &words[..shape.words] }
    }

    #[inline]
    pub fn shape(self) -> &'a Shape {
        self.shape
    }

    #[inline]
    pub fn words(self) -> &'a [Cell<W>] {
        self.words
    }

    /// The items, if its shape is a tuple's.
    #[inline]
    pub fn parts(self) -> impl ExactSizeIterator<Item = Self> {
        let shapes =
            if let ShapeKind::Tuple(shapes) = &self.shape.kind { &shapes[..] } else { &[] };
        let mut rest = self.words;
        shapes.iter().map(move |shape| {
            let words;
            (words, rest) = rest.split_at(shape.words);
            Self { shape, words }
        })
    }

    #[inline]
    pub fn object(mut self) -> Object<'a, W> {
        if let ShapeKind::Union(variants) = &self.shape.kind {
            let tag = self.words[0].get().wide();
            let Some((_, shape)) = variants.iter().find(|&&(known, _)| i128::from(known) == tag)
            else {
                return Object::Opaque;
            };
            self = Self { shape, words: &self.words[1..=shape.words] };
        }
        let word = |index: usize| self.words[index].get();
        // SAFETY: the view's invariant.
        unsafe {
            match self.shape.kind {
                ShapeKind::None => Object::None,
                ShapeKind::Bool => Object::Bool(word(0).wide() != 0),
                ShapeKind::Int => Object::Int(word(0).wide()),
                ShapeKind::Float => Object::Float(f64::from_bits(word(0).wide() as u64)),
                ShapeKind::Str => Object::Str(Str::from_words([word(0), word(1)])),
                ShapeKind::Range => Object::Range([0, 1, 2].map(|index| word(index).wide())),
                ShapeKind::Tuple(_) => Object::Tuple(self),
                ShapeKind::Container(kind, _) if kind.is_array() => {
                    Object::Array(kind, Array::from_word(word(0)))
                }
                ShapeKind::Container(kind, _) => Object::Table(kind, Table::from_word(word(0))),
                ShapeKind::Union(_) | ShapeKind::Opaque => Object::Opaque,
            }
        }
    }
}
