//! A child process and all that it starts, as a job.

use std::fs::File;
use std::io::{self, Read};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::ptr::{self, null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{FILETIME, HANDLE, NTSTATUS};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION as Accounting,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION as Limits, JOBOBJECTINFOCLASS,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_SUSPENDED, GetProcessTimes, WaitForSingleObject,
};
use windows_sys::core::BOOL;

use crate::os::ResourceUsage;

const NANOSECONDS_PER_TICK: u64 = 100;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library does not hand out a child's thread, which the documented call needs.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// A child's memory is its own from the start.
pub(crate) fn release_freed_memory() {}

/// Dropping it, or any end of this process, kills them all.
pub(crate) struct ProcessGroup {
    child: Child,
    job: OwnedHandle,
    /// Stdout and stderr. Unlike pipes, files can be read without blocking.
    streams: [File; 2],
}

impl ProcessGroup {
    /// A program's stack has the length that it was linked with.
    pub fn start(command: &mut Command, _stack_len: u64) -> io::Result<Self> {
        let (job, (stdout, to_stdout), (stderr, to_stderr)) = (new_job()?, capture()?, capture()?);
        // It must not start anything before it is in the job.
        command.creation_flags(CREATE_SUSPENDED).stdout(to_stdout).stderr(to_stderr);
        let group = Self { child: command.spawn()?, job, streams: [stdout, stderr] };
        let process = group.child.as_raw_handle();
        // SAFETY: both handles are open.
        unsafe {
            succeeded(AssignProcessToJobObject(group.job.as_raw_handle(), process))?;
            succeeded((NtResumeProcess(process) >= 0).into())?;
        }
        Ok(group)
    }

    /// Waits up to `timeout` for the child, and appends what has come on stdout and stderr to
    /// `streams`. Returns the child's status once it has ended and all that it wrote is there.
    pub fn watch(
        &mut self,
        timeout: Duration,
        streams: &mut [Vec<u8>; 2],
    ) -> io::Result<Option<ExitStatus>> {
        // SAFETY: the handle is open.
        unsafe {
            WaitForSingleObject(self.child.as_raw_handle(), timeout.as_millis().max(1) as u32)
        };
        let status = self.child.try_wait()?;
        for (file, stream) in self.streams.iter_mut().zip(streams) {
            let len = file.metadata()?.len();
            file.take(len).read_to_end(stream)?;
        }
        Ok(status)
    }

    /// Wine keeps no accounts of a job, so the child is asked too.
    pub fn usage(&self) -> Option<ResourceUsage> {
        let (process, mut times) = (self.child.as_raw_handle(), [FILETIME::default(); 4]);
        let ([created, ended, kernel, user], mut memory) =
            (&mut times, PROCESS_MEMORY_COUNTERS::default());
        // SAFETY: the handles are open, and each call is given the structures that it fills.
        let (accounting, limits): (Accounting, Limits) = unsafe {
            GetProcessTimes(process, created, ended, kernel, user);
            K32GetProcessMemoryInfo(process, &mut memory, size_of_val(&memory) as u32);
            (
                self.query(JobObjectBasicAccountingInformation),
                self.query(JobObjectExtendedLimitInformation),
            )
        };
        let ticks =
            |time: &FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
        let of_job = (accounting.TotalKernelTime + accounting.TotalUserTime) as u64;
        Some(ResourceUsage {
            cpu_time: Duration::from_nanos(
                of_job.max(ticks(kernel) + ticks(user)) * NANOSECONDS_PER_TICK,
            ),
            memory: limits.PeakProcessMemoryUsed.max(memory.PeakWorkingSetSize) as u64,
            is_runnable: false,
        })
    }

    /// # Safety
    ///
    /// `T` is the structure of that `class`.
    unsafe fn query<T: Default>(&self, class: JOBOBJECTINFOCLASS) -> T {
        let (job, mut answer) = (self.job.as_raw_handle(), T::default());
        // SAFETY: the handle is open, and the call writes at most the structure that it is given.
        unsafe {
            QueryInformationJobObject(
                job,
                class,
                ptr::from_mut(&mut answer).cast(),
                size_of::<T>() as u32,
                null_mut(),
            )
        };
        answer
    }

    pub fn inherited_memory(&self) -> u64 {
        0
    }

    /// Kills them all, and returns what they have used.
    pub fn end(self) -> Option<ResourceUsage> {
        self.usage()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Its processes end when it is closed, and show no dialog when they crash.
fn new_job() -> io::Result<OwnedHandle> {
    // SAFETY: the call returns null or a handle that is ours.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let (class, mut limits) = (JobObjectExtendedLimitInformation, Limits::default());
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    // SAFETY: the handle is open, and `limits` is the structure of that class.
    let outcome = unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            class,
            ptr::from_ref(&limits).cast(),
            size_of::<Limits>() as u32,
        )
    };
    succeeded(outcome).map(|()| job)
}

/// A reader and a writer of one file, each with its own offset. The file goes when both are closed.
fn capture() -> io::Result<(File, File)> {
    let open = |path: &std::path::Path| {
        Ok((File::create_new(path)?, File::options().write(true).open(path)?))
    };
    tempfile::Builder::new().make(open).map(tempfile::NamedTempFile::into_file)
}

fn succeeded(outcome: BOOL) -> io::Result<()> {
    if outcome == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
