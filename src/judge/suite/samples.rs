//! The problem file's own samples, as tests.

use super::plan::{Content, Test};
use crate::emit::Text;
use crate::error::Result;
use crate::input::Input;
use crate::judge::validate::Validator;
use crate::schema::{FieldKind, Schema};
use crate::solver::Solver;

/// Those that are valid once they are spaced as a validator wants.
pub(super) fn own_samples<'a>(
    solver: &Solver,
    warnings: &mut Vec<String>,
) -> Result<Vec<Test<'a>>> {
    let (validator, mut samples) = (Validator::new(solver.problem, None)?, Vec::new());
    for (number, sample) in (1..).zip(&solver.problem.file()?.samples) {
        let valid = |keeps_blank_lines| {
            let text = respaced(&solver.problem.schema, &sample.input, keeps_blank_lines);
            validator.validate(Input::slice(text.as_bytes()), solver.tuning).map(|_| text)
        };
        match valid(false).or_else(|error| valid(true).map_err(|_| error)) {
            Ok(text) => samples.push(Test { label: "sample", content: Content::Text(text) }),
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
