//! A problem file, compiled.

use std::sync::Arc;

use crate::engine::lanes::{Formula, Lowering};
use crate::error::Result;
use crate::lang::{CompileResult, Sample, Settings, Source, parse_module};

pub(crate) struct ProblemFile {
    pub source: Arc<Source>,
    pub title: Option<String>,
    pub samples: Vec<Sample>,
    pub formula: Arc<Formula>,
}

impl ProblemFile {
    pub fn compile(source: Source) -> Result<Self> {
        let source = Arc::new(source);
        Self::of(source.clone()).map_err(|error| source.report(&error))
    }

    fn of(source: Arc<Source>) -> CompileResult<Self> {
        let module = parse_module(&source.text)?;
        let lowering = Lowering::new(&module)?;
        let settings = Settings::read(&module, &lowering.globals())?;
        let formula = Arc::new(Formula::compile(source.clone(), lowering, &settings)?);
        Ok(Self { title: settings.title, samples: settings.samples, formula, source })
    }
}
