//! The fast parser's first half: where the numbers of a stretch of text end.
//!
//! Finding all ends first lets the second half convert many numbers at once. Read one after
//! another, each number would wait for the length of the last.

use super::Isa;
pub(crate) use super::classes::STEP;
use super::classes::{BitCensus, ByteCensus, Census};

/// Readable bytes that a stretch needs before it, for the longest backward load.
pub(crate) const FRONT_MARGIN: usize = 128;
/// Readable bytes that a stretch needs after it, for a look at the last line end.
pub(crate) const BACK_MARGIN: usize = 4;
/// Each of a step's bytes has an 8-bit count.
pub(crate) const MAX_STRETCH_LEN: usize = u8::MAX as usize * STEP;
/// Entries past the last end: for a step's overshoot, and to fill the last vector.
pub(super) const SPARE_ENDS: usize = STEP / 2 + 8;
/// Rows are decoded in groups of at most this many.
const GROUP: usize = 8;
pub(crate) const PREFETCH_DISTANCE: usize = 4096;

/// Reusable room for a [`Stretch`].
pub(crate) struct Indexer {
    ends: Vec<u16>,
    fields: usize,
    /// How many ends few steps exceed, to judge by the last stretch.
    usual_ends: usize,
}

/// Indexed text.
pub(crate) struct Stretch<'a> {
    /// The margins and, between them, the text.
    padded: &'a [u8],
    /// The offset of the byte after each number, row by row, padded to whole groups of rows.
    /// Invariant: none is past `scanned`, which leaves both margins inside `padded`.
    ends: &'a [u16],
    fields: usize,
    /// The number of complete rows.
    pub rows: usize,
    /// The number of bytes examined. The last row ends before they do.
    pub scanned: usize,
}

impl Indexer {
    pub fn new(fields: usize, max_rows: usize) -> Self {
        Self { ends: vec![0; (max_rows + GROUP) * fields + SPARE_ENDS], fields, usual_ends: 0 }
    }

    /// Indexes up to `max_rows` rows of the text between the margins of `padded`. The front margin
    /// must end in white space or a separator.
    #[inline(always)]
    pub fn index<'a, I: Isa, const SCRUTINY: u8>(
        &'a mut self,
        isa: I,
        padded: &'a [u8],
        separator: u8,
        max_rows: usize,
    ) -> (Stretch<'a>, Census) {
        let (mut bytes, mut bits) = (ByteCensus::new(), BitCensus::default());
        let stretch = self.collect(
            isa,
            padded,
            max_rows,
            #[inline(always)]
            |[two_before, before, step, _], offset| {
                let ends = match I::COMPARES_TO_BITS {
                    true => isa.ends_of_bits(bits.take::<SCRUTINY>(isa, step, separator), offset),
                    false => isa.ends(
                        &bytes.take::<SCRUTINY>([two_before, before, step], separator),
                        offset,
                    ),
                };
                (ends, false)
            },
        );
        (stretch, if I::COMPARES_TO_BITS { bits.total() } else { bytes.total() })
    }

    /// The same, where `mark` is shown each step and the same a byte later. It gives a bit for each
    /// byte after a number, and says whether to stop after this step.
    #[inline(always)]
    pub fn index_marked<'a>(
        &'a mut self,
        isa: impl Isa,
        padded: &'a [u8],
        max_rows: usize,
        mut mark: impl FnMut(&[u8; STEP], &[u8; STEP]) -> (u64, bool),
    ) -> Stretch<'a> {
        self.collect(
            isa,
            padded,
            max_rows,
            #[inline(always)]
            |[_, _, step, ahead], offset| {
                let (ends, is_last) = mark(step, ahead);
                (isa.ends_of_bits(ends, offset), is_last)
            },
        )
    }

    /// `find_ends` is shown each step from two bytes earlier to one later, and its offset. It must
    /// pass on what `isa` makes of that offset.
    #[inline(always)]
    fn collect<'a, I: Isa>(
        &'a mut self,
        isa: I,
        padded: &'a [u8],
        max_rows: usize,
        mut find_ends: impl FnMut([&[u8; STEP]; 4], u16) -> ((I::Ends, usize), bool),
    ) -> Stretch<'a> {
        let len = padded[FRONT_MARGIN + BACK_MARGIN..].len().min(MAX_STRETCH_LEN);
        let steps = |start: usize| padded[start..][..len].as_chunks::<STEP>().0;
        let (two_before, before) = (steps(FRONT_MARGIN - 2), steps(FRONT_MARGIN - 1));
        let (now, ahead) = (steps(FRONT_MARGIN), steps(FRONT_MARGIN + 1));
        let wanted = max_rows * self.fields;
        let ends = &mut self.ends[..wanted + GROUP * self.fields + SPARE_ENDS];
        let (mut found, mut scanned) = (0, 0);
        // A step's ends are written one step late. Some CPUs hold back every load until the
        // addresses of earlier stores are known, and these addresses depend on the text.
        let first_end = ends.as_mut_ptr();
        let (mut unwritten, mut out) = (isa.ends_of_bits(0, 0).0, first_end);

        for (((two_before, before), step), ahead) in
            two_before.iter().zip(before).zip(now).zip(ahead)
        {
            if found >= wanted {
                break;
            }
            isa.prefetch(step.as_ptr().wrapping_add(PREFETCH_DISTANCE));
            let ((next, count), is_last) =
                find_ends([two_before, before, step, ahead], scanned as u16);
            // SAFETY: `out` is at a `found` that was below `wanted`, or at the start, and
            // `SPARE_ENDS` entries follow `wanted`.
            unsafe { isa.write_ends(unwritten, out, self.usual_ends) };
            (unwritten, out) = (next, first_end.wrapping_add(found));
            (found, scanned) = (found + count, scanned + STEP);
            if is_last {
                break;
            }
        }
        // SAFETY: as above.
        unsafe { isa.write_ends(unwritten, out, self.usual_ends) };
        // The average for a step, and an eighth more.
        self.usual_ends = (found * STEP).div_ceil(scanned.max(1)) * 9 / 8;

        let rows = found.min(wanted) / self.fields;
        let ends = &mut ends[..rows.next_multiple_of(GROUP) * self.fields];
        // Offset 0 reads as an empty number.
        ends[rows * self.fields..].fill(0);
        Stretch { padded, ends, fields: self.fields, rows, scanned }
    }
}

