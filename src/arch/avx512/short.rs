//! [Short numbers](crate::arch::short), sixteen in a row at a time, whatever their fields.
//!
//! Where a number is shorter than its lane, the shuffle repeats the byte after the number before
//! it, which like all that stands between numbers is less than `0`.

use std::arch::x86_64::*;
use std::hint::black_box;

use bytemuck::must_cast as cast;

use super::Avx512;
use crate::arch::Isa;
use crate::arch::index::{FRONT_MARGIN, Stretch};
use crate::arch::short::{ShortRows, for_fields, lanes_of};
use crate::schema::{Column, ROWS};

const BATCH: usize = 16;
const VECTOR_LEN: usize = 64;
const _: () = assert!(2 * VECTOR_LEN <= FRONT_MARGIN);
const ZERO: __m512i = cast([0u8; VECTOR_LEN]);

/// Which of a batch's numbers go into the lanes of one vector.
struct LaneMap {
    /// For each byte, where its number's end is among the ends of the batch.
    ends: __m512i,
    /// For each byte, how far before that end it is.
    distances: __m512i,
}

impl LaneMap {
    /// Lanes of `lane_len` bytes, from the number at `first` on.
    const fn new(lane_len: usize, first: usize) -> Self {
        let (mut ends, mut distances, mut byte) = ([0u8; VECTOR_LEN], [0u8; VECTOR_LEN], 0);
        while byte < VECTOR_LEN {
            ends[byte] = (size_of::<u16>() * (first + byte / lane_len)) as u8;
            distances[byte] = (lane_len - byte % lane_len) as u8;
            byte += 1;
        }
        Self { ends: cast(ends), distances: cast(distances) }
    }
}

const ALL: LaneMap = LaneMap::new(4, 0);
const HALVES: [LaneMap; 2] = [LaneMap::new(8, 0), LaneMap::new(8, BATCH / 2)];

/// The ends of a batch's numbers, and the end before each.
#[derive(Clone, Copy)]
struct Ends<'a> {
    own: &'a [u16; BATCH],
    before: &'a [u16; BATCH],
}

struct ShortDecoder<'a, const SIGNED: bool> {
    isa: Avx512,
    padded: &'a [u8],
    /// How far ahead text is prefetched.
    lead: usize,
    /// A shuffle that repeats the last end of each half of a batch.
    last_of_half: __m256i,
    /// Of all magnitudes so far.
    all_bits: __m512i,
    /// The greatest values so far of all but a number's last eight digits.
    most_high: __m512i,
}

/// As [`Isa::decode_short`](crate::arch::Isa::decode_short).
#[inline(always)]
pub(super) fn decode<const SIGNED: bool>(isa: Avx512, job: ShortRows) -> Option<u32> {
    let ShortRows { stretch, rows, columns, order, scratch } = job;
    let values = bytemuck::must_cast_slice_mut(&mut scratch.0[..rows * order.len()]);
    let bits = decode_in_order::<SIGNED>(isa, stretch, values)?;
    for_fields!(order.len(), FIELDS => deal::<FIELDS>(values, order, columns));
    Some(bits)
}

/// Deals rows out to their columns. With a constant `LEN`, the compiler transposes by shuffles.
#[inline(always)]
fn deal<const LEN: usize>(values: &[i32], order: &[usize], columns: &mut [Column]) {
    let rows = values.as_chunks::<LEN>().0;
    let mut lanes = lanes_of::<LEN>(columns, order);
    assert!(rows.len() <= ROWS);
    for (index, row) in rows.iter().enumerate() {
        lanes.iter_mut().zip(row).for_each(|(lanes, &value)| lanes[index] = value);
    }
}

