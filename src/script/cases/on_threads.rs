//! Turns as machine code on every thread, each of which reads a block as if it were the input.

use std::sync::atomic::AtomicBool;

use super::rounds::{CaseEngine, Parcel, Progress, Round};
use crate::arch::Cpu;
use crate::emit::Text;
use crate::engine::MAX_ANSWER_BYTES;
use crate::engine::native::{Console, ConsoleStop, SharedTurns, Stream, TurnWorker, World};
use crate::error::Result;
use crate::parse::NumberLines;
use crate::pipeline::threads::Pace;

/// A block is left unfinished once its answers pass this.
const MAX_SHEET_LEN: usize = 4 * MAX_ANSWER_BYTES;

struct Threads<'a> {
    turns: &'a SharedTurns<'a>,
    cpu: Cpu,
}

struct ThreadWorker<'a> {
    turns: TurnWorker<'a>,
    numbers: NumberLines,
    /// What has been printed and is not yet on the sheet.
    output: Text,
}

/// A turn that reads beyond the block fails, and is left to the script.
struct BlockConsole<'a> {
    block: &'a [u8],
    position: usize,
    lines: u64,
    numbers: &'a mut NumberLines,
    sheet: &'a mut Text,
}

pub(super) fn run(turns: &SharedTurns, cpu: Cpu, round: Round) -> Result<Progress> {
    round.run(&Threads { turns, cpu })
}

impl CaseEngine for Threads<'_> {
    type Worker<'e>
        = ThreadWorker<'e>
    where
        Self: 'e;

    fn pace(&self) -> Pace {
        Pace::Uneven
    }

    fn needs_counts(&self) -> bool {
        true
    }

    /// A turn finds out by itself that the loop is over.
    fn max_cases(&self) -> u64 {
        u64::MAX
    }

    fn worker<'e>(&'e self, cancelled: &'e AtomicBool) -> ThreadWorker<'e> {
        ThreadWorker {
            turns: self.turns.worker(cancelled),
            numbers: NumberLines::new(self.cpu),
            output: Text::default(),
        }
    }

    fn work(
        &self,
        parcel: &mut Parcel,
        _: u64,
        ThreadWorker { turns, numbers, output }: &mut ThreadWorker,
    ) {
        let (mut done, mut written) = (Progress::default(), 0);
        parcel.sheet.clear();
        numbers.forget();
        let mut console = BlockConsole {
            block: parcel.block,
            position: 0,
            lines: 0,
            numbers,
            sheet: &mut parcel.sheet.text,
        };
        let wanted = parcel.cases_before..parcel.cases_before + parcel.cases.unwrap_or(0);
        turns.run(wanted, &mut console, output, |console, output| {
            done = Progress {
                cases: done.cases + 1,
                bytes: console.position,
                lines: console.lines,
                ..done
            };
            written = console.sheet.len() + output.len();
            written < MAX_SHEET_LEN
        });
        parcel.sheet.text.push(output.as_bytes());
        parcel.sheet.text.truncate(written);
        output.clear();
        parcel.done = done;
    }
}

impl Console for BlockConsole<'_> {
    fn unread(&self) -> &[u8] {
        &self.block[self.position..]
    }

    fn take(&mut self, len: usize, lines: usize) {
        (self.position, self.lines) = (self.position + len, self.lines + lines as u64);
    }

    fn numbers_ahead(&mut self) -> Option<(&[i64], usize)> {
        self.numbers.line_at(self.block, self.position)
    }

    fn has_all_input(&self) -> bool {
        false
    }

    fn wait_for_input(&mut self) -> Result<(), ConsoleStop> {
        Err(ConsoleStop::Failed)
    }

    /// One that prints without end is left to the script, which writes as it goes.
    fn write(&mut self, _: Stream, bytes: &[u8]) -> Result<(), ConsoleStop> {
        if self.sheet.len() + bytes.len() > 8 * MAX_SHEET_LEN {
            return Err(ConsoleStop::Failed);
        }
        self.sheet.push(bytes);
        Ok(())
    }

    fn world(&mut self) -> Option<&mut dyn World> {
        None
    }
}
