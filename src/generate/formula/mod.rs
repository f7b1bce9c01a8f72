//! The valid cases of a formula, described so that they can be drawn a field at a time.
//!
//! Users store seeds: what `uniform` and `exhaustive` draw for a problem file must never change.
//! That depends on this module, on the recipes of `conditions`, and on how the graph is simplified.

mod borders;
mod rows;
mod sampler;
mod signature;

use super::conditions::{RecipeError, Step, compared_constants, recipes, unbounded};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{Check, Formula, Graph, Node, Operation, Plans, Range};
use crate::error::{Error, Result};
use crate::schema::{Field, Magnitude};
pub(super) use sampler::Sampler;
pub(super) use signature::Signature;

/// The most combinations that `exhaustive` goes through.
const MAX_COMBINATIONS: u64 = 1_000_000_000;

/// A formula, and ranges that every valid case lies within.
pub(crate) struct FormulaSurvey<'p> {
    pub formula: &'p Formula,
    pub ranges: Vec<Range>,
}

impl FormulaSurvey<'_> {
    /// The operations that it takes to answer and test a case.
    pub fn cost(&self) -> usize {
        self.formula.graph.len()
    }
}

pub(crate) struct Domain<'p> {
    formula: &'p Formula,
    /// The formula's, with more nodes.
    graph: Graph,
    /// Every valid case lies within them.
    pub ranges: Vec<Range>,
    /// The steps of each recipe, with what computes any limits of theirs.
    recipes: Vec<Vec<(Step, Option<Plans>)>>,
    /// Computes whether a case passes every check and is not the sentinel.
    filter: Plans,
    constants: Vec<i128>,
    max: Option<i128>,
}

impl<'p> Domain<'p> {
    /// No field's absolute value will be over `max`.
    pub fn new(formula: &'p Formula, max: Option<i128>) -> Result<Self> {
        let mut graph = formula.graph.clone();
        let checks: Vec<_> = formula.all_checks().collect();
        let conditions = formula.conditions();
        let cap = |range: Range| max.map_or(range, |max| range.from(-max).up_to(max));
        let capped: Vec<_> = formula.field_ranges().into_iter().map(cap).collect();
        let recipes = recipes(&mut graph, &conditions, &capped, max.is_some()).map_err(
            |error| match error {
                RecipeError::Contradiction(index) => {
                    unmet(formula, checks[index], "no case", max, None)
                }
                RecipeError::TooNarrow(field) => too_narrow(&formula.schema.fields[field]),
                RecipeError::Unbounded { field, has_low, has_high } => {
                    unbounded(&formula.schema.fields[field].name, has_low, has_high)
                }
            },
        )?;
        let span = |field: usize| {
            let ranges = recipes.iter().map(|recipe| recipe.ranges[field]);
            ranges.reduce(Range::join)
        };
        let ranges: Vec<_> = (0..capped.len()).filter_map(span).collect();
        let plan = |step: Step| {
            let plans =
                (!step.limits.is_empty()).then(|| Plans::new(&graph, &ranges, &step.limits, &[]));
            (step, plans)
        };
        let recipes = recipes
            .into_iter()
            .map(|recipe| recipe.steps.into_iter().map(plan).collect())
            .collect();
        let checked = conditions.into_iter().fold(Node::TRUE, |all, each| graph.and(all, each));
        let unlike_sentinel = unlike_sentinel(formula, &mut graph);
        let valid = graph.and(checked, unlike_sentinel);
        let filter = Plans::new(&graph, &ranges, &[valid], &[]);
        Ok(Self {
            formula,
            graph,
            ranges,
            recipes,
            filter,
            constants: compared_constants(&formula.graph),
            max,
        })
    }

    fn magnitude(&self) -> Magnitude {
        let bits = self.ranges.iter().map(|range| range.bits()).max().unwrap_or(0);
        Magnitude { bits, signed: self.ranges.iter().any(|range| range.low < 0) }
    }

    /// How many cases `exhaustive` goes through, valid or not.
    pub fn combinations(&self) -> Result<u64> {
        let sizes =
            self.ranges.iter().map(|range| range.high.abs_diff(range.low).saturating_add(1));
        match sizes.clone().fold(1, u128::saturating_mul).try_into() {
            Ok(size @ ..=MAX_COMBINATIONS) => Ok(size),
            _ => Err(Error::usage(format!(
                "too many cases to list: the fields have about 10^{:.0} combinations, \
                 and the limit is 10^{}; lower --max",
                sizes.map(|size| (size as f64).log10()).sum::<f64>().ceil(),
                MAX_COMBINATIONS.ilog10(),
            ))),
        }
    }

    /// Blames the last check that any of the `rejected` cases got as far as.
    fn unmet(
        &self,
        rejected: impl Iterator<Item = Vec<i128>>,
        search: &str,
        hint: Option<&str>,
    ) -> Error {
        let checks: Vec<_> = self.formula.all_checks().collect();
        let mut values = Vec::new();
        let failed = rejected.filter_map(|case| {
            self.graph.evaluate(&case, &mut values);
            checks.iter().position(|check| values[check.passes.index()] == 0)
        });
        match failed.max() {
            Some(index) => unmet(self.formula, checks[index], search, self.max, hint),
            None => Error::usage(format!("{search} differs from the sentinel")),
        }
    }
}

fn unmet(
    formula: &Formula,
    check: &Check,
    search: &str,
    max: Option<i128>,
    hint: Option<&str>,
) -> Error {
    let capped = max.map_or(String::new(), |max| format!(" and --max {max}"));
    let message =
        format!("{search} gets past {}, given the other conditions{capped}", formula.cite(check));
    formula.source.error(check.span, &message, hint)
}

fn too_narrow(Field { name, wide, .. }: &Field) -> Error {
    Error::usage(match wide {
        true => {
            format!("the bounds of `{name}` are beyond 128 bits; tighten them, or give --max")
        }
        false => format!(
            "`{name}` needs 128 bits, since its bounds are beyond 64; \
             to give it those, move that `assert` to the start of `solve`"
        ),
    })
}

fn unlike_sentinel(formula: &Formula, graph: &mut Graph) -> Node {
    let numbers =
        formula.schema.envelope.sentinel.as_ref().and_then(|sentinel| sentinel.numbers.as_ref());
    let Some(numbers) = numbers.filter(|numbers| {
        [formula.schema.lines[0].len(), formula.schema.fields.len()].contains(&numbers.len())
    }) else {
        return Node::TRUE;
    };
    numbers.iter().enumerate().fold(Node::FALSE, |any, (field, &number)| {
        let (field, number) = (graph.add(Operation::Field(field)), graph.constant(number));
        let differs = graph.binary(Binary::Unequal, field, number);
        graph.or(any, differs)
    })
}
