//! Memory in cells that never move, and their marks.
//!
//! A *chunk* is mapped at once and divided into *spans*, each with cells of one size and kind of
//! content. A cell of over a mebibyte is a mapping of its own.

use std::ops::Range;
use std::ptr::with_exposed_provenance_mut;

use memmap2::MmapMut;

const BLOCK_LEN: usize = 32 << 10;
const BLOCKS: usize = u128::BITS as usize;
const CHUNK_LEN: usize = BLOCKS * BLOCK_LEN;
const GRAIN: usize = 16;
const MAX_CLASS_LEN: usize = 1 << 20;
/// The sizes up to 128 bytes are a grain apart, and then there are four to each doubling.
const SIZES: usize = 60;
/// Free cells are handed out so many bytes at a time, so that a size which is hardly used costs
/// little.
const MAX_RUN_LEN: usize = 4 << 10;
/// A large cell gets addresses for so many times its length, so that a list can grow where it is.
const GROWTH_ROOM: usize = 16;
const POISON: u8 = 0xa5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// No word of it leads anywhere.
    Plain,
    /// Any word may be an address or stand for a big integer. It starts as zeros.
    Scanned,
    /// A string that can grow in place.
    GrowingText,
}

/// A size of cells, together with a kind of content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SizeClass(usize);

impl SizeClass {
    pub(super) const COUNT: usize = 3 * SIZES;

    /// The least that holds `len` bytes, unless that takes a mapping of its own.
    #[inline]
    pub fn of(len: usize, content: Content) -> Option<Self> {
        let last = len.saturating_sub(1);
        let size = match last {
            ..128 => last / GRAIN,
            128..MAX_CLASS_LEN => 4 * (last.ilog2() as usize - 6) + (last >> (last.ilog2() - 2)),
            _ => return None,
        };
        Some(Self(content as usize * SIZES + size))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0
    }

    #[inline]
    pub fn cell_len(self) -> usize {
        match self.0 % SIZES {
            size @ ..8 => (size + 1) * GRAIN,
            size => (5 + size % 4) << (size / 4 + 3),
        }
    }

    fn content(self) -> Content {
        [Content::Plain, Content::Scanned, Content::GrowingText][self.0 / SIZES]
    }

    fn blocks_in_span(self) -> usize {
        let cells = (8 * BLOCK_LEN / self.cell_len()).clamp(1, 8);
        (cells * self.cell_len()).div_ceil(BLOCK_LEN)
    }
}

/// A bit for each cell of a span.
type Bitmap = [u64; BLOCK_LEN / GRAIN / 64];

fn has_bit(bitmap: &Bitmap, index: usize) -> bool {
    bitmap[index / 64] >> (index % 64) & 1 != 0
}

struct CellSpan {
    start: usize,
    class: SizeClass,
    cell_len: u32,
    cells: u32,
    taken: Bitmap,
    marked: Bitmap,
    /// Whether its free cells may hold anything but zeros.
    is_dirty: bool,
}

impl CellSpan {
    fn cell(&self, index: usize) -> Range<usize> {
        let start = self.start + index * self.cell_len as usize;
        start..start + self.cell_len as usize
    }

    /// Takes up to `most_len` bytes of free cells that lie together, but at least one cell.
    fn take_run(&mut self, most_len: usize) -> Option<Range<usize>> {
        let word = self.taken.iter().position(|&bits| bits != u64::MAX)?;
        let first = 64 * word + self.taken[word].trailing_ones() as usize;
        let limit = (first + (most_len / self.cell_len as usize).max(1)).min(self.cells as usize);
        let mut end = first;
        while end < limit && !has_bit(&self.taken, end) {
            let free = (self.taken[end / 64] >> (end % 64)).trailing_zeros() as usize;
            let count = free.min(64 - end % 64).min(limit - end);
            self.taken[end / 64] |= (u64::MAX >> (64 - count)) << (end % 64);
            end += count;
        }
        (first < end).then(|| self.cell(first).start..self.cell(end).start)
    }
}

struct Chunk {
    memory: MmapMut,
    start: usize,
    /// A bit for each block that is in no span, and for each that has been in one.
    free: u128,
    dirty: u128,
    spans: Vec<CellSpan>,
    /// The index of each block's span.
    owners: [u8; BLOCKS],
}

impl Chunk {
    fn add_span(&mut self, class: SizeClass) -> Option<usize> {
        let blocks = class.blocks_in_span();
        let starts = (0..blocks).fold(u128::MAX, |starts, block| starts & self.free >> block);
        let first = (starts != 0).then(|| starts.trailing_zeros() as usize)?;
        let (start, cell_len) = (self.start + first * BLOCK_LEN, class.cell_len() as u32);
        self.spans.push(CellSpan {
            start,
            class,
            cell_len,
            cells: (blocks * BLOCK_LEN) as u32 / cell_len,
            taken: Bitmap::default(),
            marked: Bitmap::default(),
            is_dirty: self.dirty >> first << (BLOCKS - blocks) != 0,
        });
        self.claim_blocks(self.spans.len() - 1);
        Some(start)
    }

