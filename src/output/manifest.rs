//! The list of the files that casemill wrote in a folder, by which it knows what it may replace.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// Judges refuse hidden files.
pub(super) const NAME: &str = "casemill.manifest";
const HEADING: &str = "# casemill wrote these files, and may replace those that have not changed.";

/// Tells a file from an edited or another one, though not from a forged one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint {
    crc: u32,
    len: u64,
}

impl Fingerprint {
    pub fn of(content: impl Read) -> io::Result<Self> {
        let mut reader = flate2::CrcReader::new(content);
        let len = io::copy(&mut reader, &mut io::sink())?;
        Ok(Self { crc: reader.crc().sum(), len })
    }

    /// Of a regular file that is no link.
    pub fn at(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok().filter(|about| about.is_file())?;
        File::open(path).and_then(Self::of).ok()
    }
}

pub(super) fn spell(files: &BTreeMap<PathBuf, Fingerprint>) -> String {
    files.iter().fold(format!("{HEADING}\n"), |mut text, (name, Fingerprint { crc, len })| {
        let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
        _ = writeln!(text, "{crc:08x} {len} {}", parts.join("/"));
        text
    })
}

/// The listed files that are still as they were written; `None` if there is no list.
pub(super) fn unchanged_files(folder: &Path) -> Option<Vec<PathBuf>> {
    let text = fs::read_to_string(folder.join(NAME)).ok()?;
    let unchanged = |line: &str| {
        let mut words = line.splitn(3, ' ');
        let (crc, len) =
            (u32::from_str_radix(words.next()?, 16).ok()?, words.next()?.parse().ok()?);
        let name = PathBuf::from(words.next()?);
        let is_inside = name.components().all(|part| matches!(part, Component::Normal(_)))
            && name
                .ancestors()
                .all(|above| above == Path::new("") || !folder.join(above).is_symlink());
        (is_inside && Fingerprint::at(&folder.join(&name)) == Some(Fingerprint { crc, len }))
            .then_some(name)
    };
    let mut lines = text.lines();
    (lines.next()? == HEADING).then(|| lines.filter_map(unchanged).collect())
}
