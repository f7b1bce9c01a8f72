//! Answers that are one of a few short words, printed four rows at a time.

use super::stitch::TextRange;
use super::template::{Part, Template};
use crate::schema::ROWS;

const WORDS_PER_PHRASE: usize = 4;
const BITS_PER_WORD: usize = 2;
const MAX_WORD_LEN: usize = 8;
/// Multiplying by this gathers the low two bits of each of four bytes in the highest byte.
const GATHER: u32 = 0x0104_1040;

/// Every sequence of four words.
pub(super) struct Phrases {
    pub column: usize,
    /// The first row's word is in the lowest bits of the index.
    table: Box<[TextRange; 256]>,
    pub longest: usize,
}

impl Phrases {
    /// Adds the phrases to `arena`, if `template` is that simple.
    pub fn of(template: &Template, arena: &mut Vec<u8>) -> Option<Self> {
        let [Part::Word { column, words }] = &template.parts[..] else { return None };
        if words.len() > 1 << BITS_PER_WORD || template.longest() > MAX_WORD_LEN {
            return None;
        }
        let table = std::array::from_fn(|phrase| {
            let start = arena.len();
            let indices = (0..WORDS_PER_PHRASE)
                .map(|row| (phrase >> (BITS_PER_WORD * row)) % (1 << BITS_PER_WORD));
            for word in indices.map_while(|index| words.get(index)) {
                arena.extend_from_slice(word.as_bytes());
            }
            TextRange { start: start as u32, length: (arena.len() - start) as u32 }
        });
        Some(Self {
            column: *column,
            table: Box::new(table),
            longest: WORDS_PER_PHRASE * template.longest(),
        })
    }

    /// Fills `ranges` with a phrase for each four of `indices`, and returns how many that makes and
    /// the indices that are left over. Each index must be a word's, or it spoils its neighbours.
    #[inline(always)]
    pub fn look_up<'i>(
        &self,
        indices: &'i [i32],
        ranges: &mut [TextRange; ROWS],
    ) -> (usize, &'i [i32]) {
        let (fours, rest) = indices.as_chunks::<WORDS_PER_PHRASE>();
        let mut bytes = [0; ROWS];
        bytes.iter_mut().zip(indices).for_each(|(byte, &index)| *byte = index as u8);
        for (range, four) in ranges[..fours.len()].iter_mut().zip(bytes.as_chunks().0) {
            let phrase = u32::from_le_bytes(*four).wrapping_mul(GATHER) >> 24;
            *range = self.table[phrase as usize];
        }
        (fours.len(), rest)
    }
}
