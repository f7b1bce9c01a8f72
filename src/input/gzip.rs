//! gzip, with the archive's errors told apart from those of reading it.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

const BUFFER_LEN: usize = 32 << 10;

/// An archive's fault, as opposed to a failure to read it.
#[derive(Debug)]
pub(super) struct GzipError(io::Error);

impl fmt::Display for GzipError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.kind() {
            io::ErrorKind::UnexpectedEof => f.write_str("the gzip archive is truncated"),
            _ => write!(f, "the gzip archive is damaged: {}", self.0),
        }
    }
}

impl std::error::Error for GzipError {}

/// Wraps its reader's errors, so that they can be told from the decoder's own.
struct TaggedReader<R>(R);

impl<R: Read> Read for TaggedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|cause| io::Error::new(cause.kind(), ReadError(cause)))
    }
}

#[derive(Debug)]
struct ReadError(io::Error);

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for ReadError {}

/// Reads every member of an archive, and as `gzip` does, ignores zeros that pad its end.
pub(super) struct Gunzip<R> {
    /// `None` after the last.
    member: Option<GzDecoder<BufReader<TaggedReader<R>>>>,
    is_padded: bool,
}

impl<R: Read> Gunzip<R> {
    pub fn new(archive: R) -> Self {
        let archive = BufReader::with_capacity(BUFFER_LEN, TaggedReader(archive));
        Self { member: Some(GzDecoder::new(archive)), is_padded: false }
    }

    fn read_members(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !buffer.is_empty()) {
            if let len @ 1.. = member.read(buffer)? {
                return Ok(len);
            }
            let rest = member.get_mut().fill_buf()?;
            let zeros = rest.iter().take_while(|&&byte| byte == 0).count();
            if rest.is_empty() {
                self.member = None;
            } else if zeros > 0 {
                member.get_mut().consume(zeros);
                self.is_padded = true;
            } else if self.is_padded {
                return Err(io::Error::other("other data follows it"));
            } else {
                self.member = self.member.take().map(|ended| GzDecoder::new(ended.into_inner()));
            }
        }
        Ok(0)
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_members(buffer).map_err(|error| match error.downcast::<ReadError>() {
            Ok(ReadError(cause)) => cause,
            Err(damage) => io::Error::other(GzipError(damage)),
        })
    }
}
