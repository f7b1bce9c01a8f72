//! 64-bit Arm, little-endian, with NEON.

use std::arch::aarch64::*;

use bytemuck::must_cast as cast;

use super::pairs::{COMPRESSIONS, COPIES, PAIRS, WEIGHTS};
use super::{Decoder, Isa};

/// Proof that the CPU has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Neon {
    pub fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

/// Calls intrinsics that touch no memory, given a [`Neon`].
macro_rules! neon {
    ($proof:expr, $body:expr) => {{
        let _: Neon = $proof;
        // SAFETY: a `Neon` exists only after `detect` has found the instructions.
        unsafe { $body }
    }};
}

/// Applies an intrinsic to both vectors of some words, whatever type of lanes it takes.
macro_rules! on_both {
    ($proof:expr, $intrinsic:ident($($words:expr),*)) => {
        neon!($proof, [
            cast($intrinsic($(cast($words[0])),*)),
            cast($intrinsic($(cast($words[1])),*)),
        ])
    };
}

impl Neon {
    /// NEON cannot gather one bit from each byte, so each is given its weight and they are added.
    #[inline(always)]
    fn bit_per_byte(self, [a, b, c, d]: [uint8x16_t; 4]) -> u64 {
        let weights: uint8x16_t = cast([0x8040_2010_0804_0201_u64; 2]);
        neon!(self, {
            let low = vpaddq_u8(vandq_u8(a, weights), vandq_u8(b, weights));
            let high = vpaddq_u8(vandq_u8(c, weights), vandq_u8(d, weights));
            let nibbles = vpaddq_u8(low, high);
            vgetq_lane_u64::<0>(cast(vpaddq_u8(nibbles, nibbles)))
        })
    }

    /// Each 16 bits become the value of their two digits.
    #[inline(always)]
    fn twos(self, digits: uint8x16_t) -> uint16x8_t {
        neon!(self, vpaddlq_u8(vmulq_u8(digits, cast([[1u8, 10]; 8]))))
    }
}

// SAFETY: `detect` is the only way to get one, and each pair of bytes gives at most one place.
unsafe impl Isa for Neon {
    type Decoder = Self;
    /// For each sixteen bytes, a place for each pair, and a bit for each pair that holds an end.
    type Ends = [(uint16x8_t, u8); 4];

    #[inline(never)]
    fn enter<R>(self, body: impl FnOnce(Self) -> R) -> R {
        body(self)
    }

    #[inline(always)]
    fn digits(self, bytes: &[u8; 64]) -> u64 {
        let vectors: [uint8x16_t; 4] = cast(*bytes);
        self.bit_per_byte(
            vectors.map(|bytes| {
                neon!(self, vcleq_u8(vsubq_u8(bytes, vdupq_n_u8(b'0')), vdupq_n_u8(9)))
            }),
        )
    }

    #[inline(always)]
    fn matches(self, bytes: &[u8; 64], byte: u8) -> u64 {
        let vectors: [uint8x16_t; 4] = cast(*bytes);
        self.bit_per_byte(vectors.map(|bytes| neon!(self, vceqq_u8(bytes, vdupq_n_u8(byte)))))
    }

    #[inline(always)]
    fn ends(self, marks: &[u8; 64], offset: u16) -> (Self::Ends, usize) {
        let (marks, pairs): ([uint16x8_t; 4], [uint16x8_t; 4]) = (cast(*marks), cast(PAIRS));
        let weights: uint16x8_t = cast([1u16, 2, 4, 8, 16, 32, 64, 128]);
        let ends = std::array::from_fn(|index| {
            neon!(self, {
                // A pair has its highest bit set if its second byte is the end.
                let places =
                    vsraq_n_u16::<15>(vaddq_u16(pairs[index], vdupq_n_u16(offset)), marks[index]);
                (
                    places,
                    vaddvq_u16(vandq_u16(vtstq_u16(marks[index], marks[index]), weights)) as u8,
                )
            })
        });
        (ends, u32::from_le_bytes(ends.map(|(_, set)| set)).count_ones() as usize)
    }

    #[inline(always)]
    fn ends_of_bits(self, marks: u64, offset: u16) -> (Self::Ends, usize) {
        let (copies, weights): ([uint8x16_t; 4], [uint8x16_t; 4]) = (cast(COPIES), cast(WEIGHTS));
        let marks = [0, 1, 2, 3].map(|part| {
            neon!(self, vtstq_u8(vqtbl1q_u8(cast([marks; 2]), copies[part]), weights[part]))
        });
        self.ends(&cast(marks), offset)
    }

