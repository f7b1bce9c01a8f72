//! [Short numbers](crate::arch::short), from windows of sixteen bytes.
//!
//! A window ends with a number, and holds `N` neighbours of one row: one, two or four. Their
//! lengths choose a shuffle that moves each to the end of a lane of its own, behind zeros.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::must_cast as cast;

use super::Avx2;
use crate::arch::Isa;
use crate::arch::index::FRONT_MARGIN;
use crate::arch::short::{Scratch, ShortRows, for_fields, lanes_of};
use crate::schema::ROWS;

const WINDOW: usize = 16;
/// The rows of one vector of results.
const GROUP: usize = 8;
/// In a shuffle, this gives a zero.
const NOTHING: u8 = 0x80;

/// The shuffles for windows of `N` numbers.
struct Shuffles<const N: usize>;

impl<const N: usize> Shuffles<N> {
    const LANE: usize = WINDOW / N;
    const COUNT: usize = Self::LANE.pow(N as u32);
    /// In base `LANE`, an index has a digit for each number's [width](measure), the last lowest.
    const TABLE: &[u128; 256] = &{
        let (mut table, mut index) = ([0; _], 0);
        while index < Self::COUNT {
            let (mut shuffle, mut widths) = ([NOTHING; WINDOW], index);
            let (mut lane_end, mut end) = (WINDOW, WINDOW);
            while lane_end > 0 {
                let (width, mut back) = (widths % Self::LANE, 1);
                while back <= width {
                    shuffle[lane_end - back] = (end - back) as u8;
                    back += 1;
                }
                (lane_end, end, widths) = (lane_end - Self::LANE, end - back, widths / Self::LANE);
            }
            table[index] = u128::from_le_bytes(shuffle);
            index += 1;
        }
        table
    };

    /// How many bytes into the table the shuffle for these `widths` is.
    #[inline(always)]
    fn offset(widths: [u16; N]) -> usize {
        let (mut word, mut weights) = (0, 0);
        for (place, width) in widths.into_iter().enumerate() {
            word |= u64::from(width) << (16 * place);
            let weight = WINDOW * Self::LANE.pow((N - 1 - place) as u32);
            weights |= (weight as u64) << (48 - 16 * place);
        }
        // One multiplication weighs them all, and adds them up in the highest sixteen bits.
        if N == 1 { WINDOW * word as usize } else { (word.wrapping_mul(weights) >> 48) as usize }
    }
}

/// As [`Isa::decode_short`](crate::arch::Isa::decode_short).
#[inline(always)]
pub(super) fn decode<const SIGNED: bool>(isa: Avx2, job: ShortRows) -> Option<u32> {
    for_fields!(job.order.len(), FIELDS => isa.enter(
        #[inline(always)]
        |isa| decode_rows::<FIELDS, SIGNED>(isa, job)
    ))
}

#[inline(always)]
fn decode_rows<const FIELDS: usize, const SIGNED: bool>(isa: Avx2, job: ShortRows) -> Option<u32> {
    let ends = &job.stretch.ends()[..job.rows * FIELDS];
    let widest = measure(ends, widths_in(job.scratch))?;
    // SAFETY: the widths have just been measured, and each arm's are below `WINDOW / N`.
    unsafe {
        match widest {
            ..4 if FIELDS >= 4 => decode_windows::<FIELDS, 4, SIGNED>(isa, job),
            ..8 if FIELDS >= 2 => decode_windows::<FIELDS, 2, SIGNED>(isa, job),
            // A lone word is quicker to decode than a window.
            8..16 => decode_windows::<FIELDS, 1, SIGNED>(isa, job),
            _ => None,
        }
    }
}

/// Room in which the second width, where [`measure`]'s loop starts, is aligned.
#[inline(always)]
fn widths_in(scratch: &mut Scratch) -> &mut [u16] {
    &mut bytemuck::must_cast_slice_mut(&mut scratch.0)[align_of::<Scratch>() / 2 - 1..]
}

/// A number's width is all that follows the byte after the one before it. Returns the greatest.
#[inline(always)]
fn measure(ends: &[u16], widths: &mut [u16]) -> Option<u16> {
    let (&first, others) = ends.split_first()?;
    let mut widest = first;
    widths[0] = first;
    for ((width, end), before) in widths[1..].iter_mut().zip(others).zip(ends) {
        *width = end.wrapping_sub(*before).wrapping_sub(1);
        widest = widest.max(*width);
    }
    Some(widest)
}

