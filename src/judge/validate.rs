//! Holds an input to the letter of the format and to the contest's limits.

use crate::engine::Program;
use crate::error::Result;
use crate::input::Input;
use crate::pipeline::{Pass, Stages, Totals, Tuning};
use crate::problem::Problem;
use crate::schema::{Schema, Style};

pub(crate) struct Validator<'p> {
    schema: &'p Schema,
    /// Rejects a case that has no answer or is beyond the limits.
    pub limits: Box<dyn Program + 'p>,
}

impl<'p> Validator<'p> {
    pub fn new(problem: &'p Problem) -> Result<Self> {
        Ok(Self { schema: &problem.schema, limits: Box::new(problem.file()?.formula.validator()) })
    }

    /// With `any_count` there is no limit on the cases, and a count line allows several of a
    /// `single` problem.
    pub fn validate(&self, input: Input, any_count: bool, tuning: Tuning) -> Result<Totals> {
        let (schema, style) = (self.schema, Style::Strict);
        let rule = if any_count {
            schema.framing_rule(style, None)?
        } else {
            schema.envelope.contest_rule()?
        };
        let stages = Stages { limits: Some(&*self.limits), ..Stages::default() };
        Pass { schema, style, rule, stages, tuning }.run(input, &mut drop, |_| Ok(()))
    }
}
