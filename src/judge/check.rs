//! Compares outputs with the formula's answers.

use std::fmt;

pub(crate) use super::received::{Received, Rules};
use crate::error::Result;
use crate::input::Input;
use crate::pipeline::AnsweredBlock;
use crate::solver::Solver;
use crate::wording::counted;

/// Answers are compared in runs of this many, and one by one only in a run that differs.
const RUN: usize = 512;

/// How one output fared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Verdict {
    cases: u64,
    wrong: u64,
    pub(super) first_wrong: Option<WrongCase>,
    /// What came after the last answer.
    surplus: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct WrongCase {
    /// From 1.
    pub number: u64,
    line: u64,
    input: String,
    expected: String,
    received: String,
}

impl Verdict {
    pub fn is_right(&self) -> bool {
        self.wrong == 0 && self.surplus.is_none()
    }
}

impl fmt::Display for Verdict {
    /// One line, as judges show it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cases = counted(self.cases, "case");
        match (&self.first_wrong, &self.surplus) {
            (Some(WrongCase { number, line, input, expected, received }), _) => write!(
                f,
                "case {number} (input line {line}: `{input}`): expected {expected}, \
                 received {received}; {} of {cases} wrong",
                self.wrong
            ),
            (None, Some(surplus)) => {
                write!(f, "expected the output to end after {cases}, received {surplus}")
            }
            (None, None) => write!(f, "{cases}"),
        }
    }
}

/// Answers `input` once, and gives each of `outputs` its verdict.
pub(crate) fn check(
    solver: &Solver,
    input: Input,
    outputs: &mut [Received],
    warn: &mut dyn FnMut(String),
) -> Result<Vec<Verdict>> {
    let (mut pass, mut verdicts) = (solver.pass()?, vec![Verdict::default(); outputs.len()]);
    pass.stages.answer_ends = true;
    let totals = pass.run(input, warn, |mut block| {
        outputs
            .iter_mut()
            .zip(&mut verdicts)
            .try_for_each(|(output, verdict)| compare(&mut block, output, verdict))
    })?;
    for (output, verdict) in outputs.iter_mut().zip(&mut verdicts) {
        (verdict.cases, verdict.surplus) = (totals.cases, output.surplus()?);
    }
    Ok(verdicts)
}

/// The verdict on what a command wrote to `stdout`.
pub(crate) fn check_command(
    solver: &Solver,
    input: Input,
    stdout: &[u8],
    rules: Rules,
) -> Result<Verdict> {
    let output = Received::new("the command's output", stdout, rules);
    Ok(check(solver, input, &mut [output], &mut drop)?.remove(0))
}

fn compare(block: &mut AnsweredBlock, output: &mut Received, verdict: &mut Verdict) -> Result<()> {
    let (text, mut start) = (block.text, 0);
    for (first, ends) in (0..).step_by(RUN).zip(block.answer_ends.chunks(RUN)) {
        let run = &text[start..ends[ends.len() - 1] as usize];
        if run.len() <= Received::MAX_AT_ONCE && output.take_exactly(run)? {
            start += run.len();
            continue;
        }
        for (index, &end) in (first..).zip(ends) {
            let expected = &text[std::mem::replace(&mut start, end as usize)..end as usize];
            if output.take_answer(expected)? {
                continue;
            }
            verdict.wrong += 1;
            verdict.first_wrong.get_or_insert_with(|| {
                let number = block.cases_before + index as u64 + 1;
                let [expected, received] = output.contrast_with(expected);
                let (position, case) = block.case(index);
                let input = case.iter().map(i128::to_string).collect::<Vec<_>>().join(" ");
                WrongCase { number, line: position.line, input, expected, received }
            });
        }
        output.take_line_end()?;
    }
    Ok(())
}
