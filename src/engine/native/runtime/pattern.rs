//! `re.fullmatch`.

use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, Look};

use super::{Outcome, Runtime, size};
use crate::engine::native::raw::Str;
use crate::engine::regex::parse_pattern;

pub(in crate::engine::native) struct CompiledRegex(Regex);

impl CompiledRegex {
    pub fn new(python: &str) -> Result<Self, String> {
        let whole =
            Hir::concat(vec![Hir::look(Look::Start), parse_pattern(python)?, Hir::look(Look::End)]);
        let config = Regex::config().utf8_empty(false);
        Regex::builder()
            .configure(config)
            .build_from_hir(&whole)
            .map(Self)
            .map_err(|_| "it is too large".into())
    }
}

pub(super) fn matches(runtime: &mut Runtime, pattern: i128, text: Str) -> Outcome<bool> {
    runtime.spend(text.len())?;
    Ok(runtime.code.patterns[size(pattern)].0.is_match(text.ascii()?))
}
