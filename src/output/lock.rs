//! Keeps two commands from renewing one folder at the same time.

use std::path::Path;

use crate::os::{FileId, FolderGuard};

/// It holds nothing where the system cannot lock a folder.
pub(crate) struct FolderLock(Option<FolderGuard>);

impl FolderLock {
    pub fn wait_for(folder: &Path) -> Self {
        Self(FolderGuard::wait_for(&Path::new(".").join(folder)))
    }

    /// Whether the command that held it before has removed the `folder`, as one that fails does.
    pub fn is_stale(&self, folder: &Path) -> bool {
        self.0.as_ref().is_some_and(|guard| Some(&guard.folder) != FileId::at(folder).as_ref())
    }
}
