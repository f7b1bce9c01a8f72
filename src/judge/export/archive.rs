//! A package as one zip file, with its files at the root, as DOMjudge imports it.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::error::{Error, Result};
use crate::os::{self, FileId};
use crate::output::{
    Destination, FolderLock, Protected, ScratchFolder, changed_meanwhile, scratch_file,
};

/// Tests are mostly random digits, which more effort would hardly shorten.
const COMPRESSION_LEVEL: i64 = 2;

/// Lets `export` work on what `archive` holds, if it exists, and replaces it with the result.
pub(super) fn rewrite<T>(
    archive: &Path,
    protected: &Protected,
    export: impl FnOnce(&Path) -> Result<T>,
) -> Result<T> {
    let (mut output, mut scratch) =
        (Destination::open(Some(archive), protected)?, ScratchFolder::new()?);
    let folder = scratch.path().to_owned();
    let version_of_archive =
        || archive.metadata().ok().map(|it| (FileId::at(archive), it.modified().ok()));
    let version = version_of_archive();
    if archive.metadata().is_ok_and(|about| about.is_file() && about.len() > 0) {
        let unpacked = File::open(archive)
            .map_err(Into::into)
            .and_then(|file| ZipArchive::new(file)?.extract(&folder));
        let unpacked = unpacked.and_then(|()| Ok(replace_links(&folder)?));
        scratch.adopt_contents();
        unpacked.map_err(|cause| {
            Error::usage(format!("cannot renew {}: {cause}; move it", archive.display()))
        })?;
    }
    let result = export(&folder);
    scratch.adopt_contents();
    let (result, mut packed) = (result?, scratch_file()?);
    let written = pack(&folder, &mut packed)
        .and_then(|()| packed.rewind())
        .and_then(|()| io::copy(&mut packed, &mut output));
    written.map_err(|cause| Error::io(format_args!("write {}", archive.display()), cause))?;
    let _lock = FolderLock::wait_for(archive.parent().unwrap_or(archive));
    if output.is_regular_file() && version_of_archive() != version {
        return Err(changed_meanwhile(archive));
    }
    output.finish().map(|()| result)
}

/// DOMjudge would read a link as a file that holds a name, so each gives way to a copy.
fn replace_links(folder: &Path) -> io::Result<()> {
    let root = folder.canonicalize()?;
    let entries = WalkDir::new(&root).into_iter().collect::<Result<Vec<_>, _>>()?;
    for link in entries.iter().filter(|entry| entry.path_is_symlink()).map(DirEntry::path) {
        let name = link.strip_prefix(&root).unwrap_or(link).display();
        let target =
            link.canonicalize().ok().filter(|it| it.starts_with(&root) && !link.starts_with(it));
        let outside = || io::Error::other(format!("its link {name} leads to no other part of it"));
        let target = target.ok_or_else(outside)?;
        fs::remove_file(link)?;
        for entry in WalkDir::new(&target).follow_links(true) {
            let entry = entry?;
            if !entry.path().canonicalize()?.starts_with(&root) {
                return Err(outside());
            }
            let within = entry.path().strip_prefix(&target).unwrap_or(entry.path());
            let copy: PathBuf = link.join(within).components().collect();
            match entry.file_type().is_dir() {
                true => fs::create_dir(copy)?,
                false => _ = fs::copy(entry.path(), copy)?,
            }
        }
    }
    Ok(())
}

fn pack(folder: &Path, file: &mut File) -> io::Result<()> {
    let mut writer = ZipWriter::new(io::BufWriter::new(file));
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let (entry, options) = (entry?, SimpleFileOptions::default());
        let (about, name) =
            (entry.metadata()?, entry.path().strip_prefix(folder).unwrap_or(entry.path()));
        // DOMjudge finds a submission of several files only by its folder's entry.
        if about.is_dir() {
            writer.add_directory_from_path(name, options)?;
        } else if about.is_file() {
            let options = options
                .compression_method(CompressionMethod::Deflated)
                .compression_level(Some(COMPRESSION_LEVEL))
                .unix_permissions(os::mode_of(&about))
                .large_file(about.len() >> 31 > 0);
            writer.start_file_from_path(name, options)?;
            io::copy(&mut File::open(entry.path())?, &mut writer)?;
        }
    }
    writer.finish()?.flush()
}
