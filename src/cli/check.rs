//! `casemill check`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::files::InputPath;
use super::options::{ProblemArgument, ReferenceOption, Speed};
use super::progress::{Extent, Progress};
use super::protocol::{Protocol, TestlibOptions, testlib_fail};
use super::report::{Exit, failure, print, say};
use crate::error::{Error, ErrorKind, Result};
use crate::judge::check::{Received, Verdict};
use crate::judge::oracle::Oracle;
use crate::lang::Tolerance;
use crate::os::Blocking;
use crate::output::{Destination, Protected};
use crate::parse::decimal_number;
use crate::problem::Rules;
use crate::schema::Framing;

const XML_PROLOGUE: &str = r#"<?xml version="1.0" encoding="windows-1251"?>"#;

/// Judge an output, token by token or with the problem's own `check`
#[derive(Args)]
#[command(
    override_usage = "\
casemill check PROBLEM [--ignore-case] INPUT OUTPUT [ANSWER]
       casemill check PROBLEM --protocol testlib INPUT OUTPUT ANSWER [REPORT [-appes]]
       casemill check PROBLEM --protocol kattis INPUT ANSWER FEEDBACK_DIR [FLAGS] < OUTPUT
       casemill check PROBLEM --protocol cms INPUT ANSWER OUTPUT",
    after_help = "Example:\n  ./solution < 07.in | casemill check krug 07.in -"
)]
pub(super) struct CheckCommand {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The files, in the order shown above; `-` is stdin
    #[arg(value_name = "FILE")]
    arguments: Vec<PathBuf>,
    /// Take `yes` for `YES`
    #[arg(long)]
    ignore_case: bool,
    /// How INPUT says where its cases end [default: the problem's]
    #[arg(long, value_enum, value_name = "F")]
    framing: Option<Framing>,
    #[command(flatten)]
    reference: ReferenceOption,
    /// Use that judge's arguments, files, messages and exit codes
    #[arg(long, value_enum)]
    protocol: Option<Protocol>,
    #[command(flatten)]
    _testlib: TestlibOptions,
    #[arg(long = "group", hide = true, requires = "protocol", allow_hyphen_values = true)]
    _group: Option<OsString>,
    #[arg(long, hide = true, requires = "protocol")]
    appes: bool,
    #[command(flatten)]
    speed: Speed,
}

/// What the arguments mean.
struct Invocation {
    input: InputPath,
    output: InputPath,
    answer: Option<InputPath>,
    /// Where the judge reads the message.
    report: Option<PathBuf>,
    rules: Rules,
    protected: Protected,
}

enum Ruling {
    Judged(Verdict),
    NoOutput(Error),
}

impl CheckCommand {
    pub fn run(self) -> Exit {
        let outcome = self.call().and_then(|call| {
            let outcome = self.judge(&call);
            match self.protocol {
                None => announce_plainly(outcome?),
                Some(Protocol::Testlib) => announce_as_testlib(outcome, &call, self.appes),
                Some(Protocol::Kattis) => announce_as_kattis(outcome?, &call),
                Some(Protocol::Cms) => announce_as_cms(outcome?, &call),
            }
        });
        outcome.unwrap_or_else(|error| match self.protocol {
            Some(Protocol::Testlib) => testlib_fail(error),
            // A bad input is the judge's fault here, and not even a closed pipe is a success.
            _ => failure(&error).max(if error.kind() == ErrorKind::Io {
                Exit::SYSTEM_FAILED
            } else {
                Exit::BAD_CALL
            }),
        })
    }

    fn call(&self) -> Result<Invocation> {
        let mut rules = Rules {
            ignore_case: self.ignore_case,
            page_breaks_are_space: self.protocol == Some(Protocol::Cms),
            ..Rules::default()
        };
        let stdin = PathBuf::from("-");
        let usage = |expected| Err(Error::usage(format!("expected the arguments {expected}")));
        let (input, output, answer, report) = match (self.protocol, &self.arguments[..]) {
            (None, [input, output, answer @ ..]) if answer.len() <= 1 => {
                (input, output, answer.first(), None)
            }
            (None, _) => return usage("INPUT OUTPUT [ANSWER]"),
            (Some(Protocol::Testlib), [input, output, answer]) if !self.appes => {
                (input, output, Some(answer), None)
            }
            (Some(Protocol::Testlib), [input, output, answer, report]) => {
                (input, output, Some(answer), Some(report.clone()))
            }
            (Some(Protocol::Testlib), _) => return usage("INPUT OUTPUT ANSWER [REPORT [-appes]]"),
            (Some(Protocol::Kattis), [input, answer, feedback, flags @ ..]) => {
                rules = kattis_rules(flags)?;
                (input, &stdin, Some(answer), Some(feedback.join("judgemessage.txt")))
            }
            (Some(Protocol::Kattis), _) => return usage("INPUT ANSWER FEEDBACK_DIR [FLAGS]"),
            // CMS may add the type of the task.
            (Some(Protocol::Cms), [input, answer, output] | [input, answer, output, _]) => {
                (input, output, Some(answer), None)
            }
            (Some(Protocol::Cms), _) => return usage("INPUT ANSWER OUTPUT"),
        };
        let files = [input, output].into_iter().chain(answer);
        if files.clone().filter(|&path| *path == stdin).count() > 1 {
            return Err(Error::usage("only one of the files can be standard input"));
        }
        let path = |path: &PathBuf| InputPath(path.clone());
        Ok(Invocation {
            input: path(input),
            output: path(output),
            answer: answer.map(path),
            report,
            rules,
            protected: self.problem.protected().and(files),
        })
    }

