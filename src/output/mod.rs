//! Writing results, and replacing a file only when all of them are there.

#[cfg(feature = "cli")]
mod authorship;
#[cfg(feature = "cli")]
mod destination;
#[cfg(feature = "cli")]
mod gathered;
#[cfg(feature = "cli")]
mod lock;
#[cfg(feature = "cli")]
mod manifest;
#[cfg(feature = "cli")]
mod protected;
#[cfg(feature = "cli")]
mod resolve;
#[cfg(feature = "cli")]
mod staging;
#[cfg(feature = "cli")]
mod temporary;

use std::io::{self, Write};

use crate::error::{Error, Result};
use crate::os;
#[cfg(feature = "cli")]
pub(crate) use {
    authorship::Authorship,
    destination::{Destination, FileChange},
    gathered::Gathered,
    lock::FolderLock,
    manifest::{Fingerprint, GivenFile, Origin},
    protected::Protected,
    resolve::FolderEntry,
    staging::{Draft, Staging, changed_meanwhile},
    temporary::{ScratchFolder, scratch_copy, scratch_file},
};

/// Writes and flushes all of `bytes`, through any short, interrupted or postponed writes.
pub(crate) fn write_block(output: &mut (impl Write + ?Sized), mut bytes: &[u8]) -> Result<()> {
    while !bytes.is_empty() {
        let written = persist(|| match output.write(bytes)? {
            0 => Err(io::ErrorKind::WriteZero.into()),
            written => Ok(written),
        })?;
        bytes = bytes.get(written..).unwrap_or_default();
    }
    persist(|| output.flush())
}

fn persist<T>(mut attempt: impl FnMut() -> io::Result<T>) -> Result<T> {
    loop {
        match attempt() {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => os::pause(),
            result => return result.map_err(|cause| Error::io("write the output", cause)),
        }
    }
}
