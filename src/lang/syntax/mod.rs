//! The subset of Python that problem files are written in.

pub(crate) mod ast;
mod coding;
mod expression;
mod lexer;
mod parser;
mod statement;
mod strings;
mod whole_program;

pub(crate) use statement::parse_module;
pub(crate) use whole_program::refuse_whole_program;
