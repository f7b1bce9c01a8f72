//! One field of a chunk of cases that are not flat: its items, and where each list starts.

use std::ops::Range;

use super::Field;

#[derive(Clone, Debug, Default)]
pub(crate) struct FieldValues {
    /// A lone integer of each case. Any other field is in the buffers below.
    pub integers: Vec<i128>,
    /// Integers, the bits of floats, or where each string ends in `text`.
    pub items: Vec<i64>,
    text: Vec<u8>,
    /// Where each float that was parsed is spelt in its block.
    pub spellings: Vec<Range<usize>>,
    /// In a list of lists, where each inner one starts in `items`.
    list_starts: Vec<usize>,
    /// Where each case starts in `items`, or for a list of lists in `list_starts`.
    case_starts: Vec<usize>,
}

impl FieldValues {
    pub fn clear(&mut self) {
        self.integers.clear();
        self.items.clear();
        self.text.clear();
        self.spellings.clear();
        self.list_starts.clear();
        self.case_starts.clear();
    }

    #[inline]
    pub fn start_case(&mut self, field: &Field) {
        match field.depth() {
            0 => {}
            1 => self.case_starts.push(self.items.len()),
            _ => self.case_starts.push(self.list_starts.len()),
        }
    }

    /// Adds a case in which the field is this list.
    #[inline]
    pub fn push_list(&mut self, items: impl Iterator<Item = i64>) {
        self.case_starts.push(self.items.len());
        self.items.extend(items);
    }

    /// The same for several, each a start and a length among `numbers`.
    #[inline(always)]
    pub fn push_lists(&mut self, numbers: &[i64], lists: impl Iterator<Item = (usize, usize)>) {
        /// Copying so many and dropping the surplus takes no branch on a short list's length.
        const BATCH: usize = 24;
        for (first, len) in lists {
            let start = self.items.len();
            self.case_starts.push(start);
            match numbers[first..].first_chunk::<BATCH>() {
                Some(batch) if len <= BATCH => self.items.extend_from_slice(batch),
                _ => self.items.extend_from_slice(&numbers[first..][..len]),
            }
            self.items.truncate(start + len);
        }
    }

    /// Comes before the items that `field` has on a line.
    #[inline]
    pub fn start_line(&mut self, field: &Field) {
        if field.depth() == 2 {
            self.list_starts.push(self.items.len());
        }
    }

    /// Only a lone integer may be beyond 64 bits.
    #[inline]
    pub fn push_integer(&mut self, field: &Field, value: i128) {
        if field.depth() == 0 { self.integers.push(value) } else { self.items.push(value as i64) }
    }

    pub fn push_text(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
        self.items.push(self.text.len() as i64);
    }

    /// How many integers there are, for [`truncate`](Self::truncate).
    #[inline]
    pub fn mark(&self) -> [usize; 2] {
        [self.integers.len(), self.items.len()]
    }

    pub fn truncate(&mut self, [integers, items]: [usize; 2]) {
        self.integers.truncate(integers);
        self.items.truncate(items);
    }

    /// The items of a case, or for a list of lists its inner lists.
    #[inline]
    pub fn of_case(&self, field: &Field, row: usize) -> Range<usize> {
        let end = if field.depth() == 2 { self.list_starts.len() } else { self.items.len() };
        self.case_starts[row]..self.case_starts.get(row + 1).copied().unwrap_or(end)
    }

    pub fn of_last_case(&self, field: &Field) -> Range<usize> {
        self.of_case(field, self.case_starts.len() - 1)
    }

    /// The items of an inner list.
    pub fn of_list(&self, list: usize) -> Range<usize> {
        self.list_starts[list]..self.list_starts.get(list + 1).copied().unwrap_or(self.items.len())
    }

    pub fn of_last_list(&self) -> Range<usize> {
        self.list_starts.last().map_or(0..0, |&start| start..self.items.len())
    }

    #[inline]
    pub fn text(&self, item: usize) -> &[u8] {
        let start = item.checked_sub(1).map_or(0, |before| self.items[before]);
        &self.text[start as usize..self.items[item] as usize]
    }
}
