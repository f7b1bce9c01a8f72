//! How far a statement may jump.

use super::Analyser;
use crate::lang::ast::{Expression, ExpressionKind, Statement};

/// What is left early.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Jump {
    None,
    Turn,
    Loop,
    Function,
}

impl Analyser<'_, '_> {
    pub(super) fn furthest_exit(&self, block: &[Statement]) -> Jump {
        block.iter().map(|statement| self.exit_of(statement)).max().unwrap_or(Jump::None)
    }

    /// Whether no valid case can return `result`.
    fn is_refuted(&self, result: &Expression) -> bool {
        match result.kind {
            ExpressionKind::Bool(truth) => self.wanted_result == Some(!truth),
            ExpressionKind::Integer(value) => self.wanted_result == Some(value == 0),
            _ => false,
        }
    }

    pub(super) fn exit_of(&self, statement: &Statement) -> Jump {
        let of_loop = |body, otherwise| match self.furthest_exit(body) {
            Jump::Function => Jump::Function,
            _ => self.furthest_exit(otherwise),
        };
        match statement {
            Statement::Continue(_) => Jump::Turn,
            Statement::Break(_) => Jump::Loop,
            Statement::Return(_, Some(result)) if self.is_refuted(result) => Jump::None,
            Statement::Return(..) => Jump::Function,
            Statement::For(each) => of_loop(&each.body, &each.otherwise),
            Statement::While { body, otherwise, .. } => of_loop(body, otherwise),
            _ => {
                let exits = statement.blocks().into_iter().map(|block| self.furthest_exit(block));
                exits.fold(Jump::None, Jump::max)
            }
        }
    }
}
