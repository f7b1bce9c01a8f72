//! A problem file, compiled: each function by the first engine that can take it.

#[cfg_attr(not(feature = "native"), path = "no_natives.rs")]
mod natives;

use std::sync::Arc;

use super::Rules;
use super::lane_choice::LaneChoice;
use crate::engine::lanes::{Formula, LaneSolution, Lowering};
use crate::engine::{Budget, Solution};
use crate::error::Result;
use crate::lang::ast::Module;
use crate::lang::{
    CompileResult, Globals, Sample, Setting, Settings, Source, parse_problem, refuse_whole_program,
};
use crate::schema::Schema;
use natives::NativeFunctions;
#[cfg(feature = "native")]
pub(crate) use natives::ValidationScope;

pub(crate) struct ProblemFile {
    pub source: Arc<Source>,
    pub module: Arc<Module>,
    /// As far as lanes or the settings needed their values.
    pub globals: Globals,
    pub settings: Settings,
    pub schema: Schema,
    pub budget: Budget,
    /// What runs in lanes, and what does not.
    pub formula: Option<Arc<Formula>>,
    pub natives: Option<NativeFunctions>,
    /// The first construct that keeps `solve` out of lanes, with its place.
    pub obstacle: Option<String>,
}

impl ProblemFile {
    pub fn compile(source: Source, budget: Budget) -> Result<Self> {
        Self::compile_with(source, budget, true)
    }

    /// A kernel answers in its place, so its plans can wait.
    pub fn compile_builtin(source: Source) -> Result<Self> {
        Self::compile_with(source, Budget::default(), false)
    }

    fn compile_with(source: Source, budget: Budget, plans_now: bool) -> Result<Self> {
        let source = Arc::new(source);
        Self::of(source.clone(), budget, plans_now)
            .map_err(|error| source.report(&refuse_whole_program(&source.text).unwrap_or(error)))
    }

    fn of(source: Arc<Source>, budget: Budget, plans_now: bool) -> CompileResult<Self> {
        let module = Arc::new(parse_problem(&source.text)?);
        let top_level = Lowering::new(&module)?;
        let mut globals = top_level.globals();
        NativeFunctions::complete(&mut globals, &source, &module, budget)?;
        let (settings, schema) = Settings::read(&source.text, &module, &globals)?;

        let LaneChoice { formula, schema, obstacle } =
            LaneChoice::make(&source, &top_level, &settings, schema, plans_now)?;
        let top_level_obstacle = top_level.into_obstacle();
        let obstacle = obstacle.map(|why| format!("{} ({})", why.message, source.place(why.span)));
        let (formula, natives) = (formula.map(Arc::new), None);
        let mut file =
            Self { source, module, globals, settings, schema, budget, formula, natives, obstacle };
        file.natives = NativeFunctions::compile(&file, top_level_obstacle)?;
        Ok(file)
    }

    /// Fails if the file has one of the `settings`, which are about to be obeyed, in a wrong shape.
    pub fn require(&self, settings: &[Setting]) -> Result<()> {
        let mut misshapen = self.settings.judging.misshapen.iter();
        match misshapen.find(|(setting, _)| settings.contains(setting)) {
            Some((_, complaint)) => Err(self.source.report(complaint)),
            None => Ok(()),
        }
    }

    /// `solve`, if it is in lanes.
    pub fn solving_formula(&self) -> Option<&Arc<Formula>> {
        self.formula.as_ref().filter(|formula| formula.parts.has_solve)
    }

    pub fn has_limits_in_lanes(&self) -> bool {
        self.formula.as_ref().is_some_and(|formula| formula.parts.has_limits)
    }

    /// Whether a case is valid only once the native engine has run all of `solve` on it.
    pub fn validates_by_solving(&self) -> bool {
        self.settings.has_later_asserts && self.solving_formula().is_none()
    }

    /// What answers the cases, if the file has a `solve`.
    pub fn solution(&self) -> Option<Arc<dyn Solution>> {
        match self.solving_formula() {
            Some(formula) => Some(self.with_fallback(Arc::new(LaneSolution {
                template: formula.template.clone(),
                program: formula.clone(),
            }))),
            None => self.natives.as_ref()?.solution(&self.settings.prefix),
        }
    }

    /// When two answers are the same, by the settings that have their shape.
    pub fn rules(&self) -> Rules {
        let judging = &self.settings.judging;
        Rules { ignore_case: judging.ignore_case, tolerance: judging.tolerance, ..Rules::default() }
    }

    /// The names of its groups.
    pub fn groups(&self) -> Vec<&str> {
        self.settings.judging.groups.iter().map(|(name, _)| &**name).collect()
    }

    /// The name of the framing that the samples have, if none is stated and they lack a count.
    pub fn framing_of_samples(&self) -> Option<&'static str> {
        let schema = &self.schema;
        let lines = |sample: &Sample| {
            let lengths = sample.input.lines().map(|line| line.split_whitespace().count());
            lengths.filter(|&values| values > 0).collect::<Vec<_>>()
        };
        let samples: Vec<_> = self.settings.samples.iter().map(lines).collect();
        let lack_a_count =
            samples.iter().all(|lines| lines.first().is_some_and(|&values| values > 1));
        let are_single = samples.iter().all(|lines| lines.len() == schema.lines.len());
        (schema.envelope.framing.is_none() && !samples.is_empty() && lack_a_count)
            .then_some(if are_single { "single" } else { "eof" })
    }
}
