//! Holds a problem to its own samples.

use crate::error::Result;
use crate::input::Input;
use crate::lang::{Sample, Source};
use crate::pipeline::Pass;
use crate::wording::contrast;

const FRAMING_HINT: &str =
    r#"if an input is one case with no count above it, add `FRAMING = "single"`"#;

pub(super) fn check_samples(mut pass: Pass, samples: &[Sample], source: &Source) -> Result<()> {
    let block_len = pass.tuning.block_len;
    pass.tuning.threads = 1;
    for (number, sample) in (1..).zip(samples) {
        let mut answers = Comparison {
            expected: sample.output.trim_end().lines(),
            line: Vec::new(),
            number: 0,
            mismatch: None,
        };
        // Buffers for full blocks would take longer to clear than a sample takes to answer.
        pass.tuning.block_len = block_len.min(sample.input.len() + 1);
        let outcome = pass.write(Input::slice(sample.input.as_bytes()), &mut answers, &mut drop);
        let mut hint = None;
        let complaint = match (outcome, answers.finish()) {
            (Err(error), _) if error.io_error().is_none() => {
                hint = pass.schema.envelope.framing.is_none().then_some(FRAMING_HINT);
                format!("the input of sample {number} is refused at {error}")
            }
            (_, Some(mismatch)) => format!("sample {number} fails: {mismatch}"),
            _ => continue,
        };
        return Err(source.error(sample.span, &complaint, hint));
    }
    Ok(())
}

/// Holds answers against a sample's lines, whose trailing white space does not count. It fails the
/// write at a difference, so that no sample makes more output than it has itself.
struct Comparison<'a> {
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
        if found != expected.as_bytes() {
            let (line, [found, expected]) =
                (self.number, contrast([found, expected.as_bytes()], false));
            self.mismatch = Some(format!(
                "on line {line} of its output `solve` gives {found}, but the sample has {expected}"
            ));
        }
        self.line.clear();
    }

    fn finish(mut self) -> Option<String> {
        while self.mismatch.is_none() && self.expected.clone().next().is_some() {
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