    #[inline(always)]
    unsafe fn write_ends(self, ends: Self::Ends, mut out: *mut u16, _: usize) {
        for (places, set) in ends {
            // SAFETY: at most 24 entries precede these eight, and `self` vouches for NEON.
            unsafe {
                vst1q_u8(
                    out.cast(),
                    vqtbl1q_u8(cast(places), cast(COMPRESSIONS[usize::from(set)])),
                );
                out = out.add(set.count_ones() as usize);
            }
        }
    }

    #[inline(always)]
    fn decoder(self) -> Self {
        self
    }
}

// SAFETY: as for `Isa`, and the loads ask for each lane once.
unsafe impl Decoder for Neon {
    type Words = [uint8x16_t; 2];
    const LANES: usize = 4;

    #[inline(always)]
    unsafe fn load(self, end: impl Fn(usize) -> *const u8) -> Self::Words {
        // SAFETY: the caller vouches for the bytes, and `self` for the instructions.
        let pair = |lane| unsafe {
            vrev64q_u8(vcombine_u8(vld1_u8(end(lane).sub(8)), vld1_u8(end(lane + 1).sub(8))))
        };
        [pair(0), pair(2)]
    }

    #[inline(always)]
    unsafe fn load_two(self, end: impl Fn(usize) -> *const u8) -> [Self::Words; 2] {
        // SAFETY: the caller vouches for the bytes, and `self` for the instructions.
        let both = |lane| unsafe { vrev64q_u8(vld1q_u8(end(lane).sub(16))) };
        let (even, odd) = ([both(0), both(2)], [both(1), both(3)]);
        [on_both!(self, vzip2q_u64(even, odd)), on_both!(self, vzip1q_u64(even, odd))]
    }

    #[inline(always)]
    fn splat(self, byte: u8) -> Self::Words {
        [neon!(self, vdupq_n_u8(byte)); 2]
    }

    #[inline(always)]
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words {
        on_both!(self, vandq_u8(a, b))
    }

    #[inline(always)]
    fn and_not(self, a: Self::Words, b: Self::Words) -> Self::Words {
        on_both!(self, vbicq_u8(a, b))
    }

    #[inline(always)]
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words {
        on_both!(self, vorrq_u8(a, b))
    }

    #[inline(always)]
    fn xor(self, a: Self::Words, b: Self::Words) -> Self::Words {
        on_both!(self, veorq_u8(a, b))
    }

    #[inline(always)]
    fn decrement(self, words: Self::Words) -> Self::Words {
        let minus_one = self.splat(0xff);
        on_both!(self, vaddq_u64(words, minus_one))
    }

    #[inline(always)]
    fn bytes_over_nine(self, words: Self::Words) -> Self::Words {
        let nine = self.splat(9);
        on_both!(self, vcgtq_u8(words, nine))
    }

    #[inline(always)]
    fn words_zero(self, words: Self::Words) -> Self::Words {
        on_both!(self, vceqzq_u64(words))
    }

    #[inline(always)]
    fn bytes_zero(self, words: Self::Words) -> Self::Words {
        on_both!(self, vceqzq_u8(words))
    }

    #[inline(always)]
    fn any_top_bit(self, [a, b]: Self::Words) -> bool {
        let [low, high]: [i64; 2] = cast(neon!(self, vorrq_u8(a, b)));
        low | high < 0
    }

    #[inline(always)]
    fn store_decimal(self, [a, b]: Self::Words, values: &mut [u32]) {
        let (hundreds, myriads): (uint16x8_t, uint16x8_t) =
            (cast([[1u16, 100]; 4]), cast([[1u16, 10_000]; 4]));
        let eights = neon!(self, {
            let fours =
                vpaddq_u16(vmulq_u16(self.twos(a), hundreds), vmulq_u16(self.twos(b), hundreds));
            vpaddq_u32(
                vmull_u16(vget_low_u16(fours), vget_low_u16(myriads)),
                vmull_high_u16(fours, myriads),
            )
        });
        values[..4].copy_from_slice(&cast::<_, [u32; 4]>(eights));
    }

    #[inline(always)]
    fn store_masks(self, [a, b]: Self::Words, masks: &mut [u32]) {
        let packed = neon!(self, vuzp1q_u32(cast(a), cast(b)));
        masks[..4].copy_from_slice(&cast::<_, [u32; 4]>(packed));
    }
}