    fn judge(&self, call: &Invocation) -> Result<Ruling> {
        let problem = if self.protocol.is_some() {
            self.problem.load_quietly()?
        } else {
            self.problem.load()?
        };
        let own = problem.rules(call.rules.ignore_case);
        let ignore_case = if self.protocol == Some(Protocol::Kattis) {
            call.rules.ignore_case
        } else {
            own.ignore_case
        };
        let rules =
            Rules { ignore_case, tolerance: call.rules.tolerance.or(own.tolerance), ..call.rules };
        let (mut solver, input) = (self.speed.solver(&problem)?, call.input.open(self.speed)?);
        if let Some(framing) = self.framing {
            solver = solver.framing(framing);
        }
        let reference = self.reference.prepare()?;
        let oracle = Oracle::new(solver, reference.as_ref());
        let answer =
            call.answer.as_ref().map(|answer| self.open(answer, rules, true)).transpose()?;
        let (output, unopened) = match self.open(&call.output, rules, false) {
            Ok(output) => (Some(output), None),
            Err(error) => (None, Some(error)),
        };
        let verdict =
            Progress::during(Extent::of(std::slice::from_ref(&call.input)), |progress| {
                // A judge reads the first line of stderr as the verdict.
                let warn = &mut |warning| {
                    if self.protocol.is_none() {
                        progress.say(warning)
                    }
                };
                oracle.check(input.metered(&progress.meter), [answer, output], rules, warn)
            })?;
        match unopened {
            Some(error) if error.kind() == ErrorKind::Io => Err(error),
            Some(error) => Ok(Ruling::NoOutput(error)),
            None => Ok(Ruling::Judged(verdict)),
        }
    }

    fn open(&self, path: &InputPath, rules: Rules, is_judges: bool) -> Result<Received<'static>> {
        let file = Blocking(path.open_file()?);
        let mut received = if self.protocol.is_none() || is_judges {
            Received::decoded(path.name(), file, rules)
        } else {
            Received::new(path.name(), file, rules)
        };
        received.may_be_endless = path.len().is_none();
        if self.protocol == Some(Protocol::Testlib) {
            received.skip_byte_order_mark()?;
        }
        Ok(received)
    }
}

fn kattis_rules(flags: &[PathBuf]) -> Result<Rules> {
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
    Ok(rules)
}

fn announce_plainly(outcome: Ruling) -> Result<Exit> {
    let (word, exit, verdict) = match outcome {
        Ruling::Judged(verdict) if verdict.is_right() => ("ok", Exit::DONE, verdict),
        Ruling::Judged(verdict) => ("wrong answer", Exit::BAD_DATA, verdict),
        Ruling::NoOutput(error) => return Err(error),
    };
    say(format_args!("{word}: {verdict}"));
    Ok(exit)
}

fn announce_as_testlib(outcome: Result<Ruling>, call: &Invocation, as_xml: bool) -> Result<Exit> {
    let (word, tag, exit, message) = match outcome {
        Ok(Ruling::Judged(verdict)) if verdict.is_right() => {
            ("ok", "accepted", Exit::DONE, verdict.to_string())
        }
        Ok(Ruling::Judged(verdict)) => {
            ("wrong answer", "wrong-answer", Exit::TESTLIB_WRONG_ANSWER, verdict.to_string())
        }
        Ok(Ruling::NoOutput(error)) => (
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

fn announce_as_kattis(outcome: Ruling, call: &Invocation) -> Result<Exit> {
    let (word, exit, verdict) = match outcome {
        Ruling::Judged(verdict) if verdict.is_right() => ("ok", Exit::KATTIS_ACCEPTED, verdict),
        Ruling::Judged(verdict) => ("wrong answer", Exit::KATTIS_REJECTED, verdict),
        Ruling::NoOutput(error) => return Err(error),
    };
    call.report.iter().try_for_each(|path| {
        Destination::overwrite(path, &call.protected, &format!("{word}: {verdict}\n"))
    })?;
    Ok(exit)
}

fn announce_as_cms(outcome: Ruling, call: &Invocation) -> Result<Exit> {
    let is_right = matches!(outcome, Ruling::Judged(verdict) if verdict.is_right());
    print(if is_right { "1.0\n" } else { "0.0\n" }, &call.protected)?;
    say(if is_right { "translate:success" } else { "translate:wrong" });
    Ok(Exit::DONE)
}