    fn claim_blocks(&mut self, index: usize) {
        let span = &self.spans[index];
        let (first, blocks) = ((span.start - self.start) / BLOCK_LEN, span.class.blocks_in_span());
        let bits = u128::MAX >> (BLOCKS - blocks) << first;
        (self.free, self.dirty) = (self.free & !bits, self.dirty | bits);
        self.owners[first..first + blocks].fill(index as u8);
    }
}

struct LargeCell {
    memory: MmapMut,
    start: usize,
    /// How much of the memory is the cell's, and so may have been touched. It can grow into the
    /// rest.
    len: usize,
    content: Content,
    is_marked: bool,
}

pub(super) struct Space {
    /// These two are in the order of their addresses.
    chunks: Vec<Chunk>,
    large: Vec<LargeCell>,
    /// Large cells that are free, the oldest first. The system would have to clear new ones.
    spare: Vec<LargeCell>,
    /// The bytes that are mapped, and the most that were needed at once.
    mapped: usize,
    peak: usize,
    /// For each class, the starts of the spans that may have free cells.
    open: Vec<Vec<usize>>,
    /// The chunk that last had room for a span, and the one that an address was last found in.
    roomy: usize,
    recent: usize,
}

/// # Safety
///
/// `range` must be memory of a [`Space`] that nothing uses.
unsafe fn fill(range: Range<usize>, byte: u8) {
    // SAFETY: the caller vouches for the memory.
    unsafe { with_exposed_provenance_mut::<u8>(range.start).write_bytes(byte, range.len()) };
}

impl Space {
    pub fn new() -> Self {
        let open = vec![Vec::new(); SizeClass::COUNT];
        Self {
            chunks: Default::default(),
            large: Default::default(),
            spare: Default::default(),
            mapped: Default::default(),
            peak: Default::default(),
            open,
            roomy: Default::default(),
            recent: Default::default(),
        }
    }

    /// Gets ready to use `len` more bytes. What is free is kept for as long as that does not raise
    /// the peak.
    fn account_for(&mut self, len: usize) {
        while self.mapped + len > self.peak {
            self.mapped -= match self.chunks.iter().rposition(|chunk| chunk.spans.is_empty()) {
                _ if !self.spare.is_empty() => self.spare.remove(0).len,
                Some(empty) => self.chunks.remove(empty).memory.len(),
                None => break,
            };
        }
        self.mapped += len;
        self.peak = self.peak.max(self.mapped);
    }

    /// Some cells that lie together, or with `is_single` one. `None` if the system has no memory.
    pub fn take_run(&mut self, class: SizeClass, is_single: bool) -> Option<Range<usize>> {
        loop {
            let start = match self.open[class.0].last() {
                Some(&start) => start,
                None => self.add_span(class)?,
            };
            let span = self.span_at(start)?;
            let Some(run) = span.take_run(if is_single { 0 } else { MAX_RUN_LEN }) else {
                self.open[class.0].pop();
                continue;
            };
            if span.is_dirty && class.content() == Content::Scanned {
                // SAFETY: these cells were free.
                unsafe { fill(run.clone(), 0) };
            }
            return Some(run);
        }
    }

    fn add_span(&mut self, class: SizeClass) -> Option<usize> {
        let count = self.chunks.len();
        let mut indices = (0..count).map(|turn| (self.roomy + turn) % count);
        let found = indices.find_map(|index| Some((index, self.chunks[index].add_span(class)?)));
        let start;
        (self.roomy, start) = found.or_else(|| {
            let index = self.add_chunk()?;
            Some((index, self.chunks[index].add_span(class)?))
        })?;
        self.open[class.0].push(start);
        Some(start)
    }

    fn add_chunk(&mut self) -> Option<usize> {
        // Most heaps use a small part of their first chunk, and never get another.
        let is_first = self.chunks.is_empty();
        self.account_for(CHUNK_LEN);
        let mut memory = if is_first {
            MmapMut::map_anon(CHUNK_LEN).ok()
        } else {
            crate::os::map_large(CHUNK_LEN, CHUNK_LEN)
        }?;
        let start = memory.as_mut_ptr().expose_provenance();
        let index = self.chunks.partition_point(|chunk| chunk.start < start);
        let (spans, owners) = (Vec::new(), [0; BLOCKS]);
        self.chunks
            .insert(index, Chunk { memory, start, free: u128::MAX, dirty: 0, spans, owners });
        Some(index)
    }

