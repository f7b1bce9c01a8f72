//! The vector parser for a reader that has no layout, and asks for one line at a time.

use std::sync::LazyLock;

use super::stream::NumberStream;
use crate::arch::Cpu;
use crate::parse::Grammar;
use crate::schema::{Schema, Style};

/// A buffer that has grown beyond this is not kept for the next line.
const MAX_KEPT_LEN: usize = 1 << 17;

/// It takes digits, signs, spaces and tabs, up to LF or CRLF, and declines any other line.
pub(crate) struct NumberLines {
    stream: NumberStream<'static>,
    gathered: Vec<i64>,
}

impl NumberLines {
    pub fn new(cpu: Cpu) -> Self {
        static NO_FIELDS: LazyLock<Schema> = LazyLock::new(|| Schema::one_line(&[]));
        Self {
            stream: NumberStream::new(Grammar::new(&NO_FIELDS, Style::Lenient), cpu),
            gathered: Vec::new(),
        }
    }

    /// Comes before a line of another text, or of one that has grown.
    pub fn forget(&mut self) {
        self.stream.forget();
    }

    /// The numbers of the line at `offset` in `text`, and its length with its end.
    #[inline]
    pub fn line_at(&mut self, text: &[u8], offset: usize) -> Option<(&[i64], usize)> {
        if self.gathered.capacity() > MAX_KEPT_LEN {
            self.gathered = Vec::new();
        }
        let (numbers, end) = self.stream.bare_line(text, offset, &mut self.gathered)?;
        Some((numbers, end - offset))
    }
}
