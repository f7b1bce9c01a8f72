//! Keeps two commands from renewing one folder at the same time.

use std::fs::File;
use std::path::Path;

use crate::os::FileId;

/// It holds nothing where the system cannot lock a folder.
pub(crate) struct FolderLock(Option<File>);

impl FolderLock {
    pub fn wait_for(folder: &Path) -> Self {
        Self(File::open(Path::new(".").join(folder)).ok().filter(|file| file.lock().is_ok()))
    }

    /// Whether the command that held it before has removed the `folder`, as one that fails does.
    pub fn is_stale(&self, folder: &Path) -> bool {
        let locked = self.0.as_ref().and_then(FileId::of);
        locked.is_some() && locked != FileId::at(folder)
    }
}
