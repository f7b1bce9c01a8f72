//! What a problem is: the schema of its inputs, and the program that answers them.

mod kernels;

use std::fmt;
use std::sync::Arc;

use crate::emit::Template;
use crate::error::{Error, Result};
use crate::formula::{Formula, Source, near_miss};
use crate::kernel::{Kernel, Program};
use crate::parse::{MAX_FIELDS, Schema};

const BUILTINS: [(&str, &str); 3] = [
    ("knight", include_str!("../../data/problems/knight.py")),
    ("bishop", include_str!("../../data/problems/bishop.py")),
    ("krug", include_str!("../../data/problems/krug.py")),
];

/// A problem, ready to be solved on any number of threads.
pub struct Problem {
    name: String,
    pub(crate) schema: Schema,
    pub(crate) program: Arc<dyn Program>,
    pub(crate) template: Template,
    /// `None` for a user's kernel.
    pub(crate) formula: Option<Arc<Formula>>,
}

impl Problem {
    /// The names that [`builtin`](Self::builtin) knows.
    pub const BUILTINS: &[&str] = &[BUILTINS[0].0, BUILTINS[1].0, BUILTINS[2].0];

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
        Ok(Self { name: name.into(), schema, program: Arc::new(kernel), template, formula: None })
    }

    /// A built-in problem.
    ///
    /// # Errors
    ///
    /// If there is none of that name.
    pub fn builtin(name: &str) -> Result<Self> {
        let Some((_, text)) = BUILTINS.iter().find(|(known, _)| *known == name) else {
            let hint = match near_miss(name, Self::BUILTINS.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!(
                    "there are {}, and a problem file ends in `.py`",
                    Self::BUILTINS.join(", ")
                ),
            };
            return Err(Error::usage(format!("there is no built-in problem `{name}`; {hint}")));
        };
        let formula = Formula::compile(Source::new(&format!("{name}.py"), text))?;
        let mut problem = Self::of_formula(name, formula);
        kernels::substitute(&mut problem);
        Ok(problem)
    }

    pub(crate) fn of_formula(name: &str, formula: Formula) -> Self {
        let schema = formula.schema.clone();
        let template = formula.template.clone();
        let formula = Arc::new(formula);
        Self {
            name: name.into(),
            schema,
            program: formula.clone(),
            template,
            formula: Some(formula),
        }
    }

    /// The name that it was made or found by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first line of its file's docstring, or else its name.
    pub fn title(&self) -> &str {
        self.formula.as_ref().and_then(|formula| formula.title.as_deref()).unwrap_or(&self.name)
    }

    /// The names of a case's fields, in order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.schema.fields.iter().map(|field| &*field.name)
    }

    pub(crate) fn formula(&self) -> Result<&Formula> {
        self.formula
            .as_deref()
            .ok_or_else(|| Error::usage("this needs a problem that has a problem file"))
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem").field("name", &self.name).finish_non_exhaustive()
    }
}
