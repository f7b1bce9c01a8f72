//! The list of the files that casemill wrote in a folder, by which it knows what it may replace.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// Judges refuse hidden files.
pub(super) const NAME: &str = "casemill.manifest";
const HEADING: &str =
    "# casemill wrote these files. It renews those that are unchanged and were not given to it.";
/// That of release 0.2.0, whose lines do not say which files were given.
const FIRST_HEADING: &str =
    "# casemill wrote these files, and may replace those that have not changed.";
/// What that release called the tests that it drew, after their numbers.
const FIRST_LABELS: [&str; 12] = [
    "all",
    "borders",
    "branches",
    "edges",
    "exhaustive",
    "large",
    "many",
    "max",
    "mixed",
    "sample",
    "small",
    "uniform",
];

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

/// Where a file's content comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Casemill,
    /// The setter gave it, so it stays until it is given again.
    Given(GivenFile),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct GivenFile {
    /// A hash of the way to the folder that it came from, or 0 if that is not known.
    pub source: u32,
    /// Whether it was a test that casemill had drawn there.
    pub is_drawn: bool,
}

impl GivenFile {
    /// The way from the `package` to the `folder` stays the same when their project is moved.
    pub fn source_at(folder: &Path, package: &Path) -> u32 {
        let whole = |path: &Path| {
            let path = Path::new(".").join(path);
            path.canonicalize().unwrap_or(path)
        };
        let (folder, start) = (whole(folder), whole(package.parent().unwrap_or(package)));
        let way = pathdiff::diff_paths(&folder, start).unwrap_or(folder);
        let mut crc = flate2::Crc::new();
        way.iter().for_each(|step| crc.update(&[step.as_encoded_bytes(), b"/"].concat()));
        crc.sum().max(1)
    }
}

/// The files by their names within the folder.
#[derive(Default)]
pub(super) struct Manifest(pub BTreeMap<PathBuf, (Fingerprint, Origin)>);

impl Manifest {
    pub fn read(folder: &Path) -> Option<Self> {
        let text = fs::read_to_string(folder.join(NAME)).ok()?;
        let mut lines = text.lines();
        let heading = lines.next().filter(|heading| [HEADING, FIRST_HEADING].contains(heading))?;
        let mut files: BTreeMap<_, _> = lines.filter_map(read_entry).collect();
        if heading == FIRST_HEADING {
            for (_, (_, origin)) in files.iter_mut().filter(|(name, _)| was_given_at_first(name)) {
                *origin = Origin::Given(GivenFile::default());
            }
        }
        Some(Self(files))
    }

    /// Leaves only the files that are still in `folder` as they were written.
    pub fn drop_changed(&mut self, folder: &Path) {
        self.0.retain(|name, &mut (fingerprint, _)| {
            let is_linked =
                |above: &Path| above != Path::new("") && folder.join(above).is_symlink();
            !name.ancestors().any(is_linked)
                && Fingerprint::at(&folder.join(name)) == Some(fingerprint)
        });
    }
}

/// `[given|drawn SOURCE] CRC LENGTH NAME`.
fn read_entry(line: &str) -> Option<(PathBuf, (Fingerprint, Origin))> {
    let (origin, rest) = match line.split_once(' ')? {
        (word @ ("given" | "drawn"), rest) => {
            let (source, rest) = rest.split_once(' ')?;
            let source = u32::from_str_radix(source, 16).ok()?;
            (Origin::Given(GivenFile { source, is_drawn: word == "drawn" }), rest)
        }
        _ => (Origin::Casemill, line),
    };
    let mut words = rest.splitn(3, ' ');
    let crc = u32::from_str_radix(words.next()?, 16).ok()?;
    let len = words.next()?.parse().ok()?;
    let name = PathBuf::from(words.next()?);
    let is_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
    is_inside.then_some((name, (Fingerprint { crc, len }, origin)))
}

/// Whether release 0.2.0 can only have had a file of this `name` from `--tests` or `--reference`.
fn was_given_at_first(name: &Path) -> bool {
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    let is_drawn = stem.split_once('-').is_some_and(|(number, label)| {
        number.parse::<u32>().is_ok() && FIRST_LABELS.contains(&label)
    });
    let is_input = name.extension().is_some_and(|kind| kind == "in");
    (name.starts_with("data") && is_input && !is_drawn)
        || (name.starts_with("submissions") && !name.ends_with("solve.py"))
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING}")?;
        for (name, (Fingerprint { crc, len }, origin)) in &self.0 {
            if let Origin::Given(GivenFile { source, is_drawn }) = origin {
                write!(f, "{} {source:08x} ", if *is_drawn { "drawn" } else { "given" })?;
            }
            let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
            writeln!(f, "{crc:08x} {len} {}", parts.join("/").replace(['\n', '\r'], " "))?;
        }
        Ok(())
    }
}
