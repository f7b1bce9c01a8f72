//! A problem file, compiled.

use std::sync::Arc;

use crate::engine::lanes::{Formula, Lowering};
use crate::error::Result;
use crate::lang::{CompileResult, Sample, Settings, Source, parse_module, refuse_whole_program};

pub(crate) struct ProblemFile {
    pub source: Arc<Source>,
    pub title: Option<String>,
    pub samples: Vec<Sample>,
    pub formula: Arc<Formula>,
}

impl ProblemFile {
    pub fn compile(source: Source) -> Result<Self> {
        let source = Arc::new(source);
        Self::of(source.clone())
            .map_err(|error| source.report(&refuse_whole_program(&source.text).unwrap_or(error)))
    }

    /// The name of the framing that the samples have, if none is stated and they lack a count.
    #[cfg(feature = "cli")]
    pub fn framing_of_samples(&self) -> Option<&'static str> {
        let schema = &self.formula.schema;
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

    fn of(source: Arc<Source>) -> CompileResult<Self> {
        let module = parse_module(&source.text)?;
        let lowering = Lowering::new(&module)?;
        let settings = Settings::read(&module, &lowering.globals())?;
        let formula = Arc::new(Formula::compile(source.clone(), lowering, &settings)?);
        Ok(Self { title: settings.title, samples: settings.samples, formula, source })
    }
}
