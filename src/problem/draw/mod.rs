//! Valid cases of any problem: drawn at random, listed, or made to resemble another.
//!
//! [`analysis`] reads [`promises`] out of the `assert`s, a [`blueprint`] solves them for the limits
//! of each variable, a [`builder`] makes a case by that, and an [`inspector`] has the last word.

mod analysis;
mod blueprint;
mod borders;
mod builder;
mod drawer;
mod generated;
mod graphs;
mod implied;
mod inspector;
mod patterns;
mod promises;
mod variables;

use std::sync::{Arc, OnceLock};

use super::{ProblemFile, Scrutiny};
use crate::arch::Cpu;
use crate::engine::Program;
use crate::engine::lanes::Range;
use crate::error::Result;
use crate::schema::Case;
use blueprint::Blueprint;
pub(crate) use blueprint::Selection;
pub(crate) use builder::Reach;
pub(crate) use drawer::{Drawer, Wish};

/// The selected cases of a problem.
pub(crate) struct Space {
    file: Arc<ProblemFile>,
    selection: Selection,
    blueprint: Blueprint,
    conditions: Option<Box<dyn Program>>,
    cpu: Cpu,
    /// The least case that was found, and what it adds to each amount of `MAX_TOTAL`.
    pub least: Case,
    pub least_amounts: Vec<i128>,
    /// The least size at which it can be built.
    least_size: usize,
    /// Why some cases were smaller or plainer than was wished.
    pub trouble: OnceLock<String>,
}

impl Space {
    /// Fails unless a case can be found.
    pub fn new(file: &Arc<ProblemFile>, selection: Selection, cpu: Cpu) -> Result<Self> {
        let mut space = Self {
            file: file.clone(),
            selection,
            blueprint: Blueprint::new(file, selection)?,
            conditions: file.conditions(Scrutiny {
                group: selection.group,
                adds_totals: false,
                runs_solve: false,
            }),
            cpu,
            least: Vec::new(),
            least_amounts: Vec::new(),
            least_size: 0,
            trouble: OnceLock::new(),
        };
        let least = space.drawer().find_least()?;
        (space.least, space.least_amounts, space.least_size) = least;
        Ok(space)
    }

    pub fn drawer(&self) -> Drawer<'_> {
        Drawer::new(self)
    }

    /// The most that each amount may add up to.
    pub fn totals(&self) -> Vec<i128> {
        self.file
            .natives
            .iter()
            .flat_map(|natives| &natives.totals)
            .map(|&(.., most)| most)
            .collect()
    }

    /// For each field, one that all its numbers or the codes of its characters lie within.
    pub fn ranges(&self) -> Vec<Range> {
        self.blueprint.cascade.rungs[..self.file.schema.fields.len()]
            .iter()
            .map(|rung| rung.range)
            .collect()
    }

    /// Whether a length depends on `field`.
    pub fn is_size(&self, field: usize) -> bool {
        self.blueprint.sizes >> field & 1 != 0
    }

    /// Whether a field's lists within `level` others each have a length of their own.
    pub fn has_own_len(&self, field: usize, level: usize) -> bool {
        let Blueprint { fields, cascade, variables, .. } = &self.blueprint;
        let (len, own) = fields[field].lens[level];
        own.is_some()
            || variables::members(cascade.inputs_of(len)).any(|input| variables[input].level > 0)
    }

    /// At most about so many bytes.
    pub fn largest_case(&self) -> usize {
        self.blueprint.largest_case
    }
}
