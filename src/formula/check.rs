//! Why a case has no answer, in words.

use super::Formula;
use super::error::Span;
use super::graph::Node;
use super::text::TextPart;
use crate::column::Cases;
use crate::kernel::Rejection;
use crate::wording::excerpt;

const MAX_MESSAGE_LEN: usize = 200;

/// A place where Python could raise an exception.
pub(crate) struct Check {
    /// True also for the cases that do not get there.
    pub passes: Node,
    pub span: Span,
    pub(super) cause: Cause,
}

pub(super) enum Cause {
    Assert { shown: Vec<(String, Node)>, message: Vec<TextPart> },
    Exception(String),
}

/// A test of an `if`, and whether a case gets to it and finds it true or false.
pub(crate) struct Branch {
    pub span: Span,
    pub held: Node,
    pub failed: Node,
}

impl Check {
    pub fn is_assert(&self) -> bool {
        matches!(self.cause, Cause::Assert { .. })
    }
}

impl Formula {
    /// The check that gets the blame for the case that gave the nodes these `values`.
    pub fn failed_check(&self, values: &[i128], with_limits: bool) -> Option<&Check> {
        let [in_solve, in_limits] = [&self.checks, &self.limits]
            .map(|checks| checks.iter().find(|check| values[check.passes.index()] == 0));
        match (in_solve, in_limits.filter(|_| with_limits)) {
            // A broken limit says more than the overflow that it leads to.
            (Some(check), Some(limit)) if !check.is_assert() => Some(limit),
            (check, limit) => check.or(limit),
        }
    }

    /// The first of `cases` that fails a check, worked out one case at a time.
    #[cold]
    pub fn first_rejection(&self, cases: &Cases, with_limits: bool) -> Rejection {
        let mut values = Vec::new();
        for row in 0..cases.rows() {
            let case = cases.case(row);
            self.graph.evaluate(&case, &mut values);
            if let Some(check) = self.failed_check(&values, with_limits) {
                return Rejection::new(
                    row,
                    self.blamed_field(check, &values),
                    self.describe(check, &case, &values),
                );
            }
        }
        Rejection::new(
            0,
            0,
            "casemill's two evaluators disagree about a case near here; please report this",
        )
    }

    /// The last field that the first false part of the check depends on.
    fn blamed_field(&self, check: &Check, values: &[i128]) -> usize {
        let mut graph = self.graph.clone();
        let is_false = |node: &Node| values.get(node.index()) == Some(&0);
        let culprit =
            graph.conjuncts(check.passes).into_iter().find(is_false).unwrap_or(check.passes);
        graph.fields_of(culprit).checked_ilog2().unwrap_or(0) as usize
    }

    /// `` `assert n >= 1` (krug.py:31) ``.
    pub fn cite(&self, check: &Check) -> String {
        let keyword = if check.is_assert() { "assert " } else { "" };
        format!("`{keyword}{}` ({})", self.source.code(check.span), self.source.place(check.span))
    }

    pub fn describe(&self, check: &Check, case: &[i128], values: &[i128]) -> String {
        let cited = self.cite(check);
        let equation = |(name, value): (&String, i128)| format!("{name} = {value}");
        let fields = self.schema.fields.iter().map(|field| &field.name).zip(case.iter().copied());
        let fields = fields.map(equation).collect::<Vec<_>>().join(", ");
        match &check.cause {
            Cause::Exception(complaint) => format!("{complaint} in {cited} for {fields}"),
            Cause::Assert { shown, message } => {
                let shown = shown.iter().map(|(name, node)| equation((name, values[node.index()])));
                let shown = shown.reduce(|all, next| all + ", " + &next).unwrap_or(fields);
                let message: String =
                    message.iter().map(|piece| piece.render(&self.words, values)).collect();
                let colon = if message.is_empty() { "" } else { ": " };
                format!(
                    "{cited} fails for {shown}{colon}{}",
                    excerpt(message.as_bytes(), MAX_MESSAGE_LEN)
                )
            }
        }
    }
}
