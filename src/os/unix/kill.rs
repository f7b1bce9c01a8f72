//! Ends other processes, with calls that a signal handler may make.

use std::ffi::CString;
use std::sync::OnceLock;

use libc::pid_t;

/// The file that lists this process's children, if all of those are ours to kill.
static CHILDREN: OnceLock<Option<CString>> = OnceLock::new();

/// Makes orphaned descendants our children, even those that have left their process group.
pub(super) fn adopt_orphans() {
    CHILDREN.get_or_init(|| {
        #[cfg(target_os = "linux")]
        // SAFETY: this `prctl` takes no pointers.
        unsafe {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        }
        let path = CString::new(format!("/proc/self/task/{}/children", std::process::id())).ok();
        // Children that came with this process, through `exec`, are not ours.
        path.filter(|path| find_child(path, |_| true).is_none())
    });
}

pub(super) fn kill_group(group: pid_t) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::kill(-group, libc::SIGKILL) };
}

/// Kills and reaps every child but those in a process group that `is_spared`.
pub(super) fn kill_orphans(is_spared: impl Fn(pid_t) -> bool) {
    let Some(Some(children)) = CHILDREN.get() else { return };
    // SAFETY: these calls take no pointers but a null one, which `waitpid` allows.
    unsafe {
        while let Some(child) = find_child(children, |child| !is_spared(libc::getpgid(child))) {
            if libc::kill(child, libc::SIGKILL) != 0
                || libc::waitpid(child, std::ptr::null_mut(), 0) < 0
            {
                break;
            }
        }
    }
}

fn find_child(children: &CString, is_wanted: impl Fn(pid_t) -> bool) -> Option<pid_t> {
    use rustix::fs::{Mode, OFlags, open};
    let file = open(children.as_c_str(), OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).ok()?;
    let mut list = [0; 4096];
    let len = rustix::io::read(file, &mut list).ok()?;
    // Each number is followed by a space, unless the buffer cut it short.
    let words = str::from_utf8(&list[..len]).ok()?.split_inclusive(' ');
    let mut listed = words.filter_map(|word| word.strip_suffix(' ')?.parse().ok());
    listed.find(|&child| child > 0 && is_wanted(child))
}
