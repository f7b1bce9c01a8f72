//! Python as text: its syntax, a problem file's settings, and what is wrong with either.

mod constant;
mod error;
mod judging;
mod layout;
pub(crate) mod limits;
mod literal;
mod quantity;
mod settings;
mod slips;
mod source;
mod syntax;
mod usage;

pub(crate) use constant::{Constant, Globals};
pub(crate) use error::{CompileError, CompileResult, Span};
pub(crate) use judging::CaseExpression;
pub(crate) use judging::{JudgingSettings, Setting, Tolerance};
pub(crate) use literal::Huge;
pub(crate) use settings::{Sample, Settings};
pub(crate) use slips::parse_problem;
pub(crate) use source::Source;
pub(crate) use syntax::{
    MainBlock, Uses, ast, parse_expression, parse_module, refuse_whole_program,
};

/// The remedy for Python that problem files lack.
pub(crate) const USE_A_REFERENCE: &str =
    "a problem file may instead leave `solve` out, and get the answers from --reference";
