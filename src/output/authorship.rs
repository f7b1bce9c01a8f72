//! Whether casemill wrote a lone file, by the manifest of the suite or the package around it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::lock::FolderLock;
use super::manifest::{self, Fingerprint, Manifest, Origin};
use super::{Destination, Protected, write_block};
use crate::error::Result;
use crate::input::walk::find_test_inputs;

/// The nearest folder above `file` that has a manifest, and the file's name within it.
fn locate(file: &Path) -> Option<(PathBuf, PathBuf)> {
    let file = file.canonicalize().ok()?;
    let folder = file.ancestors().skip(1).find(|folder| folder.join(manifest::NAME).is_file())?;
    Some((folder.into(), file.strip_prefix(folder).ok()?.into()))
}

/// The answer files that the next renewal of `folder` would work out again. It would remove any
/// other file that the manifest lists, and write nothing in its place.
fn renewed_answers(folder: &Path) -> HashSet<PathBuf> {
    let is_package = folder.join("problem.yaml").exists();
    let roots: &[&str] = if is_package { &["data/sample", "data/secret"] } else { &[""] };
    let (inputs, _) = find_test_inputs(&Vec::from_iter(roots.iter().map(|it| folder.join(it))));
    inputs.iter().map(|input| input.with_extension("ans")).collect()
}

/// Reads each manifest once.
#[derive(Default)]
pub(crate) struct Authorship(BTreeMap<PathBuf, Manifest>);

impl Authorship {
    /// Whether casemill made the content of `file`, and nobody has changed it since.
    pub fn is_casemills(&mut self, file: &Path) -> bool {
        let Some((folder, name)) = locate(file) else { return false };
        let read = |folder: &PathBuf| Manifest::read(folder).unwrap_or_default();
        let path = folder.join(&name);
        match self.0.entry(folder).or_insert_with_key(read).0.get(&name) {
            Some(&(listed, Origin::Casemill)) => Fingerprint::at(&path) == Some(listed),
            _ => false,
        }
    }

    /// Lists `answers`, which casemill has just written, in the manifests that are around them.
    pub fn claim(answers: &[PathBuf]) -> Result<()> {
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for (folder, name) in answers.iter().filter_map(|answer| locate(answer)) {
            by_folder.entry(folder).or_default().push(name);
        }
        for (folder, names) in by_folder {
            let _lock = FolderLock::wait_for(&folder);
            let Some(mut manifest) = Manifest::read(&folder) else { continue };
            let renewed = renewed_answers(&folder);
            for name in names.into_iter().filter(|name| renewed.contains(&folder.join(name))) {
                let fingerprint = Fingerprint::at(&folder.join(&name));
                manifest.0.extend(fingerprint.map(|it| (name, (it, Origin::Casemill))));
            }
            let path = folder.join(manifest::NAME);
            let mut output = Destination::open(Some(&path), &Protected::default())?;
            write_block(&mut output, manifest.to_string().as_bytes())?;
            output.finish()?;
        }
        Ok(())
    }
}
