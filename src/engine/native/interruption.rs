//! Why a run gave up, in words.

use super::ir::{Cause, Code, ErrorClass, SiteId};
use super::raw::{Exception, Halted, Stop, View};
use crate::engine::{Blame, Budget, Rejection};
use crate::lang::{Source, Span};
use crate::schema::{Cases, Field, Schema};
use crate::wording::excerpt;

const MAX_COMPLAINT_LEN: usize = 200;

#[derive(Clone)]
pub(super) enum Interruption {
    NeedsWideTier,
    /// It would have changed what the top level made, which other threads read.
    NeedsOwnTopLevel,
    Failed(Box<Failure>),
}

#[derive(Clone)]
pub(super) struct Failure {
    pub span: Span,
    pub rejection: Rejection,
    /// With its message, unless a limit or the system has stopped the run.
    pub exception: Option<(ErrorClass, String)>,
}

/// What it takes to explain a failure.
#[derive(Clone, Copy)]
pub(super) struct FailureContext<'a> {
    pub source: &'a Source,
    pub schema: &'a Schema,
    pub code: &'a Code,
    pub budget: Budget,
}

impl Interruption {
    pub fn of_system(message: impl Into<String>) -> Self {
        let rejection = Rejection { blame: Blame::System, ..Rejection::new(0, 0, message) };
        Self::Failed(Box::new(Failure { span: Span::default(), rejection, exception: None }))
    }

    #[cold]
    pub fn of(halted: Halted, context: FailureContext, cases: &Cases, row: usize) -> Self {
        let (
            Halted { stop, site, caller, exception, evidence },
            FailureContext { source, schema, code, budget },
        ) = (halted, context);
        let (span, cause) = (
            code.sites[caller.unwrap_or(site).0 as usize].span,
            &code.sites[site.0 as usize].cause,
        );
        let beyond = |what: String, flag| {
            (Blame::Budget, format!("more than {what}"), format!("; {flag} raises the limit"))
        };
        let raised = match (stop, &exception, cause) {
            (Stop::Failure, Some(Exception::Raised(raised)), _) => {
                Some((raised.0, raised.1.to_string()))
            }
            (Stop::Failure, None, Cause::Error(class, message)) => {
                Some((*class, message.to_string()))
            }
            _ => None,
        };
        let (blame, complaint, remedy) = match (stop, exception, cause) {
            (Stop::Overflow, ..) | (_, Some(Exception::Overflow), _) => return Self::NeedsWideTier,
            (Stop::Sharing, ..) => return Self::NeedsOwnTopLevel,
            (Stop::Steps, ..) | (_, Some(Exception::Steps), _) => {
                beyond(format!("{} steps", budget.steps), "--max-steps")
            }
            (Stop::Stack, ..) | (_, Some(Exception::Memory), _) => {
                beyond(format!("{} MiB of memory", budget.memory >> 20), "--max-memory")
            }
            (Stop::Depth, ..) => beyond(format!("{} nested calls", budget.depth), "--max-depth"),
            (_, Some(Exception::Exhaustion | Exception::Console), _) => {
                (Blame::System, "the system has no more memory".into(), String::new())
            }
            (_, Some(Exception::Raised(raised)), _) => raised_by_case(raised.0, &raised.1),
            (_, None, Cause::Error(class, message)) => raised_by_case(*class, message),
            (_, None, Cause::Assert(_)) if evidence.is_none() => {
                raised_by_case(ErrorClass::AssertionError, "")
            }
            (_, None, Cause::Assert(_) | Cause::Unstated) => {
                (Blame::Case, String::new(), String::new())
            }
        };
        let is_exception =
            raised.as_ref().is_some_and(|(class, _)| *class != ErrorClass::AssertionError);
        let mut rejection = Rejection {
            code_offset: span.start,
            blame,
            is_exception,
            ..Rejection::new(row, 0, "")
        };
        let (place, mut about) = (
            format!("{}` ({})", source.code(span), source.place(span)),
            describe_case(schema, cases, row),
        );
        rejection.message = match cause {
            Cause::Assert(witnesses) if complaint.is_empty() => {
                let values: Vec<_> = evidence.into_iter().flat_map(View::parts).collect();
                let observations = witnesses.observations(&values);
                let blamed = observations.iter().enumerate().filter_map(|(index, each)| {
                    let field = schema.fields.iter().position(|field| field.name == each.name)?;
                    Some((field, each.item, index))
                });
                if let Some((field, item, index)) = blamed.max() {
                    (rejection.field, rejection.item) = (field, item);
                    if let [first, second] = &observations[..] {
                        rejection.counterpart = [second, first][index].number;
                    }
                }
                if !observations.is_empty() {
                    let texts: Vec<_> =
                        observations.into_iter().map(|observation| observation.text).collect();
                    about = format!(" for {}", texts.join(", "));
                }
                let message = witnesses
                    .message(&values)
                    .map_or(String::new(), |message| format!(": {message}"));
                let citation =
                    witnesses.citation.clone().unwrap_or_else(|| format!("`assert {place}"));
                format!("{citation} fails{about}{message}")
            }
            _ if site == SiteId::UNREACHABLE => format!("{complaint}{about}{remedy}"),
            _ => format!("{complaint} in `{place}{about}{remedy}"),
        };
        Self::Failed(Box::new(Failure { span, rejection, exception: raised }))
    }
}

/// The blame, the complaint and the remedy. The place goes between the last two.
fn raised_by_case(class: ErrorClass, message: &str) -> (Blame, String, String) {
    let message = &excerpt(message.as_bytes(), MAX_COMPLAINT_LEN);
    match (class, message.split_once("; ")) {
        _ if message.is_empty() => {
            (Blame::Case, class.name().unwrap_or_default().into(), String::new())
        }
        (ErrorClass::Unsupported, Some((complaint, remedy))) => {
            (Blame::Case, complaint.into(), format!("; {remedy}"))
        }
        (ErrorClass::KeyError, _) if !message.contains("empty") => {
            (Blame::Case, format!("the key {message} is missing"), String::new())
        }
        _ => (Blame::Case, message.into(), String::new()),
    }
}

/// ` for n = 3, k = 2`, if the case has any lone integers.
fn describe_case(schema: &Schema, cases: &Cases, row: usize) -> String {
    let equation = |(index, field): (usize, &Field)| {
        Some(format!("{} = {}", field.name, cases.integer(schema, row, index)?))
    };
    let equations: Vec<_> = schema
        .fields
        .iter()
        .enumerate()
        .filter(|_| row < cases.rows())
        .filter_map(equation)
        .collect();
    if equations.is_empty() { String::new() } else { format!(" for {}", equations.join(", ")) }
}
