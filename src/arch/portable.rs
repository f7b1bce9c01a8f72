//! Any CPU, eight bytes to a machine word.

use super::Isa;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

const ONES: u64 = 0x0101_0101_0101_0101;

/// A bit for each byte that passes `test`.
#[inline(always)]
fn bit_per_byte(bytes: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(bytes) {
        *flag = u8::from(test(byte));
    }
    let mut bits = 0;
    for (index, word) in flags.as_chunks().0.iter().enumerate() {
        // The multiplication gathers the lowest bit of each byte in the highest byte.
        bits |= u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * index);
    }
    bits
}

/// All ones in each byte whose highest bit is set.
#[inline(always)]
fn spread_top_bits(word: u64) -> u64 {
    (word >> 7 & ONES).wrapping_mul(0xff)
}

impl Isa for Portable {
    type Words = u64;
    const LANES: usize = 1;

    #[inline(never)]
    fn enter<R>(self, body: impl FnOnce(Self) -> R) -> R {
        body(self)
    }

    #[inline(always)]
    fn digits(self, bytes: &[u8; 64]) -> u64 {
        bit_per_byte(bytes, |byte| byte.is_ascii_digit())
    }

    #[inline(always)]
    fn matches(self, bytes: &[u8; 64], wanted: u8) -> u64 {
        bit_per_byte(bytes, |byte| byte == wanted)
    }

    #[inline(always)]
    fn count_digits_and(self, bytes: &[u8; 64], wanted: u8) -> u32 {
        let hits = bytes.iter().map(|&byte| u8::from(byte.is_ascii_digit() | (byte == wanted)));
        hits.fold(0, u8::wrapping_add).into()
    }

    #[inline(always)]
    unsafe fn load(self, end: impl Fn(usize) -> *const u8) -> u64 {
        // SAFETY: the caller vouches for the bytes.
        u64::from_be_bytes(unsafe { end(0).sub(8).cast::<[u8; 8]>().read() })
    }

    #[inline(always)]
    unsafe fn load_two(self, end: impl Fn(usize) -> *const u8) -> [u64; 2] {
        // SAFETY: the caller vouches for the bytes.
        unsafe { [self.load(&end), self.load(|lane| end(lane).sub(8))] }
    }

    #[inline(always)]
    fn splat(self, byte: u8) -> u64 {
        ONES * u64::from(byte)
    }

    #[inline(always)]
    fn and(self, a: u64, b: u64) -> u64 {
        a & b
    }

    #[inline(always)]
    fn and_not(self, a: u64, b: u64) -> u64 {
        a & !b
    }

    #[inline(always)]
    fn or(self, a: u64, b: u64) -> u64 {
        a | b
    }

    #[inline(always)]
    fn xor(self, a: u64, b: u64) -> u64 {
        a ^ b
    }

    #[inline(always)]
    fn decrement(self, word: u64) -> u64 {
        word.wrapping_sub(1)
    }

    #[inline(always)]
    fn bytes_over_nine(self, word: u64) -> u64 {
        spread_top_bits(word.wrapping_add(self.splat(128 - 10)))
    }

    #[inline(always)]
    fn words_zero(self, word: u64) -> u64 {
        u64::from(word == 0).wrapping_neg()
    }

    #[inline(always)]
    fn bytes_zero(self, word: u64) -> u64 {
        spread_top_bits(!word.wrapping_add(self.splat(127)))
    }

    #[inline(always)]
    fn any_top_bit(self, word: u64) -> bool {
        word >> 63 != 0
    }

    #[inline(always)]
    fn store_decimal(self, digits: u64, values: &mut [u32]) {
        let twos = digits.swap_bytes().wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        values[0] = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    }

    #[inline(always)]
    fn store_masks(self, word: u64, masks: &mut [u32]) {
        masks[0] = word as u32;
    }
}
