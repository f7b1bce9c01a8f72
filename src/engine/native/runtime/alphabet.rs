//! The characters that a text is made of.

/// A set of bytes, made for finding one that is not in it.
pub(super) struct Alphabet {
    has: [bool; 256],
    /// While there are few members, these are they, with the first repeated.
    few: [u8; 4],
    len: usize,
}

impl Default for Alphabet {
    fn default() -> Self {
        Self { has: [false; _], few: [0xff; _], len: 0 }
    }
}

impl Alphabet {
    pub fn add(&mut self, byte: u8) {
        self.has[usize::from(byte)] = true;
        self.few.iter_mut().skip(self.len).for_each(|slot| *slot = byte);
        self.len += 1;
    }

    pub fn first_stranger(&self, text: &[u8]) -> Option<usize> {
        // Comparisons, unlike a table, become vector instructions.
        let is_among_few =
            |byte: u8| self.few.iter().fold(false, |any, &member| any | (member == byte));
        let is_known = |run: &&[u8; 32]| match self.len <= self.few.len() {
            true => run.iter().fold(true, |all, &byte| all & is_among_few(byte)),
            false => run.iter().fold(true, |all, &byte| all & self.has[usize::from(byte)]),
        };
        let known = 32 * text.as_chunks().0.iter().take_while(is_known).count();
        text[known..].iter().position(|&byte| !self.has[usize::from(byte)]).map(|at| known + at)
    }
}
