//! How to draw cases that meet some conditions, a field at a time.

use std::collections::HashMap;

use super::bounds::{Bound, Projection, bounds_of};
use super::pattern::{Pattern, excess, patterns};
use super::strategy::{DrawContext, Strategy};
use crate::engine::lanes::{End, Graph, Node, Range};
use crate::generate::rng::{Choices, Rng};
use crate::schema::Lane;

/// Bounds that chase each other, as in `a < b < a`, are left to the checks after this many rounds.
const MAX_ROUNDS: usize = 70;
/// The graph stops growing by bounds here.
pub(super) const MAX_NODES: usize = 100_000;

pub(crate) struct Recipe {
    /// Every case that meets the conditions lies within them.
    pub ranges: Vec<Range>,
    /// In the order of drawing.
    pub steps: Vec<Step>,
}

/// How to draw one field.
pub(crate) struct Step {
    pub field: usize,
    pub range: Range,
    choices: Vec<i128>,
    /// Its least and greatest value given the earlier fields, and if it `has_stride`, a modulus and
    /// a remainder. Empty if its range is all there is to know.
    pub limits: Vec<Node>,
    has_stride: bool,
}

/// Why there is no recipe.
#[derive(Clone, Copy)]
pub(crate) enum RecipeError {
    /// The condition at this index contradicts the others.
    Contradiction(usize),
    Unbounded {
        field: usize,
        has_low: bool,
        has_high: bool,
    },
    /// A bound of the field lies beyond what it can hold.
    TooNarrow(usize),
}

impl Recipe {
    /// With `is_capped`, the given `ranges` count as bounds.
    pub fn new(
        graph: &mut Graph,
        conditions: &[Node],
        ranges: Vec<Range>,
        is_capped: bool,
    ) -> Result<Self, RecipeError> {
        let (mut bounds, mut origins, mut conjuncts) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &condition) in conditions.iter().enumerate() {
            if graph.len() < MAX_NODES {
                bounds.append(&mut bounds_of(graph, condition, 0));
                origins.resize(bounds.len(), index);
                conjuncts.append(&mut graph.conjuncts(condition));
            }
        }
        let mut is_bounded = vec![[is_capped; 2]; ranges.len()];
        let ranges = settle(graph, &bounds, ranges, &mut is_bounded)
            .map_err(|bound| RecipeError::Contradiction(origins[bound]))?;
        let (_, outcomes) = graph.specialise(ranges.clone(), conditions);
        if let Some(index) = outcomes.iter().position(|&outcome| outcome == Node::FALSE) {
            return Err(RecipeError::Contradiction(index));
        }
        if let Some(error) = missing_bound(graph, &bounds, &is_bounded) {
            return Err(error);
        }
        Ok(Self { steps: steps(graph, &conjuncts, &bounds, &ranges), ranges })
    }
}

fn missing_bound(graph: &Graph, bounds: &[Bound], is_bounded: &[[bool; 2]]) -> Option<RecipeError> {
    // A field may seem bounded only because it is compared with one that is not.
    let field = is_bounded.iter().rposition(|ends| ends.contains(&false))?;
    let open = (0..is_bounded.len()).filter(|&field| is_bounded[field].contains(&false));
    let open = open.fold(0, |fields, field| fields | 1 << field);
    let is_out_of_reach = |bound: &&Bound| {
        !is_bounded[bound.field][bound.end as usize] && graph.fields_of(bound.limit) & open == 0
    };
    let [has_low, has_high] = is_bounded[field];
    Some(match bounds.iter().find(is_out_of_reach) {
        Some(bound) => RecipeError::TooNarrow(bound.field),
        None => RecipeError::Unbounded { field, has_low, has_high },
    })
}

