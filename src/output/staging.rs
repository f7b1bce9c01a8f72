//! Many files that appear in a folder together, or not at all, in place of those that casemill
//! wrote there before.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::manifest::{self, Fingerprint};
use super::temporary::{Temporaries, unused_name};
use super::write_block;
use crate::error::{Error, Result};
use crate::os;

/// Dropping it leaves the folder as it was, or absent. Names are within the folder.
pub(crate) struct Staging {
    pub folder: PathBuf,
    /// A hidden folder inside that one, since a rename cannot cross file systems.
    stage: PathBuf,
    temporaries: Temporaries,
    paths_made: usize,
    /// Where each new file waits.
    staged: BTreeMap<PathBuf, PathBuf>,
    /// The files that casemill wrote and nobody has changed, which will go.
    pub outgoing: BTreeSet<PathBuf>,
}

pub(crate) struct Draft {
    pub file: File,
    path: PathBuf,
}

impl Draft {
    pub fn discard(self) {
        drop(self.file);
        _ = fs::remove_file(self.path);
    }
}

impl Staging {
    /// Refuses a folder where casemill wrote a file that this command `would_write` none like.
    pub fn begin(folder: &Path, would_write: impl Fn(&Path) -> bool) -> Result<Self> {
        let outgoing = replaceable_files(folder);
        let is_foreign = |name: &&PathBuf| *name != manifest::NAME && !would_write(name);
        if let Some(name) = outgoing.iter().find(is_foreign) {
            let path = folder.join(name);
            return Err(Error::usage(format!(
                "another command wrote {}; name a new folder",
                path.display()
            )));
        }
        let (stage, mut temporaries) = (unused_name(folder), Temporaries::default());
        temporaries
            .create_folders(&stage)
            .map_err(|cause| Error::unopened(folder.display(), cause))?;
        let (folder, staged) = (folder.into(), BTreeMap::new());
        Ok(Self { folder, stage, temporaries, paths_made: 0, staged, outgoing })
    }

    /// Whether a file of that `name` would take the place of none that stays.
    pub fn is_free(&self, name: &Path) -> bool {
        self.outgoing.contains(name) || self.folder.join(name).symlink_metadata().is_err()
    }

    fn next_path(&mut self) -> PathBuf {
        self.paths_made += 1;
        self.stage.join(self.paths_made.to_string())
    }

    /// A file to write and read back, which has no name yet.
    pub fn draft(&mut self) -> Result<Draft> {
        let path = self.next_path();
        let file = self.temporaries.create_file(&path, false);
        Ok(Draft {
            file: file.map_err(|cause| Error::unopened(self.folder.display(), cause))?,
            path,
        })
    }

    /// Gives a draft its `name`, and returns its file.
    pub fn keep(&mut self, draft: Draft, name: &Path) -> Result<File> {
        if !self.is_free(name) {
            let target = self.folder.join(name);
            return Err(Error::usage(format!("{} is in the way; move it", target.display())));
        }
        self.staged.insert(name.into(), draft.path);
        Ok(draft.file)
    }

    pub fn write(&mut self, name: &Path, content: &[u8]) -> Result<()> {
        let mut file = self.draft().and_then(|draft| self.keep(draft, name))?;
        write_block(&mut file, content)?;
        os::close(file).map_err(|cause| Error::io(format_args!("write {}", name.display()), cause))
    }

    pub fn names(&self) -> impl Iterator<Item = &PathBuf> {
        self.staged.keys()
    }

    /// Where the file that will have that `name` is now.
    pub fn path_of(&self, name: &Path) -> PathBuf {
        self.staged.get(name).cloned().unwrap_or_else(|| self.folder.join(name))
    }

    pub fn commit(mut self) -> Result<()> {
        let folder = self.folder.clone();
        if let Some(name) = self.outgoing.difference(&replaceable_files(&folder)).next() {
            let path = folder.join(name);
            return Err(Error::usage(format!(
                "{} changed meanwhile, so nothing was replaced",
                path.display()
            )));
        }
        let failed = |cause| Error::io(format_args!("write {}", folder.display()), cause);
        let fingerprint =
            |(name, path): (&PathBuf, _)| Ok((name.clone(), Fingerprint::of(File::open(path)?)?));
        let written =
            self.staged.iter().map(fingerprint).collect::<io::Result<_>>().map_err(failed)?;
        self.write(manifest::NAME.as_ref(), manifest::spell(&written).as_bytes())?;

        let (outgoing, mut moves) = (std::mem::take(&mut self.outgoing), Vec::new());
        for name in &outgoing {
            let grave = self.next_path();
            self.temporaries.expect(&grave);
            moves.push([folder.join(name), grave]);
        }
        for (name, path) in &self.staged {
            let target = folder.join(name);
            target
                .parent()
                .map_or(Ok(()), |parent| self.temporaries.create_folders(parent))
                .map_err(failed)?;
            moves.push([path.clone(), target]);
        }
        os::with_leftovers(|_| rename_all(&moves)).map_err(failed)?;
        // Only the folders that are empty now can be removed.
        let above = outgoing.iter().flat_map(|name| name.ancestors().skip(1));
        above
            .filter(|above| *above != Path::new(""))
            .for_each(|above| _ = fs::remove_dir(folder.join(above)));
        Ok(())
    }
}

fn replaceable_files(folder: &Path) -> BTreeSet<PathBuf> {
    let listed = manifest::unchanged_files(folder).into_iter();
    listed.flat_map(|files| files.into_iter().chain([manifest::NAME.into()])).collect()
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
