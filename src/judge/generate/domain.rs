//! The valid cases of a problem, described so that they can be drawn a field at a time.

use std::collections::{BTreeSet, HashMap};

use super::bounds::{Bound, Projection, bounds_of, field_of};
use crate::column::Magnitude;
use crate::error::{Error, Result};
use crate::formula::arithmetic::Binary;
use crate::formula::graph::{End, Graph, Node, Operation, Range};
use crate::formula::plan::Plans;
use crate::formula::{Check, Formula};

/// Bounds that chase each other, as in `a < b < a`, are left to the checks after this many rounds.
const MOST_ROUNDS: usize = 70;
/// The graph stops growing by bounds here.
const MOST_NODES: usize = 100_000;

pub(crate) struct Domain<'p> {
    pub formula: &'p Formula,
    /// The formula's, with more nodes.
    pub graph: Graph,
    /// Every valid case lies within them.
    pub ranges: Vec<Range>,
    /// Whether a case passes every check and is not the sentinel.
    pub valid: Node,
    /// In the order of drawing.
    pub(super) steps: Vec<Step>,
    /// Computes `valid`.
    pub(super) filter: Plans,
    /// Those that the formula compares with, and 0.
    pub(super) constants: Vec<i128>,
    max: Option<i128>,
}

/// How to draw one field.
pub(super) struct Step {
    pub field: usize,
    /// All its values, if an `assert` lists them.
    pub choices: Vec<i128>,
    /// Computes its least and greatest value from the earlier fields, and if it `has_stride`, a
    /// modulus and a remainder. `None` if its range is all there is to know.
    pub limits: Option<Plans>,
    pub has_stride: bool,
}

impl<'p> Domain<'p> {
    /// No field's absolute value will be over `max`.
    pub fn new(formula: &'p Formula, max: Option<i128>) -> Result<Self> {
        let mut graph = formula.graph.clone();
        let (mut bounds, mut origins) = (Vec::new(), Vec::new());
        for check in formula.checks.iter().chain(&formula.limits) {
            if graph.len() < MOST_NODES {
                bounds.append(&mut bounds_of(&mut graph, check.passes, 0));
                origins.resize(bounds.len(), check);
            }
        }
        let ranges = settle_ranges(formula, &graph, &bounds, &origins, max)?;
        let checked = formula
            .conditions()
            .into_iter()
            .fold(Node::TRUE, |all, condition| graph.and(all, condition));
        let steps = steps(&mut graph, checked, &bounds, &ranges);
        let unlike_sentinel = unlike_sentinel(formula, &mut graph);
        let valid = graph.and(checked, unlike_sentinel);
        let filter = Plans::new(&graph, &ranges, &[valid], &[]);
        Ok(Self {
            formula,
            graph,
            ranges,
            valid,
            steps,
            filter,
            constants: compared_constants(&formula.graph),
            max,
        })
    }

    pub(super) fn magnitude(&self) -> Magnitude {
        let bits = self.ranges.iter().map(|range| range.bits()).max().unwrap_or(0);
        Magnitude { bits, signed: self.ranges.iter().any(|range| range.low < 0) }
    }

    pub fn holds(&self, case: &[i128]) -> bool {
        let mut values = Vec::new();
        self.graph.evaluate(case, &mut values);
        values[self.valid.index()] != 0
            && case.iter().zip(&self.ranges).all(|(&value, range)| range.contains(value))
    }

    /// Blames the last check that any of the `rejected` cases got as far as.
    pub(super) fn unmet(&self, rejected: impl Iterator<Item = Vec<i128>>, search: &str) -> Error {
        let checks: Vec<_> = self.formula.checks.iter().chain(&self.formula.limits).collect();
        let mut values = Vec::new();
        let failed = rejected.filter_map(|case| {
            self.graph.evaluate(&case, &mut values);
            checks.iter().position(|check| values[check.passes.index()] == 0)
        });
        match failed.max() {
            Some(index) => unmet(self.formula, checks[index], search, self.max),
            None => Error::usage(format!("{search} differs from the sentinel")),
        }
    }
}

fn unmet(formula: &Formula, check: &Check, search: &str, max: Option<i128>) -> Error {
    let capped = max.map_or(String::new(), |max| format!(" and --max {max}"));
    let message =
        format!("{search} gets past {}, given the other conditions{capped}", formula.cite(check));
    formula.source.error(check.span, &message, None)
}

/// Narrows each field by the ranges of its bounds, until nothing changes.
fn settle_ranges(
    formula: &Formula,
    graph: &Graph,
    bounds: &[Bound],
    origins: &[&Check],
    max: Option<i128>,
) -> Result<Vec<Range>> {
    let mut ranges = formula.field_ranges();
    ranges
        .iter_mut()
        .zip(max.iter().cycle())
        .for_each(|(range, &max)| *range = range.from(-max).up_to(max));
    let mut is_bounded = vec![[max.is_some(); 2]; ranges.len()];
    let limits: Vec<_> = bounds.iter().map(|bound| bound.limit).collect();
    for _ in 0..MOST_ROUNDS {
        let (before, (narrowed, limits)) =
            (ranges.clone(), graph.specialise(ranges.clone(), &limits));
        for ((&Bound { field, end, .. }, limit), check) in bounds.iter().zip(limits).zip(origins) {
            let (range, limit) = (&mut ranges[field], end.of(narrowed.range(limit)));
            is_bounded[field][end as usize] |= range.contains(limit);
            *range = match end {
                End::Low if limit <= range.high => range.from(limit),
                End::High if limit >= range.low => range.up_to(limit),
                _ => return Err(unmet(formula, check, "no case", max)),
            };
        }
        if ranges == before {
            break;
        }
    }
    // A field may seem bounded only because it is compared with one that is not.
    let Some((field, [low, high])) =
        formula.shape.fields.iter().zip(is_bounded).rfind(|(_, ends)| ends.contains(&false))
    else {
        return Ok(ranges);
    };
    let missing = if low {
        "upper bound"
    } else if high {
        "lower bound"
    } else {
        "bounds"
    };
    Err(Error::usage(format!(
        "`{}` has no {missing}; assert one in `limits`, or give gen a --max",
        field.name
    )))
}

