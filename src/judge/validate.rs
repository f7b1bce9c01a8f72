//! Holds an input to the letter of the format and to the contest's limits.

use crate::arch::Cpu;
use crate::error::Result;
use crate::formula::Formula;
use crate::formula::plan::{Machine, Plans};
use crate::input::Input;
use crate::kernel::{Evaluator, Program};
use crate::parse::{Framing, Style};
use crate::pipeline::{Pass, Stages, Totals, Tuning};
use crate::problem::Problem;

/// Rejects a case that has no answer or is beyond the limits, and answers nothing.
pub(crate) struct Validator<'p> {
    formula: &'p Formula,
    plans: Plans,
}

impl<'p> Validator<'p> {
    pub fn new(problem: &'p Problem) -> Result<Self> {
        let formula = problem.formula()?;
        let plans = Plans::new(&formula.graph, &formula.field_ranges(), &[], &formula.conditions());
        Ok(Self { formula, plans })
    }

    /// With `any_count` there is no limit on the cases, and a count line allows several of a
    /// `single` problem.
    pub fn validate(&self, input: Input, any_count: bool, tuning: Tuning) -> Result<Totals> {
        let schema = &self.formula.schema;
        let framing = match schema.framing {
            Some(Framing::Single) if any_count => None,
            stated => Some(stated.unwrap_or(Framing::Count)),
        };
        let pass = Pass {
            schema,
            style: Style::Strict,
            framing,
            uncounted: Framing::Single,
            max_cases: schema.max_cases.filter(|_| !any_count),
            stages: Stages { limits: Some(self), answers: None, answer_ends: false },
            tuning,
        };
        pass.run(input, &mut drop, |_| Ok(()))
    }
}

impl Program for Validator<'_> {
    fn evaluator(&self, cpu: Cpu) -> Evaluator<'_> {
        let mut machine = Machine::new(&self.plans, cpu);
        Box::new(move |cases, _| match machine.run(cases, &mut []) {
            true => Ok(()),
            false => Err(self.formula.first_rejection(cases, true)),
        })
    }
}
