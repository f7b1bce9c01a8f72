//! Independent tasks on all threads, with their results in order.

use std::ops::ControlFlow;

use super::threads::{self, Job, Pace, Supply};
use crate::error::Result;
use crate::os;

/// So large that only a few tasks are done ahead of their turn.
const TASK_WEIGHT: usize = 1 << 20;

struct Tasks<'a, T, R> {
    work: &'a (dyn Fn(&T) -> R + Sync),
}

impl<'a, T: Sync + 'a, R: Send> Job for Tasks<'a, T, R> {
    type Parcel = (Option<&'a T>, Option<R>);
    type Scratch = ();

    fn parcel(&self) -> Self::Parcel {
        (None, None)
    }

    fn scratch(&self) {}

    fn work(&self, (task, result): &mut Self::Parcel, (): &mut ()) {
        *result = task.map(self.work);
    }

    fn pace(&self) -> Pace {
        Pace::Uneven
    }
}

/// Hands `commit` each of `tasks` with what `work` made of it, until that fails. Returns how many
/// threads took part, which is no more than can have so many files open.
pub(crate) fn for_each_in_order<T: Sync, R: Send>(
    tasks: &[T],
    threads: usize,
    files_per_thread: usize,
    work: impl Fn(&T) -> R + Sync,
    mut commit: impl FnMut(&T, R) -> Result<()> + Send,
) -> Result<usize> {
    let (job, mut waiting) = (Tasks { work: &work }, tasks.iter());
    threads::run(
        &job,
        || os::threads_with_files(threads.min(tasks.len()), files_per_thread),
        |(task, _)| {
            *task = waiting.next();
            Ok(task.map_or(Supply::End, |_| Supply::Filled(TASK_WEIGHT)))
        },
        |(task, result), ()| {
            let done = task.zip(result.take());
            done.map_or(Ok(()), |(task, result)| commit(task, result)).map(ControlFlow::Continue)
        },
    )
}
