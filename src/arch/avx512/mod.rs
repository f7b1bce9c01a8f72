//! x86-64 with AVX-512 and its byte instructions, as in Ice Lake and Zen 4.

use std::arch::x86_64::*;

use super::Isa;
use super::avx2::Avx2;
use super::short::ShortRows;

/// Proof that the CPU has every feature that [`Isa::enter`] enables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(Avx2);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2");
        Avx2::detect().filter(|_| present).map(Self)
    }
}

/// Calls intrinsics that touch no memory, given an [`Avx512`].
macro_rules! avx512 {
    ($proof:expr, $body:expr) => {{
        let _: Avx512 = $proof;
        // SAFETY: an `Avx512` exists only after `detect` has found the instructions.
        unsafe { $body }
    }};
}

mod short;

/// The bytes `0..64`.
const PLACES: __m512i = {
    let (mut places, mut place) = ([0u8; 64], 0);
    while place < places.len() {
        places[place] = place as u8;
        place += 1;
    }
    bytemuck::must_cast(places)
};

// SAFETY: only `detect` gives one, and `ends_of_bits` drops the second of two neighbours.
unsafe impl Isa for Avx512 {
    type Decoder = Avx2;
    /// The places in order, 16 bits each.
    type Ends = __m512i;
    const COMPARES_TO_BITS: bool = true;
    const DROPS_BYTES: bool = true;

    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce(Self) -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
        #[target_feature(enable = "avx512vbmi,avx512vbmi2")]
        #[inline(never)]
        fn enabled<R>(proof: Avx512, body: impl FnOnce(Avx512) -> R) -> R {
            body(proof)
        }
        // SAFETY: `detect` checked each of these features.
        unsafe { enabled(self, body) }
    }

    #[inline(always)]
    fn decode_short<const SIGNED: bool>(self, rows: ShortRows) -> Option<u32> {
        short::decode::<SIGNED>(self, rows)
    }

    #[inline(always)]
    fn without_nuls(self, bytes: &[u8; 64]) -> ([u8; 64], usize) {
        let (kept, bytes) = (!self.matches(bytes, 0), bytemuck::cast(*bytes));
        let front = avx512!(self, _mm512_maskz_compress_epi8(kept, bytes));
        (bytemuck::cast(front), kept.count_ones() as usize)
    }

    /// Loading longer numbers is what takes time, and filling wider vectors takes longer.
    #[inline(always)]
    fn decoder(self) -> Avx2 {
        self.0
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        self.0.prefetch(address);
    }

    #[inline(always)]
    fn digits(self, bytes: &[u8; 64]) -> u64 {
        avx512!(self, {
            let values = _mm512_xor_si512(bytemuck::cast(*bytes), _mm512_set1_epi8(b'0' as i8));
            _mm512_cmplt_epu8_mask(values, _mm512_set1_epi8(10))
        })
    }

    #[inline(always)]
    fn matches(self, bytes: &[u8; 64], byte: u8) -> u64 {
        avx512!(self, _mm512_cmpeq_epi8_mask(bytemuck::cast(*bytes), _mm512_set1_epi8(byte as i8)))
    }

    #[inline(always)]
    fn ends(self, marks: &[u8; 64], offset: u16) -> (Self::Ends, usize) {
        self.ends_of_bits(avx512!(self, _mm512_movepi8_mask(bytemuck::cast(*marks))), offset)
    }

    #[inline(always)]
    fn ends_of_bits(self, marks: u64, offset: u16) -> (Self::Ends, usize) {
        let bits = marks & !(marks << 1);
        avx512!(self, {
            let places = _mm512_castsi512_si256(_mm512_maskz_compress_epi8(bits, PLACES));
            let offset = _mm512_set1_epi16(offset as i16);
            (_mm512_add_epi16(_mm512_cvtepu8_epi16(places), offset), bits.count_ones() as usize)
        })
    }

    #[inline(always)]
    unsafe fn write_ends(self, places: Self::Ends, out: *mut u16, _: usize) {
        // SAFETY: the caller has room for more than these 32 entries.
        unsafe { out.cast::<__m512i>().write_unaligned(places) }
    }
}
