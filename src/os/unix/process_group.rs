//! A child process and all that it starts.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Resource, getrlimit, setrlimit};

use super::cleanup::Leftover;
use super::files::widen_pipe;
use super::kill::{adopt_orphans, kill_group, kill_orphans};
use super::procfs;
use super::signals::{unblock_signals, with_leftovers};
use crate::os::ResourceUsage;
use crate::os::limits::longest_mapping;

/// One look takes no more than a pipe holds, so that a flood cannot keep the caller.
const MAX_READ_LEN: u64 = 1 << 20;

/// A child's peak memory counts what this process holds when it forks, so freed buffers must go
/// back to the system.
pub(crate) fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes no pointers.
    unsafe {
        // It is glibc's first value, which would otherwise grow to fit the largest buffer.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

/// Dropping it, or a signal that ends this process, kills them all.
pub(crate) struct ProcessGroup {
    child: Child,
    /// Stdout and stderr, while they are open. Files would be emptied by `> /dev/stdout`.
    pipes: [Option<File>; 2],
    /// What this process held when it forked, below which the child's peak memory cannot be.
    inherited_memory: u64,
    /// Once the child has been reaped.
    ending: Option<(ExitStatus, ResourceUsage)>,
}

impl ProcessGroup {
    /// The child's stack may grow to `stack_len` bytes, or as near to that as the system allows.
    pub fn start(command: &mut Command, stack_len: u64) -> io::Result<Self> {
        adopt_orphans();
        let mut stack = getrlimit(Resource::Stack);
        // Each of the child's threads reserves as much, which `ulimit -v` must leave room for.
        stack.current =
            Some(stack_len.min(longest_mapping()).min(stack.maximum.unwrap_or(u64::MAX)));
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        // SAFETY: between `fork` and `exec` the closure makes only signal-safe calls, and `prctl`
        // takes no pointers here.
        unsafe {
            command.pre_exec(move || {
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                unblock_signals();
                _ = setrlimit(Resource::Stack, stack);
                Ok(())
            });
        }
        let mut child = with_leftovers(|leftovers| {
            command
                .spawn()
                .inspect(|child| leftovers.push(Leftover::Group(child.id().cast_signed())))
        })?;
        let pipes =
            [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        let pipes = pipes.map(|pipe| pipe.map(File::from));
        let inherited_memory = procfs::own_resident_size().unwrap_or(0);
        let group = Self { child, pipes, inherited_memory, ending: None };
        for pipe in group.pipes.iter().flatten() {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        if let Some(stdout) = group.pipes[0].as_ref() {
            widen_pipe(stdout);
        }
        Ok(group)
    }

    /// Waits up to `timeout` for news, and appends what has come on stdout and stderr to `streams`.
    /// Returns the child's status once it has ended and all that it wrote is there.
    pub fn watch(
        &mut self,
        timeout: Duration,
        streams: &mut [Vec<u8>; 2],
    ) -> io::Result<Option<ExitStatus>> {
        let open = self.pipes.iter().flatten();
        let mut waiting: Vec<_> = open.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        _ = poll(&mut waiting, Timespec::try_from(timeout).ok().as_ref());
        self.reap(libc::WNOHANG)?;
        for (slot, stream) in self.pipes.iter_mut().zip(streams) {
            let Some(pipe) = slot else { continue };
            match pipe.take(MAX_READ_LEN).read_to_end(stream) {
                Ok(len) if len as u64 == MAX_READ_LEN => {}
                Ok(_) => *slot = None,
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(self.ending.map(|(status, _)| status))
    }

    /// Unlike `Child::wait`, this learns what the child and those that it waited for have used.
    fn reap(&mut self, options: libc::c_int) -> io::Result<()> {
        while self.ending.is_none() {
            // SAFETY: all zeros are a valid `rusage`, and both pointers outlive the call.
            let (reaped, status, usage) = unsafe {
                let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
                (
                    libc::wait4(self.child.id().cast_signed(), &mut status, options, &mut usage),
                    status,
                    usage,
                )
            };
            match (reaped, io::Error::last_os_error()) {
                (0, _) => break,
                (1.., _) => self.ending = Some((ExitStatus::from_raw(status), usage_from(&usage))),
                (_, cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                (_, cause) => return Err(cause),
            }
        }
        Ok(())
    }

    /// While the child runs, if the system tells.
    pub fn usage(&self) -> Option<ResourceUsage> {
        self.ending.is_none().then(|| procfs::usage_of_tree(self.child.id())).flatten()
    }

    /// The child's peak memory says something about the child only if it is over this.
    pub fn inherited_memory(&self) -> u64 {
        self.inherited_memory
    }

    /// Kills them all, and returns what the child and those that it waited for have used.
    pub fn end(mut self) -> Option<ResourceUsage> {
        self.kill_child();
        self.ending.map(|(_, usage)| usage)
    }

    fn kill_child(&mut self) {
        if self.ending.is_none() {
            kill_group(self.child.id().cast_signed());
            _ = self.child.kill().and_then(|()| self.reap(0));
        }
    }
}

fn usage_from(usage: &libc::rusage) -> ResourceUsage {
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    let duration = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    ResourceUsage {
        cpu_time: duration(usage.ru_utime) + duration(usage.ru_stime),
        memory: usage.ru_maxrss as u64 * unit,
        is_runnable: false,
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let group = self.child.id().cast_signed();
        with_leftovers(|leftovers| {
            kill_group(group);
            self.kill_child();
            leftovers.retain(|leftover| *leftover != Leftover::Group(group));
            kill_orphans(|group| leftovers.contains(&Leftover::Group(group)));
        });
    }
}
