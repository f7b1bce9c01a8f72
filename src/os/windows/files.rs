//! Handles.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::FALSE;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, GetFileInformationByHandle,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::{
    CreateMutexW, INFINITE, ReleaseMutex, WaitForSingleObject,
};

/// A pipe holds so little that sleeping whenever it is empty would slow it down.
const EAGER_WAIT: Duration = Duration::from_millis(2);

/// The same for every name of one file or folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId([u32; 3]);

impl FileId {
    pub fn of(file: &File) -> Option<Self> {
        let mut about = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open, and `about` outlives the call.
        let is_known = unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut about) } != 0;
        let id = [about.dwVolumeSerialNumber, about.nFileIndexHigh, about.nFileIndexLow];
        is_known.then_some(Self(id))
    }

    pub fn at(path: &Path) -> Option<Self> {
        // The flag lets it open a folder too.
        let file =
            File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path);
        Self::of(&file.ok()?)
    }
}

/// A folder cannot be locked, so a mutex that is named after it stands in.
pub(crate) struct FolderGuard {
    mutex: OwnedHandle,
    pub folder: FileId,
}

impl FolderGuard {
    pub fn wait_for(folder: &Path) -> Option<Self> {
        let folder @ FileId([volume, high, low]) = FileId::at(folder)?;
        let name: Vec<_> = format!("casemill-{volume}-{high}-{low}\0").encode_utf16().collect();
        // SAFETY: the name ends in a NUL, and the call returns null or a handle that is ours.
        let mutex =
            unsafe { HandleOrNull::from_raw_handle(CreateMutexW(null(), FALSE, name.as_ptr())) };
        let mutex = OwnedHandle::try_from(mutex).ok()?;
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(mutex.as_raw_handle(), INFINITE) };
        Some(Self { mutex, folder })
    }
}

impl Drop for FolderGuard {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { ReleaseMutex(self.mutex.as_raw_handle()) };
    }
}

/// Without the standard library's buffer, and with the offset that the shell left.
pub(crate) fn standard_input() -> io::Result<File> {
    io::stdin().as_handle().try_clone_to_owned().map(File::from)
}

/// Without the standard library's line buffer.
pub(crate) fn standard_output() -> io::Result<File> {
    io::stdout().as_handle().try_clone_to_owned().map(File::from)
}

/// Whether a read would return without blocking, after waiting up to `timeout` for that. Only a
/// pipe can be asked.
pub(crate) fn readable_soon(file: &File, timeout: Duration) -> bool {
    let started = Instant::now();
    while started.elapsed() <= timeout {
        let (pipe, mut len) = (file.as_raw_handle(), 0);
        // SAFETY: the handle is open, and the only pointer that is not null outlives the call.
        let is_open_pipe =
            unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut len, null_mut()) } != 0;
        if !is_open_pipe || len > 0 {
            return true;
        } else if started.elapsed() < EAGER_WAIT {
            std::thread::yield_now();
        } else {
            crate::os::pause();
        }
    }
    false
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

/// Closing a handle reports no errors of writing.
pub(crate) fn close(file: File) -> io::Result<()> {
    drop(file);
    Ok(())
}

/// Only a write tells that a pipe's reader has gone.
pub(crate) fn end_when_stdout_is_closed() {}

pub(crate) fn may_execute(_file: &Path) -> bool {
    false
}

pub(crate) fn mode_of(_about: &Metadata) -> u32 {
    0o644
}
