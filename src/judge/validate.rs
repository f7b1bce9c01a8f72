//! Holds an input to the letter of the format and to the contest's limits.

use crate::engine::Program;
use crate::engine::native::NativeConditions;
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

    /// For one input: rejects a case that has no answer in lanes or is beyond the limits.
    pub fn conditions(&self) -> Option<Box<dyn Program + 'p>> {
        let in_lanes = self.file.formula.as_ref().map(|formula| Box::new(formula.validator()) as _);
        let Some(natives) = &self.file.natives else { return in_lanes };
        let totals = if self.any_count { &[][..] } else { &natives.totals };
        if natives.asserts.is_empty() && self.group.is_none() && totals.is_empty() {
            return in_lanes;
        }
        Some(Box::new(NativeConditions {
            executables: &natives.executables,
            in_lanes,
            asserts: natives
                .asserts
                .iter()
                .copied()
                .chain(self.group.map(|index| natives.groups[index].0))
                .collect(),
            totals,
            sums: Default::default(),
        }))
    }

    pub fn validate(&self, input: Input, tuning: Tuning) -> Result<Totals> {
        let (schema, style, conditions) = (&self.file.schema, Style::Strict, self.conditions());
        let rule = if self.any_count {
            schema.framing_rule(style, None)?
        } else {
            schema.envelope.contest_rule()?
        };
        let stages = Stages { limits: conditions.as_deref(), ..Stages::default() };
        Pass { schema, style, rule, stages, tuning }.run(input, &mut drop, |_| Ok(()))
    }
}

/// testlib's callers pass an empty name for a test that is in no group.
pub(super) fn find_group(file: &ProblemFile, name: &str) -> Result<Option<usize>> {
    let names: Vec<_> =
        file.natives.iter().flat_map(|natives| &natives.groups).map(|(_, name)| &**name).collect();
    match names.iter().position(|&known| known == name) {
        None if !names.is_empty() && !name.is_empty() => Err(Error::usage(format!(
            "there is no group `{name}`; GROUPS has `{}`",
            names.join("`, `")
        ))),
        index => Ok(index),
    }
}
