//! A package as one zip file, with its files at the root, as DOMjudge imports it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::error::{Error, Result};
use crate::os;
use crate::output::scratch_file;
use crate::output::{Destination, Protected, ScratchFolder};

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
    if archive.metadata().is_ok_and(|about| about.is_file() && about.len() > 0) {
        let unpacked = File::open(archive)
            .map_err(Into::into)
            .and_then(|file| ZipArchive::new(file)?.extract(&folder));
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
    output.finish().map(|()| result)
}

fn pack(folder: &Path, file: &mut File) -> io::Result<()> {
    let mut writer = ZipWriter::new(io::BufWriter::new(file));
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let (entry, options) = (entry?, SimpleFileOptions::default());
        let (about, name) =
            (entry.metadata()?, entry.path().strip_prefix(folder).unwrap_or(entry.path()));
        if about.is_symlink() {
            writer.add_symlink_from_path(name, entry.path().read_link()?, options)?;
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