#[inline(always)]
fn decode_in_order<const SIGNED: bool>(
    isa: Avx512,
    stretch: &Stretch,
    values: &mut [i32],
) -> Option<u32> {
    let ends = &stretch.ends()[..values.len()];
    if ends.len() <= BATCH {
        return None;
    }
    let steps = ends[1..].iter().zip(ends).map(|(end, before)| end.wrapping_sub(*before));
    let mut decoder = ShortDecoder::<SIGNED> {
        isa,
        padded: stretch.padded(),
        lead: stretch.scanned + 4096,
        // Given the constant, the compiler takes seven instructions for the one.
        last_of_half: black_box(cast([[14u8, 15]; BATCH])),
        all_bits: ZERO,
        most_high: ZERO,
    };
    match steps.fold(ends[0] + 1, u16::max) {
        ..=4 => decoder.fill::<4>(ends, values),
        5..=8 => decoder.fill::<8>(ends, values),
        9..=16 => decoder.fill::<16>(ends, values),
        _ => return None,
    }
    let (all_bits, most_high) = avx512!(
        isa,
        (_mm512_reduce_or_epi32(decoder.all_bits), _mm512_reduce_max_epi32(decoder.most_high))
    );
    ShortRows::fits(most_high).then_some(u32::BITS - all_bits.leading_zeros())
}

