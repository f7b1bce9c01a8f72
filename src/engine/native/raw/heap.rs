//! One thread's objects, and a conservative collector that marks and sweeps them.
//!
//! Any word that could be the address of some part of a cell keeps the cell, so nothing has to say
//! where addresses are. Taking memory never collects; it only notes that a collection is due.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr::with_exposed_provenance;
use std::sync::Arc;

use dashu_int::IBig;

use super::big_integers::{BigIntegers, Integer, footprint, is_reserved};
use super::space::{Content, SizeClass, Space};
use super::{Exception, Outcome, WIDE_FLAG};
use crate::engine::native::ir::{Layout, Tier, Types, Verified};

/// At least this much is taken between two collections. Short-lived objects then stay in the cache.
const MIN_INTERVAL: usize = 256 << 10;
/// Marking a byte costs as much as missing the cache for so many new ones. A heap may grow by that
/// factor between two collections, as long as it takes no more than this.
const MARKING_COST: usize = 32;
const MAX_SLACK: usize = 8 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Collecting {
    #[default]
    WhenDue,
    /// At every chance, and what is freed is overwritten, so that tests meet a missed address.
    Always,
}

/// The free cells of one class that are taken next. Generated code takes them too.
#[derive(Default)]
#[repr(C)]
struct Run {
    next: Cell<usize>,
    end: Cell<usize>,
}

#[repr(C)]
pub(crate) struct Heap {
    runs: [Run; SizeClass::COUNT],
    code: Arc<Verified>,
    tier: Tier,
    collecting: Collecting,
    space: RefCell<Space>,
    big_integers: BigIntegers,
    /// The bytes that the last collection left, and those with all that was taken since.
    live: Cell<usize>,
    used: Cell<usize>,
    /// The most that a collection has left.
    most_live: Cell<usize>,
    /// A collection is due once so many are used.
    threshold: Cell<usize>,
    limit: usize,
    /// The cells that are marked and not yet scanned.
    unscanned: RefCell<Vec<Range<usize>>>,
    /// Whether a collection had no room to finish. Its marks then mean nothing, so none may follow.
    is_broken: Cell<bool>,
}

/// The objects of a top level that has finished. They never change, and all threads read them.
pub(crate) struct FrozenHeap {
    _space: Space,
    big_integers: Arc<[IBig]>,
}

impl Heap {
    /// Its objects may point into `parent`, and may take `limit` bytes together.
    pub fn new(
        code: &Arc<Verified>,
        tier: Tier,
        parent: Option<&FrozenHeap>,
        limit: usize,
        collecting: Collecting,
    ) -> Self {
        let fixed =
            parent.map_or_else(|| code.big_integers[..].into(), |it| it.big_integers.clone());
        let heap = Self {
            runs: std::array::from_fn(|_| Run::default()),
            code: code.clone(),
            tier,
            collecting,
            space: RefCell::new(Space::new()),
            big_integers: BigIntegers::new(fixed),
            live: Cell::new(0),
            used: Cell::new(0),
            most_live: Cell::new(0),
            threshold: Cell::new(0),
            limit: limit.min(isize::MAX as usize / 4),
            unscanned: RefCell::default(),
            is_broken: Cell::new(false),
        };
        heap.plan_next_collection(0);
        heap
    }

    pub fn freeze(self) -> FrozenHeap {
        FrozenHeap { big_integers: self.big_integers.all(), _space: self.space.into_inner() }
    }

    /// What another heap needs to read its objects as they are now. They stay this one's.
    pub(super) fn lend(&self) -> FrozenHeap {
        FrozenHeap { _space: Space::new(), big_integers: self.big_integers.all() }
    }

    /// Where generated code finds the next free cell of `class`, and after that the end of its run.
    pub fn offset_of_run(class: SizeClass) -> usize {
        std::mem::offset_of!(Self, runs) + class.index() * size_of::<Run>()
    }

    /// The word of the wide tier for the code's big integer at `index`.
    pub fn word_of_constant(value: &IBig, index: usize) -> i64 {
        BigIntegers::word(value, index)
    }

    #[inline]
    pub fn types(&self) -> &Types {
        &self.code.types
    }