    /// A cell that is beyond every class.
    pub fn take_large(&mut self, len: usize, content: Content) -> Option<Range<usize>> {
        let cell = match self.spare.iter().position(|cell| (len..len + len / 4).contains(&cell.len))
        {
            Some(index) => {
                let mut cell = self.spare.remove(index);
                if content == Content::Scanned {
                    cell.memory[..cell.len].fill(0);
                }
                LargeCell { content, ..cell }
            }
            None => {
                let len = len.checked_next_multiple_of(1 << (len.ilog2() - 4))?;
                self.account_for(len);
                let mut memory = crate::os::map_large(len, len.saturating_mul(GROWTH_ROOM))?;
                LargeCell {
                    start: memory.as_mut_ptr().expose_provenance(),
                    memory,
                    len,
                    content,
                    is_marked: false,
                }
            }
        };
        let (index, range) = (
            self.large.partition_point(|it| it.start < cell.start),
            cell.start..cell.start + cell.len,
        );
        self.large.insert(index, cell);
        Some(range)
    }

    /// Has the large cell at `start` grow to `len` bytes where it is, if it can. Returns by how
    /// many.
    pub fn grow_large(&mut self, start: usize, len: usize) -> Option<usize> {
        let index = self.large.binary_search_by_key(&start, |cell| cell.start).ok()?;
        let cell = Some(&mut self.large[index])
            .filter(|cell| (cell.len..=cell.memory.len()).contains(&len))?;
        let added = len - std::mem::replace(&mut cell.len, len);
        self.account_for(added);
        Some(added)
    }

    #[inline]
    fn span_at(&mut self, address: usize) -> Option<&mut CellSpan> {
        let holds_it = |chunk: &Chunk| address.wrapping_sub(chunk.start) < CHUNK_LEN;
        if !self.chunks.get(self.recent).is_some_and(holds_it) {
            self.recent = self.chunks.partition_point(|it| it.start <= address).checked_sub(1)?;
        }
        let chunk = &mut self.chunks[self.recent];
        let block = (address - chunk.start) / BLOCK_LEN;
        let owner = *chunk.owners.get(block).filter(|_| chunk.free >> block & 1 == 0)?;
        Some(&mut chunk.spans[usize::from(owner)])
    }

    /// The cell in use that `address` is in, and its content. With `marks`, it is marked, and is
    /// found only if it was not before.
    #[inline(always)]
    pub fn find(&mut self, address: usize, marks: bool) -> Option<(Range<usize>, Content)> {
        if let Some(span) = self.span_at(address) {
            let index = ((address - span.start) as u32 / span.cell_len) as usize;
            if !has_bit(&span.taken, index) || marks && has_bit(&span.marked, index) {
                return None;
            }
            span.marked[index / 64] |= u64::from(marks) << (index % 64);
            return Some((span.cell(index), span.class.content()));
        }
        let index = self.large.partition_point(|cell| cell.start <= address).checked_sub(1)?;
        let cell = &mut self.large[index];
        let range = cell.start..cell.start + cell.len;
        if !range.contains(&address) || marks && std::mem::replace(&mut cell.is_marked, true) {
            return None;
        }
        Some((range, cell.content))
    }

    /// No cell lies outside these addresses.
    pub fn extent(&self) -> Range<usize> {
        let of_chunk = |chunk: &Chunk| chunk.start..chunk.start + CHUNK_LEN;
        let of_large = |cell: &LargeCell| cell.start..cell.start + cell.len;
        let ranges = self.chunks.iter().map(of_chunk).chain(self.large.iter().map(of_large));
        ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    }

    /// Frees every cell that is not marked, clears the marks, and returns the bytes of the others.
    ///
    /// # Safety
    ///
    /// Nothing may use a cell that is not marked, from now on.
    pub unsafe fn sweep(&mut self, poisons: bool) -> usize {
        let mut live = 0;
        self.open.iter_mut().for_each(Vec::clear);
        for chunk in self.chunks.iter_mut().rev() {
            for span in chunk.spans.iter_mut().rev() {
                if poisons {
                    let is_dying = |&index: &usize| {
                        has_bit(&span.taken, index) && !has_bit(&span.marked, index)
                    };
                    let used = 64
                        * span.taken.iter().rposition(|&bits| bits != 0).map_or(0, |last| last + 1);
                    // SAFETY: the caller vouches that these are not used.
                    (0..used)
                        .filter(is_dying)
                        .for_each(|index| unsafe { fill(span.cell(index), POISON) });
                }
                (span.taken, span.is_dirty) = (std::mem::take(&mut span.marked), true);
                let count: u32 = span.taken.iter().map(|bits| bits.count_ones()).sum();
                live += count as usize * span.cell_len as usize;
                if (1..span.cells).contains(&count) {
                    self.open[span.class.0].push(span.start);
                }
            }
            chunk.spans.retain(|span| span.taken != Bitmap::default());
            chunk.free = u128::MAX;
            (0..chunk.spans.len()).for_each(|index| chunk.claim_blocks(index));
        }
        for mut cell in self.large.extract_if(.., |cell| !std::mem::take(&mut cell.is_marked)) {
            if poisons {
                cell.memory[..cell.len].fill(POISON);
            }
            self.spare.push(cell);
        }
        live += self.large.iter().map(|cell| cell.len).sum::<usize>();
        self.roomy = 0;
        live
    }
}
