//! The places where code can fail, and what is said of each.

use std::borrow::Cow;

use crate::lang::Span;

/// An index into [`Code::sites`](super::Code::sites).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SiteId(pub u32);

impl SiteId {
    /// Of what cannot fail, and of a block that control never gets to.
    pub const UNREACHABLE: Self = Self(0);
}

#[derive(Clone)]
pub(crate) struct Site {
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone)]
pub(crate) enum Cause {
    /// The runtime or a limit gives the reason.
    Unstated,
    Error(ErrorClass, Cow<'static, str>),
    Assert(Witnesses),
}

macro_rules! error_classes {
    ($($class:ident),*) => {
        /// The exception that Python would raise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::enum_variant_names, reason = "they are Python's")]
        pub(crate) enum ErrorClass {
            $($class,)*
            /// Python would go on, but casemill cannot be sure how.
            Unsupported,
        }

        impl ErrorClass {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($class) => Some(Self::$class),)*
                    _ => None,
                }
            }
        }
    };
}

error_classes!(
    AssertionError,
    AttributeError,
    IndexError,
    KeyError,
    NameError,
    OverflowError,
    RuntimeError,
    StopIteration,
    TypeError,
    UnboundLocalError,
    UnicodeEncodeError,
    ValueError,
    ZeroDivisionError
);

/// What to say about the tuple of values that a failing `assert` leaves. The numbers index it.
#[derive(Clone)]
pub(crate) struct Witnesses {
    pub probes: Vec<Probe>,
    pub message: Option<usize>,
    /// What to call it, if it is no `assert` of the file.
    pub citation: Option<String>,
}

/// Something to say about a variable.
#[derive(Clone)]
pub(crate) struct Probe {
    /// The variable is `name[positions...]`.
    pub name: String,
    pub positions: Vec<usize>,
    pub value: usize,
    /// These pick an item of it.
    pub indices: Vec<usize>,
    pub query: Query,
}

#[derive(Clone, Copy)]
pub(crate) enum Query {
    Value,
    Len,
    Sum,
    Least,
    Greatest,
    /// The first item that equals an earlier one.
    Repeat,
    /// The first item that is less than the one before it.
    Disorder,
    /// The first item that is not among those of another witness.
    Stranger(usize),
    /// The first edge that a simple graph or a tree cannot have. The witnesses are the number of
    /// vertices and the edges' other ends.
    BadEdge {
        witnesses: [usize; 2],
        is_tree: bool,
    },
}
