//! The functions of a problem file that the native engine runs.

use std::sync::Arc;

use crate::engine::lanes::FormulaParts;
use crate::engine::native::{EntryId, Executables, NativeSolution, Request};
use crate::engine::{Budget, Solution};
use crate::lang::ast::Module;
use crate::lang::{CompileError, CompileResult, Globals, Settings, Source};
use crate::schema::Schema;

pub(crate) struct NativeFunctions {
    pub executables: Arc<Executables>,
    solve: Option<EntryId>,
    /// Those that open `solve` and `limits`, as far as lanes lack them.
    pub asserts: Vec<EntryId>,
    /// `solve`, if it has further `assert`s.
    pub asserting_solve: Option<EntryId>,
    pub check: Option<EntryId>,
    pub generate: Option<EntryId>,
    /// Each with its text, and the most that it may add up to.
    pub totals: Vec<(EntryId, String, i128)>,
    /// Each with its name.
    pub groups: Vec<(EntryId, String)>,
}

impl NativeFunctions {
    /// Works out the settings that lanes could not.
    pub(super) fn complete<'a>(
        globals: &mut Globals<'a>,
        source: &'a Arc<Source>,
        module: &'a Module,
        budget: Budget,
    ) -> CompileResult<()> {
        let names = Settings::unknown_names(globals);
        if !names.is_empty() {
            let requests: Vec<_> = names.iter().map(|name| Request::Global(name)).collect();
            let values = Executables::evaluate_constants(source, module, &requests, budget)?;
            for (name, value) in names.iter().zip(values) {
                globals.entry(name).and_modify(|(unknown, _)| *unknown = value);
            }
        }
        Ok(())
    }

    /// Compiles whatever is not `in_lanes`, if anything is left.
    pub(super) fn compile(
        source: &Arc<Source>,
        module: &Module,
        settings: &Settings,
        schema: &Schema,
        in_lanes: Option<FormulaParts>,
        top_level_obstacle: Option<Box<CompileError>>,
        budget: Budget,
    ) -> CompileResult<Option<Self>> {
        let (Settings { solve, limits, prints, judging, .. }, mut requests) =
            (settings, Vec::new());
        let mut add = |request| {
            requests.push(request);
            EntryId(requests.len() - 1)
        };
        let solve = solve.filter(|_| !in_lanes.is_some_and(|contents| contents.has_solve));
        let opening =
            solve.filter(|solve| in_lanes.is_none() && !solve.opening_asserts().is_empty());
        let limits = limits.filter(|_| !in_lanes.is_some_and(|contents| contents.has_limits));
        let solve = solve.map(|solve| add(Request::Solve { solve, prints: *prints }));
        let asserts = opening
            .map(Request::OpeningAsserts)
            .into_iter()
            .chain(limits.map(Request::Limits))
            .map(&mut add)
            .collect();
        let check = judging.check.map(Request::Check).map(&mut add);
        let generate = judging.generate.map(Request::Generate).map(&mut add);
        let totals = judging
            .totals
            .iter()
            .map(|(amount, most)| (add(Request::Amount(amount)), amount.text.clone(), *most))
            .collect();
        let groups = judging
            .groups
            .iter()
            .map(|(name, test)| (add(Request::Group(name, test)), name.clone()))
            .collect();
        if requests.is_empty() && top_level_obstacle.is_none() {
            return Ok(None);
        }
        let executables = Arc::new(Executables::new(source, module, schema, &requests, budget)?);
        top_level_obstacle.map_or(Ok(()), |_| executables.run_top_level())?;
        Ok(Some(Self {
            executables,
            solve,
            asserts,
            asserting_solve: solve.filter(|_| settings.has_later_asserts),
            check,
            generate,
            totals,
            groups,
        }))
    }

    pub(super) fn solution(&self, prefix: &[String]) -> Option<Arc<dyn Solution>> {
        Some(Arc::new(NativeSolution {
            executables: self.executables.clone(),
            entry: self.solve?,
            prefix: prefix.into(),
        }))
    }
}
