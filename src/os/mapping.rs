//! A file in memory, of which only the part being read stays resident.

use std::io::{self, Seek};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{Mmap, MmapOptions};

use super::Watched;

/// Each release interrupts the other threads' cores, so pages go in large steps.
const RELEASE_STEP: usize = 8 << 20;

pub(crate) struct Mapping {
    map: Mmap,
    file: Watched,
    /// The bytes before these offsets are no longer needed, and no longer resident.
    passed: AtomicUsize,
    released: AtomicUsize,
}

impl Mapping {
    /// Maps `file` from its offset on, or gives it back if that cannot be done.
    ///
    /// # Safety
    ///
    /// The file must not change while it is mapped.
    pub unsafe fn new(file: Watched) -> Result<Self, Watched> {
        let end = file.len();
        let offset = file.file().stream_position().unwrap_or(end);
        // What seems empty is read, since /proc's files claim to be.
        let Ok(len @ 1..) = usize::try_from(end.saturating_sub(offset)) else { return Err(file) };
        if len as u64 > super::limits::longest_mapping() {
            return Err(file);
        }
        // SAFETY: the caller vouches that the file stays as it is.
        match unsafe { MmapOptions::new().offset(offset).len(len).map(file.file()) } {
            Ok(map) => Ok(Self { map, file, passed: 0.into(), released: 0.into() }),
            Err(_) => Err(file),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub fn into_file(self) -> Watched {
        self.file
    }

    /// Notes that all before `unread`, a part of [`bytes`](Self::bytes), is no longer needed.
    pub fn pass_to(&self, unread: &[u8]) {
        let offset = unread.as_ptr().addr().saturating_sub(self.map.as_ptr().addr());
        let end = offset.min(self.map.len());
        self.passed.store(end - end % RELEASE_STEP, Relaxed);
    }

    /// Lets the system drop those pages. Any thread may.
    pub fn release(&self) {
        let end = self.passed.load(Relaxed);
        let start = self.released.fetch_max(end, Relaxed);
        if start < end {
            #[cfg(unix)]
            // SAFETY: dropped pages of an unchanged, read-only file come back the same if touched.
            let _ = unsafe {
                self.map.unchecked_advise_range(
                    memmap2::UncheckedAdvice::DontNeed,
                    start,
                    end - start,
                )
            };
            #[cfg(windows)]
            // SAFETY: the range is within the map. Pages that are not locked leave the working set.
            let _ = unsafe {
                let pages = self.map.as_ptr().add(start).cast();
                windows_sys::Win32::System::Memory::VirtualUnlock(pages, end - start)
            };
        }
    }

    /// Leaves the file as reading it would have, and fails if it shrank meanwhile.
    pub fn finish(&self) -> io::Result<()> {
        self.file.skip_to_end()
    }
}

/// Zeros that are backed with huge pages where the system can, so that one fault does the work of
/// 512. Where addresses cost nothing until they are used, there are `ample` bytes in place of
/// `len`.
#[cfg(feature = "native")]
pub(crate) fn map_large(len: usize, ample: usize) -> Option<memmap2::MmapMut> {
    let is_free = cfg!(target_os = "linux") && super::limits::longest_mapping() >= u64::MAX / 4;
    let reserved =
        is_free.then(|| memmap2::MmapOptions::new().len(ample).no_reserve_swap().map_anon().ok());
    let memory = reserved.flatten().or_else(|| memmap2::MmapMut::map_anon(len).ok())?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Some(memory)
}
