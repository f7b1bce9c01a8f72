//! Where a command's results go. A regular file is replaced in one step, or not at all, where its
//! folder allows a rename.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::protected::Protected;
use super::resolve::{Resolved, resolve};
use super::temporary::{Temporaries, unused_name};
use super::write_block;
use crate::error::{Error, Result};
use crate::os;

pub(crate) struct Destination {
    file: File,
    name: String,
    replacement: Option<Replacement>,
}

/// How a temporary file is to take its target's place.
struct Replacement {
    target: PathBuf,
    /// The temporary file's name. It has none if the target's folder takes no new files.
    temporary: Option<PathBuf>,
    _cleanup: Temporaries,
}

/// What became of a destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileChange {
    Created,
    Changed,
    Unchanged,
}

impl Destination {
    /// Opens `path`, or for `None` or `-` standard output.
    pub fn open(path: Option<&Path>, protected: &Protected) -> Result<Self> {
        Self::open_with(path, protected, Self::replacing)
    }

    /// Writes a short `text` over what `path` holds. A judge's sandbox may allow no more than that.
    pub fn overwrite(path: &Path, protected: &Protected, text: &str) -> Result<()> {
        let mut destination = Self::open_with(Some(path), protected, |target, name| {
            let file = File::create(target).map_err(|cause| Error::unopened(&name, cause))?;
            Ok(Self { file, name, replacement: None })
        })?;
        write_block(&mut destination, text.as_bytes())?;
        destination.finish()
    }

    fn open_with(
        path: Option<&Path>,
        protected: &Protected,
        open_path: impl FnOnce(PathBuf, String) -> Result<Self>,
    ) -> Result<Self> {
        let path = path.filter(|&path| path != Path::new("-"));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let opened = match path.map_or(Ok(Resolved::StandardOutput), resolve) {
            Ok(Resolved::Path(target)) => {
                protected.refuse_path(&target, &name)?;
                return open_path(target, name);
            }
            Ok(Resolved::Descriptor(path)) => File::options().append(true).open(path),
            Ok(Resolved::StandardOutput) => os::standard_output(),
            Err(cause) => Err(cause),
        };
        let file = opened.map_err(|cause| Error::unopened(&name, cause))?;
        protected.refuse_file(&file, &name)?;
        Ok(Self::direct(file, name))
    }

    fn direct(file: File, name: String) -> Self {
        os::widen_pipe(&file);
        Self { file, name, replacement: None }
    }

    fn replacing(target: PathBuf, name: String) -> Result<Self> {
        let opened = File::options().write(true).open(&target);
        let existing = match opened {
            Ok(file) if os::regular_len(&file).is_some() => file.metadata().ok(),
            Ok(device) => return Ok(Self::direct(device, name)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::unopened(name, cause)),
        };
        let (file, replacement) = Replacement::begin(target, existing).map_err(|cause| {
            Error::unopened(format_args!("a temporary file beside {name}"), cause)
        })?;
        Ok(Self { file, name, replacement: Some(replacement) })
    }

    pub fn is_regular_file(&self) -> bool {
        os::regular_len(&self.file).is_some()
    }

    /// Makes what was written the destination's content.
    pub fn finish(self) -> Result<()> {
        let finished = match self.replacement {
            Some(replacement) => replacement.complete(self.file),
            None => os::close(self.file),
        };
        finished.map_err(|cause| Error::io(format_args!("write {}", self.name), cause))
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
    fn begin(target: PathBuf, existing: Option<fs::Metadata>) -> io::Result<(File, Self)> {
        // A rename cannot cross file systems, so the temporary file lies beside its target.
        let path = unused_name(target.parent().unwrap_or(Path::new("")));
        let mut cleanup = Temporaries::default();
        let (file, temporary) = match (cleanup.create_file(&path, existing.is_some()), existing) {
            (Ok(file), Some(about)) => {
                os::copy_access(&about, &file).map(|()| (file, Some(path)))?
            }
            (Err(cause), Some(_)) if forbids_replacing(&cause) => (tempfile::tempfile()?, None),
            (created, _) => (created?, Some(path)),
        };
        Ok((file, Self { target, temporary, _cleanup: cleanup }))
    }

    fn complete(self, file: File) -> io::Result<()> {
        let mut content = file.try_clone()?;
        os::close(file)?;
        match self.temporary.as_ref().map(|temporary| fs::rename(temporary, &self.target)) {
            Some(Err(cause)) if forbids_replacing(&cause) => {}
            Some(renamed) => return renamed,
            None => {}
        }
        // No signal may leave it half copied.
        os::with_leftovers(|_| overwrite_in_place(&self.target, &mut content))
    }
}

/// Takes all the room that `content` needs before it changes a byte that `target` holds.
fn overwrite_in_place(target: &Path, content: &mut File) -> io::Result<()> {
    let mut target = File::options().write(true).open(target)?;
    let (old_len, new_len) = (target.metadata()?.len(), content.metadata()?.len());
    let shared_len = old_len.min(new_len);
    let mut copy = |range: Range<u64>, target: &mut File| {
        content.seek(SeekFrom::Start(range.start))?;
        target.seek(SeekFrom::Start(range.start))?;
        io::copy(&mut Read::by_ref(content).take(range.end - range.start), target)
    };
    // A network's file system tells of a full disk only when it is made to write.
    let grown = os::fill_holes(&target, shared_len)
        .and_then(|()| copy(shared_len..new_len, &mut target))
        .and_then(|_| target.sync_data());
    grown.inspect_err(|_| _ = target.set_len(old_len))?;
    copy(0..shared_len, &mut target)?;
    target.set_len(new_len)?;
    os::close(target)
}

/// A read-only or sticky folder, or a mount, allows a file only to be written in place.
fn forbids_replacing(cause: &io::Error) -> bool {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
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
