//! A problem file, compiled: each function by the first engine that can take it.

use std::sync::Arc;

use super::Rules;
use super::natives::NativeFunctions;
use crate::engine::lanes::{Formula, FormulaParts, LaneSolution, Lowering};
use crate::engine::{Budget, Solution};
#[cfg(feature = "cli")]
use crate::engine::{Program, native::NativeConditions};
use crate::error::Result;
use crate::lang::ast::Module;
use crate::lang::{
    CompileError, CompileResult, Sample, Setting, Settings, Source, parse_module,
    refuse_whole_program,
};
use crate::schema::Schema;

pub(crate) struct ProblemFile {
    pub source: Arc<Source>,
    pub title: Option<String>,
    pub samples: Vec<Sample>,
    pub schema: Schema,
    /// What stands around each `{case}` of `PREFIX`.
    pub prefix: Vec<String>,
    pub rules: Rules,
    pub warnings: Vec<String>,
    misshapen: Vec<(Setting, CompileError)>,
    pub budget: Budget,
    /// What runs in lanes, and what does not.
    pub formula: Option<Arc<Formula>>,
    pub natives: Option<NativeFunctions>,
    /// The first construct that keeps `solve` out of lanes, with its place.
    pub obstacle: Option<String>,
}

/// What a case is held to besides `limits`, a formula, and the `assert`s that open `solve`.
#[cfg(feature = "cli")]
#[derive(Clone, Copy)]
pub(crate) struct ValidationScope {
    /// The index of a group.
    pub group: Option<usize>,
    /// Whether the cases together keep `MAX_TOTAL`.
    pub adds_totals: bool,
    /// Whether a native `solve` runs for the sake of its later `assert`s.
    pub runs_solve: bool,
}

/// What lanes made of a file.
struct LaneAttempt {
    formula: Option<Formula>,
    obstacle: Option<Box<CompileError>>,
}

impl ProblemFile {
    pub fn compile(source: Source, budget: Budget) -> Result<Self> {
        Self::compile_with(source, budget, Formula::plan)
    }

    /// A kernel answers in its place, so its plans can wait.
    pub fn compile_builtin(source: Source) -> Result<Self> {
        Self::compile_with(source, Budget::default(), |_| Ok(()))
    }

    fn compile_with(
        source: Source,
        budget: Budget,
        plan: fn(&Formula) -> CompileResult<()>,
    ) -> Result<Self> {
        let source = Arc::new(source);
        Self::of(source.clone(), budget, plan)
            .map_err(|error| source.report(&refuse_whole_program(&source.text).unwrap_or(error)))
    }

    /// Fails if the file has one of the `settings`, which are about to be obeyed, in a wrong shape.
    pub fn require(&self, settings: &[Setting]) -> Result<()> {
        match self.misshapen.iter().find(|(setting, _)| settings.contains(setting)) {
            Some((_, complaint)) => Err(self.source.report(complaint)),
            None => Ok(()),
        }
    }

    /// What answers the cases, if the file has a `solve`.
    pub fn solution(&self) -> Option<Arc<dyn Solution>> {
        match self.formula.as_ref().filter(|formula| formula.contents.has_solve) {
            Some(formula) => Some(Arc::new(LaneSolution {
                template: formula.template.clone(),
                program: formula.clone(),
            })),
            None => self.natives.as_ref()?.solution(&self.prefix),
        }
    }

    /// For one input: rejects a case that fails an `assert` or has no answer in lanes.
    #[cfg(feature = "cli")]
    pub fn conditions(&self, scrutiny: ValidationScope) -> Option<Box<dyn Program>> {
        let in_lanes = self.formula.clone().map(|formula| Box::new(formula.validator()) as _);
        let Some(natives) = &self.natives else { return in_lanes };
        let totals = if scrutiny.adds_totals { natives.totals.clone() } else { Vec::new() };
        let mut asserts = natives.asserts.clone();
        asserts.extend(scrutiny.group.map(|index| natives.groups[index].0));
        // It comes last, since a case beyond the limits may keep it busy for long.
        asserts.extend(natives.asserting_solve.filter(|_| scrutiny.runs_solve));
        if asserts.is_empty() && totals.is_empty() {
            return in_lanes;
        }
        let executables = natives.executables.clone();
        Some(Box::new(NativeConditions {
            executables,
            in_lanes,
            asserts,
            totals,
            sums: <_>::default(),
        }))
    }

