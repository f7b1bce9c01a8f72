//! Compares an output with the answer file alone, where nothing says which lines answer which case.

use super::JudgedOutputs;
use super::received::OutputReader;
use super::verdict::{Mistake, ShownCase};
use crate::error::Result;
use crate::input::Input;
use crate::pipeline::Pass;

/// The first line of the answer file that the output differs from.
struct WrongLine {
    /// Among those that are not blank.
    index: u64,
    complaint: String,
}

/// Returns the number of cases.
pub(super) fn compare(
    pass: &Pass,
    input: Input,
    warn: &mut dyn FnMut(String),
    parties: &mut JudgedOutputs,
) -> Result<u64> {
    let [answer, output] =
        parties.each_mut().map(|party| party.as_mut().map(|party| &mut party.text));
    let (lines, wrong) = answer.map_or(Ok((0, None)), |answer| compare_lines(answer, output))?;
    let (mut first, mut suspect) = (None, None);
    let totals = pass.run(input, warn, |mut block| {
        let Some(WrongLine { index, .. }) = wrong else { return Ok(()) };
        for (shown, index) in [(&mut first, 0), (&mut suspect, index)] {
            let index = index.checked_sub(block.cases_before).filter(|&index| index < block.cases);
            index
                .into_iter()
                .for_each(|index| *shown = Some(ShownCase::of(&mut block, index as usize)));
        }
        Ok(())
    })?;
    if let ([_, Some(contestant)], Some(WrongLine { complaint, .. })) = (parties, wrong) {
        let case =
            if totals.cases == 1 { first } else { suspect.filter(|_| lines == totals.cases) };
        contestant.verdict.first_wrong = Some(Mistake { case, complaint });
    }
    Ok(totals.cases)
}

/// Also returns how many lines of `answer` are not blank.
fn compare_lines(
    answer: &mut OutputReader,
    mut output: Option<&mut OutputReader>,
) -> Result<(u64, Option<WrongLine>)> {
    let (mut index, mut wrong) = (0, None);
    for number in 1u64.. {
        let line @ [.., last] = answer.take_whole_line()? else { break };
        if let Some(output) = output.as_mut().filter(|_| wrong.is_none())
            && !(*last == b'\n' && output.take_run(line)?)
        {
            if output.take_answer(line, None)? {
                output.take_line_end()?;
            } else {
                let complaint =
                    format!("on line {number} of the answer, {}", output.contrast_with(line));
                wrong = Some(WrongLine { index, complaint });
            }
        }
        index += u64::from(!line.trim_ascii().is_empty());
    }
    Ok((index, wrong))
}