/// What the `assert`s say of a field besides its bounds.
#[derive(Clone, Default)]
struct Pattern {
    choices: Vec<i128>,
    /// A modulus and a remainder.
    stride: Option<[Node; 2]>,
    /// The fields that it is worked out from.
    sources: u64,
}

fn patterns(graph: &mut Graph, checked: Node, fields: usize) -> Vec<Pattern> {
    let mut patterns = vec![Pattern::default(); fields];
    for conjunct in graph.conjuncts(checked) {
        let listed =
            graph.disjuncts(conjunct).into_iter().map(|each| match *graph.operation(each) {
                Operation::Binary(Binary::Equal, [field, value]) => {
                    field_of(graph, field).zip(graph.value(value))
                }
                _ => None,
            });
        if let Some(listed) = listed.collect::<Option<Vec<_>>>()
            && listed.iter().all(|(field, _)| *field == listed[0].0)
        {
            patterns[listed[0].0].choices = listed.iter().map(|&(_, value)| value).collect();
        }
        let Operation::Binary(Binary::Equal, [a, b]) = *graph.operation(conjunct) else { continue };
        for (side, other) in [(b, a), (a, b)] {
            let (subject, modulus) = match *graph.operation(graph.unbounded(side)) {
                Operation::Binary(Binary::Modulo, [subject, modulus]) => (subject, Some(modulus)),
                Operation::Binary(Binary::And, [subject, mask])
                    if graph.value(mask).is_some_and(is_low_bits) =>
                {
                    (subject, Some(graph.binary(Binary::Add, mask, Node::ONE)))
                }
                _ => (side, None),
            };
            let sources =
                graph.fields_of(other) | modulus.map_or(0, |modulus| graph.fields_of(modulus));
            if let Some(field) = field_of(graph, subject).filter(|field| sources >> field & 1 == 0)
            {
                patterns[field].sources |= sources;
                patterns[field].stride =
                    patterns[field].stride.or(modulus.map(|modulus| [modulus, other]));
            }
        }
    }
    patterns
}

fn is_low_bits(mask: i128) -> bool {
    (1..i128::MAX).contains(&mask) && mask & (mask + 1) == 0
}

/// Fields are drawn in order, but each after those that it is worked out from.
fn steps(graph: &mut Graph, checked: Node, bounds: &[Bound], ranges: &[Range]) -> Vec<Step> {
    let patterns = patterns(graph, checked, ranges.len());
    let nodes: Vec<_> = graph.nodes().collect();
    let (narrowed, copies) = graph.specialise(ranges.to_vec(), &nodes);
    let node_ranges =
        &nodes.into_iter().zip(copies).map(|(node, copy)| (node, narrowed.range(copy))).collect();

    let (mut steps, mut drawn, mut undrawn) =
        (Vec::new(), 0, (0..ranges.len()).collect::<Vec<_>>());
    while !undrawn.is_empty() {
        let field = undrawn.remove(
            undrawn.iter().position(|&field| patterns[field].sources & !drawn == 0).unwrap_or(0),
        );
        let Pattern { choices, stride, sources } = patterns[field].clone();
        let mut projection =
            Projection { graph, bounds, ranges, node_ranges, drawn, known: HashMap::new() };
        let mut outputs =
            vec![projection.limit_of(field, End::Low), projection.limit_of(field, End::High)];
        let stride = stride.filter(|_| sources & !drawn == 0);
        outputs.extend(stride.into_iter().flatten());
        let varies = stride.is_some() || outputs.iter().any(|&limit| graph.value(limit).is_none());
        let limits = varies.then(|| Plans::new(graph, ranges, &outputs, &[]));
        steps.push(Step { field, choices, limits, has_stride: stride.is_some() });
        drawn |= 1 << field;
    }
    steps
}

fn unlike_sentinel(formula: &Formula, graph: &mut Graph) -> Node {
    let numbers = formula.shape.sentinel.as_ref().and_then(|sentinel| sentinel.numbers.as_ref());
    let Some(numbers) = numbers.filter(|numbers| {
        [formula.shape.lines[0].len(), formula.shape.fields.len()].contains(&numbers.len())
    }) else {
        return Node::TRUE;
    };
    numbers.iter().enumerate().fold(Node::FALSE, |any, (field, &number)| {
        let (field, number) = (graph.add(Operation::Field(field)), graph.constant(number));
        let differs = graph.binary(Binary::Unequal, field, number);
        graph.or(any, differs)
    })
}

fn compared_constants(graph: &Graph) -> Vec<i128> {
    use Binary::*;
    let compared = graph.nodes().filter_map(|node| match *graph.operation(node) {
        Operation::Binary(
            Less | AtMost | Equal | Unequal | Min | Max | Divide | Modulo,
            operands,
        ) => Some(operands),
        _ => None,
    });
    compared
        .flatten()
        .filter_map(|operand| graph.value(operand))
        .chain([0])
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}