impl Stretch<'_> {
    /// The text, from the stretch's first byte to the end of the back margin.
    #[inline(always)]
    pub fn text(&self) -> &[u8] {
        &self.padded[FRONT_MARGIN..]
    }

    #[cfg(target_arch = "x86_64")]
    pub(super) fn padded(&self) -> &[u8] {
        self.padded
    }

    #[cfg(target_arch = "x86_64")]
    pub(super) fn ends(&self) -> &[u16] {
        self.ends
    }

    /// The offset of the byte after a number.
    #[inline(always)]
    pub fn end(&self, row: usize, field: usize) -> usize {
        self.ends[row * self.fields + field].into()
    }

    /// Whether `tail`, of one to four bytes, follows `field` in each of the first `rows` rows.
    #[inline(always)]
    pub fn always_followed_by(&self, field: usize, rows: usize, tail: &[u8]) -> bool {
        let expected = tail.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let differences = self.fold_ends(field, rows, 0, |differences, end| {
            // SAFETY: the back margin keeps four bytes after any end inside `padded`.
            let found = unsafe { self.text().as_ptr().add(end).cast::<[u8; 4]>().read() };
            differences | u32::from_le_bytes(found) ^ expected
        });
        // The bytes after the tail are shifted out.
        differences << (32 - 8 * tail.len()) == 0
    }

    /// Folds the ends of `field` in the first `rows` rows.
    #[inline(always)]
    pub fn fold_ends<T>(
        &self,
        field: usize,
        rows: usize,
        mut all: T,
        add: impl Fn(T, usize) -> T,
    ) -> T {
        assert!(field < self.fields);
        let mut groups = self.ends[..rows * self.fields].chunks_exact(GROUP * self.fields);
        for group in &mut groups {
            for row in 0..GROUP {
                // SAFETY: `row < GROUP` and `field < fields` index the group.
                all = add(all, unsafe { *group.get_unchecked(row * self.fields + field) }.into());
            }
        }
        let rest = groups.remainder().chunks_exact(self.fields);
        rest.fold(all, |all, row| add(all, row[field].into()))
    }

    /// For each group of `lanes` rows, a function from a lane to the end of its `field`. The
    /// [`FRONT_MARGIN`] bytes before such an end are readable.
    ///
    /// # Safety
    ///
    /// The functions may be called only with a lane below `lanes`.
    #[inline(always)]
    pub(super) unsafe fn groups(
        &self,
        field: usize,
        rows: usize,
        lanes: usize,
    ) -> impl Iterator<Item = impl Fn(usize) -> *const u8 + Copy> {
        // Loads reach back into the margin, so the pointer must come from a slice that holds it.
        let (text, fields) = (self.padded.as_ptr().wrapping_add(FRONT_MARGIN), self.fields);
        assert!(field < fields);
        self.ends[..rows.next_multiple_of(lanes) * fields].chunks_exact(lanes * fields).map(
            move |group| {
                // SAFETY: `lane < lanes` and `field < fields` index the group, and every end is
                // inside the text.
                move |lane: usize| unsafe {
                    text.add((*group.get_unchecked(lane * fields + field)).into())
                }
            },
        )
    }
}