    pub(super) fn code(&self) -> &Arc<Verified> {
        &self.code
    }

    #[inline]
    pub fn tier(&self) -> Tier {
        self.tier
    }

    pub(super) fn used(&self) -> usize {
        self.used.get()
    }

    /// How many more bytes could be live, as far as the last collection knew.
    #[inline]
    pub fn allowance(&self) -> usize {
        self.limit.saturating_sub(self.live.get())
    }

    /// That of a cell which holds values of this `layout`.
    #[inline]
    pub(super) fn content_for(&self, layout: &Layout) -> Content {
        let is_scanned = layout.has_addresses || layout.has_integers && self.tier == Tier::Wide;
        if is_scanned { Content::Scanned } else { Content::Plain }
    }

    /// A cell of at least `len` bytes.
    #[inline]
    pub(super) fn allocate(&self, len: usize, content: Content) -> Outcome<Range<usize>> {
        let Some(class) = SizeClass::of(len, content) else {
            return self.allocate_large(len, content);
        };
        let run = &self.runs[class.index()];
        if run.next == run.end {
            self.refill(class)?;
        }
        let start = run.next.replace(run.next.get() + class.cell_len());
        Ok(start..run.next.get())
    }

    /// The address of `len` bytes of zeros, for an object that generated code makes.
    pub fn allocate_object(&self, len: usize) -> Outcome<usize> {
        self.allocate(len, Content::Scanned).map(|cell| cell.start)
    }

    #[inline(never)]
    fn refill(&self, class: SizeClass) -> Outcome<()> {
        self.admit(class.cell_len())?;
        let taken = self.space.borrow_mut().take_run(class, self.collecting == Collecting::Always);
        let (cells, run) = (taken.ok_or(Exception::Exhaustion)?, &self.runs[class.index()]);
        self.used.set(self.used.get() + cells.len());
        run.next.set(cells.start);
        run.end.set(cells.end);
        Ok(())
    }

    #[cold]
    fn allocate_large(&self, len: usize, content: Content) -> Outcome<Range<usize>> {
        self.admit(len)?;
        let cell = self.space.borrow_mut().take_large(len, content).ok_or(Exception::Exhaustion)?;
        self.used.set(self.used.get() + cell.len());
        Ok(cell)
    }

    /// Whether the cell at `start` has grown to `len` bytes where it is.
    pub(super) fn grow_in_place(&self, start: usize, len: usize) -> bool {
        let is_worth_it = SizeClass::of(len, Content::Plain).is_none() && self.admit(len).is_ok();
        let added = is_worth_it.then(|| self.space.borrow_mut().grow_large(start, len)).flatten();
        added.inspect(|added| self.used.set(self.used.get() + added)).is_some()
    }

    /// What is used may be garbage, so only the next collection can hold it to the limit. This
    /// keeps one call of the runtime from going far beyond.
    #[inline]
    fn admit(&self, len: usize) -> Outcome<()> {
        let is_within = len <= self.limit && self.used.get() <= 2 * self.limit + MIN_INTERVAL;
        if is_within { Ok(()) } else { Err(Exception::Memory) }
    }

    /// The cell in use that `address` is in, if it is this heap's and holds `content`.
    pub(super) fn cell_at(&self, address: usize, content: Content) -> Option<Range<usize>> {
        let found = self.space.borrow_mut().find(address, false);
        found.filter(|&(_, own)| own == content).map(|(cell, _)| cell)
    }

    #[inline(always)]
    pub fn is_big(&self, word: i64) -> bool {
        is_reserved(word) && self.tier == Tier::Wide
    }

    /// Whether one of these `words` would stand for a big integer.
    #[inline(always)]
    pub fn has_big(&self, words: &[i64]) -> bool {
        self.tier == Tier::Wide && words.iter().any(|&word| is_reserved(word))
    }

