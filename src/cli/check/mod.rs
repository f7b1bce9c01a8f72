//! `casemill check`.

mod judges;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::files::InputPath;
use super::options::{ProblemArgument, ReferenceOptions, Speed};
use super::progress::{Extent, Progress};
use super::protocol::{Protocol, TestlibOptions, testlib_fail};
use super::report::{Exit, failure, say};
use crate::error::{Error, ErrorKind, Result};
use crate::judge::check::{OutputReader, Verdict};
use crate::judge::oracle::Oracle;
use crate::os::Blocking;
use crate::output::Protected;
use crate::problem::Rules;
use crate::schema::Framing;
use judges::{
    announce_as_cms, announce_as_kattis, announce_as_testlib, announce_plainly, kattis_rules,
};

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
    reference: ReferenceOptions,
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

enum ProtocolVerdict {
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
            protected: self.reference.protect(self.problem.protected()).and(files),
        })
    }

    fn judge(&self, call: &Invocation) -> Result<ProtocolVerdict> {
        let problem = self.problem.load_for(self.protocol)?;
        let own = problem.rules(call.rules.ignore_case)?;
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
        // A judge reads the first line of stderr as the verdict.
        let notify = if self.protocol.is_none() { say::<String> as fn(_) } else { drop };
        let reference = self.reference.prepare_with(&problem, notify)?;
        let oracle = Oracle::new(solver, reference.as_ref());
        let answer =
            call.answer.as_ref().map(|answer| self.open(answer, rules, true)).transpose()?;
        let (output, unopened) = match self.open(&call.output, rules, false) {
            Ok(output) => (Some(output), None),
            Err(error) => (None, Some(error)),
        };
        let verdict =
            Progress::during(Extent::of(std::slice::from_ref(&call.input)), |progress| {
                oracle
                    .check(input.metered(&progress.meter), [answer, output], rules, &mut { notify })
            })?;
        match unopened {
            Some(error) if error.kind() == ErrorKind::Io => Err(error),
            Some(error) => Ok(ProtocolVerdict::NoOutput(error)),
            None => Ok(ProtocolVerdict::Judged(verdict)),
        }
    }

    fn open(
        &self,
        path: &InputPath,
        rules: Rules,
        is_judges: bool,
    ) -> Result<OutputReader<'static>> {
        let file = Blocking(path.open_file()?);
        let mut received = if self.protocol.is_none() || is_judges {
            OutputReader::decoded(path.name(), file, rules)
        } else {
            OutputReader::new(path.name(), file, rules)
        };
        received.may_be_endless = path.len().is_none();
        if self.protocol == Some(Protocol::Testlib) {
            received.skip_byte_order_mark()?;
        }
        Ok(received)
    }
}
