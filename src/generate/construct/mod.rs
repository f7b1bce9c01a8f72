//! Valid cases of any problem: drawn at random, listed, or made to resemble another.
//!
//! [`analysis`] reads [`constraints`] out of the `assert`s, a [`plan`] solves them for the limits
//! of each variable, a [`builder`] makes a case by that, and a [`validator`] has the last word.

mod analysis;
mod borders;
mod builder;
mod constraints;
mod generated;
mod generator;
mod graphs;
mod implied;
mod patterns;
mod plan;
mod planner;
mod validator;
mod variables;

use std::sync::{Arc, OnceLock};

use super::Selection;
use crate::arch::Cpu;
use crate::engine::lanes::Range;
use crate::engine::native::{EntryId, Executables};
use crate::engine::{Program, Rejection};
use crate::error::Result;
use crate::problem::ProblemFile;
use crate::schema::Case;
pub(crate) use generator::{CaseGenerator, CaseRequest};
use plan::GenerationPlan;

/// The selected cases of a problem.
pub(crate) struct CaseSpace {
    file: Arc<ProblemFile>,
    selection: Selection,
    plan: GenerationPlan,
    conditions_in_lanes: Option<Box<dyn Program>>,
    /// The code that builds the last fields, if there is any.
    generator: Option<(Arc<Executables>, EntryId)>,
    cpu: Cpu,
    /// The least case that was found, and what it adds to each amount of `MAX_TOTAL`.
    pub least: Case,
    pub least_amounts: Vec<i128>,
    /// The least size at which it can be built.
    least_size: usize,
    /// Why some cases were smaller or plainer than was wished.
    pub trouble: OnceLock<String>,
    /// How `solve` has failed on a case that meets every `assert`.
    pub unanswered: OnceLock<String>,
}

impl CaseSpace {
    /// Fails unless a case can be found.
    pub fn new(file: &Arc<ProblemFile>, selection: Selection, cpu: Cpu) -> Result<Self> {
        let mut space = Self {
            file: file.clone(),
            selection,
            plan: planner::plan(file, selection)?,
            conditions_in_lanes: file.conditions_in_lanes(),
            generator: file.generator(selection.generator)?,
            cpu,
            least: Vec::new(),
            least_amounts: Vec::new(),
            least_size: 0,
            trouble: OnceLock::new(),
            unanswered: OnceLock::new(),
        };
        let least = space.case_generator().find_least()?;
        (space.least, space.least_amounts, space.least_size) = least;
        Ok(space)
    }

    pub fn case_generator(&self) -> CaseGenerator<'_> {
        CaseGenerator::new(self)
    }

    /// A failed `assert` only means that its case is not valid.
    pub fn note_failure_of_solve(&self, rejection: &Rejection) {
        if rejection.is_exception {
            self.unanswered.get_or_init(|| rejection.message.clone());
        }
    }

    pub fn validates_by_solving(&self) -> bool {
        self.file.validates_by_solving()
    }

    /// The most that each amount may add up to.
    pub fn totals(&self) -> Vec<i128> {
        self.file.settings.judging.totals.iter().map(|&(_, most)| most).collect()
    }

    /// For each field, one that all its numbers or the codes of its characters lie within.
    pub fn ranges(&self) -> Vec<Range> {
        self.plan.draw_order.plans[..self.file.schema.fields.len()]
            .iter()
            .map(|variable_plan| variable_plan.range)
            .collect()
    }

    /// Whether a length depends on `field`.
    pub fn is_size(&self, field: usize) -> bool {
        self.plan.sizes >> field & 1 != 0
    }

    /// Whether `field` is a bound on items, as the number of vertices is on the ends of edges.
    pub fn is_item_bound(&self, field: usize) -> bool {
        self.plan.item_bounds >> field & 1 != 0
    }

    /// Whether a field's lists within `level` others each have a length of their own.
    pub fn has_own_len(&self, field: usize, level: usize) -> bool {
        let GenerationPlan { fields, draw_order, variables, .. } = &self.plan;
        let (len, own) = fields[field].lens[level];
        own.is_some()
            || variables::members(draw_order.inputs_of(len)).any(|input| variables[input].level > 0)
    }

    /// At most about so many bytes.
    pub fn largest_case(&self) -> usize {
        self.plan.largest_case
    }
}
