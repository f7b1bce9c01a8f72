//! Compares outputs by what the problem file's `check` makes of them.

use super::JudgedOutputs;
use super::verdict::{Mistake, ShownCase, Verdict};
use crate::error::{Error, Result};
use crate::pipeline::AnsweredBlock;
use crate::problem::Checker;

pub(super) fn compare(
    checker: &mut Checker,
    block: &mut AnsweredBlock,
    has_solve: bool,
    parties: &mut JudgedOutputs,
) -> Result<()> {
    let AnsweredBlock { text, answer_ends, cases_before, .. } = *block;
    // After a wrong answer nobody knows where the next starts.
    let mut mistakes = [None, None];
    let outcome = block.for_each_case(|cases, row, index| {
        let number = cases_before + index as u64 + 1;
        let answer = has_solve.then(|| AnsweredBlock::answer(text, answer_ends, index));
        let ours = answer.map(|answer| checker.read_whole(cases, row, number, answer));
        let mut judges = ours.transpose().map_err(|why| (index, why))?;
        for (party, mistake) in parties.iter_mut().zip(&mut mistakes) {
            let Some(party) =
                party.as_mut().filter(|party| party.verdict.is_right() && mistake.is_none())
            else {
                continue;
            };
            let complaint = match checker.read(cases, row, number, &mut party.text) {
                Ok(finding) => {
                    let difference =
                        judges.as_ref().and_then(|judges| checker.difference(judges, &finding));
                    judges = Some(finding);
                    difference
                }
                Err(why) => Some(why),
            };
            *mistake = complaint.map(|complaint| (index, complaint));
        }
        Ok(())
    });
    let mut mistake =
        |(index, complaint)| Mistake { case: Some(ShownCase::of(block, index)), complaint };
    if let Err(refusal) = outcome {
        let verdict = Verdict { first_wrong: Some(mistake(refusal)), ..Verdict::default() };
        return Err(Error::usage(format!("`check` refuses what `solve` answers to {verdict}")));
    }
    for (party, found) in parties.iter_mut().zip(mistakes) {
        if let (Some(party), Some(found)) = (party, found) {
            party.verdict.first_wrong = Some(mistake(found));
        }
    }
    Ok(())
}