/// Narrows each field by the ranges of its bounds until nothing changes, or returns the index of a
/// bound that leaves no value.
pub(super) fn settle(
    graph: &Graph,
    bounds: &[Bound],
    mut ranges: Vec<Range>,
    is_bounded: &mut [[bool; 2]],
) -> Result<Vec<Range>, usize> {
    let limits: Vec<_> = bounds.iter().map(|bound| bound.limit).collect();
    for _ in 0..MAX_ROUNDS {
        let before = ranges.clone();
        let (narrowed, limits) = graph.specialise(ranges.clone(), &limits);
        for (index, (&Bound { field, end, .. }, limit)) in bounds.iter().zip(limits).enumerate() {
            let (range, limit) = (&mut ranges[field], end.of(narrowed.range(limit)));
            is_bounded[field][end as usize] |= range.contains(limit);
            *range = match end {
                End::Low if limit <= range.high => range.from(limit),
                End::High if limit >= range.low => range.up_to(limit),
                _ => return Err(index),
            };
        }
        if ranges == before {
            break;
        }
    }
    Ok(ranges)
}

/// Of every node, given those of the fields.
pub(super) fn node_ranges(graph: &Graph, ranges: &[Range]) -> HashMap<Node, Range> {
    let nodes: Vec<_> = graph.nodes().collect();
    let (narrowed, copies) = graph.specialise(ranges.to_vec(), &nodes);
    nodes.into_iter().zip(copies).map(|(node, copy)| (node, narrowed.range(copy))).collect()
}

/// Fields are drawn in order, but each after those that it is worked out from.
fn steps(graph: &mut Graph, conjuncts: &[Node], bounds: &[Bound], ranges: &[Range]) -> Vec<Step> {
    let patterns = patterns(graph, conjuncts, ranges.len());
    let node_ranges = &node_ranges(graph, ranges);

    let mut steps = Vec::new();
    let mut drawn = 0;
    let mut undrawn = (0..ranges.len()).collect::<Vec<_>>();
    while !undrawn.is_empty() {
        let field = undrawn.remove(
            undrawn.iter().position(|&field| patterns[field].sources & !drawn == 0).unwrap_or(0),
        );
        let Pattern { choices, stride, sources } = patterns[field].clone();
        let mut projection =
            Projection { graph, bounds, ranges, node_ranges, drawn, known: HashMap::new() };
        let mut limits =
            vec![projection.limit_of(field, End::Low), projection.limit_of(field, End::High)];
        let stride = stride.filter(|_| sources & !drawn == 0);
        limits.extend(stride.into_iter().flatten());
        if stride.is_none() && limits.iter().all(|&limit| graph.value(limit).is_some()) {
            limits.clear();
        }
        let (range, has_stride) = (ranges[field], stride.is_some());
        steps.push(Step { field, range, choices, limits, has_stride });
        drawn |= 1 << field;
    }
    steps
}

impl Step {
    /// The values that are left when the first two `limits` are these. Limits that cross leave a
    /// candidate that the checks will reject.
    pub fn within(&self, low: i128, high: i128) -> Range {
        self.range.from(low).up_to(high)
    }

    /// Whether any value within its limits will do.
    pub fn takes_any_value(&self) -> bool {
        self.choices.is_empty() && !self.has_stride
    }

    /// `context` is [`within`](Self::within) the limits, and `limit` gives the value of each.
    #[inline(always)]
    pub fn draw<T: Lane>(
        &self,
        context: DrawContext<T>,
        limit: impl Fn(usize) -> i128,
        strategy: Strategy,
        rng: &mut Rng,
    ) -> i128 {
        if !self.choices.is_empty() {
            Choices(rng.next_u64()).pick(&self.choices).clamp(self.range.low, self.range.high)
        } else if self.has_stride {
            draw_in_stride(context, [limit(2), limit(3)], strategy, rng)
        } else {
            context.draw(strategy, rng)
        }
    }
}

/// Draws a value that leaves that remainder, if there is one within the limits.
fn draw_in_stride<T: Lane>(
    context: DrawContext<T>,
    [modulus, remainder]: [i128; 2],
    strategy: Strategy,
    rng: &mut Rng,
) -> i128 {
    let (low, high, modulus) = (context.low, context.high, modulus.saturating_abs().max(1));
    let excess = |value| excess(value, modulus, remainder);
    let first = low.saturating_add((modulus - excess(low)) % modulus).min(high);
    // Each such value stands for itself and those up to the next.
    let end = high.saturating_add(modulus - 1 - excess(high)).max(first);
    let value = DrawContext { low: first, high: end, ..context }.draw(strategy, rng);
    value.saturating_sub(excess(value)).clamp(low, high)
}
