//! Each judge's flags, and its way to hear a verdict.

use std::path::PathBuf;

use super::{Invocation, ProtocolVerdict};
use crate::cli::report::{Exit, print, say};
use crate::error::{Error, Result};
use crate::lang::Tolerance;
use crate::output::Destination;
use crate::parse::decimal_number;
use crate::problem::Rules;

const XML_PROLOGUE: &str = r#"<?xml version="1.0" encoding="windows-1251"?>"#;

pub(super) fn kattis_rules(flags: &[PathBuf]) -> Result<Rules> {
    let mut rules = Rules { ignore_case: true, page_breaks_are_space: true, ..Rules::default() };
    let mut flags = flags.iter().map(|flag| flag.to_string_lossy());
    while let Some(flag) = flags.next() {
        let mut amount = || {
            let amount = flags.next().and_then(|amount| decimal_number(amount.as_bytes()));
            let amount = amount.filter(|&amount| amount >= 0.0).map(Some);
            amount.ok_or_else(|| {
                Error::usage(format!("the flag `{flag}` needs a number that is not negative"))
            })
        };
        match &*flag {
            "case_sensitive" => rules.ignore_case = false,
            "space_change_sensitive" => rules.exact_spacing = true,
            "float_absolute_tolerance" => {
                rules.tolerance.get_or_insert_default().absolute = amount()?
            }
            "float_relative_tolerance" => {
                rules.tolerance.get_or_insert_default().relative = amount()?
            }
            "float_tolerance" => {
                rules.tolerance =
                    amount().map(|both| Some(Tolerance { absolute: both, relative: both }))?
            }
            _ => {
                return Err(Error::usage(format!(
                    "the flag `{flag}` is none of case_sensitive, space_change_sensitive, \
                     float_tolerance, float_absolute_tolerance and float_relative_tolerance"
                )));
            }
        }
    }
    Ok(Rules { has_no_slack: rules.tolerance.is_some(), ..rules })
}

pub(super) fn announce_plainly(outcome: ProtocolVerdict) -> Result<Exit> {
    let (word, exit, verdict) = match outcome {
        ProtocolVerdict::Judged(verdict) if verdict.is_right() => ("ok", Exit::DONE, verdict),
        ProtocolVerdict::Judged(verdict) => ("wrong answer", Exit::BAD_DATA, verdict),
        ProtocolVerdict::NoOutput(error) => return Err(error),
    };
    say(format_args!("{word}: {verdict:#}"));
    Ok(exit)
}

pub(super) fn announce_as_testlib(
    outcome: Result<ProtocolVerdict>,
    call: &Invocation,
    as_xml: bool,
) -> Result<Exit> {
    let (word, tag, exit, message) = match outcome {
        Ok(ProtocolVerdict::Judged(verdict)) if verdict.is_right() => {
            ("ok", "accepted", Exit::DONE, verdict.to_string())
        }
        Ok(ProtocolVerdict::Judged(verdict)) => {
            ("wrong answer", "wrong-answer", Exit::TESTLIB_WRONG_ANSWER, verdict.to_string())
        }
        Ok(ProtocolVerdict::NoOutput(error)) => (
            "wrong output format",
            "presentation-error",
            Exit::TESTLIB_WRONG_FORMAT,
            error.to_string(),
        ),
        Err(error) => ("FAIL", "fail", Exit::TESTLIB_FAIL, error.to_string()),
    };
    if let Some(path) = &call.report {
        let escaped: String = message.chars().map(escape_for_xml).collect();
        let xml = format!("{XML_PROLOGUE}<result outcome = \"{tag}\">{escaped}</result>\n");
        Destination::overwrite(path, &call.protected, if as_xml { &xml } else { &message })?;
    }
    say(format_args!("{word} {message}"));
    Ok(exit)
}

fn escape_for_xml(character: char) -> String {
    match character {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        ..' ' => " ".into(),
        ' '..='~' => character.into(),
        _ => format!("&#{};", u32::from(character)),
    }
}

pub(super) fn announce_as_kattis(outcome: ProtocolVerdict, call: &Invocation) -> Result<Exit> {
    let (word, exit, verdict) = match outcome {
        ProtocolVerdict::Judged(verdict) if verdict.is_right() => {
            ("ok", Exit::KATTIS_ACCEPTED, verdict)
        }
        ProtocolVerdict::Judged(verdict) => ("wrong answer", Exit::KATTIS_REJECTED, verdict),
        ProtocolVerdict::NoOutput(error) => return Err(error),
    };
    call.report.iter().try_for_each(|path| {
        Destination::overwrite(path, &call.protected, &format!("{word}: {verdict}\n"))
    })?;
    Ok(exit)
}

pub(super) fn announce_as_cms(outcome: ProtocolVerdict, call: &Invocation) -> Result<Exit> {
    let is_right = matches!(outcome, ProtocolVerdict::Judged(verdict) if verdict.is_right());
    print(if is_right { "1.0\n" } else { "0.0\n" }, &call.protected)?;
    say(if is_right { "translate:success" } else { "translate:wrong" });
    Ok(Exit::DONE)
}
