//! A file that is cut short while it is read must not pass for a shorter input.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// `None` unless it is a regular file, since the size of anything else means nothing.
pub(crate) fn regular_len(file: &File) -> Option<u64> {
    #[cfg(windows)]
    {
        use std::os::windows::io::AsRawHandle;
        use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, GetFileType};
        // SAFETY: the handle is open. The metadata of a pipe would pass it off as a file.
        if unsafe { GetFileType(file.as_raw_handle()) } != FILE_TYPE_DISK {
            return None;
        }
    }
    file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len())
}

/// A file, and the length that it had when the watch began.
pub(crate) struct Watched {
    file: File,
    len: u64,
}

impl Watched {
    pub fn new(file: File) -> Self {
        Self { len: regular_len(&file).unwrap_or(0), file }
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// 0 unless it is a regular file.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Moves the offset to the end, as reading would, and checks that the end is still there.
    pub(super) fn skip_to_end(&self) -> io::Result<()> {
        self.check_len()?;
        (&self.file).seek(SeekFrom::Start(self.len)).map(drop)
    }

    /// Fills `buffer` from `offset` on, and leaves the file's own offset alone. Not every system
    /// can.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        #[cfg(unix)]
        let outcome = std::os::unix::fs::FileExt::read_exact_at(&self.file, buffer, offset);
        #[cfg(not(unix))]
        let (outcome, _) = (Err(io::ErrorKind::Unsupported.into()), (buffer, offset));
        outcome.or_else(|cause| self.check_len().and(Err(cause)))
    }

    fn check_len(&self) -> io::Result<()> {
        if self.len > 0 && self.file.metadata()?.len() < self.len {
            return Err(io::Error::other("the file shrank while it was being read"));
        }
        Ok(())
    }
}

impl Read for &Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match (&self.file).read(buffer)? {
            0 => self.check_len().map(|()| 0),
            len => Ok(len),
        }
    }
}
