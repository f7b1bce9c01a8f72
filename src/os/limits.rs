//! What memory, and the limits on address space (`ulimit -v`) and on open files (`ulimit -n`),
//! leave room for.

/// A thread's stack and buffers, the 64 MiB that glibc's allocator reserves for it, and a share
/// for the mapping.
const SPACE_PER_THREAD: u64 = 128 << 20;

pub(crate) fn affordable_threads() -> usize {
    usize::try_from(address_space() / SPACE_PER_THREAD).unwrap_or(usize::MAX).max(1)
}

/// How many of `wanted` threads can each have `files` open at once; at least one.
#[cfg(feature = "cli")]
pub(crate) fn threads_with_files(wanted: usize, files: usize) -> usize {
    let opened: Vec<_> = (0..wanted * files).map_while(|_| super::standard_input().ok()).collect();
    (opened.len() / files).max(1)
}

/// For one thread's recursion.
pub(crate) fn longest_stack() -> usize {
    if address_space() == u64::MAX {
        usize::MAX
    } else {
        (address_space() / 16).try_into().unwrap_or(usize::MAX)
    }
}

/// What a process can hold before the system would rather end it than refuse it more.
#[cfg(feature = "cli")]
pub(crate) fn affordable_memory() -> usize {
    let of_container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    let of_container = of_container.and_then(|limit| limit.trim().parse().ok());
    physical_memory().min(of_container.unwrap_or(usize::MAX)) / 4 * 3
}

#[cfg(all(feature = "cli", unix))]
fn physical_memory() -> usize {
    // SAFETY: it only reads a setting.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    usize::try_from(pages)
        .map_or(usize::MAX, |pages| pages.saturating_mul(rustix::param::page_size()))
}

#[cfg(all(feature = "cli", windows))]
fn physical_memory() -> usize {
    use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: `status` has its length set, and outlives the call.
    let is_known = unsafe { GlobalMemoryStatusEx(&mut status) } != 0;
    usize::try_from(status.ullTotalPhys).ok().filter(|_| is_known).unwrap_or(usize::MAX)
}

pub(super) fn longest_mapping() -> u64 {
    address_space() / 4
}

#[cfg(all(unix, not(target_os = "openbsd")))]
fn address_space() -> u64 {
    rustix::process::getrlimit(rustix::process::Resource::As).current.unwrap_or(u64::MAX)
}

#[cfg(not(all(unix, not(target_os = "openbsd"))))]
fn address_space() -> u64 {
    u64::MAX
}
