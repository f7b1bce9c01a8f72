//! UTF-16 as UTF-8. Test files are nearly all ASCII, which only has to be narrowed.

use std::io::{self, BufRead, Read};

const BUFFER_LEN: usize = 16 << 10;
/// So many characters are narrowed at a time.
const RUN: usize = 512;

/// A broken character becomes U+FFFD, which the parser refuses in its place.
pub(super) struct Utf16<R> {
    source: R,
    is_big_endian: bool,
    /// The first `undecoded` bytes wait for the rest of their character.
    encoded: Box<[u8; BUFFER_LEN]>,
    undecoded: usize,
    text: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> Utf16<R> {
    /// `source` starts after the byte-order mark.
    pub fn new(source: R, is_big_endian: bool) -> Self {
        let (encoded, text) = (Box::new([0; _]), io::Cursor::default());
        Self { source, is_big_endian, encoded, undecoded: 0, text }
    }

    /// Replaces the text with what one read brings, and returns false at the end.
    fn decode_more(&mut self) -> io::Result<bool> {
        let received = self.source.read(&mut self.encoded[self.undecoded..])?;
        let len = BUFFER_LEN.min(self.undecoded + received);
        self.text.set_position(0);
        let text = self.text.get_mut();
        text.clear();
        if received == 0 && len > 0 {
            text.extend("\u{fffd}".bytes());
        }
        let decoded = match (received, self.is_big_endian) {
            (0, _) => len,
            (_, true) => decode(&self.encoded[..len], u16::from_be_bytes, text),
            (_, false) => decode(&self.encoded[..len], u16::from_le_bytes, text),
        };
        self.encoded.copy_within(decoded..len, 0);
        self.undecoded = len - decoded;
        Ok(len > 0)
    }
}

/// Copies whole runs of ASCII from the start of `encoded`, and returns how many characters.
fn narrow(encoded: &[u8], unit: impl Fn([u8; 2]) -> u16, buffer: &mut [u8]) -> usize {
    let (runs, mut len) = (encoded.as_chunks().0.as_chunks::<RUN>().0, 0);
    for (pairs, bytes) in runs.iter().zip(buffer.as_chunks_mut::<RUN>().0) {
        let mut all = 0;
        for (&pair, byte) in pairs.iter().zip(bytes) {
            (all, *byte) = (all | unit(pair), unit(pair) as u8);
        }
        if all >= 0x80 {
            break;
        }
        len += RUN;
    }
    len
}

/// Appends the whole characters of `encoded` to `text`, and returns how many bytes they took.
fn decode(encoded: &[u8], unit: impl Fn([u8; 2]) -> u16, text: &mut Vec<u8>) -> usize {
    let pairs = match encoded.as_chunks().0 {
        [whole @ .., last] if (0xd800..0xdc00).contains(&unit(*last)) => whole,
        whole => whole,
    };
    let units = pairs.iter().map(|&pair| unit(pair));
    if units.clone().fold(0, |all, unit| all | unit) < 0x80 {
        text.extend(units.map(|unit| unit as u8));
    } else {
        for character in char::decode_utf16(units) {
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            text.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
    }
    2 * pairs.len()
}

impl<R: BufRead> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let mut len = self.text.read(buffer)?;
            if len == 0 && self.undecoded == 0 && buffer.len() >= RUN {
                len = match self.is_big_endian {
                    true => narrow(self.source.fill_buf()?, u16::from_be_bytes, buffer),
                    false => narrow(self.source.fill_buf()?, u16::from_le_bytes, buffer),
                };
                self.source.consume(2 * len);
            }
            if len > 0 || buffer.is_empty() || !self.decode_more()? {
                return Ok(len);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn it_agrees_with_the_standard_library_however_the_bytes_arrive() {
        for seed in 0..2000 {
            let random = &mut Random::new(seed);
            let alphabet = [0x31, 0x0a, 0x7f, 0x80, 0x3100, 0x2212, 0xd83d, 0xde00];
            let (len, letters) = (random.pick(&[0, 1, 5, 40, 9000]), 1 + random.below(8));
            let units: Vec<u16> = (0..len).map(|_| random.pick(&alphabet[..letters])).collect();
            let is_big_endian = random.one_in(2);
            let bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
            let mut encoded: Vec<u8> = units.iter().copied().flat_map(bytes).collect();
            let mut expected = String::from_utf16_lossy(&units);
            if units.last() != Some(&0xd83d) && random.one_in(4) {
                encoded.push(b'1');
                expected.push(char::REPLACEMENT_CHARACTER);
            }
            let (first, second) = encoded.split_at(random.below(encoded.len() + 1));
            let found = io::read_to_string(Utf16::new(first.chain(second), is_big_endian));
            assert!(found.unwrap() == expected, "seed {seed}");
        }
    }
}