/// # Safety
///
/// The scratch must hold the width of each number, and all must be below `WINDOW / N`.
#[inline(always)]
unsafe fn decode_windows<const FIELDS: usize, const N: usize, const SIGNED: bool>(
    isa: Avx2,
    job: ShortRows,
) -> Option<u32> {
    let ShortRows { stretch, rows, columns, order, scratch } = job;
    assert!(rows <= ROWS);
    let (numbers, padded) = (rows * FIELDS, rows.next_multiple_of(GROUP) * FIELDS);
    let (ends, widths) = (&stretch.ends()[..padded], &mut widths_in(scratch)[..padded]);
    // The rows that fill the last group become 0.
    widths[numbers..].fill(0);

    let (text, table) = (stretch.padded().as_ptr(), Shuffles::<N>::TABLE.as_ptr());
    let mut decoder = GroupDecoder::<N, SIGNED> { isa, all_bits: ZERO, most_high: ZERO };
    // The last window of a row may overlap the one before it.
    for first in (0..FIELDS).step_by(N).map(|first| first.min(FIELDS - N)) {
        let mut lanes = lanes_of::<N>(columns, &order[first..]);
        for group in 0..rows.div_ceil(GROUP) {
            // SAFETY: the window's numbers are in a row of the group. Every end is inside the text,
            // which the front margin precedes, and widths that small keep inside the table.
            let load = |row: usize| unsafe {
                let number = (group * GROUP + row) * FIELDS + first;
                let end = *ends.get_unchecked(number + N - 1);
                let shuffle =
                    Shuffles::<N>::offset(widths.as_ptr().add(number).cast::<[_; N]>().read());
                let window = text.add(FRONT_MARGIN - WINDOW + usize::from(end));
                [window.cast(), table.byte_add(shuffle).cast()]
                    .map(|at: *const __m128i| at.read_unaligned())
            };
            let values = decoder.decode([
                [load(0), load(4)],
                [load(1), load(5)],
                [load(2), load(6)],
                [load(3), load(7)],
            ]);
            for (lanes, values) in lanes.iter_mut().zip(values) {
                lanes.as_chunks_mut::<GROUP>().0[group] = cast(values);
            }
        }
    }
    let all_bits = cast::<_, [u32; GROUP]>(decoder.all_bits).iter().fold(0, |all, bits| all | bits);
    let most_high = cast::<_, [i32; GROUP]>(decoder.most_high).into_iter().fold(0, i32::max);
    ShortRows::fits(most_high).then_some(u32::BITS - all_bits.leading_zeros())
}

const ZERO: __m256i = cast([0; GROUP]);

struct GroupDecoder<const N: usize, const SIGNED: bool> {
    isa: Avx2,
    /// Of all magnitudes so far.
    all_bits: __m256i,
    /// The greatest values so far of all but a number's last eight digits.
    most_high: __m256i,
}

impl<const N: usize, const SIGNED: bool> GroupDecoder<N, SIGNED> {
    /// Takes the window and the shuffle of the rows 0 and 4, 1 and 5 and so on.
    #[inline(always)]
    fn decode(&mut self, rows: [[[__m128i; 2]; 2]; 4]) -> [__m256i; N] {
        let isa = self.isa;
        avx2!(isa, {
            let (mut twos, mut dashes) = ([ZERO; 4], [ZERO; 4]);
            for (row, [low, high]) in rows.into_iter().enumerate() {
                let window = _mm256_set_m128i(high[0], low[0]);
                let bytes = _mm256_shuffle_epi8(window, _mm256_set_m128i(high[1], low[1]));
                let digits = _mm256_subs_epu8(bytes, _mm256_set1_epi8(b'0' as i8));
                twos[row] = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
                dashes[row] = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b'-' as i8));
            }
            let (mut values, dashes) = (self.magnitudes(twos), self.dashes(dashes));
            for (values, dashes) in values.iter_mut().zip(dashes) {
                self.all_bits = _mm256_or_si256(self.all_bits, *values);
                if SIGNED {
                    let positive = _mm256_cmpeq_epi32(dashes, ZERO);
                    *values = _mm256_sub_epi32(positive, _mm256_xor_si256(*values, positive));
                }
            }
            values
        })
    }

    /// From the value of each two digits of four rows.
    #[inline(always)]
    fn magnitudes(&mut self, twos: [__m256i; 4]) -> [__m256i; N] {
        avx2!(self.isa, {
            if N == 4 {
                let mut fours = twos;
                for fours in &mut fours {
                    *fours = _mm256_madd_epi16(*fours, _mm256_set1_epi32(1 << 16 | 100));
                }
                return first_of(self.quarters(fours));
            }
            let mut eights = [ZERO; 2];
            for (eights, &[a, b]) in eights.iter_mut().zip(twos.as_chunks().0) {
                let twos = _mm256_packus_epi16(a, b);
                let fours = _mm256_maddubs_epi16(twos, _mm256_set1_epi16(1 << 8 | 100));
                *eights = _mm256_madd_epi16(fours, _mm256_set1_epi32(1 << 16 | 10_000));
            }
            let [high, low] = self.halves(eights);
            if N == 2 {
                return first_of([high, low]);
            }
            self.most_high = _mm256_max_epi32(self.most_high, high);
            [_mm256_add_epi32(_mm256_mullo_epi32(high, _mm256_set1_epi32(100_000_000)), low); N]
        })
    }

    /// Not 0 for each number whose lane of four rows is not.
    #[inline(always)]
    fn dashes(&self, [a, b, c, d]: [__m256i; 4]) -> [__m256i; N] {
        avx2!(self.isa, {
            let (first, second) = (_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            match N {
                4 => first_of(self.quarters([a, b, c, d])),
                2 => first_of(self.halves([first, second])),
                _ => [_mm256_packs_epi32(first, second); N],
            }
        })
    }

    /// The even and the odd of eight 32-bit lanes, in both halves of the vectors.
    #[inline(always)]
    fn halves(&self, [a, b]: [__m256i; 2]) -> [__m256i; 2] {
        avx2!(
            self.isa,
            [
                cast(_mm256_shuffle_ps::<0b10_00_10_00>(cast(a), cast(b))),
                cast(_mm256_shuffle_ps::<0b11_01_11_01>(cast(a), cast(b))),
            ]
        )
    }

    /// Every fourth of sixteen.
    #[inline(always)]
    fn quarters(&self, [a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
        let ([even_ab, odd_ab], [even_cd, odd_cd]) = (self.halves([a, b]), self.halves([c, d]));
        let ([first, third], [second, fourth]) =
            (self.halves([even_ab, even_cd]), self.halves([odd_ab, odd_cd]));
        [first, second, third, fourth]
    }
}

/// For a branch in which the two lengths are the same.
#[inline(always)]
fn first_of<const LEN: usize, const N: usize>(vectors: [__m256i; LEN]) -> [__m256i; N] {
    from_fn(|index| vectors[index])
}
