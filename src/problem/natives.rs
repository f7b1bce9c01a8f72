//! The functions of a problem file that the native engine runs.

use std::sync::Arc;

use super::ProblemFile;
use crate::engine::native::{EntryId, Executables, NativeConditions, NativeSolution, Request};
use crate::engine::{Budget, Program, Solution};
use crate::lang::ast::Module;
use crate::lang::{CompileError, CompileResult, Globals, Settings, Source};

pub(crate) struct NativeFunctions {
    pub executables: Arc<Executables>,
    pub solve: Option<EntryId>,
    /// Those that open `solve`, and `limits`, as far as lanes lack them.
    asserts: Vec<EntryId>,
    pub check: Option<EntryId>,
    pub generate: Option<EntryId>,
    /// In the order of their settings.
    pub totals: Vec<EntryId>,
    groups: Vec<EntryId>,
}

/// What a case is held to besides `limits`, a formula, and the `assert`s that open `solve`.
#[derive(Clone, Copy)]
pub(crate) struct ValidationScope {
    /// The index of a group.
    pub group: Option<usize>,
    /// Whether the cases together keep `MAX_TOTAL`.
    pub adds_totals: bool,
    /// Whether a native `solve` runs for the sake of its later `assert`s.
    pub runs_solve: bool,
}

impl NativeFunctions {
    /// Works out the settings that lanes could not.
    pub(super) fn complete(
        globals: &mut Globals,
        source: &Arc<Source>,
        module: &Module,
        budget: Budget,
    ) -> CompileResult<()> {
        let names = Settings::unknown_names(globals);
        if !names.is_empty() {
            let requests: Vec<_> = names.iter().map(|name| Request::Global(name)).collect();
            let values = Executables::evaluate_constants(source, module, &requests, budget)?;
            for (name, value) in names.into_iter().zip(values) {
                globals.entry(name).and_modify(|(unknown, _)| *unknown = value);
            }
        }
        Ok(())
    }

    /// Compiles whatever `file` does not have in lanes, if anything is left.
    pub(super) fn compile(
        file: &ProblemFile,
        top_level_obstacle: Option<Box<CompileError>>,
    ) -> CompileResult<Option<Self>> {
        let Settings { solve, limits, prints, judging, .. } = &file.settings;
        let solve = solve.as_deref().filter(|_| file.solving_formula().is_none());
        let opening = solve.filter(|it| file.formula.is_none() && !it.opening_asserts().is_empty());
        let limits = limits.as_deref().filter(|_| !file.has_limits_in_lanes());

        let mut requests = Vec::new();
        let mut add = |request| {
            requests.push(request);
            EntryId(requests.len() - 1)
        };
        let solve = solve.map(|solve| add(Request::Solve { solve, prints: *prints }));
        let asserts = [opening.map(Request::OpeningAsserts), limits.map(Request::Limits)];
        let asserts = asserts.into_iter().flatten().map(&mut add).collect();
        let check = judging.check.as_deref().map(|check| add(Request::Check(check)));
        let generate = judging.generate.as_deref().map(|it| add(Request::Generate(it)));
        let totals = judging.totals.iter().map(|(it, _)| add(Request::Amount(it))).collect();
        let groups =
            judging.groups.iter().map(|(name, it)| add(Request::Group(name, it))).collect();
        if requests.is_empty() && top_level_obstacle.is_none() {
            return Ok(None);
        }

        let ProblemFile { source, module, schema, budget, .. } = file;
        let executables = Arc::new(Executables::new(source, module, schema, &requests, *budget)?);
        if top_level_obstacle.is_some() {
            executables.run_top_level()?;
        }
        Ok(Some(Self { executables, solve, asserts, check, generate, totals, groups }))
    }

    pub(super) fn solution(&self, prefix: &[String]) -> Option<Arc<dyn Solution>> {
        Some(Arc::new(NativeSolution {
            executables: self.executables.clone(),
            entry: self.solve?,
            prefix: prefix.into(),
        }))
    }
}

impl ProblemFile {
    /// For one input: rejects a case that fails an `assert` or has no answer in lanes.
    pub fn conditions(&self, scope: ValidationScope) -> Option<Box<dyn Program>> {
        let in_lanes = self.formula.clone().map(|formula| Box::new(formula.validator()) as _);
        let Some(natives) = &self.natives else { return in_lanes };
        let mut asserts = natives.asserts.clone();
        asserts.extend(scope.group.map(|index| natives.groups[index]));
        // It comes last, since a case beyond the limits may keep it busy for long.
        asserts.extend(natives.solve.filter(|_| scope.runs_solve && self.validates_by_solving()));
        let mut totals = Vec::new();
        if scope.adds_totals {
            let all = natives.totals.iter().zip(&self.settings.judging.totals);
            totals.extend(all.map(|(&entry, (amount, most))| (entry, amount.text.clone(), *most)));
        }
        if asserts.is_empty() && totals.is_empty() {
            return in_lanes;
        }
        let (executables, sums) = (natives.executables.clone(), Default::default());
        Some(Box::new(NativeConditions { executables, in_lanes, asserts, totals, sums }))
    }
}
