//! A child process and all that it starts.

use std::ffi::CString;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use super::kill::listed_child;
use super::signals::{Leftover, unblock_signals, with_leftovers};

/// Dropping it, or a signal that ends this process, kills them all.
pub(crate) struct ProcessGroup {
    child: Child,
    leftover: Leftover,
}

impl ProcessGroup {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        // SAFETY: between `fork` and `exec` the closure makes only signal-safe calls, and `prctl`
        // takes no pointers here.
        unsafe {
            // Orphans then become our children, even those that have left the process group.
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            command.process_group(0).pre_exec(|| {
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                unblock_signals();
                Ok(())
            });
        }
        let children = CString::new(format!("/proc/self/task/{}/children", std::process::id()))?;
        // Children that came with this process, through `exec`, are not ours to kill.
        let children = (listed_child(&children).is_none()).then_some(children);
        with_leftovers(|leftovers| {
            let child = command.spawn()?;
            let leftover = Leftover::ProcessGroup { group: child.id().cast_signed(), children };
            leftovers.push(leftover.clone());
            Ok(Self { child, leftover })
        })
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        with_leftovers(|leftovers| {
            let _ = self.child.kill();
            self.leftover.remove();
            let _ = self.child.wait();
            leftovers.retain(|leftover| *leftover != self.leftover);
        });
    }
}
