//! Line ends, and positions in text.

/// DOS's end-of-file mark.
pub(crate) const CTRL_Z: u8 = 0x1a;

/// The length of the line end that `bytes` starts with, or 0.
#[inline(always)]
pub(crate) fn line_end_len(bytes: &[u8]) -> usize {
    match bytes {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        // What a CRLF becomes when it is written in text mode on Windows.
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', ..] => 1,
        _ => 0,
    }
}

fn find_line_end(bytes: &[u8]) -> Option<usize> {
    memchr::memchr2(b'\n', b'\r', bytes)
}

/// A place in a text. Both numbers count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u64,
    pub column: u64,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position after `text`, which starts here.
    pub fn after(self, text: &[u8]) -> Self {
        let (mut rest, mut line_ends) = (text, 0);
        while let Some(end) = find_line_end(rest) {
            rest = &rest[end + line_end_len(&rest[end..])..];
            line_ends += 1;
        }
        self.after_counted(text, line_ends)
    }

    /// As [`after`](Self::after), for a text whose line ends have been counted.
    pub fn after_counted(self, text: &[u8], line_ends: u64) -> Self {
        let (column, last_line) = match memchr::memrchr2(b'\n', b'\r', text) {
            Some(end) => (1, &text[end + 1..]),
            None => (self.column, text),
        };
        let characters = last_line.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        Self { line: self.line + line_ends, column: column + characters as u64 }
    }
}
