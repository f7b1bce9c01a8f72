//! Files and folders that are removed unless they are kept, even if a signal ends the process.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::os::{self, Leftover};

/// Paths stay as they were given: a sandbox may forbid searching the folders above them.
#[derive(Default)]
pub(super) struct Temporaries {
    /// A folder comes before its content.
    paths: Vec<PathBuf>,
}

/// A name in `folder` that nothing has yet.
pub(super) fn unused_name(folder: &Path) -> PathBuf {
    folder.join(format!(".casemill-{:016x}", RandomState::new().hash_one(std::process::id())))
}

impl Temporaries {
    pub fn create_file(&mut self, path: &Path, is_private: bool) -> io::Result<File> {
        self.create(path, |path| os::create_new(path, is_private))
    }

    /// Creates `path`, and any missing folders above it.
    pub fn create_folders(&mut self, path: &Path) -> io::Result<()> {
        if path.as_os_str().is_empty() || path.is_dir() {
            return Ok(());
        }
        let missing = path.parent().filter(|parent| !parent.exists());
        if let Some(parent) = missing {
            self.create_folders(parent)?;
        }
        match self.create(path, |path| fs::create_dir(path)) {
            // Another command has made it, or it is `new/..`.
            Err(_) if path.is_dir() => Ok(()),
            created => created,
        }
    }

    /// Takes on a path that something else will make.
    pub fn track(&mut self, path: &Path) {
        _ = self.create(path, |_| Ok(()));
    }

    fn create<T>(
        &mut self,
        path: &Path,
        make: impl FnOnce(&Path) -> io::Result<T>,
    ) -> io::Result<T> {
        os::with_leftovers(|leftovers| {
            let made = make(path)?;
            leftovers.push(Leftover::path(path));
            self.paths.push(path.into());
            Ok(made)
        })
    }
}

impl Drop for Temporaries {
    /// What has been renamed is no longer there, and a folder that now holds it is not empty.
    fn drop(&mut self) {
        for path in self.paths.iter().rev() {
            _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
        let gone: Vec<_> = self.paths.iter().map(|path| Leftover::path(path)).collect();
        os::with_leftovers(|leftovers| leftovers.retain(|leftover| !gone.contains(leftover)));
    }
}

/// A folder among the system's temporary files.
pub(crate) struct ScratchFolder {
    path: PathBuf,
    temporaries: Temporaries,
}

impl ScratchFolder {
    pub fn new() -> Result<Self> {
        let (path, mut temporaries) = (unused_name(&std::env::temp_dir()), Temporaries::default());
        let made = temporaries.create_folders(&path);
        made.map_err(|cause| Error::io("create a temporary folder", cause))?;
        Ok(Self { path, temporaries })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Has all that is in it now go when it does.
    pub fn adopt_contents(&mut self) {
        let entries = walkdir::WalkDir::new(&self.path).min_depth(1).into_iter().flatten();
        entries.for_each(|entry| self.temporaries.track(entry.path()));
    }

    /// The path for a file in it, which goes when it does.
    pub fn reserve(&mut self, name: &str) -> PathBuf {
        let path = self.path.join(name);
        self.temporaries.track(&path);
        path
    }
}

/// It has no name, and goes when it is closed.
pub(crate) fn scratch_file() -> Result<File> {
    tempfile::tempfile().map_err(|cause| Error::io("create a temporary file", cause))
}

/// One that holds `text`.
pub(crate) fn scratch_copy(text: &[u8]) -> Result<File> {
    let mut file = scratch_file()?;
    super::write_block(&mut file, text).map(|()| file)
}
