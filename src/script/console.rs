//! The streams of a script that may be run more than once, which nobody outside can tell.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use super::cases::{CaseRunner, Streams};
use super::replay::ReplayedInput;
use crate::engine::native::{CompiledScript, Console, ConsoleStop, Loan, Stream, World};
use crate::error::{Error, Result};
use crate::output::write_block;

pub(super) struct ScriptConsole<'a, 'f> {
    pub input: ReplayedInput<'f>,
    /// For each [`Stream`].
    pub outputs: [ReplayedOutput<'a>; 2],
    pub cases: CaseRunner,
    script: Option<&'a CompiledScript>,
    arguments: Vec<String>,
    are_terminals: [bool; 3],
    is_last_run: bool,
    seeds: RandomState,
    seeds_given: u64,
    error: Option<Error>,
}

/// It leaves out what an earlier run has written.
pub(super) struct ReplayedOutput<'a> {
    writer: &'a mut (dyn Write + Send),
    written: u64,
    /// By the current run.
    given: u64,
    /// The last bytes that were given, up to so many, which may yet be dropped.
    withheld: Vec<u8>,
    max_withheld: usize,
}

impl ReplayedOutput<'_> {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let mut withheld = std::mem::take(&mut self.withheld);
        let (passed, kept) = bytes.split_at(bytes.len().saturating_sub(self.max_withheld));
        let released = (withheld.len() + kept.len()).saturating_sub(self.max_withheld);
        self.write_new(withheld.drain(..released).as_slice())?;
        withheld.extend_from_slice(kept);
        self.withheld = withheld;
        self.write_new(passed)
    }

    fn write_new(&mut self, bytes: &[u8]) -> Result<()> {
        let old = (self.written - self.given).min(bytes.len() as u64);
        self.given += bytes.len() as u64;
        self.written = self.written.max(self.given);
        match &bytes[old as usize..] {
            [] => Ok(()),
            new => write_block(self.writer, new),
        }
    }

    fn withhold(&mut self, len: usize) {
        (self.withheld, self.max_withheld) = (Vec::new(), len);
    }
}

impl<'a, 'f> ScriptConsole<'a, 'f> {
    pub fn new(
        input: ReplayedInput<'f>,
        writers: [&'a mut (dyn Write + Send); 2],
        (script, cases): (Option<&'a CompiledScript>, CaseRunner),
        arguments: Vec<String>,
        are_terminals: [bool; 3],
    ) -> Self {
        let outputs = writers.map(|writer| ReplayedOutput {
            writer,
            written: 0,
            given: 0,
            withheld: Vec::new(),
            max_withheld: 0,
        });
        Self {
            input,
            outputs,
            cases,
            script,
            arguments,
            are_terminals,
            is_last_run: false,
            seeds: RandomState::new(),
            seeds_given: 0,
            error: None,
        }
    }

    /// Fails if reading or writing has.
    pub fn take_error(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Whether Python would begin with just what has been written. It has seeds of its own.
    pub fn can_start_again(&self, reads_clock: bool) -> bool {
        let is_repeatable = self.seeds_given == 0 && !reads_clock;
        self.input.is_whole()
            && (is_repeatable || self.outputs[Stream::Output as usize].written == 0)
    }

    fn fail(&mut self, error: Error) -> ConsoleStop {
        self.error.get_or_insert(error);
        ConsoleStop::Failed
    }
}

impl Console for ScriptConsole<'_, '_> {
    fn unread(&self) -> &[u8] {
        self.input.unread()
    }

    fn take(&mut self, len: usize, lines: usize) {
        self.input.take(len, lines);
    }

    fn numbers_ahead(&mut self) -> Option<(&[i64], usize)> {
        self.input.numbers_ahead()
    }

    fn has_all_input(&self) -> bool {
        self.input.has_ended()
    }

    fn wait_for_input(&mut self) -> Result<(), ConsoleStop> {
        if self.input.is_forgetful() && !self.is_last_run {
            return Err(ConsoleStop::WouldDropInput);
        }
        while !self.input.poll().map_err(|error| self.fail(error))? {}
        Ok(())
    }

    /// Nobody is left to tell that the errors cannot be written.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), ConsoleStop> {
        match self.outputs[stream as usize].write(bytes) {
            Err(error) if stream == Stream::Output => Err(self.fail(error)),
            _ => Ok(()),
        }
    }

    fn world(&mut self) -> Option<&mut dyn World> {
        Some(self)
    }
}

impl World for ScriptConsole<'_, '_> {
    fn position_in_file(&self) -> Option<u64> {
        self.input.is_regular.then(|| self.input.bytes_taken())
    }

    fn withhold_output(&mut self, len: usize) {
        self.outputs[Stream::Output as usize].withhold(len);
    }

    fn wants_cases(&mut self, index: usize) -> bool {
        self.cases.wants_cases(index)
    }

    fn run_cases(&mut self, index: usize, loan: &Loan) -> Result<usize, ConsoleStop> {
        let Self { input, outputs: [output, _], cases, script: Some(script), .. } = self else {
            return Ok(0);
        };
        let streams = Streams {
            unread: input.unread(),
            mapping: input.mapping(),
            write: &mut |bytes| output.write(bytes),
        };
        let progress =
            cases.attempt(&script.turns(index, loan), streams).map_err(|error| self.fail(error))?;
        self.input.take(progress.bytes, progress.lines as usize);
        Ok(progress.cases as usize)
    }

    fn is_terminal(&self, descriptor: i64) -> bool {
        self.are_terminals.get(descriptor as usize) == Some(&true)
    }

    fn arguments(&self) -> &[String] {
        &self.arguments
    }

    fn fresh_seed(&mut self) -> u64 {
        self.seeds_given += 1;
        self.seeds.hash_one(self.seeds_given)
    }

    fn rewind(&mut self, is_last: bool) {
        self.input.rewind();
        self.cases.rewind();
        for output in &mut self.outputs {
            output.withhold(0);
            output.given = 0;
        }
        (self.is_last_run, self.seeds_given) = (is_last, 0);
    }
}
