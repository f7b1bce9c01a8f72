//! Where a command's results go. A regular file is replaced in one step, or not at all.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::os::{self, FileId, Leftover};

/// Linux follows as many.
const MAX_LINKS: usize = 40;

pub(crate) struct Destination {
    file: File,
    name: String,
    replacement: Option<Replacement>,
}

/// A temporary file that is removed unless it takes its target's place.
struct Replacement {
    temporary: PathBuf,
    target: PathBuf,
}

/// What became of a destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileChange {
    Created,
    Changed,
    Unchanged,
}

impl Destination {
    /// Opens `path`, or for `None` or `-` standard output, unless it is one of `inputs`.
    pub fn open(path: Option<&Path>, inputs: &[FileId]) -> Result<Self> {
        let path = path.filter(|&path| path != Path::new("-"));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let unopened = |cause| Error::unopened(&name, cause);
        let target = path.map(resolve).transpose().map_err(unopened)?;
        let (existing, replaced) = match target {
            Some(Resolved::Path(target)) => match File::options().write(true).open(&target) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => (None, Some(target)),
                opened => {
                    let file = opened.map_err(unopened)?;
                    let is_regular = file.metadata().map_err(unopened)?.is_file();
                    (Some(file), is_regular.then_some(target))
                }
            },
            Some(Resolved::Descriptor(path)) => {
                (Some(File::options().append(true).open(path).map_err(unopened)?), None)
            }
            Some(Resolved::StandardOutput) | None => {
                (Some(os::standard_output().map_err(unopened)?), None)
            }
        };
        let id =
            replaced.as_deref().map_or_else(|| existing.as_ref().and_then(FileId::of), FileId::at);
        if id.is_some_and(|id| inputs.contains(&id)) {
            return Err(Error::usage(format!("{name} is also an input; write to another file")));
        }
        match (existing, replaced) {
            (Some(file), None) => {
                os::widen_pipe(&file);
                Ok(Self { file, name, replacement: None })
            }
            (existing, target) => {
                let (file, replacement) = Replacement::begin(target.unwrap_or_default(), existing)
                    .map_err(|cause| {
                        Error::unopened(format_args!("a temporary file beside {name}"), cause)
                    })?;
                Ok(Self { file, name, replacement: Some(replacement) })
            }
        }
    }

    pub fn is_regular_file(&self) -> bool {
        self.file.metadata().is_ok_and(|about| about.is_file())
    }

    /// Makes what was written the destination's content.
    pub fn finish(self) -> Result<()> {
        let closed = os::close(self.file);
        let replaced = closed.and_then(|()| self.replacement.map_or(Ok(()), Replacement::complete));
        replaced.map_err(|cause| Error::io(format_args!("write {}", self.name), cause))
    }

    /// As [`finish`](Self::finish), but leaves a file alone that already has that content.
    pub fn finish_if_changed(mut self) -> Result<FileChange> {
        let old = self.replacement.as_ref().map(|replacement| File::open(&replacement.target));
        let outcome = match old {
            Some(Ok(old)) if same_content(&old, &mut self.file).unwrap_or(false) => {
                return Ok(FileChange::Unchanged);
            }
            Some(Err(cause)) if cause.kind() == io::ErrorKind::NotFound => FileChange::Created,
            _ => FileChange::Changed,
        };
        self.finish().map(|()| outcome)
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let named =
            |cause: io::Error| io::Error::new(cause.kind(), format!("{}: {cause}", self.name));
        self.file.write(bytes).map_err(named)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Replacement {
    fn begin(target: PathBuf, existing: Option<File>) -> io::Result<(File, Self)> {
        // A rename cannot cross file systems, so the temporary file lies beside its target.
        let folder = target.parent().unwrap_or(Path::new(""));
        // Unlike `tempfile`'s own, these options leave the mode to the umask.
        let create =
            |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let (file, temporary) = os::with_leftovers(|leftovers| {
            let (file, path) =
                tempfile::Builder::new().prefix(".casemill-").make_in(folder, create)?.keep()?;
            leftovers.push(Leftover::file(&path));
            io::Result::Ok((file, path))
        })?;
        let replacement = Self { temporary, target };
        if let Some(existing) = existing {
            let about = existing.metadata()?;
            os::copy_owner(&about, &file);
            file.set_permissions(about.permissions())?;
        }
        Ok((file, replacement))
    }

    fn complete(self) -> io::Result<()> {
        fs::rename(&self.temporary, &self.target)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
        let gone = Leftover::file(&self.temporary);
        os::with_leftovers(|leftovers| leftovers.retain(|leftover| *leftover != gone));
    }
}

enum Resolved {
    Path(PathBuf),
    StandardOutput,
    /// Another open descriptor. The file behind it belongs to whoever opened it.
    Descriptor(PathBuf),
}

/// Follows symbolic links, since a rename would replace the link. The last may dangle.
fn resolve(path: &Path) -> io::Result<Resolved> {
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

/// The one name of the folder entry that writing to `path` would replace or create.
pub(crate) fn replaced_entry(path: &Path) -> Option<PathBuf> {
    let Ok(Resolved::Path(path)) = resolve(path) else { return None };
    Some(Path::new(".").join(&path).parent()?.canonicalize().ok()?.join(path.file_name()?))
}

fn same_content(mut old: &File, new: &mut File) -> io::Result<bool> {
    let mut left = new.metadata()?.len();
    if old.metadata()?.len() != left {
        return Ok(false);
    }
    new.rewind()?;
    let (mut old_bytes, mut new_bytes) = ([0; 1 << 15], [0; 1 << 15]);
    while left > 0 {
        let len = left.min(old_bytes.len() as u64) as usize;
        old.read_exact(&mut old_bytes[..len])?;
        new.read_exact(&mut new_bytes[..len])?;
        if old_bytes[..len] != new_bytes[..len] {
            return Ok(false);
        }
        left -= len as u64;
    }
    Ok(true)
}
