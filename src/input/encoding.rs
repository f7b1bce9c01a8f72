//! What an input's first bytes say about it, and the decoders that follow from that.

use std::fmt;
use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::feed::Feed;
use crate::error::{Error, Position, Result};
use crate::parse::Style;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Utf8WithBom,
    Utf16,
    Gzip,
    /// What it is, and the command that turns it into text.
    Foreign(&'static str, &'static str),
}

const UTF_8_BOM: &[u8] = b"\xef\xbb\xbf";
const UTF_32: Format = Format::Foreign("UTF-32 text", "iconv -f UTF-32 -t UTF-8");

/// UTF-32's mark starts with UTF-16's, so it comes first.
const SIGNATURES: [(&[u8], Format); 10] = [
    (UTF_8_BOM, Format::Utf8WithBom),
    (b"\xff\xfe\0\0", UTF_32),
    (b"\0\0\xfe\xff", UTF_32),
    (b"\xff\xfe", Format::Utf16),
    (b"\xfe\xff", Format::Utf16),
    (b"\x1f\x8b", Format::Gzip),
    (b"\x28\xb5\x2f\xfd", Format::Foreign("a zstd archive", "zstd -dc")),
    (b"\xfd7zXZ\0", Format::Foreign("an xz archive", "xz -dc")),
    (b"PK\x03\x04", Format::Foreign("a zip archive", "unzip -p")),
    (b"BZh", Format::Foreign("a bzip2 archive", "bzip2 -dc")),
];

fn format_of(bytes: &[u8]) -> Option<Format> {
    SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)).map(|&(_, format)| format)
}

/// Waits for no more bytes than it takes to tell, since a person may be typing them.
fn sniff(feed: &mut Feed) -> Result<Option<Format>> {
    let undecided = |bytes: &[u8]| {
        SIGNATURES
            .iter()
            .any(|(signature, _)| signature.len() > bytes.len() && signature.starts_with(bytes))
    };
    feed.read_until(|bytes| !undecided(bytes))
        .map(format_of)
        .map_err(|error| error.or_at(Position::START))
}

pub(super) fn needs_decoder(bytes: &[u8]) -> bool {
    matches!(format_of(bytes), Some(Format::Gzip | Format::Utf16))
}

/// Turns a feed of a file's bytes into one of UTF-8 text without a byte-order mark.
pub(super) fn decode(mut feed: Feed<'_>, style: Style, block_len: usize) -> Result<Feed<'_>> {
    let mut format = sniff(&mut feed)?;
    if format == Some(Format::Gzip) && style != Style::Strict {
        feed = feed.through(|feed| Gunzip(MultiGzDecoder::new(Marked(feed))), block_len);
        format = sniff(&mut feed)?;
    }
    let refuse = |message: &str| Err(Error::data(Position::START, message));
    let foreign = |what, command| {
        refuse(&format!("this is {what}; pipe it in with `{command} FILE | casemill ...`"))
    };
    match (format, style) {
        (None, _) => Ok(feed),
        (Some(Format::Foreign(what, command)), _) => foreign(what, command),
        (Some(Format::Gzip), Style::Strict) => foreign("a gzip archive", "gzip -dc"),
        (Some(Format::Gzip), _) => foreign("a gzip archive inside another", "gzip -dc"),
        (Some(Format::Utf8WithBom), Style::Strict) => {
            refuse("found a UTF-8 byte-order mark (BOM), expected none")
        }
        (Some(Format::Utf16), Style::Strict) => refuse("found UTF-16 text, expected ASCII"),
        (Some(Format::Utf8WithBom), _) => {
            feed.skip(UTF_8_BOM.len());
            Ok(feed)
        }
        (Some(Format::Utf16), _) => {
            let big_endian = feed.available()[0] == 0xfe;
            let encoding = if big_endian { encoding_rs::UTF_16BE } else { encoding_rs::UTF_16LE };
            // A broken character becomes U+FFFD, which the parser refuses in its place.
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder.encoding(Some(encoding));
            // The decoder loses the end of its text if that is read into less than a character.
            Ok(feed.through(|feed| BufReader::new(decoder.build(feed)), block_len))
        }
    }
}

/// An archive's fault, as opposed to a failure to read it.
#[derive(Debug)]
pub(super) struct Damage(io::Error);

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.kind() {
            io::ErrorKind::UnexpectedEof => f.write_str("the gzip archive is truncated"),
            _ => write!(f, "the gzip archive is damaged: {}", self.0),
        }
    }
}

impl std::error::Error for Damage {}

/// Wraps its reader's errors, so that they can be told from the decoder's own.
struct Marked<R>(R);

impl<R: Read> Read for Marked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|cause| io::Error::new(cause.kind(), Unread(cause)))
    }
}

#[derive(Debug)]
struct Unread(io::Error);

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Unread {}

struct Gunzip<R>(MultiGzDecoder<Marked<R>>);

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.downcast::<Unread>() {
            Ok(Unread(cause)) => cause,
            Err(damage) => io::Error::other(Damage(damage)),
        })
    }
}
