//! Tables for listing where numbers end, with a vector unit and no branch.
//!
//! At most one number ends in a pair of bytes, so each 16-bit lane of text gives one place or none,
//! and a shuffle closes the gaps.

/// The place of each pair in 64 bytes.
pub(super) const PAIRS: [u16; 32] = {
    let (mut places, mut pair) = ([0; _], 0);
    while pair < places.len() {
        places[pair] = 2 * pair as u16;
        pair += 1;
    }
    places
};

/// For each set of eight lanes, the shuffle of bytes that brings them to the front.
pub(super) static COMPRESSIONS: [u128; 256] = {
    let (mut table, mut set) = ([0; _], 1);
    while set < table.len() {
        // Lane `k` is the bytes `2k` and `2k + 1`. The other lanes are a smaller set.
        let first_lane = 0x0100 + 0x0202 * set.trailing_zeros() as u128;
        table[set] = table[set & (set - 1)] << 16 | first_lane;
        set += 1;
    }
    table
};

/// A word's bits become bytes with a shuffle that makes eight copies of each of its bytes, and a
/// test of one bit in each copy.
pub(super) const COPIES: [[u8; 8]; 8] =
    [[0; 8], [1; 8], [2; 8], [3; 8], [4; 8], [5; 8], [6; 8], [7; 8]];
pub(super) const WEIGHTS: [[u8; 8]; 8] = [[1, 2, 4, 8, 16, 32, 64, 128]; 8];
