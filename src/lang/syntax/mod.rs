//! The subset of Python that problem files are written in.

pub(crate) mod ast;
mod brackets;
mod coding;
mod expression;
mod function;
mod lexer;
mod number;
mod parser;
mod scope;
mod statement;
mod strings;
mod whole_program;

pub(super) use function::function_of;
pub(crate) use scope::Uses;
pub(crate) use statement::{MODULES, parse_library};
pub(crate) use statement::{parse_expression, parse_module};
pub(crate) use whole_program::refuse_whole_program;
