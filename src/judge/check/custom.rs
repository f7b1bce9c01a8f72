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
        let refusal = |why| (index, ("`check` refuses what `solve` answers to", why));
        let mut judges = ours.transpose().map_err(refusal)?;
        for (party, mistake) in parties.iter_mut().zip(&mut mistakes) {
            let Some(party) =
                party.as_mut().filter(|party| party.verdict.is_right() && mistake.is_none())
            else {
                continue;
            };
            let complaint = match (checker.read(cases, row, number, &mut party.text), &judges) {
                (Ok(finding), Some(right)) if checker.difference(right, &finding).is_some() => {
                    let difference = checker.difference(right, &finding).unwrap_or_default();
                    let [right_answer, answer] = checker.shown_answers();
                    let complaint = format!(
                        "expected `{right_answer}` or as good, received `{answer}`; {difference}"
                    );
                    if checker.is_better(&finding, right) {
                        return Err((index, ("an output beats the judge's answer to", complaint)));
                    }
                    Some(complaint)
                }
                (Ok(finding), _) => {
                    judges = Some(finding);
                    None
                }
                (Err(why), _) => Some(why),
            };
            *mistake = complaint.map(|complaint| (index, complaint));
        }
        Ok(())
    });
    let mut mistake = |(index, complaint)| Mistake {
        case: Some(ShownCase::of(block, index)),
        complaint,
        is_reordered: false,
    };
    if let Err((index, (fault, complaint))) = outcome {
        let verdict =
            Verdict { first_wrong: Some(mistake((index, complaint))), ..Verdict::default() };
        return Err(Error::usage(format!("{fault} {verdict}")));
    }
    for (party, found) in parties.iter_mut().zip(mistakes) {
        if let (Some(party), Some(found)) = (party, found) {
            party.verdict.first_wrong = Some(mistake(found));
        }
    }
    Ok(())
}
