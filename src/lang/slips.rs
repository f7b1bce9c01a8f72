//! What Python allows, but in a problem file is a condition that is never checked.

use super::ast::{ExpressionKind, Module, Statement};
use super::{CompileError, CompileResult, MainBlock, parse_module};

pub(crate) fn parse_problem(text: &str) -> CompileResult<Module> {
    let module = parse_module(text, MainBlock::Skipped)?;
    refuse_slips(&module.code.body).map(|()| module)
}

fn refuse_slips(block: &[Statement]) -> CompileResult<()> {
    block.iter().try_for_each(|statement| match statement {
        Statement::Assert { test, .. } if matches!(&test.kind, ExpressionKind::Sequence(_, items) if !items.is_empty()) => {
            Err(CompileError::new(test.span, "this `assert` can never fail")
                .hint("remove the brackets around the condition and its message"))
        }
        Statement::Assert { message: Some(message), .. } if message.is_comparison() => {
            let complaint = "this is only the message of the `assert`, and is not checked";
            Err(CompileError::new(message.span, complaint)
                .hint("write each condition in full, and join them with `and`"))
        }
        Statement::Evaluate(value) if value.is_comparison() => {
            Err(CompileError::new(value.span, "this condition has no effect").hint("put `assert` before it"))
        }
        Statement::Define(function) => refuse_slips(&function.body),
        Statement::Class(class) => refuse_slips(&class.code.body),
        _ => statement.blocks().into_iter().try_for_each(refuse_slips),
    })
}
