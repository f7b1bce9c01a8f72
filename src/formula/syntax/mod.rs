//! The subset of Python that problem files are written in.

pub(super) mod ast;
mod expression;
mod lexer;
mod parser;
mod statement;
mod strings;

pub(super) use statement::parse_module;
