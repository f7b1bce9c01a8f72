//! How far a statement may jump.

use super::Analyser;
use crate::lang::ast::{Expression, Form, Statement};

/// What is left early.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    None,
    Turn,
    Loop,
    Function,
}

impl Analyser<'_, '_> {
    pub(super) fn furthest_exit(&self, block: &[Statement]) -> Exit {
        block.iter().map(|statement| self.exit_of(statement)).max().unwrap_or(Exit::None)
    }

    /// Whether no valid case can return `result`.
    fn is_refuted(&self, result: &Expression) -> bool {
        match result.form {
            Form::Bool(truth) => self.wanted_result == Some(!truth),
            Form::Integer(value) => self.wanted_result == Some(value == 0),
            _ => false,
        }
    }

    pub(super) fn exit_of(&self, statement: &Statement) -> Exit {
        let of_loop = |body, otherwise| match self.furthest_exit(body) {
            Exit::Function => Exit::Function,
            _ => self.furthest_exit(otherwise),
        };
        match statement {
            Statement::Continue(_) => Exit::Turn,
            Statement::Break(_) => Exit::Loop,
            Statement::Return(_, Some(result)) if self.is_refuted(result) => Exit::None,
            Statement::Return(..) => Exit::Function,
            Statement::If { arms, otherwise } => {
                let exits = arms.iter().map(|(_, body)| self.furthest_exit(body));
                exits.fold(self.furthest_exit(otherwise), Exit::max)
            }
            Statement::For(each) => of_loop(&each.body, &each.otherwise),
            Statement::While { body, otherwise, .. } => of_loop(body, otherwise),
            _ => Exit::None,
        }
    }
}
