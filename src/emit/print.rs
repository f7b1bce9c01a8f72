//! Values one at a time, for answers that have no template.

use super::Text;

impl Text {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        match (bytes, self.room(bytes.len())) {
            // A call to copy one separator would cost more than the rest of a print.
            (&[byte], [slot, ..]) => *slot = byte,
            (_, room) => room[..bytes.len()].copy_from_slice(bytes),
        }
        self.len += bytes.len();
    }

    #[inline(always)]
    pub fn push_integer(&mut self, value: i128) {
        let Ok(value) = i64::try_from(value) else { return self.push_wide_integer(value) };
        if let Some(room) = self.room(MAX_NUMBER_LEN).first_chunk_mut() {
            self.len += write_number(value, room);
        }
    }

    /// The same, and a line end.
    #[inline(always)]
    pub fn push_integer_line(&mut self, value: i128) {
        let Ok(value) = i64::try_from(value) else {
            self.push_wide_integer(value);
            return self.push(b"\n");
        };
        if let Some(room) = self.room(MAX_NUMBER_LEN).first_chunk_mut() {
            let len = match usize::try_from(value).ok().and_then(|small| SHORT_LINES.get(small)) {
                Some(&line) => {
                    room[..4].copy_from_slice(&line.to_le_bytes());
                    line.ilog2() as usize / 8
                }
                None => write_number(value, room),
            };
            room[len % MAX_NUMBER_LEN] = b'\n';
            self.len += len + 1;
        }
    }

    #[cold]
    fn push_wide_integer(&mut self, value: i128) {
        self.push(itoa::Buffer::new().format(value).as_bytes());
    }
}

/// The room that [`write_number`] needs.
const MAX_NUMBER_LEN: usize = 32;

/// The line of each number below a thousand, the first byte lowest. Most answers are among them.
static SHORT_LINES: [u32; 1000] = {
    let (mut lines, mut number) = ([0; _], 0);
    while number < lines.len() {
        let (mut line, mut rest) = (b'\n' as u32, number as u32);
        while rest > 0 || line == b'\n' as u32 {
            (line, rest) = (line << 8 | (b'0' as u32 + rest % 10), rest / 10);
        }
        (lines[number], number) = (line, number + 1);
    }
    lines
};

/// The eight ASCII digits of a number below 10^8, the first in the lowest byte.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let fours = (value / 10_000) | ((value % 10_000) << 32);
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let pairs = hundreds | (fours - hundreds * 100) << 16;
    let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (pairs - tens * 10) << 8 | 0x3030_3030_3030_3030
}

/// Writes one number at the start of `room`, and returns its length.
#[inline(always)]
fn write_number(value: i64, room: &mut [u8; MAX_NUMBER_LEN]) -> usize {
    const LIMB: u64 = 100_000_000;
    const POWERS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, LIMB];
    room[0] = b'-';
    let (magnitude, sign) = (value.unsigned_abs(), usize::from(value < 0));
    let (leading, limbs) = match magnitude {
        ..LIMB => (magnitude, 0),
        _ if magnitude < LIMB * LIMB => (magnitude / LIMB, 1),
        _ => (magnitude / (LIMB * LIMB), 2),
    };
    let (first, digits) = match limbs > 0 && leading < SHORT_LINES.len() as u64 {
        true => (
            SHORT_LINES[leading as usize].into(),
            SHORT_LINES[leading as usize].ilog2() as usize / 8,
        ),
        false => {
            // The length does not wait for the digits, so that the next number need not either.
            let fewest = (((leading | 1).ilog2() + 1) * 1233) as usize >> 12;
            let digits = fewest + usize::from(leading | 1 >= POWERS[fewest]);
            (eight_digits(leading) >> (64 - 8 * digits), digits)
        }
    };
    let len = sign + digits + 8 * limbs;
    room[sign..][..8].copy_from_slice(&first.to_le_bytes());
    if limbs > 1 {
        room[len - 16..len - 8]
            .copy_from_slice(&eight_digits(magnitude / LIMB % LIMB).to_le_bytes());
    }
    if limbs > 0 {
        room[len - 8..len].copy_from_slice(&eight_digits(magnitude % LIMB).to_le_bytes());
    }
    len
}
