//! What writing to a path would write to.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::os::FileId;

/// Linux follows as many.
const MAX_LINKS: usize = 40;

pub(super) enum Resolved {
    Path(PathBuf),
    StandardOutput,
    /// Another open descriptor. The file behind it belongs to whoever opened it.
    Descriptor(PathBuf),
}

/// Follows symbolic links, since a rename would replace the link. The last may dangle.
pub(super) fn resolve(path: &Path) -> io::Result<Resolved> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"]
            .iter()
            .any(|name| path == Path::new(name))
        {
            return Ok(Resolved::StandardOutput);
        }
        if path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") {
            return Ok(Resolved::Descriptor(path));
        }
        match fs::read_link(&path) {
            Ok(link) => path = path.parent().unwrap_or(Path::new("")).join(link),
            Err(_) if names_a_folder(&path) => return Err(io::ErrorKind::IsADirectory.into()),
            Err(_) => return Ok(Resolved::Path(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether it exists or not, as `answers/` does.
fn names_a_folder(path: &Path) -> bool {
    let name = path.file_name().map(OsStr::as_encoded_bytes);
    !name.is_some_and(|name| path.as_os_str().as_encoded_bytes().ends_with(name))
}

/// A name in a folder, which need not be taken yet. It is the same for every path that leads there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FolderEntry(FileId, OsString);

impl FolderEntry {
    /// The last name of `path` itself, be that a link or not.
    pub fn named(path: &Path) -> Option<Self> {
        Some(Self(FileId::at(Path::new(".").join(path).parent()?)?, path.file_name()?.into()))
    }

    /// The one that writing to `path` would replace or create.
    pub fn behind(path: &Path) -> Option<Self> {
        let Ok(Resolved::Path(path)) = resolve(path) else { return None };
        Self::named(&path)
    }
}
