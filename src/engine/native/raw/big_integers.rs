//! The integers that do not fit in a word of the wide tier.
//!
//! Such a word holds an index into a table: a positive integer's counts down from the greatest
//! word, and a negative one's up from the least. So a small integer compares with a big one as
//! their words do, and no word at all can lead to memory that is not there.

use std::borrow::Cow;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::sync::Arc;

use dashu_int::{IBig, Sign};

/// So many words at each end of the range stand for big integers.
pub(crate) const RESERVED: i64 = 1 << 29;
const PAGE_SLOTS: usize = 256;

static ZERO: IBig = IBig::ZERO;

#[inline(always)]
pub(crate) fn is_reserved(word: i64) -> bool {
    (word.wrapping_add(i64::MIN + RESERVED) as u64) < 2 * RESERVED as u64
}

/// Equal integers are the same variant, within one tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Integer<'a> {
    Small(i64),
    Big(&'a IBig),
}

impl<'a> Integer<'a> {
    #[inline]
    pub fn big(self) -> Cow<'a, IBig> {
        match self {
            Self::Small(value) => Cow::Owned(value.into()),
            Self::Big(value) => Cow::Borrowed(value),
        }
    }

    /// The nearest that 64 bits hold.
    #[inline]
    pub fn clamped(self) -> i64 {
        match self {
            Self::Small(value) => value,
            Self::Big(value) if value.sign() == Sign::Negative => {
                value.try_into().unwrap_or(i64::MIN)
            }
            Self::Big(value) => value.try_into().unwrap_or(i64::MAX),
        }
    }

    #[inline]
    pub fn to_i128(self) -> Option<i128> {
        match self {
            Self::Small(value) => Some(value.into()),
            Self::Big(value) => value.try_into().ok(),
        }
    }

    /// How many words its magnitude takes.
    #[inline]
    pub fn limbs(self) -> usize {
        if let Self::Big(value) = self { value.as_sign_words().1.len() } else { 1 }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum SlotState {
    /// It may still hold its last value. That is dropped when the slot is taken again, which spares
    /// the allocator from giving memory back and forth.
    #[default]
    Free,
    Taken,
    Marked,
}

#[derive(Default)]
struct Slot {
    value: UnsafeCell<IBig>,
    state: Cell<SlotState>,
}

pub(super) struct BigIntegers {
    /// The code's constants, and the top level's integers. Their indices come first.
    fixed: Arc<[IBig]>,
    /// A page never moves or goes.
    pages: RefCell<Vec<Box<[Slot; PAGE_SLOTS]>>>,
    free: RefCell<Vec<u32>>,
}

/// The memory that `value` takes in the table.
#[inline]
pub(super) fn footprint(value: &IBig) -> usize {
    size_of::<Slot>() + size_of_val(value.as_sign_words().1)
}

fn index_in(word: i64) -> usize {
    (if word < 0 { word - i64::MIN } else { i64::MAX - word }) as usize
}

impl BigIntegers {
    pub fn new(fixed: Arc<[IBig]>) -> Self {
        Self { fixed, pages: RefCell::default(), free: RefCell::default() }
    }

    /// The word for `value`, which is at `index`.
    pub fn word(value: &IBig, index: usize) -> i64 {
        if value.sign() == Sign::Negative {
            i64::MIN + index as i64
        } else {
            i64::MAX - index as i64
        }
    }

    #[inline]
    fn slot(&self, index: usize) -> Option<&Slot> {
        let pages = self.pages.borrow();
        let slot = std::ptr::from_ref(&pages.get(index / PAGE_SLOTS)?[index % PAGE_SLOTS]);
        // SAFETY: its page stays where it is for as long as `self` lives.
        Some(unsafe { &*slot })
    }

    /// The slot in use that the reserved `word` stands for.
    #[inline]
    fn taken_slot(&self, word: i64) -> Option<&Slot> {
        let slot = self.slot(index_in(word).checked_sub(self.fixed.len())?)?;
        (slot.state.get() != SlotState::Free).then_some(slot)
    }

    /// What the reserved `word` stands for.
    #[inline]
    pub fn get(&self, word: i64) -> &IBig {
        match self.taken_slot(word) {
            // SAFETY: only a free slot is written to, and `sweep` frees none that is borrowed.
            Some(slot) => unsafe { &*slot.value.get() },
            None => self.fixed.get(index_in(word)).unwrap_or(&ZERO),
        }
    }

    /// The word that stands for `value` from now on, unless the table is full.
    #[inline]
    pub fn insert(&self, value: IBig) -> Option<i64> {
        let popped = self.free.borrow_mut().pop();
        let index = popped.or_else(|| self.add_page())? as usize;
        let (slot, word) = (self.slot(index)?, Self::word(&value, self.fixed.len() + index));
        // SAFETY: the slot was free, so nothing has borrowed its value.
        unsafe { *slot.value.get() = value };
        slot.state.set(SlotState::Taken);
        Some(word)
    }

    /// Takes its first slot.
    #[cold]
    fn add_page(&self) -> Option<u32> {
        let mut pages = self.pages.borrow_mut();
        let first = pages.len() * PAGE_SLOTS;
        if self.fixed.len() + first + PAGE_SLOTS > RESERVED as usize {
            return None;
        }
        let mut page = Vec::new();
        page.try_reserve_exact(PAGE_SLOTS).ok()?;
        page.resize_with(PAGE_SLOTS, Slot::default);
        pages.push(page.try_into().ok()?);
        self.free.borrow_mut().extend((first as u32 + 1..(first + PAGE_SLOTS) as u32).rev());
        Some(first as u32)
    }

    pub fn mark(&self, word: i64) {
        if let Some(slot) = self.taken_slot(word) {
            slot.state.set(SlotState::Marked);
        }
    }

    /// How many bytes a sweep has to look at.
    pub fn table_len(&self) -> usize {
        self.pages.borrow().len() * size_of::<[Slot; PAGE_SLOTS]>()
    }

    /// Frees every integer that is not marked, clears the marks, and returns the bytes of the
    /// others.
    ///
    /// # Safety
    ///
    /// No integer may be borrowed.
    pub unsafe fn sweep(&self) -> usize {
        let (mut live, mut free, pages) = (0, self.free.borrow_mut(), self.pages.borrow());
        free.clear();
        let slots = pages.iter().rev().flat_map(|page| page.iter().rev());
        for (index, slot) in (0..(pages.len() * PAGE_SLOTS) as u32).rev().zip(slots) {
            // SAFETY: the caller vouches that nothing has borrowed it.
            let value = unsafe { &mut *slot.value.get() };
            match slot.state.replace(SlotState::Free) {
                SlotState::Marked => {
                    slot.state.set(SlotState::Taken);
                    live += footprint(value);
                    continue;
                }
                SlotState::Free => *value = IBig::ZERO,
                SlotState::Taken => {}
            }
            free.push(index);
        }
        live
    }

    /// All of them, at their indices.
    pub fn all(&self) -> Arc<[IBig]> {
        let len = self.fixed.len() + self.pages.borrow().len() * PAGE_SLOTS;
        (0..len).map(|index| self.get(Self::word(&ZERO, index)).clone()).collect()
    }
}
