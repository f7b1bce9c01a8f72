//! Filling text up to a width, as Python's format specifications do.

/// Where a number stands within its padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Align {
    Left,
    Centre,
    #[default]
    Right,
    /// The padding goes between the sign and the digits.
    AfterSign,
}

/// A least width for a number, as in Python's format specifications.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Padding {
    pub width: usize,
    /// An ASCII character.
    pub fill: u8,
    pub align: Align,
}

impl Padding {
    pub const NONE: Self = Self { width: 0, fill: b' ', align: Align::Right };

    pub fn around(self, text: &str) -> String {
        let mut padded = Vec::new();
        self.apply(text, |piece| padded.extend_from_slice(piece));
        String::from_utf8_lossy(&padded).into_owned()
    }

    /// Passes the pieces of `text`, padded, to `put`.
    pub fn apply(self, text: &str, mut put: impl FnMut(&[u8])) {
        let missing = self.width.saturating_sub(text.chars().count());
        let (before, sign) = match self.align {
            Align::Left => (0, 0),
            Align::Centre => (missing / 2, 0),
            Align::Right => (missing, 0),
            Align::AfterSign => (missing, usize::from(text.starts_with('-'))),
        };
        let (sign, rest) = text.as_bytes().split_at(sign);
        put(sign);
        (0..before).for_each(|_| put(&[self.fill]));
        put(rest);
        (before..missing).for_each(|_| put(&[self.fill]));
    }
}
