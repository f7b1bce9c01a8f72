//! Why a function of the runtime has no result.

use std::borrow::Cow;

use crate::engine::native::ir::ErrorClass;

pub(crate) type Outcome<T> = Result<T, Exception>;

#[derive(Debug)]
pub(crate) enum Exception {
    Raised(Box<(ErrorClass, Cow<'static, str>)>),
    /// The result is too large for the narrow tier.
    Overflow,
    /// The limit on memory is passed.
    Memory,
    /// The system has no more.
    Exhaustion,
    Steps,
    /// A script's console has failed, and knows why.
    Console,
}

#[cold]
pub(crate) fn raise<T>(class: ErrorClass, message: impl Into<Cow<'static, str>>) -> Outcome<T> {
    Err(Exception::Raised(Box::new((class, message.into()))))
}

impl From<std::collections::TryReserveError> for Exception {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::Exhaustion
    }
}