    /// Parses the file again, for a tool that needs more of it than answering does.
    #[cfg(feature = "cli")]
    pub fn with_syntax<T>(
        &self,
        read: impl for<'a> FnOnce(
            &'a Module,
            &'a crate::lang::Globals<'a>,
            &'a Settings<'a>,
        ) -> Result<T>,
    ) -> Result<T> {
        let (source, report) =
            (&self.source, |error: Box<CompileError>| self.source.report(&error));
        let module = parse_module(&source.text).map_err(report)?;
        let mut globals = Lowering::new(&module).map_err(report)?.globals();
        NativeFunctions::complete(&mut globals, source, &module, self.budget).map_err(report)?;
        read(&module, &globals, &Settings::read(&source.text, &module, &globals).map_err(report)?)
    }

    /// The names of its groups.
    #[cfg(feature = "cli")]
    pub fn groups(&self) -> Vec<&str> {
        self.natives.iter().flat_map(|natives| &natives.groups).map(|(_, name)| &**name).collect()
    }

    /// The name of the framing that the samples have, if none is stated and they lack a count.
    #[cfg(feature = "cli")]
    pub fn framing_of_samples(&self) -> Option<&'static str> {
        let schema = &self.schema;
        let lines = |sample: &Sample| {
            let lengths = sample.input.lines().map(|line| line.split_whitespace().count());
            lengths.filter(|&values| values > 0).collect::<Vec<_>>()
        };
        let samples: Vec<_> = self.samples.iter().map(lines).collect();
        let lack_a_count =
            samples.iter().all(|lines| lines.first().is_some_and(|&values| values > 1));
        let are_single = samples.iter().all(|lines| lines.len() == schema.lines.len());
        (schema.envelope.framing.is_none() && !samples.is_empty() && lack_a_count)
            .then_some(if are_single { "single" } else { "eof" })
    }

    fn of(
        source: Arc<Source>,
        budget: Budget,
        plan: fn(&Formula) -> CompileResult<()>,
    ) -> CompileResult<Self> {
        let module = parse_module(&source.text)?;
        let mut lowering = Lowering::new(&module)?;
        let (mut globals, top_level_obstacle) = (lowering.globals(), lowering.obstacle.take());
        NativeFunctions::complete(&mut globals, &source, &module, budget)?;
        let mut settings = Settings::read(&source.text, &module, &globals)?;

        let LaneAttempt { formula, obstacle } =
            try_lanes(&source, &module, lowering, &mut settings, plan)?;
        let obstacle =
            obstacle.map(|error| format!("{} ({})", error.message, source.place(error.span)));
        let schema = formula.as_ref().map_or(&settings.schema, |formula| &formula.schema).clone();
        let in_lanes = formula.as_ref().map(|formula| formula.contents);
        let natives = NativeFunctions::compile(
            &source,
            &module,
            &settings,
            &schema,
            in_lanes,
            top_level_obstacle,
            budget,
        )?;
        let Settings { title, samples, prefix, judging, warnings, .. } = settings;
        Ok(Self {
            title,
            samples,
            schema,
            prefix,
            rules: Rules {
                ignore_case: judging.ignore_case,
                tolerance: judging.tolerance,
                ..Rules::default()
            },
            warnings: warnings.iter().map(|warning| source.warning(warning)).collect(),
            misshapen: judging.misshapen,
            budget,
            formula: formula.map(Arc::new),
            natives,
            obstacle,
            source,
        })
    }
}

/// Puts as much in lanes as will go, and else only asks them which fields need 128 bits.
fn try_lanes<'a>(
    source: &Arc<Source>,
    module: &'a Module,
    lowering: Lowering<'a>,
    settings: &mut Settings<'a>,
    plan: fn(&Formula) -> CompileResult<()>,
) -> CompileResult<LaneAttempt> {
    let mut unused = Some(lowering);
    let mut fresh_lowering = || unused.take().map_or_else(|| Lowering::new(module), Ok);
    if let (None, Some(limits)) = (settings.solve, settings.limits) {
        fresh_lowering()?.widen_fields(limits, &mut settings.schema);
    }
    let mut obstacle = settings.layout_obstacle.clone();
    for (has_solve, has_limits) in [(true, true), (true, false), (false, true)] {
        let is_possible =
            (settings.solve.is_some() || !has_solve) && (settings.limits.is_some() || has_limits);
        if !is_possible || !settings.schema.is_flat() {
            continue;
        }
        let formula = Formula::compile(
            source.clone(),
            fresh_lowering()?,
            settings,
            FormulaParts { has_solve, has_limits },
        );
        match formula.and_then(|formula| plan(&formula).map(|()| formula)) {
            Ok(formula) => {
                return Ok(LaneAttempt {
                    formula: Some(formula),
                    obstacle: obstacle.filter(|_| !has_solve),
                });
            }
            Err(error) if error.is_final => return Err(error),
            Err(error) if has_solve => obstacle = Some(error),
            Err(_) => {}
        }
    }
    if let Some(solve) = settings.solve {
        fresh_lowering()?.widen_fields(solve, &mut settings.schema);
    }
    Ok(LaneAttempt { formula: None, obstacle })
}
