//! Many files that appear in a folder together, or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::temporary::{Temporaries, unused_name};
use crate::error::{Error, Result};
use crate::os;

/// Dropping it leaves the folder as it was, or absent.
pub(crate) struct Staging {
    folder: PathBuf,
    /// A hidden folder inside that one, since a rename cannot cross file systems.
    stage: PathBuf,
    temporaries: Temporaries,
    /// Each staged file, and where it belongs.
    moves: Vec<[PathBuf; 2]>,
}

impl Staging {
    pub fn begin(folder: &Path) -> Result<Self> {
        let (stage, mut temporaries) = (unused_name(folder), Temporaries::default());
        temporaries
            .create_folders(&stage)
            .map_err(|cause| Error::unopened(folder.display(), cause))?;
        Ok(Self { folder: folder.into(), stage, temporaries, moves: Vec::new() })
    }

    /// A file to write and read back, which will be called `name` within the folder.
    pub fn create(&mut self, name: &Path) -> Result<File> {
        let (staged, target) =
            (self.stage.join(self.moves.len().to_string()), self.folder.join(name));
        let file = self.temporaries.create_file(&staged, false);
        let file = file.map_err(|cause| Error::unopened(target.display(), cause))?;
        self.moves.push([staged, target]);
        Ok(file)
    }

    pub fn commit(mut self) -> Result<()> {
        let failed = |cause| Error::io(format_args!("write {}", self.folder.display()), cause);
        for parent in self.moves.iter().filter_map(|[_, target]| target.parent()) {
            self.temporaries.create_folders(parent).map_err(failed)?;
        }
        os::with_leftovers(|_| rename_all(&self.moves)).map_err(failed)
    }
}

/// After a failure, what was renamed goes back.
fn rename_all(moves: &[[PathBuf; 2]]) -> io::Result<()> {
    for (done, [from, to]) in moves.iter().enumerate() {
        fs::rename(from, to).inspect_err(|_| {
            moves[..done].iter().rev().for_each(|[from, to]| _ = fs::rename(to, from));
        })?;
    }
    Ok(())
}
