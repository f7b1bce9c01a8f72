//! What a problem is: a schema, and the functions that answer and test its cases.

#[cfg(feature = "native")]
mod checker;
mod file;
mod lane_choice;
mod rules;
mod samples;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::emit::Template;
use crate::engine::lanes::{BUILTINS, Kernel, LaneSolution};
use crate::engine::{Budget, Solution};
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::pipeline::{Pass, Stages, Tuning};
use crate::schema::{Framing, MAX_FIELDS, Schema, Style};
use crate::wording::near_miss;
#[cfg(feature = "native")]
pub(crate) use checker::{Checker, TokenSource};
pub(crate) use file::ProblemFile;
#[cfg(feature = "native")]
pub(crate) use file::ValidationScope;
pub(crate) use rules::Rules;

/// A problem, ready to be solved on any number of threads.
pub struct Problem {
    name: String,
    pub(crate) schema: Schema,
    /// `None` for a file without a `solve`.
    pub(crate) solution: Option<Arc<dyn Solution>>,
    /// `None` for a user's kernel.
    file: Option<Arc<ProblemFile>>,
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
        let solution = Arc::new(LaneSolution { program: Arc::new(kernel), template });
        Ok(Self { name: name.into(), schema, solution: Some(solution), file: None })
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
        let file =
            ProblemFile::compile_builtin(Source::new(&format!("{name}.py"), builtin.source)?)?;
        let solution = file.formula.clone().map(|formula| Arc::new((builtin.kernel)(formula)) as _);
        Ok(Self {
            name: name.into(),
            schema: file.schema.clone(),
            solution,
            file: Some(file.into()),
        })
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
        Self::load(Source::new(name, source)?, Budget::default())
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
        Self::load(Source::read(path.as_ref())?, Budget::default())
    }

    pub(crate) fn load(source: Source, budget: Budget) -> Result<Self> {
        let file = ProblemFile::compile(source, budget)?;
        let (name, schema, solution) =
            (file.source.name.clone(), file.schema.clone(), file.solution());
        let problem = Self { name, schema, solution, file: Some(file.into()) };
        samples::check_samples(&problem)?;
        Ok(problem)
    }

    /// The name that it was made or found by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first line of its file's docstring, or else its name.
    pub fn title(&self) -> &str {
        self.file.as_ref().and_then(|file| file.settings.title.as_deref()).unwrap_or(&self.name)
    }

    /// The names of a case's fields, in order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.schema.fields.iter().map(|field| &*field.name)
    }

    pub(crate) fn file(&self) -> Result<&Arc<ProblemFile>> {
        self.file
            .as_ref()
            .ok_or_else(|| Error::usage("this needs a problem that has a problem file"))
    }

    pub(crate) fn solution(&self) -> Result<&dyn Solution> {
        self.solution.as_deref().ok_or_else(|| {
            Error::usage(format!(
                "{} has no `solve`, so it has no answers; give a program with --reference",
                self.name
            ))
        })
    }

    /// A pass that answers every case, if the problem can.
    pub(crate) fn pass(
        &self,
        style: Style,
        framing: Option<Framing>,
        tuning: Tuning,
    ) -> Result<Pass<'_>> {
        let rule = self.schema.framing_rule(style, framing)?;
        let stages = Stages { solution: self.solution.as_deref(), ..Stages::default() };
        Ok(Pass { schema: &self.schema, style, rule, table: None, stages, tuning })
    }

    /// The rules for comparing answers. `ignore_case` adds to the file's own setting.
    pub(crate) fn rules(&self, ignore_case: bool) -> Result<Rules> {
        let file = self.file()?;
        file.require(&crate::lang::Setting::OF_ANSWERS)?;
        let rules = file.rules();
        Ok(Rules { ignore_case: rules.ignore_case || ignore_case, ..rules })
    }

    /// The engine that answers, and if that is not lanes, why.
    pub(crate) fn engine(&self) -> String {
        let is_in_lanes = self.solution.as_ref().is_some_and(|it| it.as_lanes().is_some());
        match self.file.as_ref().and_then(|file| file.obstacle.as_ref()).filter(|_| !is_in_lanes) {
            Some(obstacle) => format!("native, not lanes: {obstacle}"),
            None => "lanes".into(),
        }
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem").field("name", &self.name).finish_non_exhaustive()
    }
}
