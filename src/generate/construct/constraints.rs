//! What a problem's `assert`s require, as far as a case can be built to meet it.

use regex_syntax::hir::Hir;

use super::variables::{Variable, Variables, members};
use crate::engine::arithmetic::Binary;
use crate::engine::lanes::Node;
use crate::lang::Span;

pub(super) struct Constraints<'p> {
    pub variables: Variables<'p>,
    /// Each with the place that it comes from, if any.
    pub conditions: Vec<(Node, Option<Span>)>,
    pub fields: Vec<FieldConstraints>,
    pub edge_lists: Vec<EdgeList>,
    /// Comparisons of a list's first item, or with `true` of its last, each with its place.
    pub of_ends: Vec<(Node, bool, Span)>,
}

#[derive(Clone, Default)]
pub(super) struct FieldConstraints {
    /// Of each of its innermost lists; a text counts as a list only if the field is one text.
    pub direction: Option<Direction>,
    pub pattern: Option<Hir>,
    /// An earlier field whose items it has, in any order.
    pub original: Option<usize>,
    /// A later field, and by how much each item of that is below the next item of this one.
    pub ends_before: Option<(usize, i64)>,
    /// The texts that it is compared with, which [`Variable::Word`] numbers.
    pub words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Ascending,
    Descending,
}

/// Two fields that are the ends of a graph's edges.
#[derive(Clone, Copy)]
pub(super) struct EdgeList {
    /// In the order of the fields.
    pub ends: [usize; 2],
    pub vertices: Node,
    /// The least label.
    pub first: Node,
    /// Whether a case has to be such a graph.
    pub applies: Node,
    pub is_simple: bool,
    pub is_connected: bool,
    /// Whether only their bounds make them look like edges.
    pub is_guessed: bool,
}

/// The constraints that were known at some point.
pub(super) struct Checkpoint {
    conditions: usize,
    of_ends: usize,
    fields: Vec<FieldConstraints>,
}

impl Constraints<'_> {
    pub fn checkpoint(&self) -> Checkpoint {
        let (conditions, of_ends) = (self.conditions.len(), self.of_ends.len());
        Checkpoint { conditions, of_ends, fields: self.fields.clone() }
    }

    pub fn roll_back(&mut self, Checkpoint { conditions, of_ends, fields }: Checkpoint) {
        self.conditions.truncate(conditions);
        self.of_ends.truncate(of_ends);
        self.fields = fields;
    }

    pub fn binary(&mut self, operation: Binary, a: Node, b: Node) -> Node {
        self.variables.graph.binary(operation, a, b)
    }

    pub fn constant(&mut self, value: i128) -> Node {
        self.variables.graph.constant(value)
    }

    /// Whether `node` is one of `values`.
    pub fn is_among(&mut self, node: Node, values: impl IntoIterator<Item = i128>) -> Node {
        values.into_iter().fold(Node::FALSE, |any, value| {
            let value = self.constant(value);
            let is_it = self.binary(Binary::Equal, node, value);
            self.binary(Binary::Or, any, is_it)
        })
    }

    /// Keeps `condition`, unless its variables never have values at the same time.
    pub fn add(&mut self, condition: Node, span: Option<Span>) {
        let variables = &self.variables;
        let used = variables.graph.fields_of(condition);
        let last = members(used).max_by_key(|&index| variables.turn(index));
        let is_at_hand = |index: usize| match variables.all[index] {
            Variable::Previous(field) => last == Some(field),
            Variable::Index(_) => true,
            // A sum is not known while its items are drawn.
            Variable::ListSummary(_, of) if last == Some(of) => false,
            // Only the values of outermost lists are kept while later fields are drawn.
            variable => {
                let kept_levels = usize::from(!matches!(variable, Variable::ListSummary(..)));
                variables.level(index) <= kept_levels
                    || variables.field_of(index) == last.and_then(|last| variables.field_of(last))
            }
        };
        if condition != Node::TRUE && members(used).all(is_at_hand) {
            self.conditions.push((condition, span));
        }
    }

    /// Adds that `low` is at most `high`.
    pub fn add_order(&mut self, low: Node, high: Node, span: Option<Span>) {
        let holds = self.binary(Binary::AtMost, low, high);
        self.add(holds, span);
    }

    /// The place of the last condition on the variable at `index`.
    pub fn place_of(&self, index: usize) -> Option<Span> {
        let graph = &self.variables.graph;
        let on_it =
            self.conditions.iter().filter(|(node, _)| graph.fields_of(*node) >> index & 1 != 0);
        on_it.filter_map(|&(_, span)| span).next_back()
    }
}
