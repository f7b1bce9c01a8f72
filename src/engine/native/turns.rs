//! The coming turns of a script's loop over independent cases, for other threads or for lanes.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use super::ir::{CaseLoop, LineRun, Obstacle};
use super::machine::{Machine, collecting};
use super::program::Executables;
use super::raw::{Borrower, Loan, SharedLoan};
use super::runtime::Console;
use super::trace::{TracedTurn, trace_turn};
use crate::emit::Text;
use crate::lang::Span;

/// They are numbered from 0.
pub(crate) struct Turns<'a> {
    program: &'a Executables,
    index: usize,
    loan: &'a Loan<'a>,
}

/// The same, for any thread.
pub(crate) struct SharedTurns<'a> {
    program: &'a Executables,
    index: usize,
    loan: SharedLoan<'a>,
}

/// One thread's means of doing them.
pub(crate) struct TurnWorker<'a> {
    index: usize,
    machine: Machine<'a>,
    borrower: Borrower<'a>,
}

impl<'a> Turns<'a> {
    pub(super) fn new(program: &'a Executables, index: usize, loan: &'a Loan<'a>) -> Self {
        Self { program, index, loan }
    }

    fn case_loop(&self) -> &'a CaseLoop {
        &self.program.code.case_loops[self.index]
    }

    pub fn span(&self) -> Span {
        self.case_loop().span
    }

    pub fn layout(&self) -> &'a [LineRun] {
        &self.case_loop().layout
    }

    /// A turn as a formula, for cases whose lines have so many `words` each.
    pub fn trace(&self, words: &[usize]) -> Result<TracedTurn, Obstacle> {
        let code = &self.program.code;
        trace_turn(code, code.entries[self.index + 1], self.loan.views(), words, self.span())
    }

    pub fn share(&self) -> SharedTurns<'a> {
        SharedTurns { program: self.program, index: self.index, loan: self.loan.share() }
    }
}

impl SharedTurns<'_> {
    pub fn worker<'w>(&'w self, cancelled: &'w AtomicBool) -> TurnWorker<'w> {
        let budget = self.program.budget;
        TurnWorker {
            index: self.index,
            machine: Machine::new(self.program).cancelled_by(cancelled),
            borrower: Borrower::new(&self.loan, budget.memory, collecting(budget)),
        }
    }
}

impl TurnWorker<'_> {
    /// Does the `turns` up to one that fails or leaves the loop, which may have read and printed
    /// something. After each other one, `note_turn` says whether to go on.
    pub fn run<C: Console>(
        &mut self,
        turns: Range<u64>,
        console: &mut C,
        output: &mut Text,
        note_turn: impl FnMut(&mut C, &Text) -> bool,
    ) {
        self.machine.run_turns((&mut self.borrower, self.index), turns, console, output, note_turn);
    }
}
