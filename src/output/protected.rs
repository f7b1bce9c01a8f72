//! No command writes to anything that it reads. This is the one place that decides.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use super::resolve::FolderEntry;
use crate::error::{Error, Result};
use crate::os::{self, FileId};

/// All that a command reads, under whatever names.
#[derive(Clone, Default)]
pub(crate) struct Protected {
    files: HashSet<FileId>,
    /// Where dangling links lead: an output that is created there would be read.
    missing: HashSet<FolderEntry>,
}

impl Protected {
    /// Adds `paths`, among which `-` is standard input.
    pub fn and(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        for path in paths {
            let path = path.as_ref();
            if path == Path::new("-") {
                self.files.extend(os::standard_input().ok().as_ref().and_then(FileId::of));
            } else if let Some(id) = FileId::at(path) {
                self.files.insert(id);
            } else if path.is_symlink() {
                self.missing.extend(FolderEntry::behind(path));
            }
        }
        self
    }

    /// Adds the files that the `words` of a command name.
    pub fn and_command(self, words: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.and(words.into_iter().filter(|word| word.as_ref() != Path::new("-")))
    }

    /// Refuses to let `path` be replaced, removed or created, if that would change what is read.
    pub fn refuse_path(&self, path: &Path, name: &str) -> Result<()> {
        let is_read = match FileId::at(path) {
            Some(id) => path.is_file() && self.files.contains(&id),
            None if self.missing.is_empty() => false,
            None => FolderEntry::behind(path).is_some_and(|entry| self.missing.contains(&entry)),
        };
        refuse_if(is_read, name)
    }

    /// The same for an open file. A terminal or a socket may be both read and written.
    pub(super) fn refuse_file(&self, file: &File, name: &str) -> Result<()> {
        let is_regular = os::regular_len(file).is_some();
        refuse_if(is_regular && FileId::of(file).is_some_and(|id| self.files.contains(&id)), name)
    }
}

fn refuse_if(is_read: bool, name: &str) -> Result<()> {
    match is_read {
        true => Err(Error::usage(format!("{name} is also an input; write to another file"))),
        false => Ok(()),
    }
}
