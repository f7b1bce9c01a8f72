//! Ends other processes, with calls that a signal handler may make.

use std::ffi::CStr;

/// Kills a process group, and every process that the file of `children` comes to list.
pub(super) fn kill_group(group: libc::pid_t, children: Option<&CStr>) {
    // SAFETY: these calls take no pointers but a null one, which `waitpid` allows.
    unsafe {
        libc::kill(-group, libc::SIGKILL);
        while let Some(child) = children.and_then(listed_child) {
            if libc::kill(child, libc::SIGKILL) != 0
                || libc::waitpid(child, std::ptr::null_mut(), 0) < 0
            {
                break;
            }
        }
    }
}

pub(super) fn listed_child(children: &CStr) -> Option<libc::pid_t> {
    use rustix::fs::{Mode, OFlags, open};
    let (file, mut start) =
        (open(children, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).ok()?, [0; 16]);
    let len = rustix::io::read(file, &mut start).ok()?;
    str::from_utf8(&start[..len]).ok()?.split(' ').next()?.parse().ok().filter(|&child| child > 0)
}
