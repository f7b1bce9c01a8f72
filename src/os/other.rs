//! Systems other than Unix, with the standard library alone.
//!
//! No signal is handled, so Ctrl-C leaves the old output intact but its temporary file behind.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

/// A regular file's canonical path. Hard links and redirected streams go unrecognised.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileId(PathBuf);

impl FileId {
    pub fn of(_file: &File) -> Option<Self> {
        None
    }

    pub fn at(path: &Path) -> Option<Self> {
        path.canonicalize().ok().filter(|path| path.is_file()).map(Self)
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

pub(crate) fn copy_owner(_from: &Metadata, _to: &File) {}

/// The standard library does not tell of a failure to close.
pub(crate) fn close(file: File) -> io::Result<()> {
    drop(file);
    Ok(())
}

/// Something that a signal handler would remove, if there were one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Leftover;

impl Leftover {
    pub fn file(_path: &Path) -> Self {
        Self
    }
}

pub(crate) fn with_leftovers<T>(change: impl FnOnce(&mut Vec<Leftover>) -> T) -> T {
    change(&mut Vec::new())
}

/// A child process, which is killed when this is dropped. Its own children are not.
pub(crate) struct ProcessGroup(Child);

impl ProcessGroup {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        command.spawn().map(Self)
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(crate) fn handle_signals() {}
