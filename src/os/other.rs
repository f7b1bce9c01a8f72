//! Systems other than Unix, with the standard library alone.
//!
//! No signal is handled, so Ctrl-C leaves the old output intact but its temporary file behind.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use super::ResourceUsage;

/// A canonical path. Hard links and redirected streams go unrecognised.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(PathBuf);

impl FileId {
    pub fn of(_file: &File) -> Option<Self> {
        None
    }

    pub fn at(path: &Path) -> Option<Self> {
        path.canonicalize().ok().map(Self)
    }
}

pub(crate) fn standard_input() -> io::Result<File> {
    duplicate(io::stdin())
}

pub(crate) fn standard_output() -> io::Result<File> {
    duplicate(io::stdout())
}

#[cfg(windows)]
fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

#[cfg(not(windows))]
fn duplicate<T>(_stream: T) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

/// There is no way to ask, so after an error the command waits for a read that is under way.
pub(crate) fn readable_soon(_file: &File, _timeout: Duration) -> bool {
    true
}

pub(crate) fn maps_cheaply(_file: &File, _len: u64) -> bool {
    true
}

pub(crate) fn widen_pipe(_file: &File) {}

pub(crate) fn create_new(path: &Path, _is_private: bool) -> io::Result<File> {
    File::create_new(path)
}

pub(crate) fn copy_access(from: &Metadata, to: &File) -> io::Result<()> {
    to.set_permissions(from.permissions())
}

pub(crate) fn fill_holes(_file: &File, _len: u64) -> io::Result<()> {
    Ok(())
}

/// The standard library does not tell of a failure to close.
pub(crate) fn close(file: File) -> io::Result<()> {
    drop(file);
    Ok(())
}

/// Something that a signal handler would remove, if there were one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Leftover;

impl Leftover {
    pub fn path(_path: &Path) -> Self {
        Self
    }
}

pub(crate) fn with_leftovers<T>(change: impl FnOnce(&mut Vec<Leftover>) -> T) -> T {
    change(&mut Vec::new())
}

/// A child process, which is killed when this is dropped. Its own children are not.
pub(crate) struct ProcessGroup {
    child: Child,
    /// Stdout and stderr. Unlike pipes, files can be read without blocking.
    streams: [tempfile::NamedTempFile; 2],
}

impl ProcessGroup {
    pub fn start(command: &mut Command, _stack_len: u64) -> io::Result<Self> {
        let streams = [tempfile::NamedTempFile::new()?, tempfile::NamedTempFile::new()?];
        let child = command.stdout(streams[0].reopen()?).stderr(streams[1].reopen()?).spawn()?;
        Ok(Self { child, streams })
    }

    pub fn watch(
        &mut self,
        timeout: Duration,
        streams: &mut [Vec<u8>; 2],
    ) -> io::Result<Option<ExitStatus>> {
        std::thread::sleep(timeout);
        let status = self.child.try_wait()?;
        for (file, stream) in self.streams.iter_mut().zip(streams) {
            let len = file.as_file().metadata()?.len();
            file.take(len).read_to_end(stream)?;
        }
        Ok(status)
    }

    /// The standard library does not tell what a child uses.
    pub fn usage(&self) -> Option<ResourceUsage> {
        None
    }

    pub fn inherited_memory(&self) -> u64 {
        0
    }

    pub fn end(self) -> Option<ResourceUsage> {
        None
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub(crate) fn handle_signals() {}

pub(crate) fn release_freed_memory() {}

pub(crate) fn end_when_stdout_is_closed() {}

pub(crate) fn may_execute(_file: &Path) -> bool {
    false
}

pub(crate) fn mode_of(_about: &Metadata) -> u32 {
    0o644
}
