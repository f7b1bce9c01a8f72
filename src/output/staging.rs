//! Many files that appear in a folder together, or not at all, in place of those that casemill
//! wrote there before.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::lock::FolderLock;
use super::manifest::{self, Fingerprint, GivenFile, Manifest, Origin};
use super::temporary::{Temporaries, unused_name};
use super::write_block;
use crate::error::{Error, Result};
use crate::os;

/// Dropping it leaves the folder as it was, or absent. Names are within the folder.
pub(crate) struct Staging {
    pub folder: PathBuf,
    /// Whether the folder held nothing, or was not there.
    pub was_empty: bool,
    /// A hidden folder inside that one, since a rename cannot cross file systems.
    stage: PathBuf,
    paths_made: usize,
    /// Where each new file waits, and what the manifest is to say of it, if anything.
    staged: BTreeMap<PathBuf, (PathBuf, Option<Origin>)>,
    /// The files that will go, as they are now. At first these are the ones that casemill made and
    /// nobody has changed.
    outgoing: BTreeMap<PathBuf, Option<Fingerprint>>,
    /// The files that the setter gave and has not changed, which stay.
    given_files: BTreeMap<PathBuf, (Fingerprint, GivenFile)>,
    /// These two are dropped last, in this order.
    temporaries: Temporaries,
    _lock: FolderLock,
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
    /// Waits for any other command that is renewing the `folder`. Refuses one where casemill wrote
    /// a file that `is_of_other_command`.
    pub fn begin(folder: &Path, is_of_other_command: impl Fn(&Path) -> bool) -> Result<Self> {
        let (mut temporaries, stage) = (Temporaries::default(), unused_name(folder));
        let unopened = |cause| Error::unopened(folder.display(), cause);
        let lock = loop {
            if !folder.exists() {
                temporaries.create_folders(folder).map_err(unopened)?;
            }
            let lock = FolderLock::wait_for(folder);
            if !lock.is_stale(folder) {
                break lock;
            }
        };
        let was_empty = fs::read_dir(folder).map_err(unopened)?.next().is_none();
        temporaries.create_folders(&stage).map_err(unopened)?;

        let (mut outgoing, mut given_files) = (BTreeMap::new(), BTreeMap::new());
        if let Some(mut manifest) = Manifest::read(folder) {
            manifest.drop_changed(folder);
            outgoing.insert(manifest::NAME.into(), Fingerprint::at(&folder.join(manifest::NAME)));
            for (name, (fingerprint, origin)) in manifest.0 {
                if is_of_other_command(&name) {
                    let path = folder.join(name);
                    let message = format!("another command wrote {}", path.display());
                    return Err(Error::usage(message + "; name a new folder"));
                }
                match origin {
                    Origin::Casemill => _ = outgoing.insert(name, Some(fingerprint)),
                    Origin::Given(given_file) => {
                        _ = given_files.insert(name, (fingerprint, given_file))
                    }
                }
            }
        }
        Ok(Self {
            folder: folder.into(),
            was_empty,
            stage,
            paths_made: 0,
            staged: BTreeMap::new(),
            outgoing,
            given_files,
            temporaries,
            _lock: lock,
        })
    }

    pub fn is_outgoing(&self, name: &Path) -> bool {
        self.outgoing.contains_key(name)
    }

    /// Whether something of that `name` is there now, and is not to go.
    pub fn stays(&self, name: &Path) -> bool {
        !self.is_outgoing(name) && self.folder.join(name).symlink_metadata().is_ok()
    }

    /// Whether a new file can have that `name`.
    pub fn is_free(&self, name: &Path) -> bool {
        !self.stays(name) && !self.staged.contains_key(name)
    }

    /// The files that stay because the setter gave them.
    pub fn given_files(&self) -> impl Iterator<Item = (&PathBuf, Fingerprint, GivenFile)> {
        self.given_files
            .iter()
            .map(|(name, &(fingerprint, given_file))| (name, fingerprint, given_file))
    }

    pub fn given_file(&self, name: &Path) -> Option<GivenFile> {
        self.given_files.get(name).map(|&(_, given_file)| given_file)
    }

    /// Lets a file stay that would have gone. It is the setter's from now on.
    pub fn spare(&mut self, name: &Path) {
        self.outgoing.remove(name);
    }

    pub fn outgoing(&self) -> impl Iterator<Item = &PathBuf> {
        self.outgoing.keys()
    }

