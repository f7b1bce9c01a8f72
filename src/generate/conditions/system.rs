//! Conditions, and the limits that they set on each variable in terms of those drawn before it.

use std::collections::HashMap;

use super::alternatives::alternatives_of;
use super::bounds::{Bound, MAX_ALTERNATIONS, Projection, bounds_of, field_of, free};
use super::consequences::consequences;
use super::pattern::{Pattern, common_stride, patterns};
use super::recipe::{MAX_NODES, node_ranges, settle};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::{End, Graph, Node, Operation, Range};

/// How far, and into how many, alternatives are followed for a limit.
const MAX_NESTED_ALTERNATIVES: usize = 3;
const MAX_ALTERNATIVES: usize = 16;

/// What is known of a variable before any condition.
#[derive(Clone, Copy)]
pub(crate) struct VariableSlot {
    pub range: Range,
    /// How many lists it is in. A list may be empty, so a condition on its items bounds nothing
    /// outside it.
    pub level: usize,
    /// When it is drawn; 0 if it is given. Equations decide the order within a turn.
    pub turn: usize,
}

/// Conditions, with the bounds and ranges that follow from them.
pub(crate) struct System {
    slots: Vec<VariableSlot>,
    conjuncts: Vec<Node>,
    bounds: Vec<Bound>,
    pub ranges: Vec<Range>,
    node_ranges: HashMap<Node, Range>,
    /// Whether each variable has a lower and an upper bound that always holds.
    pub is_bounded: Vec<[bool; 2]>,
}

impl System {
    /// The error is the index of a condition that contradicts the others.
    pub fn new(
        graph: &mut Graph,
        conditions: &[Node],
        slots: &[VariableSlot],
    ) -> Result<Self, usize> {
        let mut conjuncts = Vec::new();
        for (origin, &condition) in conditions.iter().enumerate() {
            conjuncts.extend(graph.conjuncts(condition).into_iter().map(|each| (each, origin)));
        }
        let first = Self::of(graph, &conjuncts, slots)?;
        for (conjunct, origin) in conjuncts.clone() {
            let found = consequences(graph, conjunct, |node| first.range_of(node));
            conjuncts.extend(found.into_iter().map(|each| (each, origin)));
        }
        if conjuncts.len() == first.conjuncts.len() {
            return Ok(first);
        }
        Self::of(graph, &conjuncts, slots)
    }

    fn of(
        graph: &mut Graph,
        conjuncts: &[(Node, usize)],
        slots: &[VariableSlot],
    ) -> Result<Self, usize> {
        let (mut bounds, mut origins) = (Vec::new(), Vec::new());
        for &(conjunct, origin) in conjuncts {
            if conjunct == Node::FALSE {
                return Err(origin);
            }
            let level = level_of(slots, graph.fields_of(conjunct));
            let applies = |bound: &Bound| {
                let slot = slots[bound.field];
                slot.level == level && slot.turn > 0
            };
            if graph.len() < MAX_NODES {
                bounds.extend(bounds_of(graph, conjunct, 0).into_iter().filter(applies));
                origins.resize(bounds.len(), origin);
            }
        }
        let mut is_bounded = vec![[false; 2]; slots.len()];
        let ranges = slots.iter().map(|slot| slot.range).collect();
        let ranges =
            settle(graph, &bounds, ranges, &mut is_bounded).map_err(|bound| origins[bound])?;
        Ok(Self {
            slots: slots.into(),
            conjuncts: conjuncts.iter().map(|&(conjunct, _)| conjunct).collect(),
            bounds,
            node_ranges: node_ranges(graph, &ranges),
            ranges,
            is_bounded,
        })
    }

    pub fn range_of(&self, node: Node) -> Range {
        self.node_ranges.get(&node).copied().unwrap_or(Range::ALL)
    }

    /// The least and the greatest value of `variable`, in terms of those in the set `drawn`.
    pub fn limits(&self, graph: &mut Graph, variable: usize, drawn: u64) -> [Node; 2] {
        let Self { bounds, ranges, node_ranges, .. } = self;
        let mut projection =
            Projection { graph, bounds, ranges, node_ranges, drawn, known: HashMap::new() };
        [End::Low, End::High].map(|end| projection.limit_of(variable, end))
    }

    /// Variables wait for those of their turn that they are worked out from.
    pub(super) fn order(&self, graph: &mut Graph) -> Vec<usize> {
        let patterns = patterns(graph, &self.conjuncts, self.slots.len());
        let mut waiting: Vec<_> = (0..self.slots.len()).collect();
        waiting.sort_by_key(|&variable| self.slots[variable].turn);
        let (mut order, mut drawn) = (Vec::new(), 0u64);
        while let Some(&first) = waiting.first() {
            let is_ready = |&variable: &usize| {
                self.slots[variable].turn == self.slots[first].turn
                    && patterns[variable].sources & !drawn == 0
            };
            let next = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
            order.push(next);
            drawn |= 1 << next;
        }
        order
    }

