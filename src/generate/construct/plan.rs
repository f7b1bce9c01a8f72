//! How to build a problem's cases, worked out once.

use regex_syntax::hir::Hir;

use super::constraints::{Direction, EdgeList};
use super::variables::ListSummary;
use crate::engine::lanes::Node;
use crate::generate::conditions::DrawOrder;
use crate::lang::Span;

pub(super) struct GenerationPlan {
    /// Why there are too many cases to list, if the plan leaves some out.
    pub unlistable: Option<String>,
    pub draw_order: DrawOrder,
    pub fields: Vec<FieldPlan>,
    pub variables: Vec<VariableInfo>,
    pub edge_lists: Vec<EdgeList>,
    /// The variables that are drawn before any list, in order.
    pub scalars: Vec<usize>,
    /// The set of those that a length depends on.
    pub sizes: u64,
    /// The set of the variables that the limits of items depend on.
    pub item_bounds: u64,
    /// The set of those in outermost lists whose values are needed again.
    pub row_inputs: u64,
    /// The given variables: the position at each level, each allowance, and the size.
    pub indices: [Option<usize>; 3],
    pub allowances: Vec<Option<usize>>,
    pub size: Option<usize>,
    pub constants: Vec<i128>,
    /// At most about so many bytes.
    pub largest_case: usize,
    /// The fields from this one on come from `generate`.
    pub generated: usize,
}

pub(super) struct FieldPlan {
    /// For each level, the length, and its variable if that is drawn.
    pub lens: Vec<(Node, Option<usize>)>,
    pub direction: Option<Direction>,
    pub pattern: Option<Hir>,
    pub original: Option<usize>,
    pub ends_before: Option<(usize, i64)>,
    /// The variable that stands for one of its texts, and all those texts if they are listed.
    pub word: Option<usize>,
    pub words: Vec<String>,
    /// The set of the variables in outermost lists that its inner lists depend on.
    pub row_inputs: u64,
    /// About how many bytes an item takes.
    pub width: usize,
}

pub(super) struct VariableInfo {
    pub name: String,
    /// The one that it belongs to, if any.
    pub field: usize,
    pub level: usize,
    /// Whether its limits change along its list.
    pub has_moving_limits: bool,
    pub previous: Option<usize>,
    /// Of the values that it takes in one list, each with its variable.
    pub summaries: Vec<(ListSummary, usize)>,
    /// Of the last condition on it.
    pub place: Option<Span>,
}
