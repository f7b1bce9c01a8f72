//! An arena: objects are never freed one by one, and all go at once between two cases.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use bytemuck::Pod;

use crate::engine::native::runtime::{Exception, Outcome};

const FIRST_CHUNK_LEN: usize = 64 << 10;
const CHUNK_ALIGN: usize = 64;

struct Chunk {
    start: NonNull<u8>,
    layout: Layout,
}

impl Chunk {
    fn new(len: usize) -> Option<Self> {
        let layout = Layout::from_size_align(len.max(1), CHUNK_ALIGN).ok()?;
        // SAFETY: the size is not 0.
        NonNull::new(unsafe { alloc::alloc(layout) }).map(|start| Self { start, layout })
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

// SAFETY: a chunk owns its memory.
unsafe impl Send for Chunk {}

pub(in crate::engine::native) struct Heap {
    /// The last is in use.
    chunks: std::cell::RefCell<Vec<Chunk>>,
    /// The addresses of its free part.
    next: Cell<usize>,
    end: Cell<usize>,
    /// The bytes handed out since the last reset.
    used: Cell<usize>,
    limit: Cell<usize>,
    /// Whether it is the top level's, whose objects cases must not change.
    pub is_frozen: bool,
}

impl Heap {
    pub fn new(is_frozen: bool) -> Self {
        let (chunks, next, end, used, limit) = Default::default();
        Self { chunks, next, end, used, limit, is_frozen }
    }

    pub fn used(&self) -> usize {
        self.used.get()
    }

    /// Lets it hand out this many more bytes.
    pub fn allow(&self, bytes: usize) {
        self.limit.set(self.used().saturating_add(bytes));
    }

    /// How many of those are left.
    pub fn allowance(&self) -> usize {
        self.limit.get() - self.used()
    }

    /// Frees every object. The largest chunk is kept, so that equal cases soon allocate nothing.
    #[inline]
    pub fn reset(&mut self) {
        let chunks = self.chunks.get_mut();
        if chunks.len() > 1 {
            chunks.drain(..chunks.len() - 1);
        }
        if let Some(chunk) = chunks.last() {
            self.next.set(chunk.start.as_ptr().expose_provenance());
        }
        self.used.set(0);
    }

    /// The address of `len` bytes that are not initialised. `align` is at most 64.
    #[inline]
    pub(super) fn allocate(&self, len: usize, align: usize) -> Outcome<usize> {
        if len > self.allowance() {
            return Err(Exception::Memory);
        }
        let mut start = (self.next.get() + align - 1) & !(align - 1);
        if len >= self.end.get().saturating_sub(start) {
            start = self.add_chunk(len)?;
        }
        self.next.set(start + len);
        self.used.set(self.used() + len);
        Ok(start)
    }

    /// Lengthens the block that ends at `end`, if nothing follows it.
    #[inline]
    pub(super) fn extend(&self, end: usize, len: usize) -> bool {
        let fits = end == self.next.get() && len < self.end.get() - end && len <= self.allowance();
        if fits {
            self.next.set(end + len);
            self.used.set(self.used() + len);
        }
        fits
    }

    #[cold]
    fn add_chunk(&self, len: usize) -> Outcome<usize> {
        let mut chunks = self.chunks.borrow_mut();
        let last = chunks.last().map_or(0, |chunk| chunk.layout.size());
        let needed = len.saturating_add(1);
        let ample = needed
            .saturating_add(last)
            .saturating_mul(2)
            .min(self.limit.get())
            .max(needed)
            .max(FIRST_CHUNK_LEN);
        let chunk = Chunk::new(ample)
            .or_else(|| Chunk::new(needed.max(FIRST_CHUNK_LEN)))
            .ok_or(Exception::Memory)?;
        let start = chunk.start.as_ptr().expose_provenance();
        self.end.set(start + chunk.layout.size());
        chunks.push(chunk);
        Ok(start)
    }

    #[inline(always)]
    pub(super) fn place<T>(&self, value: T) -> Outcome<&T> {
        const { assert!(align_of::<T>() <= CHUNK_ALIGN && !std::mem::needs_drop::<T>()) };
        let address = std::ptr::with_exposed_provenance_mut::<T>(
            self.allocate(size_of::<T>(), align_of::<T>())?,
        );
        // SAFETY: the memory is fresh, of the right size and alignment, and stays until a reset,
        // which needs `&mut self`.
        unsafe {
            address.write(value);
            Ok(&*address)
        }
    }

    pub fn zeros<T: Pod>(&self, len: usize) -> Outcome<&[Cell<T>]> {
        let address = self
            .allocate(len.checked_mul(size_of::<T>()).ok_or(Exception::Memory)?, align_of::<T>())?;
        // SAFETY: as in `place`, and zeros are a valid `Pod`.
        unsafe {
            std::ptr::with_exposed_provenance_mut::<T>(address).write_bytes(0, len);
            Ok(cells(address, len))
        }
    }
}

/// # Safety
///
/// `len` initialised values of `T` must lie at `address`, and stay there for `'a`.
#[inline]
pub(super) unsafe fn cells<'a, T>(address: usize, len: usize) -> &'a [Cell<T>] {
    // SAFETY: the caller vouches for the memory.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), len) }
}
