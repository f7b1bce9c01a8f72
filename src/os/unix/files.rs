//! Descriptors.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, IntoRawFd};
use std::os::unix::fs::{MetadataExt, fchown};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// The same for every name of one regular file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileId(u64, u64);

impl FileId {
    pub fn of(file: &File) -> Option<Self> {
        Self::from_metadata(file.metadata())
    }

    pub fn at(path: &std::path::Path) -> Option<Self> {
        Self::from_metadata(path.metadata())
    }

    fn from_metadata(about: io::Result<std::fs::Metadata>) -> Option<Self> {
        about.ok().filter(|about| about.is_file()).map(|about| Self(about.dev(), about.ino()))
    }
}

/// Without the standard library's buffer, and with the offset that the shell left.
pub(crate) fn standard_input() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

/// Without the standard library's line buffer.
pub(crate) fn standard_output() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Whether a read would return without blocking, after waiting up to `timeout` for that.
pub(crate) fn readable_soon(file: &File, timeout: Duration) -> bool {
    let timeout = Timespec::try_from(timeout).ok();
    poll(&mut [PollFd::new(file, PollFlags::IN)], timeout.as_ref()) != Ok(0)
}

/// Lets a pipe hold several blocks, so that its two ends take turns less often.
pub(crate) fn widen_pipe(_file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(_file, 1 << 20);
}

/// As far as this user may: the group alone, or nothing.
pub(crate) fn copy_owner(from: &std::fs::Metadata, to: &File) {
    let _ = fchown(to, Some(from.uid()), Some(from.gid()))
        .or_else(|_| fchown(to, None, Some(from.gid())));
}

/// Dropping a file would hide the write errors that some file systems report only now.
pub(crate) fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is ours, and is closed once.
    if unsafe { libc::close(file.into_raw_fd()) } == 0 {
        return Ok(());
    }
    let error = io::Error::last_os_error();
    if error.kind() == io::ErrorKind::Interrupted { Ok(()) } else { Err(error) }
}