    pub(super) fn variable_plan(
        &self,
        graph: &mut Graph,
        variable: usize,
        drawn: u64,
    ) -> VariablePlan {
        let mut variable_plan = VariablePlan {
            limits: self.limits(graph, variable, drawn),
            stride: None,
            choices: Vec::new(),
            test: Node::TRUE,
            range: self.ranges[variable],
            has_guarded_limit: [false; 2],
            limit_inputs: 0,
            inputs: 0,
        };
        for &conjunct in &self.conjuncts {
            let variables = graph.fields_of(conjunct);
            if variables >> variable & 1 == 0
                || level_of(&self.slots, variables) != self.slots[variable].level
                || is_plain_bound(graph, conjunct, variable)
            {
                continue;
            }
            let Pattern { choices, stride, .. } =
                patterns(graph, &[conjunct], self.slots.len()).swap_remove(variable);
            let is_listed = !choices.is_empty();
            for end in [End::Low, End::High] {
                let mut search = LimitSearch { graph, variable, end, drawn, has_found: false };
                let (limit, side) = (search.limit(conjunct, 0), end as usize);
                if search.has_found && !is_listed {
                    variable_plan.limits[side] =
                        graph.binary(end.tighter(), variable_plan.limits[side], limit);
                    variable_plan.has_guarded_limit[side] = true;
                }
            }
            if variables & !drawn != 1 << variable {
                continue;
            }
            if is_listed && variable_plan.choices.is_empty() {
                variable_plan.choices = choices;
                continue;
            }
            if let Some(stride) = stride {
                variable_plan.stride = Some(
                    variable_plan
                        .stride
                        .map_or(stride, |other| common_stride(graph, stride, other)),
                );
            }
            variable_plan.test = graph.and(variable_plan.test, conjunct);
        }
        variable_plan.choices.sort_unstable();
        variable_plan.choices.dedup();
        variable_plan
    }
}

fn level_of(slots: &[VariableSlot], variables: u64) -> usize {
    let present = slots.iter().enumerate().filter(|(index, _)| variables >> index & 1 != 0);
    present.map(|(_, slot)| slot.level).max().unwrap_or(0)
}

/// Whether the limits say all that `conjunct` does.
fn is_plain_bound(graph: &Graph, conjunct: Node, variable: usize) -> bool {
    use Binary::{AtMost, Equal, Less};
    let Operation::Binary(Less | AtMost | Equal, [a, b]) = *graph.operation(conjunct) else {
        return false;
    };
    [(a, b), (b, a)].into_iter().any(|(side, other)| {
        field_of(graph, side) == Some(variable) && graph.fields_of(other) >> variable & 1 == 0
    })
}

/// Finds a limit among alternatives, of which the `drawn` variables may have ruled some out.
struct LimitSearch<'g> {
    graph: &'g mut Graph,
    variable: usize,
    end: End,
    drawn: u64,
    has_found: bool,
}

impl LimitSearch<'_> {
    fn limit(&mut self, condition: Node, depth: usize) -> Node {
        let (end, mut guard) = (self.end, Node::TRUE);
        let mut limit = free(self.graph, end);
        for conjunct in self.graph.conjuncts(condition) {
            if self.graph.fields_of(conjunct) & !self.drawn == 0 {
                guard = self.graph.and(guard, conjunct);
                continue;
            }
            if self.graph.len() > MAX_NODES {
                break;
            }
            // The bounds outside any alternative are known already.
            let bounds = match depth {
                0 => Vec::new(),
                _ => bounds_of(self.graph, conjunct, MAX_ALTERNATIONS),
            };
            for bound in bounds {
                if (bound.field, bound.end) == (self.variable, end)
                    && self.graph.fields_of(bound.limit) & !self.drawn == 0
                {
                    self.has_found = true;
                    limit = self.graph.binary(end.tighter(), limit, bound.limit);
                }
            }
            let alternatives = alternatives_of(self.graph, conjunct);
            if depth < MAX_NESTED_ALTERNATIVES
                && (2..=MAX_ALTERNATIVES).contains(&alternatives.len())
            {
                let mut loosest = free(self.graph, end.opposite());
                for alternative in alternatives {
                    let own = self.limit(alternative, depth + 1);
                    loosest = self.graph.binary(end.opposite().tighter(), loosest, own);
                }
                limit = self.graph.binary(end.tighter(), limit, loosest);
            }
        }
        let impossible = free(self.graph, end.opposite());
        self.graph.select(guard, limit, impossible)
    }
}

/// How to draw one variable.
pub(crate) struct VariablePlan {
    pub(super) limits: [Node; 2],
    /// A modulus and a remainder.
    pub(super) stride: Option<[Node; 2]>,
    /// All its values in ascending order, if they are listed.
    pub choices: Vec<i128>,
    /// What else it has to meet.
    pub(super) test: Node,
    pub range: Range,
    /// Whether some alternative gives it a lower limit, and an upper one.
    pub has_guarded_limit: [bool; 2],
    /// The other variables that its limits read, and those with its test's.
    pub limit_inputs: u64,
    pub inputs: u64,
}

impl VariablePlan {
    pub fn has_test(&self) -> bool {
        self.test != Node::TRUE
    }

    pub(super) fn nodes(&mut self) -> impl Iterator<Item = &mut Node> {
        self.limits.iter_mut().chain(self.stride.iter_mut().flatten()).chain([&mut self.test])
    }
}
