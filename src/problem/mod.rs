//! What a problem is: the shape of its inputs, and the program that answers them.

pub(crate) mod kernels;

use std::fmt;

use crate::emit::Template;
use crate::error::{Error, Result};
use crate::kernel::{Kernel, Program};
use crate::parse::{Framing, MOST_FIELDS, Shape};

/// A problem, ready to be solved on any number of threads.
pub struct Problem {
    name: String,
    pub(crate) shape: Shape,
    pub(crate) program: Box<dyn Program>,
    pub(crate) template: Template,
}

impl Problem {
    /// The names that [`builtin`](Self::builtin) knows.
    pub const BUILTINS: &[&str] = &["knight", "bishop", "krug"];

    /// A problem whose cases are lines of 64-bit `fields`, answered by a kernel of your own.
    ///
    /// # Errors
    ///
    /// Unless there are 1 to 64 fields.
    pub fn new(name: &str, fields: &[&str], kernel: impl Kernel + 'static) -> Result<Self> {
        if !(1..=MOST_FIELDS).contains(&fields.len()) {
            return Err(Error::usage(format!("a problem needs 1 to {MOST_FIELDS} fields")));
        }
        let template = Template::line(kernel.words());
        Ok(Self {
            name: name.into(),
            shape: Shape::one_line(fields),
            program: Box::new(kernel),
            template,
        })
    }

    /// A built-in problem.
    ///
    /// # Errors
    ///
    /// If there is none of that name.
    pub fn builtin(name: &str) -> Result<Self> {
        let squares = ["x1", "y1", "x2", "y2"];
        match name {
            "knight" => Self::new(name, &squares, kernels::Knight),
            "bishop" => Self::new(name, &squares, kernels::Bishop).map(|mut bishop| {
                bishop.shape.framing = Some(Framing::Single);
                bishop
            }),
            "krug" => Self::new(name, &["n", "rK", "cK", "rD", "cD"], kernels::Krug),
            _ => Err(Error::usage(format!(
                "there is no built-in problem `{name}`; see `casemill list`"
            ))),
        }
    }

    /// The name that it was made or found by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of a case's fields, in order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.shape.fields.iter().map(|field| &*field.name)
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem").field("name", &self.name).finish_non_exhaustive()
    }
}
