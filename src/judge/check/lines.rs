//! Compares an output with the answer file alone, where nothing says which lines answer which case.

use super::JudgedOutputs;
use super::received::{OutputReader, Tally};
use super::verdict::{Mistake, ShownCase};
use crate::error::Result;
use crate::input::Input;
use crate::pipeline::Pass;

const MAX_REORDERED_LINES: u64 = 1000;

/// The first line of the answer file that the output differs from.
struct WrongLine {
    /// Among those that are not blank.
    index: u64,
    complaint: String,
    /// Of the answer and of the output, from that line on.
    tallies: [Tally; 2],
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
            if let Some(index) = index {
                *shown = Some(ShownCase::of(&mut block, index as usize));
            }
        }
        Ok(())
    })?;
    if let ([_, Some(contestant)], Some(WrongLine { complaint, tallies: [right, found], .. })) =
        (parties, wrong)
    {
        let case =
            if totals.cases == 1 { first } else { suspect.filter(|_| lines == totals.cases) };
        contestant.verdict.first_wrong =
            Some(Mistake { case, complaint, is_reordered: right == found });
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
        if let (Some(output), Some(WrongLine { index: first, tallies, .. })) =
            (&mut output, &mut wrong)
        {
            // Further on it would cost more than the hint is worth.
            if index - *first < MAX_REORDERED_LINES {
                output.take_answer(line, None)?;
                *tallies =
                    [tallies[0].and(output.tally(line)), tallies[1].and(output.tally_of_last())];
            }
        } else if let Some(output) = output.as_mut()
            && !(*last == b'\n' && output.take_run(line)?)
        {
            if output.take_answer(line, None)? {
                output.take_line_end()?;
            } else {
                let complaint =
                    format!("on line {number} of the answer, {}", output.contrast_with(line));
                wrong = Some(WrongLine {
                    index,
                    complaint,
                    tallies: [output.tally(line), output.tally_of_last()],
                });
            }
        }
        index += u64::from(!line.trim_ascii().is_empty());
    }
    Ok((index, wrong))
}
