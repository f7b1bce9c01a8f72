//! The problem file's own samples, as tests.

use super::plan::{Content, Test, TestPriority};
use crate::emit::Text;
use crate::error::Result;
use crate::input::Input;
use crate::judge::check::OutputReader;
use crate::judge::oracle::Oracle;
use crate::judge::validate::Validator;
use crate::schema::{FieldKind, Schema};

/// Those that are valid once they are spaced as a validator wants. A reference must agree.
pub(super) fn own_samples<'a>(
    oracle: &Oracle,
    warnings: &mut Vec<String>,
) -> Result<Vec<Test<'a>>> {
    let (solver, rules) = (&oracle.solver, oracle.solver.problem.rules(false)?);
    let (validator, mut samples) = (Validator::new(solver.problem, None)?, Vec::new());
    for (number, sample) in (1..).zip(&solver.problem.file()?.settings.samples) {
        let valid = |keeps_blank_lines| {
            let text = respaced(&solver.problem.schema, &sample.input, keeps_blank_lines);
            validator.validate(Input::slice(text.as_bytes()), solver.tuning).map(|_| text)
        };
        match valid(false).or_else(|error| valid(true).map_err(|_| error)) {
            Ok(text) => {
                if oracle.reference.is_some() {
                    let (name, output) = (format!("in sample {number}"), sample.output.as_bytes());
                    let parties = [Some(OutputReader::new(name, output, rules)), None];
                    let input = Input::slice(text.as_bytes()).named(format!("sample {number}"));
                    oracle.check(input, parties, rules, &mut drop)?;
                }
                samples.push(Test {
                    label: "sample",
                    content: Content::Text(text),
                    priority: TestPriority::Needed,
                });
            }
            Err(error) => warnings
                .push(format!("left out sample {number}, which is not a valid test: {error}")),
        }
    }
    Ok(samples)
}

fn respaced(schema: &Schema, input: &str, keeps_blank_lines: bool) -> Text {
    let has_lines = schema.fields.iter().any(|field| field.kind == FieldKind::Line);
    let mut text = Text::default();
    for line in input.trim_start().lines().map(str::trim) {
        let words: Vec<_> = if has_lines { vec![line] } else { line.split_whitespace().collect() };
        if keeps_blank_lines || !line.is_empty() {
            text.push((words.join(" ") + "\n").as_bytes());
        }
    }
    text
}