impl<const SIGNED: bool> ShortDecoder<'_, SIGNED> {
    /// Takes more than a batch of `ends`, each at most `STEP` bytes after the one before it.
    #[inline(always)]
    fn fill<const STEP: usize>(&mut self, ends: &[u16], values: &mut [i32]) {
        let (own, mut before) = (ends.as_chunks().0, [u16::MAX; BATCH]);
        before[1..].copy_from_slice(&ends[..BATCH - 1]);
        let batches = values.as_chunks_mut().0;
        batches[0] = self.batch::<STEP>(Ends { own: &own[0], before: &before });
        let others = own[1..].iter().zip(ends[BATCH - 1..].as_chunks().0);
        for (batch, (own, before)) in batches[1..].iter_mut().zip(others) {
            *batch = self.batch::<STEP>(Ends { own, before });
        }
        // The last batch overlaps the one before it.
        if let (Some(batch), Some(own), Some(before)) =
            (values.last_chunk_mut(), ends.last_chunk(), ends[..ends.len() - 1].last_chunk())
        {
            *batch = self.batch::<STEP>(Ends { own, before });
        }
    }

    #[inline(always)]
    fn batch<const STEP: usize>(&mut self, ends: Ends) -> [i32; BATCH] {
        // Memory would otherwise be idle until the next stretch is indexed.
        let ahead = self.padded.as_ptr().wrapping_add(self.lead + usize::from(ends.own[0]));
        for line in 0..(STEP * BATCH / VECTOR_LEN).min(3) {
            self.isa.prefetch(ahead.wrapping_add(line * VECTOR_LEN));
        }
        let (magnitudes, negative) = match STEP {
            4 => self.tiny(ends),
            _ => self.by_halves::<STEP>(ends),
        };
        avx512!(self.isa, {
            self.all_bits = _mm512_or_si512(self.all_bits, magnitudes);
            cast(_mm512_mask_sub_epi32(magnitudes, negative, ZERO, magnitudes))
        })
    }

    /// The magnitudes, and a bit for each minus sign.
    #[inline(always)]
    fn tiny(&self, ends: Ends) -> (__m512i, u16) {
        let last = ends.own[BATCH - 1];
        let relative = self.relative(ends, cast([last; BATCH]));
        let bytes = self.gather::<false>(relative, &ALL, last, 0);
        let dashes = self.dashes(bytes);
        (self.fours(bytes), avx512!(self.isa, _mm512_test_epi32_mask(dashes, dashes)))
    }

    #[inline(always)]
    fn by_halves<const STEP: usize>(&mut self, ends: Ends) -> (__m512i, u16) {
        let origins =
            avx512!(self.isa, _mm256_shuffle_epi8(self.load(ends.own), self.last_of_half));
        let relative = self.relative(ends, origins);
        let lasts = [ends.own[BATCH / 2 - 1], ends.own[BATCH - 1]];
        if STEP == 8 {
            let first = self.gather::<false>(relative, &HALVES[0], lasts[0], 0);
            return self.eights(first, self.gather::<false>(relative, &HALVES[1], lasts[1], 0));
        }
        let (low, low_negative) = self.eights(
            self.gather::<true>(relative, &HALVES[0], lasts[0], 0),
            self.gather::<true>(relative, &HALVES[1], lasts[1], 0),
        );
        let (high, high_negative) = self.eights(
            self.gather::<true>(relative, &HALVES[0], lasts[0], 8),
            self.gather::<true>(relative, &HALVES[1], lasts[1], 8),
        );
        avx512!(self.isa, {
            self.most_high = _mm512_max_epi32(self.most_high, high);
            let high = _mm512_mullo_epi32(high, _mm512_set1_epi32(100_000_000));
            (_mm512_add_epi32(high, low), low_negative | high_negative)
        })
    }

    /// For a cast, the compiler would load the ends one by one.
    #[inline(always)]
    fn load(&self, ends: &[u16; BATCH]) -> __m256i {
        // SAFETY: both are 32 bytes, and `isa` vouches for the instruction.
        unsafe { _mm256_loadu_si256(ends.as_ptr().cast()) }
    }

    /// Both kinds of ends less their `origins`.
    #[inline(always)]
    fn relative(&self, Ends { own, before }: Ends, origins: __m256i) -> [__m512i; 2] {
        avx512!(
            self.isa,
            [
                _mm512_zextsi256_si512(_mm256_sub_epi16(self.load(own), origins)),
                _mm512_zextsi256_si512(_mm256_sub_epi16(self.load(before), origins)),
            ]
        )
    }

    /// Fills each lane with its number's last bytes but for `skipped`, from the one or two vectors
    /// of text before `origin`.
    #[inline(always)]
    fn gather<const TWO: bool>(
        &self,
        [own, before]: [__m512i; 2],
        map: &LaneMap,
        origin: u16,
        skipped: i8,
    ) -> __m512i {
        let window = self.padded[..FRONT_MARGIN + usize::from(origin)].last_chunk::<128>();
        let [far, near]: [__m512i; 2] = cast(*window.unwrap_or(&[0; _]));
        avx512!(self.isa, {
            let distances = _mm512_add_epi8(map.distances, _mm512_set1_epi8(skipped));
            let places = _mm512_max_epi8(
                _mm512_sub_epi8(_mm512_permutexvar_epi8(map.ends, own), distances),
                _mm512_permutexvar_epi8(map.ends, before),
            );
            match TWO {
                true => _mm512_permutex2var_epi8(far, places, near),
                false => _mm512_permutexvar_epi8(places, near),
            }
        })
    }

    /// Not 0 for each minus sign.
    #[inline(always)]
    fn dashes(&self, bytes: __m512i) -> __m512i {
        avx512!(self.isa, {
            let differences = _mm512_xor_si512(bytes, _mm512_set1_epi8(b'-' as i8));
            _mm512_subs_epu8(_mm512_set1_epi8(SIGNED.into()), differences)
        })
    }

    /// Each 32 bits become the value of their four digits.
    #[inline(always)]
    fn fours(&self, bytes: __m512i) -> __m512i {
        avx512!(self.isa, {
            let digits = _mm512_subs_epu8(bytes, _mm512_set1_epi8(b'0' as i8));
            let twos = _mm512_maddubs_epi16(digits, _mm512_set1_epi16(1 << 8 | 10));
            _mm512_madd_epi16(twos, _mm512_set1_epi32(1 << 16 | 100))
        })
    }

    /// The value of each 64 bits of both halves in order, and a bit for each with a minus sign.
    #[inline(always)]
    fn eights(&self, first: __m512i, second: __m512i) -> (__m512i, u16) {
        let dashes = [self.dashes(first), self.dashes(second)];
        avx512!(self.isa, {
            let fours = _mm512_packus_epi32(self.fours(first), self.fours(second));
            let eights = _mm512_madd_epi16(fours, _mm512_set1_epi32(1 << 16 | 10_000));
            let negative = _mm512_kunpackb(
                _mm512_test_epi64_mask(dashes[1], dashes[1]).into(),
                _mm512_test_epi64_mask(dashes[0], dashes[0]).into(),
            );
            // Packing takes from the halves in turn.
            (_mm512_permutexvar_epi64(cast([0u64, 2, 4, 6, 1, 3, 5, 7]), eights), negative)
        })
    }
}
