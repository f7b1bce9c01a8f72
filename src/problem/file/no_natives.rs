//! Without the `native` feature, a file loads only if lanes can answer for it.

use std::sync::Arc;

use super::ProblemFile;
use crate::engine::{Budget, Solution};
use crate::lang::ast::Module;
use crate::lang::{CompileError, CompileResult, Globals, Settings, Source, Span};

pub(crate) enum NativeFunctions {}

fn refuse<T>(span: Span) -> CompileResult<T> {
    Err(CompileError::new(span, "this needs the native engine")
        .hint("build casemill with its feature `native`"))
}

impl NativeFunctions {
    pub(super) fn complete(
        globals: &mut Globals,
        _: &Arc<Source>,
        _: &Module,
        _: Budget,
    ) -> CompileResult<()> {
        Settings::unknown_names(globals).first().map_or(Ok(()), |name| refuse(globals[name].1))
    }

    pub(super) fn compile(
        file: &ProblemFile,
        top_level_obstacle: Option<Box<CompileError>>,
    ) -> CompileResult<Option<Self>> {
        let solve = file.settings.solve.as_ref().filter(|_| file.solving_formula().is_none());
        let span =
            top_level_obstacle.map(|error| error.span).or(solve.map(|solve| solve.name.span));
        span.map_or(Ok(None), refuse)
    }

    pub(super) fn solution(&self, _: &[String]) -> Option<Arc<dyn Solution>> {
        match *self {}
    }
}

impl ProblemFile {
    pub(super) fn with_fallback(&self, in_lanes: Arc<dyn Solution>) -> Arc<dyn Solution> {
        in_lanes
    }
}