    /// Has a file go that would have stayed.
    pub fn retire(&mut self, name: &Path) {
        self.given_files.remove(name);
        self.outgoing.insert(name.into(), Fingerprint::at(&self.folder.join(name)));
    }

    /// Moves a file that would have stayed. If it is a link, its content takes its place.
    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        let (origin, path) = (self.given_file(from).map(Origin::Given), self.folder.join(from));
        self.retire(from);
        self.copy(&path, to, origin)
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

    /// Gives a draft its `name`. Without an `origin`, the manifest will not list it.
    pub fn keep(&mut self, draft: Draft, name: &Path, origin: Option<Origin>) -> Result<()> {
        if !self.is_free(name) {
            let target = self.folder.join(name);
            return Err(Error::usage(format!("{} is in the way; move it", target.display())));
        }
        self.staged.insert(name.into(), (draft.path, origin));
        let closed = os::close(draft.file);
        closed.map_err(|cause| Error::io(format_args!("write {}", name.display()), cause))
    }

    pub fn write(&mut self, name: &Path, content: &[u8], origin: Origin) -> Result<()> {
        let mut draft = self.draft()?;
        write_block(&mut draft.file, content)?;
        self.keep(draft, name, Some(origin))
    }

    /// Stages a copy of the file at `path`, as [`keep`](Self::keep) does a draft.
    pub fn copy(&mut self, path: &Path, name: &Path, origin: Option<Origin>) -> Result<()> {
        let mut file = File::open(path).map_err(|cause| Error::unopened(path.display(), cause))?;
        let mut draft = self.draft()?;
        io::copy(&mut file, &mut draft.file)
            .map_err(|cause| Error::io(format_args!("copy {}", path.display()), cause))?;
        self.keep(draft, name, origin)
    }

    /// Those of the new files.
    pub fn names(&self) -> impl Iterator<Item = &PathBuf> {
        self.staged.keys()
    }

    /// Where the file that will have that `name` is now.
    pub fn path_of(&self, name: &Path) -> PathBuf {
        self.staged.get(name).map_or_else(|| self.folder.join(name), |(path, _)| path.clone())
    }

    fn manifest(&self) -> io::Result<Manifest> {
        let mut manifest = Manifest::default();
        for (name, fingerprint, given_file) in self.given_files() {
            manifest.0.insert(name.clone(), (fingerprint, Origin::Given(given_file)));
        }
        for (name, (path, origin)) in &self.staged {
            if let Some(origin) = *origin {
                manifest.0.insert(name.clone(), (Fingerprint::of(File::open(path)?)?, origin));
            }
        }
        Ok(manifest)
    }

    pub fn commit(mut self) -> Result<()> {
        let folder = self.folder.clone();
        for (name, fingerprint) in &self.outgoing {
            let path = folder.join(name);
            if Fingerprint::at(&path) != *fingerprint {
                return Err(changed_meanwhile(&path));
            }
        }
        let failed = |cause| Error::io(format_args!("write {}", folder.display()), cause);
        let manifest = self.manifest().map_err(failed)?.to_string();
        self.write(manifest::NAME.as_ref(), manifest.as_bytes(), Origin::Casemill)?;

        let (outgoing, mut moves) = (std::mem::take(&mut self.outgoing), Vec::new());
        for name in outgoing.keys() {
            let grave = self.next_path();
            self.temporaries.track(&grave);
            moves.push([folder.join(name), grave]);
        }
        for (name, (path, _)) in &self.staged {
            let target = folder.join(name);
            if !outgoing.contains_key(name) && target.symlink_metadata().is_ok() {
                return Err(changed_meanwhile(&target));
            }
            if let Some(parent) = target.parent() {
                self.temporaries.create_folders(parent).map_err(failed)?;
            }
            moves.push([path.clone(), target]);
        }
        os::with_leftovers(|_| rename_all(&moves)).map_err(failed)?;
        // Only the folders that are empty now can be removed.
        let above = outgoing.keys().flat_map(|name| name.ancestors().skip(1));
        above
            .filter(|above| *above != Path::new(""))
            .for_each(|above| _ = fs::remove_dir(folder.join(above)));
        Ok(())
    }
}

pub(crate) fn changed_meanwhile(path: &Path) -> Error {
    Error::usage(format!("{} changed meanwhile, so nothing was replaced", path.display()))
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
