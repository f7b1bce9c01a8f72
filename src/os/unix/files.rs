//! Descriptors.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::fd::{AsFd, IntoRawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// The same for every name of one file or folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(u64, u64);

impl FileId {
    pub fn of(file: &File) -> Option<Self> {
        file.metadata().ok().map(|about| Self(about.dev(), about.ino()))
    }

    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|about| Self(about.dev(), about.ino()))
    }
}

pub(crate) struct FolderGuard {
    _locked: File,
    pub folder: FileId,
}

impl FolderGuard {
    pub fn wait_for(folder: &Path) -> Option<Self> {
        let file = File::open(folder).ok().filter(|file| file.lock().is_ok())?;
        Some(Self { folder: FileId::of(&file)?, _locked: file })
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

/// A file that only its owner can open if it `is_private`, and else as the umask says.
pub(crate) fn create_new(path: &Path, is_private: bool) -> io::Result<File> {
    let mode = if is_private { 0o600 } else { 0o666 };
    File::options().read(true).write(true).create_new(true).mode(mode).open(path)
}

/// Copies the mode, and as far as this user may the owner and the group.
pub(crate) fn copy_access(from: &Metadata, to: &File) -> io::Result<()> {
    let group = Some(from.gid());
    let has_group =
        fchown(to, Some(from.uid()), group).or_else(|_| fchown(to, None, group)).is_ok();
    // Another group gets no more than everybody had.
    let mode = from.mode();
    let mode = if has_group { mode } else { mode & (!0o070 | mode << 3) };
    to.set_permissions(Permissions::from_mode(mode))
}

/// Gives the first `len` bytes of a sparse file their room on the disk, where the system can.
pub(crate) fn fill_holes(_file: &File, _len: u64) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if let Err(cause @ (rustix::io::Errno::NOSPC | rustix::io::Errno::DQUOT)) =
        rustix::fs::fallocate(_file, rustix::fs::FallocateFlags::KEEP_SIZE, 0, _len)
    {
        return Err(cause.into());
    }
    Ok(())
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

/// A command that is busy with a long case would not notice that its reader has gone.
pub(crate) fn end_when_stdout_is_closed() {
    let is_pipe = |about: Metadata| about.file_type().is_fifo();
    let Some(pipe) = standard_output().ok().filter(|file| file.metadata().is_ok_and(is_pipe))
    else {
        return;
    };
    _ = std::thread::Builder::new().spawn(move || {
        let mut watched = [PollFd::new(&pipe, PollFlags::empty())];
        while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
        if watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP) {
            // An error that is about to be reported goes first.
            std::thread::sleep(Duration::from_millis(50));
            super::signals::clean_up_and_exit(0);
        }
    });
}

pub(crate) fn may_execute(file: &Path) -> bool {
    rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
}

pub(crate) fn mode_of(about: &Metadata) -> u32 {
    about.mode()
}
