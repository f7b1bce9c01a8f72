//! The subset of Python that problem files are written in.

pub(crate) mod ast;
mod expression;
mod lexer;
mod parser;
mod statement;
mod strings;

pub(crate) use statement::parse_module;
