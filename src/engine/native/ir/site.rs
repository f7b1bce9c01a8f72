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
            /// An object that the program has raised. The message starts with its class.
            Thrown,
            $($class,)*
            /// Python would go on, but casemill cannot be sure how.
            Unsupported,
        }

        impl ErrorClass {
            /// Those that stand for one of Python's, with its name.
            pub const NAMED: &[(Self, &str)] = &[$((Self::$class, stringify!($class))),*];
        }
    };
}

error_classes!(
    AssertionError,
    AttributeError,
    EOFError,
    IndexError,
    KeyError,
    NameError,
    OverflowError,
    RuntimeError,
    StopIteration,
    SystemExit,
    TypeError,
    UnboundLocalError,
    UnicodeDecodeError,
    UnicodeEncodeError,
    ValueError,
    ZeroDivisionError
);

impl ErrorClass {
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|&&(_, own)| own == name).map(|&(class, _)| class)
    }

    pub fn name(self) -> Option<&'static str> {
        Self::NAMED.iter().find(|&&(own, _)| own == self).map(|&(_, name)| name)
    }

    /// Generated code has a class as its discriminant.
    pub fn of_word(word: i64) -> Self {
        let mut all = Self::NAMED.iter().map(|&(class, _)| class).chain([Self::Thrown]);
        all.find(|&class| class as i64 == word).unwrap_or(Self::Unsupported)
    }
}

/// What to say about the tuple of values that a failing `assert` leaves. The numbers index it.
#[derive(Clone)]
pub(crate) struct Witnesses {
    pub witnesses: Vec<Witness>,
    pub message: Option<usize>,
    /// What to call it, if it is no `assert` of the file.
    pub citation: Option<String>,
}

/// Something to say about a variable.
#[derive(Clone)]
pub(crate) struct Witness {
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
    NotAmong(usize),
    /// The first edge that a simple graph or a tree cannot have. The witnesses are the number of
    /// vertices and the edges' other ends.
    BadEdge {
        witnesses: [usize; 2],
        is_tree: bool,
    },
}
