//! A problem file's `solve` and `limits`, compiled.

use std::sync::{Arc, OnceLock};

use super::check::{Branch, Check, CheckKind};
use super::graph::{Graph, Node, Range};
use super::limits::MAX_REGISTERS;
use super::lower::Lowering;
use super::plan::{PlanRunner, Plans};
use super::text::{Words, template};
use super::widen::{field_ranges, widen_fields};
use crate::emit::Template;
use crate::engine::{Blame, Evaluator, Program, Rejection, WorkerContext};
use crate::lang::{CompileError, CompileResult, Settings, Source, Span};
use crate::schema::{Cases, Schema};
use crate::wording::excerpt;

const MAX_MESSAGE_LEN: usize = 200;

/// Which functions a [`Formula`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FormulaParts {
    /// Without it, there are only the `assert`s that open `solve`.
    pub has_solve: bool,
    pub has_limits: bool,
}

pub(crate) struct Formula {
    pub parts: FormulaParts,
    /// With the fields that need it made wide.
    pub schema: Schema,
    pub template: Template,
    pub source: Arc<Source>,
    pub graph: Graph,
    /// Those of `solve`, and those of `limits`.
    checks: Vec<Check>,
    limits: Vec<Check>,
    words: Words,
    /// Those of `solve`.
    pub branches: Vec<Branch>,
    /// The nodes after so many are those of `limits`.
    pub solve_nodes: usize,
    /// What the template reads.
    columns: Vec<Node>,
    solve_span: Span,
    answering: OnceLock<Plans>,
    validating: OnceLock<Plans>,
}

impl Formula {
    /// Goes on from a `lowering` that has run the top level.
    pub fn compile<'a>(
        source: Arc<Source>,
        mut lowering: Lowering<'a>,
        settings: &'a Settings,
        schema: &Schema,
        parts: FormulaParts,
    ) -> CompileResult<Self> {
        let mut answer = Vec::new();
        match &settings.solve {
            Some(solve) if parts.has_solve => answer = lowering.solve(solve)?,
            Some(solve) => lowering.opening_asserts(solve)?,
            None => {}
        }
        let checks = std::mem::take(&mut lowering.checks);
        let (branches, solve_nodes) = (lowering.take_branches(), lowering.graph.len());
        if let Some(limits) = settings.limits.as_ref().filter(|_| parts.has_limits) {
            lowering.limits(limits)?;
        }

        let Lowering { mut graph, words, checks: limits, opening_comparisons, .. } = lowering;
        let mut schema = schema.clone();
        let solve_span = settings.solve.as_ref().map(|solve| solve.name.span).unwrap_or_default();
        widen_fields(&mut schema, &graph, &opening_comparisons);
        let (template, columns) =
            template((&settings.prefix, "\n"), &answer, None, &words, &mut graph, solve_span)?;
        let answering = OnceLock::new();
        Ok(Self {
            parts,
            schema,
            template,
            source,
            graph,
            checks,
            limits,
            words,
            branches,
            solve_nodes,
            columns,
            solve_span,
            answering,
            validating: OnceLock::new(),
        })
    }

    /// Makes the plans that answer cases, which otherwise wait for their first use.
    pub fn plan(&self) -> CompileResult<()> {
        if self.answering().columns().iter().sum::<usize>() <= MAX_REGISTERS {
            return Ok(());
        }
        Err(CompileError::new(self.solve_span, "a formula that keeps too many values at once"))
    }

    /// The values that the parser lets through.
    pub fn field_ranges(&self) -> Vec<Range> {
        field_ranges(&self.schema)
    }

    /// What is true of a case that `solve` answers and that is within the limits.
    pub fn conditions(&self) -> Vec<Node> {
        self.all_checks().map(|check| check.passes).collect()
    }

    /// A copy of the graph, and each of those conditions with its place.
    pub fn placed_conditions(&self) -> (Graph, Vec<(Node, Span)>) {
        (self.graph.clone(), self.all_checks().map(|check| (check.passes, check.span)).collect())
    }

    /// Those of `solve`, then those of `limits`.
    pub fn all_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().chain(&self.limits)
    }

    fn answering(&self) -> &Plans {
        let required = || self.checks.iter().map(|check| check.passes).collect::<Vec<_>>();
        self.answering.get_or_init(|| {
            Plans::new(&self.graph, &self.field_ranges(), &self.columns, &required())
        })
    }

    /// Rejects a case that has no answer in lanes or is beyond the limits, and answers nothing.
    pub fn validator(self: Arc<Self>) -> impl Program {
        LimitsPlan(self)
    }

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
    pub(super) fn first_rejection(&self, cases: &Cases, with_limits: bool) -> Rejection {
        let mut values = Vec::new();
        for row in 0..cases.rows() {
            let case = cases.case(row);
            self.graph.evaluate(&case, &mut values);
            if let Some(check) = self.failed_check(&values, with_limits) {
                let (field, message) =
                    (self.blamed_field(check, &values), self.describe(check, &case, &values));
                return Rejection {
                    code_offset: check.span.start,
                    blame: if check.is_of_lanes() { Blame::Lanes } else { Blame::Case },
                    is_exception: !check.is_of_lanes() && !check.is_assert(),
                    ..Rejection::new(row, field, message)
                };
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
            CheckKind::Exception(complaint) => format!("{complaint} in {cited} for {fields}"),
            CheckKind::Limitation(complaint) => format!("{complaint} in {cited} for {fields}"),
            CheckKind::Assert { shown, message } => {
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

impl Program for Formula {
    fn evaluator<'a>(&'a self, WorkerContext { cpu, .. }: WorkerContext<'a>) -> Evaluator<'a> {
        let mut machine = PlanRunner::new(self.answering(), cpu);
        Box::new(move |cases, answers| match machine.run(cases, &mut answers.columns) {
            true => Ok(()),
            false => Err(self.first_rejection(cases, false)),
        })
    }
}

struct LimitsPlan(Arc<Formula>);

impl Program for LimitsPlan {
    fn evaluator<'a>(&'a self, WorkerContext { cpu, .. }: WorkerContext<'a>) -> Evaluator<'a> {
        let Self(formula) = self;
        let plan =
            || Plans::new(&formula.graph, &formula.field_ranges(), &[], &formula.conditions());
        let mut machine = PlanRunner::new(formula.validating.get_or_init(plan), cpu);
        Box::new(move |cases, _| match machine.run(cases, &mut []) {
            true => Ok(()),
            false => Err(formula.first_rejection(cases, true)),
        })
    }
}
