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
    // SAFETY: the call takes no pointers.
    let group_of = |child| unsafe { libc::getpgid(child) };
    while find_child(children, |child| !is_spared(group_of(child))).is_some_and(reap) {}
}

/// Kills a child and waits for its end, and says whether that worked.
pub(super) fn reap(child: pid_t) -> bool {
    // SAFETY: these calls take no pointers but a null one, which `waitpid` allows.
    unsafe {
        let wait = |options| libc::waitpid(child, std::ptr::null_mut(), options);
        match wait(libc::WNOHANG) {
            0 => libc::kill(child, libc::SIGKILL) == 0 && wait(0) > 0,
            reaped => reaped > 0,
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
