//! Judges an output against what `solve` answers, or against the judge's answer file.

mod custom;
mod lines;
mod received;
mod tokens;
mod verdict;

use crate::error::{Error, Result};
use crate::input::Input;
use crate::problem::{Checker, Rules};
use crate::solver::Solver;
pub(crate) use received::OutputReader;
use tokens::TokenComparison;
pub(crate) use verdict::Verdict;

struct JudgedOutput<'a> {
    text: OutputReader<'a>,
    verdict: Verdict,
}

/// The judge's answer file and the contestant's output, where there are any.
type JudgedOutputs<'a> = [Option<JudgedOutput<'a>>; 2];

/// Reads `input` once, and gives `output` its verdict. An `answer` that is not right is an error.
pub(crate) fn check<'a>(
    solver: &Solver,
    input: Input,
    [answer, output]: [Option<OutputReader<'a>>; 2],
    rules: Rules,
    warn: &mut dyn FnMut(String),
) -> Result<Verdict> {
    let mut pass = solver.reading_pass()?;
    let has_solve = pass.stages.solution.is_some();
    if answer.is_none() && !has_solve {
        let name = solver.problem.name();
        return Err(Error::usage(format!(
            "{name} has no `solve`; give an ANSWER file, or a program with --reference"
        )));
    }
    pass.stages.answer_ends = true;
    let mut parties = [answer, output]
        .map(|text| text.map(|text| JudgedOutput { text, verdict: Verdict::default() }));
    let cases = match Checker::new(solver.problem.file()?, rules)? {
        Some(mut checker) => {
            parties.iter_mut().flatten().for_each(|party| party.text.ignore_spacing());
            pass.run(input, warn, |mut block| {
                custom::compare(&mut checker, &mut block, has_solve, &mut parties)
            })?
            .cases
        }
        None if has_solve => {
            let mut comparison = TokenComparison::new(rules);
            let totals =
                pass.run(input, warn, |mut block| comparison.compare(&mut block, &mut parties))?;
            comparison.finish(&mut parties).map(|()| totals.cases)?
        }
        None => lines::compare(&pass, input, warn, &mut parties)?,
    };
    for JudgedOutput { text, verdict } in parties.iter_mut().flatten() {
        (verdict.cases, verdict.surplus) = (cases, text.surplus()?);
    }
    match parties {
        [Some(JudgedOutput { text, verdict }), _] if !verdict.is_right() => {
            let fault = if has_solve { "disagrees with the problem" } else { "is not sound" };
            Err(Error::usage(format!("the judge's answer file {} {fault}: {verdict}", text.name)))
        }
        [_, output] => Ok(output.map(|party| party.verdict).unwrap_or_default()),
    }
}

/// The verdict on what a command wrote to `stdout`. Without a `solve`, it takes the `answers`.
pub(crate) fn check_command(
    solver: &Solver,
    input: Input,
    answers: Option<&[u8]>,
    stdout: &[u8],
    rules: Rules,
) -> Result<Verdict> {
    let answers = answers.map(|answers| OutputReader::new("of the reference", answers, rules));
    let output = OutputReader::new("the command's output", stdout, rules);
    check(solver, input, [answers, Some(output)], rules, &mut drop)
}
