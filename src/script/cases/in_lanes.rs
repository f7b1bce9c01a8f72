//! Turns that are a formula: the vector parser, a plan and the formatter.

use std::sync::atomic::AtomicBool;

use super::rounds::{CaseEngine, Parcel, Progress, Round};
use crate::arch::Cpu;
use crate::engine::native::TracedTurn;
use crate::engine::{Answerer, MAX_ANSWER_BYTES, Solution, WorkerContext};
use crate::error::Result;
use crate::parse::{Cursor, Grammar, Parser};
use crate::pipeline::threads::Pace;
use crate::schema::{Cases, Style};

struct Lanes<'a> {
    formula: &'a TracedTurn,
    /// How many of its turns came before this round.
    done: u64,
    cpu: Cpu,
}

struct LaneWorker<'a> {
    parser: Parser<'a>,
    cases: Cases,
    answerer: Box<dyn Answerer + 'a>,
}

/// So many turns of the `formula` are `done` already.
pub(super) fn run(formula: &TracedTurn, done: u64, cpu: Cpu, mut round: Round) -> Result<Progress> {
    // Blocks shrink so that their answers fit on a sheet. Each number takes at least two bytes.
    let max_cases = MAX_ANSWER_BYTES / formula.solution.longest_answer().unwrap_or(0).max(1);
    round.tuning.block_len =
        round.tuning.block_len.min(max_cases * 2 * formula.schema.fields.len()).max(1);
    round.run(&Lanes { formula, done, cpu })
}

impl CaseEngine for Lanes<'_> {
    type Worker<'e>
        = LaneWorker<'e>
    where
        Self: 'e;

    fn pace(&self) -> Pace {
        Pace::Even
    }

    fn needs_counts(&self) -> bool {
        self.formula.solution.numbers_cases()
    }

    fn max_cases(&self) -> u64 {
        self.formula.turns - self.done
    }

    fn worker<'e>(&'e self, _: &'e AtomicBool) -> LaneWorker<'e> {
        let TracedTurn { schema, solution, .. } = self.formula;
        LaneWorker {
            parser: Parser::new(Grammar::new(schema, Style::Lenient), Some(self.cpu)),
            cases: Cases::of_schema(schema),
            answerer: solution.answerer(WorkerContext::alone(self.cpu), false),
        }
    }

    fn work(
        &self,
        parcel: &mut Parcel,
        most: u64,
        LaneWorker { parser, cases, answerer }: &mut LaneWorker,
    ) {
        let (mut cursor, mut done, mut most) = (Cursor::default(), 0, most);
        let before = self.formula.first_number - 1 + self.done + parcel.cases_before;
        parcel.sheet.clear();
        while cursor.offset < parcel.block.len() && done < most {
            let (start, written, wanted) = (
                cursor,
                parcel.sheet.text.len(),
                usize::try_from(most - done).unwrap_or(usize::MAX),
            );
            if !parser.fill_regular(parcel.block, &mut cursor, wanted, cases) {
                break;
            }
            match answerer.answer(cases, before + done, &mut parcel.sheet) {
                Ok(rows) => done += rows as u64,
                // The chunk is read again, to find where its good cases end.
                Err(rejection) => {
                    parcel.sheet.text.truncate(written);
                    (cursor, most) = (start, done + rejection.row as u64);
                }
            }
        }
        parcel.done = Progress {
            cases: done,
            bytes: cursor.offset,
            lines: cursor.line_ends,
            has_stopped: false,
        };
    }
}
