//! gzip, with the archive's errors told apart from those of reading it.

use std::fmt;
use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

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

pub(super) struct Gunzip<R>(MultiGzDecoder<TaggedReader<R>>);

impl<R: Read> Gunzip<R> {
    pub fn new(archive: R) -> Self {
        Self(MultiGzDecoder::new(TaggedReader(archive)))
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.downcast::<ReadError>() {
            Ok(ReadError(cause)) => cause,
            Err(damage) => io::Error::other(GzipError(damage)),
        })
    }
}
