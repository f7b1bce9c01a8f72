//! What an input's first bytes say about it, and the decoders that follow from that.

use std::io::{BufReader, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::feed::Feed;
use super::gzip::Gunzip;
use crate::error::{Error, Result};
use crate::lines::Position;
use crate::schema::Style;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Utf8WithBom,
    Utf16,
    Gzip,
    /// What it is, and the command that turns it into text.
    Foreign(&'static str, &'static str),
}

const UTF_8_BOM: &[u8] = b"\xef\xbb\xbf";
const UTF_32: Encoding = Encoding::Foreign("UTF-32 text", "iconv -f UTF-32 -t UTF-8");

/// UTF-32's mark starts with UTF-16's, so it comes first. `#` stands for any byte.
const SIGNATURES: [(&[u8], Encoding); 10] = [
    (UTF_8_BOM, Encoding::Utf8WithBom),
    (b"\xff\xfe\0\0", UTF_32),
    (b"\0\0\xfe\xff", UTF_32),
    (b"\xff\xfe", Encoding::Utf16),
    (b"\xfe\xff", Encoding::Utf16),
    (b"\x1f\x8b", Encoding::Gzip),
    (b"\x28\xb5\x2f\xfd", Encoding::Foreign("a zstd archive", "zstd -dc")),
    (b"\xfd7zXZ\0", Encoding::Foreign("an xz archive", "xz -dc")),
    (b"PK\x03\x04", Encoding::Foreign("a zip archive", "unzip -p")),
    (b"BZh#1AY&SY", Encoding::Foreign("a bzip2 archive", "bzip2 -dc")),
];

/// Whether they agree as far as both go.
fn agree(signature: &[u8], bytes: &[u8]) -> bool {
    signature.iter().zip(bytes).all(|(&expected, &byte)| expected == byte || expected == b'#')
}

fn encoding_of(bytes: &[u8]) -> Option<Encoding> {
    let starts_with = |signature: &[u8]| signature.len() <= bytes.len() && agree(signature, bytes);
    SIGNATURES.iter().find(|(signature, _)| starts_with(signature)).map(|&(_, format)| format)
}

/// Whether `content` starts as something other than plain text does.
pub(crate) fn is_encoded(content: impl Read) -> bool {
    let mut start = Vec::new();
    content.take(16).read_to_end(&mut start).is_ok() && encoding_of(&start).is_some()
}

/// Waits for no more bytes than it takes to tell, since a person may be typing them.
fn sniff(feed: &mut Feed) -> Result<Option<Encoding>> {
    let undecided = |bytes: &[u8]| {
        SIGNATURES
            .iter()
            .any(|(signature, _)| signature.len() > bytes.len() && agree(signature, bytes))
    };
    feed.read_until(|bytes| !undecided(bytes))
        .map(encoding_of)
        .map_err(|error| error.or_at(Position::START))
}

/// Turns a feed of a file's bytes into one of UTF-8 text without a byte-order mark.
pub(crate) fn decode(mut feed: Feed<'_>, style: Style, block_len: usize) -> Result<Feed<'_>> {
    let mut format = sniff(&mut feed)?;
    if format == Some(Encoding::Gzip) && style != Style::Strict {
        feed = feed.through(Gunzip::new, block_len);
        format = sniff(&mut feed)?;
    }
    let refuse = |message: &str| Err(Error::data(Position::START, message));
    let foreign = |what, command| {
        refuse(&format!("this is {what}; pipe it in with `{command} FILE | casemill ...`"))
    };
    match (format, style) {
        (None, _) => Ok(feed),
        (Some(Encoding::Foreign(what, command)), _) => foreign(what, command),
        (Some(Encoding::Gzip), Style::Strict) => foreign("a gzip archive", "gzip -dc"),
        (Some(Encoding::Gzip), _) => foreign("a gzip archive inside another", "gzip -dc"),
        (Some(Encoding::Utf8WithBom), Style::Strict) => {
            refuse("found a UTF-8 byte-order mark (BOM), expected none")
        }
        (Some(Encoding::Utf16), Style::Strict) => refuse("found UTF-16 text, expected ASCII"),
        (Some(Encoding::Utf8WithBom), _) => {
            feed.skip(UTF_8_BOM.len());
            Ok(feed)
        }
        (Some(Encoding::Utf16), _) => {
            let encoding = if feed.available()[0] == 0xfe { UTF_16BE } else { UTF_16LE };
            feed.skip(size_of::<u16>());
            // The decoder starts by taking three bytes at once, and a pause would lose some.
            feed.read_until(|bytes| bytes.len() >= 3)?;
            let mut builder = DecodeReaderBytesBuilder::new();
            builder.encoding(Some(encoding)).bom_sniffing(false);
            // A broken character becomes U+FFFD, which the parser refuses in its place. The
            // decoder needs room for all of that.
            Ok(feed.through(|feed| BufReader::new(builder.build(feed)), block_len))
        }
    }
}
