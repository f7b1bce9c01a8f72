//! Why a run gave up.

use super::explain::Cause;
use super::program::Executables;
use super::raw::{Stop, Word};
use super::runtime::{Exception, Runtime};
use crate::engine::arithmetic::OVERFLOW;
use crate::engine::{Blame, Budget, Rejection};
use crate::lang::Span;
use crate::schema::Cases;

#[derive(Clone)]
pub(super) enum Interruption {
    NeedsWideWords,
    Failed(Box<Failure>),
}

#[derive(Clone)]
pub(super) struct Failure {
    pub span: Span,
    pub rejection: Rejection,
}

impl Interruption {
    pub fn of_system(message: String) -> Self {
        let rejection = Rejection { blame: Blame::System, ..Rejection::new(0, 0, message) };
        Self::Failed(Box::new(Failure { span: Span::default(), rejection }))
    }
}

/// Puts into words why the last run gave up.
#[cold]
pub(super) fn interruption<W: Word>(
    program: &Executables,
    runtime: &mut Runtime,
    cases: &Cases,
    row: usize,
) -> Interruption {
    let ((stop, site), Executables { source, schema, code, budget, .. }) =
        (Stop::decode(runtime.context.failure.get()), program);
    let (span, cause, Budget { steps, memory, depth }) =
        (code.sites[site as usize].span, &code.sites[site as usize].cause, budget);
    let mut blame = Blame::Case;
    let mut beyond = |what: String, flag| {
        blame = Blame::Budget;
        (format!("more than {what}"), format!("; {flag} raises the limit"))
    };
    let (complaint, remedy) = match (stop, runtime.exception.take(), cause) {
        (Stop::Overflow, ..) | (_, Some(Exception::Overflow), _)
            if size_of::<W>() < size_of::<i128>() =>
        {
            return Interruption::NeedsWideWords;
        }
        (Stop::Overflow, ..) | (_, Some(Exception::Overflow), _) => {
            (OVERFLOW.into(), String::new())
        }
        (Stop::Steps, ..) | (_, Some(Exception::Steps), _) => {
            beyond(format!("{steps} steps"), "--max-steps")
        }
        (Stop::Stack, ..) | (_, Some(Exception::Memory), _) => {
            beyond(format!("{} MiB of memory", memory >> 20), "--max-memory")
        }
        (Stop::Depth, ..) => beyond(format!("{depth} nested calls"), "--max-depth"),
        (_, Some(Exception::Raised(message)), _) => split_off_remedy(&message),
        (_, None, Cause::Exception(message)) => split_off_remedy(message),
        (_, None, Cause::Assert(_)) => Default::default(),
    };
    let (place, mut rejection) =
        (format!("{}` ({})", source.code(span), source.place(span)), Rejection::new(row, 0, ""));
    (rejection.code_offset, rejection.blame) = (span.start, blame);
    let mut about = program.describe_case(cases, row);
    rejection.message = match cause {
        Cause::Assert(witnesses) if complaint.is_empty() => {
            let values: Vec<_> = runtime
                .exchanged::<W>(
                    witnesses.shapes.iter().map(|&shape| &runtime.code.shapes[shape as usize]),
                )
                .collect();
            let observations = witnesses.observations(&values);
            let blamed = observations.iter().filter_map(|each| {
                Some((schema.fields.iter().position(|field| field.name == each.name)?, each.item))
            });
            (rejection.field, rejection.item) = blamed.max().unwrap_or_default();
            if !observations.is_empty() {
                about = format!(
                    " for {}",
                    observations
                        .into_iter()
                        .map(|observation| observation.text)
                        .collect::<Vec<_>>()
                        .join(", ")
                );
            }
            let message =
                witnesses.message(&values).map_or(String::new(), |message| format!(": {message}"));
            let citation = witnesses.citation.clone().unwrap_or_else(|| format!("`assert {place}"));
            format!("{citation} fails{about}{message}")
        }
        _ if site == 0 => format!("{complaint}{about}{remedy}"),
        _ => format!("{complaint} in `{place}{about}{remedy}"),
    };
    Interruption::Failed(Box::new(Failure { span, rejection }))
}

/// The place goes between the two.
fn split_off_remedy(message: &str) -> (String, String) {
    let (complaint, remedy) = message.split_at(message.find("; ").unwrap_or(message.len()));
    (complaint.into(), remedy.into())
}
