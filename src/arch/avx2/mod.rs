//! x86-64 with AVX2 and the bit instructions that came with it.

use std::arch::x86_64::*;

use super::pairs::{COMPRESSIONS, COPIES, PAIRS, WEIGHTS};
use super::short::ShortRows;
use super::{Decoder, Isa};

/// Proof that the CPU has every feature that [`Isa::enter`] enables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

/// Calls intrinsics that touch no memory, given an [`Avx2`].
macro_rules! avx2 {
    ($proof:expr, $body:expr) => {{
        let _: Avx2 = $proof;
        // SAFETY: an `Avx2` exists only after `detect` has found the instructions.
        unsafe { $body }
    }};
}

mod short;

impl Avx2 {
    #[inline(always)]
    fn bit_per_byte(self, low: __m256i, high: __m256i) -> u64 {
        let (low, high) = avx2!(self, (_mm256_movemask_epi8(low), _mm256_movemask_epi8(high)));
        u64::from(low as u32) | u64::from(high as u32) << 32
    }

    #[inline(always)]
    fn digit_bytes(self, bytes: __m256i) -> __m256i {
        // Moves '0'..='9' to the top of the signed range, where one comparison finds them.
        avx2!(self, {
            let raised = _mm256_add_epi8(bytes, _mm256_set1_epi8(i8::MAX - b'9' as i8));
            _mm256_cmpgt_epi8(raised, _mm256_set1_epi8(i8::MAX - 10))
        })
    }

    #[inline(always)]
    fn reverse_words(self, words: __m256i) -> __m256i {
        const LOW: i64 = 0x0001_0203_0405_0607;
        const HIGH: i64 = 0x0809_0a0b_0c0d_0e0f;
        avx2!(self, _mm256_shuffle_epi8(words, _mm256_setr_epi64x(LOW, HIGH, LOW, HIGH)))
    }

    /// # Safety
    ///
    /// The eight bytes before each of `ends` must be readable.
    #[inline(always)]
    unsafe fn load_four(self, ends: [*const u8; 4]) -> __m256i {
        // SAFETY: the caller vouches for the bytes.
        let word = |lane: usize| unsafe { ends[lane].sub(8).cast::<i64>().read_unaligned() };
        let [a, b, c, d] = [word(0), word(1), word(2), word(3)];
        self.reverse_words(avx2!(self, _mm256_setr_epi64x(a, b, c, d)))
    }

    /// # Safety
    ///
    /// The sixteen bytes before each of `ends` must be readable.
    #[inline(always)]
    unsafe fn load_four_twice(self, [a, b, c, d]: [*const u8; 4]) -> [__m256i; 2] {
        // SAFETY: the caller vouches for the bytes, and `self` for the instructions.
        unsafe {
            let even = _mm256_loadu2_m128i(c.sub(16).cast(), a.sub(16).cast());
            let odd = _mm256_loadu2_m128i(d.sub(16).cast(), b.sub(16).cast());
            let (even, odd) = (self.reverse_words(even), self.reverse_words(odd));
            [_mm256_unpackhi_epi64(even, odd), _mm256_unpacklo_epi64(even, odd)]
        }
    }

    /// Each 32 bits become the value of their four digits.
    #[inline(always)]
    fn fours(self, digits: __m256i) -> __m256i {
        avx2!(self, {
            let twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(10 << 8 | 1));
            _mm256_madd_epi16(twos, _mm256_set1_epi32(100 << 16 | 1))
        })
    }
}

// SAFETY: `detect` is the only way to get one, and each pair of bytes gives at most one place.
unsafe impl Isa for Avx2 {
    type Decoder = Self;
    /// A place for each pair of bytes, and a bit for each pair that holds an end. Packing leaves
    /// the bits of the second and third sixteen bytes swapped.
    type Ends = ([__m256i; 2], u32);

    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce(Self) -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn enabled<R>(proof: Avx2, body: impl FnOnce(Avx2) -> R) -> R {
            body(proof)
        }
        // SAFETY: `detect` checked each of these features.
        unsafe { enabled(self, body) }
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        // SAFETY: a prefetch never faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }

