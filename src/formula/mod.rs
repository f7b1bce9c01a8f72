//! A problem file to operations on columns.
//!
//! [`syntax`] reads the text, [`lower`] turns it into a [`graph`] of integer operations with their
//! ranges, and [`plan`] makes instructions of that for each size of input.

pub(crate) mod arithmetic;
mod check;
mod error;
pub(crate) mod graph;
mod limits;
mod lower;
pub(crate) mod plan;
mod settings;
mod syntax;
#[cfg(test)]
mod tests;
mod text;

use std::sync::OnceLock;

use crate::arch::Cpu;
use crate::column::Width;
use crate::emit::{Part, Template};
use crate::error::Result;
use crate::kernel::{Evaluator, Program};
use crate::parse::Schema;
use arithmetic::{Binary, Unary};
pub(crate) use check::{Branch, Check};
use error::{CompileError, CompileResult};
pub(crate) use error::{Source, Span, near_miss};
use graph::{Graph, Node, Operation, Range};
pub(crate) use limits::MAX_FILE_LEN;
use limits::{MAX_ANSWER_LEN, MAX_REGISTERS, MAX_STEPS, MAX_TEXT_PARTS};
use lower::Lowering;
use plan::{Machine, Plans};
use settings::{Sample, Settings};
use text::{TextPart, Words};

/// Everything that a problem file says.
pub(crate) struct Formula {
    pub source: Source,
    pub title: Option<String>,
    pub schema: Schema,
    pub template: Template,
    pub samples: Vec<Sample>,
    pub graph: Graph,
    /// Those of `solve`, and those of `limits`.
    checks: Vec<Check>,
    limits: Vec<Check>,
    /// Those of `solve`.
    pub branches: Vec<Branch>,
    words: Words,
    /// What the template reads.
    columns: Vec<Node>,
    solve_span: Span,
    answering: OnceLock<Plans>,
}

impl Formula {
    pub fn compile(source: Source) -> Result<Self> {
        Self::lower(&source)
            .map_err(|error| source.error(error.span, &error.message, error.hint.as_deref()))
    }

    fn lower(source: &Source) -> CompileResult<Self> {
        let module = syntax::parse_module(&source.text)?;
        let mut lowering = Lowering::new(&module)?;
        let Settings { solve, limits, mut schema, prefix, samples } =
            Settings::read(&module, &lowering)?;
        let answer = lowering.solve(solve)?;
        let checks = std::mem::take(&mut lowering.checks);
        let branches = std::mem::take(&mut lowering.branches);
        limits.map(|limits| lowering.limits(limits)).transpose()?;

        let Lowering { mut graph, words, checks: limits, opening_comparisons, .. } = lowering;
        widen_fields(&mut schema, &graph, &opening_comparisons);
        let (template, columns) = template(prefix, &answer, &words, &mut graph, solve.name.span)?;
        let title =
            module.docstring.as_deref().and_then(|docstring| docstring.trim().lines().next());
        Ok(Self {
            source: source.clone(),
            title: title.map(|title| title.trim().into()),
            schema,
            template,
            samples,
            graph,
            checks,
            limits,
            branches,
            words,
            columns,
            solve_span: solve.name.span,
            answering: OnceLock::new(),
        })
    }

    /// Makes the plans that answer cases, which otherwise wait for their first use.
    pub fn plan(&self) -> Result<()> {
        if self.answering().registers() <= MAX_REGISTERS {
            return Ok(());
        }
        let message = format!(
            "the formula is too large: \
             it keeps more than the limit of {MAX_REGISTERS} values at once"
        );
        Err(self.source.error(self.solve_span, &message, None))
    }

    /// The values that the parser lets through.
    pub fn field_ranges(&self) -> Vec<Range> {
        field_ranges(&self.schema)
    }

    /// What is true of a case that `solve` answers and that is within the limits.
    pub fn conditions(&self) -> Vec<Node> {
        self.all_checks().map(|check| check.passes).collect()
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
}

impl Program for Formula {
    fn evaluator(&self, cpu: Cpu) -> Evaluator<'_> {
        let mut machine = Machine::new(self.answering(), cpu);
        Box::new(move |cases, answers| match machine.run(cases, &mut answers.columns) {
            true => Ok(()),
            false => Err(self.first_rejection(cases, false)),
        })
    }
}

fn field_ranges(schema: &Schema) -> Vec<Range> {
    schema.fields.iter().map(|field| Range::of_bits(if field.wide { 127 } else { 63 })).collect()
}

/// Gives 128 bits to each field that is compared with something that may not fit in 64.
fn widen_fields(schema: &mut Schema, graph: &Graph, comparisons: &[[Node; 2]]) {
    let sides = comparisons.as_flattened();
    let mut widened = !sides.is_empty();
    while std::mem::take(&mut widened) {
        let (narrowed, copies) = graph.specialise(field_ranges(schema), sides);
        let is_wide = |side: &usize| narrowed.range(copies[side ^ 1]).width() == Width::W128;
        let mut pending: Vec<_> =
            (0..sides.len()).filter(is_wide).map(|side| sides[side]).collect();
        let mut seen = vec![false; graph.len()];
        while let Some(node) = pending.pop() {
            match *graph.operation(graph.unbounded(node)) {
                _ if std::mem::replace(&mut seen[node.index()], true) => {}
                Operation::Field(field) => {
                    widened |= !std::mem::replace(&mut schema.fields[field].wide, true)
                }
                Operation::Unary(Unary::Abs, operand) => pending.push(operand),
                Operation::Binary(Binary::Min | Binary::Max, operands) => pending.extend(operands),
                _ => {}
            }
        }
    }
}

fn template(
    prefix: Vec<Part>,
    answer: &[TextPart],
    words: &Words,
    graph: &mut Graph,
    span: Span,
) -> CompileResult<(Template, Vec<Node>)> {
    let (mut parts, mut columns, mut table_bytes) = (prefix, Vec::new(), 0);
    let too_long = || {
        CompileError::new(
            span,
            format!("an answer may be longer than the limit of {} KiB", MAX_ANSWER_LEN >> 10),
        )
    };
    for piece in answer {
        let part = piece.part(words, graph, &mut columns);
        table_bytes += match &part {
            Part::Word { words, .. } => words.iter().map(|word| 1 + word.len()).sum(),
            _ => 0,
        };
        if table_bytes > MAX_STEPS || parts.len() > 2 * MAX_TEXT_PARTS {
            return Err(too_long());
        }
        parts.push(part);
    }
    let template: Template = parts.into_iter().chain([Part::Literal("\n".into())]).collect();
    if template.longest() > MAX_ANSWER_LEN { Err(too_long()) } else { Ok((template, columns)) }
}
