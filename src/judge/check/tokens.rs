//! Compares outputs with what `solve` answers, token by token.

use super::verdict::{Mistake, ShownCase};
use super::{JudgedOutput, JudgedOutputs};
use crate::error::Result;
use crate::pipeline::AnsweredBlock;
use crate::problem::Rules;

/// Answers are compared in runs of this many, and one by one only in a run that differs.
const RUN: usize = 512;

pub(super) struct TokenComparison {
    rules: Rules,
    /// The start of a token that the next answer goes on with, as after `print(end="")`.
    unfinished: Vec<u8>,
    /// The judge's own spelling of an answer, from which the tolerance is measured.
    spelling: Vec<u8>,
}

impl TokenComparison {
    pub fn new(rules: Rules) -> Self {
        Self { rules, unfinished: Vec::new(), spelling: Vec::new() }
    }

    pub fn compare(
        &mut self,
        block: &mut AnsweredBlock,
        parties: &mut JudgedOutputs,
    ) -> Result<()> {
        let (text, mut start) = (block.text, 0);
        for (first, ends) in (0..).step_by(RUN).zip(block.answer_ends.chunks(RUN)) {
            let run = &text[start..ends[ends.len() - 1]];
            let [mut judge, mut contestant] = parties.each_mut().map(Option::as_mut);
            if self.unfinished.is_empty() && run.last().is_none_or(|byte| self.rules.is_space(byte))
            {
                judge = unless_next(judge, run)?;
                if judge.is_none() || self.rules.tolerance.is_none() {
                    contestant = unless_next(contestant, run)?;
                }
            }
            let unsettled = if judge.is_some() || contestant.is_some() { ends.len() } else { 0 };
            for index in first..first + unsettled {
                let answer = AnsweredBlock::answer(text, block.answer_ends, index);
                let whole_len = answer
                    .iter()
                    .rposition(|byte| self.rules.is_space(byte))
                    .map_or(0, |last| last + 1);
                let parties = [judge.as_deref_mut(), contestant.as_deref_mut()];
                if whole_len > 0 {
                    self.compare_answer(&answer[..whole_len], parties, || {
                        Some(ShownCase::of(block, index))
                    })?;
                }
                self.unfinished.extend_from_slice(&answer[whole_len..]);
            }
            [judge, contestant]
                .into_iter()
                .flatten()
                .try_for_each(|party| party.text.take_line_end())?;
            start += run.len();
        }
        Ok(())
    }

    pub fn finish(&mut self, parties: &mut JudgedOutputs) -> Result<()> {
        self.compare_answer(&[], parties.each_mut().map(Option::as_mut), || None)
    }

    fn compare_answer(
        &mut self,
        answer: &[u8],
        [judge, contestant]: [Option<&mut JudgedOutput>; 2],
        mut case: impl FnMut() -> Option<ShownCase>,
    ) -> Result<()> {
        let answer = if self.unfinished.is_empty() {
            answer
        } else {
            self.unfinished.extend_from_slice(answer);
            &self.unfinished
        };
        self.spelling.clear();
        let is_spelt = judge.is_some() && self.rules.tolerance.is_some();
        if let Some(judge) = judge {
            judge.take_answer(answer, is_spelt.then_some(&mut self.spelling), &mut case)?;
        }
        if let Some(contestant) = contestant {
            contestant.take_answer(
                if is_spelt { &self.spelling } else { answer },
                None,
                &mut case,
            )?;
        }
        self.unfinished.clear();
        Ok(())
    }
}

/// Returns `party` unless `run` was next in it.
fn unless_next<'p, 'a>(
    party: Option<&'p mut JudgedOutput<'a>>,
    run: &[u8],
) -> Result<Option<&'p mut JudgedOutput<'a>>> {
    let Some(party) = party else { return Ok(None) };
    Ok((!party.text.take_run(run)?).then_some(party))
}

impl JudgedOutput<'_> {
    fn take_answer(
        &mut self,
        expected: &[u8],
        spelling: Option<&mut Vec<u8>>,
        case: impl FnOnce() -> Option<ShownCase>,
    ) -> Result<()> {
        if !self.text.take_answer(expected, spelling)? {
            self.verdict.wrong += 1;
            self.verdict.first_wrong.get_or_insert_with(|| Mistake {
                case: case(),
                complaint: self.text.contrast_with(expected),
                is_reordered: self.text.tally_of_last() == self.text.tally(expected),
            });
        }
        Ok(())
    }
}
