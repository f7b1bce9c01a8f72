//! Any CPU, eight bytes to a machine word.

use super::{Decoder, Isa};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

const ONES: u64 = 0x0101_0101_0101_0101;

/// A bit for each byte that passes `test`.
#[inline(always)]
fn bit_per_byte(bytes: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(bytes) {
        *flag = u8::from(test(byte)).wrapping_neg();
    }
    gather(&flags)
}

/// A bit for each byte that is all ones. The others must be 0.
#[inline(always)]
fn gather(flags: &[u8; 64]) -> u64 {
    let mut bits = 0;
    for (index, word) in flags.as_chunks().0.iter().enumerate() {
        // Each byte keeps the bit of its own place, and the multiplication adds them up.
        let weighted = u64::from_le_bytes(*word) & 0x8040_2010_0804_0201;
        bits |= weighted.wrapping_mul(ONES) >> 56 << (8 * index);
    }
    bits
}

/// Moves each byte's highest bit to its lowest, and clears the others.
#[inline(always)]
fn top_bits(word: u64) -> u64 {
    word >> 7 & ONES
}

// SAFETY: it needs no instructions, and each pair of bytes gives at most one place.
unsafe impl Isa for Portable {
    type Decoder = Self;
    /// A bit for each end, and the offset of the first bit.
    type Ends = (u64, u16);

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
    fn ends(self, marks: &[u8; 64], offset: u16) -> (Self::Ends, usize) {
        self.ends_of_bits(gather(marks), offset)
    }

    #[inline(always)]
    fn ends_of_bits(self, marks: u64, offset: u16) -> (Self::Ends, usize) {
        // Only a file that changes while it is read can have neighbours.
        let bits = marks & !(marks << 1);
        ((bits, offset), bits.count_ones() as usize)
    }

    /// Writing at least the usual number makes the loop's length predictable.
    #[inline(always)]
    unsafe fn write_ends(self, (mut bits, offset): Self::Ends, out: *mut u16, usual: usize) {
        let mut written = 0;
        while written < usual.min(32) || bits != 0 {
            for _ in 0..4 {
                // Volatile, or the compiler would gather the four in a vector, which is slower.
                // SAFETY: at most 32 bits are set, so at most 28 entries precede these four.
                unsafe { out.add(written).write_volatile(offset + bits.trailing_zeros() as u16) };
                bits &= bits.wrapping_sub(1);
                written += 1;
            }
        }
    }

    #[inline(always)]
    fn decoder(self) -> Self {
        self
    }
}

// SAFETY: as for `Isa`, and the loads ask for each lane once.
unsafe impl Decoder for Portable {
    type Words = u64;
    const LANES: usize = 1;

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
        top_bits(word.wrapping_add(self.splat(128 - 10)))
    }

    #[inline(always)]
    fn words_zero(self, word: u64) -> u64 {
        u64::from(word == 0).wrapping_neg()
    }

    #[inline(always)]
    fn bytes_zero(self, word: u64) -> u64 {
        top_bits(!word.wrapping_add(self.splat(127)))
    }

    #[inline(always)]
    fn any_top_bit(self, word: u64) -> bool {
        word >> 63 != 0
    }

    /// Only joins the digits in twos, a byte for each. The rest is cheaper for a whole column, in
    /// whatever vectors the compiler has.
    #[inline(always)]
    fn store_decimal(self, digits: u64, values: &mut [u32]) {
        let twos = digits.wrapping_mul(1 << 8 | 10) >> 8 & 0x00ff_00ff_00ff_00ff;
        values[0] = (twos | twos >> 24) as u32;
    }

    #[inline(always)]
    fn finish_decimals(self, values: &mut [u32]) {
        for value in values {
            let four = |twos: u32| (twos & 0x7f) + (twos >> 16 & 0x7f) * 100;
            *value = four(*value) + four(*value >> 8) * 10_000;
        }
    }

    #[inline(always)]
    fn store_masks(self, word: u64, masks: &mut [u32]) {
        masks[0] = word as u32;
    }
}
