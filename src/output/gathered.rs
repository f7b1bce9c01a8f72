//! Writes in large, even pieces, which a file system caches much faster than ragged ones.

use std::io::{self, Write};

use super::write_block;
use crate::error::Result;

const PIECE: usize = 256 << 10;

/// Holds back what does not fill a piece, even when flushed, so it is only for output that nobody
/// waits on.
pub(crate) struct Gathered<W> {
    output: W,
    piece: Vec<u8>,
    /// How much of a full piece is written.
    written: usize,
}

impl<W: Write> Gathered<W> {
    /// Runs `write`, and then writes the rest of what it gave, even if it failed.
    pub fn during<T>(output: W, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut gathered = Self { output, piece: Vec::with_capacity(PIECE), written: 0 };
        let result = write(&mut gathered);
        write_block(&mut gathered.output, &gathered.piece[gathered.written..]).and(result)
    }
}

impl<W: Write> Write for Gathered<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while self.piece.len() == PIECE {
            match self.output.write(&self.piece[self.written..])? {
                0 => return Ok(0),
                len if self.written + len < PIECE => self.written += len,
                _ => {
                    self.piece.clear();
                    self.written = 0;
                }
            }
        }
        let len = bytes.len().min(PIECE - self.piece.len());
        self.piece.extend_from_slice(&bytes[..len]);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    /// Takes a little at a time, and is interrupted in between.
    #[derive(Default)]
    struct InterruptedWriter {
        taken: Vec<u8>,
        interrupted: bool,
    }

    impl Write for InterruptedWriter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.interrupted = !self.interrupted;
            if self.interrupted {
                Err(io::ErrorKind::Interrupted.into())
            } else {
                self.taken.write(&bytes[..bytes.len().min(99_999)])
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn all_that_came_before_an_error_is_written() {
        for len in [0, 1, PIECE - 1, PIECE, PIECE + 1, 3 * PIECE + 7] {
            let bytes = (0..len).map(|at| (at % 251) as u8).collect::<Vec<_>>();
            let mut output = InterruptedWriter::default();
            let result = Gathered::during(&mut output, |gathered| {
                bytes.chunks(61_001).try_for_each(|block| write_block(gathered, block))?;
                Err::<(), _>(Error::usage("bad input"))
            });
            assert_eq!(result.unwrap_err().to_string(), "bad input");
            assert!(output.taken == bytes, "{len}");
        }
    }
}