    #[inline(always)]
    fn digits(self, bytes: &[u8; 64]) -> u64 {
        let [low, high]: [__m256i; 2] = bytemuck::cast(*bytes);
        self.bit_per_byte(self.digit_bytes(low), self.digit_bytes(high))
    }

    #[inline(always)]
    fn matches(self, bytes: &[u8; 64], byte: u8) -> u64 {
        let [low, high]: [__m256i; 2] = bytemuck::cast(*bytes);
        let [wanted, _] = self.splat(byte);
        avx2!(
            self,
            self.bit_per_byte(_mm256_cmpeq_epi8(low, wanted), _mm256_cmpeq_epi8(high, wanted))
        )
    }

    #[inline(always)]
    fn ends(self, marks: &[u8; 64], offset: u16) -> (Self::Ends, usize) {
        let [low, high]: [__m256i; 2] = bytemuck::cast(*marks);
        let [low_pairs, high_pairs]: [__m256i; 2] = bytemuck::cast(PAIRS);
        avx2!(self, {
            // A pair is negative if its second byte is the end.
            let place = |pairs, marks| {
                _mm256_sub_epi16(
                    _mm256_add_epi16(pairs, _mm256_set1_epi16(offset as i16)),
                    _mm256_srai_epi16::<15>(marks),
                )
            };
            // A pair packs to 0, 127 or -128, and the last two are negative once 1 is added.
            let packed = _mm256_add_epi8(_mm256_packs_epi16(low, high), _mm256_set1_epi8(1));
            let held = _mm256_movemask_epi8(packed) as u32;
            (([place(low_pairs, low), place(high_pairs, high)], held), held.count_ones() as usize)
        })
    }

    #[inline(always)]
    fn ends_of_bits(self, marks: u64, offset: u16) -> (Self::Ends, usize) {
        let (copies, weights): ([__m256i; 2], [__m256i; 2]) =
            (bytemuck::cast(COPIES), bytemuck::cast(WEIGHTS));
        let marks = avx2!(self, {
            let bits = _mm256_set1_epi64x(marks as i64);
            let low = _mm256_and_si256(_mm256_shuffle_epi8(bits, copies[0]), weights[0]);
            let high = _mm256_and_si256(_mm256_shuffle_epi8(bits, copies[1]), weights[1]);
            [_mm256_cmpeq_epi8(low, weights[0]), _mm256_cmpeq_epi8(high, weights[1])]
        });
        self.ends(&bytemuck::cast(marks), offset)
    }

    #[inline(always)]
    unsafe fn write_ends(self, (places, held): Self::Ends, mut out: *mut u16, _: usize) {
        let places: [__m128i; 4] = bytemuck::cast(places);
        let [a, c, b, d] = held.to_le_bytes();
        let compress = |places, set: u8| {
            avx2!(self, _mm_shuffle_epi8(places, bytemuck::cast(COMPRESSIONS[usize::from(set)])))
        };
        let compressed = [
            compress(places[0], a),
            compress(places[1], b),
            compress(places[2], c),
            compress(places[3], d),
        ];
        for (places, set) in compressed.into_iter().zip([a, b, c, d]) {
            // SAFETY: at most 24 entries precede these eight, and the caller has room for more.
            unsafe {
                out.cast::<__m128i>().write_unaligned(places);
                out = out.add(set.count_ones() as usize);
            }
        }
    }

    #[inline(always)]
    fn decode_short<const SIGNED: bool>(self, rows: ShortRows) -> Option<u32> {
        short::decode::<SIGNED>(self, rows)
    }

    #[inline(always)]
    fn decoder(self) -> Self {
        self
    }
}

// SAFETY: as for `Isa`, and the loads ask for each lane once.
unsafe impl Decoder for Avx2 {
    /// Lanes 0, 1, 4, 5 and lanes 2, 3, 6, 7: packing works within 128-bit halves, and so puts
    /// them in order.
    type Words = [__m256i; 2];
    const LANES: usize = 8;

