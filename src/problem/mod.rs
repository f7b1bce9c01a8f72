//! What a problem is: a schema, and the functions that answer and test its cases.

mod file;
mod samples;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::emit::Template;
use crate::engine::Program;
use crate::engine::lanes::{BUILTINS, Kernel};
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::pipeline::{Pass, Stages, Tuning};
use crate::schema::{Framing, MAX_FIELDS, Schema, Style};
use crate::wording::near_miss;
pub(crate) use file::ProblemFile;

/// A problem, ready to be solved on any number of threads.
pub struct Problem {
    name: String,
    pub(crate) schema: Schema,
    pub(crate) program: Arc<dyn Program>,
    pub(crate) template: Template,
    /// `None` for a user's kernel.
    file: Option<ProblemFile>,
}

impl Problem {
    /// The names that [`builtin`](Self::builtin) knows.
    pub const BUILTINS: &[&str] = &[BUILTINS[0].name, BUILTINS[1].name, BUILTINS[2].name];

    /// A problem whose cases are lines of 64-bit `fields`, answered by a kernel of your own.
    ///
    /// # Errors
    ///
    /// Unless there are 1 to 64 fields.
    pub fn new(name: &str, fields: &[&str], kernel: impl Kernel + 'static) -> Result<Self> {
        if !(1..=MAX_FIELDS).contains(&fields.len()) {
            return Err(Error::usage(format!("a problem needs 1 to {MAX_FIELDS} fields")));
        }
        let (schema, template) = (Schema::one_line(fields), Template::line(kernel.words()));
        Ok(Self { name: name.into(), schema, program: Arc::new(kernel), template, file: None })
    }

    /// A built-in problem.
    ///
    /// # Errors
    ///
    /// If there is none of that name.
    pub fn builtin(name: &str) -> Result<Self> {
        let Some(builtin) = BUILTINS.iter().find(|builtin| builtin.name == name) else {
            let hint = match near_miss(name, Self::BUILTINS.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!(
                    "there are {}, and a problem file ends in `.py`",
                    Self::BUILTINS.join(", ")
                ),
            };
            return Err(Error::usage(format!("there is no built-in problem `{name}`; {hint}")));
        };
        let file = ProblemFile::compile(Source::new(&format!("{name}.py"), builtin.source)?)?;
        let (program, template) = (builtin.kernel)(file.formula.clone());
        let schema = file.formula.schema.clone();
        Ok(Self { name: name.into(), schema, program, template, file: Some(file) })
    }

    /// Compiles the text of a problem file, which messages call `name`, and checks its samples.
    ///
    /// ```
    /// use casemill::{Input, Problem, Solver};
    ///
    /// let tiles = Problem::from_source("tiles.py", "def solve(n, a):\n    return -(-n // a)\n")?;
    /// let mut answers = Vec::new();
    /// Solver::new(&tiles).solve(Input::slice(b"2\n6 4\n8 4\n"), &mut answers)?;
    /// assert_eq!(answers, b"2\n2\n");
    /// # Ok::<(), casemill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// At the file's first mistake, with the line shown and underlined.
    pub fn from_source(name: &str, source: &str) -> Result<Self> {
        Self::load(Source::new(name, source)?)
    }

    /// Reads a problem file, and compiles it as [`from_source`](Self::from_source) does.
    ///
    /// ```
    /// use casemill::{Input, Problem, Solver};
    ///
    /// let queen = Problem::from_path("data/problems/queen.py")?;
    /// let mut answers = Vec::new();
    /// Solver::new(&queen).solve(Input::slice(b"1 1 8 8\n1 1 2 3\n0 0 0 0\n"), &mut answers)?;
    /// assert_eq!(answers, b"1\n2\n");
    /// # Ok::<(), casemill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read or has a mistake.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        Self::load(Source::read(path.as_ref())?)
    }

    fn load(source: Source) -> Result<Self> {
        let file = ProblemFile::compile(source)?;
        let (name, formula) = (file.source.name.clone(), file.formula.clone());
        formula.plan()?;
        let (schema, template) = (formula.schema.clone(), formula.template.clone());
        let problem = Self { name, schema, program: formula, template, file: Some(file) };
        let (file, pass) =
            (problem.file()?, problem.pass(Style::Lenient, None, Tuning::default())?);
        samples::check_samples(pass, &file.samples, &file.source)?;
        Ok(problem)
    }

    /// The name that it was made or found by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first line of its file's docstring, or else its name.
    pub fn title(&self) -> &str {
        self.file.as_ref().and_then(|file| file.title.as_deref()).unwrap_or(&self.name)
    }

    /// The names of a case's fields, in order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.schema.fields.iter().map(|field| &*field.name)
    }

    pub(crate) fn file(&self) -> Result<&ProblemFile> {
        self.file
            .as_ref()
            .ok_or_else(|| Error::usage("this needs a problem that has a problem file"))
    }

    /// A pass that answers every case.
    pub(crate) fn pass(
        &self,
        style: Style,
        framing: Option<Framing>,
        tuning: Tuning,
    ) -> Result<Pass<'_>> {
        let rule = self.schema.framing_rule(style, framing)?;
        let stages =
            Stages { answers: Some((&*self.program, &self.template)), ..Stages::default() };
        Ok(Pass { schema: &self.schema, style, rule, stages, tuning })
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem").field("name", &self.name).finish_non_exhaustive()
    }
}
