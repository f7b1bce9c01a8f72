//! Joins short spans of text with stores of one fixed size, each overwriting the last one's excess.

use crate::column::ROWS;

/// Spans are loaded this many at a time before any is stored. Some CPUs hold back every load until
/// the addresses of earlier stores are known, and each address here depends on the last load.
const BATCH: usize = 8;
const LARGEST_STORE: usize = 64;
/// How far stitching may read and write past the text.
pub(super) const OVERSHOOT: usize = 2 * BATCH * LARGEST_STORE;

/// A piece of an arena.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(super) struct Span {
    pub start: u32,
    pub length: u32,
}

pub(super) struct Stitcher {
    /// Row by row, and within a row part by part.
    in_order: Vec<Span>,
}

impl Stitcher {
    pub fn new(parts: usize) -> Self {
        Self { in_order: vec![Span::default(); parts * ROWS] }
    }

    /// Copies `rows` rows of `parts`, none over `longest`, to `room`, and returns their length.
    #[inline(always)]
    pub fn stitch(
        &mut self,
        parts: &[[Span; ROWS]],
        rows: usize,
        longest: usize,
        arena: &[u8],
        room: &mut [u8],
    ) -> usize {
        let spans = if let [only] = parts {
            &only[..rows]
        } else {
            for (first, part) in parts.iter().enumerate() {
                for (row, &span) in self.in_order.chunks_exact_mut(parts.len()).zip(&part[..rows]) {
                    row[first] = span;
                }
            }
            &self.in_order[..rows * parts.len()]
        };
        match longest {
            ..=8 => copy_fixed::<8>(spans, arena, room),
            9..=16 => copy_fixed::<16>(spans, arena, room),
            17..=32 => copy_fixed::<32>(spans, arena, room),
            33..=LARGEST_STORE => copy_fixed::<LARGEST_STORE>(spans, arena, room),
            _ => copy_exact(spans, arena, room),
        }
    }
}

#[inline(always)]
fn copy_fixed<const BYTES: usize>(spans: &[Span], arena: &[u8], room: &mut [u8]) -> usize {
    let (batches, rest) = spans.as_chunks::<BATCH>();
    let last_start = arena[BYTES..].len();
    let mut written = 0;
    for batch in batches {
        let mut loaded = [([0; BYTES], 0); BATCH];
        for ((bytes, length), span) in loaded.iter_mut().zip(batch) {
            // These limits never bind. They let the compiler drop its bounds checks.
            bytes.copy_from_slice(&arena[(span.start as usize).min(last_start)..][..BYTES]);
            *length = span.length as usize % (2 * BYTES);
        }
        let (out, mut end) = (&mut room[written..][..2 * BATCH * BYTES], 0);
        for (bytes, length) in loaded {
            out[end..][..BYTES].copy_from_slice(&bytes);
            end += length;
        }
        written += end;
    }
    written + copy_exact(rest, arena, &mut room[written..])
}

fn copy_exact(spans: &[Span], arena: &[u8], room: &mut [u8]) -> usize {
    spans.iter().fold(0, |written, &Span { start, length }| {
        let bytes = &arena[start as usize..][..length as usize];
        room[written..][..bytes.len()].copy_from_slice(bytes);
        written + bytes.len()
    })
}
