//! Holds a problem to its own samples.

use super::{Problem, Rules};
use crate::error::{ErrorKind, Result};
use crate::input::Input;
use crate::lang::{Sample, Setting};
use crate::pipeline::{Pass, Tuning};
use crate::schema::Style;
use crate::wording::contrast;

const FRAMING_HINT: &str =
    r#"if an input is one case with no count above it, add `FRAMING = "single"`"#;

/// Whether a sample's input was read, and what is wrong with its output.
type SampleOutcome = (Result<()>, Option<String>);

pub(super) fn check_samples(problem: &Problem) -> Result<()> {
    let file = problem.file()?;
    let mut pass =
        problem.pass(Style::Lenient, None, Tuning { threads: 1, ..Tuning::default() })?;
    // Otherwise it is not known when an answer that differs from the sample's is right.
    let has_rules = file.require(&Setting::OF_ANSWERS).is_ok();
    for (number, sample) in (1..).zip(&file.settings.samples) {
        // Buffers for full blocks would take longer to clear than a sample takes to answer.
        pass.tuning.block_len = Tuning::default().block_len.min(sample.input.len() + 1);
        let mut hint = None;
        let complaint = match try_sample(problem, &mut pass, sample)? {
            // A failed write is a mismatch.
            (Err(error), None) if error.kind() == ErrorKind::Io => return Err(error),
            (Err(error), _) if error.kind() != ErrorKind::Io => {
                hint = pass.schema.envelope.framing.is_none().then_some(FRAMING_HINT);
                format!("the input of sample {number} is refused at {error}")
            }
            (_, Some(mismatch)) if has_rules => format!("sample {number} fails: {mismatch}"),
            _ => continue,
        };
        return Err(file.source.error(sample.span, &complaint, hint));
    }
    Ok(())
}

fn try_sample(problem: &Problem, pass: &mut Pass, sample: &Sample) -> Result<SampleOutcome> {
    let (rules, input) = (problem.file()?.rules(), Input::slice(sample.input.as_bytes()));
    #[cfg(feature = "native")]
    if let Some(checker) = super::Checker::new(problem.file()?, rules)? {
        return Ok(try_with_checker(checker, pass, sample));
    }
    let expected = sample.output.trim_end().lines();
    let mut answers = Comparison { rules, expected, line: Vec::new(), number: 0, mismatch: None };
    let outcome = pass.write(input, &mut answers, &mut drop).map(drop);
    let mismatch = match outcome {
        Ok(()) => pass.stages.solution.and_then(|_| answers.finish()),
        Err(_) => answers.mismatch,
    };
    Ok((outcome, mismatch))
}

#[cfg(feature = "native")]
fn try_with_checker(
    mut checker: super::Checker,
    pass: &mut Pass,
    sample: &Sample,
) -> SampleOutcome {
    use crate::pipeline::AnsweredBlock;

    let (mut output, mut mismatch, has_solve) =
        (sample.output.as_bytes(), None, pass.stages.solution.is_some());
    pass.stages.answer_ends = true;
    let outcome = pass.run(Input::slice(sample.input.as_bytes()), &mut drop, |mut block| {
        let AnsweredBlock { text, answer_ends, cases_before, .. } = block;
        let mut compare = |cases: &_, row, index: usize| {
            let number = cases_before + index as u64 + 1;
            let judges = checker
                .read(cases, row, number, &mut output)
                .map_err(|why| format!("in case {number} of its output, {why}"))?;
            let answer = has_solve.then(|| AnsweredBlock::answer(text, answer_ends, index));
            let Some(ours) = answer.map(|answer| checker.read_whole(cases, row, number, answer))
            else {
                return Ok(());
            };
            let why = ours.map_or_else(Some, |ours| checker.difference(&judges, &ours));
            why.map_or(Ok(()), |why| {
                Err(format!("for what `solve` answers to case {number}, {why}"))
            })
        };
        mismatch = mismatch.take().or_else(|| block.for_each_case(&mut compare).err());
        Ok(())
    });
    let extra = (!output.trim_ascii().is_empty())
        .then(|| "its output goes on after the last answer".into());
    (outcome.map(drop), mismatch.or(extra))
}

/// Holds answers against a sample's lines, whose trailing white space does not count. It fails the
/// write at a difference, so that no sample makes more output than it has itself.
struct Comparison<'a> {
    rules: Rules,
    expected: std::str::Lines<'a>,
    line: Vec<u8>,
    number: usize,
    mismatch: Option<String>,
}

impl Comparison<'_> {
    fn end_line(&mut self) {
        self.number += 1;
        let found = self.line.trim_ascii_end();
        let expected = self.expected.next().unwrap_or("").trim_ascii_end();
        let pieces = |line| <[u8]>::split(line, |&byte| byte == b' ');
        let same_length = pieces(found).count() == pieces(expected.as_bytes()).count();
        if !same_length
            || !pieces(expected.as_bytes())
                .zip(pieces(found))
                .all(|(judges, ours)| self.rules.same_token(judges, ours))
        {
            let (line, [found, expected]) =
                (self.number, contrast([found, expected.as_bytes()], false));
            self.mismatch = Some(format!(
                "on line {line} of its output `solve` gives {found}, but the sample has {expected}"
            ));
        }
        self.line.clear();
    }

    fn finish(mut self) -> Option<String> {
        while self.mismatch.is_none()
            && (!self.line.is_empty() || self.expected.clone().next().is_some())
        {
            self.end_line();
        }
        self.mismatch
    }
}

impl std::io::Write for Comparison<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        for &byte in bytes {
            if byte == b'\n' {
                self.end_line()
            } else {
                self.line.push(byte)
            }
            if self.mismatch.is_some() {
                return Err(std::io::ErrorKind::InvalidData.into());
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
