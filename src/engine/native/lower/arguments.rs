//! The values that a call hands over.

use super::TypedValue;
use crate::lang::ast::Function;

#[derive(Clone, Default)]
pub(super) struct Arguments<'a> {
    pub positional: Vec<TypedValue>,
    /// A tuple of further ones, whose number is known only at run time.
    pub rest: Option<TypedValue>,
    /// Those after the `rest`. They are kept out of it so that each keeps its own type.
    pub trailing: Vec<TypedValue>,
    pub keywords: Vec<(&'a str, TypedValue)>,
}

impl From<Vec<TypedValue>> for Arguments<'_> {
    fn from(positional: Vec<TypedValue>) -> Self {
        Self { positional, ..Self::default() }
    }
}

pub(super) fn takes_self(function: &Function) -> bool {
    function.parameters.first().is_some_and(|first| first.name.text == "self")
}
