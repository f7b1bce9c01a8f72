//! The fast parser's second half: the value of one field in every row.
//!
//! A number is loaded backwards from its end, eight digits to a word, and finds its own start: the
//! first byte that is no digit. Whatever lies between numbers therefore costs nothing here.

use super::index::{FRONT_MARGIN, Stretch};
use super::{Decoder, Isa};
use crate::schema::ROWS;

/// Enough words for the 39 digits of an `i128` and the byte before them.
pub(crate) const MAX_WORDS: usize = 5;
const _: () = assert!(8 * MAX_WORDS <= FRONT_MARGIN);

/// A column of numbers in base 10^8.
#[repr(align(64))]
pub(crate) struct Limbs {
    /// Least significant first.
    pub digits: [[u32; ROWS]; MAX_WORDS],
    /// All ones where the number has no minus sign. Only a `SIGNED` decoding writes it.
    pub positive: [u32; ROWS],
}

impl Limbs {
    pub fn new() -> Self {
        Self { digits: [[0; ROWS]; MAX_WORDS], positive: [0; ROWS] }
    }

    /// Decodes `field` of the first `rows` rows into `WORDS` limbs, and returns whether every
    /// number had fewer than `8 * WORDS` digits. An ASCII byte must precede each.
    #[inline(always)]
    pub fn decode<I: Isa, const WORDS: usize, const SIGNED: bool>(
        &mut self,
        isa: I,
        stretch: &Stretch,
        field: usize,
        rows: usize,
    ) -> bool {
        assert!(rows <= ROWS);
        let isa = isa.decoder();
        let mut too_long = isa.splat(0);
        // SAFETY: `Decoder::load` and `load_two` ask only for lanes below `LANES`.
        let groups = unsafe { stretch.groups(field, rows, I::Decoder::LANES) };
        if I::Decoder::LANES == 1 {
            // Apart from the scattered loads, the rest is a loop that the compiler vectorises.
            let mut loaded = [[isa.splat(0); ROWS]; WORDS];
            for (row, end) in (0..ROWS).zip(groups) {
                // SAFETY: `end` comes from `groups`.
                let words = unsafe { load::<_, WORDS>(isa, end) };
                loaded.iter_mut().zip(words).for_each(|(column, word)| column[row] = word);
            }
            for row in 0..rows {
                let words = loaded.each_ref().map(|column| column[row]);
                too_long = isa.or(too_long, self.store::<_, WORDS, SIGNED>(isa, words, row));
            }
        } else {
            for (group, end) in (0..ROWS / I::Decoder::LANES).zip(groups) {
                // SAFETY: `end` comes from `groups`.
                let (words, row) = (unsafe { load(isa, end) }, group * I::Decoder::LANES);
                too_long = isa.or(too_long, self.store::<_, WORDS, SIGNED>(isa, words, row));
            }
        }
        for limbs in &mut self.digits[..WORDS] {
            isa.finish_decimals(&mut limbs[..rows]);
        }
        !isa.any_top_bit(too_long)
    }

    /// Stores the digits of a group that starts at `row`. Returns which bytes of the last word are
    /// part of a number.
    #[inline(always)]
    fn store<D: Decoder, const WORDS: usize, const SIGNED: bool>(
        &mut self,
        isa: D,
        words: [D::Words; WORDS],
        row: usize,
    ) -> D::Words {
        let (mut unfinished, mut number, mut minus) = (isa.splat(0xff), isa.splat(0), isa.splat(0));
        for (word, bytes) in words.into_iter().enumerate() {
            let values = isa.xor(bytes, isa.splat(b'0'));
            let stops = isa.bytes_over_nine(values);
            // The borrow flips the bytes below the first stop, and that stop's lowest bit.
            let flipped = isa.and(isa.xor(isa.decrement(stops), stops), unfinished);
            number = isa.and_not(flipped, stops);
            isa.store_decimal(isa.and(values, number), &mut self.digits[word][row..]);
            if SIGNED {
                let dashes = isa.bytes_zero(isa.xor(bytes, isa.splat(b'-')));
                minus = isa.or(minus, isa.and(flipped, dashes));
            }
            unfinished = isa.and(unfinished, isa.words_zero(stops));
        }
        if SIGNED {
            isa.store_masks(isa.words_zero(minus), &mut self.positive[row..]);
        }
        number
    }
}

/// The words before each lane's `end`, the nearest first.
///
/// # Safety
///
/// The [`FRONT_MARGIN`] bytes before each end must be readable.
#[inline(always)]
unsafe fn load<D: Decoder, const WORDS: usize>(
    isa: D,
    end: impl Fn(usize) -> *const u8,
) -> [D::Words; WORDS] {
    const { assert!(WORDS <= MAX_WORDS) };
    let mut words = [isa.splat(0); WORDS];
    for word in (0..WORDS).step_by(2) {
        let end = |lane| end(lane).wrapping_sub(8 * word);
        // SAFETY: all `WORDS` words lie within the front margin's length of the end.
        unsafe {
            if word + 1 < WORDS {
                [words[word], words[word + 1]] = isa.load_two(end);
            } else {
                words[word] = isa.load(end);
            }
        }
    }
    words
}
