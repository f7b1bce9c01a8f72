//! The rules for the bytes between numbers, on flags of either kind: a byte or a bit for each.

use std::ops::{BitAnd, BitOr, Not};

use super::Isa;

/// Text is classified in steps of this many bytes.
pub(crate) const STEP: usize = 64;
const HALF: usize = STEP / 2;

/// How closely the text between digits is examined. Each level costs a little more.
pub(crate) mod scrutiny {
    /// Digits and separators are ordinary.
    pub const UNSIGNED: u8 = 0;
    /// So is a minus sign that starts a number.
    pub const SIGNED: u8 = 1;
    /// As `SIGNED`, but a leading zero, `-0` or a separator after no digit is irregular.
    pub const CANONICAL: u8 = 2;
    /// As `CANONICAL`, but a space after a separator is ordinary.
    pub const SPACED: u8 = 3;
}

#[derive(Clone, Copy, Default)]
struct Classes<F> {
    digit: F,
    zero: F,
    minus: F,
    gap: F,
    space: F,
}

#[derive(Default)]
struct ByteFlags<F> {
    /// The byte after a number.
    end: F,
    ordinary: F,
    minus: F,
    irregular: F,
}

#[inline(always)]
fn examine<const SCRUTINY: u8, F>([two_before, before, now]: [Classes<F>; 3]) -> ByteFlags<F>
where
    F: Copy + Default + BitAnd<Output = F> + BitOr<Output = F> + Not<Output = F>,
{
    let mut found = ByteFlags { end: before.digit & !now.digit, ..ByteFlags::default() };
    if SCRUTINY >= scrutiny::SIGNED {
        found.minus = now.minus;
        found.irregular = now.minus & before.digit | before.minus & !now.digit;
    }
    if SCRUTINY >= scrutiny::CANONICAL {
        found.irregular = found.irregular
            | before.minus & now.zero
            | !two_before.digit & before.zero & now.digit
            | now.gap & !before.digit;
    }
    if SCRUTINY >= scrutiny::SPACED {
        found.ordinary = before.gap & now.space;
    }
    ByteFlags { ordinary: found.ordinary | now.digit | now.gap | found.minus, ..found }
}

/// What has been seen in the steps of a stretch.
pub(crate) struct Census {
    /// How many bytes are ordinary. The others are line ends, and what should not be there.
    pub ordinary: usize,
    /// Never at `UNSIGNED`, where a minus sign is not ordinary.
    pub has_minus: bool,
    /// Whether ordinary bytes stand in a forbidden order.
    pub is_irregular: bool,
}

/// Takes a census in vector registers, for each place of a step.
pub(super) struct ByteCensus {
    ordinary: [u8; STEP],
    /// Both halves of a step share these, which then stay in registers.
    minus: [u8; HALF],
    irregular: [u8; HALF],
    /// Moves the digits to the top of the signed range, where one comparison finds them.
    digit_bias: u8,
}

impl ByteCensus {
    #[inline(always)]
    pub fn new() -> Self {
        // Given the constant, the compiler makes the comparison unsigned, which AVX2 lacks.
        let digit_bias = std::hint::black_box(i8::MAX as u8 - b'9');
        Self { ordinary: [0; STEP], minus: [0; HALF], irregular: [0; HALF], digit_bias }
    }

    /// Takes in a step, the last of `text`, and returns all ones for each byte after a number.
    #[inline(always)]
    pub fn take<const SCRUTINY: u8>(
        &mut self,
        text: [&[u8; STEP]; 3],
        separator: u8,
    ) -> [u8; STEP] {
        let mut ends = [0; STEP];
        self.take_half::<SCRUTINY>(text, 0, separator, &mut ends);
        self.take_half::<SCRUTINY>(text, HALF, separator, &mut ends);
        ends
    }

    #[inline(always)]
    fn take_half<const SCRUTINY: u8>(
        &mut self,
        text: [&[u8; STEP]; 3],
        start: usize,
        separator: u8,
        ends: &mut [u8; STEP],
    ) {
        let (flag, digit_bias) = (|holds: bool| u8::from(holds).wrapping_neg(), self.digit_bias);
        let classes = |byte: u8| Classes {
            digit: flag(byte.wrapping_add(digit_bias) as i8 > i8::MAX - 10),
            zero: flag(byte == b'0'),
            minus: flag(byte == b'-'),
            gap: flag(byte == separator),
            space: flag(byte == b' '),
        };
        for place in 0..HALF {
            let at = start + place;
            let bytes = [classes(text[0][at]), classes(text[1][at]), classes(text[2][at])];
            let found = examine::<SCRUTINY, u8>(bytes);
            self.ordinary[at] = self.ordinary[at].wrapping_sub(found.ordinary);
            self.minus[place] |= found.minus;
            self.irregular[place] |= found.irregular;
            ends[at] = found.end;
        }
    }

    #[inline(always)]
    pub fn total(self) -> Census {
        let ordinary: u16 = self.ordinary.iter().map(|&count| u16::from(count)).sum();
        let any = |flags: [u8; HALF]| flags.iter().fold(0, |any, flag| any | flag) != 0;
        let (has_minus, is_irregular) = (any(self.minus), any(self.irregular));
        Census { ordinary: ordinary.into(), has_minus, is_irregular }
    }
}

/// Takes a census in machine words, where a comparison [gives bits](Isa::COMPARES_TO_BITS).
#[derive(Default)]
pub(super) struct BitCensus {
    last: Classes<u64>,
    ordinary: usize,
    minus: u64,
    irregular: u64,
}

impl BitCensus {
    /// Takes in the next step, and returns a bit for each byte after a number.
    #[inline(always)]
    pub fn take<const SCRUTINY: u8>(&mut self, isa: impl Isa, step: &[u8; STEP], gap: u8) -> u64 {
        let now = Classes {
            digit: isa.digits(step),
            zero: isa.matches(step, b'0'),
            minus: isa.matches(step, b'-'),
            gap: isa.matches(step, gap),
            space: isa.matches(step, b' '),
        };
        let last = std::mem::replace(&mut self.last, now);
        let earlier = |bytes: u32| {
            let shifted = |now: u64, last: u64| now << bytes | last >> (u64::BITS - bytes);
            Classes {
                digit: shifted(now.digit, last.digit),
                zero: shifted(now.zero, last.zero),
                minus: shifted(now.minus, last.minus),
                gap: shifted(now.gap, last.gap),
                space: shifted(now.space, last.space),
            }
        };
        let found = examine::<SCRUTINY, u64>([earlier(2), earlier(1), now]);
        self.ordinary += found.ordinary.count_ones() as usize;
        self.minus |= found.minus;
        self.irregular |= found.irregular;
        found.end
    }

    #[inline(always)]
    pub fn total(self) -> Census {
        let (has_minus, is_irregular) = (self.minus != 0, self.irregular != 0);
        Census { ordinary: self.ordinary, has_minus, is_irregular }
    }
}
