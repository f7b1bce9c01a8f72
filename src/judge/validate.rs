//! Holds an input to the letter of the format and to the contest's limits.

use crate::engine::Program;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::pipeline::{Pass, Stages, Totals, Tuning};
use crate::problem::{Problem, ProblemFile};
use crate::schema::Style;

pub(crate) struct Validator<'p> {
    file: &'p ProblemFile,
    /// The index of the group that every case must be in.
    group: Option<usize>,
    /// Whether to ignore MIN_CASES, MAX_CASES and MAX_TOTAL. A count line then allows several cases
    /// of a `single` problem.
    pub any_count: bool,
}

impl<'p> Validator<'p> {
    /// A file without `GROUPS` ignores the `group`.
    pub fn new(problem: &'p Problem, group: Option<&str>) -> Result<Self> {
        let file = problem.file()?;
        Ok(Self {
            file,
            group: group.map(|name| find_group(file, name)).transpose()?.flatten(),
            any_count: false,
        })
    }

    pub fn conditions(&self) -> Option<Box<dyn Program>> {
        self.file.conditions(self.group, !self.any_count)
    }

    /// One that answers nothing, and tests the `conditions`.
    pub fn pass<'a>(
        &'a self,
        conditions: Option<&'a dyn Program>,
        tuning: Tuning,
    ) -> Result<Pass<'a>> {
        let (schema, style) = (&self.file.schema, Style::Strict);
        let rule = if self.any_count {
            schema.framing_rule(style, None)?
        } else {
            schema.envelope.contest_rule()?
        };
        let stages = Stages { limits: conditions, ..Stages::default() };
        Ok(Pass { schema, style, rule, table: None, stages, tuning })
    }

    pub fn validate(&self, input: Input, tuning: Tuning) -> Result<Totals> {
        self.pass(self.conditions().as_deref(), tuning)?.run(input, &mut drop, |_| Ok(()))
    }
}

/// testlib's callers pass an empty name for a test that is in no group.
pub(crate) fn find_group(file: &ProblemFile, name: &str) -> Result<Option<usize>> {
    let names = file.groups();
    match names.iter().position(|&known| known == name) {
        None if !names.is_empty() && !name.is_empty() => Err(Error::usage(format!(
            "there is no group `{name}`; GROUPS has `{}`",
            names.join("`, `")
        ))),
        index => Ok(index),
    }
}
