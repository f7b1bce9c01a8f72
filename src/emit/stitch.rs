//! Joins short ranges of text with stores of one fixed size, each overwriting the last one's
//! excess.

use crate::schema::ROWS;

/// So many ranges are looked up before any is copied. Some CPUs hold back every load until the
/// addresses of earlier stores are known, and each address here depends on the last length.
const BATCH: usize = 8;
const MAX_STORE_LEN: usize = 64;
/// How far stitching may read and write past the text.
pub(super) const OVERSHOOT: usize = 2 * BATCH * MAX_STORE_LEN;

/// A piece of an arena.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(super) struct TextRange {
    pub start: u32,
    pub length: u32,
}

pub(super) struct Stitcher {
    /// Row by row, and within a row part by part.
    in_order: Vec<TextRange>,
}

impl Stitcher {
    pub fn new(parts: usize) -> Self {
        Self { in_order: vec![TextRange::default(); parts * ROWS] }
    }

    /// Copies `rows` rows of `parts`, none over `longest`, to `room`, and returns their length.
    #[inline(always)]
    pub fn stitch(
        &mut self,
        parts: &[[TextRange; ROWS]],
        rows: usize,
        longest: usize,
        arena: &[u8],
        room: &mut [u8],
    ) -> usize {
        let ranges = if let [only] = parts {
            &only[..rows]
        } else {
            for (first, part) in parts.iter().enumerate() {
                for (row, &range) in self.in_order.chunks_exact_mut(parts.len()).zip(&part[..rows])
                {
                    row[first] = range;
                }
            }
            &self.in_order[..rows * parts.len()]
        };
        match longest {
            ..=8 => copy_fixed::<8>(ranges, arena, room),
            9..=16 => copy_fixed::<16>(ranges, arena, room),
            17..=32 => copy_fixed::<32>(ranges, arena, room),
            33..=MAX_STORE_LEN => copy_fixed::<MAX_STORE_LEN>(ranges, arena, room),
            _ => copy_exact(ranges, arena, room),
        }
    }
}

#[inline(always)]
fn copy_fixed<const BYTES: usize>(ranges: &[TextRange], arena: &[u8], room: &mut [u8]) -> usize {
    let (batches, rest) = ranges.as_chunks::<BATCH>();
    let last_start = arena[BYTES..].len();
    let mut written = 0;
    for batch in batches {
        let mut sources = [(&[0; BYTES], 0); BATCH];
        for ((bytes, length), range) in sources.iter_mut().zip(batch) {
            // These limits never bind. They let the compiler drop its bounds checks.
            *bytes = arena[(range.start as usize).min(last_start)..].first_chunk().unwrap_or(bytes);
            *length = range.length as usize % (2 * BYTES);
        }
        let (out, mut end) = (&mut room[written..][..2 * BATCH * BYTES], 0);
        for (bytes, length) in sources {
            out[end..][..BYTES].copy_from_slice(bytes);
            end += length;
        }
        written += end;
    }
    written + copy_exact(rest, arena, &mut room[written..])
}

fn copy_exact(ranges: &[TextRange], arena: &[u8], room: &mut [u8]) -> usize {
    ranges.iter().fold(0, |written, &TextRange { start, length }| {
        let bytes = &arena[start as usize..][..length as usize];
        room[written..][..bytes.len()].copy_from_slice(bytes);
        written + bytes.len()
    })
}
