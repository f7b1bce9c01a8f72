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

    pub(super) fn exit_of(&self, statement: &Statement) -> Exit {
        let of_loop = |body, otherwise| match self.furthest_exit(body) {
            Exit::Function => Exit::Function,
            _ => self.furthest_exit(otherwise),
        };
        match statement {
            Statement::Continue(_) => Exit::Turn,
            Statement::Break(_) => Exit::Loop,
            // No valid case returns that.
            &Statement::Return(_, Some(Expression { form: Form::Bool(result), .. }))
                if self.wanted_result == Some(!result) =>
            {
                Exit::None
            }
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
