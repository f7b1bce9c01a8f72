//! How each judge wants to hear of a failure that is not the contestant's.

use std::ffi::OsString;
use std::fmt::Display;

use clap::{Args, ValueEnum};

use super::report::{Exit, say};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Protocol {
    /// Whatever calls a program as it would one written with testlib
    Testlib,
    /// Kattis, DOMjudge, problemtools and BAPCtools
    Kattis,
    /// The Contest Management System (checkers only)
    Cms,
}

impl Exit {
    pub const TESTLIB_WRONG_ANSWER: Self = Self(1);
    pub const TESTLIB_WRONG_FORMAT: Self = Self(2);
    pub const TESTLIB_FAIL: Self = Self(3);
    pub const KATTIS_ACCEPTED: Self = Self(42);
    pub const KATTIS_REJECTED: Self = Self(43);
}

/// What testlib's callers pass to every validator and checker.
#[derive(Args)]
pub(super) struct TestlibOptions {
    #[arg(long, hide = true, requires = "protocol", allow_hyphen_values = true)]
    testset: Option<OsString>,
}

pub(super) fn testlib_fail(message: impl Display) -> Exit {
    say(format_args!("FAIL {message}"));
    Exit::TESTLIB_FAIL
}

/// Whether a command line that could not be parsed asks for testlib's conventions.
pub(super) fn asks_for_testlib(arguments: &[OsString]) -> bool {
    arguments.windows(2).any(|pair| pair == ["--protocol", "testlib"])
        || arguments.iter().any(|each| each == "--protocol=testlib")
}

/// Gives testlib's long option with one dash its second.
pub(super) fn respell(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if asks_for_testlib(&arguments) {
        arguments
            .iter_mut()
            .filter(|each| *each == "-appes" || *each == "-APPES")
            .for_each(|each| *each = "--appes".into());
    }
    arguments
}
