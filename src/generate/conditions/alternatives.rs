//! Splits conditions that one recipe would seldom meet, such as `x1 == x2 or y1 == y2`.

use super::recipe::{Recipe, RecipeError};
use super::strategy::{DrawContext, Strategy};
use crate::engine::arithmetic::{Binary, Unary};
use crate::engine::lanes::{Graph, Node, Operation, Range};
use crate::generate::rng::Rng;

/// A recipe is good enough if so many of its trial cases meet the conditions.
const TRIALS: usize = 64;
const ENOUGH_SUCCESSES: usize = 4;
/// Splitting stops after so many alternatives, or once the graph is this large.
const MAX_ALTERNATIVES: usize = 64;
const MAX_NODES: usize = 10_000;

/// Recipes that between them reach every case within `ranges` that meets the `conditions`.
pub(crate) fn recipes(
    graph: &mut Graph,
    conditions: &[Node],
    ranges: &[Range],
    is_capped: bool,
) -> Result<Vec<Recipe>, RecipeError> {
    Splitter { graph, ranges, is_capped, budget: MAX_ALTERNATIVES }.recipes(conditions)
}

struct Splitter<'a> {
    graph: &'a mut Graph,
    ranges: &'a [Range],
    is_capped: bool,
    budget: usize,
}

impl Splitter<'_> {
    fn recipes(&mut self, conditions: &[Node]) -> Result<Vec<Recipe>, RecipeError> {
        let whole = Recipe::new(self.graph, conditions, self.ranges.to_vec(), self.is_capped);
        if self.graph.len() > MAX_NODES {
            return whole.map(|recipe| vec![recipe]);
        }
        let conjuncts: Vec<_> =
            conditions.iter().flat_map(|&condition| self.graph.conjuncts(condition)).collect();
        let suspects = match &whole {
            Ok(recipe) => self.seldom_met(recipe, &conjuncts),
            Err(RecipeError::Contradiction(_)) => Vec::new(),
            &Err(RecipeError::Unbounded { field, .. } | RecipeError::TooNarrow(field)) => {
                (conjuncts.iter().copied())
                    .filter(|&conjunct| self.graph.fields_of(conjunct) >> field & 1 != 0)
                    .collect()
            }
        };
        let split = suspects.into_iter().find_map(|suspect| {
            let alternatives = alternatives_of(self.graph, suspect);
            (2..=self.budget).contains(&alternatives.len()).then_some((suspect, alternatives))
        });
        let mut parts = Vec::new();
        if let Some((suspect, alternatives)) = split {
            self.budget -= alternatives.len();
            for alternative in alternatives {
                let mut narrowed = self.graph.conjuncts(alternative);
                narrowed.extend(conjuncts.iter().filter(|&&conjunct| conjunct != suspect));
                if narrowed.iter().any(|&conjunct| narrowed.contains(&self.graph.not(conjunct))) {
                    continue;
                }
                match self.recipes(&narrowed) {
                    Ok(mut recipes) => parts.append(&mut recipes),
                    Err(RecipeError::Contradiction(_)) => {}
                    Err(unbounded) => return whole.map(|recipe| vec![recipe]).or(Err(unbounded)),
                }
            }
        }
        if parts.is_empty() { whole.map(|recipe| vec![recipe]) } else { Ok(parts) }
    }

    /// The `conjuncts` that trial cases fail, the worst first; none if enough of the cases pass.
    fn seldom_met(&self, recipe: &Recipe, conjuncts: &[Node]) -> Vec<Node> {
        let (mut case, mut values) = (vec![0; self.ranges.len()], Vec::new());
        let (mut failed, mut successes, mut rng) = (Vec::new(), 0, Rng::new(0, 0));
        for _ in 0..TRIALS {
            for step in &recipe.steps {
                self.graph.evaluate(&case, &mut values);
                let limit = |index: usize| values[step.limits[index].index()];
                let Range { low, high } = if step.limits.is_empty() {
                    step.range
                } else {
                    step.within(limit(0), limit(1))
                };
                let context: DrawContext =
                    DrawContext { low, high, earlier: &[], row: 0, constants: &[] };
                case[step.field] = step.draw(context, limit, Strategy::Uniform, &mut rng);
            }
            self.graph.evaluate(&case, &mut values);
            let before = failed.len();
            failed.extend(conjuncts.iter().copied().filter(|each| values[each.index()] == 0));
            successes += usize::from(failed.len() == before);
            if successes == ENOUGH_SUCCESSES {
                return Vec::new();
            }
        }
        failed.sort();
        let mut tallies: Vec<_> = failed.chunk_by(|a, b| a == b).collect();
        tallies.sort_by_key(|totals| std::cmp::Reverse(totals.len()));
        tallies.into_iter().map(|totals| totals[0]).collect()
    }
}

/// Simpler conditions of which any one makes `condition`.
pub(super) fn alternatives_of(graph: &mut Graph, condition: Node) -> Vec<Node> {
    use Binary::*;
    let guarded = |graph: &mut Graph, guard, [if_so, if_not]: [Node; 2]| {
        let otherwise = graph.not(guard);
        vec![graph.and(guard, if_so), graph.and(otherwise, if_not)]
    };
    match *graph.operation(condition) {
        Operation::Select([guard, a, b]) => guarded(graph, guard, [a, b]),
        Operation::Binary(Equal, [negated, Node::ZERO]) if graph.range(negated).is_truth() => {
            graph.conjuncts(negated).into_iter().map(|each| graph.not(each)).collect()
        }
        Operation::Binary(relation @ (Less | AtMost | Equal), sides) => {
            let fork = (0..2).find_map(|side| Some((side, fork_of(graph, sides[side])?)));
            let Some((side, (guard, values))) = fork else { return Vec::new() };
            let comparisons = values.map(|value| match side {
                0 => graph.binary(relation, value, sides[1]),
                _ => graph.binary(relation, sides[0], value),
            });
            guarded(graph, guard, comparisons)
        }
        _ => graph.disjuncts(condition),
    }
}

/// For a value that is one of two others: the condition for the first, and both.
fn fork_of(graph: &mut Graph, value: Node) -> Option<(Node, [Node; 2])> {
    use Binary::*;
    Some(match *graph.operation(graph.unbounded(value)) {
        Operation::Select([guard, a, b]) => (guard, [a, b]),
        Operation::Binary(Min, [a, b]) => (graph.binary(AtMost, a, b), [a, b]),
        Operation::Binary(Max, [a, b]) => (graph.binary(AtMost, b, a), [a, b]),
        Operation::Unary(Unary::Abs, a) => {
            (graph.binary(AtMost, Node::ZERO, a), [a, graph.binary(Subtract, Node::ZERO, a)])
        }
        _ => return None,
    })
}