    #[inline(always)]
    unsafe fn load(self, end: impl Fn(usize) -> *const u8) -> Self::Words {
        // SAFETY: the caller vouches for the bytes.
        unsafe {
            [
                self.load_four([end(0), end(1), end(4), end(5)]),
                self.load_four([end(2), end(3), end(6), end(7)]),
            ]
        }
    }

    #[inline(always)]
    unsafe fn load_two(self, end: impl Fn(usize) -> *const u8) -> [Self::Words; 2] {
        // SAFETY: the caller vouches for the bytes.
        let (first, second) = unsafe {
            (
                self.load_four_twice([end(0), end(1), end(4), end(5)]),
                self.load_four_twice([end(2), end(3), end(6), end(7)]),
            )
        };
        [[first[0], second[0]], [first[1], second[1]]]
    }

    #[inline(always)]
    fn splat(self, byte: u8) -> Self::Words {
        [avx2!(self, _mm256_set1_epi8(byte as i8)); 2]
    }

    #[inline(always)]
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words {
        avx2!(self, [_mm256_and_si256(a[0], b[0]), _mm256_and_si256(a[1], b[1])])
    }

    #[inline(always)]
    fn and_not(self, a: Self::Words, b: Self::Words) -> Self::Words {
        avx2!(self, [_mm256_andnot_si256(b[0], a[0]), _mm256_andnot_si256(b[1], a[1])])
    }

    #[inline(always)]
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words {
        avx2!(self, [_mm256_or_si256(a[0], b[0]), _mm256_or_si256(a[1], b[1])])
    }

    #[inline(always)]
    fn xor(self, a: Self::Words, b: Self::Words) -> Self::Words {
        avx2!(self, [_mm256_xor_si256(a[0], b[0]), _mm256_xor_si256(a[1], b[1])])
    }

    #[inline(always)]
    fn decrement(self, [a, b]: Self::Words) -> Self::Words {
        let [minus_one, _] = self.splat(0xff);
        avx2!(self, [_mm256_add_epi64(a, minus_one), _mm256_add_epi64(b, minus_one)])
    }

    #[inline(always)]
    fn bytes_over_nine(self, [a, b]: Self::Words) -> Self::Words {
        let [nine, _] = self.splat(9);
        avx2!(self, [_mm256_cmpgt_epi8(a, nine), _mm256_cmpgt_epi8(b, nine)])
    }

    #[inline(always)]
    fn words_zero(self, [a, b]: Self::Words) -> Self::Words {
        let [zero, _] = self.splat(0);
        avx2!(self, [_mm256_cmpeq_epi64(a, zero), _mm256_cmpeq_epi64(b, zero)])
    }

    #[inline(always)]
    fn bytes_zero(self, [a, b]: Self::Words) -> Self::Words {
        let [zero, _] = self.splat(0);
        avx2!(self, [_mm256_cmpeq_epi8(a, zero), _mm256_cmpeq_epi8(b, zero)])
    }

    #[inline(always)]
    fn any_top_bit(self, [a, b]: Self::Words) -> bool {
        avx2!(self, _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_or_si256(a, b))) != 0)
    }

    #[inline(always)]
    fn store_decimal(self, [a, b]: Self::Words, values: &mut [u32]) {
        let eights = avx2!(self, {
            let fours = _mm256_packus_epi32(self.fours(a), self.fours(b));
            _mm256_madd_epi16(fours, _mm256_set1_epi32(10_000 << 16 | 1))
        });
        values[..8].copy_from_slice(&bytemuck::cast::<_, [u32; 8]>(eights));
    }

    #[inline(always)]
    fn store_masks(self, [a, b]: Self::Words, masks: &mut [u32]) {
        let packed = avx2!(self, _mm256_packs_epi32(a, b));
        masks[..8].copy_from_slice(&bytemuck::cast::<_, [u32; 8]>(packed));
    }
}