    #[inline(always)]
    pub fn integer(&self, word: i64) -> Integer<'_> {
        if self.is_big(word) {
            Integer::Big(self.big_integers.get(word))
        } else {
            Integer::Small(word)
        }
    }

    #[inline(always)]
    pub fn word_of(&self, value: i64) -> Outcome<i64> {
        if self.is_big(value) { self.word_of_big(value.into()) } else { Ok(value) }
    }

    #[inline(always)]
    pub fn word_of_wide(&self, value: i128) -> Outcome<i64> {
        i64::try_from(value).map_or_else(|_| self.word_of_big(value.into()), |it| self.word_of(it))
    }

    pub fn word_of_big(&self, value: IBig) -> Outcome<i64> {
        match i64::try_from(&value) {
            Ok(small) if !self.is_big(small) => return Ok(small),
            _ if self.tier == Tier::Narrow => return Err(Exception::Overflow),
            _ => self.admit(footprint(&value))?,
        }
        self.used.set(self.used.get() + footprint(&value));
        self.big_integers.insert(value).ok_or(Exception::Exhaustion)
    }

    #[inline(always)]
    pub(super) fn is_collection_due(&self) -> bool {
        self.used.get() >= self.threshold.get()
    }

    /// Frees all that the `roots` do not lead to, and fails if the rest is over the limit.
    ///
    /// # Safety
    ///
    /// The `roots` must be ranges of readable, aligned words, which lead to every object that is
    /// used again. Rust may hold no object.
    pub(super) unsafe fn collect(
        &self,
        roots: impl IntoIterator<Item = Range<usize>>,
    ) -> Outcome<()> {
        let (mut space, mut unscanned) = (self.space.borrow_mut(), self.unscanned.borrow_mut());
        let extent = space.extent();
        unscanned.clear();
        let mut root_len = 0;
        let mut roots =
            roots.into_iter().inspect(|root| root_len += root.len() + size_of_val(root));
        let mut is_complete = !self.is_broken.get();
        while let Some(cell) = unscanned.pop().or_else(|| roots.next()) {
            for address in cell.clone().step_by(size_of::<i64>()) {
                // SAFETY: it is a word of a root or of a cell. A stack has words that Rust takes
                // for uninitialised, which a volatile read keeps the compiler from reasoning about.
                let word = unsafe { with_exposed_provenance::<i64>(address).read_volatile() };
                let target = (word & !WIDE_FLAG) as usize;
                if extent.contains(&target)
                    && !cell.contains(&target)
                    && let Some((found, Content::Scanned)) = space.find(target, true)
                {
                    is_complete &= unscanned.try_reserve(1).map(|()| unscanned.push(found)).is_ok();
                }
                if self.is_big(word) {
                    self.big_integers.mark(word);
                }
            }
        }
        drop(roots);
        for run in &self.runs {
            run.next.set(run.end.get());
        }
        if !is_complete {
            self.is_broken.set(true);
            return Err(Exception::Exhaustion);
        }
        // SAFETY: all that is used again has been marked.
        let live = unsafe {
            space.sweep(self.collecting == Collecting::Always) + self.big_integers.sweep()
        };
        self.live.set(live);
        self.used.set(live);
        self.most_live.set(live.max(self.most_live.get()));
        self.plan_next_collection(root_len);
        if live > self.limit { Err(Exception::Memory) } else { Ok(()) }
    }

    /// The work of a collection is paid for by taking as much memory as it has to look at, or more.
    fn plan_next_collection(&self, root_len: usize) {
        let work = self.live.get() + root_len;
        let interval = work.max(self.big_integers.table_len() / 2);
        self.collect_after(interval.max((MARKING_COST * work).min(MAX_SLACK)));
    }

    /// Lets a new case take what an earlier one has had, before it pays for marking.
    pub(super) fn plan_like_earlier_runs(&self) {
        self.collect_after(
            (2 * self.most_live.get()).max(self.threshold.get().saturating_sub(self.live.get())),
        );
    }

    fn collect_after(&self, interval: usize) {
        let interval = interval.min(self.allowance().max(self.limit / 8)).max(MIN_INTERVAL);
        let is_always = self.collecting == Collecting::Always;
        self.threshold.set(if is_always { 0 } else { self.live.get() + interval });
    }

    /// Whether enough is used to be worth freeing between two runs.
    #[inline]
    pub(super) fn is_worth_collecting(&self) -> bool {
        let used = self.used.get();
        used >= MIN_INTERVAL && used >= self.big_integers.table_len() / 2
            || self.is_collection_due()
    }
}
