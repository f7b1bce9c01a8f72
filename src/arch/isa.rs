//! The operations that a CPU module provides.

use super::short::ShortRows;

/// An instruction set.
///
/// # Safety
///
/// Unchecked code relies on each of these:
///
/// - A value exists only if the CPU has the instructions.
/// - `ends` and `ends_of_bits` count at most 32 places, each below `offset + 64`. `write_ends`
///   writes exactly those first, and nothing beyond the room that it asks for.
pub(crate) unsafe trait Isa: Copy {
    type Decoder: Decoder;
    /// Where the numbers in 64 bytes of text end.
    type Ends: Copy;
    /// Whether comparing bytes gives a bit for each as cheaply as a byte.
    const COMPARES_TO_BITS: bool = false;
    /// Whether [`without_nuls`](Self::without_nuls) is fast.
    const DROPS_BYTES: bool = false;

    /// Calls `body`, as a function of its own, with this instruction set enabled.
    fn enter<R>(self, body: impl FnOnce(Self) -> R) -> R;

    /// Hints that the bytes at `address`, which need not be valid, will be read soon.
    fn prefetch(self, _address: *const u8) {}

    /// A bit for each ASCII digit.
    fn digits(self, bytes: &[u8; 64]) -> u64;

    /// A bit for each occurrence of `byte`.
    fn matches(self, bytes: &[u8; 64], byte: u8) -> u64;

    /// The places that `marks` has all ones at, plus `offset`, and how many they are. Marks
    /// that are neighbours may be lost, but numbers cannot end side by side.
    fn ends(self, marks: &[u8; 64], offset: u16) -> (Self::Ends, usize);

    /// The same with a bit for each mark.
    fn ends_of_bits(self, marks: u64, offset: u16) -> (Self::Ends, usize);

    /// Writes `ends` in order, and nonsense after them. Few steps have more than `usual`.
    ///
    /// # Safety
    ///
    /// `out` must have room for [`SPARE_ENDS`](super::index::SPARE_ENDS) entries.
    unsafe fn write_ends(self, ends: Self::Ends, out: *mut u16, usual: usize);

    /// Fills 32-bit columns, if there is a quicker way than a [`Decoder`]'s and the numbers are
    /// short enough for it. Returns the bit length of the largest magnitude.
    #[inline(always)]
    fn decode_short<const SIGNED: bool>(self, _rows: ShortRows) -> Option<u32> {
        None
    }

    /// The bytes that are not NUL, at the front, and how many they are.
    fn without_nuls(self, bytes: &[u8; 64]) -> ([u8; 64], usize) {
        let (mut kept, mut len) = ([0; 64], 0);
        for &byte in bytes.iter().filter(|&&byte| byte != 0) {
            (kept[len], len) = (byte, len + 1);
        }
        (kept, len)
    }

    fn decoder(self) -> Self::Decoder;
}

/// The instructions that turn digits into numbers.
///
/// # Safety
///
/// A value exists only if the CPU has the instructions. `LANES` divides 8, and the loads ask `end`
/// only for lanes below it.
pub(crate) unsafe trait Decoder: Copy {
    /// [`LANES`](Self::LANES) 64-bit words, each eight bytes of text in reverse, so that a number's
    /// last digit is its word's lowest byte.
    type Words: Copy;
    const LANES: usize;

    /// For each lane, the eight bytes that end at `end(lane)`.
    ///
    /// # Safety
    ///
    /// Those bytes must be readable.
    unsafe fn load(self, end: impl Fn(usize) -> *const u8) -> Self::Words;

    /// For each lane, the eight bytes that end at `end(lane)`, and the eight before them.
    ///
    /// # Safety
    ///
    /// Those sixteen bytes must be readable.
    unsafe fn load_two(self, end: impl Fn(usize) -> *const u8) -> [Self::Words; 2];

    fn splat(self, byte: u8) -> Self::Words;
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// `a & !b`.
    fn and_not(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn xor(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Subtracts one from each word.
    fn decrement(self, words: Self::Words) -> Self::Words;
    /// All ones, or only the lowest bit, in each byte over 9. No byte may be over 127.
    fn bytes_over_nine(self, words: Self::Words) -> Self::Words;
    /// All ones in each word that is zero.
    fn words_zero(self, words: Self::Words) -> Self::Words;
    /// All ones, or only the lowest bit, in each byte that is zero. No byte may be over 127.
    fn bytes_zero(self, words: Self::Words) -> Self::Words;
    /// Whether any word has its highest bit set.
    fn any_top_bit(self, words: Self::Words) -> bool;

    /// Reads each word as eight decimal digits, units in the lowest byte, into `values[..LANES]`.
    fn store_decimal(self, digits: Self::Words, values: &mut [u32]);

    /// Does for a whole column whatever [`store_decimal`](Self::store_decimal) left undone.
    fn finish_decimals(self, _values: &mut [u32]) {}

    /// Stores words that are all ones or all zeros into `masks[..LANES]`.
    fn store_masks(self, words: Self::Words, masks: &mut [u32]);
}
