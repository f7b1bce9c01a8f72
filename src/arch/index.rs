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
const HALF: usize = STEP / 2;
/// Each of a step's bytes has an 8-bit count.
pub(crate) const MAX_STRETCH_LEN: usize = u8::MAX as usize * STEP;
/// Entries past the last end: for a step's overshoot, and to fill the last vector.
pub(super) const SPARE_ENDS: usize = STEP / 2 + 8;
/// Rows are decoded in groups of at most this many.
const GROUP: usize = 8;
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
    pub fn new(fields: usize, max_rows: usize) -> Self {
        Self { ends: vec![0; (max_rows + GROUP) * fields + SPARE_ENDS], fields, usual_ends: 0 }
    }

    /// Indexes up to `max_rows` rows of the text between the margins of `padded`. The front margin
    /// must end in white space or a separator.
    #[inline(always)]
    pub fn index<'a, const SCRUTINY: u8>(
        &'a mut self,
        isa: impl Isa,
        padded: &'a [u8],
        separator: u8,
        max_rows: usize,
    ) -> Stretch<'a> {
        let len = padded[FRONT_MARGIN + BACK_MARGIN..].len().min(MAX_STRETCH_LEN);
        let steps = |behind: usize| padded[FRONT_MARGIN - behind..][..len].as_chunks::<STEP>().0;
        let wanted = max_rows * self.fields;
        let ends = &mut self.ends[..wanted + GROUP * self.fields + SPARE_ENDS];
        let (mut found, mut scanned, mut counts) = (0, 0, ByteCounts::new());
        // A step's ends are written one step late. Some CPUs hold back every load until the
        // addresses of earlier stores are known, and these addresses depend on the text.
        let first_end = ends.as_mut_ptr();
        let (mut unwritten, mut out) = (isa.ends(&[0; STEP], 0).0, first_end);

        for ((step, before), two_before) in steps(0).iter().zip(steps(1)).zip(steps(2)) {
            if found >= wanted {
                break;
            }
            isa.prefetch(step.as_ptr().wrapping_add(PREFETCH_DISTANCE));
            let marks = counts.mark_ends::<SCRUTINY>([two_before, before, step], separator);
            let (next, count) = isa.ends(&marks, scanned as u16);
            // SAFETY: `out` is at a `found` that was below `wanted`, or at the start, and
            // `SPARE_ENDS` entries follow `wanted`.
            unsafe { isa.write_ends(unwritten, out, self.usual_ends) };
            (unwritten, out) = (next, first_end.wrapping_add(found));
            (found, scanned) = (found + count, scanned + STEP);
        }
        // SAFETY: as above.
        unsafe { isa.write_ends(unwritten, out, self.usual_ends) };
        // The average for a step, and an eighth more.
        self.usual_ends = (found * STEP).div_ceil(scanned.max(1)) * 9 / 8;

        let rows = found.min(wanted) / self.fields;
        let ends = &mut ends[..rows.next_multiple_of(GROUP) * self.fields];
        // Offset 0 reads as an empty number.
        ends[rows * self.fields..].fill(0);
        let ordinary: u16 = counts.ordinary.iter().map(|&count| u16::from(count)).sum();
        let any = |marks: [u8; HALF]| marks.iter().fold(0, |any, mark| any | mark) != 0;
        let others = scanned - usize::from(ordinary);
        let (signed, irregular) = (any(counts.minus), any(counts.irregular));
        Stretch { padded, ends, fields: self.fields, rows, scanned, others, signed, irregular }
    }
}

/// What has been seen at each place of a step.
struct ByteCounts {
    ordinary: [u8; STEP],
    /// Both halves of a step share these, which then stay in registers.
    minus: [u8; HALF],
    irregular: [u8; HALF],
    /// Moves the digits to the top of the signed range, where one comparison finds them.
    digit_bias: u8,
}

impl ByteCounts {
    #[inline(always)]
    fn new() -> Self {
        // Given the constant, the compiler makes the comparison unsigned, which AVX2 lacks.
        let digit_bias = std::hint::black_box(i8::MAX as u8 - b'9');
        Self { ordinary: [0; STEP], minus: [0; HALF], irregular: [0; HALF], digit_bias }
    }

    /// Takes in a step, and returns all ones for each byte that follows a number.
    #[inline(always)]
    fn mark_ends<const SCRUTINY: u8>(
        &mut self,
        text: [&[u8; STEP]; 3],
        separator: u8,
    ) -> [u8; STEP] {
        let mut ends = [0; STEP];
        self.mark_half::<SCRUTINY>(text, 0, separator, &mut ends);
        self.mark_half::<SCRUTINY>(text, HALF, separator, &mut ends);
        ends
    }

    #[inline(always)]
    fn mark_half<const SCRUTINY: u8>(
        &mut self,
        text: [&[u8; STEP]; 3],
        start: usize,
        separator: u8,
        ends: &mut [u8; STEP],
    ) {
        for place in 0..HALF {
            let at = start + place;
            let [two_before, before, byte] = [text[0][at], text[1][at], text[2][at]];
            let mask = |holds: bool| u8::from(holds).wrapping_neg();
            let digit_mask =
                |byte: u8| mask(byte.wrapping_add(self.digit_bias) as i8 > i8::MAX - 10);
            let (digit, after_digit) = (digit_mask(byte), digit_mask(before));
            let (gap, mut minus) = (mask(byte == separator), 0);
            if SCRUTINY >= scrutiny::SIGNED {
                minus = mask(byte == b'-');
                self.minus[place] |= minus;
                self.irregular[place] |= minus & after_digit | mask(before == b'-') & !digit;
            }
            if SCRUTINY >= scrutiny::CANONICAL {
                self.irregular[place] |= mask(before == b'-') & mask(byte == b'0')
                    | !digit_mask(two_before) & mask(before == b'0') & digit
                    | gap & !after_digit;
            }
            self.ordinary[at] = self.ordinary[at].wrapping_sub(digit | gap | minus);
            ends[at] = after_digit & !digit;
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
        assert!(field < self.fields);
        let difference = |end: u16| {
            // SAFETY: the back margin keeps four bytes after any end inside `padded`.
            u32::from_le_bytes(unsafe {
                self.text().as_ptr().add(end.into()).cast::<[u8; 4]>().read()
            }) ^ expected
        };
        let mut groups = self.ends[..rows * self.fields].chunks_exact(GROUP * self.fields);
        let mut differences = 0;
        for group in &mut groups {
            for row in 0..GROUP {
                // SAFETY: `row < GROUP` and `field < fields` index the group.
                differences |=
                    difference(unsafe { *group.get_unchecked(row * self.fields + field) });
            }
        }
        for row in groups.remainder().chunks_exact(self.fields) {
            differences |= difference(row[field]);
        }
        // The bytes after the tail are shifted out.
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
