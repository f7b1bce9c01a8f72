//! The functions of a problem file that the native engine runs.

use std::sync::Arc;

use super::ProblemFile;
use crate::engine::lanes::FormulaParts;
use crate::engine::native::{
    EntryId, Executables, NativeConditions, NativeSolution, Probing, Request,
};
use crate::engine::{Budget, Program, Solution, WithFallback};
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
    /// What a case of that `group` has to pass, in order.
    pub fn asserts(&self, group: Option<usize>) -> impl Iterator<Item = EntryId> {
        self.asserts.iter().copied().chain(group.map(|index| self.groups[index]))
    }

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
        let solve = solve
            .map(|solve| add(Request::Solve { solve, prints: *prints, probing: Probing::None }));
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
        let native = Arc::new(NativeSolution {
            executables: self.executables.clone(),
            entry: self.solve?,
            prefix: prefix.into(),
        });
        Some(match native.in_lanes() {
            Some(unrolled) => {
                Arc::new(WithFallback::<dyn Solution>::new(Arc::new(unrolled), || {
                    Some(native as _)
                }))
            }
            None => native,
        })
    }
}

impl ProblemFile {
    /// Compiles, when it is called, an entry point for each function that the formula stands for:
    /// `limits`, and then `solve` or its opening `assert`s.
    fn fallback(
        &self,
        parts: FormulaParts,
    ) -> impl FnOnce() -> Option<(Arc<Executables>, Vec<EntryId>)> + use<> {
        let Self { source, module, schema, budget, settings, .. } = self;
        let (source, module, schema, budget) =
            (source.clone(), module.clone(), schema.clone(), *budget);
        let (solve, limits, prints) =
            (settings.solve.clone(), settings.limits.clone(), settings.prints);
        move || {
            let solve = solve.as_deref().map(|solve| match parts.has_solve {
                true => Request::Solve { solve, prints, probing: Probing::None },
                false => Request::OpeningAsserts(solve),
            });
            let limits = limits.as_deref().filter(|_| parts.has_limits).map(Request::Limits);
            let requests: Vec<_> = limits.into_iter().chain(solve).collect();
            let executables =
                Executables::new(&source, &module, &schema, &requests, budget).ok()?;
            Some((Arc::new(executables), (0..requests.len()).map(EntryId).collect()))
        }
    }

    /// The code and the entry point of the named generator at `index`, or else of `generate`. Only
    /// the commands that run a named one compile it.
    pub fn generator(
        &self,
        index: Option<usize>,
    ) -> crate::error::Result<Option<(Arc<Executables>, EntryId)>> {
        let Self { source, module, schema, settings, budget, natives, .. } = self;
        let Some(function) = settings.judging.generator(index).filter(|_| index.is_some()) else {
            return Ok(natives
                .as_ref()
                .and_then(|it| Some((it.executables.clone(), it.generate?))));
        };
        let compiled =
            Executables::new(source, module, schema, &[Request::Generate(function)], *budget);
        compiled.map(|it| Some((Arc::new(it), EntryId(0)))).map_err(|error| source.report(&error))
    }

    /// `solve` as native code with probes, if the file has one.
    pub fn probed_solve(&self, probing: Probing) -> crate::error::Result<Option<Executables>> {
        let Self { source, module, schema, settings, budget, .. } = self;
        let compile = |solve| {
            let request = Request::Solve { solve, prints: settings.prints, probing };
            Executables::new(source, module, schema, &[request], *budget)
        };
        settings.solve.as_deref().map(compile).transpose().map_err(|error| source.report(&error))
    }

    /// `in_lanes`, which is `solve`, and for what is beyond lanes the native engine.
    pub(super) fn with_fallback(&self, in_lanes: Arc<dyn Solution>) -> Arc<dyn Solution> {
        let compile = self.fallback(FormulaParts { has_solve: true, has_limits: false });
        let prefix = self.settings.prefix.clone();
        Arc::new(WithFallback::new(in_lanes, || {
            let (executables, entries) = compile()?;
            Some(Arc::new(NativeSolution { executables, entry: entries[0], prefix }) as _)
        }))
    }

    /// Those of the [`conditions`](Self::conditions) that a formula holds.
    pub fn conditions_in_lanes(&self) -> Option<Box<dyn Program>> {
        let formula = self.formula.as_ref()?;
        let (compile, in_lanes) = (self.fallback(formula.parts), formula.clone().validator());
        Some(Box::new(WithFallback::<dyn Program>::new(Arc::new(in_lanes), || {
            let ((executables, asserts), (in_lanes, amounts, totals)) =
                (compile()?, Default::default());
            Some(Arc::new(NativeConditions { executables, in_lanes, asserts, amounts, totals }) as _)
        })))
    }

    /// For one input: rejects a case that fails an `assert` or a formula.
    pub fn conditions(&self, scope: ValidationScope) -> Option<Box<dyn Program>> {
        let in_lanes = self.conditions_in_lanes();
        let Some(natives) = &self.natives else { return in_lanes };
        let mut asserts: Vec<_> = natives.asserts(scope.group).collect();
        // It comes last, since a case beyond the limits may keep it busy for long.
        asserts.extend(natives.solve.filter(|_| scope.runs_solve && self.validates_by_solving()));
        let all =
            natives.totals.iter().zip(&self.settings.judging.totals).filter(|_| scope.adds_totals);
        let (amounts, totals): (Vec<_>, _) =
            all.map(|(&entry, (amount, most))| (entry, (amount.text.clone(), *most))).unzip();
        if asserts.is_empty() && amounts.is_empty() {
            return in_lanes;
        }
        let executables = natives.executables.clone();
        Some(Box::new(NativeConditions { executables, in_lanes, asserts, amounts, totals }))
    }
}
