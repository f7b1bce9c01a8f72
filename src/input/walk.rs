//! Finds the `NAME.in` files below some folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, Result};
use crate::os::FileId;

pub(crate) fn is_test_input(path: &Path) -> bool {
    has_extension(path, "in")
}

/// In either letter case, since old archives have their names in capitals.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The file beside `input` that has its name and this `extension`. It is in lower case, unless
/// there is only one in capitals.
pub(crate) fn beside(input: &Path, extension: &str) -> PathBuf {
    let [lower, upper] = [extension, &extension.to_uppercase()].map(|it| input.with_extension(it));
    let exists = |path: &Path| path.symlink_metadata().is_ok();
    if !exists(&lower) && exists(&upper) { upper } else { lower }
}

/// The inputs in a fixed order, and an error for each folder that could not be read. Links are
/// followed, and each folder is searched once.
pub(crate) fn find_test_inputs(roots: &[PathBuf]) -> (Vec<PathBuf>, Vec<Error>) {
    let (mut inputs, errors) = find_files(roots, |entry| !is_meant_to_fail(entry));
    inputs.retain(|path| is_test_input(path));
    (inputs, errors)
}

/// The same for all files, as far as they and their folders are `wanted`.
pub(crate) fn find_files(
    roots: &[PathBuf],
    wanted: fn(&DirEntry) -> bool,
) -> (Vec<PathBuf>, Vec<Error>) {
    let (mut inputs, mut errors, mut searched) = (Vec::new(), Vec::new(), HashSet::new());
    for root in roots {
        let is_wanted = |entry: &DirEntry| {
            let mut is_new = || FileId::at(entry.path()).is_none_or(|id| searched.insert(id));
            !is_litter(entry) && wanted(entry) && (!entry.file_type().is_dir() || is_new())
        };
        for entry in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => inputs.push(entry.into_path()),
                Err(error) => {
                    let path = error.path().map(Path::to_owned).unwrap_or_default();
                    match error.into_io_error() {
                        Some(cause) if path.is_dir() => {
                            errors.push(Error::unopened(path.display(), cause))
                        }
                        // An input that cannot be opened is reported in its turn.
                        Some(_) => inputs.push(path),
                        // A link to a folder above it.
                        None => {}
                    }
                }
            }
        }
    }
    (inputs, errors)
}

/// What a Mac adds to an archive.
fn is_litter(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    entry.depth() > 0 && (name.starts_with(b"._") || name == b"__MACOSX")
}

/// Package formats have folders, such as `invalid_input/`, for what a validator must refuse.
fn is_meant_to_fail(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    entry.depth() > 0 && entry.file_type().is_dir() && name.starts_with(b"invalid_")
}

/// Opening a FIFO would wait for its other end.
pub(crate) fn refuse_special_file(path: &Path) -> Result<()> {
    match path.metadata() {
        Ok(about) if !about.is_file() => {
            Err(Error::usage(format!("{} is not a regular file", path.display())))
        }
        _ => Ok(()),
    }
}
