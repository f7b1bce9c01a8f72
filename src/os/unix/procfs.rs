//! What Linux tells of running processes. Other systems have no such files.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::os::ResourceUsage;

/// So far, of the process `root` and all that descend from it.
pub(super) fn usage_of_tree(root: u32) -> Option<ResourceUsage> {
    let mut total = usage_of(format!("/proc/{root}").as_ref())?;
    let mut pending = vec![root];
    while let Some(process) = pending.pop() {
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten()
        {
            total.is_runnable |= usage_of(&thread.path()).is_some_and(|own| own.is_runnable);
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            for child in children.split_whitespace().flat_map(str::parse) {
                // A child that has been reaped since its parent was read is counted next time.
                let Some(own) = usage_of(format!("/proc/{child}").as_ref()) else { continue };
                total.cpu_time += own.cpu_time;
                total.memory = total.memory.max(own.memory);
                pending.push(child);
            }
        }
    }
    Some(total)
}

/// In bytes.
pub(super) fn own_resident_size() -> Option<u64> {
    usage_of("/proc/self".as_ref()).map(|own| own.memory)
}

/// The time includes that of the children which the process has reaped.
fn usage_of(process: &Path) -> Option<ResourceUsage> {
    // The fields of proc_pid_stat(5), counted from the third.
    const STATE: usize = 0;
    const TIMES: [usize; 4] = [11, 12, 13, 14];
    const RESIDENT_PAGES: usize = 21;
    let stat = fs::read(process.join("stat")).ok()?;
    // The second is a name in brackets, which may hold anything.
    let after_name = stat.rsplit(|&byte| byte == b')').next()?;
    let fields: Vec<_> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
    let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
    let ticks = TIMES.into_iter().map(number).sum::<Option<u64>>()?;
    Some(ResourceUsage {
        cpu_time: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()),
        memory: number(RESIDENT_PAGES)? * rustix::param::page_size() as u64,
        is_runnable: fields[STATE] == "R",
    })
}
