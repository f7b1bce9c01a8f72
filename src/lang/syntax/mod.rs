//! Python's syntax.

pub(crate) mod ast;
mod brackets;
mod class;
mod coding;
mod expression;
mod function;
mod import;
mod lexer;
mod matching;
mod number;
mod parser;
mod scope;
mod statement;
mod strings;
mod whole_program;

pub(super) use function::function_of;
pub(crate) use scope::Uses;
pub(crate) use statement::{MainBlock, parse_expression, parse_module};
pub(crate) use whole_program::refuse_whole_program;
