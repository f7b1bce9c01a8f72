//! The fast parser's first half: where the numbers of a stretch of text end.
//!
//! Finding all ends first lets the second half convert many numbers at once. Read one after
//! another, each number would wait for the length of the last.

use super::Isa;

/// Readable bytes that a stretch needs before it, for the longest backward load.
pub(crate) const FRONT_MARGIN: usize = 48;
/// Readable bytes that a stretch needs after it, for a look at the last line end.
pub(crate) const BACK_MARGIN: usize = 4;
/// Text is classified in steps of this many bytes.
pub(crate) const STEP: usize = 64;
/// Ends are 16-bit offsets.
const LONGEST_STRETCH: usize = (1 << 15) - STEP;
/// Entries past the last end: for a step's overshoot, and to fill the last vector.
const SPARE_ENDS: usize = STEP / 2 + 4;
/// Rows are decoded in groups of at most this many.
pub(super) const GROUP: usize = 8;
const PREFETCH_DISTANCE: usize = 4096;

/// How closely the text between digits is examined. Each level costs a little more.
pub(crate) mod scrutiny {
    /// Digits and separators are ordinary.
    pub const UNSIGNED: u8 = 0;
    /// So is a minus sign that starts a number.
    pub const SIGNED: u8 = 1;
    /// As `SIGNED`, but a leading zero, `-0` or a separator after no digit is irregular.
    pub const CANONICAL: u8 = 2;
}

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
    /// How many of them are not ordinary: line ends, and anything that should not be there.
    pub others: usize,
    /// Whether there is a minus sign. Never at `UNSIGNED`, where it is one of the `others`.
    pub signed: bool,
    /// Whether ordinary bytes stand in a forbidden order.
    pub irregular: bool,
}

impl Indexer {
    pub fn new(fields: usize, most_rows: usize) -> Self {
        Self { ends: vec![0; (most_rows + GROUP) * fields + SPARE_ENDS], fields, usual_ends: 0 }
    }

    /// Indexes up to `most_rows` rows of the text between the margins of `padded`.
    #[inline(always)]
    pub fn index<'a, const SCRUTINY: u8>(
        &'a mut self,
        isa: impl Isa,
        padded: &'a [u8],
        separator: u8,
        most_rows: usize,
    ) -> Stretch<'a> {
        let text = &padded[FRONT_MARGIN..padded.len() - BACK_MARGIN];
        let wanted = most_rows * self.fields;
        let ends = &mut self.ends[..wanted + GROUP * self.fields + SPARE_ENDS];
        let (mut found, mut scanned, mut ordinary) = (0, 0, 0);
        let (mut any_minus, mut irregular) = (0, 0);
        let (mut last_digits, mut last_minus, mut last_zeros) = (0, 0, 0);
        let follows = |bits: u64, earlier: u64| bits << 1 | earlier >> 63;
        // A step's ends are written one step late. Some CPUs hold back every load until the
        // addresses of earlier stores are known, and these addresses depend on the text.
        let first_end = ends.as_mut_ptr();
        let mut unwritten = Step { ends: 0, offset: 0, out: first_end };

        for step in text[..text.len().min(LONGEST_STRETCH)].as_chunks::<STEP>().0 {
            if found >= wanted {
                break;
            }
            isa.prefetch(step.as_ptr().wrapping_add(PREFETCH_DISTANCE));
            let digits = isa.digits(step);
            let after_digit = follows(digits, last_digits);
            last_digits = digits;
            ordinary += isa.count_digits_and(step, separator) as usize;
            if SCRUTINY >= scrutiny::SIGNED {
                let minus = isa.matches(step, b'-');
                let after_minus = follows(minus, last_minus);
                last_minus = minus;
                ordinary += minus.count_ones() as usize;
                any_minus |= minus;
                irregular |= minus & after_digit | after_minus & !digits;
                if SCRUTINY >= scrutiny::CANONICAL {
                    let first_zeros = isa.matches(step, b'0') & !after_digit;
                    irregular |= first_zeros & after_minus
                        | follows(first_zeros, last_zeros) & digits
                        | isa.matches(step, separator) & !after_digit;
                    last_zeros = first_zeros;
                }
            }
            let out = first_end.wrapping_add(found);
            let next = Step { ends: after_digit & !digits, offset: scanned as u16, out };
            found += next.ends.count_ones() as usize;
            scanned += STEP;
            // SAFETY: `found` was below `wanted` for each step, and `SPARE_ENDS` entries follow.
            unsafe { std::mem::replace(&mut unwritten, next).flatten(self.usual_ends) };
        }
        // SAFETY: as above.
        unsafe { unwritten.flatten(self.usual_ends) };
        self.usual_ends = (found * STEP).div_ceil(scanned.max(1)) * 9 / 8;
        self.usual_ends = self.usual_ends.min(STEP / 2);

        let rows = found.min(wanted) / self.fields;
        let ends = &mut ends[..rows.next_multiple_of(GROUP) * self.fields];
        // Offset 0 reads as an empty number, or as the margin's last one.
        ends[rows * self.fields..].fill(0);
        let (others, signed, irregular) = (scanned - ordinary, any_minus != 0, irregular != 0);
        Stretch { padded, ends, fields: self.fields, rows, scanned, others, signed, irregular }
    }
}

/// The ends in [`STEP`] bytes of text, and where their offsets belong.
struct Step {
    ends: u64,
    offset: u16,
    out: *mut u16,
}

impl Step {
    /// Writes the offset of each end. Writing at least the `usual` number, if need be of nonsense
    /// that the next step overwrites, makes the loop's length predictable.
    ///
    /// # Safety
    ///
    /// `out` must have room for [`SPARE_ENDS`] entries, no two ends may be adjacent, and `usual`
    /// may be at most half a step.
    #[inline(always)]
    unsafe fn flatten(self, usual: usize) {
        let Self { mut ends, offset, out } = self;
        let mut written = 0;
        while written < usual || ends != 0 {
            for _ in 0..4 {
                // Volatile, or the compiler would gather the four in a vector, which is slower.
                // SAFETY: at most half a step of entries precede this group of four.
                unsafe { out.add(written).write_volatile(offset + ends.trailing_zeros() as u16) };
                ends &= ends.wrapping_sub(1);
                written += 1;
            }
        }
    }
}

impl Stretch<'_> {
    /// The text, from the stretch's first byte to the end of the back margin.
    #[inline(always)]
    pub fn text(&self) -> &[u8] {
        &self.padded[FRONT_MARGIN..]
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
        let mut differences = 0;
        for row in self.ends[..rows * self.fields].chunks_exact(self.fields) {
            // SAFETY: the back margin keeps four bytes after any end inside `padded`.
            let bytes =
                unsafe { self.text().as_ptr().add(row[field].into()).cast::<[u8; 4]>().read() };
            differences |= u32::from_le_bytes(bytes) ^ expected;
        }
        differences << (32 - 8 * tail.len()) == 0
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
        let (text, fields) = (self.text().as_ptr(), self.fields);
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
